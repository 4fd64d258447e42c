"""What a run folder holds. Reading one needs only the base install."""

import csv
import os
import platform
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from filelock import FileLock, Timeout

import flyleg_envs
from flyleg_envs.files import PathLike, write_text
from flyleg_envs.scoring.policies import RUN_POLICY

Row = dict[str, float]
_Stored = TypeVar("_Stored")

_PACKAGES = ("mujoco", "gymnasium", "numpy", "llvmlite", "torch", "stable-baselines3")


class Summary(msgspec.Struct, kw_only=True):
    """`run.json`. `result` is None until the run has finished."""

    format: Literal[1] = 1
    env_id: str
    arguments: dict[str, Any]
    extra_obs: tuple[str, ...]
    method: str
    seed: int
    command: str
    versions: dict[str, str]
    hardware: str
    steps: int = 0
    seconds: float = 0.0
    chosen_steps: int = 0  # the checkpoint that became policy.npz
    diverged_episodes: int = 0  # of those that it trained on
    result: dict[str, float] | None = None  # the figures of its score


class RunFolder:
    """The paths of a run's files, which need not exist yet, and the readers of its records."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()
        self.config = self.path / "config.yaml"
        self.summary = self.path / "run.json"
        self.curve = self.path / "curve.csv"
        self.log = self.path / "log.txt"  # of a run in a sweep
        self.policy = self.path / RUN_POLICY
        self.state = self.path / "checkpoints" / "latest.pt"

    def checkpoint(self, steps: float) -> Path:
        return self.state.with_name(f"step_{int(steps):09d}.npz")

    def read_summary(self) -> Summary:
        if not self.summary.is_file():
            raise ValueError(f"{self.path} has no run.json. Give a folder from `flyleg train`.")
        return read_stored(self.summary, msgspec.json.decode, Summary)

    def write_summary(self, summary: Summary) -> None:
        write_text(self.summary, msgspec.json.format(msgspec.json.encode(summary)).decode() + "\n")

    def is_finished(self) -> bool:
        return self.summary.is_file() and self.read_summary().result is not None

    def locked(self) -> AbstractContextManager[object]:
        """Keep other processes out. The lock ends with the process, however that ends."""
        try:
            return FileLock(self.path / ".lock").acquire(timeout=0)
        except Timeout:
            raise RuntimeError(
                f"Another process is using {self.path}. Stop it, or wait for it."
            ) from None

    def is_live(self) -> bool:
        with suppress(RuntimeError), self.locked():
            return False
        return True

    def read_curve(self) -> list[Row]:
        return read_curve(self.curve)


def read_curve(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            return [{k: float(v) for k, v in row.items()} for row in csv.DictReader(file)]
        except (ValueError, TypeError):
            raise ValueError(f"{path} has been changed. Restore it.") from None


def read_stored(path: Path, decode: Callable[..., Any], kind: type[_Stored]) -> _Stored:
    """A file of a run as a checked `kind`, through one of msgspec's `decode` functions."""
    try:
        return decode(path.read_bytes(), type=kind)
    except msgspec.MsgspecError as error:
        raise ValueError(
            f"{path} cannot be read: {error}. Undo any edit, or upgrade flyleg-envs if a later "
            "release wrote it."
        ) from None


def versions() -> dict[str, str]:
    """Our own is the code's, since an editable install's metadata goes stale with each pull."""
    own = {"python": platform.python_version(), "flyleg-envs": flyleg_envs.__version__}
    return own | {name: version(name) for name in _PACKAGES}


def processor() -> str:
    """The processor's name and its number of cores."""
    name, info = platform.processor() or platform.machine(), Path("/proc/cpuinfo")
    for line in info.read_text().splitlines() if info.is_file() else ():
        if line.startswith("model name"):
            name = line.partition(":")[2].strip()
    return f"{name}, {os.cpu_count()} cores"
