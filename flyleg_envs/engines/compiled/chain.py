"""Read an `MjModel` into the tables that the kernel works from.

Each hinge is a link that turns about its own z axis. Link 0 is the fixed base, whose frame is the
one that landmarks are given in, and joint `j` turns link `j + 1`.
"""

from itertools import pairwise
from typing import NamedTuple

import mujoco
import numpy as np

from flyleg_envs.engines.compiled.support import curves_supported
from flyleg_envs.model.limb import Landmarks

# Columns of Chain.links. AXES and INERTIA are three columns of a matrix each.
OFFSET, AXES, MASS, CENTER, INERTIA, ZERO_ANGLE = 0, 3, 12, 13, 16, 25
# Columns of Chain.limits.
LOWER, UPPER, SPRING, DAMPER, SOFTEST, HARDEST, PER_WIDTH, MIDPOINT = range(8)
# Rows of the parameter table, which can differ between members: those of each joint, then those of
# each muscle, then three coordinates for each point.
ARMATURE, DAMPING, STIFFNESS, REST, WEIGHT, JOINT_ROWS = range(6)
(
    FIXED_LENGTH,
    ACTIVE_SLOPE,
    ACTIVE_OFFSET,
    PER_SHORT,
    PER_LONG,
    PER_SPEED,
    ECCENTRIC,
    PER_ECCENTRIC,
    ACTIVE_FORCE,
    PASSIVE_SLOPE,
    PASSIVE_OFFSET,
    PASSIVE_FORCE,
    RISE_TIME,
    FALL_TIME,
    PER_SMOOTHING,
    MUSCLE_ROWS,
) = range(16)

_TINY = mujoco.mjMINVAL


class Chain(NamedTuple):
    """What all members share."""

    timestep: float
    gravity: np.ndarray  # (1, 3)
    links: np.ndarray  # (joints, columns): where each sits on the one before, and its inertia
    limited: np.ndarray  # the joints that have limits
    limits: np.ndarray  # (limited joints, columns)
    spans: np.ndarray  # (spans, 3): muscle, inner link, outer link. Span i has points 2i, 2i + 1.
    landmark_links: np.ndarray  # their points follow those of the spans
    ctrl_range: np.ndarray  # (muscles, 2)


class ChainReader:
    """Makes a model's `chain`, and the parameter table of members that vary its fields."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        landmarks = Landmarks.of(model)
        origins = np.vstack([landmarks.origin, data.xanchor])
        axes = np.array([landmarks.axes, *(_frame_around(axis) for axis in data.xaxis)])

        weld = model.body_weldid
        body_link = np.where(weld > 0, model.body_dofadr[weld] + model.body_dofnum[weld], 0)
        body, link = model.site_bodyid, body_link[model.site_bodyid]
        # A site at `site_pos` on its body is at `turn @ site_pos + shift` on its link.
        self._turn = axes[link].mT @ data.xmat[body].reshape(-1, 3, 3)
        self._shift = np.einsum("sij,si->sj", axes[link], data.xpos[body] - origins[link])

        spans, points, self._rigid_pieces = [], [], []
        for muscle, tendon in enumerate(model.actuator_trnid[:, 0]):
            path = model.wrap_objid[model.tendon_adr[tendon] :][: model.tendon_num[tendon]]
            for piece in pairwise(path):
                inner, outer = sorted(piece, key=lambda site: link[site])
                if link[inner] == link[outer]:
                    self._rigid_pieces.append((muscle, inner, outer))
                else:
                    spans.append((muscle, link[inner], link[outer]))
                    points += [inner, outer]
        self._points = np.array([*points, *landmarks.sites], dtype=np.intp)

        limited = np.flatnonzero(model.jnt_limited)
        ctrl_range = np.where(model.actuator_ctrllimited[:, None], model.actuator_ctrlrange, (0, 1))
        self.chain = Chain(
            timestep=float(model.opt.timestep),
            gravity=model.opt.gravity[None] @ landmarks.axes,
            links=_links(model, data, body_link, origins, axes),
            limited=limited,
            limits=_limits(model, limited),
            spans=np.array(spans, dtype=np.intp).reshape(-1, 3),
            landmark_links=link[landmarks.sites].astype(np.intp),
            ctrl_range=ctrl_range.clip(0.0, 1.0),
        )

    def parameters(self, count: int, varied: dict[str, np.ndarray]) -> np.ndarray:
        """The parameter table, (count, rows), of members with these values of model fields."""

        def field(name: str) -> np.ndarray:
            shared = getattr(self._model, name)
            return np.broadcast_to(varied.get(name, shared), (count, *shared.shape))

        joints = np.empty((count, self._model.nv, JOINT_ROWS))
        joints[..., ARMATURE], joints[..., DAMPING] = field("dof_armature"), field("dof_damping")
        joints[..., STIFFNESS], joints[..., REST] = field("jnt_stiffness"), field("qpos_spring")
        joints[..., WEIGHT] = 1 / field("dof_invweight0")

        sites = np.einsum("sij,msj->msi", self._turn, field("site_pos")) + self._shift
        prefixed = (field(f"actuator_{x}") for x in ("gainprm", "biasprm", "dynprm", "lengthrange"))
        muscles = _muscles(*prefixed)
        for muscle, a, b in self._rigid_pieces:
            muscles[:, muscle, FIXED_LENGTH] += np.linalg.norm(sites[:, a] - sites[:, b], axis=1)
        parts = (joints, muscles, sites[:, self._points])
        return np.hstack([part.reshape(count, part.shape[1] * part.shape[2]) for part in parts])


def _frame_around(axis: np.ndarray) -> np.ndarray:
    x = np.cross(np.eye(3)[np.abs(axis).argmin()], axis)
    x /= np.linalg.norm(x)
    return np.column_stack([x, np.cross(axis, x), axis])


def _links(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    body_link: np.ndarray,
    origins: np.ndarray,
    axes: np.ndarray,
) -> np.ndarray:
    links = np.zeros((model.nv, ZERO_ANGLE + 1))
    links[:, ZERO_ANGLE] = model.qpos0
    for link, row in enumerate(links, start=1):
        row[OFFSET:AXES] = (origins[link] - origins[link - 1]) @ axes[link - 1]
        row[AXES:MASS] = (axes[link].T @ axes[link - 1]).ravel()
        bodies = np.flatnonzero((body_link == link) & (model.body_mass > 0))
        if not len(bodies):
            continue
        masses = model.body_mass[bodies]
        centers = (data.xipos[bodies] - origins[link]) @ axes[link]
        row[MASS], row[CENTER:INERTIA] = masses.sum(), np.average(centers, 0, masses)
        for body, mass, arm in zip(bodies, masses, centers - row[CENTER:INERTIA], strict=True):
            principal = axes[link].T @ data.ximat[body].reshape(3, 3)
            own = principal * model.body_inertia[body] @ principal.T
            offset = mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
            row[INERTIA:ZERO_ANGLE] += (own + offset).ravel()
    return links


def _limits(model: mujoco.MjModel, limited: np.ndarray) -> np.ndarray:
    solimp, (time, ratio) = model.jnt_solimp[limited], model.jnt_solref[limited].T
    softest, hardest, midpoint = solimp[:, [0, 1, 3]].T.clip(mujoco.mjMINIMP, mujoco.mjMAXIMP)
    time = np.maximum(time, 2 * model.opt.timestep)
    flat, mean = solimp[:, 2] <= _TINY, (softest + hardest) / 2
    limits = np.empty((len(limited), MIDPOINT + 1))
    limits[:, [LOWER, UPPER]] = model.jnt_range[limited]
    limits[:, SPRING], limits[:, DAMPER] = 1 / (hardest * time * ratio) ** 2, 2 / (hardest * time)
    limits[:, SOFTEST] = np.where(flat, mean, softest)
    limits[:, HARDEST] = np.where(flat, mean, hardest)
    limits[:, PER_WIDTH], limits[:, MIDPOINT] = _per(solimp[:, 2]), midpoint
    return limits


def _muscles(
    gain: np.ndarray, bias: np.ndarray, dynamics: np.ndarray, lengthrange: np.ndarray
) -> np.ndarray:
    if not curves_supported(gain, bias):
        raise ValueError('The compiled engine needs lmin < 1 < lmax. Use engine="mujoco".')

    def stretch(curve: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Slope and offset that turn a path length into the fibre length less 1."""
        slope = _per(np.diff(lengthrange)[..., 0] * _per(curve[..., 1] - curve[..., 0]))
        return slope, curve[..., 0] - 1 - slope * lengthrange[..., 0]

    rows = np.zeros((MUSCLE_ROWS, *gain.shape[:2]))
    rows[ACTIVE_SLOPE], rows[ACTIVE_OFFSET] = stretch(gain)
    rows[PER_SHORT], rows[PER_LONG] = 2 / (gain[..., 4] - 1), 2 / (gain[..., 5] - 1)
    rows[PER_SPEED] = _per(gain[..., 6] / rows[ACTIVE_SLOPE])
    rows[ECCENTRIC] = gain[..., 8] - 1
    rows[PER_ECCENTRIC] = _per(rows[ECCENTRIC])
    rows[ACTIVE_FORCE], rows[PASSIVE_FORCE] = -gain[..., 2], -bias[..., 2] * bias[..., 7]
    rows[PASSIVE_SLOPE], rows[PASSIVE_OFFSET] = np.array(stretch(bias)) * 2 / (bias[..., 5] - 1)
    rows[RISE_TIME], rows[FALL_TIME] = dynamics[..., 0], dynamics[..., 1]
    # With no smoothing, a sigmoid this steep is the plain switch.
    rows[PER_SMOOTHING] = np.where(dynamics[..., 2] < _TINY, 1e100, _per(dynamics[..., 2]))
    return np.moveaxis(rows, 0, -1)


def _per(x: np.ndarray) -> np.ndarray:
    return 1 / np.maximum(x, _TINY)
