"""Turn a recording's axes into the thorax's: x forward, y left and z up."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import uniform_filter1d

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
_LIKE_TEMPLATE = 0.03  # as `misfit`, which is 0.2 for the model's thorax
_NARROWEST = 0.12  # mm. Points nearer to one line than this, like one side's legs, fix no frame.
_MOVING = 6.0  # The thorax moves if its points stray this many times more than their shape does.
_AVERAGED = 15  # frames, over which jitter is averaged before that is judged
LEFT_HANDED = "left-handed"
_DIRECTIONS = {
    "forward": (1, 0, 0),
    "back": (-1, 0, 0),
    "backward": (-1, 0, 0),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
    "up": (0, 0, 1),
    "down": (0, 0, -1),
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


def thorax_axes(body: np.ndarray, names: Sequence[str]) -> np.ndarray:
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
            if misfit(shape[some] @ turn, legs_named, _WALKING) < _LIKE_TEMPLATE:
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


def misfit(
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
