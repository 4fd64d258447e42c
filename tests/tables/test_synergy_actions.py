import json

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from stable_baselines3.common.monitor import Monitor

from flyleg_envs import evaluate, suite, with_pools, with_synergies
from flyleg_envs.perturbations import Silence

ID = "flyleg_envs:FlyLegTrack-Groom-v0"
WEIGHTS = np.random.default_rng(0).uniform(0, 0.3, (3, 15))
ACTION = np.array([0.2, 0.0, 0.7], np.float32)


def after_a_step(env, action):
    env.reset(seed=0)
    observation = env.step(action)[0]
    env.close()
    return observation


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_gymnasiums_own_vector_environments_take_synergies(mode):
    vector = with_synergies(gym.make_vec(ID, 2, mode), WEIGHTS)
    expected = after_a_step(gym.make(ID), ACTION @ WEIGHTS)
    np.testing.assert_allclose(
        after_a_step(vector, np.tile(ACTION, (2, 1)))[0], expected, atol=1e-5
    )


def test_synergies_come_back_from_a_spec_as_json_and_from_one_that_names_a_wrapper():
    plain = gym.make(ID)
    env = with_synergies(plain, WEIGHTS)
    wrapper = {"name": "SynergyActions", "kwargs": {"weights": WEIGHTS.tolist()}}
    wrapper["entry_point"] = "flyleg_envs.envs.synergy_actions:SynergyActions"
    released = json.loads(plain.spec.to_json()) | {"additional_wrappers": [wrapper]}
    for saved in env.spec.to_json(), json.dumps(released):
        again = gym.make(EnvSpec.from_json(saved))
        assert np.array_equal(after_a_step(again, ACTION), after_a_step(env, ACTION))


def test_the_copy_keeps_wrappers_edits_and_seed_and_leaves_the_original_alone():
    plain = Monitor(gym.make(ID, max_episode_steps=1))
    plain.unwrapped.model.dof_damping[:] *= 5
    plain.reset(seed=3)
    results = []
    for env, action in (with_synergies(plain, WEIGHTS), ACTION), (plain, ACTION @ WEIGHTS):
        env.reset()
        observation, _, _, truncated, info = env.step(action)
        assert truncated and info["episode"]["l"] == 1
        results.append(observation)
    np.testing.assert_allclose(*results, atol=1e-5)


def test_a_wrapper_that_rests_on_the_present_action_is_refused():
    env = gym.make(ID, senses="proprioceptors")
    for wrapper in gym.wrappers.ClipAction, gym.wrappers.NormalizeObservation:
        with pytest.raises(ValueError, match=f"{wrapper.__name__} .* with synergies=weights"):
            with_synergies(wrapper(env), WEIGHTS)
    with pytest.raises(ValueError, match="already has synergies"):
        with_synergies(with_synergies(env, WEIGHTS), np.eye(3))


def test_synergies_are_an_argument_of_every_front_and_of_the_score():
    expected = after_a_step(gym.make(ID), ACTION @ WEIGHTS)
    dm = suite.load("flyleg", "groom", {"random": 0, "synergies": WEIGHTS})
    dm.reset()
    seen = np.hstack(list(dm.step(ACTION).observation.values()))
    np.testing.assert_allclose(seen, expected, atol=1e-5)
    mixed = evaluate(lambda _: ACTION, ID, seeds=[0], synergies=WEIGHTS)
    assert mixed.score == pytest.approx(evaluate(lambda _: ACTION @ WEIGHTS, ID, seeds=[0]).score)


def test_synergies_of_pools_leave_the_neurons_open_to_perturbations():
    silenced = {"actions": "motor_neurons", "perturbations": [Silence("tibia_flexor_1")]}
    pools = with_pools(gym.make(ID, **silenced))
    seen = after_a_step(with_synergies(pools, WEIGHTS), ACTION)
    np.testing.assert_allclose(seen, after_a_step(pools, ACTION @ WEIGHTS), atol=1e-5)
