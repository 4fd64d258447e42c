"""The environment that `gym.make_vec` gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from flyleg_envs.engines import make_engine
from flyleg_envs.envs.front import RENDER_FPS, Front, check_options, check_render_mode, spaces
from flyleg_envs.task.definition import load_task
from flyleg_envs.task.episodes import Episodes, State
from flyleg_envs.task.reward import TERMS

_OWN_ARGUMENTS = ("engine", "threads", "autoreset_mode", "max_episode_steps", "render_mode")


@dataclass(frozen=True, eq=False)
class VectorState:
    members: State
    ended: np.ndarray
    first_frame: np.ndarray


class FlyLegVectorEnv(Front, VectorEnv):
    """Many limbs on one engine. With seed `s`, member `i` is a single one with `s + i`."""

    metadata = {  # noqa: RUF012
        "render_modes": ["rgb_array"],
        "render_fps": RENDER_FPS,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        *,
        engine: str = "auto",
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **arguments: Any,
    ) -> None:
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            choices = ", ".join(mode.value for mode in AutoresetMode)
            raise ValueError(
                f"Unknown autoreset_mode {autoreset_mode!r}. Choose from {choices}."
            ) from None
        if max_episode_steps is not None and (
            not isinstance(max_episode_steps, Integral) or max_episode_steps < 1
        ):
            raise ValueError(
                f"max_episode_steps is {max_episode_steps!r}. Give 1 or more, or None."
            )
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = check_render_mode(render_mode, self.metadata)
        task = load_task(arguments, _OWN_ARGUMENTS)
        self._episodes = Episodes(task, make_engine(task.limb.model, num_envs, engine, threads))
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = spaces(task)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._max_episode_steps = max_episode_steps
        self._ended = np.zeros(num_envs, dtype=bool)  # and not yet started again
        self._first_frame = np.zeros(num_envs, dtype=int)

    @property
    def engine(self) -> str:
        """The engine in use: `mujoco` or `compiled`."""
        return self._episodes.engine.name

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """`options` may hold a `reset_mask`, and a `frame` and `clip` for all or for each."""
        chosen = check_options(options, "frame", "clip", "reset_mask")
        mask = np.asarray(chosen.get("reset_mask", np.ones(self.num_envs, dtype=bool)))
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must be an array of {self.num_envs} booleans.")
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        if seed is not None and len(seed) != self.num_envs:
            raise ValueError(f"There are {len(seed)} seeds. Give one, or {self.num_envs}.")
        if seed is not None or not self._episodes.generators:
            seeds = [None] * self.num_envs if seed is None else seed
            self._episodes.seed([s if m else None for s, m in zip(seeds, mask, strict=True)])
        if mask.any():
            self._start(mask, chosen.get("frame"), chosen.get("clip"))
        return self._episodes.observe(), self._info(mask)

    def step(
        self, actions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        episodes, mode = self._episodes, self.autoreset_mode
        excitations = episodes.excitations(actions, (self.num_envs, len(self.muscle_names)))
        waiting = self._ended if mode is AutoresetMode.NEXT_STEP else np.zeros_like(self._ended)
        stuck = (self._ended | (episodes.frame == episodes.last_frame)) & ~waiting
        if stuck.any():
            raise ResetNeeded(
                f"Environment {stuck.argmax()} has no episode to go on with. Call reset() first, "
                'with options={"reset_mask": ...} to leave the others alone.'
            )
        observation, reward, terms, terminated, truncated = episodes.step(excitations, waiting)
        if self._max_episode_steps is not None:
            truncated |= episodes.frame - self._first_frame >= self._max_episode_steps

        final: dict[str, Any] = {}
        restart = waiting.copy()
        if mode is AutoresetMode.SAME_STEP and (restart := terminated | truncated).any():
            final = self._final_info(restart, observation, terms)
        elif restart.any():
            reward[restart], terminated[restart], truncated[restart] = 0.0, False, False
        self._ended = terminated | truncated
        if restart.any():
            observation[restart] = self._start(restart)
        info = self._info(np.ones_like(restart), terms, ~restart) | final
        return observation, reward, terminated, truncated, info

    def get_state(self) -> VectorState:
        """Every member's physics, frame and random state, for `set_state`."""
        return VectorState(self._episodes.get_state(), self._ended.copy(), self._first_frame.copy())

    def set_state(self, state: VectorState) -> None:
        self._episodes.set_state(getattr(state, "members", None))
        self._ended, self._first_frame = state.ended.copy(), state.first_frame.copy()

    def render(self) -> Any:
        if self.render_mode is None:
            gymnasium.logger.warn('Nothing is drawn. Pass render_mode="rgb_array" to gym.make_vec.')
            return None
        return tuple(self._draw(member, self.render_mode) for member in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._close_screen()

    def _start(self, mask: np.ndarray, frame: Any = None, clip: Any = None) -> np.ndarray:
        members = np.flatnonzero(mask)
        observation = self._episodes.start(members, frame, clip)
        self._ended[members], self._first_frame[members] = False, self._episodes.frame[members]
        return observation

    def _info(
        self, mask: np.ndarray, terms: np.ndarray | None = None, scored: np.ndarray | None = None
    ) -> dict[str, Any]:
        """Gymnasium's layout: `key` has a value for each member, and `_key` says which count."""
        info = {}
        for name, values in self._whereabouts().items():
            info[name], info[f"_{name}"] = values * mask, mask.copy()
        if terms is not None and scored is not None:
            for name, values in zip(TERMS, terms * scored, strict=True):
                info[name], info[f"_{name}"] = values, scored.copy()
        return info

    def _final_info(
        self, ended: np.ndarray, observation: np.ndarray, terms: np.ndarray
    ) -> dict[str, Any]:
        last = np.full(self.num_envs, None, dtype=object)
        for member in np.flatnonzero(ended).tolist():
            last[member] = observation[member].copy()
        return {
            "final_obs": last,
            "_final_obs": ended.copy(),
            "final_info": self._info(ended, terms, ended),
            "_final_info": ended.copy(),
        }
