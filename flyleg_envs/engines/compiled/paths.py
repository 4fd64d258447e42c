"""The muscles' paths: their lengths and speeds, and the torques of their tensions."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

import mujoco
import numpy as np

from flyleg_envs.engines.skeleton import Array, Frame, Skeleton, cross
from flyleg_envs.tracing.values import traced


class Path:
    """A muscle's straight pieces, of which only those from one link to another change.

    A fixed tendon has none. It grows by one of its `arms` for each radian of a joint.
    """

    def __init__(self, skeleton: Skeleton, fields: Mapping[str, Array], muscle: int) -> None:
        model, link = skeleton.model, skeleton.site_links
        tendon = model.actuator_trnid[muscle, 0]
        wraps = model.tendon_adr[tendon] + np.arange(model.tendon_num[tendon])
        objects = model.wrap_objid[wraps].tolist()
        self.rigid_length: Any = 0.0
        self.spans: list[tuple[tuple[int, int], Array, Array]] = []
        self.arms: dict[int, Any] = {}  # by degree of freedom
        if model.wrap_type[wraps[0]] == mujoco.mjtWrap.mjWRAP_JOINT:
            arms = fields.get("wrap_prm", model.wrap_prm)[wraps]
            for dof, arm in zip(model.jnt_dofadr[objects].tolist(), arms, strict=True):
                self.arms[dof] = self.arms.get(dof, 0.0) + arm
            return
        for piece in pairwise(objects):
            inner, outer = sorted(piece, key=lambda site: link[site])
            start, end = (skeleton.point(site, fields["site_pos"]) for site in (inner, outer))
            if link[inner] == link[outer]:
                self.rigid_length += np.sqrt(np.maximum((end - start) @ (end - start), 1e-30))
            else:
                self.spans.append(((link[inner], link[outer]), start, end))


class _Crossing:
    """The hinges between two links, as seen from the first link at the first hinge's anchor.

    All muscles that cross them share this work, and their pulls are summed into one load.
    """

    def __init__(self, pose: "Pose", links: tuple[int, int]) -> None:
        frames, qvel = pose.frames, pose.qvel
        own, other = map(pose.skeleton.way_in, links)
        inward = [joint for joint in own if joint not in other]  # if they are on two branches
        outward = [joint for joint in reversed(other) if joint not in own]
        self.anchor = traced(np.zeros(3)) if inward else frames[outward[0].link - 1].origin
        self.outer, origins, axes = Frame(-self.anchor, traced(np.eye(3))), [], []
        for joint in inward:
            origins.append(self.outer.origin)
            axes.append(-self.outer.axes[:, 2])
            self.outer = self.outer.then(frames[joint.link - 1].inverse())
        for joint in outward:
            self.outer = self.outer.then(frames[joint.link - 1])
            origins.append(self.outer.origin)
            axes.append(self.outer.axes[:, 2])
        self.dofs = [joint.dofs[0] for joint in inward + outward]
        self.axes = np.stack(axes)
        self.drifts = np.stack([cross(*own) for own in zip(origins, axes, strict=True)])
        self.spin, self.drift = qvel[self.dofs] @ self.axes, qvel[self.dofs] @ self.drifts
        self.moment, self.force = traced(np.zeros(3)), traced(np.zeros(3))


class Pose:
    """One member at one instant. Measure each path, give it its tension, and take the torque."""

    def __init__(
        self, skeleton: Skeleton, fields: Mapping[str, Array], qpos: Array, qvel: Array
    ) -> None:
        self.skeleton, self.fields, self.qpos, self.qvel = skeleton, fields, qpos, qvel
        self.frames = skeleton.joint_frames(qpos)
        self._crossings: dict[tuple[int, int], _Crossing] = {}
        self._lines: dict[Path, list[tuple[_Crossing, Array, Array, Any]]] = {}
        self._of_fixed_tendons = traced(np.zeros(len(qvel)))

    @cached_property
    def links(self) -> list[Frame]:
        return self.skeleton.link_frames(self.qpos)

    def measure(self, path: Path) -> tuple[Any, Any]:
        """Its length, and how fast that grows."""
        length, velocity = path.rigid_length, 0.0
        for dof, arm in path.arms.items():
            length += arm * self.qpos[self.skeleton.position_of_dof[dof]]
            velocity += arm * self.qvel[dof]
        self._lines[path] = []
        for links, start, end in path.spans:
            if links not in self._crossings:
                self._crossings[links] = _Crossing(self, links)
            crossing = self._crossings[links]
            start = start - crossing.anchor
            line = crossing.outer.locate(end) - start
            distance = np.sqrt(1e-30 + line[0] ** 2 + line[1] ** 2 + line[2] ** 2)
            per_distance, moment = 1 / distance, cross(start, line)
            length += distance
            velocity += (moment @ crossing.spin + line @ crossing.drift) * per_distance
            self._lines[path].append((crossing, moment, line, per_distance))
        return length, velocity

    def jacobian(self, path: Path) -> dict[int, Any]:
        """How a measured path grows with each degree of freedom that it crosses."""
        slopes = dict(path.arms)
        for x, moment, line, per_distance in self._lines[path]:
            own = (x.axes @ moment + x.drifts @ line) * per_distance
            for dof, slope in zip(x.dofs, own, strict=True):
                slopes[dof] = slopes.get(dof, 0.0) + slope
        return slopes

    def pull(self, path: Path, tension: Any) -> None:
        for dof, arm in path.arms.items():
            self._of_fixed_tendons[dof] -= arm * tension
        for crossing, moment, line, per_distance in self._lines[path]:
            crossing.moment -= moment * (tension * per_distance)
            crossing.force -= line * (tension * per_distance)

    def torque(self) -> Array:
        torque = self._of_fixed_tendons.copy()
        for x in self._crossings.values():
            torque[x.dofs] += x.axes @ x.moment + x.drifts @ x.force
        return torque
