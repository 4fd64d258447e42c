"""Read an OpenSim model as an anatomy, or refuse it with the name of what does not fit."""

from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from flyleg_envs.biomech.conversion.convertible import refuse_unconvertible
from flyleg_envs.biomech.osim.bindings import Z_UP_TO_Y_UP, opensim, parts, placement, plain_names
from flyleg_envs.biomech.osim.builder import LANDMARK_GROUP
from flyleg_envs.biomech.osim.rig import Rig, time_constants
from flyleg_envs.biomech.osim.tree import lineage, parent_joints, turning_order, with_gimbals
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
from flyleg_envs.tables.names import plain_name

_TIMESTEP = 1e-4
_LEAST = 1e-14  # MuJoCo refuses a mass or an inertia below 1e-15


@dataclass(frozen=True, eq=False)
class _Link:
    """A body of the chain. Its segment's frame is its joint's, with every free angle at zero."""

    name: str
    body: Any
    joints: list[Any]  # those between it and the link before
    origin: np.ndarray
    axes: np.ndarray

    def local(self, point: np.ndarray) -> np.ndarray:
        return (point - self.origin) @ self.axes


def read_anatomy(rig: Rig) -> Anatomy:
    """The chain of bodies that move, with `opensim` blocks for its muscles."""
    refuse_unconvertible(rig)
    rig.pose(np.zeros(len(rig.joints)))
    parents = parent_joints(rig.model)
    chain = _chain(rig, parents)
    links = {link.body.getName(): link for link in chain}

    def carrier(frame: Any) -> _Link:
        """The link that a frame is rigidly fixed to."""
        return next((links[b] for b in lineage(frame, parents) if b in links), chain[0])

    passive, rests = _passive(rig)
    landmarks = _landmarks(rig)
    solid = [body for body in parts(rig.model, "Body") if body.getName() not in rig.gimbals]
    moving = [body for body in solid if carrier(body) is not chain[0]]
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
    anatomy = Anatomy(
        format=FORMAT,
        name=plain_name(rig.model.getName()) or "converted",
        credit=rig.model.get_credits().encode(errors="replace").decode(),  # if not in UTF-8
        gravity=_tidy(rig.model.getGravity().to_numpy() @ Z_UP_TO_Y_UP),
        timestep=_TIMESTEP,
        passive=Passive(),
        segments=tuple(segments),
        muscles=tuple(muscles),
    )
    return anatomy.with_passive(passive)


def _chain(rig: Rig, parents: dict[str, Any]) -> list[_Link]:
    """The fixed body that the limb hangs from, then the longest line through all that turn."""
    turning = rig.turning_bodies()
    lines = [lineage(body, parents)[::-1] for body in parts(rig.model, "Body")]
    line = max(lines, key=lambda names: (len(turning.intersection(names)), len(names), names))
    if aside := sorted(turning.difference(line)):
        joint = parents[aside[0]]
        raise ValueError(
            f"The {joint.getConcreteClassName()} {joint.getName()} starts a second chain that "
            "moves, and only one can be converted. Lock its coordinates."
        )
    groups = [with_gimbals(name, rig.gimbals, parents) for name in line if name not in rig.gimbals]
    joints = [[parents[name] for name in g] for g in dropwhile(turning.isdisjoint, groups)]
    frames = [joints[0][0].getParentFrame().findBaseFrame()]
    frames += [group[-1].getChildFrame() for group in joints]
    bodies = [frame.findBaseFrame() for frame in frames]
    return [
        _Link(name, body, group, *placement(frame, rig.state))
        for name, body, group, frame in zip(
            plain_names(bodies), bodies, [[], *joints], frames, strict=True
        )
    ]


def _hinges(rig: Rig, link: _Link, rests: dict[str, float]) -> tuple[Joint, ...]:
    order = [name for joint in link.joints for name in turning_order(joint)]
    hinges = []
    for name in (x for x in map(plain_name, order) if x in rig.joints):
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
    pieces = []
    for body in filter(None, map(opensim.Body.safeDownCast, frames)):
        origin, axes = placement(body, rig.state)
        turn = link.axes.T @ axes
        tensor = turn @ _inertia(body) @ turn.T
        center = link.local(origin + axes @ body.getMassCenter().to_numpy())
        pieces.append((body.getMass(), center, tensor))
    mass = max(sum(m for m, _, _ in pieces), _LEAST)
    center = sum((m * c for m, c, _ in pieces), np.zeros(3)) / mass
    tensor = np.zeros((3, 3))
    for m, c, own in pieces:
        offset = c - center
        tensor += own + m * (np.sum(offset**2) * np.eye(3) - np.outer(offset, offset))
    moments, turned = tensor.diagonal(), None
    if np.abs(tensor - np.diag(moments)).max() > 1e-10 * moments.max():
        moments, principal = np.linalg.eigh(tensor)
        turned = _quaternion(principal * np.sign(np.linalg.det(principal)))
    # A rod or a plate is on the edge of what MuJoCo accepts, and rounding must not push it over.
    if 2 * moments.max() > moments.sum() * (1 - 1e-9) or moments.min() < _LEAST:
        moments = moments + max(1e-8 * moments.max(), _LEAST)
    inertia = tuple(map(_rounded, moments))
    return {
        "mass": mass,
        "center_of_mass": _tidy(center),
        "inertia": inertia,
        "inertia_axes": turned,
    }


def _inertia(body: Any) -> np.ndarray:
    xx, yy, zz, xy, xz, yz = (body.get_inertia().get(i) for i in range(6))
    return np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])


def _passive(rig: Rig) -> tuple[dict[str, Passive], dict[str, float]]:
    """Each joint's passive properties, and each spring's rest angle."""
    passive = dict.fromkeys(rig.joints, Passive())
    rests: dict[str, float] = {}
    for name, rotor in rig.rotors.items():
        if name in passive:
            pin = rotor.getJoint().getChildFrame()
            body = opensim.Body.safeDownCast(pin.findBaseFrame())
            _, pin_axes = placement(pin, rig.state)
            _, body_axes = placement(body, rig.state)
            axis = pin_axes[:, 2] @ body_axes
            passive[name] = Passive(armature=_rounded(axis @ _inertia(body) @ axis))
    for spring in parts(rig.model, "SpringGeneralizedForce"):
        name = plain_name(spring.get_coordinate())
        if spring.get_appliesForce() and name in passive:
            if name in rests:
                raise ValueError(f"{name} has a second spring, {spring.getName()}. Merge the two.")
            damping, stiffness = map(_rounded, (spring.getViscosity(), spring.getStiffness()))
            passive[name] = Passive(passive[name].armature, damping, stiffness)
            rests[name] = spring.getRestLength()
    return passive, rests


def _landmarks(rig: Rig) -> set[str]:
    """The bodies that carry a marker of the landmark group."""
    markers = rig.model.getMarkerSet()
    groups = {x.getName(): x for x in map(markers.getGroup, range(markers.getNumGroups()))}
    if LANDMARK_GROUP not in groups:
        return set()
    # Its `contains` is false for every marker of a model that was read from a file.
    names = groups[LANDMARK_GROUP].getPropertyByName("members").toString().strip("()").split()
    return {x.getParentFrame().findBaseFrame().getName() for x in markers if x.getName() in names}


def _muscle(name: str, muscle: Any, path: tuple[PathPoint, ...]) -> Muscle:
    activation, deactivation = time_constants(muscle)
    parameters = OpenSimMuscle(
        peak_force=muscle.getMaxIsometricForce(),
        optimal_fiber_length=muscle.getOptimalFiberLength(),
        tendon_slack_length=muscle.getTendonSlackLength(),
        max_velocity=muscle.getMaxContractionVelocity(),
    )
    return Muscle(name, path, activation, deactivation, muscle.getMinControl(), parameters)


def _rounded(value: float) -> float:
    return float(f"{value:.12g}")


def _tidy(values: np.ndarray) -> Any:
    """A tuple, without the noise that changes of frame leave in the last digits."""
    return tuple((np.round(values, 12) + 0.0).tolist())


def _quaternion(axes: np.ndarray) -> Any:
    return _tidy(Rotation.from_matrix(axes).as_quat(canonical=True, scalar_first=True))
