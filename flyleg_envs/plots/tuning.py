"""The figure of the proprioceptors' tuning curves."""

import math
from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flyleg_envs.files import PathLike
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.limb import load_limb
from flyleg_envs.neurons.proprioceptors import Cell, Proprioceptors
from flyleg_envs.plots import page

_UNITS = {"angle": "(°)", "velocity": "velocity (°/s)", "speed": "velocity (°/s)"}
_STYLES = ("-", "--", ":")


@page.styled
def tuning_figure(model: PathLike = DEFAULT_MODEL) -> Figure:
    """A panel for each population and joint, with a line for each cell."""
    limb, groups = load_limb(model), defaultdict(list)
    for cell in Proprioceptors(limb).cells:
        groups[cell.population, cell.joint].append(cell)
    key = "Each cell's response. Grey is a joint's range, and velocity has a log axis."
    figure = page.new(0.4 + 2 * math.ceil(len(groups) / 3), key)
    titles = [population.replace("_", " ") for population, _ in groups]
    grid = page.panels(figure, titles, 3, ylabel="response (0–1)", sharey=True)
    for axes, ((_, joint), cells) in zip(grid, groups.items(), strict=True):
        axes.set_xlabel(f"{joint} {_UNITS.get(cells[0].signal, 'load (µN mm)')}")
        axes.title.set_fontweight("bold")
        if cells[0].signal == "angle":
            axes.axvspan(*np.degrees(limb.model.joint(joint).range), color="0.94")
        _draw(axes, cells)
    return figure


def _draw(axes: Axes, cells: list[Cell]) -> None:
    kind, ends = cells[0].signal, [cell.full for cell in cells]
    if kind in ("velocity", "speed"):
        half = np.geomspace(1e-3, 1.5 * max(ends), 300)
        signal = np.concatenate([-half[::-1], half])
        axes.set_xscale("symlog", linthresh=10)
        axes.set_xticks([-1000, -10, 10, 1000], ["−1000", "−10", "10", "1000"])
    else:
        margin = 0.05 * np.ptp(ends)
        signal = np.linspace(min(ends) - margin, max(ends) + margin, 500)
    shown = signal if kind == "load" else np.degrees(signal)
    for rises, color in (True, page.ORANGE), (False, page.BLUE):
        own = [cell for cell in cells if (cell.full > cell.threshold) == rises]
        for cell, style in zip(own, _STYLES, strict=False):
            response = cell.response(abs(signal) if kind == "speed" else signal)
            label = cell.name.rpartition(f"{cell.joint}_")[2].removeprefix(f"{cell.population}_")
            axes.plot(shown, response, style, color=color, label=label)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1.5, borderaxespad=0)
