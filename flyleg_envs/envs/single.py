"""The environment that `gym.make` gives."""

from typing import Any

import gymnasium
import mujoco
import numpy as np
from gymnasium.error import ResetNeeded

from flyleg_envs.engines.mujoco_engine import SingleEngine
from flyleg_envs.envs.front import RENDER_FPS, Front, check_options, check_render_mode, spaces
from flyleg_envs.task.definition import load_task
from flyleg_envs.task.episodes import Episodes, State
from flyleg_envs.task.reward import TERMS


class FlyLegEnv(Front, gymnasium.Env[np.ndarray, np.ndarray]):
    """Track a clip with one limb, on MuJoCo. docs/environments.md has the arguments."""

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, **arguments: Any) -> None:
        self.render_mode = check_render_mode(render_mode, self.metadata)
        task = load_task(arguments, ["render_mode"])
        self._engine = SingleEngine(task.limb.model)
        self._episodes = Episodes(task, self._engine)
        self.observation_space, self.action_space = spaces(task)
        self._action_shape = (len(task.limb.muscles),)

    @property
    def data(self) -> mujoco.MjData:
        return self._engine.data

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        chosen = check_options(options, "frame", "clip")
        super().reset(seed=seed)
        episodes = self._episodes
        episodes.generators = [self.np_random]
        observation = episodes.start(np.arange(1), **chosen)[0]
        self._set_time()
        if self.render_mode == "human":
            self.render()
        info = {key: values.item() for key, values in self._whereabouts().items()}
        return observation, info

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        episodes = self._episodes
        excitations = episodes.excitations(action, self._action_shape)
        if episodes.frame.item() == episodes.last_frame.item():
            raise ResetNeeded("There is no episode to go on with. Call reset() first.")
        observation, reward, terms, terminated, truncated = episodes.step(excitations)
        info = dict(zip(TERMS, terms.ravel().tolist(), strict=True))
        for key, values in self._whereabouts().items():
            info[key] = values.item()
        if self.render_mode == "human":
            self.render()
        return observation[0], reward.item(), terminated.item(), truncated.item(), info

    def get_state(self) -> State:
        """The physics, the frame and the random state, for `set_state`."""
        self._episodes.generators = [self.np_random]
        return self._episodes.get_state()

    def set_state(self, state: State) -> None:
        self._episodes.set_state(state)
        self.np_random = self._episodes.generators[0]
        self._set_time()

    def render(self) -> Any:
        if self.render_mode is None:
            gymnasium.logger.warn('Nothing is drawn. Pass render_mode="rgb_array" to gym.make.')
            return None
        return self._draw(0, self.render_mode)

    def close(self) -> None:
        self._close_screen()

    def _set_time(self) -> None:
        self.data.time = self.clip.time[self._episodes.frame.item()]
