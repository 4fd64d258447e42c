"""Tell separate training seeds from copies of one policy, by their weights and by what they do."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from flyleg_envs.leaderboard.entry import RunRecord
from flyleg_envs.scoring.network import Network
from flyleg_envs.scoring.onnx_policy import OnnxPolicy
from flyleg_envs.scoring.policies import Policy, Replay, match_range
from flyleg_envs.scoring.rollout import Player
from flyleg_envs.task.setup import Setup

NEAR = 0.2  # separately trained networks were 0.36 or more apart, and 1% of noise gave under 0.08
RELATED = 0.6  # their weights correlated by 0.26 at most, and one run's checkpoints by 0.72 or more
_LEAST_SPREAD = 0.005  # of actions, so that constant ones can be compared too
_EPISODES = 6


class _Together:
    """Shows every observation to each policy, keeps their actions, and takes the first one's."""

    def __init__(self, policies: Sequence[Any]) -> None:
        self._policies = policies
        self.batched = all(getattr(x, "batched", False) for x in policies)
        self.actions: list[list[np.ndarray]] = [[] for _ in policies]

    def reset(self) -> None:
        for policy in self._policies:
            if hasattr(policy, "reset"):
                policy.reset()

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        for policy, actions in zip(self._policies, self.actions, strict=True):
            given = np.atleast_2d(observation) if getattr(policy, "batched", False) else observation
            actions.append(np.array(policy(given), ndmin=2))
        return self.actions[0][-1] if self.batched else self.actions[0][-1][0]


def refuse_copies(setup: Setup, seeds: Mapping[str, tuple[Policy, RunRecord | None]]) -> None:
    """No two policies may be alike, unless each has the record of another run.

    Separate runs often end by doing nothing, so those that do are compared by their weights alone.
    """
    if len(seeds) < 2:
        return
    actions = dict(zip(seeds, _actions(setup, [x for x, _ in seeds.values()]), strict=True))
    for (first, (one, a)), (second, (other, b)) in itertools.combinations(seeds.items(), 2):
        if a and b and a.curve != b.curve and a.policy_sha256 != b.policy_sha256:
            continue
        is_idle = actions[first].mean() < setup.curve.low + _LEAST_SPREAD
        acts_alike = not is_idle and _distance(actions[first], actions[second]) < NEAR
        if one is other or acts_alike or _are_related(_weights(one), _weights(other)):
            raise ValueError(
                f"{first} and {second} are identical or near copies, in their "
                f"{'actions' if acts_alike else 'weights'}, so they are not two training seeds. "
                "Give one of them or, if separate runs did end alike, those runs' folders."
            )


def _distance(a: np.ndarray, b: np.ndarray) -> float:
    """The RMS difference of two arrays (observations, actions), over their standard deviation."""
    spread = np.sqrt(np.mean([a.var(axis=0), b.var(axis=0)]))
    return float(np.sqrt(np.mean((a - b) ** 2)) / max(spread, _LEAST_SPREAD))


def _weights(policy: Policy) -> list[Any]:
    if isinstance(policy, Network):
        return [layer.weight.ravel() for layer in policy.layers]
    return policy.weights if isinstance(policy, OnnxPolicy) else []


def _are_related(a: list[Any], b: list[Any]) -> bool:
    """Whether all layers correlate. Without hidden units, those of separate runs may too."""
    if len(a) < 2 or list(map(len, a)) != list(map(len, b)):
        return False
    with np.errstate(invalid="ignore", divide="ignore"):
        return all(np.corrcoef(x, y)[0, 1] > RELATED for x, y in zip(a, b, strict=True))


def _actions(setup: Setup, policies: Sequence[Any]) -> list[np.ndarray]:
    """Each one's, on the observations of the first one's episodes."""
    if all(isinstance(x, Replay) for x in policies):
        steps = min(x.actions.shape[1] for x in policies)
        actions = [x.actions[:, :steps] for x in policies]
    else:
        for policy in policies:
            match_range(policy, setup.curve)
        together = _Together(policies)
        Player(setup, range(_EPISODES), forgiving=True).score(together)
        actions = together.actions
    return [np.concatenate(x).clip(setup.curve.low, 1.0) for x in actions]
