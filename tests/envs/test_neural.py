"""Motor neurons and proprioceptors together, on every front and engine."""

import gymnasium as gym
import numpy as np
import pytest
import torch

import flyleg_envs
from flyleg_envs.control import optimize
from flyleg_envs.envs.pool_actions import with_pools
from flyleg_envs.perturbations import Activate, Push, Silence
from flyleg_envs.scoring.network import Layer, Network
from flyleg_envs.training import make_sb3_env

WALK = "FlyLegTrack-Walk-v0"
NEURAL = {"model": "physiological", "actions": "motor_neurons", "senses": "proprioceptors"}
NEURAL |= {"perturbations": [Push(0.5, (1, 0, 0))], "early_termination": False}
ACTIONS = np.random.default_rng(0).random((16, 49), dtype=np.float32) ** 4


@pytest.fixture(scope="module")
def expected():
    env = gym.make(WALK, **NEURAL)
    return np.array([env.reset(seed=0)[0], *(env.step(x)[0] for x in ACTIONS)])


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-5), ("single", 2e-3)])
def test_the_compiled_engine_gives_mujocos_episode_and_keeps_its_state(
    expected, precision, tolerance
):
    envs, other = (gym.make_vec(WALK, 1, precision=precision, **NEURAL) for _ in range(2))
    seen = [envs.reset(seed=0)[0], *(envs.step(x[None])[0] for x in ACTIONS[:8])]
    other.set_state(envs.get_state())
    seen += [other.step(x[None])[0] for x in ACTIONS[8:]]
    seen += [other.reset(seed=0)[0], *(other.step(x[None])[0] for x in ACTIONS)]
    assert envs.engine == "compiled"
    np.testing.assert_allclose(np.vstack(seen), np.tile(expected, (2, 1)), atol=tolerance)


def test_dm_control_and_stable_baselines_give_it_too(expected):
    dm = flyleg_envs.suite.load("flyleg", "walk", {"random": 0, **NEURAL})
    steps = [dm.reset(), *(dm.step(x) for x in ACTIONS)]
    seen = [np.hstack(list(x.observation.values())) for x in steps]
    np.testing.assert_allclose(seen, expected, atol=1e-5)
    with dm.physics.reset_context():  # a look at a changed state keeps the last action
        dm.physics.data.qpos[:] = 0.3
    assert np.array_equal(dm.task.get_observation(dm.physics)["last_action"], ACTIONS[-1])
    sb3 = make_sb3_env(WALK, **NEURAL)
    sb3.seed(0)
    seen = [sb3.reset(), *(sb3.step(x[None])[0] for x in ACTIONS)]
    np.testing.assert_allclose(np.vstack(seen), expected, atol=1e-5)


def test_the_stage_of_pools_is_the_wrapper_on_every_front():
    changes = [Silence("tibia_flexor_1"), Activate("tibia_extensor_fast", 0.3, start=0.01)]
    shared = {"model": "physiological", "perturbations": changes, "early_termination": False}
    pools, drives = shared | {"actions": "motor_pools"}, ACTIONS[:, :16]
    env = with_pools(gym.make(WALK, actions="motor_neurons", **shared))
    expected = [env.reset(seed=0)[0], *(env.step(x)[0] for x in drives)]
    dm = flyleg_envs.suite.load("flyleg", "walk", {"random": 0, **pools})
    steps = [dm.reset(), *(dm.step(x) for x in drives)]
    seen = [np.hstack(list(x.observation.values())) for x in steps]
    np.testing.assert_allclose(seen, expected, atol=1e-4)
    assert dm.action_names == env.action_names
    sb3 = make_sb3_env(WALK, **pools)
    sb3.seed(0)
    seen = [sb3.reset(), *(sb3.step(x[None])[0] for x in drives)]
    np.testing.assert_allclose(np.vstack(seen), expected, atol=1e-4)
    for other, said in (dm, "motor_pools"), (sb3, "motor_pools"), (env, "already changed"):
        with pytest.raises(ValueError, match=said):
            with_pools(other)
    with pytest.raises(ValueError, match='Give actions="muscles"'):
        optimize(WALK, model="physiological", actions="motor_pools")


def test_a_policy_file_is_scored_with_its_own_arguments():
    layer = Layer(np.random.default_rng(0).normal(0, 0.05, (49, 96)), np.full(49, -0.9))
    arguments = {name: NEURAL[name] for name in ("model", "actions", "senses")}
    policy = Network((layer,), np.zeros(96), np.ones(96), 10.0, env_id=WALK, arguments=arguments)
    policy.save("policy.npz")
    env = gym.make(WALK, early_termination=False, **arguments)
    observation, rewards, ended = env.reset(seed=3, options={"frame": 0})[0], [], False
    while not ended:
        observation, reward, _, ended, _ = env.step(policy(observation))
        rewards.append(reward)
    assert flyleg_envs.evaluate("policy.npz", seeds=[3]).score == pytest.approx(np.mean(rewards))


def test_gradients_by_rate_and_by_drive_are_the_finite_differences():
    neurons = flyleg_envs.make_differentiable(WALK, 1, **NEURAL)
    weights = torch.randn(47, generator=torch.Generator().manual_seed(0), dtype=torch.float64)

    def loss(envs, action):
        """Of the cells, and not of the last action, whose gradient would hide a dead one."""
        envs.reset(seed=0)
        results = [envs.step(action) for _ in range(12)]
        return sum(x[1].sum() for x in results) + results[-1][0][0, :47].double() @ weights

    def gradient(envs, action):
        return torch.autograd.grad(loss(envs, action.requires_grad_()), action)[0]

    pools = flyleg_envs.make_differentiable(WALK, 1, **NEURAL | {"actions": "motor_pools"})
    for envs in neurons, with_pools(neurons), pools:
        zero = torch.zeros(envs.action_space.shape, dtype=torch.float64)
        at_rest, nearby = gradient(envs, zero.clone()), gradient(envs, zero + 0.002)
        assert (at_rest != 0).all() and (at_rest - nearby).norm() < 0.2 * nearby.norm()
        for seed in range(3):
            change = torch.from_numpy(np.random.default_rng(seed).uniform(0, 1e-3, zero.shape))
            difference = (loss(envs, 0.2 + change) - loss(envs, 0.2 - change)).item() / 2
            slope = (gradient(envs, zero + 0.2) * change).sum().item()
            assert slope == pytest.approx(difference, rel=0.01)
