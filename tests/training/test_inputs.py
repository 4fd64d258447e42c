"""Runs, policies, sweeps and boards know their leg, and the content of the user's files."""

import json
import shutil
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs import Clip, evaluate, leaderboard, load_clip
from flyleg_envs.envs.registry import TASKS_VARIABLE, plain_id
from flyleg_envs.files import asset
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.motion.clip_file import write_clip
from flyleg_envs.scoring.inputs import code_digest, data_inputs
from flyleg_envs.training.config import compose_run
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.run import prepare, resume, train
from flyleg_envs.training.sweeps import ablation, multirun, own_learner
from flyleg_envs.training.sweeps.analysis import TABLE

STORED = Path(__file__).parents[1] / "release" / "0.2.0" / "own-task"
LIFT, WALK = "StoredLift-v0", "FlyLegTrack-Walk-v0"
TINY = ["report=false", "algo.policy.net_arch=[4]", "algo.envs=8", "algo.options.n_steps=32"]
TINY += ["algo.options.batch_size=128"]
LIFTING = [f"env.id={LIFT}", *TINY, "algo.critic_sees_clip=false"]
GRID = ["variants=[Armature]", "steps=100", "optimal=false", "out=ablation"]


@pytest.fixture
def stored(monkeypatch):
    """What release 0.2.0 wrote for a task of the user's own, which names no leg."""
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv(TASKS_VARIABLE, "stored_lift.py")
    plain_id(LIFT)
    yield
    del gym.registry[LIFT], sys.modules["stored_lift"]


@pytest.fixture(autouse=True)
def _no_launcher(monkeypatch):
    """Runs are finished in this process, and no figure is drawn."""

    def launch(folder, runs, overrides, threads, learner=None):
        for run in runs:
            own_learner.finish(run.path, learner) if learner else resume(run.path)
        return {}

    monkeypatch.setattr(ablation, "launch", launch)
    monkeypatch.setattr(multirun, "launch", launch)
    monkeypatch.setattr(ablation, "report", lambda rows, out: {"files": {}, "rows": rows})
    monkeypatch.setattr(sys, "path", list(sys.path))


def put_clip(name):
    clip = load_clip(name)
    write_clip(Clip(clip.time[:25], clip.qpos[:25]), "bout.csv")


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


def test_what_was_stored_with_no_leg_is_on_the_published_one(stored):
    score = json.loads(Path("finished/run.json").read_text())["result"]["score"]
    assert evaluate("finished").score == pytest.approx(score, 1e-6)
    assert evaluate("finished", LIFT) == evaluate("finished", LIFT, model="published")
    assert RunFolder(resume("unfinished")).read_curve()[-1]["steps"] == 4096
    assert flyleg_envs.load_policy("unfinished").arguments == {"model": "published"}
    leaderboard.add("again", ["unfinished"], board="board")
    assert leaderboard.verify(board="board") == {"again": [], "tiny": []}
    assert Path("board/README.md").read_text().count(f"## {LIFT}") == 1


def test_a_stored_ablation_goes_on_with_its_leg(stored):
    before = Path("ablation/curves.csv").read_text().splitlines()
    with pytest.warns(UserWarning, match="curves.csv"):  # which is kept, as it has no record
        ablation.ablate([f"env.id={LIFT}", *GRID, "seeds=2", "learner=stored_lift.py:learn"])
    after = Path("ablation/curves.csv").read_text().splitlines()
    assert after[: len(before)] == before
    passive = {"model": "published", "damping": 0, "stiffness": 0}
    expected = evaluate(lambda _: np.full(15, 0.1), LIFT, **passive).score
    assert float(after[-1].split(",")[5]) == pytest.approx(expected, abs=1e-6)


def test_a_new_run_of_a_task_that_names_no_leg_records_the_default(stored):
    run = train([*LIFTING, "steps=256", "checkpoints=1", "out=new"])
    summary = RunFolder(run).read_summary()
    assert summary.arguments == flyleg_envs.load_policy(run).arguments == {"model": DEFAULT_MODEL}
    assert evaluate(run).score == pytest.approx(summary.result["score"])
    entry = leaderboard.add("new", [run], board="board") / "entry.json"
    assert json.loads(entry.read_text())["arguments"] == {"model": DEFAULT_MODEL}
    assert Path("board/README.md").read_text().count(f"## {LIFT}") == 2
    flyleg_envs.record("zero", "idle.npz", LIFT)
    assert evaluate("idle.npz") == evaluate("zero", LIFT, model=DEFAULT_MODEL)


def test_a_run_does_not_go_on_with_an_edited_task(stored):
    prepare(RunFolder("new"), compose_run(LIFTING), LIFTING)
    edit("stored_lift.py", "/ 100", "/ 10")
    with pytest.raises(ValueError, match=f"The task of {LIFT} has changed"):
        resume("new")


def test_a_run_finds_its_synergies_from_another_directory(monkeypatch):
    Path("weights.csv").write_text("synergy,tibia_flexor,tibia_extensor\n1,1,0\n2,0,1\n")
    env = compose_run(["+env.arguments.synergies=weights.csv"]).env
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert env.setup().actions.names == ("synergy_1", "synergy_2")


def test_a_replaced_clip_is_not_taken_for_the_old_one():
    put_clip("walk")
    words = [*TINY, "+env.arguments.clip=bout.csv", "steps=256", "checkpoints=1"]
    sweep, run = multirun.expand([*words, "out=runs"]), Path("runs/run")
    multirun.multirun(sweep)
    prepare(RunFolder("unfinished"), compose_run(words), words)
    leaderboard.add("old", [run], board="board")
    score = evaluate(run)
    put_clip("groom")
    for again in (
        lambda: multirun.multirun(sweep),
        lambda: resume("unfinished"),
        lambda: evaluate(run),
        lambda: leaderboard.add("again", [run], board="board"),
        lambda: leaderboard.add(
            "idle", ["zero"], arguments={"clip": str(Path("bout.csv").resolve())}, board="board"
        ),
    ):
        with pytest.raises(ValueError, match=r"bout\.csv, has changed"):
            again()
    assert "bout.csv, has changed" in leaderboard.verify(board="board")["old"][0]
    assert evaluate(run, clip="bout.csv") != score
    put_clip("walk")
    assert multirun.multirun(sweep) == {} and evaluate(run) == score


def test_entries_from_different_contents_are_not_ranked_together():
    for name in "walk", "groom":
        put_clip(name)
        leaderboard.add(name, ["zero"], arguments={"clip": "bout.csv"}, board=name)
    shutil.move("groom/entries/groom", "walk/entries")
    with pytest.raises(ValueError, match="another clip"):
        leaderboard.build("walk")


def test_a_model_is_known_by_the_files_that_it_includes():
    Path("legs").mkdir()
    shutil.copy(asset("models", "published.xml"), "legs/part.xml")
    Path("legs/leg.xml").write_text('<mujoco><include file="part.xml"/></mujoco>')
    before = data_inputs(WALK, {"model": "legs/leg.xml"})
    assert data_inputs(WALK, {"model": Path("legs/leg.xml").resolve()}) == before
    edit("legs/part.xml", 'damping="0.02', 'damping="0.03')
    assert data_inputs(WALK, {"model": "legs/leg.xml"}) != before
    assert data_inputs(WALK, {}) == {"model": "published"}


@pytest.mark.parametrize("file", ["edited_learner.py", "parts/level.py"])
def test_an_edited_learner_does_not_get_the_old_results(monkeypatch, file):
    Path("parts").mkdir()
    Path("parts/level.py").write_text("LEVEL = 0.1\n")
    Path("edited_learner.py").write_text(
        "def learn(steps, **_):\n"
        "    from parts.level import LEVEL\n"
        "    yield steps, lambda observation: [LEVEL + 0.1] * 15\n"
    )
    for module in "edited_learner", "parts", "parts.level":
        monkeypatch.delitem(sys.modules, module, raising=False)
    words = ["env=walk", "+env.arguments.max_episode_steps=5", *GRID, "seeds=1"]
    words.append("learner=edited_learner.py:learn")
    assert ablation.ablate(words)["rows"] == ablation.ablate(words)["rows"]
    edit(file, "0.1", "0.3")
    with pytest.raises(ValueError, match=r"The learner of .* has changed"):
        ablation.ablate(words)


def test_a_file_beside_a_learner_counts_only_if_it_is_imported():
    Path("mine.py").write_text("import numpy, flyleg_envs, wandb")
    Path("wandb").mkdir()
    before = code_digest("mine", Path("mine.py"))
    Path("plot.py").write_text("import mine")
    assert code_digest("mine", Path("mine.py")) == before


@pytest.mark.parametrize("name", ["curves.csv", TABLE])
def test_an_ablation_keeps_the_users_own_files(name):
    Path("ablation").mkdir()
    Path("ablation", name).write_text("mine")
    with pytest.raises(ValueError, match=f"{name} was not written by this command"):
        ablation.ablate(["env=walk", *GRID, "seeds=1"])
    assert Path("ablation", name).read_text() == "mine"
