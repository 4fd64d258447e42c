"""Any task as a `dm_control` task, on a `dm_control` physics."""

from collections import OrderedDict
from typing import Any

import numpy as np
from dm_control import _render
from dm_control import mujoco as dm_mujoco
from dm_control.rl import control
from dm_env import TimeStep, specs

from flyleg_envs.engines.mujoco_engine import SingleEngine
from flyleg_envs.envs import opengl
from flyleg_envs.envs.rendering import add_scene, color_muscles
from flyleg_envs.model.contacts import mean_forces
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.motion.clip import Reference
from flyleg_envs.task.base import Scene
from flyleg_envs.task.episodes import Episodes
from flyleg_envs.task.setup import Setup

Seed = int | np.random.RandomState | None


class Physics(dm_mujoco.Physics):
    """Its pictures show the task's scene."""

    legacy_step = False  # here as well as in the environment, or a copy would lose it
    scene = Scene()
    contact_forces: np.ndarray | None = None  # of the last step, once a task has asked for them

    def step(self, nstep: int = 1) -> None:
        if self.contact_forces is None:
            super().step(nstep)
        else:
            self.contact_forces = mean_forces(self.model.ptr, self.data.ptr, super().step, nstep)

    def render(self, *args: Any, **kwargs: Any) -> np.ndarray:
        # dm_control chose its backend on import, and a second failed attempt aborts the process.
        if not opengl.works(_render.BACKEND):
            raise opengl.NoOpenGLError(
                f"dm_control cannot draw with {_render.BACKEND} here. Set "
                f"MUJOCO_GL={opengl.backend()} before Python starts."
            )
        shown = self.model.ptr, self.data.ptr, self.scene
        kwargs.setdefault("scene_callback", lambda _, drawn: add_scene(drawn, *shown))
        return super().render(*args, **kwargs)


class SuiteTask(control.Task):
    """An integer `random` gives the episodes that Gymnasium gives with that seed."""

    def __init__(self, setup: Setup, physics: Physics, random: Seed = None) -> None:
        self._engine = SingleEngine(physics.model.ptr, physics.data.ptr)
        self._episodes, self._observed = Episodes(setup, self._engine), b""
        self.random = random

    @property
    def clip(self) -> Reference:
        """The present episode's, in a task that has clips."""
        return self._episodes.clip

    @property
    def random(self) -> np.random.RandomState:
        return self._random_state

    @random.setter
    def random(self, random: Seed) -> None:
        if isinstance(random, np.random.RandomState):
            self._random_state = random
            seed: int | None = int(random.randint(2**31))
        else:
            self._random_state, seed = np.random.RandomState(random), random
        self._episodes.seed([seed])

    _random = random  # Shimmy reseeds a task by assigning to this

    def initialize_episode(self, physics: Physics) -> None:
        episodes = self._follow(physics)
        self._engine.adopt_edits()
        episodes.start()
        self._show(physics)

    def begin_step(self, physics: Physics) -> None:
        """Before the first of the control steps that an action lasts."""
        episodes = self._follow(physics)
        episodes.engine.run(episodes.beginning)

    def before_step(self, action: np.ndarray, physics: Physics) -> None:
        episodes = self._follow(physics)
        episodes.outcome.action[:] = episodes.checked(action)
        episodes.acting(0, 1)
        if self._engine.contact_names:
            physics.contact_forces = np.zeros((physics.model.ngeom, 3))

    def after_step(self, physics: Physics) -> None:
        self._engine.look()  # dm_control leaves the muscle forces a substep behind
        if physics.contact_forces is not None:
            self._engine.take_forces(physics.contact_forces)
        self._episodes.arriving(0, 1)
        if self._episodes.outcome.diverged[0]:
            raise control.PhysicsError(str(self._episodes.divergence(0)))
        self._show(physics)

    def get_reward(self, physics: Physics) -> float:
        return self._episodes.outcome.reward.item()

    def get_observation(self, physics: Physics) -> dict[str, np.ndarray]:
        episodes = self._follow(physics)
        if physics.get_state().tobytes() != self._observed:
            self._engine.look()
            episodes.looking_again(0, 1)
        values = episodes.observation[0]
        return OrderedDict((name, values[at].copy()) for name, at in episodes.parts.items())

    def get_termination(self, physics: Physics) -> float | None:
        """The discount of a last step: 0 if the task ended it, and 1 if it is the last frame."""
        if self._episodes.outcome.terminated[0]:
            return 0.0
        return 1.0 if self._episodes.outcome.truncated[0] else None

    def action_spec(self, physics: Physics) -> specs.BoundedArray:
        shape, low = self._episodes.outcome.action.shape[1:], self._episodes.setup.curve.low
        return specs.BoundedArray(shape, np.float32, low, 1.0, "excitations")

    def _follow(self, physics: Physics) -> Episodes:
        """The episodes on this physics, which a copy may have replaced."""
        if self._engine.data is not physics.data.ptr:
            self._engine = self._engine.renewed(physics.model.ptr, physics.data.ptr)
            self._episodes = self._episodes.on(self._engine)
        return self._episodes

    def _show(self, physics: Physics) -> None:
        physics.scene, self._observed = self._episodes.scene(0), physics.get_state().tobytes()
        color_muscles(physics.model.ptr, physics.data.act)


class Environment(control.Environment):
    """The dm_control environment that `suite.load` gives. Divergence raises `PhysicsError`.

    `action_names` has what each value of an action drives: a muscle, a motor neuron or a pool.
    """

    def __init__(self, setup: Setup, random: Seed, **options: Any) -> None:
        physics = Physics.from_model(dm_mujoco.wrapper.MjModel(setup.limb.model))
        task = SuiteTask(setup, physics, random)
        super().__init__(physics, task, control_timestep=CONTROL_DT, legacy_step=False, **options)
        self.action_names = setup.actions.names
        self._frame_skip = setup.frame_skip

    def step(self, action: np.ndarray) -> TimeStep:
        self.task.begin_step(self.physics)
        for _ in range(self._frame_skip):
            if not (time_step := super().step(action)).mid():
                break
        return time_step

    def control_timestep(self) -> float:
        return self._frame_skip * super().control_timestep()
