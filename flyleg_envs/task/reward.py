"""The reward, and the rule for ending an episode early."""

import numpy as np

TERMS = ("reward_xpos", "reward_qpos", "reward_qvel")
SHARPNESS = (5.0, 5.0, 3.0)
LOST_BELOW = 0.015


def reward_terms(
    xpos_error: np.ndarray, qpos_error: np.ndarray, qvel_error: np.ndarray
) -> np.ndarray:
    """exp(-5 d_xpos), exp(-5 d_qpos) and exp(-3 d_qvel), as (3, members). The reward is their mean.

    The errors are (members, landmarks, 3) in mm, and (members, joints) in rad and scaled rad/s.
    """
    d_xpos = np.add.reduce(_norm(xpos_error), axis=1) / xpos_error.shape[1]
    return np.exp(np.array([d_xpos, _norm(qpos_error), _norm(qvel_error)]) * _DECAY)


def has_lost_track(terms: np.ndarray) -> np.ndarray:
    """Whether the mean of the two position terms is below `LOST_BELOW`."""
    return terms[0] + terms[1] < 2 * LOST_BELOW


_DECAY = -np.array(SHARPNESS)[:, None]


def _norm(x: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(x, x))
