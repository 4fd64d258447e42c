import json

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import flyleg_envs
from flyleg_envs.scoring.aggregate import Aggregate, TaskScores
from flyleg_envs.tasks.reach import Reach


def aggregate(episodes):
    return Aggregate({str(k): TaskScores(x, 0.0, 1.0) for k, x in enumerate(episodes)})


def test_the_score_is_the_mean_and_weighs_tasks_alike():
    found = aggregate([np.full((5, 2), 0.2), np.full((1, 4), 0.6)])
    assert found.score == pytest.approx(0.4) and found.interval == pytest.approx((0.4, 0.4))


def test_the_interval_over_training_seeds_is_students_and_welchs():
    a, b = np.random.default_rng(0).normal([[0.2], [0.8]], [[0.1], [0.02]], (2, 5))
    found = aggregate([np.repeat(x[:, None], 2, axis=1) for x in (a, b[:3])])
    assert found.tasks["0"].interval == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    twice = stats.ttest_ind(a, -b[:3], equal_var=False).confidence_interval()
    assert found.interval == pytest.approx((twice.low / 2, twice.high / 2))
    assert found.covers == "training seeds and episodes"


def test_the_interval_holds_the_true_mean_of_three_seeds_as_often_as_it_says():
    random, held = np.random.default_rng(0), 0
    for _ in range(600):
        episodes = random.normal(0, 0.05, (3, 3, 1)) + random.normal(0, 0.1, 50)
        low, high = aggregate(episodes).interval
        held += low < 0 < high
    assert 0.93 < held / 600 < 0.98


def test_only_a_whole_suite_is_reported_as_one():
    ids = flyleg_envs.BENCHMARK[:5]
    tasks = {x: TaskScores(np.full((1, 2), k), 0, 10, k / 100) for k, x in enumerate(ids)}
    found = Aggregate(tasks)
    assert list(found.parts) == [*ids, "leg", "all 5 tasks"]
    leg = found.suites["leg"]
    assert (leg.score, leg.failure_rate, found.score) == pytest.approx((0.1, 0.01, 0.2))
    assert "leg: 0.100 (95% interval 0.100 to 0.100), 1.0% failed" in str(found)


def test_with_one_training_seed_the_interval_is_that_of_the_episodes_and_says_so():
    episodes = np.random.default_rng(0).normal(0.5, 0.1, (1, 400))
    found = aggregate([episodes] * 6)  # tasks with the same luck are no more certain than one
    expected = stats.t.interval(0.95, 399, episodes.mean(), stats.sem(episodes[0]))
    assert found.interval == pytest.approx(expected)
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
