"""A force probe: a flexible fibre that a segment bends as it turns."""

from collections.abc import Callable
from dataclasses import dataclass, fields

from flyleg_envs.engines.mujoco_engine import SingleEngine
from flyleg_envs.values import NonNegative, Positive, as_declared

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
