"""The 69 motor units of `foreleg` and the fly: twitches, recruitment, rest, and their table."""

import csv
from pathlib import Path

import numpy as np
import pytest

from flyleg_envs import Episode, firing_rates
from flyleg_envs.control import Probe, simulate
from flyleg_envs.files import asset
from flyleg_envs.model.limb import load_limb
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.neurons.neuron_table import load_neurons
from flyleg_envs.neurons.recruitment import MotorPools
from flyleg_envs.perturbations import Silence

LIMB = load_limb("foreleg")
STAGE, POOLS = MotorNeurons(LIMB), MotorPools(LIMB)
FAST, INTERMEDIATE = "tibia_flexor_fast", "tibia_flexor_intermediate"
SLOW = "accessory_tibia_flexor_slow"
FLEXORS = np.isin(LIMB.muscles, ["tibia_flexor", "accessory_tibia_flexor"])
RIG = {"probe": Probe(), "hold": "others", "pose": {"tibia_pitch": np.pi / 2}, "settle": 0.1}
TABLE = asset("neurons", "complete.toml").read_text(encoding="utf-8")


def added_force(neuron, times):
    force = simulate(spikes={neuron: times}, duration=times[-1] + 0.08, **RIG).probe_force
    return force - force[0]


def lasting(stage, action, steps=2000):
    stage.start(episode := Episode())
    return [stage.excite(action, episode) for _ in range(steps)][-1]


def test_a_fast_twitch_has_the_flys_time_course():
    twitch = added_force(FAST, [0])
    time_ms, peak = 2 * np.arange(len(twitch)), twitch.argmax()
    half_rise = np.interp(twitch[peak] / 2, twitch[:peak], time_ms[:peak])
    half_fall = np.interp(-twitch[peak] / 2, -twitch[peak:], time_ms[peak:])
    assert half_rise == pytest.approx(8.5, abs=0.5)
    assert 17 <= time_ms[peak] <= 25 and 12 <= half_fall - time_ms[peak] <= 25


def test_spikes_give_the_flys_forces():
    fast = added_force(FAST, [0]).max()
    assert fast == pytest.approx(10, rel=0.15)
    assert added_force(INTERMEDIATE, [0]).max() == pytest.approx(1, rel=0.25)
    slow = added_force(SLOW, [0])
    assert 0.01 < slow.max() < 0.1 and slow[-1] > 0.7 * slow.max()
    for interval in 0.005, 0.01:
        assert added_force(FAST, [0, interval]).max() / fast == pytest.approx(1.6, abs=0.1)


def test_the_table_has_the_connectomes_neurons_and_keeps_the_older_names(reference_data):
    with (reference_data / "motor_neurons.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    renamed, areas = {"ltm": "long_tendon", "tarsus_unidentified": "tarsus_levator"}, {}
    for row in rows:
        group = row["model_muscles"] or renamed.get(row["source_muscle"], row["source_muscle"])
        areas.setdefault(group, []).append(float(row["surface_area_um2"]) / 39436)
    pools = {pool.name: pool for pool in load_neurons("complete").pools}
    for group, expected in areas.items():
        sizes = [size for name in group.split(";") for size in pools[name].sizes.values()]
        np.testing.assert_allclose(sorted(sizes), sorted(expected), atol=0.005)
    assert len(STAGE.names) == len(rows) == 69
    assert STAGE.names[:49] == MotorNeurons(load_limb("physiological")).names


def test_the_two_flexors_recruit_as_one_whichever_is_driven():
    for driven in FLEXORS, np.equal(LIMB.muscles, "tibia_flexor"):
        rates = 200 * POOLS.relay(np.linspace(0, 1, 4001)[:, None] ** 2 * driven)
        slow, intermediate, fast = (
            rates[:, STAGE.names.index(x)] for x in (SLOW, INTERMEDIATE, FAST)
        )
        assert fast.any() and np.diff([fast, intermediate, slow], axis=0).min() > -1e-9
        assert slow[intermediate > 0].min() > 25 and intermediate[fast > 0].min() > 25


def test_drives_become_activations_and_the_flexors_give_their_summed_force():
    assert POOLS.names == LIMB.muscles
    for drive in np.zeros(20), np.ones(20), *np.random.default_rng(0).random((2, 20)) ** 3:
        rates = firing_rates(np.tile(drive, (2, 1))).values[0] / 200
        np.testing.assert_allclose(rates, POOLS.relay(drive), atol=1e-12)
        excited = lasting(STAGE, rates)
        np.testing.assert_allclose(excited[~FLEXORS], drive[~FLEXORS], atol=1e-6)
        force = LIMB.peak_force * FLEXORS
        assert force @ excited == pytest.approx(force @ drive, rel=1e-5)
    assert not lasting(POOLS, np.zeros(20), 10).any()


def test_slow_units_fire_at_rest_and_hold_a_posture():
    rest, silent = simulate(rates={}, duration=0.05), simulate(duration=0.05)
    assert rest.rates[SLOW].tolist() == [30] * 26 and rest.resting == tuple(rest.targets)
    assert not {FAST, INTERMEDIATE} & rest.targets.keys()
    assert np.degrees(np.ptp(rest.qpos, axis=0)).max() < 0.05
    assert np.degrees(np.abs(rest.qpos - silent.qpos)).max() > 5
    low, high = LIMB.model.jnt_range.T
    assert (np.minimum(rest.qpos - low, high - rest.qpos) > 0.1).all()
    for silencing in {"rates": np.zeros((751, 69))}, {"perturbations": [Silence(STAGE.names)]}:
        let_go = simulate(duration=1.5, **silencing)
        np.testing.assert_allclose(let_go.qpos[0], rest.qpos[0])
        np.testing.assert_allclose(let_go.qpos[-1], silent.qpos[0], atol=0.005)


def test_a_simulation_at_rest_is_replayed_from_its_own_table():
    brief = {"settle": 0.05, "duration": 0.04}
    first = simulate(spikes={FAST: [0.01]}, **brief)
    assert FAST not in first.resting
    again = simulate(rates=first.save("simulation.csv"), **brief)
    np.testing.assert_allclose(again.qpos, first.qpos, atol=1e-4)


def test_a_model_gets_its_own_table_by_its_parts_and_never_the_other():
    text = asset("models", "foreleg.xml").read_text(encoding="utf-8")
    Path("physiological.xml").write_text(text.replace("femur_roll", "twist"), encoding="utf-8")
    assert MotorNeurons(load_limb("physiological.xml")).names == STAGE.names
    for model, table in ("foreleg", "foreleg"), ("fly", "foreleg"), ("physiological", "complete"):
        with pytest.raises(ValueError, match=r"wrong forces\. Leave out `neurons`"):
            MotorNeurons(load_limb(model), table)
    with pytest.warns(UserWarning, match="long_tendon, which will stay passive"):
        MotorNeurons(LIMB, asset("neurons", "foreleg.toml"))


def test_each_leg_of_the_fly_has_the_forelegs_units_and_no_other_legs():
    Path("mine.toml").write_text(TABLE.replace("long_tendon_8 = 0.58\n", ""), encoding="utf-8")
    fly = load_limb("fly")
    assert len(MotorNeurons(fly, "mine.toml").names) == 6 * 68
    pools, legs = MotorPools(fly), ("lf", "lm", "lh", "rf", "rm", "rh")
    assert pools.names == fly.muscles
    assert pools.neuron_names == tuple(f"{leg}_{x}" for leg in legs for x in STAGE.names)
    drives = np.random.default_rng(0).random((6, 20)) ** 2
    expected = [lasting(POOLS, drive, 20) for drive in drives]
    np.testing.assert_allclose(lasting(pools, drives.ravel(), 20), np.ravel(expected), atol=1e-5)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("resting_rate = 30.0", "resting_rate = 300", "over max_rate"),
        ("resting_rate = 30.0", "resting_rate = -1", "resting_rate"),
        ('slow = ["tibia_extensor_slow"]', 'slow = ["seti"]', "seti is listed as slow"),
        ('recruited_with = "tibia_flexor"', 'recruited_with = "tibia"', "recruited with tibia"),
        ('with = "tibia_flexor"', 'with = "accessory_tibia_flexor"', "no recruited_with"),
        ("fast_size = 0.94", "fast_size = 0", "fast_size"),
        ("fast_size = 0.94", "fast_size = inf", "fast_size"),
    ],
)
def test_bad_dynamics_are_refused(old, new, said):
    Path("bad.toml").write_text(TABLE.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=rf"not a valid table of neurons: .*{said}"):
        load_neurons("bad.toml")
