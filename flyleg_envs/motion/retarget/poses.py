"""The model's angles in one bout, and how well they stand for its keypoints."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from flyleg_envs.motion.retarget import doubts
from flyleg_envs.motion.retarget.gaps import Bout, too_long
from flyleg_envs.motion.retarget.leg_fit import fit_angles
from flyleg_envs.motion.skeletons import tarsi_of

# A keypoint's mean error, over the median error of the distance between two. Each is normal.
_NOISE_PER_STRETCH = np.sqrt(8 / np.pi) / (np.sqrt(2) * 0.6745)


class Poses(NamedTuple):
    angles: np.ndarray  # (wide frames, joints)
    lost: np.ndarray  # (wide frames, joints): whether it is a tarsus whose claw is not known
    error_um: np.ndarray | None  # (frames, 3): of each fitted joint, the mean over the legs


def given_poses(bout: Bout) -> Poses:
    """From a recording of angles."""
    bout.warnings += doubts.of_ranges(bout)
    tarsi, wide, claws = tarsi_of(bout.measured.limb.joints), bout.wide, bout.stretch.claws
    angles, lost = np.empty((len(wide), len(tarsi))), np.zeros((len(wide), len(tarsi)), bool)
    angles[:, ~tarsi] = bout.stretch.smoothed[wide, :, 0]
    angles[:, tarsi], lost[:, tarsi] = claws.smoothed[wide, :, 0], claws.lost[wide]
    return Poses(angles, lost, None)


def fit_poses(bout: Bout, update: Callable[[int], None]) -> Poses:
    """From a recording of keypoints. `update` is told how many frames are done."""
    legs, fps, claws = bout.measured.legs, bout.measured.rows.fps, bout.stretch.claws
    frames, wide, inner = bout.frames, bout.wide, bout.inner
    angles, lost, errors, stretches, claw_errors = [], [], [], [], []
    for i, (name, leg) in enumerate(legs.items()):
        own = slice(3 * i, 3 * i + 3)
        targets = leg.retarget(bout.stretch.smoothed[:, own])
        even = bout.stretch.even[frames, own]
        upper, reached = fit_angles(
            leg, targets, fps, lambda done, i=i: update((i * len(frames) + done) // len(legs)), wide
        )
        # Against the keypoints as measured, so that what the filter took out counts too.
        errors.append(np.linalg.norm(reached[inner] - leg.retarget(even), axis=2))
        stretches.append(np.linalg.norm(even, axis=2) - leg.lengths)
        which = f"{name}: " if len(legs) > 1 else ""
        bout.warnings += doubts.of_fit(bout, reached[inner] - targets[frames], which)
        angles.append(leg.with_resting_tarsus(upper))
        lost.append(np.zeros(angles[-1].shape, bool))
        if leg.tarsus:
            tibia = leg.turns(upper)[-1]
            raw, smooth = ((x[wide, i, None] @ tibia)[:, 0] for x in (claws.even, claws.smoothed))
            angles[-1][:, -1], astray = leg.tarsus.fit(smooth)
            lost[-1][:, -1] = claws.lost[wide, i] | too_long(astray, fps) | astray.all()
            claw_errors.append(leg.tarsus.miss(angles[-1][:, -1], raw)[inner])
    error_um = 1000 * np.array(errors)
    stretch = np.sqrt(np.mean(np.nanmedian(np.abs(stretches), axis=1) ** 2))
    bout.facts["mean_error_um"] = mean = float(np.nanmean(error_um))
    bout.facts["max_error_um"] = float(np.nanmax(error_um))
    bout.facts["noise_um"] = max(mean, float(1000 * _NOISE_PER_STRETCH * stretch))
    if np.isfinite(claw_errors).any():
        bout.facts["claw_error_um"] = float(1000 * np.nanmean(claw_errors))
    return Poses(np.hstack(angles), np.hstack(lost), error_um.mean(axis=0))
