"""A tuned PD controller: `python -m flyleg_envs.leaderboard.pd ID OUT.npz --seed 0`"""

import argparse
import time
from dataclasses import replace

import numpy as np

from flyleg_envs.engines import make_engine
from flyleg_envs.envs.registry import SUITES, task_arguments
from flyleg_envs.envs.setup import load_setup
from flyleg_envs.progress import progress
from flyleg_envs.scoring.inputs import made_on
from flyleg_envs.scoring.pd_policy import PdController, quadratic
from flyleg_envs.scoring.rollout import Player
from flyleg_envs.task.episodes import Episodes
from flyleg_envs.task.setup import Setup

_FIRST_GAINS = (10.0, 500.0, 100.0, 170.0, 1.0, 0.1, 0.08)
_POPULATION, _BEST, _EPISODES = 16, 4, 16  # of each generation; the last is for each candidate
_NUDGE = 1e-5  # rad


def tuned_pd(env_id: str, seed: int = 0, steps: int = 1_000_000) -> tuple[PdController, int]:
    """Tune the gains' logarithms by the cross-entropy method. Also returns the steps it took."""
    setup, random = load_setup(**task_arguments(env_id)), np.random.default_rng(seed)
    controller = PdController(np.empty(0), *_linearised(setup), **made_on(env_id, {}))
    size = _POPULATION * _EPISODES
    player, generations = Player(setup, range(size), "auto"), steps // (size * setup.task.steps)
    mean, spread = np.log(_FIRST_GAINS), np.ones(len(_FIRST_GAINS))
    with progress("Tuning", generations) as update:
        for generation in range(generations):
            drawn = random.normal(mean, spread, (_POPULATION, len(mean)))
            trying = replace(controller, gains=np.exp(drawn).repeat(_EPISODES, axis=0))
            seeds = np.tile(random.integers(2**20, 2**31, _EPISODES), _POPULATION).tolist()
            scores = player.episode_scores(trying, seeds, range(size))
            best = drawn[np.argsort(-scores.reshape(_POPULATION, -1).mean(axis=1))[:_BEST]]
            spread = np.sqrt(0.7 * spread**2 + 0.3 * np.mean((best - mean) ** 2, axis=0))
            mean = best.mean(axis=0)
            update(generation + 1)
    return replace(controller, gains=np.exp(mean)), generations * size * setup.task.steps


def _linearised(setup: Setup) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A controller's `parts`, `jacobian` and `torques`, about the poses of the task's clips."""
    poses = setup.task.qpos[::10]  # type: ignore[attr-defined]
    poses = poses + np.random.default_rng(0).normal(0.0, 0.15, poses.shape)
    engine = make_engine(setup.limb.model, len(poses), "mujoco", 1)
    observed = Episodes(setup, make_engine(setup.limb.model, 1, "mujoco", 1)).parts
    order = np.arange(max(x.stop for x in observed.values()))
    names = ("joint_angles", "joint_velocities", "activations", "target")
    parts = [order[observed[name]] for name in names]
    parts.append(order[observed.get("preview", slice(0))][: poses.shape[1]])

    def at(qpos: np.ndarray, act: float) -> tuple[np.ndarray, ...]:
        engine.qpos[:], engine.qvel[:], engine.act[:] = qpos, 0.0, act
        engine.forward()
        points = engine.landmarks.reshape(len(qpos), -1)[:, -len(parts[3]) :]
        return points.copy(), engine.muscle_length.copy(), engine.muscle_force.copy()

    points, lengths, passive = at(poses, 0.0)
    active = at(poses, 1.0)[2] - passive
    moved = [at(poses + nudge, 0.0) for nudge in _NUDGE * np.eye(poses.shape[1])]
    jacobians = np.stack([x[0] - points for x in moved], axis=1) / _NUDGE
    torques = np.stack([((x[1] - lengths) * active).mean(axis=0) for x in moved]) / _NUDGE
    jacobian = np.tensordot(np.linalg.pinv(quadratic(poses)), jacobians, 1)
    return np.array([np.isin(order, x) for x in parts], float), jacobian, torques


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Tune a PD controller's seven gains.")
    parser.add_argument("id", choices=SUITES["leg"])
    parser.add_argument("out")
    parser.add_argument("--seed", type=int, default=0)
    options, began = parser.parse_args(), time.monotonic()
    policy, steps = tuned_pd(options.id, options.seed)
    policy.save(options.out)
    print(f"{options.out}: tuned in {steps} steps and {time.monotonic() - began:.1f} s")
