"""The types and ranges of the values that users give, each declared once where it enters.

Annotate a public function's arguments with these types, and mark it `@declared`. A
`msgspec.Struct` takes the same types. The code behind either trusts its values.
"""

import functools
import inspect
import sys
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from typing import Annotated, Any, Literal, ParamSpec, TypeVar, get_args, get_origin

import msgspec
import numpy as np
from msgspec import Meta

_MOST_LISTED = 100  # choices in a message. Of more, it gives the closest.
_MOST = sys.float_info.max
# A description completes the sentence "Give ...".
Finite = Annotated[float, Meta(ge=-_MOST, le=_MOST, description="a finite number")]
NonNegative = Annotated[
    float, Meta(ge=0, le=_MOST, description="a finite number that is not negative")
]
Positive = Annotated[float, Meta(gt=0, le=_MOST, description="a finite number above 0")]
Share = Annotated[float, Meta(ge=0, le=1, description="a number from 0 to 1")]
Whole = Annotated[int, Meta(ge=0, description="a whole number of at least 0")]
Count = Annotated[int, Meta(ge=1, description="a whole number of at least 1")]
Switch = Annotated[bool, Meta(description="True or False")]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class UnknownArgumentError(TypeError, ValueError):
    """A wrong keyword in Python, and a wrong value where it came from a file or a command line."""


def check_names(given: Iterable[str], valid: Collection[str], taken: Iterable[str] = ()) -> None:
    """In Python's own words, which TorchRL looks for. The caller has `taken` some for itself."""
    if unknown := [name for name in given if name not in valid]:
        raise UnknownArgumentError(
            f"The environment got an unexpected keyword argument {unknown[0]!r}. "
            f"Choose from {', '.join([*valid, *taken])}."
        )


def declared(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Check each argument whose type is a `Literal` or has a description, alone or `| None`."""
    signature = inspect.signature(function)
    kinds = {name: x.annotation for name, x in signature.parameters.items() if _wish(x.annotation)}

    @functools.wraps(function)
    def checking(*args: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        try:
            given = signature.bind(*args, **keywords)
        except TypeError:
            return function(*args, **keywords)  # which says what is wrong, with its own name
        for name, value in given.arguments.items():
            if name in kinds:
                given.arguments[name] = as_declared(name, value, kinds[name])
        return function(*given.args, **given.kwargs)

    return checking


def as_declared(name: str, value: Any, kind: Any) -> Any:
    """One value as such a type, where it is no argument of its own. NumPy's numbers count."""
    # A subclass of NumPy's array may have a unit, which must not be dropped.
    is_number = isinstance(value, np.generic) or (type(value) is np.ndarray and not value.ndim)
    plain = value.item() if is_number else value
    try:
        return msgspec.convert(plain, kind)
    except msgspec.ValidationError:
        raise ValueError(f"{name} is {plain!r}. Give {_wish(kind)}.") from None


def _wish(kind: Any) -> str | None:
    """What a value of this type must be, in words."""
    parts = get_args(kind)
    if get_origin(kind) is Literal:
        return f"one of {', '.join(map(str, parts))}"
    if get_origin(kind) is Annotated:
        return getattr(parts[-1], "description", None)
    return _wish(parts[0]) if parts[1:] == (type(None),) else None


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        if len(choices) > _MOST_LISTED:
            choices = [*get_close_matches(str(value), choices, 8, 0), "and so on"]
        raise ValueError(f"Unknown {name} {value!r}. Choose from {', '.join(choices)}.")
    return value
