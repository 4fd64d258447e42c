"""Static optimisation of an OpenSim model, by our solver or by OpenSim's own tool."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from flyleg_envs.activity.measured import read_measured
from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.biomech.osim.jobs import MODEL, MOTION, job
from flyleg_envs.biomech.osim.results import Result
from flyleg_envs.biomech.osim.rig import Source
from flyleg_envs.biomech.osim.trial import REFINEMENT, Trial
from flyleg_envs.files import PathLike
from flyleg_envs.motion.library import Motion
from flyleg_envs.statics.optimization import RESERVE
from flyleg_envs.values import NonNegative, Positive, declared

MEASURED_WEIGHT = 10.0
_IMBALANCE = 0.02  # of the frame's largest torque, above which a frame has failed


@declared
def static_optimization(
    model: Source,
    motion: Motion,
    *,
    solver: Literal["fast", "opensim"] = "fast",
    passive_force: bool | None = None,
    reserve: Positive = RESERVE,
    measured: PathLike | None = None,
    measured_weight: NonNegative = MEASURED_WEIGHT,
    delay: float = 0.0,
    start: float | None = None,
    end: float | None = None,
    lock: Sequence[str] = (),
    show_progress: bool = False,
) -> Result:
    """Find the least squared activations that give a motion's joint torques, frame by frame.

    `solver` is `fast`, which is bounded least squares, or `opensim`, which is OpenSim's own tool.
    The fast solver counts passive muscle force unless `passive_force` is `False`. OpenSim's never
    does.

    `measured` is a table of `time` and the activity of some muscles, such as EMG or calcium, which
    lags by `delay` s. The fast solver then adds `measured_weight` times the squared misfit of those
    muscles to its cost.

    The result has `activations` from 0 to 1 and `forces` in µN, each (frames, muscles), and
    `torques` and `reserves` in µN mm, each (frames, joints).
    """
    if solver == "opensim" and passive_force:
        raise ValueError("OpenSim's solver leaves out passive muscle force. Use the fast one.")
    if solver == "opensim" and measured is not None:
        raise ValueError("OpenSim's solver cannot use measured activity. Use the fast one.")
    trial = Trial.of(model, motion, start, end, lock)
    rig = trial.rig
    torques, unit = trial.torques(), rig.reserve_torque(reserve)
    levels = np.array(np.nan)
    if measured is not None:
        guide = read_measured(measured, tuple(rig.own_muscles), trial.all_times, trial.span, delay)
        levels = rig.by_muscle(guide, np.nan)[np.isin(trial.all_times, trial.time)]
        rig.notes += guide.notes
        rig.inputs.append(measured)
    capacity = trial.capacity(show_progress)
    passive = solver == "fast" and passive_force is not False
    if solver == "fast":
        capacity = replace(capacity, passive=capacity.passive * passive)
        activations = capacity.activations(torques, unit, levels, measured_weight)
        forces = capacity.forces(activations)
        reserves = torques - capacity.torques(forces)
    else:
        activations, forces, reserves = _run_opensim(trial, unit, show_progress)
    # OpenSim reports success whatever happened, so the balance of torques is checked here.
    imbalance = np.abs(torques - capacity.torques(forces) - reserves).max(axis=1)
    failed = imbalance > _IMBALANCE * np.abs(torques).max(axis=1).clip(min=unit)
    found = {"activations": activations, "forces": forces, "torques": torques, "reserves": reserves}
    return Result.of("so", rig, trial.time, found, failed, solver=solver, passive_force=passive)


def _run_opensim(trial: Trial, unit: float, show_progress: bool) -> tuple[np.ndarray, ...]:
    """Its activations, forces and reserves."""
    rig, time = trial.rig, trial.time
    states = trial.refined().states(speeds=True)  # so that OpenSim differentiates only once
    reserves = [actuator.getName() for actuator in rig.add_reserves(unit)]
    muscles = [muscle.getName() for muscle in rig.actuators]

    analysis = opensim.StaticOptimization()
    analysis.setConvergenceCriterion(1e-6)
    analysis.setMaxIterations(500)
    analysis.setStepInterval(REFINEMENT)
    tool = opensim.AnalyzeTool()
    tool.setName("so")
    tool.setModelFilename(MODEL)
    tool.setStatesFileName(MOTION)
    tool.setOutputPrecision(12)
    tool.setInitialTime(time[0])
    tool.setFinalTime(time[-1])
    tool.updAnalysisSet().cloneAndAppend(analysis)
    with job(rig.model, states) as work:
        step, span = r"time = ([-\d.e]*\d) Performance", (time[0], time[-1])
        log = work.run(tool, "Static optimisation", step, span, show_progress)
        return (
            work.read("so_StaticOptimization_activation.sto", muscles, time, log),
            work.read("so_StaticOptimization_force.sto", muscles, time, log),
            work.read("so_StaticOptimization_force.sto", reserves, time, log),
        )
