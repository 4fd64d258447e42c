"""The environment that `gym.make_vec` gives."""

import warnings
from collections.abc import Sequence
from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from flyleg_envs.envs.front import Front
from flyleg_envs.envs.rendering import HEIGHT, RENDER_FPS, WIDTH
from flyleg_envs.envs.setup import Arguments
from flyleg_envs.task.episodes import DIVERGED, Episodes, State
from flyleg_envs.values import Count, Switch, declared, one_of


class FlyLegVectorEnv(Front, VectorEnv):
    """`num_envs` environments that one engine steps together. `gym.make_vec` gives one.

    Every array has the environments on its first axis. With seed `s`, environment `i` has the
    episodes of a `FlyLegEnv` with seed `s + i`. It takes that class's arguments, with `"rgb_array"`
    as the only `render_mode`, and these:

    - `engine`: `"mujoco"`, `"compiled"`, or `"auto"`, which takes the compiled engine if that
      supports the model.
    - `threads`: the most to use, by default one for each core. Results do not depend on it.
    - `autoreset_mode`: any of Gymnasium's `AutoresetMode`.
    - `device`: `"cpu"`, or `"cuda"` for a GPU. There the arrays are torch tensors, and `step` never
      waits for them. So it cannot refuse a bad action, or a step that should have been a reset.
    """

    metadata = {  # noqa: RUF012
        "render_modes": ["rgb_array"],
        "render_fps": RENDER_FPS,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    @declared
    def __init__(
        self,
        num_envs: int = 1,
        *,
        engine: str = "auto",
        precision: str = "double",
        device: str = "cpu",
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        privileged_info: Switch = False,
        render_mode: str | None = None,
        width: Count = WIDTH,
        height: Count = HEIGHT,
        **arguments: Unpack[Arguments],
    ) -> None:
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        modes = [x.value for x in AutoresetMode]
        self.autoreset_mode = AutoresetMode(one_of("autoreset_mode", mode, modes))
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        setup = self._load(arguments, privileged_info, render_mode, (width, height))
        self.num_envs = num_envs
        self._choice = {"size": num_envs, "engine": engine, "threads": threads}
        self._choice |= {"precision": precision, "device": device}
        physics = self._make_engine(setup.limb.model)
        self._on_host = physics.device.name == "cpu"
        self._everyone = physics.device.array(np.ones(num_envs, dtype=bool))
        self._seeded = np.zeros(num_envs, dtype=bool)
        self._begin(Episodes(setup, physics, self.autoreset_mode is AutoresetMode.NEXT_STEP))

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Start episodes, and return the observations (num_envs, values) and `info`.

        `seed` is one number, or one for each environment. `options` may hold a `reset_mask`, which
        is (num_envs,) booleans that say which environments to reset. Each of the task's own
        options is one number for all, or has the environments on its first axis.
        """
        episodes, options = self._up_to_date(), dict(options or {})
        device = episodes.device
        mask = device.to_numpy(options.pop("reset_mask", np.ones(self.num_envs, dtype=bool)))
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must be an array of {self.num_envs} booleans.")
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        if seed is not None and len(seed) != self.num_envs:
            raise ValueError(f"There are {len(seed)} seeds. Give one, or {self.num_envs}.")
        seeds: Sequence[int | None] = [None] * self.num_envs if seed is None else seed
        given = False if seed is None else np.array([x is not None for x in seeds])
        if len(members := np.flatnonzero(mask & (given | ~self._seeded))):
            episodes.seed([seeds[member] for member in members.tolist()], members)
            self._seeded = self._seeded | mask
        observation = episodes.start(device.array(mask), options)
        self._started |= mask
        nobody = ~self._everyone  # has earned anything yet, but `step` gives these keys too
        info = self._info(episodes.reported, device.array(mask))
        return observation, info | self._info(episodes.outcome.terms, nobody)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Take a step in all, and return `observations, rewards, terminated, truncated, info`.

        `actions` (num_envs, names) has a level for each of `action_names`. If the
        physics of an environment becomes unstable, its episode terminates with no reward and an
        observation of zeros, `info["diverged"]` marks it, and the others go on.
        """
        episodes, mode = self._up_to_date(), self.autoreset_mode
        outcome, copy = episodes.outcome, episodes.device.copy
        actions, stuck = episodes.checked(actions, self.num_envs), ~self._started
        if mode is AutoresetMode.DISABLED and self._on_host:
            stuck |= outcome.over
        if np.count_nonzero(stuck):
            raise ResetNeeded(
                f"Environment {stuck.argmax()} has no episode to go on with. Call reset() first, "
                'with options={"reset_mask": ...} to leave the others alone.'
            )
        observation = episodes.step(actions)
        results = copy(outcome.reward), copy(outcome.terminated), copy(outcome.truncated)
        everyone, info = self._everyone, self._divergence_info()
        restarted = episodes.engine.chosen if mode is AutoresetMode.NEXT_STEP else ~everyone
        if mode is AutoresetMode.SAME_STEP and (not self._on_host or outcome.over.any()):
            restarted = copy(outcome.over)
            info |= self._final_info(restarted, observation)
            observation = episodes.start(restarted)
        info |= self._info(episodes.reported, everyone) | self._info(outcome.terms, ~restarted)
        return observation, *results, info

    def set_state(self, state: State) -> None:
        """Go back to a state from `get_state`, of these environments or of others like them."""
        super().set_state(state)
        self._started = state.last_frame > 0
        self._seeded = self._started.copy()

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """An attribute, or a method's result, as a tuple with an entry for each environment.

        They share one object, so a method is called once and its result is repeated. Only `render`
        and `clip` answer for each.
        """
        if name == "clip":
            return tuple(self.clips[x] for x in self._episodes.memory["clip"].tolist())
        found = getattr(self, name)
        result = found(*args, **kwargs) if callable(found) else found
        return result if name == "render" and result is not None else (result,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """As `call`, with no arguments."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute, which all share. Give one value, or a list with the same for each."""
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(values) != self.num_envs or not all(np.array_equal(x, values[0]) for x in values):
            raise ValueError(
                f"The {self.num_envs} environments share {name}. Give one value for all."
            )
        setattr(self, name, values[0])

    def render(self) -> Any:
        """A tuple with a picture (height, width, 3) of bytes for each environment."""
        if self.render_mode is None:
            gymnasium.logger.warn('Nothing is drawn. Pass render_mode="rgb_array" to gym.make_vec.')
            return None
        return tuple(map(self._draw, range(self.num_envs)))

    def _begin(self, episodes: Episodes) -> None:
        super()._begin(episodes)
        self._started = np.zeros(self.num_envs, dtype=bool)
        self.single_observation_space = self.observation_space
        self.single_action_space = self.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def _info(self, arrays: dict[str, Any], mask: Any) -> dict[str, Any]:
        """Gymnasium's layout: `key` has a value for each member, and `_key` says which count."""
        info = {}
        for name, values in arrays.items():
            info[name] = values * (mask if values.ndim == 1 else mask[:, None])
            info[f"_{name}"] = self._episodes.device.copy(mask)
        return info

    def _divergence_info(self) -> dict[str, Any]:
        diverged = self._episodes.outcome.diverged
        if self._on_host:
            if not np.count_nonzero(diverged):
                return {}
            said = "An environment diverged, so its episode ended, as info['diverged'] shows."
            warnings.warn(f"{said} {DIVERGED}", RuntimeWarning, stacklevel=3)
        return self._info({"diverged": diverged}, diverged)

    def _final_info(self, ended: Any, observation: Any) -> dict[str, Any]:
        episodes, last = self._episodes, observation
        if self._on_host:
            last = np.full(self.num_envs, None, dtype=object)
            for member in np.flatnonzero(ended).tolist():
                last[member] = observation[member].copy()
        return {
            "final_obs": last,
            "_final_obs": episodes.device.copy(ended),
            "final_info": self._info(episodes.reported | episodes.outcome.terms, ended),
            "_final_info": episodes.device.copy(ended),
        }
