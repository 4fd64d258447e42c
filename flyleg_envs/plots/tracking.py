"""A figure of how a policy tracks: angles against the reference, activations, and its learning."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from flyleg_envs.scoring.protocol import Rollout

LEG, REFERENCE = "#c4541b", "#0b8f7a"


def tracking_figure(
    rollout: Rollout, title: str, curve: Mapping[str, Sequence[float]] | None = None
) -> Figure:
    """`curve` has a run's `steps`, `score` and `train_reward`."""
    clip, score = rollout.task.clip, rollout.score()
    time_ms = 1000 * clip.time
    figure = Figure(figsize=(13, 9), layout="constrained")
    figure.suptitle(
        f"{title}: score {score.score:.3f}, joint RMSE {score.joint_rmse_deg:.1f}°",
        parse_math=False,
    )
    left, right = figure.subfigures(1, 2, squeeze=False)[0]

    draw_angles(left, rollout)
    upper, lower = right.subplots(2, height_ratios=(3, 2))
    draw_activations(upper, time_ms, rollout.act[0], rollout.task.limb.muscles)
    upper.set_title("Activation, first episode")
    if curve is None:
        _draw_terms(lower, rollout, time_ms[1:])
    else:
        _draw_curve(lower, curve)
    lower.legend(frameon=False)
    return figure


def draw_angles(part: SubFigure, rollout: Rollout) -> None:
    """Each joint against the first clip."""
    clip = rollout.task.clip
    time_ms = 1000 * clip.time
    rows = part.subplots(len(clip.joints), sharex=True, squeeze=False)[:, 0]
    for joint, (name, axes) in enumerate(zip(clip.joints, rows, strict=True)):
        angles = np.degrees(rollout.qpos[rollout.clip == 0, :, joint])
        axes.plot(time_ms, np.degrees(clip.qpos[:, joint]), color=REFERENCE, label="reference")
        axes.plot(
            time_ms[1:],
            angles[0],
            color=LEG,
            label="first episode" if len(angles) > 1 else "simulated",
        )
        if len(angles) > 1:
            spread = {
                "color": LEG,
                "alpha": 0.2,
                "linewidth": 0,
                "label": f"range of {len(angles)}",
            }
            axes.fill_between(time_ms[1:], angles.min(axis=0), angles.max(axis=0), **spread)
        axes.set_ylabel(name.replace("_", "\n") + " (°)", parse_math=False)
        axes.margins(x=0)
    rows[0].legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
    rows[-1].set_xlabel("time (ms)")


def draw_activations(
    axes: Axes, time_ms: np.ndarray, act: np.ndarray, muscles: Sequence[str]
) -> None:
    extent = (time_ms[0], time_ms[-1], len(muscles) - 0.5, -0.5)
    image = axes.imshow(
        act.T, "magma", vmin=0, vmax=1, aspect="auto", extent=extent, interpolation="none"
    )
    axes.set_yticks(range(len(muscles)), muscles, fontsize=8, parse_math=False)
    axes.set_xlabel("time (ms)")
    axes.figure.colorbar(image, ax=axes, pad=0.02, label="activation")


def _draw_terms(axes: Axes, rollout: Rollout, time_ms: np.ndarray) -> None:
    axes.plot(time_ms, rollout.terms.mean(axis=0), label=["landmarks", "angles", "velocities"])
    axes.set(xlabel="time (ms)", ylim=(0, 1), title="Reward terms, mean of the episodes")


def _draw_curve(axes: Axes, curve: Mapping[str, Sequence[float]]) -> None:
    millions = np.divide(curve["steps"], 1e6)
    axes.plot(millions, curve["score"], "o-", color=LEG, markersize=3, label="score")
    axes.plot(millions, curve["train_reward"], color="gray", label="while exploring")
    axes.set(xlabel="million steps", ylabel="reward per step", title="Learning")
