"""A limb as lines in a flat view, which needs no OpenGL."""

from dataclasses import dataclass
from typing import Self

import mujoco
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from flyleg_envs.envs.rendering import View, muscle_colors, muscle_geoms
from flyleg_envs.model.limb import CAMERA, Limb

BONE = (0.8, 0.55, 0.2)


@dataclass(frozen=True, eq=False)
class Sketch:
    """Lines of (points, 3), in the world's frame and in mm."""

    bones: np.ndarray  # from the first joint through the landmarks, and back from a limb's end
    muscles: dict[int, np.ndarray]  # by the muscle's index: its path, or else its shape's two ends

    @classmethod
    def of(cls, limb: Limb, qpos: np.ndarray) -> Self:
        model, data = limb.model, mujoco.MjData(limb.model)
        data.qpos[:] = qpos
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_tendon(model, data)
        points, muscles = data.wrap_xpos.reshape(-1, 3), {}
        for muscle, geom in muscle_geoms(model).items():
            half = model.geom_size[geom, 2] * data.geom_xmat[geom, 2::3]
            muscles[muscle] = data.geom_xpos[geom] + [-half, half]
        for muscle in np.flatnonzero(model.actuator_trntype == mujoco.mjtTrn.mjTRN_TENDON).tolist():
            tendon = model.actuator_trnid[muscle, 0]
            first, count = data.ten_wrapadr[tendon], data.ten_wrapnum[tendon]
            if count:
                muscles[muscle] = points[first : first + count].copy()
        return cls(_bones(limb, data), muscles)


def _bones(limb: Limb, data: mujoco.MjData) -> np.ndarray:
    model, line = limb.model, [data.xanchor[0]]
    way = [(0, line[0])]  # the bodies and points from the base to the latest landmark
    for site in limb.landmarks.sites:
        carriers = [model.site_bodyid[site]]
        while carriers[-1]:
            carriers.append(model.body_parentid[carriers[-1]])
        while way[-1][0] not in carriers:
            way.pop()
            line.append(way[-1][1])
        way.append((carriers[0], data.site_xpos[site]))
        line.append(way[-1][1])
    return np.array(line)


def moved_body(limb: Limb, muscle: int) -> int:
    """The outermost body that a muscle turns, or that its tendon is attached to."""
    model = limb.model
    tendon = model.actuator_trnid[muscle, 0]
    if model.actuator_trntype[muscle] == mujoco.mjtTrn.mjTRN_JOINT:
        return int(model.jnt_bodyid[tendon])
    first = model.tendon_adr[tendon]
    parts = model.wrap_objid[first : first + model.tendon_num[tendon]]
    if model.wrap_type[first] == mujoco.mjtWrap.mjWRAP_JOINT:
        return int(model.jnt_bodyid[parts].max())
    return int(model.site_bodyid[parts[[0, -1]]].max())


def facing(limb: Limb, points: np.ndarray) -> np.ndarray:
    """(2, 3): right and up. They are the model's camera's, or else show the points' widest side."""
    if mujoco.mj_name2id(limb.model, mujoco.mjtObj.mjOBJ_CAMERA, CAMERA) >= 0:
        data = mujoco.MjData(limb.model)
        mujoco.mj_fwdPosition(limb.model, data)
        return data.camera(CAMERA).xmat.reshape(3, 3).T[:2].copy()
    return np.delete(np.eye(3), np.ptp(points, axis=0).argmin(), axis=0)


def view_of(points: np.ndarray, axes: np.ndarray, aspect: float, margin: float) -> View:
    """The view that holds all the points, with `margin` as a share of its size."""
    flat, middle = points @ axes.T, points.mean(axis=0)
    shift = (flat.min(axis=0) + flat.max(axis=0)) / 2 - axes @ middle
    width, height = np.ptp(flat, axis=0)
    height = max(height, width / aspect) * (1 + margin)
    return View(middle + shift @ axes, axes, aspect * height, height)


def midpoint(line: np.ndarray) -> np.ndarray:
    """The point half way along a line."""
    travelled = np.r_[0, np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1))]
    return np.array([np.interp(travelled[-1] / 2, travelled, values) for values in line.T])


def activation_bar(axes: Axes) -> None:
    """Fill a low panel with the key to the muscles' colours."""
    levels = np.linspace(0, 1, 200)
    axes.imshow([levels], ListedColormap(muscle_colors(levels)), aspect="auto", extent=(0, 1, 0, 1))
    axes.set(xticks=(0, 0.2, 0.5, 1), yticks=(), frame_on=False)
    axes.set_ylabel("muscle activation", rotation=0, ha="right", va="center")
