"""Tune the seven gains of a PD controller, by the cross-entropy method on their logarithms."""

from dataclasses import replace
from typing import Any

import numpy as np

from flyleg_envs.engines import make_engine
from flyleg_envs.scoring.pd_policy import PdController, quadratic
from flyleg_envs.scoring.rollout import Player
from flyleg_envs.task.episodes import Episodes
from flyleg_envs.task.setup import Setup
from flyleg_envs.tasks.benchmark import BenchmarkTask
from flyleg_envs.training.config import Algo, RunConfig
from flyleg_envs.training.loop import Loop

_FIRST_GAINS = (10.0, 500.0, 100.0, 170.0, 1.0, 0.1, 0.08)
_CANDIDATES, _BEST = 16, 4  # in each generation
_SEEN = ("joint_angles", "joint_velocities", "activations", "target")
_SCATTER, _NUDGE = 0.15, 1e-5  # rad: of the poses that it is linearised in, and of a difference


class PdLearner:
    """Each candidate plays `algo.envs` episodes. The spread adapts at `algo.learning_rate`."""

    def __init__(self, config: RunConfig) -> None:
        algo = config.algo
        if algo != Algo(algo.name, "PD", algo.steps, algo.envs, algo.learning_rate, {}, {}):
            raise ValueError("PD takes only algo.envs and algo.learning_rate. Leave out the rest.")
        self._config, self._setup, self.steps = config, config.env.setup(), 0
        self._mean, self._spread = np.log(_FIRST_GAINS), np.ones(len(_FIRST_GAINS))
        self._untuned = PdController(np.empty(0), *_linearised(self._setup), **config.env.origin)

    @staticmethod
    def check(config: RunConfig) -> None:
        PdLearner(config)

    def learn(self, loop: Loop) -> None:
        episodes, rate = self._config.algo.envs, min(self._config.algo.learning_rate, 1.0)
        places = range(_CANDIDATES * episodes)
        player = Player(self._setup, places, "auto", forgiving=True, threads=self._config.threads)
        while True:
            loop.between_updates()
            random = np.random.default_rng(self._config.fresh_seed(self.steps))
            drawn = random.normal(self._mean, self._spread, (_CANDIDATES, len(self._mean)))
            trying = replace(self._untuned, gains=np.exp(drawn).repeat(episodes, axis=0))
            seeds = np.tile(random.integers(2**31, size=episodes), _CANDIDATES).tolist()
            scores = player.episode_scores(trying, seeds, places)
            if not loop.goes_on(scores, []):
                return
            self.steps += len(places) * self._setup.task.steps
            best = drawn[np.argsort(-scores.reshape(_CANDIDATES, -1).mean(axis=1))[:_BEST]]
            variance = np.mean((best - self._mean) ** 2, axis=0)
            self._spread = np.sqrt((1 - rate) * self._spread**2 + rate * variance)
            self._mean = best.mean(axis=0)

    def export(self) -> PdController:
        return replace(self._untuned, gains=np.exp(self._mean))

    def state(self, to_go_on: bool) -> dict[str, Any]:
        return {"steps": self.steps, "mean": self._mean.tolist(), "spread": self._spread.tolist()}

    def restore(self, state: dict[str, Any]) -> None:
        self.steps = state["steps"]
        self._mean, self._spread = np.array(state["mean"]), np.array(state["spread"])


def _linearised(setup: Setup) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A controller's `parts`, `jacobian` and `torques`, about the poses of the task's clips."""
    model, task = setup.limb.model, setup.task
    observed = Episodes(setup, make_engine(model, 1, "mujoco", 1)).parts
    drives_muscles = setup.actions.names == setup.limb.muscles
    if not (isinstance(task, BenchmarkTask) and drives_muscles and observed.keys() >= {*_SEEN}):
        raise ValueError(
            "The PD controller needs a leg's muscles, its state and a target. Give env=follow_v1, "
            "reach_v1 or hold_v1."
        )
    poses = np.random.default_rng(0).normal(task.qpos[::10], _SCATTER)
    engine = make_engine(model, len(poses), "mujoco", 1)
    order = np.arange(max(x.stop for x in observed.values()))
    parts = {name: order[observed[name]] for name in _SEEN}
    parts["preview"] = order[observed.get("preview", slice(0))][: model.nq]

    def at(qpos: np.ndarray, act: float) -> tuple[np.ndarray, ...]:
        engine.qpos[:], engine.qvel[:], engine.act[:] = qpos, 0.0, act
        engine.forward()
        aimed = engine.landmarks.reshape(len(qpos), -1)
        if len(parts["target"]) < aimed.shape[1]:
            aimed = engine.landmarks[:, task.claw]
        return aimed.copy(), engine.muscle_length.copy(), engine.muscle_force.copy()

    points, lengths, passive = at(poses, 0.0)
    *_, full = at(poses, 1.0)
    nudged = [at(poses + x, 0.0) for x in _NUDGE * np.eye(model.nq)]
    moved, stretched, _ = map(np.array, zip(*nudged, strict=True))
    jacobians = (moved - points).swapaxes(0, 1) / _NUDGE
    torques = np.mean((stretched - lengths) * (full - passive), axis=1) / _NUDGE
    jacobian = np.tensordot(np.linalg.pinv(quadratic(poses)), jacobians, 1)
    return np.array([np.isin(order, x) for x in parts.values()], float), jacobian, torques
