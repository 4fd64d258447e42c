"""The figure of an imported recording."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from flyleg_envs.motion.importer import Imported
from flyleg_envs.motion.retarget.outliers import runs
from flyleg_envs.motion.skeletons import FLY_JOINTS, LEGS

_ANGLE, _LIMIT, _FILLED, _RANGE = "#0b4f8a", "#d55e00", "#f0c94a", "#e9edf1"
_OUTLIER = "#e3a5cb"
_FITTED = {"coxa–trochanter": "#56b4e9", "femur–tibia": "#009e73", "tibia–tarsus": "#222222"}


def plot_import(imported: Imported) -> Figure:
    """Each angle inside its joint's range, with the gaps, the outliers and the error of the fit."""
    clip = imported.clip
    legs = len(LEGS) if clip.joints == FLY_JOINTS else 1
    joints = len(clip.joints) // legs
    rows = joints + (imported.error_um is not None)
    figure = Figure(figsize=(6.5 + 2.5 * legs, 1.2 + 1.05 * rows), layout="constrained")
    grid = figure.add_gridspec(rows, legs)
    panels = [figure.add_subplot(grid[row, leg]) for leg in range(legs) for row in range(joints)]
    for joint, panel in enumerate(panels):
        _plot_angle(panel, imported, joint)
    if imported.error_um is not None:
        panels.append(figure.add_subplot(grid[-1, :]))
        _plot_error(panels[-1], imported.time, imported.error_um)
    for panel in panels:
        panel.set(xlabel="time (s)", xlim=(0, imported.time[-1]))
        if panel.get_subplotspec().rowspan.stop < (joints if legs > 1 else rows):  # type: ignore[union-attr]
            panel.set(xlabel="", xticklabels=[])
        _shade(panel, imported.time, imported.filled, _FILLED)
        _shade(panel, imported.time, imported.outliers, _OUTLIER)
        panel.spines[["top", "right"]].set_visible(False)
    start, end = imported.report["frames"]
    figure.suptitle(f"{Path(imported.report['file']).name}, frames {start}:{end}", parse_math=False)
    key = [
        Patch(color=_RANGE, label="joint range"),
        Line2D([], [], color=_LIMIT, marker=".", ls="", label="at or past a limit"),
        Patch(color=_FILLED, label="filled gap"),
        Patch(color=_OUTLIER, label="outlier"),
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=len(key), frameon=False)
    figure.align_ylabels()
    return figure


def _shade(panel: Axes, time: np.ndarray, marked: np.ndarray, colour: str) -> None:
    step = time[1] - time[0]
    spans = [(time[start] - step / 2, step * (end - start)) for start, end in runs(marked)]
    panel.broken_barh(spans, (0, 1), transform=panel.get_xaxis_transform(), color=colour, lw=0.5)


def _plot_angle(panel: Axes, imported: Imported, joint: int) -> None:
    clip = imported.clip
    angle = np.degrees(clip.angles[:, joint])
    panel.axhspan(*np.degrees(imported.ranges[joint]), color=_RANGE, lw=0, zorder=0)
    panel.plot(clip.time, angle, color=_ANGLE, lw=1)
    limited = imported.time[imported.at_limit[:, joint]]
    panel.plot(limited, np.interp(limited, clip.time, angle), ".", color=_LIMIT, ms=3)
    panel.set_ylabel(clip.joints[joint].replace("_", "\n") + " (°)", parse_math=False)


def _plot_error(panel: Axes, time: np.ndarray, error_um: np.ndarray) -> None:
    for (name, colour), error in zip(_FITTED.items(), error_um.T, strict=True):
        panel.plot(time, error, color=colour, lw=0.8, label=name)
    # At least 5 µm, so that a perfect fit looks like one, and with room for the legend.
    panel.set(ylabel="error\n(µm)", ylim=(0, 1.4 * max(np.nanmax(error_um), 5)))
    panel.legend(loc="upper right", ncols=3, frameon=False, fontsize="small", borderpad=0)
