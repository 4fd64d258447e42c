"""Replay a clip by static optimisation and forward dynamics in either simulator, and score that."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import mujoco
import numpy as np
from msgspec.structs import replace

from flyleg_envs.biomech.calibration.genes import figures_of
from flyleg_envs.biomech.conversion.muscle_fit import Survey, fit_muscle
from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.biomech.tools.forward import forward_dynamics
from flyleg_envs.biomech.tools.static import static_optimization
from flyleg_envs.engines import Engine, make_engine
from flyleg_envs.model import columns
from flyleg_envs.model.anatomy import Anatomy, MujocoMuscle, Muscle, OpenSimMuscle
from flyleg_envs.model.frames import turn_of
from flyleg_envs.model.mjcf import path_site, to_mjcf
from flyleg_envs.motion.clip import Clip

LEAST_RANGE = np.radians(10.0)
LOST = 100.0  # the error of a replay that diverged
_ACCURACY = 1e-4  # of OpenSim's integrator
_MUSCLE_FIELDS = "actuator_gainprm", "actuator_biasprm", "actuator_lengthrange", "site_pos"


class Errors(NamedTuple):
    """For each joint angle, (..., joints)."""

    rmse: np.ndarray  # rad
    r_squared: np.ndarray  # Pearson's, and 0 where the correlation is negative
    error: np.ndarray


def errors(angles: np.ndarray, wanted: np.ndarray) -> Errors:
    """`error = RMSE / range + (1 - r²)`, for angles (..., frames, joints).

    An angle that barely moves would swamp the rest. So a range counts as at least `LEAST_RANGE`,
    and below that the correlation counts for less in proportion.
    """
    rmse = np.sqrt(np.mean((angles - wanted) ** 2, axis=-2))
    got, asked = (x - x.mean(axis=-2, keepdims=True) for x in (angles, wanted))
    spread = np.sqrt(np.sum(got**2, axis=-2) * np.sum(asked**2, axis=-2))
    r_squared = np.maximum(np.sum(got * asked, axis=-2) / np.maximum(spread, 1e-300), 0.0) ** 2
    span = np.ptp(wanted, axis=0)
    error = (rmse + span * (1 - r_squared)) / np.maximum(span, LEAST_RANGE)
    return Errors(rmse, r_squared, np.nan_to_num(error, nan=LOST).clip(max=LOST))


def replay_in_opensim(anatomy: Anatomy, clip: Clip, joints: Sequence[int]) -> np.ndarray:
    """Angles (frames, all joints), with only `joints` free."""
    others = [joint.name for index, joint in enumerate(anatomy.joints) if index not in joints]
    optimised = static_optimization(anatomy, clip)
    moved = forward_dynamics(anatomy, optimised, clip, follow=others, accuracy=_ACCURACY)
    return np.column_stack([moved["angles"][joint.name] for joint in anatomy.joints])


def engine_for(candidates: Sequence[Anatomy], start: Anatomy, engine: str) -> Engine:
    """A member for each candidate, all of which differ from `start` in their muscles alone."""
    muscles = tuple(replace(x, mujoco=_curves(x)) for x in start.muscles)
    model = mujoco.MjModel.from_xml_string(to_mjcf(replace(start, muscles=muscles, shapes=())))
    batch = make_engine(model, len(candidates), engine, threads=1)
    fields = {name: batch.parameter(name) for name in _MUSCLE_FIELDS}
    for index, old in enumerate(start.muscles):
        new = [candidate.muscles[index] for candidate in candidates]
        if all(muscle == old for muscle in new):
            continue
        curves = list(map(_curves, new))
        for field in fields["actuator_gainprm"], fields["actuator_biasprm"]:
            field[:, index, [columns.FORCE, columns.VMAX]] = [(x.force, x.vmax) for x in curves]
        fields["actuator_lengthrange"][:, index] = [x.lengthrange for x in curves]
        for k, point in enumerate(old.path):
            shifts = np.subtract([muscle.path[k].position for muscle in new], point.position)
            site = model.site(path_site(old, k))  # MuJoCo may have moved it to a parent's frame
            fields["site_pos"][:, site.id] += shifts @ turn_of(site.quat).T
    batch.vary(**fields)
    return batch


def _curves(muscle: Muscle) -> MujocoMuscle:
    """A conversion without a fit of its own, which would take longer than the replay."""
    unit, (force, speed, optimal, tendon) = _unit_curves(), figures_of(muscle)
    ends = tuple(tendon + optimal * x for x in unit.lengthrange)
    return replace(unit, force=unit.force * force, vmax=unit.vmax * speed, lengthrange=ends)


@cache
def _unit_curves() -> MujocoMuscle:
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
    forces = passive, passive + active, passive + active * by_speed
    samples = Survey(length, speed, *forces, moment_arms=np.empty(0))
    ones = {"peak_force": 1.0, "optimal_fiber_length": 1.0, "max_velocity": 1.0}
    return fit_muscle(samples, OpenSimMuscle(**ones, tendon_slack_length=0.0))
