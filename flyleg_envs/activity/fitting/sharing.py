"""Share pieces among this machine's cores, or among SLURM jobs."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from flyleg_envs.activity.fitting.pieces import Piece
from flyleg_envs.engines import cores
from flyleg_envs.jobs import Job, refuse_failures, run_jobs
from flyleg_envs.progress import progress
from flyleg_envs.values import Count, as_declared, declared

_JOBS = 50


@declared
def solve_all(
    pieces: Sequence[Piece],
    folder: Path,
    workers: Count | None,
    slurm: Mapping[str, Any] | None,
    show: bool,
) -> None:
    """Solve those that the folder lacks."""
    if not (due := _unsolved(pieces, folder)):
        return
    folder.mkdir(parents=True, exist_ok=True)
    if slurm is None:
        _on_cores(due, folder, show, workers or cores())
        return
    number = min(as_declared("jobs", slurm.get("jobs", _JOBS), Count), len(due))
    jobs = {}
    for k in range(number):
        own, log = due[k::number], folder / "jobs" / f"{k}.log"
        work = partial(_on_cores, own, folder, True)
        jobs[str(k)] = Job(work, partial(_solved, own, folder), log)
    refuse_failures(run_jobs(jobs, folder / "jobs", slurm, workers, show))


def discard(pieces: Sequence[Piece], folder: Path) -> None:
    """And their folder, unless it holds the pieces of another command."""
    for piece in pieces:
        piece.path(folder).unlink(missing_ok=True)
    if not any(folder.glob("[!.]*.npz")):
        shutil.rmtree(folder / "jobs", ignore_errors=True)
        for leftover in folder.glob(".*.npz"):  # of a process that was killed as it wrote
            leftover.unlink()
        with suppress(OSError):
            folder.rmdir()


def _unsolved(pieces: Sequence[Piece], folder: Path) -> list[Piece]:
    return [piece for piece in pieces if not piece.path(folder).is_file()]


def _solved(pieces: Sequence[Piece], folder: Path) -> float:
    return 1 - len(_unsolved(pieces, folder)) / len(pieces)


def _on_cores(pieces: Sequence[Piece], folder: Path, show: bool, workers: int) -> None:
    pieces, each = _unsolved(pieces, folder), 1 + pieces[0].repeats
    with progress("Fitting the muscles", len(pieces) * each, show) as update:
        if min(workers, len(pieces)) <= 1:
            done = count(1)
            for piece in pieces:
                piece.solve(folder, lambda: update(next(done)))
            return
        from joblib import Parallel, delayed

        parallel = Parallel(min(workers, len(pieces)), return_as="generator_unordered")
        for solved, _ in enumerate(parallel(delayed(x.solve)(folder) for x in pieces), start=1):
            update(solved * each)
