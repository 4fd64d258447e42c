"""From the rows of learning curves to an ablation's statistics, tables and figures."""

from pathlib import Path
from typing import Any

import numpy as np

from flyleg_envs.envs.registry import CLIPS
from flyleg_envs.files import remove_stale, together, write_text
from flyleg_envs.plots.ablation import ablation_figure, growth_figure
from flyleg_envs.plots.saving import save_figure
from flyleg_envs.training.sweeps.ablation_report import to_markdown
from flyleg_envs.training.sweeps.comparison import Curve, compare, is_scored_early, measures
from flyleg_envs.training.sweeps.curves import Row, grouped, runs_of
from flyleg_envs.training.sweeps.growth import growth
from flyleg_envs.training.sweeps.legs import in_order

TABLE, FIGURE, GROWTH = "table.md", "curves.png", "growth.png"


def report(rows: list[Row], out: Path) -> dict[str, Any]:
    """Compare the legs in the rows of a `curves.csv`, and write the table and the figures.

    `clips` has what `compare` gives for each task. A task with conditions has that under
    `conditions`, and under `growth` what `growth` gives for each measure.
    """
    tasks = grouped(rows, "clip")
    figures: dict[str, Any] = {}
    panels: dict[str, Any] = {}
    of_the_paper = [clip for clip in CLIPS.values() if clip in tasks]
    for clip in dict.fromkeys([*of_the_paper, *tasks]):
        title = clip.title() if clip.islower() else clip
        conditions = grouped(tasks[clip], "condition")
        compared = {
            name: compare(_curves(x), _reference(x, "no_excitation"), _reference(x, "optimal"))
            for name, x in conditions.items()
        }
        panels |= {f"{title}, {name}" if name else title: x for name, x in compared.items()}
        figures[clip] = compared.get("") or {"conditions": compared, "growth": _growth(conditions)}
    growths = {clip: x["growth"] for clip, x in figures.items() if x.get("growth")}
    with together():
        files = {
            "table": write_text(out / TABLE, to_markdown(panels, growths)),
            "figure": save_figure(ablation_figure(panels), out / FIGURE),
        }
        if growths:
            files["growth"] = save_figure(growth_figure(growths), out / GROWTH)
    if not growths:  # or that of an earlier comparison would be taken for this one's
        remove_stale(out / GROWTH)
    return {"clips": figures, "warnings": _warnings(rows, panels, figures), "files": files}


def _warnings(rows: list[Row], panels: dict[str, Any], figures: dict[str, Any]) -> list[str]:
    warnings = sorted({panel["warning"] for panel in panels.values() if panel["warning"]})
    warnings += [
        f"No growth is tested on {clip}. That needs two legs that differ in one property, each "
        "with two seeds or more in every condition."
        for clip, x in figures.items()
        if len(x.get("conditions", ())) > 1 and not x["growth"]
    ]
    if late := [name for name, run in runs_of(rows).items() if not is_scored_early([run])]:
        warnings.append(
            f"{late[0]} has no score within the first fifth of training, so the early measures "
            "are left out. Score more often."
        )
    return warnings


def _curves(rows: list[Row]) -> dict[str, list[Curve]]:
    legs = grouped(rows, "variant")
    return {leg: list(grouped(legs[leg], "seed").values()) for leg in in_order(legs)}


def _reference(rows: list[Row], column: str) -> dict[str, float]:
    """Each leg's score in a column that is not the learner's, unless some leg lacks it."""
    given = grouped((row for row in rows if np.isfinite(row.get(column, np.nan))), "variant")
    if given.keys() != grouped(rows, "variant").keys():
        return {}
    return {leg: float(np.mean([row[column] for row in x])) for leg, x in given.items()}


def _growth(conditions: dict[str, list[Row]]) -> dict[str, Any]:
    """For each measure that every condition has."""
    samples: dict[str, dict[str, dict[str, np.ndarray]]] = {}
    for condition, rows in conditions.items():
        idle = _reference(rows, "no_excitation")
        legs = _curves(rows)
        early = all(map(is_scored_early, legs.values()))
        for leg, curves in legs.items():
            for measure, values in measures(curves, idle.get(leg), with_early=early).items():
                samples.setdefault(measure, {}).setdefault(condition, {})[leg] = values
    found = {measure: growth(x) for measure, x in samples.items() if len(x) == len(conditions)}
    return {measure: x for measure, x in found.items() if x["tests"]}
