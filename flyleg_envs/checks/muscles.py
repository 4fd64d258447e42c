"""The checks of any limb's muscles, and of the torque that they give each joint."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from flyleg_envs.checks.findings import ACTION, Finding
from flyleg_envs.checks.statics import Statics
from flyleg_envs.control.experiments.preparation import default_pose
from flyleg_envs.model import columns
from flyleg_envs.model.limb import Limb

LEAST_AS_DECLARED = 99.0  # % of poses, for a muscle that crosses several hinges
LEAST_ACTIVE = 10.0  # % of peak force
MOST_PASSIVE = 20.0  # % of peak force
LEAST_ARM = 0.1  # % of the limb's length
MOST_TOP_SPEED = 25.0  # fibre lengths a second, in a fly
MOST_DEACTIVATION = 30.0  # ms, in a fly
_ROUNDING = 1e-9  # mm

_muscle, _joint = partial(Finding, kind="muscle"), partial(Finding, kind="joint")


def muscle_findings(
    limb: Limb, signs: np.ndarray, poses: Statics, sweeps: Sequence[Statics]
) -> Iterator[Finding]:
    """A muscle that crosses one hinge is tested over its whole range, and any other in `poses`."""
    rest = Statics.of(limb, default_pose(limb)[None])
    arms = np.concatenate([x.muscles.moment_arms for x in (poses, *sweeps)])
    crossed = np.abs(arms).max(axis=0) > _ROUNDING
    least_arm_um = 1e3 * _reach(limb, rest) * LEAST_ARM / 100
    for index, name in enumerate(limb.muscles):
        hinges = np.flatnonzero(crossed[index])
        statics = sweeps[hinges[0]] if len(hinges) == 1 else poses
        yield _action(limb, index, signs[index], statics, whole_range=len(hinges) == 1)

        percent, own = 100 / limb.peak_force[index], statics.muscles
        usual, resting = np.median(own.active[:, index]), rest.muscles.active[0, index]
        where = "in the default pose" if resting < usual else "in the median pose"
        active = percent * min(usual, resting)
        yield _muscle(name, "active force", active, "% of peak", LEAST_ACTIVE, detail=where)
        passive = percent * own.passive[:, index].max()
        yield _muscle(name, "passive force", passive, "% of peak", most=MOST_PASSIVE)
        arm = np.median(np.linalg.norm(own.moment_arms[:, index], axis=1))
        yield _muscle(name, "moment arm", 1e3 * arm, "µm", least_arm_um)


def speed_findings(limb: Limb) -> Iterator[Finding]:
    """A fly's muscles neither shorten very fast nor relax slowly."""
    speeds = limb.model.actuator_gainprm[:, columns.VMAX]
    times = 1e3 * limb.model.actuator_dynprm[:, columns.DEACTIVATION_TIME]
    for name, speed, time in zip(limb.muscles, speeds, times, strict=True):
        yield _muscle(name, "top speed", speed, "lengths/s", most=MOST_TOP_SPEED)
        yield _muscle(name, "deactivation", time, "ms", most=MOST_DEACTIVATION)


def joint_findings(limb: Limb, poses: Statics) -> Iterator[Finding]:
    """A joint must be drivable each way in the median pose, by more than rounding errors."""
    least = 1e-3 * np.median(np.abs(poses.active).sum(axis=1), axis=0).max()
    for sign, way in (1, "raising torque"), (-1, "lowering torque"):
        for name, torque in zip(limb.joints, poses.available(sign).T, strict=True):
            detail = f"from {torque.min():.3g} to {torque.max():.3g} over the poses"
            usual = float(np.median(torque))
            yield _joint(name, way, usual, "µN mm", max(float(least), _ROUNDING), detail=detail)


def _action(
    limb: Limb, muscle: int, signs: np.ndarray, statics: Statics, whole_range: bool
) -> Finding:
    name, joints = limb.muscles[muscle], np.flatnonzero(signs)
    least = 100.0 if whole_range else LEAST_AS_DECLARED
    if not len(joints):
        return _muscle(name, ACTION, None, "% of poses", least, required=False)
    right = (statics.muscles.moment_arms[:, muscle] * signs)[:, joints] > _ROUNDING
    parts = []
    for joint, acts in zip(joints, right.T, strict=True):
        parts.append(f"{'+' if signs[joint] > 0 else '-'}{limb.joints[joint]}")
        if len(wrong := np.degrees(statics.qpos[~acts, joint])):
            parts[-1] += f" is not met at angles from {wrong.min():.0f}° to {wrong.max():.0f}°"
    share = 100 * right.all(axis=1).mean()
    return _muscle(name, ACTION, share, "% of poses", least, detail=", ".join(parts))


def _reach(limb: Limb, rest: Statics) -> float:
    """The longest limb's length in mm, from the origin through its landmarks."""
    model, points = limb.model, limb.forward_kinematics(rest.qpos)[0]
    reached = {0: (0.0, np.zeros(3))}  # each body's last landmark, and the length up to that
    for site, point in zip(limb.landmarks.sites, points, strict=True):
        body = above = model.site_bodyid[site]
        while above not in reached:
            above = model.body_parentid[above]
        length, last = reached[above]
        reached[body] = length + float(np.linalg.norm(point - last)), point
    return max(length for length, _ in reached.values())
