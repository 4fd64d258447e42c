"""When a walking leg stands on the ground, and what it then bears."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from flyleg_envs.model.limb import CONTROL_DT

BODY_WEIGHT = 10.0  # µN (Azevedo et al. 2020, eLife 56754)
TRIPOD_LOAD = 3.3  # µN, straight up on the claw of each of three legs that share it
_BLUR = 0.004  # s, so that a tremor is not taken for a step
_CREEP = 3.0  # mm/s. A swing reaches about 50.
_DEPTH = 1.0  # mm below the thorax–coxa joint. The ground is about 1.4 below.
LEAST_LIFT = 0.15  # mm, of a step. In the 32 clean clips of walking it is 0.2 to 0.67.
_GAIT_BLUR = 0.2  # s, over which a fly is taken to walk one way
_BRIEFEST = 0.01  # s, of a stance or a swing


def find_stance(claw: np.ndarray, *, walks_forward: bool = True) -> np.ndarray:
    """In which frames the claw (frames, 3) is on the ground: it does not move as in a swing.

    If the fly is known to walk forward, that is whenever the claw moves back. Otherwise it may also
    stand, groom or walk backward, so the claw must be low, and its lift tells which way it swings.
    """
    speed = _forward_speed(claw)
    if walks_forward:
        return speed < 0
    is_long = len(claw) * CONTROL_DT >= _GAIT_BLUR  # a part of one step does not show its way
    heading = np.where(is_long & (_lift(claw) < -LEAST_LIFT), -1, 1)
    touches = (heading * speed < _CREEP) & (claw[:, 2] < -_DEPTH)
    return median_filter(touches, 2 * round(_BRIEFEST / CONTROL_DT) + 1, mode="nearest")


def step_height(claw: np.ndarray, contact: np.ndarray) -> float | None:
    """The median size of the lift at the touchdowns in mm, if there are any."""
    lifts = _lift(claw)[1:][contact[1:] & ~contact[:-1]]
    return float(np.median(abs(lifts))) if len(lifts) else None


def _lift(claw: np.ndarray) -> np.ndarray:
    """About each frame, how much higher in mm the claw moves forward than back.

    It is negative in walking backward, and near 0 for a claw that moves at one height.
    """
    speed, blur = _forward_speed(claw), _GAIT_BLUR / CONTROL_DT
    weights = np.maximum([speed, -speed], 0) + _CREEP / 100  # so that none sums to 0
    sums, totals = gaussian_filter1d([weights * claw[:, 2], weights], blur)
    forward, back = sums / totals
    return forward - back


def _forward_speed(claw: np.ndarray) -> np.ndarray:
    return gaussian_filter1d(claw[:, 0], _BLUR / CONTROL_DT, order=1, mode="nearest") / CONTROL_DT
