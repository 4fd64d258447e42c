"""A user's own MJCF, and edits to an environment's model."""

from pathlib import Path

import gymnasium as gym
import mujoco
import numpy as np
import pytest

from flyleg_envs import perturbations as p
from flyleg_envs import suite
from flyleg_envs.files import asset

WALK = "FlyLegTrack-Walk-v0"
ACTIONS = np.random.default_rng(0).random((15, 15), dtype=np.float32)
XML = asset("models", "published.xml").read_text(encoding="utf-8")
FRONTS = {
    "single": lambda **x: gym.make(WALK, **x),
    "single compiled": lambda **x: gym.make(WALK, engine="compiled", **x),
    "vector": lambda **x: gym.make_vec(WALK, 1, engine="mujoco", **x),
    "vector compiled": lambda **x: gym.make_vec(WALK, 1, **x),
}


def steps(env, actions=ACTIONS):
    return np.array([env.step(x.reshape(env.action_space.shape))[0].ravel() for x in actions])


def episode(env):
    env.reset(seed=0)
    return steps(env)


@pytest.mark.parametrize("front", ["single", "vector"])
@pytest.mark.parametrize(
    ("tag", "feature"),
    [
        ("<general ", 'delay="0.003" nsample="40" '),
        ("<general ", 'delay="0.003" nsample="40" interp="linear" '),
        ('<joint name="tibia_pitch" ', 'springyield="0.02" '),
    ],
)
def test_no_state_outlives_an_episode_and_all_of_it_is_saved(front, tag, feature):
    Path("mine.xml").write_text(XML.replace(tag, tag + feature), encoding="utf-8")
    env = FRONTS[front](model="mine.xml", early_termination=False)
    first = episode(env)
    np.testing.assert_array_equal(episode(env), first)
    state, later = env.unwrapped.get_state(), steps(env, ACTIONS[:4])
    env.reset(seed=1)
    env.unwrapped.set_state(state)
    np.testing.assert_array_equal(steps(env, ACTIONS[:4]), later)

    env.reset(seed=0)
    model, start = mujoco.MjModel.from_xml_path("mine.xml"), env.unwrapped.get_state()
    data = mujoco.MjData(model)
    data.qpos[:], data.qvel[:] = start.qpos[0], start.qvel[0]
    for action in ACTIONS:
        data.ctrl[:] = action
        mujoco.mj_step(model, data, 20)
    np.testing.assert_allclose(first[-1, 12:19], data.qpos, atol=1e-6)
    assert np.abs(first - episode(FRONTS[front](early_termination=False))).max() > 1e-3


@pytest.mark.parametrize("front", FRONTS)
def test_a_state_from_before_contact_forces_were_kept_goes_on(front):
    env = FRONTS[front]().unwrapped
    env.reset(seed=0)
    state, later = env.get_state(), steps(env, ACTIONS[:2])
    del state.physics["contact_force"]
    env.set_state(state)
    np.testing.assert_array_equal(steps(env, ACTIONS[:2]), later)


@pytest.mark.parametrize("front", FRONTS)
@pytest.mark.parametrize("perturbations", [[], [p.Randomize(0.3)]])
def test_an_edit_of_the_model_counts_in_every_later_episode(front, perturbations):
    env = FRONTS[front](perturbations=perturbations)
    before = episode(env)
    env.unwrapped.model.dof_damping[:] = 0.05
    env.unwrapped.model.actuator_gainprm[13, 2] = 0.0
    env.unwrapped.model.actuator_dynprm[:, 2] = 0.2
    changed = {"damping": 0.05, "strength": {"tibia_flexor": 0}, "tausmooth": 0.2}
    expected = episode(FRONTS[front](perturbations=perturbations, **changed))
    assert np.abs(expected - before).max() > 0.01
    for _ in range(2):
        np.testing.assert_allclose(episode(env), expected, atol=1e-6)


@pytest.mark.parametrize("front", FRONTS)
def test_an_edit_counts_from_the_next_step(front):
    env, plain = (FRONTS[x](perturbations=[p.Push(3.0)]) for x in (front, "single"))
    moved = XML.replace(
        '<site name="landmark_tarsus5"', '<site name="landmark_tarsus5" pos="0 0 1"'
    )
    Path("moved.xml").write_text(moved, encoding="utf-8")
    other = FRONTS["single"](perturbations=[p.Push(3.0)], model="moved.xml")
    for each in env, plain, other:
        each.reset(seed=0)
        steps(each, ACTIONS[:3])
    other.unwrapped.set_state(plain.unwrapped.get_state())
    env.unwrapped.model.site("landmark_tarsus5").pos += (
        other.unwrapped.model.site("landmark_tarsus5").pos
        - plain.unwrapped.model.site("landmark_tarsus5").pos
    )
    np.testing.assert_allclose(steps(env, ACTIONS[:3]), steps(other, ACTIONS[:3]), atol=1e-6)


def test_dm_control_keeps_an_edit_under_randomisation():
    dm = suite.load("flyleg", "walk", {"random": 0, "perturbations": [p.Randomize(0.1)]})
    dm.reset()
    dm.physics.model.dof_damping[:] = 0.5
    dm.reset(), dm.reset()
    assert np.ptp(dm.physics.model.dof_damping) > 0.01
    np.testing.assert_allclose(dm.physics.model.dof_damping, 0.5, rtol=0.11)


def test_passive_properties_may_differ_by_joint():
    model = gym.make_vec(WALK, 1, stiffness={"tibia_pitch": 1.0}, damping=np.arange(7) / 10).model
    assert model.jnt_stiffness.tolist() == [0.4] * 6 + [1.0]
    assert model.dof_damping.tolist() == (np.arange(7) / 10).tolist()
