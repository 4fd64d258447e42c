"""MuJoCo's activation dynamics, turned round: u = a + τ da/dt, in the middle of each step.

τ jumps where a rise turns into a fall, and Gauss–Newton chatters at such a kink. So each term of
the fit takes one τ throughout. `levels` are activations, as (frames, muscles).
"""

import mujoco
import numpy as np

from flyleg_envs.activity.fitting.least_squares import Terms
from flyleg_envs.model.columns import ACTIVATION_TIME, DEACTIVATION_TIME
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.statics.optimization import muscle_bounds


def excitations(model: mujoco.MjModel, levels: np.ndarray) -> np.ndarray:
    """(frames - 1, muscles): those that lead from each frame's activations to the next's."""
    return _excitations(model, levels, np.diff(levels, axis=0) > 0)[0]


def roughness(model: mujoco.MjModel, levels: np.ndarray, smoothing: float) -> Terms:
    """Each excitation's change in `smoothing` s, with the geometric mean of the two τ."""
    times = model.actuator_dynprm[:, [ACTIVATION_TIME, DEACTIVATION_TIME]]
    steps = np.sqrt(times.prod(axis=1))[:, None] / CONTROL_DT
    slopes = smoothing / CONTROL_DT * (steps * [1, -2, 1] + [-0.5, 0, 0.5])
    changes = levels[:-2] * slopes[:, 0] + levels[1:-1] * slopes[:, 1] + levels[2:] * slopes[:, 2]
    return Terms(changes.reshape(-1, 1), np.tile(slopes, (len(changes), 1))[:, None])


def margins(model: mujoco.MjModel, levels: np.ndarray) -> Terms:
    """How far each excitation is above its least in a fall, and below its greatest in a rise."""
    least, most = muscle_bounds(model)
    (falls, of_falls), (rises, of_rises) = (_excitations(model, levels, x) for x in (False, True))
    inside = np.stack([falls - least, most - rises], axis=-1)
    return Terms(inside.reshape(-1, 2), np.stack([of_falls, -of_rises], axis=-2).reshape(-1, 2, 2))


def _excitations(
    model: mujoco.MjModel, levels: np.ndarray, rising: np.ndarray | bool
) -> tuple[np.ndarray, np.ndarray]:
    """Also their slopes (..., 2), by the activations at the step's start and at its end."""
    rise, fall = model.actuator_dynprm[:, [ACTIVATION_TIME, DEACTIVATION_TIME]].T
    middle, rate = (levels[1:] + levels[:-1]) / 2, np.diff(levels, axis=0) / CONTROL_DT
    slowing = 0.5 + 1.5 * middle.clip(0.0, 1.0)
    time = np.where(rising, rise * slowing, fall / slowing)
    by_middle = 1 + 1.5 * abs(rate) * time / slowing * ((middle > 0) & (middle < 1))
    by_rate = time / CONTROL_DT
    return middle + time * rate, np.stack([by_middle / 2 - by_rate, by_middle / 2 + by_rate], -1)
