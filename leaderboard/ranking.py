"""The leaderboard as a page: tables for each suite, and one for each task that they leave out."""

import itertools
import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import msgspec
import numpy as np

from flyleg_envs.envs.registry import IDS, OWN_IDS
from flyleg_envs.files import PathLike, write_text
from flyleg_envs.leaderboard.benchmark import MissingScaleError, scale_of
from flyleg_envs.leaderboard.entry import OWN_BOARD, Entry, entry_folders, is_installed, read_entry
from flyleg_envs.leaderboard.method import task_names
from flyleg_envs.leaderboard.ranked_task import standard_episodes, task_changes
from flyleg_envs.markdown import escape, table
from flyleg_envs.scoring.aggregate import SCORED_SUITES, Aggregate, TaskScores
from flyleg_envs.scoring.inputs import changed
from flyleg_envs.scoring.policies import task_name
from flyleg_envs.scoring.rollout import TEST_SEEDS

BUDGETS = {"leg": 2_000_000, "neural": 5_000_000, "fly": 25_000_000}  # steps, for each task
_OTHER_BUDGET, _LEAST_BUDGET = 2_000_000, 100_000
_OVERRUN = 1.05  # a run ends with a whole batch, a little after its budget
_SUITE_OF = {env_id: suite for suite, ids in SCORED_SUITES.items() for env_id in ids}
_PLACES = {env_id: place for place, env_id in enumerate((*_SUITE_OF, *IDS))}

_INTRODUCTION = """\
# Leaderboard

Generated from `entries/` by `flyleg leaderboard build`, and checked by `flyleg leaderboard verify`.
A suite's scores are normalised, so that no excitation is 0 and the reference is 1. Each is a mean
with its 95% interval. With one seed, that covers the episodes alone.

Methods are ranked within a budget of training steps, and those with access to the model apart from
the rest. One that observes privileged information (‡) or has no training is not ranked. Steps are
the longest run's: checked if the entry has the runs' records, and otherwise stated. Minutes are a
run's mean. Failed is each task's share of failed episodes, and effort is mean squared activation.

The `FlyLegTrack` ids are the paper's tasks, and have no budget. There iLQG sees the whole clip, so
it shows what the muscles allow. Its open-loop tape observes nothing at all, so a score at or below
the tape's is no evidence that a policy uses feedback. Nor does a replay prove what was observed.
"""
_EVIDENCE = {"onnx": "ONNX", "actions": "replayed actions"}
_Entries = dict[str, Entry]  # by name
_Row = dict[str, object]  # by the title of its column


class _Task(NamedTuple):
    """What the entries under one heading have in common."""

    env_id: str
    extra_obs: tuple[str, ...]
    changes: str  # apart from the agent's own
    episodes: int


class _League(NamedTuple):
    """What the methods that are ranked together have in common, in the order of the page."""

    unranked: bool
    model_access: bool = False
    is_off_budget: bool = False
    steps: int | None = None

    def __str__(self) -> str:
        if self.unranked:
            return "Not ranked"
        kind = "With the model" if self.model_access else "Model-free"
        return f"{kind}, up to {self.steps / 10**6:g}M steps" if self.steps else kind


def build(board: PathLike = OWN_BOARD) -> Path:
    """Write a leaderboard's table from its entries, and return the path of that `README.md`.

    `board` is the leaderboard's folder, by default the project's own in a clone. Nothing is scored:
    the table has the figures that the entries state, which `verify` checks. `add` calls this
    itself, so it is needed only after an entry was deleted or copied in.
    """
    return write_text(page_of(board), render(board))


def page_of(board: PathLike) -> Path:
    """Where a board's table goes, if it may be written there."""
    if is_installed(board):
        raise ValueError("The installed leaderboard is read-only. Use a clone, or --board FOLDER.")
    page = Path(board, "README.md").expanduser()
    if page.is_file() and not page.read_text(encoding="utf-8").startswith(_INTRODUCTION[:30]):
        raise ValueError(f"{page} is not a generated leaderboard. Move it, or use another folder.")
    return page


def render(board: PathLike = OWN_BOARD) -> str:
    by_name = _with_legs({folder.name: read_entry(folder) for folder in entry_folders(board)})
    tasks: dict[_Task, _Entries] = defaultdict(dict)
    for name in sorted(by_name, key=lambda name: -by_name[name].score):
        tasks[_task(by_name[name])][name] = by_name[name]
    parts, shown = [_INTRODUCTION], set[str]()
    for suite, ids in SCORED_SUITES.items():
        methods = _whole_methods(by_name, ids)
        with suppress(MissingScaleError):  # and then its tasks have their own tables
            parts += _suite_section(suite, methods) if methods else []
            shown.update(*methods)
    for task in sorted(tasks, key=lambda task: (_PLACES.get(task.env_id, len(_PLACES)), task)):
        _refuse_other_files(tasks[task])
        if tasks[task].keys() - shown:
            parts += _task_section(task, tasks[task])
    return "\n".join(parts)


def _with_legs(entries: _Entries) -> _Entries:
    """An entry of a user's id that recorded no leg takes the name of another with the same one."""
    own = {name: x for name, x in entries.items() if x.env_id not in OWN_IDS}
    legs = {
        (x.env_id, x.model_sha256): x.changes["model"] for x in own.values() if "model" in x.changes
    }
    for name, entry in own.items():
        if leg := legs.get((entry.env_id, entry.model_sha256)):
            own[name] = msgspec.structs.replace(entry, arguments=entry.arguments | {"model": leg})
    return entries | own


def _refuse_other_files(entries: _Entries) -> None:
    """Only files count. `add` has checked that an edit of the task's code changed no score."""
    for (first, a), (second, b) in itertools.combinations(entries.items(), 2):
        names = [x for x in changed(a.inputs, b.inputs) if x in a.changes]
        if names or a.model_sha256 != b.model_sha256:
            raise ValueError(
                f"The entries {first} and {second} were scored with another {[*names, 'model'][0]} "
                "each. Delete the one that `flyleg leaderboard verify` fails."
            )


def _task(entry: Entry) -> _Task:
    changes = sorted(task_changes(entry.changes).items())
    text = ", ".join(f"{name}={json.dumps(value, sort_keys=True)}" for name, value in changes)
    return _Task(entry.env_id, entry.extra_obs, text, entry.episodes)


def _is_papers(task: _Task) -> bool:
    return task.env_id in IDS and not task.changes and task.episodes == len(TEST_SEEDS)


def _league(entries: Sequence[Entry]) -> _League:
    """Over half of a suite's budget counts as that. Others are 0.1M, 0.2M, 0.5M, 1M and so on."""
    first, steps = entries[0], max(seed.steps for x in entries for seed in x.seeds)
    if any(x.privileged for x in entries) or not steps:
        return _League(unranked=True)
    model_access = any(x.model_access for x in entries)
    if _is_papers(_task(first)):
        return _League(False, model_access)
    budget = BUDGETS.get(_SUITE_OF.get(first.env_id, ""), _OTHER_BUDGET)
    others = (_LEAST_BUDGET * 10**power * x for power in itertools.count() for x in (1, 2, 5))
    counted = steps / _OVERRUN
    limit = budget if budget / 2 < counted <= budget else next(x for x in others if counted <= x)
    return _League(False, model_access, limit != budget, limit)


def _whole_methods(entries: _Entries, ids: Sequence[str]) -> list[_Entries]:
    """A method's entries are those named NAME-TASK, or else those with the same `method`."""
    methods: dict[object, dict[str, str]] = defaultdict(dict)
    for name, entry in sorted(entries.items()):
        if entry.env_id in ids and not _task(entry).changes:
            stems = {name.removesuffix(f"-{x}") for x in task_names(entry.env_id)} - {name}
            key = stems.pop() if stems else (entry.method, _league([entry]))
            methods[key].setdefault(entry.env_id, name)
    whole = (names for names in methods.values() if len(names) == len(ids))
    return [{names[x]: entries[names[x]] for x in ids} for names in whole]


def _suite_section(suite: str, methods: list[_Entries]) -> list[str]:
    scales = {env_id: scale_of(env_id) for env_id in SCORED_SUITES[suite]}
    scored = {}
    for method in methods:
        tasks = {}
        for entry in method.values():
            episodes = np.array([seed.episodes for seed in entry.seeds])
            tasks[entry.env_id] = TaskScores(episodes, *scales[entry.env_id], entry.failure_rate)
        scored[Aggregate(tasks)] = list(method.values())
    tables: dict[tuple[_League, str], list[_Row]] = defaultdict(list)
    for aggregate in sorted(scored, key=lambda aggregate: -aggregate.score):
        entries, league = scored[aggregate], _league(scored[aggregate])
        rows = tables[league, _episodes_text(entries)]
        rows.append({"Rank": _rank(league, len(rows))} | _suite_row(entries, aggregate))
    ends = (f"{low:.3f} and {high:.3f} on `{x}`" for x, (low, high) in scales.items())
    parts = [f"## The {suite} suite\n", f"0 and 1 are the scores {', '.join(ends)}.\n"]
    for (league, counts), rows in sorted(tables.items()):
        parts += [f"### {league}{counts}\n", _table(rows)]
    return parts


def _task_section(task: _Task, entries: _Entries) -> list[str]:
    episodes = "" if _is_papers(task) else f"{task.episodes} episodes"
    title = ", ".join(filter(None, (task.env_id, *task.extra_obs, task.changes, episodes)))
    leagues: dict[_League, list[_Row]] = defaultdict(list)
    for name, entry in entries.items():
        league = _league([entry])
        place = {"Class": league, "Rank": _rank(league, len(leagues[league]))}
        leagues[league].append(place | _task_row(name, entry, _is_papers(task)))
    return [f"## {escape(title)}\n", _table([x for key in sorted(leagues) for x in leagues[key]])]


def _episodes_text(entries: list[Entry]) -> str:
    """Empty if each has its task's own number, which differs from task to task."""
    if all(x.episodes == standard_episodes(x.env_id) for x in entries):
        return ""
    return f", {' or '.join(map(str, sorted({x.episodes for x in entries})))} episodes"


def _rank(league: _League, above: int) -> object:
    return "–" if league.unranked else above + 1


def _table(rows: list[_Row]) -> str:
    return table(list(rows[0]), [list(row.values()) for row in rows])


def _method(entries: list[Entry]) -> str:
    names = " / ".join(dict.fromkeys(x.method for x in entries))
    return names + " ‡" * any(x.privileged for x in entries)


def _training(entries: list[Entry]) -> _Row:
    seeds = [seed for x in entries for seed in x.seeds]
    steps = max(x.steps for x in seeds)
    proof = "checked" if all(x.run and x.run.steps == x.steps for x in seeds) else "stated"
    return {
        "Seeds": " or ".join(map(str, sorted({len(x.seeds) for x in entries}))),
        "Steps": f"{steps:,}, {proof}" if steps else 0,
        "Minutes": f"{fmean(seed.seconds for seed in seeds) / 60:.1f}",
    }


def _suite_row(entries: list[Entry], aggregate: Aggregate) -> _Row:
    means = {}
    for name, part in aggregate.parts.items():
        title = task_name(name) if name in aggregate.tasks else "Mean"
        means[title] = f"{part.score:z.3f} ± {part.interval[1] - part.score:.3f}"
    row: _Row = {"Method": _method(entries), "Mean": means["Mean"], **means}
    if aggregate.failure_rate is not None:
        row["Failed"] = ", ".join(f"{x.failure_rate:.0%}" for x in entries)
    return row | _training(entries)


def _task_row(name: str, entry: Entry, of_paper: bool) -> _Row:
    from scipy import stats

    seeds, score = entry.seeds, f"{entry.score:.3f}"
    if len(seeds) > 1:
        half = stats.t.ppf(0.975, len(seeds) - 1) * stats.sem([x.score for x in seeds])
        score += f" ± {half:.3f}"
    row: _Row = {"Method": _method([entry]), "Score": score}
    if of_paper:
        row["Joint RMSE (°)"] = f"{fmean(x.result['joint_rmse_deg'] for x in seeds):.1f}"
    else:
        row["Standard error over episodes"] = f"{fmean(stats.sem(x.episodes) for x in seeds):.4f}"
        row["Failed"] = "–" if entry.failure_rate is None else f"{entry.failure_rate:.0%}"
    row["Effort"] = f"{fmean(seed.result['effort'] for seed in seeds):.3f}"
    evidence = _EVIDENCE.get(entry.evidence, "weights")
    return row | _training([entry]) | {"Verified from": evidence, "Entry": name}
