"""Follow recorded walking with all six legs, on the ground."""

from typing import Any

import numpy as np

from flyleg_envs.engines.skeleton import Array, rotation
from flyleg_envs.model.limb import Limb
from flyleg_envs.motion.clip import Reference
from flyleg_envs.motion.library import load_clips
from flyleg_envs.task.base import Episode, Leg, Named, Scene, Start
from flyleg_envs.tasks.benchmark import TRAINING, BenchmarkTask, ease, nearness
from flyleg_envs.tasks.ground import GroundTask, travel
from flyleg_envs.tasks.tracking import Clips, ClipTask
from flyleg_envs.tasks.walk import MOST_SPEED, MOST_TURN
from flyleg_envs.tracing.memory import lookup
from flyleg_envs.values import declared

PREVIEW = (1, 4, 8)  # steps ahead
_NEAR = 0.06  # mm, the mean distance of the landmarks that earns a half
_PACE = (10.0, 10.0, 5.0)  # mm/s forward and sideways, and rad/s, that earn a half


class Track(GroundTask, ClipTask):
    """The task of `FlyTrack-v0`. `clip` is as for one leg, but its clips have all six.

    The landmarks are compared in the frame of the body, which should also travel as recorded.
    """

    steps, scored_episodes = 200, 100
    reported = ("clip",)
    held_out = BenchmarkTask.held_out

    @declared
    def __init__(self, limb: Limb, *, clip: Clips = TRAINING, **arguments: Any) -> None:
        super().__init__(limb, **arguments)
        self.use_clips(Reference.of(x, limb) for x in load_clips(clip, limb))
        if (frames := self.lengths.min()) <= (used := self.steps + PREVIEW[-1]):
            raise ValueError(f"A clip has {frames} frames of 2 ms. Give clips of over {used}.")
        self._landmarks = np.array(list(map(_in_body, self.qpos, self.landmarks)), float)
        self._travel = np.array(list(map(travel, self.qpos, self.qvel)), float)

    def start(self, episode: Episode) -> Start:
        random = episode.random
        episode.clip = random.integers(len(self.clips))
        spare = lookup(self.lengths, episode.clip) - self.steps - PREVIEW[-1]
        episode.first_row = lookup(self.first, episode.clip) + random.integers(spare)
        episode.error = 0.0
        qpos, qvel = (lookup(x, episode.first_row) for x in (self.qpos, self.qvel))
        return self.standing(episode, qpos, qvel)

    def reward(self, leg: Leg, episode: Episode) -> Named:
        row = episode.first_row + episode.frame
        misses = _in_body(leg.qpos, leg.landmarks) - lookup(self._landmarks, row)
        episode.error = np.linalg.norm(misses, axis=1).mean()
        lag = (travel(leg.qpos, leg.qvel) - lookup(self._travel, row)) / _PACE
        return {
            "near": nearness(episode.error, _NEAR),
            "pace": nearness(np.linalg.norm(lag), 1.0),
            "ease": ease(leg),
        }

    def goal(self, leg: Leg, episode: Episode) -> Named:
        row, hinges = episode.first_row + episode.frame, self.limb.hinges
        angles = self.qpos[:, hinges]
        ahead = np.stack([lookup(angles, row + x) - leg.qpos[hinges] for x in PREVIEW], axis=1)
        forward, sideways, turning = lookup(self._travel, row + 1)
        return {
            **{f"{joint}_preview": x for joint, x in zip(self.limb.joints, ahead, strict=True)},
            "speed": forward / MOST_SPEED,
            "sideways": sideways / MOST_SPEED,
            "turn": turning / MOST_TURN,
        }

    def scene(self, episode: Episode) -> Scene:
        return Scene(ghost=self.qpos[episode.first_row + episode.frame])

    def measure(self, leg: Leg, episode: Episode) -> dict[str, float]:
        return {"landmark_error_um": 1000 * episode.error.mean()}


def _in_body(qpos: Array, landmarks: Array) -> Array:
    return (landmarks - qpos[:3]) @ rotation(qpos[3:7])
