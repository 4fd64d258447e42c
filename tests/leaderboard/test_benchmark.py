import csv
import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs import BENCHMARK, leaderboard, load_policy
from flyleg_envs.leaderboard import benchmark
from flyleg_envs.leaderboard.entry import OWN_BOARD, Entry, Seed, read_entry, write_entry
from flyleg_envs.leaderboard.method import load_agents, sources_by_id
from flyleg_envs.leaderboard.verification import is_clearly_lower
from flyleg_envs.scoring.aggregate import Aggregate, TaskScores
from flyleg_envs.scoring.network import Layer, Network
from flyleg_envs.scoring.policies import task_name
from flyleg_envs.scoring.protocol import scored_setup
from flyleg_envs.scoring.replay import Replay
from flyleg_envs.scoring.rollout import Player
from flyleg_envs.training.folder import RunFolder, Summary
from tests.scoring.graphs import linear, node, save, tensor

REACH = "FlyLegReach-v0"
FACTS = {"method": "mine", "steps": 10, "seconds": 60, "command": "train", "board": "board"}


def sizes(env_id, **arguments):
    env = gym.make(env_id, **arguments)
    return env.observation_space.shape[0], env.action_space.shape[0]


def network(path, seed, **arguments):
    observed, driven = sizes(REACH, **arguments)
    weight = np.random.default_rng(seed).normal(0, 0.01, (driven, observed))
    layers = (Layer(weight, np.full(driven, -0.9)),)
    Network(layers, np.zeros(observed), np.ones(observed), 5.0, (), REACH, arguments).save(path)
    return path


def stated(board, method, score, steps=0, ids=BENCHMARK, pairs=1, **arguments):
    """Entries with pairs of episodes either side of a score, and no files."""
    for env_id in ids:
        episodes = (score - 0.01, score + 0.01) * pairs
        seed = Seed(0, steps, 1.0, {"score": score, "effort": 0.0}, episodes)
        entry = Entry(2, env_id, arguments, (), "", method, "network", "", "", "", (seed,))
        write_entry(Path(board, "entries", f"{method}-{task_name(env_id)}"), entry)


@pytest.fixture
def scale(monkeypatch):
    stated("scale", "zero", 0.1)
    stated("scale", "reference", 0.9, 10**7, senses="privileged")
    monkeypatch.setattr(benchmark, "OWN_BOARD", Path("scale"))


def test_one_command_scores_six_tasks(flyleg, scale):
    words = ["--episodes", 2, "--csv", "s.csv", "--figure", "s.svg", "--title", r"$\a$", "--json"]
    said = json.loads(flyleg("score", "zero", *words))
    *rows, last = csv.DictReader(Path("s.csv").read_text().splitlines())
    assert [row["task"] for row in rows] == list(BENCHMARK)
    score = flyleg_envs.evaluate("zero", REACH, seeds=[0, 1]).score
    assert float(rows[1]["normalised"]) == pytest.approx((score - 0.1) / 0.8)
    x = sorted(float(row["normalised"]) for row in rows)
    assert said["score"] == pytest.approx((x[1] / 2 + x[2] + x[3] + x[4] / 2) / 3)
    assert [float(last["low"]), float(last["high"])] == said["interval"]
    assert "episodes only" in last["interval_covers"]
    assert r"$\a$" in Path("s.svg").read_text()


def test_a_score_that_rounds_to_zero_has_no_sign():
    task = TaskScores(np.full((1, 2), -1e-6), 0.0, 1.0)
    assert repr(Aggregate({REACH: task})).startswith("0.000 (95% interval 0.000 to 0.000")


def test_paths_go_to_their_own_tasks():
    for name in [f"{task_name(x)}-{seed}.onnx" for x in BENCHMARK for seed in (0, 1)]:
        Path(name).touch()
    found = sources_by_id(["{task}-*.onnx", network("own.npz", 0)])
    assert found[REACH] == ["reach-0.onnx", "reach-1.onnx", "own.npz"]
    assert found["FlyLegHold-Neural-v0"] == ["hold-neural-0.onnx", "hold-neural-1.onnx"]


def test_a_policy_of_pools_is_not_scored_as_one_of_as_many_muscles():
    with pytest.raises(ValueError, match="trained with actions='motor_pools'"):
        load_agents([network("pools.npz", 0, actions="motor_pools")], REACH, None)


def test_what_cannot_be_aggregated_is_refused(scale):
    idle = dict.fromkeys(BENCHMARK, "zero")
    shutil.copy(network("a.npz", 0), "b.npz")
    stated("board", "mine", 0.5)
    for name in "sac", "tqc":
        facts = {"env_id": REACH, "arguments": {}, "extra_obs": (), "seed": 0, "versions": {}}
        RunFolder(name).write_summary(Summary(method=name, command="", hardware="", **facts))
        shutil.copy("a.npz", RunFolder(name).policy)
    linear("short.onnx", np.zeros((sizes(BENCHMARK[0])[0], 3)), np.zeros(3))
    for policies, more, message in (
        ({"reach": "zero"}, {}, "no policy for follow, hold"),
        ({"walk": "zero"}, {}, "Unknown task 'walk'"),
        ("{task}.onnx", {}, "There is no follow.onnx"),
        (abs, {}, "does not say which"),
        (idle | {REACH: ["a.npz", "b.npz"]}, {}, "identical"),
        (idle | {"hold": "a.npz"}, {}, f"is from {REACH}"),
        (OWN_BOARD / "entries/ppo-walk", {}, "is from FlyLegTrack-Walk-v0, which is not in"),
        (idle | {REACH: ["sac", "tqc"]}, {}, "sac is 'sac' and tqc is 'tqc', so they are not"),
        (["zero", "board/entries/mine-{task}"], {}, "mine-follow is 'mine', so they are not"),
        ("board/entries/mine-{task}", {}, "mine-follow on .* Give --episodes 2"),
        (idle | {"follow": "short.onnx"}, {"episodes": 2}, "short.onnx on .*: The action is"),
        ("zero", {"figure": "a.doc"}, "End its name in .png"),
    ):
        with pytest.raises(ValueError, match=message):
            flyleg_envs.score_benchmark(policies, **more)
    shutil.rmtree("scale/entries/reference-hold")
    with pytest.raises(ValueError, match="reference-hold, which is missing"):
        flyleg_envs.score_benchmark("zero")


def test_tables_rank_within_a_budget_and_aggregate_whole_methods(scale):
    stated("scale", "low", 0.3, 2_002_944)
    stated("scale", "high", 0.5, 10**6)
    stated("scale", "long", 0.7, 3 * 10**6)
    stated("scale", "partial", 0.4, 10**6, [REACH])
    _, whole, _, reach, *_ = leaderboard.build("scale").read_text("utf-8").split("\n## ")

    def rows(section):
        tables = [part.splitlines() for part in section.split("### ")[1:]]
        return {x[0]: [" ".join(y[2:].split(" | ")[:3]) for y in x[4:] if y] for x in tables}

    assert rows(whole) == {
        "Up to 2M steps, 2 episodes": ["1 high 0.500", "2 low 0.250"],
        "Up to 5M steps, 2 episodes": ["1 long 0.750"],
        "Not ranked, 2 episodes": ["– reference ‡ 1.000", "– zero 0.000"],
    }
    assert rows(reach)["Up to 2M steps"] == ["1 high 0.500", "2 partial 0.400", "3 low 0.300"]


def test_a_number_of_episodes_that_is_one_tasks_own_is_aggregated_too(scale):
    count = scored_setup(REACH).task.scored_episodes
    stated("board", "mine", 0.5, 10**6, pairs=count // 2)
    page = leaderboard.build("board").read_text("utf-8")
    assert f"### Up to 2M steps, {count} episodes" in page and "| 1 | mine | 0.500 | 0.49" in page


def test_the_scale_is_read_once_for_a_page(scale, monkeypatch):
    read = []
    monkeypatch.setattr(benchmark, "read_entry", lambda x: read.append(x) or read_entry(x))
    leaderboard.build("scale")
    assert len(read) == 2 * len(BENCHMARK)


def test_rounded_weights_are_what_is_scored_and_false_figures_fail():
    given = [network("a.npz", 0, senses="privileged")]
    folder = leaderboard.add("mine", given, episodes=4, float16=True, **FACTS)
    assert np.load(folder / "seed0.npz")["weight_0"].dtype == np.float16
    entry = read_entry(folder)
    rounded, exact = (
        flyleg_envs.evaluate(x, seeds=range(4)) for x in (folder / "seed0.npz", *given)
    )
    assert entry.privileged and entry.seeds[0].result == rounded.figures() != exact.figures()
    assert leaderboard.verify(board="board", quick=True) == {"mine": []}
    content = json.loads((folder / "entry.json").read_text())
    seed = content["seeds"][0]
    seed["episodes"] = [x + 0.01 for x in seed["episodes"]]
    seed["result"]["score"] += 0.01
    (folder / "entry.json").write_text(json.dumps(content))
    score, episodes = leaderboard.verify(board="board", quick=True)["mine"]
    assert "score is" in score and "its episodes" in episodes


def test_recordings_copies_and_changed_tasks_are_refused():
    observed, driven = sizes(REACH)
    Replay(np.zeros((400, 2, driven)), env_id=REACH).save("tape.npz")
    twins = [linear(x, np.ones((observed, driven)), np.ones(driven)) for x in ("a.onnx", "b.onnx")]
    assert Path("a.onnx").read_bytes() != Path("b.onnx").read_bytes()
    for sources, more, message in (
        (["tape.npz"], {}, "policies only"),
        (["random"], {}, "policies only"),
        (twins, {}, "identical"),
        (["zero"], {"board": OWN_BOARD, "arguments": {"damping": 0.02}}, "changes the task"),
    ):
        with pytest.raises(ValueError, match=message):
            leaderboard.add("new", sources, env_id=REACH, **FACTS | more)
    assert not list(Path("board").glob("entries/*"))


def test_no_excitation_enters_as_a_network():
    env_id = "FlyLegHold-Neural-v0"
    entry = read_entry(leaderboard.add("idle", ["zero"], env_id=env_id, episodes=2, board="board"))
    assert entry.evidence == "network"
    assert entry.seeds[0].result == flyleg_envs.evaluate("zero", env_id, seeds=[0, 1]).figures()


def test_a_shipped_policy_enters_by_its_name():
    changed = {"variation": 0}
    folder = leaderboard.add("ours", ["ppo"], env_id=REACH, arguments=changed, episodes=2, **FACTS)
    expected = flyleg_envs.evaluate("ppo", REACH, seeds=[0, 1], **changed)
    assert read_entry(folder).seeds[0].result == expected.figures()


def test_a_board_of_ones_own_takes_any_arguments(flyleg):
    words = ["--set", "damping=0.05", "--set", "match=positions", "--board", "board"]
    flyleg("leaderboard", "add", "idle", "zero", *words)
    expected = flyleg_envs.evaluate("zero", damping=0.05, match="positions")
    assert read_entry(Path("board/entries/idle")).seeds[0].result == expected.figures()
    assert "Walk-v0, damping=0.05" in Path("board/README.md").read_text("utf-8")
    assert leaderboard.verify(board="board") == {"idle": []}


@pytest.mark.parametrize(
    ("trained", "given", "scored"),
    [
        ({"clip": "clean-train"}, {}, {}),
        ({}, {"clip": "clean-test"}, {}),
        ({}, {"clip": "clean-train"}, {"clip": "clean-train"}),
    ],
)
def test_an_entry_is_scored_on_the_clips_that_are_asked_for(trained, given, scored):
    path = network("a.npz", 0, **trained)
    entry = read_entry(leaderboard.add("mine", [path], arguments=given, episodes=2, **FACTS))
    assert entry.changes == scored
    assert (
        entry.seeds[0].result == flyleg_envs.evaluate(path, REACH, seeds=[0, 1], **scored).figures()
    )


class Constants:
    batched = True

    def __init__(self, actions):
        self.actions, self.first = actions, None

    def __call__(self, observation):
        self.first = observation if self.first is None else self.first
        return self.actions


def test_an_entry_tuned_to_the_public_seeds_fails():
    """It knows each public episode by its first observation, and plays the best of some constants
    there. In an episode that it does not know, it stiffens.
    """
    count, (observed, driven) = 32, sizes(REACH)
    player = Player(scored_setup(REACH), range(count), "compiled")
    levels = 0.1 * np.random.default_rng(0).random((8, 1, driven)) ** 4
    tried = [Constants(np.tile(x, (count, 1))) for x in levels]
    scores = [player.episode_scores(x, range(count), range(count)) for x in tried]
    best, first = levels[np.argmax(scores, axis=0), 0], tried[0].first
    nodes = [
        node("Unsqueeze", ["x", "second_axis"], ["row"]),
        node("Sub", ["row", "first"], ["differences"]),
        node("ReduceL1", ["differences", "last_axis"], ["distances"], keepdims=0),
        node("Less", ["distances", "small"], ["same"]),
        node("Cast", ["same"], ["recognised"], to=1),
        node("Max", ["recognised", "memory"], ["known"]),
        node("Gemm", ["known", "best", "ones"], ["a"]),
    ]
    numbers = {"first": first, "small": 1e-3, "best": best - 1, "ones": np.ones(driven)}
    tensors = [tensor(*x) for x in numbers.items()]
    tensors += [tensor("second_axis", [1], int), tensor("last_axis", [2], int)]
    inputs = {"x": ["n", observed], "memory": ["n", count]}
    save("tuned.onnx", nodes, tensors, inputs, ["a", "known"])
    linear("honest.onnx", np.zeros((observed, driven)), levels[0, 0])
    for name in "tuned", "honest":
        leaderboard.add(name, [f"{name}.onnx"], env_id=REACH, episodes=count, **FACTS)
    problems = leaderboard.verify(board="board", quick=True)
    assert problems["honest"] == []
    assert ["seeds from its hash" in x for x in problems["tuned"]] == [True]
    assert leaderboard.verify(["tuned"], "board")["tuned"] == problems["tuned"]


def test_the_test_of_the_hash_seeds_is_calibrated_on_skewed_scores():
    pairs = np.random.default_rng(0).beta(1, 4, (1000, 2, 400))
    assert not any(is_clearly_lower(*pair) for pair in pairs)
    assert 30 < sum(is_clearly_lower(*pair, 0.05) for pair in pairs) < 70
    gain = 12 * pairs.std() / np.sqrt(400)  # twelve standard errors of a score
    assert all(is_clearly_lower(hashed, public + gain) for hashed, public in pairs[:100])


@pytest.mark.parametrize("env_id", BENCHMARK)
@pytest.mark.parametrize("name", ["ppo", "gradient"])
def test_each_id_ships_its_entrys_first_seed(name, env_id):
    policy = load_policy(name, env_id)
    entered = load_policy(OWN_BOARD / f"entries/{name}-{task_name(env_id)}/seed0.npz")
    assert policy.env_id == env_id
    np.testing.assert_array_equal(policy.layers[0].weight, entered.layers[0].weight)


def test_the_page_aggregates_tasks_with_different_numbers_of_episodes():
    page = (OWN_BOARD / "README.md").read_text(encoding="utf-8")
    found = flyleg_envs.score_benchmark(str(OWN_BOARD / "entries/gradient-{task}"))
    assert f"| 1 | Gradient † | {found.score:.3f} |" in page.split("\n## Fly")[0]
