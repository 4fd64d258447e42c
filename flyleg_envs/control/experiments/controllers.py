"""A controller in the loop: from the senses at each step to that step's action."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.neurons.motor_neurons import LONGEST_WAIT, MotorNeurons
from flyleg_envs.perturbations import Perturbation
from flyleg_envs.tables.objects import in_unit
from flyleg_envs.task.perturber import driven
from flyleg_envs.values import one_of

Controller = Callable[[float, dict[str, float]], Mapping[str, Any] | ArrayLike]


class Loop:
    """It asks a controller for each step, and lays the answer over the planned action.

    `Silence` and `Activate` change the senses on their way, in place.
    """

    def __init__(
        self,
        controller: Controller,
        stage: MotorNeurons,
        senses: Sequence[str],
        changes: Sequence[Perturbation],
    ) -> None:
        self._changes = changes
        self._controller, self._stage, self._senses = controller, stage, senses
        self._columns = {name: column for column, name in enumerate(stage.names)}
        self._left = np.zeros(len(stage.names))  # steps, until each neuron's spikes are over

    def __call__(self, step: int, sensed: np.ndarray, planned: np.ndarray) -> np.ndarray:
        time = round(step * CONTROL_DT, 9)
        driven(self._changes, sensed, self._senses, step)
        answer = self._controller(time, dict(zip(self._senses, sensed.tolist(), strict=True)))
        try:
            return self._action(answer, planned)
        except ValueError as error:
            raise ValueError(f"The controller's answer at {time:g} s is wrong: {error}") from None

    def _action(self, answer: Any, planned: np.ndarray) -> np.ndarray:
        names, most = self._stage.names, self._stage.max_rate
        columns, values, is_spike = self._read(answer)
        if (bad := np.flatnonzero(~((values >= 0) & (values <= most)))).size:
            raise ValueError(
                f"{names[columns[bad[0]]]} is {values[bad[0]]:g}. Give a rate from 0 to {most:g} "
                "Hz, or True for a spike."
            )
        period, spiking = 1 / (most * CONTROL_DT), columns[is_spike & (values > 0)]
        if (late := spiking[self._left[spiking] > LONGEST_WAIT * period + 1e-6]).size:
            raise ValueError(f"{names[late[0]]} fires above {most:g} Hz. Give it fewer spikes.")
        self._left[spiking] += period
        action = planned.copy()
        action[columns] = np.where(is_spike, 0.0, values / most)
        busy = self._left.clip(max=1.0)  # the share of this step that spikes take
        self._left -= busy
        return (busy + (1 - busy) * action).round(9)

    def _read(self, answer: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The neurons' columns, their values, and which of those are True or False."""
        if not hasattr(answer, "keys"):
            values, count = in_unit(answer, "Hz", "It"), len(self._columns)
            if values.shape != (count,) or values.dtype.kind not in "fiub":
                raise ValueError(
                    f"it is {type(answer).__name__} of shape {values.shape}. Give a dict by "
                    f"neuron, or {count} numbers in the neurons' order."
                )
            return np.arange(count), values.astype(float), np.full(count, values.dtype == bool)
        columns, given = [], []
        for name, value in answer.items():
            columns.append(self._columns[one_of("neuron", name, self._columns)])
            if not isinstance(value, float | int):
                value = in_unit(value, "Hz", name)
                if value.ndim or value.dtype.kind not in "fiub":
                    raise ValueError(f"{name} is {value}. Give one rate in Hz, or True or False.")
                value = value.item()
            given.append(value)
        is_spike = np.array([isinstance(x, bool) for x in given], bool)
        return np.array(columns, int), np.array(given, float), is_spike
