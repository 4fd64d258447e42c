"""What a rig does to a joint: load it with a force probe, or take it through a motion."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from flyleg_envs.engines.mujoco_engine import SingleEngine
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.values import Finite, NonNegative, Positive, as_declared

_HIGHEST = 50.0  # Hz, at which a cycle has ten steps
_PER_SI = 1e3  # µN/mm in a N/m, and µN s/mm in a kg/s
_GRAMS = 1e-3  # in a mg


@dataclass(frozen=True)
class Probe:
    """A force probe for `simulate`: a flexible fibre that a segment bends as it turns.

    It is a spring with mass and drag, fixed to the segment `distance_mm` beyond `joint`, and its
    tip moves along that point's arc. It loads only that joint, so give `hold="others"` too. Each
    name has its unit. The defaults are those that Azevedo et al. 2020 (eLife 56754) measured for
    their probe.
    """

    joint: str = "tibia_pitch"
    distance_mm: Positive = 0.43
    stiffness_n_per_m: Positive = 0.2234
    mass_mg: NonNegative = 0.17
    drag_kg_per_s: NonNegative = 0.14e-3

    def __post_init__(self) -> None:
        for x in fields(self)[1:]:
            as_declared(f"The probe's {x.name}", getattr(self, x.name), x.type)

    @property
    def spring(self) -> float:
        """Its stiffness in µN/mm."""
        return _PER_SI * self.stiffness_n_per_m

    def attach(self, engine: SingleEngine, held: bool) -> Callable[[], float]:
        """Add it to the joint's own mechanics, slack at the present angle.

        Returns what reads the force in µN that raises the angle. On a `held` joint it is isometric.
        """
        joint, square = engine.model.joint(self.joint), self.distance_mm**2
        angle, dof = joint.qposadr[0], joint.dofadr[0]
        names = "jnt_stiffness", "qpos_spring", "dof_damping", "dof_armature"
        varied = {name: engine.parameter(name)[0] for name in names}
        stiffness, rest, damping, armature = varied.values()
        slack, added = float(engine.qpos[0, angle]), self.spring * square
        stiffness[joint.id] += added
        rest[angle] += (slack - rest[angle]) * added / stiffness[joint.id]  # two springs act as one
        damping[dof] += _PER_SI * self.drag_kg_per_s * square
        armature[dof] += _GRAMS * self.mass_mg * square
        engine.vary(None, **varied)

        def force() -> float:
            if held:  # by an inertia so great that it takes all of the torque
                return engine.model.dof_armature[dof] * engine.data.qacc[dof] / self.distance_mm
            return self.spring * self.distance_mm * (engine.qpos[0, angle] - slack)

        return force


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
