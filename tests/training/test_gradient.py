import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch

import flyleg_envs
from flyleg_envs import leaderboard
from flyleg_envs.scoring.sb3_policy import Sb3Policy
from flyleg_envs.training.config import RunConfig, compose_run, read_settings
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.learners.gradient import GradientLearner
from flyleg_envs.training.loop import load_state
from flyleg_envs.training.run import resume, train
from tests.training.learning import build_learner

QUICK = ["algo=gradient", "report=false", "checkpoints=2"]


def test_it_learns_and_enters_the_leaderboard_with_access_to_the_model():
    folder = RunFolder(train([*QUICK, "env=library", "steps=32000"]))
    curve = folder.read_curve()
    assert curve[0]["score"] < 0.3 and curve[-1]["score"] > 0.55
    assert len(flyleg_envs.load_policy(folder.path).rates) == 0
    leaderboard.add("mine", [folder.path], board="board")
    assert json.loads(Path("board/entries/mine/entry.json").read_text())["model_access"]
    assert leaderboard.verify(board="board") == {"mine": []}


def test_a_saved_policy_with_a_clock_acts_as_the_learner_does():
    folder = RunFolder(train([*QUICK, "steps=3200"]))
    learner = GradientLearner(read_settings(folder.config, RunConfig))
    load_state(folder.state, learner)
    policy = flyleg_envs.load_policy(folder.checkpoint(3200))
    observation, _ = gym.make("FlyLegTrack-Walk-v0").reset(seed=0)
    policy.reset(40)
    actions = np.array([policy(observation) for _ in range(3)])
    expected = learner._act(torch.tensor(observation).expand(3, -1), torch.arange(40, 43))
    np.testing.assert_allclose(actions, expected.detach(), atol=1e-5)
    policy.reset([40, 41, 42])
    np.testing.assert_allclose(policy(np.tile(observation, (3, 1))), actions, atol=1e-6)
    assert np.abs(actions[0] - actions[2]).max() > 1e-4


@pytest.mark.parametrize("algo", ["gradient_neural", "ppo_neural", "tape"])
def test_a_saved_policy_remembers_or_is_blind_as_its_learner(algo):
    config = compose_run(
        ["env=hold_neural", f"algo={algo}", "algo.envs=32", "algo.initial_action=0"]
    )
    learner = build_learner(config)
    observations = np.random.default_rng(0).random((6, 32, 99), dtype=np.float32)
    if algo == "ppo_neural":
        learner.agent.policy.action_net.weight.data *= 30
        remembering, stream = learner.agent.env.venv, iter(observations)
        remembering.venv.reset = lambda: next(stream)
        remembering.venv.step_wait = lambda: (next(stream), 0, np.zeros(32, bool), [])
        inputs = [remembering.reset(), *(remembering.step_wait()[0] for _ in range(5))]
        expected = [Sb3Policy(learner.agent)(x) for x in inputs]
    else:
        steps = enumerate(torch.as_tensor(observations))
        inputs = (
            (learner._inputs(x, torch.full((32,), not k)), torch.full((32,), k)) for k, x in steps
        )
        expected = [learner._act(*x).detach().numpy() for x in inputs]
    learner.export().save("policy.npz")
    policy = flyleg_envs.load_policy("policy.npz")
    np.testing.assert_allclose([policy(x) for x in observations], expected, atol=1e-4)
    policy.reset()
    changed = observations[[1, 1, 2, 3, 4, 5]]  # in the first step alone
    difference = np.abs([policy(x) for x in changed][3] - expected[3]).max()
    assert (difference > 1e-3) == (algo != "tape")


def test_a_stopped_run_resumes(monkeypatch):
    descend = GradientLearner._descend

    def stops_late(self, loss):
        if self.steps > 4000:
            raise MemoryError
        descend(self, loss)

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(GradientLearner, "_descend", stops_late)
        train([*QUICK, "steps=6400", "out=run"])
    kept = RunFolder("run").read_curve()
    curve = RunFolder(resume("run")).read_curve()
    assert curve[1:2] == kept[1:] and [row["steps"] for row in curve] == [0, 3200, 6400]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("algo.options.horizon=0", "horizon"),
        ("+algo.options.clock=true", "Keep one"),
        ("+algo.options.gamma=0.9", "It takes horizon"),
        ("+algo.normalize_rewards=false", "no effect"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_is_written(flyleg, override, message):
    assert message in flyleg("train", *QUICK, override, fails=True)
    assert not Path("runs").exists()
