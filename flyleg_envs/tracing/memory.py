"""How traced code reads and writes real arrays, keeps scratch values, repeats and branches."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np

from flyleg_envs.tracing.graph import Buffer, TracingError, block, current, record
from flyleg_envs.tracing.values import Value, scalar, traced, value, widest


def read(array: Any, row: Any = None) -> Any:
    """This member's part of an array that has the members first, or one `row` of that part."""
    return _load(*_place(array, row, shared=False))


def write(array: Any, values: Any, row: Any = None) -> None:
    _store(*_place(array, row, shared=False), values)


def lookup(table: Any, row: Any) -> Any:
    """`table[row]`, for use in the traced methods of a task, an action stage or senses.

    There a value such as `episode.frame` stands for every environment at every step, so it cannot
    index a NumPy array. Write `lookup(table, episode.frame)` in its place.

    `table` is an array (rows, ...), `row` is one whole number, and the result has the shape of one
    row. A `row` outside the table gives the nearest that it has, so -1 gives the first. This also
    works on ordinary numbers.
    """
    if not isinstance(row, Value):
        return np.asarray(table)[np.clip(row, 0, len(table) - 1)]
    if row.node.kind is not int:
        raise TracingError("The row must be a whole number. Convert it with .astype(int).")
    array = np.asarray(table)
    if array.dtype == object:
        return traced(array)[np.maximum(row, 0)]
    if array.dtype.name not in ("float64", "float32", "int64", "bool"):
        array = array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
    return _load(*_place(np.ascontiguousarray(array), row, shared=True))


def read_shared(array: np.ndarray) -> Any:
    """An array that all members share, as it is whenever the program runs."""
    return _load(*_place(array, None, shared=True))


def figure(number: float) -> Value:
    """A constant that is never folded, so that the code does not depend on its value."""
    return Value(record("figure", (float(number),), float))


class Scratch:
    """Values that a block may change. They start as `first`, and keep its shape and kind."""

    def __init__(self, first: Any) -> None:
        first = traced(first)
        self._buffer = Buffer(widest(0, *first.flat).__name__, size=first.size)
        self._offsets = np.arange(first.size).reshape(first.shape)
        self.set(first)

    def get(self) -> Any:
        return _load(self._buffer, self._offsets, 0)

    def set(self, values: Any, row: Any = None) -> None:
        if row is None:
            _store(self._buffer, self._offsets, 0, values)
        else:
            _store(self._buffer, self._offsets[0], row * self._offsets[0].size, values)


@contextmanager
def repeat(count: int) -> Iterator[Any]:
    """Do the block `count` times, or until `stop_unless`. Yields the round, from 0."""
    with block("repeat", count) as counter:
        yield Value(counter)


def stop_unless(condition: Any) -> None:
    """Leave the innermost `repeat`, unless this holds for some member that is stepped together."""
    record("stop", (scalar(condition, bool),), bool)


def when(condition: Any) -> AbstractContextManager[object]:
    """Do the block if this holds for some member that is stepped together."""
    return block("when", scalar(condition, bool))


def address(array: Any) -> int:
    return array.ctypes.data if isinstance(array, np.ndarray) else array.data_ptr()


def buffer_of(array: Any, shared: bool = False) -> Buffer:
    dtype = str(array.dtype).removeprefix("torch.")
    return Buffer(dtype, array, stride=0 if shared else _strides(array)[0])


def _strides(array: Any) -> list[int]:
    on_host = isinstance(array, np.ndarray)
    return [x // array.itemsize for x in array.strides] if on_host else list(array.stride())


def _place(array: Any, row: Any, shared: bool) -> tuple[Buffer, np.ndarray, Any]:
    """The array's buffer, its elements' offsets, and the offset that `row` adds to those."""
    buffer = current().buffers.setdefault((id(array), shared), buffer_of(array, shared))
    shape, strides = list(array.shape), _strides(array)
    if not shared:  # the buffer steps from one member to the next
        shape, strides = shape[1:], strides[1:]
    first = 0
    if row is not None:
        first = np.clip(row, 0, shape[0] - 1) * strides[0]
        shape, strides = shape[1:], strides[1:]
    return buffer, np.tensordot(np.array(strides, int), np.indices(shape), 1), first


def _load(buffer: Buffer, offsets: np.ndarray, first: Any) -> Any:
    def one(offset: int) -> Any:
        return value(record("load", (buffer, scalar(first + offset)), buffer.kind))

    return traced([one(x) for x in offsets.ravel().tolist()]).reshape(offsets.shape)[()]


def _store(buffer: Buffer, offsets: np.ndarray, first: Any, values: Any) -> None:
    spread = np.broadcast_to(np.array(values, dtype=object), np.shape(offsets))
    for offset, x in zip(np.ravel(offsets).tolist(), spread.flat, strict=True):
        record("store", (buffer, scalar(first + offset), scalar(x, buffer.kind)), buffer.kind)
