import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from flyleg_envs import load_policy
from flyleg_envs import perturbations as p
from flyleg_envs.envs.registry import IDS
from flyleg_envs.scoring.policies import shipped_ids

WALK = "FlyLegTrack-Walk-v0"
ENGINES = ("mujoco", "compiled")


def assert_same(ours, theirs, tolerance=0.0):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            # After a reset a term of the reward is 0, and our mask says that it does not count.
            expected = theirs[key[1:]] > 0 if key.startswith("_reward_") else theirs[key]
            assert_same(ours[key], expected, tolerance)
    elif isinstance(theirs, tuple | list) or getattr(theirs, "dtype", None) == np.dtype(object):
        for a, b in zip(ours, theirs, strict=True):
            assert_same(a, b, tolerance)
    elif theirs is None:
        assert ours is None
    else:
        assert ours.dtype == theirs.dtype
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)


def actions(steps, size):
    return np.random.default_rng(0).random((steps, size, 15), dtype=np.float32) ** 2


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("mode", AutoresetMode)
def test_it_equals_gymnasiums_own_vector_of_single_environments(engine, mode):
    shared = {"id": WALK, "num_envs": 3, "max_episode_steps": 40}
    ours = gym.make_vec(**shared, engine=engine, autoreset_mode=mode)
    theirs = gym.make_vec(
        **shared, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}
    )
    assert ours.metadata["autoreset_mode"] is mode
    tolerance, endings = 1e-6 * (engine == "compiled"), np.zeros(2)
    assert_same(ours.reset(seed=5), theirs.reset(seed=5), tolerance)
    for action in actions(250, 3):
        result = ours.step(action)
        assert_same(result, theirs.step(action), tolerance)
        endings += np.sum(result[2:4], axis=1)
        if mode is AutoresetMode.DISABLED and (done := result[2] | result[3]).any():
            with pytest.raises(gym.error.ResetNeeded):
                ours.step(action)
            assert_same(*(x.reset(options={"reset_mask": done}) for x in (ours, theirs)), tolerance)
    assert endings.all()


@pytest.mark.parametrize("env_id", IDS)
def test_the_engines_agree_over_a_whole_clip(env_id):
    both = [gym.make_vec(env_id, 3, engine=x, early_termination=False) for x in ENGINES]
    assert_same(*(envs.reset(seed=0, options={"frame": 0}) for envs in both), 1e-6)
    for action in actions(len(both[0].clip) - 1, 3):
        results = [envs.step(action) for envs in both]
        assert_same(*results, 1e-6)
        angles = [envs.get_state().qpos for envs in both]
        np.testing.assert_allclose(*angles, rtol=0, atol=1e-8)
    assert results[0][3].all()


@pytest.mark.parametrize("env_id", IDS)
def test_extreme_actions_keep_observations_in_bounds(env_id):
    envs, rng = gym.make_vec(env_id, 64, early_termination=False), np.random.default_rng(0)
    envs.reset(seed=0, options={"frame": 0})
    action = np.vstack([np.ones(15), np.eye(15), rng.random((48, 15)) < 0.5])
    for step in range(250):
        flip = step % (1 + np.arange(32)) == 0
        action[32:][flip] = 1 - action[32:][flip]
        observation, reward, *_ = envs.step(action * 2e9 - 1e9)
        assert observation in envs.observation_space
        assert ((reward >= 0) & (reward <= 1)).all()


@pytest.mark.parametrize("engine", ENGINES)
def test_copies_and_states_go_on_identically(engine):
    envs = gym.make_vec(WALK, 4, engine=engine, max_episode_steps=6)
    envs.reset(seed=0)
    for action in actions(6, 4):  # so that every member is waiting to be reset
        envs.step(action)
    state, twins = envs.get_state(), [copy.deepcopy(envs), pickle.loads(pickle.dumps(envs))]
    expected = [envs.step(action) for action in actions(20, 4)]
    envs.set_state(state)
    for twin in (*twins, envs):
        assert_same([twin.step(action) for action in actions(20, 4)], expected)


def test_members_start_apart_and_results_are_not_overwritten():
    envs = gym.make_vec(WALK, 32)
    observation, info = envs.reset()
    assert len(np.unique(observation, axis=0)) == 32 and len(set(info["frame"])) > 16
    first = envs.step(actions(1, 32)[0])
    kept = copy.deepcopy(first)
    envs.step(actions(1, 32)[0])
    assert_same(first, kept)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_member_that_diverges_ends_alone_and_the_others_go_on(engine, mode):
    envs, sound = (gym.make_vec(WALK, 3, engine=engine, autoreset_mode=mode) for _ in range(2))
    envs.reset(seed=0), sound.reset(seed=0)
    state = envs.get_state()
    state.qvel[1, 0] = 1e12
    envs.set_state(state)
    with pytest.warns(RuntimeWarning, match="diverged"):
        observation, reward, terminated, _, info = envs.step(actions(1, 3)[0])
    assert info["diverged"].tolist() == terminated.tolist() == [False, True, False]
    assert reward[1] == 0 and observation in envs.observation_space
    sound.step(actions(1, 3)[0])
    if mode is AutoresetMode.DISABLED:
        envs.reset(options={"reset_mask": terminated})
    for action in actions(5, 3):
        (observation, reward, *_, info), (expected, *_) = envs.step(action), sound.step(action)
        assert_same(observation[::2], expected[::2])
    assert reward[1] > 0 and "diverged" not in info


@pytest.mark.parametrize("env_id", [x for x in shipped_ids() if x in IDS])
def test_a_shipped_policy_scores_alike_in_single_precision(env_id):
    policy, test = (
        load_policy("ppo", env_id),
        {"clip": "library-test"} if "Library" in env_id else {},
    )
    scores = []
    for precision in "single", "double":
        envs = gym.make_vec(env_id, 20, precision=precision, early_termination=False, **test)
        options = {"frame": 0, "clip": np.arange(20) % len(envs.clips)}
        observation, rewards = envs.reset(seed=0, options=options)[0], []
        for _ in range(len(envs.clip) - 1):
            observation, reward, *_ = envs.step(policy(observation))
            rewards.append(reward)
        scores.append(np.mean(rewards))
    assert 0 < abs(scores[0] - scores[1]) < 0.003


def test_results_do_not_depend_on_threads():
    shaken = [p.Push(2.0), p.Randomize(0.3), p.SensorNoise(0.01)]
    both = [gym.make_vec(WALK, 1100, threads=n, perturbations=shaken) for n in (1, 3)]
    assert_same(*(envs.reset(seed=0) for envs in both))
    for action in actions(30, 1100):
        assert_same(*(envs.step(action) for envs in both))


def test_one_bad_action_stops_the_whole_step():
    envs, action = gym.make_vec(WALK, 2), actions(1, 2)[0]
    with pytest.raises(gym.error.ResetNeeded):
        envs.step(action)
    before = envs.reset(seed=0)[0]
    action[1, 13] = np.nan
    with pytest.raises(ValueError, match="tibia_flexor is NaN"):
        envs.step(action)
    assert_same(envs.reset(options={"reset_mask": np.zeros(2, dtype=bool)})[0], before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"engine": "gpu"}, "Choose from auto, mujoco, compiled"),
        ({"precision": "half"}, "Choose from double, single"),
        ({"precision": "single", "engine": "mujoco"}, "MuJoCo runs in double"),
        ({"device": "tpu"}, "Choose from cpu, cuda"),
        ({"threads": 0}, "threads is 0"),
        ({"num_envs": 0}, "at least 1"),
        ({"autoreset_mode": "later"}, "Choose from NextStep"),
        ({"render_mode": "human"}, "Choose from rgb_array"),
    ],
)
def test_bad_vector_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        gym.make_vec(WALK, **arguments)
