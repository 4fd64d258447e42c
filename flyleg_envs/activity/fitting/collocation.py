"""Fit the angles and the activations of all frames together, to the recorded positions.

Gauss–Newton steps lower the sum, over the frames, of

    |weights · (a - cheapest)|² + |smoothing · du/dt|² + |closeness · miss|² + |reserve / unit|²

where a is the activations, u the excitations that give them, the miss is that of the positions, and
the reserve is the torque that the muscles leave lacking. Barriers keep u and the angles within
their bounds. The closeness is adjusted until the mean miss equals the noise, within bounds.

In u = a + τ da/dt, τ jumps where a rise turns into a fall, and Gauss–Newton chatters at such a
kink. So each term of the fit takes one τ throughout. `levels` are activations (frames, muscles).
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.ndimage import gaussian_filter1d

from flyleg_envs.activity.fitting.least_squares import Barrier, LeastSquares, Terms
from flyleg_envs.activity.fitting.mechanics import Mechanics
from flyleg_envs.activity.fitting.repeats import Assumptions
from flyleg_envs.model.activation import excitations, excitations_and_slopes
from flyleg_envs.model.columns import ACTIVATION_TIME, DEACTIVATION_TIME
from flyleg_envs.model.limb import CONTROL_DT, Landmarks
from flyleg_envs.statics.optimization import muscle_bounds

# For each step, in µN mm. The unit starts large, since Gauss–Newton creeps along a stiff term.
_RESERVES = np.maximum(0.6 ** np.arange(40), 0.04)
_WHOLE_STEPS = 20  # A motion that is beyond the leg can make whole steps go round in a circle.
_FIRST_SOFTNESS, _LAST_SOFTNESS = 1e-3, 1e-6
_CLOSENESS = 0.003, 0.1, 0.4  # over the noise: the least, the first and the most
_RESOLVED = 0.003  # of activation. The barriers keep a silent muscle about so far from 0.
_CROSSED = 0.01  # by how much a bound may still be, at the end
_ADJUSTED = 0.05  # the share by which the closeness would still change
_LEAST_LEVEL, _LEVEL_BLUR = 0.02, 0.2  # of activation, and s
_FIRST_ACTIVATION = 0.05
_UNLIMITED = 1e3  # rad
_MEASURED = 5.0  # the weight of a measured muscle's misfit, where effort has 1
_AT_END, _PROPPED = 0.05, 1e-3  # rad, and what is left of a reserve's weight if the end bears it
_HOLD, _START_TIME = 5.0, 0.02  # per rad, and s


@dataclass(frozen=True, eq=False)
class Stretch:
    """Frames of a recording, one for each control step."""

    qpos: np.ndarray  # (frames, joints), to start from
    positions: np.ndarray  # (frames, landmarks, 3), mm
    measured: np.ndarray  # (frames, muscles), from 0 to 1, or NaN
    noise: float  # mm
    time: np.ndarray  # (frames,), s, and negative in a bout's lead-in
    seen: tuple[bool, ...]  # whether keypoints show each landmark
    unrecorded: tuple[bool, ...]  # whether each joint is only assumed to be at its `qpos`
    unscaled: tuple[bool, ...]  # whether each muscle's signal gives only its time course


class Fitted(NamedTuple):
    """Each has a row for every frame but the first."""

    qpos: np.ndarray
    activations: np.ndarray
    excitations: np.ndarray  # in the step that leads to the frame
    reserves: np.ndarray  # µN mm
    needed: np.ndarray  # µN mm, the torque that activation has to give
    misses: np.ndarray  # mm, of each landmark that was seen


class Collocation:
    """Its unknowns are (frames, joints + muscles): each frame's angles, then its activations."""

    def __init__(self, model: mujoco.MjModel, stretch: Stretch) -> None:
        self.stretch, frames = stretch, len(stretch.time)
        self._mechanics, self._joints = Mechanics(model, frames - 2), model.nv
        index = np.arange(frames * (model.nv + model.nu)).reshape(frames, -1)
        angles, levels = np.hsplit(index, [model.nv])
        self._inputs = np.hstack([angles[:-2], index[1:-1], angles[2:]])
        threes = np.stack([levels[:-2], levels[1:-1], levels[2:]], axis=-1).reshape(-1, 3)
        twos = np.stack([levels[:-1], levels[1:]], axis=-1).reshape(-1, 2)
        ones = index.reshape(-1, 1)
        self._solver = LeastSquares(index.size, [self._inputs, threes, ones, twos, ones])
        # A free start would wind up the springs at no cost, and a free end would need no torque.
        ends = np.exp((stretch.time[0] - stretch.time) / _START_TIME)
        ends[-1] = 1
        self._hold = _HOLD * np.maximum(ends[:, None], stretch.unrecorded)

    def fit(self, given: Assumptions, loads: np.ndarray, plain: Fitted | None = None) -> Fitted:
        """`loads` (frames, 3) push the claw, in µN.

        `plain` is a first fit of the unvaried leg, which no signal guides. Others start from it.
        """
        stretch = self.stretch
        self._mechanics.use(given.model, loads[1:-1])
        qpos = stretch.qpos + given.posture * stretch.unrecorded
        levels = np.full((len(qpos), given.model.nu), _FIRST_ACTIVATION)
        if plain:
            levels = np.vstack([plain.activations[:1], plain.activations])
        usual = _usual_levels(levels)
        cheapest = usual * given.cheapest(stretch.time, stretch.qpos)
        levels = np.maximum(levels, cheapest)
        known = np.isfinite(stretch.measured) & bool(plain)
        signal = np.where(known, stretch.measured, 0.0)
        totals = np.sum(np.maximum(usual, cheapest) * known, axis=0)
        gains = np.where(stretch.unscaled, totals / signal.sum(axis=0).clip(min=1e-9), 1)
        aims = np.hstack([qpos, np.where(known, signal * gains, cheapest)])
        pulls = np.hstack([self._hold, np.where(known, _MEASURED, given.weights)])
        unknowns = self._descend(given, np.hstack([qpos, levels]), aims, pulls)
        qpos, levels = np.hsplit(unknowns, [self._joints])
        drives, levels = excitations(given.model, levels).clip(0.0, 1.0), levels.clip(0.0, 1.0)
        reserves, needed = (self._lacking(np.hstack([qpos, x])) for x in (levels, 0 * levels))
        misses = np.pad(self._misses(unknowns), ((0, 1), (0, 0)), "edge")
        if plain:  # or no band would reach 0
            levels[levels < _RESOLVED] = 0
        return Fitted(qpos[1:], levels[1:], drives, reserves, needed, misses)

    def statics(self, given: Assumptions) -> tuple[np.ndarray, ...]:
        """For each recorded frame, the torque that the motion needs, and those of each muscle at
        full activation and of 1 µN on the claw along each axis. Then the cheapest activations.
        """
        stretch, nv, nu = self.stretch, self._joints, given.model.nu
        self._mechanics.use(given.model, 0.0)
        outputs, slopes = self._outputs(np.pad(stretch.qpos, ((0, 0), (0, nu))), True)
        claw = nv + 3 * Landmarks.of(given.model).claw
        by_muscle = -slopes[:, :nv, 2 * nv : -nv].mT
        by_force = slopes[:, claw : claw + 3, nv : 2 * nv]
        rows = np.arange(-1, len(outputs) + 1).clip(0, len(outputs) - 1)
        cheapest = _FIRST_ACTIVATION * given.cheapest(stretch.time, stretch.qpos)
        return outputs[rows, :nv], by_muscle[rows], by_force[rows], cheapest

    def _descend(
        self, given: Assumptions, unknowns: np.ndarray, aims: np.ndarray, pulls: np.ndarray
    ) -> np.ndarray:
        """`pulls` are the weights of the unknowns' distances from their `aims`."""
        nv, noise, softness = self._joints, given.noise * self.stretch.noise, _FIRST_SOFTNESS
        least, closeness, most = np.divide(_CLOSENESS, noise)
        margins = _in_range(given.model, unknowns).residuals.min(axis=1).reshape(unknowns.shape)
        unpropped = np.where((margins[1:-1, :nv] < _AT_END) & given.props, _PROPPED, 1.0)
        seen = np.tile(np.repeat(self.stretch.seen, 3), (len(unpropped), 1))

        def terms(weights: np.ndarray, trial: np.ndarray, sloped: bool) -> list[Terms]:
            outputs, slopes = self._outputs(trial, sloped)
            return [
                Terms(weights * outputs, weights[..., None] * slopes),
                _roughness(given.model, trial[:, nv:], given.smoothing),
                Terms((pulls * (trial - aims)).reshape(-1, 1), pulls.reshape(-1, 1, 1)),
            ]

        kinds = (lambda x: _excitable(given.model, x[:, nv:])), partial(_in_range, given.model)
        barriers = [Barrier(kind, unknowns, softness) for kind in kinds]
        for step, unit in enumerate(_RESERVES):
            weighted = partial(terms, np.hstack([unpropped / unit, closeness * seen]))
            before, reach = unknowns, 1.0 if step < _WHOLE_STEPS else 0.5
            unknowns = self._solver.improve(weighted, barriers, before, softness, reach)
            ratio = self._misses(unknowns)[self.stretch.time[1:-1] >= 0].mean() / noise
            wanted = np.clip(closeness * np.clip(ratio**1.5, 0.5, 2.0), least, most)
            # The barriers stay soft for as long as the activations still move.
            moved = np.mean((unknowns - before)[:, nv:] ** 2)
            softness = np.clip(moved / 3, max(softness, _LAST_SOFTNESS) / 10, _FIRST_SOFTNESS)
            is_within = all(kind(unknowns).residuals.min() > -_CROSSED for kind in kinds)
            if abs(wanted / closeness - 1) > _ADJUSTED:
                closeness = wanted
            elif unit == _RESERVES[-1] and softness < _LAST_SOFTNESS and is_within:
                break
        return unknowns

    def _misses(self, unknowns: np.ndarray) -> np.ndarray:
        misses = self._outputs(unknowns, False)[0][:, self._joints :]
        return np.linalg.norm(misses.reshape(len(misses), -1, 3), axis=-1)[:, self.stretch.seen]

    def _lacking(self, unknowns: np.ndarray) -> np.ndarray:
        torques = self._outputs(unknowns, False)[0][:, : self._joints]
        return np.vstack([torques, torques[-1:]])  # the last frame has no acceleration of its own

    def _outputs(self, unknowns: np.ndarray, sloped: bool) -> tuple[np.ndarray, np.ndarray]:
        """The reserves and the misses, side by side, and their slopes."""
        outputs, slopes = self._mechanics(unknowns.ravel()[self._inputs], sloped)
        outputs[:, self._joints :] -= self.stretch.positions[1:-1].reshape(len(outputs), -1)
        return outputs, slopes


def _roughness(model: mujoco.MjModel, levels: np.ndarray, smoothing: float) -> Terms:
    """Each excitation's change in `smoothing` s, with the geometric mean of the two τ."""
    times = model.actuator_dynprm[:, [ACTIVATION_TIME, DEACTIVATION_TIME]]
    steps = np.sqrt(times.prod(axis=1))[:, None] / CONTROL_DT
    slopes = smoothing / CONTROL_DT * (steps * [1, -2, 1] + [-0.5, 0, 0.5])
    changes = levels[:-2] * slopes[:, 0] + levels[1:-1] * slopes[:, 1] + levels[2:] * slopes[:, 2]
    return Terms(changes.reshape(-1, 1), np.tile(slopes, (len(changes), 1))[:, None])


def _excitable(model: mujoco.MjModel, levels: np.ndarray) -> Terms:
    """How far each excitation is above its least in a fall, and below its greatest in a rise."""
    least, most = muscle_bounds(model)
    (falls, of_falls), (rises, of_rises) = (
        excitations_and_slopes(model, levels, x) for x in (False, True)
    )
    inside = np.stack([falls - least, most - rises], axis=-1)
    return Terms(inside.reshape(-1, 2), np.stack([of_falls, -of_rises], axis=-2).reshape(-1, 2, 2))


def _in_range(model: mujoco.MjModel, unknowns: np.ndarray) -> Terms:
    """How far each unknown is above its least value, and below its greatest."""
    ranges = np.where(model.jnt_limited, model.jnt_range.T, [[-_UNLIMITED], [_UNLIMITED]])
    low, high = np.hstack([ranges, muscle_bounds(model)])
    inside = np.stack([unknowns - low, high - unknowns], axis=-1).reshape(-1, 2)
    return Terms(inside, np.broadcast_to([[1.0], [-1.0]], (*inside.shape, 1)))


def _usual_levels(levels: np.ndarray) -> np.ndarray:
    """Each muscle's own activation and that of all about that time, as a root of summed squares."""
    general = gaussian_filter1d(np.mean(levels**2, axis=1), _LEVEL_BLUR / CONTROL_DT)
    return np.sqrt(levels**2 + general[:, None] + _LEAST_LEVEL**2)
