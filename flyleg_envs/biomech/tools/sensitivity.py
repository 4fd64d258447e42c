"""Which predictions survive an error in the muscles' peak forces."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import TypedDict

import numpy as np

from flyleg_envs.activity.synergies import checked_levels, factorise, match
from flyleg_envs.activity.timing import TOLERANCE, Cycles, Tolerance, peak_phases, phase_shift
from flyleg_envs.biomech.osim.rig import Source
from flyleg_envs.biomech.osim.trial import Trial
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.library import Motion
from flyleg_envs.progress import progress
from flyleg_envs.statics.optimization import RESERVE
from flyleg_envs.tables.series import Series
from flyleg_envs.values import Positive, as_declared, declared

FACTORS = (0.8, 1.2, 0.5, 2.0)
LEAST_COSINE = 0.9


class FactorEffect(TypedDict):
    """The worst that one factor did, over all the runs with it."""

    shifts: dict[str, float | None]  # of each peak, in cycles: None if it has none, 0.5 if lost
    timing_holds: list[str]  # the muscles whose shift is within the tolerance
    cosines: list[float]  # of each synergy with what it was
    synergies_hold: list[int]  # counted from 1


class Sensitivity(TypedDict):
    cycle_joint: str
    tolerance: float
    least_cosine: float
    factors: dict[str, FactorEffect]
    notes: list[str]


@declared
def sensitivity(
    model: Source,
    motion: Motion,
    *,
    factors: Sequence[float] = FACTORS,
    count: int = 3,
    tolerance: Tolerance = TOLERANCE,
    cycle_joint: str | None = None,
    show_progress: bool = False,
) -> Sensitivity:
    """Find which predicted timings and synergies survive an error in the muscles' peak forces.

    It repeats static optimisation with each peak force in turn, and then all together, times each
    of the `factors`. The motion must be cyclic. A cycle runs between two maxima of `cycle_joint`,
    by default the joint that moves furthest.

    The result is a dict, whose `factors` has the worst that each factor did. There, `shifts` is how
    far each muscle's peak moved, in cycles, and `timing_holds` names those within `tolerance`.
    `cosines` compares each of the `count` synergies with what it was, and `synergies_hold` numbers,
    from 1, those that stay at 0.9 or more.
    """
    factors = [as_declared("A factor", factor, Positive) for factor in factors]
    trial = Trial.of(model, motion)
    rig = trial.rig
    torques, unit = trial.torques(), rig.reserve_torque(RESERVE)
    cycles = Cycles.of(Clip(trial.time, trial.qpos, rig.joints), cycle_joint)
    capacity = trial.capacity(show_progress)
    known = [name not in rig.undetermined for name in rig.muscles]
    muscles = tuple(compress(rig.muscles, known))

    def predict(scales: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        scaled = replace(
            capacity, active=capacity.active * scales, passive=capacity.passive * scales
        )
        activity = Series(trial.time, muscles, scaled.activations(torques, unit)[:, known])
        _, weights = factorise(checked_levels(activity, count), count, seed=0, restarts=3)
        return peak_phases(cycles.average(trial.time, activity.values)), weights

    peaks, weights = predict(1.0)
    masks = np.vstack([np.eye(len(rig.muscles)), np.ones(len(rig.muscles))])
    results: dict[str, FactorEffect] = {}
    with progress("Varying peak forces", len(factors) * len(masks), show_progress) as update:
        for index, factor in enumerate(factors):
            shifts, cosines = [], []
            for mask in masks:
                moved, changed = predict(factor**mask)
                shifts.append(np.nan_to_num(np.abs(phase_shift(moved, peaks)), nan=0.5))
                cosines.append(match(weights, changed)[1])
                update(index * len(masks) + len(shifts))
            furthest = zip(muscles, peaks, np.max(shifts, axis=0).tolist(), strict=True)
            worst = {name: x if np.isfinite(peak) else None for name, peak, x in furthest}
            least = np.min(cosines, axis=0)
            results[f"{factor:g}"] = {
                "shifts": worst,
                "timing_holds": [k for k, x in worst.items() if x is not None and x <= tolerance],
                "cosines": least.tolist(),
                "synergies_hold": (np.flatnonzero(least >= LEAST_COSINE) + 1).tolist(),
            }
    return Sensitivity(
        cycle_joint=cycles.joint,
        tolerance=tolerance,
        least_cosine=LEAST_COSINE,
        factors=results,
        notes=rig.notes,
    )
