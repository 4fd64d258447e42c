import json

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import flyleg_envs
from flyleg_envs.scoring.aggregate import Aggregate, TaskScores, interquartile_mean
from flyleg_envs.tasks.reach import Reach


def aggregate(episodes):
    return Aggregate({str(k): TaskScores(x, 0.0, 1.0) for k, x in enumerate(episodes)})


def test_the_interquartile_mean_is_scipys_and_weighs_tasks_alike():
    scores = np.random.default_rng(0).random((6, 5))
    quartered = np.repeat(scores, 4)  # so that scipy cuts exactly at the quartiles
    assert interquartile_mean(list(scores)) == pytest.approx(stats.trim_mean(quartered, 0.25))
    more_seeds = [np.tile(scores[0], 3), *scores[1:]]
    assert interquartile_mean(more_seeds) == pytest.approx(interquartile_mean(list(scores)))


def test_the_interval_over_training_seeds_is_scipys_stratified_bootstrap():
    scores = np.random.default_rng(0).normal(np.linspace(0.2, 0.8, 6)[:, None], 0.1, (6, 6))

    def statistic(*tasks, axis):
        return stats.trim_mean(np.concatenate(tasks, axis), 0.25, axis)

    expected = stats.bootstrap(list(scores), statistic, method="percentile", rng=1)
    found = aggregate(np.repeat(scores[..., None], 2, axis=-1))
    assert found.interval == pytest.approx(tuple(expected.confidence_interval), abs=0.004)
    assert found.covers == "training seeds and episodes"


def test_with_one_training_seed_the_interval_is_that_of_the_episodes_and_says_so():
    episodes = np.random.default_rng(0).normal(0.5, 0.1, (1, 400))
    found = aggregate([episodes] * 6)  # tasks with the same luck are no more certain than one
    expected = stats.norm.interval(0.95, episodes.mean(), stats.sem(episodes[0]))
    assert found.interval == pytest.approx(expected, abs=0.001)
    assert "episodes only" in repr(found)
    assert "only 1 of 2 tasks" in aggregate([episodes, episodes.repeat(2, axis=0)]).covers


def test_a_benchmark_score_is_over_the_tasks_episodes_and_has_a_standard_error(flyleg, monkeypatch):
    monkeypatch.setattr(Reach, "scored_episodes", 22)
    env_id = "FlyLegReach-v0"
    envs = gym.make_vec(env_id, 22, early_termination=False, **Reach.held_out({}, "test"))
    envs.reset(seed=0)
    idle = np.zeros(envs.action_space.shape)
    by_hand = np.mean([envs.step(idle)[1] for _ in range(Reach.steps)], axis=0)
    said = json.loads(flyleg("evaluate", "zero", "--env", env_id, "--json"))
    expected = by_hand.mean(), stats.sem(by_hand)
    assert (said["score"], said["standard_error"]) == pytest.approx(expected)
    plain = flyleg_envs.evaluate(lambda observation: idle[0], env_id, seeds=[3, 4])
    assert plain.standard_error == pytest.approx(stats.sem(by_hand[3:5]))
    assert flyleg_envs.load_policy("zero", env_id)(np.zeros(3)).shape == idle[0].shape
