"""The vector environment, as Stable-Baselines3 wants one."""

# ruff: noqa: E402
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from flyleg_envs.extras import require

require("train")

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from flyleg_envs.envs.registry import DEFAULT_ID, VECTOR, arguments_of, plain_id
from flyleg_envs.task.actions import Curve
from flyleg_envs.task.episodes import in_order
from flyleg_envs.values import NonNegative, Share, Switch, declared


@declared
def make_sb3_env(
    env_id: str = DEFAULT_ID,
    num_envs: int = 1,
    *,
    signed_actions: Switch = False,
    from_start: Share = 0.0,
    effort_cost: NonNegative = 0.0,
    **arguments: Any,
) -> VecEnv:
    """Make `num_envs` environments of `env_id`, as one Stable-Baselines3 `VecEnv`.

    It is `gym.make_vec` for that library, and `arguments` are those of `gym.make_vec`. Observations
    have shape `(num_envs, values)`, and actions `(num_envs, actions)`. An environment is reset in
    the step that ends its episode, and reports that episode's return and length as `VecMonitor`
    would, so no wrapper is needed.

    With `signed_actions`, actions run from -1 to 1 and not from 0 to 1. With an `action_curve`, as
    on the fly's ids, they already do, and this changes nothing.

    `from_start` is the share of the environments, from 0 to 1, that begin each episode at frame 0
    of the clip, as scored episodes do. Their first episode still begins at random, which keeps them
    out of step. It changes nothing in a task that has no reset option `frame`.

    `effort_cost` takes that times the mean of `u² + (u - previous u)²` off each reward, where `u`
    is the action's level, from 0 to 1.
    """
    if str(arguments.get("device", "cpu")) != "cpu":
        raise ValueError("Stable-Baselines3 steps its environments on the CPU. Leave out `device`.")
    spec = replace(gymnasium.spec(plain_id(env_id)), vector_entry_point=VECTOR)
    given = arguments_of(env_id, **arguments)
    given["autoreset_mode"] = AutoresetMode.DISABLED
    envs = gymnasium.make_vec(spec, num_envs, **given)
    return Adapter(envs, signed_actions, from_start, effort_cost)


def effort(levels: Any, previous: Any) -> Any:
    """The mean of `u² + (u - previous u)²` over the last axis, of arrays or of tensors."""
    return (levels**2 + (levels - previous) ** 2).mean(-1)


class Adapter(VecEnv):
    """It resets in the same step, and reports each episode as `VecMonitor` would."""

    ended_only = False  # spares the time to fill in `info` for members whose episode goes on

    def __init__(
        self, envs: VectorEnv, signed_actions: bool, from_start: float, effort_cost: float
    ) -> None:
        self.envs, self._effort_cost = envs, effort_cost
        self._curve: Curve = envs.curve  # type: ignore[attr-defined]
        self._signed = signed_actions and self._curve.low == 0
        if "frame" not in envs.reset_options:  # type: ignore[attr-defined]
            from_start = 0.0
        self._from_start = np.arange(envs.num_envs) < round(from_start * envs.num_envs)
        actions = envs.single_action_space
        if signed_actions:
            actions = Box(-1.0, 1.0, actions.shape, np.float32)
        super().__init__(envs.num_envs, envs.single_observation_space, actions)
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, dtype=int)
        self._previous = np.zeros(envs.action_space.shape or ())
        self._created = time.monotonic()

    def reset(self) -> np.ndarray:
        members = np.arange(self.num_envs)
        if any(self._options):
            for member, options in enumerate(self._options):
                observation = self._restart(members == member, options, self._seeds)
        else:
            observation = self._restart(np.full(self.num_envs, True), {}, self._seeds)
        self._reset_seeds()
        self._reset_options()
        return observation

    def step_async(self, actions: np.ndarray) -> None:
        actions = np.asarray(in_order(actions, self.envs.action_names))  # type: ignore[attr-defined]
        self._actions = (actions + 1) / 2 if self._signed else actions

    def step_wait(self) -> VecEnvStepReturn:
        observation, reward, terminated, truncated, info = self.envs.step(self._actions)
        done = terminated | truncated
        if self._effort_cost:
            levels = self._curve.levels(self._actions.clip(self._curve.low, 1.0))
            reward -= self._effort_cost * effort(levels, self._previous)
            self._previous[:] = levels
        self._returns += reward
        self._lengths += 1
        infos: list[dict[str, Any]] = [{}] * len(done) if self.ended_only else _for_each(info, ...)
        for member, own in zip(np.flatnonzero(done).tolist(), _for_each(info, done), strict=True):
            seconds = time.monotonic() - self._created
            infos[member] = own | {
                "terminal_observation": observation[member].copy(),
                "TimeLimit.truncated": not terminated[member],
                "episode": {"r": self._returns[member], "l": self._lengths[member], "t": seconds},
            }
        for mask, options in (
            (done & ~self._from_start, {}),
            (done & self._from_start, {"frame": 0}),
        ):
            if mask.any():
                observation = self._restart(mask, options)
        return observation, reward.astype(np.float32), done, infos

    def _restart(self, mask: np.ndarray, options: dict[str, Any], seeds: Any = None) -> np.ndarray:
        observation, info = self.envs.reset(seed=seeds, options=options | {"reset_mask": mask})
        for member, own in zip(np.flatnonzero(mask).tolist(), _for_each(info, mask), strict=True):
            self.reset_infos[member] = own
        self._returns[mask], self._lengths[mask], self._previous[mask] = 0.0, 0, 0.0
        return observation

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.envs.render() or [None] * self.num_envs  # type: ignore[return-value]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name == "clip":  # the one attribute that the members do not share
            clips = self.envs.get_attr(attr_name)  # type: ignore[attr-defined]
            return [clips[member] for member in self._get_indices(indices)]
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(indices)
        setattr(self.envs, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        self._require_all(indices)
        return [getattr(self.envs, method_name)(*args, **kwargs)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        # The adapter does Monitor's work, and `evaluate_policy` asks in order to use that work.
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def _require_all(self, indices: VecEnvIndices) -> None:
        if sorted(self._get_indices(indices)) != list(range(self.num_envs)):
            raise ValueError("All the environments are one object. Leave `indices` out.")


def _for_each(info: dict[str, np.ndarray], members: Any) -> list[dict[str, Any]]:
    """From a vector environment's `info` to one for each of these members."""
    names = [name for name in info if not name.startswith("_")]
    columns = (info[name][members] for name in names)
    rows = zip(*(x.tolist() if x.ndim == 1 else x for x in columns), strict=True)
    return [dict(zip(names, row)) for row in rows]  # noqa: B905  # a check would cost a third more
