"""The two skeletons of a fly's leg. Each has seven angles, and they share five names.

A shared name is not a shared angle, so a skeleton is known only by all of its names together.
"""

from collections.abc import Sequence

import numpy as np

from flyleg_envs.tables.names import match_columns

COXA = ("coxa_yaw", "coxa_pitch", "coxa_roll")
TARSUS = "tarsus_pitch"
# NeuroMechFly's, which `foreleg` has, and each leg of `fly` after its prefix.
FORELEG_JOINTS = (*COXA, "trochanter_pitch", "femur_roll", "tibia_pitch", TARSUS)
# FlyMimic's, which `published`, `calibrated` and `physiological` have.
PAPER_JOINTS = (*COXA, "trochanter_yaw", "trochanter_pitch", "trochanter_roll", "tibia_pitch")
# Each skeleton, and the shipped leg whose ranges hold all the recordings.
SKELETONS: dict[tuple[str, ...], str] = {PAPER_JOINTS: "physiological", FORELEG_JOINTS: "foreleg"}
PAPER_MODEL = "published"
LEGS = ("lf", "lm", "lh", "rf", "rm", "rh")
FLY_JOINTS = tuple(f"{leg}_{joint}" for leg in LEGS for joint in FORELEG_JOINTS)
FLY_MODEL = "fly"
_LOWEST = -3.45  # rad. Every range of a foreleg lies in the turn above it.


def skeleton_of(
    names: Sequence[str], *quantities: str, place: object = "The clip"
) -> tuple[str, ...] | None:
    """The skeleton all of whose joints are among these names of joints or columns, if any.

    Names of six legs give that of their left foreleg.
    """
    return next((x for x in SKELETONS if has_joints(names, x, *quantities, place=place)), None)


def has_joints(
    names: Sequence[str], joints: Sequence[str], *quantities: str, place: object = "The clip"
) -> bool:
    """Whether each of the joints is among these names, however it is spelled."""
    return len(names) >= len(joints) == len(match_columns(names, joints, place, *quantities))


def tarsi_of(joints: tuple[str, ...]) -> np.ndarray:
    """Which of a model's joints are a fly's tarsi, which a recording may lack or lose."""
    return np.array([joints in (FORELEG_JOINTS, FLY_JOINTS) and x.endswith(TARSUS) for x in joints])


def unnamed_skeleton(qpos: np.ndarray) -> tuple[str, ...]:
    """The paper's, for angles (frames, 7) without names, unless only the other can take them.

    The trochanter's pitch is below -1 rad on both, and is the fifth angle or the fourth.
    """
    if qpos.shape[1:] != (len(FORELEG_JOINTS),) or not len(qpos) or not np.isfinite(qpos).all():
        return PAPER_JOINTS
    unwrapped = (qpos[:, len(COXA) :] - _LOWEST) % (2 * np.pi) + _LOWEST
    fourth, fifth, sixth, last = np.median(unwrapped, axis=0)
    return FORELEG_JOINTS if fourth < -0.9 < fifth and last < sixth else PAPER_JOINTS
