"""What holds for every registered id, ours and a user's, on every front and engine.

The fly's are too slow to make so often, and have `test_fly_ids.py`. Two stand for the benchmark's
`-v0` ids, whose tasks the `-v1` ids extend.
"""

import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_for_sb3

from flyleg_envs import BENCHMARK, evaluate, suite
from flyleg_envs.envs.registry import BENCHMARK_V0, IDS
from tests.task import own_tasks

LEG_IDS = [*IDS, *BENCHMARK, BENCHMARK_V0[0], BENCHMARK_V0[-1]]
pytestmark = pytest.mark.parametrize("env_id", [*LEG_IDS, *own_tasks.IDS])


def actions(env, steps):
    shape = (steps, *env.action_space.shape)
    return env.unwrapped.curve.actions(np.random.default_rng(0).random(shape, np.float32) ** 2)


def trajectory(env, seed, steps=260):
    """Observations, rewards and endings, with each reset as a step of its own."""
    rows, over = [(env.reset(seed=seed)[0], 0.0, False, False)], False
    for action in actions(env, steps):
        rows.append((env.reset()[0], 0.0, False, False) if over else env.step(action)[:4])
        over = any(rows[-1][2:])
    return [np.array(column) for column in zip(*rows, strict=True)]


def test_the_checkers_pass(env_id):
    env = gym.make(env_id)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*symmetric and normalized")
        check_env(env.unwrapped, skip_render_check=True)
        check_for_sb3(env)
    at_reset, after_step = env.reset(seed=0)[1], env.step(actions(env, 1)[0])[-1]
    # Recorders such as Minari's stack the two.
    assert {k: type(x) for k, x in at_reset.items()} == {k: type(x) for k, x in after_step.items()}


def test_the_fronts_and_engines_give_the_same_episodes(env_id):
    env = gym.make(env_id)
    expected = trajectory(env, seed=4)
    observations, rewards, terminated, truncated = expected
    assert (terminated | truncated).any() and 0 <= rewards.min() < rewards.max() <= 1
    varies = np.ptp(observations, axis=0) > 0
    for name, part in env.unwrapped.observation_parts.items():
        if name != "campaniform":  # these answer to an outside load, which not every task has
            # Some of these cells answer only near a joint's limits.
            assert varies[part].mean() >= (0.5 if name in ("claw", "hair_plates") else 1), name

    envs = gym.make_vec(env_id, 2, engine="compiled")
    assert envs.reset()[1].keys() == envs.step(actions(env, 2))[-1].keys()
    rows = [(envs.reset(seed=3)[0], *np.zeros((3, 2)))]
    rows += [envs.step(np.tile(action, (2, 1)))[:4] for action in actions(env, 260)]
    assert not np.array_equal(*rows[0][0])
    assert not np.shares_memory(rows[-1][0], rows[-2][0])
    for column, wanted in zip(zip(*rows, strict=True), expected, strict=True):
        np.testing.assert_allclose(np.array(column)[:, 1], wanted, rtol=1e-6, atol=1e-6)

    dm = suite.load("flyleg", env_id, {"random": 4})
    steps = [dm.reset(), *map(dm.step, actions(env, 260))]
    assert list(steps[0].observation) == list(env.unwrapped.observation_parts)
    flat = [np.concatenate(list(step.observation.values())) for step in steps]
    np.testing.assert_array_equal(flat, observations)
    assert [step.reward or 0.0 for step in steps] == rewards.tolist()
    assert [step.last() for step in steps] == (terminated | truncated).tolist()
    assert [step.discount == 0 for step in steps] == terminated.tolist()


def test_a_saved_state_and_a_copy_go_on_identically(env_id):
    def go_on(env):
        seen = [env.step(action)[0] for action in actions(env, 12)]
        return np.array([*seen, env.reset()[0], env.step(actions(env, 1)[0])[0]])

    env = gym.make(env_id, early_termination=False)
    trajectory(env, seed=1, steps=5)
    state, twin = pickle.dumps(env.unwrapped.get_state()), copy.deepcopy(env)
    expected = go_on(env)
    np.testing.assert_array_equal(go_on(twin), expected)
    env.unwrapped.set_state(pickle.loads(state))
    np.testing.assert_array_equal(go_on(env), expected)


def test_it_has_a_score_for_each_term(env_id):
    env = gym.make(env_id)
    env.reset(seed=0)
    terms = [name for name in env.step(env.action_space.low)[4] if name.startswith("reward_")]
    score = evaluate("zero", env_id, seeds=[0])
    assert terms and all(0 < getattr(score, name) <= 1 for name in ("score", *terms))
