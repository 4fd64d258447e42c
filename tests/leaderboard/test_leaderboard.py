import json
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs import leaderboard
from flyleg_envs.envs.registry import BENCHMARK_V0, IDS, OWN_IDS, SUITES
from flyleg_envs.leaderboard import ranked_task
from flyleg_envs.leaderboard.constant import best_constant
from flyleg_envs.leaderboard.entry import OWN_BOARD, entry_folders, read_entry, read_record
from flyleg_envs.leaderboard.ranked_task import model_hash
from flyleg_envs.leaderboard.ranking import render
from flyleg_envs.leaderboard.tape import open_loop_tape
from flyleg_envs.scoring.network import Layer, Network
from flyleg_envs.scoring.rollout import Player
from flyleg_envs.training.folder import RunFolder, Summary
from flyleg_envs.training.run import train

WALK = "FlyLegTrack-Walk-v0"
FACTS = {"method": "mine", "steps": 10, "seconds": 60, "command": "touch ran", "board": "board"}


def constant(level, extra_obs=(), env_id=WALK, **arguments):
    size, path = 86 + len(extra_obs), f"{level}.npz"
    layer = Layer(np.zeros((15, size)), np.full(15, 2.0 * level - 1))
    origin = {"extra_obs": extra_obs, "env_id": env_id, "arguments": arguments}
    Network((layer,), np.zeros(size), np.ones(size), 1.0, **origin).save(path)
    return path


PUBLISHED = {folder.name: read_entry(folder).env_id for folder in entry_folders(OWN_BOARD)}


@pytest.mark.parametrize("env_id", [*IDS, *sum(SUITES.values(), ()), *BENCHMARK_V0[1::3]])
def test_a_sample_of_the_published_entries_verifies(env_id):
    """Every entry of the paper's ids, and one method after another on the rest."""
    names = [name for name, own in PUBLISHED.items() if own == env_id]
    if env_id not in IDS:
        names = [names[list(OWN_IDS).index(env_id) % len(names)]]
    assert leaderboard.verify(names, quick=True) == {name: [] for name in names} != {}


@pytest.mark.parametrize(
    "clip", ["walk", "groom", "walk-calibrated", "groom-calibrated", "library"]
)
def test_an_open_loop_tape_is_the_same_in_every_episode_of_a_clip(clip):
    actions = flyleg_envs.load_policy(OWN_BOARD / f"entries/open-loop-{clip}/seed0.npz").actions
    clips = 10 if clip == "library" else 1
    np.testing.assert_array_equal(actions[clips:], actions[:-clips])


def test_gradient_names_an_entrys_first_seed_unless_a_run_folder_has_that_name():
    stated = read_entry(OWN_BOARD / "entries/gradient-walk").seeds[0].score
    assert flyleg_envs.evaluate("gradient", WALK).score == pytest.approx(stated, abs=0.005)
    with pytest.raises(ValueError, match="No gradient policy is shipped"):
        flyleg_envs.load_policy("gradient", "FlyLegTrack-Groom-v0")
    Path("gradient").mkdir()
    Path(constant(0.5)).rename("gradient/policy.npz")
    assert len(flyleg_envs.load_policy("gradient").layers) == 1


def test_a_tape_is_planned_for_a_clip():
    tape, *_ = open_loop_tape(WALK, iterations=2)
    assert (tape.actions == tape.actions[0]).all()
    assert flyleg_envs.evaluate(tape, WALK).score > flyleg_envs.evaluate("zero", WALK).score + 0.1


def test_the_published_table_is_not_stale():
    assert (OWN_BOARD / "README.md").read_text(encoding="utf-8") == render()


def test_entries_are_ranked_within_one_id_and_observation():
    leaderboard.add("idle", ["zero"], board="board")
    leaderboard.add("pair", [constant(0.5), constant(1)], **FACTS)
    leaderboard.add("clock", [constant(0.1, ("phase",))], **FACTS)
    leaderboard.add("groom", ["random"], env_id="FlyLegTrack-Groom-v0", board="board")
    tables = [part.splitlines() for part in Path("board/README.md").read_text().split("## ")[1:]]
    rows = [[line.strip("| ").split(" | ") for line in table[4:] if line] for table in tables]
    assert [[row[-1] for row in table] for table in rows] == [
        ["pair", "idle"],
        ["clock"],
        ["groom"],
    ]
    assert [row[-2] for row in rows[0]] == ["weights", "replayed actions"]
    a, b = (flyleg_envs.evaluate(f"{level}.npz", WALK).score for level in (0.5, 1))
    mean, half = (a + b) / 2, 12.7062 * abs(a - b) / 2  # Student's t with one degree of freedom
    assert rows[0][0][:4] == ["Model-free", "1", "mine", f"{mean:.3f} ± {half:.3f}"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda x: x["seeds"][0]["result"].update(
                score=x["seeds"][0]["result"]["score"] + 0.006
            ),
            "score is",
        ),
        (lambda x: x["seeds"][0]["result"].update(joint_rmse_deg=1), "joint_rmse_deg is"),
        (lambda x: x["seeds"][0]["result"].update(luck=1), "its figures should be"),
        (lambda x: x["seeds"][0].update(episodes=[0.1, 0.2]), "not have the scores that"),
        (lambda x: x["seeds"].append(x["seeds"][0]), "given twice"),
        (lambda x: x["seeds"][0].update(seed=4), "no file"),
        (lambda x: x.update(extra_obs=[]), "the entry says"),
        (lambda x: x.update(evidence="actions"), "the entry says"),
        (lambda x: x.update(model_sha256="0"), "model is not"),
        (lambda x: x.update(arguments={"damping": 0}), "model is not"),
        (lambda x: x.update(arguments={"velocity_scale": 10}), "score is"),
        (lambda x: x.update(format=1), "only format 2"),
        (lambda x: x.update(format=3), "upgrade"),
    ],
)
def test_an_altered_entry_fails(flyleg, change, message):
    path = leaderboard.add("mine", [constant(0.1, ("phase",))], **FACTS) / "entry.json"
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))
    assert message in flyleg("leaderboard", "verify", "--board", "board", fails=True)
    assert not Path("ran").exists()


def test_a_new_entry_on_a_papers_id_is_checked_for_tuned_seeds(monkeypatch):
    assert read_entry(leaderboard.add("mine", [constant(0.1)], **FACTS)).format == 2
    monkeypatch.setattr(Player, "episode_scores", lambda self, _, seeds, places: np.zeros(20))
    assert "on seeds from its hash" in leaderboard.verify(board="board")["mine"][0]


def test_an_entry_of_format_1_cannot_change_its_task():
    shutil.copytree(OWN_BOARD / "entries/gradient-walk", "board/entries/old")
    path = Path("board/entries/old/entry.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"arguments": {"init_noise": 0}}))
    assert "changes the task" in leaderboard.verify(board="board")["old"][0]


def test_a_run_enters_with_its_own_facts(flyleg):
    settings = ["steps=288", "algo.envs=8", "algo.options.batch_size=96", "report=false", "seed=7"]
    run = train([*settings, "checkpoints=1", "+env.arguments.early_termination=false"])
    entry = json.loads(flyleg("leaderboard", "add", "run", run, "--board", "board", "--json"))
    assert (entry["method"], entry["seeds"][0]["seed"], entry["seeds"][0]["steps"]) == (
        "ppo",
        7,
        288,
    )
    assert entry["seeds"][0]["run"]["steps"] == 288
    assert entry["command"].startswith("flyleg train steps=288")
    assert flyleg("leaderboard", "verify", "--board", "board").split() == ["run", "ok"]


def planted_run(name, seed, level, validation):
    run, path = RunFolder(name), constant(level)
    facts = {"env_id": WALK, "arguments": {}, "extra_obs": (), "command": "", "hardware": ""}
    facts |= {"steps": 100, "chosen_steps": 100, "versions": {"flyleg-envs": "0"}}
    run.write_summary(Summary(method="search", seed=seed, result={"score": 0.9}, **facts))
    run.curve.write_text(f"steps,validation_score\n0,0.1\n100,{validation}\n")
    run.state.parent.mkdir()
    shutil.copy(shutil.copy(path, run.policy), run.checkpoint(100))
    return run


def test_runs_that_end_alike_enter_only_by_their_records():
    planted_run("a", 0, 0.1, 0.2), planted_run("b", 1, 0.1001, 0.21)
    folder = leaderboard.add("alike", ["a", "b"], float16=True, episodes=2, board="board")
    assert "| 100, checked |" in Path("board/README.md").read_text("utf-8")
    shutil.copy(constant(0.1002), folder / "seed1.npz")
    (problem,) = leaderboard.verify(board="board")["alike"]
    assert "Seed 1: its run's record is that of another" in problem
    content = json.loads((folder / "entry.json").read_text())
    first, second = content["seeds"]
    for seed, message in (
        (second | {"run": None}, "near copies"),
        (second | {"run": second["run"] | {"curve": first["run"]["curve"]}}, "near copies"),
        (second | {"steps": 10}, "took 100 steps, not 10"),
    ):
        (folder / "entry.json").write_text(json.dumps(content | {"seeds": [first, seed]}))
        assert message in leaderboard.verify(board="board", quick=True)["alike"][0]


def test_steps_are_only_stated_if_the_policy_does_not_earn_its_runs_score():
    with pytest.warns(UserWarning, match="no run's record"):
        leaderboard.add("mine", [planted_run("a", 0, 0.1, 0.2).path], board="board")
    assert "| 100, stated |" in Path("board/README.md").read_text("utf-8")


def test_more_steps_than_a_run_took_are_only_stated():
    leaderboard.add(
        "mine", [planted_run("a", 0, 0.1, 0.2).path], **FACTS | {"steps": 200}, episodes=2
    )
    assert "| 200, stated |" in Path("board/README.md").read_text("utf-8")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda run: shutil.copy(constant(0.1001), run.policy),
        lambda run: run.write_summary(msgspec.structs.replace(run.read_summary(), steps=101)),
        lambda run: run.write_summary(msgspec.structs.replace(run.read_summary(), result=None)),
        lambda run: shutil.rmtree(run.state.parent),
        lambda run: run.curve.unlink(),
    ],
)
def test_a_run_whose_files_disagree_has_no_record(spoil):
    run = planted_run("a", 0, 0.1, 0.2)
    assert read_record("a").curve == (0.1, 0.2)
    spoil(run)
    with pytest.warns(UserWarning, match="no run's record"):
        assert read_record("a") is None


def test_refusals_leave_the_board_as_it_was():
    leaderboard.add("taken", [constant(0.1, damping=0.02)], **FACTS)
    ours = FACTS | {"board": OWN_BOARD}
    before = sorted(Path("board").rglob("*"))
    for name, sources, facts, message in (
        ("taken", [constant(0.2)], FACTS, "exists"),
        ("../up", [constant(0.2)], FACTS, "lower-case"),
        ("new", [constant(0.3, damping=0.01)], ours, "damping=0.01 changes the task"),
        ("new", [constant(0.4, velocity_scale=1000)], ours, "changes the task"),
        ("new", [constant(0.2)], ours | {"episodes": 5}, "on 20 episodes, not 5"),
        ("new", [constant(0.2), constant(0.2)], FACTS, "identical"),
        ("new", [constant(0.2), constant(0.5, ("phase",))], FACTS, "differ in extra_obs"),
        ("new", [constant(0.2)], FACTS | {"steps": 2e6}, "steps is 2000000.0. Give a whole"),
        ("new", [constant(0.2)], FACTS | {"seconds": -1}, "seconds is -1. Give"),
        ("new", [constant(0.2)], {"board": "board"}, "Give --method, --steps"),
        ("new", [constant(0.2)], FACTS | {"env_id": "FlyLegTrack-Groom-v0"}, "is from"),
    ):
        with pytest.raises(ValueError, match=message):
            leaderboard.add(name, sources, **facts)
    assert sorted(Path("board").rglob("*")) == before


def test_a_board_may_be_in_the_home_folder(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    folder = leaderboard.add("mine", [constant(0.1)], **FACTS | {"board": "~/board"})
    assert folder == tmp_path / "board/entries/mine" and not Path("~").exists()
    assert leaderboard.verify(board="~/board") == {"mine": []}


def test_a_page_that_was_not_generated_is_kept():
    Path("README.md").write_text("mine")
    with pytest.raises(ValueError, match="not a generated leaderboard"):
        leaderboard.add("idle", ["zero"], board=".")
    assert [path.name for path in Path().iterdir()] == ["README.md"]


def test_a_method_name_stays_text():
    from markdown_it import MarkdownIt

    name = "<b>a</b> | [b](c) *d* _e_ `f` &amp; g_h \\"
    leaderboard.add("odd", [constant(0.1)], **FACTS | {"method": name + "\n# i"})
    tokens = MarkdownIt().enable("table").parse(Path("board/README.md").read_text())
    cells = [tokens[k + 1].children for k, token in enumerate(tokens) if token.type == "td_open"]
    assert len(cells) == 11
    assert [(part.type, part.content) for part in cells[2]] == [("text", name + " # i")]


def test_the_hash_follows_the_physics_and_not_the_drawing(tmp_path, monkeypatch):
    before, xml = model_hash(WALK), ranked_task.asset("models", "published.xml").read_bytes()
    assert before != model_hash("FlyLegTrack-Walk-Armature-v0")
    monkeypatch.setattr(ranked_task, "asset", lambda *_: tmp_path / "model.xml")
    for old, new, same in ((b'fovy="', b'fovy="1', True), (b"14.2319", b"14.2318", False)):
        assert old in xml
        (tmp_path / "model.xml").write_bytes(xml.replace(old, new))
        assert (model_hash(WALK) == before) is same


@pytest.mark.parametrize("actions", ["motor_neurons", "motor_pools"])
def test_the_hash_follows_the_table_of_neurons_and_not_its_comments(tmp_path, actions):
    table, own = ranked_task.asset("neurons", "foreleg.toml").read_bytes(), tmp_path / "own.toml"
    before = model_hash(WALK, {"actions": actions})
    for old, new, same in (b"Assumed", b"Guessed", True), (b"fast = 1.0", b"fast = 0.9", False):
        assert old in table
        own.write_bytes(table.replace(old, new))
        assert (model_hash(WALK, {"actions": actions, "neurons": own}) == before) is same


def test_the_search_for_a_constant_improves_on_no_excitation():
    policy, steps = best_constant(WALK, generations=40)
    assert flyleg_envs.evaluate(policy, WALK).score > 0.22
    assert steps == 41 * 60 * 224
