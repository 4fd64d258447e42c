"""An entry: a folder with `entry.json` and one policy file for each training seed."""

import re
import warnings
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal

import msgspec

from flyleg_envs.envs.registry import IDS, OWN_IDS
from flyleg_envs.files import PathLike, write_text
from flyleg_envs.files.provenance import digest
from flyleg_envs.leaderboard.ranked_task import changed_arguments, refuse_changes
from flyleg_envs.scoring.archive import StoredId
from flyleg_envs.scoring.inputs import UNRECORDED_MODEL, Inputs, with_leg
from flyleg_envs.scoring.rollout import TEST_SEEDS, TRACKING_FIGURES
from flyleg_envs.tables.text import read_text
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.values import NonNegative, Whole

ENTRY = "entry.json"
OWN_BOARD = Path(__file__).resolve().parent

Episodes = Annotated[int, msgspec.Meta(ge=2, description="a whole number of at least 2")]

_ROUNDING = 0.02  # by which weights in float16 may change a score
_SCORES = re.compile(r'(?:(?<=\n {6}"episodes": )|(?<=\n {8}"curve": ))\[[^]]*]')  # as JSON


class RunRecord(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What an entry keeps of a run, to show how many steps its policy was trained for."""

    policy_sha256: str
    steps: Whole
    curve: tuple[float, ...]  # the validation score of each checkpoint
    score: float | None  # as the run found it, unless the entry is scored under other conditions

    def is_of(self, policy: Path, score: float) -> bool:
        """Whether it is the record of this file, which earns this score."""
        earns_it = self.score is None or abs(score - self.score) <= _ROUNDING
        return earns_it and digest(policy) == self.policy_sha256


class Seed(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    seed: Whole
    steps: Whole
    seconds: NonNegative
    result: dict[str, float]  # the figures of its score
    episodes: tuple[float, ...] = ()  # the score of each, in format 2
    run: RunRecord | None = None  # without which its steps are only stated

    def __post_init__(self) -> None:
        if self.run and self.steps < self.run.steps:
            raise ValueError(f"A run took {self.run.steps} steps, not {self.steps}. State those.")

    @property
    def score(self) -> float:
        return self.result["score"]


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """New entries have format 2. Format 1 is for one of the paper's ids as it stands."""

    format: Literal[1, 2]
    env_id: StoredId
    arguments: dict[str, Any]
    extra_obs: tuple[str, ...]
    model_sha256: str
    method: Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
    evidence: str  # the `kind` of its policies
    hardware: str
    version: str
    command: str
    seeds: Annotated[tuple[Seed, ...], msgspec.Meta(min_length=1)]
    model_access: bool = False  # whether the method plans with the equations of motion
    inputs: Inputs = msgspec.field(default_factory=dict)  # its leg, and its files' content

    def __post_init__(self) -> None:
        if len({seed.seed for seed in self.seeds}) < len(self.seeds):
            raise ValueError("A training seed is given twice. Give each once.")
        refuse_recording(self.env_id, self.evidence)
        needed = {"score", "effort", *(TRACKING_FIGURES if self.env_id in IDS else ())}
        if self.changes:  # which can leave these terms out of the reward
            needed -= {"reward_qpos", "reward_qvel"}
        if any(needed - seed.result.keys() for seed in self.seeds):
            raise ValueError("A result lacks one of its figures.")
        counts = {len(seed.episodes) for seed in self.seeds}
        if self.format == 2 and (len(counts) > 1 or min(counts) < 2):
            raise ValueError("Each seed needs the scores of the same two or more episodes.")
        if self.format == 1:
            if self.env_id not in IDS or self.evidence == "onnx" or any(counts):
                raise ValueError("It has what only format 2 may have.")
            refuse_changes(self.env_id, changed_arguments(self.env_id, self.arguments))

    @property
    def score(self) -> float:
        return fmean(seed.score for seed in self.seeds)

    @property
    def failure_rate(self) -> float | None:
        rates = [x.result["failure_rate"] for x in self.seeds if "failure_rate" in x.result]
        return fmean(rates) if rates else None

    @property
    def changes(self) -> dict[str, Any]:
        """The arguments that it is scored with, and that differ from the id's own."""
        return self.arguments if self.format == 2 else {}

    @property
    def scored_with(self) -> dict[str, Any]:
        """Its changes, and its leg if the id names none. The id has to be registered."""
        return with_leg(self.env_id, self.changes, UNRECORDED_MODEL)

    @property
    def privileged(self) -> bool:
        return self.changes.get("senses") == "privileged"

    @property
    def episodes(self) -> int:
        return len(self.seeds[0].episodes) or len(TEST_SEEDS)

    def file(self, seed: Seed) -> str:
        return file_name(seed.seed, self.evidence)


def file_name(seed: int, evidence: str) -> str:
    return f"seed{seed}.{'onnx' if evidence == 'onnx' else 'npz'}"


def entry_folders(board: PathLike) -> list[Path]:
    entries = Path(board, "entries").expanduser()
    folders = sorted(x for x in entries.glob("[!.]*") if x.is_dir())
    if not folders:
        raise ValueError(
            f"There are no entries in {entries}. Make one with `flyleg leaderboard add`."
        )
    return folders


def read_entry(folder: Path) -> Entry:
    try:
        return msgspec.json.decode(read_text(folder / ENTRY), type=Entry)
    except (msgspec.MsgspecError, OSError, ValueError) as error:
        raise ValueError(
            f"{folder / ENTRY} is not a valid entry of format 1 or 2: {error}. Make it again with "
            "`flyleg leaderboard add`, or upgrade flyleg-envs if a later release wrote it."
        ) from None


def write_entry(folder: Path, entry: Entry) -> None:
    text = msgspec.json.format(msgspec.json.encode(entry)).decode()
    on_one_line = _SCORES.sub(lambda scores: "".join(scores.group().split()), text)
    write_text(folder / ENTRY, on_one_line + "\n")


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


def is_own_board(board: PathLike) -> bool:
    return Path(board).expanduser().resolve() == OWN_BOARD


def is_installed(board: PathLike) -> bool:
    """Whether it is the project's board in an installed package, and not in a clone."""
    return is_own_board(board) and not (OWN_BOARD.parent / "pyproject.toml").is_file()


def refuse_recording(env_id: str, evidence: str) -> None:
    if env_id in OWN_IDS.keys() - IDS and evidence == "actions":
        raise ValueError(
            f"{env_id} takes policies only, and these are recorded actions. Export the agent as "
            "ONNX."
        )
