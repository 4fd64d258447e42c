"""A task in a user's own file: what it may do, what it is told when it may not, and training it."""

import dataclasses
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import PPO

import flyleg_envs
from flyleg_envs import Start
from flyleg_envs.envs.registry import SINGLE
from flyleg_envs.envs.single import FlyLegEnv
from flyleg_envs.envs.vector import FlyLegVectorEnv
from flyleg_envs.training import make_sb3_env
from tests.task.own_tasks import Targets


def test_it_does_what_its_code_says_on_real_numbers():
    env, rng = gym.make("Targets-v0", radius=0.2), np.random.default_rng(5)
    observation, info = env.reset(seed=5)
    task = env.unwrapped.task
    target, last = task.center + rng.normal(0, 0.2, 3), rng.integers(30, 41)
    np.testing.assert_allclose(env.unwrapped.data.qpos, task.rest + rng.normal(0, 0.05, 7))
    np.testing.assert_allclose(observation[86:], target, rtol=1e-6)
    assert info == {"frame": 0, "reached": 0, "reward_near": 0, "reward_calm": 0}
    assert env.unwrapped.np_random.random() == rng.random()
    for frame in range(1, last + 1):
        observation, reward, _, truncated, info = env.step(np.full(15, 0.2))
        near = np.exp(-5 * np.linalg.norm(observation[9:12] - target)) / task.weights[frame]
        calm = 1 - np.mean(observation[26:41] ** 2)
        own = {"reward_near": near, "reward_calm": calm, "frame": frame, "reached": frame // 10}
        assert info == pytest.approx(own, 1e-5)
        assert (reward, truncated) == (pytest.approx(0.9 * near + 0.1 * calm, 1e-5), frame == last)
        assert np.allclose(observation[86:], target) == (frame % 10 > 0)
        target = observation[86:]


def aim(self, episode, target=(0.0, 0.0, 0.0)):
    episode.target, episode.reached = target, 0
    return Start(self.rest)


def test_an_option_may_be_an_array_for_each_member():
    offsets = np.array([[0.1, 0.0, 0.0], [0.0, 0.2, 0.0]])
    envs, env = gym.make_vec("Targets-v0", 2), gym.make("Targets-v0")
    targets = envs.reset(options={"offset": offsets})[0][:, 86:]
    np.testing.assert_allclose(targets, envs.task.center + offsets, rtol=1e-6)
    with pytest.raises(ValueError, match="environments on its first axis"):
        FlyLegVectorEnv(3, task=mistake(start=aim)).reset(options={"target": offsets[0]})
    np.testing.assert_array_equal(env.reset(options={"offset": offsets[1]})[0][86:], targets[1])


def test_the_score_leaves_out_what_follows_an_episodes_end():
    env, rows = gym.make("Targets-v0", early_termination=False), []
    for seed in (7, 8, 9):
        env.reset(seed=seed)
        for _ in range(40):
            observation, reward, _, truncated, info = env.step(np.zeros(15))
            miss = np.linalg.norm(observation[9:12] - observation[86:])
            rows.append((reward, info["reward_near"], miss))
            if truncated:
                break
    assert len(rows) < 120
    for policy in "zero", lambda observation: np.zeros(15):
        score = flyleg_envs.evaluate(policy, "Targets-v0", seeds=range(7, 10))
        assert (score.score, score.reward_near, score.miss_mm) == pytest.approx(np.mean(rows, 0))
    assert list(score.figures()) == ["score", "reward_near", "reward_calm", "miss_mm", "effort"]


def mistake(**methods):
    return type("Mistake", (Targets,), methods)


def remember(self, leg, episode):
    self.count = 1


def grow(self, leg, episode):
    episode.reached += 0.5


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (mistake(advance=remember), "Keep what changes on `episode`"),
        (mistake(advance=grow), "starts as int and becomes float"),
        (mistake(advance=lambda s, leg, e: setattr(e, "new", 1)), "episode.new is new"),
        (mistake(advance=lambda s, leg, e: setattr(e, "reached", [1, 2])), "Give one number"),
        (mistake(terminated=lambda s, leg, e, t: not t["near"]), r"test_own_tasks.py, line \d+: A"),
        (mistake(reward=lambda s, leg, e: 1.0), "must return a dict"),
        (mistake(reward=lambda s, leg, e: {"each": leg.act}), "Give a number"),
        (mistake(goal=lambda s, leg, e: {"landmarks": 1.0}), "Rename that goal"),
        (mistake(start=lambda s, e: s.rest), "must return flyleg_envs.Start"),
        (mistake(start=lambda s, e: Start([0.0, 1.0])), r"qpos has shape \(2,\)"),
        (
            mistake(start=lambda s, e: aim(s, e, np.random.default_rng().random(3))),
            "episode.random",
        ),
        (mistake(total=lambda s, terms: np.random.default_rng().random()), "episode.random"),
        (mistake(reported=("target",)), "as one number"),
        (mistake(reported=("lost",)), "reports 'lost'"),
        (dict, "subclass of flyleg_envs.Task"),
    ],
)
def test_a_mistake_is_named_when_the_environment_is_made(task, message):
    with pytest.raises(ValueError, match=message):
        FlyLegEnv(task=task)


def test_a_reward_that_is_not_a_number_is_not_passed_on():
    env = FlyLegEnv(task=mistake(total=lambda self, terms: np.sqrt(-terms["near"])))
    env.reset(seed=0)
    with pytest.raises(flyleg_envs.DivergenceError, match="not a number"):
        env.step(np.zeros(env.action_space.shape))


def test_an_alias_registered_with_gymnasium_alone_is_scored_and_trained_on():
    arguments = gym.spec("FlyLegTrack-Library-v0").kwargs | {"damping": 0.03}
    gym.register("Damped-v0", SINGLE, kwargs=arguments)
    try:
        same = flyleg_envs.evaluate("zero", "FlyLegTrack-Library-v0", seeds=[0], damping=0.03)
        assert flyleg_envs.evaluate("zero", "Damped-v0", seeds=[0]) == same
        envs = make_sb3_env("Damped-v0", 2)
        assert set(envs.get_attr("model")[0].dof_damping) == {0.03}
        assert len(envs.get_attr("clips")[0]) == 24
    finally:
        del gym.registry["Damped-v0"]


def test_a_model_with_other_actions_and_senses_is_scored_on_its_own_id():
    model = PPO("MlpPolicy", make_sb3_env("Targets-Parts-v0", 2, radius=0.05), n_steps=32, seed=0)
    by_hand = flyleg_envs.evaluate(
        lambda x: model.predict(x, deterministic=True)[0],
        "Targets-Parts-v0",
        radius=0.05,
        seeds=[0, 1],
    )
    assert flyleg_envs.evaluate(model, seeds=[0, 1]).score == pytest.approx(by_hand.score, 1e-5)


@pytest.mark.parametrize(
    "origin", [{"env_id": "planted:Reach-v0"}, {"arguments": {"task": "planted:Reach"}}]
)
def test_a_stored_file_cannot_have_a_module_imported(flyleg, monkeypatch, origin):
    Path("planted.py").write_text("open('ran', 'w')")
    monkeypatch.syspath_prepend(Path.cwd())
    policy = flyleg_envs.load_policy("ppo")
    dataclasses.replace(policy, **origin).save("policy.npz")
    flyleg("evaluate", "policy.npz", fails=True)
    assert not Path("ran").exists()
