"""The terms that keep excitations smooth and within bounds, where u = a + τ da/dt.

τ jumps where a rise turns into a fall, and Gauss–Newton chatters at such a kink. So each term of
the fit takes one τ throughout. `levels` are activations, as (frames, muscles).
"""

import mujoco
import numpy as np

from flyleg_envs.activity.fitting.least_squares import Terms
from flyleg_envs.model.activation import excitations_and_slopes
from flyleg_envs.model.columns import ACTIVATION_TIME, DEACTIVATION_TIME
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.statics.optimization import muscle_bounds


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
    (falls, of_falls), (rises, of_rises) = (
        excitations_and_slopes(model, levels, x) for x in (False, True)
    )
    inside = np.stack([falls - least, most - rises], axis=-1)
    return Terms(inside.reshape(-1, 2), np.stack([of_falls, -of_rises], axis=-2).reshape(-1, 2, 2))
