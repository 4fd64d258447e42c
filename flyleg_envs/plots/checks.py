"""The figure of `flyleg check`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from flyleg_envs.checks import Checked, Finding
from flyleg_envs.model.units import own_unit
from flyleg_envs.plots import page

_MARK_GAP = 7  # samples of a sweep
_INK = {"passes": "tab:green", "agrees": "tab:green", "FAILS": "tab:red", "differs": "tab:orange"}


@page.styled
def check_figure(checked: Checked) -> Figure:
    """The muscles along each joint's range, above the whole leg's values within their limits."""
    limb, whole = checked.limb, checked.of_kind("leg")
    heights = 1.2 + 1.8 * len(limb.joints) + page.LINE * len(limb.muscles) / 3, 1 + 0.4 * len(whole)
    figure = page.new(sum(heights), f"Checks that {checked.model} fails: {len(checked.failures)}")
    upper, lower = page.stacked(figure, *heights)
    _draw_sweeps(upper, checked)
    _draw_findings(lower.subplots(), whole)
    return figure


def _draw_sweeps(figure: SubFigure, checked: Checked) -> None:
    limb, colors = checked.limb, np.resize(page.COLORS, len(checked.limb.muscles))
    grid = figure.subplots(len(limb.joints), 4, sharex="row", squeeze=False)
    arm_unit, torque_unit = (own_unit(x, limb.model.opt.gravity) for x in ("µm", "µN mm"))
    labels = f"moment arm ({arm_unit})", "active force\n(% of peak)", "passive force\n(% of peak)"
    for joint, (sweep, row) in enumerate(zip(checked.sweeps, grid, strict=True)):
        arm, active, passive, torque = row
        angles = np.degrees(sweep.qpos[:, joint])
        arms = 1e3 * sweep.muscles.moment_arms[..., joint]
        forces = (100 * x / limb.peak_force for x in (sweep.muscles.active, sweep.muscles.passive))
        crossing = np.flatnonzero(np.abs(arms).max(axis=0) > 1e-6)
        for axes, values in zip((arm, active, passive), (arms, *forces), strict=True):
            for turn, k in enumerate(crossing):
                # Lines may coincide, so each muscle also has marks, at angles that no other has.
                marks = slice(_MARK_GAP * turn % len(angles), None, _MARK_GAP * len(crossing))
                width = 1.8 if checked.signs[k, joint] else 0.7
                axes.plot(angles, values[:, k], color=colors[k], linewidth=width)
                axes.plot(angles[marks], values[marks, k], "D", color=colors[k], ms=3.5, zorder=3)
        samples, muscles = np.nonzero(checked.signs[:, joint] * arms < 0)
        arm.plot(angles[samples], arms[samples, muscles], "k.", markersize=4, zorder=4)
        ways = (sign * sweep.available(sign)[:, joint] for sign in (-1, 1))
        torque.fill_between(angles, *ways, color="lightgray")
        torque.plot(angles, sweep.passive[:, joint], "k--", linewidth=1)
        for axes in arm, torque:
            axes.axhline(0, color="gray", linewidth=0.5)
        active.set_ylim(0, 105)
        top = max(passive.get_ylim()[1], 25)
        passive.set_ylim(-0.03 * top, top)
        for axes, label in zip(row, (*labels, f"torque ({torque_unit})"), strict=True):
            axes.set(xlabel=f"{limb.joints[joint]} (°)", ylabel=label)
    keys = {name: Line2D([], [], color=x) for name, x in zip(limb.muscles, colors, strict=True)}
    keys["against its declared action"] = Line2D([], [], color="k", marker=".", linestyle="")
    keys["thin: no action declared at this joint"] = Line2D([], [], color="k", linewidth=0.7)
    keys["active torque available"] = Line2D([], [], color="lightgray", linewidth=8)
    keys["passive torque"] = Line2D([], [], color="k", linestyle="--")
    page.add_legend(figure, keys)


def _draw_findings(axes: Axes, findings: Sequence[Finding]) -> None:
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
        labels.append(f"{value} ({x.limits})\n{x.verdict}" + (f", {x.basis}" if x.basis else ""))
    axes.set(xscale="log", xlim=span)
    axes.set_xlabel("the model's value (dot) and its limits (bar), as multiples of the limits")
    page.plain_log(axes.xaxis, 1)
    page.name_rows(axes, [x.check for x in findings])
    axes.secondary_yaxis("right").set_yticks(range(len(findings)), labels, fontsize=9)
