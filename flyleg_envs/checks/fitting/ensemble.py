"""Build the foreleg from start to finish: the fits, their checks, and the report."""

from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import TypedDict

import numpy as np
from msgspec.json import encode
from msgspec.structs import replace

from flyleg_envs import markdown
from flyleg_envs.checks.battery import check_model
from flyleg_envs.checks.fitting.movements import KINDS, TRAINING
from flyleg_envs.checks.fitting.muscles import Fibres, Scans
from flyleg_envs.checks.fitting.search import NAME, Fit, Job, problem
from flyleg_envs.engines import cores
from flyleg_envs.files import PathLike
from flyleg_envs.files.provenance import digest, keep_if_foreign
from flyleg_envs.model.anatomy import Anatomy, load_anatomy
from flyleg_envs.model.model_folder import Builder, model_folder, write_model
from flyleg_envs.progress import each
from flyleg_envs.values import Count, Whole, declared

FORMAT = 1
_COLUMNS = {
    "torque": "Peak torque, µN mm",
    "tension": "Specific tension, mN/mm²",
    "strain": "Lengths a radian",
    "length": "Default length",
    "top_speed": "Top speed, lengths/s",
}


class FitReport(TypedDict):
    table: str | None  # that it became, if it was kept
    muscles: dict[str, dict[str, float]]  # each with its peak torque and the fields of `Fibres`
    unmet_torque: dict[str, float]  # the mean in µN mm, in each kind of movement
    failed_checks: list[str]
    seconds: float  # on one core


class ForelegReport(TypedDict):
    format: int
    seed: int
    iterations: int
    fits: list[FitReport]  # the leg's own is the first


@dataclass(frozen=True, eq=False)
class FittedLeg:
    """What `fit_foreleg` made.

    - `anatomy` is the leg's table, and `others` are those of the other fits that pass the checks.
    - `report` is what `report.json` holds. Each of its `fits` lists its `failed_checks`.
    - `files` are all that were written.
    """

    anatomy: Anatomy
    others: list[Anatomy]
    report: ForelegReport
    files: list[Path]


@declared
def fit_foreleg(
    out: PathLike,
    *,
    others: Whole = 10,
    iterations: Count = 1000,
    seed: Whole = 0,
    workers: Count | None = None,
    build: Builder | None = None,
    show_progress: bool = False,
) -> FittedLeg:
    """Fit the muscles of `foreleg`, and write its table, MJCF and report to the folder `out`.

    The skeleton is the shipped leg's, and the muscles start from the scans. This takes minutes, and
    downloads the grooming clips. Called again on the same folder, it keeps the finished fits.

    - `others` more fits are each regularised towards a draw from the priors, made with `seed`.
      Those that pass the checks are kept.
    - `iterations` is the number of gradient steps in a fit.
    - `workers` is the number of processes, by default one for each core.
    - `build=biomech.build` writes the `.osim` too.
    """
    run = partial(each, workers=workers or cores(), show=show_progress)
    skeleton = load_anatomy(NAME)
    taken = digest(encode((skeleton.segments, skeleton.passive, skeleton.gravity)))
    with model_folder(out, NAME) as folder:
        jobs = []
        for k in range(others + 1):
            stamp = f"{FORMAT} {k} {seed} {iterations} {taken}"
            jobs.append(Job(folder / "fits" / f"{k}.npz", stamp, seed, k, iterations))
            jobs[k].read()  # before any work, so that a wrong folder wastes none
        scans, *_ = problem()  # the clips are downloaded once, and not by each worker
        fits: list[Fit] = run("Fitting", Job.run, jobs)
        tables = [replace(skeleton, muscles=tuple(scans.muscles(x.genes))) for x in fits]
        failures = run("Checking", _failures, tables)
        kept: list[Anatomy] = []
        report = ForelegReport(format=FORMAT, seed=seed, iterations=iterations, fits=[])
        for table, fit, failed in zip(tables, fits, failures, strict=True):
            name = None
            if not kept or not failed:
                name = f"{NAME}_{len(kept)}" if kept else NAME
                kept.append(replace(table, name=name))
            report["fits"].append(_describe(scans, name, fit, failed))
        leg, *rest = kept
        files = write_model(folder, leg, report, _page(report), build, rest)
        _retire_other_fits(folder, len(rest))
    return FittedLeg(leg, rest, report, files)


def _retire_other_fits(folder: Path, kept: int) -> None:
    """Tables that are numbered on from the `kept` ones would be read as more fits of this leg."""
    for number in count(kept + 1):
        if not (path := folder / f"{NAME}_{number}.toml").is_file():
            return
        keep_if_foreign(path)
        path.unlink()


def _failures(table: Anatomy) -> list[str]:
    return [f"{x.subject}: {x.check}" for x in check_model(table, TRAINING).failures]


def _describe(scans: Scans, kept_as: str | None, fit: Fit, failures: list[str]) -> FitReport:
    fibres = Fibres.of(fit.genes)
    figures = np.column_stack([scans.sizes * fibres.size(scans.sizes, scans.volumes)[1], *fibres])
    rows = [dict(zip(_COLUMNS, row, strict=True)) for row in figures.tolist()]
    return FitReport(
        table=kept_as,
        muscles=dict(zip(scans.names, rows, strict=True)),
        unmet_torque=dict(zip(KINDS, fit.unmet.tolist(), strict=True)),
        failed_checks=failures,
        seconds=round(fit.seconds, 1),
    )


def _page(report: ForelegReport) -> str:
    fits, muscles = report["fits"], []
    for name, own in fits[0]["muscles"].items():
        torques = [fit["muscles"][name]["torque"] for fit in fits if fit["table"]]
        spread = f"{min(torques):.1f} to {max(torques):.1f}"
        muscles.append((name, *(f"{float(f'{x:.3g}'):g}" for x in own.values()), spread))
    rows = [
        (
            fit["table"] or "Not kept",
            *(f"{x:.3f}" for x in fit["unmet_torque"].values()),
            "; ".join(fit["failed_checks"]) or "None",
        )
        for fit in fits
    ]
    header = "Muscle", *_COLUMNS.values(), "Peak torque in the kept fits"
    return (
        f"# The fit of the foreleg\n\n{markdown.table(header, muscles)}\n"
        "The mean torque that the muscles do not give in the training clips, in µN mm:\n\n"
        f"{markdown.table(('Fit', *KINDS, 'Failed checks'), rows)}"
    )
