"""Sample the muscles in either simulator, and fit MuJoCo's muscle model to OpenSim's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np
from scipy.optimize import least_squares

from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.model.anatomy import MujocoMuscle, OpenSimMuscle

# The unknowns, each of order one: peak force, optimal length and top speed as factors on OpenSim's,
# the path length of peak force as an offset in optimal lengths, then lmin, lmax, fpmax and fvmax.
_START = np.array([1.0, 1.0, 0.5, 0.0, 0.4, 1.8, 0.7, 1.4])
_LOWER = np.array([0.2, 0.3, 0.02, -0.6, -1.0, 1.05, 0.0, 1.01])
_UPPER = np.array([3.0, 3.0, 3.0, 0.6, 0.95, 4.0, 50.0, 2.5])
# MuJoCo's passive force starts at the length of peak force, so that offset has local minima.
_START_OFFSETS = (0.0, -0.15, 0.15)
# Settles what the samples leave open, such as the far side of a curve that the limb never reaches.
_PULL_TO_START = 2e-3


@dataclass(frozen=True, eq=False)
class Survey:
    """Muscles' path lengths and speeds, and their tension in three conditions: (poses, muscles)."""

    length: np.ndarray
    speed: np.ndarray
    passive: np.ndarray  # at rest, with no activation
    isometric: np.ndarray  # at rest, fully active
    moving: np.ndarray  # at `speed`, fully active
    moment_arms: np.ndarray  # (poses, muscles, joints)

    def of_muscle(self, index: int) -> "Survey":
        """With no axis of muscles."""
        return Survey(*(samples[:, index] for samples in vars(self).values()))


def survey_opensim(rig: Rig, qpos: np.ndarray, qvel: np.ndarray) -> Survey:
    rows = []
    for angles, velocities in zip(qpos, qvel, strict=True):
        rig.pose(angles)
        passive, isometric, arms = rig.forces(0.0), rig.forces(1.0), rig.moment_arms()
        rig.move(velocities)
        rows.append((rig.lengths(), rig.speeds(), passive, isometric, rig.forces(1.0), arms))
    return Survey(*map(np.array, zip(*rows, strict=True)))


def survey_mujoco(
    model: mujoco.MjModel, qpos: np.ndarray, qvel: np.ndarray, joints: Sequence[str] = ()
) -> Survey:
    """`joints` names the columns of the poses and moment arms, if they are not the model's."""
    hinges = [model.joint(name).id for name in joints] or list(range(model.njnt))
    places, dofs = model.jnt_qposadr[hinges], model.jnt_dofadr[hinges]
    data, rows = mujoco.MjData(model), []

    def tension(activation: float, velocities: Any) -> np.ndarray:
        data.act[:], data.qvel[dofs] = activation, velocities
        mujoco.mj_fwdVelocity(model, data)
        mujoco.mj_fwdActuation(model, data)
        return -data.actuator_force

    for angles, velocities in zip(qpos, qvel, strict=True):
        data.qpos[places] = angles
        mujoco.mj_fwdPosition(model, data)
        moment = np.zeros((model.nu, model.nv))
        sparse = (data.moment_rownnz, data.moment_rowadr, data.moment_colind)
        mujoco.mju_sparse2dense(moment, data.actuator_moment, *sparse)
        forces = tension(0, 0), tension(1, 0), tension(1, velocities)
        lengths = data.actuator_length.copy()
        rows.append((lengths, data.actuator_velocity.copy(), *forces, -moment[:, dofs]))
    return Survey(*map(np.array, zip(*rows, strict=True)))


def fit_muscle(samples: Survey, muscle: OpenSimMuscle) -> MujocoMuscle:
    """The parameters with the least squared error in one muscle's three conditions together."""
    optimal = muscle.optimal_fiber_length
    fiber = (samples.length - muscle.tendon_slack_length) / optimal
    speed = samples.speed / (optimal * muscle.max_velocity)
    target = np.concatenate([samples.passive, samples.isometric, samples.moving]) / muscle.force

    def errors(unknowns: np.ndarray) -> np.ndarray:
        force, stretch, top_speed, offset, lmin, lmax, fpmax, fvmax = unknowns
        length = 1 + (fiber - 1 - offset) / stretch
        passive, active = passive_curve(length, lmax, fpmax), length_curve(length, lmin, lmax)
        moving = active * velocity_curve(speed / top_speed, fvmax)
        error = force * np.concatenate([passive, passive + active, passive + moving]) - target
        return np.append(error / np.sqrt(len(fiber)), _PULL_TO_START * (unknowns - _START))

    starts = [_START + offset * np.eye(len(_START))[3] for offset in _START_OFFSETS]
    fits = [least_squares(errors, x, bounds=(_LOWER, _UPPER), ftol=1e-6) for x in starts]
    best = min(fits, key=lambda fit: fit.cost)
    force, stretch, top_speed, offset, lmin, lmax, fpmax, fvmax = best.x.tolist()

    # Any two lengths would do. A muscle that no joint stretches still needs them apart.
    shortest = float(samples.length.min())
    ends = (shortest, max(float(samples.length.max()), shortest + 1e-3 * optimal))
    peak_at = muscle.tendon_slack_length + optimal * (1 + offset)
    low, high = (1 + (end - peak_at) / (optimal * stretch) for end in ends)
    return MujocoMuscle(
        force=force * muscle.force,
        lengthrange=ends,
        range=(low, high),
        lmin=lmin,
        lmax=lmax,
        vmax=top_speed * muscle.max_velocity / stretch,
        fpmax=fpmax,
        fvmax=fvmax,
    )


def length_curve(length: np.ndarray, lmin: float, lmax: float) -> np.ndarray:
    """MuJoCo's active force at a fibre length: a bump of quadratics from `lmin` to `lmax`."""
    away = np.minimum(np.where(length < 1, (1 - length) / (1 - lmin), (length - 1) / (lmax - 1)), 1)
    return np.where(away < 0.5, 1 - 2 * away**2, 2 * (1 - away) ** 2)


def velocity_curve(speed: np.ndarray, fvmax: float) -> np.ndarray:
    """MuJoCo's factor on active force, at a lengthening speed in units of the top speed."""
    gain = fvmax - 1
    lengthening = fvmax - np.maximum(gain - speed, 0) ** 2 / gain
    return np.where(speed < 0, np.maximum(1 + speed, 0) ** 2, lengthening)


def passive_curve(length: np.ndarray, lmax: float, fpmax: float) -> np.ndarray:
    """MuJoCo's passive force: quadratic from the optimal length, linear from halfway to `lmax`."""
    stretch = 2 * np.maximum(length - 1, 0) / (lmax - 1)
    return fpmax * np.where(stretch < 1, stretch**2 / 2, stretch - 0.5)
