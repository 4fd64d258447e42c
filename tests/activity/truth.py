"""The walking policies as known truth: their motion as noisy keypoints, and what `infer` finds.

`python -m tests.activity.truth` measures the figures in docs/activity.md. Thresholds were chosen
with the seeds that `python -m tests.activity.truth tuning` takes.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

import mujoco
import numpy as np

from flyleg_envs.activity import average_cycles, estimate_activity, study
from flyleg_envs.activity.fitting import collocation
from flyleg_envs.activity.fitting.repeats import load_fits
from flyleg_envs.activity.verdicts import FEWEST, correlation
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import mjcf_file
from flyleg_envs.scoring.protocol import play
from tests.motion.labs import six_legs

LIMB = load_limb()
FLY = load_limb("fly")
TRIALS = {  # the seeds of episodes
    "tuning": {"FlyWalk-v0": [*range(8), *range(100, 116)], "FlyTrack-v0": range(100, 108)},
    "reported": {"FlyWalk-v0": range(200, 210), "FlyTrack-v0": range(200, 206)},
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
    found["width"] = band.high - band.low
    found["stance held"] = estimate.stance.reshape(upward.shape) == (upward > 0)
    if len(estimate.activations) > FEWEST and _touchdowns(estimate.stance) >= 2:
        known = replace(estimate, activations=true[None])
        groups = (average_cycles([x], by="stance").groups.values() for x in (estimate, known))
        legs = [_over_cycles(*x) for x in zip(*groups, strict=True)]
        found |= {name: np.concatenate([x[name] for x in legs]) for name in legs[0]}
    return found


def _over_cycles(ours, theirs):
    band, truth = ours.band, theirs.band.median
    return {
        "cycles held": (band.low <= truth) & (truth <= band.high),
        "r in cycles, of all": correlation(band.median.T, truth.T),
        "r in cycles": _determined(ours.verdicts(LIMB.muscles), band.median, truth),
    }


def _touchdowns(stance):
    return np.count_nonzero(stance[1:] & ~stance[:-1])


def _determined(verdicts, median, true):
    return correlation(median.T, true.T)[[x["verdict"] == "determined" for x in verdicts.values()]]


def _trials(env_id, seeds):
    """The scores of each kind of prediction. Six legs' bands are slow, so few trials have them."""
    found = {"one leg": [], "six legs": [], "six legs' forces": []}
    for seed in seeds:
        fit = f"foreleg_{1 + seed % 8}"
        with tempfile.TemporaryDirectory() as folder:
            angles, *true = walked(env_id, fit, seed, folder)
            found["one leg"].append(scores(inferred(angles, fit, "foreleg", seed, folder), *true))
            if len(found["six legs"]) < 2:
                fly = inferred(angles[:250], fit, "fly", seed, folder)
                found["six legs"].append(scores(fly, *true))
            with mock.patch.object(collocation, "_RESERVES", []):  # the forces come before that fit
                own = scores(inferred(angles, fit, "fly", seed, folder, repeats=0), *true)
            found["six legs' forces"].append({x: own[x] for x in ("r of forces", "stance held")})
    return found


def main(part="reported", *env_ids):
    for env_id in env_ids or TRIALS[part]:
        for kind, found in _trials(env_id, TRIALS[part][env_id]).items():
            for name in max(found, key=len):
                own = [x[name] for x in found if name in x]
                pooled = np.concatenate(own)
                if name.startswith("r "):
                    figures = f"{[len(x) for x in own]}, {np.sum(pooled >= 0.8)} at 0.8, "
                    figures += f"quartiles {np.nanpercentile(pooled, range(0, 101, 25)).round(2)}"
                else:
                    figures = f"{pooled.mean():.3f}, least {min(map(np.mean, own)):.3f}"
                print(f"{env_id}, {kind}, {name}: {figures}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
