"""A clip of joint angles over time, and the reference that a limb tracks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import mujoco
import numpy as np

from flyleg_envs.model.limb import CONTROL_DT, Limb, load_limb
from flyleg_envs.motion.skeletons import (
    FLY_JOINTS,
    PAPER_JOINTS,
    SKELETONS,
    TARSUS,
    has_joints,
    skeleton_of,
    unnamed_skeleton,
)
from flyleg_envs.tables.cells import RADIANS, unit
from flyleg_envs.tables.checks import check_no_hole
from flyleg_envs.tables.names import match_columns
from flyleg_envs.tables.objects import columns_of, in_unit

BODY = ("body_x", "body_y", "body_z", "body_qw", "body_qx", "body_qy", "body_qz")
LONGEST_GAP = 0.05  # s. A longer one is not filled, unless the user asks.
_WRAP = 1.5 * np.pi  # A larger step is a wrap. Half a turn is a flip.
_OUT_OF_REACH = 0.1  # mm, on average. Rubbing, the farthest recorded, is 0.08 from `published`.


@dataclass(frozen=True, eq=False)
class Clip:
    """A movement, as joint angles over time. Give one to `gym.make` as `clip`, to track it.

    - `time`: rising times in s, as (frames,), at any frame rate. There must be at least two.
    - `qpos`: the angles in rad, as (frames, joints). A DataFrame is read by its columns' names.
      A free body's position in mm and unit quaternion may come first, as in MuJoCo.
    - `joints`: the name of each column of `qpos`. For a fly's leg, give `limb.joints`. By default
      they are the seven of `published`, unless the angles can only be those of `foreleg`.
    - `source`: a note on where the movement came from, which is saved with it.

    The arrays are read-only copies, and `len(clip)` is the number of frames.
    """

    time: np.ndarray
    qpos: np.ndarray
    joints: tuple[str, ...] = ()
    source: str = ""
    # Loads a named clip's own recording as fitted to the other skeleton. No copy inherits it.
    twin: Callable[[], "Clip"] | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        qpos, joints = _angles(self.qpos, tuple(self.joints))
        object.__setattr__(self, "joints", joints)
        object.__setattr__(self, "time", _frozen(in_unit(self.time, "s", "A clip's time")))
        object.__setattr__(self, "qpos", _frozen(qpos))
        rows, width = self.time.size, len(self.joints)
        has_path = self.qpos.shape == (rows, len(BODY) + width) and _is_path(self.path)
        if self.time.ndim != 1 or not (has_path or self.qpos.shape == (rows, width)):
            raise ValueError(
                f"A clip needs times of shape (frames,) and angles of shape (frames, "
                f"{len(self.joints)}), not {self.time.shape} and {self.qpos.shape}. Name others in "
                "`joints`. A body's position and unit quaternion, of steady sign, may come first."
            )
        if len(set(self.joints)) < len(self.joints):
            raise ValueError(f"A clip's joints need different names, not {', '.join(self.joints)}.")
        if not (np.isfinite(self.time).all() and np.isfinite(self.qpos).all()):
            raise ValueError("A clip's times and angles must be finite. Fill or cut the gaps.")
        if len(self.time) < 2 or (np.diff(self.time) <= 0).any():
            raise ValueError("A clip needs at least two frames, each later than the one before.")

    def __len__(self) -> int:
        return len(self.time)

    @property
    def angles(self) -> np.ndarray:
        """The columns of `qpos` that `joints` names."""
        return self.qpos[:, -len(self.joints) :]

    @property
    def path(self) -> np.ndarray:
        """The body's position and quaternion (frames, 7), or (frames, 0) if it is fixed."""
        return self.qpos[:, : -len(self.joints)]

    @cached_property
    def qvel(self) -> np.ndarray:
        """The velocities in rad/s, as (frames, joints): central differences, but for the ends.

        A free body's come first, as in MuJoCo: mm/s in the world, then rad/s in its own frame.
        """
        rates = np.gradient(self.qpos, self.time, axis=0)
        if not self.path.size:
            return _frozen(rates)
        spins = np.empty((len(self), 4))
        for spin, quaternion, rate in zip(spins, self.path[:, 3:], rates[:, 3:7], strict=True):
            mujoco.mju_mulQuat(spin, quaternion * (2, -2, -2, -2), rate)
        return _frozen(np.hstack((rates[:, :3], spins[:, 1:], rates[:, len(BODY) :])))

    @property
    def unrecorded(self) -> tuple[str, ...]:
        """The tarsus joints that do not follow a claw throughout.

        Such a joint stands quite still for 0.05 s or more: at rest, or held by its limit.
        """
        span = min(LONGEST_GAP, self.time[-1] - self.time[0]) - 1e-9

        def rests(angles: np.ndarray) -> bool:
            moves = np.flatnonzero(np.abs(np.diff(angles)) > 1e-9)
            starts, ends = np.append(0, moves + 1), np.append(moves, -1)
            return bool((self.time[ends] - self.time[starts]).max() >= span)

        named = zip(self.joints, self.angles.T, strict=True)
        return tuple(joint for joint, angles in named if joint.endswith(TARSUS) and rests(angles))

    def refitted(self, leg: Limb | Sequence[str]) -> "Clip":
        """This clip, or if it is of the other skeleton, the same motion in the leg's own angles.

        `leg` is a limb or the names of its joints. A clip from the library gives its recording as
        fitted to that skeleton. Any other keeps the directions of its coxa, femur and tibia, as
        nearly as the joint ranges allow, and the tarsus rests.
        """
        joints = leg.joints if isinstance(leg, Limb) else tuple(leg)
        if has_joints(self.joints, joints):
            is_free = isinstance(leg, Limb) and leg.is_free
            if is_free or not (self.path.size or self.joints == FLY_JOINTS):
                return self
            columns = list(match_columns(self.joints, joints, "The clip").values())
            return replace(self, qpos=self.angles[:, columns], joints=joints)
        if joints == FLY_JOINTS:
            raise ValueError(
                f"A fly needs a clip of six legs, and this has {', '.join(self.joints[:8])}. Name "
                "one such as clean-spotlight-1400, or run `flyleg import --model fly`."
            )
        own = skeleton_of(self.joints)
        other = next((x for x in SKELETONS if x != own and has_joints(x, joints)), None)
        if not (own and other):
            return self
        if self.twin:
            return self.twin()
        from flyleg_envs.motion.retarget.leg_fit import Linkage, fit_angles

        limb = leg if isinstance(leg, Limb) and joints == other else load_limb(SKELETONS[other])
        before, after = Linkage.of(load_limb(SKELETONS[own])), Linkage.of(limb)
        columns = list(match_columns(self.joints, own, "The clip").values())
        targets = after.retarget(before.segments(self.angles[:, columns]))
        qpos, reached = fit_angles(after, targets, 1 / np.median(np.diff(self.time)))
        if (miss := np.linalg.norm(reached - targets, axis=2).mean()) > _OUT_OF_REACH:
            raise ValueError(
                f"The clip's angles, read as {', '.join(own)}, give poses that this leg misses by "
                f"{1000 * miss:.0f} µm on average. Check their names, their order and their unit."
            )
        return replace(self, qpos=after.with_resting_tarsus(qpos), joints=other)

    def resampled(self, dt: float = CONTROL_DT, span: tuple[float, float] | None = None) -> "Clip":
        """A clip that starts at time 0 and has a frame every `dt` s, by default every 2 ms.

        A cubic spline gives the angles, unless this clip has those steps already. `span` is the
        first and last time to take, in s.
        """
        start, end = span or self.time[[0, -1]]
        elapsed = self.time - start
        if not 0 < dt <= (end - start) * (1 + 1e-4):
            raise ValueError(
                f"A clip of {end - start:g} s cannot be sampled every {dt:g} s. The step must be "
                "positive, and the clip at least one step long."
            )
        time = dt * np.arange(int((end - start) / dt + 1e-4) + 1)
        own = (self.time >= start) & (self.time <= end)
        if len(time) == own.sum() and np.allclose(time, elapsed[own], rtol=0, atol=1e-4 * dt):
            return Clip(time, self.qpos[own], self.joints, self.source)
        check_no_hole(self.time, lambda row: f"The clip, frame {row}")
        from scipy.interpolate import CubicSpline

        qpos = CubicSpline(elapsed, self.qpos)(time)
        if self.path.size:
            qpos[:, 3:7] /= np.linalg.norm(qpos[:, 3:7], axis=1, keepdims=True)
        return Clip(time, qpos, self.joints, self.source)

    def unwrapped(self, limb: Limb) -> "Clip":
        """The same poses, with each of the limb's joints in the turn in which its range lies."""
        qpos = self.angles.copy()
        ranges = dict(zip(limb.joints, limb.model.jnt_range[limb.hinges], strict=True))
        for joint, column in match_columns(self.joints, limb.joints, "The clip").items():
            if 0 < np.ptp(ranges[joint]) < _WRAP:  # a freer joint may really step so far
                qpos[:, column] = unwrap(qpos[:, column], *ranges[joint])
        return Clip(self.time, np.hstack((self.path, qpos)), self.joints, self.source)

    def of_joints(self, joints: Sequence[str]) -> "Clip":
        """A clip of the joints that are named, in that order, with a frame every 2 ms."""
        clip = self.refitted(joints)
        found = match_columns(clip.joints, joints, "The clip")
        if missing := [joint for joint in joints if joint not in found]:
            raise ValueError(
                f"The clip has no angles for {', '.join(missing)}. It has "
                f"{', '.join(self.joints)}, and needs a column named after each of the model's "
                "joints."
            )
        clip = clip.resampled()
        return Clip(clip.time, clip.angles[:, list(found.values())], tuple(joints), self.source)


@dataclass(frozen=True, eq=False)
class Reference(Clip):
    """A clip as a limb tracks it: with a frame every 2 ms, and in the limb's joint order.

    `landmarks` (frames, landmarks, 3) is where those angles put the limb's landmarks, in mm. For
    a fly they are in the world's frame, and `qpos` and `qvel` start with the body's.
    """

    landmarks: np.ndarray = field(kw_only=True)

    @classmethod
    def of(cls, clip: Clip, limb: Limb) -> "Reference":
        if limb.joints != FLY_JOINTS:
            limb.require_fixed("A clip of joint angles")
        clip = clip.refitted(limb).unwrapped(limb)
        even = clip.of_joints(limb.joints)
        qpos = even.qpos
        if limb.is_free:
            from flyleg_envs.motion.gait import body_path

            path = clip.resampled().path if clip.path.size else body_path(limb, qpos)
            qpos = np.hstack((path, qpos))
        landmarks = _frozen(limb.forward_kinematics(qpos))
        return cls(even.time, qpos, limb.joints, clip.source, landmarks=landmarks)


def unwrap(angles: np.ndarray, low: float, high: float) -> np.ndarray:
    """Undo steps of about a turn, and bring a limited joint to the turn in which its range lies."""
    angles = np.unwrap(angles, discont=_WRAP)
    if high - low < 2 * np.pi and np.ptp(angles) < 2 * np.pi:
        return angles - 2 * np.pi * np.round((np.median(angles) - (low + high) / 2) / (2 * np.pi))
    return angles


def _angles(qpos: Any, joints: tuple[str, ...]) -> tuple[np.ndarray, tuple[str, ...]]:
    """In rad, and by name if the columns have names, with their joints if none were given."""
    if not (columns := columns_of(qpos, "`qpos`", "rad")):
        angles = np.asarray(in_unit(qpos, "rad", "`qpos`"), dtype=float)
        return angles, joints or unnamed_skeleton(angles)
    names = [name for name, _ in columns]
    own = FLY_JOINTS if has_joints(names, FLY_JOINTS) else skeleton_of(names)
    joints = joints or own or PAPER_JOINTS
    found = match_columns(names, BODY + joints if has_joints(names, BODY) else joints, "`qpos`")
    if missing := [joint for joint in joints if joint not in found]:
        raise ValueError(
            f"`qpos` has no column named {', '.join(missing)}. Rename its columns, or pass "
            "`.to_numpy()` to go by their order."
        )
    chosen = (columns[column] for column in found.values())
    return np.column_stack([x * RADIANS.get(unit(name) or "", 1) for name, x in chosen]), joints


def _is_path(path: np.ndarray) -> bool:
    """Whether its quaternions are of unit length, and none is the opposite of the one before."""
    quaternions = path[:, 3:]
    follows = (np.sum(quaternions[1:] * quaternions[:-1], axis=1) > 0).all()
    return bool(follows and np.allclose(np.linalg.norm(quaternions, axis=1), 1, atol=1e-2))


def _frozen(values: np.ndarray) -> np.ndarray:
    array = np.array(values, dtype=float, order="C")
    array.flags.writeable = False
    return array
