"""The walking policies as known truth: their motion as noisy keypoints, and what `infer` finds.

`python -m tests.activity.truth` measures the figures in docs/activity.md. Thresholds were chosen
with the seeds that `python -m tests.activity.truth tuning` takes.
"""

import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path
from unittest import mock

import mujoco
import numpy as np

from flyleg_envs.activity import average_cycles, estimate_activity, study
from flyleg_envs.activity.fitting.repeats import load_fits
from flyleg_envs.activity.verdicts import correlation
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import mjcf_file
from flyleg_envs.scoring.protocol import play
from tests.motion.labs import six_legs

LIMB = load_limb()
FLY = load_limb("fly")
TRIALS = {  # the seeds of episodes
    "tuning": {"FlyWalk-v0": range(100, 106), "FlyTrack-v0": range(100, 104)},
    "reported": {"FlyWalk-v0": range(8), "FlyTrack-v0": range(4)},
}
FEET = [FLY.contacts.index(x) for x in FLY.claws]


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


def save_fly(path, angles, noise_mm=0.0, seed=0, legs="LF LM LH RF RM RH"):
    """Six legs' keypoints about a thorax that is held still."""
    held = np.hstack((np.tile([0, 0, 0, 1, 0, 0, 0], (len(angles), 1)), angles))
    random, tracks = np.random.default_rng(seed), {}
    for leg in legs.split():
        for letter, track in zip("ABCDE", six_legs(held)[leg].swapaxes(0, 1), strict=True):
            name = f"{leg[0]}{'FMH'.index(leg[1]) + 1}{letter}"
            tracks[name] = random.normal(track, noise_mm)
    np.savez(path, **tracks)
    return path


def walked(env_id, fit, seed, folder):
    """The states of an episode, but for its first 50 ms, on a fly that has this fit as its legs."""
    table = Path(folder, "walker.toml")
    table.write_text(f'format = 1\nbase = "fly"\nleg = "{fit}"\n', encoding="utf-8")
    calm = {"push": 0.0} if env_id == "FlyWalk-v0" else {}
    with mjcf_file(table) as model:
        leg, _ = play("ppo", env_id, seeds=[seed], model=model, **calm).steps(0)
    return leg.qpos[25:, 7:], leg.act[25:], leg.contact_force[25:, FEET]


def inferred(angles, fit, model, seed, folder, **options):
    """From keypoints at 250 Hz with 5 µm of noise on each axis, and without the fit that walked."""
    most = 1 + options.get("repeats", 8)
    fits = {name: x for name, x in load_fits(model, most).items() if name != fit}
    path, seen = Path(folder, "fly.npz"), angles[::2]
    if model == "fly":
        save_fly(path, seen, 0.005, seed)
    else:
        save_keypoints(path, seen[:, :7], 0.005, seed)
    options |= {"fps": 250, "axes": "forward,left,up", "workers": 1}
    with mock.patch.object(study, "load_fits", lambda *_: fits):
        return estimate_activity(path, model=model, **options)


def scores(estimate, activations, forces):
    """Whether the bands hold each true value, and correlations with the truth."""
    frames, band = slice(1, 1 + len(estimate.time)), estimate.band
    true = activations[frames, : len(estimate.muscles)]
    upward = forces[frames, : estimate.ground.shape[2], 2]
    low, high = np.percentile(estimate.ground[..., 2], [2.5, 97.5], axis=0)
    found = {
        "activations held": (band.low <= true) & (true <= band.high),
        "forces held": (low - 1e-6 <= upward) & (upward <= high + 1e-6),
        "r of forces": correlation(estimate.ground[0, ..., 2].T, upward.T),
        "r in a bout": _determined(estimate.report["muscles"], band.median, true),
    }
    if not estimate.legs and _touchdowns(estimate.stance) < 2:  # it missed the steps
        found |= dict.fromkeys(("r in cycles, of all", "r in cycles"), np.zeros(0))
    elif not estimate.legs:
        known = replace(estimate, activations=true[None])
        (ours,), (theirs,) = (
            average_cycles([x], by="stance").groups.values() for x in (estimate, known)
        )
        judged, truth = ours.verdicts(estimate.muscles), theirs.band.median
        found["cycles held"] = (ours.band.low <= truth) & (truth <= ours.band.high)
        found["r in cycles, of all"] = correlation(ours.band.median.T, truth.T)
        found["r in cycles"] = _determined(judged, ours.band.median, truth)
    return found


def _touchdowns(stance):
    return np.count_nonzero(stance[1:] & ~stance[:-1])


def _determined(verdicts, median, true):
    return correlation(median.T, true.T)[[x["verdict"] == "determined" for x in verdicts.values()]]


def main(part="reported", *env_ids):
    for env_id, model in product(env_ids or TRIALS[part], ("foreleg", "fly")):
        found = []
        for seed in TRIALS[part][env_id]:
            fit = f"foreleg_{1 + seed % 8}"
            with tempfile.TemporaryDirectory() as folder:
                angles, activations, forces = walked(env_id, fit, seed, folder)
                walks = _touchdowns(forces[:, 0, 2] > 0) >= 2
                if walks and (model == "foreleg" or len(found) < 2):  # a fly takes minutes
                    estimate = inferred(angles, fit, model, seed, folder)
                    found.append(scores(estimate, activations, forces))
        for name in max(found, key=len):
            own = [x[name] for x in found if name in x]
            if name.endswith("held"):
                figures = f"{np.concatenate(own).mean():.0%}, least {min(map(np.mean, own)):.0%}"
            else:
                r = np.concatenate(own)
                figures = f"{[len(x) for x in own]}, {np.mean(r >= 0.8):.0%} at 0.8, least, "
                figures += (
                    f"median, most {np.percentile(r, [0, 50, 100]).round(2) if len(r) else ()}"
                )
            print(f"{env_id}, {model}, {name}: {figures}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
