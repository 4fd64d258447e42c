"""The actions that an agent took in the scored episodes, as a policy that repeats them."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from flyleg_envs.files import PathLike
from flyleg_envs.scoring.archive import describe, origin, write_archive


@dataclass(eq=False)
class Replay:
    kind: ClassVar[str] = "actions"
    batched: ClassVar[bool] = True

    actions: np.ndarray  # (episodes, steps, muscles)
    extra_obs: tuple[str, ...] = ()  # what the agent observed
    env_id: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    model_access: bool = False  # whether the agent planned with the equations of motion
    inputs: dict[str, str] = field(default_factory=dict)  # its leg, and its files' content
    action_curve: float | None = None  # that of its environment
    _step: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        if self.actions.ndim != 3:
            raise ValueError("actions must have shape (episodes, steps, muscles)")

    def reset(self) -> None:
        self._step = 0

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        episodes, steps, _ = self.actions.shape
        if np.shape(observation)[:-1] != (episodes,) or self._step == steps:
            raise ValueError(
                f"These are the recorded actions of {episodes} episodes of {steps} steps, and can "
                f"only be scored on {self.env_id}, with the arguments and seeds of their recording."
            )
        self._step += 1
        return self.actions[:, self._step - 1]

    def save(self, path: PathLike) -> None:
        write_archive(path, describe(self), {"actions": self.actions})

    @classmethod
    def restore(cls, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Replay":
        return cls(arrays["actions"], **origin(header))
