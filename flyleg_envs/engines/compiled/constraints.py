"""MuJoCo's soft joint limits and contacts, as the rows of its constraint problem.

A row pushes with `(wanted - acceleration) / softness` where that is positive, and never pulls.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import mujoco
import numpy as np

from flyleg_envs.engines.skeleton import Array, Frame, Skeleton
from flyleg_envs.model.contacts import Pair, pairs
from flyleg_envs.tracing.memory import Scratch, when
from flyleg_envs.tracing.values import traced

# A friction pyramid's edges, along the normal and along two tangents times the friction.
EDGES = np.array([[1.0, 1, 0], [1, -1, 0], [1, 0, 1], [1, 0, -1]])
_FIRMEST = mujoco.mjMAXIMP / (1 - mujoco.mjMAXIMP)


class Limits(NamedTuple):
    """Each array has a number for each of `dofs`."""

    dofs: list[int]
    side: Array  # 1 below the range, -1 above it, and 0 inside
    firmness: Array  # 1 / softness
    wanted: Array  # the joint's acceleration, with its own sign


class Contact(NamedTuple):
    sphere: int
    touching: Any
    directions: Array  # (3, 3): the normal, and the two tangents times the friction
    jacobian: Array  # (3, dofs): the point's speed in each of `directions`
    softness: Any  # of each edge
    wanted: Array  # (4,): the point's acceleration along each edge


class Inertia(NamedTuple):
    """The diagonal of the mass matrix, alone and with the `discrete` step's terms."""

    bare: Array
    effective: Array


def limit_depths(model: mujoco.MjModel, qpos: Array) -> tuple[Array, Array]:
    """How far each limited joint is below its range, and how far above."""
    limited = np.flatnonzero(model.jnt_limited)
    angles, (low, high) = qpos[model.jnt_qposadr[limited]], model.jnt_range[limited].T
    return low - angles, angles - high


def limits(
    model: mujoco.MjModel,
    fields: Mapping[str, Array],
    qpos: Array,
    qvel: Array,
    inertia: Inertia,
) -> Limits:
    joints, (below, above) = np.flatnonzero(model.jnt_limited), limit_depths(model, qpos)
    dofs, depth = model.jnt_dofadr[joints].tolist(), np.maximum(below, above)
    side = np.where(depth > 0, np.where(below > 0, 1.0, -1.0), 0.0)
    if not dofs:
        return Limits(dofs, side, side, side)
    found = Scratch(np.zeros((len(dofs), 2)))
    with when(np.any(depth > 0)):
        for k, (joint, dof) in enumerate(zip(joints, dofs, strict=True)):
            firmness, spring, damper = _response(
                model, model.jnt_solref[joint], model.jnt_solimp[joint], depth[k]
            )
            firmness *= 1 / fields["dof_invweight0"][dof]
            if is_discrete(model):
                firmness *= inertia.effective[dof] / inertia.bare[dof]
            found.set([firmness, side[k] * spring * depth[k] - damper * qvel[dof]], k)
    return Limits(dofs, side, *found.get().T)


def sphere_depth(skeleton: Skeleton, model: mujoco.MjModel, links: list[Frame], pair: Pair) -> Any:
    """How far the sphere is inside the plane, in mm."""
    (_, plane), (link, sphere) = (skeleton.geom(x) for x in pair)
    height = (links[link].locate(sphere.origin) - plane.origin) @ plane.axes[:, 2]
    return model.geom_size[pair.sphere, 0] - height


def contacts(
    skeleton: Skeleton,
    model: mujoco.MjModel,
    fields: Mapping[str, Array],
    links: list[Frame],
    qvel: Array,
    inertia: Inertia,
) -> list[Contact]:
    found = []
    for pair in pairs(model):
        link, sphere = skeleton.geom(pair.sphere)
        depth = sphere_depth(skeleton, model, links, pair)
        friction = pair.friction(model, fields["geom_friction"])
        axes = traced(skeleton.tangents(pair.plane))
        directions = axes * traced([1.0, friction, friction])[:, None]
        reach = model.geom_size[pair.sphere, 0] - depth / 2  # to midway between the surfaces
        point = links[link].locate(sphere.origin) - reach * axes[0]
        jacobian = directions @ skeleton.jacobian(links, link, point).T

        firmness, spring, damper = _response(model, *pair.softness(model), depth)
        mobility = model.body_invweight0[model.geom_bodyid[list(pair)], 0].sum()
        softness = _of_pyramid(model, friction) * mobility / firmness
        if is_discrete(model):
            squares = (EDGES[0] @ jacobian) ** 2
            # No joint may move the point along this edge, as when a planar leg hangs straight.
            bare, effective = (np.maximum(squares @ (1 / x), mujoco.mjMINVAL) for x in inertia)
            softness *= effective / bare
        wanted = spring * depth - EDGES @ (damper * (jacobian @ qvel))
        found.append(Contact(pair.sphere, depth > 0, directions, jacobian, softness, wanted))
    return found


def least_softness(model: mujoco.MjModel, geom_friction: np.ndarray) -> float:
    """Of any member's contact at any depth, for each unit of inverse inertia."""
    found = [
        _of_pyramid(model, pair.friction(model, geom_friction))
        / _response(model, *pair.softness(model), depth)[0]
        for pair in pairs(model)
        for depth in (0.0, np.inf)
    ]
    return np.min(found, initial=np.inf)


def is_discrete(model: mujoco.MjModel) -> bool:
    return model.opt.integrator == mujoco.mjtIntegrator.mjINT_DISCRETE


def _of_pyramid(model: mujoco.MjModel, friction: Any) -> Any:
    """The factor on the softness of a friction pyramid's edges."""
    return 2 / model.opt.impratio * friction**2 * (1 + friction**2)


def _response(
    model: mujoco.MjModel, solref: np.ndarray, solimp: np.ndarray, depth: Any
) -> tuple[Any, Any, Any]:
    """A row's firmness for each unit of inertia, its spring and its damper."""
    softest, hardest, middle = np.clip(solimp[[0, 1, 3]], mujoco.mjMINIMP, mujoco.mjMAXIMP).tolist()
    impedance = (softest + hardest) / 2
    if softest != hardest and solimp[2] > mujoco.mjMINVAL:
        x = np.clip(depth * (1 / solimp[2]), 0.0, 1.0)
        y = np.where(x > middle, 1 - (1 - x) ** 2 * (1 / (1 - middle)), x * x * (1 / middle))
        impedance = softest + y * (hardest - softest)
    h, (time, ratio) = model.opt.timestep, solref.tolist()
    time = time if is_discrete(model) else max(time, 2 * h)
    firmness = impedance / (1 - impedance)
    spring, damper = impedance * (hardest * time * ratio) ** -2, 2 / (hardest * time)
    if not is_discrete(model):
        return firmness, spring, damper
    if max(softest, hardest) * (h / (hardest * time * ratio)) ** 2 > 1:
        # A spring that the step cannot resolve would bounce, so it becomes the stiffest that can.
        excess = h * h * spring
        most = np.maximum(_FIRMEST / firmness - 2, 0.0) * (1 / h)
        most = np.where(excess > 1, most, damper)
        damper = np.minimum(damper / np.sqrt(np.maximum(excess, 1.0)), most)
        spring = np.minimum(spring, h**-2)
    implicit = 1 + h * damper + h * h * spring  # both act at the end of the step
    firmness = np.minimum(firmness * implicit, _FIRMEST)
    return firmness, spring * (1 / implicit), (damper + h * spring) * (1 / implicit)
