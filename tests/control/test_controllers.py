"""A controller in the loop, imposed motions, and the senses of a recording."""

import json
from pathlib import Path

import numpy as np
import pytest

from flyleg_envs import perturbations as p
from flyleg_envs.control import Probe, Ramp, Sine, names, sense, simulate
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.library import load_clip
from flyleg_envs.plots.experiments import simulation_figure
from tests.control.test_preparations import FAST, ROD, SLOW

BRIEF = {"settle": 0.02, "duration": 0.1}


def test_spikes_sent_step_by_step_are_those_given_in_advance():
    random = np.random.default_rng(0)
    steps = {x: 8 * random.choice(6, 3, replace=False) for x in (FAST, SLOW, "tibia_extensor_fast")}
    steps[FAST] = np.union1d(steps[FAST], steps[FAST] + 1)  # which have to wait
    times = []

    def controller(time, senses):
        times.append(time)
        return {name: len(times) - 1 in own for name, own in steps.items()}

    sent = simulate(controller=controller, **BRIEF)
    given = simulate(spikes={name: 0.002 * own for name, own in steps.items()}, **BRIEF)
    assert np.ptp(sent.angles["tibia_pitch"]) > 0.1
    np.testing.assert_array_equal(sent.qpos, given.qpos)
    np.testing.assert_allclose(times, sent.time)
    np.testing.assert_allclose(sent.spikes[SLOW], 0.002 * np.sort(steps[SLOW]))
    assert len(sent.spikes[FAST]) == 6


def test_a_neuron_that_spikes_does_not_also_rest():
    given = simulate(spikes={SLOW: [0.01], FAST: [0.01]}, **BRIEF)
    answers = {0: {SLOW: np.False_}, 0.01: {SLOW: True, FAST: True}}
    sent = simulate(controller=lambda time, _: answers.get(time, {}), **BRIEF)
    np.testing.assert_array_equal(sent.qpos, given.qpos)


def test_a_controller_that_does_nothing_gets_a_note():
    assert "a spike is True" in simulate(controller=lambda *_: {FAST: 1}, **BRIEF).notes[0]
    assert not simulate(controller=lambda time, _: [time == 0] + 68 * [0.0], **BRIEF).notes


def test_a_controller_gets_the_senses_that_are_kept_and_may_answer_with_an_array():
    got = []
    first = simulate(controller=lambda _, senses: got.append(senses) or {FAST: 50}, **BRIEF)
    assert first.senses["claw_flexion_1"].tolist() == [x["claw_flexion_1"] for x in got]
    assert np.ptp(first.senses["claw_flexion_1"]) > 0.1 and first.rates[SLOW][-1] == 30
    np.testing.assert_allclose(np.diff(first.spikes[FAST]), 0.02)
    assert names() == (tuple(got[0]), tuple(first.rates))
    rates = np.array([x[0] for x in first.rates.values()])
    np.testing.assert_allclose(
        simulate(controller=lambda *_: rates, **BRIEF).qpos, first.qpos, 1e-4
    )
    table = first.save("run.csv")
    np.testing.assert_allclose(simulate(rates=table, **BRIEF).qpos, first.qpos, 1e-4)
    assert load_clip(table).joints == first.limb.joints


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"tibia_flexer_fast": 1}, "Unknown neuron"),
        ({FAST: np.nan}, f"{FAST} is nan"),
        ({SLOW: True}, "True or False from 0 s"),
        ({FAST: -1}, "from 0 to 200 Hz"),
        ({FAST: [1, 2]}, "one rate"),
        ({FAST: "9"}, "one rate"),
        (np.zeros(20), r"shape \(20,\)"),
        (None, "NoneType"),
    ],
)
def test_a_wrong_answer_is_refused_with_its_time(answer, message):
    with pytest.raises(ValueError, match=f"at 0.006 s.*{message}"):
        simulate(controller=lambda time, _: answer if time > 0.005 else {}, settle=0)


def test_the_raster_has_a_line_in_view_for_each_spike():
    raster = simulation_figure(simulate(spikes={FAST: [0.01, 0.04]}, **BRIEF)).axes[-1]
    lines = np.array(raster.collections[0].get_segments())
    np.testing.assert_allclose(lines[:, 0, 0], [10, 40])
    assert np.abs(lines[..., 1]).max() < max(raster.get_ylim())


def test_a_sense_can_be_cut_from_any_controller():
    def reflex(_, senses):
        return {FAST: 100 * senses["claw_flexion_1"]}

    rig = {"pose": {"tibia_pitch": 2.2}, "hold": "all", **BRIEF}
    run = simulate(
        controller=reflex, perturbations=[p.Silence("claw_flexion_1", start=0.05)], **rig
    )
    assert run.rates[FAST].nonzero()[0].tolist() == list(range(25))
    with pytest.raises(ValueError, match="Choose from claw_flexion_1, "):
        simulate(controller=reflex, perturbations=[p.Silence("claw_flexon_1")])


def test_spikes_cannot_come_faster_than_the_greatest_rate():
    with pytest.raises(ValueError, match=r"at 0.008 s.*above 200 Hz"):
        simulate(controller=lambda *_: {FAST: True}, settle=0)


def test_the_fly_stands_on_its_claws_and_falls_when_silent():
    rig = {"settle": 0.2, "duration": 0.1}
    spiking = dict.fromkeys(names("fly")[1], False)
    run = simulate("fly", controller=lambda *_: {}, **rig)
    weight = run.limb.model.body_mass.sum() * -run.limb.model.opt.gravity[2]
    lifts = [run.ground[claw][-1, 2] for claw in run.limb.claws]
    assert sum(lifts) == pytest.approx(weight, rel=0.01) and min(lifts) > 0.1 * weight
    assert len(run.senses) == 282 and any(
        x.any() for name, x in run.senses.items() if "campan" in name
    )
    table = run.save("fly.csv")
    assert "lf_claw ground z (µN)" in table.read_text(encoding="utf-8")
    np.testing.assert_allclose(load_clip(table).qpos, run.qpos, atol=1e-6)
    silent = simulate("fly", controller=lambda *_: spiking, hold="lf_tibia_pitch", **rig)
    given = simulate("fly", spikes=dict.fromkeys(spiking, ()), hold="lf_tibia_pitch", **rig)
    np.testing.assert_array_equal(silent.qpos, given.qpos)
    assert silent.qpos[0, 2] == pytest.approx(run.qpos[0, 2], rel=0.02)
    assert silent.qpos[-1, 2] < 0.7 * run.qpos[-1, 2]
    assert np.ptp(silent.angles["lf_tibia_pitch"]) < 1e-6 < np.ptp(silent.angles["rf_tibia_pitch"])
    assert "ground force, up (µN)" in [x.get_ylabel() for x in simulation_figure(silent).axes]


def test_the_torque_of_an_imposed_motion_is_that_of_the_rods_equation():
    Path("rod.xml").write_text(ROD)
    push, w = p.Push(2.0, (0, 0, -1)), 2 * np.pi * 20
    run = simulate("rod.xml", impose=Sine("knee", 0.2, 20), perturbations=[push], **BRIEF)
    angle, speed = 0.2 * np.sin(w * run.time), 0.2 * w * np.cos(w * run.time)
    np.testing.assert_allclose(run.angles["knee"], angle, atol=1e-12)
    pushed = 2.0 * 0.5 * np.cos(angle[:-1])  # in the pose in which each step begins
    expected = ((5 - 1e-4 * w**2) * angle + 0.01 * speed)[1:] - pushed
    np.testing.assert_allclose(run.imposed_torque[1:], expected, atol=0.005)
    run = simulate("rod.xml", impose=Ramp("knee", -0.4, 0.01, 0.02, 0.03), **BRIEF)
    np.testing.assert_allclose(
        run.imposed_torque[[2, 10, 20, 35, 45]], [0, -1.2, -2, -0.8, 0], atol=1e-5
    )


def test_the_command_imposes_a_motion(flyleg):
    said = flyleg("simulate", "--ramp", "tibia_pitch=0.3,0.01,0.05", "--hold", "others", "--json")
    assert json.loads(said)["largest_change_deg"]["tibia_pitch"] == pytest.approx(np.degrees(0.3))
    assert "Give rad and s" in flyleg("simulate", "--sine", "tibia_pitch=20,5", fails=True)
    assert "Give rad and s" in flyleg("simulate", "--ramp", "tibia_pitch=0.1,0.05,9", fails=True)
    assert "RAD,HZ" in flyleg("simulate", "--sine", "tibia_pitch=0.1", fails=True)
    with pytest.raises(ValueError, match="Drop the probe"):
        simulate(impose=Sine("tibia_pitch", 0.1, 5), probe=Probe())


def test_the_senses_of_a_recording_are_those_of_the_same_motion_in_a_simulation():
    run = simulate(impose=Sine("tibia_pitch", 0.4, 8), pose={"tibia_pitch": 1.75}, **BRIEF)
    sensed = sense(Clip(run.time, run.qpos, run.limb.joints))
    assert len(sensed.columns) == 39 and np.ptp(sensed["hook_flexion_3"]) > 0.2
    for name in sensed.columns:
        np.testing.assert_allclose(sensed[name][6:], run.senses[name][6:], atol=1e-5)
    with pytest.raises(ValueError, match="The clip lacks"):
        sense(Clip(run.time, run.qpos[:, :1], ("knee",)))
