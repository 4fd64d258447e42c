"""Synergies, their sensitivity, and measured activity."""

import json
import pickle
import pydoc
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs import biomech
from flyleg_envs.activity.timing import PHASES, peak_phases
from flyleg_envs.biomech import (
    Activity,
    compare_synergies,
    compare_timing,
    find_synergies,
    sensitivity,
    static_optimization,
)
from flyleg_envs.biomech.activity import suited_solver
from flyleg_envs.files import write_columns
from flyleg_envs.model.anatomy import save_anatomy
from flyleg_envs.motion.clip_file import write_clip

TIME = 0.002 * np.arange(150)
ID = "FlyLegTrack-Walk-v0"


def planted(seed):
    rng = np.random.default_rng(seed)
    weights = np.hstack([np.eye(3), rng.random((3, 6)) * (rng.random((3, 6)) < 0.6)])
    courses = np.maximum(np.sin(50 * TIME[:, None] + [0, 2.1, 4.2]), 0) ** 2
    noisy = (courses @ weights + rng.normal(0, 0.01, (150, 9))).clip(min=0)
    return Activity(TIME, tuple("abcdefghi"), noisy), weights, courses


@pytest.fixture(scope="module")
def rocking():
    return flyleg_envs.Clip(
        TIME, 0.3 * np.cos(2 * np.pi * (TIME - 0.02) / 0.08)[:, None], ("swing",)
    )


@pytest.mark.parametrize("seed", range(3))
def test_planted_synergies_are_recovered(seed):
    activity, weights, courses = planted(seed)
    found = find_synergies(activity, 3)
    order = found.weights[:, :3].argmax(axis=0)
    np.testing.assert_allclose(found.weights[order], weights, atol=0.03)
    np.testing.assert_allclose(found.courses[:, order], courses, atol=0.05)
    variance, missed = (
        found.variance,
        np.sum((activity.values - found.courses @ found.weights) ** 2),
    )
    assert variance["centred"][2] == pytest.approx(
        1 - missed / (150 * activity.values.var(0).sum())
    )
    assert variance["centred"][1] < 0.9 and variance["centred"][2] > 0.99
    assert variance["shuffled_centred"][2] < 0.8


def test_a_high_mean_level_inflates_only_the_uncentred_variance():
    noise = Activity(TIME, tuple("abcdefgh"), 0.5 + 0.1 * np.random.default_rng(0).random((150, 8)))
    variance = find_synergies(noise, 1).variance
    assert variance["uncentred"][0] > 0.99 and variance["centred"][0] < 0.25
    assert variance["centred"][0] == pytest.approx(variance["shuffled_centred"][0], abs=0.05)


def test_comparing_tells_the_same_synergies_from_others():
    activity = planted(0)[0]
    first, same, other = (
        find_synergies(
            Activity(TIME, muscles, activity.values[::-1, ::-1] if k else activity.values)
        )
        for k, muscles in enumerate([activity.muscles, activity.muscles[::-1], activity.muscles])
    )
    alike, unlike = compare_synergies(first, same), compare_synergies(first, other)
    assert min(alike["cosines"]) > 0.999 and alike["shared_centred"] > 0.99
    assert min(unlike["cosines"]) < 0.8 and unlike["shared_centred"] < 0.7


def test_from_each_source_to_an_agent_that_acts_on_synergies(flyleg):
    sources = "--model", "calibrated", "--motion", "groom", "--policy", "ppo"
    report = json.loads(flyleg("biomech", "synergies", *sources, "--out", "o", "--json"))
    assert list(report["compared"]) == ["groom against policy_walk"]
    weights = np.loadtxt("o/groom_weights.csv", delimiter=",", skiprows=2)[:, 1:]
    plain, wrapped = gym.make(ID), flyleg_envs.with_synergies(gym.make(ID), "o/groom_weights.csv")
    vector = flyleg_envs.with_synergies(gym.make_vec(ID, 2), weights)
    for env in (plain, wrapped, vector):
        env.reset(seed=0)
    action = np.array([0.2, 0.0, 0.7], np.float32)
    expected = plain.step(action @ weights)[0]
    np.testing.assert_allclose(
        pickle.loads(pickle.dumps(wrapped)).step(action)[0], expected, atol=1e-6
    )
    np.testing.assert_allclose(vector.step(np.tile(action, (2, 1)))[0][0], expected, atol=1e-5)
    assert (wrapped.action_space.shape, vector.action_space.shape) == ((3,), (2, 3))
    with pytest.raises(ValueError, match="for each of synergy_1 to synergy_3"):
        wrapped.step(np.zeros(15))
    with pytest.raises(ValueError, match="negative"):
        flyleg_envs.with_synergies(plain, -weights)

    write_columns("mine.csv", {"time": TIME, "a": np.sin(50 * TIME), "b": 1 + 0 * TIME})
    assert "rectify" in flyleg(
        "biomech", "synergies", "--file", "mine.csv", "--count", 1, fails=True
    )
    assert "at most 2" in flyleg("biomech", "synergies", "--file", "mine.csv", fails=True)


def test_a_peak_is_the_middle_of_a_plateau_even_round_the_cycles_end():
    bumps = np.cos(2 * np.pi * (PHASES[:, None] - [0.3, 0.98, 0.0])).clip(-1, [1, 0.5, -1])
    np.testing.assert_allclose(peak_phases(bumps), [0.3, 0.98, np.nan], atol=0.01)


def test_measured_timing_is_compared_under_its_tolerance(flyleg, brisk, rocking):
    predicted = Activity.of_motion(brisk, rocking)
    front, back = predicted.values.T
    fine = np.arange(0, 0.3, 1e-4)  # in volts at 10 kHz, with one muscle 16 ms, or 0.2 cycles, late
    signals = {
        "Front": 900 * np.interp(fine, TIME, front),
        "back": np.interp(fine - 0.016, TIME, back),
    }
    write_columns("emg.csv", {"time (s)": fine, **signals})
    result = compare_timing(predicted, rocking, "emg.csv")
    differences = [x["difference"] for x in result["muscles"].values()]
    assert differences == pytest.approx([0, -0.2], abs=0.02) and result["agreeing"] == 1
    assert "front" in result["notes"][0]
    late = compare_timing(predicted, rocking, "emg.csv", delay=0.016)["muscles"]
    assert [x["agrees"] for x in late.values()] == [False, True]

    words = ["biomech", "compare", save_anatomy(brisk, "p.toml"), write_clip(rocking, "r.csv")]
    loose = json.loads(flyleg(*words, "emg.csv", "--tolerance", 0.25, "--out", "o", "--json"))
    assert loose["agreeing"] == 2 and Path("o/timing.png").stat().st_size
    assert "measured_phase" in flyleg(*words, "emg.csv")
    assert "on one clock" in flyleg(*words, "emg.csv", "--delay", 9, fails=True)


def test_a_prediction_that_starts_at_zero_is_put_on_the_motions_clock(brisk, rocking):
    predicted = Activity.of_motion(brisk, rocking)
    write_columns("emg.csv", {"time": TIME + 0.04, "front": predicted.values[:, 0]})
    later = flyleg_envs.Clip(TIME + 0.04, rocking.qpos, rocking.joints)
    assert compare_timing(predicted, later, "emg.csv")["muscles"]["front"][
        "difference"
    ] == pytest.approx(0, abs=1e-6)
    with pytest.raises(ValueError, match="predicted from"):
        compare_timing(
            predicted, flyleg_envs.Clip(TIME[:99], rocking.qpos[:99], ("swing",)), "emg.csv"
        )


def test_measured_activity_guides_static_optimisation(brisk, rocking):
    write_columns("emg.csv", {"time": TIME[:100], "back": np.full(100, 0.5)})
    free = static_optimization(brisk, rocking)
    guided = static_optimization(brisk, rocking, measured="emg.csv", measured_weight=1000)
    levels = guided["activations"]
    assert np.median(abs(levels["back"][:100] - 0.5)) < 0.01 and not guided.failed_frames
    assert levels["front"][:100].mean() > free["activations"]["front"][:100].mean() + 0.2
    assert np.array_equal(levels.values[100:], free["activations"].values[100:])
    ignored = static_optimization(brisk, rocking, measured="emg.csv", measured_weight=0)
    assert np.array_equal(ignored["activations"].values, free["activations"].values)


def test_sensitivity_tells_what_holds(flyleg, brisk, rocking):
    result = sensitivity(brisk, rocking, factors=[1, 1.2, 1e6], count=2)["factors"]
    assert result["1"]["shifts"] == {"front": 0, "back": 0}
    assert result["1.2"]["timing_holds"] == ["front", "back"] and result["1.2"][
        "synergies_hold"
    ] == [1, 2]
    assert result["1e+06"]["timing_holds"] == []
    words = [save_anatomy(brisk, "p.toml"), write_clip(rocking, "r.csv"), "--count", 2]
    assert "timing_holds" in flyleg("biomech", "sensitivity", *words, "--factors", 2, "--out", "o")
    assert Path("o/sensitivity.png").stat().st_size


def test_synergies_timing_and_meshes_do_not_load_opensim(rocking):
    levels = {name: 0.5 + 0.4 * np.sin(78 * TIME + k) for k, name in enumerate(("front", "back"))}
    write_columns("a.csv", {"time": TIME, **levels})
    write_clip(rocking, "r.csv")
    program = """
import sys, trimesh
from flyleg_envs.cli import main
trimesh.creation.cylinder(0.02, segment=[(-0.2, 0.1, 0), (-0.17, 0.2, -0.35)]).export("m.stl")
for words in (
    "synergies --file a.csv --count 1",
    "compare calibrated r.csv a.csv --predicted a.csv",
    "path m.stl --segments thorax coxa",
):
    assert main(["biomech", *words.split()]) == 0
assert not {"opensim", "pymoo"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_help_and_editors_see_every_name():
    shown = pydoc.plain(pydoc.render_doc(biomech))
    source = Path(biomech.__file__).with_suffix(".pyi").read_text()
    assert len(dir(biomech)) >= 25
    for name in dir(biomech):
        assert f" {name}(" in shown
        assert f" {name} as {name}" in source


def test_synergies_are_not_saved_over_their_activity():
    activity = planted(0)[0]
    path = write_columns("a_courses.csv", {"time": TIME} | {x: activity[x] for x in "abc"})
    before = path.read_bytes()
    with pytest.raises(ValueError, match="is an input"):
        find_synergies(Activity.of_file(path), 1).save(".", "a")
    assert path.read_bytes() == before and not Path("a_weights.csv").exists()


def test_a_motion_with_a_hole_is_refused():
    walk = flyleg_envs.load_clip("walk")
    kept = np.r_[:50, 80:120]
    with pytest.raises(ValueError, match=r"hole from 0\.098 to 0\.16 s"):
        Activity.of_motion("published", flyleg_envs.Clip(walk.time[kept], walk.qpos[kept]))


def test_the_papers_synergies_need_a_leg_without_armature_and_damping(flyleg):
    words = "biomech", "synergies", "--model", "published", "--motion", "walk", "--json"
    bare, damped = (json.loads(flyleg(*words, "--passive", x)) for x in ("none", "damping"))
    one, _, three, *_ = bare["variance"]["walk"]["uncentred"]
    assert one > 0.8 and three > 0.9 and len(bare["always_on"]["walk"]) == 4
    assert damped["variance"]["walk"]["uncentred"][0] < 0.6
    assert damped["reserve_percent"]["walk"] > 2 * bare["reserve_percent"]["walk"] > 0
    assert "no other fits" in flyleg(*words, "--fits", fails=True)
    assert "--load for collocation" in flyleg(*words, "--load", 0.3, fails=True)


def test_the_physiological_legs_synergies_come_from_each_fit(flyleg):
    clip = flyleg_envs.load_clip("clean-tethered-2700-left")
    write_clip(flyleg_envs.Clip(clip.time[:30], clip.qpos[:30]), "a.csv")
    words = "--model", "physiological", "--motion", "a.csv", "--fits", "--count", 2, "--json"
    report = json.loads(flyleg("biomech", "synergies", *words))
    assert len({x["centred"][0] for x in report["variance"].values()}) == 9
    assert len(report["compared"]) == 8 and max(report["reserve_percent"].values()) < 5


def test_the_solver_goes_by_the_muscles_and_not_by_the_files_name(pendulum, brisk):
    assert suited_solver(save_anatomy(brisk, "physiological_copy.toml")) == "fast"
    assert suited_solver(save_anatomy(pendulum, "mine.toml")) == "collocation"
    assert suited_solver(biomech.build(brisk, "physiological.osim")) == "fast"
    assert suited_solver(biomech.build(pendulum, "mine.osim")) == "collocation"
