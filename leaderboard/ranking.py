"""The leaderboard as a page: the benchmark's aggregates, and a table for each task and budget."""

import itertools
import json
import math
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import msgspec

from flyleg_envs.envs.registry import BENCHMARK, IDS, OWN_IDS, SUITES
from flyleg_envs.files import PathLike, write_text
from flyleg_envs.leaderboard.benchmark import MissingScaleError, aggregate_of, read_scales
from flyleg_envs.leaderboard.entry import OWN_BOARD, Entry, entry_folders, is_own_board, read_entry
from flyleg_envs.leaderboard.ranked_task import standard_episodes, without_privilege
from flyleg_envs.markdown import escape, table
from flyleg_envs.scoring.aggregate import Aggregate
from flyleg_envs.scoring.inputs import changed
from flyleg_envs.scoring.policies import task_name
from flyleg_envs.scoring.rollout import TEST_SEEDS

STANDARD_BUDGET = 2_000_000
_OVERRUN = 1.05  # a run ends with a whole batch, a little after its budget
_ORDER = (*BENCHMARK, *SUITES["fly"], *IDS)

_INTRODUCTION = """\
# Leaderboard

Generated from `entries/` by `flyleg leaderboard build`. The score is the mean over training seeds,
with Student's 95% interval where there are several. Steps and minutes are for one seed. Effort is
mean squared activation. `flyleg leaderboard verify` scores each entry again, from its weights or by
replaying its actions. A replay proves the score, but not what the agent observed.

† marks a method with access to the model, and ‡ one that observes privileged information. Methods
are ranked within a budget of training steps. Those with ‡ or with no training are not ranked.

The `FlyLegTrack` ids are the paper's tasks, and have one table each, whatever the budget. There
iLQG sees the whole clip, so it shows what the muscles allow. Its open-loop tape observes nothing
at all, so a score at or below the tape's is no evidence that a policy uses feedback.
"""
_AGGREGATES = """\
## The benchmark

The interquartile mean of normalised scores on all six tasks, where no excitation is 0 and the
reference is 1, with its stratified bootstrap interval. Each task's column has its mean.
"""
_EVIDENCE = {"network": "weights", "onnx": "ONNX", "actions": "replayed actions"}
_Entries = dict[str, Entry]  # by name
_Row = dict[str, object]  # by the title of its column


class _Task(NamedTuple):
    """What the entries under one heading have in common."""

    env_id: str
    extra_obs: tuple[str, ...]
    changes: str  # apart from privileged senses
    episodes: int


def build(board: PathLike = OWN_BOARD) -> Path:
    """Write a leaderboard's table from its entries, and return the path of that `README.md`.

    `board` is the leaderboard's folder, by default the project's own in a clone. Nothing is scored:
    the table has the figures that the entries state, which `verify` checks. `add` calls this
    itself, so it is needed only after an entry was deleted or copied in.
    """
    return write_text(page_of(board), render(board))


def page_of(board: PathLike) -> Path:
    """Where a board's table goes, if it may be written there."""
    if is_own_board(board) and not (OWN_BOARD.parent / "pyproject.toml").is_file():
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
    parts = [_INTRODUCTION, *_aggregates(by_name)]
    for task in sorted(tasks, key=lambda task: (_place(task.env_id), task)):
        _refuse_other_files(tasks[task])
        section = _paper_section if _is_papers(task) else _section
        parts += section(task, tasks[task])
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


def _place(env_id: str) -> int:
    return _ORDER.index(env_id) if env_id in _ORDER else len(_ORDER)


def _task(entry: Entry) -> _Task:
    changes = sorted(without_privilege(entry.changes).items())
    text = ", ".join(f"{name}={json.dumps(value, sort_keys=True)}" for name, value in changes)
    return _Task(entry.env_id, entry.extra_obs, text, entry.episodes)


def _is_papers(task: _Task) -> bool:
    return task.env_id in IDS and not task.changes and task.episodes == len(TEST_SEEDS)


def _paper_section(task: _Task, entries: _Entries) -> list[str]:
    observed = f"with {' and '.join(task.extra_obs)}" if task.extra_obs else "standard observation"
    ranks = itertools.count(1)
    rows = [
        _row("–" if entry.privileged else next(ranks), name, entry, of_paper=True)
        for name, entry in entries.items()
    ]
    return [f"## {task.env_id}, {escape(observed)}\n", _table(rows)]


def _section(task: _Task, entries: _Entries) -> list[str]:
    words = (task.env_id, *task.extra_obs, task.changes, f"{task.episodes} episodes")
    parts = [f"## {escape(', '.join(filter(None, words)))}\n"]
    for budget in sorted({_budget(x) for x in entries.values()}):
        own = {name: x for name, x in entries.items() if _budget(x) == budget}
        rows = [_row(_rank(budget, k), *x, of_paper=False) for k, x in enumerate(own.items())]
        parts += [f"### {_budget_text(budget)}\n", _table(rows)]
    return parts


def _episodes_text(entries: list[Entry]) -> str:
    """Empty if each has its task's own number, which differs from task to task."""
    if all(x.episodes == standard_episodes(x.env_id) for x in entries):
        return ""
    return f", {' or '.join(map(str, sorted({x.episodes for x in entries})))} episodes"


def _whole_methods(entries: _Entries) -> list[list[Entry]]:
    """A method's six entries are those named NAME-TASK, or else those with the same `method`."""
    methods: dict[tuple[object, ...], dict[str, Entry]] = defaultdict(dict)
    for name, entry in sorted(entries.items()):
        if entry.env_id in BENCHMARK and not _task(entry).changes:
            stem = name.removesuffix(f"-{task_name(entry.env_id)}")
            key = (stem,) if stem != name else (entry.method, _budget(entry))
            methods[key].setdefault(entry.env_id, entry)
    complete = (by_id for by_id in methods.values() if len(by_id) == len(BENCHMARK))
    return [[by_id[env_id] for env_id in BENCHMARK] for by_id in complete]


def _aggregates(entries: _Entries) -> list[str]:
    methods = _whole_methods(entries)
    if not methods:
        return []
    try:
        scales = read_scales()
    except MissingScaleError:
        return [
            "## The benchmark\n\nThere is no aggregate, as the project's reference is missing.\n"
        ]
    scored = {aggregate_of(six, scales): six for six in methods}
    groups: dict[tuple[float, str], list[_Row]] = defaultdict(list)
    for aggregate in sorted(scored, key=lambda aggregate: -aggregate.score):
        six = scored[aggregate]
        budget = max(map(_budget, six))
        rows = groups[budget, _episodes_text(six)]
        rows.append(_aggregate_row(_rank(budget, len(rows)), six, aggregate))
    parts = [_AGGREGATES]
    for (budget, episodes), rows in sorted(groups.items()):
        parts += [f"### {_budget_text(budget)}{episodes}\n", _table(rows)]
    return parts


def _budget(entry: Entry) -> float:
    """The least of 2M, 5M, 10M, 20M and so on that it keeps to, or infinity if it is unranked."""
    steps = max(seed.steps for seed in entry.seeds)
    if entry.privileged or not steps:
        return math.inf
    decades = (STANDARD_BUDGET * 10**power for power in itertools.count())
    budgets = (decade * halves // 2 for decade in decades for halves in (2, 5, 10))
    return next(budget for budget in budgets if steps <= _OVERRUN * budget)


def _budget_text(budget: float) -> str:
    return "Not ranked" if budget == math.inf else f"Up to {budget // 10**6:,}M steps"


def _rank(budget: float, above: int) -> object:
    return "–" if budget == math.inf else above + 1


def _method(entries: list[Entry]) -> str:
    names = " / ".join(dict.fromkeys(x.method for x in entries))
    access, privileged = any(x.model_access for x in entries), any(x.privileged for x in entries)
    return names + " †" * access + " ‡" * privileged


def _table(rows: list[_Row]) -> str:
    return table(list(rows[0]), [list(row.values()) for row in rows])


def _aggregate_row(rank: object, entries: list[Entry], aggregate: Aggregate) -> _Row:
    low, high = aggregate.interval
    means = {task_name(env_id): task.normalised.mean() for env_id, task in aggregate.tasks.items()}
    return {
        "Rank": rank,
        "Method": _method(entries),
        "Aggregate": f"{aggregate.score:z.3f}",
        "95% interval": f"{low:z.3f} to {high:z.3f}",
        **{task: f"{mean:z.2f}" for task, mean in means.items()},
        "Interval covers": aggregate.covers,
    }


def _row(rank: object, name: str, entry: Entry, of_paper: bool) -> _Row:
    from scipy import stats

    seeds, interval = entry.seeds, "–"
    if len(seeds) > 1:
        half = stats.t.ppf(0.975, len(seeds) - 1) * stats.sem([x.score for x in seeds])
        interval = f"{entry.score - half:.3f} to {entry.score + half:.3f}"
    if of_paper:
        error = {"Joint RMSE (°)": f"{fmean(x.result['joint_rmse_deg'] for x in seeds):.1f}"}
    else:
        error = {
            "Standard error over episodes": f"{fmean(stats.sem(x.episodes) for x in seeds):.4f}"
        }
    return {
        "Rank": rank,
        "Method": _method([entry]),
        "Score": f"{entry.score:.3f}",
        "95% interval": interval,
        "Seeds": len(seeds),
        **error,
        "Effort": f"{fmean(seed.result['effort'] for seed in seeds):.3f}",
        "Steps": f"{fmean(seed.steps for seed in seeds):,.0f}",
        "Minutes": f"{fmean(seed.seconds for seed in seeds) / 60:.1f}",
        "Verified from": _EVIDENCE[entry.evidence],
        "Entry": name,
    }
