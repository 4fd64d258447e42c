"""From a recording's columns to a model's joint angles in rad, without wraps or outliers."""

from collections.abc import Mapping, Sequence

import numpy as np

from flyleg_envs.model.limb import Limb
from flyleg_envs.motion.clip import unwrap
from flyleg_envs.motion.clip_file import ANGLE
from flyleg_envs.motion.readers.recording import Recording
from flyleg_envs.motion.retarget.leg_fit import joint_ranges
from flyleg_envs.motion.retarget.options import Options
from flyleg_envs.motion.retarget.outliers import find_outliers, frozen, repeated, zeroed
from flyleg_envs.motion.retarget.timeline import Measured, Rows, column_medians, read_rows
from flyleg_envs.tables import cells
from flyleg_envs.tables.names import match_columns, match_mapped

_MARGIN = 1.0  # rad. Angles are recognised by a median that is no farther outside the range.
_REMEDY = "Pass --degrees or --radians."
_UNITS = {True: "degrees", False: "radians"}


def has_angles(recording: Recording, joints: Sequence[str], names: Mapping[str, str]) -> bool:
    """Whether each joint has a column, or is mapped to one."""
    own = match_columns(recording.columns, joints, recording.path, *ANGLE)
    return len(own | match_columns(list(names), joints, "--map")) == len(joints)


def read_angles(recording: Recording, limb: Limb, options: Options) -> Measured:
    """The angles (rows, joints, 1), each under its own name, FlyMimic's or an OpenSim path."""
    found = match_columns(recording.columns, limb.joints, recording.path, *ANGLE)
    found |= match_mapped(options.names, limb.joints, recording.columns, "column", recording.path)
    if missing := [joint for joint in limb.joints if joint not in found]:
        raise ValueError(
            f"{recording.path} has neither 3-D keypoints (NAME_x, NAME_y and NAME_z) nor angles "
            f"for {', '.join(missing)}. Its columns are {', '.join(recording.columns[:20])}. "
            f"Triangulate 2-D keypoints first, or name an angle as in --map {missing[0]}=COLUMN."
        )
    if options.leg != "left" or options.axes is not None or options.min_score:
        raise ValueError(
            f"{recording.path} holds the model's own joint angles, and --leg right, --axes and "
            "--min-score are for keypoints. Leave them out, or import the keypoints."
        )
    columns, ranges = [found[joint] for joint in limb.joints], joint_ranges(limb)
    names = [recording.columns[column] for column in columns]
    rows = read_rows(recording, columns, options.fps, options.frames)
    radians, unit = _in_radians(recording, rows, names, ranges, options.degrees)
    # A single joint may rest on its limit, but a whole pose that repeats is a frame that was lost.
    stuck = frozen(radians[:, None]) & (len(names) > 1)
    # On the circle, a number such as -5000 could land anywhere.
    middle = column_medians(radians, empty=0)
    wild = (np.abs(radians - middle) > 3 * np.pi) & (np.ptp(ranges, axis=1) < 2 * np.pi)
    skipped = stuck | wild | zeroed(radians)
    radians[skipped] = np.nan
    circle = np.stack((np.cos(radians), np.sin(radians)), axis=2)
    outliers, jumps = find_outliers(circle, rows.time, rows.fps, rigid=False)
    outliers |= skipped
    outliers[outliers.sum(axis=1) > 1] = True  # a pose that is wrong twice is wrong throughout
    radians[outliers] = np.nan
    for angles, limits in zip(radians.T, ranges, strict=True):
        if (seen := np.isfinite(angles)).any():
            angles[seen] = unwrap(angles[seen], *limits)
    faults, leaps = outliers.any(axis=1) | rows.marked, np.asarray(jumps.any(axis=1))
    repeats = repeated(radians[:, None]) & (len(names) > 1)
    return Measured(rows, radians[..., None], names, faults, leaps, repeats, {"unit": unit})


def _in_radians(
    recording: Recording,
    rows: Rows,
    names: Sequence[str],
    ranges: np.ndarray,
    degrees: bool | None,
) -> tuple[np.ndarray, str]:
    """The angles in rad, and their unit in the file.

    That is the user's, or else the columns', or else the one that puts the angles near the joint
    ranges and agrees with the file's header.
    """
    factors = np.array([cells.RADIANS.get(cells.unit(name) or "", np.nan) for name in names])
    unstated = np.isnan(factors) | (degrees is not None)
    if degrees is None and unstated.any():
        degrees = _recognise(
            recording, np.where(unstated, rows.values, np.nan), rows, names, ranges
        )
    factors[unstated] = np.radians(1) if degrees else 1
    return rows.values * factors, " and ".join(sorted({_UNITS[f != 1] for f in factors}))


def _recognise(
    recording: Recording, angles: np.ndarray, rows: Rows, names: Sequence[str], ranges: np.ndarray
) -> bool:
    def outside(degrees: bool) -> np.ndarray:
        radians = np.radians(angles) if degrees else angles
        apart = np.abs(radians - ranges.mean(axis=1))
        # An angle may have been wrapped into a turn from 0, or from -180°.
        apart = np.where(np.abs(radians) < 6.3, np.minimum(apart, np.abs(apart - 2 * np.pi)), apart)
        return column_medians(apart, empty=0) - np.ptp(ranges, axis=1) / 2

    worst = {degrees: max(outside(degrees).max(), 0) for degrees in _UNITS}
    allowed = min(_MARGIN, min(worst.values()) + _MARGIN / 2)
    likely = [degrees for degrees in _UNITS if worst[degrees] <= allowed]
    if recording.degrees is not None and (recording.degrees in likely or not likely):
        return recording.degrees
    if recording.degrees is None and len(likely) == 1:
        return likely[0]
    if len(likely) == 2 and recording.is_clip:
        return False
    if len(likely) == 2:
        raise ValueError(f"{rows.path}: the angles could be in degrees or in radians. {_REMEDY}")
    read_as = bool(recording.degrees)
    joint = int(outside(read_as).argmax())
    row = int(np.nanargmin(np.abs(angles[:, joint] - np.nanmedian(angles[:, joint]))))
    low, high = np.degrees(ranges[joint]) if read_as else ranges[joint]
    why = "the unit in the header" if likely else "and degrees fit no better"
    raise ValueError(
        f"{rows.where(row)}: {names[joint]} is {angles[row, joint]:.4g}, far outside {low:.3g} to "
        f"{high:.3g} {_UNITS[read_as]}, {why}. {_REMEDY}"
    )
