"""The mean of several tasks' normalised scores, and its interval."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from flyleg_envs.envs.registry import BENCHMARK_V0, SUITES

SCORED_SUITES = SUITES | {"leg-v0": BENCHMARK_V0[:3], "neural-v0": BENCHMARK_V0[3:]}


@dataclass(frozen=True, eq=False)
class TaskScores:
    """A method's scores on one task. Its training seeds all played the same episodes.

    `episodes` has the mean reward of each, with shape `(training seeds, episodes)`. Scores are
    normalised so that `no_excitation` becomes 0 and `reference` becomes 1. `failure_rate` is the
    share of all those episodes that failed, if the task counts failures.
    """

    episodes: np.ndarray
    no_excitation: float
    reference: float
    failure_rate: float | None = None

    @property
    def scores(self) -> np.ndarray:
        """The score of each training seed."""
        return self.episodes.mean(axis=1)

    @property
    def standard_errors(self) -> np.ndarray:
        """The standard error of each training seed's score, over its episodes."""
        return self.episodes.std(axis=1, ddof=1) / np.sqrt(self.episodes.shape[1])

    @property
    def normalised(self) -> np.ndarray:
        """The normalised score of each training seed."""
        return self.normalise(self.scores)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the mean of `normalised`."""
        return Aggregate({"": self}).interval

    def normalise(self, scores: np.ndarray) -> np.ndarray:
        """Scores on the scale where no excitation is 0 and the reference is 1."""
        return (scores - self.no_excitation) / (self.reference - self.no_excitation)


@dataclass(frozen=True, eq=False, repr=False)
class Aggregate:
    """A method's result on some tasks, as `score_benchmark` returns it.

    `tasks` has each id's scores, and `suites` an `Aggregate` for each suite. Report those suites'
    `score`, `interval` and `failure_rate`. This one's own are over all of its tasks.
    """

    tasks: Mapping[str, TaskScores]

    @property
    def score(self) -> float:
        """The mean normalised score. Each task has the same weight."""
        return float(np.mean([task.normalised.mean() for task in self.tasks.values()]))

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `score`, from the variance over training seeds and over episodes.

        It is Student's, for a sum of independent means, with Welch's degrees of freedom. A
        bootstrap's is far too narrow with the three to five training seeds that studies have.
        """
        from scipy.special import stdtrit

        tasks, half = self.tasks.values(), 0.0
        episodes: dict[int, np.ndarray | float] = defaultdict(float)
        for task in tasks:  # which share their reset seeds, and so their luck
            episodes[task.episodes.shape[1]] += task.normalise(task.episodes.mean(axis=0))
        samples = [task.normalised for task in tasks if len(task.episodes) > 1]
        samples += map(np.asarray, episodes.values())
        sizes = np.array([len(x) for x in samples])
        variances = np.array([x.var(ddof=1) for x in samples]) / sizes / len(tasks) ** 2
        if variances.any():
            freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
            half = float(stdtrit(freedom, 0.975) * np.sqrt(variances.sum()))
        return self.score - half, self.score + half

    @property
    def failure_rate(self) -> float | None:
        """The mean of the tasks' shares of failed episodes, if all have one."""
        rates = [x.failure_rate for x in self.tasks.values() if x.failure_rate is not None]
        return float(np.mean(rates)) if len(rates) == len(self.tasks) else None

    @property
    def suites(self) -> dict[str, "Aggregate"]:
        """By name, each suite that has all of its ids in `tasks`."""
        whole = {k: ids for k, ids in SCORED_SUITES.items() if self.tasks.keys() >= set(ids)}
        return {name: Aggregate({x: self.tasks[x] for x in ids}) for name, ids in whole.items()}

    @property
    def parts(self) -> dict[str, "Aggregate"]:
        """Each task alone, each suite, and then all together unless that is one of them."""
        parts = {env_id: Aggregate({env_id: x}) for env_id, x in self.tasks.items()} | self.suites
        if all(len(part.tasks) < len(self.tasks) for part in parts.values()):
            parts[f"all {len(self.tasks)} tasks"] = self
        return parts

    @property
    def covers(self) -> str:
        """Which of the sources of chance the interval takes in."""
        several = sum(len(task.episodes) > 1 for task in self.tasks.values())
        if not several:
            return "episodes only, not training seeds"
        if several < len(self.tasks):
            return f"episodes, and training seeds on only {several} of {len(self.tasks)} tasks"
        return "training seeds and episodes"

    def __str__(self) -> str:
        lines = []
        for name, part in self.parts.items():
            (low, high), failed = part.interval, part.failure_rate
            line = f"{name}: {part.score:z.3f} (95% interval {low:z.3f} to {high:z.3f})"
            lines.append(line if failed is None else f"{line}, {failed:.1%} failed")
        return "\n".join([*lines, f"The intervals cover {self.covers}."])

    __repr__ = __str__
