"""Learning curves as the rows of a table: ours in `curves.csv`, or anyone's."""

import itertools
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from flyleg_envs.envs.registry import VARIANTS
from flyleg_envs.tables import cells
from flyleg_envs.tables.names import REMARK, find_column
from flyleg_envs.tables.text_table import TextTable, open_table
from flyleg_envs.training.sweeps.legs import PROPERTIES, Level, leg_name

EARLY, LATE = 0.2, 0.8  # the shares of the budget at which early ends and late begins

Row = dict[str, Any]

_LABELS = {
    "clip": ("clip", "task"),
    "condition": ("condition",),
    "variant": ("variant", "leg"),
    "seed": ("seed", "run"),
}
_NUMBERS = {
    "steps": ("steps", "step", "timesteps", "total_timesteps", "global_step"),
    "score": ("score", "return", "reward"),
    **{name: (name,) for name in ("done", "no_excitation", "optimal")},
}
_VARIANTS = {cells.key(name): name for name in VARIANTS}


def grouped(rows: Iterable[Row], *columns: str) -> dict[str, list[Row]]:
    """The rows by their labels in these columns, in the order in which those first appear."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault("/".join(str(row[x]) for x in columns if x in row), []).append(row)
    return groups


def runs_of(rows: Iterable[Row]) -> dict[str, list[Row]]:
    return grouped(rows, *_LABELS)


def read_curves(path: Path) -> list[Row]:
    """A row for each point, by run and then by steps. `done` is its share of the budget."""
    if not path.is_file():
        raise ValueError(f"There is no file {path}. Give curves= the path of a CSV.")
    rows = list(_rows(open_table(path, _NUMBERS["score"])))
    _check_other_labels(rows)
    if not rows:
        raise ValueError(f"{path} has no scores. Add a row for each point.")
    scored = [row for row in rows if not math.isnan(row["score"])]
    if lost := runs_of(rows).keys() - runs_of(scored).keys():
        raise ValueError(f"{path} has no scores for the run {min(lost)}. Add them, or delete it.")
    if empty := [row["place"] for row in rows if math.isnan(row["score"])]:
        said = f"{empty[0]} has no score. Such rows are left out, {len(empty)} in all."
        warnings.warn(said, stacklevel=2)
    return [point for task in grouped(scored, "clip").values() for point in _with_shares(task)]


def _check_other_labels(rows: list[Row]) -> None:
    """Refuse an unknown column that splits a leg's runs into groups, which would be pooled."""
    for own in grouped(rows, "clip", "condition", "variant").values():
        runs = len(runs_of(own))
        for name in own[0]["others"]:
            pairs = {(row["seed"], row["others"][name]) for row in own}
            labels = sorted({label for _, label in pairs})
            shares_seeds = runs < len(pairs) <= len(own) / 2 and all(map(cells.is_text, labels))
            if shares_seeds or 1 < len(labels) < len(pairs) == runs:
                raise ValueError(
                    f"{own[0]['place']}: this leg's rows have the {name} {labels[0]!r} and "
                    f"{labels[1]!r}. Name that column condition or task, or delete it."
                )


def _with_shares(task: list[Row]) -> list[Row]:
    """One task's points, by run and then by steps, each with its share `done` of the budget."""
    runs = {name: _by_steps(name, run) for name, run in runs_of(task).items()}
    budget = max(row["steps"] for row in task)
    timed = all(map(_has_shares, runs.values()))  # as when the budget was in minutes
    points = []
    for name, run in runs.items():
        run = run if timed else [row | {"done": row["steps"] / budget} for row in run]
        if run[-1]["done"] <= LATE:
            raise ValueError(
                f"{run[-1]['place']}: the run {name} ends at {run[-1]['steps']:,.0f} steps, and "
                f"the longest at {budget:,.0f}. Finish it, delete it, or cut all to its length."
            )
        points += run
    return points


def _columns(table: TextTable) -> dict[str, int]:
    """The index of each column that is used. Passive properties stand in for a missing variant."""
    aliases = _LABELS | _NUMBERS | {name: (name,) for name in PROPERTIES}
    found = {name: find_column(table.columns, x, table.path) for name, x in aliases.items()}
    columns = {name: column for name, column in found.items() if column is not None}
    if "variant" in columns:
        columns = {name: column for name, column in columns.items() if name not in PROPERTIES}
    needed = ["seed", "steps", "score"]
    if columns.keys().isdisjoint(PROPERTIES):
        needed.insert(0, "variant")
    if missing := [name for name in needed if name not in columns]:
        raise ValueError(
            f"{table.path} has no column named {missing[0]}, only {', '.join(table.columns):.200}. "
            "It needs variant, seed, steps and score. Add or rename one."
        )
    return columns


def _rows(table: TextTable) -> Iterator[Row]:
    columns = _columns(table)
    numeric = [name for name in _NUMBERS if name in columns]
    numbers, where = table.read([columns[name] for name in numeric])
    labels = {name: table.labels(columns[name]) for name in _LABELS if name in columns}
    passive = {name: table.labels(columns[name]) for name in PROPERTIES if name in columns}
    others = {
        name: column
        for column, name in enumerate(table.columns)
        if column not in columns.values() and not cells.key(name).startswith(REMARK)
    }
    raw = [row for _, row in table.rows()]
    spellings: dict[tuple[str, str], str] = {}
    for index, values in enumerate(numbers.tolist()):
        place = where(index)
        row: Row = {"place": place, "clip": "curves", **dict(zip(numeric, values, strict=True))}
        row["others"] = {name: raw[index][column] for name, column in others.items()}
        if not 0 <= row["steps"] < math.inf or math.isinf(row["score"]):
            raise ValueError(
                f"{place}: steps is {row['steps']:g} and score is {row['score']:g}. Give finite "
                "numbers, with steps from 0 up, or delete the row."
            )
        for name, texts in labels.items():
            if not (label := _label(texts[index])):
                raise ValueError(f"{place}: {name} is empty. Fill it in on every row.")
            row[name] = spellings.setdefault((name, label.casefold()), label)
        if passive:
            levels = {x: Level.of(f"{place}: {x}", given[index]) for x, given in passive.items()}
            row["variant"] = leg_name(levels)
        row["variant"] = _VARIANTS.get(cells.key(row["variant"]), row["variant"])
        yield row


def _label(cell: str) -> str:
    """Without what a spreadsheet adds: a quote before text, or a point after a whole number."""
    text = " ".join(unicodedata.normalize("NFKC", cell).lstrip("'").split())
    return re.sub(r"^(\d+)[.,]0$", r"\1", text)


def _by_steps(name: str, run: list[Row]) -> list[Row]:
    points: dict[float, Row] = {}
    for row in run:
        if (first := points.setdefault(row["steps"], row))["score"] != row["score"]:
            raise ValueError(
                f"{row['place']}: this run has another score at {row['steps']:,.0f} steps in "
                f"{first['place']}. Delete one, or tell them apart by seed, condition or task."
            )
    if len(points) < 2:
        raise ValueError(
            f"{run[0]['place']} is the only point of the run {name!r}. Check its labels, or give "
            "two points or more."
        )
    return [points[steps] for steps in sorted(points)]


def _has_shares(run: list[Row]) -> bool:
    shares = [row.get("done", math.nan) for row in run]
    return all(0 <= a < b <= 1 for a, b in itertools.pairwise(shares))
