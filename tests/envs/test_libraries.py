"""Other people's libraries, as they really call an environment."""

import inspect
import pydoc
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

import flyleg_envs
from flyleg_envs import perturbations as p
from flyleg_envs.envs.registry import FRONT_ARGUMENTS
from flyleg_envs.envs.setup import Arguments, parameters
from tests.envs.test_rendering import backend  # noqa: F401

WALK = "FlyLegTrack-Walk-v0"
ARGUMENTS = {
    "perturbations": [p.Push(np.float32(2), (0, 0, 1), end=0.01), p.MotorDelay(0.002)],
    "stiffness": np.linspace(0.2, 0.8, 7),
    "model": Path(flyleg_envs.files.asset("models", "calibrated.xml")),
}


def first_step(env):
    env.reset(seed=0, options={"frame": 0})
    return env.step(env.action_space.high)[0]


def test_torchrl_makes_it_and_collects_a_rollout():
    from torchrl.envs import GymEnv, check_env_specs

    env = GymEnv(WALK)
    check_env_specs(env)
    first, plain = env.reset(), gym.make(WALK).unwrapped
    plain.set_state(env.unwrapped.get_state())
    steps = env.rollout(5, auto_reset=False, tensordict=first)
    rewards = [plain.step(action.numpy())[1] for action in steps["action"]]
    np.testing.assert_allclose(steps["next", "reward"][:, 0], rewards, rtol=1e-6)


@pytest.mark.usefixtures("backend")
def test_skrl_steps_and_renders_a_vector():
    import torch
    from skrl.envs.wrappers.torch import wrap_env

    envs = gym.make_vec(WALK, 2, render_mode="rgb_array", width=84, height=64)
    wrapped = wrap_env(envs, wrapper="gymnasium")
    wrapped.reset()
    assert wrapped.step(torch.zeros(2, 15))[0].shape == (2, 86)
    first, second = wrapped.render()
    assert first.shape == second.shape == (64, 84, 3) and (first != second).any()


@pytest.mark.filterwarnings("ignore:.*is set to None")
def test_minari_recovers_a_perturbed_environment(monkeypatch, tmp_path):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    collector = minari.DataCollector(gym.make(WALK, **ARGUMENTS))
    observation = first_step(collector)
    collector.create_dataset("flyleg/pushed-v0")
    np.testing.assert_array_equal(
        first_step(minari.load_dataset("flyleg/pushed-v0").recover_environment()), observation
    )


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_a_spec_goes_through_json(make):
    env = make(WALK, **ARGUMENTS)
    again = make(EnvSpec.from_json(env.spec.to_json()))
    np.testing.assert_array_equal(first_step(again), first_step(env))
    assert not np.array_equal(first_step(env), first_step(make(WALK)))


def test_a_vector_answers_for_each_member():
    ours, theirs = (
        gym.make_vec("FlyLegTrack-Library-v0", 3, vectorization_mode=x) for x in (None, "sync")
    )
    for envs in ours, theirs:
        envs.reset(seed=0)
        envs.set_attr("note", [1, 1, 1])
    for name in "muscle_names", "note":
        assert ours.get_attr(name) == theirs.get_attr(name)
    assert [x.source for x in ours.call("clip")] == [x.source for x in theirs.call("clip")]
    with pytest.raises(ValueError, match="one value for all"):
        ours.set_attr("note", [1, 2, 3])


def test_dir_and_help_show_the_real_interface():
    assert {"__version__", "biomech", "control", "evaluate", "Task"} <= set(dir(flyleg_envs))
    assert all(hasattr(flyleg_envs, name) for name in dir(flyleg_envs))
    assert "evaluate(policy" in pydoc.render_doc(flyleg_envs, renderer=pydoc.plaintext)
    assert set(Arguments.__annotations__) == set(parameters())
    for front in flyleg_envs.FlyLegEnv, flyleg_envs.FlyLegVectorEnv:
        shown = inspect.signature(front).parameters
        assert (shown["clip"].default, shown["init_noise"].default) == ("walk", 0.02)


def test_a_spec_that_the_release_saved_names_its_task_by_the_earlier_package():
    saved = gym.spec("FlyLegFollow-v0").to_json().replace(".tasks.follow", ".task.benchmark.follow")
    assert "flyleg_envs.task.benchmark.follow:Follow" in saved
    envs = gym.make(gym.envs.registration.EnvSpec.from_json(saved)), gym.make("FlyLegFollow-v0")
    assert np.array_equal(*(env.reset(seed=0)[0] for env in envs))


def test_the_registry_knows_what_the_fronts_take_for_themselves():
    shown = inspect.signature(flyleg_envs.FlyLegVectorEnv).parameters.keys() - parameters().keys()
    assert shown - {"arguments"} == set(FRONT_ARGUMENTS) - {"vectorization_mode"}
