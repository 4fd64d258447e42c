"""Figures of virtual experiments: stimulation and lesions."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure, SubFigure

from flyleg_envs.control import Simulation
from flyleg_envs.plots.episodes import LEG, add_caveat

_POSES = 13
_MOST_LINES = 10  # of angles or rates
_COLORS = colormaps["tab20"](np.r_[0:20:2, 1:20:2])
_DASHES = ("-", "--", ":", "-.")  # for the neurons of one muscle
_NOTICEABLE = 0.02  # of the largest change in any muscle's tension


def simulation_figure(simulation: Simulation) -> Figure:
    """The limb's poses over time, beside its angles, the forces, and a raster of any spikes.

    A free body has its path in place of poses, and the ground's forces in place of its muscles'.
    """
    figure = Figure(figsize=(14, 10), layout="constrained")
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=(2, 3))[0]
    (_draw_path if simulation.limb.is_free else _draw_poses)(left, simulation)
    _draw_traces(right, simulation)
    add_caveat(figure, simulation.limb.muscles)
    return figure


def _draw_path(figure: SubFigure, simulation: Simulation) -> None:
    """From above, with the places where the claws stood."""
    axes, limb = figure.subplots(), simulation.limb
    for name, color in zip(limb.claws, _COLORS, strict=False):
        stood = simulation.landmarks[simulation.ground[name][:, 2] > 0, limb.landmarks.index(name)]
        axes.plot(*stood[:, :2].T, ".", color=color, markersize=3)
    path = axes.scatter(simulation.qpos[:, 0], simulation.qpos[:, 1], c=1000 * simulation.time, s=6)
    axes.set(xlabel="x (mm)", ylabel="y (mm)", title="The body and its footprints, from above")
    axes.set_aspect("equal", "datalim")
    figure.colorbar(path, label="time (ms)", location="bottom", shrink=0.6)


def _draw_raster(axes: Axes, trains: Mapping[str, np.ndarray], targets: Mapping[str, str]) -> None:
    """A row for each neuron's spikes, in ms. With many, a label marks each muscle or leg."""
    for row, times in enumerate(trains.values()):
        axes.vlines(times, row - 0.4, row + 0.4, "black", linewidth=0.7)
    labels = list(trains)
    for group in targets.__getitem__, lambda name: name.partition("_")[0]:
        labels = [group(x) for x in trains] if len(set(labels)) > len(_COLORS) else labels
    rows = [labels.index(label) for label in dict.fromkeys(labels)]
    axes.set_yticks(rows, [labels[row] for row in rows], fontsize=7, parse_math=False)
    axes.yaxis.tick_right()
    axes.set(ylabel="spikes", ylim=(len(trains) - 0.5, -0.5))


def _draw_poses(figure: SubFigure, simulation: Simulation) -> None:
    """From the side and from the front, or from only one if the limb stays in that plane."""
    time_ms = 1000 * simulation.time
    lines = np.insert(simulation.landmarks, 0, 0.0, axis=1)
    spans = np.ptp(lines, axis=(0, 1))
    seen = [across for across in (0, 1) if spans[across] > 1e-3 * spans.max()] or [0]
    widths = np.maximum(spans[seen], 0.3 * spans.max())
    views = figure.subplots(1, len(seen), sharey=True, squeeze=False, width_ratios=widths)[0]
    colors = ScalarMappable(Normalize(0, time_ms[-1]), colormaps["viridis"])
    for across, axes in zip(seen, views, strict=True):
        axes.plot(*lines[:, -1, [across, 2]].T, ":", color="gray", linewidth=1)
        for step in np.linspace(0, len(lines) - 1, _POSES).round().astype(int):
            color = colors.to_rgba(time_ms[step])
            axes.plot(*lines[step][:, [across, 2]].T, "o-", color=color, markersize=3)
        axes.set(xlabel=f"{'xy'[across]} (mm)", title=("Side", "Front")[across], aspect="equal")
    views[0].set_ylabel("z (mm)")
    figure.colorbar(
        colors, ax=views, label="time (ms)", location="bottom", shrink=0.6, panchor=False
    )


def _draw_traces(figure: SubFigure, simulation: Simulation) -> None:
    """Only the joints that moved, and the muscles that were excited or pulled when stretched.

    Neurons that only rested are left out, and so is the steady tone that they give.
    """
    limb, swing = simulation.limb, np.ptp(simulation.tension, axis=0)
    rates = {x: simulation.rates[x] for x in simulation.targets if x not in simulation.resting}
    tone = simulation.excitations[0] if simulation.resting else 0.0
    shown = ~np.isclose(simulation.excitations, tone).all(axis=0)
    shown |= swing > _NOTICEABLE * swing.max()
    shown |= np.isin(limb.muscles, [simulation.targets[name] for name in rates])
    muscles = list(compress(limb.muscles, shown))
    angles = np.degrees(simulation.qpos[:, limb.hinges])
    spans = np.ptp(angles, axis=0)
    moved = spans >= max(min(0.01, spans.max()), np.sort(spans)[-_MOST_LINES:][0])
    traces: dict[str, tuple[Sequence[str], np.ndarray]] = {
        "angle (°)": (list(compress(limb.joints, moved)), angles[:, moved]),
        "activation": (muscles, simulation.act[:, shown]),
        "tension (µN)": ((), simulation.tension[:, shown]),
    }
    if limb.is_free and limb.claws:
        lifts = np.column_stack([simulation.ground[name][:, 2] for name in limb.claws])
        traces = {"angle (°)": traces["angle (°)"], "ground force, up (µN)": (limb.claws, lifts)}
    elif 0 < len(rates) <= _MOST_LINES:
        traces["rate (Hz)"] = (list(rates), np.column_stack(list(rates.values())))
    if simulation.probe_force is not None:
        traces["probe force (µN)"] = ((), simulation.probe_force)
    if simulation.imposed_torque is not None:
        traces["imposed torque (µN mm)"] = ((), simulation.imposed_torque)
    trains = {x: 1000 * simulation.spikes[x] for x in rates if len(simulation.spikes[x])}
    heights = [1] * len(traces) + [1.5] * bool(trains)
    panels = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    if trains:
        _draw_raster(panels[-1], trains, simulation.targets)
    for axes, (label, (names, values)) in zip(panels, traces.items(), strict=False):
        axes.set_prop_cycle(color=[LEG] if values.ndim == 1 else _COLORS)
        style = "steps-post" if label == "rate (Hz)" else "default"
        lines = axes.plot(1000 * simulation.time, values, drawstyle=style) if values.size else []
        if label == "rate (Hz)":
            targets = [simulation.targets[name] for name in names]
            for index, (line, muscle) in enumerate(zip(lines, targets, strict=True)):
                line.set_color(_COLORS[muscles.index(muscle) % len(_COLORS)])
                line.set_linestyle(_DASHES[targets[:index].count(muscle) % len(_DASHES)])
        axes.set_ylabel(label)
        if 0 < len(names) <= len(_COLORS):
            place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
            legend = axes.legend(lines, names, frameon=False, fontsize=7, labelspacing=0.2, **place)
            for text in legend.get_texts():
                text.set_parse_math(False)
    panels[-1].set_xlabel("time (ms)")


def lesion_figure(lesions: Mapping[str, Any]) -> Figure:
    """What `control.lesion` gives: the error that each lesion adds at each joint."""
    muscles = lesions["muscles"] | lesions.get("neurons", {})
    joints = list(lesions["rmse_deg"])
    figure = Figure(figsize=(5 + len(joints), 2.2 + 0.33 * len(muscles)), layout="constrained")
    widths = (3, 1) if joints else (1,)  # a task with no reference has only the bars
    panels = figure.subplots(1, len(widths), sharey=True, width_ratios=widths, squeeze=False)[0]
    grid, bars = panels[0], panels[-1]
    if joints:
        added = np.array([list(x["added_rmse_deg"].values()) for x in muscles.values()])
        most = np.abs(added).max(initial=1e-9)
        grid.imshow(added, "RdBu_r", vmin=-most, vmax=most, aspect="auto")
        for (row, column), x in np.ndenumerate(added):
            ink = "white" if abs(x) > 0.6 * most else "black"
            grid.text(column, row, f"{x:+.1f}", ha="center", va="center", color=ink, fontsize=8)
        labels = [joint.replace("_", "\n") for joint in joints]
        grid.set_xticks(range(len(joints)), labels, parse_math=False)
        grid.set_title("Joint RMSE added (°)")
    grid.set_yticks(range(len(muscles)), muscles, fontsize=9, parse_math=False)
    bars.barh(range(len(muscles)), [x["score_lost"] for x in muscles.values()], color=LEG)
    bars.set(title=f"Score lost, of {lesions['score']:.3f}", ylim=(len(muscles) - 0.5, -0.5))
    bars.ticklabel_format(axis="x", scilimits=(-2, 3))
    figure.suptitle(f"Each silenced in turn, on {lesions['env']}")
    add_caveat(figure, muscles)
    return figure
