"""Simulations with a probe, held joints, perturbations and motor neurons."""

import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from scipy.integrate import solve_ivp

import flyleg_envs
from flyleg_envs import perturbations as p
from flyleg_envs.control import Probe, Pulse, lesion, simulate
from flyleg_envs.neurons.rates import firing_rates
from flyleg_envs.plots.experiments import simulation_figure
from tests.motion.savings import SAVINGS

FAST, SLOW = "tibia_flexor_fast", "accessory_tibia_flexor_slow"
ID = "FlyLegTrack-Walk-v0"
BRIEF = {"model": "physiological", "settle": 0, "duration": 0.04}
ROD = """<mujoco><option timestep="0.00002" gravity="0 0 0"/><worldbody>
<site name="a" pos="0 0 1"/><body><joint name="knee" axis="0 1 0" stiffness="5" damping="0.01"/>
<inertial pos="0 0 0" mass="1" diaginertia="1e-4 1e-4 1e-4"/><site name="b"/>
<site name="landmark_tip" pos="0.5 0 0"/></body></worldbody>
<tendon><spatial name="t"><site site="a"/><site site="b"/></spatial></tendon>
<actuator><muscle name="m" tendon="t" force="1" lengthrange="0.5 1.5"/></actuator></mujoco>"""


def test_a_pushed_probe_follows_its_equation_in_si_units():
    Path("rod.xml").write_text(ROD)
    rig = {"probe": Probe("knee", 0.5), "perturbations": [p.Push(2.0, (0, 0, -1))]}
    run = simulate("rod.xml", duration=0.03, **rig)
    # kg, kg/s and N/m at the tip, where 1 g mm² is 1e-9 kg m² and 1 µN mm is 1e-9 N m
    mass, drag, spring = np.add([0.17e-6, 0.14e-3, 0.2234], 1e-9 * np.r_[1e-4, 0.01, 5] / 5e-4**2)

    def rates(_, y):
        return y[1], (2e-6 - drag * y[1] - spring * y[0]) / mass

    expected = solve_ivp(rates, (0, 0.031), [0, 0], t_eval=run.time, rtol=1e-9, atol=1e-14).y[0]
    np.testing.assert_allclose(run.probe_force, 1e6 * 0.2234 * expected, atol=0.03)
    held = simulate("rod.xml", duration=0.01, hold="knee", **rig)
    np.testing.assert_allclose(held.probe_force[1:], 2.0)


def test_the_probe_is_slack_where_it_starts_and_shares_the_joints_spring():
    Path("rod.xml").write_text(ROD)
    run = simulate("rod.xml", probe=Probe("knee", 0.5), pose={"knee": 0.3}, duration=0.01)
    probe = 223.4 * 0.5**2
    np.testing.assert_allclose(run.qpos, 0.3 * probe / (probe + 5))
    np.testing.assert_allclose(run.probe_force * 0.5, -5 * run.qpos[:, 0])


def test_a_posed_joint_is_let_go_at_time_0_and_a_held_one_never():
    pose = {"tibia_pitch": 1.0, "coxa_pitch": 0.2}
    run = simulate(excite={"pleural_promotor": 1}, pose=pose, hold="coxa_pitch", duration=0.1)
    np.testing.assert_allclose(run.qpos[:, 1], 0.2, atol=1e-8)
    assert run.qpos[0, 5] == pytest.approx(1.0) and run.qpos[-1, 5] > 1.3


def test_perturbations_change_what_arrives_and_follow_the_seed():
    changes = [p.MotorDelay(0.004), p.Silence("tibia_flexor", start=0.02)]
    run = simulate(excite={"tibia_flexor": 0.5}, perturbations=changes, **BRIEF)
    same = simulate(excite={"tibia_flexor": Pulse(0.5, 0.004, 0.016)}, **BRIEF)
    np.testing.assert_array_equal(run.excitations, same.excitations)
    np.testing.assert_allclose(run.qpos, same.qpos, atol=1e-12)
    random = [p.MotorNoise(0.1), p.Randomize(0.3)]
    runs = [simulate(perturbations=random, probe=Probe(), seed=x, **BRIEF) for x in (1, 1, 2)]
    assert (runs[0].qpos == runs[1].qpos).all() and (runs[0].qpos != runs[2].qpos).any()


def test_rates_activate_the_muscles_as_an_environments_actions_do():
    run = simulate(rates={FAST: Pulse(100, 0, 0.01), SLOW: 30}, **BRIEF)
    env = gym.make(ID, model="physiological", actions="motor_neurons")
    env.reset(seed=0, options={"frame": 0})
    names = np.array(env.unwrapped.action_names)
    for step in range(10):
        env.step(0.5 * (names == FAST) * (step < 5) + 0.15 * (names == SLOW))
    assert run.act[10].max() > 0.05
    np.testing.assert_allclose(run.act[10], env.unwrapped.data.act, atol=1e-4)


@pytest.mark.parametrize("saving", ["semicolons", "decimal commas", "utf-16", "upper case"])
def test_tables_of_spikes_and_rates(saving):
    raster = f"time (ms),{FAST},tibia_flexor_1,remark\n4,1,,on\n12.5,,1,on\n20,1,0,off\n"
    Path("spikes.csv").write_bytes(SAVINGS[saving](raster))
    Path("rates.csv").write_bytes(SAVINGS[saving](f"time,{SLOW}\n0,30\n0.04,30\n"))
    read = simulate(spikes="spikes.csv", rates="rates.csv", **BRIEF)
    spikes = {FAST: [0.004, 0.02], "tibia_flexor_1": [0.0125]}
    np.testing.assert_allclose(read.act, simulate(spikes=spikes, rates={SLOW: 30}, **BRIEF).act)
    assert 0.002 * read.rates[FAST].sum() == pytest.approx(2) and "remark" in read.notes[0].lower()


@pytest.mark.parametrize(
    "text",
    [
        f"neuron,time\n{FAST},0.004\n{FAST},0.006\n{SLOW},0.004\n",
        f"Spike time (ms);Unit\n6;{FAST}\n4;{SLOW}\n4;{FAST.upper()}\n",
        f"time,{FAST},{SLOW}\n0.004,1,0\n0.006,1,0\n0.004,0,1\n",
    ],
)
def test_spikes_in_any_order_and_closer_than_a_period(text):
    Path("spikes.csv").write_text(text)
    read = simulate(spikes="spikes.csv", **BRIEF)
    queued = simulate(spikes={FAST: [0.004, 0.009], SLOW: [0.004]}, **BRIEF)
    np.testing.assert_allclose(read.act, queued.act)
    assert f"{FAST} waited their turn, by up to 3 ms" in read.notes[0] and not queued.notes


def test_a_lone_spike_keeps_its_unit():
    Path("spike.csv").write_text(f"time (ms),{FAST}\n10,1\n")
    assert simulate(spikes="spike.csv", **BRIEF).rates[FAST].nonzero()[0].tolist() == [5, 6, 7]


def test_rates_make_the_round_trip():
    rates = firing_rates(np.linspace(0, 1, 21)[:, None] * np.linspace(0.1, 1, 16), "physiological")
    first = simulate(rates=rates, **BRIEF)
    np.testing.assert_allclose(first.rates[FAST], rates[FAST], atol=1e-3)
    for same in rates.values, rates.save("rates.csv"), first.save("simulation.csv"):
        np.testing.assert_allclose(simulate(rates=same, **BRIEF).act, first.act, atol=1e-5)
    with pytest.raises(ValueError, match=r"Give \(frames, 49\)"):
        simulate(rates=np.zeros((21, 16)), **BRIEF)


def test_rates_are_shown_as_they_arrived_in_their_muscles_colours():
    changes = [p.Silence(FAST), p.Activate("trochanter_extensor_2", 0.2, start=0.02)]
    run = simulate(rates={FAST: 100, SLOW: 20}, perturbations=changes, **BRIEF)
    assert [name for name, x in run.rates.items() if x.any()] == ["trochanter_extensor_2", SLOW]
    assert run.rates["trochanter_extensor_2"].tolist() == [0] * 10 + [40] * 11
    colours = {
        text.get_text(): tuple(line.get_color())
        for legend in filter(None, (axes.get_legend() for axes in simulation_figure(run).axes))
        for text, line in zip(legend.get_texts(), legend.get_lines(), strict=True)
    }
    assert colours[SLOW] == colours["accessory_tibia_flexor"]
    assert colours["trochanter_extensor_2"] == colours["trochanter_extensor"] != colours[SLOW]


def test_naming_a_neuron_drives_neurons_and_another_leg_gets_a_note():
    brief = {"settle": 0, "duration": 0.02}
    run = simulate(perturbations=[p.Activate(FAST)], **brief)
    np.testing.assert_allclose(run.qpos, simulate("foreleg", rates={FAST: 200}, **brief).qpos)
    assert not run.notes
    assert simulate(perturbations=[p.Activate("long_tendon_8")], **brief).act[-1, -1] > 0.1
    assert "fitted on the physiological" in simulate("published", rates={FAST: 9}, **brief).notes[0]


def test_the_command_and_the_figure_of_a_twitch(flyleg):
    words = "--spike", f"{FAST}=0.01", "--hold", "others"
    said = json.loads(flyleg("simulate", *words, "--probe", "distance_mm=0.5", "--json"))
    run = simulate(spikes={FAST: [0.01]}, hold="others", probe=Probe(distance_mm=0.5))
    assert said["probe_force_uN"] == pytest.approx(np.ptp(run.probe_force)) and run.time[-1] == 0.21
    legends = [x.get_legend() for x in simulation_figure(run).axes if x.get_legend()]
    shown = {text.get_text() for legend in legends for text in legend.get_texts()}
    moved_with_it = {"tibia_extensor", "accessory_tibia_flexor"}
    assert shown - moved_with_it == {"tibia_pitch", "tibia_flexor", FAST}
    columns = run.save("run.csv").read_text(encoding="utf-8").splitlines()[0].split(",")
    assert {f"{FAST} rate (Hz)", f"{SLOW} rate (Hz)", "probe force (µN)"} < set(columns)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--hold", "knee"], "all, others"),
        (["--pose", "tibia_pitch=90"], "an angle in rad"),
        (["--probe", "mass=1"], "mass_mg"),
        (["--probe", "distance_mm=0"], "above 0"),
        (["--probe", "joint=knee"], "Choose from coxa_yaw"),
        (["--rate", f"{FAST}=900"], "from 0 to 200"),
        (["--rate", "fast=10"], "Unknown neuron"),
        (["--rate", f"{FAST}=10", "--spike", f"{FAST}=0.1"], "spikes and a rate"),
        (["--spike", f"{FAST}=0.1", "--constant", "tibia_flexor=1"], "either muscles or neurons"),
        (["--spike", f"{FAST}=-1"], "not negative"),
        (["--spike-table", "times.csv"], "1 for yes"),
        (["--spike-table", "long.csv"], "'fast', which is no neuron"),
        (["--spike-table", "ms.csv"], "looks like milliseconds"),
        (["--set", 'perturbations=[{"type": "push", "strength": 1, "start": 5}]'], "no step"),
    ],
)
def test_bad_input(flyleg, words, message):
    Path("times.csv").write_text(f"time,{FAST}\n0.1,30\n0.2,30\n")
    Path("long.csv").write_text(f"neuron,time\n{FAST},0.1\nfast,0.2\n")
    Path("ms.csv").write_text(f"neuron,time\n{FAST},20\n{FAST},10\n")
    assert message in flyleg("simulate", "--model", "physiological", *words, fails=True)


def test_a_silent_neuron_is_no_loss_in_a_task_that_randomizes_the_leg():
    name = "tergopleural_promotor_a_1"
    found = lesion("zero", "FlyLegReach-Neural-v0", only=name, seeds=[0, 1], engine="mujoco")
    assert found["neurons"][name]["score_lost"] == 0


def test_a_lesion_of_a_neuron_is_that_of_a_policy_which_leaves_it_silent():
    leg = {"model": "physiological", "actions": "motor_neurons"}
    names = np.array(gym.make(ID, **leg).unwrapped.action_names)
    leg["seeds"] = [0]
    found = lesion(lambda _: np.full(len(names), 0.1), ID, only=[FAST, "tibia_flexor"], **leg)
    without = flyleg_envs.evaluate(lambda _: 0.1 * (names != FAST), ID, **leg).score
    assert found["neurons"][FAST]["score"] == pytest.approx(without, abs=1e-6)
    assert abs(found["neurons"][FAST]["score_lost"]) > 1e-4
    assert list(found["muscles"]) == ["tibia_flexor"]
