"""MuJoCo's soft joint limits and contacts, as the rows of its constraint problem.

A row pushes with `(wanted - acceleration) / softness` where that is positive, and never pulls.
`bare` and `effective` are the mass matrix, alone and with the `discrete` step's terms.
"""

from typing import Any

import mujoco
import numpy as np

from flyleg_envs.engines.compiled.paths import Pose
from flyleg_envs.engines.skeleton import Array
from flyleg_envs.model.contacts import Pair, pairs
from flyleg_envs.tracing.memory import Scratch, when
from flyleg_envs.tracing.values import traced

# A friction pyramid's edges, along the normal and along two tangents times the friction.
EDGES = np.array([[1.0, 1, 0], [1, -1, 0], [1, 0, 1], [1, 0, -1]])
_FIRMEST = mujoco.mjMAXIMP / (1 - mujoco.mjMAXIMP)


class Limits:
    """Each array has a number for each of `dofs`.

    `side` is 1 below the range, -1 above it, and 0 inside. `firmness` is 1 / softness. `wanted` is
    the joint's acceleration, with its own sign.
    """

    def __init__(self, pose: Pose, bare: Array, effective: Array) -> None:
        model = pose.skeleton.model
        joints, (below, above) = np.flatnonzero(model.jnt_limited), _limit_depths(pose)
        self.dofs, depth = model.jnt_dofadr[joints].tolist(), np.maximum(below, above)
        self.side = side = np.where(depth > 0, np.where(below > 0, 1.0, -1.0), 0.0)
        found = Scratch(np.zeros((len(joints), 2)))
        with when(np.any(depth > 0)):  # tracing drops a block that is empty
            for k, (joint, dof) in enumerate(zip(joints, self.dofs, strict=True)):
                solref, solimp = model.jnt_solref[joint], model.jnt_solimp[joint]
                firmness, spring, damper = _response(model, solref, solimp, depth[k])
                firmness *= 1 / pose.fields["dof_invweight0"][dof]
                if is_discrete(model):
                    firmness *= effective[dof, dof] / bare[dof, dof]
                found.set([firmness, side[k] * spring * depth[k] - damper * pose.qvel[dof]], k)
        self.firmness, self.wanted = found.get().T


class Contact:
    """`directions` (3, 3) are the normal, and the two tangents times the friction.

    `jacobian` (3, dofs) gives the point's speed in each of those. `wanted` (4,) is its acceleration
    along each edge, and they all have one `softness`.
    """

    def __init__(self, pose: Pose, pair: Pair, bare: Array, effective: Array) -> None:
        skeleton, model = pose.skeleton, pose.skeleton.model
        link, sphere = skeleton.geom(pair.sphere)
        self.sphere, depth = pair.sphere, _sphere_depth(pose, pair)
        self.forces = [(pair, "force", k) for k in range(3)]  # the names of its unknowns
        self.edges = [(pair, "edge", k) for k in range(4)]
        friction = pair.friction(model, pose.fields["geom_friction"])
        axes = traced(skeleton.tangents(pair.plane))
        self.directions = axes * traced([1.0, friction, friction])[:, None]
        reach = model.geom_size[pair.sphere, 0] - depth / 2  # to midway between the surfaces
        point = pose.links[link].locate(sphere.origin) - reach * axes[0]
        self.jacobian = self.directions @ skeleton.jacobian(pose.links, link, point).T

        firmness, spring, damper = _response(model, *pair.softness(model), depth)
        mobility = model.body_invweight0[model.geom_bodyid[list(pair)], 0].sum()
        self.softness = _of_pyramid(model, friction) * mobility / firmness
        if is_discrete(model):
            squares = (EDGES[0] @ self.jacobian) ** 2
            sums = (squares @ (1 / matrix.diagonal()) for matrix in (bare, effective))
            # No joint may move the point along this edge, as when a planar leg hangs straight.
            before, after = (np.maximum(x, mujoco.mjMINVAL) for x in sums)
            self.softness *= after / before
        self.wanted = spring * depth - EDGES @ (damper * (self.jacobian @ pose.qvel))
        self.touching = depth > 0


def depths(pose: Pose) -> Array:
    """How far each sphere is inside its plane, and each limited joint beyond its range."""
    of_spheres = [_sphere_depth(pose, x) for x in pairs(pose.skeleton.model)]
    return traced([*of_spheres, *np.maximum(*_limit_depths(pose))])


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


def _limit_depths(pose: Pose) -> tuple[Array, Array]:
    """How far each limited joint is below its range, and how far above."""
    model = pose.skeleton.model
    limited = np.flatnonzero(model.jnt_limited)
    angles, (low, high) = pose.qpos[model.jnt_qposadr[limited]], model.jnt_range[limited].T
    return low - angles, angles - high


def _sphere_depth(pose: Pose, pair: Pair) -> Any:
    (_, plane), (link, sphere) = map(pose.skeleton.geom, pair)
    height = (pose.links[link].locate(sphere.origin) - plane.origin) @ plane.axes[:, 2]
    return pose.skeleton.model.geom_size[pair.sphere, 0] - height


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
