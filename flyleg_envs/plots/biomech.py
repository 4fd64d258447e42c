"""The figures of `flyleg biomech`: OpenSim's results, the making of muscles, and their timing."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from flyleg_envs.files import PathLike
from flyleg_envs.model.units import own_unit
from flyleg_envs.plots import page
from flyleg_envs.plots.page import BLUE, ORANGE
from flyleg_envs.plots.saving import save_figure

if TYPE_CHECKING:
    from flyleg_envs.biomech import Calibration, Conversion, MusclePath, Result, Synergies

_HOLDS, _FAILS = "#a7d0e4", "#f7b799"
# The tables that a figure shows, each with its quantity and the table that is drawn behind it.
_SECTIONS = {
    "angles": ("angle", "reference"),
    "marker_errors": ("error", None),
    "activations": ("activation", "excitations"),
    "fiber_lengths": ("length", None),
    "joint_forces": ("force", None),
    "torques": ("torque", "reserves"),
}


@page.styled
def plot_result(result: "Result", out: PathLike | None = None) -> Figure:
    """A panel for each joint and muscle over time, with failed frames shaded."""
    names = [name for name in _SECTIONS if name in result.tables]
    heights = [1.2 + 1.3 * math.ceil(len(result[name].columns) / 3) for name in names]
    figure = page.new(sum(heights))
    failed = np.isin(np.arange(len(result.time)), result.failed_frames)
    for part, name in zip(page.stacked(figure, *heights), names, strict=True):
        table, (quantity, behind) = result[name], _SECTIONS[name]
        scale, unit = (180 / np.pi, "°") if table.unit == "rad" else (1, table.unit or "0–1")
        part.suptitle(name.replace("_", " ").capitalize(), x=0.005, ha="left", weight="bold")
        grid = page.panels(part, table.columns, 3, "time (s)", f"{quantity}\n({unit})")
        for axes, column in zip(grid, table.columns, strict=True):
            for shown, color in (behind, ORANGE), (name, BLUE):
                if shown in result.tables:
                    axes.plot(result.time, scale * result[shown][column], color=color, label=shown)
            if failed.any():
                page.shade(axes, result.time, failed, color=page.PALE, label="failed frames")
            if name == "activations":
                axes.set_ylim(-0.05, 1.05)
        page.add_legend(part)
    if out is not None:
        save_figure(figure, out)
    return figure


@page.styled
def plot_conversion(conversion: "Conversion", out: PathLike | None = None) -> Figure:
    """Each muscle's force in MuJoCo against its force in OpenSim, on poses that were not fitted."""
    names = [muscle.name for muscle in conversion.anatomy.muscles]
    unit = own_unit("µN", conversion.anatomy.gravity)
    figure = page.new(1 + 2.3 * math.ceil(len(names) / 3))
    labels = f"force in OpenSim ({unit})", f"force in MuJoCo ({unit})"
    for index, axes in enumerate(page.panels(figure, names, 3, *labels)):
        for condition, color in (("moving", ORANGE), ("isometric", BLUE), ("passive", "black")):
            wanted = getattr(conversion.opensim, condition)[:, index]
            got = getattr(conversion.mujoco, condition)[:, index]
            axes.plot(wanted, got, ".", color=color, markersize=2, label=condition)
        axes.axline((0, 0), slope=1, color="gray", linewidth=0.7, zorder=0, label="equal")
    page.add_legend(figure, markerscale=5)
    if out is not None:
        save_figure(figure, out)
    return figure


@page.styled
def calibration_figure(calibration: "Calibration") -> Figure:
    """Each joint's Pareto front in its first two clips, and how its errors fell."""
    populations, clips = calibration.populations, calibration.report["clips"]
    figure = page.new(7 * math.ceil(len(populations) / 3))
    above, below = page.stacked(figure, 4, 3)
    first, second = (f"relative error on {clip}" for clip in clips[:2])
    fronts = page.panels(above, list(populations), 3, first, second)
    falls = page.panels(below, list(populations), 3, "generation", "the chosen one's error")
    for population, upper, lower in zip(populations.values(), fronts, falls, strict=True):
        errors, kept = population.errors[:, :2], population.kept()
        upper.loglog(*errors.T, ".", color="#bbbbbb", markersize=3, label="last generation")
        upper.plot(*errors[population.front()].T, ".", color="black", label="Pareto front")
        upper.plot(*errors[kept].T, "o", color=BLUE, fillstyle="none", label="good at both")
        upper.plot(*errors[kept[0]], "*", color=ORANGE, markersize=13, label="chosen")
        upper.plot(*population.start[:2], "s", color="black", label="starting model")
        lines = lower.semilogy(np.vstack([population.start, population.history]))
        for axis in upper.xaxis, upper.yaxis, lower.yaxis:
            page.plain_log(axis, 1, 3)
    page.add_legend(above)
    page.add_legend(below, dict(zip(clips, lines, strict=True)))
    return figure


@page.styled
def path_figure(path: "MusclePath") -> Figure:
    """The mesh, its centre line and the path, on the limb, from three sides."""
    figure = page.new(3.7)
    vertices = path.vertices[:: 1 + len(path.vertices) // 5000]
    corners = np.vstack([path.bones[:, 0], path.bones[-1:, 1]])
    middle = (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    low, high = (middle + sign * 0.8 * np.ptp(vertices, axis=0).max() for sign in (-1, 1))
    for axes, (x, y) in zip(figure.subplots(1, 3), ((0, 2), (1, 2), (0, 1)), strict=True):
        axes.plot(*vertices[:, [x, y]].T, ".", color="0.7", markersize=2, label="mesh")
        axes.plot(*corners[:, [x, y]].T, "s-", color="black", markersize=4, label="limb")
        axes.plot(*path.centre_line.points[:, [x, y]].T, color=BLUE, label="centre line")
        axes.plot(*path.points[:, [x, y]].T, "o--", color=ORANGE, label="path")
        axes.set(xlim=(low[x], high[x]), ylim=(low[y], high[y]), aspect="equal")
        axes.set(xlabel=f"{'xyz'[x]} (mm)", ylabel=f"{'xyz'[y]} (mm)")
    page.add_legend(figure, markerscale=1.5)
    return figure


@page.styled
def synergy_figure(found: Mapping[str, "Synergies"]) -> Figure:
    """For each set of synergies, their weights above their time courses and variance explained."""
    heights = [(1.2 + page.LINE * len(x.activity.columns), 3.2) for x in found.values()]
    figure = page.new(np.sum(heights))
    parts = page.stacked(figure, *np.ravel(heights))
    for upper, lower, (name, synergies) in zip(parts[::2], parts[1::2], found.items(), strict=True):
        count, activity = len(synergies.weights), synergies.activity
        upper.suptitle(name, x=0.005, ha="left", weight="bold")
        upper.supxlabel("weight (0–1) in each synergy", size=10)
        grid = page.panels(upper, [str(k + 1) for k in range(count)], count, sharey=True)
        courses, variance = lower.subplots(1, 2, width_ratios=(3, 2))
        for k, color in enumerate(page.colors(count)):
            grid[k].barh(range(len(activity.columns)), synergies.weights[k], color=color)
            courses.plot(activity.time, synergies.courses[:, k], c=color, label=f"synergy {k + 1}")
        page.name_rows(grid[0], activity.columns)
        courses.set(title="Time courses", xlabel="time (s)", ylabel="level, as in the activity")
        for key, shares in synergies.variance.items():
            style = {"linestyle": ":"} if "shuffled" in key else {"marker": "o"}
            style |= {"color": "gray" if "uncentred" in key else "black"}
            numbers, label = np.arange(len(shares)) + 1, key.replace("_", ", ")
            variance.plot(numbers, np.multiply(shares, 100), label=label, **style)
        variance.set(ylabel="variance explained (%)", xlabel="synergies", xticks=numbers)
        variance.set_ylim(min(variance.get_ylim()[0], 0), 102)
        page.add_legend(lower)
    return figure


@page.styled
def sensitivity_figure(result: Mapping[str, Any]) -> Figure:
    """What `biomech.sensitivity` gives. A cell is blue where the prediction holds."""
    factors = result["factors"]
    muscles = list(next(iter(factors.values()))["shifts"])
    shifts = np.array([list(x["shifts"].values()) for x in factors.values()], dtype=float).T
    cosines = np.array([x["cosines"] for x in factors.values()]).T
    figure = page.new(2 + 0.3 * (len(muscles) + len(cosines)))
    upper, lower = figure.subplots(2, sharex=True, height_ratios=(len(muscles), len(cosines)))
    _verdicts(upper, shifts, shifts <= result["tolerance"], muscles)
    numbers = [f"synergy {k + 1}" for k in range(len(cosines))]
    _verdicts(lower, cosines, cosines >= result["least_cosine"], numbers)
    upper.set_title(f"Furthest shift of the peak, in cycles (holds to {result['tolerance']:g})")
    lower.set_title(f"Least cosine (holds from {result['least_cosine']:g})")
    lower.set_xticks(range(len(factors)), [f"×{factor}" for factor in factors])
    lower.set_xlabel("peak force")
    page.add_legend(figure, {"holds": Patch(color=_HOLDS), "does not hold": Patch(color=_FAILS)})
    return figure


@page.styled
def timing_figure(result: Mapping[str, Any]) -> Figure:
    """What `biomech.compare_timing` gives: each muscle's mean cycle, with its two peaks."""
    muscles = result["muscles"]
    title = f"The mean cycle, from a maximum of {result['cycle_joint']}"
    figure = page.new(1.3 + 2 * math.ceil(len(muscles) / 3), title)
    titles = [f"{name}: {'agrees' if x['agrees'] else 'differs'}" for name, x in muscles.items()]
    grid = page.panels(figure, titles, 3, "phase (cycles)", "activity (0–1)")
    for index, (axes, figures) in enumerate(zip(grid, muscles.values(), strict=True)):
        for kind, color in ("predicted", BLUE), ("measured", ORANGE):
            levels = result["cycle_averages"][kind][index]
            axes.plot(np.arange(len(levels)) / len(levels), levels, color=color, label=kind)
            if (peak := figures[f"{kind}_phase"]) is not None:
                axes.axvline(peak, color=color, linestyle=":", label=f"{kind} peak")
        axes.set_xlim(0, 1)
    page.add_legend(figure)
    return figure


def _verdicts(axes: Axes, values: np.ndarray, holds: np.ndarray, names: list[str]) -> None:
    shades = np.where(holds[..., None], to_rgb(_HOLDS), to_rgb(_FAILS))
    shades[np.isnan(values)] = 1
    axes.imshow(shades, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        text = "no peak" if np.isnan(value) else f"{value:.2f}"
        axes.text(column, row, text, ha="center", va="center")
    page.name_rows(axes, names)
