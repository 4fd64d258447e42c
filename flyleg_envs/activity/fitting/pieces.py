"""Cut a bout into pieces of a second, fit each on its own, and join them.

So time and memory grow in step with the length, and the work can be resumed, and shared
among this machine's cores or among SLURM jobs.
"""

import shutil
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count, pairwise
from pathlib import Path
from typing import Any, TypeVar

import mujoco
import numpy as np

import flyleg_envs
from flyleg_envs.activity.fitting.collocation import Collocation, Fitted, Stretch
from flyleg_envs.activity.fitting.ground import Body, Foot
from flyleg_envs.activity.fitting.repeats import Assumptions
from flyleg_envs.engines import cores
from flyleg_envs.engines.base import fingerprint
from flyleg_envs.files import atomic
from flyleg_envs.files.provenance import digest
from flyleg_envs.jobs import Job, refuse_failures, run_jobs
from flyleg_envs.progress import each, progress
from flyleg_envs.values import Count, as_declared

_FRAMES = 500
_FADE, _EDGE = 20, 50  # frames: in which two pieces are mixed, and beyond those, which are dropped
_JOBS = 50
_REPEATED = ("activations", "excitations", "ground")  # of the others, only repeat 0's are kept

# The fields of `Fitted`, and `ground`. The last two axes have the frames, and leg after leg.
Results = dict[str, np.ndarray]
Fits = Sequence[Sequence[mujoco.MjModel]]  # for each leg
_OverTime = TypeVar("_OverTime", bound=Stretch | Foot | Body)


@dataclass(frozen=True, eq=False)
class Piece:
    fits: Fits
    repeats: int
    stretches: Sequence[Stretch]
    ground: Foot | Body
    first: int  # frame of its bout
    shares: np.ndarray  # (frames - 1,), of each of its results in the bout's

    @cached_property
    def key(self) -> str:
        """It changes with anything that the results depend on."""
        inputs = [x for own in (*self.stretches, self.ground) for x in vars(own).values()]
        arrays = (np.asarray(x).tobytes() for x in inputs)
        settings = f"{flyleg_envs.__version__} {self.repeats}".encode()
        parts = [settings, *arrays, *(fingerprint(x) for leg in self.fits for x in leg)]
        return digest(b"".join(parts))[:24]

    def path(self, folder: Path) -> Path:
        return folder / f"{self.key}.npz"

    def solve(self, folder: Path, after_each: Callable[[], object] = lambda: None) -> None:
        """Fit every repeat and save the results."""
        legs = [Collocation(x[0], own) for x, own in zip(self.fits, self.stretches, strict=True)]
        plain: list[Fitted | None] = [None] * len(legs)
        is_guided = any(np.isfinite(x.measured).any() for x in self.stretches)
        first, repeated = dict[str, np.ndarray](), defaultdict(list)
        for repeat in range(1 + self.repeats):
            givens = [Assumptions(fits, repeat, leg) for leg, fits in enumerate(self.fits)]
            ground, loads = self.ground.forces(legs, givens)
            problems = legs, givens, loads.swapaxes(0, 1)
            fitted = list(map(Collocation.fit, *problems, plain))
            if not repeat:
                plain = [*fitted]
                fitted = list(map(Collocation.fit, *problems, plain)) if is_guided else fitted
            found = {x: np.hstack([getattr(own, x) for own in fitted]) for x in Fitted._fields}
            found["ground"] = ground[1:].reshape(len(ground) - 1, -1)
            first = first or found
            for name in _REPEATED:
                repeated[name].append(found[name].astype("float32"))
            after_each()
        with atomic(self.path(folder)) as temporary:
            np.savez(temporary, allow_pickle=False, **first | repeated)


def cut(stretches: Sequence[Stretch], ground: Foot | Body, fits: Fits, repeats: int) -> list[Piece]:
    frames, reach = len(ground.chance), _FADE // 2 + _EDGE
    bounds = np.linspace(0, frames, max(round(frames / _FRAMES), 1) + 1).round().astype(int)
    pieces = []
    for start, end in pairwise(bounds.tolist()):
        first, last = max(start - reach, 0), min(end + reach, frames)
        rows = np.arange(first + 1, last)
        rising = _faded(rows - start) if start else np.ones(len(rows))
        shares = rising - _faded(rows - end) * (end < frames)
        own = [at_frames(x, slice(first, last)) for x in stretches]
        under = at_frames(ground, slice(first, last))
        pieces.append(Piece(fits, repeats, own, under, first, shares))
    return pieces


def solve_all(
    pieces: Sequence[Piece],
    folder: Path,
    workers: int | None,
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
    label, due = "Fitting the muscles", _unsolved(pieces, folder)
    if min(workers, len(due)) > 1:
        each(label, partial(Piece.solve, folder=folder), due, workers, show)
        return
    done = count(1)  # of repeats, since a lone piece may take minutes
    with progress(label, sum(1 + x.repeats for x in due), show) as update:
        for piece in due:
            piece.solve(folder, lambda: update(next(done)))


def join(pieces: Sequence[Piece], folder: Path) -> Results:
    frames, joined = pieces[-1].first + len(pieces[-1].shares), {}
    for piece in pieces:
        rows = slice(piece.first, piece.first + len(piece.shares))
        with np.load(piece.path(folder)) as saved:
            for name, own in saved.items():
                if name not in joined:
                    joined[name] = np.zeros((*own.shape[:-2], frames, own.shape[-1]), own.dtype)
                joined[name][..., rows, :] += piece.shares[:, None] * own
    return joined


def at_frames(whole: _OverTime, frames: slice | np.ndarray) -> _OverTime:
    """Each of its arrays has a row for each frame."""
    own: Any = {name: x[frames] for name, x in vars(whole).items() if isinstance(x, np.ndarray)}
    return replace(whole, **own)


def _faded(since: np.ndarray) -> np.ndarray:
    return np.clip(since / _FADE + 0.5, 0.0, 1.0)
