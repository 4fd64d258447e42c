"""What a limb's muscles, springs and weight do while it is still."""

from dataclasses import dataclass

import mujoco
import numpy as np

from flyleg_envs.model.limb import Limb
from flyleg_envs.statics.optimization import Capacity, muscle_bounds

UP = np.array([0.0, 0.0, 1.0])  # in the limb's frame


@dataclass(frozen=True, eq=False)
class Statics:
    """Each array has the poses on its first axis. Torques are (poses, joints), in µN mm."""

    qpos: np.ndarray
    muscles: Capacity
    springs: np.ndarray
    gravity: np.ndarray
    load: np.ndarray  # of 1 µN straight up on the claw
    axes: np.ndarray  # (poses, joints, 3), in the limb's frame

    @classmethod
    def of(cls, limb: Limb, qpos: np.ndarray) -> "Statics":
        model, data, count = limb.model, mujoco.MjData(limb.model), len(qpos)
        moments, axes = np.empty((count, model.nu, model.nv)), np.empty((count, model.nv, 3))
        silent, full = np.empty((2, count, model.nu))
        springs, gravity, load = np.empty((3, count, model.nv))
        sparse = data.actuator_moment, data.moment_rownnz, data.moment_rowadr, data.moment_colind
        for pose, angles in enumerate(qpos):
            data.qpos[:] = angles
            mujoco.mj_fwdPosition(model, data)
            mujoco.mj_fwdVelocity(model, data)
            mujoco.mju_sparse2dense(moments[pose], *sparse)
            for level, tension in (0, silent), (1, full):
                data.act[:] = level
                mujoco.mj_fwdActuation(model, data)
                tension[pose] = -data.actuator_force
            springs[pose], gravity[pose] = data.qfrc_spring, -data.qfrc_bias
            load[pose] = load_torque(limb, data)
            axes[pose] = data.xaxis @ limb.landmarks.axes
        capacity = Capacity(-moments, silent, full - silent, *muscle_bounds(model))
        return cls(qpos, capacity, springs, gravity, load, axes)

    @property
    def passive(self) -> np.ndarray:
        """The torque of the springs and of the silent muscles."""
        return self.springs + self.muscles.torques(self.muscles.passive)

    @property
    def active(self) -> np.ndarray:
        """What full activation of each muscle adds, as (poses, muscles, joints)."""
        return self.muscles.moment_arms * self.muscles.active[..., None]

    def available(self, sign: int) -> np.ndarray:
        """The active torque of all muscles that raise (1) or lower (-1) each angle."""
        return np.maximum(sign * self.active, 0).sum(axis=1)

    def needed(self, load: float) -> np.ndarray:
        """The torque that muscles must give to hold each pose under this load in µN."""
        return -(self.springs + self.gravity + load * self.load)


def load_torque(limb: Limb, data: mujoco.MjData) -> np.ndarray:
    """The joint torques of 1 µN straight up on the claw."""
    jacobian = np.empty((3, limb.model.nv))
    mujoco.mj_jacSite(limb.model, data, jacobian, None, limb.landmarks.sites[limb.landmarks.claw])
    return limb.landmarks.axes @ UP @ jacobian


def swept(qpos: np.ndarray, joint: int, angles: np.ndarray) -> np.ndarray:
    """The pose, with one joint at each of these angles."""
    return np.where(np.arange(len(qpos)) == joint, angles[:, None], qpos)
