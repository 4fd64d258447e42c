"""`privileged_info`, against an environment that has those senses and against one with neither."""

import gymnasium as gym
import numpy as np
import pytest
import torch

import flyleg_envs
from flyleg_envs.perturbations import Randomize, SensorDelay, SensorNoise
from flyleg_envs.tasks.tracking import Tracking
from flyleg_envs.training import make_sb3_env

KEY, WALK = "privileged_observation", "FlyLegTrack-Walk-v0"


class Restless(Tracking):
    """Its goal draws a number, and changes the episode."""

    def start(self, episode, frame=None):
        episode.looks = 0
        return super().start(episode, frame)

    def goal(self, leg, episode):
        episode.looks += 1
        return super().goal(leg, episode) | {"x": [episode.random.random(), episode.looks]}


def test_it_is_the_truth_and_changes_nothing_else():
    shared = {"model": "published", "task": Restless, "preview": True}
    legs = [Randomize(0.3)]
    blurred = [*legs, SensorDelay(0.004), SensorNoise(0.1)]
    env = flyleg_envs.FlyLegEnv(**shared, perturbations=blurred, privileged_info=True)
    plain = flyleg_envs.FlyLegEnv(**shared, perturbations=blurred)
    truth = flyleg_envs.FlyLegEnv(**shared, perturbations=legs, senses="privileged")
    assert env.privileged_space == truth.observation_space and plain.privileged_space is None
    results = [[x.reset(seed=3) for x in (env, plain, truth)]]
    for action in np.random.default_rng(0).random((5, 15)):
        results.append([x.step(action) for x in (env, plain, truth)])
    for (*ours, info), (*theirs, plain_info), (true, *_) in results:
        assert info[KEY] in env.privileged_space
        np.testing.assert_array_equal(info.pop(KEY), true)
        np.testing.assert_equal([*ours, info], [*theirs, plain_info])


def test_the_fly_has_what_its_privileged_senses_give():
    _, info = gym.make("FlyWalk-v0", privileged_info=True).reset(seed=0)
    true, _ = gym.make("FlyWalk-v0", senses="privileged").reset(seed=0)
    np.testing.assert_array_equal(info[KEY], true)


@pytest.mark.parametrize("make", [gym.make_vec, flyleg_envs.make_differentiable])
def test_a_vector_environment_has_that_of_the_last_step_and_of_the_next_start(make):
    shared = {"max_episode_steps": 2, "autoreset_mode": "SameStep"}
    envs = make(WALK, 3, privileged_info=True, **shared)
    observation, info = envs.reset(seed=0)
    for _ in range(2):
        np.testing.assert_array_equal(info[KEY][:, :86], torch.as_tensor(observation).detach())
        observation, *_, info = envs.step(np.full((3, 15), 0.3))
    last = torch.stack([torch.as_tensor(x) for x in info["final_obs"]]).detach()
    np.testing.assert_array_equal(info["final_info"][KEY][:, :86], last)
    np.testing.assert_array_equal(info[KEY][:, :86], torch.as_tensor(observation).detach())


def test_stable_baselines_gets_an_array_for_each_environment():
    envs = make_sb3_env(WALK, 3, privileged_info=True, max_episode_steps=2)
    envs.reset()
    observations, *_, infos = envs.step(np.full((3, 15), 0.3))
    np.testing.assert_array_equal(infos[2][KEY][:86], observations[2])
    assert infos[2][KEY] in envs.get_attr("privileged_space")[2]
