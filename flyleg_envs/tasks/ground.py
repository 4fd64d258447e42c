"""What the fly's tasks share: its claws, its falls, and the form of the reward."""

import math
from typing import Any

import numpy as np

from flyleg_envs.engines.skeleton import Array, rotation
from flyleg_envs.model.limb import Limb
from flyleg_envs.perturbations import Randomize
from flyleg_envs.task.base import Episode, Leg, Named, Start, Task
from flyleg_envs.tasks.benchmark import VARIED
from flyleg_envs.values import NonNegative, declared

_START_NOISE = 0.03  # rad
_GAP = 1e-4  # mm, so that rounding does not decide whether a claw starts on the floor
_LEAST_UP = 0.5  # the cosine of the tilt at which the fly has fallen


class GroundTask(Task):
    """The reward is the product of its terms. A fall ends the episode, and is a failure."""

    counts_failures = True
    tone = 0.125  # which an action of 0 gives, and under which the fly stands

    @declared
    def __init__(self, limb: Limb, *, variation: NonNegative = 0.1) -> None:
        super().__init__(limb)
        if not (limb.is_free and limb.claws):
            raise ValueError(
                f"{type(self).__name__} needs a free body with claws that touch a floor. Give "
                'model="fly".'
            )
        self.claws = [limb.landmarks.index(x) for x in limb.claws]
        self.feet = [limb.contacts.index(x) for x in limb.claws]
        self.radii = np.array([limb.model.geom(x).size[0] for x in limb.claws])
        self._trunk = [k for k in range(len(limb.contacts)) if k not in self.feet]
        self.perturbations = (Randomize(variation, VARIED),)

    def standing(self, episode: Episode, qpos: Array, qvel: Array = 0.0) -> Start:
        """A start near this pose, raised or lowered until its lowest claw is on the floor."""
        noise = episode.random.normal(0.0, _START_NOISE, len(self.limb.joints))
        qpos = np.hstack([qpos[:7], qpos[7:] + noise])
        lowest = np.min(self.landmarks_at(qpos)[self.claws, 2] - self.radii)
        return Start(np.hstack([qpos[:2], qpos[2] - lowest + _GAP, qpos[3:]]), qvel, self.tone)

    def total(self, terms: Named) -> Any:
        return math.prod(terms.values())

    def terminated(self, leg: Leg, episode: Episode, terms: Named) -> Any:
        """Whether the body touches the floor, or has tipped over."""
        tipped = rotation(leg.qpos[3:7])[2, 2] < _LEAST_UP
        return tipped | (np.sum(leg.contact_force[self._trunk, 2]) > 0)


def travel(qpos: Array, qvel: Array) -> Array:
    """A free body's speed forward and to its left in mm/s, and its turning to the left in rad/s."""
    axes = rotation(qpos[3:7])
    return np.stack([qvel[:2] @ axes[:2, 0], qvel[:2] @ axes[:2, 1], axes[2] @ qvel[3:6]])
