"""Shape a Millard muscle after MuJoCo's, for a table that has no `opensim` block for it."""

from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np
from scipy.optimize import least_squares

from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.model.anatomy import MujocoMuscle, Muscle, OpenSimMuscle
from flyleg_envs.model.mjcf import muscle_parameters

# From -1 to 1, and closest together about 0, as the lengths and speeds of a movement are.
_SPREAD = np.arcsin(np.linspace(-0.98, 0.98, 25)) * 2 / np.pi
_REACH = 0.3  # of its range, each way. Millard's rising limb is too straight to follow all of it.
_WORST = 0.1  # the RMS error of a curve at which it is refused, in peak forces


def hill_parameters(muscle: Muscle) -> OpenSimMuscle:
    """Its `opensim` block, or else the force, lengths and top speed of its `mujoco` block."""
    p = muscle.mujoco
    if muscle.opensim:
        return muscle.opensim
    if p is None:
        raise ValueError(
            f"Muscle {muscle.name} has no `opensim` or `mujoco` block. Add the first with its peak "
            "force or cross-section, optimal fibre length, tendon slack length and top speed."
        )
    optimal = (p.lengthrange[1] - p.lengthrange[0]) / (p.range[1] - p.range[0])
    tendon = p.lengthrange[0] - p.range[0] * optimal
    if tendon < -1e-3 * optimal:
        raise ValueError(
            f"The `mujoco` block of {muscle.name} makes its fibres {-tendon:.3g} mm longer than "
            "the muscle, which OpenSim cannot do. Lower its range, or add an `opensim` block."
        )
    return OpenSimMuscle(
        peak_force=p.force,
        optimal_fiber_length=optimal,
        tendon_slack_length=max(tendon, 0.0),
        max_velocity=p.vmax,
    )


def shape_curves(millard: Any, p: MujocoMuscle, default_length: float | None) -> None:
    """Fit the muscle's three curves to MuJoCo's, about its default length or its middle one."""
    ends, parameters = np.array(p.range), np.array(muscle_parameters(p))
    middle = np.interp(default_length or np.mean(p.lengthrange), p.lengthrange, ends)
    lengths = middle + _REACH * np.ptp(ends) * _SPREAD
    stretched = np.linspace(1, max(p.range[1], 1.05), 12)
    name = millard.getName()
    plateau = max(p.fvmax, 1.001)

    def gain(length: float, speed: float) -> float:
        return -mujoco.mju_muscleGain(length, speed * p.vmax, ends, 0, parameters) / p.force

    def bias(length: float) -> float:
        return -mujoco.mju_muscleBias(length, ends, 0, parameters) / p.force

    def active(first: float, knee: float, slope: float, last: float) -> Any:
        bend = first + knee * (0.94 - first)
        return opensim.ActiveForceLengthCurve(first, bend, last, slope / (0.95 - first), 0)

    def velocity(last_slope: float, slope: float, *bends: float) -> Any:
        return opensim.ForceVelocityCurve(0, last_slope, slope, 0, 1e-6, plateau, *bends)

    def passive(slack: float, slope: float, toe: float, bend: float) -> Any:
        full = slack + 1 / slope
        return opensim.FiberForceLengthCurve(slack, full, toe * slope, 1.2 * slope, bend)

    start = [np.clip(0.85 * p.lmin + 0.15, 0.02, 0.85), 0.8, 0.5, max(p.lmax, 1.2)]
    millard.setActiveForceLengthCurve(_fit(name, active, start, lengths, lambda x: gain(x, 0)))
    start = [0.28, max(1.9, plateau), 0.6, 0.8]
    millard.setForceVelocityCurve(_fit(name, velocity, start, _SPREAD, lambda x: gain(1, x)))
    start = [0.01, max(2 * p.fpmax / (p.lmax - 1), 1e-4), 0.5, 0.5]
    millard.setFiberForceLengthCurve(_fit(name, passive, start, stretched, bias))
    millard.set_fiber_damping(0.0)


def _fit(name: str, make: Callable, start: list[float], at: np.ndarray, model: Callable) -> Any:
    wanted = [model(x) for x in at]

    def errors(unknowns: np.ndarray) -> np.ndarray:
        try:
            curve = make(*unknowns)
        except RuntimeError:  # OpenSim refuses a curve whose pieces do not join smoothly
            return np.full(len(at), 1e3)
        return np.subtract([curve.calcValue(x) for x in at], wanted)

    fit = least_squares(errors, start, bounds=(0, np.inf), ftol=1e-2, gtol=1e-6)
    curve, missed = make(*fit.x), np.sqrt(np.mean(fit.fun**2)) / max(1, *wanted)
    if missed > _WORST:
        raise ValueError(
            f"OpenSim's {curve.getConcreteClassName()} would miss the `mujoco` block of {name} by "
            f"{missed:.0%} of its force. Give the muscle an `opensim` block."
        )
    return curve


def has_own_curves(muscle: Any) -> bool:
    """Whether it is a Millard muscle with other curves than those of an `opensim` block."""
    own = opensim.Millard2012EquilibriumMuscle.safeDownCast(muscle)
    if not own:
        return False
    usual = opensim.ActiveForceLengthCurve()
    usual.setMinValue(0)
    pairs = (
        (own.getActiveForceLengthCurve(), usual, 1 + _SPREAD),
        (own.getForceVelocityCurve(), opensim.ForceVelocityCurve(), _SPREAD),
        (own.getFiberForceLengthCurve(), opensim.FiberForceLengthCurve(), 1 + _SPREAD),
    )
    return any(abs(a.calcValue(x) - b.calcValue(x)) > 1e-6 for a, b, at in pairs for x in at)


def imitate(smooth: Any, muscle: Any, lengths: np.ndarray) -> None:
    """Fit a DeGrooteFregly muscle to the Millard one that it replaced, at those fibre lengths."""
    own = opensim.Millard2012EquilibriumMuscle.safeDownCast(muscle)
    speeds = _SPREAD / 2
    by_length = list(map(own.getActiveForceLengthCurve().calcValue, lengths))
    wanted = np.outer(by_length, list(map(own.getForceVelocityCurve().calcValue, speeds)))

    def errors(unknowns: np.ndarray) -> np.ndarray:
        force, shift, top = unknowns
        by_length = list(map(smooth.calcActiveForceLengthMultiplier, lengths - shift))
        by_speed = list(map(smooth.calcForceVelocityMultiplier, speeds / top))
        return np.ravel(force * np.outer(by_length, by_speed) - wanted)

    force, shift, top = least_squares(errors, [1, 0.01, 1], bounds=(0, [5, 0.3, 5])).x
    smooth.setMaxIsometricForce(force * own.getMaxIsometricForce())
    smooth.setTendonSlackLength(own.getTendonSlackLength() + shift * own.getOptimalFiberLength())
    smooth.setMaxContractionVelocity(top * own.getMaxContractionVelocity())
    is_slack = own.getFiberForceLengthCurve().calcValue(lengths.max()) < 0.01
    smooth.set_ignore_passive_fiber_force(is_slack)  # its own is never quite slack
