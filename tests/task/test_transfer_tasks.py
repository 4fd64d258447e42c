"""The benchmark's `-v1` tasks: their cues, their failures, and the shift to their test."""

import gymnasium as gym
import mujoco
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs import BENCHMARK, SUITES
from flyleg_envs.motion.library import split_names
from flyleg_envs.scoring.protocol import held_out, play

FOLLOW, REACH, HOLD = SUITES["leg"]


def claw_forces(env):
    """Of a whole episode without excitation, from MuJoCo's Jacobian. Also its observations."""
    env = env.unwrapped
    model, data, jacobian = env.model, env.data, np.zeros((3, 7))
    forces, seen = [], [env.reset(seed=1)[0]]
    for _ in range(env.task.steps):
        mujoco.mj_jacSite(model, data, jacobian, None, model.site("landmark_claw").id)
        seen.append(env.step(env.action_space.low)[0])
        forces.append(np.linalg.lstsq(jacobian.T, data.qfrc_applied)[0])
    parts = {name: np.array(seen)[:-1, at] for name, at in env.observation_parts.items()}
    return np.array(forces), parts


def test_the_suites_are_those_of_the_contract():
    names = ("Follow", "Reach", "Hold")
    assert SUITES["leg"] == tuple(f"FlyLeg{x}-v1" for x in names)
    assert SUITES["neural"] == tuple(f"FlyLeg{x}-Neural-v1" for x in names)
    assert SUITES["leg"] + SUITES["neural"] == BENCHMARK


def test_training_has_one_fly_and_the_test_both():
    train, validation, test = (
        split_names(f"transfer-{x}") for x in ("train", "validation", "test")
    )
    assert all("tethered" in name for name in train + validation)
    assert [sum(fly in name for name in test) for fly in ("tethered", "spotlight")] == [8, 6]
    assert len({*train, *validation, *test}) == 18 + 2 + 14
    assert len(gym.make(FOLLOW).unwrapped.clips) == 18


def test_the_scored_legs_and_loads_lie_outside_those_of_training():
    def drawn(**arguments):
        envs = gym.make_vec(REACH, 64, **arguments)
        envs.reset(seed=0)
        state = envs.get_state()
        forces = np.abs(np.log(state.episodes["factors 0"])).max(axis=1)
        return forces, np.linalg.norm(state.load, axis=1)

    (legs, loads), (test_legs, test_loads) = drawn(), drawn(**held_out(REACH))
    assert legs.max() < np.log(1.3) < np.quantile(test_legs, 0.05)
    assert loads.max() < 3.3 < test_loads.max()
    assert held_out(REACH, "validation") == {"clip": "transfer-validation"}


def test_hold_shows_the_loads_that_then_act():
    forces, seen = claw_forces(gym.make(HOLD, early_termination=False))
    shown = 3.3 * seen["loads"].reshape(-1, 4, 3)
    assert 2.5 < np.linalg.norm(forces, axis=1).max() <= 5
    for column, ahead in enumerate((0, 2, 6, 14)):
        np.testing.assert_allclose(shown[: 150 - ahead, column], forces[ahead:], atol=1e-5)


def test_reach_shows_the_next_target_and_when_it_comes():
    forces, seen = claw_forces(gym.make(REACH, early_termination=False))
    np.testing.assert_allclose(forces, forces[:1].repeat(150, axis=0), atol=1e-9)
    assert forces[0, 2] > 0.9
    targets = seen["target"] + seen["landmarks"][:, -3:]
    changes = 1 + np.flatnonzero(np.linalg.norm(np.diff(targets, axis=0), axis=1) > 1e-4)
    assert len(changes) == 14
    announced = (targets + seen["next"])[changes - 1]
    np.testing.assert_allclose(announced, targets[changes], atol=1e-5)
    waits = np.ceil(20 * seen["countdown"][changes[:, None] - [1, 2, 3], 0])
    assert (waits == [1, 2, 3]).all()
    assert not seen["next"][changes[-1] :].any()


@pytest.mark.parametrize("env_id", [FOLLOW, SUITES["neural"][1]])
def test_a_failure_ends_training_and_scoring_alike_and_earns_nothing_more(env_id):
    env, returns, failures = gym.make(env_id, **held_out(env_id)), [], []
    for seed in range(4):
        env.reset(seed=seed)
        steps = [env.step(env.action_space.low)]
        while not any(steps[-1][2:4]):
            steps.append(env.step(env.action_space.low))
        returns.append(sum(step[1] for step in steps))
        failures.append(steps[-1][2])
    score = flyleg_envs.evaluate("zero", env_id, seeds=range(4))
    assert score.score == pytest.approx(np.mean(returns) / env.spec.max_episode_steps)
    assert score.failure_rate == np.mean(failures) > 0


def test_info_names_the_clip_that_is_followed():
    env = gym.make(FOLLOW, variation=0.3).unwrapped
    for seed in range(5):
        _, info = env.reset(seed=seed)
        np.testing.assert_allclose(env.get_state().mean[0], env.clips[info["clip"]].qpos.mean(0))


def test_the_tolerance_is_the_distance_that_earns_a_half():
    rollout = play("zero", HOLD, seeds=range(2))
    leg, memory = rollout.steps()
    distance = np.linalg.norm(leg.landmarks[:, -1] - memory.target, axis=1)
    expected = (1 - np.mean(leg.act**2, axis=1)) / (1 + (distance / 0.02) ** 2)
    np.testing.assert_allclose(rollout.reward[rollout.played], expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("env_id", "bad", "said"),
    [
        (REACH, {"targets": 1}, "from 2 to 50"),
        (HOLD, {"loads": 2.5}, "from 2 to 50"),
        (HOLD, {"tolerance": 0}, "tolerance"),
        (FOLLOW, {"speeds": (1, 3)}, "lower speeds"),
    ],
)
def test_a_bad_argument_is_refused(env_id, bad, said):
    with pytest.raises(ValueError, match=said):
        gym.make(env_id, **bad)


@pytest.mark.parametrize("env_id", BENCHMARK)
def test_the_shipped_ppo_beats_no_excitation_in_a_plain_loop(env_id):
    def score(policy):
        earned = 0.0
        for seed in range(500, 503):
            observation, _ = env.reset(seed=seed)
            policy.reset()
            over = False
            while not over:
                observation, reward, terminated, truncated, _ = env.step(policy(observation))
                earned += reward
                over = terminated or truncated
        return earned / (3 * env.spec.max_episode_steps)

    env = gym.make(env_id)
    ppo, zero = (score(flyleg_envs.load_policy(name, env_id)) for name in ("ppo", "zero"))
    assert ppo > zero + 0.1
