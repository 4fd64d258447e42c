"""The gradient learner on a GPU if there is one, and always on its stand-in."""

import json
import signal
from pathlib import Path

import numpy as np
import pytest
import torch

from flyleg_envs.training.config import compose_run
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.learners.gradient import GradientLearner
from flyleg_envs.training.run import train
from tests.engines.test_gpu import device  # noqa: F401
from tests.training.learning import signal_after_a_checkpoint

# ruff: noqa: F811
QUICK = ["algo=gradient", "algo.envs=4", "algo.options.horizon=5", "+algo.memory=[0.2]"]
QUICK += ["+algo.from_start=0.5", "+env.arguments.max_episode_steps=7", "precision=double"]
QUICK += ["steps=80", "checkpoints=2", "report=false"]
WAITS = {"cpu", "numpy", "item", "tolist", "nonzero", "__bool__", "__int__", "__float__"}
MAKERS = {"full", "zeros", "ones", "arange", "rand", "eye"}


class Watch(torch.overrides.TorchFunctionMode):
    """A loop of two updates. It notes each step, and each call that would wait for a GPU."""

    def __init__(self):
        super().__init__()
        self.events, self.updates = "", 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        assert function.__name__ not in MAKERS or "device" in (kwargs or {})
        self.events += {"tanh": "s"}.get(function.__name__, "w" * (function.__name__ in WAITS))
        return function(*args, **kwargs or {})

    def between_updates(self):
        self.updates += 1
        return 0.0

    def goes_on(self, rewards, diverged):
        return self.updates < 3


def test_nothing_in_a_horizon_waits_for_the_host_or_is_made_on_it(device):
    learner, watch = GradientLearner(compose_run([*QUICK, "device=cuda"])), Watch()
    with watch:
        learner.learn(watch)
    assert [x for x in watch.events.split("w") if x] == ["s" * 5] * 3
    assert {x.device.type for x in learner._network.parameters()} == {device}


def test_it_learns_as_the_processor_does_and_resumes_on_either(device, flyleg, monkeypatch):
    curves = []
    for first, second in ("cpu", "cuda"), ("cuda", "cpu"):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            signal_after_a_checkpoint(patch, signal.SIGINT)
            train([*QUICK, f"device={first}", f"out={first}"])
        said = flyleg("train", f"resume={first}", f"device={second}", "--json")
        assert json.loads(said)["steps"] == 80
        assert ("GPU" in RunFolder(first).read_summary().hardware) == (second == "cuda")
        curves.append([row["score"] for row in RunFolder(first).read_curve()])
    assert np.abs(np.diff(curves)).min() > 1e-4
    np.testing.assert_allclose(*curves, atol=1e-5)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["device=cuda"], "PPO runs on the CPU"),
        (["algo=gradient", "device=gpu"], "Choose from cpu, cuda"),
        (["algo=gradient", "device=cuda:99"], "There is no GPU"),
    ],
)
def test_a_device_that_cannot_serve_is_refused_before_any_folder(flyleg, settings, cause):
    assert cause in flyleg("train", *settings, fails=True)
    assert not list(Path().iterdir())
