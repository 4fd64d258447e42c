"""Which geoms of a model can touch, and the figures that MuJoCo gives their contact."""

from collections.abc import Callable
from typing import Any, NamedTuple

import mujoco
import numpy as np


class Pair(NamedTuple):
    """Two geoms that MuJoCo tests for contact. If one is a plane, it is the first."""

    plane: int
    sphere: int

    def is_sphere_on_floor(self, model: mujoco.MjModel) -> bool:
        """Whether they are what their names say. MuJoCo allows a plane only where it is fixed."""
        kinds = mujoco.mjtGeom.mjGEOM_PLANE, mujoco.mjtGeom.mjGEOM_SPHERE
        return tuple(model.geom_type[list(self)]) == tuple(map(int, kinds))

    def deciding(self, model: mujoco.MjModel) -> list[int]:
        """The geoms whose figures count: that of higher priority, or else both."""
        highest = model.geom_priority[list(self)].max()
        return [geom for geom in self if model.geom_priority[geom] == highest]

    def friction(self, model: mujoco.MjModel, geom_friction: Any) -> Any:
        """The coefficient of sliding friction, given every geom's."""
        own = geom_friction[..., self.deciding(model), 0]
        return np.maximum(np.max(own, axis=-1), mujoco.mjMINMU)

    def softness(self, model: mujoco.MjModel) -> tuple[np.ndarray, np.ndarray]:
        """`solref` and `solimp`."""
        geoms = self.deciding(model)
        return model.geom_solref[geoms].mean(axis=0), model.geom_solimp[geoms].mean(axis=0)


def pairs(model: mujoco.MjModel) -> list[Pair]:
    """All that may touch. It counts a body and its parent too, which MuJoCo may leave out."""
    if model.opt.disableflags & int(mujoco.mjtDisableBit.mjDSBL_CONTACT):
        return []
    compatible = (model.geom_contype[:, None] & model.geom_conaffinity) != 0
    body = model.body_weldid[model.geom_bodyid]
    found = np.argwhere(np.triu((compatible | compatible.T) & (body[:, None] != body))).tolist()
    return [Pair(*sorted(geoms, key=model.geom_type.__getitem__)) for geoms in found]


def spheres(model: mujoco.MjModel) -> list[int]:
    """The sphere geoms that may touch a plane, in the model's order."""
    return sorted({pair.sphere for pair in pairs(model) if pair.is_sphere_on_floor(model)})


def mean_forces(
    model: mujoco.MjModel, data: mujoco.MjData, step: Callable[[], object], count: int
) -> np.ndarray:
    """Call `step` so many times, and give the mean force on each geom (geoms, 3) in the world."""
    total, wrench = np.zeros((model.ngeom, 3)), np.empty(6)
    for _ in range(count):
        step()
        for index in range(data.ncon):
            contact = data.contact[index]
            mujoco.mj_contactForce(model, data, index, wrench)
            force = wrench[:3] @ contact.frame.reshape(3, 3)
            total[contact.geom1] -= force
            total[contact.geom2] += force
    return total / count
