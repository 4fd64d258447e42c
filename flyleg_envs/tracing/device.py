"""What holds the members' arrays and runs programs on them: the processor, or a GPU."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from flyleg_envs.tracing.graph import Program, trace

Stage = Callable[[int, int], object]  # works on the members from the first up to the second

WIDEST = 16  # lanes. Arrays for vector code, and each thread's share, have a multiple of this.


def padded(size: int) -> int:
    """The least multiple of `WIDEST` that holds this many members."""
    return math.ceil(size / WIDEST) * WIDEST


class Physics(NamedTuple):
    """Marks a function whose members may be stepped together, so share their whole numbers.

    Two with the same `key` do the same to their `arrays`, so the second need not be traced.
    """

    key: Hashable
    arrays: list[Any]


class Device(ABC):
    name: str
    threads: int = 1
    has_gradients: bool = False  # whether its programs are also run backwards

    @abstractmethod
    def zeros(self, shape: tuple[int, ...], dtype: str) -> Any:
        """An array for programs to work on, with the members first."""

    @abstractmethod
    def empty_like(self, array: Any) -> Any:
        """An array to hand out."""

    @abstractmethod
    def copy(self, array: Any) -> Any:
        """A copy to hand out."""

    @abstractmethod
    def array(self, values: Any) -> Any:
        """Any values, in a form that can be assigned to this device's arrays or index them."""

    @abstractmethod
    def to_numpy(self, values: Any) -> np.ndarray:
        """A copy on the host."""

    @abstractmethod
    def build(self, program: Program, dtype: str, together: bool) -> Stage:
        """Machine code, which stays bound to the program's arrays."""

    def compile(
        self, function: Callable[[], object], dtype: str, physics: Physics | None = None
    ) -> Stage:
        return self.build(trace(function), dtype, together=physics is not None)

    def run(self, stages: Sequence[Stage], size: int) -> None:
        """Take every member through the stages. No stage may look at another member."""
        for stage in stages:
            stage(0, size)
