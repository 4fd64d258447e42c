"""A calibration from start to finish: the searches, the model that they give, and its report."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from flyleg_envs.biomech.calibration.genes import genomes
from flyleg_envs.biomech.calibration.search import Population, PopulationSize, Search
from flyleg_envs.biomech.calibration.summary import (
    CalibrationReport,
    confirm,
    describe,
    to_markdown,
)
from flyleg_envs.biomech.conversion.converter import convert
from flyleg_envs.biomech.osim.builder import build
from flyleg_envs.engines import cores
from flyleg_envs.files import PathLike
from flyleg_envs.jobs import Job, refuse_failures, run_jobs
from flyleg_envs.model.anatomy import Anatomy, Name, load_anatomy
from flyleg_envs.model.model_folder import model_folder, write_model
from flyleg_envs.model.names import choose
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.library import load_clip
from flyleg_envs.values import Count, Whole, declared

Clips = Sequence[PathLike | Clip]


@dataclass(frozen=True, eq=False)
class Calibration:
    """What `calibrate` made.

    - `anatomy` is the calibrated table, whose muscles have both `opensim` and `mujoco` blocks.
    - `populations` has the last generation of the search at each joint.
    - `report` is what `report.json` holds. Its `confirmed` says whether OpenSim finds a smaller
      error than before on each clip that was searched on.
    - `files` are the table, the `.osim`, the MJCF, `report.json` and `report.md`.
    """

    anatomy: Anatomy
    populations: dict[str, Population]
    report: CalibrationReport
    files: list[Path]


@declared
def calibrate(
    table: PathLike | Anatomy = "published",
    *,
    out: PathLike,
    clips: Clips = ("walk", "groom"),
    unseen: Clips = (),
    joints: Sequence[str] = (),
    population: PopulationSize = 200,
    generations: Count = 40,
    seed: Whole = 0,
    engine: Literal["auto", "compiled", "mujoco", "opensim"] = "auto",
    workers: Count | None = None,
    slurm: Mapping[str, Any] | None = None,
    name: Name = "calibrated",
    show_progress: bool = False,
) -> Calibration:
    """Tune an anatomy table's muscles so that they can replay recorded motions, by NSGA-II.

    The search varies each muscle's peak force, top speed, lengths and path, one joint at a time. It
    writes the model as `name`, with a report, to the folder `out`. Called again on the same folder,
    it does only what is missing, and a model that it replaces moves to `earlier/` there.

    - `table` is a shipped table's name, a `.toml` file or an `Anatomy`.
    - `clips` are two or more motions, each an objective. `unseen` clips are only reported on.
    - `joints` names the segments whose joints are searched, such as `tibia`. By default all are.
    - `population`, `generations` and `seed` are NSGA-II's.
    - `engine` replays the candidates. It is `auto`, `compiled`, `mujoco` or `opensim`.
    - `workers` is the number of processes, by default one for each core.
    - `slurm` holds parameters for submitit, and makes each joint a job. A job asks for `workers`
      cores, by default one.
    """
    began = time.monotonic()
    start = load_anatomy(table)
    motions = _named([*clips, *unseen], start)
    if len(clips) < 2:
        raise ValueError("The search weighs clips against each other. Give two or more.")
    available, before = genomes(start), convert(start).anatomy
    chosen = choose(joints, list(available), "joint") or available
    searched = list(motions)[: len(clips)]
    objectives = tuple(motions[clip] for clip in searched)
    with model_folder(out, name, table, clips, unseen) as folder:
        searches = {}
        for joint, genome in available.items():
            wanted = generations if joint in chosen else 1
            path = folder / f"search_{joint}.npz"
            search = Search(genome, objectives, population, seed, engine, wanted, path)
            # A joint that the folder holds stays in the model, as far as it has come.
            if search.saved() or joint in chosen:
                searches[joint] = search
        if slurm is not None:
            logs = folder / "jobs"
            jobs = {k: Job(x.evolve, x.share_done, logs / f"{k}.log") for k, x in searches.items()}
            refuse_failures(run_jobs(jobs, logs, slurm, workers, show_progress))
        workers = workers or cores()
        populations = {joint: x.evolve(workers, show_progress) for joint, x in searches.items()}

        credit = f"{start.credit} Muscles calibrated by flyleg-envs.".strip()
        anatomy = replace(start, name=name, credit=credit)
        for joint, found in populations.items():
            anatomy = available[joint].express(found.genes[found.chosen()], onto=anatomy)
        conversion = convert(anatomy)
        anatomy = conversion.onto(anatomy)

        replays = confirm(before, anatomy, motions, workers, show_progress)
        in_opensim = (replays[clip]["OpenSim"] for clip in searched)
        report: CalibrationReport = {
            "format": 1,
            "clips": searched,
            "population": population,
            "seed": seed,
            "engine": engine,
            "joints": {joint: describe(searches[joint], x) for joint, x in populations.items()},
            "replays": replays,
            "confirmed": all(x["after"]["error"] < x["before"]["error"] for x in in_opensim),
            "conversion": {key: x for key, x in conversion.report.items() if key != "muscles"},
            "seconds": time.monotonic() - began,
        }
        files = write_model(folder, anatomy, report, to_markdown(report), build)
    return Calibration(anatomy, populations, report, files)


def _named(clips: Clips, anatomy: Anatomy) -> dict[str, Clip]:
    joints = [joint.name for joint in anatomy.joints]
    names = [f"clip {k}" if isinstance(x, Clip) else str(x) for k, x in enumerate(clips, start=1)]
    if len(set(names)) < len(clips):
        raise ValueError("A clip is given twice. Give each once, to search on or as unseen.")
    return {name: load_clip(x).of_joints(joints) for name, x in zip(names, clips, strict=True)}
