"""What PPO has for the fly: weights that left and right share, held actions, and a rhythm."""

from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
import torch
from torch import nn

from flyleg_envs import SUITES, load_policy
from flyleg_envs.task.senses import REVERSED_IN_MIRROR
from flyleg_envs.training.adapter import make_sb3_env
from flyleg_envs.training.config import compose_run
from flyleg_envs.training.learners.mirror import reflection, tie_sides
from flyleg_envs.training.learners.sb3_learner import Sb3Learner
from flyleg_envs.training.learners.wrappers import Holding

SMALL = "algo.envs=2", "++algo.critic_sees_clip=false", "algo.options.batch_size=24"
RHYTHM = "{frequency:50,opposed:['*extensor'],bursts:{tibia_*:[0.4,0.25]}}"


def mirrored(values, names):
    return values[..., reflection(names)] * [-1 if x in REVERSED_IN_MIRROR else 1 for x in names]


@pytest.mark.parametrize("env_id", ["FlyWalk-v0", "FlyWalk-Neural-v0"])
def test_the_mirror_of_an_observation_is_what_the_mirrored_fly_observes(env_id):
    env, seen = gym.make(env_id, push=0.0, variation=0.0).unwrapped, []
    actions = np.random.default_rng(0).normal(0, 0.3, (10, 120))
    for turn, played in (1.0, actions), (-1.0, mirrored(actions, env.action_names)):
        env.reset(seed=0, options={"speed": 10.0, "turn": turn})
        state = env.get_state()  # in the air, since MuJoCo's contacts are not quite symmetric
        state.physics["qpos"][:] = env.model.key_qpos[0] + 5 * np.eye(49)[2]
        env.set_state(state)
        seen.append([env.step(x)[0] for x in played][-1])
    assert abs(seen[0] - seen[1]).max() > 0.1
    np.testing.assert_allclose(mirrored(seen[0], env.observation_names), seen[1], atol=1e-4)


def test_a_tied_actor_answers_a_mirror_image_with_the_mirrored_action_even_after_learning():
    observed = ["a[lf_x]", "up_y", "height[0]", "a[rf_x]", "lh_cell", "rh_cell"]
    actions = ["lf_a", "lh_a", "rf_a", "rh_a"]
    torch.manual_seed(0)
    actor = nn.Sequential(nn.Linear(6, 8), nn.SiLU(), nn.Linear(8, 8), nn.SiLU(), nn.Linear(8, 4))
    tie_sides(actor, observed, actions)
    x = torch.randn(5, 6)
    actor(x)[:, 0].sum().backward()
    torch.optim.SGD(actor.parameters(), lr=0.1).step()
    answer, other = (
        actor(y).detach() for y in (x, x[:, [3, 1, 2, 0, 5, 4]] * torch.tensor([1, -1, 1, 1, 1, 1]))
    )
    assert (answer - other).abs().max() > 1e-3
    torch.testing.assert_close(answer[:, [2, 3, 0, 1]], other)


def test_a_single_leg_has_no_mirror():
    with pytest.raises(ValueError, match=r"algo\.mirror=false"):
        Sb3Learner(compose_run(["env=reach", "algo=ppo_fly", "algo.envs=256"]))


@pytest.mark.parametrize("name", ["joint_angles[0]", "heading[0]", "velocity_y[0]"])
def test_a_value_whose_mirror_image_is_unknown_is_refused(name):
    """Both sides would otherwise take it for their own, and could only ever act alike."""
    with pytest.raises(ValueError, match=r"is not known\. Add algo\.mirror=false"):
        tie_sides([nn.Linear(2, 2)], ["up_y", name], ["lf_a", "rf_a"])


def small(*overrides):
    return Sb3Learner(compose_run([*SMALL, *overrides]))


def test_the_actors_inputs_go_to_the_device_of_its_weights_and_are_not_saved():
    networks = small("++algo.critic_sees_clip=true").agent.policy.mlp_extractor.to("meta")
    assert [x.device.type for x in networks.buffers()] == ["meta"]
    assert networks.state_dict().keys() == dict(networks.named_parameters()).keys()


def test_the_curve_gets_the_reward_itself_and_not_its_power():
    def first_rewards(power):
        seen = []
        loop = SimpleNamespace(between_updates=lambda: 0.0, goes_on=lambda x, _: seen.append(x))
        small("++algo.hold=2", f"++algo.reward_power={power}").learn(loop)
        return seen[0]

    plain = first_rewards(1.0)
    assert (abs(plain**0.5 - plain) > 0.01).all()
    np.testing.assert_allclose(first_rewards(0.5), plain, rtol=1e-5)


@pytest.mark.parametrize("curve", ["null", 3])
def test_a_saved_policy_sends_what_the_agent_and_its_rhythm_did(curve, monkeypatch):
    changes = f"++env.arguments={{action_curve:{curve},max_episode_steps:7}}"
    learner = small(changes, f"++algo.rhythm={RHYTHM}")
    agent, envs, sent = learner.agent, learner.agent.env, []
    agent.policy.action_net.weight.data.normal_(0, 0.2, generator=torch.Generator().manual_seed(0))
    inner, envs.training = envs.unwrapped.envs, False
    step = inner.step
    monkeypatch.setattr(inner, "step", lambda x: step(sent.append(x) or x))
    learner.export().save("policy.npz")
    policy, seen, steps = load_policy("policy.npz"), envs.reset(), np.zeros(2)
    flexor, extensor = (inner.action_names.index(f"tibia_{x}") for x in ("flexor", "extensor"))
    for _ in range(10):
        if not steps.all():
            policy.reset(steps)
        answer, own = policy(envs.get_original_obs()), agent.predict(seen, deterministic=True)[0]
        seen, _, done, _ = envs.step(own)
        np.testing.assert_allclose(answer, sent[-1].clip(inner.curve.low, 1), atol=1e-5)
        added = (sent[-1] if curve == 3 else 2 * sent[-1] - 1) - own
        wave = 0.4 * np.cos(2 * np.pi * (50 * 0.002 * steps - 0.25))
        np.testing.assert_allclose(added[:, [flexor, extensor]].T, [wave, -wave], atol=1e-6)
        steps = np.where(done, 0, steps + 1)
    assert steps.max() < 7 and abs(own).max() == 1


@pytest.mark.parametrize(
    ("override", "said"),
    [
        ("++algo.rhythm=" + RHYTHM.replace("'*extensor'", "'wing*'"), "'wing.', which matches no"),
        ("++algo.rhythm=" + RHYTHM.replace("50", "0"), "frequency"),
        ("++algo.hold=0", "hold"),
    ],
)
def test_a_wrong_rhythm_or_hold_is_refused(override, said):
    with pytest.raises(ValueError, match=said):
        small(override)


def test_a_held_action_earns_the_mean_reward_of_its_own_episode():
    plain, inner = (make_sb3_env(num_envs=2, max_episode_steps=4) for _ in range(2))
    held, action = Holding(inner, 3, 0.5), np.full((2, 15), 0.1)
    for envs in plain, held:
        envs.seed(0)
        envs.reset()
    steps = [plain.step(action) for _ in range(6)]
    first, second = held.step(action), held.step(action)
    np.testing.assert_allclose(first[1], np.mean([x[1] for x in steps[:3]], 0) ** 0.5, rtol=1e-6)
    np.testing.assert_allclose(second[1], (steps[3][1] / 3) ** 0.5, rtol=1e-6)
    assert not first[2].any() and second[2].all()
    np.testing.assert_array_equal(second[0], steps[5][0])
    last = second[3][1]["terminal_observation"]
    np.testing.assert_array_equal(last, steps[3][3][1]["terminal_observation"])


@pytest.mark.parametrize(
    ("name", "env_id"),
    [*zip(("fly_walk", "fly_track", "fly_walk_neural"), SUITES["fly"], strict=True)],
)
def test_each_of_the_flys_configs_brings_its_ppo_and_exports_it_exactly(name, env_id):
    config = compose_run([f"env={name}", "precision=double", *SMALL])  # an engine that others use
    assert config.env.id == env_id and config.algo.mirror
    Sb3Learner.check(config)
