"""Where the body of a six-legged fly goes, given its legs: the claws in stance stay put.

The body's height, pitch and roll put those claws on a level floor, and its speed and turning keep
them still. Each is a least-squares fit over a few frames, in which a claw counts less the more it
misses, so that one which is wrongly taken to stand does no harm.
"""

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.motion.skeletons import LEGS
from flyleg_envs.motion.stance import chance_of_footing, find_stance

_BLUR, _SWAY = 0.01, 0.004  # s: about a tenth of a step, and what keeps the body's sway within one
_BRIDGE, _BRIDGE_WEIGHT = 0.1, 0.01  # s, and the weight of a wider fit, for when few claws stand
_HEIGHT, _SLIP = 0.05, 5.0  # mm and mm/s, the misses at which a claw counts half
_BELT = 3.0  # mm/s, by which the pace of a path may differ from that of the feet
_ROUNDS = 8
_FEWEST = 2.0  # claws on the ground, on average. A tripod gait has three or more.


def body_path(limb: Limb, angles: np.ndarray, measured: np.ndarray | None = None) -> np.ndarray:
    """The thorax's position and quaternion (frames, 7) over a floor at z = 0.

    `angles` is (frames, 42), every 2 ms. The path starts above the origin, heading along x. A
    `measured` one, in any right-handed frame, is only moved and turned as a whole.
    """
    claws = _claws(limb, angles)
    stance = np.column_stack([find_stance(x, walks_forward=False) for x in claws.swapaxes(0, 1)])
    if stance.sum(axis=1).mean() < _FEWEST:
        raise ValueError(
            f"On average only {stance.sum(axis=1).mean():.1f} claws are on the ground, so the "
            "floor cannot be found. Give a stretch in which the fly stands or walks."
        )
    if measured is None:
        position, turn = _from_feet(claws, stance, _BLUR)
    else:
        position, turn = _levelled(claws, stance, measured)
    position[:, 2] += limb.model.geom(f"{LEGS[0]}_claw").size[0]
    return from_origin(_joined(position, turn))


def swaying_path(limb: Limb, angles: np.ndarray, noise: float) -> np.ndarray:
    """As `body_path`, with the sway that shows when each claw takes its load. `noise` is in mm."""
    claws = _claws(limb, angles)
    as_left = np.where([False, True, False], abs(claws), claws)
    chances = np.column_stack([chance_of_footing(x, noise) for x in as_left.swapaxes(0, 1)])
    return _joined(*_from_feet(claws, chances**2, _SWAY))


def keeps_pace(measured: np.ndarray, walked: np.ndarray) -> bool:
    """Whether two paths go forward alike. They do not on a treadmill, or if the camera moves."""

    def pace(path: np.ndarray) -> float:
        forward = Rotation.from_quat(path[1:, 3:], scalar_first=True).apply([1, 0, 0])
        return np.sum(np.diff(path[:, :3], axis=0) * forward, axis=1).mean() / CONTROL_DT

    return abs(pace(measured) - pace(walked)) < _BELT


def from_origin(path: np.ndarray) -> np.ndarray:
    """A path (frames, 7), moved along the floor to start above the origin, heading along x."""
    turn = Rotation.from_quat(path[:, 3:], scalar_first=True)
    x, y, _ = turn[0].apply([1, 0, 0])
    back = Rotation.from_rotvec([0, 0, -np.arctan2(y, x)])
    return _joined(back.apply(path[:, :3] - path[0, :3] * (1, 1, 0)), back * turn)


def poses_of(frames: np.ndarray) -> np.ndarray:
    """A path (frames, 7), from positions and three axes (frames, 4, 3) that need not be exact."""
    left, _, right = np.linalg.svd(frames[:, 1:])
    left[..., -1] *= np.linalg.det(left @ right)[:, None]
    return _joined(frames[:, 0], Rotation.from_matrix(left @ right).inv())


def _claws(limb: Limb, angles: np.ndarray) -> np.ndarray:
    """(frames, legs, 3), in the thorax's frame."""
    at_origin = np.tile([0, 0, 0, 1, 0, 0, 0], (len(angles), 1))
    tips = [limb.landmarks.index(f"{leg}_claw") for leg in LEGS]
    return limb.forward_kinematics(np.hstack((at_origin, angles)))[:, tips]


def _joined(position: np.ndarray, turn: Rotation) -> np.ndarray:
    """Of the two quaternions of each rotation, take the one that follows on."""
    quaternions = turn.as_quat(scalar_first=True)
    flips = np.sum(quaternions * np.vstack(([1, 0, 0, 0], quaternions[:-1])), axis=1) < 0
    quaternions[np.cumsum(flips) % 2 == 1] *= -1
    return np.hstack((position, quaternions))


def _from_feet(claws: np.ndarray, stance: np.ndarray, blur: float) -> tuple[np.ndarray, Rotation]:
    # In the thorax's frame, the floor is z + a x + b y + c = 0.
    flat = np.insert(claws[..., :2], 2, 1, axis=2)
    plane, weights = _fit(flat[:, :, None], -claws[..., 2:], stance, _HEIGHT, blur, is_floor=True)
    a, b, c = plane.T
    tilt = Rotation.from_euler(
        "YX", np.column_stack((-np.arctan2(a, np.hypot(b, 1)), np.arctan(b)))
    )
    level = claws @ tilt.as_matrix().swapaxes(1, 2)
    # A claw at (x, y) that stands still moves back at (u - w y, v + w x).
    slopes = np.zeros((*stance.shape, 2, 3))
    slopes[..., :2] = np.eye(2)
    slopes[..., 2] = level[..., [1, 0]] * (-1, 1)
    moves = np.gradient(level[..., :2], CONTROL_DT, axis=0)
    speeds, _ = _fit(slopes, -moves, stance * weights, _SLIP, blur)
    yaw = cumulative_trapezoid(speeds[:, 2], dx=CONTROL_DT, initial=0)
    heading = Rotation.from_rotvec(np.outer(yaw, (0, 0, 1)))
    velocity = heading.apply(speeds * (1, 1, 0))
    position = cumulative_trapezoid(velocity, dx=CONTROL_DT, axis=0, initial=0)
    position[:, 2] = c / np.sqrt(a**2 + b**2 + 1)
    return position, heading * tilt


def _levelled(
    claws: np.ndarray, stance: np.ndarray, measured: np.ndarray
) -> tuple[np.ndarray, Rotation]:
    turn = Rotation.from_quat(measured[:, 3:], scalar_first=True)
    standing = (claws @ turn.as_matrix().swapaxes(1, 2) + measured[:, None, :3])[stance]
    middle = standing.mean(axis=0)
    normal = np.linalg.svd(standing - middle, full_matrices=False).Vh[-1]
    normal *= np.sign(turn.apply([0, 0, 1]).mean(axis=0) @ normal)
    level, _ = Rotation.align_vectors([0, 0, 1], normal)
    position = level.apply(measured[:, :3] - middle)
    position[:, 2] -= np.median((standing - middle) @ normal)
    return position, level * turn


def _fit(
    slopes: np.ndarray,
    goals: np.ndarray,
    trust: np.ndarray,
    miss: float,
    blur: float,
    is_floor: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Three unknowns a frame, for which `slopes` (frames, claws, n, 3) give the `goals`.

    Also how much each claw (frames, claws) counts in the end, which starts as `trust`. For the
    floor, any claw that is below it counts in full.
    """

    def pooled(values: np.ndarray) -> np.ndarray:
        near, wide = (gaussian_filter1d(values, x / CONTROL_DT, axis=0) for x in (blur, _BRIDGE))
        return near + _BRIDGE_WEIGHT * (wide + _BRIDGE_WEIGHT * values.mean(axis=0))

    weights = trust.astype(float)
    for _ in range(_ROUNDS):
        normal = pooled(np.einsum("fc,fcni,fcnj->fij", weights, slopes, slopes))
        right = pooled(np.einsum("fc,fcni,fcn->fi", weights, slopes, goals))
        unknowns = np.linalg.solve(normal + 1e-9 * np.eye(3), right[..., None])[..., 0]
        misses = np.einsum("fcni,fi->fcn", slopes, unknowns) - goals
        weights = trust / (1 + np.sum(misses**2, axis=2) / miss**2)
        if is_floor:
            weights[misses[..., 0] < 0] = 1
    return unknowns, weights
