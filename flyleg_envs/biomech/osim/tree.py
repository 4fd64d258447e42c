"""Which body of an OpenSim model hangs from which."""

from collections.abc import Container
from typing import Any, NamedTuple

from flyleg_envs.biomech.osim.bindings import (
    adopt,
    euler,
    explained,
    opensim,
    parts,
    placement,
    vec3,
)


class DrivenAxis(NamedTuple):
    coordinate: str
    turns: bool  # or else slides
    axis: Any


def body_above(joint: Any) -> str:
    return joint.getParentFrame().findBaseFrame().getName()


def body_below(joint: Any) -> str:
    return joint.getChildFrame().findBaseFrame().getName()


def parent_joints(model: Any) -> dict[str, Any]:
    """The joint that each body hangs from."""
    parents = {body_below(joint): joint for joint in parts(model, "Joint")}
    for body in parts(model, "Body"):
        if body.getName() not in parents:
            joint = next(x for x in parts(model, "Joint") if body_above(x) == body.getName())
            raise ValueError(
                f"{body.getName()} is the child of no joint, so one such as {joint.getName()} is "
                "reversed. Make each joint's parent the body that is nearer the ground."
            )
    return parents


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


def driven_axes(joint: Any) -> list[DrivenAxis]:
    """An entry for each coordinate of each axis of a custom joint. Any other joint has none."""
    if not (custom := opensim.CustomJoint.safeDownCast(joint)):
        return []
    driven = []
    for index in range(6):
        axis = custom.getSpatialTransform().getTransformAxis(index)
        names = map(axis.get_coordinates, range(axis.getCoordinateNamesInArray().getSize()))
        driven += [DrivenAxis(name, index < 3, axis) for name in names]
    return driven


def turning_order(joint: Any) -> list[str]:
    """The names of a joint's coordinates, each of which carries those after it."""
    driven = [x.coordinate for x in driven_axes(joint)]
    return list(dict.fromkeys(driven + [x.getName() for x in coordinates_of(joint)]))


def lineage(frame: Any, parents: dict[str, Any]) -> list[str]:
    """The name of a frame's body, then those of the bodies above it, without the ground."""
    names, name = [], frame.findBaseFrame().getName()
    while name in parents and name not in names:
        names.append(name)
        name = body_above(parents[name])
    return names


def with_gimbals(body: str, gimbals: Container[str], parents: dict[str, Any]) -> list[str]:
    """The gimbal rings that a body hangs from, outermost first, and then the body."""
    names = [body]
    while (above := body_above(parents[names[0]])) in gimbals:
        names.insert(0, above)
    return names
