"""Figures of the OpenSim tools' results."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flyleg_envs.files import PathLike
from flyleg_envs.model.units import own_unit
from flyleg_envs.plots.saving import save_figure

if TYPE_CHECKING:
    from flyleg_envs.biomech import Conversion, Result, Table

MAIN, SECOND = "#0072b2", "#d55e00"
_GUIDE = "#777777"
_PANEL_INCHES = (2.7, 1.45)
_ACROSS = 5

# The tables that a figure shows, each as (table, title, the tables drawn behind it).
_SECTIONS = (
    ("angles", "Joint angles", ("reference",)),
    ("marker_errors", "Marker error", ()),
    ("activations", "Activations", ("excitations",)),
    ("fiber_lengths", "Fibre lengths", ()),
    ("joint_forces", "Joint forces", ()),
    ("torques", "Joint torques", ("reserves",)),
)


def plot_result(result: "Result", out: PathLike | None = None) -> Figure:
    """A panel for each joint and muscle over time, with failed frames shaded."""
    sections = [section for section in _SECTIONS if section[0] in result.tables]
    rows = [math.ceil(len(result[name].columns) / _ACROSS) for name, _, _ in sections]
    heights = [count * _PANEL_INCHES[1] + 0.6 for count in rows]
    figure = Figure((_ACROSS * _PANEL_INCHES[0], sum(heights)), layout="constrained")
    parts = figure.subfigures(len(sections), 1, height_ratios=heights, squeeze=False)[:, 0]
    for part, (name, title, behind), count in zip(parts, sections, rows, strict=True):
        table, others = result[name], [other for other in behind if other in result.tables]
        panels = _panels(part.subplots(count, _ACROSS, squeeze=False), table.columns)
        for panel, column in zip(panels, table.columns, strict=True):
            for other in others:
                values = _shown(result[other], column)
                panel.plot(result.time, values, color=SECOND, linewidth=1, label=other)
            panel.plot(result.time, _shown(table, column), color=MAIN, linewidth=1.3, label=name)
            if result.failed_frames:
                _shade_failed(panel, result)
            if name == "activations":
                panel.set_ylim(-0.05, 1.05)
        for panel in panels[-_ACROSS:]:
            panel.set_xlabel("time (s)", fontsize=8)
        unit = "°" if table.unit == "rad" else table.unit
        part.suptitle(f"{title} ({unit})" if unit else title, x=0.005, ha="left", weight="bold")
        if others or result.failed_frames:
            handles = panels[0].get_legend_handles_labels()
            part.legend(*handles, loc="upper right", ncols=3, frameon=False, borderaxespad=0)
    if out is not None:
        save_figure(figure, out)
    return figure


def plot_conversion(conversion: "Conversion", out: PathLike | None = None) -> Figure:
    """Each muscle's force in MuJoCo against its force in OpenSim, on poses that were not fitted."""
    names = [muscle.name for muscle in conversion.anatomy.muscles]
    across = min(len(names), _ACROSS)
    down = math.ceil(len(names) / across)
    figure = Figure((max(across, 2) * 2.7, down * 2.4 + 0.7), layout="constrained")
    panels = _panels(figure.subplots(down, across, squeeze=False), names)
    for index, panel in enumerate(panels):
        for condition, color in (("moving", SECOND), ("isometric", MAIN), ("passive", "black")):
            wanted = getattr(conversion.opensim, condition)[:, index]
            got = getattr(conversion.mujoco, condition)[:, index]
            panel.plot(wanted, got, ".", color=color, markersize=2, label=condition)
        panel.axline((0, 0), slope=1, color=_GUIDE, linewidth=0.7, zorder=0)
    unit = own_unit("µN", conversion.anatomy.gravity)
    figure.supxlabel(f"force in OpenSim ({unit})", fontsize=10)
    figure.supylabel(f"force in MuJoCo ({unit})", fontsize=10)
    handles = panels[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside upper right", ncols=3, frameon=False, markerscale=5)
    if out is not None:
        save_figure(figure, out)
    return figure


def _panels(grid: np.ndarray, titles: Sequence[str]) -> list[Axes]:
    panels = list(grid.flat)
    for spare in panels[len(titles) :]:
        spare.set_visible(False)
    for panel, title in zip(panels, titles, strict=False):
        panel.set_title(title, fontsize=9, parse_math=False)
        panel.tick_params(labelsize=8)
        panel.spines[["top", "right"]].set_visible(False)
    return panels[: len(titles)]


def _shown(table: "Table", column: str) -> np.ndarray:
    return np.degrees(table[column]) if table.unit == "rad" else table[column]


def _shade_failed(panel: Axes, result: "Result") -> None:
    failed = np.isin(np.arange(len(result.time)), result.failed_frames)
    full_height = panel.get_xaxis_transform()
    shade = panel.fill_between(result.time, failed, step="mid", transform=full_height)
    shade.set(color="#dddddd", linewidth=0, zorder=0, label="failed frames")
