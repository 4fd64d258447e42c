"""A controller in the loop: from the senses at each step to that step's action."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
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


@dataclass
class Loop:
    """It asks a controller for each step, and lays the answer over the planned action.

    `Silence` and `Activate` change the senses on their way, in place.
    """

    controller: Controller
    stage: MotorNeurons
    senses: Sequence[str]
    changes: Sequence[Perturbation]

    def __post_init__(self) -> None:
        self._columns = {name: column for column, name in enumerate(self.stage.names)}
        self._left = np.zeros(len(self._columns))  # steps, until each neuron's spikes are over
        self._first: np.ndarray | None = None  # kept, in case the limb has to settle again
        self.spiking = np.zeros(len(self._columns), bool)  # which have had True or False
        self.acted = False  # whether it has given a spike, or a rate that can be told from rest

    def __call__(self, step: int, sensed: np.ndarray, planned: np.ndarray) -> np.ndarray:
        time = round(step * CONTROL_DT, 9)
        driven(self.changes, sensed, self.senses, step)
        if not step and self._first is not None:
            return self._first
        answer = self.controller(time, dict(zip(self.senses, sensed.tolist(), strict=True)))
        try:
            action = self._action(answer, planned, step)
        except ValueError as error:
            raise ValueError(f"The controller's answer at {time:g} s is wrong: {error}") from None
        self._first = self._first if step else action
        return action

    def _action(self, answer: Any, planned: np.ndarray, step: int) -> np.ndarray:
        names, most = self.stage.names, self.stage.max_rate
        if not hasattr(answer, "keys"):
            if np.shape(answer) != (len(names),):
                raise ValueError(
                    f"it is {type(answer).__name__} of shape {np.shape(answer)}. Give a dict by "
                    f"neuron, or {len(names)} numbers in the neurons' order."
                )
            values = answer if isinstance(answer, list) else in_unit(answer, "Hz", "It").tolist()
            answer = dict(zip(names, values, strict=True))
        action, period = planned * ~self.spiking, 1 / (most * CONTROL_DT)
        for name, given in answer.items():
            at = self._columns[one_of("neuron", name, self._columns)]
            value = given if isinstance(given, float | int) else in_unit(given, "Hz", name).tolist()
            if not (isinstance(value, float | int) and 0 <= value <= most):
                raise ValueError(
                    f"{name} is {value!r}. Give one rate from 0 to {most:g} Hz, or True or False."
                )
            if not isinstance(value, bool):
                self.acted = self.acted or min(value, abs(value - most * action[at])) > 1
                action[at] = value / most
                continue
            if step and action[at]:
                raise ValueError(f"{name} has had a rate so far. Give it True or False from 0 s.")
            if value and self._left[at] > LONGEST_WAIT * period + 1e-6:
                raise ValueError(f"{name} fires above {most:g} Hz. Give it fewer spikes.")
            self.acted |= value
            self.spiking[at], action[at] = True, 0.0
            self._left[at] += value * period
        busy = self._left.clip(max=1.0)  # the share of this step that spikes take
        self._left -= busy
        return (busy + (1 - busy) * action).round(9)
