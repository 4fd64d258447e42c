"""From a recording's columns to a model's joint angles in rad, without wraps or outliers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from flyleg_envs.model.limb import Limb, load_limb
from flyleg_envs.motion.clip import BODY, unwrap
from flyleg_envs.motion.clip_file import ANGLE
from flyleg_envs.motion.readers.recording import Recording
from flyleg_envs.motion.retarget.conventions import (
    OUR_ORDER,
    check_order,
    convention_of,
    rolled_last,
)
from flyleg_envs.motion.retarget.keypoints import FORELEGS, list_keypoints
from flyleg_envs.motion.retarget.leg_fit import joint_ranges
from flyleg_envs.motion.retarget.options import Options
from flyleg_envs.motion.retarget.outliers import find_outliers, frozen, lasting, repeated, zeroed
from flyleg_envs.motion.retarget.timeline import Measured, Rows, column_medians, read_rows
from flyleg_envs.motion.skeletons import (
    FLY_JOINTS,
    FORELEG_JOINTS,
    LEGS,
    SKELETONS,
    TARSUS,
    has_joints,
)
from flyleg_envs.tables import cells
from flyleg_envs.tables.names import match_columns, match_mapped

_MARGIN = 1.0  # rad. Angles are recognised by a median that is no farther outside the range.
# mm. Other programs' angles are fitted to noisy keypoints frame by frame, so a fault of theirs is
# judged by how far it would move a point this far from the axis.
_LEVER = 0.25
_PAST_LIMIT = 0.1  # rad. A tarsus that is typically farther outside its range is another angle.
_REMEDY = "Pass --degrees or --radians."
_UNITS = {True: "degrees", False: "radians"}


def limb_of_angles(recording: Recording, limb: Limb, options: Options) -> Limb | None:
    """The limb whose angles the recording has: this one, or one of the other skeleton.

    It is None for a recording of keypoints, unless that has all the angles under our names too.
    """

    def lacks(joints: tuple[str, ...]) -> int:
        own = match_columns(recording.columns, joints, recording.path, *ANGLE)
        return len(joints) - len(own | match_columns(list(options.names), joints, "--map"))

    joints = min([limb.joints, *(SKELETONS if limb.joints in SKELETONS else ())], key=lacks)
    if lacks(joints) and list_keypoints(recording) and not has_joints(recording.columns, BODY):
        return None
    if lacks(joints) and joints in SKELETONS and convention_of(recording):
        joints = FORELEG_JOINTS
    return limb if joints == limb.joints else load_limb(SKELETONS[joints])


def tarsi_of(limb: Limb) -> np.ndarray:
    """Which of its joints are a fly's tarsi, which a recording may lack or lose."""
    is_fly = limb.joints in (FORELEG_JOINTS, FLY_JOINTS)
    return np.array([is_fly and joint.endswith(TARSUS) for joint in limb.joints])


def read_angles(recording: Recording, limb: Limb, options: Options) -> Measured:
    """The angles (rows, joints, 1): by our names, FlyMimic's, OpenSim's or a `Convention`'s.

    The tarsi are apart, as its `claws`.
    """
    found, signs, how = _find_angles(recording, limb, options)
    has, tarsi = np.isin(limb.joints, list(found)), tarsi_of(limb)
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
    rows = read_rows(recording, [*columns, *body.values()], options.fps, options.frames)
    path = _path(rows.values[:, len(columns) :]) if len(body) == len(BODY) else None
    rows = replace(rows, values=rows.values[:, : len(columns)] * signs[has])
    radians = np.full((len(rows.time), len(has)), np.nan)
    radians[:, has], unit = _in_radians(recording, rows, names, ranges[has], options.degrees)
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
    upper, warnings = radians[:, ~tarsi], []
    for x in np.flatnonzero(tarsi):
        beyond = np.abs(radians[:, [x]] - ranges[x].mean()) - np.ptp(ranges[x]) / 2
        radians[beyond[:, 0] > _MARGIN, x] = np.nan
        is_outside = column_medians(beyond, empty=0)[0] > _PAST_LIMIT
        if is_outside or lasting(circle[:, x], jumps[:, x], rows.fps):
            fault = "is mostly outside its range" if is_outside else "jumps and stays there"
            warnings.append(f"{labels[x]} {fault}, so it is left out.")
            radians[:, x] = np.nan
    return Measured(
        rows,
        upper[..., None],
        labels[~tarsi].tolist(),
        outliers.any(axis=1) | rows.marked,
        np.asarray(jumps[:, ~tarsi].any(axis=1)),
        repeated(upper[:, None]) & (len(names) > 1),
        {"unit": unit, **how},
        radians[:, tarsi, None],
        path,
        warnings,
        lever,
    )


def _find_angles(
    recording: Recording, limb: Limb, options: Options
) -> tuple[dict[str, int], np.ndarray, dict[str, str]]:
    """Each joint's column, the signs that make its angles ours, and facts for the report."""
    joints, path, is_fly = limb.joints, recording.path, limb.joints == FLY_JOINTS
    mapped = match_mapped(options.names, joints, recording.columns, "column", path)
    found = match_columns(recording.columns, joints, path, *ANGLE) | mapped
    signs, may_be_foreign = np.ones(len(joints)), is_fly or joints == FORELEG_JOINTS
    is_own = np.isin(joints, list(found))[~tarsi_of(limb)].all()
    convention = convention_of(recording) if may_be_foreign and not is_own else None
    if options.order and not convention:
        raise ValueError(
            f"--order is for NeuroMechFly's and SeqIKPy's angles, and {path} has others."
        )
    if convention:
        legs = {f"{x}_": x.upper() for x in LEGS} if is_fly else {"": FORELEGS[options.leg]}
        theirs = {prefix: convention.find(recording, leg) for prefix, leg in legs.items()}
        found = {x + joint: i for x in legs for joint, i in theirs[x].items()} | mapped
        if not options.order:
            check_order(recording, convention, next(iter(theirs.values())))
        order = options.order or f"{OUR_ORDER} (assumed)"
        how = {"convention": convention.name, "order": order}
        signs = np.concatenate([convention.signs(leg) for leg in legs.values()])
        return found, signs, how | {"leg": "all" if is_fly else options.leg}
    if options.leg == "right":
        right = match_columns(recording.columns, [f"rf_{x}" for x in joints], path, *ANGLE)
        if found and not right:
            raise ValueError(
                f"{path} holds the model's own joint angles, and options such as --leg right are "
                "for keypoints and for the angles of both legs. Leave it out."
            )
        return (
            {name.removeprefix("rf_"): column for name, column in right.items()} | mapped,
            signs,
            {"leg": "right"},
        )
    return found, signs, {}


def _path(poses: np.ndarray) -> np.ndarray:
    """As in `Measured`, from positions and quaternions (rows, 7)."""
    path = np.full((len(poses), 4, 3), np.nan)
    seen = np.isfinite(poses).all(axis=1) & poses[:, 3:].any(axis=1)
    path[seen, 0] = poses[seen, :3]
    path[seen, 1:] = Rotation.from_quat(poses[seen, 3:], scalar_first=True).inv().as_matrix()
    return path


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
