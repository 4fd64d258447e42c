"""The leg with its motor neurons silenced, against the flies of Wang et al. 2025."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from flyleg_envs.checks.findings import WANG, Finding
from flyleg_envs.checks.statics import Statics, load_torque, swept
from flyleg_envs.checks.tibia import first_reach
from flyleg_envs.control.experiments.preparation import default_pose
from flyleg_envs.engines.mujoco_engine import SingleEngine
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.motion.stance import BODY_WEIGHT, TRIPOD_LOAD
from flyleg_envs.statics.optimization import RESERVE, reserve_unit
from flyleg_envs.task.episodes import DivergenceError

STANDING_LOAD = BODY_WEIGHT / 6  # µN, on each of six legs
LOWEST_STANCE = 0.1  # mm, the least height at which those flies stood
_HUNG = 1.86  # µN, the 0.19 mg that hung from the tarsus while they timed its coming to rest
_SINKING = 0.05, 0.25  # mm nearer the body, between which the claw's speed is taken
_LINEAR = np.radians(40)  # each side of rest, over which they found a linear spring
_TILT = 30.0  # degrees, each way
_SETTLE, _COLLAPSE = 1.0, 0.4  # s
_RELEASES = 5

_measured = partial(Finding, source=WANG)
_held_out = partial(_measured, basis="held out", required=False)


def silenced_findings(limb: Limb, stance: Statics) -> Iterator[Finding]:
    rest = _release(limb, default_pose(limb), _SETTLE)[-1]
    yield from _stiffness(limb, rest)
    height = _claw(limb, _release(limb, rest, _COLLAPSE, load=TRIPOD_LOAD))[:, 2]
    check, rise = f"silenced, yields to {TRIPOD_LOAD} µN", height[-1] - height[0]
    yield _measured("leg", check, rise, "mm", LOWEST_STANCE, basis="set from", fly="it falls")

    shift = np.degrees(np.max([np.abs(_tilted(limb, rest, x) - rest) for x in (-_TILT, _TILT)]))
    yield _held_out(
        "leg", f"silenced, moves at a tilt of {_TILT:g}°", shift, "°", most=10, fly="little"
    )
    weight, passive = (np.linalg.norm(x, axis=1) for x in (stance.load, stance.passive))
    with np.errstate(divide="ignore"):
        factor = float(np.median(STANDING_LOAD * weight / passive))
    yield _held_out("leg", "weight over passive torque", factor, "times", 40, 100, fly="40 to 100")

    time = _median(_times_to_rest_ms(limb, stance))
    yield _held_out("leg", "silenced, comes to rest", time, "ms", 175, 700, fly="about 350")
    speed = _median(_sinking_speeds(limb, stance))
    detail = "" if speed is not None else "it does not stay up even when it is not silenced"
    yield _held_out("leg", "silenced, sinks", speed, "mm/s", 0.65, 2.6, fly="1.3", detail=detail)


def _stiffness(limb: Limb, rest: np.ndarray) -> Iterator[Finding]:
    """The springs are the model's own figures. What was measured includes the silent muscles."""
    stiffness = partial(
        _measured,
        unit="µN mm/rad",
        least=0.1,
        most=1,
        kind="joint",
        fly="0.11 to 0.97 in a foreleg",
    )
    for joint, name in enumerate(limb.joints):
        spring = limb.model.jnt_stiffness[joint]
        yield stiffness(name, "spring", spring, basis="set from")
        ends, slope = rest[joint] + np.array([-_LINEAR, _LINEAR]), None
        if limb.model.jnt_limited[joint]:
            ends = ends.clip(*limb.model.jnt_range[joint])
        if ends[0] < ends[1]:
            angles = np.linspace(ends[0], ends[1], 21)
            torque = Statics.of(limb, swept(rest, joint, angles)).passive[:, joint]
            slope = -np.polyfit(angles, torque, 1)[0]
        yield stiffness(name, "passive stiffness", slope, required=False)


def _tilted(limb: Limb, rest: np.ndarray, degrees: float) -> np.ndarray:
    """The posture of the silenced leg once the body has rolled."""
    model = copy.copy(limb.model)
    model.opt.gravity = Rotation.from_euler("x", degrees, degrees=True).apply(model.opt.gravity)
    return _release(replace(limb, model=model), rest, _SETTLE)[-1]


def _times_to_rest_ms(limb: Limb, stance: Statics) -> Iterator[float]:
    """Until the weighted claw stays within a tenth of its way to where it ends."""
    for qpos, act in _held(limb, stance, -_HUNG):
        claw = _claw(limb, _release(limb, qpos, _SETTLE, act, -_HUNG))
        left = np.linalg.norm(claw - claw[-1], axis=1)
        yield 1e3 * (_SETTLE - CONTROL_DT * first_reach(left[::-1], left[0] / 10))


def _sinking_speeds(limb: Limb, stance: Statics) -> Iterator[float]:
    """Of the loaded claw, or 0 if it never sinks so far.

    Only a pose counts that the leg keeps under its excitation. Otherwise the speed would be that of
    the leg's instability, and not of its silencing.
    """
    for qpos, act in _held(limb, stance, STANDING_LOAD):
        kept = _claw(limb, _release(limb, qpos, _COLLAPSE, act, STANDING_LOAD, excitation=act))
        if np.abs(kept[:, 2] - kept[0, 2]).max() >= _SINKING[0]:
            continue
        height = _claw(limb, _release(limb, qpos, _COLLAPSE, act, STANDING_LOAD))[:, 2]
        begun, done = (CONTROL_DT * first_reach(height - height[0], x) for x in _SINKING)
        yield float(np.nan_to_num(np.ptp(_SINKING) / (done - begun)))


def _held(limb: Limb, stance: Statics, load: float) -> list[tuple[np.ndarray, np.ndarray]]:
    """A few of the poses that the muscles can hold, each with its least squared activations."""
    muscles, needed = stance.muscles, stance.needed(load)
    if not muscles.moment_arms.any():
        return []
    unit = reserve_unit(limb.peak_force, muscles.moment_arms, RESERVE / 10)
    act = muscles.activations(needed, unit)
    missing = np.linalg.norm(needed - muscles.torques(muscles.forces(act)), axis=1)
    able = np.flatnonzero(missing < 0.05 * np.linalg.norm(needed, axis=1))
    return [(stance.qpos[k], act[k]) for k in able[:: len(able) // _RELEASES + 1]]


def _median(values: Iterator[float]) -> float | None:
    found = list(values)
    return float(np.median(found)) if found else None


def _release(
    limb: Limb,
    qpos: np.ndarray,
    seconds: float,
    act: np.ndarray | float = 0.0,
    load: float = 0.0,
    excitation: np.ndarray | float = 0.0,
) -> np.ndarray:
    """The angles at each control step under this excitation, and this load in µN up on the claw."""
    engine = SingleEngine(limb.model)
    engine.qpos[:], engine.act[:] = qpos, act
    engine.forward()
    angles = [qpos]
    for _ in range(round(seconds / CONTROL_DT)):
        engine.torque[:] = load * load_torque(limb, engine.data)
        if engine.step(excitation).any():
            raise DivergenceError("The silenced leg diverged.")
        angles.append(engine.qpos[0].copy())
    return np.array(angles)


def _claw(limb: Limb, qpos: np.ndarray) -> np.ndarray:
    return limb.forward_kinematics(qpos)[:, limb.landmarks.claw]
