"""When a walking leg stands on the ground, and what it then bears."""

import itertools

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, median_filter

from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.motion.steps import bouts

BODY_WEIGHT = 10.0  # µN (Azevedo et al. 2020, eLife 56754)
TRIPOD_LOAD = 3.3  # µN, straight up on the claw of each of three legs that share it
_BLUR = 0.004  # s, so that a tremor is not taken for a step
_CREEP = 3.0  # mm/s. A swing reaches about 50.
_DEPTH = 1.0  # mm below the thorax–coxa joint. The ground is about 1.4 below.
LEAST_LIFT = 0.15  # mm, of a step. In the 32 clean clips of walking it is 0.2 to 0.67.
_GAIT_BLUR = 0.2  # s, over which a fly is taken to walk one way
_BRIEFEST = 0.01  # s, of a stance or a swing
_SLIDE, _CLEAR = 25.0, 0.35  # mm/s and mm, over the floor. A standing claw has less of both.
_STILL, _OF_SWING, _STEP = 12.0, 0.6, 0.1  # mm/s that is no step; a share; and s
_LANDED = 20.0  # mm/s, up or down
_CROUCHED, _STANDING = 0.5, 1.1  # mm, the least depths of a claw that steps, and of any other
_ACROSS = 0.5  # mm inward of its coxa, beyond which a claw rubs the other leg
_STROKE, _STEP_LIFT = 0.2, 0.08  # mm, the least of a step. One with less lift is twice as fast.
_MOST_LAME = 0.25


def find_stance(
    claw: np.ndarray, *, walks_forward: bool = True, depth: float = _DEPTH
) -> np.ndarray:
    """In which frames the claw (frames, 3) is on the ground: it does not move as in a swing.

    If the fly is known to walk forward, that is whenever the claw moves back. Otherwise it may also
    stand, groom or walk backward, so the claw must be low, and its lift tells which way it swings.
    """
    speed = _forward_speed(claw)
    if walks_forward:
        return speed < 0
    is_long = len(claw) * CONTROL_DT >= _GAIT_BLUR  # a part of one step does not show its way
    heading = np.where(is_long & (_lift(claw) < -LEAST_LIFT), -1, 1)
    touches = (heading * speed < _CREEP) & (claw[:, 2] < -depth)
    return median_filter(touches, 2 * round(_BRIEFEST / CONTROL_DT) + 1, mode="nearest")


def find_footing(claw: np.ndarray) -> np.ndarray:
    """When a lone claw (frames, 3) bears a load. The ground is not seen, so that is in a stance
    which is either deep, as in standing, or the stroke of a step.
    """
    could = (claw_speed(claw[:, 2:]) < _LANDED) & (claw[:, 1] > -_ACROSS)
    bears = _steady(find_stance(claw, walks_forward=False, depth=_CROUCHED) & could)
    pace = _CREEP * CONTROL_DT * np.where(abs(_lift(claw)) > _STEP_LIFT, 1, 2)
    for own in itertools.starmap(slice, bouts(bears)):
        steps = np.ptp(claw[own, 0]) > max(_STROKE, pace[own].sum())
        bears[own] = steps or np.median(claw[own, 2]) < -_STANDING
    return bears


def find_support(claws: np.ndarray) -> np.ndarray:
    """Which of six claws (frames, legs, 3) stand, in the frame of a floor at z = 0."""
    return _steady((slip(claws) < 1) & (claws[..., 2] < _CLEAR))


def slip(claws: np.ndarray) -> np.ndarray:
    """Each claw's speed, over the most that it has in stance. That is less among slow swings."""
    speed = claw_speed(claws)
    swing = maximum_filter1d(speed, round(_STEP / CONTROL_DT), axis=0)
    return speed / np.clip(_OF_SWING * swing, _STILL, _SLIDE)


def check_support(claws: np.ndarray, stance: np.ndarray) -> None:
    """Refuse a stance (frames, legs) that could not carry a fly. The left legs come first."""
    remedy = "Check the tracking and any --stance, or choose --frames in which it stands or walks."
    lame = stance.reshape(len(stance), 2, -1).sum(axis=2).min(axis=1) == 0
    if lame.mean() > _MOST_LAME:
        raise ValueError(
            f"In {lame.mean():.0%} of the frames the fly has no claw down on one side, so it would "
            f"fall. {remedy}"
        )
    heights = claws[..., 2]
    if not stance.all() and heights[stance].mean() > heights[~stance].mean() + _CLEAR / 10:
        raise ValueError(f"The claws are higher in stance than in swing. {remedy}")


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


def _steady(touches: np.ndarray) -> np.ndarray:
    return median_filter(touches, round(_BRIEFEST / CONTROL_DT), mode="nearest", axes=0)


def claw_speed(claws: np.ndarray) -> np.ndarray:
    """In mm/s, with the frames first and the coordinates last."""
    moves = gaussian_filter1d(claws, _BLUR / CONTROL_DT, axis=0, order=1, mode="nearest")
    return np.linalg.norm(moves, axis=-1) / CONTROL_DT


def _forward_speed(claw: np.ndarray) -> np.ndarray:
    return gaussian_filter1d(claw[:, 0], _BLUR / CONTROL_DT, order=1, mode="nearest") / CONTROL_DT
