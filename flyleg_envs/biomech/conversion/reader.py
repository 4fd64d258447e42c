"""Read an OpenSim model as an anatomy, or refuse it with the name of what does not fit."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from flyleg_envs.biomech.conversion.convertible import refuse_unconvertible
from flyleg_envs.biomech.osim.bindings import opensim, parts, plain_names
from flyleg_envs.biomech.osim.builder import LANDMARK_GROUP, Z_UP_TO_Y_UP
from flyleg_envs.biomech.osim.rig import Rig, time_constants
from flyleg_envs.biomech.osim.tree import body_above, placement, turning_order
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
    """A body of the tree. Its segment's frame is its joint's, with every free angle at zero."""

    name: str
    body: Any
    joints: list[Any]  # those between it and its parent
    origin: np.ndarray
    axes: np.ndarray

    def local(self, point: np.ndarray) -> np.ndarray:
        return (point - self.origin) @ self.axes


def read_anatomy(rig: Rig) -> Anatomy:
    """The tree of bodies that move, with `opensim` blocks for its muscles."""
    refuse_unconvertible(rig)
    rig.tree.refuse_reversed()
    rig.pose(rig.default)
    lengths, arms = rig.lengths(), rig.moment_arms()
    rig.pose(np.zeros(len(rig.joints)))
    links = _links(rig)
    base = next(iter(links.values()))

    def carrier(frame: Any) -> _Link | None:
        """The link that a frame is rigidly fixed to, unless that is the world."""
        return next((links[x] for x in rig.tree.lineage(frame) if x in links), None)

    landmarks = _landmarks(rig)
    solid = [body for name, body in rig.tree.bodies.items() if name not in rig.tree.gimbals]
    segments: list[Segment] = []
    for name, link in links.items():
        above = None if link is base else links[body_above(link.joints[0])]
        origin, axes = (above.origin, above.axes) if above else (np.zeros(3), Z_UP_TO_Y_UP)
        moves = above or rig.free_body
        bodies = [body for body in solid if carrier(body) is link] if moves else [link.body]
        segments.append(
            Segment(
                name=link.name,
                parent=above.name if above and above.name != segments[-1].name else None,
                free=name == rig.free_body,
                position=_tidy((link.origin - origin) @ axes),
                quaternion=_quaternion(axes.T @ link.axes),
                landmark=name in landmarks,
                joints=_hinges(rig, link),
                **_mass_properties(rig, link, bodies),
            )
        )

    def place(point: Any) -> PathPoint:
        link = carrier(point.getParentFrame()) or base
        if rig.free_body and not carrier(point.getParentFrame()):
            raise ValueError(
                f"The path point {point.getName()} is fixed in the world, and {rig.free_body} is "
                "free. Move the point onto the model, or weld that body."
            )
        position = link.local(point.getLocationInGround(rig.state).to_numpy())
        return PathPoint(link.name, _tidy(position))

    muscles = []
    for name, muscle, length, row in zip(rig.muscles, rig.actuators, lengths, arms, strict=True):
        if muscle.hasVisualPath():
            points = muscle.getGeometryPath().getPathPointSet()
            muscles.append(_muscle(name, muscle, path=tuple(map(place, points))))
        else:
            crossed = {x: arm for x, arm in zip(rig.joints, _tidy(row), strict=True) if arm}
            crossed = crossed or {rig.joints[0]: 0.0}  # all its joints are locked
            usual = _rounded(length)
            muscles.append(_muscle(name, muscle, moment_arms=crossed, default_length=usual))
    return Anatomy(
        format=FORMAT,
        name=plain_name(rig.model.getName()) or "converted",
        credit=rig.model.get_credits().encode(errors="replace").decode(),  # if not in UTF-8
        gravity=_tidy(rig.gravity @ Z_UP_TO_Y_UP),
        timestep=_TIMESTEP,
        passive=Passive(),
        segments=tuple(segments),
        muscles=tuple(muscles),
    ).with_passive({})  # which gathers what the joints share


def _links(rig: Rig) -> dict[str, _Link]:
    """By their bodies' names: the base that all limbs hang from, and then each limb in turn.

    The base is the free body, or else the last fixed one. A limb is the longest line of bodies
    through one that turns, or through one that has a marker as `build` names it.
    """
    tree, marked = rig.tree, {x.getName() for x in rig.markers.values()}
    lines = [tuple(tree.lineage(body)[::-1]) for body in tree.bodies.values()]
    lines.sort(key=lambda names: (len(rig.turning.intersection(names)), len(names), names))
    longest = {name: line for line in lines for name in line}
    limbs = sorted({longest[x] for x in tree.parents if x in rig.turning or f"m_{x}" in marked})
    fixed = takewhile(lambda name: name not in rig.turning, limbs[0])
    shared = [name for name in fixed if all(name in limb for limb in limbs)]
    if rig.free_body and shared[:1] != [rig.free_body]:
        raise ValueError(
            f"The joint {tree.parents[rig.free_body].getName()} leaves {rig.free_body} free, but "
            "not every limb hangs from that body. Only a model's base can be free, so weld it."
        )
    depth = 1 if rig.free_body else len(shared)
    names = dict.fromkeys(x for limb in limbs for x in limb[depth:] if x not in tree.gimbals)
    joints = list(map(tree.joints_of, names))
    frames = [joints[0][0].getParentFrame().findBaseFrame()]
    frames += [group[-1].getChildFrame() for group in joints]
    bodies = [frame.findBaseFrame() for frame in frames]
    links = zip(plain_names(bodies), bodies, [[], *joints], frames, strict=True)
    return {
        body.getName(): _Link(name, body, group, *placement(frame, rig.state))
        for name, body, group, frame in links
    }


def _hinges(rig: Rig, link: _Link) -> tuple[Joint, ...]:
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
                default=float(rig.default[index]),
                **_passive(rig, name),
            )
        )
    return tuple(hinges)


def _passive(rig: Rig, joint: str) -> dict[str, Any]:
    """What the joint's rotor and its spring give it."""
    found = {}
    if joint in rig.tree.rotors:
        pin = rig.tree.rotors[joint].getJoint().getChildFrame()
        body = opensim.Body.safeDownCast(pin.findBaseFrame())
        axis = placement(pin, rig.state)[1][:, 2] @ placement(body, rig.state)[1]
        found["armature"] = _rounded(axis @ _inertia(body) @ axis)
    for spring in parts(rig.model, "SpringGeneralizedForce"):
        if spring.get_appliesForce() and plain_name(spring.get_coordinate()) == joint:
            if "rest" in found:
                raise ValueError(f"{joint} has a second spring, {spring.getName()}. Merge the two.")
            found["rest"] = spring.getRestLength()
            found["damping"] = _rounded(spring.getViscosity())
            found["stiffness"] = _rounded(spring.getStiffness())
    return found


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


def _landmarks(rig: Rig) -> set[str]:
    """The bodies that carry a marker of the landmark group."""
    markers = rig.model.getMarkerSet()
    groups = {x.getName(): x for x in map(markers.getGroup, range(markers.getNumGroups()))}
    if LANDMARK_GROUP not in groups:
        return set()
    # Its `contains` is false for every marker of a model that was read from a file.
    names = groups[LANDMARK_GROUP].getPropertyByName("members").toString().strip("()").split()
    return {x.getParentFrame().findBaseFrame().getName() for x in markers if x.getName() in names}


def _muscle(name: str, muscle: Any, path: tuple[PathPoint, ...] = (), **arms: Any) -> Muscle:
    activation, deactivation = time_constants(muscle)
    parameters = OpenSimMuscle(
        peak_force=muscle.getMaxIsometricForce(),
        optimal_fiber_length=muscle.getOptimalFiberLength(),
        tendon_slack_length=muscle.getTendonSlackLength(),
        max_velocity=muscle.getMaxContractionVelocity(),
    )
    return Muscle(name, path, activation, deactivation, muscle.getMinControl(), parameters, **arms)


def _rounded(value: float) -> float:
    return float(f"{value:.12g}")


def _tidy(values: np.ndarray) -> Any:
    """A tuple, without the noise that changes of frame leave in the last digits."""
    return tuple((np.round(values, 12) + 0.0).tolist())


def _quaternion(axes: np.ndarray) -> Any:
    return _tidy(Rotation.from_matrix(axes).as_quat(canonical=True, scalar_first=True))
