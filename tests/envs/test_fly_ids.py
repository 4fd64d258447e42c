"""The fly's ids in every front, on short episodes, since each environment takes seconds to make."""

import copy
import json

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from flyleg_envs import SUITES, control, evaluate, leaderboard, suite
from flyleg_envs import perturbations as p
from flyleg_envs.envs.registry import OWN_IDS, suite_name
from flyleg_envs.model.limb import load_limb
from flyleg_envs.scoring.inputs import made_on
from flyleg_envs.scoring.network import Network

WALK, STEPS = "FlyWalk-v0", 12
SHORT = {"max_episode_steps": STEPS}


def test_every_id_has_a_dm_control_name_of_its_own_and_is_listed(flyleg):
    assert len({suite_name(env_id) for env_id in OWN_IDS}) == len(OWN_IDS)
    said = json.loads(flyleg("list", "--json"))
    assert "clean-spotlight-1400" in said["clips of six legs"]
    listed = {x["id"]: x for x in said["environments"]}
    assert listed[WALK]["dm_control"] == "fly_walk" and set(SUITES["fly"]) <= set(listed)


@pytest.mark.parametrize("env_id", SUITES["fly"])
def test_the_fronts_and_engines_give_the_same_episodes(env_id):
    env, envs = gym.make(env_id, **SHORT), gym.make_vec(env_id, 2, **SHORT)
    dm = suite.load("flyleg", suite_name(env_id), {"random": 4} | SHORT)
    assert envs.engine == "compiled" and (env.action_space.low == -1).all()
    assert env.unwrapped.task.counts_failures and gym.spec(env_id).max_episode_steps
    check_env(env.unwrapped, skip_render_check=True)
    actions = np.random.default_rng(0).normal(0, 0.2, (STEPS, *env.action_space.shape))
    seen, _ = env.reset(seed=4)
    np.testing.assert_allclose(envs.reset(seed=3)[0][1], seen, atol=1e-6)
    dm.reset()
    state = env.unwrapped.get_state()
    for action in actions:
        seen, reward, _, truncated, _ = env.step(action)
        batch, of_dm = envs.step([action, action]), dm.step(action)
        np.testing.assert_allclose(batch[0][1], seen, atol=1e-4)
        np.testing.assert_allclose(np.hstack(list(of_dm.observation.values())), seen, atol=1e-6)
        assert 0 < reward <= 1
        assert [batch[1][1], of_dm.reward] == pytest.approx([reward] * 2, abs=1e-5)
    assert truncated and batch[3].all() and of_dm.last()
    env.unwrapped.set_state(state)
    np.testing.assert_array_equal([env.unwrapped.step(x)[0] for x in actions][-1], seen)


def test_perturbations_take_prefixed_names_and_levels():
    silenced, raised, weak = "lf_tibia_flexor", "rh_tibia_extensor", "lm_tibia_flexor"
    changes = [p.Silence(silenced), p.Activate(raised, 0.5), p.MotorDelay(0.002)]
    changes += [p.Push(2.0, (0, 1, 0)), p.SensorDelay(0.004), p.SensorNoise(0.01)]
    env = gym.make(WALK, perturbations=changes, strength={weak: 0.0}, push=0.0).unwrapped
    env.reset(seed=0)
    for level in 0.0, 0.125:  # the first action arrives in the second step
        env.step(np.zeros(120))
        expected = dict.fromkeys(env.muscle_names, level) | {silenced: 0.0, raised: 0.5}
        np.testing.assert_allclose(env.data.ctrl, list(expected.values()), atol=1e-12)
    np.testing.assert_allclose(env.data.qfrc_applied[:3], [0, 2, 0], atol=1e-12)
    assert env.model.actuator(weak).gainprm[2] == 0
    twin = copy.deepcopy(env)
    np.testing.assert_array_equal(twin.step(np.zeros(120))[0], env.step(np.zeros(120))[0])


def test_a_fly_with_no_excitation_falls_and_earns_nothing_after():
    env, earned, terminated = gym.make(WALK), [], False
    env.reset(seed=0)
    while not terminated:
        _, reward, terminated, truncated, _ = env.step(np.full(120, -1.0))
        earned.append(reward)
        assert not truncated
    score = evaluate("zero", WALK, seeds=[0])
    assert score.failure_rate == 1
    assert score.score == pytest.approx(sum(earned) / env.spec.max_episode_steps)


def test_a_policy_is_lesioned_and_entered():
    (observed,) = gym.make(WALK).observation_space.shape
    Network.constant(np.zeros(120), observed, **made_on(WALK, SHORT)).save("tone.npz")
    found = control.lesion("tone.npz", only="rm_trochanter_extensor", seeds=[0, 1])
    assert found["score"] > 0 and found["muscles"]["rm_trochanter_extensor"]["score_lost"] != 0
    facts = {"method": "tone", "steps": 0, "seconds": 0, "command": "none"}
    folder = leaderboard.add("tone", ["tone.npz"], episodes=2, board="board", **facts)
    result = json.loads((folder / "entry.json").read_text())["seeds"][0]["result"]
    assert result["score"] == pytest.approx(found["score"], abs=1e-4)
    assert result["failure_rate"] == 0


def test_an_ablation_varies_the_hinges_alone(flyleg):
    said = flyleg("ablate", f"env.id={WALK}", "stiffness=[2x]", "--show", "--json")
    assert str((2 * load_limb("fly").model.jnt_stiffness[1:]).tolist()) in json.dumps(
        json.loads(said)
    )
