"""An ONNX model as a policy. It runs in another process, under limits of time and memory."""

import json
import os
import re
import subprocess
import sys
import time
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from flyleg_envs.extras import require
from flyleg_envs.files import PathLike, atomic

MAX_BYTES = 32 * 2**20
MAX_MEMORY = 2 * 2**30
LOAD_SECONDS = 30.0
SECONDS_PER_OBSERVATION = 0.005  # on average
SPARE_SECONDS = 10.0  # by which it may fall behind that

_NO_MEMORY = re.compile("alloc|MemoryError|overflow", re.IGNORECASE)
_QUIET = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1"}


class OnnxPolicy:
    """Takes one observation or a batch. `reset` sets its memory, if it has any, to zero."""

    kind: ClassVar[str] = "onnx"
    batched: ClassVar[bool] = True
    low = -1.0  # the least action. The file does not say, so whoever knows its id sets this.
    _spare: float  # seconds

    def __init__(self, path: PathLike) -> None:
        require("onnx", "onnx", "onnxruntime")
        self._path = path
        with Path(path).open("rb") as file:
            self._content = file.read(MAX_BYTES + 1)
        if len(self._content) > MAX_BYTES:
            raise ValueError(f"{path} is over {MAX_BYTES // 2**20} MiB. Export a smaller network.")
        self._start()

    def reset(self) -> None:
        self._members: int | None = None

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        x = np.asarray(observation, dtype=np.float32)
        if x.shape[-1:] != (self._observed,):
            raise ValueError(
                f"{self._path} takes {self._observed} values, and the observation has shape "
                f"{x.shape}. Give the id (--env) and the arguments (--set) of its training."
            )
        members = x.size // self._observed
        fresh = self._members is None or not self._has_memory
        if self._has_memory and self._members not in (None, members):
            raise ValueError("The number of observations has changed. Call the policy's reset().")
        allowed, began = self._spare + members * SECONDS_PER_OBSERVATION, time.monotonic()
        _, answer = self._ask(x.tobytes(), allowed, fresh=fresh)
        self._spare = min(max(allowed - (time.monotonic() - began), 0.0), SPARE_SECONDS)
        self._members = members
        return np.frombuffer(answer, np.float32).reshape(*x.shape[:-1], -1).clip(self.low, 1.0)

    def save(self, path: PathLike) -> None:
        with atomic(path) as temporary:
            temporary.write_bytes(self._content)

    def __getstate__(self) -> dict[str, Any]:
        return {"_path": self._path, "_content": self._content, "low": self.low}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy has a process of its own, and starts with no memory."""
        vars(self).update(state)
        self._start()

    def _start(self) -> None:
        self._worker: Any = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("onnx_worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _QUIET,
        )
        self._stop = weakref.finalize(self, _stop, self._worker, os.getpid())
        facts, _ = self._ask(self._content, LOAD_SECONDS, memory=MAX_MEMORY)
        self._observed, self._has_memory = facts["observed"], facts["has_memory"]
        self._spare, self.weights = SPARE_SECONDS, facts["weights"]  # a sample of each matrix
        self.reset()

    def _ask(self, content: bytes, seconds: float, **more: Any) -> tuple[dict[str, Any], bytes]:
        if not self._stop.alive:
            raise ValueError(f"{self._path} was stopped by an earlier error. Load it again.")
        request, began = {"size": len(content), "seconds": seconds, **more}, time.monotonic()
        try:
            with suppress(BrokenPipeError):  # it has ended, as the empty reply then shows
                self._worker.stdin.write(json.dumps(request).encode() + b"\n" + content)
                self._worker.stdin.flush()
            reply = json.loads(self._worker.stdout.readline() or "{}")
            if reply and "error" not in reply:
                return reply, self._worker.stdout.read(reply["size"])
            cause = _cause(reply, late=time.monotonic() - began >= seconds)
            raise ValueError(f"{self._path} is refused as a policy: {cause}.")
        except BaseException:  # also an interrupt, after which the next reply would be this one's
            self._stop()
            raise


def _cause(reply: dict[str, Any], late: bool) -> str:
    if not reply and late:
        return (
            f"it is too slow. It has {LOAD_SECONDS:g} s to load, and then "
            f"{1000 * SECONDS_PER_OBSERVATION:g} ms for each observation, with {SPARE_SECONDS:g} s "
            "to spare. Export a smaller network, with no endless loop"
        )
    if not reply:
        return "ONNX Runtime crashed on it. Check that `import onnxruntime` works, and export again"
    said = " ".join(reply["error"].split())
    if reply["own"]:
        return said
    if _NO_MEMORY.search(said):
        return f"it needs over {MAX_MEMORY / 2**30:g} GiB of memory. Export a smaller network"
    return f"ONNX Runtime cannot run it ({said}). Export it again, perhaps for an older opset"


def _stop(worker: Any, owner: int) -> None:
    if os.getpid() == owner:  # a forked child leaves its parent's worker alone
        worker.kill()
        worker.wait()
        worker.stdout.close()
        with suppress(BrokenPipeError):
            worker.stdin.close()
