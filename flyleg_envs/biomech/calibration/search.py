"""NSGA-II at one joint, a generation at a time, with its population kept in a file."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Annotated

import numpy as np
from joblib import Parallel, delayed
from msgspec import Meta
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.core.termination import NoTermination
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting
from scipy.stats.qmc import LatinHypercube

from flyleg_envs.biomech.calibration.actions import action_errors
from flyleg_envs.biomech.calibration.errors import LOST, errors
from flyleg_envs.biomech.calibration.genes import Genome
from flyleg_envs.biomech.calibration.replays import engine_for, replay_in_opensim, replay_on_engine
from flyleg_envs.files.provenance import is_foreign, record
from flyleg_envs.files.stamped import read_stamped, write_stamped
from flyleg_envs.jobs import Job
from flyleg_envs.motion.clip import Clip
from flyleg_envs.progress import progress

PopulationSize = Annotated[int, Meta(ge=4, description="a whole number of at least 4")]

FORMAT = 2  # format 1 has errors from a static optimisation that was solved between the frames
GOOD_WITHIN = 0.05  # of the starting error
# Keys that a table could not have when format 1 stamped its searches.
_UNSET = (
    r", armature=None, damping=None, stiffness=None|, action=\(\)"
    r"|, limit_time=None|, relaxed_imports=False|, integrator='euler', floor=None"
    r"|, parent=None, free=False, contacts=\(\)|, moment_arms=None, default_length=None"
    r"|, muscle=None"
)


@dataclass(frozen=True, eq=False)
class Search:
    genome: Genome
    clips: tuple[Clip, ...]  # an objective each
    population: int
    seed: int
    engine: str

    def stamp(self, version: int = FORMAT) -> str:
        digest = hashlib.sha256(re.sub(_UNSET, "", repr(self.genome.anatomy)).encode())
        settings = self.genome.name, self.population, self.seed, self.engine == "opensim"
        digest.update(json.dumps(settings).encode())
        for clip in self.clips:
            digest.update(clip.qpos.round(9).tobytes())
        return f"{version} {digest.hexdigest()}"

    def evaluate(self, genes: np.ndarray) -> np.ndarray:
        """Each candidate's error on each clip, as the mean over the joint's angles.

        One that breaks a declared action is worse than any that does not, whatever it replays.
        """
        genome = self.genome
        candidates, own = list(map(genome.express, genes)), list(genome.joints)
        in_opensim = self.engine == "opensim"
        engine = engine_for(candidates, genome.anatomy, "auto" if in_opensim else self.engine)
        wrong = sum(action_errors(engine, genome, self.clips).values(), np.zeros(len(genes)))
        found = []
        for clip in self.clips:
            if in_opensim:
                angles = np.array([replay_in_opensim(x, clip, own) for x in candidates])
            else:
                angles = replay_on_engine(engine, clip, own, genome.muscles)
            found.append(errors(angles[..., own], clip.qpos[:, own]).error.mean(axis=-1))
        return np.column_stack([np.where(wrong > 0, LOST + wrong, x) for x in found])

    def broken_actions(self, genes: np.ndarray) -> list[str]:
        """The muscles of one candidate that do not act as declared."""
        engine = engine_for([self.genome.express(genes)], self.genome.anatomy, "mujoco")
        return [name for name, x in action_errors(engine, self.genome, self.clips).items() if x[0]]


@dataclass(frozen=True, eq=False)
class Population:
    genes: np.ndarray  # (individuals, genes)
    errors: np.ndarray  # (individuals, clips)
    start: np.ndarray  # the starting model's errors
    history: np.ndarray  # (generations, clips): the errors of the one that would be chosen
    seconds: float
    stamp: str = ""  # of the search that found the errors

    def front(self) -> np.ndarray:
        return NonDominatedSorting().do(self.errors, only_non_dominated_front=True)

    def kept(self) -> np.ndarray:
        """The members of the front that are good at every clip, the best first.

        Errors count as shares of the starting model's. A member is good if its worst share is near
        the least that any has, and the best has the least sum.
        """
        front = self.front()
        shares = self.errors[front] / np.maximum(self.start, 1e-12)
        good = shares.max(axis=1) <= shares.max(axis=1).min() + GOOD_WITHIN
        return front[good][np.argsort(shares[good].sum(axis=1), kind="stable")]

    def chosen(self) -> int:
        return int(self.kept()[0])


@dataclass(frozen=True)
class Work:
    """A search, the generations that it is to have, and its file."""

    search: Search
    generations: int
    path: Path

    def job(self, log: Path) -> Job:
        work = partial(evolve, self.search, self.generations, self.path, show=True)
        return Job(work, self.share_done, log)

    def share_done(self) -> float:
        population = read_population(self.search, self.path)
        return 0 if population is None else min(len(population.history) / self.generations, 1)


def evolve(search: Search, generations: int, path: Path, workers: int, show: bool) -> Population:
    """Go on from the file at `path`, if there is one. Where it stopped makes no difference."""
    population = read_population(search, path)
    done = 0 if population is None else len(population.history)
    if population is not None and is_foreign(path):  # a job wrote it, and its stamp vouches for it
        record(path, path)
    label = f"Calibrating the {search.genome.name}"
    with progress(label, generations, show) as update, Parallel(workers) as parallel:

        def evaluate(genes: np.ndarray) -> np.ndarray:
            parts = np.array_split(genes, min(workers, len(genes)))
            return np.vstack(parallel(delayed(search.evaluate)(part) for part in parts))

        for generation in range(done, generations):
            population = _next(search, population, evaluate)
            write_stamped(path, population)
            update(generation + 1, f"errors {np.round(population.history[-1], 3).tolist()}")
    assert population is not None
    return population


def read_population(search: Search, path: Path) -> Population | None:
    stamps = [search.stamp(version) for version in range(1, FORMAT + 1)]
    return read_stamped(path, Population, stamps, "table, clips, population, seed or simulator")


def _nsga2(problem: Problem, first: np.ndarray, rng: np.random.Generator) -> NSGA2:
    """To `ask` and `tell`. Its steps are wider than pymoo's, which suit hundreds of generations."""
    operators = {"crossover": SBX(eta=2, prob=1.0), "mutation": PM(eta=10)}
    algorithm = NSGA2(len(first), first, eliminate_duplicates=False, **operators)
    return algorithm.setup(problem, seed=int(rng.integers(2**31)), termination=NoTermination())


def _next(
    search: Search, old: Population | None, evaluate: Callable[[np.ndarray], np.ndarray]
) -> Population:
    began = monotonic()
    start, clips = search.genome.start(), len(search.clips)
    generation = 0 if old is None else len(old.history)
    rng = np.random.default_rng([search.seed, search.genome.joints[0], generation])
    if old is None:
        others = LatinHypercube(len(start), seed=rng).random(search.population - 1)
        genes = np.vstack([start, others])
        found = evaluate(genes)
        new = Population(genes, found, start=found[0], history=np.empty((0, clips)), seconds=0.0)
    else:
        if old.stamp != search.stamp():  # parents and children must compete on one scale
            found = evaluate(np.vstack([start, old.genes]))
            old = replace(old, start=found[0], errors=found[1:])
        algorithm = _nsga2(Problem(n_var=len(start), n_obj=clips, xl=0.0, xu=1.0), old.genes, rng)
        algorithm.tell(algorithm.ask().set("F", old.errors))
        children = algorithm.ask()
        algorithm.tell(children.set("F", evaluate(children.get("X"))))
        genes, found = algorithm.pop.get("X", "F")
        new = replace(old, genes=genes, errors=found)
    history = np.vstack([new.history, found[new.chosen()]])
    seconds = new.seconds + monotonic() - began
    return replace(new, history=history, seconds=seconds, stamp=search.stamp())
