"""Figures of predicted activity with its bands: of one bout, and over the cycles of many."""

import textwrap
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
from flyleg_envs.activity.verdicts import FEWEST, PERCENTILES, Band, Verdict
from flyleg_envs.plots.episodes import add_caveat

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_SIZES = ScalarMappable(Normalize(0, 1.3), "plasma")  # which leaves out its palest
_GROUND = "#e6e6e6"
_BAND = "{}–{}% of repeats".format(*PERCENTILES)
_LEAST_TOP = 0.05  # so that a quiet muscle looks quiet
_COLUMNS = 4
_MOST_NAMED = 4  # recordings, in a figure's caption


def estimate_figure(estimate: Estimate) -> Figure:
    """A panel for each muscle and ground force, and two for how closely the legs follow.

    A fly has a column for each leg.
    """
    report, time, colour = estimate.report, estimate.time, _COLOURS[0]
    columns, shown = len(estimate.legs) or 2, list(_panels(estimate))
    rows = -(-len(shown) // columns) + 1
    title = textwrap.fill(f"Predicted activation: {estimate.title}", 130)
    above, below = 0.4 + 0.2 * len(title.splitlines()), 0.85  # inches
    height = above + 1.15 * rows + below
    figure = Figure(figsize=(max(13, 4.8 * columns), height))
    # Set by hand, since an automatic layout takes as long as the prediction.
    figure.subplots_adjust(0.055, below / height, 0.985, 1 - above / height, 0.13, 0.32)
    figure.suptitle(title, y=1 - 0.08 / height, parse_math=False)
    grid = figure.subplots(rows, columns, squeeze=False)
    panels = grid[:-1].T.ravel()
    for axes, (name, band, index, verdict, stance) in zip(panels, shown, strict=False):
        _trace(axes, time, band, index, verdict, colour, 1.2)
        _mark(axes, time, stance, 0, 1, color=_GROUND, zorder=0)
        axes.set_title(name, loc="left", size=9, y=1, pad=2, parse_math=False)
        axes.set_title(verdict["verdict"], loc="right", size=9, y=1, pad=2)
        limits = min(axes.dataLim.y0, 0), max(1.05 * axes.dataLim.y1, _LEAST_TOP)
        axes.set(xlim=(0, time[-1]), ylim=limits, xticks=[])
    for axes in (*panels[len(shown) :], *grid[-1, 2:]):
        axes.set_visible(False)
    error, reserve = grid[-1, :2]
    error.plot(time, estimate.error_um, color="black", lw=1)
    error.axhline(report["noise_um"], color="black", ls=":", lw=1)
    error.set_title("landmark error (µm), and the noise", loc="left", size=9, pad=2)
    reserve.plot(time, np.linalg.norm(estimate.reserves, axis=1), color="black", lw=1)
    reserve.set_title("torque that the muscles lack (µN mm)", loc="left", size=9, pad=2)
    for axes in error, reserve:
        axes.set(xlabel="time in the bout (s)", xlim=(0, time[-1]), ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
    keys = [Line2D([], [], color=colour, label="median" if report["repeats"] else "one prediction")]
    bands = [Patch(color=colour, alpha=0.25, lw=0, label=_BAND)] * bool(report["repeats"])
    ground = [Patch(color=_GROUND, label="stance (white is swing)")] * bool(estimate.stance.any())
    figure.legend(handles=[*keys, *bands, *ground], loc="lower center", ncols=3, frameon=False)
    add_caveat(figure, estimate.muscles)
    return figure


def _panels(estimate: Estimate) -> Iterator[tuple[str, Band, int, Any, np.ndarray]]:
    """Each one's name, band, column in that band, verdict and stance."""
    band, muscles = estimate.band, list(estimate.report["muscles"].items())
    stances = estimate.stance.reshape(len(estimate.time), -1).T
    for leg, own in enumerate(np.split(np.arange(len(muscles)), len(stances))):
        yield from ((muscles[k][0], band, k, muscles[k][1], stances[leg]) for k in own)
        if estimate.ground is not None and estimate.ground.any():
            forces = Band.of(estimate.ground[:, :, leg])._replace(median=estimate.ground[0, :, leg])
            for k, way in enumerate(("forward", "to the left", "up")):
                name = " ".join([*estimate.legs[leg : leg + 1], f"ground force {way} (µN)"])
                yield name, forces, k, {"verdict": "", "mean": 0}, stances[leg]


def cycles_figure(averages: CycleAverages) -> Figure:
    """A panel for each muscle, with a trace for each group. Thin lines are single flies."""
    muscles, groups = averages.muscles, averages.groups
    rows = -(-len(muscles) // _COLUMNS)
    figure = Figure(figsize=(13, 1.2 + 0.35 * len(groups) + 2.1 * rows), layout="constrained")
    figure.suptitle(f"Predicted activation over a cycle, model {averages.model}", parse_math=False)
    add_caveat(figure, muscles)
    panels = figure.subplots(rows, _COLUMNS, sharex=True, squeeze=False).ravel()
    keys = []
    for number, (name, group) in enumerate(groups.items()):
        colour = _COLOURS[number % len(_COLOURS)]
        judged = group.verdicts(muscles).values()
        band = group.band
        flies = group.by_fly.swapaxes(0, 1)
        standing = group.stance.mean(axis=0) > 0.5
        for index, (axes, verdict) in enumerate(zip(panels, judged, strict=False)):
            if len(group.flies) > 1 and muscles[index] not in group.unrecorded:
                axes.plot(PHASES, flies[..., index], color=colour, lw=0.4, alpha=0.7)
            _trace(axes, PHASES, band, index, verdict, colour, 1.8, number)
            _mark(axes, PHASES, standing, 0.975 - 0.035 * number, 1 - 0.035 * number, color=colour)
        keys.append(Line2D([], [], color=colour, lw=1.8, label=_caption(name, group)))
    for axes, name in zip(panels, muscles, strict=False):
        axes.set_title(name, size=9, parse_math=False)
        top = max((1.05 + 0.04 * len(groups)) * axes.dataLim.y1, _LEAST_TOP)
        axes.set(xlim=(0, 1), ylim=(0, top))
    for axes in panels[len(muscles) :]:
        axes.set_visible(False)
    for axes in panels[max(len(muscles) - _COLUMNS, 0) : len(muscles)]:
        axes.set_xlabel("share of the cycle")
        axes.tick_params(labelbottom=True)
    figure.supylabel("activation", size=10)
    legend = figure.legend(
        handles=keys, loc="outside lower center", frameon=False, title=_key(averages), fontsize=9
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def neurons_figure(averages: CycleAverages) -> Figure:
    """For each group, a panel for each pool, with its neurons' rates coloured by size."""
    pools = dict.fromkeys(x.recruited_with for x in averages.neurons)
    rows, groups = -(-len(pools) // _COLUMNS), averages.groups
    figure = Figure(figsize=(13, (1.6 + 1.8 * rows) * len(groups)))
    parts = figure.subfigures(len(groups), squeeze=False)[:, 0]
    for part, (name, group) in zip(parts, groups.items(), strict=True):
        title = f"Predicted firing rates, model {averages.model}. Grey: stance."
        judged = group.verdicts(averages.muscles).items()
        doubted = {muscle for muscle, x in judged if x["verdict"] == "not determined"}
        title += " Dashed: its muscle is not determined." * bool(doubted)
        part.suptitle(f"{title}\n{_caption(name, group)}", size=10, y=0.99, parse_math=False)
        layout = {"left": 0.055, "right": 0.92, "bottom": 0.06, "top": 0.9, "hspace": 0.35}
        panels = part.subplots(rows, _COLUMNS, sharey=True, gridspec_kw=layout).ravel()
        rates = list(zip(averages.neurons, group.rates.mean(axis=0).T, strict=True))
        for axes, pool in zip(panels, pools, strict=False):
            own = sorted((x for x in rates if x[0].recruited_with == pool), key=lambda x: x[0].size)
            _draw_pool(axes, own, doubted)
            _mark(axes, PHASES, group.stance.mean(axis=0) > 0.5, 0, 1, color=_GROUND, zorder=0)
        for axes in panels[len(pools) :]:
            axes.set_visible(False)
        panels[0].set_ylim(bottom=0)
        part.supxlabel("share of the cycle", size=10)
        part.supylabel("rate (Hz)", x=0.005, size=10)
        bar = part.add_axes((0.94, 0.3, 0.012, 0.4))
        part.colorbar(_SIZES, bar, label="size, as a share of a fast unit's").ax.set_ylim(0, 1)
    return figure


def _draw_pool(axes: Axes, rates: list[tuple[Neuron, np.ndarray]], doubted: set[str]) -> None:
    """Neurons that have a word for a name are thicker, and in the legend."""
    pools = dict.fromkeys(neuron.pool for neuron, _ in rates)
    line = "-" if doubted.isdisjoint(pools) else "--"
    for neuron, rate in rates:
        word = neuron.name.rpartition("_")[-1]
        style: Any = {"lw": 1} if word.isdigit() else {"lw": 2.2, "label": word, "zorder": 3}
        axes.plot(PHASES, rate, line, color=_SIZES.to_rgba(np.array(neuron.size)), **style)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, fontsize=7, loc="upper left")
    title = " and ".join(pools) + ": no claw" * bool(np.isnan(rate).any())
    axes.set_title(title, size=9, parse_math=False)
    axes.set_xlim(0, 1)


def _key(averages: CycleAverages) -> str:
    groups = averages.groups.values()
    parts = (
        f"Band: {_BAND}." if averages.repeats else "One prediction, with no band.",
        "Dashed: not determined." if averages.repeats >= FEWEST else "No muscle has a verdict.",
        any(len(x.flies) > 1 for x in groups) and "Thin: one fly.",
        any(x.stance.any() for x in groups) and "Bar: stance, and swing elsewhere.",
    )
    return " ".join(part for part in parts if part)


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
    return textwrap.fill(f"Group {name}: {facts}. From {sources}", 170, break_on_hyphens=False)


def _trace(
    axes: Axes,
    x: np.ndarray,
    band: Band,
    muscle: int,
    verdict: Verdict,
    colour: str,
    width: float,
    row: int = 0,
) -> None:
    if verdict["mean"] is None:
        place: Any = {"ha": "center", "transform": axes.transAxes}
        axes.text(0.5, 0.5 - row / 10, "not determined: no claw", color=colour, size=9, **place)
        return
    median, low, high = (edge[:, muscle] for edge in band)
    style = "--" if verdict["verdict"] == "not determined" else "-"
    axes.fill_between(x, low, high, color=colour, alpha=0.25, lw=0)
    axes.plot(x, median, color=colour, ls=style, lw=width)


def _mark(axes: Axes, x: np.ndarray, on: np.ndarray, low: float, high: float, **style: Any) -> None:
    """Fill the times that are `on`, between two shares of the panel's height."""
    across = axes.get_xaxis_transform()
    axes.fill_between(x, low, high, where=on, lw=0, transform=across, **style)
    axes.spines[["top", "right"]].set_visible(False)
