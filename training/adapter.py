"""The vector environment, as Stable-Baselines3 wants one."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from flyleg_envs.envs.registry import DEFAULT_ID, plain_id
from flyleg_envs.task.reward import TERMS


def make_sb3_env(
    env_id: str = DEFAULT_ID, num_envs: int = 1, *, signed_actions: bool = False, **arguments: Any
) -> VecEnv:
    """`gym.make_vec` for Stable-Baselines3. With `signed_actions`, actions are from -1 to 1."""
    mode = AutoresetMode.SAME_STEP
    envs = gymnasium.make_vec(plain_id(env_id), num_envs, autoreset_mode=mode, **arguments)
    return Adapter(envs, signed_actions)


class Adapter(VecEnv):
    """It also reports each episode's return and length, as `VecMonitor` would."""

    def __init__(self, envs: VectorEnv, signed_actions: bool) -> None:
        self.envs, self._signed = envs, signed_actions
        actions = envs.single_action_space
        if signed_actions:
            actions = Box(-1.0, 1.0, actions.shape, np.float32)
        super().__init__(envs.num_envs, envs.single_observation_space, actions)
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, dtype=int)
        self._created = time.monotonic()

    def reset(self) -> np.ndarray:
        observation, info = self.envs.reset(seed=self._seeds)  # type: ignore[arg-type]
        for member, options in enumerate(self._options):
            if options:
                mask = np.arange(self.num_envs) == member
                chosen = {**options, "reset_mask": mask}
                observation, again = self.envs.reset(seed=self._seeds, options=chosen)  # type: ignore[arg-type]
                info["frame"][member] = again["frame"][member]
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0.0, 0
        self.reset_infos = [{"frame": frame} for frame in info["frame"].tolist()]
        return observation

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = (actions + 1) / 2 if self._signed else actions

    def step_wait(self) -> VecEnvStepReturn:
        observation, reward, terminated, truncated, info = self.envs.step(self._actions)
        done = terminated | truncated
        self._returns += reward
        self._lengths += 1
        last = info.get("final_info", info)
        columns = (np.where(done, last[key], info[key]).tolist() for key in (*TERMS, "frame"))
        infos = [
            {"reward_xpos": xpos, "reward_qpos": qpos, "reward_qvel": qvel, "frame": frame}
            for xpos, qpos, qvel, frame in zip(*columns, strict=True)
        ]
        for member in np.flatnonzero(done).tolist():
            episode = {"r": self._returns[member], "l": self._lengths[member]}
            infos[member] |= {
                "terminal_observation": info["final_obs"][member],
                "TimeLimit.truncated": not terminated[member],
                "episode": episode | {"t": time.monotonic() - self._created},
            }
            self.reset_infos[member] = {"frame": int(info["frame"][member])}
        self._returns[done], self._lengths[done] = 0.0, 0
        return observation, reward.astype(np.float32), done, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.envs.render() or [None] * self.num_envs  # type: ignore[return-value]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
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
            raise ValueError("The members share one environment object. Leave `indices` out.")
