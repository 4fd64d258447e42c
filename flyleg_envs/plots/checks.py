"""The figure of `flyleg check`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TABLEAU_COLORS, to_rgba_array
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from flyleg_envs.model.units import own_unit

if TYPE_CHECKING:
    from flyleg_envs.checks import Checked, Finding

_MORE = "navy gold lime magenta darkgreen skyblue maroon indigo pink teal"
_COLORS = to_rgba_array([*TABLEAU_COLORS, *_MORE.split()])
_MARK_GAP = 7  # samples of a sweep
_INK = {"passes": "tab:green", "agrees": "tab:green", "FAILS": "tab:red", "differs": "tab:orange"}


def check_figure(checked: "Checked") -> Figure:
    """The muscles along each joint's range, above the whole leg's values within their limits."""
    limb = checked.limb
    whole = checked.of_kind("leg")
    heights = (9, 0.8 + 0.25 * len(whole))
    figure = Figure((max(12, 2.4 * len(limb.joints)), sum(heights)), layout="constrained")
    upper, lower = figure.subfigures(2, 1, squeeze=False, height_ratios=heights)[:, 0]
    failures = len(checked.failures)
    figure.suptitle(f"Checks that {checked.model} fails: {failures}", parse_math=False)
    _draw_sweeps(upper, checked)
    _draw_findings(lower.subplots(), whole)
    return figure


def _draw_sweeps(figure: SubFigure, checked: "Checked") -> None:
    limb, colors = checked.limb, np.resize(_COLORS, (len(checked.limb.muscles), 4))
    grid = figure.subplots(4, len(limb.joints), sharex="col", squeeze=False)
    for joint, (sweep, column) in enumerate(zip(checked.sweeps, grid.T, strict=True)):
        arm, active, passive, torque = column
        angles = np.degrees(sweep.qpos[:, joint])
        arms = 1e3 * sweep.muscles.moment_arms[..., joint]
        crossing = np.flatnonzero(np.abs(arms).max(axis=0) > 1e-6)
        for turn, k in enumerate(crossing):
            sign, percent = checked.signs[k, joint], 100 / limb.peak_force[k]
            # Lines may coincide, so each muscle also has marks, at angles that no other has.
            marks = slice(_MARK_GAP * turn % len(angles), None, _MARK_GAP * len(crossing))
            look = {"color": colors[k], "linewidth": 1.8 if sign else 0.7}
            _draw_curve(arm, angles, arms[:, k], marks, look)
            wrong = sign * arms[:, k] < 0
            arm.plot(angles[wrong], arms[wrong, k], "k.", markersize=4, zorder=4)
            _draw_curve(active, angles, percent * sweep.muscles.active[:, k], marks, look)
            _draw_curve(passive, angles, percent * sweep.muscles.passive[:, k], marks, look)
        ways = (sign * sweep.available(sign)[:, joint] for sign in (-1, 1))
        torque.fill_between(angles, *ways, color="lightgray")
        torque.plot(angles, sweep.passive[:, joint], "k--", linewidth=1)
        for axes in arm, torque:
            axes.axhline(0, color="gray", linewidth=0.5)
        active.set_ylim(0, 105)
        top = max(passive.get_ylim()[1], 25)
        passive.set_ylim(-0.03 * top, top)
        torque.set_xlabel(f"{limb.joints[joint]} (°)", parse_math=False)
    arm_unit, torque_unit = (own_unit(x, limb.model.opt.gravity) for x in ("µm", "µN mm"))
    labels = f"moment arm ({arm_unit})", "active force (% of peak)", "passive force (% of peak)"
    for axes, label in zip(grid[:, 0], (*labels, f"torque ({torque_unit})"), strict=True):
        axes.set_ylabel(label)
    _draw_legend(figure, limb.muscles, colors)


def _draw_legend(figure: SubFigure, muscles: Sequence[str], colors: np.ndarray) -> None:
    keys = [(Line2D([], [], color=c), name) for c, name in zip(colors, muscles, strict=True)]
    keys += [
        (Line2D([], [], color="k", marker=".", linestyle=""), "against its declared action"),
        (Line2D([], [], color="k", linewidth=0.7), "thin: no action declared at this joint"),
        (Line2D([], [], color="lightgray", linewidth=8), "active torque available"),
        (Line2D([], [], color="k", linestyle="--"), "passive torque"),
    ]
    handles, names = zip(*keys, strict=True)
    legend = figure.legend(handles, names, loc="outside lower center", ncols=5, frameon=False)
    for text in legend.get_texts():
        text.set(parse_math=False, fontsize=9)


def _draw_curve(
    axes: Axes, x: np.ndarray, y: np.ndarray, marks: slice, look: dict[str, Any]
) -> None:
    axes.plot(x, y, **look)
    axes.plot(x[marks], y[marks], "D", color=look["color"], markersize=3.5, zorder=3)


def _draw_findings(axes: Axes, findings: Sequence["Finding"]) -> None:
    """Each value over the middle of its limits, or over its only limit, on a log scale."""
    span, labels = (1 / 300, 300), []
    for row, x in enumerate(findings):
        unit = np.sqrt(x.least * x.most) if x.least and x.most else x.least or x.most or 1
        low = (x.least or 0) / unit
        high = np.inf if x.most is None else x.most / unit
        ends = np.clip([low, high], *span)
        axes.plot(ends, [row, row], color="lightgray", linewidth=9, solid_capstyle="butt")
        value = "not measurable" if x.value is None else f"{x.value:.3g} {x.unit}"
        if x.value is not None:
            place = np.clip(x.value / unit, *span)
            axes.plot(place, row, "o", color=_INK[x.verdict], clip_on=False)
        labels.append(f"{value} ({x.limits}): {x.verdict}" + (f", {x.basis}" if x.basis else ""))
    axes.set(xscale="log", xlim=span, ylim=(len(findings) - 0.5, -0.5))
    axes.set_xlabel("the model's value (dot) and its limits (bar), as multiples of the limits")
    axes.set_yticks(range(len(findings)), [x.check for x in findings], fontsize=9)
    axes.secondary_yaxis("right").set_yticks(range(len(findings)), labels, fontsize=9)
