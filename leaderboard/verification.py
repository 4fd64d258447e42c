"""Score each entry again on MuJoCo. Its files are read as numbers and text, and never run."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from flyleg_envs.files import PathLike
from flyleg_envs.leaderboard.entry import (
    OWN_BOARD,
    Entry,
    Seed,
    entry_folders,
    model_hash,
    read_entry,
)
from flyleg_envs.progress import progress
from flyleg_envs.scoring.policies import read_policy
from flyleg_envs.scoring.protocol import evaluate
from flyleg_envs.task.episodes import DivergenceError

TOLERANCE = 0.005
_ERROR_TOLERANCE = 0.02  # relative, for the figures in degrees and µm


def verify(names: Sequence[str] = (), board: PathLike = OWN_BOARD) -> dict[str, list[str]]:
    """What is wrong with each of these entries (default: all). An empty list means nothing is."""
    folders = {folder.name: folder for folder in entry_folders(board)}
    if unknown := [name for name in names if name not in folders]:
        raise ValueError(f"Unknown entry {unknown[0]!r}. Choose from {', '.join(folders)}.")
    problems: dict[str, list[str]] = {}
    with progress("Verifying", len(names or folders)) as update:
        for name in names or folders:
            update(len(problems), name)
            try:
                problems[name] = _problems(folders[name])
            except (ValueError, DivergenceError) as error:
                problems[name] = [str(error)]
    return problems


def _problems(folder: Path) -> list[str]:
    entry = read_entry(folder)
    if entry.model_sha256 != model_hash(entry.env_id):
        return [f"Its model is not that of {entry.env_id}. Enter it again with the shipped model."]
    return [problem for seed in entry.seeds for problem in _seed_problems(folder, entry, seed)]


def _seed_problems(folder: Path, entry: Entry, seed: Seed) -> list[str]:
    policy = read_policy(folder / seed.file)
    held, claimed = (policy.kind, policy.extra_obs), (entry.evidence, entry.extra_obs)
    if held != claimed:
        return [f"{seed.file} holds {held}, and the entry says {claimed}."]
    if getattr(policy, "model_access", False) and not entry.model_access:
        return [f"{seed.file} was made with access to the model, and the entry does not say so."]
    measured, problems = asdict(evaluate(policy, entry.env_id)), []
    for name, stated in asdict(seed.result).items():
        relative = _ERROR_TOLERANCE if name.endswith(("_deg", "_um")) else 0.0
        if not math.isclose(stated, measured[name], rel_tol=relative, abs_tol=TOLERANCE):
            problems.append(f"Seed {seed.seed}: {name} is {measured[name]:.4f}, not {stated:.4f}.")
    return problems
