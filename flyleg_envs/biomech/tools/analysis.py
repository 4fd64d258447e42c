"""Muscle geometry and joint loads along a motion."""

from collections.abc import Sequence

import numpy as np

from flyleg_envs.biomech.osim.bindings import placement
from flyleg_envs.biomech.osim.reserves import add_reserves, reserve_torque
from flyleg_envs.biomech.osim.results import TORQUE, Result, Table, by_name
from flyleg_envs.biomech.osim.rig import Source
from flyleg_envs.biomech.osim.tree import parent_joints, with_gimbals
from flyleg_envs.biomech.osim.trial import Trial
from flyleg_envs.model.units import factor_to
from flyleg_envs.motion.library import Motion
from flyleg_envs.progress import progress
from flyleg_envs.statics.optimization import RESERVE
from flyleg_envs.tables.names import plain_name


def analyze(
    model: Source,
    motion: Motion,
    *,
    reserve: float = RESERVE,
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
    """
    trial = Trial.of(model, motion, start, end, lock)
    rig = trial.rig
    torques, unit = trial.torques(), reserve_torque(rig, reserve)
    capacity = trial.capacity(show_progress)
    forces = capacity.forces(capacity.activations(torques, unit))
    reserves = torques - capacity.torques(forces)
    actuators = add_reserves(rig, unit) + rig.actuators
    for actuator in actuators:
        actuator.overrideActuation(rig.state, True)
    joints, parents = {}, parent_joints(rig.model)
    turning = rig.turning_bodies()
    for body, joint in parents.items():
        if body not in rig.gimbals and turning & set(with_gimbals(body, rig.gimbals, parents)):
            joints[plain_name(body)] = joint

    lengths, fibers = [], []
    pulls, twists = np.empty((2, len(trial.time), len(joints), 3))
    with progress("Joint loads", len(trial.time), show_progress) as update:
        for frame, actuation in enumerate(np.hstack([reserves, forces])):
            for actuator, value in zip(actuators, actuation, strict=True):
                actuator.setOverrideActuation(rig.state, value)
            rig.pose(trial.qpos[frame], trial.qvel[frame])
            rig.model.realizeAcceleration(rig.state)
            lengths.append(rig.lengths())
            fibers.append([muscle.getNormalizedFiberLength(rig.state) for muscle in rig.actuators])
            for index, joint in enumerate(joints.values()):
                load = joint.calcReactionOnChildExpressedInGround(rig.state)
                moment, force = load.get(0).to_numpy(), load.get(1).to_numpy()
                _, axes = placement(joint.getChildFrame(), rig.state)
                pulls[frame, index], twists[frame, index] = force @ axes, moment @ axes
            update(frame + 1)

    components = tuple(f"{segment}_{axis}" for segment in joints for axis in "xyz")
    tables = {
        "lengths": Table(trial.time, rig.muscles, np.array(lengths), "mm"),
        "fiber_lengths": Table(trial.time, rig.muscles, np.array(fibers), "optimal lengths"),
        **{
            f"moment_arms_{joint}": Table(
                trial.time, rig.muscles, capacity.moment_arms[..., index], "mm"
            )
            for index, joint in enumerate(rig.joints)
        },
        "joint_forces": Table(trial.time, components, pulls.reshape(len(pulls), -1), "µN"),
        "joint_moments": Table(trial.time, components, twists.reshape(len(twists), -1), TORQUE),
        "torques": Table(trial.time, rig.joints, torques, TORQUE),
        "reserves": Table(trial.time, rig.joints, reserves, TORQUE),
    }
    factor = factor_to("µN", rig.gravity)
    peak = by_name(tuple(joints), factor * np.linalg.norm(pulls, axis=2).max(axis=0))
    return Result.of("analyze", rig, trial.time, tables, peak_joint_force_uN=peak)
