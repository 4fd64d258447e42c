"""A method's score on the benchmark's suites, on the scale of the project's own entries."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from flyleg_envs.files import PathLike, check_figure_name, writable_file, write_csv
from flyleg_envs.leaderboard.copies import refuse_copies
from flyleg_envs.leaderboard.entry import OWN_BOARD, Entry, Episodes, read_entry, read_record
from flyleg_envs.leaderboard.method import load_agents, sources_by_id
from flyleg_envs.leaderboard.ranked_task import player_of
from flyleg_envs.progress import progress
from flyleg_envs.scoring.aggregate import Aggregate, TaskScores
from flyleg_envs.scoring.policies import read_policy, task_name
from flyleg_envs.scoring.protocol import scored_setup
from flyleg_envs.values import Count, declared


class MissingScaleError(ValueError):
    """The project's board lacks an entry that scores are normalised by."""


@declared
def score_benchmark(
    policies: Any,
    *,
    ids: Sequence[str] | str = (),
    episodes: Episodes | None = None,
    frame_skip: Count = 1,
    csv: PathLike | None = None,
    figure: PathLike | None = None,
    title: str = "",
) -> Aggregate:
    """Score a method on suites of tasks, or on some of their ids.

    On each task the score is normalised, so that no excitation is 0 and the project's reference
    is 1. The result's `suites` has the mean of each whole suite, with its 95% interval and its
    rate of failures, and its `tasks` has the scores on each id.

    `policies` maps each id, task such as `hold-neural`, or suite to a policy, or to a list with one
    for each training seed. A policy is what `evaluate` takes, or a leaderboard entry's folder,
    whose stated scores are used. In place of the mapping, give one of these, or a list of them:

    - a name such as `"ppo"`, which serves for every task;
    - a path in which `{task}` stands for each task's name, and `*` for any text;
    - a saved policy, which goes to the id that it was trained on.

    `ids` are the ids, tasks or suites to score, and each needs a policy. By default they are a
    mapping's keys, the suites of the saved policies, or else those of `BENCHMARK`.

    `episodes` is how many each policy plays, by default the task's own number. `frame_skip` is that
    of ONNX files and functions, which cannot say their own. The file `csv` gets a row for each task
    and training seed, and then one for each mean. `figure` is a PNG, PDF or SVG file to draw them
    in, with `title` above it.
    """
    check_figure_name(figure)
    sources = sources_by_id(policies, ids)
    csv, figure = (path and writable_file(path, sources) for path in (csv, figure))
    loaded = {env_id: load_agents(given, env_id) for env_id, given in sources.items()}
    tasks: dict[str, TaskScores] = {}
    with progress("Scoring", len(loaded)) as update:
        for env_id, agents in loaded.items():
            update(len(tasks), env_id)
            tasks[env_id] = _task_scores(agents, env_id, episodes, frame_skip)
    aggregate = Aggregate(tasks)
    if csv:
        rows = seed_rows(aggregate) + mean_rows(aggregate)
        write_csv(csv, [dict.fromkeys([*rows[0], *rows[-1]]) | row for row in rows])
    if figure:
        from flyleg_envs.plots.saving import save_figure
        from flyleg_envs.plots.scores import benchmark_figure

        save_figure(benchmark_figure(aggregate, title), figure, dpi=300)  # as journals ask
    return aggregate


def _task_scores(
    agents: list[tuple[Any, Any]], env_id: str, count: int | None, frame_skip: int
) -> TaskScores:
    scale, setup = scale_of(env_id), scored_setup(env_id, frame_skip=frame_skip)
    player = player_of(setup, count)
    episodes: list[Any] = []
    rates: list[Any] = []
    seeds: dict[str, Any] = {}  # to be compared
    for source, agent in agents:
        if isinstance(agent, Entry):
            if agent.episodes < (count := len(player.seeds)):
                raise ValueError(
                    f"{source} on {env_id} has {agent.episodes} episodes, not {count}. Give "
                    f"--episodes {agent.episodes}, or its policy files."
                )
            for seed in agent.seeds:
                episodes.append(seed.episodes[:count])
                rates.append(seed.result.get("failure_rate") if count == agent.episodes else None)
                if len(agents) > 1:  # `verify` compares the seeds of one entry
                    path = Path(source, agent.file(seed))
                    seeds[f"{path} (seed {len(seeds)})"] = read_policy(path), seed.run
            continue
        try:
            rollout = player(agent)
        except ValueError as error:
            raise ValueError(f"{source} on {env_id}: {error}") from error
        episodes.append(rollout.episode_scores())
        rates.append(rollout.score().failure_rate)
        run = read_record(source) if isinstance(source, str | Path) and len(agents) > 1 else None
        seeds[f"{source} (seed {len(seeds)})"] = agent, run
    refuse_copies(setup, seeds)
    return TaskScores(np.array(episodes), *scale, None if None in rates else fmean(rates))


def scale_of(env_id: str) -> tuple[float, float]:
    """An id's score with no excitation, and the reference's."""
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


def mean_rows(aggregate: Aggregate) -> list[dict[str, Any]]:
    """A row for each task, each suite and the whole."""
    return [
        {
            "task": name,
            "normalised": part.score,
            "low": part.interval[0],
            "high": part.interval[1],
            "failure_rate": part.failure_rate,
            "interval_covers": part.covers,
        }
        for name, part in aggregate.parts.items()
    ]
