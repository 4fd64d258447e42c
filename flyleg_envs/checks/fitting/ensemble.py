"""Build the foreleg from start to finish: the fits, their checks, and the report."""

from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from msgspec.json import encode
from msgspec.structs import replace

from flyleg_envs.checks.battery import check_model
from flyleg_envs.checks.fitting.fibres import muscles_of
from flyleg_envs.checks.fitting.search import FORMAT, NAME, Fit, Job, problem
from flyleg_envs.checks.fitting.summary import ForelegReport, describe, to_markdown
from flyleg_envs.engines import cores
from flyleg_envs.files import PathLike
from flyleg_envs.files.provenance import digest, keep_if_foreign
from flyleg_envs.model.anatomy import Anatomy, load_anatomy
from flyleg_envs.model.model_folder import Builder, model_folder, write_model
from flyleg_envs.progress import each
from flyleg_envs.values import Count, Whole, declared

_TRAINING = ("clean-train", "clean-groom-train")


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
    stamp = digest(encode((skeleton.segments, skeleton.passive, skeleton.gravity)))
    with model_folder(out, NAME) as folder:
        jobs = [Job(folder / "fits", seed, k, iterations, stamp) for k in range(others + 1)]
        for job in jobs:  # before any work, so that a wrong folder wastes none
            job.read()
        scans, *_ = problem()  # the clips are downloaded once, and not by each worker
        fits: list[Fit] = run("Fitting", Job.run, jobs)
        joints = [joint.name for joint in skeleton.joints]
        tables = [replace(skeleton, muscles=muscles_of(x.genes, scans, joints)) for x in fits]
        kept: list[Anatomy] = []
        described = []
        for table, fit, failed in zip(
            tables, fits, run("Checking", _failures, tables), strict=True
        ):
            name = f"{NAME}_{len(kept)}" if kept else NAME
            is_kept = name == NAME or not failed
            described.append(describe(scans, name if is_kept else None, fit, failed))
            if is_kept:
                kept.append(replace(table, name=name))
        leg, *rest = kept
        report = ForelegReport(format=FORMAT, seed=seed, iterations=iterations, fits=described)
        files = write_model(folder, leg, report, to_markdown(report), build, rest)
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
    return [f"{x.subject}: {x.check}" for x in check_model(table, _TRAINING).failures]
