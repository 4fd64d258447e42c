"""The older legs' motor units against twitches and closed forms; tables; recruitment by size."""

import csv
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

from flyleg_envs import Episode
from flyleg_envs.control import Probe, simulate
from flyleg_envs.envs.pool_actions import with_pools
from flyleg_envs.files import asset, write_columns
from flyleg_envs.model.limb import load_limb
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.neurons.neuron_table import load_neurons
from flyleg_envs.neurons.rates import firing_rates
from flyleg_envs.neurons.recruitment import Recruitment
from flyleg_envs.perturbations import Activate, Silence

WALK = "FlyLegTrack-Walk-v0"
NEURONS = {"model": "physiological", "actions": "motor_neurons", "early_termination": False}
LIMB = load_limb("physiological")
STAGE = MotorNeurons(LIMB)
FAST, SLOW = "tibia_flexor_fast", "accessory_tibia_flexor_slow"
TABLE = asset("neurons", "foreleg.toml").read_text(encoding="utf-8")


def excitations(actions):
    STAGE.start(episode := Episode())
    return np.array([STAGE.excite(action, episode) for action in actions])


def steady(action):
    return excitations(np.tile(action, (2000, 1)))[-1]


def force(neuron, count, interval=0.01, isometric=False):
    """On the tibia at a right angle, 0.43 mm from its joint, for each 2 ms."""
    steps = round((count * interval + 0.05) / 0.002)
    levels = excitations(STAGE.spikes({neuron: interval * np.arange(count)}, steps))
    columns = dict(zip(LIMB.muscles, levels.T, strict=True))
    table = write_columns("spikes.csv", {"time": 0.002 * np.arange(steps), **columns})
    rig = {"hold": "all" if isometric else "others", "pose": {"tibia_pitch": np.pi / 2}}
    result = simulate("physiological", table=table, probe=Probe(), settle=0.05, **rig)
    return result.probe_force - result.probe_force[0]


@pytest.mark.parametrize("isometric", [False, True])
def test_twitches_are_those_that_they_were_fitted_to(isometric):
    for neuron, measured in (FAST, 10), ("tibia_flexor_intermediate", 1):
        twitch = force(neuron, 1, isometric=isometric)
        rise = twitch[: twitch.argmax() + 1]
        assert twitch.max() == pytest.approx(measured, rel=0.3)
        assert 7 < np.interp(rise[-1] / 2, rise, 2 * np.arange(len(rise))) < 10
    assert 0 < force(SLOW, 1, isometric=isometric).max() < 0.1


def test_twitches_sum_and_saturate():
    one = force(FAST, 1).max()
    for interval in 0.005, 0.01, 0.025:
        assert 1.4 < force(FAST, 2, interval).max() / one < 1.8
    four, ten, forty = (force(FAST, count).max() for count in (4, 10, 40))
    assert four < 0.8 * forty < 0.95 * forty < ten


def test_a_steady_rate_gives_the_closed_form_and_full_rate_the_full_force():
    np.testing.assert_allclose(steady(np.ones(49)), 1.0, atol=1e-6)
    power = np.log(0.1) / np.log(0.48)  # between the intermediate anchor and the fast
    share = 0.94**power / (0.94**power + 0.57**power)
    expected = (np.array(LIMB.muscles) == "tibia_extensor") * share * 1.75 * 0.3 / (0.3 + 0.75)
    action = 0.3 * (np.array(STAGE.names) == "tibia_extensor_fast")
    np.testing.assert_allclose(steady(action), expected, atol=1e-9)


def test_spikes_are_counted_whole_wherever_they_fall():
    times = np.array([0.0, 0.005, 0.0133, 0.0401])
    rates = 200 * STAGE.spikes({FAST: times[::-1], SLOW: []}, 30)
    assert rates.sum() * 0.002 == pytest.approx(4)
    own = rates[:, STAGE.names.index(FAST)]
    middle = np.average(0.002 * np.arange(30) + 0.001, weights=own)
    assert middle == pytest.approx(times.mean() + 0.0025, abs=2e-4)


def test_close_spikes_wait_their_turn():
    with pytest.warns(UserWarning, match=f"{FAST} waited their turn, by up to 8 ms"):
        queued = STAGE.spikes({FAST: [0.01, 0.012, 0.012, 0.04]}, 30)
    np.testing.assert_allclose(queued, STAGE.spikes({FAST: [0.01, 0.015, 0.02, 0.04]}, 30))
    with pytest.raises(ValueError, match="fires above 200 Hz"):
        STAGE.spikes({FAST: np.arange(0, 0.02, 0.002)}, 30)


def test_the_slow_unit_still_rises_at_500_ms_and_the_fast_has_long_settled():
    def gain(neuron):
        summed = excitations(np.tile(0.25 * (np.array(STAGE.names) == neuron), (500, 1))).sum(1)
        return summed[-1] / summed[249] - 1

    assert gain(SLOW) > 0.03 and gain(FAST) < 1e-4


@pytest.mark.parametrize(
    ("times", "said"),
    [
        ({"tibia_flexor": [0]}, "Unknown neuron 'tibia_flexor'.*tibia_flexor_fast"),
        ({FAST: [[0.01, 0.03], [0.02, 0.04]]}, "one trial"),
        *(({FAST: [x]}, "from 0 to 0.06 s") for x in (-1, 10, np.nan, "soon")),
    ],
)
def test_bad_spikes_are_refused(times, said):
    with pytest.raises(ValueError, match=said):
        STAGE.spikes(times, 30)


def test_the_table_has_the_connectomes_counts_and_sizes(reference_data):
    with (reference_data / "motor_neurons.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for group in {x["model_muscles"] for x in rows} - {""}:
        own = [x for x in rows if x["model_muscles"] == group]
        areas = sorted(float(x["surface_area_um2"]) / 39436 for x in own)
        pools = [x for x in load_neurons().pools if x.name in group.split(";")]
        sizes = sorted(size for pool in pools for size in pool.sizes.values())
        np.testing.assert_allclose(sizes, areas, atol=0.005)
    assert len(STAGE.names) == len([x for x in rows if x["model_muscles"]]) == 49


def test_silence_and_activate_take_neurons_beside_muscles():
    changes = [Silence((FAST, "tibia_extensor"), start=0.01), Activate(SLOW, 0.75, end=0.02)]
    env = gym.make(WALK, perturbations=changes, **NEURONS).unwrapped
    env.reset(seed=0, options={"frame": 0})
    actions, arrived = np.full((15, 49), 0.25), []
    for action in actions:
        env.step(action)
        arrived.append(env.data.ctrl.copy())
    actions[5:, env.action_names.index(FAST)], actions[:10, env.action_names.index(SLOW)] = 0, 0.75
    expected = excitations(actions)
    expected[5:, LIMB.muscle_index("tibia_extensor")] = 0
    np.testing.assert_allclose(arrived, expected, atol=1e-12)
    with pytest.raises(ValueError, match=r"Unknown muscle or neuron 'fast'.*tibia_flexor_fast"):
        gym.make(WALK, perturbations=[Silence("fast")], **NEURONS)


def test_a_table_of_ones_own_and_its_wrapper_survive_json():
    Path("mine.toml").write_text(TABLE.replace("tibia_extensor_slow = 0.57\n", ""), "utf-8")
    env = with_pools(gym.make(WALK, neurons=Path("mine.toml"), **NEURONS))
    again = gym.make(EnvSpec.from_json(env.spec.to_json()))
    assert (again.action_space.shape, len(again.unwrapped.action_stage.neuron_names)) == ((16,), 48)
    assert pickle.loads(pickle.dumps(env)).action_names == tuple(STAGE.pools)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("format = 1", "format = 2", "its format is 2"),
        ("format = 1", "", "it gives no format"),
        ("fast = 1.0", "fast = -1", "size of tibia_flexor_fast is -1"),
        ("fast = 1.0", "fast = nan", "size of tibia_flexor_fast is nan"),
        ("fast = 1.0", "fast = 1,0", r"line \d+"),
        ("tibia_extensor_fast", "tibia_flexor_1", "tibia_flexor_1 names two neurons"),
        ("tibia_flexor_fast", "tibia_flexor", "a neuron and a muscle"),
        ("tibia_flexor_fast", '"a b"', "ASCII letters"),
        ('["tibia_extensor"]', '["tibia_flexor"]', "tibia_flexor is listed twice"),
        ("size = 0.48", "size = 1.0", "two anchors"),
        ("max_rate = 200.0", "max_rate = 600", "500 at most"),
        ("rise_time = ", "rise_time = 5.5 #", "rise_time is 5.5. Give it in s"),
        ("time = 0.2", "time = 200", "time is 200. Give it in s"),
        ("fast = 1.0", "fast = 39436", "39436, and the largest anchor's is 1"),
        ("saturation =", "saturaton =", "saturaton"),
    ],
)
def test_a_bad_table_is_refused(old, new, said):
    Path("bad.toml").write_text(TABLE.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=rf"bad\.toml is not a valid table of neurons: .*{said}"):
        load_neurons("bad.toml")


def test_models_and_tables_that_do_not_match():
    names = MotorNeurons(load_limb("published")).names
    assert names == tuple(x for x in STAGE.names if not x.startswith("accessory_tibia"))
    for typo in '["extensor"]', '["tibia_extensr"]', '["tibia_extensor", "tibia_flexer"]':
        Path("typo.toml").write_text(TABLE.replace('["tibia_extensor"]', typo), "utf-8")
        with pytest.raises(ValueError, match=r"which the model lacks\. Correct it to tibia_"):
            MotorNeurons(LIMB, "typo.toml")
    wider = TABLE + '[[pools]]\nname = "ltm"\nmuscles = ["long_tendon"]\nsizes = { ltm_1 = 1 }\n'
    Path("wider.toml").write_text(wider, "utf-8")
    assert MotorNeurons(load_limb("published"), "wider.toml").names == names
    Path("other.toml").write_text(TABLE.replace('["', '["x'), "utf-8")
    with pytest.raises(ValueError, match=r"No neuron of other\.toml drives any of"):
        MotorNeurons(LIMB, "other.toml")
    for make in lambda: gym.make(WALK, neurons="foreleg"), lambda: with_pools(gym.make(WALK)):
        with pytest.raises(ValueError, match='Add actions="motor_neurons"'):
            make()


def test_neurons_are_recruited_by_size():
    rates = Recruitment(STAGE)(np.linspace(0, 1, 4001)[:, None].repeat(16, axis=1))
    assert (np.diff(rates, axis=0) >= 0).all()
    np.testing.assert_allclose(rates[[0, -1]], np.outer([0, 1], np.ones(49)), atol=1e-9)
    for neurons in STAGE.pools.values():
        own = [STAGE.names.index(x) for x in neurons]
        joins = (rates[:, own] > 1e-9).argmax(axis=0)[np.argsort(STAGE.sizes[own], kind="stable")]
        assert joins[0] == 1 and (np.diff(joins) > 0).all()


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_a_pools_drive_becomes_its_muscles_activation(mode):
    envs = with_pools(gym.make_vec(WALK, 2, mode, **NEURONS))
    assert envs.action_names == LIMB.muscles
    drives = np.random.default_rng(0).random((2, 16)) ** 2
    relay = envs.get_attr("action_stage")[0].relay
    for drive in drives:
        np.testing.assert_allclose(steady(relay(drive)), drive, atol=1e-6)
    envs.reset(seed=0)
    with pytest.raises(ValueError, match=r"shape \((2, 16|16,)\): a level from 0 to 1 for each"):
        envs.step(np.zeros((2, 49)))


def test_a_steady_activity_has_the_rates_that_hold_it():
    activity = np.tile(np.random.default_rng(0).random(16) ** 2, (3, 1))
    rates = firing_rates(activity, "physiological")
    assert (rates.columns, rates.unit) == (STAGE.names, "Hz")
    np.testing.assert_allclose(steady(rates.values[1] / 200), activity[1], atol=1e-6)

    column = activity[:, LIMB.muscle_index("tibia_flexor")]
    table = {"time (s)": [1, 1.1, 1.2], "tibia_pitch (rad)": [2] * 3}
    file = write_columns("activity.csv", table | {"tibia_flexor activation": column})
    part = firing_rates(file, "physiological")
    assert part.columns == STAGE.pools["tibia_flexor"]
    np.testing.assert_allclose(part.time, np.linspace(1, 1.2, 101))
    np.testing.assert_allclose(part[FAST], rates[FAST][0], rtol=1e-5)
    with pytest.raises(ValueError, match="lasts over 600 s"):
        firing_rates({"time (s)": [0, 1000], "tibia_flexor": [0, 1]}, "physiological")
    for bad, said in (activity[:, :15], r"Give \(frames, 16\)"), (activity + 1, "from 0 to 1"):
        with pytest.raises(ValueError, match=said):
            firing_rates(bad, "physiological")


def test_a_pool_of_two_muscles_keeps_their_summed_force():
    pair = ["tibia_flexor", "accessory_tibia_flexor"]
    pool = f'[[pools]]\nname = "both"\nmuscles = {pair}\nsizes = {{ only = 1 }}\n'
    Path("pair.toml").write_text(TABLE.partition("[[pools]]")[0] + pool, encoding="utf-8")
    activity, own = np.linspace(0, 1, 16), [LIMB.muscle_index(x) for x in pair]
    with pytest.warns(UserWarning, match="stay passive"):
        drive = firing_rates(activity, "physiological", "pair.toml")["only"] / 200
    mean = np.average(activity[own], weights=LIMB.peak_force[own])
    assert 1.75 * drive / (drive + 0.75) == pytest.approx(mean)
