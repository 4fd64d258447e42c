"""A policy's report: a figure and a video, and a figure of the gait if its model walks."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure, SubFigure

from flyleg_envs.files import PathLike, output_folder, together
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.plots import page
from flyleg_envs.plots.gait import gait_figure
from flyleg_envs.plots.page import GREEN, ORANGE
from flyleg_envs.plots.saving import save_figure
from flyleg_envs.plots.video import film
from flyleg_envs.scoring.rollout import Rollout

FIGURE, VIDEO, GAIT = "tracking.png", "tracking.mp4", "gait.png"
_MOST_NAMES = 24  # of muscles, beside their activations
Curve = Mapping[str, Sequence[float]]  # each checkpoint's `steps`, `score`, `train_reward`, `kept`


def write_report(
    rollout: Rollout, folder: PathLike, title: str, curve: Curve | None = None
) -> dict[str, Path]:
    """Write them into `folder`, and return their paths as `figure`, `gait` and `video`."""
    limb, (leg, _) = rollout.setup.limb, rollout.steps(rollout.shown)
    figures = {"figure": (episodes_figure(rollout, title, curve), FIGURE)}
    if limb.is_free and limb.claws:
        figures["gait"] = gait_figure(rollout, title), GAIT
    motion = limb, leg.qpos, leg.act, rollout.scenes(rollout.shown)
    with output_folder(folder), together():
        files = {key: save_figure(x, Path(folder, name)) for key, (x, name) in figures.items()}
        return files | {"video": film(*motion, Path(folder, VIDEO), CONTROL_DT, leg.contact_force)}


@page.styled
def episodes_figure(rollout: Rollout, title: str, curve: Curve | None = None) -> Figure:
    """The activations and the reward's terms or the `curve`, above the angles and any reference."""
    limb, score, (leg, _) = rollout.setup.limb, rollout.score(), rollout.steps(rollout.shown)
    rmse = "" if score.joint_rmse_deg is None else f", joint RMSE {score.joint_rmse_deg:.1f}°"
    failed = f", {score.failure_rate:.0%} of episodes fail" if score.failure_rate else ""
    heights = 4.6, 1 + 1.15 * math.ceil(len(limb.joints) / 2)
    figure = page.new(sum(heights), f"{title}: score {score.score:.3f}{rmse}{failed}", limb.muscles)
    upper, lower = page.stacked(figure, *heights)
    time_ms = 1000 * CONTROL_DT * np.arange(1, rollout.played.shape[1] + 1)
    _draw_angles(lower, rollout, time_ms[: len(leg.act)])

    left, right = upper.subfigures(1, 2, squeeze=False, width_ratios=(2, 1))[0]
    axes, extent = left.subplots(), (0, time_ms[len(leg.act) - 1], len(limb.muscles) - 0.5, -0.5)
    image = axes.imshow(leg.act.T, "magma", aspect="auto", extent=extent, interpolation="none")
    image.set_clim(0, 1)
    page.name_rows(axes, limb.muscles, math.ceil(len(limb.muscles) / _MOST_NAMES))
    axes.set(xlabel="time (ms)", title="The filmed episode")
    left.colorbar(image, pad=0.02, label="activation (0–1)")

    axes = right.subplots()
    if curve is None:
        axes.set_prop_cycle(color=page.COLORS)
        means = {name: x.mean(axis=0, where=rollout.played) for name, x in rollout.terms.items()}
        keys = {name: axes.plot(time_ms, x, linewidth=1)[0] for name, x in means.items()}
        axes.set(xlabel="time (ms)", ylabel="mean of the episodes", title="Reward terms")
    else:
        millions = np.divide(curve["steps"], 1e6)
        keys = {"score": axes.plot(millions, curve["score"], "o-", color=ORANGE, ms=3)[0]}
        keys["while exploring"] = axes.plot(millions, curve["train_reward"], ".-", c="gray")[0]
        kept = millions[np.argmax(curve["kept"])]
        keys["the policy kept"] = axes.axvline(kept, c="black", ls=":")
        axes.set(xlabel="million steps", ylabel="reward per step", title="Learning")
    page.add_legend(right, keys)
    return figure


def _draw_angles(part: SubFigure, rollout: Rollout, time_ms: np.ndarray) -> None:
    """Each joint in the episodes of the filmed one's trial, against its ghost."""
    joints, shown = rollout.setup.limb.joints, rollout.shown
    ghosts = [scene.ghost for scene in rollout.scenes(shown)]
    alike = (rollout.trials == rollout.trials[shown]) & rollout.played[:, len(ghosts) - 1]
    grid = page.panels(part, joints, 2, "time (ms)", "angle (°)", order="F")
    # Counted from the end, since a free base comes before them.
    for joint, axes in enumerate(grid, -len(joints)):
        every = np.degrees(rollout.leg.qpos[:, : len(ghosts), joint])
        angles = every[alike]
        if all(ghost is not None for ghost in ghosts):
            axes.plot(time_ms, np.degrees(ghosts)[:, joint], color=GREEN, label="reference")
        label = "filmed episode" if len(angles) > 1 else "simulated"
        axes.plot(time_ms, every[shown], color=ORANGE, label=label)
        if len(angles) > 1:
            low, high, label = angles.min(axis=0), angles.max(axis=0), f"range of {len(angles)}"
            axes.fill_between(time_ms, low, high, color=ORANGE, alpha=0.2, lw=0, label=label)
        axes.margins(x=0)
    page.add_legend(part)
