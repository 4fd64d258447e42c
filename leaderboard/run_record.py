"""What an entry keeps of a run, to show how many steps its policy was trained for."""

import warnings
from pathlib import Path

import msgspec

from flyleg_envs.files import PathLike
from flyleg_envs.files.provenance import digest
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.values import Whole

_ROUNDING = 0.02  # by which weights in float16 may change a score


class RunRecord(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    policy_sha256: str
    steps: Whole
    curve: tuple[float, ...]  # the validation score of each checkpoint
    score: float | None  # as the run found it, unless the entry is scored under other conditions

    def is_of(self, policy: Path, score: float) -> bool:
        """Whether it is the record of this file, which earns this score."""
        earns_it = self.score is None or abs(score - self.score) <= _ROUNDING
        return earns_it and digest(policy) == self.policy_sha256


def read_record(path: PathLike) -> RunRecord | None:
    """That of a finished run whose curve and checkpoints bear out its summary and its policy."""
    run = RunFolder(path)
    if not run.summary.is_file():
        return None
    summary, curve = run.read_summary(), run.read_curve() if run.curve.is_file() else []
    chosen = run.checkpoint(summary.chosen_steps)
    if (
        summary.result is None
        or summary.steps != max((row.get("steps", 0) for row in curve), default=None)
        or summary.chosen_steps > summary.steps
        or not chosen.is_file()
        or digest(chosen) != digest(run.policy)
    ):
        warn_unrecorded(path)
        return None
    scores = tuple(round(row.get("validation_score", 0.0), 6) for row in curve)
    return RunRecord(digest(chosen), summary.steps, scores, summary.result.get("score"))


def warn_unrecorded(path: PathLike) -> None:
    warnings.warn(
        f"The summary, curve and checkpoints in {path} do not all belong to its policy, so it "
        "counts as a file with no run's record. Restore them, or train it again.",
        stacklevel=2,
    )
