"""Which body of an OpenSim model hangs from which, and by what kind of joint."""

from typing import Any

import numpy as np

from flyleg_envs.biomech.osim.bindings import adopt, euler, explained, opensim, parts, vec3
from flyleg_envs.biomech.osim.builder import GIMBAL_SUFFIX, TRACE_MASS
from flyleg_envs.tables.names import plain_name


class Tree:
    """By name, a model's bodies, the joint that each hangs from, and the gimbals and rotors."""

    def __init__(self, model: Any) -> None:
        self.bodies = {body.getName(): body for body in parts(model, "Body")}
        self._joints = parts(model, "Joint")
        self.parents = {body_below(joint): joint for joint in self._joints}
        rings = [name for name in self.bodies if name.endswith(GIMBAL_SUFFIX)]
        self.gimbals = {name for name in rings if self.bodies[name].getMass() <= TRACE_MASS}
        constraints = parts(model, "Constraint")
        self.rotors = dict(_rotor(model, x) for x in constraints if x.get_isEnforced())

    def refuse_reversed(self) -> None:
        """For a tool that needs each body's whole lineage."""
        if orphans := [name for name in self.bodies if name not in self.parents]:
            joint = next(x for x in self._joints if body_above(x) == orphans[0])
            raise ValueError(
                f"{orphans[0]} is the child of no joint, so one such as {joint.getName()} is "
                "reversed. Make each joint's parent the body that is nearer the ground."
            )

    def lineage(self, frame: Any) -> list[str]:
        """The name of a frame's body, then those of the bodies above it, without the ground."""
        names, name = [], frame.findBaseFrame().getName()
        while name in self.parents and name not in names:
            names.append(name)
            name = body_above(self.parents[name])
        return names

    def joints_of(self, body: str) -> list[Any]:
        """The joints of the gimbal rings that a body hangs from, outermost first, then its own."""
        joint = self.parents[body]
        above = body_above(joint)
        return [*self.joints_of(above), joint] if above in self.gimbals else [joint]


def body_above(joint: Any) -> str:
    return joint.getParentFrame().findBaseFrame().getName()


def body_below(joint: Any) -> str:
    return joint.getChildFrame().findBaseFrame().getName()


def placement(frame: Any, state: Any) -> tuple[np.ndarray, np.ndarray]:
    """A frame's origin (3,) and axes (3, 3) in the ground frame."""
    transform = frame.getTransformInGround(state)
    turn = transform.R()
    axes = np.array([[turn.get(row, column) for column in range(3)] for row in range(3)])
    return transform.p().to_numpy(), axes


def free_joint(model: Any) -> Any:
    """The joint that leaves a body free of the ground in all six ways, if there is one."""
    for joint in parts(model, "Joint"):
        moving = [x for x in coordinates_of(joint) if not (x.get_locked() or x.get_prescribed())]
        if len(moving) == 6 and body_above(joint) == model.getGround().getName():
            return joint
    return None


def weld(model: Any, joint: Any) -> str:
    """Replace a joint from the ground by a weld in its default pose, and name the body held."""
    body, zero = opensim.Body.safeDownCast(joint.getChildFrame().findBaseFrame()), opensim.Vec3(0)
    with explained(f"OpenSim cannot hold {body.getName()} still"):
        origin, axes = placement(body, model.initSystem())
        mount = model.getGround(), vec3(origin), euler(axes)
        held = opensim.WeldJoint(joint.getName(), *mount, body, zero, zero)
        model.updJointSet().remove(joint)
        adopt(model.addJoint, held)
    return body.getName()


def coordinates_of(joint: Any) -> list[Any]:
    return [joint.get_coordinates(i) for i in range(joint.numCoordinates())]


def driven_axes(joint: Any) -> list[tuple[str, Any]]:
    """Each axis of a custom joint after the name of each of its coordinates. Others have none."""
    if not (custom := opensim.CustomJoint.safeDownCast(joint)):
        return []
    return [
        (axis.get_coordinates(index), axis)
        for axis in map(custom.getSpatialTransform().getTransformAxis, range(6))
        for index in range(axis.getCoordinateNamesInArray().getSize())
    ]


def turning_order(joint: Any) -> list[str]:
    """The names of a joint's coordinates, each of which carries those after it."""
    driven = [name for name, _ in driven_axes(joint)]
    return list(dict.fromkeys(driven + [x.getName() for x in coordinates_of(joint)]))


def _rotor(model: Any, constraint: Any) -> tuple[str, Any]:
    """The joint that a constraint gears a rotor to, and the rotor's coordinate."""
    gear = opensim.CoordinateCouplerConstraint.safeDownCast(constraint)
    if gear and gear.getIndependentCoordinateNames().getSize() == 1:
        rotor = model.getCoordinateSet().get(gear.getDependentCoordinateName())
        pin = rotor.getJoint()
        body = opensim.Body.safeDownCast(pin.getChildFrame().findBaseFrame())
        if (
            is_identity(gear.getFunction())
            and float(gear.getPropertyByName("scale_factor").toString()) == 1
            and pin.getConcreteClassName() == "PinJoint"
            and opensim.Ground.safeDownCast(pin.getParentFrame().findBaseFrame())
            and not body.getMassCenter().to_numpy().any()
        ):
            return plain_name(gear.getIndependentCoordinateNames().get(0)), rotor
    raise ValueError(
        f"The {constraint.getConcreteClassName()} {constraint.getName()} is not supported. Remove "
        "it: the only constraints allowed are those that gear a rotor to a joint."
    )


def is_identity(function: Any) -> bool:
    line = opensim.LinearFunction.safeDownCast(function)
    return bool(line) and (line.getSlope(), line.getIntercept()) == (1, 0)
