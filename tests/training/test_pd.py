"""The PD controller and its tuning, and a network that holds its action."""

from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

from flyleg_envs import evaluate, load_policy
from flyleg_envs.scoring.network import Layer, Network
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.run import train


def test_a_tuned_controller_is_saved_and_brings_the_claw_to_its_targets(tmp_path):
    short = ["steps=4000", "algo.envs=1", "checkpoints=1", "report=false"]
    run = train(["env=reach_v1", "algo=pd", f"out={tmp_path}/run", *short])
    assert RunFolder(run).read_summary().steps == 2 * 16 * 150
    policy = load_policy(run)
    slow = evaluate(policy, "FlyLegReach-v1", seeds=range(2), targets=2, load=0.0)
    assert policy.model_access and slow.reward_near > 0.8
    observation = gym.make("FlyLegReach-v1").reset(seed=0)[0]
    np.testing.assert_allclose(policy(observation), policy(np.stack([observation] * 2))[1], 1e-5)
    for name in "gains", "parts", "jacobian", "torques":
        replace(policy, **{name: getattr(policy, name)[1:]}).save(tmp_path / "short.npz")
        with pytest.raises(ValueError, match="is damaged"):
            load_policy(tmp_path / "short.npz")


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        (["env=reach_neural_v1"], "needs a leg's muscles"),
        (["env=walk"], "needs a leg's muscles"),
        (["env=reach_v1", "+algo.memory=[0.2]"], "takes only"),
    ],
)
def test_what_it_cannot_control_is_refused_before_a_folder_is_made(settings, said, tmp_path):
    with pytest.raises(ValueError, match=said):
        train([*settings, "algo=pd", f"out={tmp_path}/run"])
    assert not (tmp_path / "run").exists()


def test_a_held_output_lasts_while_the_rhythm_goes_on(tmp_path):
    layer, rhythm = Layer(np.array([[0.1, 0.0, 0.0]]), np.zeros(1)), np.array([[0.2, 0.0]])
    fields = {"rates": np.ones(1), "rhythm": rhythm, "hold": 3, "action_curve": 3}
    Network((layer,), np.zeros(1), np.ones(1), 10.0, **fields).save(tmp_path / "held.npz")
    policy, steps = load_policy(tmp_path / "held.npz"), np.arange(7.0)
    for _ in range(2):
        policy.reset()
        actions = [policy([x])[0] for x in steps]
        np.testing.assert_allclose(actions, 0.3 * (steps // 3) + 0.2 * np.sin(steps), atol=1e-6)
