"""What a calibration found, and a page of its replays before and after."""

from collections.abc import Mapping
from typing import Any, TypedDict

from flyleg_envs.biomech.calibration.confirmation import SIMULATORS, STAGES, Replays
from flyleg_envs.biomech.calibration.search import Population, Search
from flyleg_envs.markdown import table

_METHOD = """\
# Calibration

Static optimisation gives activations, and forward dynamics replays them, with every joint free and
no reserves. Each cell has the RMSE and then Pearson's r². The error is the search's objective, as
the mean over the angles.
"""


class JointReport(TypedDict):
    """One joint's search. Errors are those on each clip."""

    generations: int
    seconds: float
    start_errors: list[float]
    errors: list[float]
    on_the_front: int
    kept: int
    at_bounds: dict[str, str]
    broken_actions: list[str]  # the muscles that the search could not make act as declared


class CalibrationReport(TypedDict):
    format: int
    clips: list[str]  # those that were searched on
    population: int
    seed: int
    engine: str
    joints: dict[str, JointReport]
    replays: Replays
    confirmed: bool  # whether OpenSim finds a smaller error on each of `clips`
    conversion: dict[str, object]  # the report of `convert`, without its muscles
    seconds: float


def describe(search: Search, population: Population) -> JointReport:
    chosen = population.chosen()
    return {
        "generations": len(population.history),
        "seconds": population.seconds,
        "start_errors": population.start.tolist(),
        "errors": population.errors[chosen].tolist(),
        "on_the_front": len(population.front()),
        "kept": len(population.kept()),
        "broken_actions": search.broken_actions(population.genes[chosen]),
        "at_bounds": search.genome.at_bounds(population.genes[chosen]),
    }


def to_markdown(report: Mapping[str, Any]) -> str:
    parts = [_METHOD]
    for clip, results in report["replays"].items():
        cases = [results[x][stage] for x in SIMULATORS for stage in STAGES]
        rows = [
            (joint, *(_cell(x["rmse_deg"][joint], x["r_squared"][joint]) for x in cases))
            for joint in cases[0]["rmse_deg"]
        ]
        header = (f"{x}, {stage}" for x in SIMULATORS for stage in STAGES)
        seen = "searched on" if clip in report["clips"] else "never seen"
        rows.append(("Error", *(f"{x['error']:.3f}" for x in cases)))
        parts.append(table((f"{clip} ({seen})", *header), rows))
    bounds = [
        (name, side, ", ".join(label for label, at in joint["at_bounds"].items() if at == side))
        for name, joint in report["joints"].items()
        for side in ("lower", "upper")
    ]
    parts += ["## Parameters at a bound\n", table(("Joint", "Bound", "Parameters"), bounds)]
    return "\n".join(parts)


def _cell(rmse_deg: float | None, r_squared: float | None) -> str:
    return "diverged" if rmse_deg is None else f"{rmse_deg:.1f}°, {r_squared:.2f}"
