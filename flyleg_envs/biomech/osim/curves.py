"""Shape a Millard muscle after MuJoCo's, for a table that has no `opensim` block for it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import mujoco
import numpy as np
from scipy.optimize import least_squares

from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.model.anatomy import Joint, MujocoMuscle, Muscle, OpenSimMuscle
from flyleg_envs.model.mjcf import muscle_parameters

# From -1 to 1, and closest together about 0, as the lengths and speeds of a movement are.
_SPREAD = np.arcsin(np.linspace(-0.98, 0.98, 25)) * 2 / np.pi
_REACH = 0.35  # the share of its range, beyond its default length, over which a muscle is fitted
# Where the fit of a rising limb starts: its width, knee and height, and the force and shift.
_RISING_LIMBS = (
    (0.57, (0.92, 0.95), (1.0, 0.001)),
    (0.53, (0.35, 0.2), (0.95, 0.07)),
    (0.45, (0.33, 0.19), (0.88, 0.13)),
)
_PULL_TO_START = 0.02  # settles what those lengths leave open, such as the falling limb
_WORST = 0.1  # the RMS error of a curve at which it is refused, in peak forces


class _Curve(NamedTuple):
    """One of OpenSim's, which stands for `force * curve(x + shift)`."""

    curve: Any
    force: float = 1.0
    shift: float = 0.0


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


def shape_curves(millard: Any, muscle: Muscle, joints: Sequence[Joint]) -> None:
    """Fit a muscle's three curves to its `mujoco` block.

    Millard's rising limb has two straight parts. Only with another peak force and tendon, by up to
    about 15%, can they follow MuJoCo's round one. The optimal length and the top speed stay.
    """
    p = muscle.mujoco
    assert p
    ends, parameters = np.array(p.range), np.array(muscle_parameters(p))
    optimal, plateau = millard.getOptimalFiberLength(), max(p.fvmax, 1.001)
    tendon = millard.getTendonSlackLength() / optimal

    def gain(length: float, speed: float = 0.0) -> float:
        return -mujoco.mju_muscleGain(length, speed * p.vmax, ends, 0, parameters) / p.force

    def bias(length: float) -> float:
        return -mujoco.mju_muscleBias(length, ends, 0, parameters) / p.force

    def active(foot: float, knee: float, height: float, last: float, *moved: float) -> _Curve:
        bend = foot + knee * (0.94 - foot)
        curve = opensim.ActiveForceLengthCurve(foot, bend, last, (1 - height) / (0.95 - bend), 0)
        return _Curve(curve, moved[0], min(moved[1], tendon))

    def velocity(last_slope: float, slope: float, *bends: float) -> _Curve:
        return _Curve(opensim.ForceVelocityCurve(0, last_slope, slope, 0, 1e-6, plateau, *bends))

    def passive(slack: float, slope: float, toe: float, bend: float) -> _Curve:
        ramp = opensim.FiberForceLengthCurve(
            slack, slack + 1 / slope, toe * slope, 1.2 * slope, bend
        )
        return by_length._replace(curve=ramp)

    width, last = (1 - p.lmin) / 0.65, p.lmax + 0.6
    starts = [[np.clip(1 - x * width, 0.02, 0.85), *y, last, *z] for x, y, z in _RISING_LIMBS]
    by_length = _fit(muscle, active, starts, _working_lengths(muscle, p, joints), gain)
    starts = [[0.28, max(1.9, plateau), 0.6, 0.8]]
    by_speed = _fit(muscle, velocity, starts, _SPREAD, lambda x: gain(1, x), relative=False)
    starts = [[by_length.shift + 0.01, max(2 * p.fpmax / (p.lmax - 1), 1e-4), 0.5, 0.5]]
    stretched = np.linspace(1, max(p.range[1], 1.05), 12)
    millard.setFiberForceLengthCurve(_fit(muscle, passive, starts, stretched, bias).curve)
    millard.setActiveForceLengthCurve(by_length.curve)
    millard.setForceVelocityCurve(by_speed.curve)
    millard.setMaxIsometricForce(by_length.force * p.force)
    millard.setTendonSlackLength((tendon - by_length.shift) * optimal)
    millard.set_fiber_damping(0.0)


def _working_lengths(muscle: Muscle, p: MujocoMuscle, joints: Sequence[Joint]) -> np.ndarray:
    """In optimal lengths. A muscle pulls hardest when it is short, so the longest do not count."""
    low, high = p.range
    if (arms := muscle.moment_arms) and (default := muscle.default_length):
        shortening = sum(max(arms.get(x.name, 0) * np.subtract(x.range, x.default)) for x in joints)
        shortest, usual = np.interp([default - shortening, default], p.lengthrange, p.range)
        low, high = shortest + 0.01, usual + _REACH * (high - low)
    return (low + high) / 2 + (high - low) / 2 * _SPREAD


def _fit(
    muscle: Muscle,
    make: Callable[..., _Curve],
    starts: list[Any],
    at: np.ndarray,
    model: Callable[[float], float],
    relative: bool = True,
) -> _Curve:
    wanted = np.array([model(x) for x in at])
    weights = 1 / (wanted + 0.02) if relative else 1.0

    def errors(unknowns: np.ndarray, start: list[float]) -> np.ndarray:
        try:
            curve, force, shift = make(*unknowns)
        except RuntimeError:  # OpenSim refuses a curve whose pieces do not join smoothly
            return np.full(len(at) + len(start), 1e3)
        missed = force * np.array([curve.calcValue(x + shift) for x in at]) - wanted
        return np.append(weights * missed, _PULL_TO_START * (unknowns - start))

    options = {"bounds": (0, np.inf), "ftol": 1e-2, "max_nfev": 20}
    fits = [least_squares(errors, x, args=(x,), **options) for x in starts]
    fit = min(fits, key=lambda fit: fit.cost)
    if np.sqrt(np.mean((fit.fun[: len(at)] / weights) ** 2)) > _WORST * max(1, *wanted):
        raise ValueError(
            f"OpenSim's {make.__name__} curve would miss the `mujoco` block of {muscle.name} by "
            f"over {_WORST:.0%} of its force. Give the muscle an `opensim` block."
        )
    return make(*fit.x)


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
