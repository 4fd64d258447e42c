"""Whether opposing muscles hold a fly's leg in one pose, with no feedback."""

from collections.abc import Iterator

import mujoco
import numpy as np

from flyleg_envs.checks.findings import Finding
from flyleg_envs.checks.stability import run
from flyleg_envs.checks.statics import Statics
from flyleg_envs.checks.tibia import PROBE
from flyleg_envs.control.experiments.preparation import default_pose
from flyleg_envs.model.limb import Limb

LEAST_SETTLED = 95.0  # % of cases
_CASES = 100
_LEVELS = 0.05, 0.3
_APART = 0.6  # rad between the two starts, at every joint
_SAME = 2.0  # degrees
_FLEXOR = 0.1
_EXTENSOR = 1.05 ** np.arange(-94, 1)  # from 0.01 to 1
_JUMP = 15.0  # degrees
_LOOK, _LOOKS = 0.05, 40  # s between looks at whether it has stopped, and how many
_STILL = np.radians(0.05)  # between two looks


def posture_findings(limb: Limb) -> Iterator[Finding]:
    yield _settling(limb)
    steps = -np.diff(np.degrees(_knee_angles(limb)))
    yield Finding("leg", "knee's smooth range", steps[np.abs(steps) < _JUMP].sum(), "°", 30)
    yield Finding("leg", "knee's largest step", np.abs(steps).max(), "°", most=_JUMP)


def _settling(limb: Limb) -> Finding:
    rng, ends = np.random.default_rng(0), np.empty((2, _CASES, len(limb.joints)))
    data, stopped = mujoco.MjData(limb.model), np.ones(_CASES, dtype=bool)
    low, high = np.where(limb.model.jnt_limited, limb.model.jnt_range.T, [[-np.inf], [np.inf]])
    for case in range(_CASES):
        levels = rng.uniform(*_LEVELS, len(limb.muscles))
        offset = rng.choice([-_APART / 2, _APART / 2], len(limb.joints))
        for end, start in zip(ends, default_pose(limb) + np.array([offset, -offset]), strict=True):
            data.qpos[:], data.qvel[:] = start.clip(low, high), 0.0
            data.act[:] = data.ctrl[:] = levels
            stopped[case] &= _come_to_rest(limb.model, data)
            end[case] = data.qpos
    settled = stopped & (np.degrees(np.ptp(ends, axis=0)).max(axis=1) <= _SAME)
    on_limit = np.minimum(ends - low, high - ends) < _STILL
    detail = f"a joint ends on its limit in {on_limit.any(axis=(0, 2)).mean():.0%}"
    share = 100 * settled.mean()
    return Finding("leg", "settles to one pose", share, "% of cases", LEAST_SETTLED, detail=detail)


def _knee_angles(limb: Limb) -> np.ndarray:
    """Where the knee rests as its strongest extensor gains on its strongest flexor."""
    knee, pose = limb.joints.index(PROBE.joint), default_pose(limb)
    torques = Statics.of(limb, pose[None]).active[0, :, knee]
    data, angles = mujoco.MjData(limb.model), []
    data.qpos[:], data.ctrl[torques.argmax()] = pose, _FLEXOR
    for level in _EXTENSOR:
        data.ctrl[torques.argmin()] = level
        _come_to_rest(limb.model, data)
        angles.append(data.qpos[knee])
    return np.array(angles)


def _come_to_rest(model: mujoco.MjModel, data: mujoco.MjData) -> bool:
    """Run under constant excitations until the leg stops, and say whether it did."""
    for _ in range(_LOOKS):
        before = data.qpos.copy()
        run(model, data, _LOOK)
        if np.abs(data.qpos - before).max() < _STILL:
            return True
    return False
