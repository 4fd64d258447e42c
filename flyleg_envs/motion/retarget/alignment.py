"""Find the thorax's axes in a recording (x forward, y left, z up), by its points and its leg.

A leg has the freedom to fit mirrored or swapped axes exactly. But its poses are then unlike those
of a fly that walks or grooms, as the shipped clips show them.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations, permutations, product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import uniform_filter1d

from flyleg_envs.files import asset
from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.clip_file import read_clip
from flyleg_envs.motion.retarget.keypoints import BODY_POINTS
from flyleg_envs.motion.retarget.leg_fit import Linkage
from flyleg_envs.motion.retarget.timeline import Rows, whole_rows
from flyleg_envs.motion.skeletons import PAPER_MODEL
from flyleg_envs.tables import cells

Point = tuple[float, float, float]


def _pairs(**left: Point) -> dict[str, Point]:
    """The first joints of the left legs, and their mirror images, named as in BODY_POINTS."""
    return {
        f"{side}{pair}_thorax_coxa": (x, sign * y, z)
        for pair, (x, y, z) in left.items()
        for side, sign in (("L", 1), ("R", -1))
    }


# BODY_POINTS in mm from midway between the forelegs. The legs' joints are those of FlyMimic's
# model on the left, mirrored, and the neck is where SeqIKPy's template has it.
_THORAX = _pairs(F=(0, 0.1995, 0), M=(-0.3949, 0.1286, -0.2549), H=(-0.6217, 0.09065, -0.2713))
_THORAX["neck"] = (0.2, 0, 0.23)
# The same points where SeqIKPy and df3dPostProcessing put them, for walking and for grooming. They
# move each leg on its own, so these points no longer tell how the fly's thorax lay. The walking
# template is 16° steeper than the model's thorax, and its own axes are those of the `walk` clip.
_WALKING = _pairs(F=(0.35, 0.27, 0.4), M=(0, 0.125, 0), H=(-0.215, 0.087, -0.073))
_GROOMING = _pairs(F=(0.33, 0.17, 1.07))
_ON_TEMPLATE = 0.04  # mm
_LIKE_TEMPLATE = 0.03  # as `_misfit`, which is 0.2 for the model's thorax
_NARROWEST = 0.12  # mm. Points nearer to one line than this, like one side's legs, fix no frame.
_MOVING = 6.0  # The thorax moves if its points stray this many times more than their shape does.
_AVERAGED = 15  # frames, over which jitter is averaged before that is judged
_WORST_SHAPE, _FLATTEST = 0.41, 0.05  # as `_misfit`, and the points' width over their length
# As `_oddness`. Other flies' walking, rest and grooming have up to 19°, and rubbing 33°.
_ODDEST_ASSUMED, _ODDEST_MEASURED = np.radians(18), np.radians(42)
_WORST_TURN = np.radians(10)  # of the thorax's points, from the axes that are assumed
_OPENSIM = ("forward,up,right", "TRC")
_KNOWN = {"clips": ("walk", "groom"), "library-train": ("spotlight-0-left", "tethered-7460-left")}
_SAMPLE = 100  # frames
LEFT_HANDED = "left-handed"
MIRROR = np.diag([1, -1, 1])
AS_LEFT = {"left": np.eye(3), "right": MIRROR}  # what makes a left leg of each side's
_DIRECTIONS = {
    "forward": (1, 0, 0),
    "back": (-1, 0, 0),
    "backward": (-1, 0, 0),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
    "up": (0, 0, 1),
    "down": (0, 0, -1),
}
_SQUARE_AXES = {
    ",".join(words): np.array([_DIRECTIONS[word] for word in words])
    for signed in product(("forward", "back"), ("left", "right"), ("up", "down"))
    for words in permutations(signed)
}


def parse_axes(axes: str | ArrayLike) -> np.ndarray:
    """Rows that say where the file's x, y and z point, from three words or nine numbers."""
    rows: Any = axes
    if isinstance(axes, str):
        words, numbers = cells.words(axes), axes.replace(",", " ").split()
        rows = [_DIRECTIONS[x] for x in words] if set(words) <= set(_DIRECTIONS) else numbers
    with suppress(ValueError, TypeError):
        matrix = np.array(rows, dtype=float).reshape(3, 3)
        if np.allclose(matrix @ matrix.T, np.eye(3), atol=0.02):
            left, _, right = np.linalg.svd(matrix)
            return left @ right
    raise ValueError(
        f"The axes are {axes!r}. Say where the file's x, y and z point on the fly, with one each "
        "of forward or back, left or right, and up or down, as in 'forward,left,up'; or give "
        "three perpendicular unit vectors as nine numbers. To measure mirrored axes on the "
        f"thorax, give {LEFT_HANDED}."
    )


def fixes_a_frame(names: Sequence[str]) -> bool:
    """Whether those of BODY_POINTS are enough to tell how the thorax lies."""
    return len(names) > 2 and np.linalg.svd(_template(names), compute_uv=False)[1] > _NARROWEST


def is_on_template(body: Mapping[str, np.ndarray]) -> bool:
    """Whether the legs' first joints, each (frames, 3), stay where a template has them."""
    places = {name: np.nanmedian(track, axis=0) for name, track in body.items()}
    for template in (_WALKING, _GROOMING):
        apart = [np.linalg.norm(places[x] - template[x]) for x in template if x in places]
        if apart and (np.median(apart) < _ON_TEMPLATE or min(apart[:2]) < 1e-5):
            return True
    return False


def measure_axes(
    rows: Rows, leg: np.ndarray, points: np.ndarray, body: Mapping[str, str], mirrored: bool | None
) -> tuple[np.ndarray, str]:
    """From the points (rows, n, 3) that `body` names, here and in the file, and a leg's segments.

    `mirrored` is None if the axes may be of either hand.
    """
    path = rows.recording.path
    names = ", ".join(body.values())
    if not (whole := whole_rows(points) & whole_rows(leg)).any():
        raise ValueError(f"{path}: no frame has the leg and {names}. Pass --axes.")
    hands = [x @ _thorax_axes(points[whole] @ x, list(body)) for x in (np.eye(3), MIRROR)]
    oddness = [_oddness(leg[whole] @ axes, rows.options.leg) for axes in hands]
    hand = int(np.argmin(oddness))
    axes = hands[hand]
    shape = np.median((points[whole] - points[whole].mean(axis=1, keepdims=True)) @ axes, axis=0)
    length, width, _ = np.linalg.svd(shape, compute_uv=False)
    is_thorax = width > _FLATTEST * length and _misfit(shape, list(body)) < _WORST_SHAPE
    if not is_thorax or oddness[hand] > _ODDEST_MEASURED:
        cause = "make the leg's poses no foreleg's" if is_thorax else "do not lie as they do"
        raise ValueError(
            f"{path}: {names} {cause} on a fly's thorax. Name the right keypoints with --map, or "
            "give the axes with --axes."
        )
    if mirrored is not None and mirrored != hand:
        raise ValueError(
            f"{path}: the fly is a mirror image, so either the axes are not "
            f"{'left' if mirrored else 'right'}-handed or left and right are swapped in the names. "
            f"{'Leave out' if mirrored else 'Pass'} --axes {LEFT_HANDED}, and if it is the names, "
            "take the other --leg too."
        )
    how = f"from {names}{', as left-handed' if hand else ''}"
    if axes.ndim == 2:
        return axes, f"measured {how}"
    by_frame = np.full((len(points), 3, 3), np.nan)
    by_frame[whole] = axes
    return by_frame, f"measured in each frame {how}"


def assume_axes(
    rows: Rows, leg: np.ndarray, body: Mapping[str, np.ndarray], mirrored: bool | None
) -> tuple[np.ndarray, str]:
    """The format's customary axes, if no other order or sign makes the leg more like a fly's."""
    places = np.array([np.nanmedian(track, axis=0) for track in body.values()])
    sample = _sample(leg)
    allowed = {
        words: _oddness(sample @ axes, rows.options.leg)
        for words, axes in _SQUARE_AXES.items()
        if len(body) < 2 or _misfit(places @ axes, list(body)) < _WORST_TURN
    }
    best = min(allowed, key=allowed.__getitem__, default="")
    is_likely = allowed.get(best, np.inf) < _ODDEST_ASSUMED
    is_customary = best == "forward,left,up" or (best, rows.recording.format) == _OPENSIM
    if is_likely and is_customary and not mirrored:
        return _SQUARE_AXES[best], f"assumed to be {best}; no keypoints show the thorax"
    hint = f"The leg would fit --axes {best}. " if is_likely else ""
    raise ValueError(
        f"{rows.recording.path}: the axes are unclear. It has too few keypoints on the thorax to "
        f"show them, and the leg's poses do not single out x forward, y left and z up. {hint}Say "
        "where x, y and z point with --axes, check --leg, or --map three thorax points from "
        f"{', '.join(BODY_POINTS)}."
    )


def _thorax_axes(body: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """The matrix that takes the file's row vectors to the thorax's, from points (frames, n, 3).

    It is (3, 3) for a tethered fly, whose points only jitter, and else (frames, 3, 3).
    """
    centred = body - body.mean(axis=1, keepdims=True)
    to_first = _rotation(centred, centred[0])
    shape = np.median(centred @ to_first, axis=0)
    to_shape = _rotation(centred, shape)
    goal = _template(names)
    legs = [i for i, name in enumerate(names) if name in _WALKING]
    # Perhaps the template, moved or rescaled. Any five of its points show it.
    for size in range(len(legs), 4, -1):
        for some in map(list, combinations(legs, size)):
            legs_named = [names[i] for i in some]
            turn = _rotation(shape[some], _template(legs_named, _WALKING))
            if _misfit(shape[some] @ turn, legs_named, _WALKING) < _LIKE_TEMPLATE:
                goal = shape @ turn
    still = np.median(centred, axis=0)
    strays, bends = (
        np.linalg.norm(uniform_filter1d(x, _AVERAGED, axis=0), axis=(1, 2))
        for x in (centred - still, centred @ to_shape - shape)
    )
    floor = np.median(bends) + 1e-4 * np.linalg.norm(shape)
    if (strays > _MOVING * np.maximum(bends, floor)).any():
        return to_shape @ _rotation(shape, goal)
    return _rotation(still, goal)


def _misfit(
    places: np.ndarray, names: Sequence[str], thorax: Mapping[str, Point] = _THORAX
) -> float:
    """The angle in rad between aligned points (n, 3) and a thorax's own, each as one vector."""
    shape, template = places - places.mean(axis=0), _template(names, thorax)
    size = np.linalg.norm(shape) * np.linalg.norm(template)
    return float(np.arccos(np.clip(np.sum(shape * template) / size, -1, 1))) if size else np.pi


def _template(names: Sequence[str], thorax: Mapping[str, Point] = _THORAX) -> np.ndarray:
    points = np.array([thorax[name] for name in names])
    return points - points.mean(axis=0)


def _rotation(points: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """Kabsch's rotation, for which `points @ rotation` is nearest to `goal`."""
    left, _, right = np.linalg.svd(points.swapaxes(-1, -2) @ goal)
    left[..., -1] *= np.linalg.det(left @ right)[..., None]
    return left @ right


def _oddness(segments: np.ndarray, side: str) -> float:
    """The typical angle in rad between a leg's segments and the nearest known pose's."""
    cosines = _directions(_sample(segments) @ AS_LEFT[side]) @ _known_poses().T / 3
    return float(np.arccos(cosines.max(axis=1).clip(-1, 1)).mean())


@cache
def _known_poses() -> np.ndarray:
    files = [asset(folder, f"{name}.csv") for folder, names in _KNOWN.items() for name in names]
    qpos = np.concatenate([read_clip(file).qpos for file in files])
    return _directions(Linkage.of(load_limb(PAPER_MODEL)).segments(qpos))


def _directions(segments: np.ndarray) -> np.ndarray:
    return (segments / np.linalg.norm(segments, axis=2, keepdims=True)).reshape(-1, 9)


def _sample(segments: np.ndarray) -> np.ndarray:
    """Some whole frames from all along the recording."""
    whole = segments[whole_rows(segments)]
    return whole[np.linspace(0, len(whole) - 1, min(_SAMPLE, len(whole))).astype(int)]
