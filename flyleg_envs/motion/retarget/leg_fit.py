"""Fit a leg's angles to the positions of three joints, inside the joint ranges.

Three joints at fixed distances settle six angles, and fewer near gimbal lock or with a straight
knee. The paper's skeleton has seven above the tarsus. So all frames are fitted together, by
Gauss–Newton steps on

    Σ |position error|² + centring · (|u|² + |settling time · du/dt|²)
                        + |miss · steadying time · dq/dt|²,

where u is each angle's distance from the middle of its range, in half ranges. For a model with
`relaxed_imports`, |u|² goes with the energy of the joints' springs instead. The second term is
too weak to move a joint by a micrometre. It picks one solution, and keeps to it over time.
The third does the same for poses out of reach, where far-apart angles can miss by about as much.
Its `miss` is the error that a first fit, without that term, leaves at and around each frame.

Where a leg is nearly folded or straight, a roll hardly moves it and noise would spin that joint,
so NeuroMechFly's skeleton gets that term there too. Its tarsus is fitted afterwards, so that the
claw cannot move the other angles.
"""

from collections.abc import Callable
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import maximum_filter1d

from flyleg_envs.model.limb import Limb
from flyleg_envs.model.mjcf import RELAXED_IMPORTS
from flyleg_envs.motion.skeletons import COXA, FORELEG_JOINTS, PAPER_JOINTS, TARSUS

_CENTRING = 3e-6  # mm²
_SETTLING_TIME = 0.02  # s
_STEADYING_TIME = 0.015  # s
_OUT_OF_REACH = 0.02  # mm
_SHORT_LEVER = 0.11  # mm. What a roll's lever lacks of this counts as a miss.
_ASTRAY = 0.5  # the cosine of a claw's angle from the tarsus, below which it shows no pitch

# For each skeleton, the landmarks at the end of the tibia and, if the tarsus has a joint, its own.
_ENDS: dict[tuple[str, ...], tuple[str, ...]] = {
    PAPER_JOINTS: ("tarsus1",),
    FORELEG_JOINTS: ("tarsus", "claw"),
}
_WINDOW, _LOOK_AHEAD = 1000, 100  # frames
_MOST_STEPS = 40
_CONVERGED = 1e-4  # rad
_LEAST_DAMPING = 0.15  # mm, times the error


@dataclass(frozen=True, eq=False)
class Tarsus:
    """A tarsus that has a joint, in the frame of its `Linkage`."""

    axis: np.ndarray  # (3,)
    claw: np.ndarray  # (3,), mm from the joint
    range: np.ndarray  # (2,), rad
    rest: float  # rad

    def fit(self, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The angles in its range at which it points most nearly along these (frames, 3).

        Also where it cannot come near. There they would flip from end to end, and are interpolated.
        """
        cosine, sine = self._plane() @ directions.T / np.linalg.norm(self.claw)
        start, frames = self.range.mean() - np.pi, np.arange(len(directions))
        angles = ((np.arctan2(sine, cosine) - start) % (2 * np.pi) + start).clip(*self.range)
        near = cosine * np.cos(angles) + sine * np.sin(angles) > _ASTRAY
        return np.interp(frames, frames[near], angles[near]) if near.any() else angles, ~near

    def miss(self, angles: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """How far in mm the claw is, at these angles, from where these unit vectors put it."""
        reached = self.claw + np.column_stack((np.cos(angles) - 1, np.sin(angles))) @ self._plane()
        return np.linalg.norm(reached - directions * np.linalg.norm(self.claw), axis=1)

    def _plane(self) -> np.ndarray:
        onward = np.cross(self.axis, self.claw)
        return np.array([np.cross(onward, self.axis), onward])


@dataclass(frozen=True, eq=False)
class Linkage:
    """A model's leg with every angle zero, in mm from the thorax–coxa joint."""

    points: np.ndarray  # (3, 3): the coxa–trochanter, femur–tibia and tibia–tarsus joints
    root: np.ndarray  # (3,): the thorax–coxa joint, from the origin of the landmarks
    tarsus: Tarsus | None
    # The rest are of the joints above the tarsus, which are six or seven.
    axes: np.ndarray  # (joints, 3)
    anchors: np.ndarray  # (joints, 3)
    ranges: np.ndarray  # (joints, 2), rad
    rest: np.ndarray  # (joints,), where u is 0
    stiffness: np.ndarray  # (joints,), |u|² for 1 rad from there

    @classmethod
    def of(cls, limb: Limb, prefix: str = "") -> "Linkage":
        """The leg whose names start with `prefix`."""
        # Counted from the end, since a free body's entries come first in the model's arrays.
        own = [i for i in range(-len(limb.joints), 0) if limb.joints[i].startswith(prefix)]
        joints = tuple(limb.joints[i].removeprefix(prefix) for i in own)
        ends = [prefix + name for name in _ENDS.get(joints, ())]
        if not ends or not set(ends) <= set(limb.landmarks.names):
            kinds = (f"{', '.join(x)} and the landmarks {', '.join(y)}" for x, y in _ENDS.items())
            raise ValueError(
                f"Keypoints can be fitted only to a model with the joints {', or '.join(kinds)}. "
                "For another model, import joint angles."
            )
        model, data = limb.model, mujoco.MjData(limb.model)
        data.qpos[:] = 0
        mujoco.mj_kinematics(model, data)
        frame, root = limb.landmarks.axes, data.xanchor[own[0]]
        axes, anchors = data.xaxis[own] @ frame, (data.xanchor[own] - root) @ frame
        ranges, rest = joint_ranges(limb)[own], model.qpos_spring[own]
        sites = [limb.landmarks.sites[limb.landmarks.index(name)] for name in ends]
        end, *claw = ((data.site_xpos[site] - root) @ frame for site in sites)
        points = np.array([anchors[len(COXA)], anchors[joints.index("tibia_pitch")], end])
        tarsus = Tarsus(axes[-1], claw[0] - end, ranges[-1], rest[-1]) if claw else None
        is_relaxed = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_NUMERIC, RELAXED_IMPORTS) >= 0
        if is_relaxed and (stiffness := model.jnt_stiffness[own]).all():
            stiffness = stiffness / stiffness.max()
        else:
            rest, stiffness = ranges.mean(axis=1), (2 / np.ptp(ranges, axis=1)) ** 2
        upper = [name != TARSUS for name in joints]
        arrays = (x[upper] for x in (axes, anchors, ranges, rest, stiffness))
        return cls(points, root - limb.landmarks.origin, tarsus, *arrays)

    @property
    def lengths(self) -> np.ndarray:
        """Of the coxa, the femur with its trochanter, and the tibia, in mm."""
        return np.linalg.norm(np.diff(self.points, axis=0, prepend=0), axis=1)

    def retarget(self, segments: np.ndarray) -> np.ndarray:
        """Where the three joints lie if the model's segments point as these (frames, 3, 3) do."""
        directions = segments / np.linalg.norm(segments, axis=-1, keepdims=True)
        return np.cumsum(directions * self.lengths[:, None], axis=-2)

    def segments(self, qpos: np.ndarray) -> np.ndarray:
        """The coxa, femur and tibia in these poses, as vectors (frames, 3, 3)."""
        return np.diff(self.locate(qpos)[0], axis=1, prepend=0)

    def with_resting_tarsus(self, qpos: np.ndarray) -> np.ndarray:
        """All seven angles, from those above the tarsus."""
        return np.insert(qpos, len(self.axes), self.tarsus.rest, axis=1) if self.tarsus else qpos

    def locate(self, qpos: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The joints' positions (frames, 3, 3), and their derivatives (frames, joints, 3, 3)."""
        above = len(COXA), len(self.axes) - 1, len(self.axes)  # how many joints move each point
        turns, shift = self.turns(qpos), np.zeros((len(qpos), 3))
        axes, anchors = [], []
        points: list[np.ndarray] = []
        for joint, (axis, anchor) in enumerate(zip(self.axes, self.anchors, strict=True)):
            axes.append(turns[joint] @ axis)
            anchors.append(turns[joint] @ anchor + shift)
            shift = anchors[-1] - turns[joint + 1] @ anchor
            if joint + 1 in above:
                points.append(turns[joint + 1] @ self.points[len(points)] + shift)
        positions = np.stack(points, axis=1)
        arms = positions[:, None] - np.stack(anchors, axis=1)[:, :, None]
        moves = np.arange(len(self.axes))[:, None] < above
        return positions, np.cross(np.stack(axes, axis=1)[:, :, None], arms) * moves[..., None]

    def turns(self, qpos: np.ndarray) -> list[np.ndarray]:
        """The rotation (frames, 3, 3) of what lies above each joint, and last of the tibia."""
        turns = [np.broadcast_to(np.eye(3), (len(qpos), 3, 3))]
        for joint, axis in enumerate(self.axes):
            cross, angle = np.cross(np.eye(3), axis), qpos[:, joint, None, None]
            own = np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)
            turns.append(turns[-1] @ own)
        return turns


def joint_ranges(limb: Limb) -> np.ndarray:
    """Each joint's range (joints, 2), enforced or not. One without a range gets a whole turn."""
    ranges = limb.model.jnt_range[limb.hinges]
    return np.where(ranges[:, :1] < ranges[:, 1:], ranges, (-np.pi, np.pi))


def fit_angles(
    leg: Linkage,
    targets: np.ndarray,
    fps: float,
    update: Callable[..., None] = lambda done: None,
    frames: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The angles above the tarsus for `targets` (frames, 3, 3), and the positions they reach.

    It goes window by window, each starting from the last frame of the one before, so that time
    and memory grow only in step with the length. The windows lie alike whichever consecutive
    `frames` are asked for.
    """
    frames = np.arange(len(targets)) if frames is None else frames
    first = frames[0] - frames[0] % _WINDOW
    before = None
    if first:
        lead_in = targets[first - _LOOK_AHEAD : first + _LOOK_AHEAD]
        before = _fit_window(leg, lead_in, fps, None)[_LOOK_AHEAD - 1]
    qpos, reached = [], []
    for start in range(first, frames[-1] + 1, _WINDOW):
        window = targets[start : start + _WINDOW + _LOOK_AHEAD]
        qpos.append(_fit_window(leg, window, fps, before)[:_WINDOW])
        reached.append(leg.locate(qpos[-1])[0])
        before = qpos[-1][-1]
        update(min(start + _WINDOW - frames[0], len(frames)))
    return np.concatenate(qpos)[frames - first], np.concatenate(reached)[frames - first]


def _fit_window(
    leg: Linkage, targets: np.ndarray, fps: float, before: np.ndarray | None
) -> np.ndarray:
    qpos = np.tile(leg.ranges.mean(axis=1), (len(targets), 1))
    qpos = _descend(leg, targets, qpos, before, fps, np.zeros(len(targets)))
    miss = np.linalg.norm(leg.locate(qpos)[0] - targets, axis=(1, 2))
    if leg.tarsus:
        segments = np.diff(targets, axis=1, prepend=0)
        levers = np.linalg.norm(np.cross(segments[:, :-1], segments[:, 1:]), axis=2)
        miss += (_SHORT_LEVER - (levers / leg.lengths[:-1]).min(axis=1)).clip(0)
    if not fps or miss.max() < _OUT_OF_REACH:
        return qpos
    nearby = maximum_filter1d(miss, 2 * round(_SETTLING_TIME * fps) + 1)
    return _descend(leg, targets, qpos, before, fps, nearby)


def _descend(
    leg: Linkage,
    targets: np.ndarray,
    qpos: np.ndarray,
    before: np.ndarray | None,
    fps: float,
    first_miss: np.ndarray,
) -> np.ndarray:
    lower, upper = leg.ranges.T
    middle, centring = leg.rest, _CENTRING * leg.stiffness
    springs = np.zeros((len(qpos) + 1, len(middle)))  # each ties a frame to the one before it
    springs[:-1] = centring * _SETTLING_TIME**2 + (first_miss[:, None] * _STEADYING_TIME) ** 2
    if before is None:
        springs[0] = 0
    springs *= fps**2
    moved, caution = np.zeros_like(qpos), np.ones((len(qpos), 1))
    for _ in range(_MOST_STEPS):
        positions, jacobian = leg.locate(qpos)
        jacobian = jacobian.reshape(*qpos.shape, -1)
        error = (positions - targets).reshape(len(qpos), -1, 1)
        miss = np.linalg.norm(error, axis=1)
        stretch = np.diff(qpos, axis=0, prepend=[middle if before is None else before], append=0)
        gradient = (jacobian @ error)[..., 0] + centring * (qpos - middle)
        gradient -= np.diff(springs * stretch, axis=0)
        hessian = jacobian @ jacobian.swapaxes(1, 2)
        # Gauss–Newton leaves out a curvature that grows with the error, so the damping does too.
        diagonal = np.einsum("fii->fi", hessian)
        diagonal += centring + springs[:-1] + springs[1:] + _LEAST_DAMPING * caution * miss
        free = ~(((qpos <= lower) & (gradient > 0)) | ((qpos >= upper) & (gradient < 0)))
        following = np.clip(qpos + _solve(hessian, springs[1:-1], -gradient, free), lower, upper)
        turned_back = np.sum((following - qpos) * moved, axis=1, keepdims=True) < 0
        caution = np.maximum(caution * np.where(turned_back, 3, 0.8), 1)
        qpos, moved = following, following - qpos
        if np.abs(moved).max() < _CONVERGED:
            break
    return qpos


def _solve(
    blocks: np.ndarray, springs: np.ndarray, right: np.ndarray, free: np.ndarray
) -> np.ndarray:
    """Solve the block-tridiagonal system for the free angles. The others do not move."""
    frames, joints = right.shape
    blocks = blocks * free[:, :, None] * free[:, None, :]
    bands = np.zeros((joints + 1, frames, joints))
    for offset in range(joints):
        bands[offset, :, : joints - offset] = np.diagonal(blocks, -offset, axis1=1, axis2=2)
    bands[0] += ~free
    bands[joints, :-1] = -springs * free[:-1] * free[1:]
    flat = solveh_banded(bands.reshape(joints + 1, -1), (right * free).ravel(), lower=True)
    return flat.reshape(frames, joints)
