"""A function of one member's arrays, compiled for many members together with its derivative."""

from collections.abc import Callable
from typing import Any

import numpy as np

from flyleg_envs.tracing.device import Physics, padded
from flyleg_envs.tracing.memory import write
from flyleg_envs.tracing.processor import Processor


class Batch:
    """Make its arrays, then `compile` a function that reads them and returns a member's terms."""

    def __init__(self, size: int, gradients: bool = True, dtype: str = "float32") -> None:
        self.size, self._dtype = size, dtype
        self._device = Processor(gradients=gradients)

    def variable(self, *shape: int) -> np.ndarray:
        return self._device.zeros((padded(self.size), *shape), self._dtype)[: self.size]

    def constant(self, values: np.ndarray) -> np.ndarray:
        """It has no gradient."""
        array = np.zeros((padded(self.size), *values.shape[1:]), self._dtype)[: self.size]
        array[:] = values
        return array

    def compile(
        self, function: Callable[[], Any], *shape: int, same: Physics | None = None
    ) -> None:
        """A function with a loop may instead `write` the rows of `terms`, and return None.

        One that is the `same` as an earlier one, but for its arrays, is not traced again.
        """

        def program() -> None:
            if (terms := function()) is not None:
                write(self.terms, terms)

        self.terms = self.variable(*shape)
        physics = Physics(same.key, [self.terms, *same.arrays]) if same else Physics()
        self._stage: Any = self._device.compile(program, self._dtype, physics)

    def forward(self, members: int | None = None) -> np.ndarray:
        """The terms of all members, or of the first so many. The next call overwrites them."""
        self._stage(0, members or self.size)
        return self.terms[:members]

    def backward(self, weights: np.ndarray | float, *variables: np.ndarray) -> list[np.ndarray]:
        """The gradients of the sum of the last `forward`'s terms, each times its weight."""
        self._device.clear_gradients()
        self._device.gradient(self.terms)[:] = weights
        self._stage.backward()(0, self.size)
        return [self._device.gradient(x) for x in variables]
