import copy
import pickle
from typing import get_args

import gymnasium as gym
import msgspec
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs import perturbations as p

ID = "FlyLegTrack-Walk-v0"
EACH = [
    p.Silence("tibia_flexor", start=0.01, end=0.03),
    p.Activate(("tibia_extensor", "sternal_adductor"), 0.9, start=0.02),
    p.Push(3.0, end=0.04),
    p.Weakness(0.5),
    p.MotorNoise(0.1),
    p.SensorNoise(0.1),
    p.MotorDelay(0.006),
    p.SensorDelay(0.006),
    p.SlowActivation(),
    p.Randomize(0.5),
]
each = pytest.mark.parametrize("one", EACH, ids=lambda x: type(x).__name__)
ACTIONS = np.random.default_rng(0).uniform(0.1, 0.4, (40, 15)).astype(np.float32)
ACT, TENSION = slice(26, 41), slice(41, 56)


def make(*perturbations, **arguments):
    return gym.make(ID, perturbations=perturbations, early_termination=False, **arguments)


def run(env, actions=ACTIONS, seed=0, frame=0):
    first, _ = env.reset(seed=seed, options={"frame": frame})
    return np.array([first, *(env.step(action)[0] for action in actions)])


def test_every_kind_is_tested():
    assert {type(x) for x in EACH} == set(get_args(p.Perturbation))


@each
def test_nothing_changes_at_zero_strength_and_something_does_above(one):
    plain, idle = make(), make(msgspec.structs.replace(one, strength=0.0))
    assert np.array_equal(run(idle), run(plain))
    assert np.array_equal(idle.reset()[0], plain.reset()[0])  # nor do the starts that follow
    assert abs(run(make(one)) - run(plain)).max() > 0.01


@each
@pytest.mark.parametrize("vector", [False, True])
def test_it_survives_a_saved_state(one, vector):
    def new():
        return gym.make_vec(ID, 2, perturbations=[one]) if vector else make(one)

    def go_on(env, actions):
        seen = [env.step(np.tile(x, (2, 1)) if vector else x)[0] for x in actions[:10]]
        seen.append(env.reset()[0])
        return np.array([*seen, env.step(np.tile(actions[0], (2, 1)) if vector else actions[0])[0]])

    env, other = new(), new()
    env.reset(seed=1, options={"frame": 0})
    other.reset(seed=2)
    for action in ACTIONS[:7]:
        env.step(np.tile(action, (2, 1)) if vector else action)
    other.unwrapped.set_state(pickle.loads(pickle.dumps(env.unwrapped.get_state())))
    twin = copy.deepcopy(env)
    expected = go_on(env, ACTIONS[7:])
    assert np.array_equal(go_on(other, ACTIONS[7:]), expected)
    np.testing.assert_allclose(go_on(twin, ACTIONS[7:]), expected, atol=1e-6)


@pytest.mark.parametrize("engine", ["mujoco", "compiled"])
def test_a_member_of_a_vector_is_perturbed_as_a_single_one_with_its_seed(engine):
    arguments = {"perturbations": EACH, "max_episode_steps": 12, "early_termination": False}
    envs = gym.make_vec(ID, 3, engine=engine, **arguments)
    singles = gym.make_vec(ID, 3, vectorization_mode="sync", **arguments)
    first = [x.reset(seed=5, options={"frame": 0})[0] for x in (envs, singles)]
    np.testing.assert_allclose(*first, atol=1e-6)
    for action in ACTIONS:
        (ours, reward, *_), (theirs, wanted, *_) = (
            x.step(np.tile(action, (3, 1))) for x in (envs, singles)
        )
        np.testing.assert_allclose(ours, theirs, atol=1e-5)
        np.testing.assert_allclose(reward, wanted, atol=1e-7)
    again = envs.reset(options={"reset_mask": np.array([True, False, False])})[0]
    assert np.array_equal(again[1:], ours[1:])


def test_silence_and_activate_act_inside_their_windows():
    actions = ACTIONS.copy()
    actions[5:15, 13], actions[10:, [6, 14]] = 0.0, 0.9
    assert np.array_equal(run(make(*EACH[:2])), run(make(), actions))
    late = run(make(EACH[0]), frame=15)  # the window is on the clip's clock, and is over
    assert np.array_equal(late, run(make(), frame=15))


def test_delays_shift_by_whole_steps():
    late = np.vstack([np.zeros((3, 15), np.float32), ACTIONS[:-3]])
    assert np.array_equal(run(make(p.MotorDelay(0.006))), run(make(), late))
    plain, delayed = (run(make(*x, extra_obs=["phase"])) for x in ([], [p.SensorDelay(0.006)]))
    assert np.array_equal(delayed[:, :86], plain[np.maximum(np.arange(41) - 3, 0), :86])
    assert np.array_equal(delayed[:, 86], plain[:, 86])


def test_noise_has_its_deviation_and_follows_the_seed():
    plain, sensed = run(make()), run(make(p.SensorNoise(0.1)))
    assert np.std(sensed - plain) == pytest.approx(0.1, rel=0.05)
    noisy = make(p.MotorNoise(0.03), init_noise=0.0)
    assert np.std(run(noisy)[1:, ACT] - ACTIONS) == pytest.approx(0.03, rel=0.15)
    assert np.array_equal(run(noisy), run(noisy)) and not np.array_equal(
        run(noisy), run(noisy, seed=1)
    )


def test_the_preview_does_not_give_away_what_is_not_sensed():
    env = make(p.SensorNoise(0.1), preview=True)
    observation = run(env)[20]
    np.testing.assert_allclose(
        observation[86:93] + observation[12:19], env.unwrapped.clip.qpos[21], atol=1e-6
    )


def test_weakness_is_a_lower_strength():
    weak = make(p.Weakness(0.75, "tibia_flexor"))
    assert np.array_equal(run(weak), run(make(strength={"tibia_flexor": 0.25})))


def test_slow_activation_reaches_half_in_a_real_twitchs_time():
    levels = run(make(p.SlowActivation()), np.ones((10, 15)))[:, 26]
    assert np.interp(0.5, levels, 2.0 * np.arange(11)) == pytest.approx(8.5, abs=0.2)


def test_a_push_does_the_work_of_its_force():
    env = make(p.Push(2.0, (0.0, 3.0, 4.0), "tibia", end=0.002))
    before = run(env, [])[0, 12:19].astype(float)
    env.step(ACTIONS[0])
    limb = flyleg_envs.model.limb.load_limb("published")
    slopes = (
        limb.forward_kinematics(before + 1e-6 * np.eye(7)) - limb.forward_kinematics([before])
    ) / 1e-6
    np.testing.assert_allclose(
        env.unwrapped.data.qfrc_applied, slopes[:, 1] @ [0, 1.2, 1.6], atol=1e-5
    )
    env.step(ACTIONS[0])
    assert not env.unwrapped.data.qfrc_applied.any()


def test_parameters_are_drawn_anew_about_their_own_values():
    env, drawn = make(p.Randomize(1.0, ("damping", "force"))), []
    env.reset(seed=0)
    for _ in range(100):
        env.reset()
        drawn.append(env.unwrapped.model.dof_damping / 0.02)
    assert 0.5 <= np.min(drawn) < 0.52 and 1.95 < np.max(drawn) <= 2
    assert abs(np.log(drawn).mean()) < 0.05 and (env.unwrapped.model.jnt_stiffness == 0.4).all()


def test_mappings_are_the_same_and_are_kept_with_recorded_actions(flyleg):
    score = flyleg_envs.record("ppo", "pushed.npz", perturbations=[p.Push(np.float32(3), end=0.1)])
    assert score.score < flyleg_envs.evaluate("ppo").score
    assert f"{score.score:.3f}" in flyleg("evaluate", "pushed.npz")
    mapping = 'perturbations={"type": "push", "strength": 3, "end": 0.1}'
    assert f"{score.score:.3f}" in flyleg("evaluate", "ppo", "--set", mapping)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (p.Silence("biceps"), "Choose from tergopleural"),
        (p.Silence("tibia_flexor", start=100), "act on no step"),
        (p.Weakness(2), "<= 1.0"),
        (p.MotorNoise(float("nan")), "strength"),
        (p.MotorDelay(0.003), "multiple of the step"),
        (p.Push(1, landmark="knee"), "Choose from femur"),
        (p.Randomize(0.1, "mass"), "Choose from force"),
        ({"type": "shake"}, "a type from silence, activate"),
        ({"type": "silence", "muscles": "tibia_flexor", "start": 2, "end": 1}, "end after 2"),
        ("motor_noise", "Give a list"),
    ],
)
def test_bad_ones_are_refused(bad, message):
    with pytest.raises(ValueError, match=message):
        make(bad)


def test_a_state_that_cannot_hold_them_is_refused():
    plain = make()
    plain.reset(seed=0)
    with pytest.raises(ValueError, match="perturbations"):
        make(p.MotorDelay(0.002)).unwrapped.set_state(plain.unwrapped.get_state())
