"""The best constant excitation: `python -m flyleg_envs.leaderboard.constant ID OUT.npz`"""

import argparse

import numpy as np
from scipy.optimize import differential_evolution

from flyleg_envs.envs.registry import plain_id, task_arguments
from flyleg_envs.envs.setup import load_setup
from flyleg_envs.progress import progress
from flyleg_envs.scoring.inputs import made_on
from flyleg_envs.scoring.network import Network
from flyleg_envs.scoring.rollout import VALIDATION_SEEDS, Player

_POPULATION = 4  # for each muscle


class _Population:
    batched = True
    actions: np.ndarray

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        self.observed = observation.shape[1]
        return self.actions


def best_constant(env_id: str, generations: int = 200) -> tuple[Network, int]:
    """Search by differential evolution. Returns the policy, and the control steps that it took."""
    setup, scored = load_setup(**task_arguments(env_id)), []
    muscles, policy = len(setup.actions.names), _Population()
    player = Player(setup, VALIDATION_SEEDS[:1] * _POPULATION * muscles, "auto")
    with progress("Searching", generations + 1) as update:

        def loss(population: np.ndarray) -> np.ndarray:
            policy.actions = population.T
            rollout = player(policy)
            scored.append(int(rollout.played.sum()))
            update(len(scored))
            return -rollout.episode_scores()

        best = differential_evolution(
            loss,
            bounds=[(setup.curve.low, 1)] * muscles,
            maxiter=generations,
            popsize=_POPULATION,
            tol=0,
            polish=False,
            updating="deferred",
            vectorized=True,
            rng=0,
        )
    return Network.constant(best.x, policy.observed, **made_on(plain_id(env_id), {})), sum(scored)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Find the best constant excitation.")
    parser.add_argument("id")
    parser.add_argument("out")
    options = parser.parse_args()
    policy, steps = best_constant(options.id)
    policy.save(options.out)
    print(f"{options.out}: found in {steps} steps")
