"""Motions that a rig imposes on a joint, and the torque that they take."""

from dataclasses import dataclass

import numpy as np

from flyleg_envs.engines.mujoco_engine import SingleEngine
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.values import Finite, NonNegative, Positive, as_declared

_HIGHEST = 50.0  # Hz, at which a cycle has ten steps


@dataclass(frozen=True)
class Ramp:
    """A ramp and hold, for `simulate` to impose on `joint`.

    From `start`, the joint turns by `size` rad at a steady speed, which takes `rise`. It stays
    there, or after `hold` goes back at the same speed. All three are in s.
    """

    joint: str
    size: float
    start: float
    rise: float
    hold: float | None = None

    def at(self, time: np.ndarray) -> np.ndarray:
        """The change of angle in rad, at these times in s."""
        since = time - as_declared("A ramp's start", self.start, NonNegative)
        rise = as_declared("A ramp's rise", self.rise, Positive)
        if since[-1] < rise:
            raise ValueError("The ramp outlasts the run. Give rad and s, or a longer duration.")
        hold = as_declared("A ramp's hold", self.hold, NonNegative | None)
        back = np.inf if hold is None else 2 * rise + hold - since
        share = (np.minimum(since, back) / rise).clip(0, 1)
        return as_declared("A ramp's size", self.size, Finite) * share


@dataclass(frozen=True)
class Sine:
    """A sine of `amplitude` rad and up to 50 Hz, for `simulate` to impose on `joint`."""

    joint: str
    amplitude: float
    frequency: float

    def at(self, time: np.ndarray) -> np.ndarray:
        """The change of angle in rad, at these times in s."""
        if as_declared("A sine's frequency", self.frequency, Positive) > _HIGHEST:
            raise ValueError(f"The sine has {self.frequency:g} Hz. Give at most {_HIGHEST:g}.")
        amplitude = as_declared("A sine's amplitude", self.amplitude, Finite)
        return amplitude * np.sin(2 * np.pi * self.frequency * time)


class Motor:
    """It takes a prescribed joint through a motion, from its present angle.

    That joint has a great inertia I added. Under a torque I a, it falls short of the acceleration
    a by just the torque that the limb takes, over I.
    """

    def __init__(self, motion: Ramp | Sine, engine: SingleEngine, limb: Limb, steps: int) -> None:
        joint, free = engine.model.joint(motion.joint), limb.model.joint(motion.joint)
        self._engine, self._joint = engine, engine.data.joint(motion.joint)
        # That of a held joint is so great that rounding would hide the shortfall.
        self._inertia = 1e-6 * joint.armature[0]
        joint.armature = self._inertia + engine.parameter("dof_armature")[0, joint.dofadr]
        joint.M0 = joint.armature + free.M0 - free.armature
        angles = self._joint.qpos + motion.at(CONTROL_DT * np.arange(-1, steps + 2))
        low, high = joint.range if joint.limited else (-np.inf, np.inf)
        least, most = angles[1:-2].min(), angles[1:-2].max()
        if not low <= least < most <= high:
            raise ValueError(
                f"The motion takes {motion.joint} from {least:.3g} to {most:.3g} rad. It must move "
                f"before the end, within {low:.3g} to {high:.3g}. Give rad and s, or a `pose`."
            )
        self._angles = angles[1:-1]
        self._speeds = np.gradient(angles, CONTROL_DT)[1:-1]
        self._accelerations = np.diff(angles, 2) / CONTROL_DT**2
        self.torques: list[float] = []  # µN mm, at the start of each step
        self._arrive()

    def step(self, first: int, end: int) -> None:
        """In place of the engine's own stage."""
        now, pushed = len(self.torques) - 1, self._joint.qfrc_applied.copy()
        acceleration = (self._speeds[now + 1] - self._speeds[now]) / CONTROL_DT
        self._joint.qfrc_applied += self._inertia * acceleration
        self._engine.run(self._engine.stepping)
        self._joint.qfrc_applied = pushed
        self._arrive()

    def _arrive(self) -> None:
        now, joint, pushed = len(self.torques), self._joint, self._joint.qfrc_applied.copy()
        joint.qpos, joint.qvel = self._angles[now], self._speeds[now]
        joint.qfrc_applied += self._inertia * self._accelerations[now]
        self._engine.look()
        self.torques.append(self._inertia * (self._accelerations[now] - joint.qacc[0]))
        joint.qfrc_applied = pushed
