"""Hold the claw in place under a load that changes."""

from typing import Any

import numpy as np

from flyleg_envs.engines.skeleton import Array
from flyleg_envs.model.limb import Limb
from flyleg_envs.motion.stance import TRIPOD_LOAD, find_stance
from flyleg_envs.task.base import Episode, Leg, Named, Start
from flyleg_envs.tasks.benchmark import (
    BenchmarkTask,
    Changes,
    TransferTask,
    draw_frames,
    ease,
    nearness,
)
from flyleg_envs.values import NonNegative, declared

PREVIEW = (0, 2, 6, 14)  # steps ahead


class Hold(BenchmarkTask):
    steps, scored_episodes = 150, 1600
    loads = 3
    ramp = 20.0  # steps, in which one load gives way to the next
    exact = 0.02  # mm. Without a second, finer scale, the baselines come within 2% of full marks.

    @declared
    def __init__(self, limb: Limb, *, load: NonNegative = TRIPOD_LOAD, **arguments: Any) -> None:
        super().__init__(limb, **arguments)
        self._load = load  # µN
        self._stance = np.concatenate(
            [x.qpos[find_stance(x.landmarks[:, self.claw])] for x in self.clips]
        )
        if not len(self._stance):
            raise ValueError("The claw never moves back in these clips. Give some of walking.")

    def start(self, episode: Episode) -> Start:
        random, qpos = episode.random, self.draw_pose(episode, self._stance)
        episode.target = self.landmarks_at(qpos)[self.claw]
        episode.changes = draw_frames(episode, self.loads, self.steps, self.ramp)
        toward = self.draw_upward(episode, self.loads)
        sizes = self._load * random.random(self.loads) ** 2 / np.linalg.norm(toward, axis=1)
        episode.load_steps = np.diff(np.vstack([np.zeros(3), sizes[:, None] * toward]), axis=0)
        return Start(qpos)

    def force(self, episode: Episode) -> Array:
        return self.load_at(episode, 0)

    def load_at(self, episode: Episode, ahead: int) -> Array:
        since = episode.frame + ahead - episode.changes
        return np.clip(since * (1 / self.ramp), 0, 1) @ episode.load_steps

    def reward(self, leg: Leg, episode: Episode) -> Named:
        distance = np.linalg.norm(leg.landmarks[self.claw] - episode.target)
        exact = {"exact": (1 + nearness(distance, self.exact)) / 2} if self.exact else {}
        return {"near": self.near(distance), **exact, "ease": ease(leg)}


class HoldV1(Hold, TransferTask):
    """Its `loads` are shown ahead."""

    scored_episodes = 400
    exact = 0.0  # no such term

    @declared
    def __init__(self, limb: Limb, *, loads: Changes = 3, **arguments: Any) -> None:
        super().__init__(limb, **arguments)
        self.loads, self.ramp = loads, 0.25 * self.steps / loads

    def goal(self, leg: Leg, episode: Episode) -> Named:
        preview = np.stack([self.load_at(episode, ahead) for ahead in PREVIEW])
        return {**super().goal(leg, episode), "loads": preview * (1 / TRIPOD_LOAD)}
