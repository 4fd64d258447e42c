"""Rates from activations, against rates that were planted and played on MuJoCo."""

import numpy as np
import pytest

from flyleg_envs import firing_rates
from flyleg_envs.control import simulate
from flyleg_envs.model.limb import load_limb
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.neurons.recruitment import Recruitment

TIME = 0.002 * np.arange(150)[:, None]


def played(model, rates):
    return simulate(model, rates=rates, hold="all", settle=0.1).act


def miss(found, truth):
    return np.linalg.norm(found - truth) / np.linalg.norm(truth)


@pytest.mark.parametrize(("model", "closeness"), [("foreleg", 0.03), ("physiological", 0.1)])
def test_planted_rates_are_found_and_give_back_their_activations(model, closeness):
    stage, random = MotorNeurons(load_limb(model)), np.random.default_rng(0)
    level, hertz = random.uniform([0.02, 5], [0.5, 15], (len(stage.pools), 2)).T
    planted = 200 * Recruitment(stage)(level * (1 - np.cos(2 * np.pi * hertz * TIME)))
    activations = played(model, planted)
    rates = firing_rates(activations, model)
    assert miss(played(model, rates), activations) < 0.02
    assert miss(rates.values[25:-25], planted[25:-25]) < closeness


@pytest.mark.parametrize("model", ["foreleg", "physiological"])
def test_activity_that_no_rates_give_keeps_their_bounds_and_their_order(model):
    stage = MotorNeurons(load_limb(model))
    jumps = np.random.default_rng(0).integers(0, 2, (15, len(stage.pools))).repeat(10, axis=0)
    rates = firing_rates(jumps, model)
    assert (rates.values.min(), rates.values.max()) == pytest.approx((0, 200))
    inputs = np.array(stage.inputs)[stage.shares.argmax(axis=0)]
    for own in map(np.flatnonzero, np.equal.outer(np.unique(inputs), inputs)):
        by_size = own[np.argsort(stage.sizes[own], kind="stable")]
        assert (np.diff(rates.values[:, by_size]) < 1e-6).all()


def test_activity_that_is_under_way_starts_with_no_burst():
    rates = firing_rates(np.tile(0.1 + 0.05 * np.sin(2 * np.pi * 10 * TIME), 20)).values
    assert miss(rates[:25], rates[100:125]) < 0.1


def test_silence_is_given_by_name_so_that_slow_units_do_not_rest():
    rates = firing_rates(np.zeros((30, 20)))
    arrived = simulate(rates=rates, settle=0.01).rates
    assert not rates.values.any() and not any(x.any() for x in arrived.values())
