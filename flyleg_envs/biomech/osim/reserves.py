"""Reserve actuators: ideal torques that make up, at a high cost, what the muscles cannot give."""

from typing import Any

import numpy as np

from flyleg_envs.biomech.osim.bindings import adopt, opensim
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.statics.optimization import reserve_unit


def reserve_torque(rig: Rig, share: float) -> float:
    """The reserve torque that costs as much as one fully active muscle."""
    rig.pose(rig.default)
    return float(reserve_unit(rig.peak_force, rig.moment_arms(), share))


def add_reserves(rig: Rig, torque: float, limit: float = np.inf) -> list[Any]:
    """Add an actuator to each free joint, which gives `torque` for a control of 1."""
    for coordinate in rig.coordinates:  # the motion that was given says how it moves
        coordinate.setDefaultIsPrescribed(False)
    reserves = [add_actuator(rig.model, c.getName(), torque, limit) for c in rig.coordinates]
    rig.initialise()
    return reserves


def add_actuator(model: Any, coordinate: str, torque: float, limit: float = np.inf) -> Any:
    actuator = opensim.CoordinateActuator(coordinate)
    actuator.setName(f"{coordinate}_reserve")
    actuator.setOptimalForce(torque)
    actuator.setMinControl(-limit)
    actuator.setMaxControl(limit)
    adopt(model.addForce, actuator)
    return actuator
