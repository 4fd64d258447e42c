"""What a motion asks of a limb: joint torques, and the muscles' geometry and joint loads."""

from collections.abc import Sequence

import numpy as np

from flyleg_envs.biomech.osim.results import TORQUE, Result, Table, by_name
from flyleg_envs.biomech.osim.rig import Source
from flyleg_envs.biomech.osim.tree import body_below, placement
from flyleg_envs.biomech.osim.trial import Trial
from flyleg_envs.model.units import factor_to
from flyleg_envs.motion.library import Motion
from flyleg_envs.statics.optimization import RESERVE
from flyleg_envs.tables.names import plain_name
from flyleg_envs.values import Positive, declared


def inverse_dynamics(
    model: Source,
    motion: Motion,
    *,
    start: float | None = None,
    end: float | None = None,
    lock: Sequence[str] = (),
    show_progress: bool = False,
) -> Result:
    """Find the joint torques that a motion needs from the muscles.

    The result has `torques` (frames, joints) in µN mm. They are what must be added to gravity and
    to the joints' springs and dampers.
    """
    trial = Trial.of(model, motion, start, end, lock)
    rig, torques = trial.rig, trial.torques(show_progress)
    peak = by_name(rig.joints, factor_to(TORQUE, rig.gravity) * np.abs(torques).max(axis=0))
    return Result.of("id", rig, trial.time, {"torques": torques}, peak_torque_uN_mm=peak)


@declared
def analyze(
    model: Source,
    motion: Motion,
    *,
    reserve: Positive = RESERVE,
    start: float | None = None,
    end: float | None = None,
    lock: Sequence[str] = (),
    show_progress: bool = False,
) -> Result:
    """Find the muscles' lengths and moment arms along a motion, and the load on each joint.

    The result has the paths' `lengths` in mm, `fiber_lengths` in optimal lengths, and for each
    joint a table in mm such as `moment_arms_tibia_pitch`. Each is (frames, muscles).

    It also has `joint_forces` in µN and `joint_moments` in µN mm. Each is what the segment above
    applies to the one named, at the joint and in the named segment's axes. They are the loads under
    the muscle forces of the fast static optimisation, whose `torques` and `reserves` are there too.
    A muscle with moment arms and no path has no line of action, so a model with one has no loads.
    """
    trial = Trial.of(model, motion, start, end, lock)
    rig = trial.rig
    torques, unit = trial.torques(), rig.reserve_torque(reserve)
    capacity = trial.capacity(show_progress)
    forces = capacity.forces(capacity.activations(torques, unit))
    reserves = torques - capacity.torques(forces)
    actuators = rig.add_reserves(unit) + rig.actuators
    for actuator in actuators:
        actuator.overrideActuation(rig.state, True)
    rig.tree.refuse_reversed()
    joints = {
        plain_name(body): joint
        for body, joint in rig.tree.parents.items()
        if body not in rig.tree.gimbals
        and rig.turning & set(map(body_below, rig.tree.joints_of(body)))
    }

    time, lengths, fibers = trial.time, [], []
    pulls, twists = np.empty((2, len(time), len(joints), 3))
    for frame in trial.poses("Joint loads", show_progress):
        for actuator, value in zip(actuators, (*reserves[frame], *forces[frame]), strict=True):
            actuator.setOverrideActuation(rig.state, value)
        rig.model.realizeAcceleration(rig.state)
        lengths.append(rig.lengths())
        fibers.append([muscle.getNormalizedFiberLength(rig.state) for muscle in rig.actuators])
        for index, joint in enumerate(joints.values()):
            load = joint.calcReactionOnChildExpressedInGround(rig.state)
            moment, force = load.get(0).to_numpy(), load.get(1).to_numpy()
            _, axes = placement(joint.getChildFrame(), rig.state)
            pulls[frame, index], twists[frame, index] = force @ axes, moment @ axes

    arms = zip(rig.joints, capacity.moment_arms.transpose(2, 0, 1), strict=True)
    components = tuple(f"{segment}_{axis}" for segment in joints for axis in "xyz")
    found = {
        "lengths": Table(time, rig.muscles, np.array(lengths), "mm"),
        "fiber_lengths": Table(time, rig.muscles, np.array(fibers), "optimal lengths"),
        **{f"moment_arms_{joint}": Table(time, rig.muscles, x, "mm") for joint, x in arms},
        "joint_forces": Table(time, components, pulls.reshape(len(time), -1), "µN"),
        "joint_moments": Table(time, components, twists.reshape(len(time), -1), TORQUE),
        "torques": torques,
        "reserves": reserves,
    }
    if pathless := [x.getName() for x in rig.actuators if not x.hasVisualPath()]:
        rig.notes.append(f"There are no joint loads, as {pathless[0]} has no line of action.")
        del found["joint_forces"], found["joint_moments"]
        return Result.of("analyze", rig, time, found)
    factor = factor_to("µN", rig.gravity)
    peak = by_name(tuple(joints), factor * np.linalg.norm(pulls, axis=2).max(axis=0))
    return Result.of("analyze", rig, time, found, peak_joint_force_uN=peak)
