"""Direct collocation: the excitations of a whole motion, solved for at once."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.biomech.osim.curves import has_own_curves, imitate
from flyleg_envs.biomech.osim.jobs import MODEL, MOTION, job
from flyleg_envs.biomech.osim.results import Result
from flyleg_envs.biomech.osim.rig import Rig, Source
from flyleg_envs.biomech.osim.trial import Trial, window
from flyleg_envs.motion.library import Motion
from flyleg_envs.statics.optimization import RESERVE
from flyleg_envs.values import Count, Positive, declared

# Of an excitation's slope, which the solver sees times the mesh interval. Moco's default is not
# scaled so, and then passes a point near its first guess as a solution.
_TOLERANCE = 1e-3
_MARGIN = 3  # mesh intervals, at least
# How sharply a muscle changes from its activation time to its deactivation time. At Moco's 0.1 it
# always has a blend of both, and a weakly active muscle relaxes several times too fast.
_SWITCH = 100.0


@declared
def direct_collocation(
    model: Source,
    motion: Motion,
    *,
    mesh_interval: Positive | None = None,
    max_iterations: Count = 500,
    reserve: Positive = RESERVE,
    start: float | None = None,
    end: float | None = None,
    lock: Sequence[str] = (),
    show_progress: bool = False,
) -> Result:
    """Find the least squared excitations over a whole motion, by OpenSim's MocoInverse.

    It solves for DeGrooteFregly muscles with the model's parameters, since Millard's curves do not
    converge. They are fitted to any muscle that has curves of its own, as `foreleg`'s do.
    `mesh_interval` is in s, and defaults to two frames, which puts a point on each frame.

    The result has `excitations` and `activations`, and `torques` and `reserves` in µN mm. If the
    solver does not converge within `max_iterations`, every frame has failed.
    """
    trial = Trial.of(model, motion, start, end, lock)
    rig, time = trial.rig, trial.time
    torques, unit = trial.torques(), rig.reserve_torque(reserve)
    states = rig.activation_states()
    interval = mesh_interval or 2 * trial.step
    solved = trial.at(_with_margins(trial, interval))
    kinematics = solved.refined().states()
    lengths = _fiber_lengths(rig)
    reserves = [actuator.getAbsolutePathString() for actuator in rig.add_reserves(unit)]
    # Moco takes no locks. The motion holds those joints still, and torque that costs nothing helps.
    for coordinate in list(rig.model.getCoordinateSet()):
        if coordinate.get_locked():
            coordinate.setDefaultLocked(False)
            rig.add_motor(coordinate, 1e3 * unit / reserve)
    smooth = _with_smooth_muscles(rig, lengths)

    tool = opensim.MocoInverse()
    tool.setModel(opensim.ModelProcessor(MODEL))
    tool.setKinematics(opensim.TableProcessor(MOTION))
    tool.set_initial_time(solved.time[0])
    tool.set_final_time(solved.time[-1])
    tool.set_mesh_interval(interval * (1 + 1e-9))  # so that rounding adds no interval
    tool.set_convergence_tolerance(_TOLERANCE * interval)
    tool.set_max_iterations(max_iterations)
    with job(smooth, kinematics) as work:
        step = r"^ *(\d+)r? +\d\.\d+e"
        label = f"Direct collocation, out of at most {max_iterations} iterations"
        log = work.run(tool, label, step, (0, max_iterations), show_progress)
        muscles = [muscle.getAbsolutePathString() for muscle in rig.actuators]
        found = {
            "excitations": work.read("solution.sto", muscles, time, log),
            "activations": work.read("solution.sto", states, time, log),
            "torques": torques,
            "reserves": unit * work.read("solution.sto", reserves, time, log),
        }
    status = "".join(re.findall(r"Moco status: (\w+)", log))
    if failed := status not in ("Solve_Succeeded", "Solved_To_Acceptable_Level"):
        rig.notes.append("The solver did not converge. Allow more iterations, or cheaper reserves.")
    return Result.of("moco", rig, time, found, failed, status=status)


def _fiber_lengths(rig: Rig) -> np.ndarray:
    """(muscles, poses) in optimal lengths, in poses that do not depend on the motion."""
    rows = []
    for qpos in rig.random_poses(20, np.random.default_rng(0)):
        rig.pose((rig.default + qpos) / 2)
        rows.append([muscle.getNormalizedFiberLength(rig.state) for muscle in rig.actuators])
    return np.transpose(rows)


def _with_smooth_muscles(rig: Rig, lengths: np.ndarray) -> Any:
    """A copy of the model with DeGrooteFregly muscles, which follow any curves of its own."""
    for muscle in map(opensim.Millard2012EquilibriumMuscle.safeDownCast, rig.actuators):
        if muscle:  # the muscle that replaces it refuses a default of 0
            muscle.set_default_activation(max(muscle.get_default_activation(), 0.01))
    rig.model.finalizeConnections()
    model = rig.model.clone()
    opensim.DeGrooteFregly2016Muscle.replaceMuscles(model)
    for muscle, at in zip(rig.actuators, lengths, strict=True):
        if has_own_curves(muscle):
            path = muscle.getAbsolutePathString()
            smooth = opensim.DeGrooteFregly2016Muscle.safeDownCast(model.updComponent(path))
            smooth.set_activation_dynamics_smoothing(_SWITCH)
            imitate(smooth, muscle, at)
    return model


def _with_margins(trial: Trial, interval: float) -> np.ndarray:
    """The frames to solve on, so that those asked for come out as in the whole motion.

    The solution is free at its ends, so they lie well outside, on the whole motion's mesh.
    """
    times, margin = trial.all_times, max(trial.memory, _MARGIN * interval)
    ends = np.array([trial.time[0] - margin, trial.time[-1] + margin])
    first, last = times[0] + interval * np.round((ends - times[0]) / interval)
    return times[window(times, first, last)]
