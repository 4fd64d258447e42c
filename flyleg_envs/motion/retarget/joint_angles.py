"""From a recording's columns to a model's joint angles in rad, without wraps or outliers."""

import numpy as np
from scipy.spatial.transform import Rotation

from flyleg_envs.model.limb import Limb
from flyleg_envs.motion.clip import BODY, unwrap
from flyleg_envs.motion.readers.recording import Recording
from flyleg_envs.motion.retarget.conventions import OUR_ORDER, find_angles, rolled_last
from flyleg_envs.motion.retarget.gaps import Measured
from flyleg_envs.motion.retarget.leg_fit import joint_ranges
from flyleg_envs.motion.retarget.options import Options
from flyleg_envs.motion.retarget.outliers import find_outliers, frozen, lasting, repeated, zeroed
from flyleg_envs.motion.retarget.timeline import Rows, column_medians, read_rows
from flyleg_envs.motion.skeletons import LEGS, tarsi_of
from flyleg_envs.tables import cells
from flyleg_envs.tables.names import match_columns

_MARGIN = 1.0  # rad. Angles are recognised by a median that is no farther outside the range.
# mm. Other programs' angles are fitted to noisy keypoints frame by frame, so a fault of theirs is
# judged by how far it would move a point this far from the axis.
_LEVER = 0.25
_PAST_LIMIT = 0.1  # rad. A tarsus that is typically farther outside its range is another angle.
_REMEDY = "Pass --degrees or --radians."
_UNITS = {True: "degrees", False: "radians"}


def read_angles(recording: Recording, limb: Limb, options: Options) -> Measured:
    """The angles (rows, joints, 1). The tarsi are apart, as its `claws`."""
    found, signs, how = find_angles(recording, limb, options)
    has, tarsi = np.isin(limb.joints, list(found)), tarsi_of(limb.joints)
    if missing := np.array(limb.joints)[~has & ~tarsi].tolist():
        remedy = f"name an angle as in --map {missing[0]}=COLUMN."
        if limb.is_free and found:
            lacking = ", ".join(dict.fromkeys(joint.partition("_")[0].upper() for joint in missing))
            raise ValueError(
                f"{recording.path}: a fly needs six legs, and angles of {lacking} are missing. "
                f"Import a foreleg alone, or {remedy}"
            )
        raise ValueError(
            f"{recording.path} has neither 3-D keypoints (NAME_x, NAME_y and NAME_z) nor angles "
            f"for {', '.join(missing[:7])}. Its columns are {', '.join(recording.columns[:20])}. "
            f"Triangulate 2-D keypoints first, check --leg, or {remedy}"
        )
    if options.axes is not None or options.min_score:
        raise ValueError(
            f"{recording.path} holds joint angles, and --axes and --min-score are for keypoints. "
            "Leave them out, or import the keypoints."
        )
    columns, ranges = [found[x] for x in limb.joints if x in found], joint_ranges(limb)
    names = [recording.columns[column] for column in columns]
    body = match_columns(recording.columns, BODY, recording.path) if limb.is_free else {}
    rows = read_rows(recording, [*columns, *body.values()], options)
    path = _path(rows.values[:, len(columns) :]) if len(body) == len(BODY) else None
    given = rows.values[:, : len(columns)] * signs[has]
    radians = np.full((len(rows.time), len(has)), np.nan)
    radians[:, has], unit = _in_radians(rows, given, names, ranges[has])
    if options.order not in (None, OUR_ORDER):
        radians = rolled_last(radians)

    # A single joint may rest on its limit, but a whole pose that repeats is a frame that was lost.
    stuck = frozen(radians[:, None, ~tarsi]) & (len(names) > 1)
    # On the circle, a number such as -5000 could land anywhere.
    middle = column_medians(radians, empty=0)
    wild = (np.abs(radians - middle) > 3 * np.pi) & (np.ptp(ranges, axis=1) < 2 * np.pi)
    skipped = stuck | wild | zeroed(radians)
    radians[skipped] = np.nan
    circle = np.stack((np.cos(radians), np.sin(radians)), axis=2)
    lever = _LEVER if "convention" in how else 1.0
    outliers, jumps = find_outliers(lever * circle, rows.time, rows.fps, rigid=False)
    outliers |= skipped
    legs = len(LEGS) if limb.is_free else 1
    for leg, upper in zip(np.hsplit(outliers, legs), np.split(~tarsi, legs), strict=True):
        leg[leg[:, upper].sum(axis=1) > 1] = True  # a pose that is wrong twice is wrong throughout
    radians[outliers] = np.nan
    for angles, limits in zip(radians.T, ranges, strict=True):
        if (seen := np.isfinite(angles)).any():
            angles[seen] = unwrap(angles[seen], *limits)

    labels = np.array([recording.columns[found[x]] if x in found else x for x in limb.joints])
    warnings = []
    for x in np.flatnonzero(tarsi):
        beyond = np.abs(radians[:, [x]] - ranges[x].mean()) - np.ptp(ranges[x]) / 2
        radians[beyond[:, 0] > _MARGIN, x] = np.nan
        is_outside = column_medians(beyond, empty=0)[0] > _PAST_LIMIT
        if is_outside or lasting(circle[:, x], jumps[:, x], rows.fps):
            fault = "is mostly outside its range" if is_outside else "jumps and stays there"
            warnings.append(f"{labels[x]} {fault}, so it is left out.")
            radians[:, x] = np.nan
    upper = radians[:, ~tarsi]
    return Measured(
        rows,
        limb,
        values=upper[..., None],
        labels=labels[~tarsi].tolist(),
        outliers=outliers.any(axis=1) | rows.marked,
        jumps=np.asarray(jumps[:, ~tarsi].any(axis=1)),
        repeats=repeated(upper[:, None]) & (len(names) > 1),
        claws=radians[:, tarsi, None],
        path=path,
        facts={"unit": unit, **how},
        warnings=warnings,
        lever=lever,
    )


def _path(poses: np.ndarray) -> np.ndarray:
    """As in `Measured`, from positions and quaternions (rows, 7)."""
    path = np.full((len(poses), 4, 3), np.nan)
    seen = np.isfinite(poses).all(axis=1) & poses[:, 3:].any(axis=1)
    path[seen, 0] = poses[seen, :3]
    path[seen, 1:] = Rotation.from_quat(poses[seen, 3:], scalar_first=True).inv().as_matrix()
    return path


def _in_radians(
    rows: Rows, angles: np.ndarray, names: list[str], ranges: np.ndarray
) -> tuple[np.ndarray, str]:
    """The angles in rad, and their unit in the file.

    That is the user's, or else the columns', or else the one that puts the angles near the joint
    ranges and agrees with the file's header.
    """
    factors = np.array([cells.RADIANS.get(cells.unit(name) or "", np.nan) for name in names])
    degrees = rows.options.degrees
    unstated = np.isnan(factors) | (degrees is not None)
    if degrees is None and unstated.any():
        degrees = _are_degrees(rows, np.where(unstated, angles, np.nan), names, ranges)
    factors[unstated] = np.radians(1) if degrees else 1
    return angles * factors, " and ".join(sorted({_UNITS[f != 1] for f in factors}))


def _are_degrees(rows: Rows, angles: np.ndarray, names: list[str], ranges: np.ndarray) -> bool:
    def outside(degrees: bool) -> np.ndarray:
        radians = np.radians(angles) if degrees else angles
        apart = np.abs(radians - ranges.mean(axis=1))
        # An angle may have been wrapped into a turn from 0, or from -180°.
        apart = np.where(np.abs(radians) < 6.3, np.minimum(apart, np.abs(apart - 2 * np.pi)), apart)
        return column_medians(apart, empty=0) - np.ptp(ranges, axis=1) / 2

    recording = rows.recording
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
        raise ValueError(
            f"{recording.path}: the angles could be in degrees or in radians. {_REMEDY}"
        )
    read_as = bool(recording.degrees)
    joint = int(outside(read_as).argmax())
    row = int(np.nanargmin(np.abs(angles[:, joint] - np.nanmedian(angles[:, joint]))))
    low, high = np.degrees(ranges[joint]) if read_as else ranges[joint]
    why = "the unit in the header" if likely else "and degrees fit no better"
    raise ValueError(
        f"{rows.where(row)}: {names[joint]} is {angles[row, joint]:.4g}, far outside {low:.3g} to "
        f"{high:.3g} {_UNITS[read_as]}, {why}. {_REMEDY}"
    )
