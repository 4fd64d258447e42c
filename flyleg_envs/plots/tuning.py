"""The figure of the proprioceptors' tuning curves."""

import math
from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from flyleg_envs.files import PathLike
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.limb import load_limb
from flyleg_envs.neurons.proprioceptors import Cell, Proprioceptors

_UNITS = {"angle": "(°)", "velocity": "velocity (°/s)", "speed": "velocity (°/s)"}
_STYLES = ("-", "--", ":")
_COLUMNS = 3


def tuning_figure(model: PathLike = DEFAULT_MODEL) -> Figure:
    """A panel for each population and joint, with a line for each cell."""
    limb, panels = load_limb(model), defaultdict(list)
    for cell in Proprioceptors(limb).cells:
        panels[cell.population, cell.joint].append(cell)
    rows = math.ceil(len(panels) / _COLUMNS)
    figure = Figure(figsize=(11, 2.2 * rows), layout="constrained")
    for place, ((population, joint), cells) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(rows, _COLUMNS, place, ylim=(-0.05, 1.05))
        axes.set_title(population.replace("_", " "), fontsize=10, weight="bold")
        axes.set_xlabel(f"{joint} {_UNITS.get(cells[0].signal, 'load (µN mm)')}")
        if cells[0].signal == "angle":
            axes.axvspan(*np.degrees(limb.model.joint(joint).range), color="0.94")
        _draw(axes, cells)
    figure.supylabel("response", fontsize=10)
    return figure


def _draw(axes: Axes, cells: list[Cell]) -> None:
    kind, ends = cells[0].signal, [cell.full for cell in cells]
    if kind in ("velocity", "speed"):
        half = np.geomspace(1e-3, 1.5 * max(ends), 300)
        signal = np.concatenate([-half[::-1], half])
        axes.set_xscale("symlog", linthresh=10)
        axes.set_xticks([-1000, -10, 10, 1000])
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    else:
        margin = 0.05 * np.ptp(ends)
        signal = np.linspace(min(ends) - margin, max(ends) + margin, 500)
    shown = signal if kind == "load" else np.degrees(signal)
    for rises, color in (True, "#d55e00"), (False, "#0072b2"):
        own = [cell for cell in cells if (cell.full > cell.threshold) == rises]
        for cell, style in zip(own, _STYLES, strict=False):
            response = cell.response(abs(signal) if kind == "speed" else signal)
            label = cell.name.rpartition(f"{cell.joint}_")[2].removeprefix(f"{cell.population}_")
            axes.plot(shown, response, style, color=color, label=label)
    axes.legend(fontsize=7, frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
