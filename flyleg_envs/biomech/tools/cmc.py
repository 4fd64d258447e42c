"""Computed muscle control: excitations that track a motion, with feedback."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from flyleg_envs.biomech.osim.bindings import adopt, opensim, through
from flyleg_envs.biomech.osim.builder import add_rotor
from flyleg_envs.biomech.osim.jobs import MODEL, MOTION, complaint, job
from flyleg_envs.biomech.osim.model_file import write_xml
from flyleg_envs.biomech.osim.results import Result
from flyleg_envs.biomech.osim.rig import Rig, Source
from flyleg_envs.biomech.osim.trial import Trial, window
from flyleg_envs.motion.library import Motion
from flyleg_envs.statics.demand import spline_through
from flyleg_envs.statics.optimization import RESERVE
from flyleg_envs.values import Positive, declared

_CMC_LEAD = 0.03  # s that CMC spends settling its muscles, and leaves out of its results
_CMC_GAIN = 0.3  # the natural frequency of its feedback, in rad per look-ahead window
_SETTLING = 5  # time constants of that feedback
_STEADYING = 0.1  # rad per window², at which the strongest muscle would accelerate an added rotor


@declared
def computed_muscle_control(
    model: Source,
    motion: Motion,
    *,
    look_ahead: Positive | None = None,
    reserve: Positive = RESERVE,
    start: float | None = None,
    end: float | None = None,
    lock: Sequence[str] = (),
    show_progress: bool = False,
) -> Result:
    """Find excitations that track a motion with feedback, by OpenSim's CMC.

    Unlike static optimisation, it respects activation dynamics. `look_ahead` is in s, and defaults
    to one frame.

    The result has `excitations`, `activations` and `forces` in µN, the `angles` that it reached and
    their `reference` in rad, and `torques` and `reserves` in µN mm. If CMC stops early, the later
    frames have failed, and there are no excitations, forces or reserves.
    """
    trial = Trial.of(model, motion, start, end, lock)
    rig, time = trial.rig, trial.time
    torques, unit = trial.torques(), rig.reserve_torque(reserve)
    states = rig.activation_states()
    ahead = look_ahead or trial.step
    # It starts early enough to forget its start, and its lead comes before that.
    early = time[0] - max(trial.memory, _SETTLING * ahead / _CMC_GAIN)
    began = trial.all_times[window(trial.all_times, early, None)[0]] - _CMC_LEAD
    padded = np.arange(began, time[-1] + 3 * max(ahead, trial.step), trial.step / 2)
    extended = _extended(trial, padded)
    _steady(extended, rig.reserve_torque(1.0) * ahead**2 / _STEADYING)
    kinematics = extended.states()
    limit = 100 * max(np.abs(torques).max() / unit, 1 / reserve)  # its root finder needs one
    reserves = [actuator.getName() for actuator in rig.add_reserves(unit, limit)]

    tool = opensim.CMCTool()
    tool.setName("cmc")
    tool.setModelFilename(MODEL)
    tool.setDesiredKinematicsFileName(MOTION)
    tool.setTaskSetFileName("tasks.xml")
    tool.setOutputPrecision(12)
    tool.setInitialTime(began)
    tool.setFinalTime(time[-1] + ahead)
    tool.setTimeWindow(ahead)
    tool.setUseFastTarget(False)  # the fast one finds the same controls, but gives up at times
    with job(rig.model, kinematics) as work:
        _write_tasks(rig, _CMC_GAIN / ahead, work.folder / "tasks.xml")
        step = r"computeControls.*t = ([-\d.e]*\d)"
        log = work.run(tool, "Computed muscle control", step, (began, time[-1]), show_progress)
        muscles = [muscle.getName() for muscle in rig.actuators]
        values = [f"{c.getAbsolutePathString()}/value" for c in rig.coordinates]
        found = {
            "angles": work.read("cmc_states.sto", values, time, log),
            "reference": trial.qpos,
            "activations": work.read("cmc_states.sto", states, time, log),
            "torques": torques,
        }
        for name, file, columns in (
            ("excitations", "cmc_controls.sto", muscles),
            ("forces", "cmc_Actuation_force.sto", muscles),
            ("reserves", "cmc_Actuation_force.sto", reserves),
        ):
            if (work.folder / file).is_file():  # a run that stops early leaves only its states
                found[name] = work.read(file, columns, time, log)
    if not np.isfinite(found["angles"]).all() or "reserves" not in found:
        rig.notes.append(f"CMC stopped early, and gave only its states. {complaint(log)}")
    return Result.of("cmc", rig, time, found)


def _extended(trial: Trial, time: np.ndarray) -> Trial:
    """The motion at those times. Beyond its ends, it glides to rest within CMC's lead."""
    edge, glide = trial.at(np.clip(time, *trial.span)), _CMC_LEAD / 3
    drift = glide * np.tanh((time - edge.time) / glide)
    return replace(edge, time=time, qpos=edge.qpos + drift[:, None] * edge.qvel)


def _steady(trial: Trial, inertia: float) -> None:
    """Give each joint with no armature a rotor, and that the torque which it needs on the motion.

    CMC corrects errors through accelerations, so it cannot steer a limb with almost no inertia.
    Such a rotor only resists a departure from the motion.
    """
    rig, none = trial.rig, opensim.Constant(0.0)
    torques = inertia * spline_through(trial.time, trial.qpos)(trial.time, 2)
    for joint, coordinate, torque in zip(rig.joints, rig.coordinates, torques.T, strict=True):
        if joint not in rig.tree.rotors:
            name, angle = coordinate.getName(), coordinate.getDefaultValue()
            drive = opensim.PrescribedForce(
                f"{name}_drive", add_rotor(rig.model, name, inertia, angle)
            )
            drive.setTorqueFunctions(none, none, through(opensim.SimmSpline(), trial.time, torque))
            adopt(rig.model.addForce, drive)
    rig.initialise()


def _write_tasks(rig: Rig, frequency: float, path: Path) -> None:
    tasks = opensim.CMC_TaskSet()
    for coordinate in rig.coordinates:
        task = opensim.CMC_Joint(coordinate.getName())
        task.setName(coordinate.getName())
        task.setActive(True)
        task.setKP(frequency**2)
        task.setKV(2 * frequency)
        tasks.cloneAndAppend(task)
    write_xml(tasks, path)
