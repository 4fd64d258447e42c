"""A figure of walking: the gait diagram, ground forces, and the steps against speed."""

from collections.abc import Callable

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from scipy.spatial.transform import Rotation

from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.motion.steps import BOUNCE, Steps, find_steps, mean_phase, runs
from flyleg_envs.plots import page
from flyleg_envs.plots.page import GREEN, ORANGE
from flyleg_envs.scoring.rollout import Rollout

# Measured in flies, as the texts of Mendes et al. 2013 (eLife 00231, "Step parameters") and of
# DeAngelis et al. 2019 (eLife 46409, equation 1 and the text to figure 3) give them.
_TOP_FREQUENCY, _AT_SPEEDS = 16.0, (30.0, 35.0)  # Hz, and mm/s where it has been reached
_STANCE_MS, _STANCE_POWER = 932.8, -1.025  # at 1 mm/s
_PHASES = {  # the mean over all speeds, and each pair of legs with the leading one first
    "right after left": (0.5, [("lf", "rf"), ("lm", "rm"), ("lh", "rh")]),
    "fore after middle": (0.4, [("lm", "lf"), ("rm", "rf")]),
    "middle after hind": (0.4, [("lh", "lm"), ("rh", "rm")]),
    "fore after hind": (0.85, [("lh", "lf"), ("rh", "rf")]),
}
_BIN, _LEAST_IN_BIN = 2.5, 5  # mm/s, and steps


@page.styled
def gait_figure(rollout: Rollout, title: str) -> Figure:
    """The filmed episode over time, and the steps of all episodes against their speed."""
    limb, (leg, _) = rollout.setup.limb, rollout.steps()
    claws, force = of_claws(limb, leg.landmarks, leg.contact_force)
    steps = find_steps(claws, force[..., 2] > 0, leg.qpos, np.nonzero(rollout.played)[0])
    figure = page.new(12, title, limb.muscles)
    upper, lower = page.stacked(figure, 1, 1)
    _draw_episode(upper, rollout)
    _draw_steps(lower, limb, steps)
    lower.suptitle(
        f"{len(steps.leg):,} steps of {len(rollout.played)} episodes. A leg takes "
        f"{steps.rate.min():.1f} to {steps.rate.max():.1f} steps a second, or up to "
        f"{steps.touchdown_rate.max():.1f} with bounces of {1000 * BOUNCE:g} ms or less.\n"
        f"{steps.ground_share:.0%} of the claws' travel is on the ground.",
        size=10,
    )
    return figure


def headings(qpos: np.ndarray) -> np.ndarray:
    """The way that a free body faces in each frame, in rad and with no jumps."""
    x, y, _ = Rotation.from_quat(qpos[:, 3:7], scalar_first=True).apply((1, 0, 0)).T
    return np.unwrap(np.arctan2(y, x))


def of_claws(limb: Limb, landmarks: np.ndarray, force: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The claws' places and forces (frames, claws, 3), among all landmarks and contacts."""
    places = landmarks[:, [limb.landmarks.index(x) for x in limb.claws]]
    return places, force[:, [limb.contacts.index(x) for x in limb.claws]]


def claw_colors(limb: Limb) -> np.ndarray:
    return colormaps["tab10"](np.take([0, 9, 4, 3, 1, 6], range(len(limb.claws)), mode="wrap"))


def draw_stance(axes: Axes, limb: Limb, time_ms: np.ndarray, touching: np.ndarray) -> None:
    """A row for each claw, with a bar while it touches the floor. No bounce is left out."""
    frame_ms = 1000 * CONTROL_DT
    for row, color in enumerate(claw_colors(limb)):
        bars = [(time_ms[a] - frame_ms, (b - a) * frame_ms) for a, b in runs(touching[:, row])]
        axes.broken_barh(bars, (row - 0.4, 0.8), color=color, linewidth=0)
    page.name_rows(axes, limb.claws)
    axes.set_xlim(time_ms[0] - frame_ms, time_ms[-1])


def _draw_episode(part: SubFigure, rollout: Rollout) -> None:
    limb, (leg, episode) = rollout.setup.limb, rollout.steps(rollout.shown)
    time_ms, heading = 1000 * CONTROL_DT * np.arange(1, len(leg.qpos) + 1), headings(leg.qpos)
    ahead = np.c_[np.cos(heading), np.sin(heading)]
    _, force = of_claws(limb, leg.landmarks, leg.contact_force)
    speed, stance, upward, forward = part.subplots(4, sharex=True)
    speed.plot(time_ms, np.vecdot(leg.qvel[:, :2], ahead), color=ORANGE)
    if hasattr(episode, "speed"):
        speed.plot(time_ms, episode.speed, "k:", label="commanded speed")
    speed.set(ylabel="forward speed\n(mm/s)", title="The filmed episode")
    draw_stance(stance, limb, time_ms, force[..., 2] > 0)
    stance.set_ylabel("on the ground")
    for name, color, own in zip(limb.claws, claw_colors(limb), force.swapaxes(0, 1), strict=True):
        upward.plot(time_ms, own[:, 2], color=color, linewidth=1, label=name)
        forward.plot(time_ms, np.vecdot(own[:, :2], ahead), color=color, linewidth=1)
    weight = -limb.model.opt.gravity[2] * limb.model.body_mass.sum()
    upward.axhline(weight, color="0.2", linestyle="--", linewidth=1, label="the body's weight")
    upward.set_ylabel("ground force,\nupward (µN)")
    forward.set(ylabel="ground force,\nforward (µN)", xlabel="time (ms)")
    page.add_legend(part)


def _draw_steps(part: SubFigure, limb: Limb, steps: Steps) -> None:
    upper, lower = part.subplots(2, 4, sharex=True)
    frequency, stance, swing, lift = upper
    _draw_against(frequency, steps.speed, 1 / (steps.swing + steps.stance), "step frequency (Hz)")
    _draw_against(stance, steps.speed, 1000 * steps.stance, "stance (ms)")
    _draw_against(swing, steps.speed, 1000 * steps.swing, "swing (ms)")
    _draw_against(lift, steps.speed, 1000 * steps.lift, "lift (µm)")
    frequency.plot(_AT_SPEEDS, [_TOP_FREQUENCY] * 2, "k--", label="flies (Mendes 2013)")
    speeds = np.linspace(5, 30)
    flies = _STANCE_MS * speeds**_STANCE_POWER
    stance.plot(speeds, flies, "--", color=GREEN, label="flies (DeAngelis 2019)")
    index = {name.removesuffix("_claw"): k for k, name in enumerate(limb.claws)}
    for axes, (name, (published, pairs)) in zip(lower, _PHASES.items(), strict=True):
        phases = np.full(len(steps.leg), np.nan)
        for first, second in (pair for pair in pairs if set(pair) <= index.keys()):
            own = steps.leg == index[first]
            phases[own] = steps.phase[own, index[second]]
        _draw_against(axes, steps.speed, phases, f"{name} (cycles)", mean_phase)
        axes.plot([0, 30], [published] * 2, "--", color=GREEN)
        axes.set(ylim=(-0.02, 1.02), xlabel="speed (mm/s)")
    for axes in frequency, stance, swing:  # so that chatter and pauses fit beside the steps
        axes.update_datalim([(0, 10), (0, 20)])  # a standing animal has no steps to scale it by
        axes.set_yscale("log")
        page.plain_log(axes.yaxis, 1, 2, 5)
    page.add_legend(part)
    part.legends[0].get_lines()[0].set(alpha=1)


def _draw_against(
    axes: Axes,
    speed: np.ndarray,
    values: np.ndarray,
    label: str,
    middle: Callable[[np.ndarray], float] = np.median,
) -> None:
    bins = (speed // _BIN).astype(int)
    full = np.flatnonzero(np.bincount(bins[~np.isnan(values)]) >= _LEAST_IN_BIN)
    faint = np.clip(300 / (len(speed) + 1), 0.05, 0.5)
    axes.plot(speed, values, ".", color="0.4", markersize=3, alpha=faint, label="a step")
    middles = [middle(values[bins == x]) for x in full]
    axes.plot(_BIN * (full + 0.5), middles, "o", color=ORANGE, label="median, or mean phase")
    axes.set_ylabel(label)
