"""Actions from -1 to 1 act as the levels `((a + 1) / 2) ** 3` do on the same id without a curve."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO

import flyleg_envs
from flyleg_envs import control, evaluate, load_policy, suite
from flyleg_envs import perturbations as p
from flyleg_envs.leaderboard.constant import best_constant
from flyleg_envs.scoring.network import Network
from flyleg_envs.training import make_sb3_env
from flyleg_envs.training.run import train
from tests.scoring.graphs import linear
from tests.task.own_tasks import Pairs

PLAIN, CURVED = "Levels-v0", "Curved-v0"


@pytest.fixture(scope="module", autouse=True)
def ids():
    flyleg_envs.register(PLAIN, "FlyLegTrack-Walk-v0", max_episode_steps=12)
    flyleg_envs.register(CURVED, PLAIN, action_curve=3)
    yield
    del gym.registry[PLAIN], gym.registry[CURVED]


def signed(*shape):
    return np.random.default_rng(0).uniform(-1.3, 1.3, shape)


def levels(actions, exponent=3):
    return ((np.clip(actions, -1, 1) + 1) / 2) ** exponent


def states(env, actions):
    env.reset(seed=0)
    return [env.step(action) and env.unwrapped.get_state().act[0] for action in actions]


@pytest.mark.parametrize(
    "arguments",
    [
        {"actions": Pairs},
        {"actions": "motor_neurons", "model": "physiological"},
        {"actions": "motor_pools", "model": "physiological"},
        {"synergies": np.abs(signed(3, 15))},
        {"perturbations": [p.MotorDelay(0.006)]},
        {"perturbations": [p.Activate("tibia_flexor", 0.4), p.Silence("tibia_extensor", 0.5)]},
    ],
)
def test_it_goes_with_any_stage_and_perturbation(arguments):
    curved, plain = gym.make(PLAIN, action_curve=2.5, **arguments), gym.make(PLAIN, **arguments)
    assert curved.action_space == gym.spaces.Box(-1, 1, plain.action_space.shape)
    actions = signed(8, *plain.action_space.shape)
    np.testing.assert_allclose(states(curved, actions), states(plain, levels(actions, 2.5)), 1e-9)


def test_every_front_has_the_range_and_the_curve():
    action, plain = signed(15), gym.make(PLAIN)
    plain.reset(seed=0)
    expected = plain.step(levels(action))[1]
    dm = suite.load("flyleg", CURVED, {"random": 0})
    dm.reset()
    assert dm.action_spec().minimum == -1 and dm.step(action).reward == pytest.approx(expected)
    envs = flyleg_envs.with_synergies(gym.make_vec(CURVED, 1), np.eye(15))
    envs.reset(seed=0)
    assert (envs.action_space.low == -1).all()
    assert envs.step(action[None])[1][0] == pytest.approx(expected)
    with pytest.raises(ValueError, match="from -1 to 1"):
        envs.step(action[None] * np.nan)


def test_the_gradient_passes_through_it():
    gradients, action = [], signed(1, 15).clip(-0.5, 0.9)
    for env_id, given in (CURVED, action), (PLAIN, levels(action)):
        envs, given = flyleg_envs.make_differentiable(env_id), torch.tensor(given).requires_grad_()
        envs.reset(seed=0)
        envs.step(given)[1].sum().backward()
        gradients.append(given.grad.numpy())
    assert gradients[1].any()
    np.testing.assert_allclose(gradients[0], gradients[1] * 1.5 * levels(action, 2), 1e-8)


def test_noise_is_added_to_the_action_and_clipped_to_its_range():
    env = gym.make(CURVED, perturbations=[p.MotorNoise(0.05)]).unwrapped
    env.reset(seed=0)
    env.step(np.full(15, -0.5))
    noise = 2 * np.cbrt(env.data.ctrl) - 1 + 0.5
    assert 0.025 < noise.std() < 0.08 and abs(noise.mean()) < 0.04


def test_the_last_action_is_observed_as_given_and_is_at_first_the_least():
    env = gym.make(CURVED, senses="proprioceptors", model="physiological")
    part, action = env.unwrapped.observation_parts["last_action"], signed(16)
    assert (env.reset(seed=0)[0][part] == -1).all()
    np.testing.assert_allclose(env.step(action)[0][part], action.clip(-1, 1), 1e-6)


@pytest.mark.parametrize("exponent", [0, 0.5, -3, True, "3", np.nan])
def test_a_bad_exponent_is_refused(exponent):
    with pytest.raises(ValueError, match="an exponent from 1 to 10"):
        gym.make(PLAIN, action_curve=exponent)


@pytest.mark.parametrize("signed_actions", [False, True])
def test_the_adapter_maps_once_and_charges_for_levels(signed_actions):
    curved = make_sb3_env(CURVED, signed_actions=signed_actions, effort_cost=0.5)
    plain, rewards = make_sb3_env(PLAIN, effort_cost=0.5), []
    assert curved.action_space == gym.spaces.Box(-1, 1, (15,))
    for envs, actions in (curved, signed(3, 1, 15)), (plain, levels(signed(3, 1, 15))):
        envs.seed(0)
        envs.reset()
        rewards.append([envs.step(action)[1] for action in actions])
    np.testing.assert_allclose(*rewards, 1e-6)


def test_zero_excites_nothing_and_random_fills_the_range():
    assert evaluate("zero", CURVED) == evaluate("zero", PLAIN)
    assert (load_policy("zero", CURVED)(np.zeros(86)) == -1).all()
    drawn = load_policy("random", CURVED)(np.zeros((100, 86)))
    assert -1 <= drawn.min() < -0.99 and 0.99 < drawn.max() <= 1


def test_every_kind_of_policy_gives_actions_in_the_range():
    action = np.linspace(-0.9, 0.5, 15)
    expected = evaluate(lambda _: levels(action), PLAIN, seeds=[0]).score
    Network.constant(action, 86, env_id=CURVED, action_curve=3).save("network.npz")
    linear("p.onnx", np.zeros((86, 15)), action)
    agent = PPO("MlpPolicy", make_sb3_env(CURVED))
    agent.policy.action_net.weight.data[:] = 0
    agent.policy.action_net.bias.data[:] = torch.tensor(action)
    agent.save("agent.zip")
    for policy in "network.npz", "p.onnx", agent, PPO.load("agent.zip"):
        assert evaluate(policy, CURVED, seeds=[0]).score == pytest.approx(expected, abs=1e-6)
    for env_id, low in (None, -0.9), (CURVED, -0.9), (PLAIN, 0):
        assert load_policy("p.onnx", env_id)(np.zeros(86)).min() == pytest.approx(low)
    assert flyleg_envs.record("network.npz", "actions.npz") == evaluate("actions.npz")
    for policy in "network.npz", "actions.npz", agent, load_policy("zero", CURVED):
        with pytest.raises(ValueError, match="made for action_curve=3"):
            evaluate(policy, PLAIN)


def test_a_policy_without_a_curve_is_refused_on_one():
    PPO("MlpPolicy", make_sb3_env(PLAIN)).save("agent.zip")
    for policy in load_policy("ppo"), load_policy("zero"), PPO.load("agent.zip"):
        with pytest.raises(ValueError, match="made for action_curve=None"):
            evaluate(policy, CURVED)


@pytest.mark.parametrize(
    "algo", [["+algo.signed_actions=false", "algo.options.batch_size=48"], ["algo=gradient"]]
)
def test_a_run_starts_at_its_initial_action(algo):
    small = ["algo.envs=4", "steps=80", "checkpoints=1", "report=false", "precision=double"]
    run = train([f"env.id={CURVED}", *algo, *small, "algo.initial_action=-0.4"])
    first = load_policy(min((run / "checkpoints").glob("*.npz")))
    assert first(gym.make(CURVED).reset(seed=0)[0]).mean() == pytest.approx(-0.4, abs=0.05)
    assert evaluate(run).score > 0


def test_planned_and_constant_actions_are_in_the_range():
    curved, plain = (control.optimize(x, horizon=4, iterations=1) for x in (CURVED, PLAIN))
    assert curved.result.score == pytest.approx(plain.result.score, abs=1e-3)
    assert evaluate(curved.save("plan")["policy"]).score == curved.result.score
    policy, _ = best_constant(CURVED, generations=1)
    assert policy(np.zeros(86)).min() < 0 and evaluate(policy).score > 0
