"""From the rows of learning curves to an ablation's statistics, tables and figures."""

from pathlib import Path
from typing import Any

import numpy as np

from flyleg_envs.envs.registry import CLIPS
from flyleg_envs.files import remove_stale, together, write_text
from flyleg_envs.markdown import escape, table
from flyleg_envs.plots.saving import save_figure
from flyleg_envs.plots.scores import ablation_figure, growth_figure
from flyleg_envs.training.sweeps.comparison import (
    Variants,
    compare,
    growth,
    is_scored_early,
    measures,
)
from flyleg_envs.training.sweeps.curves import Row, grouped, runs_of
from flyleg_envs.training.sweeps.legs import in_order

TABLE, FIGURE, GROWTH = "table.md", "curves.png", "growth.png"

_MEASURES = """\
# Passive-property ablation

Early is the mean score over the first fifth of training, and late that over the last fifth. Early
gain is early less the score without excitation, a head start that is not learning."""
_LATE_GAIN = " Late gain is the\nsame for late."
_LATE_SHARE = """ iLQG knows the
model, so its score shows what a variant allows. Late share is how much of the way from no
excitation to iLQG the late score has come, which shows how easy the variant is to learn."""
_TESTS = """\
Ranges are 95% bootstrap intervals over seeds. Tests are two-sided Mann–Whitney U tests, with Holm's
correction within each table. The effect is the rank-biserial correlation, positive if the first is
higher.
"""
_GROWTH = """\
A property's benefit is the measure with it less the measure without it, averaged over the pairs of
legs that differ in nothing else. Growth is the benefit in one condition less that in the one
before, and is positive if the benefit grew. Here ranges are Welch's 95% intervals over seeds, and
tests are two-sided Welch's t tests. Holm's correction within each table applies to p alone.
"""
_REFERENCES = {"no_excitation": "No excitation", "optimal": "iLQG"}
_RANGE = "{mean:.3f} ({low:.3f} to {high:.3f})"
_SIGNED_RANGE = "{mean:+.3f} ({low:+.3f} to {high:+.3f})"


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
            "table": write_text(out / TABLE, _markdown(panels, growths)),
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


def _curves(rows: list[Row]) -> Variants:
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
    own = {
        name: measures(_curves(rows), _reference(rows, "no_excitation"), optimal=None)
        for name, rows in conditions.items()
    }
    first, *rest = own.values()
    shared = [measure for measure in first if all(measure in x for x in rest)]
    found = {measure: growth({name: x[measure] for name, x in own.items()}) for measure in shared}
    return {measure: x for measure, x in found.items() if x["tests"]}


def _markdown(panels: dict[str, Any], growths: dict[str, Any]) -> str:
    used = {measure for panel in panels.values() for measure in panel["tests"]}
    method = _MEASURES + _LATE_GAIN * ("late_gain" in used) + _LATE_SHARE * ("late_share" in used)
    parts = [f"{method}\n", _TESTS]
    for title, panel in panels.items():
        parts.append(f"## {escape(title)}\n")
        if panel["warning"]:
            parts.append(f"**{panel['warning']}**\n")
        parts.append(_table([_variant_row(name, panel) for name in panel["variants"]]))
        for measure, tests in panel["tests"].items():
            if tests:
                parts += [f"### {_title(measure)}\n", _table([_test_row(x) for x in tests])]
    for clip, by_measure in growths.items():
        parts += [f"## Does the benefit grow on {escape(clip)}?\n", _GROWTH]
        for measure, found in by_measure.items():
            rows = [_growth_row(x, found["benefits"][x["benefit"]]) for x in found["tests"]]
            parts += [f"### {_title(measure)}\n", _table(rows)]
    return "\n".join(parts)


def _table(rows: list[Row]) -> str:
    return table(list(rows[0]), [list(row.values()) for row in rows])


def _title(measure: str) -> str:
    return measure.replace("_", " ").capitalize()


def _variant_row(name: str, panel: dict[str, Any]) -> Row:
    own = panel["variants"][name]
    row = {"Variant": name, "Seeds": own["seeds"]}
    row |= {title: f"{own[x]:.3f}" for x, title in _REFERENCES.items() if own[x] is not None}
    return row | {_title(measure): _RANGE.format(**own[measure]) for measure in panel["tests"]}


def _test_row(test: dict[str, Any]) -> Row:
    return {
        "First": test["first"],
        "Second": test["second"],
        "Difference": f"{test['difference']:+.3f}",
        "U": f"{test['u']:g}",
        "p": f"{test['p']:.2g}",
        "Corrected p": f"{test['p_holm']:.2g}",
        "Effect": f"{test['effect']:+.2f}",
    }


def _growth_row(test: dict[str, Any], benefit: dict[str, Any]) -> Row:
    return {
        "Benefit": test["benefit"],
        "From": test["from"],
        "To": test["to"],
        "Before": _SIGNED_RANGE.format(**benefit[test["from"]]),
        "After": _SIGNED_RANGE.format(**benefit[test["to"]]),
        "Growth": _SIGNED_RANGE.format(**test),
        "p": f"{test['p']:.2g}",
        "Corrected p": f"{test['p_holm']:.2g}",
    }
