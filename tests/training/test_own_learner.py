"""An ablation of the user's own learner."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

from flyleg_envs import evaluate
from flyleg_envs.training.config import compose_run, write_settings
from flyleg_envs.training.sweeps import own_learner
from flyleg_envs.training.sweeps.own_learner import OwnConfig, OwnFolder, finish, load_learner

SHORT = "+env.arguments.max_episode_steps=5"
LEARNER = """
import numpy as np

def learn(env_id, arguments, seed, steps, folder):
    saved = folder / "saved"
    for done in range(50 if saved.exists() else 0, 2 * steps, 25):
        yield done, lambda observation: np.full(15, done / 200 + arguments["damping"])
        if done == 75 and arguments["damping"] and not saved.exists():
            saved.touch()
            raise RuntimeError("the node failed")
"""


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def test_a_learner_is_scored_and_goes_on_after_a_failure(flyleg):
    Path("my (new) code").mkdir()
    Path("my (new) code/flaky_learner.py").write_text(LEARNER)
    grid = ["env=walk", SHORT, "damping=[0,0.1]", "seeds=1", "steps=100", "optimal=false"]
    words = [
        "ablate",
        *grid,
        "hydra/launcher=basic",
        "learner=my (new) code/flaky_learner.py:learn",
    ]
    assert "damping-0.1/seed0 failed" in (said := flyleg(*words, fails=True))
    assert "the node failed" in said
    run = OwnFolder("runs/ablation/walk/damping-0.1/seed0")
    finish(run.path, words[-1].removeprefix("learner="))  # as the same command would
    trained = json.loads(flyleg(*words, "--json"))
    assert [row["steps"] for row in run.read_curve()] == [0, 25, 50, 75, 100]
    last = evaluate(lambda _: np.full(15, 0.6), damping=0.1, max_episode_steps=5).score
    assert run.read_curve()[-1]["score"] == pytest.approx(last)
    again = json.loads(flyleg("ablate", f"curves={trained['files']['curves']}", "--json"))
    assert again["clips"] == trained["clips"]
    assert "has another learner" in flyleg("ablate", *grid, fails=True)
    Path("other_learner.py").write_text(LEARNER)
    assert "has other settings" in flyleg(
        "ablate", *grid, "learner=other_learner:learn", fails=True
    )


def test_no_code_is_taken_from_a_runs_folder(flyleg):
    Path("planted.py").write_text("open('ran', 'w')")
    config = OwnConfig.of("planted.py:learn", compose_run([SHORT, "steps=1"]))
    write_settings(config, Path("run/config.yaml"))
    assert "no run.json" in flyleg("train", "resume=run", fails=True)
    Path("given_learner.py").write_text("def learn(**_): yield 1, lambda observation: [0.0] * 15")
    finish(Path("run"), "given_learner.py:learn")
    assert OwnFolder("run").is_finished() and not Path("ran").exists()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (None, "gave None. Yield"),
        ([(0, 0.5)], "A float is not a policy"),
        ([(5, lambda _: np.zeros(15))] * 2, "did not rise at 5"),
        ([(5, lambda _: np.zeros(15))], "ended after 5 of 100 steps"),
    ],
)
def test_a_learner_that_breaks_the_contract(monkeypatch, given, message):
    write_settings(OwnConfig.of("a:b", compose_run([SHORT, "steps=100"])), Path("config.yaml"))
    monkeypatch.setattr(own_learner, "load_learner", lambda name: (lambda **_: given, {}))
    with pytest.raises(ValueError, match=message):
        finish(Path(), "a:b")
    assert not OwnFolder(".").is_finished()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mine.py", "as in mine.py:learn"),
        ("gone.py:learn", "does not exist"),
        ("json:learn", "has no attribute 'learn'"),
        ("json:dumps", "It must take env_id, arguments"),
    ],
)
def test_a_learner_that_cannot_be_used(name, message):
    with pytest.raises(ValueError, match=message):
        load_learner(name)
