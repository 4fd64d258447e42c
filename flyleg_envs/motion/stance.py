"""When a walking leg stands on the ground, and what it then bears."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, grey_opening, maximum_filter, median_filter
from scipy.special import expit

from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.motion.steps import runs

BODY_WEIGHT = 10.0  # µN (Azevedo et al. 2020, eLife 56754)
TRIPOD_LOAD = 3.3  # µN, straight up on the claw of each of three legs that share it
_BLUR = 0.004  # s, so that a tremor is not taken for a step
_CREEP = 3.0  # mm/s. A swing reaches about 50.
_DEPTH = 1.0  # mm below the thorax–coxa joint. The ground is about 1.4 below.
_LEAST_LIFT = 0.15  # mm, of a step. In the 32 clean clips of walking it is 0.2 to 0.67.
_GAIT_BLUR = 0.2  # s, over which a fly is taken to walk one way
_BRIEFEST = 0.01  # s, of a stance or a swing
_SLIDE, _CLEAR = 25.0, 0.35  # mm/s and mm, over the floor. A standing claw has less of both.
_STILL, _OF_SWING, _STEP = 12.0, 0.6, 0.1  # mm/s that is no step; a share; and s
_SWING, _JITTER = 0.02, 0.005  # s: about half of one, and that in which noise moves a claw
_TREMOR, _BRISK = 2.0, 20.0  # mm/s, the least and the most pace that a claw is judged against
# The log odds of a load, and what each mark of a swing takes from them, are fitted to the walking
# policies' contacts.
_DOWN, _LIFTED = 2.4, np.array([2.2, 2.0, 4.1])  # a lone claw's forward speed, lift, and climb
_PLANTED, _SLIPPING, _RAISED = 5.1, 2.8, 36.0  # on a floor. The last is for each mm.
# Over each of these two ranges, a chance rises from 0 to 1.
_BRIEF = 0.35, 0.6  # the quick share of a claw's pace. Walking has 0.7, and grooming 0.3.
_CROUCHED = 0.15, 0.6  # mm, a claw's mean depth
_STROKE = 0.6  # mm. A claw that goes so far back at one level steps, however slowly it swings.
_ALOFT, _STANDING, _MAY_STAND = 0.8, 1.1, 0.25  # mm deep, and a still claw's chance between them
_ACROSS = 0.5  # mm inward of its coxa, beyond which a claw rubs the other leg
_MOST_LAME = 0.25


def find_stance(claw: np.ndarray, *, walks_forward: bool = True) -> np.ndarray:
    """In which frames the claw (frames, 3) is on the ground: it does not move as in a swing.

    If the fly is known to walk forward, that is whenever the claw moves back. Otherwise it may also
    stand, groom or walk backward, so the claw must be low, and its lift tells which way it swings.
    """
    speed = _velocity(claw[:, 0])
    if walks_forward:
        return speed < 0
    touches = (_heading(claw) * speed < _CREEP) & (claw[:, 2] < -_DEPTH)
    return median_filter(touches, 2 * round(_BRIEFEST / CONTROL_DT) + 1, mode="nearest")


def chance_of_footing(claw: np.ndarray, noise: float, seen: np.ndarray | bool = True) -> np.ndarray:
    """The chance that a lone claw (frames, 3), tracked to `noise` mm, bears a load.

    The ground is not seen. But however short or slow a fly's steps are, their swings are brief, and
    between them the claw is low, level and moving back. Each is judged against the claw's own pace.
    Where the claw is not `seen`, its depth is a guess, which does not prove that it stands.
    """
    velocity, depth, jitter = _velocity(claw), -claw[:, 2], max(noise / _JITTER, _TREMOR)
    pace, drift = _size(velocity) + jitter, _blurred(velocity, _SWING)
    brevity = _size(velocity - drift) / pace
    lift = (_blurred(depth, _SWING) - depth) / _BRIEFEST
    marks = np.array([_heading(claw) * velocity[:, 0], lift, abs(velocity[:, 2])])
    is_down = expit(_DOWN - _LIFTED @ marks / pace.clip(max=_BRISK))
    steps = np.interp(brevity, _BRIEF, (0, 1))
    lowest = maximum_filter(depth, round(2 * _STEP / CONTROL_DT))
    creeps = _CREEP * CONTROL_DT * (seen | (depth < _STANDING))
    for own in (slice(*x) for x in runs(is_down > 0.5)):  # it stays down until it is lifted
        stroke = np.ptp(claw[own, 0]) > max(_STROKE, creeps[own].sum(), 2 * np.ptp(depth[own]))
        if depth[own].max() < lowest[own].max() - _CLEAR:  # it has stopped in mid-swing
            steps[own] = 0
        elif stroke or steps[own].max() == 1:
            steps[own] = 1
    may_stand = (depth > _ALOFT) & (_size(drift) < _TREMOR)
    stands = np.where(seen & (depth > _STANDING), 1, _MAY_STAND * may_stand)
    is_under = (depth > 0) & (claw[:, 1] > -_ACROSS)
    reaches = np.interp(_blurred(depth, _STEP / 2), _CROUCHED, (0, 1)) * is_under
    return _steady(np.min([is_down, np.maximum(steps, stands), reaches], axis=0))


def chance_of_support(claws: np.ndarray) -> np.ndarray:
    """The chance that each of six claws (frames, legs, 3) bears a load, on a floor at z = 0.

    Its lift counts from its own lowest places, since the floor and the claws are not seen exactly.
    """
    speed, height = np.linalg.norm(_velocity(claws), axis=-1), claws[..., 2]
    step = round(_STEP / CONTROL_DT), 1
    slip = speed / np.clip(_OF_SWING * maximum_filter(speed, step), _STILL, _SLIDE)
    lift = height - grey_opening(height, step)
    return _steady(expit(_PLANTED - _SLIPPING * slip - _RAISED * lift) * (height < _CLEAR))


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


def _heading(claw: np.ndarray) -> np.ndarray:
    """About each frame, -1 if the claw is higher as it moves back than forward, or else 1."""
    speed = _velocity(claw[:, 0])
    weights = np.maximum([speed, -speed], 0).T + _CREEP / 100  # so that none sums to 0
    forward, back = (_blurred(weights * claw[:, 2:], _GAIT_BLUR) / _blurred(weights, _GAIT_BLUR)).T
    is_long = len(claw) * CONTROL_DT >= _GAIT_BLUR  # a part of one step does not show its way
    return np.where(is_long & (forward - back < -_LEAST_LIFT), -1, 1)


def _steady(chances: np.ndarray) -> np.ndarray:
    return median_filter(chances, round(_BRIEFEST / CONTROL_DT), mode="nearest", axes=0)


def _velocity(places: np.ndarray) -> np.ndarray:
    return gaussian_filter1d(places, _BLUR / CONTROL_DT, 0, order=1, mode="nearest") / CONTROL_DT


def _blurred(values: np.ndarray, seconds: float) -> np.ndarray:
    return gaussian_filter1d(values, seconds / CONTROL_DT, axis=0)


def _size(vectors: np.ndarray) -> np.ndarray:
    """Their root mean square over about a step."""
    return np.sqrt(_blurred(np.sum(vectors**2, axis=1), _STEP / 2))
