"""A figure of a policy's episodes: angles against any reference, activations, and its learning."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.scoring.rollout import Rollout

LEG, REFERENCE = "#c4541b", "#0b8f7a"
_ROWS, _MOST_NAMES = 7, 35  # of joints in a column, and of muscles beside their activations


def episodes_figure(
    rollout: Rollout, title: str, curve: Mapping[str, Sequence[float]] | None = None
) -> Figure:
    """`curve` has a run's `steps`, `score` and `train_reward`."""
    score, (leg, _) = rollout.score(), rollout.steps(0)
    rmse = "" if score.joint_rmse_deg is None else f", joint RMSE {score.joint_rmse_deg:.1f}°"
    failed = f", {score.failure_rate:.0%} of episodes fail" if score.failure_rate else ""
    widths = 4 + 2.5 * _columns(rollout), 6.5  # inches
    figure = Figure(figsize=(sum(widths), 9), layout="constrained")
    figure.suptitle(f"{title}: score {score.score:.3f}{rmse}{failed}", parse_math=False)
    add_caveat(figure, rollout.setup.limb.muscles)
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=widths)[0]

    draw_angles(left, rollout)
    upper, lower = right.subplots(2, height_ratios=(3, 2))
    draw_activations(upper, _time_ms(len(leg.act)), leg.act, rollout.setup.limb.muscles)
    upper.set_title("Activation, first episode")
    if curve is None:
        _draw_terms(lower, rollout)
    else:
        _draw_curve(lower, curve)
    lower.legend(frameon=False, loc="upper right", bbox_to_anchor=(1, -0.2), ncols=2)
    return figure


def add_caveat(figure: Figure, names: Iterable[str]) -> None:
    if any(name.startswith(("lm_", "lh_", "rm_", "rh_")) for name in names):
        note = "The middle and hind legs' muscles are assumed."
        figure.supxlabel(note, x=0.99, ha="right", fontsize=10, style="italic")


def draw_angles(part: SubFigure, rollout: Rollout) -> None:
    """Each joint in the episodes of the first trial, against the first one's ghost."""
    ghosts = [scene.ghost for scene in rollout.scenes(0)]
    joints, time_ms = rollout.setup.limb.joints, _time_ms(len(ghosts))
    alike = (rollout.trials == 0) & rollout.played[:, len(ghosts) - 1]
    grid = part.subplots(min(len(joints), _ROWS), _columns(rollout), sharex=True, squeeze=False)
    for spare in grid.T.flat[len(joints) :]:
        spare.set_axis_off()
    # Counted from the end, since a free base comes before them.
    for joint, (name, axes) in enumerate(zip(joints, grid.T.flat, strict=False), -len(joints)):
        angles = np.degrees(rollout.leg.qpos[alike, : len(ghosts), joint])
        if all(ghost is not None for ghost in ghosts):
            axes.plot(time_ms, np.degrees(ghosts)[:, joint], color=REFERENCE, label="reference")
        label = "first episode" if len(angles) > 1 else "simulated"
        axes.plot(time_ms, angles[0], color=LEG, label=label)
        if len(angles) > 1:
            low, high, label = angles.min(axis=0), angles.max(axis=0), f"range of {len(angles)}"
            axes.fill_between(time_ms, low, high, color=LEG, alpha=0.2, linewidth=0, label=label)
        axes.set_ylabel(name.replace("_", "\n") + " (°)", parse_math=False)
        axes.margins(x=0)
    entries = grid[0, 0].get_legend_handles_labels()
    part.legend(*entries, ncols=3, loc="outside upper center", frameon=False)
    for axes in *grid[-1], grid.T.flat[len(joints) - 1]:  # the last column may be short
        axes.set_xlabel("time (ms)")
        axes.tick_params(labelbottom=True)


def draw_activations(
    axes: Axes, time_ms: np.ndarray, act: np.ndarray, muscles: Sequence[str]
) -> None:
    extent = (time_ms[0], time_ms[-1], len(muscles) - 0.5, -0.5)
    image = axes.imshow(
        act.T, "magma", vmin=0, vmax=1, aspect="auto", extent=extent, interpolation="none"
    )
    named = slice(None, None, math.ceil(len(muscles) / _MOST_NAMES))
    axes.set_yticks(range(len(muscles))[named], muscles[named], fontsize=8, parse_math=False)
    axes.set_xlabel("time (ms)")
    axes.figure.colorbar(image, ax=axes, pad=0.02, label="activation")


def _columns(rollout: Rollout) -> int:
    return math.ceil(len(rollout.setup.limb.joints) / _ROWS)


def _time_ms(steps: int) -> np.ndarray:
    return 1000 * CONTROL_DT * np.arange(1, steps + 1)


def _draw_terms(axes: Axes, rollout: Rollout) -> None:
    for name, values in rollout.terms.items():
        means = values.mean(axis=0, where=rollout.played)
        axes.plot(_time_ms(len(means)), means, label=name.replace("$", r"\$"))
    axes.set(xlabel="time (ms)", title="Reward terms, mean of the episodes")


def _draw_curve(axes: Axes, curve: Mapping[str, Sequence[float]]) -> None:
    millions = np.divide(curve["steps"], 1e6)
    axes.plot(millions, curve["score"], "o-", color=LEG, markersize=3, label="score")
    axes.plot(millions, curve["train_reward"], color="gray", label="while exploring")
    axes.set(xlabel="million steps", ylabel="reward per step", title="Learning")
