"""One fit: gradient descent on the muscles and on every movement's excitations at once."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from time import monotonic

import numpy as np

from flyleg_envs.checks.fitting.demands import Demands
from flyleg_envs.checks.fitting.movements import KINDS, MOST_EXCITATION, Movements, Recordings
from flyleg_envs.checks.fitting.muscles import HIGH, LOW, Scans
from flyleg_envs.files.stamped import read_stamped, write_stamped
from flyleg_envs.model.limb import load_limb

NAME = "foreleg"
_WEIGHTS = np.array([1.0, 3.0, 0.0])  # of the three terms of `Movements`
_CHARGE = 0.02  # for a gene of 1
_WARM_UP = 20  # iterations


@dataclass(frozen=True, eq=False)
class Fit:
    genes: np.ndarray
    unmet: np.ndarray  # the mean torque that the muscles do not give in each of the `KINDS`
    seconds: float  # that it took
    stamp: str


@dataclass(frozen=True)
class Job:
    """One fit of a build. The file `path` keeps it once it is finished."""

    path: Path
    stamp: str  # of all that the fit depends on
    seed: int
    number: int  # 0 is regularised towards the priors, and any other towards a draw from them
    iterations: int

    def read(self) -> Fit | None:
        return read_stamped(self.path, Fit, [self.stamp], "skeleton, seed or number of iterations")

    def run(self) -> Fit:
        """The fit that the file has, or else a new one, which is saved."""
        if (found := self.read()) is None:
            found = _descend(self)
            write_stamped(self.path, found)
        return found


@cache
def problem() -> tuple[Scans, Recordings, Demands, Movements]:
    """Once in each process."""
    limb = load_limb(NAME)
    scans, given = Scans(limb), Recordings(limb)
    default = limb.model.key("default").qpos
    return scans, given, Demands(limb, scans, given), Movements(scans, given, default)


def _descend(job: Job) -> Fit:
    began, iterations = monotonic(), job.iterations
    scans, given, demands, movements = problem()
    draw = np.random.default_rng([job.seed, job.number]).normal(size=(len(LOW), len(scans.names)))
    prior = draw if job.number else np.zeros_like(draw)
    genes, excitations = prior.clip(LOW, HIGH), np.full(movements.shape, 0.05, "float32")
    optimisers = _Adam(genes, 0.03, LOW, HIGH), _Adam(excitations, 0.01, 0.0, MOST_EXCITATION)
    for step in range(1, iterations + 1):
        movements(genes, excitations)
        by_genes, by_excitations = movements.gradients(_WEIGHTS / len(excitations))
        by_genes = by_genes + demands.gradient(genes) + 2 * _CHARGE * (genes - prior)
        pace = min(step / _WARM_UP, 1) * (0.505 + 0.495 * np.cos(np.pi * step / iterations))
        for optimiser, slope in zip(optimisers, (by_genes, by_excitations), strict=True):
            optimiser.move(slope, step, pace)
    unmet = movements(genes, excitations)[:, -1]
    by_kind = np.array([unmet[given.kinds == kind].mean() for kind in range(len(KINDS))])
    return Fit(genes, by_kind, monotonic() - began, job.stamp)


class _Adam:
    """It changes `values` in place, and keeps them within their bounds."""

    def __init__(
        self, values: np.ndarray, rate: float, low: np.ndarray | float, high: np.ndarray | float
    ) -> None:
        self._values, self._rate, self._low, self._high = values, rate, low, high
        self._mean, self._square = np.zeros_like(values), np.zeros_like(values)

    def move(self, slope: np.ndarray, step: int, pace: float) -> None:
        """`step` counts from 1, and `pace` is a factor on the rate."""
        self._mean += 0.1 * (slope - self._mean)
        self._square += 0.02 * (slope**2 - self._square)
        scale = np.sqrt(self._square / (1 - 0.98**step)) + 1e-9
        change = float(pace * self._rate / (1 - 0.9**step)) * self._mean / scale
        self._values[:] = np.clip(self._values - change, self._low, self._high)
