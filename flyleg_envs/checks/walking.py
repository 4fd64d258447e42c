"""Whether the leg can bear the body, and how much of walking's torque any armature takes."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import linprog

from flyleg_envs.checks.findings import AZEVEDO, Finding
from flyleg_envs.checks.statics import Statics
from flyleg_envs.model.limb import Limb
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.library import CLEAN_SPLITS
from flyleg_envs.motion.stance import TRIPOD_LOAD, find_stance
from flyleg_envs.statics.demand import Demand, spline_through

WALKING = (*CLEAN_SPLITS, "clean-walk")
MOST_ACTIVATION = 0.6
LEAST_BORNE = 99.0  # % of stance poses
MOST_ARMATURE = 20.0  # % of the torque
_STANCE_POSES = 200


def stance_poses(limb: Limb, clips: Sequence[Clip]) -> np.ndarray:
    """Evenly spaced among all the frames of stance."""
    claws = (limb.forward_kinematics(clip.qpos)[:, limb.landmarks.claw] for clip in clips)
    poses = np.vstack([x.qpos[find_stance(claw)] for x, claw in zip(clips, claws, strict=True)])
    return poses[np.linspace(0, len(poses) - 1, _STANCE_POSES).astype(int)]


def walking_findings(limb: Limb, clips: Sequence[Clip], stance: Statics) -> Iterator[Finding]:
    peaks = least_peak_activation(stance, TRIPOD_LOAD)
    detail = (
        f"with no activation over {MOST_ACTIVATION}; full activation bears it in "
        f"{np.mean(peaks <= 1):.0%}"
    )
    borne = 100 * np.mean(peaks <= MOST_ACTIVATION)
    yield Finding(
        "leg",
        f"bears {TRIPOD_LOAD} µN in stance",
        borne,
        "% of poses",
        LEAST_BORNE,
        source=AZEVEDO,
        fly="a third of its 10 µN",
        detail=detail,
    )
    if not limb.model.dof_armature.any():
        return
    torque = np.vstack([Demand.of(limb.model, x).torque for x in clips])
    qacc = np.vstack([spline_through(x.time, x.qpos)(x.time, 2) for x in clips])
    share = 100 * np.linalg.norm(limb.model.dof_armature * qacc) / np.linalg.norm(torque)
    yield Finding("leg", "armature's torque", share, "% of walking's", most=MOST_ARMATURE, fly="0")


def least_peak_activation(statics: Statics, load: float) -> np.ndarray:
    """For each pose, the least that the most active muscle can be while every joint is balanced.

    It is infinite where no strength would do.
    """
    wanted = statics.needed(load) - statics.muscles.torques(statics.muscles.passive)
    count = statics.active.shape[1]
    # The unknowns are the activations and then their peak, which alone is minimised.
    peak = np.eye(count + 1)[-1]
    under_peak = np.column_stack([np.eye(count), -np.ones(count)])
    peaks = []
    for gains, torque in zip(statics.active, wanted, strict=True):
        balance = np.column_stack([gains.T, np.zeros(len(torque))])
        solved = linprog(peak, A_ub=under_peak, b_ub=np.zeros(count), A_eq=balance, b_eq=torque)
        peaks.append(solved.fun if solved.success else np.inf)
    return np.array(peaks)
