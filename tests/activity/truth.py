"""Motion that known excitations give on MuJoCo, as noisy keypoints.

`python -m tests.activity.truth` measures how often the bands of `infer` hold the truth.
"""

import tempfile
from pathlib import Path
from unittest import mock

import mujoco
import numpy as np
from scipy.ndimage import gaussian_filter1d

from flyleg_envs import load_clip
from flyleg_envs.activity import estimate_activity, study
from flyleg_envs.activity.fitting.repeats import load_fits
from flyleg_envs.control import optimize
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import mjcf_file

LIMB = load_limb()
CLIPS = {
    "walking": (
        "clean-tethered-3200-left",
        "clean-spotlight-1400-right",
        "clean-tethered-4200-right",
    ),
    "grooming": ("clean-groom-48300-right", "clean-groom-48800-left", "clean-groom-18000-left"),
}


def save_keypoints(path, qpos, noise_mm=0.0, seed=0, sides="L", names="ABCDE", limb=LIMB):
    """Anipose's names for a foreleg, of which E is the claw. A right one is the mirror image."""
    points = np.insert(limb.forward_kinematics(qpos), 0, 0.0, axis=1)
    points = points + np.random.default_rng(seed).normal(0, noise_mm, np.shape(points))
    tracks = {
        f"{side}1{point}": points[:, k] * [1, 1 if side == "L" else -1, 1]
        for side in sides
        for k, point in enumerate(names)
    }
    np.savez(path, **tracks)
    return path


def simulated(model, qpos, excitations, activations=0.0):
    """The angles and the activations at each step's start, with no feedback."""
    data, states = mujoco.MjData(model), []
    data.qpos[:], data.act[:] = qpos, activations
    for data.ctrl[:] in excitations:
        states.append((data.qpos.copy(), data.act.copy()))
        mujoco.mj_step(model, data, round(0.002 / model.opt.timestep))
    return map(np.array, zip(*states, strict=True))


def planned(fit, clip):
    """A start, and iLQG's excitations for a clip, smoothed."""
    with mjcf_file(fit) as model:
        task = {"model": model, "clip": clip, "init_noise": 0.0, "match": "positions"}
        plan = optimize("FlyLegTrack-Library-v0", horizon=24, iterations=6, effort=0.01, **task)
    actions = plan.rollout.actions[0].astype(float)
    return load_clip(clip, LIMB).qpos[0], gaussian_filter1d(actions, 4, axis=0, mode="nearest")


def waves(model, seed):
    """A start, and a sine for each muscle that knows nothing of effort or of the others."""
    random, time = np.random.default_rng(seed), 0.002 * np.arange(300)[:, None]
    phases = 2 * np.pi * (random.uniform(3, 9, model.nu) * time + random.random(model.nu))
    return model.qpos_spring, random.uniform(0.02, 0.08, model.nu) * (1 + np.sin(phases)) / 2


def trial(fit, start, excitations, folder, seed=0):
    """Whether the band holds each true activation, and the determined muscles' correlations.

    The keypoints are at 250 Hz with 5 µm of noise on each axis. The true fit is kept from `infer`.
    """
    fits = load_fits("foreleg")
    qpos, truth = simulated(fits.pop(fit), start, excitations)
    path = save_keypoints(Path(folder, "fly.npz"), qpos[::2], 0.005, seed)
    with mock.patch.object(study, "load_fits", lambda *_: fits):
        estimate = estimate_activity(path, fps=250, axes="forward,left,up", workers=1)
    band, truth = estimate.band, truth[1 : 1 + len(estimate.time)]
    correlations = [
        np.corrcoef(truth[:, k], band.median[:, k])[0, 1]
        for k, x in enumerate(estimate.report["muscles"].values())
        if x["verdict"] == "determined"
    ]
    return (band.low <= truth) & (truth <= band.high), correlations


def main():
    fits = load_fits("foreleg")
    for kind, numbers in (
        ("walking", (2, 3, 5)),
        ("grooming", (1, 4, 8)),
        ("sines", (1, 6, 7)),
    ):
        held, found = [], []
        for case, number in enumerate(numbers):
            fit, seed = f"foreleg_{number}", 100 + case
            drive = planned(fit, CLIPS[kind][case]) if kind in CLIPS else waves(fits[fit], seed)
            with tempfile.TemporaryDirectory() as folder:
                inside, correlations = trial(fit, *drive, folder, seed)
            held.append(inside.mean())
            found.append(correlations)
        pooled = np.concatenate(found)
        print(
            f"{kind}: held {np.mean(held):.0%} ({min(held):.0%} to {max(held):.0%}), determined "
            f"{[len(x) for x in found]}, median r {np.median(pooled):.2f}, least "
            f"{pooled.min():.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
