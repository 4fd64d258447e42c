"""Whether a limb is stable.

Harsh excitations must not make the simulation diverge, chatter or pass its limits. Constant ones
must hold a fly's leg in one pose, with no feedback.
"""

import copy
from collections.abc import Iterator

import mujoco
import numpy as np

from flyleg_envs.checks.findings import Finding
from flyleg_envs.checks.statics import Statics
from flyleg_envs.checks.tibia import PROBE
from flyleg_envs.control.experiments.preparation import default_pose
from flyleg_envs.engines import Engine, make_engine
from flyleg_envs.model.limb import Limb, substeps
from flyleg_envs.task.episodes import DivergenceError

MOST_CHATTER = 0.1  # rad/s
MOST_PAST_LIMIT = 10.0  # degrees
_STEPS, _STEPS_BETWEEN_LOOKS = 100, 5
_SWITCH_EVERY = (1, 2, 5, 10, 25, 50)  # control steps
_SHARES_ON = 0.3, 0.5  # of the muscles, in a bang-bang run
# Physics steps for those runs. An implicit step may start to chatter in one run of a hundred.
_BANG_BANG_STEPS = 120_000
_SUBSTEPS = 8  # over which a speed must zigzag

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


def stability_findings(limb: Limb, engines: tuple[str, ...]) -> Iterator[Finding]:
    tapes = _tapes(len(limb.muscles), _BANG_BANG_STEPS // (_STEPS * substeps(limb.model)))
    limited = limb.model.jnt_limited.astype(bool)
    low, high = limb.model.jnt_range.T
    past = np.zeros(len(limb.joints))
    for name in engines:
        engine = make_engine(copy.copy(limb.model), tapes.shape[1], name, threads=1)
        engine.qpos[:] = start = default_pose(limb)
        engine.forward()
        lost, chatter = np.zeros(engine.size, dtype=bool), np.zeros(len(limb.joints))
        for step, excitations in enumerate(tapes, start=1):
            lost |= engine.step(excitations)
            engine.qpos[lost], engine.qvel[lost], engine.act[lost] = start, 0.0, 0.0
            beyond = np.maximum(low - engine.qpos, engine.qpos - high).max(axis=0)
            past = np.maximum(past, limited * np.degrees(beyond))
            if step % _STEPS_BETWEEN_LOOKS == 0:
                chatter = np.maximum(chatter, _chatter(engine))
        yield Finding("leg", f"diverged runs, {name}", lost.sum(), f"of {engine.size}", most=0)
        yield _worst_joint(limb, f"chatter, {name}", chatter, "rad/s", MOST_CHATTER)
    if limited.any():
        yield _worst_joint(limb, "past a limit", past, "°", MOST_PAST_LIMIT)


def run(model: mujoco.MjModel, data: mujoco.MjData, seconds: float) -> None:
    """Step MuJoCo under constant inputs. By itself it would only reset a run that diverges."""
    mujoco.mj_step(model, data, round(seconds / model.opt.timestep))
    if data.warning.number.any():
        raise DivergenceError("The leg diverged under constant excitations.")


def _worst_joint(limb: Limb, check: str, values: np.ndarray, unit: str, most: float) -> Finding:
    where = f"at {limb.joints[values.argmax()]}" if values.any() else ""
    return Finding("leg", check, values.max(), unit, most=most, detail=where)


def _tapes(muscles: int, bang_bang: int) -> np.ndarray:
    """(steps, runs, muscles): all full, each alone, random levels, and about so many of 0 and 1."""
    rng, steps = np.random.default_rng(0), np.arange(_STEPS)
    tapes = [np.tile(x, (_STEPS, 1)) for x in (np.ones(muscles), *np.eye(muscles))]
    repeats = max(bang_bang // (len(_SWITCH_EVERY) * len(_SHARES_ON)), 1)
    for every in _SWITCH_EVERY:
        levels = rng.random((repeats, _STEPS, muscles))[:, steps // every]
        tapes += [levels[0], *(x < share for share in _SHARES_ON for x in levels)]
    return np.stack(tapes, axis=1)


def _chatter(engine: Engine) -> np.ndarray:
    """The most by which each joint's speed goes up and down in turn at every physics step.

    A control step hides that, so MuJoCo takes single steps from each member's state.
    """
    data = mujoco.MjData(engine.model)
    speeds = np.empty((_SUBSTEPS, *engine.qvel.shape))
    for member in range(engine.size):
        for name in "qpos", "qvel", "act", "ctrl":
            getattr(data, name)[:] = getattr(engine, name)[member]
        for substep in range(_SUBSTEPS):
            mujoco.mj_step(engine.model, data)
            speeds[substep, member] = data.qvel
    changes = np.diff(speeds, axis=0)
    zigzags = (changes[1:] * changes[:-1] < 0).all(axis=0)
    return (zigzags * np.abs(changes).min(axis=0)).max(axis=0)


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
