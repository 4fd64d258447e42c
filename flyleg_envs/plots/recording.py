"""The figure of an imported recording."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from flyleg_envs.motion.importer import Imported
from flyleg_envs.motion.skeletons import FLY_JOINTS
from flyleg_envs.plots import page

_ANGLE, _FILLED, _OUTLIER, _RANGE = "#0b4f8a", "#f0c94a", "#e3a5cb", "#e9edf1"
_FITTED = {"coxa–trochanter": "#56b4e9", "femur–tibia": page.GREEN, "tibia–tarsus": "black"}


@page.styled
def plot_import(imported: Imported) -> Figure:
    """Each angle inside its joint's range, with the gaps, the outliers and the error of the fit."""
    clip, time, error_um = imported.clip, imported.time, imported.error_um
    sides = 2 if clip.joints == FLY_JOINTS else 1
    places = np.reshape(range(len(clip.joints)), (sides, -1)).T.tolist()
    places += [["error"] * sides] * (error_um is not None)
    start, end = imported.report["frames"]
    title = f"{Path(imported.report['file']).name}, frames {start}:{end}"
    figure = page.new(1.4 + 1.05 * len(places), title)
    grid = figure.subplot_mosaic(places)
    for joint, name in enumerate(clip.joints):
        axes, angle = grid[joint], np.degrees(clip.angles[:, joint])
        limits, limited = np.degrees(imported.ranges[joint]), time[imported.at_limit[:, joint]]
        axes.axhspan(*limits, color=_RANGE, lw=0, zorder=0, label="joint range")
        axes.plot(clip.time, angle, color=_ANGLE, lw=1, label="angle")
        held = np.interp(limited, clip.time, angle)
        axes.plot(limited, held, ".", color=page.ORANGE, ms=3, label="at or past a limit")
        axes.set_ylabel(name.replace("_", "\n") + " (°)")
    if error_um is not None:
        for (name, color), error in zip(_FITTED.items(), error_um.T, strict=True):
            grid["error"].plot(time, error, color=color, lw=0.8, label=f"error at {name}")
        # At least 5 µm, so that a perfect fit looks like one.
        grid["error"].set(ylabel="error\n(µm)", ylim=(0, 1.1 * max(np.nanmax(error_um), 5)))
    for place, axes in grid.items():
        axes.set(xlabel="time (s)", xlim=(0, time[-1]))
        if place not in places[-1]:
            axes.set(xlabel="", xticklabels=[])
        page.shade(axes, time, imported.filled, color=_FILLED, label="filled gap")
        page.shade(axes, time, imported.outliers, color=_OUTLIER, label="outlier")
    page.add_legend(figure)
    figure.align_ylabels()
    return figure
