"""Forward dynamics: the motion that muscle excitations give."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from flyleg_envs.biomech.osim.bindings import adopt, opensim, reason, through
from flyleg_envs.biomech.osim.results import TORQUE, Result
from flyleg_envs.biomech.osim.rig import Rig, Source
from flyleg_envs.biomech.osim.trial import Trial, window
from flyleg_envs.files import PathLike
from flyleg_envs.model.names import choose
from flyleg_envs.model.units import own_unit
from flyleg_envs.motion.library import Motion
from flyleg_envs.progress import progress
from flyleg_envs.tables.series import EXCITATION, Series, read_series
from flyleg_envs.values import Positive, declared

# A result that has activations or excitations, a file, or a table in memory such as a DataFrame.
Controls = PathLike | Result | Series | Any

_STOP_DEPTH_DEG = 1.0  # how far into a stop all of a joint's muscles together could push it
_STEPS_A_FRAME = 20_000  # at most, so that a model that is too stiff diverges and does not hang
_DIVERGED = 1e3  # rad


@declared
def forward_dynamics(
    model: Source,
    excitations: Controls,
    motion: Motion | None = None,
    *,
    reserves: Controls | None = None,
    follow: Sequence[str] = (),
    stops: bool = True,
    accuracy: Positive = 1e-5,
    start: float | None = None,
    end: float | None = None,
    lock: Sequence[str] = (),
    show_progress: bool = False,
) -> Result:
    """Simulate the motion that muscle excitations give.

    `excitations` are from 0 to 1, and linear between their times. Give another tool's `Result`, or
    a file, `Table` or DataFrame of `time` and a column a muscle. A muscle with no column gets none.

    With a `motion`, the limb starts on it at `start` and is compared with it, and the joints in
    `follow` are made to stay on it. Without one, it starts at the first row, at rest in the default
    pose. `reserves` adds joint torques in µN mm, in the same forms as the excitations. `stops`
    makes clamped joints stop at their range, which OpenSim's clamps do not do. `accuracy` is the
    integrator's. A muscle starts at a `Result`'s activation, or else at its first excitation.

    The result has `angles` in rad, `activations` and `forces` in µN, and the `reference` and
    `reserves` if those were given. A frame has failed if the integration did not reach it.
    """
    given = _controls(excitations, ("excitations", "activations"))
    asked = window(given.time, start, end)
    # Without a motion, only the first row's state is known, so the simulation starts there.
    frames = np.arange(asked[-1] + 1) if motion is None else asked
    time = given.time[frames]
    rig, reference = _limb_and_reference(model, motion, time, lock)
    follow = choose(follow, rig.joints, "joint")
    if follow and reference is None:
        raise ValueError(f"There is no motion for {follow[0]} to follow. Give one.")
    given = given.of(tuple(rig.own_muscles), "muscle", "The table of excitations", *EXCITATION)
    given.check_excitations(margin=0.01)  # an optimiser's tolerance
    levels = rig.by_muscle(given, 0.0).clip(*rig.control_range.T)
    rig.inputs += [excitations, reserves]
    rig.notes += given.notes
    if stops:
        _add_stops(rig)
    controller = opensim.PrescribedController()
    for muscle, values in zip(rig.actuators, levels.T, strict=True):
        _drive(controller, muscle, given.time, values)
    extra = {} if reserves is None else {"reserves": _add_torques(rig, controller, reserves, time)}
    adopt(rig.model.addController, controller)
    if reference is not None:
        _prescribe(reference, follow)
    rig.initialise()

    if reference is not None:
        rig.pose(reference.qpos[0], reference.qvel[0])
        extra["reference"] = reference.qpos
    if isinstance(excitations, Result) and "activations" in excitations.tables:
        levels = rig.by_muscle(excitations.whole("activations"), 0.0).clip(0, 1)
    for muscle, level in zip(rig.actuators, levels[frames[0]], strict=True):
        muscle.setActivation(rig.state, float(level))
    states = _integrate(rig, time, accuracy, show_progress)
    angles, activations, forces = np.hsplit(states, np.cumsum([len(rig.joints), len(rig.muscles)]))
    found = {"angles": angles, "activations": activations, "forces": forces, **extra}
    prescribed = zip(rig.joints, rig.coordinates, strict=True)
    if driven := [name for name, x in prescribed if x.get_prescribed() and name not in follow]:
        rig.notes.append(f"The model prescribes the motion of {', '.join(driven)}.")
    if absent := [name for name in rig.muscles if name not in given.columns]:
        rig.notes.append(f"No excitation was given for {', '.join(absent)}.")
    found = {name: values[-len(asked) :] for name, values in found.items()}
    return Result.of("fd", rig, given.time[asked], found, following_joints=list(follow))


def _controls(controls: Controls, names: tuple[str, ...], unit: str = "") -> Series:
    if not isinstance(controls, Result):
        return read_series(controls, f"`{names[0]}`", unit)
    if not (present := [name for name in names if name in controls.tables]):
        raise ValueError(f"A result of {controls.tool} has no {names[0]}. Give one that has.")
    return controls.whole(present[0])


def _limb_and_reference(
    model: Source, motion: Motion | None, time: np.ndarray, lock: Sequence[str]
) -> tuple[Rig, Trial | None]:
    if motion is None:
        rig = Rig(model)
        rig.keep_only_muscles()
        rig.lock(lock)
        return rig, None
    trial = Trial.of(model, motion, time[0], time[-1], lock)
    first, last = trial.span
    if time[0] < first - 1e-9 or time[-1] > last + 1e-9:
        raise ValueError(
            f"The excitations run from {time[0]:g} to {time[-1]:g} s, and the motion only from "
            f"{first:g} to {last:g} s. Give a start and an end inside both."
        )
    return trial.rig, trial.at(time)


def _drive(controller: Any, actuator: Any, time: np.ndarray, values: np.ndarray) -> None:
    function = through(opensim.PiecewiseLinearFunction(), time, values)
    controller.addActuator(actuator)
    controller.prescribeControlForActuator(actuator.getName(), function)


def _add_torques(rig: Rig, controller: Any, given: Controls, time: np.ndarray) -> np.ndarray:
    """Apply the reserves, and return them at those times."""
    table = _controls(given, ("reserves",), own_unit(TORQUE, rig.gravity))
    table = table.of(rig.joints, "joint", "The table of reserves")
    rig.notes += table.notes
    if time[0] < table.time[0] - 1e-9 or time[-1] > table.time[-1] + 1e-9:
        raise ValueError(f"The reserves must cover {time[0]:g} to {time[-1]:g} s. Extend them.")
    torques = table.spread(rig.joints, 0.0).T
    for coordinate, values in zip(rig.coordinates, torques, strict=True):
        _drive(controller, rig.add_motor(coordinate, 1.0), table.time, values)
    return np.column_stack([np.interp(time, table.time, values) for values in torques])


def _add_stops(rig: Rig) -> None:
    rig.pose(rig.default)
    strengths = rig.peak_force @ np.abs(rig.moment_arms())
    limits = zip(rig.coordinates, np.degrees(rig.ranges), strengths, strict=True)
    for coordinate, (low, high), strength in limits:
        if coordinate.get_clamped():
            name = coordinate.getName()
            stiffness = (strength or strengths.max()) / _STOP_DEPTH_DEG
            damping = stiffness * 1e-4  # relaxes in 0.1 ms, so that the joint does not rattle
            stop = opensim.CoordinateLimitForce(name, high, stiffness, low, stiffness, damping, 0.1)
            stop.setName(f"{name}_stop")
            adopt(rig.model.addForce, stop)


def _prescribe(reference: Trial, joints: tuple[str, ...]) -> None:
    rig, fine = reference.rig, reference.refined()
    for index in map(rig.joints.index, joints):
        curve = through(opensim.SimmSpline(), fine.time, fine.qpos[:, index])
        coordinate = rig.coordinates[index]
        coordinate.setPrescribedFunction(curve)
        coordinate.setDefaultIsPrescribed(True)
        coordinate.setDefaultClamped(False)


def _integrate(rig: Rig, time: np.ndarray, accuracy: float, show_progress: bool) -> np.ndarray:
    """Rows of angles, activations and forces, NaN from where the integrator gave up."""
    rows = np.full((len(time), len(rig.joints) + 2 * len(rig.muscles)), np.nan)
    manager = opensim.Manager(rig.model)
    least_step = min(np.diff(time).min(), 0.002) / _STEPS_A_FRAME
    if not rig.tree.rotors.keys() >= set(rig.joints):  # with no armature, a light limb is stiff
        manager.setIntegratorMethod(manager.IntegratorMethod_CPodes)
        least_step *= 1e-5  # its first steps are far shorter than the rest
    manager.setIntegratorAccuracy(accuracy)
    manager.setIntegratorMinimumStepSize(least_step)
    manager.setWriteToStorage(False)
    rig.state.setTime(time[0])
    with progress("Forward dynamics", len(time), show_progress) as update:
        for frame, moment in enumerate(time):
            try:
                if frame == 0:
                    rig.model.equilibrateMuscles(rig.state)
                    manager.initialize(rig.state)
                state = manager.integrate(moment) if frame else manager.getState()
                rig.model.realizeDynamics(state)
                angles = [coordinate.getValue(state) for coordinate in rig.coordinates]
                if not (np.abs(angles) < _DIVERGED).all():
                    raise RuntimeError("the motion diverged.")
            except RuntimeError as error:
                rig.notes.append(f"The integrator stopped before {moment:g} s: {reason(error)}")
                break
            rows[frame] = (
                *angles,
                *(muscle.getActivation(state) for muscle in rig.actuators),
                *(muscle.getTendonForce(state) for muscle in rig.actuators),
            )
            update(frame + 1)
    return rows
