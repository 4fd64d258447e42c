"""The ground's forces: the usual one on a lone foreleg, or those that carry a whole fly."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.linalg import block_diag
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import nnls
from scipy.spatial.transform import Rotation

from flyleg_envs.activity.fitting.collocation import Collocation
from flyleg_envs.activity.fitting.repeats import PROOF, Assumptions
from flyleg_envs.model.contacts import pairs
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.motion.clip import Clip

# The force on a foreleg in stance, in µN forward, outward and up, is this times (1, x, y), with its
# claw at x and y mm from the coxa. It is a linear fit to what `Body` finds in the training clips.
USUAL = np.array([[-0.42, -0.24, -0.31], [-0.1, -0.2, -0.39], [3.38, -0.92, 0.95]])
USUAL_SHARE = 0.29  # of the weight, which that bears on average
_REACH = (0.3, -0.3), (1.35, 0.9)  # mm, the span of x and y in those clips
_LOADING = 0.006  # s, the blur of a load's rise and fall
_SWAY = 0.008  # s, the blur of the body's momentum
_CENTRE = 0.5  # times a repeat's `lean`: by how many mm the centre of mass may lie elsewhere
_SQUEEZE = 0.5  # times a repeat's `lean`: the level of an edge that costs least
_SURE = 4  # the power of its chance by which a claw is preferred, since a light touch bears little
_BOUNCE = 0.45  # the power of a repeat's factor on a leg's load that the body's has
_EDGES = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])  # of a friction pyramid, less up
# Each costs as much as one fully active muscle.
_PUSH, _RESERVE = 7.0, 0.5  # µN along an edge, and µN mm at a joint
_UNBALANCED = 0.3  # µN, and µN mm


@dataclass(frozen=True, eq=False)
class _Ground:
    chance: np.ndarray  # (frames, legs), that each claw bears a load

    @property
    def stance(self) -> np.ndarray:
        return self.chance > PROOF

    def _bearings(self, givens: Sequence[Assumptions]) -> np.ndarray:
        own = zip(self.chance.T, givens, strict=True)
        return np.column_stack([bearing(x > given.proof, given.lags) for x, given in own])


@dataclass(frozen=True, eq=False)
class Foot(_Ground):
    """What a lone foreleg stands on."""

    usual: np.ndarray  # (frames, 3), µN, if it stands

    @classmethod
    def of(cls, claw: np.ndarray, chance: np.ndarray, share: float) -> "Foot":
        places = np.insert(claw[:, :2].clip(*_REACH), 0, 1, axis=1)
        return cls(chance, share / USUAL_SHARE * places @ USUAL.T)

    def forces(
        self, legs: Sequence[Collocation], givens: Sequence[Assumptions]
    ) -> tuple[np.ndarray, np.ndarray]:
        """(frames, legs, 3) in µN, as they are reported, and in the thorax's frame."""
        (leg,), (given,) = legs, givens
        size, lean = given.loading(leg.stretch.time)
        leaning = self.usual + self.usual[:, 2:] * lean
        forces = (size * self._bearings(givens) * leaning)[:, None]
        return forces, forces

    def unbalanced(self, forces: np.ndarray, frames: slice) -> None:
        """One leg says nothing of the body's balance."""


@dataclass(frozen=True, eq=False)
class Body(_Ground):
    """What six legs carry, in a level frame that turns with the fly: forward, left and up."""

    axes: np.ndarray  # (frames, 3, 3), the thorax's, as columns
    levers: np.ndarray  # (frames, legs, 3), mm, from the centre of mass to each claw
    needed: np.ndarray  # (frames, 6): the force in µN, and its moment in µN mm
    friction: float

    @classmethod
    def of(
        cls, fly: Limb, motion: Clip, claws: np.ndarray, chance: np.ndarray, share: float
    ) -> "Body":
        model, data, frames = fly.model, mujoco.MjData(fly.model), len(motion)
        centres, momenta = np.empty((frames, 3)), np.empty((frames, 2, 3))
        mass = model.body_subtreemass[0]
        for frame in range(frames):
            data.qpos[:], data.qvel[:] = motion.qpos[frame], motion.qvel[frame]
            for stage in mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel:
                stage(model, data)
            mujoco.mj_subtreeVel(model, data)
            centres[frame] = data.subtree_com[0]
            momenta[frame] = mass * data.subtree_linvel[0], data.subtree_angmom[0]
        needed = gaussian_filter1d(momenta, _SWAY / CONTROL_DT, 0, order=1) / CONTROL_DT
        needed[:, 0] -= mass * model.opt.gravity
        turn = Rotation.from_quat(motion.qpos[:, 3:7], scalar_first=True)
        heading = Rotation.from_euler("z", turn.as_euler("ZYX")[:, :1]).as_matrix()
        return cls(
            chance,
            axes=heading.mT @ turn.as_matrix(),
            levers=(claws - centres[:, None]) @ heading,
            needed=share * (needed @ heading).reshape(frames, 6),
            friction=min(x.friction(model, model.geom_friction) for x in pairs(model)),
        )

    def forces(
        self, legs: Sequence[Collocation], givens: Sequence[Assumptions]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Static optimisation of all the muscles, with each edge of a friction pyramid as one more.

        Its rows are the body's balance, each leg's joints, and the cost of each edge and muscle.
        """
        edges = _PUSH * (self.friction * _EDGES + (0, 0, 1))
        sizes, leans = _by_leg(given.loading(legs[0].stretch.time) for given in givens)
        ease = sizes * (self.chance**_SURE * self._bearings(givens))[..., None]
        pushes = ease[..., None] * edges  # (frames, legs, 4, 3)
        moments = np.cross((self.levers + _CENTRE * leans[:, :1])[:, :, None], pushes)
        needed, squeezes = self.needed * sizes[:, 0] ** _BOUNCE, _SQUEEZE * leans @ _EDGES.T
        wrenches = np.concatenate([pushes, moments], axis=-1).reshape(len(pushes), -1, 6)
        torques, by_muscle, by_force, cheapest = _by_leg(map(Collocation.statics, legs, givens))
        by_edge = pushes @ self.axes[:, None] @ by_force
        weights = np.concatenate([np.ones(wrenches.shape[1]), *(x.weights for x in givens)])
        forces = np.empty_like(self.levers)
        for k, wrench in enumerate(wrenches):
            balance = np.pad(wrench.T, ((0, 0), (0, cheapest[k].size)))
            joints = np.vstack([block_diag(*by_edge[k]), block_diag(*by_muscle[k])]).T
            aims = np.append(squeezes[k], cheapest[k])
            matrix = np.vstack([balance / _UNBALANCED, joints / _RESERVE, np.diag(weights)])
            goals = needed[k] / _UNBALANCED, torques[k].ravel() / _RESERVE, weights * aims
            levels, _ = nnls(matrix, np.concatenate(goals))
            forces[k] = np.vecmat(levels[: len(wrench)].reshape(-1, len(_EDGES)), pushes[k])
        return forces, forces @ self.axes

    def unbalanced(self, forces: np.ndarray, frames: slice) -> float:
        """The mean % of the needed force, and of its moment at 1 mm, that these leave lacking."""
        given = np.concatenate([forces, np.cross(self.levers[frames], forces)], axis=-1).sum(axis=1)
        needed = self.needed[frames]
        lacking, usual = (np.linalg.norm(x, axis=1).mean() for x in (needed - given, needed))
        return float(100 * lacking / max(usual, _UNBALANCED))


def _by_leg(results: Iterable[tuple[np.ndarray, ...]]) -> list[np.ndarray]:
    """Each leg's arrays (frames, ...) as arrays (frames, legs, ...)."""
    return [np.stack(own, axis=1) for own in zip(*results, strict=True)]


def bearing(stance: np.ndarray, lags: Sequence[float] | np.ndarray = (0.0, 0.0)) -> np.ndarray:
    """From 0 in swing to 1 well inside a stance, whose touchdown and lift-off lag by so many s."""
    time = CONTROL_DT * np.arange(len(stance))
    inside = 2 * gaussian_filter1d(1.0 * stance, _LOADING / CONTROL_DT, mode="nearest") - 1
    down, up = (np.interp(time - lag, time, stance * inside.clip(min=0)) for lag in lags)
    return np.minimum(down, up) if lags[0] > lags[1] else np.maximum(down, up)
