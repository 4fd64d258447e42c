"""From a recording's keypoints to the segments of its legs in the thorax frame."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from flyleg_envs.motion.readers.recording import CLAW, DEEPFLY3D, LEG_POINTS, Recording
from flyleg_envs.motion.retarget import alignment
from flyleg_envs.motion.retarget.keypoints import FORELEGS, Keypoint, choose_keypoints
from flyleg_envs.motion.retarget.leg_axes import MIRROR, assume_axes, measure_axes
from flyleg_envs.motion.retarget.leg_fit import Linkage
from flyleg_envs.motion.retarget.options import Options
from flyleg_envs.motion.retarget.outliers import find_outliers, frozen, grain, lasting, repeated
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
# Hind legs and claws are tracked far worse, so their faults are sought at this share of their size.
# The shares leave Spotlight's recording of walking whole.
_REAR, _TIP = 0.5, 0.35
_TRAVEL = 1.0  # mm. A thorax that moves less is tethered, or the frame moves with it.
_ANIPOSE_AXES = [f"m_{row}{column}" for row in range(3) for column in range(3)]


def read_segments(recording: Recording, legs: Mapping[str, Linkage], options: Options) -> Measured:
    """The segments (rows, 3 × legs, 3), scaled to the model's lengths on average.

    `legs` is one foreleg, of which a right one is mirrored, or all six with the left foreleg first.
    """
    chosen = choose_keypoints(recording, list(legs), options.names, options.first_side)
    own, body = [point for leg in chosen.legs for point in leg], chosen.body
    wanted = [*own, *body.values(), *chosen.twins]
    points, rows, mirrored = _read_points(recording, wanted, options)
    points, opposite = np.hsplit(points, [len(own) + len(body)])
    names = [[point.name for point in leg] for leg in chosen.legs]
    labels = [
        [f"the {s} ({a} to {b})" for s, (a, b) in zip(SEGMENTS, pairwise(x), strict=True)]
        for x in names
    ]

    def between(points: np.ndarray) -> np.ndarray:
        return np.diff(points[:, : len(own)].reshape(len(points), len(legs), -1, 3), axis=2)

    vectors = between(points)
    vectors[~vectors.any(axis=3)] = np.nan
    typical = np.array(
        [
            _typical_lengths(recording, *each)
            for each in zip(vectors.swapaxes(0, 1), legs.values(), names, labels, strict=True)
        ]
    )
    if chosen.twins:
        _check_sides(recording, points[:, : len(LEG_POINTS)], opposite, names[0], chosen.twins)
    whole, lengths = whole_rows(vectors[:, 0]), np.array([leg.lengths for leg in legs.values()])
    vectors *= (lengths / typical)[..., None]
    scale = lengths.sum() / typical.sum()
    scaled = points * scale
    stuck = frozen(scaled)
    # Where most values repeat, each step of a pixel would stand out. Dither makes it plain noise.
    scaled += grain(scaled) * np.random.default_rng(0).uniform(-0.5, 0.5, scaled.shape)
    dithered = between(scaled) * (lengths / typical / scale)[..., None]
    dithered[np.isnan(vectors)] = np.nan
    outliers, jumps = np.zeros((2, len(points)), bool)
    for leg, held in enumerate(np.hsplit(stuck[:, : len(own)], len(legs))):
        share = 1 if list(legs)[leg] in FORELEGS.values() else _REAR
        wrong, leaps = _faults(share * dithered[:, leg], held, rows)
        vectors[wrong, leg] = np.nan  # all three, since either end of a segment may be wrong
        outliers, jumps = outliers | wrong, jumps | leaps
        if whole_rows(vectors[:, leg]).sum() < 2:
            raise ValueError(
                f"{recording.path}: {', '.join(names[leg])} jump about. Check the tracking."
            )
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
        axes, how = measure_axes(recording, vectors[:, 0], side, steady, theirs, mirrored)
        outliers, jumps = outliers | strays, jumps | (leaps & (axes.ndim == 3))
    else:
        axes, how = assume_axes(recording, vectors[:, 0], side, seen, mirrored)
    vectors = vectors.reshape(len(points), -1, 3)
    tarsi, warnings = np.full((len(points), len(legs), 3), np.nan), []
    found: dict[str, str] = {}
    for i, ((name, linkage), claw) in enumerate(zip(legs.items(), chosen.claws, strict=True)):
        prefix = f"{name}_" if len(legs) > 1 else ""
        found |= {prefix + ours: theirs for ours, theirs in zip(LEG_POINTS, names[i], strict=True)}
        if claw and linkage.tarsus:
            ends, length = [chosen.legs[i][-1], claw], float(np.linalg.norm(linkage.tarsus.claw))
            try:
                tarsi[:, i] = _read_tarsus(recording, ends, rows, options, length, scale)
                found[prefix + CLAW] = claw.name
            except ValueError as error:
                warnings.append(f"{claw.name} is left out, so its tarsus rests: {error}")
    path = None
    if len(legs) > 1:
        roots = points[:, : len(own) : len(LEG_POINTS)].mean(axis=1) * scale
        path = _path(np.where(outliers[:, None], np.nan, roots), axes, legs)
    facts = {
        "leg": options.leg if len(legs) == 1 else "all",
        "keypoints": found,
        "axes": how,
        "leg_length": float(typical[0].sum()),
    }
    return Measured(
        rows,
        vectors @ axes @ side,
        [label for leg in labels for label in leg],
        outliers | rows.marked,
        jumps,
        repeated(vectors),
        facts,
        tarsi @ axes @ side,
        path,
        warnings,
    )


def _read_tarsus(
    recording: Recording,
    ends: list[Keypoint],
    rows: Rows,
    options: Options,
    length: float,
    scale: float,
) -> np.ndarray:
    """Its direction (rows, 3). It is read apart, so that no fault of the claw touches the leg."""
    points, own, _ = _read_points(recording, ends, options)
    if not np.array_equal(own.frames, rows.frames):
        raise ValueError("its rows repeat where the leg's do not.")
    vectors = np.diff(points * scale, axis=1)
    vectors[~vectors.any(axis=2)] = np.nan
    if not len(sizes := np.linalg.norm(vectors[whole_rows(vectors)], axis=2)):
        raise ValueError("it has no values.")
    typical = np.median(sizes)
    spread = np.median(np.abs(sizes / typical - 1))
    if spread > _WORST_SPREAD or not 1 / _WORST_PROPORTION < typical / length < _WORST_PROPORTION:
        raise ValueError(
            f"it makes the tarsus {typical / length:.0%} as long as a fly's, and that length is "
            f"typically {spread:.0%} off. Check the tracking, or --map the right {CLAW}."
        )
    wrong, jumps = _faults(_TIP * vectors, frozen(points * scale), rows)
    vectors[wrong] = np.nan
    directions = vectors[:, 0] / np.linalg.norm(vectors, axis=2)
    if stays := lasting(directions, jumps, rows.fps):
        raise ValueError(f"it jumps after frame {rows.frames[stays[0]]}, and stays there.")
    return directions


def _path(middle: np.ndarray, axes: np.ndarray, legs: Mapping[str, Linkage]) -> np.ndarray | None:
    """As in `Measured`, from the middle of the legs' first joints, if the thorax travels."""
    turns = np.broadcast_to(axes, (len(middle), 3, 3))
    origin = middle - turns @ np.mean([leg.root for leg in legs.values()], axis=0)
    path = np.concatenate((origin[:, None], turns.swapaxes(1, 2)), axis=1)
    seen = whole_rows(path)
    if not seen.any() or np.linalg.norm(np.ptp(origin[seen], axis=0)) < _TRAVEL:
        return None
    path[~seen] = np.nan
    return path if np.linalg.det(turns[seen][0]) > 0 else path @ MIRROR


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


def _typical_lengths(
    recording: Recording, vectors: np.ndarray, leg: Linkage, names: list[str], labels: list[str]
) -> np.ndarray:
    """Of one leg's segments (rows, 3, 3), which must be rigid and in proportion."""
    if len(lengths := np.linalg.norm(vectors[whole_rows(vectors)], axis=2)) < 2:
        raise ValueError(
            f"{recording.path}: fewer than two frames have {', '.join(names)} at four different "
            "places. Choose another --map or --min-score."
        )
    typical = np.median(lengths, axis=0)
    shares, expected = typical / typical.sum(), leg.lengths / leg.lengths.sum()
    worst = np.abs(np.log(shares / expected)).argmax()
    if not 1 / _WORST_PROPORTION < shares[worst] / expected[worst] < _WORST_PROPORTION:
        raise ValueError(
            f"{recording.path}: {labels[worst]} is {shares[worst]:.0%} of the leg, where a "
            f"fly's is {expected[worst]:.0%}. Check that x, y and z share one unit, and name "
            "the right keypoints with --map."
        )
    spreads = np.median(np.abs(lengths / typical - 1), axis=0)
    if spreads.max() > _WORST_SPREAD:
        raise ValueError(
            f"{recording.path}: the length of {labels[spreads.argmax()]} is typically "
            f"{spreads.max():.0%} off, and a segment is rigid. Check the tracking, that x, y and z "
            "share one unit, and that both points are on one leg."
        )
    return typical
