"""Where the segments of an anatomy table are, in a pose."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from flyleg_envs.model.anatomy import Anatomy, Shape, Vector
from flyleg_envs.model.names import choose

Frame = tuple[np.ndarray, np.ndarray]  # a segment's origin and axes


def turn_of(quaternion: Any) -> np.ndarray:
    """The rotation matrix of a quaternion in the table's order, w first."""
    return Rotation.from_quat(quaternion, scalar_first=True).as_matrix()


def segment_frames(anatomy: Anatomy, pose: Mapping[str, float]) -> list[Frame]:
    """In the frame of the first segment. A joint that `pose` leaves out has its default."""
    named = choose(pose, [joint.name for joint in anatomy.joints], "joint")
    angles = dict(zip(named, pose.values(), strict=True))
    if not np.isfinite(list(angles.values())).all():
        raise ValueError("An angle of the pose is not a number. Give each in rad.")
    frames, parents = {anatomy.segments[0].name: (np.zeros(3), np.eye(3))}, anatomy.parents
    for segment in anatomy.segments[1:]:
        origin, axes = frames[parents[segment.name]]
        origin, axes = origin + axes @ segment.position, axes @ turn_of(segment.quaternion)
        for joint in segment.joints:
            turn = np.multiply(joint.axis, angles.get(joint.name, joint.default))
            axes = axes @ Rotation.from_rotvec(turn / np.linalg.norm(joint.axis)).as_matrix()
        frames[segment.name] = origin, axes
    return list(frames.values())


def segment_ends(anatomy: Anatomy) -> dict[str, list[Vector]]:
    """In each segment's frame, its children's origins, or else twice its centre of mass."""
    ends, parents = {}, anatomy.parents
    for segment in anatomy.segments:
        x, y, z = segment.center_of_mass
        origins = [c.position for c in anatomy.segments[1:] if parents[c.name] == segment.name]
        ends[segment.name] = origins or [(2 * x, 2 * y, 2 * z)]
    return ends


def limb_length(anatomy: Anatomy) -> float:
    """Of the longest limb, from its origin on the first segment to its end."""
    lines = (x for name, x in anatomy.lines.items() if name not in anatomy.parents.values())
    return max(
        sum(float(np.linalg.norm(x.position)) for x in line[2:])
        + 2 * float(np.linalg.norm(line[-1].center_of_mass))
        for line in lines
    )


def bone_shapes(anatomy: Anatomy) -> tuple[Shape, ...]:
    """A capsule along each segment, but for the one that a fixed chain hangs from."""
    radius = limb_length(anatomy) / 50
    return tuple(
        Shape(name, "capsules", ((0.0, 0.0, 0.0), end), (radius,), (0.8, 0.55, 0.2, 1.0))
        for name, ends in list(segment_ends(anatomy).items())[anatomy.is_fixed_chain :]
        for end in ends
        if 0 < radius < 1e3 * np.linalg.norm(end)
    )
