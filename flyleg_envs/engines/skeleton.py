"""Where a model's links are, as traceable functions of its angles.

Joint `j` moves link `j + 1`, and a hinge turns its link about that link's z axis. Link 0 is the
fixed base, whose frame is the one that landmarks are given in. With a free joint it is the world.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import mujoco
import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from flyleg_envs.model.limb import Landmarks
from flyleg_envs.tracing.values import sloped, traced

Array = Any  # of traced values, plain numbers or both


@dataclass(frozen=True, eq=False)
class Frame:
    """A link's origin and axes, as seen from another link."""

    origin: Array
    axes: Array  # as columns

    def locate(self, point: Array) -> Array:
        return self.origin + self.axes @ point

    def then(self, inner: "Frame") -> "Frame":
        """A frame that is given in this one, as seen from where this one is."""
        return Frame(self.locate(inner.origin), self.axes @ inner.axes)

    def inverse(self) -> "Frame":
        return Frame(-(self.origin @ self.axes), self.axes.T)

    def carry(self, moment: Array, force: Array) -> tuple[Array, Array]:
        """A load on this frame's link, as the link that it is seen from feels it."""
        force = self.axes @ force
        return self.axes @ moment + cross(self.origin, force), force


@dataclass(frozen=True, eq=False)
class Joint:
    """A hinge, or a free joint. That slides along the world's axes, and turns about its own."""

    link: int
    parent: int  # the link that it is on
    position: int  # its first entry in `qpos`
    dofs: list[int]

    @property
    def is_free(self) -> bool:
        return len(self.dofs) > 1

    @property
    def spins(self) -> np.ndarray:
        """How its link turns with each degree of freedom, as (dofs, 3) in that link's frame."""
        return np.eye(6, 3, -3) if self.is_free else np.eye(1, 3, 2)

    def slides(self, frame: Frame) -> Array:
        """Likewise, how its link's origin moves."""
        return np.eye(6, 3) @ frame.axes if self.is_free else np.zeros((1, 3))

    def torque(self, frame: Frame, moment: Array, force: Array) -> Array:
        """What a load on its link does to each degree of freedom."""
        return np.hstack([frame.axes @ force, moment]) if self.is_free else moment[2:]


class Skeleton:
    """Any trees of hinges, each on the fixed base or on a free joint.

    `dtype` is the precision that its sines and cosines are good to. `hub` has the degrees of
    freedom that move a free body or a fork of the tree.
    """

    def __init__(self, model: mujoco.MjModel, dtype: str) -> None:
        data, landmarks = mujoco.MjData(model), Landmarks.of(model)
        mujoco.mj_kinematics(model, data)
        self.model, self._data, self.dtype = model, data, dtype
        self.landmark_sites: list[int] = landmarks.sites.tolist()
        self.gravity = _exact(model.opt.gravity @ landmarks.axes)

        links = np.append(model.dof_jntid + 1, 0)  # by degree of freedom, and 0 for -1
        self.joints = [
            Joint(k + 1, links[model.dof_parentid[first]], model.jnt_qposadr[k], dofs)
            for k, first in enumerate(model.jnt_dofadr)
            for dofs in [np.flatnonzero(model.dof_jntid == k).tolist()]
        ]
        self.position_of_dof = model.jnt_qposadr[model.dof_jntid]  # true of hinges alone
        carried = Counter(joint.parent for joint in self.joints)
        forks = (x for x in self.joints if x.is_free or carried[x.link] > 1)
        self.hub = sorted({dof for x in forks for own in self.way_in(x.link) for dof in own.dofs})

        # Every link in the world, with the joints at their zero.
        self._origins = np.vstack([landmarks.origin, data.xanchor])
        self._axes = [landmarks.axes]
        for joint, axis, body in zip(self.joints, data.xaxis, model.jnt_bodyid, strict=True):
            around = landmarks.axes @ _axes_around(_exact(axis @ landmarks.axes))
            self._axes.append(data.xmat[body].reshape(3, 3) if joint.is_free else around)

        weld = model.body_weldid
        self._body_link = np.where(weld > 0, model.body_jntadr[weld] + model.body_jntnum[weld], 0)
        self.site_links: list[int] = self._body_link[model.site_bodyid].tolist()

    def way_in(self, link: int) -> list[Joint]:
        """The joints from a link to the base."""
        way = []
        while link:
            way.append(self.joints[link - 1])
            link = way[-1].parent
        return way

    def point(self, site: int, site_pos: Array) -> Array:
        """Where a site is on its link, given every site's position on its body."""
        body, data = self.model.site_bodyid[site], self._data
        on_link = self._seen_from(self.site_links[site], data.xpos[body], data.xmat[body])
        return on_link.locate(site_pos[site])

    def geom(self, geom: int) -> tuple[int, Frame]:
        """A geom's link, and its frame there."""
        link, data = self._body_link[self.model.geom_bodyid[geom]], self._data
        return link, self._seen_from(link, data.geom_xpos[geom], data.geom_xmat[geom])

    def tangents(self, plane: int) -> np.ndarray:
        """A fixed plane's normal, and the tangents that MuJoCo gives its contacts, as rows."""
        normal = self._data.geom_xmat[plane].reshape(3, 3)[:, 2]
        first = np.eye(3)[1 if abs(normal[1]) < 0.5 else 2]
        first = first - normal * (first @ normal)
        first /= np.linalg.norm(first)
        return _exact(np.array([normal, first, np.cross(normal, first)]) @ self._axes[0])

    def joint_frames(self, qpos: Array) -> list[Frame]:
        """Each joint's link, as seen from the link that it is on."""
        frames = []
        for joint in self.joints:
            own = qpos[joint.position :]
            if joint.is_free:
                frames.append(Frame(own[:3], rotation(own[3:7])))
                continue
            angle = own[0] - self.model.qpos0[joint.position].item()
            sine, cosine = sine_cosine(angle, self.dtype)
            # Known slopes are cheaper than differentiating the polynomials.
            sine, cosine = sloped(sine, angle, cosine), sloped(cosine, angle, -sine)
            turn = traced([[cosine, -sine, 0.0], [sine, cosine, 0.0], [0.0, 0.0, 1.0]])
            zero = self._seen_from(joint.parent, self._origins[joint.link], self._axes[joint.link])
            frames.append(Frame(zero.origin, zero.axes @ turn))
        return frames

    def link_frames(self, qpos: Array) -> list[Frame]:
        """Every link, as seen from the base."""
        frames = [Frame(traced(np.zeros(3)), traced(np.eye(3)))]
        for joint, own in zip(self.joints, self.joint_frames(qpos), strict=True):
            frames.append(frames[joint.parent].then(own))
        return frames

    def landmarks(self, qpos: Array, site_pos: Array = None) -> Array:
        """Where the landmarks are at these angles, as (landmarks, 3)."""
        frames = self.link_frames(qpos)
        site_pos = self.model.site_pos if site_pos is None else site_pos
        sites = [(self.site_links[x], self.point(x, site_pos)) for x in self.landmark_sites]
        return traced([frames[link].locate(point) for link, point in sites]).reshape(-1, 3)

    def jacobian(self, links: list[Frame], link: int, point: Array) -> Array:
        """How a point of a link moves with each degree of freedom, as (dofs, 3).

        `links` are the `link_frames`. The point and the result are in the base's frame.
        """
        rows = traced(np.zeros((self.model.nv, 3)))
        for joint in self.way_in(link):
            frame = links[joint.link]
            for dof, spin in zip(joint.dofs, joint.spins, strict=True):
                rows[dof] = cross(frame.axes @ spin, point - frame.origin)
            if joint.is_free:
                rows[joint.dofs[:3]] = np.eye(3)
        return rows

    def torques(self, qpos: Array, forces: Sequence[tuple[int | str, Array]]) -> Array:
        """The joint torques of each force, as (forces, dofs).

        A force acts on a landmark, which is given by its index or its name, or else on the centre
        of mass of the body of that name.
        """
        links, torques = self.link_frames(qpos), []
        for target, force in forces:
            link, point = self._target(target)
            torques.append(self.jacobian(links, link, links[link].locate(point)) @ force)
        return traced(torques).reshape(-1, self.model.nv)

    def moved(self, qpos: Array, change: Array) -> Array:
        """The position after each degree of freedom has moved by so much."""
        parts = []
        for joint in self.joints:
            own, step = qpos[joint.position :], change[joint.dofs]
            if joint.is_free:
                parts += [own[:3] + step[:3], _turned(own[3:7], step[3:], self.dtype)]
            else:
                parts.append(own[:1] + step)
        return np.hstack(parts)

    def inertia(self, link: int) -> tuple[Any, ...]:
        """A link's mass, its first moment of mass, and its rotational inertia about its origin."""
        model, data, axes = self.model, self._data, self._axes[link]
        mass, first, rotational = 0.0, np.zeros(3), np.zeros((3, 3))
        for body in np.flatnonzero(self._body_link == link):
            own, center = model.body_mass[body], (data.xipos[body] - self._origins[link]) @ axes
            principal = axes.T @ data.ximat[body].reshape(3, 3)
            rotational += principal * model.body_inertia[body] @ principal.T
            rotational += own * (center @ center * np.eye(3) - np.outer(center, center))
            mass, first = mass + float(own), first + own * center
        return mass, traced(first), traced(rotational)

    def _target(self, target: int | str) -> tuple[int, Array]:
        model, data = self.model, self._data
        names = Landmarks.of(model).names
        if isinstance(target, str) and target not in names:
            body = model.body(target).id
            link = self._body_link[body]
            return link, self._seen_from(link, data.xipos[body], data.ximat[body]).origin
        site = self.landmark_sites[names.index(target) if isinstance(target, str) else target]
        return self.site_links[site], self.point(site, model.site_pos)

    def _seen_from(self, link: int, origin: np.ndarray, axes: np.ndarray) -> Frame:
        own = self._axes[link]
        offset, turn = (origin - self._origins[link]) @ own, own.T @ axes.reshape(3, 3)
        return Frame(traced(_exact(offset)), traced(_exact(turn)))


def force_targets(model: mujoco.MjModel) -> tuple[str, ...]:
    """The names that `Skeleton.torques` takes: the landmarks', and then the bodies'."""
    bodies = (model.body(k).name for k in range(1, model.nbody))
    return tuple(dict.fromkeys(filter(None, (*Landmarks.of(model).names, *bodies))))


def cross(a: Array, b: Array) -> Array:
    return traced([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def rotation(quaternion: Array) -> Array:
    """The matrix of a quaternion (w, x, y, z) of any length."""
    w, x, y, z = quaternion
    halves = [
        [-(y * y + z * z), x * y - w * z, x * z + w * y],
        [x * y + w * z, -(x * x + z * z), y * z - w * x],
        [x * z - w * y, y * z + w * x, -(x * x + y * y)],
    ]
    return np.eye(3) + traced(halves) * (2 / (quaternion @ quaternion))


def sine_cosine(angle: Any, dtype: str) -> tuple[Any, Any]:
    """By polynomials, since the C library has neither function for vectors."""
    angle = angle - 2 * math.pi * np.rint(angle * (0.5 / math.pi))
    sinc, cosine = _of_square(angle * angle, dtype)
    return sinc * angle, cosine


def _turned(quaternion: Array, turn: Array, dtype: str) -> Array:
    """A unit quaternion, turned about its own axes by a rotation vector of under 2π."""
    sinc, cosine = _of_square(0.25 * (turn @ turn), dtype)
    w, vector, half = quaternion[0], quaternion[1:], 0.5 * sinc * turn
    product = np.hstack(
        [w * cosine - vector @ half, w * half + cosine * vector + cross(vector, half)]
    )
    return product * (1 / np.sqrt(quaternion @ quaternion))


def _of_square(square: Any, dtype: str) -> tuple[Any, Any]:
    """sin(x) / x and cos(x), from x²."""
    sinc = cosine = 0.0
    for for_sine, for_cosine in _series(12 if dtype == "float64" else 7):
        sinc, cosine = sinc * square + for_sine, cosine * square + for_cosine
    return sinc, cosine


@cache
def _series(terms: int) -> list[list[float]]:
    """Taylor's series of sin(x) / x and cos(x) in x², economised on ±π, highest power first."""
    columns = []
    for odd in 1, 0:
        taylor = Polynomial([(-1) ** k / math.factorial(2 * k + odd) for k in range(18)])
        short = taylor.convert(kind=Chebyshev, domain=[0, math.pi**2]).truncate(terms)
        columns.append(short.convert(kind=Polynomial).coef[::-1])
    return np.transpose(columns).tolist()


def _axes_around(axis: np.ndarray) -> np.ndarray:
    x = np.cross(np.eye(3)[np.abs(axis).argmin()], axis)
    x /= np.linalg.norm(x)
    return np.column_stack([x, np.cross(axis, x), axis])


def _exact(values: np.ndarray) -> np.ndarray:
    """Without the rounding errors about 0 and ±1, so that tracing can fold those away."""
    return np.where(np.abs(values - values.round()) < 1e-14, values.round(), values)
