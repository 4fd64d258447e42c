"""Follow an unseen recording by iLQG, on MuJoCo and then with the same controller in OpenSim."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict

import numpy as np

from flyleg_envs.biomech.osim.bindings import adopt, opensim
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.control.optimal.planning import Planner
from flyleg_envs.control.optimal.solution import optimize
from flyleg_envs.files import write_text
from flyleg_envs.model.anatomy import Anatomy
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.motion.clip import Reference

UNSEEN = (
    *("clean-tethered-3200-left", "clean-spotlight-1400-left"),
    *("clean-groom-48300-left", "clean-groom-48800-right"),
)
_HORIZON = 30  # steps
_ACCURACY = 1e-4  # of OpenSim's integrator


class Followed(TypedDict):
    """Errors are the landmarks' mean distance from the recording's."""

    mujoco_error_um: float
    opensim_error_um: float
    still_error_um: float  # of a leg that stayed in the clip's mean position


def follow(table: Anatomy, clip: str) -> Followed:
    """The controller plans on the MJCF in both cases, and never learns of OpenSim's muscles."""
    with TemporaryDirectory() as scratch:
        mjcf = write_text(Path(scratch, "leg.xml"), to_mjcf(table))
        solution = optimize(
            horizon=_HORIZON, threads=1, model=mjcf, clip=clip, match="positions", init_noise=0.0
        )
    limb, recorded = solution.policy.task.limb, solution.policy.task.clip

    def error_um(landmarks: np.ndarray) -> float:
        return float(1000 * np.linalg.norm(landmarks - recorded.landmarks[1:], axis=-1).mean())

    in_opensim = _in_opensim(table, solution.policy, recorded)
    return Followed(
        mujoco_error_um=error_um(limb.forward_kinematics(solution.rollout.qpos[0])),
        opensim_error_um=error_um(limb.forward_kinematics(in_opensim)),
        still_error_um=error_um(recorded.landmarks.mean(axis=0)),
    )


def _in_opensim(table: Anatomy, policy: Planner, clip: Reference) -> np.ndarray:
    """The angles after each step."""
    rig, controller = Rig(table), opensim.PrescribedController()
    for muscle in rig.actuators:
        controller.addActuator(muscle)
        controller.prescribeControlForActuator(muscle.getName(), opensim.Constant(0.0))
    functions = adopt(rig.model.addController, controller).upd_ControlFunctions()
    rig.initialise()
    rig.pose(clip.qpos[0], clip.qvel[0])
    policy.reset()
    state, angles = rig.state, []
    for time in clip.time[1:]:
        now = [
            *(x.getValue(state) for x in rig.coordinates),
            *(x.getSpeedValue(state) for x in rig.coordinates),
            *(x.getStateVariableValue(state, "activation") for x in rig.actuators),
        ]
        for index, level in enumerate(policy.excite(np.array([now]))[0].tolist()):
            opensim.Constant.safeDownCast(functions.get(index)).setValue(level)
        manager = opensim.Manager(rig.model)  # anew, since the controls have jumped
        manager.setIntegratorAccuracy(_ACCURACY)
        manager.setWriteToStorage(False)
        manager.initialize(state)
        state = opensim.State(manager.integrate(float(time)))
        angles.append([x.getValue(state) for x in rig.coordinates])
    return np.array(angles)
