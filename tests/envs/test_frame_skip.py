"""`frame_skip` on every front, against a plain environment whose actions are repeated by hand."""

import copy
import json

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode

import flyleg_envs
from flyleg_envs import Start, Task, evaluate
from flyleg_envs.training import make_sb3_env
from flyleg_envs.training.config import compose_run
from tests.training.learning import build_learner

ID, WALK, SKIP, STEPS = "Falls-v0", "FlyLegTrack-Walk-v0", 3, 10
ACTIONS = np.random.default_rng(0).random((12, 15), dtype=np.float32)


class Falls(Task):
    steps, counts_failures = STEPS, True

    def start(self, episode):
        episode.failure = episode.random.integers(1, 16)
        return Start(self.limb.model.key("default").qpos)

    def reward(self, leg, episode):
        return {"slow": np.exp(-0.01 * np.linalg.norm(leg.qvel)), "early": 1 / (1 + episode.frame)}

    def terminated(self, leg, episode, terms):
        return episode.frame == episode.failure


@pytest.fixture(scope="module")
def plain():
    flyleg_envs.register(ID, Falls, model="published", max_episode_steps=STEPS)
    yield gym.make(ID)
    del gym.registry[ID]


def by_hand(env, action):
    """What a step with `frame_skip` should return."""
    steps = [env.step(action)]
    while len(steps) < SKIP and not any(steps[-1][2:4]):
        steps.append(env.step(action))
    observation, _, terminated, truncated, info = steps[-1]
    terms = {name: sum(x[4][name] for x in steps) / SKIP for name in info if "reward" in name}
    return observation, sum(x[1] for x in steps) / SKIP, terminated, truncated, info | terms


def episode(env, seed):
    env.reset(seed=seed)
    steps = []
    while not (steps and any(steps[-1][2:4])):
        steps.append(by_hand(env, ACTIONS[len(steps)]))
    return steps


def test_one_environment_holds_an_action_and_stops_where_the_episode_ends(plain):
    env, lengths = gym.make(ID, frame_skip=SKIP), set()
    dm = flyleg_envs.suite.load("flyleg", ID, {"frame_skip": SKIP})
    assert dm.control_timestep() == pytest.approx(0.006)
    assert env.metadata["render_fps"] == pytest.approx(plain.metadata["render_fps"] / SKIP)
    for seed in range(12):
        env.reset(seed=seed)
        dm.task.random = seed
        assert (dm.step(ACTIONS[0]) if seed else dm.reset()).first()
        for action, expected in zip(ACTIONS, episode(plain, seed), strict=False):
            observation, *rest, info = env.step(action)
            np.testing.assert_array_equal(observation, expected[0])
            assert rest == pytest.approx(list(expected[1:4])) and info == pytest.approx(expected[4])
            time_step = dm.step(action)
            assert time_step.reward == pytest.approx(expected[1])
            assert time_step.last() == any(expected[2:4])
        np.testing.assert_array_equal(env.unwrapped.data.qpos, plain.unwrapped.data.qpos)
        lengths.add(info["frame"])
    assert {x % SKIP for x in lengths} == {0, 1, 2} and STEPS in lengths


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_each_member_stops_at_its_own_end_and_restarts(plain, mode):
    envs = gym.make_vec(ID, 6, frame_skip=SKIP, autoreset_mode=mode)
    envs.reset(seed=0)
    steps = [copy.deepcopy(envs.step(np.tile(action, (6, 1)))) for action in ACTIONS]
    for member in range(6):
        plain.reset(seed=member)
        over = False
        for action, (*results, info) in zip(ACTIONS, steps, strict=True):
            expected = [plain.reset()[0], 0, 0, 0] if over else list(by_hand(plain, action)[:4])
            over = any(expected[2:])
            if over and mode is AutoresetMode.SAME_STEP:
                np.testing.assert_allclose(info["final_obs"][member], expected[0], atol=1e-5)
                expected[0], over = plain.reset()[0], False
            for found, wanted in zip(results, expected, strict=True):
                np.testing.assert_allclose(found[member], wanted, atol=1e-5)


def test_a_time_limit_counts_actions_on_every_front():
    shared = {"frame_skip": SKIP, "max_episode_steps": 2, "early_termination": False}
    env, envs = gym.make(WALK, **shared), make_sb3_env(WALK, **shared)
    env.reset(seed=0), envs.reset()
    assert [env.step(x)[3] for x in ACTIONS[:2]] == [False, True]
    assert [envs.step(x[None])[2][0] for x in ACTIONS[:2]] == [False, True]


def test_its_gradient_is_that_of_a_repeated_action():
    def gradient(skip):
        envs = flyleg_envs.make_differentiable(WALK, 2, frame_skip=skip)
        action = torch.tensor(ACTIONS[:2], dtype=float, requires_grad=True)
        envs.reset(seed=0, options={"frame": [0, envs.task.steps - 4]})
        rewards = [envs.step(action)[1] * skip for _ in range(6 // skip)]
        torch.stack(rewards)[: 4 if skip == 1 else None, 1].sum().backward(retain_graph=True)
        torch.stack(rewards)[:, 0].sum().backward()
        return action.grad

    expected = gradient(1)
    assert expected.abs().median() > 1e-3
    torch.testing.assert_close(gradient(SKIP), expected)


class Holds:
    def __init__(self, count):
        self.count = count

    def reset(self):
        self.step = 0

    def __call__(self, observation):
        if self.step % self.count == 0:
            self.action = np.abs(np.sin(30 * observation[12:27]))
        self.step += 1
        return self.action


def test_the_score_is_that_of_a_policy_that_holds_its_actions_and_of_the_returns(plain):
    score = flyleg_envs.record(Holds(1), "actions.npz", ID, frame_skip=SKIP, threads=2)
    assert score == evaluate(Holds(SKIP), ID) and 0 < score.failure_rate < 1
    assert score == evaluate("actions.npz") == evaluate("actions.npz", ID)
    env, policy, earned = gym.make(ID, frame_skip=SKIP), Holds(1), 0.0
    for seed in range(20):
        (observation, _), ended = env.reset(seed=seed), []
        policy.reset()
        while not any(ended):
            observation, reward, *ended, _ = env.step(policy(observation))
            earned += reward
    assert score.score == pytest.approx(earned * SKIP / (20 * STEPS))


def test_a_trained_policy_keeps_its_frame_skip_and_its_clock(flyleg):
    settings = ["algo=gradient", "+env.arguments.frame_skip=3", "algo.options.horizon=2"]
    said = flyleg("train", *settings, "steps=192", "checkpoints=1", "report=false", "--json")
    run = json.loads(said)
    assert run["steps"] == 32 * 2 * SKIP
    policy = flyleg_envs.load_policy(run["run"])
    scores = [evaluate(policy, WALK, **x).score for x in ({}, {"frame_skip": 1})]
    assert run["score"] == scores[0] != scores[1]
    learner = build_learner(compose_run(settings))
    learner._network[-2].weight.data *= 30
    policy, observation = learner.export(), learner._mean
    expected = learner._act(observation.expand(3, -1), SKIP * torch.arange(3)).detach()
    np.testing.assert_allclose([policy(observation) for _ in range(3)], expected, atol=1e-4)


def test_what_cannot_hold_an_action_says_so():
    with pytest.raises(ValueError, match="frame_skip"):
        gym.make(WALK, frame_skip=0)
    with pytest.raises(ValueError, match="Leave out frame_skip"):
        flyleg_envs.control.optimize(WALK, frame_skip=2)


def test_a_run_counts_control_steps_and_its_rhythm_keeps_its_frequency():
    rhythm = "+algo.rhythm={frequency:10,bursts:{tibia_flexor:[0.5,0]}}"
    learner = build_learner(compose_run(["+env.arguments.frame_skip=5", rhythm]))
    learner.agent.num_timesteps = 8
    assert learner.steps == 40
    assert learner.export().rates == pytest.approx([2 * np.pi / 10])  # ten actions to a cycle
