"""Figures of virtual experiments: stimulation and lesions."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure, SubFigure

from flyleg_envs.control import Simulation
from flyleg_envs.plots import page

_POSES = 13
_MOST_LINES = 10  # of angles or rates, or of joints whose errors are written out
_MOST_LABELS = 20  # of the raster
_DASHES = ("-", "--", ":", "-.")  # for the neurons of one muscle
_NOTICEABLE = 0.02  # of the largest change in any muscle's tension


@page.styled
def simulation_figure(simulation: Simulation) -> Figure:
    """The limb's poses over time, above its angles, the forces, and a raster of any spikes.

    A free body has its path in place of poses, and the ground's forces in place of its muscles'.
    Neurons that only rested are left out.
    """
    targets = {x: y for x, y in simulation.targets.items() if x not in simulation.resting}
    traces = _traces(simulation, targets)
    trains = {x: 1000 * simulation.spikes[x] for x in targets if len(simulation.spikes[x])}
    rows = [max(len(names), 9) for names, _ in traces.values()]
    rows += [np.clip(len(trains), 5, _MOST_LABELS) + 1] * bool(trains)
    heights = 4, 0.6 + page.LINE * (sum(rows) + len(rows))
    figure = page.new(sum(heights), muscles=simulation.limb.muscles)
    upper, lower = page.stacked(figure, *heights)
    clock = ScalarMappable(Normalize(0, 1000 * simulation.time[-1]), "viridis")
    (_draw_path if simulation.limb.is_free else _draw_poses)(upper, simulation, clock)
    upper.colorbar(clock, ax=upper.axes, label="time (ms)")
    grid = lower.subplots(len(rows), sharex=True, height_ratios=rows)
    for axes, (label, (names, values)) in zip(grid, traces.items(), strict=False):
        axes.set_prop_cycle(color=page.colors(len(names) or 1))
        lines = axes.plot(1000 * simulation.time, values) if values.size else []
        if label == "rate (Hz)":  # each in its muscle's colour
            muscles, own = traces["activation (0–1)"][0], [targets[name] for name in names]
            for k, line in enumerate(lines):
                line.set_color(page.colors(len(muscles))[muscles.index(own[k])])
                line.set(ls=_DASHES[own[:k].count(own[k]) % len(_DASHES)], drawstyle="steps-post")
        axes.set_ylabel(label)
        if names:
            axes.legend(lines, names, loc="center left", bbox_to_anchor=(1, 0.5))
    if trains:
        _draw_raster(grid[-1], trains, targets)
    grid[-1].set_xlabel("time (ms)")
    return figure


def _traces(
    simulation: Simulation, targets: Mapping[str, str]
) -> dict[str, tuple[Sequence[str], np.ndarray]]:
    """Each panel's lines and their names, by its label.

    It has the joints that moved, and the muscles that were excited beyond their steady tone or
    that pulled when stretched.
    """
    limb, swing = simulation.limb, np.ptp(simulation.tension, axis=0)
    angles = np.degrees(simulation.qpos[:, limb.hinges])
    spans = np.ptp(angles, axis=0)
    moved = spans >= max(min(0.01, spans.max()), np.sort(spans)[-_MOST_LINES:][0])
    traces: Any = {"angle (°)": (list(compress(limb.joints, moved)), angles[:, moved])}
    if limb.is_free and limb.claws:
        lifts = np.column_stack([simulation.ground[name][:, 2] for name in limb.claws])
        traces["ground force, up (µN)"] = limb.claws, lifts
    else:
        tone = simulation.excitations[0] if simulation.resting else 0.0
        shown = ~np.isclose(simulation.excitations, tone).all(axis=0)
        shown |= (swing > _NOTICEABLE * swing.max()) | np.isin(limb.muscles, [*targets.values()])
        muscles = list(compress(limb.muscles, shown))
        traces["activation (0–1)"] = muscles, simulation.act[:, shown]
        traces["tension (µN)"] = muscles, simulation.tension[:, shown]
        if 0 < len(targets) <= _MOST_LINES:
            traces["rate (Hz)"] = (
                [*targets],
                np.column_stack([simulation.rates[x] for x in targets]),
            )
    if simulation.probe_force is not None:
        traces["probe force (µN)"] = (), simulation.probe_force
    if simulation.imposed_torque is not None:
        traces["imposed torque (µN mm)"] = (), simulation.imposed_torque
    return traces


def _draw_path(figure: SubFigure, simulation: Simulation, clock: ScalarMappable) -> None:
    """From above, with the places where the claws stood, in the colours of their forces."""
    axes, limb = figure.subplots(), simulation.limb
    for name, color in zip(limb.claws, page.colors(len(limb.claws)), strict=True):
        stood = simulation.landmarks[simulation.ground[name][:, 2] > 0, limb.landmarks.index(name)]
        axes.plot(*stood[:, :2].T, ".", color=color, markersize=3)
    x, y = simulation.qpos[:, :2].T
    axes.scatter(x, y, s=6, c=clock.to_rgba(1000 * simulation.time))
    axes.set(xlabel="x (mm)", ylabel="y (mm)", title="The body and its footprints, from above")
    axes.set_aspect("equal", "datalim")


def _draw_poses(figure: SubFigure, simulation: Simulation, clock: ScalarMappable) -> None:
    """From the side and from the front, or from only one if the limb stays in that plane."""
    lines = np.insert(simulation.landmarks, 0, 0.0, axis=1)
    spans = np.ptp(lines, axis=(0, 1))
    seen = [across for across in (0, 1) if spans[across] > 1e-3 * spans.max()] or [0]
    views = page.panels(figure, [("Side", "Front")[x] for x in seen], 2, ylabel="z (mm)")
    for across, axes in zip(seen, views, strict=True):
        axes.plot(*lines[:, -1, [across, 2]].T, ":", color="gray", label="the tip's path")
        for step in np.linspace(0, len(lines) - 1, _POSES).round().astype(int):
            color = clock.to_rgba(1000 * simulation.time[step])
            axes.plot(*lines[step][:, [across, 2]].T, "o-", color=color, markersize=3)
        axes.set(xlabel=f"{'xy'[across]} (mm)", aspect="equal", adjustable="datalim")
    page.add_legend(figure)


def _draw_raster(axes: Axes, trains: Mapping[str, np.ndarray], targets: Mapping[str, str]) -> None:
    """A row for each neuron's spikes, in ms. If they are many, each muscle's or leg's share one."""
    labels = list(trains)
    for group in targets.__getitem__, lambda name: name.partition("_")[0]:
        labels = [group(x) for x in trains] if len(set(labels)) > _MOST_LABELS else labels
    rows = list(dict.fromkeys(labels))
    for k, (label, times) in enumerate(zip(labels, trains.values(), strict=True)):
        share = 0.8 / labels.count(label)
        top = rows.index(label) - 0.4 + share * labels[:k].count(label)
        axes.vlines(times, top, top + share, "black", linewidth=0.7)
    axes.yaxis.tick_right()
    page.name_rows(axes, rows)
    axes.set_ylabel("spikes")


@page.styled
def lesion_figure(lesions: Mapping[str, Any]) -> Figure:
    """What `control.lesion` gives: the error that each lesion adds at each joint."""
    muscles, joints = lesions["muscles"] | lesions.get("neurons", {}), list(lesions["rmse_deg"])
    title = f"Each silenced in turn, on {lesions['env']}"
    figure = page.new(1.3 + 1.6 * bool(joints) + 0.25 * len(muscles), title, muscles)
    widths = (6, 1) if joints else (1,)  # a task with no reference has only the bars
    panels = figure.subplots(1, len(widths), sharey=True, width_ratios=widths, squeeze=False)[0]
    grid, bars = panels[0], panels[-1]
    if joints:
        added = np.array([list(x["added_rmse_deg"].values()) for x in muscles.values()])
        most = np.abs(added).max(initial=1e-9)
        image = grid.imshow(added, "RdBu_r", vmin=-most, vmax=most, aspect="auto")
        figure.colorbar(image, label="joint RMSE added (°)", location="top", aspect=40, pad=0.01)
        for (row, column), x in np.ndenumerate(added) if len(joints) <= _MOST_LINES else ():
            ink = "white" if abs(x) > 0.6 * most else "black"
            grid.text(column, row, f"{x:+.1f}", ha="center", va="center", color=ink)
        grid.set_xticks(range(len(joints)), joints, rotation=90, size=9)
        bars.tick_params("x", labelrotation=90)  # beside the grid they have little room
    bars.barh(range(len(muscles)), [x["score_lost"] for x in muscles.values()], color=page.ORANGE)
    bars.set_xlabel(f"score lost\n(intact: {lesions['score']:.3f})")
    bars.xaxis.set_major_formatter("{x:g}")  # since a common factor would lie under the label
    page.name_rows(grid, list(muscles))
    return figure
