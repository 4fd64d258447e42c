"""Write an anatomy table as an OpenSim model."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from flyleg_envs.biomech.library import Z_UP_TO_Y_UP, explained, opensim, turn_of, vec3
from flyleg_envs.biomech.names import LANDMARK_GROUP, ROTOR_SUFFIX
from flyleg_envs.files import PathLike, atomic
from flyleg_envs.model.anatomy import Anatomy, Joint, Muscle, Passive, Segment, load_anatomy

_ROTOR_MASS = 1e-12  # OpenSim drops the inertia of a body with no mass
_FIBER_DAMPING = 0.001  # the least that OpenSim takes as damping, which lets activation reach zero


def build(table: PathLike | Anatomy, out: PathLike, *, passive: bool = True) -> Path:
    """Write the `.osim` of an anatomy table, with or without its passive joint properties."""
    anatomy = table if isinstance(table, Anatomy) else load_anatomy(table)
    return save_model(assemble(anatomy, passive=passive), out)


def save_model(model: Any, out: PathLike) -> Path:
    if Path(out).suffix != ".osim":
        raise ValueError(f"OpenSim would not open {out}. Give a name that ends in .osim.")
    with atomic(out) as temporary:
        temporary.touch()  # OpenSim does not say why it could not write
        model.printToXML(str(temporary))
    return Path(out)


def assemble(anatomy: Anatomy, *, passive: bool = True) -> Any:
    """The `opensim.Model` of an anatomy."""
    with explained(f"OpenSim cannot build {anatomy.name}"):
        model = opensim.Model()
        model.setName(anatomy.name)
        model.set_credits(" ".join(anatomy.credit.split()))
        model.set_length_units("millimeters")
        model.setGravity(vec3(Z_UP_TO_Y_UP @ anatomy.gravity))
        bodies, parent = {}, model.getGround()
        for segment in anatomy.segments:
            parent = bodies[segment.name] = _add_segment(model, parent, segment, not bodies)
        for muscle in anatomy.muscles:
            _add_muscle(model, bodies, muscle)
        if passive:
            for joint in anatomy.joints:
                _add_passive(model, joint, anatomy.passive)
        markers = model.updMarkerSet()
        markers.addGroup(LANDMARK_GROUP)
        for segment in anatomy.segments[1:]:
            name = f"m_{segment.name}"
            model.addMarker(opensim.Marker(name, bodies[segment.name], opensim.Vec3(0)))
            if segment.landmark:
                markers.addObjectToGroup(LANDMARK_GROUP, name)
        model.finalizeConnections()
    return model


def _add_segment(model: Any, parent: Any, segment: Segment, on_ground: bool) -> Any:
    axes = turn_of(segment.inertia_axes or (1, 0, 0, 0))
    tensor = axes @ np.diag(segment.inertia) @ axes.T
    inertia = opensim.Inertia(*tensor.diagonal(), tensor[0, 1], tensor[0, 2], tensor[1, 2])
    body = opensim.Body(segment.name, segment.mass, vec3(segment.center_of_mass), inertia)
    model.addBody(body)

    world = Z_UP_TO_Y_UP if on_ground else np.eye(3)
    position = world @ (segment.opensim_position or segment.position)
    with warnings.catch_warnings(action="ignore"):  # at gimbal lock, any of the solutions will do
        angles = Rotation.from_matrix(world @ turn_of(segment.quaternion)).as_euler("XYZ")
    name, zero = f"{segment.name}_joint", opensim.Vec3(0)
    frames = (name, parent, vec3(position), vec3(angles), body, zero, zero)
    if not segment.joints:
        model.addJoint(opensim.WeldJoint(*frames))
        return body
    joint = opensim.CustomJoint(*frames, _hinges(segment))
    joint.finalizeFromProperties()  # which makes its coordinates
    for index, hinge in enumerate(segment.joints):
        coordinate = joint.upd_coordinates(index)
        coordinate.setRangeMin(hinge.range[0])
        coordinate.setRangeMax(hinge.range[1])
        coordinate.setDefaultValue(hinge.default)
        coordinate.setDefaultClamped(hinge.limited)
    model.addJoint(joint)
    return body


def _hinges(segment: Segment) -> Any:
    axes = [np.divide(joint.axis, np.linalg.norm(joint.axis)) for joint in segment.joints]
    if np.linalg.matrix_rank(axes, tol=1e-6) < len(axes):
        raise ValueError(
            f"An OpenSim joint holds at most three hinges, with independent axes, and those of "
            f"{segment.name} are not. Move one to a light segment of its own."
        )
    # OpenSim wants three independent axes, even where fewer turn.
    axes += list(np.linalg.svd(axes)[2][len(axes) :].round(12) + 0.0)
    transform = opensim.SpatialTransform()
    for index, axis in enumerate(axes):
        transform.updTransformAxis(index).setAxis(vec3(axis))
    for index, joint in enumerate(segment.joints):
        rotation = transform.updTransformAxis(index)
        rotation.append_coordinates(joint.name)
        rotation.set_function(opensim.LinearFunction(1, 0))
    return transform


def _add_muscle(model: Any, bodies: dict[str, Any], muscle: Muscle) -> None:
    p = muscle.opensim
    if p is None:
        raise ValueError(
            f"Muscle {muscle.name} has no `opensim` block. Add one with its peak force or "
            "cross-section, optimal fibre length, tendon slack length and top speed."
        )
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
    for index, point in enumerate(muscle.path):
        name = f"{muscle.name}_{index}"
        millard.addNewPathPoint(name, bodies[point.segment], vec3(point.position))
    model.addForce(millard)


def _add_passive(model: Any, joint: Joint, passive: Passive) -> None:
    if passive.stiffness or passive.damping:
        spring = opensim.SpringGeneralizedForce(joint.name)
        spring.setName(f"{joint.name}_spring")
        spring.setStiffness(passive.stiffness)
        spring.setRestLength(joint.rest)
        spring.setViscosity(passive.damping)
        model.addForce(spring)
    if not passive.armature:
        return
    # OpenSim has no armature. A rotor on the ground, geared 1:1 to the joint, is the same inertia.
    name = joint.name + ROTOR_SUFFIX
    rotor = opensim.Body(name, _ROTOR_MASS, opensim.Vec3(0), opensim.Inertia(passive.armature))
    model.addBody(rotor)
    pin = opensim.PinJoint(f"{name}_joint", model.getGround(), rotor)
    pin.updCoordinate().setName(name)
    pin.updCoordinate().setDefaultValue(joint.default)
    model.addJoint(pin)
    gear, driver = opensim.CoordinateCouplerConstraint(), opensim.ArrayStr()
    driver.append(joint.name)
    gear.setName(f"{name}_gear")
    gear.setIndependentCoordinateNames(driver)
    gear.setDependentCoordinateName(name)
    gear.setFunction(opensim.LinearFunction(1, 0))
    model.addConstraint(gear)
