"""Rigid-body dynamics of a tree. Each link's vectors are in its own frame."""

import numpy as np

from flyleg_envs.engines.skeleton import Array, Frame, Skeleton, cross
from flyleg_envs.tracing.values import traced


def bias_torque(skeleton: Skeleton, frames: list[Frame], qvel: Array) -> Array:
    """The torque that keeps every joint from accelerating, by recursive Newton–Euler."""
    still = traced(np.zeros(3))
    motions, loads = [(still, still, traced(-skeleton.gravity))], [(still, still)]
    for joint, frame in zip(skeleton.joints, frames, strict=True):
        spin, spin_rate, acceleration = motions[joint.parent]
        swing = cross(spin_rate, frame.origin) + cross(spin, cross(spin, frame.origin))
        acceleration = (acceleration + swing) @ frame.axes
        own = qvel[joint.dofs] @ joint.spins
        spin = spin @ frame.axes
        spin_rate = spin_rate @ frame.axes + cross(spin, own)
        spin = spin + own
        motions.append((spin, spin_rate, acceleration))

        mass, first, inertia = skeleton.inertia(joint.link)
        moment = inertia @ spin_rate + cross(spin, inertia @ spin) + cross(first, acceleration)
        force = mass * acceleration + cross(spin_rate, first) + cross(spin, cross(spin, first))
        loads.append((moment, force))

    torque = traced(np.zeros(len(qvel)))
    for joint, frame in reversed(list(zip(skeleton.joints, frames, strict=True))):
        torque[joint.dofs] = joint.torque(frame, *loads[joint.link])
        moment, force = frame.carry(*loads[joint.link])
        loads[joint.parent] = loads[joint.parent][0] + moment, loads[joint.parent][1] + force
    return torque


def mass_matrix(skeleton: Skeleton, frames: list[Frame]) -> Array:
    """Without armature, from the composite rigid body beyond each joint."""
    matrix = traced(np.zeros((skeleton.model.nv, skeleton.model.nv)))
    bodies = [skeleton.inertia(link) for link in range(len(frames) + 1)]
    for joint, frame in reversed(list(zip(skeleton.joints, frames, strict=True))):
        mass, first, inertia = bodies[joint.link]
        inertia = np.where(np.tri(3, dtype=bool), inertia, inertia.T)  # half needs no work
        for dof, spin, slide in zip(joint.dofs, joint.spins, joint.slides(frame), strict=True):
            load = inertia @ spin + cross(first, slide), mass * slide + cross(spin, first)
            for inner in skeleton.way_in(joint.link):
                own = frames[inner.link - 1]
                matrix[dof, inner.dofs] = matrix[inner.dofs, dof] = inner.torque(own, *load)
                load = own.carry(*load)

        turned = frame.axes @ first
        first = turned + mass * frame.origin
        # By the parallel-axis theorem.
        shift = np.outer(frame.origin, first) + np.outer(turned, frame.origin)
        inertia = frame.axes @ inertia @ frame.axes.T + np.trace(shift) * np.eye(3) - shift
        parts = zip(bodies[joint.parent], (mass, first, inertia), strict=True)
        bodies[joint.parent] = tuple(inner + outer for inner, outer in parts)
    return matrix
