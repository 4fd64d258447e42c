import gymnasium as gym
import mujoco
import numpy as np
import pytest

from flyleg_envs import Clip, load_clip, suite
from flyleg_envs.engines import make_engine
from flyleg_envs.envs.setup import load_setup
from flyleg_envs.task.episodes import Episodes
from tests import released

WALK = "FlyLegTrack-Walk-v0"


def stepped(steps=7, **arguments):
    env = gym.make(WALK, **arguments).unwrapped
    env.reset(seed=3, options={"frame": 40})
    for action in np.random.default_rng(0).random((steps, 15), dtype=np.float32):
        result = env.step(action)
    return env, result


@pytest.mark.parametrize("clip", ["walk", "groom"])
@pytest.mark.parametrize("engine", ["mujoco", "compiled"])
def test_a_leg_on_the_reference_earns_one(clip, engine):
    setup = load_setup(clip=clip)
    wanted = setup.task.clip
    steps = len(wanted) - 1
    episodes = Episodes(setup, make_engine(setup.limb.model, steps, engine))
    episodes.start(options={"frame": np.arange(steps)})
    episodes.engine.qpos[:], episodes.engine.qvel[:] = wanted.qpos[1:], wanted.qvel[1:]
    episodes.engine.forward()
    episodes.arriving(0, steps)
    np.testing.assert_allclose(episodes.outcome.reward, 1.0, rtol=0, atol=1e-12)


@pytest.mark.parametrize("scale", [100, 1])
def test_the_reward_is_its_formula_at_the_frame_arrived_at(scale):
    env, (observation, reward, _, _, info) = stepped(velocity_scale=scale)
    clip = env.clip
    velocity = (clip.qpos[48] - clip.qpos[46]) / 0.004
    distances = np.linalg.norm(observation[:12].reshape(4, 3) - clip.landmarks[47], axis=1)
    expected = {
        "reward_xpos": np.exp(-5 * distances.mean()),
        "reward_qpos": np.exp(-5 * np.linalg.norm(env.data.qpos - clip.qpos[47])),
        "reward_qvel": np.exp(-3 * np.linalg.norm(env.data.qvel - velocity) / scale),
    }
    assert info == pytest.approx(expected | {"frame": 47}, rel=1e-5, abs=0)
    assert reward == pytest.approx(np.mean(list(expected.values())), rel=1e-6)


def test_the_observation_is_the_released_model_at_one_instant(reference_data):
    env, (observation, *_) = stepped()
    model = released.without_contacts(reference_data)
    data = mujoco.MjData(model)
    data.qpos[:7], data.qvel[:7], data.act[:] = env.data.qpos, env.data.qvel, env.data.act
    mujoco.mj_forward(model, data)
    (shortest, longest, peak, *_, top_speed), (low, high) = (
        model.actuator_gainprm[:, :7].T,
        model.actuator_lengthrange.T,
    )
    optimal = (high - low) / (longest - shortest)
    expected = [
        np.ravel(released.landmarks(data)),
        data.qpos[:7],
        data.qvel[:7] * 0.01,
        data.act,
        -data.actuator_force / peak,
        shortest + (data.actuator_length - low) / optimal,
        data.actuator_velocity / (optimal * top_speed),
    ]
    np.testing.assert_allclose(observation, np.concatenate(expected), rtol=1e-6, atol=1e-7)


def test_extra_observations_follow_the_86():
    _, (plain, *_) = stepped()
    env, (observation, *_) = stepped(extra_obs=("reference", "phase"))
    clip = env.clip
    expected = [plain, [47 / 224], clip.landmarks[48].ravel(), clip.qpos[48], clip.qvel[48] / 100]
    np.testing.assert_allclose(observation, np.concatenate(expected), rtol=1e-6)
    assert stepped(extra_obs="phase")[0].observation_space.shape == (87,)


def test_strength_scales_active_force_alone():
    def tensions(act, **arguments):
        dm = suite.load("flyleg", "walk", {"random": 3, **arguments})
        dm.reset()
        dm.physics.data.qpos[:], dm.physics.data.act[:] = dm.task.clip.qpos[0], act
        return dm.task.get_observation(dm.physics)["tensions"]

    passive, full = tensions(0), tensions(1)
    factors = np.ones(15)
    factors[[7, 14]] = 0.5, 0
    assert passive[14] > 0 and full[7] > passive[7]
    np.testing.assert_allclose(
        tensions(1, strength={"trochanter_flexor_b": 0.5, "tibia_extensor": 0}),
        passive + factors * (full - passive),
        rtol=1e-6,
    )


def test_starts_cover_the_allowed_frames_with_the_stated_noise():
    envs = gym.make_vec(WALK, 4000)
    observation, info = envs.reset(seed=0)
    frames, clip = info["frame"], envs.clip
    assert set(frames) == set(range(205))
    noise = observation[:, 12:19] - clip.qpos[frames]
    assert noise.std() == pytest.approx(0.02, rel=0.03) and abs(noise.mean()) < 5e-4
    np.testing.assert_allclose(observation[:, 19:26], clip.qvel[frames] / 100, rtol=1e-6)
    assert not observation[:, 26:41].any()


@pytest.mark.parametrize("early", [True, False])
def test_an_episode_ends_when_lost_or_at_the_last_frame(early):
    env = gym.make("FlyLegTrack-Walk-Armature-v0", early_termination=early)
    env.reset(seed=0, options={"frame": 0})
    lost = []
    for frame in range(1, 225):
        _, _, terminated, truncated, info = env.step(np.eye(15, dtype=np.float32)[5])
        lost.append((info["reward_xpos"] + info["reward_qpos"]) / 2 < 0.015)
        assert (terminated, truncated) == (early and lost[-1], frame == 224)
    assert any(lost) and not all(lost)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(np.zeros(15))


@pytest.mark.parametrize("fps", [100, 330, 2000])
def test_a_clip_at_any_frame_rate_is_tracked_at_500_hz(tmp_path, fps):
    def angles(time):
        return load_clip("groom").qpos[0] + 0.1 * np.sin(2 * np.pi * 5 * time)[:, None]

    time = np.arange(int(0.3 * fps) + 1) / fps
    header = ",".join(["time", *load_clip("walk").joints])
    table = np.column_stack([time + 12, angles(time)])
    np.savetxt(tmp_path / "mine.csv", table, delimiter=",", header=header, comments="")
    clip = gym.make(WALK, clip=tmp_path / "mine.csv").unwrapped.clip
    np.testing.assert_allclose(clip.time, np.arange(151) * 0.002, atol=1e-12)
    np.testing.assert_allclose(clip.qpos, angles(clip.time), atol=1e-4)


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dampening": 1}, "keyword argument 'dampening'. Choose from model, .*clip.*render_mode"),
        ({"strength": {"biceps": 1}}, "Unknown muscle 'biceps'. Choose from tergopleural"),
        ({"strength": {"tibia_flexor": -1}}, "not negative"),
        ({"strength": 2}, "dict from muscle name"),
        ({"clip": "fly"}, "Unknown clip 'fly'.*walk"),
        ({"clip": Clip([0, 0.01], np.zeros((2, 7)))}, "at least 0.04 s"),
        ({"model": "bee"}, "Unknown model 'bee'.*published"),
        ({"extra_obs": ["time"]}, "Choose from phase, reference"),
        ({"damping": float("nan")}, "damping is nan"),
        ({"velocity_scale": 0}, "velocity_scale is 0"),
        ({"init_noise": "0.1"}, "init_noise is '0.1'"),
        ({"early_termination": "no"}, "True or False"),
    ],
)
def test_a_bad_argument_is_refused_with_the_choices(make, arguments, message):
    with pytest.raises(ValueError, match=message):
        make(WALK, **arguments)
