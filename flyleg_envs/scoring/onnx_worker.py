"""Check and run one ONNX model, in a process of its own that `onnx_policy.py` starts.

This is a script that imports nothing of flyleg-envs. A message in either direction is a line of
JSON, and then as many bytes as its `size` says. The first request has the model, and the rest have
observations. The process ends itself if one takes longer than its `seconds`.
"""

import faulthandler
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.inliner
import onnxruntime

_DOMAINS = {"": "", "ai.onnx": "", "ai.onnx.ml": "ai.onnx.ml"}
_RANDOM = ("Random", "Bernoulli", "Multinomial")  # how the names of such operators begin
_MOST_ACTIONS = 4096
_MATRICES, _SAMPLE = 16, 1024  # how many of its weights are shown, to tell copies by


class Graph:
    """Its first input and output are the observation and the action. The rest are its memory."""

    def __init__(self, model: Any) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.use_deterministic_compute = True
        options.log_severity_level = 4
        options.add_session_config_entry("session.load_model_format", "ONNX")
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )
        self._inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        if not self._inputs or len(self._inputs) != len(outputs):
            raise ValueError(
                f"it has {len(self._inputs)} inputs and {len(outputs)} outputs. Export the "
                "observation and the action, and then an input and an output for each memory"
            )
        if other := [x for x in (*self._inputs, *outputs) if x.type != "tensor(float)"]:
            raise ValueError(f"{other[0].name!r} is a {other[0].type}. Export it as float32")
        shape = self._inputs[0].shape
        if len(shape) != 2 or not _fixed(shape[1]) or (_fixed(shape[0]) and shape[0] != 1):
            raise ValueError(
                f"its observation has shape {shape}. Export it as (batch, values), where the "
                "batch is dynamic or 1"
            )
        self.observed, self._batched = shape[1], not _fixed(shape[0])
        for x in self._inputs[1:]:
            if sum(not _fixed(size) for size in x.shape) != self._batched:
                raise ValueError(
                    f"its memory {x.name!r} has shape {x.shape}. Make its batch axis dynamic if "
                    "the observation's is, and no other"
                )
        self.has_memory = len(self._inputs) > 1
        self._memories: list[list[np.ndarray]] = []

    def act(self, observations: np.ndarray, fresh: bool) -> np.ndarray:
        batches = [observations] if self._batched else list(observations[:, None])
        if fresh:
            self._memories = [self._empty_memory(len(batch)) for batch in batches]
        return np.concatenate([self._step(*x) for x in zip(batches, self._memories, strict=True)])

    def _empty_memory(self, members: int) -> list[np.ndarray]:
        shapes = ([n if _fixed(n) else members for n in x.shape] for x in self._inputs[1:])
        return [np.zeros(shape, np.float32) for shape in shapes]

    def _step(self, batch: np.ndarray, memory: list[np.ndarray]) -> np.ndarray:
        given = {x.name: value for x, value in zip(self._inputs, [batch, *memory], strict=True)}
        actions, *kept = self._session.run(None, given)
        if actions.ndim != 2 or len(actions) != len(batch) or actions.shape[1] > _MOST_ACTIONS:
            raise ValueError(
                f"its first output has shape {actions.shape} for {len(batch)} observations. "
                "Export the action there, as (batch, actions)"
            )
        if [x.shape for x in kept] != [x.shape for x in memory]:
            raise ValueError("its memory changes shape. Give the outputs in the inputs' order")
        memory[:] = kept
        return actions


def checked_model(content: bytes) -> Any:
    """The model with its functions written out, if it keeps to itself and to the standard."""
    model = onnx.load_model_from_string(content)
    model.DiscardUnknownFields()
    for tensor in _parts(model, onnx.TensorProto):
        if tensor.external_data or tensor.data_location != onnx.TensorProto.DEFAULT:
            raise ValueError(
                f"the tensor {tensor.name!r} is kept in another file. Export everything into one, "
                "in PyTorch with external_data=False"
            )
    if model.functions:
        model = onnx.inliner.inline_local_functions(model)
    off = _constant_falses(model)
    for node in _parts(model, onnx.NodeProto):
        if node.domain not in _DOMAINS or not onnx.defs.has(node.op_type, _DOMAINS[node.domain]):
            name = f"{node.domain}.{node.op_type}".lstrip(".")
            raise ValueError(f"{name!r} is a custom operator. Export with ONNX's own alone")
        drops = node.op_type == "Dropout" and any(x and x not in off for x in node.input[2:])
        if drops or node.op_type.startswith(_RANDOM):
            raise ValueError(
                f"{node.op_type} draws random numbers, so its score could not be repeated. Export "
                "the deterministic action, in PyTorch after calling eval()"
            )
    return model


def _constant_falses(model: Any) -> set[str]:
    """The names that stand for a constant False, in every graph that has them."""
    defined: list[tuple[str, Any]] = []
    for graph in _parts(model, onnx.GraphProto):
        defined += [(x.name, x) for x in graph.initializer]
        defined += [(x.name, None) for x in graph.input]
        for node in graph.node:
            is_constant = node.op_type == "Constant" and node.attribute
            defined += [(x, node.attribute[0].t if is_constant else None) for x in node.output]

    def is_false(tensor: Any) -> bool:
        is_switch = tensor is not None and tensor.data_type == onnx.TensorProto.BOOL
        return is_switch and not onnx.numpy_helper.to_array(tensor).any()

    return {name for name, _ in defined} - {name for name, x in defined if not is_false(x)}


def _weights(model: Any) -> list[list[float]]:
    floats = (x for x in _parts(model, onnx.TensorProto) if x.data_type == x.FLOAT)
    matrices = [x for x in floats if sum(size > 1 for size in x.dims) > 1][:_MATRICES]
    return [onnx.numpy_helper.to_array(x).flat[:_SAMPLE].tolist() for x in matrices]


def _parts(message: Any, kind: type) -> Iterator[Any]:
    """Every message of that kind, at any depth: in subgraphs, functions and attributes too."""
    if isinstance(message, kind):
        yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for inner in [value] if hasattr(value, "ListFields") else value:
                yield from _parts(inner, kind)


def _fixed(size: object) -> bool:
    return isinstance(size, int)


def _limit_memory(more_bytes: int) -> None:
    if sys.platform == "linux":
        import resource

        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        before, hard = resource.getrlimit(resource.RLIMIT_AS)
        if before == resource.RLIM_INFINITY or before > used + more_bytes:
            resource.setrlimit(resource.RLIMIT_AS, (used + more_bytes, hard))


def serve() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a library prints is taken for a reply
    onnxruntime.disable_telemetry_events()
    graph = None
    for line in requests:
        request, answer = json.loads(line), b""
        content = requests.read(request["size"])
        # This watchdog is a thread in C, so it ends the process whatever the model is doing.
        faulthandler.dump_traceback_later(request["seconds"], exit=True)
        reply: dict[str, Any] = {}
        try:
            if graph is None:
                _limit_memory(request["memory"])
                graph = Graph(model := checked_model(content))
                reply = {"observed": graph.observed, "has_memory": graph.has_memory}
                reply["weights"] = _weights(model)
            else:
                observations = np.frombuffer(content, np.float32).reshape(-1, graph.observed)
                answer = graph.act(observations, request["fresh"]).tobytes()
        except Exception as error:  # the libraries have many kinds, with no common base
            reply = {"error": str(error)[:1000] or repr(error), "own": type(error) is ValueError}
        faulthandler.cancel_dump_traceback_later()
        replies.write(json.dumps(reply | {"size": len(answer)}).encode() + b"\n" + answer)
        replies.flush()


if __name__ == "__main__":
    serve()
