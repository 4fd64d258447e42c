"""The fly's tasks: their commands and rewards, and what the shipped policies do on MuJoCo."""

from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

from flyleg_envs import evaluate, load_policy
from flyleg_envs.motion.library import load_clip
from flyleg_envs.motion.steps import find_steps

WALK, SIX = "FlyWalk-v0", "clean-spotlight-1400"
LEGS = ("lf", "lm", "lh", "rf", "rm", "rh")
TONE = np.zeros(120)


def play(env, policy, seed, **options):
    """The body's path, the claws, their touches, the rewards, and whether it fell."""
    (seen, _), rows, fell, over = env.reset(seed=seed, options=options), [], False, False
    getattr(policy, "reset", lambda: None)()
    data = env.unwrapped.data
    geoms = [env.unwrapped.model.geom(f"{x}_claw").id for x in LEGS]
    while not (fell or over):
        seen, reward, fell, over, _ = env.step(policy(seen))
        touching = np.isin(geoms, data.contact.geom[:, 1])
        rows.append((data.qpos[:7].copy(), data.geom_xpos[geoms], touching, reward))
    return *map(np.array, zip(*rows, strict=True)), fell


def heading(body):
    w, x, y, z = body[:, 3:].T
    return np.unwrap(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))


@pytest.fixture(scope="module")
def env():
    return gym.make(WALK)


def test_a_command_changes_once_unless_it_is_given(env):
    def commands(**options):
        infos = [env.reset(seed=1, options=options)[1], *(env.step(TONE)[4] for _ in range(400))]
        return list(dict.fromkeys((x["speed"], x["turn"]) for x in infos))

    drawn = commands()
    assert len(drawn) == 2 and all(0 <= speed <= 25 and abs(turn) <= 3 for speed, turn in drawn)
    assert commands(speed=15.0, turn=-1.0) == [(15.0, -1.0)]
    assert commands(speed=0) == [(0.0, 0.0)]


@pytest.mark.parametrize("options", [{"speed": -1.0}, {"speed": np.nan}, {"turn": 90.0}])
def test_a_command_out_of_range_is_refused(env, options):
    with pytest.raises(ValueError, match=r"Give one number from .* (mm|rad)/s"):
        env.reset(options=options)


def test_several_speeds_for_one_fly_are_shown_in_the_refusal(env):
    with pytest.raises(ValueError, match=r"The speed is \[1 2]"):
        env.reset(options={"speed": [1, 2]})


@pytest.mark.parametrize(
    ("env_id", "changes", "said"),
    [
        (WALK, {"model": "foreleg"}, 'model="fly"'),
        ("FlyLegTrack-Walk-v0", {"model": "fly", "clip": SIX}, "Tracking needs a limb on a fixed"),
        ("FlyLegReach-v0", {"model": "fly"}, "Reach needs a limb on a fixed"),
        ("FlyTrack-v0", {"clip": f"{SIX}-left"}, "needs a clip of six legs"),
    ],
)
def test_a_task_refuses_the_wrong_kind_of_body_or_clip(env_id, changes, said):
    with pytest.raises(ValueError, match=said):
        gym.make(env_id, **changes)


def test_a_short_clip_is_refused():
    whole = load_clip(SIX)
    short = replace(whole, **{x: getattr(whole, x)[:100] for x in ("time", "qpos")})
    with pytest.raises(ValueError, match=r"has 100 frames of 2 ms\. Give clips of over 208"):
        gym.make("FlyTrack-v0", clip=short)


def test_an_action_of_zero_stands_through_the_pushes_and_earns_most_if_that_is_the_command(env):
    body, _, _, rewards, fell = play(env, lambda _: TONE, 0, speed=0.0)
    assert not fell and np.ptp(body[:, :2], axis=0).max() < 0.3
    assert rewards.mean() > 0.8
    assert play(env, lambda _: TONE, 0, speed=15.0)[3].mean() < 0.02


def test_the_senses_do_not_tell_where_the_fly_is_or_faces(env):
    fly, seen = env.unwrapped, []
    for turn in 0.0, np.pi / 2:  # a quarter turn maps the friction pyramid onto itself
        fly.reset(seed=0, options={"speed": 10.0})
        state = fly.get_state()
        qpos = state.qpos.copy()
        qpos[0, :7] = 5 * turn, -turn, 3, np.cos(turn / 2), 0, 0, np.sin(turn / 2)
        fly.set_state(replace(state, physics=state.physics | {"qpos": qpos}))
        seen.append([fly.step(np.sin(np.arange(120)) / 3)[0] for _ in range(4)][-1])
    assert abs(seen[0][fly.observation_parts["velocity"]][:2]).max() > 1e-3
    np.testing.assert_allclose(*seen, atol=1e-5)


def test_the_shipped_policy_steps_with_every_leg_at_the_commanded_speed(env):
    policy = load_policy("ppo", WALK)
    for seed in 5000, 5001, 5002:
        body, claws, touching, _, fell = play(env, policy, seed, speed=15.0, turn=0.0)
        steps = find_steps(claws, touching, body)
        assert not fell and body[-1, 0] == pytest.approx(15, rel=0.2)
        # MuJoCo's list of contacts flickers in stance, so every rise of 5 µm is counted too.
        raised = claws[..., 2] > 0.03 + 0.005
        for counts in steps.rate, (raised[1:] & ~raised[:-1]).sum(axis=0):
            assert 5 <= counts.min() <= counts.max() <= 20
        assert min(np.median(steps.lift[steps.leg == leg]) for leg in range(6)) > 0.05
        assert steps.ground_share < 0.2


def test_it_turns_and_stands_on_command(env):
    policy = load_policy("ppo", WALK)
    for turn in 2.0, -2.0:
        body, *_ = play(env, policy, 5000, speed=10.0, turn=turn)
        assert heading(body)[-1] == pytest.approx(turn, rel=0.25)
    body, _, touching, _, fell = play(env, policy, 5000, speed=0.0)
    assert not fell and np.linalg.norm(body[-1, :2]) < 0.5 and touching.mean() > 0.9


def test_constant_tone_earns_under_a_quarter_of_what_walking_does(env):
    policies = lambda _: TONE, load_policy("ppo", WALK)
    tone, walking = (sum(play(env, x, seed)[3].sum() for seed in range(8)) for x in policies)
    assert tone < walking / 4


def test_through_neurons_it_walks_at_half_the_speed_or_better():
    neural = "FlyWalk-Neural-v0"
    body, *_, fell = play(gym.make(neural), load_policy("ppo", neural), 5000, speed=15.0)
    assert not fell and np.linalg.norm(body[-1, :2]) > 7.5


def test_unseen_walking_is_followed_within_60_um():
    score = evaluate("ppo", "FlyTrack-v0", seeds=range(10))
    assert score.landmark_error_um < 60 and score.failure_rate == 0
    assert evaluate(lambda _: TONE, "FlyTrack-v0", seeds=[0]).landmark_error_um > 150
