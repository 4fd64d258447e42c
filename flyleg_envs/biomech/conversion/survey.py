"""Measure how far a MuJoCo model's muscles are from an OpenSim model's."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import mujoco
import numpy as np

from flyleg_envs.biomech.conversion.muscle_fit import MuscleSamples
from flyleg_envs.biomech.osim.results import rms
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.model.units import factor_to

CONDITIONS = ("passive", "isometric", "moving")


@dataclass(frozen=True, eq=False)
class Survey(MuscleSamples):
    """Samples of every muscle, each (poses, muscles), and moment arms (poses, muscles, joints)."""

    moment_arms: np.ndarray

    def of_muscle(self, index: int) -> MuscleSamples:
        return MuscleSamples(*(getattr(self, x.name)[:, index] for x in fields(MuscleSamples)))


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


def errors(wanted: Survey, got: Survey, rig: Rig) -> dict[str, Any]:
    """The largest errors of geometry and the RMS errors of force, in all and muscle by muscle."""
    um = 1e3 * factor_to("µm", rig.gravity)
    worst = {
        "length_error_um": um * np.abs(got.length - wanted.length).max(axis=0),
        "moment_arm_error_um": um * np.abs(got.moment_arms - wanted.moment_arms).max(axis=(0, 2)),
    }
    typical = {}
    for condition in CONDITIONS:
        error = (getattr(got, condition) - getattr(wanted, condition)) / rig.peak_force
        typical[f"{condition}_force_error_percent"] = 100 * rms(error, axis=0)
    return {
        **{key: float(values.max()) for key, values in worst.items()},
        **{key: float(rms(values)) for key, values in typical.items()},
        "muscles": {
            name: {key: float(values[index]) for key, values in (worst | typical).items()}
            for index, name in enumerate(rig.muscles)
        },
    }
