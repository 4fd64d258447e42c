"""Find the thorax's axes in a recording, by its points on the thorax and by the leg's poses.

A leg has the freedom to fit mirrored or swapped axes exactly. But its poses are then unlike those
of a fly that walks or grooms, as the shipped clips show them.
"""

from collections.abc import Mapping
from functools import cache
from itertools import permutations, product

import numpy as np

from flyleg_envs.files import asset
from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.clip_file import read_clip
from flyleg_envs.motion.readers.recording import Recording
from flyleg_envs.motion.retarget import alignment
from flyleg_envs.motion.retarget.keypoints import BODY_POINTS
from flyleg_envs.motion.retarget.leg_fit import Linkage
from flyleg_envs.motion.retarget.timeline import whole_rows
from flyleg_envs.motion.skeletons import PAPER_MODEL

MIRROR = np.diag([1, -1, 1])

_WORST_SHAPE, _FLATTEST = 0.41, 0.05  # as `misfit`, and the points' width over their length
# As `_oddness`. Other flies' walking, rest and grooming have up to 19°, and rubbing 33°.
_ODDEST_ASSUMED, _ODDEST_MEASURED = np.radians(18), np.radians(42)
_WORST_TURN = np.radians(10)  # of the thorax's points, from the axes that are assumed
_OPENSIM = ("forward,up,right", "TRC")
_KNOWN = {"clips": ("walk", "groom"), "library-train": ("spotlight-0-left", "tethered-7460-left")}
_SAMPLE = 100  # frames
_SQUARE_AXES = {
    ",".join(words): alignment.parse_axes(",".join(words))
    for signed in product(("forward", "back"), ("left", "right"), ("up", "down"))
    for words in permutations(signed)
}


def measure_axes(
    recording: Recording,
    segments: np.ndarray,
    side: np.ndarray,
    points: np.ndarray,
    body: Mapping[str, str],
    mirrored: bool | None,
) -> tuple[np.ndarray, str]:
    """From the points (rows, n, 3) that `body` names, here and in the file.

    `side` makes a left leg of the `segments`. `mirrored` is None if the axes may be of either hand.
    """
    names, whole = ", ".join(body.values()), whole_rows(points) & whole_rows(segments)
    if not whole.any():
        raise ValueError(f"{recording.path}: no frame has the leg and {names}. Pass --axes.")
    hands = [x @ alignment.thorax_axes(points[whole] @ x, list(body)) for x in (np.eye(3), MIRROR)]
    oddness = [_oddness(segments[whole] @ axes @ side) for axes in hands]
    hand = int(np.argmin(oddness))
    axes = hands[hand]
    shape = np.median((points[whole] - points[whole].mean(axis=1, keepdims=True)) @ axes, axis=0)
    length, width, _ = np.linalg.svd(shape, compute_uv=False)
    is_thorax = width > _FLATTEST * length and alignment.misfit(shape, list(body)) < _WORST_SHAPE
    if not is_thorax or oddness[hand] > _ODDEST_MEASURED:
        cause = "make the leg's poses no foreleg's" if is_thorax else "do not lie as they do"
        raise ValueError(
            f"{recording.path}: {names} {cause} on a fly's thorax. Name the right keypoints with "
            "--map, or give the axes with --axes."
        )
    if mirrored is not None and mirrored != hand:
        raise ValueError(
            f"{recording.path}: the fly is a mirror image, so either the axes are not "
            f"{'left' if mirrored else 'right'}-handed or left and right are swapped in the names. "
            f"{'Leave out' if mirrored else 'Pass'} --axes {alignment.LEFT_HANDED}, and if it is "
            "the names, take the other --leg too."
        )
    how = f"from {names}{', as left-handed' if hand else ''}"
    if axes.ndim == 2:
        return axes, f"measured {how}"
    by_frame = np.full((len(points), 3, 3), np.nan)
    by_frame[whole] = axes
    return by_frame, f"measured in each frame {how}"


def assume_axes(
    recording: Recording,
    segments: np.ndarray,
    side: np.ndarray,
    body: Mapping[str, np.ndarray],
    mirrored: bool | None,
) -> tuple[np.ndarray, str]:
    """The format's customary axes, if no other order or sign makes the leg more like a fly's."""
    places = np.array([np.nanmedian(track, axis=0) for track in body.values()])
    sample = _sample(segments)
    allowed = {
        words: _oddness(sample @ axes @ side)
        for words, axes in _SQUARE_AXES.items()
        if len(body) < 2 or alignment.misfit(places @ axes, list(body)) < _WORST_TURN
    }
    best = min(allowed, key=allowed.__getitem__, default="")
    is_likely = allowed.get(best, np.inf) < _ODDEST_ASSUMED
    is_customary = best == "forward,left,up" or (best, recording.format) == _OPENSIM
    if is_likely and is_customary and not mirrored:
        return _SQUARE_AXES[best], f"assumed to be {best}; no keypoints show the thorax"
    hint = f"The leg would fit --axes {best}. " if is_likely else ""
    raise ValueError(
        f"{recording.path}: the axes are unclear. It has too few keypoints on the thorax to show "
        f"them, and the leg's poses do not single out x forward, y left and z up. {hint}Say where "
        "x, y and z point with --axes, check --leg, or --map three thorax points from "
        f"{', '.join(BODY_POINTS)}."
    )


def _oddness(segments: np.ndarray) -> float:
    """The typical angle in rad between a left leg's segments and the nearest known pose's."""
    cosines = _directions(_sample(segments)) @ _known_poses().T / 3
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
