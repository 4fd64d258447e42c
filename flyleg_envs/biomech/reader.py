"""Read an OpenSim model as an anatomy, or refuse it with the name of what does not fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from flyleg_envs.biomech.library import Z_UP_TO_Y_UP, opensim, placement
from flyleg_envs.biomech.names import LANDMARK_GROUP, plain_name, plain_names
from flyleg_envs.biomech.rig import Rig, is_identity
from flyleg_envs.model.anatomy import (
    FORMAT,
    Anatomy,
    Joint,
    Muscle,
    OpenSimMuscle,
    Passive,
    PathPoint,
    Segment,
)

_HINGED = ("WeldJoint", "PinJoint", "UniversalJoint", "GimbalJoint", "CustomJoint")
_TIMESTEP = 1e-4
_LEAST = 1e-14  # MuJoCo refuses a mass or an inertia below 1e-15


@dataclass(frozen=True, eq=False)
class _Link:
    """A body of the chain. Its segment's frame is its joint's, with every free angle at zero."""

    name: str
    body: Any
    joint: Any
    origin: np.ndarray
    axes: np.ndarray

    def local(self, point: np.ndarray) -> np.ndarray:
        return (point - self.origin) @ self.axes


def read_anatomy(rig: Rig) -> Anatomy:
    """The chain of bodies that move, with `opensim` blocks for its muscles."""
    _refuse_unconvertible(rig)
    rig.pose(np.zeros(len(rig.joints)))
    parents = parent_joints(rig)
    chain = _chain(rig, parents)
    links = {link.body.getName(): link for link in chain}

    def carrier(frame: Any) -> _Link:
        """The link that a frame is rigidly fixed to."""
        return next((links[b] for b in lineage(frame, parents) if b in links), chain[0])

    passive, rests = _passive(rig)
    landmarks = _landmarks(rig)
    moving = [body for body in rig.model.getBodySet() if carrier(body) is not chain[0]]
    segments, origin, axes = [], np.zeros(3), Z_UP_TO_Y_UP
    for link in chain:
        bodies = [body for body in moving if carrier(body) is link] or [link.body]
        segments.append(
            Segment(
                name=link.name,
                position=_tidy((link.origin - origin) @ axes),
                quaternion=_quaternion(axes.T @ link.axes),
                landmark=link.body.getName() in landmarks,
                joints=() if link is chain[0] else _hinges(rig, link, rests),
                **_mass_properties(rig, link, bodies),
            )
        )
        origin, axes = link.origin, link.axes

    muscles = []
    for name, muscle in zip(rig.muscles, rig.actuators, strict=True):
        path = []
        for point in muscle.getGeometryPath().getPathPointSet():
            link = carrier(point.getParentFrame())
            position = link.local(point.getLocationInGround(rig.state).to_numpy())
            path.append(PathPoint(link.name, _tidy(position)))
        muscles.append(_muscle(name, muscle, tuple(path)))
    return Anatomy(
        format=FORMAT,
        name=plain_name(rig.model.getName()) or "converted",
        credit=rig.model.get_credits(),
        gravity=_tidy(rig.model.getGravity().to_numpy() @ Z_UP_TO_Y_UP),
        timestep=_TIMESTEP,
        passive=passive,
        segments=tuple(segments),
        muscles=tuple(muscles),
    )


def parent_joints(rig: Rig) -> dict[str, Any]:
    """The joint that each body hangs from."""
    return {j.getChildFrame().findBaseFrame().getName(): j for j in rig.model.getJointSet()}


def lineage(frame: Any, parents: dict[str, Any]) -> list[str]:
    """The name of a frame's body, then those of the bodies above it, without the ground."""
    names, name = [], frame.findBaseFrame().getName()
    while name in parents and name not in names:
        names.append(name)
        name = parents[name].getParentFrame().findBaseFrame().getName()
    return names


def _refuse_unconvertible(rig: Rig) -> None:
    model, found = rig.model, []
    listed = {part.getAbsolutePathString() for part in model.getJointSet()}
    for part in list(model.getComponentsList()):
        kind, remedy = part.getConcreteClassName(), None
        if opensim.Joint.safeDownCast(part):
            joint = opensim.Joint.safeDownCast(part)
            if part.getAbsolutePathString() not in listed:
                remedy = "move it into the JointSet"
            elif _free(joint) and (kind not in _HINGED or not _simply_turns(joint)):
                remedy = "each coordinate must turn one axis by its own value"
        elif opensim.Muscle.safeDownCast(part):
            remedy = _muscle_fault(opensim.Muscle.safeDownCast(part), rig)
        elif opensim.Force.safeDownCast(part) and kind != "SpringGeneralizedForce":
            if opensim.Force.safeDownCast(part).get_appliesForce():
                remedy = "remove it, or set its appliesForce to false"
        elif opensim.AbstractPathPoint.safeDownCast(part) and kind != "PathPoint":
            remedy = "use a fixed PathPoint"
        elif kind == "PathWrap":
            remedy = f"replace it with path points of {part.getOwner().getOwner().getName()}"
        elif kind == "Coordinate" and opensim.Coordinate.safeDownCast(part).get_prescribed():
            remedy = "lock or free it, as its motion is prescribed"
        if remedy:
            found.append(f"the {kind} {part.getName()} ({remedy})")
    if found:
        more = f"; and {len(found) - 10} more" if len(found) > 10 else ""
        raise ValueError(f"{model.getName()} cannot be converted: {'; '.join(found[:10])}{more}.")
    if not rig.muscles:
        raise ValueError(f"{model.getName()} has no muscles. Add at least one.")


def _muscle_fault(muscle: Any, rig: Rig) -> str | None:
    if not muscle.hasProperty("activation_time_constant") or not muscle.hasVisualPath():
        return "use a Millard, Thelen or DeGrooteFregly muscle on a GeometryPath"
    if not muscle.get_ignore_tendon_compliance():
        return "MuJoCo's tendons are rigid, so set its ignore_tendon_compliance to true"
    if not muscle.get_appliesForce() or muscle.getName() not in rig.own_names().values():
        return "enable it in the ForceSet, or remove it"
    return None


def _free(joint: Any) -> list[Any]:
    coordinates = (joint.get_coordinates(i) for i in range(joint.numCoordinates()))
    return [coordinate for coordinate in coordinates if not coordinate.get_locked()]


def _driven_axes(joint: Any) -> list[tuple[int, str, Any]]:
    """A custom joint's (axis, coordinate, function), for each axis that is free to move."""
    free = [coordinate.getName() for coordinate in _free(joint)]
    transform = opensim.CustomJoint.safeDownCast(joint).getSpatialTransform()
    axes = [transform.getTransformAxis(index) for index in range(6)]
    return [
        (index, name, axis.getFunction())
        for index, axis in enumerate(axes)
        for name in map(axis.get_coordinates, range(axis.getCoordinateNamesInArray().getSize()))
        if name in free
    ]


def _simply_turns(joint: Any) -> bool:
    if joint.getConcreteClassName() != "CustomJoint":
        return True
    driven = _driven_axes(joint)
    turns = all(index < 3 and is_identity(function) for index, _, function in driven)
    return turns and len(driven) == len(_free(joint))


def _chain(rig: Rig, parents: dict[str, Any]) -> list[_Link]:
    """The fixed body that the limb hangs from, then the longest line through all that turn."""
    turning = {c.getJoint().getChildFrame().findBaseFrame().getName() for c in rig.coordinates}
    lines = [lineage(body, parents)[::-1] for body in rig.model.getBodySet()]
    line = max(lines, key=lambda names: (len(turning.intersection(names)), len(names)))
    if aside := sorted(turning.difference(line)):
        joint = parents[aside[0]]
        raise ValueError(
            f"The {joint.getConcreteClassName()} {joint.getName()} starts a second chain that "
            "moves, and only one can be converted. Lock its coordinates."
        )
    joints = [parents[name] for name in line]
    while joints[0].getChildFrame().findBaseFrame().getName() not in turning:
        joints.pop(0)
    frames = [joints[0].getParentFrame().findBaseFrame(), *(j.getChildFrame() for j in joints)]
    bodies = [frame.findBaseFrame() for frame in frames]
    return [
        _Link(name, body, joint, *placement(frame, rig.state))
        for name, body, joint, frame in zip(
            plain_names(bodies), bodies, [None, *joints], frames, strict=True
        )
    ]


def _hinges(rig: Rig, link: _Link, rests: dict[str, float]) -> tuple[Joint, ...]:
    order = [coordinate.getName() for coordinate in _free(link.joint)]
    if link.joint.getConcreteClassName() == "CustomJoint":
        order = [name for _, name, _ in _driven_axes(link.joint)]
    hinges = []
    for name in map(plain_name, order):
        index = rig.joints.index(name)
        rig.move(np.eye(len(rig.joints))[index])
        spin = link.body.getAngularVelocityInGround(rig.state).to_numpy()
        hinges.append(
            Joint(
                name=name,
                axis=_tidy(spin @ link.axes),
                range=_tidy(np.clip(rig.ranges[index], -1e6, 1e6)),
                limited=rig.coordinates[index].get_clamped(),
                rest=rests.get(name, 0.0),
                default=float(rig.default[index]),
            )
        )
    return tuple(hinges)


def _mass_properties(rig: Rig, link: _Link, frames: list[Any]) -> dict[str, Any]:
    """Those of the bodies that are fixed to a link, as one body in the link's frame."""
    parts = []
    for body in filter(None, map(opensim.Body.safeDownCast, frames)):
        origin, axes = placement(body, rig.state)
        xx, yy, zz, xy, xz, yz = (body.get_inertia().get(i) for i in range(6))
        turn = link.axes.T @ axes
        tensor = turn @ np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]) @ turn.T
        center = link.local(origin + axes @ body.getMassCenter().to_numpy())
        parts.append((body.getMass(), center, tensor))
    mass = max(sum(part[0] for part in parts), _LEAST)
    center = sum((m * c for m, c, _ in parts), np.zeros(3)) / mass
    tensor = np.zeros((3, 3))
    for m, c, own in parts:
        tensor += own + m * (
            np.sum((c - center) ** 2) * np.eye(3) - np.outer(c - center, c - center)
        )
    moments, turned = tensor.diagonal(), None
    if np.abs(tensor - np.diag(moments)).max() > 1e-10 * moments.max():
        moments, principal = np.linalg.eigh(tensor)
        turned = _quaternion(principal * np.sign(np.linalg.det(principal)))
    # A rod or a plate is on the edge of what MuJoCo accepts, and rounding must not push it over.
    if 2 * moments.max() > moments.sum() * (1 - 1e-9) or moments.min() < _LEAST:
        moments = moments + max(1e-8 * moments.max(), _LEAST)
    inertia = tuple(float(f"{moment:.12g}") for moment in moments)
    return {
        "mass": mass,
        "center_of_mass": _tidy(center),
        "inertia": inertia,
        "inertia_axes": turned,
    }


def _passive(rig: Rig) -> tuple[Passive, dict[str, float]]:
    """The passive properties, which a table holds once for all joints, and each spring's rest."""
    values, rests = {name: np.zeros(3) for name in rig.joints}, {}
    for name, rotor in rig.rotors.items():
        if name in values:
            pin = rotor.getJoint().getChildFrame()
            axis = placement(pin, rig.state)[1][:, 2]
            link = _Link("", None, None, *placement(pin.findBaseFrame(), rig.state))
            mass = _mass_properties(rig, link, [pin.findBaseFrame()])
            turn = Rotation.from_quat(mass["inertia_axes"] or (1, 0, 0, 0), scalar_first=True)
            values[name][0] = (axis @ link.axes @ turn.as_matrix()) ** 2 @ mass["inertia"]
    for spring in map(
        opensim.SpringGeneralizedForce.safeDownCast, list(rig.model.getComponentsList())
    ):
        if spring and spring.get_appliesForce():
            name = plain_name(spring.get_coordinate())
            if name in rests:
                raise ValueError(f"{name} has a second spring, {spring.getName()}. Merge the two.")
            if name in values:
                values[name][1:] = spring.getViscosity(), spring.getStiffness()
                rests[name] = spring.getRestLength()
    first, *others = rig.joints
    for name in others:
        if not np.allclose(values[name], values[first], rtol=1e-9, atol=0):
            raise ValueError(
                f"The spring or rotor of {name} differs from that of {first}. Give every joint the "
                "same armature, damping and stiffness, or remove them."
            )
    return Passive(*(float(f"{value:.12g}") for value in values[first])), rests


def _landmarks(rig: Rig) -> set[str]:
    """The bodies that carry a marker of the landmark group."""
    markers = rig.model.getMarkerSet()
    groups = [markers.getGroup(index) for index in range(markers.getNumGroups())]
    return {
        marker.getParentFrame().findBaseFrame().getName()
        for group in groups
        for marker in markers
        if group.getName() == LANDMARK_GROUP and group.contains(marker.getName())
    }


def _muscle(name: str, muscle: Any, path: tuple[PathPoint, ...]) -> Muscle:
    activation, deactivation = (
        opensim.PropertyHelper.getValueDouble(muscle.getPropertyByName(f"{phase}_time_constant"))
        for phase in ("activation", "deactivation")
    )
    parameters = OpenSimMuscle(
        peak_force=muscle.getMaxIsometricForce(),
        optimal_fiber_length=muscle.getOptimalFiberLength(),
        tendon_slack_length=muscle.getTendonSlackLength(),
        max_velocity=muscle.getMaxContractionVelocity(),
    )
    return Muscle(name, path, activation, deactivation, muscle.getMinControl(), parameters)


def _tidy(values: np.ndarray) -> Any:
    """A tuple, without the noise that changes of frame leave in the last digits."""
    return tuple((np.round(values, 12) + 0.0).tolist())


def _quaternion(axes: np.ndarray) -> Any:
    return _tidy(Rotation.from_matrix(axes).as_quat(canonical=True, scalar_first=True))
