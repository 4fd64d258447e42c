"""The leg with its motor neurons silenced, against the flies of Wang et al. 2025."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from flyleg_envs.checks.findings import WANG, Finding
from flyleg_envs.checks.stability import run
from flyleg_envs.checks.statics import UP, Statics, load_torque, swept
from flyleg_envs.checks.tibia import first_reach
from flyleg_envs.control.experiments.preparation import default_pose
from flyleg_envs.engines.mujoco_engine import SingleEngine
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.motion.stance import BODY_WEIGHT, TRIPOD_LOAD
from flyleg_envs.statics.optimization import RESERVE, reserve_unit
from flyleg_envs.task.episodes import DivergenceError

STANDING_LOAD = BODY_WEIGHT / 6  # µN, on each of six legs
_CARRIED = 1e-3 / 6  # g, a sixth of the fly
LOWEST_STANCE = 0.1  # mm, the least height at which those flies stood
_HUNG = 1.86  # µN, the 0.19 mg that hung from the tarsus while they timed its coming to rest
_SINKING = 0.05, 0.25  # mm. The fall has begun at the first, and is timed to the second.
_LINEAR = np.radians(40)  # each side of rest, over which they found a linear spring
_TILT = 30.0  # degrees, each way
_SETTLE, _COLLAPSE = 1.0, 0.4  # s
_RELEASES = 9
_GROUND = "flyleg_ground"

_set_from = partial(Finding, source=WANG, basis="set from")
_spring = partial(_set_from, kind="joint", fly="0.11 to 0.97 in a foreleg")
_held_out = partial(Finding, "leg", source=WANG, basis="held out", required=False)


def silenced_findings(limb: Limb, stance: Statics) -> Iterator[Finding]:
    rest = _release(limb, default_pose(limb), _SETTLE)[-1]
    yield from _stiffness(limb, rest)
    height = _claw(limb, _release(limb, rest, _COLLAPSE, load=TRIPOD_LOAD))[:, 2]
    check, rise = f"silenced, yields to {TRIPOD_LOAD} µN", height[-1] - height[0]
    yield _set_from("leg", check, rise, "mm", LOWEST_STANCE, fly="it falls")

    shift = np.degrees(np.max([np.abs(_tilted(limb, rest, x) - rest) for x in (-_TILT, _TILT)]))
    yield _held_out(f"silenced, moves at a tilt of {_TILT:g}°", shift, "°", most=10, fly="little")
    weight, passive = (np.linalg.norm(x, axis=1) for x in (stance.load, stance.passive))
    with np.errstate(divide="ignore"):
        factor = float(np.median(STANDING_LOAD * weight / passive))
    yield _held_out("weight over passive torque", factor, "times", 40, 100, fly="40 to 100")

    time = _median(_times_to_rest_ms(limb, stance))
    yield _held_out("silenced, comes to rest", time, "ms", 175, 700, fly="about 350")


def sinking_findings(path: PathLike, limb: Limb, stance: Statics) -> Iterator[Finding]:
    """The leg stands under its share of the body, on the tone that bears it, and is silenced.

    Only a pose counts in which it stays up if it is not silenced. Otherwise the fall would be that
    of an unstable leg.
    """
    model, held = _on_the_ground(path, limb), _held(limb, stance, STANDING_LOAD)
    standing = [(q, a) for q, a in held if np.abs(_sunk(model, limb, q, a, a)).max() < _SINKING[0]]
    falls = [_sunk(model, limb, qpos, act, 0.0) for qpos, act in standing]
    begun, done = ([CONTROL_DT * first_reach(fall, x) for fall in falls] for x in _SINKING)
    detail = f"if it is not silenced, it stays up in {len(standing)} of {len(held)} poses"
    sinks = partial(_held_out, detail=detail)
    onset = _median(1e3 * np.nan_to_num(begun, nan=np.inf))
    yield sinks("silenced, starts to sink", onset, "ms", 40, 300, fly="40 to 300")
    speed = _median(np.nan_to_num(np.ptp(_SINKING) / np.subtract(done, begun)))
    yield sinks("silenced, sinks", speed, "mm/s", 0.65, 2.6, fly="1.3")


def _stiffness(limb: Limb, rest: np.ndarray) -> Iterator[Finding]:
    """The springs are the model's own figures. What was measured includes the silent muscles."""
    limits = "µN mm/rad", 0.1, 1
    for joint, name in enumerate(limb.joints):
        yield _spring(name, "spring", limb.model.jnt_stiffness[joint], *limits)
        ends, slope = rest[joint] + np.array([-_LINEAR, _LINEAR]), None
        if limb.model.jnt_limited[joint]:
            ends = ends.clip(*limb.model.jnt_range[joint])
        if ends[0] < ends[1]:
            angles = np.linspace(ends[0], ends[1], 21)
            torque = Statics.of(limb, swept(rest, joint, angles)).passive[:, joint]
            slope = -np.polyfit(angles, torque, 1)[0]
        yield _spring(name, "passive stiffness", slope, *limits, required=False)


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


def _on_the_ground(path: PathLike, limb: Limb) -> mujoco.MjModel:
    """As the body sees it: the claw is pinned to a ground of the body's mass, which can rise."""
    spec = mujoco.MjSpec.from_file(str(path))
    for key in spec.keys:
        spec.delete(key)
    ground = spec.worldbody.add_body(
        name=_GROUND, mass=_CARRIED, inertia=[_CARRIED] * 3, gravcomp=1
    )
    slide = ground.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=limb.landmarks.axes @ UP)
    slide.stiffness[0] = slide.damping[0] = slide.armature = slide.frictionloss = 0.0  # no defaults
    slide.limited = mujoco.mjtLimited.mjLIMITED_FALSE
    ground.add_site(name=_GROUND)
    claw = limb.model.site(limb.landmarks.sites[limb.landmarks.claw]).name
    pin = spec.add_equality(type=mujoco.mjtEq.mjEQ_CONNECT, name1=claw, name2=_GROUND)
    pin.objtype, pin.solref[0], pin.solimp[:2] = mujoco.mjtObj.mjOBJ_SITE, CONTROL_DT, 0.9999
    return spec.compile()


def _sunk(
    model: mujoco.MjModel,
    limb: Limb,
    qpos: np.ndarray,
    act: np.ndarray,
    excitation: np.ndarray | float,
) -> np.ndarray:
    """How far in mm the body has sunk at each control step, in the model `_on_the_ground`."""
    data, depths = mujoco.MjData(model), [0.0]
    data.qpos[:-1], data.act[:], data.ctrl[:] = qpos, act, excitation
    mujoco.mj_kinematics(model, data)
    model.body(_GROUND).pos = data.site_xpos[limb.landmarks.sites[limb.landmarks.claw]]
    data.qfrc_applied[-1] = STANDING_LOAD
    for _ in range(round(_COLLAPSE / CONTROL_DT)):
        run(model, data, CONTROL_DT)
        depths.append(data.qpos[-1])
        if abs(depths[-1]) > _SINKING[1]:
            break
    return np.array(depths)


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


def _median(values: Iterable[float]) -> float | None:
    found = list(values)
    return float(np.median(found)) if found else None


def _release(
    limb: Limb, qpos: np.ndarray, seconds: float, act: np.ndarray | float = 0.0, load: float = 0.0
) -> np.ndarray:
    """The silenced leg's angles at each control step, under this load in µN up on the claw."""
    engine = SingleEngine(limb.model)
    engine.qpos[:], engine.act[:] = qpos, act
    engine.forward()
    angles = [qpos]
    for _ in range(round(seconds / CONTROL_DT)):
        engine.torque[:] = load * load_torque(limb, engine.data)
        if engine.step(0.0).any():
            raise DivergenceError("The silenced leg diverged.")
        angles.append(engine.qpos[0].copy())
    return np.array(angles)


def _claw(limb: Limb, qpos: np.ndarray) -> np.ndarray:
    return limb.forward_kinematics(qpos)[:, limb.landmarks.claw]
