"""What the benchmark's tasks share: a drawn leg, recorded poses, and the form of the reward."""

import math
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
import numpy as np

from flyleg_envs.engines.skeleton import Array
from flyleg_envs.model.limb import Limb
from flyleg_envs.motion.clip import Reference
from flyleg_envs.motion.library import load_clips
from flyleg_envs.perturbations import Randomize
from flyleg_envs.task.base import Episode, Leg, Named, Scene
from flyleg_envs.tasks.tracking import Clips, ClipTask
from flyleg_envs.tracing.memory import lookup
from flyleg_envs.values import NonNegative, Positive, declared

TRAINING, TRANSFER = "clean-train", "transfer-train"
LOST = 0.6  # mm
VARIED = ("force", "speed", "damping", "stiffness")  # in each episode
_SHIFTS = {"variation": 1.5, "push": 1.25, "load": 1.25}  # from training to the test
_LEAN = 0.3  # the most that a load has along x and along y, for each µN upward
_PUSH_STEPS = 10
_JITTER = 0.1  # rad, the standard deviation of a drawn pose about a recorded one

Changes = Annotated[int, msgspec.Meta(ge=2, le=50, description="a whole number from 2 to 50")]


class BenchmarkTask(ClipTask):
    """The reward is the product of its terms. By default `episode.target` is for the claw."""

    @declared
    def __init__(
        self,
        limb: Limb,
        *,
        clip: Clips = TRAINING,
        variation: NonNegative = 0.3,
        tolerance: Positive = 0.2,
    ) -> None:
        super().__init__(limb)
        self.tolerance = tolerance  # mm, the distance that earns a half
        limb.require_fixed(type(self).__name__)
        self.claw = limb.landmarks.claw
        self.use_clips(Reference.of(x, limb) for x in load_clips(clip))
        self.perturbations = (Randomize(variation, VARIED),)

    def total(self, terms: Named) -> Any:
        return math.prod(terms.values())

    def terminated(self, leg: Leg, episode: Episode, terms: Named) -> Any:
        return terms["near"] < self.near(self.lost(episode))

    def goal(self, leg: Leg, episode: Episode) -> Named:
        return {"target": episode.target - leg.landmarks[self.claw]}

    def scene(self, episode: Episode) -> Scene:
        return Scene(targets=[episode.target])

    def near(self, distance: Array) -> Array:
        return nearness(distance, self.tolerance)

    def lost(self, episode: Episode) -> Any:
        """The distance in mm at which an episode ends early."""
        return LOST

    def draw_pose(self, episode: Episode, poses: np.ndarray) -> Array:
        """Near one of these."""
        recorded = lookup(poses, episode.random.integers(len(poses)))
        return self.within_range(recorded + episode.random.normal(0.0, _JITTER, poses.shape[1]))

    def draw_upward(self, episode: Episode, count: int) -> Array:
        """The directions (count, 3) of loads such as the ground gives. Their z is 1."""
        return np.hstack([episode.random.uniform(-_LEAN, _LEAN, (count, 2)), np.ones((count, 1))])

    def within_range(self, qpos: Array) -> Array:
        return np.clip(qpos, *self.limb.model.jnt_range.T)

    @classmethod
    def held_out(cls, arguments: Mapping[str, Any], split: str) -> dict[str, Any]:
        return {"clip": f"clean-{split}"} if arguments.get("clip", TRAINING) == TRAINING else {}


class TransferTask(BenchmarkTask):
    """A `-v1` task: a failure counts, and the test has another fly, other legs and more force."""

    counts_failures = True

    @classmethod
    def held_out(cls, arguments: Mapping[str, Any], split: str) -> dict[str, Any]:
        changes = {"clip": f"transfer-{split}"} if arguments.get("clip") == TRANSFER else {}
        shifted = {x: round(_SHIFTS[x] * arguments[x], 6) for x in _SHIFTS if x in arguments}
        return changes | (shifted if split == "test" else {})


def nearness(distance: Array, half: float) -> Array:
    return 1 / (1 + (distance * (1 / half)) ** 2)


def ease(leg: Leg) -> Array:
    return 1 - np.mean(np.minimum(leg.act, 1.0) ** 2)


def draw_frames(episode: Episode, count: int, steps: int, spare: float) -> Array:
    """One in each of `count` equal parts of the episode, at least `spare` before its end."""
    part = steps / count
    return part * np.arange(count) + episode.random.uniform(0.0, part - spare, count)


def draw_pushes(episode: Episode, count: int, steps: int, size: float, along: Array = 1) -> None:
    """Pushes of `size` µN for `push_now`. `along` is 0 for an axis that they must not have."""
    episode.push_frames = draw_frames(episode, count, steps, _PUSH_STEPS)
    toward = episode.random.standard_normal((count, 3)) * along
    episode.pushes = size * toward / np.linalg.norm(toward, axis=1, keepdims=True)


def push_now(episode: Episode) -> Array:
    since = episode.frame - episode.push_frames
    return np.where((since >= 0) & (since < _PUSH_STEPS), 1.0, 0.0) @ episode.pushes
