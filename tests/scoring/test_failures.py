"""The score of a task that counts its failures, against the returns of a plain Gymnasium loop."""

import gymnasium as gym
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs import Start, Task, evaluate
from flyleg_envs.biomech import Activity
from flyleg_envs.engines import make_engine
from flyleg_envs.plots.policy import episodes_figure
from flyleg_envs.scoring import rollout
from flyleg_envs.scoring.protocol import play, scored_setup
from flyleg_envs.scoring.rollout import Player

ID, STEPS, EPISODES = "Fails-v0", 10, 24


class Fails(Task):
    steps, scored_episodes, counts_failures = STEPS, EPISODES, True

    def start(self, episode):
        episode.failure = episode.random.integers(1, 16)
        return Start(self.limb.model.key("default").qpos)

    def reward(self, leg, episode):
        return {"early": 1 / (1 + episode.frame)}

    def terminated(self, leg, episode, terms):
        return episode.frame == episode.failure


@pytest.fixture(scope="module")
def episodes():
    """The return of each, and whether it failed."""
    flyleg_envs.register(ID, Fails, model="published", max_episode_steps=STEPS)
    env, found = gym.make(ID), []
    for seed in range(EPISODES):
        env.reset(seed=seed)
        earned, terminated, truncated = 0.0, False, False
        while not (terminated or truncated):
            _, reward, terminated, truncated, _ = env.step(np.zeros(15))
            earned += reward
        found.append((earned, terminated))
    yield np.array(found).T
    del gym.registry[ID]


@pytest.mark.parametrize("policy", ["zero", lambda _: np.zeros(15)])
def test_missing_steps_earn_nothing_and_failures_are_counted(episodes, policy):
    returns, failed = episodes
    score = evaluate(policy, ID)
    assert 0 < failed.mean() < 1 and score.failure_rate == failed.mean()
    assert score.score == pytest.approx(returns.mean() / STEPS)
    assert score.standard_error == pytest.approx(returns.std(ddof=1) / STEPS / EPISODES**0.5)
    assert evaluate(policy, ID, early_termination=False) == score


def test_a_limit_that_no_episode_reaches_leaves_the_score(episodes):
    assert evaluate("zero", ID, max_episode_steps=2 * STEPS) == evaluate("zero", ID)


def test_every_way_to_score_agrees(episodes, flyleg):
    expected, zero = episodes[0] / STEPS, flyleg_envs.load_policy("zero", ID)
    player = Player(scored_setup(ID), range(EPISODES))
    np.testing.assert_allclose(play("zero", ID, seeds=None).episode_scores(), expected)
    np.testing.assert_allclose(player.episode_scores(zero, [5, 2], [0, 1]), expected[[5, 2]])
    assert player.score(zero) == pytest.approx(expected.mean())
    assert flyleg_envs.record(zero, "actions.npz", ID) == evaluate("actions.npz")
    assert f"{episodes[1].mean():.0%}" in flyleg("evaluate", "zero", "--env", ID)


def test_a_figure_gives_the_rate_and_synergies_come_from_a_whole_episode(episodes):
    failed, whole = (np.flatnonzero(episodes[1] == x).tolist() for x in (1, 0))
    seeds = [*failed[:3], whole[0]]
    assert "75% of" in episodes_figure(play("zero", ID, seeds=seeds), "zero").get_suptitle()
    assert len(Activity.of_policy("zero", ID, seeds=seeds).time) == STEPS
    with pytest.raises(ValueError, match="Every episode fails"):
        Activity.of_policy("zero", ID, seeds=failed)


def test_other_tasks_have_no_rate():
    assert "failure_rate" not in evaluate("zero", seeds=[0]).figures()


def test_the_threads_reach_the_engine_and_change_no_figure(episodes, flyleg, monkeypatch):
    used = []
    monkeypatch.setattr(rollout, "make_engine", lambda *x: used.append(x[-1]) or make_engine(*x))
    said = {flyleg("evaluate", "random", "--env", ID, "--threads", x, "--json") for x in (1, 3)}
    assert len(said) == 1 and used == [1, 3]
    with pytest.raises(ValueError, match="threads"):
        evaluate("zero", ID, threads=0)
