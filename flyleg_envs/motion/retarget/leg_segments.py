"""From a recording's keypoints to the segments of its legs in the thorax frame."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from flyleg_envs.model.limb import Limb
from flyleg_envs.motion.readers.recording import DEEPFLY3D, POINTS, Recording
from flyleg_envs.motion.retarget import alignment, keypoints
from flyleg_envs.motion.retarget.gaps import Measured
from flyleg_envs.motion.retarget.keypoints import BODY_POINTS, FORELEGS, OPPOSITE, Keypoint
from flyleg_envs.motion.retarget.leg_fit import Linkage
from flyleg_envs.motion.retarget.options import Options
from flyleg_envs.motion.retarget.outliers import find_outliers, frozen, grain, lasting, repeated
from flyleg_envs.motion.retarget.timeline import Rows, column_medians, read_rows, whole_rows
from flyleg_envs.motion.skeletons import LEGS
from flyleg_envs.tables import cells

_SEGMENTS = ("coxa", "femur", "tibia")
_WORST_PROPORTION = 1.8  # a segment's share of the leg, over its share of the model's, or inverse
_WORST_SPREAD = 0.12  # of a segment's length, by which it is typically off
# Hind legs and claws are tracked far worse, so their faults are sought at this share of their size.
# The shares leave Spotlight's recording of walking whole.
_REAR, _TIP = 0.5, 0.35
_TRAVEL = 1.0  # mm. A thorax that moves less is tethered, or the frame moves with it.
_ANIPOSE_AXES = [f"m_{row}{column}" for row in range(3) for column in range(3)]


class _Leg:
    """One leg's keypoints, and the model's leg that is to follow them."""

    def __init__(self, name: str, linkage: Linkage, found: dict[str, Keypoint]) -> None:
        self.name = name
        self.linkage = linkage
        self.joints = keypoints.leg_points(found, name)
        self.claw = found.get(f"{name}_claw")
        self.theirs = [joint.name for joint in self.joints]
        ends = zip(_SEGMENTS, pairwise(self.theirs), strict=True)
        self.labels = [f"the {segment} ({upper} to {lower})" for segment, (upper, lower) in ends]


def read_segments(recording: Recording, limb: Limb, options: Options) -> Measured:
    """The segments (rows, 3 × legs, 3), scaled to the model's lengths on average.

    They are of one foreleg, of which a right one is mirrored, or of a fly's six legs.
    """
    if options.order:
        raise ValueError(f"{recording.path} holds keypoints. Leave out --order.")
    prefixes = {x.upper(): f"{x}_" for x in LEGS} if limb.is_free else {FORELEGS[options.leg]: ""}
    linkages = {name: Linkage.of(limb, prefix) for name, prefix in prefixes.items()}
    found = keypoints.choose_keypoints(recording, list(linkages), options)
    legs = [_Leg(name, linkage, found) for name, linkage in linkages.items()]
    own = [joint for leg in legs for joint in leg.joints]
    body = {name: found[name] for name in BODY_POINTS if name in found}
    twins = keypoints.leg_points(found, FORELEGS[OPPOSITE[options.leg]])
    rows, mirrored = _read_points(recording, [*own, *body.values(), *twins], options)
    points = rows.values[:, : len(own) + len(body)]

    def between(points: np.ndarray) -> np.ndarray:
        return np.diff(points[:, : len(own)].reshape(len(points), len(legs), -1, 3), axis=2)

    vectors = between(points)
    vectors[~vectors.any(axis=3)] = np.nan
    typical = np.array([_typical_lengths(rows, leg, vectors[:, i]) for i, leg in enumerate(legs)])
    if twins:
        _check_sides(rows, legs[0], twins)
    whole = whole_rows(vectors[:, 0])
    lengths = np.array([leg.linkage.lengths for leg in legs])
    vectors *= (lengths / typical)[..., None]
    scale = lengths.sum() / typical.sum()

    scaled = points * scale
    stuck = frozen(scaled)
    # Where most values repeat, each step of a pixel would stand out. Dither makes it plain noise.
    scaled += grain(scaled) * np.random.default_rng(0).uniform(-0.5, 0.5, scaled.shape)
    dithered = between(scaled) * (lengths / typical / scale)[..., None]
    dithered[np.isnan(vectors)] = np.nan
    outliers, jumps = np.zeros((2, len(points)), bool)
    for i, held in enumerate(np.hsplit(stuck[:, : len(own)], len(legs))):
        share = 1 if legs[i].name in FORELEGS.values() else _REAR
        wrong, leaps = _faults(share * dithered[:, i], held, rows)
        vectors[wrong, i] = np.nan  # all three, since either end of a segment may be wrong
        outliers, jumps = outliers | wrong, jumps | leaps
        if whole_rows(vectors[:, i]).sum() < 2:
            names = ", ".join(legs[i].theirs)
            raise ValueError(f"{recording.path}: {names} jump about. Check the tracking.")

    # A point that is mostly missing would leave few frames in which to see the thorax.
    tracks = dict(zip(body, points[:, len(own) :].swapaxes(0, 1), strict=True))
    seen = {name: x for name, x in tracks.items() if np.isfinite(x).mean() >= 0.8 * whole.mean()}
    if not alignment.fixes_a_frame(list(seen)):
        seen = {name: x for name, x in tracks.items() if np.isfinite(x).any()}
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
        axes, how = alignment.measure_axes(rows, vectors[:, 0], steady, theirs, mirrored)
        outliers, jumps = outliers | strays, jumps | (leaps & (axes.ndim == 3))
    else:
        axes, how = alignment.assume_axes(rows, vectors[:, 0], seen, mirrored)

    claws, warnings = np.full((len(points), len(legs), 3), np.nan), []
    used: dict[str, str] = {}
    for i, leg in enumerate(legs):
        prefix = prefixes[leg.name].upper()
        used |= {prefix + ours: name for ours, name in zip(POINTS, leg.theirs, strict=False)}
        if leg.claw and (tarsus := leg.linkage.tarsus):
            try:
                claws[:, i] = _read_tarsus(rows, [leg.joints[-1], leg.claw], tarsus.claw, scale)
                used[f"{prefix}claw"] = leg.claw.name
            except ValueError as error:
                warnings.append(f"{leg.claw.name} is left out, so its tarsus rests: {error}")
    roots = points[:, : len(own) : len(legs[0].joints)].mean(axis=1) * scale
    path = _path(np.where(outliers[:, None], np.nan, roots), axes, legs) if limb.is_free else None

    vectors = vectors.reshape(len(points), -1, 3)
    values, claws = (x @ axes @ alignment.AS_LEFT[options.leg] for x in (vectors, claws))
    labels = [label for leg in legs for label in leg.labels]
    outliers |= rows.marked
    repeats = repeated(vectors)
    taken = "all" if limb.is_free else options.leg
    facts = {"leg": taken, "keypoints": used, "axes": how, "leg_length": float(typical[0].sum())}
    return Measured(
        rows, limb, values, labels, outliers, jumps, repeats, claws, path, facts, warnings, linkages
    )


def _read_tarsus(rows: Rows, ends: list[Keypoint], tarsus: np.ndarray, scale: float) -> np.ndarray:
    """Its direction (rows, 3). It is read apart, so that no fault of the claw touches the leg."""
    own, _ = _read_points(rows.recording, ends, rows.options)
    if not np.array_equal(own.frames, rows.frames):
        raise ValueError("its rows repeat where the leg's do not.")
    vectors = np.diff(own.values * scale, axis=1)
    vectors[~vectors.any(axis=2)] = np.nan
    if not len(sizes := np.linalg.norm(vectors[whole_rows(vectors)], axis=2)):
        raise ValueError("it has no values.")
    proportion = np.median(sizes) / np.linalg.norm(tarsus)
    spread = np.median(np.abs(sizes / np.median(sizes) - 1))
    if spread > _WORST_SPREAD or not 1 / _WORST_PROPORTION < proportion < _WORST_PROPORTION:
        raise ValueError(
            f"it makes the tarsus {proportion:.0%} as long as a fly's, and that length is "
            f"typically {spread:.0%} off. Check the tracking, or --map the right claw."
        )
    wrong, jumps = _faults(_TIP * vectors, frozen(own.values * scale), rows)
    vectors[wrong] = np.nan
    directions = vectors[:, 0] / np.linalg.norm(vectors, axis=2)
    if stays := lasting(directions, jumps, rows.fps):
        raise ValueError(f"it jumps after frame {rows.frames[stays[0]]}, and stays there.")
    return directions


def _path(middle: np.ndarray, axes: np.ndarray, legs: list[_Leg]) -> np.ndarray | None:
    """As in `Measured`, from the middle of the legs' first joints, if the thorax travels."""
    turns = np.broadcast_to(axes, (len(middle), 3, 3))
    origin = middle - turns @ np.mean([leg.linkage.root for leg in legs], axis=0)
    path = np.concatenate((origin[:, None], turns.swapaxes(1, 2)), axis=1)
    seen = whole_rows(path)
    if not seen.any() or np.linalg.norm(np.ptp(origin[seen], axis=0)) < _TRAVEL:
        return None
    path[~seen] = np.nan
    return path if np.linalg.det(turns[seen][0]) > 0 else path @ alignment.MIRROR


def _faults(vectors: np.ndarray, stuck: np.ndarray, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """The rows in which any of these rigid vectors is an outlier, and those before a jump."""
    skipped = np.asarray(stuck.any(axis=1))
    vectors = np.where(skipped[:, None, None], np.nan, vectors)
    outliers, jumps = find_outliers(vectors, rows.time, rows.fps, rigid=True)
    return skipped | outliers.any(axis=1), np.asarray(jumps.any(axis=1))


def _read_points(
    recording: Recording, wanted: list[Keypoint], options: Options
) -> tuple[Rows, bool | None]:
    """Rows of positions (rows, keypoints, 3), NaN where the tracker had none or doubted it.

    Also whether their axes are left-handed, or None if the format's may be of either hand.
    """
    columns = [column for point in wanted for column in point.columns]
    scored = {i: x.score for i, x in enumerate(wanted) if options.min_score and x.score is not None}
    if options.min_score and not scored:
        raise ValueError(f"{recording.path} has no scores or likelihoods. Leave out --min-score.")
    have = ["_".join(cells.words(name)) for name in recording.columns]
    basis = [have.index(name) for name in _ANIPOSE_AXES if name in have]
    rows = read_rows(recording, [*columns, *scored.values(), *basis], options)
    coordinates, scores, axes = np.hsplit(rows.values, [len(columns), len(columns) + len(scored)])
    points = coordinates.reshape(-1, len(wanted), 3).copy()
    missing = np.isnan(points).any(axis=2)
    missing[:, list(scored)] |= ~(scores >= options.min_score)
    # Some programs write a lost point as zeros. But a frame's origin is at zero all along.
    zero = ~points.any(axis=2)
    missing |= zero & (zero.mean(axis=0) < 0.5)
    points[missing] = np.nan
    if len(basis) < len(_ANIPOSE_AXES):
        return replace(rows, values=points), None if recording.format == DEEPFLY3D else False
    # Anipose saves `points @ M.T - center`. Put the nearest perpendicular axes in place of M.
    matrix = column_medians(axes, empty=0).reshape(3, 3)
    left, stretches, _ = np.linalg.svd(matrix)
    if np.ptp(stretches) >= 1e-4 and stretches[-1] >= 1e-3:
        points = points @ (left / stretches) @ left.T
    return replace(rows, values=points), bool(np.linalg.det(matrix) < 0)


def _check_sides(rows: Rows, leg: _Leg, twins: list[Keypoint]) -> None:
    """Refuse a segment that would be shorter and far more rigid if it ended on the other leg."""
    own, other = rows.values[:, : len(leg.joints)], rows.values[:, -len(twins) :]
    lengths = np.hstack([np.linalg.norm(x[:, 1:] - own[:, :-1], axis=2) for x in (own, other)])
    typical = column_medians(lengths, empty=np.inf)
    spread, crossed_spread = np.split(column_medians(np.abs(lengths - typical), empty=np.inf), 2)
    length, crossed = np.split(typical, 2)
    if (swapped := (crossed < length) & (spread > 3 * crossed_spread + 1e-3 * length)).any():
        upper = int(swapped.argmax())
        raise ValueError(
            f"{rows.recording.path}: {leg.theirs[upper]} keeps its distance from "
            f"{twins[upper + 1].name}, and not from {leg.theirs[upper + 1]}, so left and right are "
            "swapped. Rename them."
        )


def _typical_lengths(rows: Rows, leg: _Leg, vectors: np.ndarray) -> np.ndarray:
    """Of one leg's segments (rows, 3, 3), which must be rigid and in proportion."""
    path = rows.recording.path
    if len(lengths := np.linalg.norm(vectors[whole_rows(vectors)], axis=2)) < 2:
        raise ValueError(
            f"{path}: fewer than two frames have {', '.join(leg.theirs)} at four different "
            "places. Choose another --map or --min-score."
        )
    typical = np.median(lengths, axis=0)
    shares, expected = typical / typical.sum(), leg.linkage.lengths / leg.linkage.lengths.sum()
    worst = np.abs(np.log(shares / expected)).argmax()
    if not 1 / _WORST_PROPORTION < shares[worst] / expected[worst] < _WORST_PROPORTION:
        raise ValueError(
            f"{path}: {leg.labels[worst]} is {shares[worst]:.0%} of the leg, where a "
            f"fly's is {expected[worst]:.0%}. Check that x, y and z share one unit, and name "
            "the right keypoints with --map."
        )
    spreads = np.median(np.abs(lengths / typical - 1), axis=0)
    if spreads.max() > _WORST_SPREAD:
        raise ValueError(
            f"{path}: the length of {leg.labels[spreads.argmax()]} is typically "
            f"{spreads.max():.0%} off, and a segment is rigid. Check the tracking, that x, y and z "
            "share one unit, and that both points are on one leg."
        )
    return typical
