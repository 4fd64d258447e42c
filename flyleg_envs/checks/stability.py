"""Whether harsh excitations make the simulation diverge, chatter or pass its limits."""

import copy
from collections.abc import Iterator

import mujoco
import numpy as np

from flyleg_envs.checks.findings import Finding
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
