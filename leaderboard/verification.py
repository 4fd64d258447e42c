"""Score each entry again, and on seeds that it cannot have been tuned to."""

import hashlib
import json
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from flyleg_envs.envs.registry import arguments_of
from flyleg_envs.files import PathLike
from flyleg_envs.leaderboard.entry import (
    OWN_BOARD,
    Entry,
    Seed,
    entry_folders,
    is_own_board,
    read_entry,
    refuse_copies,
)
from flyleg_envs.leaderboard.ranked_task import check_for_own_board, model_hash, setup_of
from flyleg_envs.progress import progress
from flyleg_envs.scoring.inputs import changed, data_inputs
from flyleg_envs.scoring.policies import SavedPolicy, read_policy
from flyleg_envs.scoring.protocol import scoring_player
from flyleg_envs.scoring.rollout import Player
from flyleg_envs.task.episodes import DivergenceError
from flyleg_envs.task.setup import Setup

TOLERANCE = 0.005
FALSE_ALARM = 1e-6  # the chance that an honest file fails on its hash seeds
_ERROR_TOLERANCE = 0.02  # relative, for the figures in degrees and µm and the standard error
_SAMPLED_PUBLIC, _SAMPLED_HASHED = 16, 48  # episodes of the quick check
_SUSPICIOUS = 0.02  # the chance that an honest file's sample calls for the whole check

_Compiled = dict[str, tuple[Setup, Player]]  # for each task, so that it is compiled once


def verify(
    names: Sequence[str] = (), board: PathLike = OWN_BOARD, *, quick: bool = False
) -> dict[str, list[str]]:
    """Score leaderboard entries again on MuJoCo, and say where they differ from what they state.

    `names` are the entries' folder names, by default all on the `board`. Returns a list of problems
    for each name, as sentences. An empty list means that the entry holds.

    The score must agree to 0.005. Unless an entry is of recorded actions or has format 1, each
    policy also plays seeds derived from its own file's hash. It fails if it scores clearly lower
    there, as one that was tuned to the public seeds would.

    With `quick`, such a policy plays only a sample of its episodes, on the compiled engine, and all
    of them only if the sample looks wrong.
    """
    folders = {folder.name: folder for folder in entry_folders(board)}
    if unknown := [name for name in names if name not in folders]:
        raise ValueError(f"Unknown entry {unknown[0]!r}. Choose from {', '.join(folders)}.")
    problems: dict[str, list[str]] = {}
    compiled: _Compiled = {}
    with progress("Verifying", len(names or folders)) as update:
        for name in names or folders:
            update(len(problems), name)
            try:
                entry = read_entry(folders[name])
                if is_own_board(board):
                    check_for_own_board(entry.env_id, entry.changes, entry.episodes)
                problems[name] = _problems(folders[name], entry, compiled, quick)
            except (ValueError, DivergenceError) as error:
                problems[name] = [str(error)]
    return problems


def hash_seeds(content: bytes, count: int) -> list[int]:
    """Reset seeds that change with any change to a file."""
    entropy = int.from_bytes(hashlib.sha256(content).digest())
    return np.random.SeedSequence(entropy).generate_state(count, np.uint64).tolist()


def is_clearly_lower(hashed: np.ndarray, public: np.ndarray, chance: float = FALSE_ALARM) -> bool:
    """By Welch's one-sided test on episodes' scores, and by more than the tolerance."""
    from scipy import stats

    gap = public.mean() - hashed.mean()
    if gap <= TOLERANCE or not (hashed.std() or public.std()):
        return bool(gap > TOLERANCE)
    moments = [x for one in (hashed, public) for x in (one.mean(), one.std(ddof=1), len(one))]
    test = stats.ttest_ind_from_stats(*moments, equal_var=False, alternative="less")
    return bool(test.pvalue < chance)


def _problems(folder: Path, entry: Entry, compiled: _Compiled, quick: bool) -> list[str]:
    given = entry.scored_with
    for name in changed(entry.inputs, data_inputs(entry.env_id, given)):
        value = arguments_of(entry.env_id, **given)[name]
        return [
            f"Its {name}, {value}, has changed since it was entered. Restore it, or enter anew."
        ]
    if entry.model_sha256 != model_hash(entry.env_id, given):
        return [f"Its model is not that of {entry.env_id}. Enter it again with the shipped model."]
    paths = [folder / entry.file(seed) for seed in entry.seeds]
    files = {path.name: (path, read_policy(path)) for path in paths}
    for name, (_, policy) in files.items():
        held = policy.kind, getattr(policy, "extra_obs", entry.extra_obs)
        if held != (claimed := (entry.evidence, entry.extra_obs)):
            return [f"{name} holds {held}, and the entry says {claimed}."]
        if getattr(policy, "model_access", False) and not entry.model_access:
            return [f"{name} was made with access to the model, and the entry does not say so."]
    refuse_copies(files)
    task = json.dumps([entry.env_id, given, entry.extra_obs], sort_keys=True)
    if task not in compiled:
        setup = setup_of(entry.env_id, given, entry.extra_obs)
        batch = range(_SAMPLED_PUBLIC + _SAMPLED_HASHED)
        compiled[task] = setup, Player(setup, batch, "auto", forgiving=True)
    setup, sampler = compiled[task]
    is_sampled = entry.format == 2 and entry.evidence != "actions"
    whole = max(setup.task.scored_episodes, len(setup.task.trials()))
    seeds = None if entry.format == 1 or entry.episodes == whole else range(entry.episodes)
    player = scoring_player(setup, seeds, "auto" if quick and is_sampled else "mujoco")
    problems = []
    for seed, (path, policy) in zip(entry.seeds, files.values(), strict=True):
        if quick and is_sampled and _sample_agrees(sampler, policy, path, seed):
            continue
        rollout = player(policy)
        public = rollout.episode_scores()
        found = _differences(seed, rollout.score().figures(), public)
        if is_sampled:
            found += _signs_of_tuning(sampler, policy, path, public)
        problems += [f"Seed {seed.seed}: {problem}" for problem in found]
    return problems


def _signs_of_tuning(
    player: Player, policy: SavedPolicy, path: Path, public: np.ndarray
) -> list[str]:
    seeds = hash_seeds(path.read_bytes(), len(public))
    hashed = player.episode_scores(policy, seeds, places=range(len(seeds)))
    if not is_clearly_lower(hashed, public):
        return []
    return [
        f"it scores {public.mean():.3f} on the public seeds, and only {hashed.mean():.3f} on seeds "
        "from its hash. Train and choose it on others."
    ]


def _sample_agrees(player: Player, policy: SavedPolicy, path: Path, seed: Seed) -> bool:
    """The entry's own figures choose the sample, so a false one cannot be put where it is safe."""
    stated, content = np.array(seed.episodes), path.read_bytes()
    chooser = np.random.default_rng(hash_seeds(content + stated.tobytes(), 1))
    chosen = chooser.permutation(len(stated))[:_SAMPLED_PUBLIC].tolist()
    seeds = [*chosen, *hash_seeds(content, _SAMPLED_HASHED)]
    scores = player.episode_scores(policy, seeds, [*chosen, *range(_SAMPLED_HASHED)])
    public, hashed = np.split(scores, [len(chosen)])
    return (
        abs(stated.mean() - seed.score) <= TOLERANCE / 10
        and np.abs(public - stated[chosen]).mean() <= TOLERANCE / 2
        and not is_clearly_lower(hashed, stated, _SUSPICIOUS)
    )


def _differences(seed: Seed, measured: dict[str, float], episodes: np.ndarray) -> list[str]:
    if seed.result.keys() != measured.keys():
        return [f"its figures should be {', '.join(measured)}."]
    found = []
    for name, stated in seed.result.items():
        relative = _ERROR_TOLERANCE if name.endswith(("_deg", "_um", "_error")) else 0.0
        absolute = TOLERANCE / 50 if name == "standard_error" else TOLERANCE
        if not math.isclose(stated, measured[name], rel_tol=relative, abs_tol=absolute):
            found.append(f"{name} is {measured[name]:.4f}, not {stated:.4f}.")
    if seed.episodes:
        if len(seed.episodes) != len(episodes):
            return [*found, f"it has {len(seed.episodes)} episodes, not {len(episodes)}."]
        errors = episodes - seed.episodes  # of which a few may be large, if the motion is chaotic
        if max(abs(errors.mean()), np.median(np.abs(errors))) > TOLERANCE:
            found.append("its episodes do not have the scores that the entry lists.")
    return found
