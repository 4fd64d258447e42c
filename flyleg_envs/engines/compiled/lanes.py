"""A Numba type that holds one double for each of `LANES` members, in vector registers.

With it the physics reads as if it were written for one member, and vectorisation does not depend on
what the optimiser makes of a loop. Arithmetic and comparisons work lane by lane and accept plain
numbers on either side. LLVM splits a vector that is wider than the processor's own.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16

Lanes: TypeAlias = Any  # one value for each member of a block
Mask: TypeAlias = Any  # one truth value for each member of a block
Rows: TypeAlias = Any  # a pointer to consecutive Lanes, indexed like an array

# For the parts of the kernel. They allocate nothing, so they need no reference counts.
inlined: Callable[[Any], Any] = numba.njit(  # type: ignore[call-overload]
    forceinline=True,
    error_model="numpy",
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
    _nrt=False,
)
_intrinsic: Callable[[Any], Any] = intrinsic  # its callers leave out the first argument


class _VectorType(types.Type):
    pass


_lanes, _mask = _VectorType("flyleg_lanes"), _VectorType("flyleg_mask")
_rows = types.CPointer(_lanes)
_DOUBLES, _BITS = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(ir.IntType(1), LANES)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, _DOUBLES if kind == _lanes else _BITS)


def _widen(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """A vector as it is, or a number in every lane."""
    if isinstance(kind, _VectorType):
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_DOUBLES(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _emitter(emit: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_widen(context, builder, *pair) for pair in pairs))

    return generate


def _operator(function: Any, result: Any, emit: Callable[..., Any], operand: Any = _lanes) -> None:
    type_callable(function)(lambda _: lambda a, b: result if operand in (a, b) else None)
    for pair in (
        (_VectorType, _VectorType),
        (_VectorType, types.Number),
        (types.Number, _VectorType),
    ):
        lower_builtin(function, *pair)(_emitter(emit))


def _arithmetic(instruction: str) -> Callable[..., Any]:
    # `contract` allows fused multiply-adds. No other liberty is taken with floating point.
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=("contract",))


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, a: Any) -> Any:
        signature = ir.FunctionType(_DOUBLES, [_DOUBLES])
        full_name = f"llvm.{name}.v{LANES}f64"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, full_name), [a]
        )

    return emit


for _functions, _instruction in (
    ((operator.add, operator.iadd), "fadd"),
    ((operator.sub, operator.isub), "fsub"),
    ((operator.mul, operator.imul), "fmul"),
    ((operator.truediv,), "fdiv"),
):
    for _function in _functions:
        _operator(_function, _lanes, _arithmetic(_instruction))
_operator(operator.lt, _mask, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_operator(operator.gt, _mask, lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_operator(operator.and_, _mask, lambda builder, a, b: builder.and_(a, b), _mask)
_operator(operator.or_, _mask, lambda builder, a, b: builder.or_(a, b), _mask)


def _unary(emit: Callable[..., Any], result: Any = _lanes) -> Any:
    return _intrinsic(lambda _, a: (result(a), _emitter(emit)))


full = _unary(lambda builder, a: a)  # a number in every lane
sqrt = _unary(_llvm("sqrt"))
absolute = _unary(_llvm("fabs"))
nearest = _unary(_llvm("rint"))
any_lane = _unary(
    lambda builder, a: cgutils.is_true(builder, builder.bitcast(a, ir.IntType(LANES))),
    types.boolean,
)


@_intrinsic
def where(_: Any, mask: Any, a: Any, b: Any) -> Any:
    return _lanes(mask, a, b), _emitter(lambda builder, *values: builder.select(*values))


@_intrinsic
def rows(_: Any, array: Any, start: Any) -> Any:
    """The rows of an array from `aligned_rows`, from row `start` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        return builder.gep(builder.bitcast(data, context.get_value_type(_rows)), [values[1]])

    return _rows(array, types.intp), generate


def aligned_rows(*shape: int) -> np.ndarray:
    """Zeros of shape (*shape, LANES), at an address that vector loads accept."""
    count = math.prod(shape) * LANES
    memory = np.zeros(count + LANES)
    skip = -(memory.ctypes.data // memory.itemsize) % LANES
    return memory[skip : skip + count].reshape(*shape, LANES)


@inlined
def maximum(a: Lanes, b: Lanes) -> Lanes:
    return where(a > b, a, b)


@inlined
def minimum(a: Lanes, b: Lanes) -> Lanes:
    return where(a < b, a, b)


_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(11)))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in reversed(range(11)))
_PI_HEAD = float(np.float32(math.pi))  # short, so that its multiples are exact
_PI_TAIL = (math.pi - _PI_HEAD) + math.sin(math.pi)


@inlined
def sine_cosine(angle: Lanes) -> tuple[Lanes, Lanes]:
    """Taylor series on ±π/2, where their remainder is below rounding."""
    half_turns = nearest(angle * (1 / math.pi))
    rest = angle - half_turns * _PI_HEAD - half_turns * _PI_TAIL
    sign = 1.0 - 2.0 * absolute(half_turns - 2.0 * nearest(0.5 * half_turns))
    square, sine, cosine = rest * rest, full(0.0), full(0.0)
    for k in range(len(_SINE)):
        sine = sine * square + _SINE[k]
        cosine = cosine * square + _COSINE[k]
    return sign * rest * sine, sign * cosine
