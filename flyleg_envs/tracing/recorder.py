"""A device that can run backwards what it has run, and so give gradients."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from flyleg_envs.tracing.device import Device, Stage, padded
from flyleg_envs.tracing.graph import Buffer, Program
from flyleg_envs.tracing.memory import address, buffer_of
from flyleg_envs.tracing.reverse import Derivative


@dataclass(frozen=True, eq=False)
class _Reversible:
    forward: Stage
    backward: Callable[[], Stage]  # compiled when it is first needed
    tape: Any

    def __call__(self, first: int, end: int) -> None:
        self.forward(first, end)


Recording = list[tuple[int, list[tuple[_Reversible, Any]]]]  # each run's size, stages and tapes


class Recorder(Device):
    """It wraps another device, and gives each real array a twin, for the gradient by that array.

    Record some runs, put gradients in the twins of their results, and run them `backward`. The
    twins of their inputs then hold the gradients by those.
    """

    has_gradients = True

    def __init__(self, inner: Device, size: int) -> None:
        self._inner, self._size = inner, padded(size)
        self.name, self.threads = inner.name, inner.threads
        self._twins: dict[int, tuple[Any, Any]] = {}  # by address: an array, and its twin
        self._recording: Recording | None = None

    def zeros(self, shape: tuple[int, ...], dtype: str) -> Any:
        array = self._inner.zeros(shape, dtype)
        if "float" in dtype:
            self._twins[address(array)] = array, self._inner.zeros(shape, dtype)
        return array

    def gradient(self, array: Any) -> Any:
        """The twin of an array from `zeros`, or of its first members."""
        _, twin = self._twins[address(array)]
        return twin[: len(array)]

    def clear_gradients(self) -> None:
        for _, twin in self._twins.values():
            twin[...] = 0

    def build(self, program: Program, dtype: str, together: bool) -> Stage:
        derivative = Derivative(program, self._twin, guarded=not together)
        tape = self._inner.zeros((self._size, derivative.tape_size + 1), dtype)
        buffer = replace(buffer_of(tape), is_tape=True)
        backward = cache(lambda: self._inner.build(derivative.backward(buffer), dtype, together))
        forward = self._inner.build(derivative.forward(buffer), dtype, together)
        return _Reversible(forward, backward, tape)

    def run(self, stages: Sequence[Stage], size: int) -> None:
        self._inner.run(stages, size)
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
            self._inner.run([stage.backward() for stage, _ in reversed(stages)], size)

    def empty_like(self, array: Any) -> Any:
        return self._inner.empty_like(array)

    def copy(self, array: Any) -> Any:
        return self._inner.copy(array)

    def array(self, values: Any) -> Any:
        return self._inner.array(values)

    def to_numpy(self, values: Any) -> Any:
        return self._inner.to_numpy(values)

    def _twin(self, buffer: Buffer) -> Buffer | None:
        _, twin = self._twins.get(address(buffer.array), (None, None))
        return None if twin is None else replace(buffer, array=twin)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._inner, self._size)
