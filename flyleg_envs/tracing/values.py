"""Stand-ins for numbers and arrays, which record what Python and NumPy do to them."""

import math
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from flyleg_envs.tracing.graph import Kind, Node, Scalar, TracingError, apply, kind_of

_HELD = frozenset((Node, float, int, bool))


def scalar(x: Any, kind: Kind | None = None) -> Scalar:
    """A value or a number as the graph holds it, converted to `kind` if that is given."""
    held = x.node if type(x) is Value else x
    if type(held) not in _HELD:
        held = x.item() if isinstance(x, np.generic) else x
        if not isinstance(held, float | int):
            raise TracingError(f"{x!r} is not a number. Give a number or an array of numbers.")
    if kind is None or kind_of(held) is kind:
        return held
    if kind is bool:
        return scalar(value(held) != 0)
    if kind_of(held) is bool:
        return apply("select", kind, held, kind(1), kind(0))
    return apply("convert", kind, held) if isinstance(held, Node) else kind(held)


def value(x: Scalar) -> Any:
    # NumPy's truth values, since `~` of Python's is a number
    return Value(x) if type(x) is Node else np.bool_(x) if type(x) is bool else x


def widest(*values: Any) -> Kind:
    kinds = {kind_of(scalar(x)) for x in values}
    return float if float in kinds else int if int in kinds else bool


def operation(op: str, least: Kind, result: Kind | None = None) -> Callable[..., Any]:
    """A function of scalars, which takes them as the widest of their kinds and `least`."""

    def function(*values: Any) -> Any:
        kind, args = _alike(least, values)
        return value(apply(op, result or kind, *args))

    return function


# `sloped(y, x, slope)` is `y`, whose derivative by `x` is taken to be `slope`.
sloped = operation("sloped", float)
detached = operation("detached", float)  # the same number, through which no gradient passes
_single = operation("single", float)


def _select(condition: Any, a: Any, b: Any) -> Any:
    kind, args = _alike(bool, (a, b))
    return value(apply("select", kind, scalar(condition, bool), *args))


def _alike(least: Kind, values: tuple[Any, ...]) -> tuple[Kind, list[Scalar]]:
    args = list(map(scalar, values))
    if set(map(kind_of, args)) == {float}:  # nearly always
        return float, args
    kind = widest(least(), *args)
    return kind, [scalar(x, kind) for x in args]


def _power(x: Any, exponent: Any) -> Any:
    if not isinstance(exponent, Value) and exponent in range(9):
        return math.prod([x] * int(exponent))
    return operation("pow", float)(x, exponent)


def _floor_divide(x: Any, y: Any) -> Any:
    if widest(x, y) is float:
        return np.floor(x / y)
    quotient = operation("quot", int)(x, _select(y == 0, 1, y))
    was_rounded_up = (quotient * y != x) & ((x < 0) ^ (y < 0))  # `quot` rounds toward 0
    return _select(y == 0, 0, quotient - was_rounded_up)


def _logical(op: str) -> Callable[..., Any]:
    return lambda *values: value(apply(op, bool, *(scalar(x, bool) for x in values)))


_less, _at_most, _equal = (operation(x, int, bool) for x in ("lt", "le", "eq"))
_AS_NAMED = ("sqrt", "exp", "log", "sin", "cos", "tanh", "floor", "rint")
_OPERATORS = {
    **{"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "power"},
    **{"floordiv": "floor_divide", "mod": "remainder", "lshift": "left_shift"},
    **{"rshift": "right_shift", "and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor"},
    **{"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal", "eq": "equal"},
    **{"ne": "not_equal", "neg": "negative", "abs": "absolute", "invert": "invert"},
    "pos": "positive",
}
# NumPy's elementwise functions, by name.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: operation(name, float) for name in _AS_NAMED},
    **{f"bitwise_{name}": operation(name, bool) for name in ("and", "or", "xor")},
    **{f"logical_{name}": _logical(name) for name in ("and", "or", "xor")},
    "add": operation("add", int),  # also of truth values, so that np.sum counts them
    "subtract": operation("sub", int),
    "multiply": operation("mul", int),
    "negative": operation("neg", int),
    "divide": operation("div", float),
    "arctan2": operation("atan2", float),
    "left_shift": operation("shl", int),
    "right_shift": operation("shr", int),  # which takes its word as unsigned
    "power": _power,
    "floor_divide": _floor_divide,
    "remainder": lambda x, y: x - y * _floor_divide(x, y),
    "less": _less,
    "less_equal": _at_most,
    "equal": _equal,
    "greater": lambda x, y: _less(y, x),
    "greater_equal": lambda x, y: _at_most(y, x),
    "not_equal": lambda x, y: _equal(x, y) ^ True,
    "logical_not": lambda x: _equal(x, 0),
    "invert": lambda x: x ^ (True if widest(x) is bool else -1),
    # A NaN in the one that is traced, or else in the first, is passed on.
    "minimum": lambda x, y: _select(y < x, y, x) if type(x) is Value else _select(x < y, x, y),
    "maximum": lambda x, y: _select(x < y, y, x) if type(x) is Value else _select(y < x, x, y),
    "clip": lambda x, low, high: _FUNCTIONS["minimum"](_FUNCTIONS["maximum"](x, low), high),
    "absolute": lambda x: (
        operation("fabs", float)(x) if widest(x) is float else _select(x < 0, -x, x)
    ),
    "sign": lambda x: _select(x < 0, -1.0, _select(x > 0, 1.0, x)),
    "isfinite": lambda x: abs(x) < math.inf,
    "isnan": lambda x: x != x,
    "fabs": lambda x: abs(x * 1.0),
    "trunc": lambda x: _select(x < 0, np.ceil(x), np.floor(x)),
    "log2": lambda x: np.log(x) / math.log(2),
    "log10": lambda x: np.log(x) / math.log(10),
    "expm1": lambda x: np.exp(x) - 1,
    "cosh": lambda x: (np.exp(x) + np.exp(-x)) / 2,
    "ceil": lambda x: -np.floor(-x),
    "square": lambda x: x * x,
    "hypot": lambda x, y: np.sqrt(x * x + y * y),
    "log1p": lambda x: np.log(1 + x),
    "tan": lambda x: np.sin(x) / np.cos(x),
    "arctan": lambda x: np.arctan2(x, 1.0),
    "arcsin": lambda x: np.arctan2(x, np.sqrt(1 - x * x)),
    "arccos": lambda x: np.arctan2(np.sqrt(1 - x * x), x),
    **dict.fromkeys(("degrees", "rad2deg"), lambda x: x * (180 / math.pi)),
    **dict.fromkeys(("radians", "deg2rad"), lambda x: x * (math.pi / 180)),
    **dict.fromkeys(("conjugate", "positive"), lambda x: x),
}


class _Recorded:
    """NumPy hands its functions to these two methods."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        plain = [np.asarray(x, object) for x in inputs]
        (out,) = options.get("out", (None,))
        axes = {key: options[key] for key in ("axis", "keepdims", "initial") if key in options}
        if options.get("where", True) is not True or np.dtype(options.get("dtype")).kind == "i":
            raise TracingError(
                "`where=` and `dtype=int` cannot be traced. Use np.where or .astype."
            )
        if out is not None and out.dtype != object:
            raise TracingError(
                "A plain array cannot take traced values. Write a = a + b, not a += b."
            )
        if ufunc.signature:  # products of vectors and matrices use the elements' own operators
            result = ufunc(*plain, **axes)
        elif ufunc.__name__ not in _FUNCTIONS:
            raise TracingError(
                f"np.{ufunc.__name__} cannot be traced. Build it from {', '.join(_FUNCTIONS)}."
            )
        else:
            each = np.frompyfunc(_FUNCTIONS[ufunc.__name__], ufunc.nin, 1, identity=ufunc.identity)
            result = getattr(each, method)(*plain, **axes)
        if out is None:
            return _as_traced(result)
        out[...] = result
        return out

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function is np.where and len(args) == 3:
            return _each(_select, *args)
        if function in _WHOLE_FUNCTIONS:
            return _WHOLE_FUNCTIONS[function](*args, **options)
        args = tuple(traced(x) if isinstance(x, Value) else x for x in args)
        plain = np.empty(0).__array_function__(function, (np.ndarray,), args, options)
        return _as_traced(plain)


class Value(_Recorded):
    """One number that differs between members or steps."""

    __slots__ = ("node",)
    shape, ndim, size = (), 0, 1

    def __init__(self, node: Node) -> None:
        self.node = node

    def __getattr__(self, name: str) -> Any:
        """The methods that NumPy's scalars have, such as `astype`, `clip` and `sum`."""
        if name.startswith("_") or name in ("node", "item"):
            raise AttributeError(name)
        return getattr(traced(self), name)

    def __index__(self) -> NoReturn:
        raise TracingError("A traced value cannot be an index. Use flyleg_envs.lookup(table, row).")

    __hash__ = __index__

    def __int__(self) -> NoReturn:
        raise TracingError("A traced value cannot become a Python number. Use .astype(int).")

    def __bool__(self) -> NoReturn:
        raise TracingError(
            "A traced value cannot decide an `if`, `while`, `and`, `or`, `min` or `max`, since it "
            "stands for every environment at every step. Use np.where, &, |, np.minimum or "
            "np.maximum, and join values with np.stack and not np.array."
        )

    def __float__(self) -> NoReturn:
        raise TracingError(
            "A traced value cannot become a Python number or go into a plain array. Use NumPy's "
            "functions and not those of `math`, and join values with np.stack."
        )

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        if dtype is not None and np.dtype(dtype) != object:
            self.__float__()
        array = np.empty((), object)
        array[()] = self
        return array

    def __repr__(self) -> str:
        return f"<traced {self.node.kind.__name__}>"


class Traced(_Recorded, np.ndarray):
    """An array of values and plain numbers."""

    def astype(self, dtype: Any) -> Any:  # type: ignore[override]
        kind = {"f": float, "i": int, "u": int, "b": bool}.get(np.dtype(dtype).kind)
        convert = _single if np.dtype(dtype) == np.float32 else lambda x: value(scalar(x, kind))
        return _each(convert, self)

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, Value):
            return super().__getitem__(key)
        if key.node.kind is not int:
            raise TracingError("An index must be a whole number. Use .astype(int), or np.where.")
        key = _select(_less(key, 0), _FUNCTIONS["add"](key, len(self)), key)  # -1 is the last
        chosen = self[0]
        for row in range(1, len(self)):
            chosen = np.where(_at_most(row, key), self[row], chosen)
        return chosen


def traced(x: Any) -> Any:
    """Numbers, values or arrays of either, as a new array that records what is done to it."""
    return np.array(x, dtype=object).view(Traced)


def _each(function: Callable[..., Any], *arrays: Any) -> Any:
    plain = [np.asarray(x, object) for x in arrays]
    return _as_traced(np.frompyfunc(function, len(arrays), 1)(*plain))


def _as_traced(x: Any) -> Any:
    if isinstance(x, list | tuple):
        return type(x)(map(_as_traced, x))
    return x.view(Traced) if isinstance(x, np.ndarray) and x.dtype == object else x


def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = traced(x)
    axes = normalize_axis_tuple(tuple(range(x.ndim)) if axis is None else axis, x.ndim)
    if ord is not None and (ord not in (1, 2, np.inf) or len(axes) > 1):
        raise TracingError(f"A norm of order {ord} cannot be traced. Write out its formula.")
    if ord in (1, np.inf):
        return (np.sum if ord == 1 else np.max)(abs(x), axes, keepdims=keepdims)
    return np.sqrt(np.sum(x * x, axes, keepdims=keepdims))


def _interpolate(x: Any, xp: Any, fp: Any) -> Any:
    """Each straight piece adds its rise, as far as `x` has come along it."""
    shares = np.clip((traced(x)[..., None] - np.asarray(xp)[:-1]) / np.diff(xp), 0.0, 1.0)
    return fp[0] + shares @ np.diff(fp)


_WHOLE_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.linalg.norm: _norm,
    np.interp: _interpolate,
    np.nan_to_num: lambda x, nan=0.0: np.where(np.isnan(x), nan, x),
}


def _method(name: str, reflected: bool = False) -> Callable[..., Any]:
    on_arrays, on_scalars = getattr(np, name), _FUNCTIONS[name]

    def method(*values: Any) -> Any:
        function = on_arrays if isinstance(values[-1], (np.ndarray, list, tuple)) else on_scalars
        result = function(*values[::-1]) if reflected else function(*values)
        return np.float64(result) if type(result) is float else result  # as NumPy would give it

    return method


for _operator, _name in _OPERATORS.items():
    setattr(Value, f"__{_operator}__", _method(_name))
    setattr(Value, f"__r{_operator}__", _method(_name, reflected=True))
for _name in (*_AS_NAMED, "conjugate"):  # which NumPy calls on the elements of a plain array
    setattr(Value, _name, _method(_name))
