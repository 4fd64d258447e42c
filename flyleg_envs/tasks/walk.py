"""Walk at a commanded speed and turning rate, both of which change, through pushes."""

from typing import Any

import numpy as np

from flyleg_envs.engines.skeleton import Array, rotation
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.motion.retarget.leg_fit import joint_ranges
from flyleg_envs.motion.steps import find_steps
from flyleg_envs.task.base import Episode, Leg, Named, Scene, Start
from flyleg_envs.tasks.benchmark import draw_pushes, nearness, push_now
from flyleg_envs.tasks.ground import GroundTask, travel
from flyleg_envs.values import NonNegative, declared

MOST_SPEED, MOST_TURN = 25.0, 3.0  # mm/s and rad/s
_STANDING = 0.07  # the share of commands that are to stand still
_PUSHES = 2
_SMOOTHING = CONTROL_DT / 0.025  # the body sways within a step, so its travel is a fading mean
_SLOW = 5.0  # mm/s. A claw's speed counts against the command's, or against this if more.
_CLEAR, _HIGH = 0.12, 0.35  # mm. A swinging claw is free of charge between these heights.
_MARGIN = 0.3  # rad. A joint nearer its limit is charged, or the limit would serve as a strut.
_LONGEST_SWING = 0.1  # s
_LONGEST_STRIDE = 1.8  # mm, about what a leg can reach
_SPAN = 1.5  # mm, from the body's middle to a claw, which a turn carries round
_RECOVERY = 0.3  # the share of its stride that a leg wins back in each step with its claw clear


class Walk(GroundTask):
    """The task of the `FlyWalk` ids. `push` is the size of its pushes on the body, in µN.

    No term of the reward says which legs step together.
    """

    steps, scored_episodes = 500, 100
    reported = ("speed", "turn")

    @declared
    def __init__(self, limb: Limb, *, push: NonNegative = 2.0, **arguments: Any) -> None:
        super().__init__(limb, **arguments)
        self._push, self._ranges = push, joint_ranges(limb)
        self._pose = limb.model.key_qpos[0] if limb.model.nkey else limb.model.qpos0

    def start(self, episode: Episode, speed: Any = None, turn: Any = None) -> Start:
        """A `speed` in mm/s, or a `turn` to the left in rad/s, is held for the whole episode.

        With a speed and no turn, the fly is to walk straight.
        """
        random = episode.random
        if turn is None and speed is not None:
            turn = 0.0
        moves = np.where(random.random(2) < _STANDING, 0.0, 1.0)
        speeds = moves * random.uniform(0.0, MOST_SPEED, 2)
        turns = moves * random.uniform(-MOST_TURN, MOST_TURN, 2)
        episode.speed, episode.next_speed = speeds if speed is None else speed * np.ones(2)
        episode.turn, episode.next_turn = turns if turn is None else turn * np.ones(2)
        episode.change = random.uniform(0.3, 0.7) * self.steps
        draw_pushes(episode, _PUSHES, self.steps, self._push, along=(1, 1, 0))
        first = self.standing(episode, self._pose)
        episode.body, episode.travel = first.qpos[:7], np.zeros(3)
        episode.claws = self.landmarks_at(first.qpos)[self.claws]
        episode.aloft = np.zeros(len(self.claws))  # s, since each claw last touched the floor
        episode.stride = np.zeros(len(self.claws))  # mm of commanded travel, since it was lifted
        return first

    def check_options(self, **options: np.ndarray) -> None:
        for name, low, high, unit in (
            ("speed", 0.0, MOST_SPEED, "mm/s"),
            ("turn", -MOST_TURN, MOST_TURN, "rad/s"),
        ):
            for x in options.get(name, ()):
                if x.ndim or not low <= x <= high:
                    raise ValueError(
                        f"The {name} is {x}. Give one number from {low:g} to {high:g} {unit}."
                    )

    def force(self, episode: Episode) -> Array:
        return push_now(episode)

    def reward(self, leg: Leg, episode: Episode) -> Named:
        forward, sideways, turning = _travel(leg, episode)
        scale, up = np.maximum(episode.speed, _SLOW), rotation(leg.qpos[3:7])[2]
        claws = leg.landmarks[self.claws]
        heights, touching = claws[:, 2] - self.radii, leg.contact_force[self.feet, 2] > 0
        paces = np.linalg.norm((claws - episode.claws)[:, :2], axis=1) / (CONTROL_DT * scale)
        low, high = self._ranges.T
        room = np.minimum(leg.qpos[7:] - low, high - leg.qpos[7:])
        overdue = episode.aloft / _LONGEST_SWING - np.where(_stands(episode), 0.0, 1.0)
        return {
            "speed": nearness(np.hypot(forward - episode.speed, sideways), 3.0),
            "turn": nearness(turning - episode.turn, 1.0),
            "posture": nearness(np.hypot(*up[:2]), 0.25)
            * nearness(leg.qpos[2] - self._pose[2], 0.5),
            "ease": _less(np.mean(leg.act**2), 0.2),
            "range": _less(np.sum(np.maximum(1 - room / _MARGIN, 0.0)), 3.0),
            "grip": _less(np.mean(np.where(touching, paces, 0.0)), 0.4),
            "clearance": _less(np.mean(paces * np.maximum(1 - heights / _CLEAR, 0.0)), 0.8),
            "lift": _less(np.sum(np.maximum(heights - _HIGH, 0.0)), 1.0),
            "support": _less(np.sum(np.clip(overdue, 0.0, 1.0)), 1.0),
            "stride": _less(np.sum(np.clip(episode.stride / _LONGEST_STRIDE - 1, 0.0, 1.0)), 1.0),
        }

    def advance(self, leg: Leg, episode: Episode) -> None:
        episode.body, episode.travel = leg.qpos[:7], _travel(leg, episode)
        episode.claws = leg.landmarks[self.claws]
        touching = leg.contact_force[self.feet, 2] > 0
        episode.aloft = np.where(touching, 0.0, episode.aloft + CONTROL_DT)
        raised = np.clip((episode.claws[:, 2] - self.radii) / _CLEAR, 0.0, 1.0)
        pace = episode.speed + _SPAN * abs(episode.turn)
        stride = np.minimum(episode.stride + pace * CONTROL_DT, 2 * _LONGEST_STRIDE)
        episode.stride = np.where(_stands(episode), 0.0, stride * (1 - _RECOVERY * raised))
        changed = episode.frame >= episode.change
        episode.speed = np.where(changed, episode.next_speed, episode.speed)
        episode.turn = np.where(changed, episode.next_turn, episode.turn)

    def goal(self, leg: Leg, episode: Episode) -> Named:
        return {
            "speed": episode.speed / MOST_SPEED,
            "turn": episode.turn / MOST_TURN,
            "stand": np.where(_stands(episode), 1.0, 0.0),
        }

    def scene(self, episode: Episode) -> Scene:
        """Where the command leads in the next 0.2 s."""
        x, y, _ = rotation(episode.body[3:])[:, 0].astype(float)
        headings = np.arctan2(y, x) + episode.turn * 0.025 * np.arange(0.5, 8)
        strides = np.column_stack([np.cos(headings), np.sin(headings), 0 * headings])
        path = np.cumsum(episode.speed * 0.025 * strides, axis=0)
        return Scene(targets=episode.body[:3] * (1, 1, 0) + path)

    def measure(self, leg: Leg, episode: Episode) -> dict[str, float]:
        touching = leg.contact_force[:, self.feet, 2] > 0
        episodes = episode.frame - np.arange(len(touching))
        steps = find_steps(leg.landmarks[:, self.claws], touching, leg.qpos, episodes)
        return {
            "speed_error_mm_s": np.abs(episode.travel[:, 0] - episode.speed).mean(),
            "turn_error_rad_s": np.abs(episode.travel[:, 2] - episode.turn).mean(),
            "steps_per_s": steps.touchdown_rate.mean(),
            "slip_share": steps.ground_share,
        }


def _travel(leg: Leg, episode: Episode) -> Array:
    return episode.travel + _SMOOTHING * (travel(leg.qpos, leg.qvel) - episode.travel)


def _stands(episode: Episode) -> Any:
    return (episode.speed == 0) & (episode.turn == 0)


def _less(cost: Any, half: float) -> Any:
    """1 for no cost, and a half at `half`."""
    return 1 / (1 + cost * (1 / half))
