"""A program as a list of operations on scalars, simplified as it is recorded."""

import operator
import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

Kind: TypeAlias = type[float] | type[int] | type[bool]  # whole numbers have 64 bits, and wrap

_HINT = (
    "Choose with np.where, index with flyleg_envs.lookup, join values with np.stack, and use only "
    "what the senses give in a goal."
)
_WORD = 2**64
# What each operation does to constants. `shr` and `mulhi` take their words as unsigned.
_MEANINGS: dict[str, Callable[..., Any]] = {
    **{x: getattr(operator, x) for x in ("add", "sub", "mul", "neg", "lt", "le", "eq", "xor")},
    **{x: getattr(np, x) for x in ("sqrt", "exp", "log", "sin", "cos", "tanh", "floor", "rint")},
    "div": np.divide,
    "pow": np.power,
    "atan2": np.arctan2,
    "fabs": abs,
    "single": np.float32,  # rounds to single precision
    "convert": lambda x: x,
    "sloped": lambda y, x, slope: y,  # the same number, whose derivative by x is known
    "detached": lambda x: x,  # the same number, with no derivative
    "and": operator.and_,
    "or": operator.or_,
    "shl": operator.lshift,
    "shr": lambda x, bits: x % _WORD >> bits,
    "mulhi": lambda x, y: (x % _WORD) * (y % _WORD) >> 64,
    "quot": lambda x, y: abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1),
}
_COMMUTING = ("add", "mul", "and", "or")


class TracingError(TypeError, ValueError):
    """Code did something with a traced value that cannot be recorded."""


@dataclass(eq=False, slots=True)
class Node:
    """An operation. `repeat` and `when` have a `body`, and the value of `repeat` is its counter."""

    op: str
    args: tuple[Any, ...]  # nodes and constants, after a buffer for `load` and `store`
    kind: Kind
    body: list["Node"] | None = None


Scalar: TypeAlias = Node | float | int | bool


@dataclass(frozen=True, eq=False)
class Buffer:
    """Memory that a program reads or writes, by offsets in elements."""

    dtype: str  # NumPy's name. Scratch memory has a kind's name, and the program's precision.
    array: Any = None  # None for scratch memory, which lasts for one member
    stride: int = 0  # from one member to the next, or 0 if all share it
    size: int = 0  # of scratch memory
    is_tape: bool = False  # whose offsets count its columns, and whose layout is the device's own

    @property
    def kind(self) -> Kind:
        return float if "float" in self.dtype else int if "int" in self.dtype else bool


@dataclass(eq=False)
class Program:
    body: list[Node] = field(default_factory=list)
    buffers: dict[Any, Buffer] = field(default_factory=dict)
    _known: dict[tuple[Any, ...], Node] = field(default_factory=dict)  # so that none is done twice


_program: ContextVar[Program] = ContextVar("program")


def trace(function: Callable[[], object]) -> Program:
    """What the function does to memory, without the operations that this does not need."""
    program = Program()
    token = _program.set(program)
    try:
        with np.errstate(all="ignore"):  # a constant may be infinite on a path that is not taken
            function()
    except TracingError as error:
        raise TracingError(f"{_users_line(error)}{error}") from error
    except (TypeError, IndexError, AttributeError) as error:
        if not re.search(r"dtype\('O'\)|Value|indices|ufunc|NoneType", str(error)):
            raise
        raise TracingError(
            f"{_users_line(error)}This cannot be traced ({error}). {_HINT}"
        ) from error
    finally:
        _program.reset(token)
    missing: set[Node] = set()
    body = _needed(program.body, missing)
    if missing:
        raise TracingError("A value was kept from an earlier call. Keep it on `episode` instead.")
    return Program(body)


def current() -> Program:
    if (program := _program.get(None)) is None:
        raise TracingError("This works only inside a task's start, advance, goal or reward.")
    return program


def walk(body: list[Node]) -> Iterator[Node]:
    for node in body:
        yield node
        yield from walk(node.body or [])


def kind_of(x: Scalar) -> Kind:
    return x.kind if isinstance(x, Node) else type(x)


def record(op: str, args: tuple[Any, ...], kind: Kind) -> Node:
    """Add an operation as it is, as those on memory must be."""
    node = Node(op, args, kind)
    current().body.append(node)
    return node


@contextmanager
def block(op: str, argument: Scalar) -> Iterator[Node]:
    """Record what follows as the body of a `repeat` or a `when`. Results leave through memory."""
    program, node = current(), record(op, (argument,), int)
    outside = program.body, program._known
    program.body = node.body = []
    program._known = dict(program._known)
    try:
        yield node
    finally:
        program.body, program._known = outside


def apply(op: str, kind: Kind, *args: Scalar) -> Scalar:
    """The result of an operation, as a constant or an earlier node where it can be one."""
    if op == "select":
        condition, if_true, if_false = args
        if not isinstance(condition, Node) or if_true == if_false:
            return if_true if condition else if_false
    elif Node not in map(type, args):
        result = kind(_MEANINGS[op](*args))
        return (result + _WORD // 2) % _WORD - _WORD // 2 if kind is int else result
    elif _invites_rule(args[-1]) and (simpler := _simpler(op, kind, args)) is not None:
        return simpler
    elif _invites_rule(args[0]):
        swapped = args[::-1] if op in _COMMUTING else args
        if (simpler := _simpler(op, kind, swapped)) is not None:
            return simpler
    known, key = current()._known, (op, kind, *args)
    if (node := known.get(key)) is None:
        node = known[key] = record(op, args, kind)
        if op in ("add", "mul"):
            known[op, kind, *args[::-1]] = node
    return node


def _users_line(error: Exception) -> str:
    lines = [
        f"{frame.f_code.co_filename}, line {line}: "
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in ("flyleg_envs", "numpy")
    ]
    return lines[-1] if lines else ""


def _invites_rule(x: Scalar) -> bool:
    """Most arguments fit no rule, which is quicker to see than to try them all."""
    return x.op == "neg" if isinstance(x, Node) else x in (0, 1, -1)


def _simpler(op: str, kind: Kind, args: tuple[Scalar, ...]) -> Scalar | None:
    """Zeros and ones drop out. Signs are moved outward, where most vanish into a subtraction."""
    operation: tuple[Any, ...] = (op, *args)
    match operation:
        case ("mul", _, 0) | ("and", _, False) | ("or", _, True):
            return args[1]
        case ("add" | "sub", x, 0) | ("mul" | "div", x, 1) | ("and", x, True) | ("or", x, False):
            return x
        case ("div", 0 as x, _) | ("neg", Node("neg", [x])):
            return x
        case ("sub", 0, x) | ("mul", x, -1):
            return apply("neg", kind, x)
        case "add", x, Node("neg", [y]):
            return apply("sub", kind, x, y)
        case "sub", x, Node("neg", [y]):
            return apply("add", kind, x, y)
        case "sub", Node("neg", [x]), y:
            return apply("neg", kind, apply("add", kind, x, y))
        case "mul", x, Node("neg", [y]):
            return apply("neg", kind, apply("mul", kind, x, y))
    return None


def _needed(body: list[Node], wanted: set[Node]) -> list[Node]:
    """`wanted` holds the nodes that later ones use, until each is found."""
    kept = []
    for node in reversed(body):
        if node.body is not None:
            node.body = _needed(node.body, wanted)
        if node in wanted or node.body or node.op in ("store", "stop"):
            wanted.discard(node)
            wanted.update([x for x in node.args if type(x) is Node])
            kept.append(node)
    return kept[::-1]
