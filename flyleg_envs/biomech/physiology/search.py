"""One fit: NSGA-II finds each joint a geometry that meets the checks, and gradients refine it."""

from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path
from time import monotonic

import numpy as np
from pymoo.core.problem import Problem

from flyleg_envs.biomech.calibration.search import nsga2
from flyleg_envs.biomech.physiology.demands import Demands
from flyleg_envs.biomech.physiology.genes import Genes
from flyleg_envs.biomech.physiology.movements import MOST_EXCITATION, WEIGHTS, Movements
from flyleg_envs.biomech.physiology.recordings import KINDS, Recordings
from flyleg_envs.biomech.physiology.start import starting_table
from flyleg_envs.biomech.stamped import read_stamped, write_stamped

FORMAT = 1  # of a build's folder
# The loss is the weighted sum of the shortfalls, the movements' errors and the charges.
_ERROR_WEIGHTS = np.array(list(WEIGHTS.values()))
_CHARGE_WEIGHT = 0.4
_DOUBT = 0.5  # the standard deviation, in genes, of a random leg about the scans
_SEARCH_POSES = 256
_WARM_UP = 20  # iterations


@dataclass(frozen=True, eq=False)
class Fit:
    genes: np.ndarray
    # Of the shortfalls and the charges alone: at the scans, after NSGA-II, and after gradients.
    losses: np.ndarray
    errors: np.ndarray  # (`KINDS`, `WEIGHTS`), as RMS values
    seconds: float  # that it took
    stamp: str

    @property
    def movement_loss(self) -> float:
        return float(np.mean(self.errors**2 @ _ERROR_WEIGHTS))

    @property
    def loss(self) -> float:
        return self.movement_loss + float(self.losses[-1])


@dataclass(frozen=True)
class Job:
    """One fit of a build. A file keeps it once it is finished."""

    seed: int
    doubted: bool  # whether it is charged for leaving a random leg near the scans, or the scans
    number: int
    population: int
    generations: int
    iterations: int

    @property
    def name(self) -> str:
        return f"{'other' if self.doubted else 'start'}-{self.number}"

    @property
    def stamp(self) -> str:
        return str((FORMAT, *map(int, astuple(self))))

    def read(self, folder: Path) -> Fit | None:
        settings = "seed, population, generations or iterations"
        return read_stamped(folder / f"{self.name}.npz", Fit, [self.stamp], settings)

    def run(self, folder: Path) -> Fit:
        """The fit that the folder has, or else a new one, which is saved."""
        if (found := self.read(folder)) is None:
            found = _fit(self)
            write_stamped(folder / f"{self.name}.npz", found)
        return found


def _fit(job: Job) -> Fit:
    began = monotonic()
    genes, recordings, demands, _ = compiled()
    rng = np.random.default_rng([job.seed, job.doubted, job.number])
    prior = rng.normal(0.0, _DOUBT * job.doubted, genes.size).clip(genes.low, genes.high)
    searched = _evolve(genes, recordings, prior, job, rng)
    found, squares = _descend(searched, prior, job.iterations)
    losses = [
        demands(x).sum() + _CHARGE_WEIGHT * genes.charge(x - prior)[0].sum()
        for x in (prior, searched, found)
    ]
    by_kind = [squares[recordings.kinds == kind].mean(axis=0) for kind in range(len(KINDS))]
    return Fit(found, np.array(losses), np.sqrt(by_kind), monotonic() - began, job.stamp)


@cache
def compiled() -> tuple[Genes, Recordings, Demands, Movements]:
    """Once in each process."""
    genes = Genes(starting_table())
    given = Recordings.of_training(genes.start)
    demands = Demands(genes, given.poses, given.pose_loads)
    return genes, given, demands, Movements(genes, given.clips, given.loads)


def _evolve(
    genes: Genes, given: Recordings, prior: np.ndarray, job: Job, rng: np.random.Generator
) -> np.ndarray:
    """A search for each joint, of shortfalls against charges. One pass scores all three."""
    size, low, high = job.population, genes.low, genes.high
    demands = Demands(genes, given.poses[:_SEARCH_POSES], given.pose_loads[:_SEARCH_POSES], size)
    candidates = rng.normal(prior, np.linspace(0, 2, size)[:, None]).clip(low, high)
    parts = [np.isin(genes.muscle, joint.muscles) for joint in genes.joints]
    searches = [
        nsga2(Problem(own.sum(), 2, xl=low[own], xu=high[own]), candidates[:, own], rng)
        for own in parts
    ]
    best = prior.copy()
    for _ in range(job.generations):
        children = [search.ask() for search in searches]
        for own, asked in zip(parts, children, strict=True):
            candidates[:, own] = asked.get("X")
        shortfalls = demands(candidates)
        charges = _CHARGE_WEIGHT * genes.charge(candidates - prior)[0]
        for k, (search, own) in enumerate(zip(searches, parts, strict=True)):
            objectives = np.column_stack([shortfalls[:, k], charges[:, own].sum(axis=1)])
            search.tell(children[k].set("F", objectives))
            best[own] = search.pop.get("X")[search.pop.get("F").sum(axis=1).argmin()]
    return best


def _descend(
    first: np.ndarray, prior: np.ndarray, iterations: int
) -> tuple[np.ndarray, np.ndarray]:
    """By Adam, on the genes and all movements at once. Returns the genes and the last errors."""
    genes, _, demands, movements = compiled()
    angle_shape, excitation_shape = movements.shapes
    values = first.copy()
    changes = np.zeros(angle_shape, "float32")
    excitations = np.full(excitation_shape, 0.05, "float32")
    optimisers = (
        _Adam(values, 0.03, genes.low, genes.high),
        _Adam(changes, 0.002, -np.inf, np.inf),
        _Adam(excitations, 0.01, 0.0, MOST_EXCITATION),
    )
    for step in range(1, iterations + 1):
        demands(values)
        movements(values, changes, excitations)
        by_genes, *others = movements.gradients(_ERROR_WEIGHTS / len(changes))
        by_genes += demands.gradient()
        _, of_charges = genes.charge(values - prior)
        by_genes += _CHARGE_WEIGHT * of_charges
        pace = min(step / _WARM_UP, 1) * (0.51 + 0.49 * np.cos(np.pi * step / iterations))
        for optimiser, slope in zip(optimisers, [by_genes, *others], strict=True):
            optimiser.move(slope, step, pace)
    return values, movements(values, changes, excitations)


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
