"""Static optimisation: the least squared activations that give each frame's joint torques.

The muscles' figures are arrays, so that OpenSim and both engines are solved for in one way.
"""

from collections.abc import Collection
from dataclasses import dataclass

import mujoco
import numpy as np

from flyleg_envs.model.limb import Limb
from flyleg_envs.statics.box_qp import solve_boxes

RESERVE = 0.01


def muscle_bounds(model: mujoco.MjModel) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest excitation that make a difference to each muscle."""
    low, high = np.where(model.actuator_ctrllimited, model.actuator_ctrlrange.T, [[0.0], [1.0]])
    return low.clip(0.0, 1.0), high.clip(0.0, 1.0)


def muscles_crossing(limb: Limb, joints: Collection[str]) -> list[str]:
    """Those that have a moment arm about any of these joints."""
    data = mujoco.MjData(limb.model)
    data.qvel[limb.hinges] = np.isin(limb.joints, list(joints))
    mujoco.mj_forward(limb.model, data)
    return [x for x, speed in zip(limb.muscles, data.actuator_velocity, strict=True) if speed]


def reserve_unit(peak_force: np.ndarray, moment_arms: np.ndarray, share: float) -> np.ndarray:
    """The torque of a reserve that costs as much as one fully active muscle.

    It is that `share` of the largest torque that one muscle's peak force (..., muscles) gives, with
    the moment arms (..., muscles, joints) of the model's default pose.
    """
    largest = np.abs(peak_force[..., None] * moment_arms).max(axis=(-2, -1), initial=0.0)
    if not largest.all():
        raise ValueError("No muscle pulls on a free joint in the default pose. Add or enable one.")
    return share * largest


@dataclass(frozen=True, eq=False)
class Capacity:
    """What muscles can do in each of many states. Tension is `passive + activation * active`."""

    moment_arms: np.ndarray  # (..., muscles, joints)
    passive: np.ndarray  # (..., muscles)
    active: np.ndarray
    least: np.ndarray  # (muscles,), the bounds of activation
    most: np.ndarray

    def forces(self, activations: np.ndarray) -> np.ndarray:
        return self.passive + activations * self.active

    def torques(self, forces: np.ndarray) -> np.ndarray:
        return (forces[..., None, :] @ self.moment_arms)[..., 0, :]

    def activations(
        self,
        torques: np.ndarray,
        unit: np.ndarray | float,
        measured: np.ndarray | float = np.nan,
        weight: float = 0.0,
    ) -> np.ndarray:
        """Minimise `|a|² + |reserves / unit|² + weight * |a - measured|²` within the bounds.

        Reserves are what the muscles leave of `torques` (..., joints). `unit` has the leading
        shape, or is one number. `measured` (..., muscles) counts only where it is not NaN.
        """
        shape, unit = self.active.shape, np.asarray(unit)[..., None]
        gain = self.moment_arms * (self.active / unit)[..., None]
        needed = (torques - self.torques(self.passive)) / unit
        if not (np.isfinite(gain).all() and np.isfinite(needed).all()):
            raise ValueError("A force or a torque is not finite. Check the model and the motion.")
        weights = np.broadcast_to(weight * np.isfinite(measured), shape)
        hessian = gain @ gain.swapaxes(-2, -1) + (1 + weights)[..., None] * np.eye(shape[-1])
        gradient = -(gain @ needed[..., None])[..., 0] - weights * np.nan_to_num(measured)
        muscles = shape[-1]
        hessian, gradient = hessian.reshape(-1, muscles, muscles), gradient.reshape(-1, muscles)
        levels, _ = solve_boxes(hessian, gradient, self.least, self.most, start=self.least)
        return levels.reshape(shape)
