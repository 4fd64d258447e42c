"""The model's angles in one bout, and how well they stand for its keypoints."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from flyleg_envs.model.limb import Limb
from flyleg_envs.motion.retarget import doubts
from flyleg_envs.motion.retarget.gaps import Filled, too_long
from flyleg_envs.motion.retarget.joint_angles import tarsi_of
from flyleg_envs.motion.retarget.leg_fit import Linkage, fit_angles, joint_ranges

# A keypoint's mean error, over the median error of the distance between two. Each is normal.
_NOISE_PER_STRETCH = np.sqrt(8 / np.pi) / (np.sqrt(2) * 0.6745)


@dataclass(frozen=True)
class Poses:
    angles: np.ndarray  # (wide frames, joints)
    lost: np.ndarray  # (wide frames, joints): whether it is a tarsus whose claw is not known
    error_um: np.ndarray | None  # (frames, 3): of each fitted joint, the mean over the legs
    facts: dict[str, float]
    warnings: list[str]


def given_poses(bout: Filled, limb: Limb, wide: np.ndarray, unit_stated: bool) -> Poses:
    """From a recording of that limb's angles. `wide` is the bout's frames, and some each side."""
    tarsi = tarsi_of(limb)
    angles, lost = np.empty((len(wide), len(tarsi))), np.zeros((len(wide), len(tarsi)), bool)
    angles[:, ~tarsi] = bout.smoothed[wide, :, 0]
    angles[:, tarsi], lost[:, tarsi] = bout.claws.smoothed[wide, :, 0], bout.claws.lost[wide]
    ranges = joint_ranges(limb)[~tarsi]
    warnings = [*doubts.of_ranges(bout, bout.smoothed[bout.frames, :, 0], ranges, unit_stated)]
    return Poses(angles, lost, None, {}, warnings)


def fit_poses(
    bout: Filled,
    legs: Mapping[str, Linkage],
    joints: tuple[str, ...],
    wide: np.ndarray,
    update: Callable[[int], None],
) -> Poses:
    """From a recording of keypoints."""
    fps, frames, inner = bout.measured.rows.fps, bout.frames, bout.frames - wide[0]
    angles, lost, errors, stretches, claw_errors = [], [], [], [], []
    warnings: list[str] = []
    for i, (name, leg) in enumerate(legs.items()):
        smoothed, even = (x[:, 3 * i : 3 * i + 3] for x in (bout.smoothed, bout.even[frames]))
        targets = leg.retarget(smoothed)
        shown = partial(_share_of, update, i * len(frames), len(legs))
        upper, reached = fit_angles(leg, targets, fps, shown, wide)
        # Against the keypoints as measured, so that what the filter took out counts too.
        errors.append(np.linalg.norm(reached[inner] - leg.retarget(even), axis=2))
        stretches.append(np.linalg.norm(even, axis=2) - leg.lengths)
        which = f"{name}: " if len(legs) > 1 else ""
        warnings += doubts.of_fit(bout, reached[inner] - targets[frames], joints, which)
        angles.append(leg.with_resting_tarsus(upper))
        lost.append(np.zeros(angles[-1].shape, bool))
        if leg.tarsus:
            tibia = leg.turns(upper)[-1]
            raw, smooth = ((x[wide, i, None] @ tibia)[:, 0] for x in bout.claws[:2])
            angles[-1][:, -1], astray = leg.tarsus.fit(smooth)
            lost[-1][:, -1] = bout.claws.lost[wide, i] | too_long(astray, fps) | astray.all()
            claw_errors.append(leg.tarsus.miss(angles[-1][:, -1], raw)[inner])
    error_um = 1000 * np.array(errors)
    facts = {"mean_error_um": np.nanmean(error_um), "max_error_um": np.nanmax(error_um)}
    stretch = np.sqrt(np.mean(np.nanmedian(np.abs(stretches), axis=1) ** 2))
    facts["noise_um"] = max(facts["mean_error_um"], 1000 * _NOISE_PER_STRETCH * stretch)
    if np.isfinite(claw_errors).any():
        facts["claw_error_um"] = 1000 * np.nanmean(claw_errors)
    figures = {name: float(value) for name, value in facts.items()}
    return Poses(np.hstack(angles), np.hstack(lost), error_um.mean(axis=0), figures, warnings)


def _share_of(update: Callable[[int], None], before: int, legs: int, done: int) -> None:
    update((before + done) // legs)
