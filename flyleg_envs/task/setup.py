"""An environment's parts, once they are made."""

from dataclasses import dataclass

from flyleg_envs.model.limb import Limb
from flyleg_envs.perturbations import Perturbation
from flyleg_envs.task.actions import Actions, Curve
from flyleg_envs.task.base import Task
from flyleg_envs.task.senses import Senses


@dataclass(frozen=True, eq=False)
class Setup:
    limb: Limb
    curve: Curve
    actions: Actions
    senses: Senses
    task: Task
    perturbations: tuple[Perturbation, ...]
    early_termination: bool
    max_episode_steps: int | None  # actions
    frame_skip: int = 1  # the control steps that an action lasts
    privileged_info: bool = False
