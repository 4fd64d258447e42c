"""Reach a series of targets with the claw, quickly and without overshoot."""

from typing import Any

import numpy as np

from flyleg_envs.engines.skeleton import Array
from flyleg_envs.model.limb import Limb
from flyleg_envs.motion.stance import TRIPOD_LOAD
from flyleg_envs.task.base import Episode, Leg, Named, Start
from flyleg_envs.tasks.benchmark import LOST, BenchmarkTask, Changes, TransferTask, ease
from flyleg_envs.values import NonNegative, declared

_STRIDES = (0.3, 0.8)  # the share of the way from one target's pose to a newly drawn pose
_NOTICE = 20  # steps before a change, from which it is counted down
_LIGHTEST = 0.3  # as a share of the greatest load


class Reach(BenchmarkTask):
    steps, scored_episodes = 250, 700
    targets = 4
    astray = 0.35  # mm further from a target than when it appeared, at which the episode ends
    leeway = 12.0  # steps, by which a target may miss its even share of the episode

    def start(self, episode: Episode) -> Start:
        poses = [self.draw_pose(episode, self.qpos)]
        for share in episode.random.uniform(*_STRIDES, self.targets):
            poses.append(poses[-1] + share * (self.draw_pose(episode, self.qpos) - poses[-1]))
        episode.places = np.stack([self.landmarks_at(qpos)[self.claw] for qpos in poses])
        shifts = episode.random.uniform(-self.leeway, self.leeway, self.targets - 1)
        episode.changes = np.arange(1, self.targets) * self.steps / self.targets + shifts
        self._aim(episode, episode.places[0], True)
        return Start(poses[0])

    def reward(self, leg: Leg, episode: Episode) -> Named:
        miss = leg.landmarks[self.claw] - episode.target
        overshoot = np.maximum(miss @ episode.way, 0.0)
        near = self.near(np.linalg.norm(miss))
        return {"near": near, "no_overshoot": self.near(2 * overshoot), "ease": ease(leg)}

    def lost(self, episode: Episode) -> Array:
        return episode.farthest

    def advance(self, leg: Leg, episode: Episode) -> None:
        is_new = np.any(np.ceil(episode.changes) == episode.frame)
        self._aim(episode, leg.landmarks[self.claw], is_new)

    def goal(self, leg: Leg, episode: Episode) -> Named:
        return {**super().goal(leg, episode), "way": episode.way}

    def _aim(self, episode: Episode, claw: Array, is_new: Array) -> None:
        """Set the present target, and the direction to it from the one before."""
        passed = _passed(episode)
        episode.target = episode.places[passed + 1]
        line = episode.target - episode.places[passed]
        episode.way = line / np.maximum(np.linalg.norm(line), 1e-9)
        farthest = np.linalg.norm(episode.target - claw) + self.astray
        episode.farthest = np.where(is_new, farthest, getattr(episode, "farthest", farthest))


class ReachV1(Reach, TransferTask):
    """The claw bears a steady load. The next of its `targets` is shown too, with a countdown."""

    steps, scored_episodes = 150, 400
    astray = LOST

    @declared
    def __init__(
        self, limb: Limb, *, targets: Changes = 3, load: NonNegative = TRIPOD_LOAD, **arguments: Any
    ) -> None:
        super().__init__(limb, **arguments)
        self.targets, self.leeway = targets, 0.2 * self.steps / targets
        self._load = load  # µN

    def start(self, episode: Episode) -> Start:
        (toward,) = self.draw_upward(episode, 1)
        size = self._load * episode.random.uniform(_LIGHTEST, 1.0)
        episode.load = size * toward / np.linalg.norm(toward)
        return super().start(episode)

    def force(self, episode: Episode) -> Array:
        return episode.load

    def goal(self, leg: Leg, episode: Episode) -> Named:
        passed = _passed(episode)
        following = episode.places[np.minimum(passed + 2, self.targets)]
        wait = np.append(episode.changes, self.steps + _NOTICE)[passed] - episode.frame
        countdown = np.minimum(wait * (1 / _NOTICE), 1.0)
        ahead = {"next": following - episode.target, "countdown": countdown}
        return {**super().goal(leg, episode), **ahead}


def _passed(episode: Episode) -> Any:
    """How many times the target has changed."""
    return np.sum(np.where(episode.frame >= episode.changes, 1, 0))
