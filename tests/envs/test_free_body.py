"""An animal on the ground, in every front."""

import copy
import json
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs import Scene, Start, Task, control, suite
from flyleg_envs import perturbations as p
from flyleg_envs.model.limb import load_limb
from tests.engines import hexapod

ID = "Amble-v0"
PERTURBED = [p.Push(2.0), p.Push(1.0, landmark="lm_tibia"), p.Randomize(0.5, "friction")]


class Amble(Task):
    steps = 12
    scored_episodes = 2

    def start(self, episode):
        qpos, half = self.limb.model.key("default").qpos, episode.random.uniform(-1, 1)
        heading = np.stack([np.cos(half), 0.0, 0.0, np.sin(half)])
        return Start(np.hstack([0.0, 0.0, 1.19, heading, qpos[7:]]), act=0.2)

    def force(self, episode):
        return {"thorax": [0.0, 0.0, -1.0]}

    def reward(self, leg, episode):
        claw = leg.contact_force[self.limb.contacts.index("lf_claw")]
        return {"borne": np.sum(leg.contact_force[:, 2]), "claw": claw[2]}

    def goal(self, leg, episode):
        return {"height": leg.qpos[2], "reach": leg.landmarks[self.limb.landmarks.index("rh_claw")]}

    def scene(self, episode):
        return Scene(ghost=self.limb.model.key("default").qpos)


@pytest.fixture(scope="module", autouse=True)
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("animal") / "hexapod.xml"
    path.write_text(hexapod.xml().replace("<option ", '<option tolerance="0" '), encoding="utf-8")
    flyleg_envs.register(ID, Amble, model=str(path), perturbations=PERTURBED)
    yield path
    del gym.registry[ID]


def actions(steps):
    return hexapod.rhythm()[1][:steps].astype(np.float32)


def test_every_front_gives_the_same_episodes():
    env, envs, dm = gym.make(ID), gym.make_vec(ID, 2), suite.load("flyleg", ID, {"random": 3})
    assert envs.engine == "compiled" and len(envs.joint_names) == 42
    parts, rewards = envs.observation_parts, []
    envs.reset(seed=3)
    for seed in 3, None:
        first, _ = env.reset(seed=seed)
        np.testing.assert_array_equal(np.hstack(list(dm.reset().observation.values())), first)
        assert not first[parts["contact_forces"]].any() and first[parts["height"]] == np.float32(
            1.19
        )
        for action in actions(12):
            seen, reward, *_ = env.step(action)
            batch, of_dm = envs.step([action, action]), dm.step(action)
            np.testing.assert_allclose(batch[0][0], seen, atol=1e-5)
            np.testing.assert_allclose(np.hstack(list(of_dm.observation.values())), seen, atol=1e-6)
            assert [batch[1][0], of_dm.reward] == pytest.approx([reward] * 2, abs=1e-6)
            rewards.append(reward)
        restarted = envs.step([action, action])[0]
        assert not restarted[:, parts["contact_forces"]].any()
    assert np.mean(rewards) > 3
    np.testing.assert_allclose(seen[parts["base_pose"]], env.unwrapped.data.qpos[:7], atol=1e-6)
    np.testing.assert_allclose(seen[parts["reach"]], env.unwrapped.data.geom("rh_claw").xpos, 1e-6)


def test_a_state_and_a_copy_go_on_alike():
    env = gym.make(ID).unwrapped
    env.reset(seed=0)
    for action in actions(5):
        env.step(action)
    state, twins = env.get_state(), [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    assert state.qpos.shape == (1, 49) and state.contact_force.any()
    expected = env.step(action)[0]
    env.set_state(state)
    for own in env, *twins:
        np.testing.assert_array_equal(own.step(action)[0], expected)


def test_a_push_acts_on_the_base_and_all_contacts_share_a_friction_factor():
    env = gym.make(ID, perturbations=[p.Push(2.0, (0, 1, 0)), PERTURBED[2]]).unwrapped
    env.reset(seed=0)
    env.step(actions(1)[0])
    np.testing.assert_allclose(env.data.qfrc_applied, [0, 2, -1] + [0] * 45, atol=1e-12)
    factor = env.model.geom("lf_claw").friction[0]
    assert factor != 1 and env.model.geom("floor").friction[0] == pytest.approx(0.01 * factor)


def test_passive_properties_leave_the_base_alone(model):
    limb = load_limb(model, damping=0.5, stiffness={"lf_coxa_yaw": 3.0})
    assert limb.model.dof_damping.tolist() == [0] * 6 + [0.5] * 42
    assert limb.model.jnt_stiffness[:3].tolist() == [0, 3, 0.9]


def test_it_is_scored_drawn_and_filmed(flyleg):
    found = json.loads(flyleg("evaluate", "zero", "--env", ID, "--report", "out", "--json"))
    assert found["reward_borne"] > 1
    for name in "tracking.png", "tracking.mp4", "gait.png":
        assert Path("out", name).stat().st_size > 10_000


@pytest.mark.parametrize(
    "tool",
    [
        lambda model: gym.make("FlyLegTrack-Walk-v0", model=model),
        lambda model: gym.make("FlyLegReach-v0", model=model),
        lambda model: flyleg_envs.activity.estimate_activity("walk", model=model),
        flyleg_envs.check,
    ],
)
def test_what_needs_a_fixed_base_says_so(model, tool):
    with pytest.raises(ValueError, match="needs a limb on a fixed base"):
        tool(model)


def test_a_free_body_of_ones_own_can_be_stimulated(model):
    run = control.simulate(model, {"lf_muscle_0": 0.5}, duration=0.05, settle=0.2)
    assert run.act[-1, 0] == pytest.approx(0.5, abs=0.05) and run.qpos.shape[1] == 49
