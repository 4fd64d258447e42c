"""The best constant excitation: `python -m flyleg_envs.leaderboard.constant ID OUT.npz`"""

import argparse

import numpy as np
from scipy.optimize import differential_evolution

from flyleg_envs.envs.registry import plain_id, task_arguments
from flyleg_envs.progress import progress
from flyleg_envs.scoring.network import Layer, Network
from flyleg_envs.scoring.protocol import VALIDATION_SEEDS, roll_out
from flyleg_envs.task.definition import load_task


class _Population:
    batched = True

    def __init__(self, excitations: np.ndarray) -> None:
        self._excitations = excitations

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        return self._excitations


def best_constant(env_id: str, generations: int = 200) -> tuple[Network, int]:
    """Search by differential evolution. Returns the policy, and the control steps that it took."""
    task = load_task(task_arguments(env_id))
    muscles, size, scored = len(task.limb.muscles), task.observer.size, []
    with progress("Searching", generations + 1) as update:

        def loss(population: np.ndarray) -> np.ndarray:
            seeds = VALIDATION_SEEDS[:1] * population.shape[1]
            terms = roll_out(_Population(population.T), task, seeds, engine="auto").terms
            scored.append(terms[..., 0].size)
            update(len(scored))
            return -terms.mean(axis=(1, 2))

        search = {"popsize": 4, "tol": 0, "polish": False, "updating": "deferred", "rng": 0}
        best = differential_evolution(
            loss, [(0, 1)] * muscles, maxiter=generations, vectorized=True, **search
        )
    layer = Layer(np.zeros((muscles, size)), 2 * best.x - 1)
    return Network((layer,), np.zeros(size), np.ones(size), 1.0, env_id=plain_id(env_id)), sum(
        scored
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Find the best constant excitation.")
    parser.add_argument("id")
    parser.add_argument("out")
    options = parser.parse_args()
    policy, steps = best_constant(options.id)
    policy.save(options.out)
    print(f"{options.out}: found in {steps} steps")
