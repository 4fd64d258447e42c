"""What holds the members' arrays and runs programs on them: the processor, or a GPU."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from flyleg_envs.tracing.graph import Buffer, Program, trace
from flyleg_envs.tracing.memory import address, buffer_of
from flyleg_envs.tracing.reverse import Derivative

Stage = Callable[[int, int], object]  # works on the members from the first up to the second

WIDEST = 16  # lanes. Arrays for vector code, and each thread's share, have a multiple of this.


def padded(size: int) -> int:
    """The least multiple of `WIDEST` that holds this many members."""
    return math.ceil(size / WIDEST) * WIDEST


class Physics(NamedTuple):
    """Marks a function whose members may be stepped together, so share their whole numbers.

    Two with the same `key` do the same to their `arrays`, so the second need not be traced.
    """

    key: Hashable = None
    arrays: Sequence[Any] = ()


@dataclass(frozen=True, eq=False)
class _Reversible:
    forward: Stage
    backward: Callable[[], Stage]  # compiled when it is first needed
    tape: Any

    def __call__(self, first: int, end: int) -> None:
        self.forward(first, end)


Recording = list[tuple[int, list[tuple[_Reversible, Any]]]]  # each run's size, stages and tapes


class Device(ABC):
    """Its arrays are NumPy's, unless it has methods of its own for them.

    With `gradients`, each real array has a twin, for the gradient by that array. Record some runs,
    put gradients in the twins of their results, and run them `backward`. The twins of their inputs
    then hold the gradients by those.
    """

    name: str

    def __init__(self, threads: int = 1, gradients: bool = False) -> None:
        self.threads, self.has_gradients = threads, gradients
        self._twins: dict[int, tuple[Any, Any]] = {}  # by address: an array, and its twin
        self._recording: Recording | None = None

    def zeros(self, shape: tuple[int, ...], dtype: str) -> Any:
        """An array for programs to work on, with the members first."""
        array = self._zeros(shape, dtype)
        if self.has_gradients and "float" in dtype:
            self._twins[address(array)] = array, self._zeros(shape, dtype)
        return array

    def empty_like(self, array: Any) -> Any:
        """An array to hand out."""
        return np.empty_like(array)

    def copy(self, array: Any) -> Any:
        """A copy to hand out."""
        return array.copy()

    def array(self, values: Any) -> Any:
        """Any values, in a form that can be assigned to this device's arrays or index them."""
        return np.asarray(values)

    def to_numpy(self, values: Any) -> np.ndarray:
        """A copy on the host."""
        return np.array(values)

    def compile(
        self, function: Callable[[], object], dtype: str, physics: Physics | None = None
    ) -> Stage:
        """Machine code, which stays bound to the arrays that the function reads and writes."""
        program, together = trace(function), physics is not None
        if not self.has_gradients:
            return self._build(program, dtype, together)
        derivative = Derivative(program, self._twin, guarded=not together)
        members = max(len(array) for array, _ in self._twins.values())
        tape = self._zeros((padded(members), derivative.tape_size + 1), dtype)
        buffer = replace(buffer_of(tape), is_tape=True)
        backward = cache(lambda: self._build(derivative.backward(buffer), dtype, together))
        return _Reversible(self._build(derivative.forward(buffer), dtype, together), backward, tape)

    def run(self, stages: Sequence[Stage], size: int) -> None:
        """Take every member through the stages. No stage may look at another member."""
        self._run(stages, size)
        if self._recording is not None:
            reversible = (x for x in stages if isinstance(x, _Reversible))
            self._recording.append((size, [(x, self.copy(x.tape)) for x in reversible]))

    @contextmanager
    def recording(self) -> Iterator[Recording]:
        self._recording = []
        try:
            yield self._recording
        finally:
            self._recording = None

    def backward(self, recording: Recording) -> None:
        for size, stages in reversed(recording):
            for stage, tape in stages:
                stage.tape[...] = tape
            self._run([stage.backward() for stage, _ in reversed(stages)], size)

    def gradient(self, array: Any) -> Any:
        """The twin of an array from `zeros`, or of its first members."""
        _, twin = self._twins[address(array)]
        return twin[: len(array)]

    def clear_gradients(self) -> None:
        for _, twin in self._twins.values():
            twin[...] = 0

    @abstractmethod
    def _build(self, program: Program, dtype: str, together: bool) -> Stage: ...

    def _run(self, stages: Sequence[Stage], size: int) -> None:
        for stage in stages:
            stage(0, size)

    def _zeros(self, shape: tuple[int, ...], dtype: str) -> Any:
        return np.zeros(shape, dtype)

    def _twin(self, buffer: Buffer) -> Buffer | None:
        _, twin = self._twins.get(address(buffer.array), (None, None))
        return None if twin is None else replace(buffer, array=twin)
