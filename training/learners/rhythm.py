"""A fixed rhythm that is added to an agent's actions, so that it learns only corrections.

Where an action takes half a step cycle to show, independent noise does not find a rhythm.
"""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.scoring.network import Network
from flyleg_envs.training.config import Rhythm


class Rhythmic(VecEnvWrapper):
    """Each member's clock starts with its episode."""

    def __init__(self, envs: VecEnv, rhythm: Rhythm) -> None:
        super().__init__(envs)
        names = envs.get_attr("action_names", 0)[0]
        waves = sum(
            size * np.exp(2j * np.pi * phase) * _matches(names, pattern)
            for pattern, (size, phase) in rhythm.bursts.items()
        ) * np.prod([1 - 2 * _matches(names, x) for x in rhythm.opposed], axis=0)
        self._weights = np.column_stack([waves.imag, waves.real])  # of the sine and the cosine
        self._rate = 2 * np.pi * rhythm.frequency * CONTROL_DT * envs.get_attr("frame_skip", 0)[0]
        self._steps = np.zeros(envs.num_envs)

    def reset(self) -> Any:
        self._steps[:] = 0
        return self.venv.reset()

    def step_async(self, actions: np.ndarray) -> None:
        phases = self._rate * self._steps
        clock = np.column_stack([np.sin(phases), np.cos(phases)])
        self.venv.step_async(actions + clock @ self._weights.T)

    def step_wait(self) -> VecEnvStepReturn:
        observation, reward, done, infos = self.venv.step_wait()
        self._steps = np.where(done, 0, self._steps + 1)
        return observation, reward, done, infos

    def added_to(self, policy: Network) -> Network:
        """The policy with this rhythm in it. Its layers do not read the clock."""
        first, *rest = policy.layers
        layers = replace(first, weight=np.pad(first.weight, ((0, 0), (0, 2)))), *rest
        return replace(policy, layers=layers, rates=np.array([self._rate]), rhythm=self._weights)


def _matches(names: Sequence[str], pattern: str) -> np.ndarray:
    found = np.array([fnmatchcase(name, pattern) for name in names])
    if not found.any():
        raise ValueError(
            f"algo.rhythm has {pattern!r}, which matches no action, such as {names[0]}."
        )
    return found
