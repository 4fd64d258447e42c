"""Static optimisation and then forward dynamics, for candidate anatomies, on either simulator."""

from collections.abc import Sequence
from functools import cache

import mujoco
import numpy as np
from msgspec.structs import replace

from flyleg_envs.biomech.calibration.genes import fibres_of
from flyleg_envs.biomech.conversion.muscle_fit import MuscleSamples, fit_muscle
from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.biomech.tools.forward import forward_dynamics
from flyleg_envs.biomech.tools.static import static_optimization
from flyleg_envs.engines import Engine, make_engine
from flyleg_envs.model.anatomy import Anatomy, MujocoMuscle, Muscle, OpenSimMuscle
from flyleg_envs.model.frames import turn_of
from flyleg_envs.model.mjcf import muscle_parameters, path_site, to_mjcf
from flyleg_envs.motion.clip import Clip
from flyleg_envs.statics.demand import Demand, between_frames, frame_activations, replay

_ACCURACY = 1e-4  # of OpenSim's integrator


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
    activations, _ = frame_activations(engine, demand, joints, muscles)
    return replay(engine, demand, between_frames(activations), joints)


def engine_for(candidates: Sequence[Anatomy], start: Anatomy, engine: str) -> Engine:
    """A member for each candidate, all of which differ from `start` in their muscles alone."""
    model = plain_model(start)
    batch = make_engine(model, len(candidates), engine, threads=1)
    curves, lengths = batch.parameter("actuator_gainprm"), batch.parameter("actuator_lengthrange")
    points = batch.parameter("site_pos")
    for index, old in enumerate(start.muscles):
        new = [candidate.muscles[index] for candidate in candidates]
        if all(muscle == old for muscle in new):
            continue
        blocks = list(map(_scaled_curves, new))
        curves[:, index, :9] = list(map(muscle_parameters, blocks))
        lengths[:, index] = [block.lengthrange for block in blocks]
        for k, point in enumerate(old.path):
            site = model.site(path_site(old, k))  # MuJoCo may have moved it to a parent's frame
            shifts = np.subtract([muscle.path[k].position for muscle in new], point.position)
            points[:, site.id] += shifts @ turn_of(site.quat).T
    batch.vary(
        actuator_gainprm=curves,
        actuator_biasprm=curves,
        actuator_lengthrange=lengths,
        site_pos=points,
    )
    return batch


def plain_model(anatomy: Anatomy) -> mujoco.MjModel:
    """From the muscles' `opensim` blocks, by one fit of the curves for all."""
    plain = replace(anatomy, muscles=tuple(map(_with_curves, anatomy.muscles)), shapes=())
    return mujoco.MjModel.from_xml_string(to_mjcf(plain))


def _with_curves(muscle: Muscle) -> Muscle:
    return replace(muscle, mujoco=_scaled_curves(muscle))


def _scaled_curves(muscle: Muscle) -> MujocoMuscle:
    """A conversion without a fit of its own, which would take longer than the replay."""
    unit, p = unit_curves(), fibres_of(muscle)
    ends = (p.tendon_slack_length + p.optimal_fiber_length * x for x in unit.lengthrange)
    force, speed = unit.force * p.force, unit.vmax * p.max_velocity
    return replace(unit, force=force, vmax=speed, lengthrange=tuple(ends))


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
