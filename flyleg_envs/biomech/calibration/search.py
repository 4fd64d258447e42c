"""NSGA-II at one joint, a generation at a time, with its population kept in a file."""

import hashlib
import json
import re
from dataclasses import dataclass, replace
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

from flyleg_envs.biomech.calibration.genes import Genome
from flyleg_envs.biomech.calibration.replays import LOST, engine_for, errors, replay_in_opensim
from flyleg_envs.files.provenance import is_foreign, record
from flyleg_envs.files.stamped import read_stamped, write_stamped
from flyleg_envs.motion.clip import Clip
from flyleg_envs.progress import progress
from flyleg_envs.statics.demand import replay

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


@dataclass(frozen=True, eq=False)
class Search:
    """It goes on from the file at `path`, and where it stopped makes no difference."""

    genome: Genome
    clips: tuple[Clip, ...]  # an objective each
    population: int
    seed: int
    engine: str
    generations: int
    path: Path

    def stamp(self, version: int = FORMAT) -> str:
        digest = hashlib.sha256(re.sub(_UNSET, "", repr(self.genome.anatomy)).encode())
        settings = self.genome.name, self.population, self.seed, self.engine == "opensim"
        digest.update(json.dumps(settings).encode())
        for clip in self.clips:
            digest.update(clip.qpos.round(9).tobytes())
        return f"{version} {digest.hexdigest()}"

    def evaluate(self, genes: np.ndarray, workers: int) -> np.ndarray:
        """Each candidate's error on each clip, as the mean over the joint's angles.

        One that breaks a declared action is worse than any that does not, whatever it replays.
        """
        parts = np.array_split(genes, min(workers, len(genes)))
        return np.vstack(Parallel(workers)(map(delayed(self._evaluate), parts)))

    def _evaluate(self, genes: np.ndarray) -> np.ndarray:
        genome = self.genome
        candidates, own = list(map(genome.express, genes)), list(genome.joints)
        in_opensim = self.engine == "opensim"
        engine = engine_for(candidates, genome.anatomy, "auto" if in_opensim else self.engine)
        wrong = sum(genome.action_errors(engine, self.clips).values(), np.zeros(len(genes)))
        found = []
        for clip in self.clips:
            if in_opensim:
                angles = np.array([replay_in_opensim(x, clip, own) for x in candidates])
            else:
                angles = replay(engine, clip, own, genome.muscles)
            found.append(errors(angles[..., own], clip.qpos[:, own]).error.mean(axis=-1))
        return np.column_stack([np.where(wrong > 0, LOST + wrong, x) for x in found])

    def broken_actions(self, genes: np.ndarray) -> list[str]:
        """The muscles of one candidate that do not act as declared."""
        engine = engine_for([self.genome.express(genes)], self.genome.anatomy, "mujoco")
        return [name for name, x in self.genome.action_errors(engine, self.clips).items() if x[0]]

    def saved(self) -> Population | None:
        stamps = [self.stamp(version) for version in range(1, FORMAT + 1)]
        settings = "table, clips, population, seed or simulator"
        return read_stamped(self.path, Population, stamps, settings)

    def share_done(self) -> float:
        population = self.saved()
        return min(len(population.history) / self.generations, 1) if population else 0

    def evolve(self, workers: int, show: bool = True) -> Population:
        population = self.saved()
        if population and is_foreign(self.path):  # a job wrote it, and its stamp vouches for it
            record(self.path, self.path)
        with progress(f"Calibrating the {self.genome.name}", self.generations, show) as update:
            while not population or len(population.history) < self.generations:
                population = self._next(population, workers)
                write_stamped(self.path, population)
                best = np.round(population.history[-1], 3).tolist()
                update(len(population.history), f"errors {best}")
        return population

    def _next(self, old: Population | None, workers: int) -> Population:
        began, start = monotonic(), self.genome.start()
        generation = len(old.history) if old else 0
        rng = np.random.default_rng([self.seed, self.genome.joints[0], generation])
        if old is None:
            others = LatinHypercube(len(start), seed=rng).random(self.population - 1)
            genes = np.vstack([start, others])
            found = self.evaluate(genes, workers)
            new = Population(genes, found, start=found[0], history=found[:0], seconds=0.0)
        else:
            if old.stamp != self.stamp():  # parents and children must compete on one scale
                found = self.evaluate(np.vstack([start, old.genes]), workers)
                old = replace(old, start=found[0], errors=found[1:])
            new = self._bred(old, int(rng.integers(2**31)), workers)
        history = np.vstack([new.history, new.errors[new.chosen()]])
        seconds = new.seconds + monotonic() - began
        return replace(new, history=history, seconds=seconds, stamp=self.stamp())

    def _bred(self, old: Population, seed: int, workers: int) -> Population:
        """One generation of NSGA-II. Its steps are wider than pymoo's, which suit hundreds."""
        operators = {"crossover": SBX(eta=2, prob=1.0), "mutation": PM(eta=10)}
        algorithm = NSGA2(len(old.genes), old.genes, eliminate_duplicates=False, **operators)
        problem = Problem(n_var=old.genes.shape[1], n_obj=len(old.start), xl=0.0, xu=1.0)
        algorithm.setup(problem, seed=seed, termination=NoTermination())
        algorithm.tell(algorithm.ask().set("F", old.errors))
        children = algorithm.ask()
        algorithm.tell(children.set("F", self.evaluate(children.get("X"), workers)))
        return replace(old, genes=algorithm.pop.get("X"), errors=algorithm.pop.get("F"))
