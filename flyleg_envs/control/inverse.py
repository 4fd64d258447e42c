"""Static optimisation on an engine, and the replay of its activations, for all members at once."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.interpolate import make_interp_spline

from flyleg_envs.control.box_qp import solve_boxes
from flyleg_envs.control.dynamics import muscle_bounds
from flyleg_envs.engines import Engine
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.motion.clip import Clip

RESERVE = 0.01  # the share of the strongest muscle's torque that costs as much as a whole muscle


@dataclass(frozen=True, eq=False)
class Demand:
    """A motion at each frame, and what it asks of the muscles in the middle of each step."""

    qpos: np.ndarray  # (frames, joints)
    qvel: np.ndarray
    middle_qpos: np.ndarray  # (steps, joints)
    middle_qvel: np.ndarray
    torque: np.ndarray  # beyond gravity, springs and dampers

    @classmethod
    def of(cls, model: mujoco.MjModel, clip: Clip) -> "Demand":
        """`clip` is at the control rate, and in the model's order of joints."""
        curve = make_interp_spline(clip.time, clip.qpos, k=min(5, len(clip) - 1))
        qvel, middle = curve(clip.time, 1), clip.time[:-1] + CONTROL_DT / 2
        qpos, speed, torque = curve(middle), curve(middle, 1), np.diff(qvel, axis=0) / CONTROL_DT
        free = copy.copy(model)
        free.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONSTRAINT)
        data = mujoco.MjData(free)
        for step in range(len(middle)):
            data.qpos[:], data.qvel[:], data.qacc[:] = qpos[step], speed[step], torque[step]
            mujoco.mj_inverse(free, data)
            torque[step] = data.qfrc_inverse
        return cls(clip.qpos, qvel, qpos, speed, torque)


def static_activations(
    engine: Engine,
    demand: Demand,
    joints: Sequence[int],
    muscles: Sequence[int],
    show: Callable[..., None] = lambda step: None,
) -> tuple[np.ndarray, np.ndarray]:
    """The least squared activations of `muscles` that give the torques at `joints`.

    Returns activations (members, steps, all muscles), and the torques that they leave to reserves
    (members, steps, joints).
    """
    joints, muscles, steps = list(joints), list(muscles), len(demand.torque)
    low, high = (bound[muscles] for bound in muscle_bounds(engine.model))
    activations = np.zeros((engine.size, steps, engine.model.nu))
    reserves = np.empty((engine.size, steps, len(joints)))
    arms, levels = np.empty((engine.size, len(joints), len(muscles))), low
    for step in range(steps):
        engine.qpos[:], engine.act[:] = demand.middle_qpos[step], 0.0
        for row, joint in enumerate(joints):  # a moment arm is a path's speed at 1 rad/s
            engine.qvel[:] = np.arange(engine.model.nv) == joint
            engine.forward()
            arms[:, row] = engine.muscle_velocity[:, muscles]
        passive = engine.muscle_force[:, muscles]
        engine.qvel[:], engine.act[:] = demand.middle_qvel[step], 1.0
        engine.forward()
        if step == 0:
            peak = engine.parameter("actuator_gainprm")[:, None, muscles, 2]
            unit = RESERVE * np.abs(arms * peak).max(axis=(1, 2), keepdims=True, initial=1e-100)
        gain = arms * (engine.muscle_force[:, muscles] - passive)[:, None] / unit
        wanted = (demand.torque[step, joints, None] - arms @ passive[..., None]) / unit
        turned = gain.swapaxes(1, 2)
        hessian, gradient = turned @ gain + np.eye(len(muscles)), -(turned @ wanted)[..., 0]
        levels, _ = solve_boxes(hessian, gradient, low, high, levels)
        activations[:, step, muscles] = levels
        reserves[:, step] = (unit * (wanted - gain @ levels[..., None]))[..., 0]
        show(step + 1)
    return activations, reserves


def replay(
    engine: Engine,
    demand: Demand,
    excitations: np.ndarray,
    joints: Sequence[int],
    show: Callable[..., None] = lambda step: None,
) -> np.ndarray:
    """The angles (members, frames, all joints) that excitations give, with no feedback.

    Only `joints` are free, and the others follow the motion. A member that diverged has NaN.
    """
    others = [joint for joint in range(engine.model.nv) if joint not in joints]
    engine.prescribe(others)
    engine.qpos[:], engine.qvel[:], engine.act[:] = (
        demand.qpos[0],
        demand.qvel[0],
        excitations[:, 0],
    )
    angles, lost = np.empty((engine.size, *demand.qpos.shape)), np.zeros(engine.size, dtype=bool)
    angles[:, 0] = engine.qpos
    for step, acceleration in enumerate(np.diff(demand.qvel[:, others], axis=0) / CONTROL_DT):
        lost |= engine.step(excitations[:, step], acceleration)
        engine.qpos[lost], engine.qvel[lost], engine.act[lost] = demand.qpos[step], 0.0, 0.0
        engine.qpos[:, others] = demand.qpos[step + 1, others]
        angles[:, step + 1] = engine.qpos
        show(step + 1)
    angles[lost] = np.nan
    return angles
