"""The environment that `gym.make` gives."""

from typing import Any, Unpack

import gymnasium
import mujoco
import numpy as np
from gymnasium.error import ResetNeeded

from flyleg_envs.engines import Engine
from flyleg_envs.engines.mujoco_engine import SingleEngine
from flyleg_envs.envs.front import Front
from flyleg_envs.envs.rendering import HEIGHT, RENDER_FPS, WIDTH
from flyleg_envs.envs.setup import Arguments
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.task.episodes import Episodes, State
from flyleg_envs.task.streams import to_state
from flyleg_envs.values import Count, Switch, declared

_GEOMETRY = ("body_pos", "body_quat", "jnt_pos", "jnt_axis", "site_pos", "qpos0")


class FlyLegEnv(Front, gymnasium.Env[np.ndarray, np.ndarray]):
    """One leg and its task, as a Gymnasium environment. `gym.make` gives one, inside wrappers.

    A step is 2 ms, times any `frame_skip`. An action has a level for each of `action_names`, from 0
    to 1 or, with an `action_curve`, from -1 to 1. An observation has a float32 for each of
    `observation_names`. Reach these attributes through `env.unwrapped`.

    - `engine`: `"mujoco"`, which is the default, or `"compiled"`, which is faster and has no
      `data`.
    - `precision`: `"double"`, or `"single"` on the compiled engine.
    - `privileged_info`: whether `info["privileged_observation"]` has what `senses="privileged"`
      would observe, with no delay or noise, for a critic. `privileged_space` is its space.
    - `render_mode`: `"rgb_array"` for pictures of `width` by `height` pixels, or `"human"` for a
      window.

    The other `arguments` choose the leg, the actions, the senses and the perturbations, or go to
    the task. The manual's Environments page lists them.
    """

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": RENDER_FPS}  # noqa: RUF012
    _generator_as_left: object = None

    @declared
    def __init__(
        self,
        *,
        engine: str | None = None,
        precision: str = "double",
        privileged_info: Switch = False,
        render_mode: str | None = None,
        width: Count = WIDTH,
        height: Count = HEIGHT,
        **arguments: Unpack[Arguments],
    ) -> None:
        setup = self._load(arguments, privileged_info, render_mode, (width, height))
        self._choice = {"size": 1, "threads": 1, "engine": engine or "auto", "precision": precision}
        has_data = engine in (None, "mujoco") and precision == "double"
        physics = (SingleEngine if has_data else super()._make_engine)(setup.limb.model)
        self._begin(Episodes(setup, physics))

    @property
    def data(self) -> mujoco.MjData:
        """MuJoCo's data, which may be read and changed."""
        if not isinstance(engine := self._episodes.engine, SingleEngine):
            raise AttributeError("Only MuJoCo has `data`. Leave out `engine`, or use get_state().")
        return engine.data

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Start an episode, and return its first observation and `info`.

        `options` are the task's own, which `reset_options` names. A tracking task takes `frame`,
        and `clip` as an index. `info` has the keys of `step`'s, with 0 for the reward's terms.
        """
        super().reset(seed=seed)
        episodes = self._up_to_date()
        if seed is not None:
            self._generator_as_left = None
        self._take_generator()
        if isinstance(engine := episodes.engine, SingleEngine):
            engine.adopt_edits()
        given = {name: None if x is None else [x] for name, x in (options or {}).items()}
        observation = episodes.start(options=given)[0]
        self._give_generator()
        info = dict.fromkeys(episodes.outcome.terms, 0.0) | _info(episodes.reported)
        if isinstance(engine, SingleEngine) and not engine.model.nhistory:  # which is timed from 0
            engine.data.time = info["frame"] * CONTROL_DT
        self._running = True
        if self.render_mode == "human":
            self.render()
        return observation, info

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """Take a step, and return `observation, reward, terminated, truncated, info`.

        `action` has a level for each of `action_names`, which is clipped to the action space. NaN,
        infinity or a wrong shape raises `ValueError`. `info` has `frame`, and each term of the
        reward as `reward_NAME`. If the physics becomes unstable, this raises `DivergenceError`.
        """
        episodes = self._up_to_date()
        actions, outcome = episodes.checked(action), episodes.outcome
        if not self._running:
            raise ResetNeeded("There is no episode to go on with. Call reset() first.")
        observation = episodes.step(actions)[0]
        terminated, truncated = outcome.terminated.item(), outcome.truncated.item()
        diverged = terminated and outcome.diverged.item()
        self._running = not (truncated or diverged)
        if diverged:
            raise episodes.divergence(0)
        info = _info(outcome.terms | episodes.reported)
        if self.render_mode == "human":
            self.render()
        return observation, outcome.reward.item(), terminated, truncated, info

    def get_state(self) -> State:
        """A copy of the physics, the episode and the random state, for `set_state`."""
        self._take_generator()
        return super().get_state()

    def set_state(self, state: State) -> None:
        """Go back to a state from `get_state`, of this environment or of one made the same way."""
        super().set_state(state)
        self.np_random = np.random.default_rng()
        self._give_generator()
        self._running = bool(state.frame[0] < state.last_frame[0])

    def render(self) -> Any:
        """A picture (height, width, 3) of bytes, or with `"human"` an update of the window."""
        if self.render_mode is None:
            gymnasium.logger.warn('Nothing is drawn. Pass render_mode="rgb_array" to gym.make.')
            return None
        return self._draw(0)

    def close(self) -> None:
        """Close the window, or free what pictures were drawn with."""
        self.close_extras()

    def _begin(self, episodes: Episodes) -> None:
        super()._begin(episodes)
        self._running = False

    def _take_generator(self) -> None:
        """Go on from `np_random`, if someone else has replaced it or drawn from it."""
        bits = self.np_random.bit_generator
        if type(bits) is not np.random.PCG64 or bits.state != self._generator_as_left:
            self._episodes.seed([self.np_random])
            self._give_generator()

    def _give_generator(self) -> None:
        if type(bits := self.np_random.bit_generator) is np.random.PCG64:
            bits.state = self._generator_as_left = to_state(self._episodes.outcome.streams[0])

    def _make_engine(self, model: mujoco.MjModel) -> Engine:
        if isinstance(old := self._episodes.engine, SingleEngine):
            return old.renewed(model, old.data)
        return super()._make_engine(model)

    def _fingerprint(self) -> bytes:
        if not isinstance(engine := self._episodes.engine, SingleEngine):
            return super()._fingerprint()
        # MuJoCo steps this very model, so only what a task may have traced has to be watched.
        parts = (getattr(engine.model, field).tobytes() for field in _GEOMETRY)
        return b"".join([*parts, str(engine.model.opt.timestep).encode()])


def _info(arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    return {name: x.item() if x.ndim == 1 else x[0].copy() for name, x in arrays.items()}
