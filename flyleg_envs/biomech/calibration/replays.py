"""Static optimisation and then forward dynamics, for candidate anatomies, on either simulator."""

from collections.abc import Sequence
from functools import cache

import mujoco
import numpy as np
from msgspec.structs import replace

from flyleg_envs.biomech.calibration.genes import figures_of
from flyleg_envs.biomech.conversion.muscle_fit import MuscleSamples, fit_muscle
from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.biomech.tools.forward import forward_dynamics
from flyleg_envs.biomech.tools.static import static_optimization
from flyleg_envs.engines import Engine, make_engine
from flyleg_envs.model import columns
from flyleg_envs.model.anatomy import Anatomy, MujocoMuscle, Muscle, OpenSimMuscle
from flyleg_envs.model.frames import turn_of
from flyleg_envs.model.mjcf import path_site, to_mjcf
from flyleg_envs.motion.clip import Clip
from flyleg_envs.statics.demand import Demand, frame_activations, replay

_ACCURACY = 1e-4  # of OpenSim's integrator
_MUSCLE_FIELDS = "actuator_gainprm", "actuator_biasprm", "actuator_lengthrange", "site_pos"


def replay_in_opensim(anatomy: Anatomy, clip: Clip, joints: Sequence[int]) -> np.ndarray:
    """Angles (frames, all joints), with only `joints` free."""
    others = [joint.name for index, joint in enumerate(anatomy.joints) if index not in joints]
    optimised = static_optimization(anatomy, clip)
    moved = forward_dynamics(anatomy, optimised, clip, follow=others, accuracy=_ACCURACY)
    return np.column_stack([moved["angles"][joint.name] for joint in anatomy.joints])


def replay_on_engine(
    engine: Engine, clip: Clip, joints: Sequence[int], muscles: Sequence[int]
) -> np.ndarray:
    """Angles (members, frames, all joints), with only `joints` free and only `muscles` active."""
    demand = Demand.of(engine.model, clip)
    return replay(engine, demand, frame_activations(engine, demand, joints, muscles), joints)


def engine_for(candidates: Sequence[Anatomy], start: Anatomy, engine: str) -> Engine:
    """A member for each candidate, all of which differ from `start` in their muscles alone."""
    plain = replace(start, muscles=tuple(map(_with_curves, start.muscles)), shapes=())
    model, unit = mujoco.MjModel.from_xml_string(to_mjcf(plain)), unit_curves()
    batch = make_engine(model, len(candidates), engine, threads=1)
    fields = {name: batch.parameter(name) for name in _MUSCLE_FIELDS}
    for index, old in enumerate(start.muscles):
        new = [candidate.muscles[index] for candidate in candidates]
        if all(muscle == old for muscle in new):
            continue
        peaks, optimal, tendon = np.hsplit(np.array(list(map(figures_of, new))), [2, 3])
        for curves in fields["actuator_gainprm"], fields["actuator_biasprm"]:
            curves[:, index, [columns.FORCE, columns.VMAX]] = peaks * [unit.force, unit.vmax]
        fields["actuator_lengthrange"][:, index] = tendon + optimal * np.array(unit.lengthrange)
        for k, point in enumerate(old.path):
            shifts = np.subtract([muscle.path[k].position for muscle in new], point.position)
            site = model.site(path_site(old, k))  # MuJoCo may have moved it to a parent's frame
            fields["site_pos"][:, site.id] += shifts @ turn_of(site.quat).T
    batch.vary(**fields)
    return batch


def _with_curves(muscle: Muscle) -> Muscle:
    """A conversion without a fit of its own, which would take longer than the replay."""
    unit, (force, speed, optimal, tendon) = unit_curves(), figures_of(muscle)
    ends = tuple(tendon + optimal * x for x in unit.lengthrange)
    curves = replace(unit, force=unit.force * force, vmax=unit.vmax * speed, lengthrange=ends)
    return replace(muscle, mujoco=curves)


@cache
def unit_curves() -> MujocoMuscle:
    """MuJoCo's curves, fitted to those of a Millard muscle whose figures are all 1."""
    length = np.linspace(0.4, 1.6, 600)
    speed = np.random.default_rng(0).normal(0.0, 0.3, len(length))
    active, passive, by_speed = (
        np.array([curve.calcValue(x) for x in inputs.tolist()])
        for curve, inputs in (
            (opensim.ActiveForceLengthCurve(), length),
            (opensim.FiberForceLengthCurve(), length),
            (opensim.ForceVelocityCurve(), speed),
        )
    )
    samples = MuscleSamples(length, speed, passive, passive + active, passive + active * by_speed)
    ones = {"peak_force": 1.0, "optimal_fiber_length": 1.0, "max_velocity": 1.0}
    return fit_muscle(samples, OpenSimMuscle(**ones, tendon_slack_length=0.0))
