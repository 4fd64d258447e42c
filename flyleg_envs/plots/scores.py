"""Figures of scores: a method's on the benchmark, and an ablation's curves and benefits."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flyleg_envs.envs.registry import VARIANTS
from flyleg_envs.plots import page
from flyleg_envs.plots.page import BLUE, ORANGE
from flyleg_envs.scoring.aggregate import Aggregate

_LETTERS = 26  # about as many as fit below a panel of the growth


@page.styled
def benchmark_figure(aggregate: Aggregate, title: str) -> Figure:
    """A row for each task with a dot for each training seed, and one for each suite."""
    figure = Figure((5.5, 1.7 + 0.3 * len(aggregate.parts)), layout="constrained")
    axes = figure.subplots()
    mean = page.wrapped(f"mean, with its 95% interval over {aggregate.covers}", 70)
    for row, (name, part) in enumerate(aggregate.parts.items()):
        axes.fill_between(part.interval, row - 0.2, row + 0.2, color=ORANGE, alpha=0.4, lw=0)
        axes.plot(part.score, row, "|", color=ORANGE, ms=14, mew=1.5, label=mean)
        if name in aggregate.tasks:
            seeds = aggregate.tasks[name].normalised
            heights = row + np.linspace(-0.3, 0.3, len(seeds) + 2)[1:-1]
            axes.plot(seeds, heights, "o", ms=2.5, color=BLUE, label="a training seed")
    for anchor in 0, 1:
        axes.axvline(anchor, color="gray", linestyle=":", lw=1, zorder=0)
    page.name_rows(axes, list(aggregate.parts))
    axes.set_title(page.wrapped(title, 50))
    axes.set_xlabel("Normalised score (0: no excitation, 1: reference)")
    page.add_legend(figure)
    return figure


@page.styled
def ablation_figure(results: Mapping[str, Any]) -> Figure:
    """A panel for each result of `training.sweeps.comparison.compare`, by its title."""
    variants = [x for result in results.values() for x in result["variants"].values()]
    names = list(dict.fromkeys(name for x in results.values() for name in x["variants"]))
    known = list(VARIANTS) if set(names) <= set(VARIANTS) else names
    inks = dict(zip(known, page.colors(len(known)), strict=True))
    key = "Mean with its 95% bootstrap interval."
    if any(x["no_excitation"] is not None for x in variants):
        key += " Dotted: no excitation."
    if any(x["optimal"] is not None for x in variants):
        key += " Dashed: iLQG."
    is_long = max(x["steps"][-1] for x in variants) >= 1e5
    unit, label = (1e6, "million steps") if is_long else (1, "steps")
    figure = page.new(0.5 + 4 * math.ceil(len(results) / 3) + len(names) / 12, key)
    grid = page.panels(figure, list(results), 3, label, "score (reward per step)", sharey=True)
    keys = {}
    for axes, (title, result) in zip(grid, results.items(), strict=True):
        for name, variant in result["variants"].items():
            steps, curve, ink = np.divide(variant["steps"], unit), variant["curve"], inks[name]
            (keys[name],) = axes.plot(steps, curve["mean"], color=ink)
            axes.fill_between(steps, curve["low"], curve["high"], color=ink, alpha=0.2, lw=0)
            for level, dashes in (variant["no_excitation"], ":"), (variant["optimal"], "--"):
                if level is not None:
                    axes.axhline(level, color=ink, linestyle=dashes, linewidth=1.2)
        seeds = map(str, sorted({x["seeds"] for x in result["variants"].values()}))
        axes.set(title=page.wrapped(f"{title}, {' or '.join(seeds)} seeds", 36), xmargin=0)
    if min(min(x["curve"]["low"]) for x in variants) >= 0:
        grid[0].set_ylim(bottom=0)
    page.add_legend(figure, keys)
    return figure


@page.styled
def growth_figure(growths: Mapping[str, Any]) -> Figure:
    """Two rows for each task and a column for each measure of `sweeps.comparison.growth`."""
    results = [found for by_measure in growths.values() for found in by_measure.values()]
    names = list(dict.fromkeys(name for found in results for name in found["benefits"]))
    inks = page.colors(1 + len(names))[1:]  # so damping and stiffness have their variants' colours
    key = "Means with 95% intervals over seeds. The numbers are corrected p values."
    figure = page.new(0.5 + 6.2 * len(growths), key)
    columns = max(map(len, growths.values()))
    grid = figure.subplots(2 * len(growths), columns, sharey="row", squeeze=False)
    keys = {}
    for upper, lower, clip in zip(grid[::2], grid[1::2], growths, strict=True):
        upper[0].set_ylabel("benefit (score with − without)")
        lower[0].set_ylabel("growth of the benefit (score)")
        for above, below, (measure, found) in zip(
            upper, lower, growths[clip].items(), strict=False
        ):
            above.set_title(page.wrapped(f"{clip}: {measure.replace('_', ' ')}", _LETTERS))
            for name, benefit in found["benefits"].items():
                number = names.index(name)
                shift = (number - (len(names) - 1) / 2) / (len(names) + 1)
                keys[name] = _intervals(above, benefit, shift / 3, inks[number], "o-")
                own = {
                    f"{x['from']}\nto {x['to']}": x for x in found["tests"] if x["benefit"] == name
                }
                _intervals(below, own, shift, inks[number], "o")
    page.add_legend(figure, keys)
    return figure


def _intervals(axes: Axes, values: Mapping[str, Any], shift: float, color: Any, style: str) -> Any:
    """With any p value above its interval. Returns the line of the means, for the legend."""
    mean, low, high = ([x[end] for x in values.values()] for end in ("mean", "low", "high"))
    places = np.arange(len(values))
    axes.axhline(0, color="black", linewidth=0.6)
    axes.vlines(places + shift, low, high, color=color)
    for place, x in zip(places + shift, values.values(), strict=True):
        if "p_holm" in x:
            top = place, max(x["high"], 0)  # or the zero line strikes it through
            look: Any = {"textcoords": "offset points", "ha": "center", "rotation": 90, "size": 9}
            axes.annotate(f"{x['p_holm']:.2g}", top, (0, 4), **look)
    longest = max(len(line) for label in values for line in label.splitlines())
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(places, list(values), **slant if len(values) * longest > _LETTERS else {})
    axes.set(xlim=(-0.5, len(values) - 0.5), ymargin=0.25)
    return axes.plot(places + shift, mean, style, color=color)[0]
