"""Reach a series of targets with the claw, quickly and without overshoot."""

import numpy as np

from flyleg_envs.engines.skeleton import Array
from flyleg_envs.task.base import Episode, Leg, Named, Scene, Start
from flyleg_envs.tasks.benchmark import BenchmarkTask, ease, nearness

_TARGETS = 4
_STRIDES = (0.3, 0.8)  # the share of the way from one target's pose to a newly drawn pose
_EARLY_OR_LATE = 12  # steps, by which a target may miss its even share of the episode
_ASTRAY = 0.35  # mm further from a target than when it appeared


class Reach(BenchmarkTask):
    steps, scored_episodes = 250, 700

    def start(self, episode: Episode) -> Start:
        poses = [self.draw_pose(episode, self.qpos)]
        for share in episode.random.uniform(*_STRIDES, _TARGETS):
            poses.append(poses[-1] + share * (self.draw_pose(episode, self.qpos) - poses[-1]))
        episode.places = np.stack([self.landmarks_at(qpos)[self.claw] for qpos in poses])
        shifts = episode.random.uniform(-_EARLY_OR_LATE, _EARLY_OR_LATE, _TARGETS - 1)
        episode.changes = np.arange(1, _TARGETS) * self.steps / _TARGETS + shifts
        self._aim(episode, episode.places[0], True)
        return Start(poses[0])

    def reward(self, leg: Leg, episode: Episode) -> Named:
        miss = leg.landmarks[self.claw] - episode.target
        overshoot = np.maximum(miss @ episode.way, 0.0)
        near, short = nearness(np.linalg.norm(miss)), nearness(2 * overshoot)
        return {"near": near, "no_overshoot": short, "ease": ease(leg)}

    def lost(self, episode: Episode) -> Array:
        return episode.farthest

    def advance(self, leg: Leg, episode: Episode) -> None:
        self._aim(
            episode, leg.landmarks[self.claw], np.any(np.ceil(episode.changes) == episode.frame)
        )

    def goal(self, leg: Leg, episode: Episode) -> Named:
        return {"target": episode.target - leg.landmarks[self.claw], "way": episode.way}

    def scene(self, episode: Episode) -> Scene:
        return Scene(targets=[episode.target])

    def _aim(self, episode: Episode, claw: Array, is_new: Array) -> None:
        """Set the present target, and the direction to it from the one before."""
        passed = np.sum(episode.frame >= episode.changes)
        episode.target = episode.places[passed + 1]
        line = episode.target - episode.places[passed]
        episode.way = line / np.maximum(np.linalg.norm(line), 1e-9)
        farthest = np.linalg.norm(episode.target - claw) + _ASTRAY
        episode.farthest = np.where(is_new, farthest, getattr(episode, "farthest", farthest))
