"""What a `Network` does around its layers, done for an agent while it trains."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.scoring.network import Network, remember
from flyleg_envs.training.config import Rhythm


class Remembering(VecEnvWrapper):
    """Each observation is followed by its differences from its fading means, as in `Network`."""

    def __init__(self, envs: VecEnv, shares: Sequence[float]) -> None:
        (size,) = envs.observation_space.shape or ()
        super().__init__(envs, Box(-np.inf, np.inf, (size * (1 + len(shares)),), np.float32))
        self._shares = shares

    def reset(self) -> np.ndarray:
        observation: Any = self.venv.reset()
        self._means = [observation.copy() for _ in self._shares]
        return self._extended(observation)

    def step_wait(self) -> VecEnvStepReturn:
        observation: Any
        observation, reward, done, infos = self.venv.step_wait()
        for member in np.flatnonzero(done).tolist():
            last = infos[member]["terminal_observation"]
            changes = (last - means[member] for means in self._means)
            infos[member]["terminal_observation"] = np.hstack([last, *changes])
            for means in self._means:
                means[member] = observation[member]
        return self._extended(observation), reward, done, infos

    def _extended(self, observation: np.ndarray) -> np.ndarray:
        changes, self._means = remember(observation, self._means, self._shares)
        return np.hstack([observation, *changes])


class Holding(VecEnvWrapper):
    """Each action lasts `count` steps, and earns their mean reward in its episode, to a `power`."""

    def __init__(self, envs: VecEnv, count: int, power: float) -> None:
        super().__init__(envs)
        self._count, self._power = count, power

    def reset(self) -> Any:
        return self.venv.reset()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observation, total, done, infos = self.venv.step(self._actions)
        for _ in range(self._count - 1):
            observation, reward, ended, latest = self.venv.step(self._actions)
            for member in np.flatnonzero(ended & ~done).tolist():
                infos[member] = latest[member]
            total += reward * ~done
            done = done | ended
        return observation, raised(total / self._count, self._power), done, infos


def raised(rewards: np.ndarray, power: float) -> np.ndarray:
    return np.sign(rewards) * abs(rewards) ** power


class Rhythmic(VecEnvWrapper):
    """Adds a fixed rhythm to the actions, so that the agent learns only corrections.

    Where an action takes half a step cycle to show, independent noise does not find a rhythm. Each
    member's clock starts with its episode.
    """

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
