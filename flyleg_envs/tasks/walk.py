"""Walk at a commanded speed and turning rate, both of which change, through pushes."""

from typing import Any

import numpy as np

from flyleg_envs.engines.skeleton import Array, rotation
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.task.base import Episode, Leg, Named, Start
from flyleg_envs.tasks.benchmark import draw_frames, nearness
from flyleg_envs.tasks.ground import GroundTask, travel
from flyleg_envs.values import NonNegative, declared

MOST_SPEED, MOST_TURN = 25.0, 3.0  # mm/s and rad/s
_STANDING = 0.07  # the share of commands that are to stand still
_COMMANDS, _PUSHES, _PUSH_STEPS = 2, 2, 10
_START_NOISE = 0.05  # rad
_SMOOTHING = CONTROL_DT / 0.025  # the body sways within a step, so its travel is a fading mean


class Walk(GroundTask):
    steps, scored_episodes = 500, 200
    reported = ("speed", "turn")

    @declared
    def __init__(self, limb: Limb, *, push: NonNegative = 2.0, slip: float = 0.3, drag: float = 0.6, effort: float = 0.2, impact: float = 0.35, swing: float = 0.08, **arguments: Any) -> None:
        super().__init__(limb, **arguments)
        self._push = push  # µN
        self.k = slip, drag, effort, impact, swing

    def start(self, episode: Episode, speed: Any = None, turn: Any = None) -> Start:
        """A `speed` in mm/s, or a `turn` to the left in rad/s, is held for the whole episode."""
        random, model = episode.random, self.limb.model
        moves = np.where(random.random(_COMMANDS) < _STANDING, 0.0, 1.0)
        speeds = moves * random.uniform(0.0, MOST_SPEED, _COMMANDS)
        turns = moves * random.uniform(-MOST_TURN, MOST_TURN, _COMMANDS)
        episode.speeds = speeds if speed is None else speed * np.ones(_COMMANDS)
        episode.turns = turns if turn is None else turn * np.ones(_COMMANDS)
        episode.speed, episode.turn = episode.speeds[0], episode.turns[0]
        episode.change = random.uniform(0.3, 0.7) * self.steps
        episode.push_frames = draw_frames(episode, _PUSHES, self.steps, _PUSH_STEPS)
        toward = random.standard_normal((_PUSHES, 3)) * (1, 1, 0)
        episode.pushes = self._push * toward / np.linalg.norm(toward, axis=1, keepdims=True)
        pose = model.key_qpos[0]
        angles = pose[7:] + random.normal(0.0, _START_NOISE, model.nq - 7)
        first = self.standing(np.hstack([pose[:7], angles]))
        episode.claws = self.landmarks_at(first.qpos)[self.claws]
        episode.travel, episode.aloft = np.zeros(3), np.zeros(len(self.claws))
        return first

    def force(self, episode: Episode) -> Array:
        since = episode.frame - episode.push_frames
        return np.where((since >= 0) & (since < _PUSH_STEPS), 1.0, 0.0) @ episode.pushes

    def reward(self, leg: Leg, episode: Episode) -> Named:
        slip, drag, effort, impact, swing = self.k
        episode.travel += _SMOOTHING * (travel(leg.qpos, leg.qvel) - episode.travel)
        forward, sideways, turning = episode.travel
        claws, touching = leg.landmarks[self.claws], leg.contact_force[self.feet, 2] > 0
        moved = np.linalg.norm((claws - episode.claws)[:, :2], axis=1) * (1 / CONTROL_DT)
        moved = moved / (episode.speed + 5.0)
        low = np.maximum(1 - (claws[:, 2] - self.radii) * (1 / 0.12), 0.0)
        episode.aloft = np.where(touching, 0.0, episode.aloft + CONTROL_DT)
        episode.claws = claws
        up = rotation(leg.qpos[3:7])[2]
        return {
            "speed": np.maximum(1 - np.hypot(forward - episode.speed, sideways) / np.maximum(episode.speed, 5.0), 0.0),
            "turn": nearness(turning - episode.turn, 0.8),
            "level": nearness(np.hypot(up[0], up[1]), 0.25) * nearness(leg.qpos[2] - 1.35, 0.4),
            "ease": 1 / (1 + np.mean(leg.act**2) * (1 / effort)),
            "grip": 1 / (1 + np.mean(np.where(touching, moved, 0.0)) * (1 / slip)),
            "clearance": 1 / (1 + np.mean(moved * low) * (1 / drag)),
            "support": 1 / (1 + np.sum(np.clip(episode.aloft * (1 / swing) - np.where(_stands(episode),0.0,1.0), 0.0, 1.0))),
            "reach": 1 / (1 + np.sum(np.maximum(claws[:, 2] - self.radii - impact, 0.0))),
        }

    def advance(self, leg: Leg, episode: Episode) -> None:
        changed = episode.frame >= episode.change
        episode.speed = np.where(changed, episode.speeds[1], episode.speeds[0])
        episode.turn = np.where(changed, episode.turns[1], episode.turns[0])

    def goal(self, leg: Leg, episode: Episode) -> Named:
        return {
            "speed": episode.speed / MOST_SPEED,
            "turn": episode.turn / MOST_TURN,
            "stand": np.where(_stands(episode), 1.0, 0.0),
        }


def _stands(episode: Episode) -> Any:
    return (episode.speed == 0) & (episode.turn == 0)
