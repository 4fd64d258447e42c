"""Figures of what muscles do together: synergies, their robustness, and measured timing."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flyleg_envs.activity.synergies import Synergies
from flyleg_envs.plots.biomech import MAIN, SECOND


def synergy_figure(found: Mapping[str, Synergies]) -> Figure:
    """A row for each set of synergies: weights, time courses and variance explained."""
    figure = Figure(figsize=(15, 4.3 * len(found)), layout="constrained")
    rows = figure.subfigures(len(found), squeeze=False)[:, 0]
    for row, (name, synergies) in zip(rows, found.items(), strict=True):
        count, activity = len(synergies.weights), synergies.activity
        row.suptitle(name, x=0.005, ha="left", weight="bold", parse_math=False)
        ratios = [2.4 / count] * count + [3, 2]
        *panels, courses, variance = row.subplots(1, count + 2, width_ratios=ratios)
        places = range(len(activity.columns))
        for k, (axes, weights) in enumerate(zip(panels, synergies.weights, strict=True)):
            axes.barh(places, weights, color=f"C{k}")
            names = activity.columns if k == 0 else [""] * len(places)
            axes.set_yticks(places, names, fontsize=8, parse_math=False)
            axes.set(title=f"Synergy {k + 1}", xlabel="weight", ylim=(len(places) - 0.4, -0.6))
        courses.plot(activity.time, synergies.courses)
        courses.set(title="Time courses", xlabel="time (s)")
        for key, shares in synergies.variance.items():
            style = {"linestyle": ":"} if "shuffled" in key else {"marker": "o"}
            style |= {"color": "gray" if "uncentred" in key else "black"}
            numbers, label = np.arange(len(shares)) + 1, key.replace("_", ", ")
            variance.plot(numbers, np.multiply(shares, 100), label=label, **style)
        variance.set(title="Variance explained (%)", xlabel="synergies", xticks=numbers)
        variance.set_ylim(min(variance.get_ylim()[0], 0), 102)
        variance.legend(frameon=False, fontsize=8, loc="lower right")
    return figure


def sensitivity_figure(result: Mapping[str, Any]) -> Figure:
    """What `biomech.sensitivity` gives. A cell is blue where the prediction holds."""
    factors = result["factors"]
    muscles = list(next(iter(factors.values()))["shifts"])
    shifts = np.array([list(x["shifts"].values()) for x in factors.values()], dtype=float).T
    cosines = np.array([x["cosines"] for x in factors.values()]).T
    figure = Figure(figsize=(7.5, 2 + 0.3 * (len(muscles) + len(cosines))), layout="constrained")
    upper, lower = figure.subplots(2, sharex=True, height_ratios=(len(muscles), len(cosines)))
    _verdicts(upper, shifts, shifts <= result["tolerance"], muscles)
    numbers = [f"synergy {k + 1}" for k in range(len(cosines))]
    _verdicts(lower, cosines, cosines >= result["least_cosine"], numbers)
    upper.set_title(f"Furthest shift of the peak, in cycles (holds to {result['tolerance']:g})")
    lower.set_title(f"Least cosine (holds from {result['least_cosine']:g})")
    lower.set_xticks(range(len(factors)), [f"peak force ×{factor}" for factor in factors])
    return figure


def timing_figure(result: Mapping[str, Any]) -> Figure:
    """What `biomech.compare_timing` gives: each muscle's mean cycle, with its two peaks."""
    muscles = result["muscles"]
    across = min(len(muscles), 4)
    down = math.ceil(len(muscles) / across)
    figure = Figure(figsize=(max(3.3 * across, 6), 0.8 + 2.3 * down), layout="constrained")
    for index, (name, figures) in enumerate(muscles.items()):
        axes = figure.add_subplot(down, across, index + 1, xlim=(0, 1))
        for kind, color in ("predicted", MAIN), ("measured", SECOND):
            levels = result["cycle_averages"][kind][index]
            axes.plot(np.arange(len(levels)) / len(levels), levels, color=color, label=kind)
            if (peak := figures[f"{kind}_phase"]) is not None:
                axes.axvline(peak, color=color, linestyle=":")
        verdict = "agrees" if figures["agrees"] else "differs"
        axes.set_title(f"{name}\n{verdict}", fontsize=9, parse_math=False)
    figure.supxlabel(f"phase, from a maximum of {result['cycle_joint']}", fontsize=10)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def _verdicts(axes: Axes, values: np.ndarray, holds: np.ndarray, names: list[str]) -> None:
    shades = np.where(np.isnan(values), 0.0, np.where(holds, 0.4, -0.4))
    axes.imshow(shades, "RdBu", vmin=-1, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        text = "no peak" if np.isnan(value) else f"{value:.2f}"
        axes.text(column, row, text, ha="center", va="center", fontsize=8)
    axes.set_yticks(range(len(names)), names, fontsize=8, parse_math=False)
