import copy
import json
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto, helper

import flyleg_envs
from flyleg_envs import load_policy
from flyleg_envs.envs.registry import DEFAULT_ID
from flyleg_envs.scoring import onnx_policy
from tests.scoring.graphs import linear, node, save, tensor, value


def test_a_model_scores_as_the_same_function_in_numpy(flyleg):
    weight = np.random.default_rng(0).normal(0, 0.01, (86, 15))
    linear("p.onnx", weight, np.full(15, 0.1))
    expected = flyleg_envs.evaluate(lambda x: x @ weight + 0.1, seeds=[0, 1]).score
    said = json.loads(flyleg("evaluate", "p.onnx", "--env", DEFAULT_ID, "--seeds", 0, 2, "--json"))
    assert said["score"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("batch", ["batch", 1])
def test_memory_is_kept_for_each_member_until_a_reset(batch):
    nodes = [node("Add", ["m", "x"], ["sum"]), node("Squeeze", ["sum", "first"], ["a"])]
    inputs = {"x": [batch, 3], "m": [1, batch, 3]}
    policy = load_policy(save("p.onnx", nodes, [tensor("first", [0], int)], inputs, ["a", "sum"]))
    steps = np.random.default_rng(0).uniform(0, 0.2, (4, 2, 3))
    np.testing.assert_allclose([policy(x) for x in steps], steps.cumsum(axis=0), 1e-6)
    with pytest.raises(ValueError, match="reset"):
        policy(steps[0, 0])
    with pytest.raises(ValueError, match="takes 3 values"):
        policy(np.zeros(4))
    policy.reset()
    np.testing.assert_allclose(policy(steps[0, 0]), steps[0, 0], 1e-6)
    if batch == 1:
        np.testing.assert_allclose(copy.deepcopy(policy)(steps[1]), steps[1], 1e-6)


def outside():
    Path("secret.bin").write_bytes(np.ones(3, np.float32).tobytes())
    found = TensorProto(name="w", data_type=1, dims=[3], data_location=TensorProto.EXTERNAL)
    found.external_data.add(key="location", value="secret.bin")
    return found


def in_function(inner):
    versions = [helper.make_opsetid(*x) for x in (("", 18), ("com.microsoft", 1))]
    function = helper.make_function("mine", "F", ["x"], ["a"], [inner], versions)
    return {"nodes": [node("F", ["x"], ["a"], domain="mine")], "functions": [function]}


def in_branch(inner):
    branch = helper.make_graph([inner], "branch", [], [value(inner.output[0], None)])
    choice = node("If", ["yes"], ["a"], then_branch=branch, else_branch=branch)
    return {"nodes": [choice], "tensors": [tensor("yes", True, bool)]}


def dropout(nodes, tensors):
    nodes = [*nodes, node("Dropout", ["x", "ratio", "training"], ["a"])]
    return {"nodes": nodes, "tensors": [tensor("ratio", 0.5), *tensors]}


REFUSED = {
    "weights": lambda: {"nodes": [node("Add", ["x", "w"], ["a"])], "tensors": [outside()]},
    "branch": lambda: in_branch(node("Constant", [], ["b"], value=outside())),
    "function": lambda: in_function(node("Constant", [], ["a"], value=outside())),
    "custom": lambda: in_function(node("Gelu", ["x"], ["a"], domain="com.microsoft")),
    "unlisted": lambda: {"nodes": [node("SimplifiedLayerNormalization", ["x", "x"], ["a"])]},
    "random": lambda: in_branch(node("RandomUniformLike", ["x"], ["b"])),
    "dropout": lambda: {"nodes": [node("Dropout", ["x", "", "training"], ["a"])]},
    "training": lambda: dropout([], [tensor("training", True, bool)]),
    "memory": lambda: {"nodes": [node("Relu", ["x"], ["a"])], "outputs": ["a", "x"]},
}


@pytest.mark.parametrize(
    ("case", "message"),
    [
        *((case, "kept in another file") for case in ("weights", "branch", "function")),
        *((case, "custom operator") for case in ("custom", "unlisted")),
        *((case, "random numbers") for case in ("random", "dropout", "training")),
        ("memory", "1 inputs and 2 outputs"),
    ],
)
def test_what_breaks_the_contract_is_refused(case, message):
    with pytest.raises(ValueError, match=message):
        load_policy(save("p.onnx", **REFUSED[case]()))


def test_a_function_of_standard_operators_is_allowed():
    policy = load_policy(save("p.onnx", **in_function(node("Abs", ["x"], ["a"]))))
    assert policy([-0.5, 0.25, 3]).tolist() == [0.5, 0.25, 1]


def test_dropout_with_training_off_changes_nothing():
    off = tensor("training", False, bool)
    for graph in dropout([], [off]), dropout([node("Constant", [], ["training"], value=off)], []):
        assert load_policy(save("p.onnx", **graph))([0.5, 0.25, 1]).tolist() == [0.5, 0.25, 1]


def test_a_file_is_not_scored_on_a_task_that_nobody_named(flyleg):
    linear("p.onnx", np.zeros((86, 15)), np.zeros(15))
    assert "does not say which task" in flyleg("evaluate", "p.onnx", fails=True)


def test_a_damaged_or_large_file_is_refused(flyleg):
    Path("p.onnx").write_text("not a model")
    assert "Export it again" in flyleg("evaluate", "p.onnx", fails=True)
    Path("p.onnx").write_bytes(bytes(onnx_policy.MAX_BYTES + 1))
    assert "over 32 MiB" in flyleg("evaluate", "p.onnx", fails=True)


def test_an_endless_loop_is_stopped(monkeypatch):
    monkeypatch.setattr(onnx_policy, "SPARE_SECONDS", 0.3)
    given = [value("i", [], TensorProto.INT64), value("go", [], TensorProto.BOOL), value("y", None)]
    steps = [node("Identity", ["go"], ["on"]), node("Sin", ["y"], ["z"])]
    body = helper.make_graph(steps, "body", given, [value("on", [], 9), value("z", None)])
    loop = node("Loop", ["", "yes", "x"], ["a"], body=body)
    policy = load_policy(save("p.onnx", [loop], [tensor("yes", True, bool)]))
    began = time.monotonic()
    with pytest.raises(ValueError, match="too slow"):
        policy(np.ones(3))
    assert time.monotonic() - began < 5
    with pytest.raises(ValueError, match="Load it again"):
        policy(np.ones(3))


@pytest.mark.skipif(sys.platform != "linux", reason="the limit is Linux's")
def test_a_demand_for_more_memory_than_the_limit_is_stopped():
    nodes = [node("Tile", ["x", "times"], ["big"]), node("ReduceMax", ["big", "rows"], ["a"])]
    tensors = [tensor("times", [2**28, 1], int), tensor("rows", [0], int)]  # 3 GiB
    with pytest.raises(ValueError, match="over 2 GiB"):
        load_policy(save("p.onnx", nodes, tensors))(np.ones(3))
