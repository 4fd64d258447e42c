"""A released id keeps its physics, observation and reward. A change needs a new version of the id.

Run this file to add the rollouts of new ids. It leaves the others as they are.
"""

import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from flyleg_envs.envs.registry import BENCHMARK, BENCHMARK_V0, OWN_IDS, SUITES

GOLDEN = Path(__file__).with_name("golden.json")


def benchmark_rollout(env_id):
    env, rewards = gym.make(env_id, early_termination=False), []
    first, _ = env.reset(seed=7)
    for step in range(80):
        action = 0.03 + 0.03 * np.sin(0.2 * step + np.arange(*env.action_space.shape))
        observation, reward, *_ = env.step(action.astype(np.float32))
        rewards.append(reward)
    return [env.spec.max_episode_steps, *rewards[7::8], *first[-3:].tolist(), *observation.tolist()]


def fly_rollout(env_id):
    """It is short, since contacts soon magnify the rounding of another processor."""
    env, rewards = gym.make(env_id), []
    env.reset(seed=7)
    for step in range(20):
        action = 0.3 * np.sin(0.2 * step + np.arange(*env.action_space.shape))
        observation, reward, *_ = env.step(action.astype(np.float32))
        rewards.append(reward)
    return [env.spec.max_episode_steps, *rewards, *observation[::-5].tolist()]


def rollout(env_id):
    if env_id in SUITES["fly"]:
        return fly_rollout(env_id)
    if env_id in BENCHMARK + BENCHMARK_V0:
        return benchmark_rollout(env_id)
    env = gym.make(env_id)
    _, info = env.reset(seed=7)
    start, rewards, endings = info["frame"], [], []
    env.reset(seed=7, options={"frame": 0})
    for step in range(60):
        action = np.sin(0.2 * step + np.arange(15)).astype(np.float32)
        observation, reward, terminated, _, _ = env.step(action)
        rewards.append(reward)
        endings.append(terminated)
    return [start, len(env.unwrapped.clip), sum(endings), *rewards[5::6], *observation.tolist()]


@pytest.mark.parametrize("env_id", OWN_IDS)
def test_the_id_is_unchanged(env_id):
    expected = json.loads(GOLDEN.read_text())[env_id]
    np.testing.assert_allclose(rollout(env_id), expected, rtol=2e-6, atol=1e-7)


def test_no_id_has_gone():
    assert set(json.loads(GOLDEN.read_text())) <= set(gym.registry)


if __name__ == "__main__":
    kept = json.loads(GOLDEN.read_text()) if GOLDEN.is_file() else {}
    new = {x: [float(f"{v:.8g}") for v in rollout(x)] for x in OWN_IDS if x not in kept}
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in (kept | new).items())
    GOLDEN.write_text("{\n" + ",\n".join(lines) + "\n}\n")
