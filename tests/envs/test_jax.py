"""The JAX front, against the vector environment and the torch front."""

import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import gymnasium as gym
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch

from flyleg_envs import make_differentiable, make_jax
from tests.task import own_tasks

# A task, an action stage and senses with memories, under delays, noise and drawn parameters.
OWN, REACH = own_tasks.IDS[2], "FlyLegReach-v1"
HELD = {"frame_skip": 3, "privileged_info": True}
assert_same = partial(jax.tree.map, np.testing.assert_array_equal)


@pytest.fixture
def x64():
    with jax.enable_x64():
        yield


@cache
def reach():
    return make_jax(REACH, 3)


@cache
def own():
    with jax.enable_x64():
        return make_jax(OWN, 3, **HELD)


def drawn(env, steps):
    shape = steps, *env.action_space.shape
    return np.random.default_rng(0).uniform(env.curve.low, 1, shape).astype(np.float32)


@partial(jax.jit, static_argnums=0)
def rollout(env, state, actions):
    return jax.lax.scan(lambda state, action: (env.step(state, action),) * 2, state, actions)[1]


def row(tree, index):
    return jax.tree.map(lambda x: np.asarray(x)[index], tree)


def assert_info(ours, theirs):
    """Wherever the vector environment's masks say that a value counts."""
    for name in [x for x in theirs if x[0] != "_" and x != "final_info"]:
        for member in np.flatnonzero(theirs[f"_{name}"]):
            found = ours[name][member]
            np.testing.assert_array_equal(found, found.dtype.type(theirs[name][member]), name)
    if "final_info" in theirs:
        assert_info(ours | ours["final_info"], theirs["final_info"])


@pytest.mark.parametrize(
    ("env_id", "arguments", "options"),
    [(REACH, {}, None), (OWN, HELD, {"offset": np.linspace(0, 0.1, 9).reshape(3, 3)})],
)
def test_a_scan_has_the_vector_environments_numbers(env_id, arguments, options):
    env, precision = (own(), "double") if env_id == OWN else (reach(), "single")
    envs = gym.make_vec(env_id, 3, precision=precision, autoreset_mode="SameStep", **arguments)
    with jax.enable_x64(precision == "double"):
        first, actions = env.reset(2**32, options), drawn(env, 60)
        first, states = jax.device_get((first, rollout(env, first, actions)))
    observation, info = envs.reset(seed=2**32, options=options)
    assert_same(first.observation, observation)
    assert_info(first.info, info)
    assert states.reward.dtype == {"single": np.float32, "double": np.float64}[precision]
    for step, action in enumerate(actions):
        ours = row(states, step)
        observation, reward, terminated, truncated, info = envs.step(action)
        assert_same(
            ours[:4], (observation, reward.astype(ours.reward.dtype), terminated, truncated)
        )
        assert_info(ours.info, info)
    assert (states.terminated | states.truncated).any()


def test_no_result_depends_on_an_earlier_call(x64):
    env = own()
    actions, step = drawn(env, 16), jax.jit(env.step)
    firsts = [env.reset(seed) for seed in range(4)]
    lasts = [row(rollout(env, first, actions), -1) for first in firsts]
    assert_same(env.reset(0), firsts[0])

    def last(state, step):
        with jax.enable_x64():
            for action in actions:
                state = step(state, action)
            return state

    with ThreadPoolExecutor(4) as pool:
        assert_same(list(pool.map(last, firsts, [step, env.step] * 2)), lasts)
    states = firsts
    for action in actions:
        states = [step(state, action) for state in states]
    assert_same(states, lasts)

    def mixed(*pair):
        return jax.tree.map(lambda a, b: np.concatenate([a[:1], b[1:]]), *jax.device_get(pair))

    assert_same(last(mixed(*firsts[:2]), step), mixed(*lasts[:2]))


def test_keys_of_both_kinds_give_independent_episodes_under_jit_and_vmap():
    env = reach()
    keys, action = jnp.stack([jax.random.key(0), jax.random.key(1)]), drawn(env, 1)[0]
    both = jax.jit(jax.vmap(lambda key: env.step(env.reset(key), action)))(keys)
    alone = env.step(env.reset(jax.random.PRNGKey(1)), action)
    assert_same(row(both, 1), alone)
    assert len(np.unique(both.reward)) == 6


def test_options_and_seeds_may_be_traced_and_a_gpus_callback_gives_the_same(x64, monkeypatch):
    env, options = own(), {"offset": np.full((3, 3), 0.05)}

    def stepped(seed, options):
        return env.step(env.reset(seed, options), np.ones((3, 3)))

    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    assert_same(jax.jit(stepped)(4, options), stepped(4, options))


def test_the_gradient_by_a_policys_weights_and_the_first_pose_is_torchs(x64):
    env, envs = own(), make_differentiable(OWN, 3, autoreset_mode="SameStep", **HELD)
    weights = np.random.default_rng(0).normal(0, 0.1, (len(env.observation_names), 3))
    first = env.reset(0)

    def earned(weights, qpos):
        def step(state, _):
            state = env.step(state, jax.nn.sigmoid(state.observation @ weights - 1))
            info = state.info
            return state, state.reward + info["reward_near"] + 0.1 * info["final_obs"].sum(1)

        state = first._replace(leg=first.leg | {"qpos": qpos})
        return jax.lax.scan(jax.checkpoint(step), state, length=18)[1].sum()

    total, gradients = jax.jit(jax.value_and_grad(earned, (0, 1)))(weights, first.leg["qpos"])

    weights, qpos = (
        torch.tensor(np.array(x)).requires_grad_() for x in (weights, first.leg["qpos"])
    )
    observation, expected = envs.reset(seed=0)[0], 0.0
    envs._call(lambda: (observation.numpy(),), {"qpos": qpos})  # `set_leg` would sense again
    for _ in range(18):
        action = torch.sigmoid(observation.double() @ weights - 1)
        observation, reward, _, _, info = envs.step(action)
        near = info["reward_near"] + info.get("final_info", {}).get("reward_near", 0.0)
        expected += (reward + near + 0.1 * info.get("final_obs", observation).sum(1)).sum()
    expected.backward()
    assert total == pytest.approx(expected.item(), 1e-6)
    for ours, theirs in zip(gradients, (weights.grad, qpos.grad), strict=True):
        assert np.linalg.norm(ours - theirs.numpy()) < 1e-6 * np.linalg.norm(theirs)


def test_a_member_that_diverges_has_no_gradient_but_a_bad_loss_shows(x64):
    env = own()
    first, action = env.reset(0), np.full((3, 3), 0.3)
    first = first._replace(leg=first.leg | {"qvel": np.full((3, 7), [[0], [1e14], [0]], float)})
    state = env.step(first, action)
    assert state.info["diverged"].tolist() == [False, True, False]
    gradient = jax.grad(lambda action, scale: scale * env.step(first, action).reward.sum())
    assert np.abs(np.sign(gradient(action, 1.0))).tolist() == [[1] * 3, [0] * 3, [1] * 3]
    assert np.isnan(gradient(action, np.nan)).all()


def test_bad_input_is_refused():
    env = reach()
    state, action = env.reset(0), drawn(env, 1)[0]
    for message, call in {
        r"shape \(20,\). Give numbers of shape \(3, 20\)": lambda: jax.jit(env.step)(
            state, action[0]
        ),
        "NaN or infinite": lambda: env.step(state, action * np.nan),
        "does not fit": lambda: env.step(row(state, slice(2)), action),
        "reset option 'speed'": lambda: env.reset(0, {"speed": 1.0}),
        "one key": lambda: env.reset(jax.random.split(jax.random.key(0), 3)),
        "its own": lambda: env.reset(jax.random.split(jax.random.PRNGKey(0), 3)),
        "non-negative": lambda: env.reset(-1),
        "jax_enable_x64": lambda: make_jax(REACH, precision="double"),
        "engine for JAX": lambda: make_jax(REACH, engine="mujoco"),
        "SameStep": lambda: make_jax(REACH, autoreset_mode="NextStep"),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises((ValueError, jax.errors.JaxRuntimeError), match="NaN or infinite"):
        jax.block_until_ready(jax.jit(env.step)(state, action * np.nan))
    named = dict(zip(env.action_names[::-1], action.T[::-1], strict=True))
    assert_same(env.step(state, named), env.step(state, action))


def test_a_pickled_environment_steps_a_state_whose_leg_was_set_from_numpy():
    env = reach()
    state, action = env.reset(0), drawn(env, 1)[0]
    leg = {name: np.array(x, float) for name, x in state.leg.items()}
    copied, edited = pickle.loads(pickle.dumps((env, state._replace(leg=leg))))
    assert_same(copied.step(edited, action), env.step(state, action))


def test_a_missing_extra_says_how_to_add_it(monkeypatch):
    monkeypatch.delitem(sys.modules, "flyleg_envs.envs.jax_env", raising=False)
    monkeypatch.setitem(sys.modules, "jax", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[jax\]"'):
        make_jax(REACH)


def test_bench_gives_the_ratio_to_make_vec(flyleg):
    small = "--envs", 2, "--threads", 1, "--seconds", 0.01, "--json"
    (row,) = json.loads(flyleg("bench", "--jax", REACH, *small))["timings"]
    assert (row["front"], row["envs"], row["ratio"] > 0) == ("make_jax", 2, True)
    assert "Give no baseline" in flyleg("bench", "--jax", REACH, "--model", "fly", fails=True)
