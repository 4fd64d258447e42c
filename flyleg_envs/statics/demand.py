"""Static optimisation on an engine, and the replay of its activations, for all members at once."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.interpolate import BSpline, make_interp_spline

from flyleg_envs.engines import Engine
from flyleg_envs.model import columns
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.motion.clip import Clip
from flyleg_envs.statics.optimization import RESERVE, Capacity, muscle_bounds, reserve_unit


@dataclass(frozen=True, eq=False)
class Demand:
    """A motion, and what it asks of the muscles at each frame. All are (frames, joints)."""

    qpos: np.ndarray
    qvel: np.ndarray
    torque: np.ndarray  # beyond gravity, springs and dampers

    @classmethod
    def of(cls, model: mujoco.MjModel, clip: Clip) -> "Demand":
        """`clip` is at the control rate, and in the model's order of joints."""
        curve = spline_through(clip.time, clip.qpos)
        qvel, qacc, torque = curve(clip.time, 1), curve(clip.time, 2), np.empty_like(clip.qpos)
        free = copy.copy(model)
        free.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONSTRAINT)
        # The discrete step's inverse would add that step's own inertia.
        free.opt.integrator = mujoco.mjtIntegrator.mjINT_EULER
        data = mujoco.MjData(free)
        for frame, qpos in enumerate(clip.qpos):
            data.qpos[:], data.qvel[:], data.qacc[:] = qpos, qvel[frame], qacc[frame]
            mujoco.mj_inverse(free, data)
            torque[frame] = data.qfrc_inverse
        return cls(clip.qpos, qvel, torque)


def spline_through(time: np.ndarray, qpos: np.ndarray) -> BSpline:
    """The curve whose derivatives are taken as a motion's speeds and accelerations."""
    return make_interp_spline(time, qpos, k=min(5, len(time) - 1))


def frame_activations(
    engine: Engine, demand: Demand, joints: Sequence[int], muscles: Sequence[int]
) -> np.ndarray:
    """Static optimisation of `muscles` for the torques at `joints`.

    Returns activations (members, frames, all muscles).
    """
    model, joints, muscles = engine.model, list(joints), list(muscles)
    key = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_KEY, "default")
    arms = moment_arms(engine, model.qpos0 if key < 0 else model.key_qpos[key], range(model.nv))
    peak_force = engine.parameter("actuator_gainprm")[..., columns.FORCE]
    unit = reserve_unit(peak_force, arms, RESERVE)
    bounds = [bound[muscles] for bound in muscle_bounds(model)]
    activations = np.zeros((engine.size, len(demand.qpos), model.nu))
    for frame, torque in enumerate(demand.torque[:, joints]):
        arms = moment_arms(engine, demand.qpos[frame], joints)[:, muscles]
        passive = -engine.muscle_force[:, muscles]
        engine.qvel[:], engine.act[:] = demand.qvel[frame], 1.0
        engine.forward()
        capacity = Capacity(arms, passive, -engine.muscle_force[:, muscles] - passive, *bounds)
        activations[:, frame, muscles] = capacity.activations(torque, unit)
    return activations


def moment_arms(engine: Engine, qpos: np.ndarray, joints: Sequence[int]) -> np.ndarray:
    """(members, muscles, joints): how fast paths shorten at 1 rad/s. Muscles are left inactive."""
    arms = np.empty((engine.size, engine.model.nu, len(joints)))
    engine.qpos[:], engine.act[:] = qpos, 0.0
    for column, joint in enumerate(joints):
        engine.qvel[:] = np.arange(engine.model.nv) == joint
        engine.forward()
        arms[..., column] = -engine.muscle_velocity
    return arms


def replay(engine: Engine, clip: Clip, joints: Sequence[int], muscles: Sequence[int]) -> np.ndarray:
    """The angles (members, frames, all joints) if each step is excited by its mean activations.

    Only `muscles` are active, and only `joints` are free, while the others follow the clip. A
    member that diverged has NaN.
    """
    demand = Demand.of(engine.model, clip)
    activations = frame_activations(engine, demand, joints, muscles)
    excitations = (activations[:, :-1] + activations[:, 1:]) / 2
    others = [joint for joint in range(engine.model.nv) if joint not in joints]
    engine.prescribe(others)
    engine.qpos[:], engine.qvel[:] = demand.qpos[0], demand.qvel[0]
    engine.act[:] = excitations[:, 0]
    angles, lost = np.empty((engine.size, *demand.qpos.shape)), np.zeros(engine.size, dtype=bool)
    angles[:, 0] = engine.qpos
    for step, acceleration in enumerate(np.diff(demand.qvel[:, others], axis=0) / CONTROL_DT):
        lost |= engine.step(excitations[:, step], acceleration)
        engine.qpos[lost], engine.qvel[lost], engine.act[lost] = demand.qpos[step], 0.0, 0.0
        engine.qpos[:, others] = demand.qpos[step + 1, others]
        angles[:, step + 1] = engine.qpos
    angles[lost] = np.nan
    return angles
