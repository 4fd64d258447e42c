"""Figures of predicted activity with its bands: of one bout, and over the cycles of many."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from flyleg_envs.activity.averages import CycleAverages, Group, Neuron
from flyleg_envs.activity.estimate import Estimate
from flyleg_envs.activity.timing import PHASES
from flyleg_envs.activity.verdicts import FEWEST, PERCENTILES, Band
from flyleg_envs.plots import page

_SIZES = ScalarMappable(Normalize(0, 1.3), "plasma")  # which leaves out its palest
_BAND = "{}–{}% of repeats".format(*PERCENTILES)
_PHASE = "phase (share of the cycle)"
_UNJUDGED = "No muscle has a verdict."
_LEAST_TOP = 0.05  # so that a quiet muscle looks quiet
_MOST_NAMED = 4  # recordings, in a figure's caption


@page.styled
def estimate_figure(estimate: Estimate) -> Figure:
    """A panel for each muscle and ground force, and two for how closely the legs follow."""
    report, time, shown = estimate.report, estimate.time, dict(_bands(estimate))
    titles, half = [*shown, "torque that the muscles lack"], math.ceil(len(shown) / 2)
    titles.insert(half, "landmark error, and the noise (dotted)")  # so that each ends a column
    title = f"Predicted activation: {estimate.title}"
    above, below = 0.5 + 0.2 * math.ceil(len(title) / 90), 1.1  # inches
    height = above + 1.1 * (half + 1) + below
    figure = page.new(height, title, estimate.muscles)
    # Set by hand, since an automatic layout takes as long as the prediction.
    figure.set_layout_engine(None)
    figure.subplots_adjust(0.08, below / height, 0.98, 1 - above / height, 0.22, 0.75)
    for text, inches in zip(figure.texts, (height - 0.1, 0.05), strict=False):
        text.set_y(inches / height)
    *grid, reserve = page.panels(figure, titles, 2, "time in the bout (s)", order="F")
    error = grid.pop(half)
    for axes, (name, (band, index, verdict, stance)) in zip(grid, shown.items(), strict=True):
        axes.title.set_text(name)  # on one line, or "not" could be parted from "determined"
        _trace(axes, time, band, index, verdict, page.BLUE)
        page.shade(axes, time, stance, color=page.PALE, lw=0)
        limits = min(axes.dataLim.y0, 0), max(1.05 * axes.dataLim.y1, _LEAST_TOP)
        axes.set(ylabel="activation" if verdict else "force (µN)", xlim=(0, time[-1]), ylim=limits)
    error.plot(time, estimate.error_um, color="black", lw=1)
    error.axhline(report["noise_um"], color="black", ls=":", lw=1)
    reserve.plot(time, np.linalg.norm(estimate.reserves, axis=1), color="black", lw=1)
    for axes, unit in (error, "µm"), (reserve, "µN mm"):
        axes.set(ylabel=unit, xlim=(0, time[-1]), ylim=(0, None))
    keys: Any = {"median" if report["repeats"] else "one prediction": Line2D([], [], c=page.BLUE)}
    if report["repeats"]:
        keys["median, if not determined"] = Line2D([], [], c=page.BLUE, ls="--")
        keys[_BAND] = Patch(color=page.BLUE, alpha=0.25, lw=0)
    if estimate.stance.any():
        keys["stance (white is swing)"] = Patch(color=page.PALE)
    page.add_legend(figure, keys, borderaxespad=2)
    return figure


def _bands(estimate: Estimate) -> Iterator[tuple[str, tuple[Band, int, Any, np.ndarray]]]:
    """Each panel's title, with its band, column in that band, any verdict, and the stance."""
    band, muscles = estimate.band, list(estimate.report["muscles"].items())
    stances = estimate.stance.reshape(len(estimate.time), -1).T
    for leg, own in enumerate(np.split(np.arange(len(muscles)), len(stances))):
        for k in own:
            name, verdict = muscles[k]
            yield f"{name}: {verdict['verdict']}", (band, k, verdict, stances[leg])
        if estimate.ground is not None and estimate.ground.any():
            forces = Band.of(estimate.ground[:, :, leg])._replace(median=estimate.ground[0, :, leg])
            for k, way in enumerate(("forward", "to the left", "up")):
                name = " ".join([*estimate.legs[leg : leg + 1], f"ground force {way}"])
                yield name, (forces, k, None, stances[leg])


@page.styled
def cycles_figure(averages: CycleAverages) -> Figure:
    """A panel for each muscle, with a trace for each group. Thin lines are single flies."""
    muscles, groups = averages.muscles, averages.groups
    height = 1.3 + 0.35 * len(groups) + 1.5 * math.ceil(len(muscles) / 3)
    figure = _new(averages, height, "activation over a cycle")
    (part,) = page.stacked(figure, 1)  # so that the legend stays clear of the figure's note
    grid, keys = page.panels(part, muscles, 3, _PHASE, "activation (0–1)", sharex=True), {}
    gap = min(0.05, 0.25 / len(groups))  # between the bars of stance, as a share of a panel
    for number, (name, group) in enumerate(groups.items()):
        color = page.colors(len(groups))[number]
        band, judged = group.band, group.verdicts(muscles).values()
        standing, top = group.stance.mean(axis=0) > 0.5, 1 - gap * number
        for index, (axes, verdict) in enumerate(zip(grid, judged, strict=True)):
            if len(group.flies) > 1 and muscles[index] not in group.unrecorded:
                axes.plot(PHASES, group.by_fly[..., index].T, color=color, lw=0.4, alpha=0.7)
            _trace(axes, PHASES, band, index, verdict, color, number)
            page.shade(axes, PHASES, standing, top - 0.6 * gap, top, color=color)
        keys[_caption(name, group)] = Line2D([], [], color=color)
    for axes in grid:
        top = max((1.05 + 1.2 * gap * len(groups)) * axes.dataLim.y1, _LEAST_TOP)
        axes.set(xlim=(0, 1), ylim=(0, top))
    notes = (
        f"Band: {_BAND}." if averages.repeats else "One prediction, with no band.",
        "Dashed: not determined." if averages.repeats >= FEWEST else _UNJUDGED,
        "Thin: one fly." * any(len(x.flies) > 1 for x in groups.values()),
        "Bar: stance, and swing elsewhere." * any(x.stance.any() for x in groups.values()),
    )
    page.add_legend(part, keys, title=" ".join(filter(None, notes)))
    return figure


@page.styled
def neurons_figure(averages: CycleAverages) -> Figure:
    """For each group, a panel for each pool, with its neurons' rates coloured by size."""
    pools, groups = list(dict.fromkeys(x.recruited_with for x in averages.neurons)), averages.groups
    key = "Dashed: its muscle is not determined." if averages.repeats >= FEWEST else _UNJUDGED
    heights = [1.5 + 1.4 * math.ceil(len(pools) / 3)] * len(groups)
    figure = _new(averages, sum(heights), "firing rates", f". Grey: stance. {key}")
    for part, (name, group) in zip(page.stacked(figure, *heights), groups.items(), strict=True):
        part.suptitle(_caption(name, group), size=10)
        judged = group.verdicts(averages.muscles).items()
        doubted = {muscle for muscle, x in judged if x["verdict"] == "not determined"}
        grid = page.panels(part, pools, 3, _PHASE, "rate (Hz)", sharex=True, sharey=True)
        rates = list(zip(averages.neurons, group.rates.mean(axis=0).T, strict=True))
        for axes, pool in zip(grid, pools, strict=True):
            own = sorted((x for x in rates if x[0].recruited_with == pool), key=lambda x: x[0].size)
            _draw_pool(axes, own, doubted)
            page.shade(axes, PHASES, group.stance.mean(axis=0) > 0.5, color=page.PALE)
        grid[0].set(xlim=(0, 1), ylim=(0, None))
        place: Any = {"ax": grid, "location": "bottom", "fraction": 0.13 / heights[0], "pad": 0.01}
        part.colorbar(_SIZES, label="size, as a share of a fast unit's", **place).ax.set_xlim(0, 1)
    return figure


def _new(averages: CycleAverages, height: float, shown: str, key: str = "") -> Figure:
    muscles = [x.prefixed(name) for x in averages.groups.values() for name in averages.muscles]
    return page.new(height, f"Predicted {shown}, model {averages.model}{key}", muscles)


def _draw_pool(axes: Axes, rates: list[tuple[Neuron, np.ndarray]], doubted: set[str]) -> None:
    """Neurons that have a word for a name are thicker, and in the legend."""
    pools = dict.fromkeys(neuron.pool for neuron, _ in rates)
    line = "-" if doubted.isdisjoint(pools) else "--"
    for neuron, rate in rates:
        word = neuron.name.rpartition("_")[-1]
        style: Any = {"lw": 1} if word.isdigit() else {"lw": 2.2, "label": word, "zorder": 3}
        axes.plot(PHASES, rate, line, color=_SIZES.to_rgba(np.array(neuron.size)), **style)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="upper left")
    axes.set_title(page.wrapped(" and ".join(pools) + ": no claw" * bool(np.isnan(rate).any()), 40))


def _caption(name: str, group: Group) -> str:
    start = "touchdown" if group.by == "stance" else f"greatest {group.by}"
    flies = f"{len(group.flies)} {'fly' if len(group.flies) == 1 else 'flies'}"
    files = list(dict.fromkeys(x["recording"] for x in group.bouts))
    more = [f"{len(files) - _MOST_NAMED} more"] * (len(files) > _MOST_NAMED)
    sides = " and ".join(sorted({x["leg"] for x in group.bouts if x["leg"]}))
    loads = " or ".join(f"{x:g}" for x in sorted({x["load"] for x in group.bouts}))
    count = f"{group.cycles.sum()} {'cycle' if group.cycles.sum() == 1 else 'cycles'}"
    cycles = f"{count} of {1000 * group.seconds:.0f} ms from {start}"
    parts = flies, cycles, sides and f"{sides} foreleg", f"load {loads}"
    facts, sources = ", ".join(filter(None, parts)), ", ".join(files[:_MOST_NAMED] + more)
    return page.wrapped(f"Group {name}: {facts}. From {sources}", 125)


def _trace(
    axes: Axes, x: np.ndarray, band: Band, index: int, verdict: Any, color: Any, row: int = 0
) -> None:
    """One column of a band. A muscle has a `verdict`, and a force has none."""
    if verdict and verdict["mean"] is None:
        place: Any = {"ha": "center", "transform": axes.transAxes}
        axes.text(0.5, 0.6 - row % 5 / 7, "not determined: no claw", color=color, **place)
        return
    median, low, high = (edge[:, index] for edge in band)
    is_doubted = verdict and verdict["verdict"] == "not determined"
    axes.fill_between(x, low, high, color=color, alpha=0.25, lw=0)
    axes.plot(x, median, "--" if is_doubted else "-", color=color)
