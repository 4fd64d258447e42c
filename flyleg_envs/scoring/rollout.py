"""Whole episodes under a policy, and the figures that they give."""

import itertools
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from flyleg_envs.engines import make_engine
from flyleg_envs.progress import progress
from flyleg_envs.scoring.inputs import made_on
from flyleg_envs.scoring.network import Network
from flyleg_envs.scoring.policies import Policy, Replay, match_range
from flyleg_envs.task.base import Episode, Leg, Scene
from flyleg_envs.task.episodes import Episodes
from flyleg_envs.task.setup import Setup
from flyleg_envs.task.stages import leg_of
from flyleg_envs.values import Count, as_declared

TEST_SEEDS = tuple(range(20))
VALIDATION_SEEDS = tuple(range(1000, 1024))  # for choosing checkpoints and settings
TRACKING_FIGURES = (
    "reward_xpos",
    "reward_qpos",
    "reward_qvel",
    "joint_rmse_deg",
    "landmark_error_um",
)
_QUICK_STEPS, _QUICK_EPISODES = 1000, 100  # more of either show their progress
_Row = dict[str, np.ndarray]


@dataclass(frozen=True)
class Score:
    """How well a policy did, as `evaluate` returns it. Each figure is over all scored steps.

    Every task has these:

    - `score`: the mean reward per step, which `float()` also gives.
    - `effort`: the mean squared activation of the muscles, from 0 to 1.
    - `standard_error`: that of the score over episodes, if the task is scored on more than 20.
    - `failure_rate`: the share of episodes that ended early, if the task `counts_failures`. Their
      missing steps earn 0 in `score`, and are left out of the other figures.

    The tracking tasks add these, which are `None` for a task that has no such figure:

    - `reward_xpos`, `reward_qpos`, `reward_qvel`: the mean reward terms for the landmarks'
      positions, the joint angles and the joint velocities.
    - `joint_rmse_deg`: the root mean square error of the joint angles, in degrees.
    - `landmark_error_um`: the landmarks' mean distance from the clip's, in µm.

    Any other task has an attribute `reward_NAME` for each of its reward terms, and one for each of
    its own measures. `of_task` holds a task's figures by name, and `figures()` gives them all.
    """

    score: float
    effort: float
    standard_error: float | None = None
    of_task: Mapping[str, float] = field(default_factory=dict, hash=False)
    failure_rate: float | None = None

    def figures(self) -> dict[str, float]:
        """Every figure that the task has, by name."""
        optional = {"standard_error": self.standard_error, "failure_rate": self.failure_rate}
        given = {name: x for name, x in optional.items() if x is not None}
        return {"score": self.score, **given, **self.of_task, "effort": self.effort}

    def __getattr__(self, name: str) -> Any:
        own = vars(self).get("of_task", {})  # absent while it is being unpickled
        if name not in own and name not in TRACKING_FIGURES:
            raise AttributeError(f"The score has no {name!r}. `figures()` gives those that it has.")
        return own.get(name)

    def __float__(self) -> float:
        return self.score


@dataclass(frozen=True, eq=False)
class Rollout:
    """All that happened in some episodes under one policy.

    Each array is `(episodes, steps, ...)`, from after the first step on.
    """

    setup: Setup
    trials: np.ndarray  # (episodes,): which of the task's trials each was
    failed: np.ndarray  # (episodes,): whether each was terminated
    played: np.ndarray  # false after an episode's end, where the other arrays mean nothing
    actions: np.ndarray
    reward: np.ndarray
    terms: dict[str, np.ndarray]
    leg: Leg
    memory: Episode
    env_id: str = ""  # where it was played, if it has one
    arguments: dict[str, Any] = field(default_factory=dict)  # and with which other arguments

    @property
    def task(self) -> Any:
        return self.setup.task

    @property
    def _lengths(self) -> np.ndarray:
        return _scored_steps(self.setup, self.played.sum(axis=1))

    @property
    def shown(self) -> int:
        """The episode for a report: the first, or of a free body the one of median travel."""
        if not self.setup.limb.is_free:
            return 0
        places, last = self.leg.qpos[..., :2], self.played.sum(axis=1) - 1
        travel = np.linalg.norm(places[np.arange(len(last)), last] - places[:, 0], axis=1)
        return int(np.argsort(travel, kind="stable")[len(travel) // 2])

    def steps(self, episode: int | None = None) -> tuple[Leg, Episode]:
        """The steps that were played, of one episode or of all, along one axis."""
        at = self.played if episode is None else (episode, self.played[episode])
        whole = episode is None and self.played.all()  # and then nothing need be copied

        def played(values: np.ndarray) -> np.ndarray:
            return values.reshape(self.played.size, *values.shape[2:]) if whole else values[at]

        return _mapped(played, self.leg), _mapped(played, self.memory)

    def scenes(self, episode: int) -> list[Scene]:
        """What is drawn beside the leg, at each step of an episode."""
        steps = np.flatnonzero(self.played[episode])
        return [self.task.scene(_mapped(itemgetter((episode, x)), self.memory)) for x in steps]

    def replay(self, model_access: bool = False) -> Replay:
        """The actions that were chosen, as a policy that repeats them on the same id."""
        others = {name: x for name, x in self.arguments.items() if name != "extra_obs"}
        origin = made_on(self.env_id, others)
        chosen = self.actions[:, :: self.setup.frame_skip]
        observed = getattr(self.task, "extra_obs", ())
        return Replay(chosen, extra_obs=observed, model_access=model_access, **origin)

    def episode_scores(self) -> np.ndarray:
        """The mean reward of each episode."""
        return self.reward.sum(axis=1, where=self.played) / self._lengths

    def standard_error(self) -> float:
        """Of the score, over two or more episodes. Each counts by its length, as in the score."""
        scores, weights = self.episode_scores(), self._lengths
        deviations = (scores - np.average(scores, weights=weights)) * weights / weights.mean()
        return float(deviations.std(ddof=1) / np.sqrt(len(scores)))

    def score(self) -> Score:
        leg, memory = self.steps()
        terms = {name: x[self.played].mean() for name, x in self.terms.items()}
        own = self.task.measure(leg, memory)
        if taken := own.keys() & {*terms, "score", "standard_error", "failure_rate", "effort"}:
            raise ValueError(f"Every score has a {taken.pop()!r}. Rename that one in `measure`.")
        has_error = self.task.scored_episodes > len(TEST_SEEDS) and len(self.played) > 1
        return Score(
            score=float(self.reward[self.played].sum() / self._lengths.sum()),
            effort=float(np.mean(leg.act**2)),
            standard_error=self.standard_error() if has_error else None,
            of_task={name: float(x) for name, x in (terms | own).items()},
            failure_rate=float(self.failed.mean()) if self.task.counts_failures else None,
        )


class Player:
    """Plays a task's trials in turn, as often as it is asked to.

    There is an episode for each seed. If there are more trials, the seeds are used again. An
    episode that diverges is an error or, if `forgiving`, earns nothing more and gives a warning.
    Only a task that `counts_failures` terminates. With `threads=None` it uses every core.

    An action lasts `frame_skip` control steps, which is the setup's, or if that has none the
    policy's own. Every control step is scored and kept, and `max_episode_steps` counts them.
    """

    def __init__(
        self,
        setup: Setup,
        seeds: Sequence[int] = TEST_SEEDS,
        engine: str = "mujoco",
        forgiving: bool = False,
        threads: int | None = 1,
    ) -> None:
        self._forgiving, self._threads = forgiving, threads
        self._setup = replace(setup, early_termination=setup.task.counts_failures)
        self._engine = engine
        self.frame_skip = setup.frame_skip if setup.frame_skip > 1 else None
        self._options = setup.task.trials()
        if len({frozenset(options) for options in self._options}) != 1:
            raise ValueError("A task needs one or more `trials` that all name the same options.")
        count = max(len(seeds), len(self._options))
        self.seeds = list(itertools.islice(itertools.cycle(seeds), count))
        self._episodes: Any = None  # made for the first policy, and kept for others like it

    def __call__(self, policy: Policy, show_progress: bool = False) -> Rollout:
        count, steps = len(self.seeds), self._setup.task.steps
        groups: dict[str, list[np.ndarray]] = defaultdict(list)
        shown = show_progress or steps > _QUICK_STEPS or count > _QUICK_EPISODES
        with progress("Playing", steps * count, shown) as update:
            for done, batch in enumerate(self._batches(policy, self.seeds, range(count))):
                rows = defaultdict(list)
                for step, row in enumerate(batch, start=1):
                    for name, x in (row | _state(self._episodes)).items():
                        rows[name].append(x.copy())
                    update((done * steps + step) * len(row["played"]))
                for name in list(rows):  # one at a time, so that few are in memory twice
                    groups[name].append(np.stack(rows.pop(name), axis=1))
        arrays = {name: _joined(groups.pop(name), name == "played") for name in list(groups)}
        return Rollout(
            self._setup,
            trials=np.arange(count) % len(self._options),
            played=arrays["played"],
            failed=np.any(arrays["failed"] & arrays["played"], axis=1),
            actions=arrays["actions"],
            reward=arrays["reward"],
            terms={name: arrays[name] for name in self._episodes.outcome.terms},
            leg=Leg(**{x.name: arrays[f"leg.{x.name}"] for x in fields(Leg)}),
            memory=Episode(**{name: arrays[f"episode.{name}"] for name in self._episodes.memory}),
        )

    def episode_scores(
        self, policy: Policy, seeds: Sequence[int], places: Sequence[int]
    ) -> np.ndarray:
        """The mean reward of an episode from each of these seeds. Nothing else is kept.

        Each takes the trial of the scored episode at its place. They are played in batches as large
        as this player's own, so that one environment serves for any number.
        """
        earned, steps = self._returns(policy, seeds, places)
        return earned / steps

    def score(self, policy: Policy) -> float:
        """The score of its episodes, of which nothing is kept."""
        earned, steps = self._returns(policy, self.seeds, range(len(self.seeds)))
        return float(earned.sum() / steps.sum())

    def _returns(self, policy: Policy, seeds: Sequence[int], places: Sequence[int]) -> np.ndarray:
        """(2, episodes): what each earned, and the steps that it is scored over."""
        found = []
        for batch in self._batches(policy, seeds, places):
            earned = steps = np.zeros(self._episodes.engine.size)
            for row in batch:
                earned = earned + np.where(row["played"], row["reward"], 0.0)
                steps = steps + row["played"]
            found.append([earned, _scored_steps(self._setup, steps)])
        return np.hstack(found)[:, : len(seeds)]

    def _batches(
        self, policy: Policy, seeds: Sequence[int], places: Sequence[int]
    ) -> Iterator[Iterator[_Row]]:
        """The steps of each batch of episodes. The last is filled up with the first episodes."""
        size = len(self.seeds) if getattr(policy, "batched", False) else 1
        if self._episodes is None or self._episodes.engine.size != size:
            physics = make_engine(self._setup.limb.model, size, self._engine, self._threads)
            self._episodes = Episodes(replace(self._setup, frame_skip=1), physics)
        for first in range(0, len(seeds), size):
            which = [x % len(seeds) for x in range(first, first + size)]
            options = [self._options[places[x] % len(self._options)] for x in which]
            yield self._play(policy, [seeds[x] for x in which], options)

    def _play(self, policy: Any, seeds: list[int], options: list[Any]) -> Iterator[_Row]:
        """Yields what was done and earned, after each step."""
        episodes, setup = self._episodes, self._setup
        outcome = episodes.outcome
        match_range(policy, setup.curve)
        episodes.seed(seeds)
        by_name = {name: [trial[name] for trial in options] for name in options[0]}
        observation = episodes.start(options=by_name)
        skip = self.frame_skip or own_frame_skip(policy).get("frame_skip", 1)
        if isinstance(policy, Network):
            policy.reset(episodes.memory["frame"] / skip)
        elif hasattr(policy, "reset"):
            policy.reset()
        playing, sound = np.ones((2, len(options)), dtype=bool)
        decides = itertools.cycle(step == 0 for step in range(skip))
        while playing.any():
            if (decided := next(decides)) and getattr(policy, "batched", False):
                actions = episodes.checked(policy(observation), len(options))
            elif decided:
                actions = episodes.checked(policy(observation[0]))
            observation = episodes.step(actions)
            if (diverged := outcome.diverged & playing & sound).any():
                if not self._forgiving:
                    raise episodes.divergence(diverged.argmax())
                warnings.warn("A scored episode diverged, and earned nothing more.", stacklevel=1)
                sound = sound & ~diverged
            failed = outcome.terminated & setup.early_termination
            row = {"played": playing, "failed": failed, "actions": actions.clip(setup.curve.low, 1)}
            earned = {"reward": outcome.reward, **outcome.terms}
            yield row | {name: x * sound for name, x in earned.items()}
            playing = playing & ~(outcome.truncated | failed)


def own_frame_skip(policy: object) -> dict[str, int]:
    """The argument `frame_skip`, if a saved policy or a model was trained with it."""
    own = getattr(policy, "arguments", None)
    if not isinstance(own, dict) or "frame_skip" not in own:
        return {}
    return {"frame_skip": as_declared("The policy's frame_skip", own["frame_skip"], Count)}


def _scored_steps(setup: Setup, played: np.ndarray) -> np.ndarray:
    """What each episode's return is divided by, given how many steps it played."""
    whole = min(setup.max_episode_steps or setup.task.steps, setup.task.steps)
    return np.full_like(played, whole) if setup.task.counts_failures else played


def _mapped(function: Callable[[np.ndarray], Any], record: Any) -> Any:
    """A `Leg` or an `Episode`, with that function of each of its arrays."""
    return type(record)(**{name: function(x) for name, x in vars(record).items()})


def _state(episodes: Episodes) -> _Row:
    # A whole animal's state is large, and single precision is enough to measure and draw it.
    take = partial(np.asarray, dtype=np.float32 if episodes.setup.limb.is_free else None)
    leg = {f"leg.{name}": x for name, x in vars(leg_of(episodes.engine, take)).items()}
    return leg | {f"episode.{name}": x for name, x in episodes.memory.items()}


def _joined(groups: list[np.ndarray], with_zeros: bool) -> np.ndarray:
    """Arrays (episodes, steps, ...) as one. The shorter repeat their last step, or get zeros."""
    if len(groups) == 1:
        return groups[0]
    longest, padded = max(x.shape[1] for x in groups), []
    for x in groups:
        widths = [(0, 0), (0, longest - x.shape[1]), *[(0, 0)] * (x.ndim - 2)]
        padded.append(np.pad(x, widths) if with_zeros else np.pad(x, widths, "edge"))
    return np.concatenate(padded)
