"""Score each entry again, and on seeds that it cannot have been tuned to."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from flyleg_envs.envs.registry import arguments_of
from flyleg_envs.files import PathLike
from flyleg_envs.leaderboard.copies import refuse_copies
from flyleg_envs.leaderboard.entry import (
    OWN_BOARD,
    Entry,
    Seed,
    entry_folders,
    is_installed,
    is_own_board,
    read_entry,
)
from flyleg_envs.leaderboard.ranked_task import (
    check_for_own_board,
    model_hash,
    player_of,
    setup_of,
)
from flyleg_envs.progress import progress
from flyleg_envs.scoring.inputs import changed, data_inputs
from flyleg_envs.scoring.policies import SavedPolicy, read_policy
from flyleg_envs.scoring.rollout import TEST_SEEDS, Player
from flyleg_envs.task.episodes import DivergenceError

TOLERANCE = 0.005
FALSE_ALARM = 1e-6  # the chance that an honest file fails on its hash seeds
_RELATIVE_TOLERANCE = 0.02  # for the other figures, such as errors in degrees
_CONFIRMED = 5  # episodes of each policy that MuJoCo plays too
_PARTING = 2  # episodes that may fail on one processor and not on another


def verify(
    names: Sequence[str] = (), board: PathLike = OWN_BOARD, *, quick: bool = False
) -> dict[str, list[str]]:
    """Score leaderboard entries again, and say where they differ from what they state.

    `names` are the entries' folder names, by default all on the `board`. Returns a list of problems
    for each name, as sentences. An empty list means that the entry holds.

    The score must agree to 0.005. More than 20 episodes are played on the compiled engine, and a
    sample of them on MuJoCo. Unless an entry is of recorded actions or has format 1, each policy
    also plays seeds derived from its own file's hash. It fails if it scores clearly lower there, as
    one that was tuned to the public seeds would. Training seeds that are near copies of one policy
    fail, and so does a run's record that is not its policy's.

    With `quick`, only the first training seed of each entry plays.
    """
    folders = {folder.name: folder for folder in entry_folders(board)}
    if unknown := [name for name in names if name not in folders]:
        raise ValueError(f"Unknown entry {unknown[0]!r}. Choose from {', '.join(folders)}.")
    problems: dict[str, list[str]] = {}
    with progress("Verifying", len(names or folders)) as update:
        for name in names or folders:
            update(len(problems), name)
            try:
                entry = read_entry(folders[name])
                if is_own_board(board):
                    check_for_own_board(entry.env_id, entry.changes, entry.episodes)
                paths = [folders[name] / entry.file(seed) for seed in entry.seeds]
                if is_installed(board) and not all(map(Path.is_file, paths)):
                    raise ValueError(
                        "The installed package lacks its weights. Verify it in a clone."
                    )
                problems[name] = _problems(entry, paths, quick)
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


def _problems(entry: Entry, paths: list[Path], quick: bool) -> list[str]:
    given = entry.scored_with
    for name in changed(entry.inputs, data_inputs(entry.env_id, given)):
        value = arguments_of(entry.env_id, **given)[name]
        return [
            f"Its {name}, {value}, has changed since it was entered. Restore it, or enter anew."
        ]
    if entry.model_sha256 != model_hash(entry.env_id, given):
        return [f"Its model is not that of {entry.env_id}. Enter it again with the shipped model."]
    policies = {path.name: read_policy(path) for path in paths}
    for name, policy in policies.items():
        held = policy.kind, getattr(policy, "extra_obs", entry.extra_obs)
        if held != (claimed := (entry.evidence, entry.extra_obs)):
            return [f"{name} holds {held}, and the entry says {claimed}."]
        if getattr(policy, "model_access", False) and not entry.model_access:
            return [f"{name} was made with access to the model, and the entry does not say so."]
    setup = setup_of(entry.env_id, given, entry.extra_obs)
    has_weights = entry.format == 2 and entry.evidence != "actions"
    whole = max(setup.task.scored_episodes, len(setup.task.trials()))
    count = None if entry.format == 1 or entry.episodes == whole else entry.episodes
    player = player_of(setup, count, recorded=not has_weights, forgiving=True)
    mujoco, problems = Player(setup, range(_CONFIRMED), threads=None), []
    for seed, path in list(zip(entry.seeds, paths, strict=True))[: 1 if quick else None]:
        rollout = player(policy := policies[path.name])
        public = rollout.episode_scores()
        found = list(_differences(seed, rollout.score().figures(), public))
        if seed.run and not seed.run.is_of(path, seed.score):
            found.append("its run's record is that of another policy. Enter the run again.")
        if has_weights:
            found += _doubts(policy, path, public, player, mujoco)
        problems += [f"Seed {seed.seed}: {problem}" for problem in found]
    refuse_copies(setup, {entry.file(x): (policies[entry.file(x)], x.run) for x in entry.seeds})
    return problems


def _doubts(
    policy: SavedPolicy, path: Path, public: np.ndarray, player: Player, mujoco: Player
) -> Iterator[str]:
    """Whether the `public` scores fail on other seeds or, if they are many, on MuJoCo."""
    seeds = hash_seeds(path.read_bytes(), len(public))
    hashed = player.episode_scores(policy, seeds, places=range(len(seeds)))
    if is_clearly_lower(hashed, public):
        yield (
            f"it scores {public.mean():.3f} on the public seeds, and only {hashed.mean():.3f} on "
            "seeds from its hash. Train and choose it on others."
        )
    if len(public) > len(TEST_SEEDS):
        chosen = np.random.default_rng(seeds[:1]).permutation(len(public))[:_CONFIRMED].tolist()
        scores = mujoco.episode_scores(policy, [player.seeds[x] for x in chosen], chosen)
        # By the median, since an episode near to failing may part ways between the engines.
        if (error := np.median(np.abs(scores - public[chosen]))) > TOLERANCE:
            yield f"its episodes' scores differ by {error:.3f} on MuJoCo."


def _differences(seed: Seed, measured: dict[str, float], episodes: np.ndarray) -> Iterator[str]:
    if seed.result.keys() != measured.keys():
        yield f"its figures should be {', '.join(measured)}."
        return
    own = {"standard_error": TOLERANCE / 50, "failure_rate": _PARTING / len(episodes)}
    for name, stated in seed.result.items():
        relative = 0.0 if name.startswith(("score", "reward_", "effort")) else _RELATIVE_TOLERANCE
        absolute = own.get(name, TOLERANCE)
        if not math.isclose(stated, measured[name], rel_tol=relative, abs_tol=absolute):
            yield f"{name} is {measured[name]:.4f}, not {stated:.4f}."
    if len(seed.episodes) == len(episodes):
        errors = episodes - seed.episodes  # of which a few may be large, if the motion is chaotic
        if max(abs(errors.mean()), np.median(np.abs(errors))) > TOLERANCE:
            yield "its episodes do not have the scores that the entry lists."
    elif seed.episodes:
        yield f"it has {len(seed.episodes)} episodes, not {len(episodes)}."
