"""From a recording's keypoints to the segments of a left foreleg in the thorax frame."""

from itertools import pairwise

import numpy as np

from flyleg_envs.motion.readers.recording import DEEPFLY3D, LEG_POINTS, Recording
from flyleg_envs.motion.retarget import alignment
from flyleg_envs.motion.retarget.keypoints import Keypoint, choose_keypoints
from flyleg_envs.motion.retarget.leg_axes import MIRROR, assume_axes, measure_axes
from flyleg_envs.motion.retarget.leg_fit import Linkage
from flyleg_envs.motion.retarget.options import Options
from flyleg_envs.motion.retarget.outliers import find_outliers, frozen, grain, repeated
from flyleg_envs.motion.retarget.timeline import (
    Measured,
    Rows,
    column_medians,
    read_rows,
    whole_rows,
)
from flyleg_envs.tables import cells

SEGMENTS = ("coxa", "femur", "tibia")

_WORST_PROPORTION = 1.8  # a segment's share of the leg, over its share of the model's, or inverse
_WORST_SPREAD = 0.12  # of a segment's length, by which it is typically off
_ANIPOSE_AXES = [f"m_{row}{column}" for row in range(3) for column in range(3)]


def read_segments(recording: Recording, leg: Linkage, options: Options) -> Measured:
    """The segments (rows, 3, 3), scaled to the model's lengths on average."""
    own, twins, body = choose_keypoints(recording, options.leg, options.names, options.first_side)
    points, rows, mirrored = _read_points(recording, [*own, *body.values(), *twins], options)
    points, opposite = np.hsplit(points, [len(own) + len(body)])
    names = [point.name for point in own]
    labels = [f"the {s} ({a} to {b})" for s, (a, b) in zip(SEGMENTS, pairwise(names), strict=True)]
    vectors = np.diff(points[:, : len(own)], axis=1)
    lengths = np.linalg.norm(vectors, axis=2)
    vectors[lengths == 0] = np.nan
    whole = whole_rows(vectors)
    if whole.sum() < 2:
        raise ValueError(
            f"{recording.path}: fewer than two frames have {', '.join(names)} at four different "
            "places. Choose another --map or --min-score."
        )
    typical = np.median(lengths[whole], axis=0)
    _check_lengths(recording, lengths[whole], leg, labels)
    if twins:
        _check_sides(recording, points[:, : len(own)], opposite, names, twins)
    vectors *= (leg.lengths / typical)[:, None]
    scale = leg.lengths.sum() / typical.sum()
    scaled = points * scale
    stuck = frozen(scaled)
    # Where most values repeat, each step of a pixel would stand out. Dither makes it plain noise.
    scaled += grain(scaled) * np.random.default_rng(0).uniform(-0.5, 0.5, scaled.shape)
    dithered = np.diff(scaled[:, : len(own)], axis=1) * (leg.lengths / typical / scale)[:, None]
    dithered[np.isnan(vectors)] = np.nan
    outliers, jumps = _faults(dithered, stuck[:, : len(own)], rows)
    vectors[outliers] = np.nan  # all three, since either end of a segment may be the wrong one
    if whole_rows(vectors).sum() < 2:
        raise ValueError(f"{recording.path}: {', '.join(names)} jump about. Check the tracking.")
    # A point that is mostly missing would leave few frames in which to see the thorax.
    tracks = dict(zip(body, points[:, len(own) :].swapaxes(0, 1), strict=True))
    seen = {name: x for name, x in tracks.items() if np.isfinite(x).mean() >= 0.8 * whole.mean()}
    if not alignment.fixes_a_frame(list(seen)):
        seen = {name: x for name, x in tracks.items() if np.isfinite(x).any()}
    side = np.eye(3) if options.leg == "left" else MIRROR
    is_left_handed = isinstance(options.axes, str) and options.axes == alignment.LEFT_HANDED
    mirrored = is_left_handed or mirrored
    if options.axes is not None and not is_left_handed:
        axes, how = alignment.parse_axes(options.axes), "as given"
    elif alignment.is_on_template(seen) and not mirrored:
        axes, how = np.eye(3), "already aligned by SeqIKPy"
    elif alignment.fixes_a_frame(list(seen)):
        thorax = [len(own) + list(body).index(name) for name in seen]
        strays, leaps = _faults(np.diff(scaled[:, thorax], axis=1), stuck[:, thorax], rows)
        steady = np.where(strays[:, None, None], np.nan, points[:, thorax])
        theirs = {name: body[name].name for name in seen}
        axes, how = measure_axes(recording, vectors, side, steady, theirs, mirrored)
        outliers, jumps = outliers | strays, jumps | (leaps & (axes.ndim == 3))
    else:
        axes, how = assume_axes(recording, vectors, side, seen, mirrored)
    facts = {
        "leg": options.leg,
        "keypoints": dict(zip(LEG_POINTS, names, strict=True)),
        "axes": how,
        "leg_length": float(typical.sum()),
    }
    segments, repeats = vectors @ axes @ side, repeated(vectors)
    return Measured(rows, segments, labels, outliers | rows.marked, jumps, repeats, facts)


def _faults(vectors: np.ndarray, stuck: np.ndarray, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """The rows in which any of these rigid vectors is an outlier, and those before a jump."""
    skipped = np.asarray(stuck.any(axis=1))
    vectors = np.where(skipped[:, None, None], np.nan, vectors)
    outliers, jumps = find_outliers(vectors, rows.time, rows.fps, rigid=True)
    return skipped | outliers.any(axis=1), np.asarray(jumps.any(axis=1))


def _read_points(
    recording: Recording, keypoints: list[Keypoint], options: Options
) -> tuple[np.ndarray, Rows, bool | None]:
    """Positions (rows, keypoints, 3), NaN where the tracker had none or doubted it.

    Last comes whether their axes are left-handed, or None if the format's may be of either hand.
    """
    columns = [column for point in keypoints for column in point.columns]
    scored = {
        i: p.score for i, p in enumerate(keypoints) if options.min_score and p.score is not None
    }
    if options.min_score and not scored:
        raise ValueError(f"{recording.path} has no scores or likelihoods. Leave out --min-score.")
    have = ["_".join(cells.words(name)) for name in recording.columns]
    basis = [have.index(name) for name in _ANIPOSE_AXES if name in have]
    rows = read_rows(recording, [*columns, *scored.values(), *basis], options.fps, options.frames)
    coordinates, scores, axes = np.hsplit(rows.values, [len(columns), len(columns) + len(scored)])
    points = coordinates.reshape(-1, len(keypoints), 3).copy()
    missing = np.isnan(points).any(axis=2)
    missing[:, list(scored)] |= ~(scores >= options.min_score)
    # Some programs write a lost point as zeros. But a frame's origin is at zero all along.
    zero = ~points.any(axis=2)
    missing |= zero & (zero.mean(axis=0) < 0.5)
    points[missing] = np.nan
    if len(basis) == len(_ANIPOSE_AXES):
        matrix = column_medians(axes, empty=0).reshape(3, 3)
        return _unskewed(points, matrix), rows, bool(np.linalg.det(matrix) < 0)
    return points, rows, None if recording.format == DEEPFLY3D else False


def _unskewed(points: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Anipose saves `points @ M.T - center`. Put the nearest perpendicular axes in place of M."""
    left, stretches, _ = np.linalg.svd(axes)
    if np.ptp(stretches) < 1e-4 or stretches[-1] < 1e-3:
        return points
    return points @ (left / stretches) @ left.T


def _check_sides(
    recording: Recording,
    own: np.ndarray,
    other: np.ndarray,
    names: list[str],
    twins: list[Keypoint],
) -> None:
    """Refuse a segment that would be shorter and far more rigid if it ended on the other leg."""
    lengths = np.linalg.norm(
        np.hstack((own[:, 1:], other[:, 1:])) - np.tile(own[:, :-1], (2, 1)), axis=2
    )
    typical = column_medians(lengths, empty=np.inf)
    spread, crossed_spread = np.split(column_medians(np.abs(lengths - typical), empty=np.inf), 2)
    length, crossed = np.split(typical, 2)
    if (swapped := (crossed < length) & (spread > 3 * crossed_spread + 1e-3 * length)).any():
        upper = int(swapped.argmax())
        raise ValueError(
            f"{recording.path}: {names[upper]} keeps its distance from {twins[upper + 1].name}, "
            f"and not from {names[upper + 1]}, so left and right are swapped. Rename them."
        )


def _check_lengths(
    recording: Recording, lengths: np.ndarray, leg: Linkage, labels: list[str]
) -> None:
    typical = np.median(lengths, axis=0)
    shares, expected = typical / typical.sum(), leg.lengths / leg.lengths.sum()
    worst = np.abs(np.log(shares / expected)).argmax()
    if not 1 / _WORST_PROPORTION < shares[worst] / expected[worst] < _WORST_PROPORTION:
        raise ValueError(
            f"{recording.path}: {labels[worst]} is {shares[worst]:.0%} of the leg, where a "
            f"foreleg's is {expected[worst]:.0%}. Check that x, y and z share one unit, and name "
            "the right keypoints with --map."
        )
    spreads = np.median(np.abs(lengths / typical - 1), axis=0)
    if spreads.max() > _WORST_SPREAD:
        raise ValueError(
            f"{recording.path}: the length of {labels[spreads.argmax()]} is typically "
            f"{spreads.max():.0%} off, and a segment is rigid. Check the tracking, that x, y and z "
            "share one unit, and that both points are on one leg."
        )
