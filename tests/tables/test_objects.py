"""Tables in Python are read by their names and units, as files are."""

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

from flyleg_envs import firing_rates, with_synergies
from flyleg_envs.control import simulate
from flyleg_envs.model.limb import load_limb
from flyleg_envs.tables.series import Series

FAST, SLOW = "tibia_flexor_fast", "accessory_tibia_flexor_slow"
BRIEF = {"settle": 0, "duration": 0.02}
MS = np.arange(0, 21, 10)
RATES = {SLOW: [0, 30, 10], FAST: [100, 0, 50]}
MUSCLES = load_limb().muscles


class Quantity:
    """What is used of an array of the package quantities, which the tests do not install."""

    SIZES = {"ms": ("s", 1e-3), "kHz": ("Hz", 1e3)}  # noqa: RUF012

    def __init__(self, values, units):
        self.magnitude, self.units = np.array(values), units

    def __array__(self, dtype=None, copy=None):
        return self.magnitude

    def rescale(self, units):
        base, size = self.SIZES[self.units]
        if base != units:
            raise ValueError("Unable to convert")
        return Quantity(size * self.magnitude, units)


@pytest.mark.parametrize(
    "rates",
    [
        pd.DataFrame({**RATES, "time (ms)": MS}),
        pd.DataFrame(RATES, index=pd.Index(MS / 1000, name="time")),
        pd.DataFrame(RATES, index=pd.to_timedelta(MS, "ms")),
        pd.DataFrame({x: np.interp(range(0, 21, 2), MS, own) for x, own in RATES.items()}),
        {x: pd.Series(own, pd.Index(MS, name="t (ms)")) for x, own in RATES.items()},
        {"time": Quantity(MS, "ms"), FAST: Quantity([0.1, 0, 0.05], "kHz"), SLOW: RATES[SLOW]},
        np.rec.fromarrays([MS, *RATES.values()], names=["time_ms", *RATES]),
    ],
)
def test_rates(rates):
    run = simulate(rates=rates, **BRIEF)
    assert run.targets.keys() - run.resting == RATES.keys()
    for name, own in RATES.items():
        np.testing.assert_allclose(run.rates[name], np.interp(range(0, 21, 2), MS, own), atol=1e-3)


@pytest.mark.parametrize(
    "spikes",
    [
        {FAST: Quantity([4, 12], "ms")},
        {FAST: [0.004, Quantity(12, "ms")]},
        {FAST: pd.to_timedelta([4, 12], "ms")},
        pd.DataFrame({"neuron": FAST, "time (ms)": [12, 4]}),
        {"time": [0.004, 0.008, 0.012], FAST: [True, False, True]},
    ],
)
def test_spikes(spikes):
    rate = simulate(spikes=spikes, **BRIEF).rates[FAST]
    assert rate.tolist() == [0, 0, 200, 200, 100, 0, 200, 200, 100, 0, 0]


def test_levels():
    assert simulate(rates={FAST: Quantity(0.05, "kHz")}, **BRIEF).rates[FAST][0] == 50
    run = simulate(excite=pd.Series({"tibia_flexor": 0.3}), **BRIEF)
    assert run.excitations[:, MUSCLES.index("tibia_flexor")].tolist() == [0.3] * 11


@pytest.mark.parametrize(
    ("drive", "cause"),
    [
        ({"rates": pd.DataFrame(RATES, index=MS)}, "Name the index"),
        ({"rates": pd.DataFrame({"fast": [1, 2]})}, "'fast', which is no neuron"),
        ({"rates": pd.DataFrame({FAST: [1, np.nan, 1]})}, "empty or marked as missing"),
        ({"rates": np.ma.masked_equal(np.eye(69), 1)}, "empty or marked as missing"),
        ({"rates": np.ones(69)}, "has one row"),
        ({"rates": {"time": MS / 1000, FAST: [1, 2]}}, "differ in shape"),
        ({"excite": {"tibia_flexor": Quantity([1, 1], "kHz")}}, "without a unit"),
        ({"spikes": pd.DataFrame({"neuron": FAST, "t": [0, 0.01], "trial": [1, 2]})}, "trial 1, 2"),
        ({"spikes": [0.01]}, "no names"),
    ],
)
def test_a_doubtful_object_is_refused(drive, cause):
    with pytest.raises(ValueError, match=cause):
        simulate(**drive, **BRIEF)


def test_a_series_takes_no_arrays_whose_names_it_would_lose():
    with pytest.raises(ValueError, match="would be lost"):
        Series(MS / 1000, (FAST, SLOW), pd.DataFrame(RATES))


def test_activations_and_weights_in_another_order():
    values = np.random.default_rng(0).random((3, len(MUSCLES)))
    frame = pd.DataFrame(values, columns=MUSCLES).sort_index(axis=1)
    assert np.array_equal(firing_rates(frame).values, firing_rates(values).values)
    env = gym.make("FlyLegTrack-Walk-v0", model="foreleg")
    for same in frame, frame.set_axis(list("abc")), frame.to_dict("list"), pd.DataFrame(values):
        assert np.array_equal(with_synergies(env, same).unwrapped.action_stage.weights, values)


def test_joined_trials_are_refused_and_joined_neurons_are_not():
    def train(neuron, late=0.0):
        return pd.DataFrame({"neuron": neuron, "time": [0.001 + late, 0.012 + late]})

    trials = {1: train(FAST), 2: train(FAST, late=0.001)}
    for joined in (pd.concat(trials), pd.concat(trials.values())):
        with pytest.raises(ValueError, match="several trials"):
            simulate(spikes=joined, **BRIEF)
    both = pd.concat([train(FAST), train(SLOW)])
    run = simulate(spikes=both, **BRIEF)
    assert run.targets.keys() - run.resting == {FAST, SLOW}


def test_a_square_pulse_with_steep_edges_is_on_time():
    table = {"time": [0, 0.01, 0.010001, 0.014, 0.014001], "tibia_flexor": [0, 0, 1, 1, 0]}
    table = pd.DataFrame(table).astype({"tibia_flexor": bool})
    levels = simulate(table=table, **BRIEF).excitations[:, MUSCLES.index("tibia_flexor")]
    assert np.flatnonzero(levels > 0.5).tolist() == [5, 6]
