"""What a calibration found, with replays of the whole limb before and after, and its page."""

import itertools
from collections.abc import Mapping
from typing import TypedDict

import mujoco
import numpy as np

from flyleg_envs.activity.timing import finite
from flyleg_envs.biomech.calibration.replays import errors, replay_in_opensim
from flyleg_envs.biomech.calibration.search import Population, Search
from flyleg_envs.engines import make_engine
from flyleg_envs.markdown import table
from flyleg_envs.model.anatomy import Anatomy
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.motion.clip import Clip
from flyleg_envs.progress import each
from flyleg_envs.statics.demand import replay

SIMULATORS, STAGES = ("MuJoCo", "OpenSim"), ("before", "after")
_METHOD = """\
# Calibration

Static optimisation gives activations, and forward dynamics replays them, with every joint free and
no reserves. Each cell has the RMSE and then Pearson's r². The error is the search's objective, as
the mean over the angles.
"""


class ReplayErrors(TypedDict):
    """The search's error, and each angle's figures, which are None if the replay diverged."""

    error: float
    rmse_deg: dict[str, float | None]
    r_squared: dict[str, float | None]


Replays = dict[str, dict[str, dict[str, ReplayErrors]]]  # by clip, simulator and stage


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


def confirm(
    before: Anatomy, after: Anatomy, clips: Mapping[str, Clip], workers: int, show: bool
) -> Replays:
    """Both anatomies are converted ones. Every joint is free, and there are no reserves."""
    cases = list(itertools.product(clips.values(), SIMULATORS, (before, after)))
    found = iter(each("Confirming", _replay, cases, workers, show))
    return {clip: {x: {y: next(found) for y in STAGES} for x in SIMULATORS} for clip in clips}


def _replay(case: tuple[Clip, str, Anatomy]) -> ReplayErrors:
    clip, simulator, anatomy = case
    joints, muscles = range(len(anatomy.joints)), range(len(anatomy.muscles))
    if simulator == "OpenSim":
        angles = replay_in_opensim(anatomy, clip, joints)
    else:
        engine = make_engine(mujoco.MjModel.from_xml_string(to_mjcf(anatomy)), 1, "mujoco")
        angles = replay(engine, clip, joints, muscles)[0]
    found = errors(angles, clip.qpos)

    def named(values: np.ndarray) -> dict[str, float | None]:
        pairs = zip(anatomy.joints, values.tolist(), strict=True)
        return {joint.name: finite(x) for joint, x in pairs}

    return {
        "error": float(found.error.mean()),
        "rmse_deg": named(np.degrees(found.rmse)),
        "r_squared": named(found.r_squared),
    }


def to_markdown(report: CalibrationReport) -> str:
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
