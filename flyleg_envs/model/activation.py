"""MuJoCo's activation dynamics, turned round: u = a + τ da/dt, in the middle of each step.

`levels` are activations, as (frames, muscles).
"""

import mujoco
import numpy as np

from flyleg_envs.model.columns import ACTIVATION_TIME, DEACTIVATION_TIME
from flyleg_envs.model.limb import CONTROL_DT


def excitations(model: mujoco.MjModel, levels: np.ndarray) -> np.ndarray:
    """(frames - 1, muscles): those that lead from each frame's activations to the next's."""
    return excitations_and_slopes(model, levels, np.diff(levels, axis=0) > 0)[0]


def excitations_and_slopes(
    model: mujoco.MjModel, levels: np.ndarray, rising: np.ndarray | bool
) -> tuple[np.ndarray, np.ndarray]:
    """The slopes (..., 2) are by the activations at the step's start and at its end."""
    rise, fall = model.actuator_dynprm[:, [ACTIVATION_TIME, DEACTIVATION_TIME]].T
    middle, rate = (levels[1:] + levels[:-1]) / 2, np.diff(levels, axis=0) / CONTROL_DT
    slowing = 0.5 + 1.5 * middle.clip(0.0, 1.0)
    time = np.where(rising, rise * slowing, fall / slowing)
    by_middle = 1 + 1.5 * abs(rate) * time / slowing * ((middle > 0) & (middle < 1))
    by_rate = time / CONTROL_DT
    return middle + time * rate, np.stack([by_middle / 2 - by_rate, by_middle / 2 + by_rate], -1)
