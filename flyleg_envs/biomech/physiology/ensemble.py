"""Build the physiological leg from start to finish: the fits, their checks, and the report."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from joblib import Parallel, delayed
from msgspec.structs import replace

from flyleg_envs.biomech.earlier import keeping_earlier
from flyleg_envs.biomech.osim.builder import build
from flyleg_envs.biomech.physiology.confirmation import UNSEEN, follow
from flyleg_envs.biomech.physiology.findings import PhysiologyReport, describe, to_markdown
from flyleg_envs.biomech.physiology.finishing import converted, with_least_armature
from flyleg_envs.biomech.physiology.genes import Genes
from flyleg_envs.biomech.physiology.job import FORMAT, Job
from flyleg_envs.biomech.physiology.search import Budget, Fit
from flyleg_envs.biomech.physiology.start import NAME, starting_table
from flyleg_envs.checks import check_model
from flyleg_envs.engines import cores
from flyleg_envs.files import PathLike, together, writable_file, write_json, write_text
from flyleg_envs.model.anatomy import Anatomy, save_anatomy
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.motion.library import CLEAN_SPLITS, GROOMING_SPLITS, load_clips
from flyleg_envs.progress import progress
from flyleg_envs.provenance import digest
from flyleg_envs.values import whole_number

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


def fit_physiological(
    out: PathLike,
    *,
    starts: int = 4,
    others: int = 8,
    population: int = 200,
    generations: int = 100,
    iterations: int = 1500,
    seed: int = 0,
    workers: int | None = None,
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
    folder = Path(out).expanduser()
    budget = Budget(
        whole_number("population", population, 4),
        whole_number("generations", generations, 0),
        whole_number("iterations", iterations),
    )
    starts, others = whole_number("starts", starts), whole_number("others", others, 0)
    seed = whole_number("seed", seed, 0)
    workers = cores() if workers is None else whole_number("workers", workers)
    names = f"{NAME}.toml", f"{NAME}.osim", f"{NAME}.xml", "report.json", "report.md"
    toml, osim, mjcf, report_json, report_md = (writable_file(folder / name) for name in names)
    jobs = [
        Job(folder, seed, doubted, number, budget)
        for doubted, fits_wanted in ((False, starts), (True, others))
        for number in range(1, fits_wanted + 1)
    ]
    for job in jobs:  # before any work, so that a wrong folder wastes none
        job.read()
    load_clips(GROOMING_SPLITS)  # downloaded once, and not by each worker

    def each(label: str, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        found = []
        with progress(label, len(items), show_progress) as update:
            tasks = (delayed(function)(item) for item in items)
            for result in Parallel(workers, return_as="generator")(tasks):
                found.append(result)
                update(len(found))
        return found

    with keeping_earlier(folder, NAME, "report.*"):
        found = each("Fitting", Job.run, jobs)
        fits: dict[str, Fit] = {job.name: x for job, x in zip(jobs, found, strict=True)}
        began, genes = time.monotonic(), Genes(starting_table())
        best = min((job.name for job in jobs if not job.doubted), key=lambda name: fits[name].loss)
        most = _AS_GOOD * fits[best].movement_loss
        good = [best, *(x.name for x in jobs if x.doubted and fits[x.name].movement_loss < most)]
        unfinished = [genes.table(fits[name].genes) for name in good]
        tables = with_least_armature(each("Converting", converted, unfinished))
        failed_checks, *failures = each("Checking", _failures, tables)
        anatomy, *rest = tables
        kept: dict[str, Anatomy] = {}
        for name, table, failed in zip(good[1:], rest, failures, strict=True):
            if not failed:
                kept[name] = replace(table, name=f"{NAME}_{len(kept) + 1}")

        with TemporaryDirectory() as scratch:
            trial = write_text(Path(scratch, mjcf.name), to_mjcf(anatomy))
            followed = each("Confirming", partial(follow, anatomy, trial), UNSEEN)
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
        page = to_markdown(report, genes.start, anatomy, list(kept.values()))
        with together():
            files = [
                save_anatomy(anatomy, toml),
                build(anatomy, osim),
                write_text(mjcf, to_mjcf(anatomy)),
            ]
            files += [
                save_anatomy(x, folder / f"{x.name}.toml", base=anatomy) for x in kept.values()
            ]
            files += [write_json(report_json, report), write_text(report_md, page)]
        _retire_other_fits(folder, len(kept))
    return Physiology(anatomy, list(kept.values()), report, files)


def _retire_other_fits(folder: Path, kept: int) -> None:
    """Tables that are numbered on from the `kept` ones would be read as more fits of this leg."""
    for number in count(kept + 1):
        if not (path := folder / f"{NAME}_{number}.toml").is_file():
            return
        path.replace(path.with_name(f"{path.name}.{digest(path)[:8]}.kept"))


def _failures(table: Anatomy) -> list[str]:
    checked = check_model(table, CLEAN_SPLITS + GROOMING_SPLITS)
    return [f"{x.subject}: {x.check}" for x in checked.failures]
