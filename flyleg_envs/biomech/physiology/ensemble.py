"""Build the physiological leg from start to finish: the fits, their checks, and the report."""

import time
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from flyleg_envs.biomech.calibration.model_folder import model_folder, write_model
from flyleg_envs.biomech.calibration.search import PopulationSize
from flyleg_envs.biomech.physiology.confirmation import UNSEEN, follow
from flyleg_envs.biomech.physiology.findings import PhysiologyReport, describe, to_markdown
from flyleg_envs.biomech.physiology.finishing import converted, with_least_armature
from flyleg_envs.biomech.physiology.genes import Genes
from flyleg_envs.biomech.physiology.search import FORMAT, Job
from flyleg_envs.biomech.physiology.start import NAME, starting_table
from flyleg_envs.checks import check_model
from flyleg_envs.engines import cores
from flyleg_envs.files import PathLike
from flyleg_envs.files.provenance import keep_copy
from flyleg_envs.model.anatomy import Anatomy
from flyleg_envs.motion.library import CLEAN_SPLITS, GROOMING_SPLITS, load_clips
from flyleg_envs.progress import each
from flyleg_envs.values import Count, Whole, declared

_AS_GOOD = 1.5  # times the chosen fit's loss on the movements
_CONFIRMED = 0.25  # of the error of a leg that keeps still


@dataclass(frozen=True, eq=False)
class Physiology:
    """What `fit_physiological` made.

    - `anatomy` is the leg's table, and `others` are those of the other fits that are about as good.
    - `report` is what `report.json` holds. Its `failed_checks` are the checks that the leg fails,
      and `confirmed` says whether it follows every unseen clip in OpenSim.
    - `files` are all that were written.
    """

    anatomy: Anatomy
    others: list[Anatomy]
    report: PhysiologyReport
    files: list[Path]


@declared
def fit_physiological(
    out: PathLike,
    *,
    starts: Count = 4,
    others: Whole = 8,
    population: PopulationSize = 200,
    generations: Whole = 100,
    iterations: Count = 1500,
    seed: Whole = 0,
    workers: Count | None = None,
    show_progress: bool = False,
) -> Physiology:
    """Fit the physiological leg, and write its table, `.osim`, MJCF and report to the folder `out`.

    It starts from the scanned anatomy, and fits the muscles to measurements of real flies and to
    recorded movements. This takes minutes, and downloads the grooming clips. Called again on the
    same folder, it keeps the finished fits.

    The leg is the best of `starts` fits to the scans. `others` more are made to random legs near
    the scans, and kept if they are about as good. Each has `generations` of NSGA-II with that
    `population`, and then `iterations` of gradient descent. `workers` is the number of processes,
    by default one for each core.
    """
    workers = workers or cores()
    run = partial(each, workers=workers, show=show_progress)
    jobs = [
        Job(seed, doubted, number, population, generations, iterations)
        for doubted, fits_wanted in ((False, starts), (True, others))
        for number in range(1, fits_wanted + 1)
    ]
    with model_folder(out, NAME) as folder:
        for job in jobs:  # before any work, so that a wrong folder wastes none
            job.read(folder / "fits")
        load_clips(GROOMING_SPLITS)  # downloaded once, and not by each worker
        found = run("Fitting", partial(Job.run, folder=folder / "fits"), jobs)
        fits = {job.name: x for job, x in zip(jobs, found, strict=True)}
        began, genes = time.monotonic(), Genes(starting_table())
        best = min((job.name for job in jobs if not job.doubted), key=lambda name: fits[name].loss)
        most = _AS_GOOD * fits[best].movement_loss
        good = [best, *(x.name for x in jobs if x.doubted and fits[x.name].movement_loss < most)]
        unfinished = [genes.table(fits[name].genes) for name in good]
        tables = with_least_armature(run("Converting", converted, unfinished))
        failed_checks, *failures = run("Checking", _failures, tables)
        anatomy, *rest = tables
        kept: dict[str, Anatomy] = {}
        for name, table, failed in zip(good[1:], rest, failures, strict=True):
            if not failed:
                kept[name] = replace(table, name=f"{NAME}_{len(kept) + 1}")

        followed = run("Confirming", partial(follow, anatomy), UNSEEN)
        kept_as = {name: table.name for name, table in {best: anatomy, **kept}.items()}
        report = PhysiologyReport(
            format=FORMAT,
            seed=seed,
            fits=[describe(name, x, kept_as.get(name)) for name, x in fits.items()],
            failed_checks=failed_checks,
            unseen=dict(zip(UNSEEN, followed, strict=True)),
            confirmed=all(
                x["opensim_error_um"] < _CONFIRMED * x["still_error_um"] for x in followed
            ),
            workers=workers,
            seconds_after_the_fits=time.monotonic() - began,
        )
        tables = list(kept.values())
        page = to_markdown(report, genes.start, anatomy, tables)
        files = write_model(folder, anatomy, report, page, tables)
        _retire_other_fits(folder, len(kept))
    return Physiology(anatomy, tables, report, files)


def _retire_other_fits(folder: Path, kept: int) -> None:
    """Tables that are numbered on from the `kept` ones would be read as more fits of this leg."""
    for number in count(kept + 1):
        if not (path := folder / f"{NAME}_{number}.toml").is_file():
            return
        keep_copy([path], folder, path.name)
        path.unlink()


def _failures(table: Anatomy) -> list[str]:
    checked = check_model(table, CLEAN_SPLITS + GROOMING_SPLITS)
    return [f"{x.subject}: {x.check}" for x in checked.failures]
