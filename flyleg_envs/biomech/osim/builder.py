"""Write an anatomy table as an OpenSim model."""

from pathlib import Path
from typing import Any

import numpy as np

from flyleg_envs.biomech.osim.bindings import adopt, euler, explained, opensim, parts, vec3, vector
from flyleg_envs.biomech.osim.curves import hill_parameters, shape_curves
from flyleg_envs.biomech.osim.model_file import writable_for_opensim, write_xml
from flyleg_envs.files import PathLike
from flyleg_envs.model.anatomy import Anatomy, Joint, Muscle, Passive, Segment, load_anatomy
from flyleg_envs.model.frames import turn_of

# OpenSim's ground has y up, where the anatomy table and MuJoCo have z up.
Z_UP_TO_Y_UP = np.array([[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]])
GIMBAL_SUFFIX = "_gimbal"
LANDMARK_GROUP = "landmarks"
TRACE_MASS = 1e-13  # of rotors and gimbal rings: OpenSim drops the inertia of a body with no mass
_GIMBAL_SHARE = 1e-6  # a ring's inertia, as a share of the armature
_FIBER_DAMPING = 0.001  # the least that OpenSim takes as damping, which lets activation reach zero


def build(table: PathLike | Anatomy, out: PathLike, *, passive: bool = True) -> Path:
    """Write an anatomy table as an OpenSim model, and return its path.

    `table` is a shipped table's name, a `.toml` file or an `Anatomy`, and `out` ends in `.osim`.
    The model has Millard muscles with rigid tendons, and a marker at the origin of each segment
    after the first. A muscle with only a `mujoco` block gets curves that are fitted to MuJoCo's.
    With `passive=False`, the joints have no armature, damping or stiffness.
    """
    path = writable_for_opensim(out, ".osim", table)
    anatomy = load_anatomy(table)
    return write_xml(assemble(anatomy if passive else anatomy.with_only(())), path)


def assemble(anatomy: Anatomy) -> Any:
    """The `opensim.Model` of an anatomy."""
    with explained(f"OpenSim cannot build {anatomy.name}"):
        model = opensim.Model()
        model.setName(anatomy.name)
        model.set_credits(" ".join(anatomy.credit.split()))
        model.set_length_units("millimeters")
        model.setGravity(vec3(Z_UP_TO_Y_UP @ anatomy.gravity))
        bodies: dict[str, Any] = {}
        parents = anatomy.parents
        for segment in anatomy.segments:
            armatures = [anatomy.passive_of(joint).armature for joint in segment.joints]
            armature = min(filter(None, armatures), default=0.0)
            parent = bodies[parents[segment.name]] if bodies else model.getGround()
            bodies[segment.name] = _add_segment(model, parent, segment, armature)
        for muscle in anatomy.muscles:
            _add_muscle(model, bodies, muscle, anatomy)
        for joint in anatomy.joints:
            _add_passive(model, joint, anatomy.passive_of(joint))
        markers = model.updMarkerSet()
        markers.addGroup(LANDMARK_GROUP)
        for segment in anatomy.segments[1:]:
            name = f"m_{segment.name}"
            adopt(model.addMarker, opensim.Marker(name, bodies[segment.name], opensim.Vec3(0)))
            if segment.landmark:
                markers.addObjectToGroup(LANDMARK_GROUP, name)
        model.finalizeConnections()
    return model


def _add_segment(model: Any, parent: Any, segment: Segment, armature: float) -> Any:
    axes = turn_of(segment.inertia_axes or (1, 0, 0, 0))
    tensor = axes @ np.diag(segment.inertia) @ axes.T
    inertia = opensim.Inertia(*tensor.diagonal(), tensor[0, 1], tensor[0, 2], tensor[1, 2])
    body = opensim.Body(segment.name, segment.mass, vec3(segment.center_of_mass), inertia)
    adopt(model.addBody, body)

    world = Z_UP_TO_Y_UP if opensim.Ground.safeDownCast(parent) else np.eye(3)
    position = world @ (segment.opensim_position or segment.position)
    zero = opensim.Vec3(0)
    mount = (parent, vec3(position), euler(world @ turn_of(segment.quaternion)))
    if not segment.joints:
        kind = opensim.FreeJoint if segment.free else opensim.WeldJoint
        adopt(model.addJoint, kind(f"{segment.name}_joint", *mount, body, zero, zero))
    # Simbody inverts the inertia before it applies the rotors' constraints, and one joint of three
    # hinges has no inverse at gimbal lock. So a ring with a trace of inertia lies between each two.
    trace = opensim.Inertia(_GIMBAL_SHARE * (armature or min(segment.inertia)))
    for hinge in segment.joints:
        child = body
        if hinge is not segment.joints[-1]:
            ring = opensim.Body(hinge.name + GIMBAL_SUFFIX, TRACE_MASS, zero, trace)
            child = adopt(model.addBody, ring)
        adopt(model.addJoint, _hinge(hinge, f"{child.getName()}_joint", *mount, child, zero, zero))
        mount = (child, zero, zero)
    return body


def _hinge(hinge: Joint, *name_and_frames: Any) -> Any:
    axis = np.divide(hinge.axis, np.linalg.norm(hinge.axis))
    others = np.linalg.svd([axis])[2][1:].round(12) + 0.0  # OpenSim wants three, though one turns
    transform = opensim.SpatialTransform()
    for index, direction in enumerate((axis, *others)):
        transform.updTransformAxis(index).setAxis(vec3(direction))
    transform.updTransformAxis(0).append_coordinates(hinge.name)
    transform.updTransformAxis(0).set_function(opensim.LinearFunction(1, 0))
    joint = opensim.CustomJoint(*name_and_frames, transform)
    joint.finalizeFromProperties()  # which makes its coordinate
    coordinate = joint.upd_coordinates(0)
    coordinate.setRangeMin(hinge.range[0])
    coordinate.setRangeMax(hinge.range[1])
    coordinate.setDefaultValue(hinge.default)
    coordinate.setDefaultClamped(hinge.limited)
    return joint


def _add_muscle(model: Any, bodies: dict[str, Any], muscle: Muscle, anatomy: Anatomy) -> None:
    p = hill_parameters(muscle)
    millard = opensim.Millard2012EquilibriumMuscle(
        muscle.name, p.force, p.optimal_fiber_length, p.tendon_slack_length, 0.0
    )
    millard.set_max_contraction_velocity(p.max_velocity)
    millard.set_ignore_tendon_compliance(True)
    millard.set_fiber_damping(_FIBER_DAMPING)
    millard.set_activation_time_constant(muscle.activation_time)
    millard.set_deactivation_time_constant(muscle.deactivation_time)
    millard.set_min_control(muscle.min_excitation)
    millard.set_minimum_activation(muscle.min_excitation)
    millard.set_default_activation(muscle.min_excitation)
    millard.set_default_fiber_length(p.optimal_fiber_length)
    if not muscle.opensim:
        shape_curves(millard, muscle, anatomy.joints)
    for index, point in enumerate(muscle.path):
        name = f"{muscle.name}_{index}"
        millard.addNewPathPoint(name, bodies[point.segment], vec3(point.position))
    if arms := muscle.moment_arms:
        path, coordinates = opensim.FunctionBasedPath(), parts(model, "Coordinate")
        places = {x.getName(): x.getAbsolutePathString() for x in coordinates}
        path.setCoordinatePaths([places[joint] for joint in arms])
        # OpenSim wants the constant, and then the slopes from the last coordinate to the first.
        slopes = [-x for x in reversed(arms.values())]
        terms = vector(np.array([anatomy.length_at_zero(muscle), *slopes]))
        path.setLengthFunction(opensim.MultivariatePolynomialFunction(terms, len(arms), 1))
        millard.set_path(path)
    adopt(model.addForce, millard)


def _add_passive(model: Any, joint: Joint, passive: Passive) -> None:
    if passive.stiffness or passive.damping:
        spring = opensim.SpringGeneralizedForce(joint.name)
        spring.setName(f"{joint.name}_spring")
        spring.setStiffness(passive.stiffness)
        spring.setRestLength(joint.rest)
        spring.setViscosity(passive.damping)
        adopt(model.addForce, spring)
    if passive.armature:
        add_rotor(model, joint.name, passive.armature, joint.default)


def add_rotor(model: Any, joint: str, armature: float, angle: float) -> Any:
    """OpenSim has no armature. A rotor on the ground, geared 1:1 to the joint, is the same inertia.

    This returns its body, which turns about z.
    """
    name = f"{joint}_rotor"
    rotor = opensim.Body(name, TRACE_MASS, opensim.Vec3(0), opensim.Inertia(armature))
    adopt(model.addBody, rotor)
    pin = opensim.PinJoint(f"{name}_joint", model.getGround(), rotor)
    pin.updCoordinate().setName(name)
    pin.updCoordinate().setDefaultValue(angle)
    adopt(model.addJoint, pin)
    gear, driver = opensim.CoordinateCouplerConstraint(), opensim.ArrayStr()
    driver.append(joint)
    gear.setName(f"{name}_gear")
    gear.setIndependentCoordinateNames(driver)
    gear.setDependentCoordinateName(name)
    gear.setFunction(opensim.LinearFunction(1, 0))
    adopt(model.addConstraint, gear)
    return rotor
