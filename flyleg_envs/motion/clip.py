"""A clip of joint angles over time, and the reference that a limb tracks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.tables.cells import RADIANS, unit
from flyleg_envs.tables.checks import check_no_hole
from flyleg_envs.tables.names import match_columns
from flyleg_envs.tables.objects import columns_of, in_unit

PAPER_MODEL = "published"  # the leg whose joints these are, and those of every named clip
LEG_JOINTS = (
    "coxa_yaw",
    "coxa_pitch",
    "coxa_roll",
    "trochanter_yaw",
    "trochanter_pitch",
    "trochanter_roll",
    "tibia_pitch",
)
_WRAP = 1.5 * np.pi  # A larger step is a wrap. Half a turn is a flip.


@dataclass(frozen=True, eq=False)
class Clip:
    """A movement, as joint angles over time. Give one to `gym.make` as `clip`, to track it.

    - `time`: rising times in s, as (frames,), at any frame rate. There must be at least two.
    - `qpos`: the angles in rad, as (frames, joints). A DataFrame is read by its columns' names.
    - `joints`: the name of each column of `qpos`. By default they are the foreleg's seven.
    - `source`: a note on where the movement came from, which is saved with it.

    The arrays are read-only copies, and `len(clip)` is the number of frames.
    """

    time: np.ndarray
    qpos: np.ndarray
    joints: tuple[str, ...] = LEG_JOINTS
    source: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "joints", tuple(self.joints))
        object.__setattr__(self, "time", _frozen(in_unit(self.time, "s", "A clip's time")))
        object.__setattr__(self, "qpos", _frozen(_angles(self.qpos, self.joints)))
        if self.time.ndim != 1 or self.qpos.shape != (len(self.time), len(self.joints)):
            raise ValueError(
                f"A clip needs times of shape (frames,) and angles of shape (frames, "
                f"{len(self.joints)}), not {self.time.shape} and {self.qpos.shape}."
            )
        if len(set(self.joints)) < len(self.joints):
            raise ValueError(f"A clip's joints need different names, not {', '.join(self.joints)}.")
        if not (np.isfinite(self.time).all() and np.isfinite(self.qpos).all()):
            raise ValueError("A clip's times and angles must be finite. Fill or cut the gaps.")
        if len(self.time) < 2 or (np.diff(self.time) <= 0).any():
            raise ValueError("A clip needs at least two frames, each later than the one before.")

    def __len__(self) -> int:
        return len(self.time)

    @cached_property
    def qvel(self) -> np.ndarray:
        """The velocities in rad/s, as (frames, joints): central differences, but for the ends."""
        return _frozen(np.gradient(self.qpos, self.time, axis=0))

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

        return Clip(time, CubicSpline(elapsed, self.qpos)(time), self.joints, self.source)

    def unwrapped(self, limb: Limb) -> "Clip":
        """The same poses, with each of the limb's joints in the turn in which its range lies."""
        qpos, ranges = self.qpos.copy(), dict(zip(limb.joints, limb.model.jnt_range, strict=True))
        for joint, column in match_columns(self.joints, limb.joints, "The clip").items():
            if 0 < np.ptp(ranges[joint]) < _WRAP:  # a freer joint may really step so far
                qpos[:, column] = unwrap(qpos[:, column], *ranges[joint])
        return Clip(self.time, qpos, self.joints, self.source)

    def of_joints(self, joints: Sequence[str]) -> "Clip":
        """A clip of the joints that are named, in that order, with a frame every 2 ms."""
        found = match_columns(self.joints, joints, "The clip")
        if missing := [joint for joint in joints if joint not in found]:
            raise ValueError(
                f"The clip has no angles for {', '.join(missing)}. It has "
                f"{', '.join(self.joints)}, and needs a column named after each of the model's "
                "joints."
            )
        clip = self.resampled()
        return Clip(clip.time, clip.qpos[:, list(found.values())], tuple(joints), self.source)


@dataclass(frozen=True, eq=False)
class Reference(Clip):
    """A clip as a limb tracks it: with a frame every 2 ms, and in the limb's joint order.

    `landmarks` (frames, landmarks, 3) is where those angles put the limb's landmarks, in mm.
    """

    landmarks: np.ndarray = field(kw_only=True)

    @classmethod
    def of(cls, clip: Clip, limb: Limb) -> "Reference":
        limb.require_fixed("A clip of joint angles")
        clip = clip.unwrapped(limb).of_joints(limb.joints)
        landmarks = _frozen(limb.forward_kinematics(clip.qpos))
        return cls(clip.time, clip.qpos, limb.joints, clip.source, landmarks=landmarks)


def unwrap(angles: np.ndarray, low: float, high: float) -> np.ndarray:
    """Undo steps of about a turn, and bring a limited joint to the turn in which its range lies."""
    angles = np.unwrap(angles, discont=_WRAP)
    if high - low < 2 * np.pi and np.ptp(angles) < 2 * np.pi:
        return angles - 2 * np.pi * np.round((np.median(angles) - (low + high) / 2) / (2 * np.pi))
    return angles


def _angles(qpos: Any, joints: Sequence[str]) -> np.ndarray:
    """In rad, and by name if the columns have names."""
    if not (columns := columns_of(qpos, "`qpos`", "rad")):
        return in_unit(qpos, "rad", "`qpos`")
    found = match_columns([name for name, _ in columns], joints, "`qpos`")
    if missing := [joint for joint in joints if joint not in found]:
        raise ValueError(
            f"`qpos` has no column named {', '.join(missing)}. Rename its columns, or pass "
            "`.to_numpy()` to go by their order."
        )
    chosen = (columns[column] for column in found.values())
    return np.column_stack([x * RADIANS.get(unit(name) or "", 1) for name, x in chosen])


def _frozen(values: np.ndarray) -> np.ndarray:
    array = np.array(values, dtype=float, order="C")
    array.flags.writeable = False
    return array
