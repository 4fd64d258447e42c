import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs import BENCHMARK, SUITES, leaderboard, load_policy
from flyleg_envs.envs.registry import BENCHMARK_V0
from flyleg_envs.leaderboard import benchmark, verification
from flyleg_envs.leaderboard.entry import OWN_BOARD, Entry, Seed, read_entry, write_entry
from flyleg_envs.leaderboard.method import load_agents, sources_by_id
from flyleg_envs.leaderboard.ranking import BUDGETS
from flyleg_envs.leaderboard.verification import is_clearly_lower
from flyleg_envs.scoring.aggregate import Aggregate, TaskScores
from flyleg_envs.scoring.network import Layer, Network
from flyleg_envs.scoring.policies import Replay, task_name
from flyleg_envs.scoring.protocol import scored_setup
from flyleg_envs.scoring.rollout import Player
from flyleg_envs.training.folder import RunFolder, Summary
from tests.scoring.graphs import linear, node, save, tensor

REACH, REACH_V1 = "FlyLegReach-v0", "FlyLegReach-v1"
FACTS = {"method": "mine", "steps": 10, "seconds": 60, "command": "train", "board": "board"}


def sizes(env_id, **arguments):
    env = gym.make(env_id, **arguments)
    return env.observation_space.shape[0], env.action_space.shape[0]


def network(path, seed, **arguments):
    observed, driven = sizes(REACH, **arguments)
    weight = np.random.default_rng(seed).normal(0, 0.01, (driven, observed))
    layers = (Layer(weight, np.full(driven, -0.9)),)
    origin = {"env_id": REACH, "arguments": arguments}
    Network(layers, np.zeros(observed), np.ones(observed), 5.0, **origin).save(path)
    return path


def stated(board, method, score, steps=0, ids=BENCHMARK, pairs=1, model=False, **arguments):
    """Entries with pairs of episodes either side of a score, and no files."""
    for env_id in ids:
        episodes = (score - 0.01, score + 0.01) * pairs
        seed = Seed(0, steps, 1.0, {"score": score, "effort": 0.0, "failure_rate": 0.5}, episodes)
        entry = Entry(2, env_id, arguments, (), "", method, "network", "", "", "", (seed,), model)
        write_entry(Path(board, "entries", f"{method}-{task_name(env_id)}"), entry)


@pytest.fixture
def scale(monkeypatch):
    stated("scale", "zero", 0.1, ids=BENCHMARK + BENCHMARK_V0)
    stated("scale", "reference", 0.9, 10**7, BENCHMARK + BENCHMARK_V0, senses="privileged")
    monkeypatch.setattr(benchmark, "OWN_BOARD", Path("scale"))


def test_one_command_scores_some_tasks(flyleg, scale):
    words = ["--episodes", 2, "--csv", "s.csv", "--figure", "s.svg", "--title", r"$\a$", "--json"]
    said = json.loads(flyleg("score", "zero", "--ids", "reach", "FlyLegReach-v0", *words))
    rows = list(csv.DictReader(Path("s.csv").read_text().splitlines()))
    ids = [REACH_V1, REACH]
    assert [row["task"] for row in rows] == [*ids, *ids, "all 2 tasks"]
    score = flyleg_envs.evaluate("zero", REACH_V1, seeds=[0, 1])
    x = [float(row["normalised"]) for row in rows]
    assert x[0] == x[2] == pytest.approx((score.score - 0.1) / 0.8)
    assert float(rows[2]["failure_rate"]) == score.failure_rate
    assert said["score"] == x[-1] == pytest.approx(np.mean(x[:2]))
    assert [float(rows[-1]["low"]), float(rows[-1]["high"])] == said["interval"]
    assert "episodes only" in rows[-1]["interval_covers"]
    assert r"$\a$" in Path("s.svg").read_text()


def test_a_score_that_rounds_to_zero_has_no_sign():
    task = TaskScores(np.full((1, 2), -1e-6), 0.0, 1.0)
    assert (
        "0.000 (95% interval 0.000 to 0.000" in repr(Aggregate({REACH: task})).split(": ")[1][:34]
    )


def test_paths_go_to_their_own_tasks():
    for name in [f"{task_name(x)}-{seed}.onnx" for x in BENCHMARK_V0 for seed in (0, 1)]:
        Path(name).touch()
    Path("hold-v1-0.onnx").touch()
    found = sources_by_id("{task}-*.onnx")
    assert tuple(found) == BENCHMARK and found[REACH_V1] == ["reach-0.onnx", "reach-1.onnx"]
    assert found["FlyLegHold-v1"] == ["hold-v1-0.onnx"]
    found = sources_by_id(["{task}-*.onnx", network("own.npz", 0)], ["leg-v0", "neural-v0"])
    assert found[REACH] == ["reach-0.onnx", "reach-1.onnx", "own.npz"]
    assert found["FlyLegHold-v0"] == ["hold-0.onnx", "hold-1.onnx"]
    assert found["FlyLegHold-Neural-v0"] == ["hold-neural-0.onnx", "hold-neural-1.onnx"]
    assert sources_by_id({"reach": "own.npz"}) == {REACH: ["own.npz"]}


def test_entries_of_the_earlier_ids_are_scored_on_those(scale):
    stated("board", "mine", 0.5, ids=BENCHMARK_V0)
    found = flyleg_envs.score_benchmark("board/entries/mine-{task}", episodes=2)
    assert tuple(found.tasks) == BENCHMARK_V0 and list(found.suites) == ["leg-v0", "neural-v0"]
    assert (found.score, found.failure_rate) == pytest.approx((0.5, 0.5))


def test_entries_of_one_method_are_pooled_unless_they_are_copies():
    a, b = (
        leaderboard.add(f"mine{k}", [network(f"{k}.npz", k)], episodes=2, **FACTS) for k in (0, 1)
    )
    found = flyleg_envs.score_benchmark({REACH: [a, b]}, episodes=2).tasks[REACH]
    assert found.scores == pytest.approx([read_entry(x).score for x in (a, b)], abs=1e-5)
    with pytest.raises(ValueError, match="near copies"):
        flyleg_envs.score_benchmark({REACH: [a, a]}, episodes=2)


def test_a_policy_of_pools_is_not_scored_as_one_of_as_many_muscles():
    with pytest.raises(ValueError, match="trained with actions='motor_pools'"):
        load_agents([network("pools.npz", 0, actions="motor_pools")], REACH)


def test_what_cannot_be_aggregated_is_refused(scale):
    shutil.copy(network("a.npz", 0), "b.npz")
    stated("board", "mine", 0.5)
    for name in "sac", "tqc":
        facts = {"env_id": REACH, "arguments": {}, "extra_obs": (), "seed": 0, "versions": {}}
        RunFolder(name).write_summary(Summary(method=name, command="", hardware="", **facts))
        shutil.copy("a.npz", RunFolder(name).policy)
    linear("short.onnx", np.zeros((sizes(REACH)[0], 3)), np.zeros(3))
    for policies, more, message in (
        ({"reach": "zero"}, {"ids": "leg"}, "no policy for FlyLegFollow-v1, FlyLegHold-v1"),
        ({"reach": "zero", "hold": []}, {}, "no policy for FlyLegHold-v1"),
        ("a.npz", {}, "no policy for FlyLegFollow-v0, FlyLegHold-v0"),
        ([], {}, "no policy for"),
        ({"walk": "zero"}, {}, "Unknown task or suite 'walk'"),
        ("{task}.onnx", {}, "There is no follow-v1.onnx"),
        (abs, {}, "does not say which"),
        ({REACH: ["a.npz", "b.npz"]}, {"episodes": 2}, "identical"),
        ({"hold": "a.npz"}, {}, f"is from {REACH}"),
        ({REACH_V1: "a.npz"}, {}, f"is from {REACH}"),
        (OWN_BOARD / "entries/ppo-walk", {}, "is from FlyLegTrack-Walk-v0, which is not in"),
        ({REACH: ["sac", "tqc"]}, {}, "sac is 'sac' and tqc is 'tqc', so they are not"),
        (["zero", "board/entries/mine-{task}"], {}, "mine-follow-v1 is 'mine', so they are not"),
        ("board/entries/mine-{task}", {}, "mine-follow-v1 on .* Give --episodes 2"),
        ({REACH: "short.onnx"}, {"episodes": 2}, "short.onnx on .*: The action is"),
        ("zero", {"figure": "a.doc"}, "End its name in .png"),
    ):
        with pytest.raises(ValueError, match=message):
            flyleg_envs.score_benchmark(policies, **more)
    shutil.rmtree("scale/entries/reference-hold-v1")
    with pytest.raises(ValueError, match="reference-hold-v1, which is missing"):
        flyleg_envs.score_benchmark("zero")


def test_tables_rank_whole_suites_within_a_budget_and_a_kind(scale):
    leg, budget = SUITES["leg"], BUDGETS["leg"]
    stated("scale", "low", 0.3, budget + 3000, leg)
    stated("scale", "high", 0.5, budget * 3 // 4, leg, frame_skip=2)
    stated("scale", "long", 0.7, 10 * budget, leg)
    stated("scale", "slow", 0.2, 50_000, leg)
    stated("scale", "planner", 0.8, budget, leg, model=True)
    stated("scale", "partial", 0.4, budget, [REACH_V1])
    _, suite, *_, reach = leaderboard.build("scale").read_text("utf-8").split("\n## ")

    def rows(lines, count):
        return [" ".join(x[2:].split(" | ")[:count]).split(" ±")[0] for x in lines[4:] if x]

    tables = [part.splitlines() for part in suite.split("### ")[1:]]
    assert {x[0].removesuffix(", 2 episodes"): rows(x, 3) for x in tables} == {
        f"Model-free, up to {budget / 1e6:g}M steps": ["1 high 0.500", "2 low 0.250"],
        "Model-free, up to 0.1M steps": ["1 slow 0.125"],
        f"Model-free, up to {budget / 1e5:g}M steps": ["1 long 0.750"],
        f"With the model, up to {budget / 1e6:g}M steps": ["1 planner 0.875"],
        "Not ranked": ["– reference ‡ 1.000", "– zero 0.000"],
    }
    ranked = [x.split(" steps ")[-1] for x in rows(reach.splitlines(), 3)[:6]]
    assert ranked == ["1 high", "2 partial", "3 low", "1 slow", "1 long", "1 planner"]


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


def test_copies_are_known_by_what_they_do():
    policy, random = load_policy("ppo", REACH), np.random.default_rng(0)
    first, second, *rest = policy.layers
    order = random.permutation(len(first.bias))
    permuted = replace(first, weight=first.weight[order], bias=first.bias[order])
    noise = random.normal(0, 0.01 * first.weight.std(), first.weight.shape)
    policy.save("own.npz")
    for copy in (
        replace(policy, layers=(replace(first, weight=first.weight + noise), second, *rest)),
        replace(policy, layers=(permuted, replace(second, weight=second.weight[:, order]), *rest)),
        lambda observation: policy(observation) + 0.005,
    ):
        with pytest.raises(ValueError, match="near copies"):
            flyleg_envs.score_benchmark({REACH: ["own.npz", copy]}, episodes=2)


def two_layers(path, first, second, level=0.3):
    """As a network or, by the path's suffix, as ONNX."""
    bias, observed = np.full(len(second), level), first.shape[1]
    if path.endswith(".onnx"):
        nodes = [node("MatMul", ["x", "v"], ["h"]), node("Gemm", ["h", "w", "b"], ["a"])]
        tensors = [tensor("v", first.T), tensor("w", second.T), tensor("b", bias)]
        return save(path, nodes, tensors, {"x": ["n", observed]})
    layers = Layer(first, np.zeros(len(first))), Layer(second, 2 * bias - 1)
    Network(layers, np.zeros(observed), np.ones(observed), 5.0, env_id=REACH).save(path)
    return path


@pytest.mark.parametrize("suffix", [".npz", ".onnx"])
def test_copies_that_act_otherwise_are_known_by_their_weights(suffix):
    (observed, driven), random = sizes(REACH), np.random.default_rng(0)
    a, b = ([random.normal(0, 0.02, x) for x in ((8, observed), (driven, 8))] for _ in range(2))
    later = [x + 0.5 * y for x, y in zip(a, b, strict=True)]
    files = [two_layers(f"{k}{suffix}", *x) for k, x in enumerate((a, b, later))]
    with pytest.raises(ValueError, match=r"\(seed 0\) and .* \(seed 2\) .* in their weights"):
        flyleg_envs.score_benchmark({REACH: files}, episodes=2)


def test_separate_seeds_that_do_nothing_are_not_copies():
    (observed, driven), random = sizes(REACH), np.random.default_rng(0)
    weights = ([random.normal(0, 0.01, x) for x in ((8, observed), (driven, 8))] for _ in range(2))
    idle = [two_layers(f"{k}.npz", *x, level=-1.0) for k, x in enumerate(weights)]
    leaderboard.add("idle", idle, episodes=2, **FACTS)
    assert leaderboard.verify(board="board") == {"idle": []}
    with pytest.raises(ValueError, match="near copies"):
        flyleg_envs.score_benchmark({REACH: [idle[0], idle[0]]}, episodes=2)


def test_a_policy_that_cannot_say_its_frame_skip_is_given_it():
    shipped = load_policy("ppo", REACH)

    def policy(observation):
        return shipped(observation)

    found = flyleg_envs.score_benchmark({REACH: policy}, episodes=2, frame_skip=4).tasks[REACH]
    held, plain = (flyleg_envs.evaluate(policy, REACH, seeds=[0, 1], frame_skip=x) for x in (4, 1))
    assert found.scores == pytest.approx([held.score]) and abs(held.score - plain.score) > 0.01


def test_half_of_a_budget_has_no_second_table_of_the_same_name(scale):
    for name, steps in ("half", BUDGETS["neural"] // 2), ("whole", BUDGETS["neural"]):
        stated("scale", name, 0.5, steps, SUITES["neural"])
    assert leaderboard.build("scale").read_text("utf-8").count("### Model-free") == 1


def test_a_copy_in_another_format_is_one_too():
    layer = load_policy(network("a.npz", 0)).layers[0]
    linear("a.onnx", layer.weight.T / 2, (layer.bias + 1) / 2)
    policy = replace(load_policy("a.npz"), bound=1e9)
    with pytest.raises(ValueError, match="near copies"):
        flyleg_envs.score_benchmark({REACH: [policy, "a.onnx"]}, episodes=2)


def test_an_output_is_clipped_to_its_ids_range_when_entered_and_scored(scale):
    observed, driven = sizes(REACH_V1)
    action = np.linspace(-3, 2, driven)
    linear("a.onnx", np.zeros((observed, driven)), action)
    clipped = action.clip(-1, 1)
    expected = flyleg_envs.evaluate(lambda _: clipped, REACH_V1, seeds=[0, 1]).score
    folder = leaderboard.add("mine", ["a.onnx"], env_id=REACH_V1, episodes=2, **FACTS)
    found = flyleg_envs.score_benchmark({"reach": "a.onnx"}, episodes=2).tasks[REACH_V1]
    assert [read_entry(folder).score, *found.scores] == pytest.approx([expected] * 2, abs=1e-6)
    assert leaderboard.verify(board="board") == {"mine": []}
    with pytest.raises(ValueError, match="made for action_curve=None"):
        load_policy(network("a.npz", 0), REACH_V1)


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


def test_a_score_that_mujoco_does_not_confirm_fails(monkeypatch):
    monkeypatch.setattr(verification, "is_clearly_lower", lambda *_: False)
    leaderboard.add("mine", [network("a.npz", 0)], episodes=32, **FACTS)
    assert leaderboard.verify(board="board") == {"mine": []}
    monkeypatch.setattr(Player, "episode_scores", lambda self, _, seeds, places: np.ones(5))
    assert "on MuJoCo" in leaderboard.verify(board="board")["mine"][0]


def test_the_test_of_the_hash_seeds_is_calibrated_on_skewed_scores():
    pairs = np.random.default_rng(0).beta(1, 4, (1000, 2, 400))
    assert not any(is_clearly_lower(*pair) for pair in pairs)
    assert 30 < sum(is_clearly_lower(*pair, 0.05) for pair in pairs) < 70
    gain = 12 * pairs.std() / np.sqrt(400)  # twelve standard errors of a score
    assert all(is_clearly_lower(hashed, public + gain) for hashed, public in pairs[:100])


@pytest.mark.parametrize(
    ("name", "env_id"),
    [(name, x) for name in ("ppo", "gradient") for x in BENCHMARK + BENCHMARK_V0]
    + [("ppo", x) for x in SUITES["fly"]],
)
def test_each_id_ships_its_entrys_first_seed(name, env_id):
    policy = load_policy(name, env_id)
    entered = load_policy(OWN_BOARD / f"entries/{name}-{task_name(env_id)}/seed0.npz")
    assert policy.env_id == env_id
    np.testing.assert_array_equal(policy.layers[0].weight, entered.layers[0].weight)


def test_the_page_has_what_score_benchmark_gives():
    page = (OWN_BOARD / "README.md").read_text(encoding="utf-8")
    ids = [*SUITES, "leg-v0", "neural-v0"]
    found = flyleg_envs.score_benchmark(str(OWN_BOARD / "entries/ppo-{task}"), ids=ids)
    for name in ids:
        section = page.split(f"## The {name} suite")[1].split("\n## ")[0]
        assert f" | {found.suites[name].score:.3f} ± " in section
