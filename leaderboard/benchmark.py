"""A method's score on the whole benchmark, on the scale of the project's own entries."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from flyleg_envs.envs.registry import BENCHMARK
from flyleg_envs.files import PathLike, check_figure_name, writable_file, write_csv
from flyleg_envs.leaderboard.entry import OWN_BOARD, Entry, Episodes, read_entry
from flyleg_envs.leaderboard.method import Agent, load_agents, sources_by_id
from flyleg_envs.progress import progress
from flyleg_envs.scoring.aggregate import Aggregate, TaskScores
from flyleg_envs.scoring.policies import task_name
from flyleg_envs.scoring.protocol import scored_setup, scoring_player
from flyleg_envs.scoring.rollout import Player
from flyleg_envs.values import declared

Scales = Mapping[str, tuple[float, float]]  # for each id, no excitation's score and the reference's


class MissingScaleError(ValueError):
    """The project's board lacks an entry that scores are normalised by."""


@declared
def score_benchmark(
    policies: Any,
    *,
    episodes: Episodes | None = None,
    csv: PathLike | None = None,
    figure: PathLike | None = None,
    title: str = "",
) -> Aggregate:
    """Score a method on the benchmark's six tasks, on MuJoCo, and sum it up in one figure.

    On each task the score is normalised, so that no excitation is 0 and the project's reference
    is 1. The result's `score` is the interquartile mean of these, its `interval` a 95% bootstrap
    interval, and its `tasks` the scores on each id.

    `policies` maps each id, or task such as `hold-neural`, to a policy or to a list with one for
    each training seed. A policy is what `evaluate` takes, or a leaderboard entry's folder, whose
    stated scores are used. In place of the mapping, give one of these, or a list of them:

    - a name such as `"ppo"`, which serves for all six tasks;
    - a path in which `{task}` stands for each task's name, and `*` for any text;
    - a saved policy, which goes to the id that it was trained on.

    `episodes` is how many each policy plays, by default the task's own number. The file `csv` gets
    a row for each task and training seed, and one for the aggregate. `figure` is a PNG, PDF or SVG
    file to draw them in, with `title` above it.
    """
    seeds = None if episodes is None else range(episodes)
    check_figure_name(figure)
    sources = sources_by_id(policies)
    csv, figure = (path and writable_file(path, sources) for path in (csv, figure))
    scales = read_scales()
    loaded = {env_id: load_agents(sources[env_id], env_id, episodes) for env_id in BENCHMARK}
    tasks, done = {}, 0
    with progress("Scoring", sum(map(len, loaded.values()))) as update:
        for env_id, agents in loaded.items():
            player, rows = scoring_player(scored_setup(env_id), seeds), []
            for source, agent in agents:
                done += 1
                update(done, env_id)
                rows.append(_episode_scores(agent, player, f"{source} on {env_id}"))
            tasks[env_id] = TaskScores(np.array(rows), *scales[env_id])
    aggregate = Aggregate(tasks)
    if csv:
        write_csv(csv, _csv_rows(aggregate))
    if figure:
        from flyleg_envs.plots.benchmark import save_benchmark_figure

        save_benchmark_figure(aggregate, figure, title)
    return aggregate


def aggregate_of(entries: Sequence[Entry], scales: Scales) -> Aggregate:
    """From the scores that an entry for each id states."""
    scores = {x.env_id: np.array([seed.episodes for seed in x.seeds]) for x in entries}
    return Aggregate({env_id: TaskScores(x, *scales[env_id]) for env_id, x in scores.items()})


def read_scales() -> Scales:
    return {env_id: _scale_of(env_id) for env_id in BENCHMARK}


def _scale_of(env_id: str) -> tuple[float, float]:
    folders = [OWN_BOARD / "entries" / f"{x}-{task_name(env_id)}" for x in ("zero", "reference")]
    if missing := [folder for folder in folders if not folder.is_dir()]:
        raise MissingScaleError(
            f"Scores on {env_id} are normalised by the entry {missing[0]}, which is missing. "
            "Restore it, or install flyleg-envs again."
        )
    zero, reference = (read_entry(folder).score for folder in folders)
    if reference <= zero:
        raise MissingScaleError(f"{folders[1]} is no better than no excitation. Enter another.")
    return zero, reference


def seed_rows(aggregate: Aggregate) -> list[dict[str, Any]]:
    """A row for each task and training seed."""
    return [
        {
            "task": env_id,
            "seed": seed,
            "episodes": task.episodes.shape[1],
            "score": float(task.scores[seed]),
            "standard_error": float(task.standard_errors[seed]),
            "no_excitation": task.no_excitation,
            "reference": task.reference,
            "normalised": float(task.normalised[seed]),
        }
        for env_id, task in aggregate.tasks.items()
        for seed in range(len(task.episodes))
    ]


def _csv_rows(aggregate: Aggregate) -> list[dict[str, Any]]:
    """The seeds' rows, and a last for the aggregate. A cell that a row lacks is left empty."""
    rows, (low, high) = seed_rows(aggregate), aggregate.interval
    last = {
        "task": "interquartile mean",
        "normalised": aggregate.score,
        "low": low,
        "high": high,
        "interval_covers": aggregate.covers,
    }
    empty = dict.fromkeys([*rows[0], *last])
    return [empty | row for row in (*rows, last)]


def _episode_scores(agent: Agent, player: Player, place: str) -> np.ndarray:
    count = len(player.seeds)
    if callable(agent):
        try:
            return player.episode_scores(agent, player.seeds, range(count))
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from error
    if len(agent) != count:
        raise ValueError(
            f"{place} has {len(agent)} episodes, not {count}. Give --episodes {len(agent)}, or its "
            "policy files."
        )
    return np.array(agent)
