"""Fit the angles and the activations of all frames together, to the recorded positions.

Gauss–Newton steps lower the sum, over the frames, of

    |weights · (a - cheapest)|² + |smoothing · du/dt|² + |closeness · miss|² + |reserve / unit|²

where a is the activations, u the excitations that give them, the miss is that of the positions, and
the reserve is the torque that the muscles leave lacking. Steep walls keep u and the angles within
their bounds. The closeness is adjusted until the mean miss equals the noise, within bounds.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.ndimage import gaussian_filter1d

from flyleg_envs.activity.fitting.least_squares import LeastSquares, Terms
from flyleg_envs.activity.fitting.mechanics import Mechanics
from flyleg_envs.activity.fitting.repeats import Assumptions
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.statics.optimization import muscle_bounds

# The walls and the reserves start soft, since Gauss–Newton creeps along a stiff one.
_FIRMNESS = np.concatenate([np.geomspace(1, 25, 13), np.full(27, 25.0)])  # for each step
_CONVERGED = 2e-3  # the share by which a last step lowers the sum
_RESERVE = 1.0  # µN mm: the unit, times the firmness
_ADJUSTING = range(4, 18)  # the steps after which the closeness is adjusted
_CLOSENESS = 0.01, 0.2, 0.4  # over the noise: the least, the first and the most
_SETTLED = 8  # the step after which the activations' usual levels are known
_LEAST_LEVEL, _LEVEL_BLUR = 0.02, 0.2  # of activation, and s
_FIRST_ACTIVATION = 0.1
_START_HOLD, _START_TIME = 5.0, 0.02  # per rad, and s


@dataclass(frozen=True, eq=False)
class Stretch:
    """Frames of a recording, one for each control step."""

    qpos: np.ndarray  # (frames, joints), to start from
    positions: np.ndarray  # (frames, landmarks, 3), mm
    loads: np.ndarray  # (frames,), µN
    noise: float  # mm
    time: np.ndarray  # (frames,), s

    def part(self, frames: slice) -> "Stretch":
        qpos, positions, loads = self.qpos[frames], self.positions[frames], self.loads[frames]
        return Stretch(qpos, positions, loads, self.noise, self.time[frames])


class Fitted(NamedTuple):
    """Each has a row for every frame but the first."""

    qpos: np.ndarray
    activations: np.ndarray
    excitations: np.ndarray  # in the step that leads to the frame
    reserves: np.ndarray  # µN mm
    needed: np.ndarray  # µN mm, the torque that activation has to give


class Collocation:
    def __init__(self, model: mujoco.MjModel, stretch: Stretch) -> None:
        (frames, landmarks, _), self._stretch = stretch.positions.shape, stretch
        self._mechanics, self._joints = Mechanics(model, landmarks, frames - 2), model.nv
        index = np.arange(frames * (model.nv + model.nu)).reshape(frames, -1)
        angles, levels = np.hsplit(index, [model.nv])
        self._inputs = np.hstack([angles[:-2], index[1:-1], angles[2:]])
        threes = np.stack([levels[:-2], levels[1:-1], levels[2:]], axis=-1).reshape(-1, 3)
        self._solver = LeastSquares(index.size, [self._inputs, threes, index.reshape(-1, 1)])
        # A free start would wind up the springs at no cost, and a free end would need no torque.
        self._hold = _START_HOLD * np.exp((stretch.time[0] - stretch.time) / _START_TIME)
        self._hold[-1] = _START_HOLD

    def fit(self, given: Assumptions) -> Fitted:
        stretch, nv = self._stretch, self._joints
        self._mechanics.use(given.model, given.load * stretch.loads[1:-1])
        levels = np.full((len(stretch.time), given.model.nu), _FIRST_ACTIVATION)
        unknowns, cheapest = np.hstack([stretch.qpos, levels]), np.zeros_like(levels)
        noise = given.noise * stretch.noise
        least, closeness, most = np.divide(_CLOSENESS, noise)
        for step, firmness in enumerate(_FIRMNESS):
            terms = partial(self._terms, given, cheapest, closeness, firmness)
            unknowns, gain = self._solver.improve(terms, unknowns)
            if step >= _ADJUSTING.stop and gain < _CONVERGED:
                break
            if step in _ADJUSTING:
                misses = self._outputs(unknowns, False)[0][:, nv:].reshape(-1, 3)
                ratio = np.linalg.norm(misses, axis=1).mean() / noise
                closeness = np.clip(closeness * np.clip(ratio, 0.5, 2.0), least, most)
            if step == _SETTLED:
                cheapest = _usual_levels(unknowns[:, nv:]) * given.cheapest(stretch.time)

        qpos, levels = np.hsplit(unknowns, [nv])
        excitations = _excitations(given.model, levels)[0].clip(0.0, 1.0)
        reserves, needed = self._lacking(unknowns), self._lacking(np.hstack([qpos, 0 * levels]))
        return Fitted(qpos[1:], levels[1:].clip(0.0, 1.0), excitations, reserves, needed)

    def _lacking(self, unknowns: np.ndarray) -> np.ndarray:
        torques = self._outputs(unknowns, False)[0][:, : self._joints]
        return np.vstack([torques, torques[-1:]])  # the last frame has no acceleration of its own

    def _outputs(self, unknowns: np.ndarray, sloped: bool) -> tuple[np.ndarray, np.ndarray]:
        """The reserves and the misses, side by side, and their slopes."""
        outputs, slopes = self._mechanics(unknowns.ravel()[self._inputs], sloped)
        outputs[:, self._joints :] -= self._stretch.positions[1:-1].reshape(len(outputs), -1)
        return outputs, slopes

    def _terms(
        self,
        given: Assumptions,
        cheapest: np.ndarray,
        closeness: float,
        firmness: float,
        unknowns: np.ndarray,
        sloped: bool,
    ) -> tuple[Terms, Terms, Terms]:
        outputs, slopes = self._outputs(unknowns, sloped)
        is_torque = np.arange(outputs.shape[1]) < self._joints
        weights = np.where(is_torque, firmness / _RESERVE, closeness)
        return (
            Terms(weights * outputs, weights[:, None] * slopes),
            _drive_terms(given, firmness, unknowns[:, self._joints :]),
            self._own_terms(given, cheapest, firmness, unknowns),
        )

    def _own_terms(
        self, given: Assumptions, cheapest: np.ndarray, firmness: float, unknowns: np.ndarray
    ) -> Terms:
        """Each unknown's distance from its cheapest value, and from its range."""
        model, weights = given.model, np.empty_like(unknowns)
        weights[:, : model.nv], weights[:, model.nv :] = self._hold[:, None], given.weights
        ranges = np.where(model.jnt_limited, model.jnt_range.T, [[-np.inf], [np.inf]])
        beyond = unknowns - unknowns.clip(*np.hstack([ranges, muscle_bounds(model)]))
        away = unknowns - np.hstack([self._stretch.qpos, cheapest])
        residuals = np.stack([weights * away, firmness * beyond], axis=-1)
        slopes = np.stack([weights, firmness * (beyond != 0)], axis=-1)
        return Terms(residuals.reshape(-1, 2), slopes.reshape(-1, 2, 1))


def _usual_levels(levels: np.ndarray) -> np.ndarray:
    """Each muscle's own activation and that of all about that time, as a root of summed squares."""
    general = gaussian_filter1d(np.mean(levels**2, axis=1), _LEVEL_BLUR / CONTROL_DT)
    return np.sqrt(levels**2 + general[:, None] + _LEAST_LEVEL**2)


def _drive_terms(given: Assumptions, firmness: float, levels: np.ndarray) -> Terms:
    """Each excitation's change from the step before, and its distance from its bounds."""
    excitations, by_start, by_end = _excitations(given.model, levels)
    beyond = (excitations - excitations.clip(*muscle_bounds(given.model)))[1:]
    rough, wall = given.smoothing / CONTROL_DT, firmness * (beyond != 0)
    residuals = np.stack([rough * np.diff(excitations, axis=0), firmness * beyond], axis=-1)
    of_change = -by_start[:-1], by_start[1:] - by_end[:-1], by_end[1:]
    of_wall = np.zeros_like(wall), wall * by_start[1:], wall * by_end[1:]
    slopes = np.stack([*(rough * x for x in of_change), *of_wall], axis=-1)
    return Terms(residuals.reshape(-1, 2), slopes.reshape(-1, 2, 3))


def _excitations(
    model: mujoco.MjModel, levels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """MuJoCo's activation dynamics, turned round: u = a + τ da/dt, in the middle of each step.

    Also the slopes of u, by the activations at the step's start and at its end.
    """
    rise, fall = model.actuator_dynprm[:, :2].T
    middle, rate = (levels[1:] + levels[:-1]) / 2, np.diff(levels, axis=0) / CONTROL_DT
    slowing = 0.5 + 1.5 * middle.clip(0.0, 1.0)
    time = np.where(rate > 0, rise * slowing, fall / slowing)
    by_middle = 1 + 1.5 * abs(rate) * time / slowing * ((middle > 0) & (middle < 1))
    by_rate = time / CONTROL_DT
    return middle + time * rate, by_middle / 2 - by_rate, by_middle / 2 + by_rate
