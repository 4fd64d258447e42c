"""Follow a recorded movement, warped in speed and size, through pushes."""

from typing import Any

import numpy as np

from flyleg_envs.engines.skeleton import Array
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.task.base import Episode, Leg, Named, Scene, Start
from flyleg_envs.tasks.benchmark import BenchmarkTask, TransferTask, draw_pushes, ease, push_now
from flyleg_envs.tracing.memory import lookup
from flyleg_envs.values import NonNegative, Positive, declared

SIZES = (0.7, 1.1)
PREVIEW = (4, 10, 20)  # steps ahead
_PUSHES = 3
_START_NOISE = 0.05  # rad


class Follow(BenchmarkTask):
    steps, scored_episodes = 200, 500
    reported = ("clip",)

    @declared
    def __init__(
        self,
        limb: Limb,
        *,
        push: NonNegative = 1.0,
        speeds: tuple[Positive, Positive] = (0.6, 1.1),
        **arguments: Any,
    ) -> None:
        super().__init__(limb, **arguments)
        self._push = push  # µN
        self.speeds = sorted(speeds)  # the least and the most, as shares of the recorded
        self._means = np.array([x.qpos.mean(axis=0) for x in self.clips])
        if self.lengths.min() < (needed := self.speeds[1] * (self.steps + PREVIEW[-1]) + 2):
            raise ValueError(
                f"Give clips of at least {needed * CONTROL_DT:.2f} s to follow, or lower speeds."
            )

    def start(self, episode: Episode) -> Start:
        random, clip = episode.random, episode.random.integers(len(self.clips))
        episode.clip = clip
        episode.speed, episode.size = random.uniform(*self.speeds), random.uniform(*SIZES)
        spare = lookup(self.lengths, clip) - 2 - episode.speed * (self.steps + PREVIEW[-1])
        episode.first_row = lookup(self.first, clip) + random.random() * spare
        episode.mean = lookup(self._means, clip)
        draw_pushes(episode, _PUSHES, self.steps, self._push)
        qpos, following = self.wanted(episode, 0), self.wanted(episode, 1)
        episode.target = self.landmarks_at(following)
        noise = random.normal(0.0, _START_NOISE, len(qpos))
        return Start(self.within_range(qpos + noise), (following - qpos) * (1 / CONTROL_DT))

    def wanted(self, episode: Episode, ahead: int) -> Array:
        """The warped movement's angles, that many steps ahead."""
        at = episode.first_row + episode.speed * (episode.frame + ahead)
        row = np.floor(at).astype(int)
        before, after = lookup(self.qpos, row), lookup(self.qpos, row + 1)
        recorded = before + (at - row) * (after - before)
        return self.within_range(episode.mean + episode.size * (recorded - episode.mean))

    def force(self, episode: Episode) -> Array:
        return push_now(episode)

    def reward(self, leg: Leg, episode: Episode) -> Named:
        distance = np.linalg.norm(leg.landmarks - episode.target, axis=-1).mean()
        return {"near": self.near(distance), "ease": ease(leg)}

    def advance(self, leg: Leg, episode: Episode) -> None:
        episode.target = self.landmarks_at(self.wanted(episode, 1))

    def goal(self, leg: Leg, episode: Episode) -> Named:
        preview = np.stack([self.wanted(episode, ahead) - leg.qpos for ahead in PREVIEW])
        return {"target": episode.target - leg.landmarks, "preview": preview}

    def scene(self, episode: Episode) -> Scene:
        return Scene(ghost=self.wanted(episode, 0))


class FollowV1(Follow, TransferTask):
    steps, scored_episodes = 150, 400
