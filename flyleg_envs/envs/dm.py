"""The task as a `dm_control` task, on a `dm_control` physics."""

from collections import OrderedDict
from typing import Any

import numpy as np
from dm_control import _render
from dm_control import mujoco as dm_mujoco
from dm_control.rl import control
from dm_env import specs

from flyleg_envs.engines.mujoco_engine import SingleEngine
from flyleg_envs.envs import opengl
from flyleg_envs.envs.rendering import add_ghost, color_muscles
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.motion.clip import Reference
from flyleg_envs.task.definition import Task
from flyleg_envs.task.episodes import Episodes, Outcome

Seed = int | np.random.RandomState | None


class Physics(dm_mujoco.Physics):
    """Its pictures show the reference as a ghost."""

    legacy_step = False  # here as well as in the environment, or a copy would lose it
    reference: np.ndarray | None = None

    def render(self, *args: Any, **kwargs: Any) -> np.ndarray:
        # dm_control chose its backend on import, and a second failed attempt aborts the process.
        if not opengl.works(_render.BACKEND):
            raise opengl.NoOpenGLError(
                f"dm_control cannot draw with {_render.BACKEND} here. Set "
                f"MUJOCO_GL={opengl.backend()} before Python starts."
            )
        if self.reference is not None:
            kwargs.setdefault(
                "scene_callback", lambda _, scene: add_ghost(scene, self.model.ptr, self.reference)
            )
        return super().render(*args, **kwargs)


class Tracking(control.Task):
    """An integer `random` gives the episodes that Gymnasium gives with that seed."""

    _outcome: Outcome

    def __init__(self, task: Task, physics: Physics, random: Seed = None) -> None:
        if task.perturbations:
            raise ValueError("The dm_control front takes no perturbations. Use gym.make.")
        self._episodes = Episodes(task, SingleEngine(physics.model.ptr, physics.data.ptr))
        self._random = random

    @property
    def clip(self) -> Reference:
        """The present episode's."""
        return self._episodes.task.clips[self._episodes.clip[0]]

    @property
    def random(self) -> np.random.RandomState:
        return self._random_state

    @property
    def _random(self) -> np.random.RandomState:
        return self._random_state

    @_random.setter  # Shimmy reseeds a task by assigning to this
    def _random(self, random: Seed) -> None:
        if isinstance(random, np.random.RandomState):
            self._random_state, seed = random, int(random.randint(2**31))
            self._episodes.seed([seed])
        else:
            self._random_state = np.random.RandomState(random)
            self._episodes.generators = [np.random.default_rng(random)]

    def initialize_episode(self, physics: Physics) -> None:
        self._follow(physics).start(np.arange(1))
        self._show(physics)

    def before_step(self, action: np.ndarray, physics: Physics) -> None:
        physics.set_control(self._episodes.excitations(action, (physics.model.nu,)))

    def after_step(self, physics: Physics) -> None:
        self._outcome = self._follow(physics).arrive()
        self._show(physics)

    def get_reward(self, physics: Physics) -> float:
        return self._outcome.reward.item()

    def get_observation(self, physics: Physics) -> dict[str, np.ndarray]:
        values = self._follow(physics).observe()[0]
        parts = self._episodes.task.observer.parts
        return OrderedDict((part.name, values[part.indices].copy()) for part in parts)

    def get_termination(self, physics: Physics) -> float | None:
        """The discount of a last step: 0 if the leg lost track, and 1 at the end of the clip."""
        if self._outcome.terminated.item():
            return 0.0
        return 1.0 if self._outcome.truncated.item() else None

    def action_spec(self, physics: Physics) -> specs.BoundedArray:
        return specs.BoundedArray((physics.model.nu,), np.float32, 0.0, 1.0, "excitations")

    def _follow(self, physics: Physics) -> Episodes:
        """The episodes, up to date with this physics, which a copy may have replaced."""
        engine = self._episodes.engine
        if getattr(engine, "data", None) is not physics.data.ptr:
            self._episodes.engine = SingleEngine(physics.model.ptr, physics.data.ptr)
        # dm_control leaves the muscle forces a substep behind, and at zero after a reset.
        self._episodes.engine.forward()
        return self._episodes

    def _show(self, physics: Physics) -> None:
        physics.reference = self.clip.qpos[self._episodes.frame.item()]
        color_muscles(physics.model.ptr, physics.data.act)


def make_environment(task: Task, random: Seed, **options: Any) -> control.Environment:
    physics = Physics.from_model(dm_mujoco.wrapper.MjModel(task.limb.model))
    tracking = Tracking(task, physics, random)
    return control.Environment(
        physics, tracking, control_timestep=CONTROL_DT, legacy_step=False, **options
    )
