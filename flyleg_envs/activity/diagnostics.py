"""Put a bout's results together, with the figures and warnings that say how far to trust them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from flyleg_envs.activity.bouts import Bout
from flyleg_envs.activity.estimate import FORMAT, Estimate
from flyleg_envs.activity.fitting.pieces import Results
from flyleg_envs.activity.verdicts import FEWEST, Band, verdicts
from flyleg_envs.model import DEFAULT_MODEL

METHOD = "collocation"
SATURATED = 0.95
POOR_UM = 100.0  # a frame whose landmarks are further off, on average, is not to be trusted
_AT_LIMIT = 0.01  # rad
# Above these, a figure gets a warning.
_MOST_SATURATED, _MOST_RESERVE, _MOST_AT_LIMIT = 1.0, 5.0, 2.0  # %
_MOST_UNBALANCED = 10.0  # %
_MOST_MISS = 2.0  # times the noise
_LEAST_TORQUE = 0.2  # µN mm, root mean square. A share of less says nothing.


def make_estimate(bout: Bout, fit: Results) -> Estimate:
    limb, kept = bout.limb, slice(1 - len(bout.reference), None)
    fit = {name: values[..., kept, :] for name, values in fit.items()}
    qpos, activations, unrecorded = fit["qpos"], fit["activations"], bout.facts["unrecorded"]
    error_um = 1000 * fit["misses"].mean(axis=-1)
    stance, ground = bout.ground.stance[kept], fit["ground"]
    ground = ground.reshape(*ground.shape[:2], -1, 3)
    known = ~np.isin(limb.muscles, unrecorded)
    (low, high), limited = limb.model.jnt_range[limb.hinges].T, limb.model.jnt_limited[limb.hinges]
    at_limit = ((qpos < low + _AT_LIMIT) | (qpos > high - _AT_LIMIT)) & (limited > 0)
    saturated = (Band.of(fit["excitations"]).median > SATURATED) & known
    lacking, needed = (
        np.sqrt(np.mean(np.sum(fit[x] ** 2, axis=1))) for x in ("reserves", "needed")
    )
    report = {
        "format": FORMAT,
        "method": METHOD,
        **bout.facts,
        "joints": list(limb.joints),
        "landmark_error_um": float(error_um.mean()),
        "poorly_tracked_percent": float(100 * np.mean(error_um > POOR_UM)),
        "effort": float(np.mean(Band.of(activations).median[:, known] ** 2)),
        "reserve_percent": float(100 * lacking / max(needed, _LEAST_TORQUE)),
        "saturated_percent": _percents(limb.muscles, saturated),
        "at_limit_percent": _percents(limb.joints, at_limit),
        "stance_percent": float(100 * stance.mean()),
        "unbalanced_percent": bout.ground.unbalanced(ground[0], kept),
        "muscles": verdicts(activations, limb.muscles, unrecorded),
    }
    motion = bout.reference.angles[1:], qpos, fit["reserves"], error_um
    legs = slice(None) if limb.is_free else 0
    contact = stance[:, legs], ground[0, :, legs, 2], ground
    time = bout.reference.time[1:]
    return Estimate(
        labelled(report, bout), time, activations, fit["excitations"], *motion, *contact
    )


def labelled(report: dict[str, Any], bout: Bout) -> dict[str, Any]:
    """A report of a fit, with its warnings, and what the user now calls its fly and its files."""
    report = report | bout.facts
    return report | {"warnings": [*report["warnings"], *_warnings(report)]}


def _percents(names: Sequence[str], flags: np.ndarray) -> dict[str, float]:
    """Of the frames, for each name that has any."""
    return {name: float(100 * x.mean()) for name, x in zip(names, flags.T, strict=True) if x.any()}


def _warnings(report: dict[str, Any]) -> Iterator[str]:
    remedy = "Check the frame rate, the tracking and any --load, or give a larger --noise."
    if resting := [x for x in report["unrecorded"] if x in report["muscles"]]:
        yield (
            "The claw is missing for some or all of the bout, and the tarsus is taken to rest "
            f"there. {', '.join(resting)} are not determined, and have no traces."
        )
    if listed := _listed(report["saturated_percent"], _MOST_SATURATED):
        yield f"Fully excited, so the motion may be beyond this leg: {listed}. {remedy}"
    if report["reserve_percent"] > _MOST_RESERVE:
        yield f"The muscles lack {report['reserve_percent']:.0f}% of the needed torque. {remedy}"
    if (unbalanced := report["unbalanced_percent"] or 0) > _MOST_UNBALANCED:
        yield (
            f"The claws in stance leave {unbalanced:.0f}% of the load unbalanced, so the ground "
            "forces are poor. Check the stance, or give --stance."
        )
    if report["landmark_error_um"] > _MOST_MISS * report["noise_um"]:
        yield (
            f"The leg misses the recording by {report['landmark_error_um']:.0f} µm, where the "
            f"noise is {report['noise_um']:.0f} µm. {remedy}"
        )
    if listed := _listed(report["at_limit_percent"], _MOST_AT_LIMIT):
        yield (
            f"At the end of its range: {listed}. A fly's joint may bear a load there, which "
            "the bands allow for and the median does not."
        )
    if 0 < report["repeats"] < FEWEST:
        yield f"With fewer than {FEWEST} repeats the bands are too narrow, and there is no verdict."
    if report["repeats"] and len(report["fits"]) == 1:
        yield (
            f"{report['model']} has no other fits, so the bands leave out the uncertainty of its "
            f"muscles' paths and lengths. --model {DEFAULT_MODEL} has them."
        )


def _listed(percents: dict[str, float], most: float) -> str:
    return ", ".join(f"{name} in {x:.0f}% of frames" for name, x in percents.items() if x > most)
