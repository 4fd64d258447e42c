"""One bout's predicted activity, against MuJoCo, planted answers and the recording."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import mujoco
import numpy as np
import pytest
from scipy.optimize import least_squares

from flyleg_envs import Clip, load_clip
from flyleg_envs.activity import average_cycles, estimate_activity
from flyleg_envs.activity.fitting import collocation, pieces
from flyleg_envs.activity.fitting.least_squares import Barrier, LeastSquares, Terms
from flyleg_envs.activity.fitting.mechanics import Mechanics
from flyleg_envs.activity.fitting.repeats import Assumptions
from flyleg_envs.activity.verdicts import verdicts
from flyleg_envs.biomech import Activity
from flyleg_envs.control import simulate
from flyleg_envs.files import asset
from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.stance import find_stance
from flyleg_envs.statics.demand import Demand
from tests.activity import truth

WALK = "clean-tethered-2700-left"
LIMB = truth.LIMB
CLIP = load_clip(WALK, LIMB)
TARSAL = {"tarsus_depressor", "tarsus_levator", "long_tendon"}


@pytest.fixture(scope="module")
def walking():
    return estimate_activity(WALK, repeats=0)


def part(name, frames):
    clip = load_clip(name, LIMB)
    return Clip(clip.time[:frames], clip.qpos[:frames], clip.joints)


@pytest.mark.parametrize("seed", range(5))
def test_banded_steps_reach_scipys_minimum_within_bounds(seed):
    random = np.random.default_rng(seed)
    places = np.arange(20)[:, None] + np.sort(random.choice(6, 3, replace=False))
    size, mixes, goals = (
        places.max() + 1,
        random.normal(size=(20, 2, 3)),
        random.normal(size=(20, 2)),
    )

    def evaluate(x, sloped=True):
        inner = np.matvec(mixes, x[places])
        curved = Terms(
            inner + 0.2 * np.sin(inner) - goals, (1 + 0.2 * np.cos(inner))[..., None] * mixes
        )
        return curved, Terms(x[:, None], np.ones((size, 1, 1)))

    def margins(x):
        return Terms(np.column_stack([x + 0.2, 0.3 - x]), np.tile([[1.0], [-1.0]], (size, 1, 1)))

    each, x = np.arange(size)[:, None], np.zeros(size)
    solver, barrier = LeastSquares(size, [places, each, each]), Barrier(margins, x, 0.1)
    for softness in np.geomspace(0.1, 1e-9, 25):
        x = solver.improve(evaluate, [barrier], x, softness)
    expected = least_squares(
        lambda x: np.hstack([t.residuals.ravel() for t in evaluate(x)]), 0 * x, bounds=(-0.2, 0.3)
    )
    assert 0 < np.count_nonzero(expected.active_mask) < size
    assert x == pytest.approx(expected.x, abs=1e-3)


@pytest.mark.parametrize(("name", "tip"), [("foreleg", "claw"), ("physiological", "tarsus5")])
def test_mujoco_finds_the_same_lacking_torque_under_a_load(name, tip):
    estimate = estimate_activity(part(WALK, 120), model=name, repeats=0, load=0.33)
    model, axes = load_limb(name).model, load_limb(name).landmarks.axes
    model.jnt_limited[:], model.opt.integrator = 0, mujoco.mjtIntegrator.mjINT_EULER
    data, qpos, claw = mujoco.MjData(model), estimate.simulated, model.site(f"landmark_{tip}")
    assert 3.3 < estimate.load.max() < 7 and estimate.load.min() == 0
    for k in range(1, len(qpos) - 1):
        data.qpos[:], data.act[:] = qpos[k], estimate.activations[0, k]
        data.qvel[:], data.qfrc_applied[:] = (qpos[k + 1] - qpos[k - 1]) / 0.004, 0
        mujoco.mj_forward(model, data)
        push = axes @ estimate.ground[0, k, 0], np.zeros(3), data.site_xpos[claw.id]
        mujoco.mj_applyFT(model, data, *push, claw.bodyid[0], data.qfrc_applied)
        data.qacc[:] = (qpos[k + 1] - 2 * qpos[k] + qpos[k - 1]) / 0.002**2
        mujoco.mj_inverse(model, data)
        lacking = data.qfrc_inverse - data.qfrc_actuator - data.qfrc_applied
        assert lacking == pytest.approx(estimate.reserves[k], abs=0.005)
    assert np.abs(data.qfrc_actuator).max() > 1 and np.abs(estimate.reserves).max() < 0.1


def test_the_excitations_are_smooth_and_give_the_activations_on_mujoco(walking):
    (levels,), (excitations,) = walking.activations, walking.excitations
    _, replayed = truth.simulated(LIMB.model, walking.simulated[0], excitations[1:], levels[0])
    assert np.abs(replayed - levels[:-1]).max() < 0.25 * levels.std()
    power = np.abs(np.fft.rfft(excitations - excitations.mean(axis=0), axis=0)) ** 2
    assert power[np.fft.rfftfreq(len(excitations), 0.002) > 80].sum() < 0.01 * power.sum()


def test_it_follows_as_closely_as_the_noise_and_no_closer(walking):
    rough = estimate_activity(WALK, repeats=0, noise=40).report
    assert walking.report["landmark_error_um"] == pytest.approx(10, rel=0.15)
    assert rough["landmark_error_um"] == pytest.approx(40, rel=0.15)
    assert rough["effort"] < 0.7 * walking.report["effort"]


def test_noisy_keypoints_set_their_own_noise():
    path = truth.save_keypoints("fly.npz", CLIP.qpos[:150], 0.015)
    report = estimate_activity(path, fps=500, axes="forward,left,up", repeats=0).report
    assert 20 < report["noise_um"] < 50 and report["landmark_error_um"] > 0.8 * report["noise_um"]


def test_a_still_fly_hardly_uses_its_muscles(reference_data):
    path = reference_data / "recordings/pose3d_aligned.pkl"
    still = estimate_activity(path, fps=100, frames=(2550, 2600), repeats=8)
    assert still.band.median.mean(axis=0).max() < 0.06
    walking = estimate_activity(part(WALK, 100), repeats=8)
    assert still.report["effort"] < walking.report["effort"] / 5


@pytest.mark.parametrize("name", [WALK, "walk"])
def test_a_clip_and_its_keypoints_agree(name):
    path = truth.save_keypoints("fly.npz", load_clip(name, LIMB).qpos[::2])
    direct = estimate_activity(name, repeats=0)
    seen = estimate_activity(path, fps=250, axes="forward,left,up", repeats=0)
    means = [x.activations.mean(axis=(0, 1)) for x in (direct, seen)]
    assert np.abs(means[0] - means[1]).max() < 0.25 * means[0].mean()


def test_each_repeat_pulls_with_its_own_moment_arms():
    model, other, fibres = LIMB.model, Assumptions([LIMB.model], 1).model, []
    for leg in model, other:
        data = mujoco.MjData(leg)
        data.qpos[:] = leg.qpos_spring
        mujoco.mj_forward(leg, data)
        fibres.append(data.actuator_length - leg.actuator_lengthrange[:, 0])
    assert fibres[1] == pytest.approx(fibres[0]) and np.std(other.wrap_prm / model.wrap_prm) > 0.1
    data.qpos[:], data.act[:] = CLIP.qpos[0], 0.1
    mujoco.mj_forward(other, data)
    mechanics = Mechanics(model, 1)
    mechanics.use(other, 0.0)
    outputs, _ = mechanics(np.r_[data.qpos, data.qpos, data.act, data.qpos][None], False)
    assert outputs[0, : model.nv] == pytest.approx(-data.qfrc_smooth, abs=1e-9)


def test_a_motions_torque_does_not_depend_on_the_models_step():
    fine = load_limb().model
    fine.opt.timestep = 1e-7
    assert Demand.of(LIMB.model, CLIP).torque == pytest.approx(Demand.of(fine, CLIP).torque)


def test_without_a_claw_the_tarsus_rests_and_no_table_has_its_muscles(flyleg):
    path = truth.save_keypoints("fly.npz", CLIP.qpos[:190], names="ABCD")
    options = {"fps": 500, "axes": "forward,left,up", "load": 0.33, "repeats": 0}
    estimate, clawed = estimate_activity(path, **options), estimate_activity(WALK, repeats=0)
    assert set(estimate.unrecorded) == {"tarsus_pitch", *TARSAL} and not clawed.unrecorded
    assert estimate.simulated[:, -1] == pytest.approx(LIMB.model.qpos_spring[-1], abs=0.03)
    clawed.report["group"] = "clawed"
    averages = average_cycles([estimate, clawed])
    rows = [x for x in averages.summary() if x["group"] == "all" and x["muscle"] in TARSAL]
    for x in *rows, *(estimate.report["muscles"][name] for name in TARSAL):
        assert (x["verdict"], x["mean"], x.get("peak_phase")) == ("not determined", None, None)
    table = estimate.save("o")["table"]
    for found in (
        {x["muscle"] for x in averages.traces() if x["group"] == "all"},
        {x["muscle"] for x in averages.differences()},
        Activity.of_estimate(estimate).muscles,
        Activity.of_file(table).muscles,
    ):
        assert set(found) == set(LIMB.muscles) - TARSAL
    assert "tarsus" not in table.read_text(encoding="utf-8")
    fewer, more = (set(x.firing_rates()["median"].columns) for x in (estimate, clawed))
    assert fewer < more and all(x.startswith(("tarsus", "long_tendon")) for x in more - fewer)
    assert flyleg("cycles", "o", "--out", "c", "--format", "svg").count("determined: no claw") == 3
    assert Path("c/cycles.svg").read_text(encoding="utf-8").count("determined: no claw") == 3


def test_verdicts_tell_a_shared_course_from_chance_and_from_silence():
    random, course = np.random.default_rng(0), 0.2 + 0.1 * np.sin(np.arange(200) / 10)
    levels = np.stack([course * random.uniform(0.5, 2, (20, 1)), *random.random((2, 20, 200))], -1)
    levels *= 1, 0.1, 0.01
    found = [x["verdict"] for x in verdicts(levels, "abc").values()]
    assert found == ["determined", "not determined", "silent"]
    assert verdicts(levels, "abc", ["a"])["a"]["verdict"] == "not determined"
    loud = levels + np.array([0, 0, 1])  # beside which the first is faint
    assert verdicts(loud, "abc")["a"]["verdict"] == "not determined"
    assert verdicts(levels[:3], "abc")["a"]["verdict"] == "not assessed"


def test_pieces_join_to_what_the_whole_gives(monkeypatch):
    monkeypatch.setattr(collocation, "_CLOSENESS", (0.05,) * 3)  # or each piece finds its own
    walking = estimate_activity(WALK, repeats=0)
    monkeypatch.setattr(pieces, "_FRAMES", 100)
    joined = estimate_activity(WALK, repeats=0, workers=1).activations
    assert 0 < np.sqrt(np.mean((joined - walking.activations) ** 2)) < 0.1 * joined.mean()
    assert (
        np.abs(np.diff(joined, axis=1)).max()
        < 1.5 * np.abs(np.diff(walking.activations, axis=1)).max()
    )


def test_the_rates_give_the_activations_through_the_motor_neurons(walking):
    assert list(walking.firing_rates()) == ["median"]  # one prediction has no band
    walking.firing_rates()["median"].save("rates.csv")
    played = simulate(rates="rates.csv", hold="all", settle=0.1).act[1:]  # a bout starts at 2 ms
    flexors = np.char.endswith(LIMB.muscles, "tibia_flexor")  # which recruit as one
    force = flexors * LIMB.peak_force / (flexors @ LIMB.peak_force)
    played, ours = (np.c_[x[25:, ~flexors], x[25:] @ force] for x in (played, walking.band.median))
    assert np.linalg.norm(played - ours) < 0.12 * np.linalg.norm(ours)

    spread = np.concatenate([x * walking.activations for x in (1, 0.8, 1.3)])
    median, low, high = replace(walking, activations=spread).firing_rates().values()
    assert np.diff([low.values, median.values, high.values], axis=0).min() >= 0
    assert low.values.mean() < 0.95 * median.values.mean() < 0.9 * high.values.mean()


def test_a_motion_that_is_too_quick_is_named_in_the_report(walking):
    report = estimate_activity(Clip(CLIP.time / 5, CLIP.qpos, CLIP.joints), repeats=0).report
    said = " ".join(report["warnings"])
    assert "Fully excited" in said and "misses the recording" in said
    assert report["reserve_percent"] > 2 * walking.report["reserve_percent"]
    assert walking.report["warnings"] == [] and walking.report["reserve_percent"] < 2


def test_contact_is_found_in_walking_and_standing_and_not_in_grooming():
    walk, groom = (LIMB.forward_kinematics(load_clip(x, LIMB).qpos)[:, -1] for x in (WALK, "groom"))
    find_contact = partial(find_stance, walks_forward=False)
    contact = find_contact(walk)
    assert 0.5 < contact.mean() < 0.8 and np.count_nonzero(np.diff(contact.astype(int)) > 0) == 3
    assert np.diff(walk[:, 0])[contact[1:]].mean() < 0 and not find_contact(groom).any()
    assert np.array_equal(find_contact(walk[::-1]), contact[::-1])  # walking backward
    tremor = np.random.default_rng(0).normal(0, 0.003, (200, 3))
    assert find_contact(walk[contact][0] + tremor).all()


def test_the_users_stance_is_on_the_recordings_clock():
    path = truth.save_keypoints("fly.npz", CLIP.qpos)
    options = {"fps": 500, "axes": "forward,left,up", "frames": (100, 160), "repeats": 0}
    Path("s.csv").write_text("Time (ms);Stance\n0;0\n220;1\n260;0\n", encoding="utf-8")
    estimate = estimate_activity(path, stance="s.csv", load=0.2, **options)
    assert estimate.time[estimate.stance][[0, -1]] == pytest.approx([0.02, 0.058])
    for text, cause in ("0,0\n0.1,1", "first row"), ("0,0\n0.3,2", "Give 1"):
        Path("s.csv").write_text(f"time,stance\n{text}\n", encoding="utf-8")
        with pytest.raises(ValueError, match=cause):
            estimate_activity(path, stance="s.csv", **options)


@pytest.mark.parametrize("clock", ["time", "fnum"])
def test_dropped_frames_before_a_bout_do_not_shift_its_stance(clock):
    path = truth.save_keypoints("fly.npz", CLIP.qpos)
    kept = np.r_[:40, 60:250]
    tracks = {name: x[kept] for name, x in np.load(path).items()}
    np.savez(path, **tracks, **{clock: kept * (0.002 if clock == "time" else 1)})
    Path("s.csv").write_text("time,stance\n0,0\n0.22,1\n0.24,0\n", encoding="utf-8")
    options = {"fps": 500, "axes": "forward,left,up", "frames": (80, 110), "repeats": 0}
    estimate = estimate_activity(path, stance="s.csv", **options)  # row 80 is at 0.2 s
    assert estimate.time[estimate.stance][[0, -1]] == pytest.approx([0.02, 0.038])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"load": 3.3}, "share of the body"),
        ({"noise": 0.02}, "in µm"),
        ({"repeats": -1}, "whole number"),
        ({"leg": "both"}, "this is a clip"),
        ({"stance": "none.csv"}, "none.csv is not there"),
        ({"model": "nothing"}, "Unknown model"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        estimate_activity(WALK, **options)


def test_a_floor_is_refused():
    text = asset("models", "physiological.xml").read_text(encoding="utf-8")
    floor = '<geom type="plane" size="5 5 1" contype="1" conaffinity="1"/></worldbody>'
    text = text.replace('contact="disable" ', "").replace('contype="0"', 'contype="1"')
    Path("floor.xml").write_text(text.replace("</worldbody>", floor), encoding="utf-8")
    with pytest.raises(ValueError, match="contacts, which this method would ignore"):
        estimate_activity(WALK, model="floor.xml")


def test_a_table_is_a_model_and_the_tables_beside_it_are_its_fits():
    table = 'format = 1\nbase = "physiological"\nname = "mine"\n'
    Path("mine.toml").write_text(table, encoding="utf-8")
    alone = estimate_activity(part(WALK, 40), model="mine.toml", repeats=1).report
    assert "no other fits" in alone["warnings"][-1]
    Path("mine_1.toml").write_bytes(asset("anatomy", "physiological_1.toml").read_bytes())
    paired = estimate_activity(part(WALK, 40), model="mine.toml", repeats=1).report
    assert paired["fits"] == ["mine.toml", "mine_1.toml"] and paired["effort"] != alone["effort"]
    Path("mine_2.toml").write_bytes(asset("anatomy", "published.toml").read_bytes())
    with pytest.raises(ValueError, match="other segments or paths"):
        estimate_activity(WALK, model="mine.toml")
