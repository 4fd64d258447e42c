"""The benchmark's `-v0` tasks, against plain MuJoCo and the clips."""

import gymnasium as gym
import mujoco
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs.envs.registry import BENCHMARK_V0
from flyleg_envs.motion.library import load_clips
from flyleg_envs.perturbations import SensorDelay
from flyleg_envs.scoring.protocol import play, scored_setup

FOLLOW, REACH, HOLD = BENCHMARK_V0[:3]
SPLITS = ("validation", "test")


@pytest.mark.parametrize("env_id", [FOLLOW, REACH, BENCHMARK_V0[-1]])
def test_an_episode_has_its_stated_length_and_a_leg_of_its_own(env_id):
    env = gym.make(env_id, early_termination=False, perturbations=[SensorDelay(0.002)])
    forces = []
    for seed in range(2):
        env.reset(seed=seed)
        forces.append(env.unwrapped.model.actuator_gainprm[:, 2].copy())
    assert 0 < np.abs(np.log(forces[0] / forces[1])).min() < 2 * np.log(1.3)
    steps = env.spec.max_episode_steps
    assert env.unwrapped.task.steps == steps
    ends = [env.step(env.action_space.low)[3] for _ in range(steps)]
    assert ends == [False] * (steps - 1) + [True]


@pytest.mark.parametrize("env_id", [FOLLOW, REACH, HOLD])
def test_it_trains_and_scores_on_other_stretches(env_id):
    tasks = gym.make(env_id).unwrapped.task, *(scored_setup(env_id, x).task for x in SPLITS)
    for task, split in zip(tasks, ("train", *SPLITS), strict=True):
        assert [x.source for x in task.clips] == [x.source for x in load_clips(f"clean-{split}")]


@pytest.mark.parametrize(("env_id", "most"), [(FOLLOW, 1.0), (HOLD, 3.3)])
def test_the_tasks_force_acts_on_the_claw(env_id, most):
    env = gym.make(env_id, early_termination=False).unwrapped
    env.reset(seed=1)
    model, data, jacobian, forces = env.model, env.data, np.zeros((3, 7)), []
    for _ in range(env.task.steps):
        mujoco.mj_jacSite(model, data, jacobian, None, model.site("landmark_tarsus5").id)
        env.step(np.zeros(16))
        force, residual, *_ = np.linalg.lstsq(jacobian.T, data.qfrc_applied)
        assert residual < 1e-20
        forces.append(force)
    sizes = np.linalg.norm(forces, axis=1)
    assert sizes.min() < 1e-9 and 0.1 * most < sizes.max() <= most + 1e-9
    if env_id == FOLLOW:
        assert np.count_nonzero(sizes > 0.5) == 30
    else:
        assert np.min(np.array(forces)[:, 2]) > -1e-3


def test_follow_shows_and_rewards_a_warped_recording():
    rollout = play("zero", FOLLOW, "auto", seeds=range(8))
    task, memory = rollout.task, rollout.memory
    assert np.ptp(memory.speed[:, 0]) > 0.1 and np.ptp(memory.size[:, 0]) > 0.1
    for k in range(8):
        rows = memory.first_row[k, 0] + memory.speed[k, 0] * np.arange(2, task.steps + 1)
        clip = task.qpos[int(rows[0]) // 250 * 250 :][:250]
        angles = np.transpose([np.interp(rows % 250, np.arange(250), x) for x in clip.T])
        angles = clip.mean(axis=0) + memory.size[k, 0] * (angles - clip.mean(axis=0))
        wanted = task.limb.forward_kinematics(angles.clip(*task.limb.model.jnt_range.T))
        distance = np.linalg.norm(rollout.leg.landmarks[k, 1:] - wanted, axis=-1).mean(axis=-1)
        np.testing.assert_allclose(rollout.reward[k, 1:], 0.04 / (0.04 + distance**2), atol=1e-6)


def test_reach_has_four_targets_and_charges_for_passing_one():
    rollout = play("random", REACH, "auto", seeds=range(8))
    targets, ways = rollout.memory.target[:, :-1], rollout.memory.way[:, :-1]
    assert [len(np.unique(x, axis=0)) for x in targets] == [4] * 8
    beyond = np.sum((rollout.leg.landmarks[:, 1:, -1] - targets) * ways, axis=-1) > 0
    assert 0.05 < beyond.mean() < 0.95
    assert ((rollout.terms["reward_no_overshoot"][:, 1:] < 1) == beyond).all()


def test_stiffening_every_muscle_does_not_pay():
    rigid = flyleg_envs.evaluate(lambda observation: np.ones(16), HOLD, seeds=range(2))
    assert rigid.reward_ease < 0.3
    assert rigid.score < flyleg_envs.evaluate("zero", HOLD, seeds=range(2)).score


def test_only_privileged_senses_show_the_drawn_leg_and_the_load():
    env = gym.make(HOLD, senses="privileged", early_termination=False).unwrapped
    nominal = gym.make(HOLD, variation=0.0).unwrapped.model.actuator_gainprm[:, 2]
    env.reset(seed=0)
    observation = [env.step(np.zeros(16))[0] for _ in range(100)][-1]
    seen = {name: observation[at] for name, at in env.observation_parts.items()}
    factors = env.model.actuator_gainprm[:, 2] / nominal
    np.testing.assert_allclose(seen["leg_factors"][:16], factors, rtol=1e-6)
    np.testing.assert_allclose(seen["outside_torques"], env.data.qfrc_applied, atol=1e-6)
    assert set(seen) - set(gym.make(HOLD).unwrapped.observation_parts) == {
        "leg_factors",
        "outside_torques",
    }
