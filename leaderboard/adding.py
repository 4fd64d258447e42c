"""Make an entry from run folders, policy files or a baseline's name."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import gymnasium
import msgspec
import numpy as np
from gymnasium.spaces import flatdim

import flyleg_envs
from flyleg_envs.envs.registry import DEFAULT_ID, IDS, OWN_IDS, plain_id
from flyleg_envs.files import PathLike
from flyleg_envs.files.provenance import digest
from flyleg_envs.leaderboard.copies import refuse_copies
from flyleg_envs.leaderboard.entry import (
    ENTRY,
    OWN_BOARD,
    Entry,
    Episodes,
    Seed,
    file_name,
    is_own_board,
    read_entry,
    read_record,
    refuse_recording,
    warn_unrecorded,
    write_entry,
)
from flyleg_envs.leaderboard.ranked_task import (
    changed_arguments,
    check_for_own_board,
    model_hash,
    player_of,
    setup_of,
    task_changes,
)
from flyleg_envs.leaderboard.ranking import build, page_of
from flyleg_envs.leaderboard.verification import verify
from flyleg_envs.scoring.archive import round_to_float16, storable
from flyleg_envs.scoring.inputs import (
    UNRECORDED_MODEL,
    Inputs,
    curve_of,
    data_inputs,
    made_on,
    task_inputs,
    with_leg,
)
from flyleg_envs.scoring.network import Network
from flyleg_envs.scoring.policies import BLIND, SavedPolicy, is_name, read_policy, shipped_file
from flyleg_envs.scoring.protocol import play, refuse_edited
from flyleg_envs.scoring.rollout import Rollout
from flyleg_envs.training.folder import RunFolder, processor
from flyleg_envs.values import NonNegative, Whole, declared

_EPISODE_DIGITS = 5

_Facts = dict[str, Any]  # of a source and its `policy`, under the names of an entry's fields


@declared
def add(
    name: str,
    sources: Sequence[PathLike],
    *,
    env_id: str | None = None,
    method: str | None = None,
    steps: Whole | None = None,
    seconds: NonNegative | None = None,
    hardware: str | None = None,
    command: str | None = None,
    model_access: bool | None = None,
    arguments: Mapping[str, Any] | None = None,
    episodes: Episodes | None = None,
    float16: bool = False,
    board: PathLike = OWN_BOARD,
) -> Path:
    """Score a method's policies on one task, enter them on a leaderboard, and rebuild its table.

    `name` becomes the entry's folder, which is returned. `sources` has one policy for each training
    seed: a run folder, an `.npz` or `.onnx` file, or a name such as `"zero"` or `"ppo"`. `env_id`
    is the task, by default the one that the policies were trained on. An ONNX file needs it.

    The entry also says how the policies were made. A run folder knows this itself, and its record
    is kept. For a file or a shipped policy give the first four, which are then marked as stated:

    - `method`: its name in the table.
    - `steps` and `seconds`: what training one seed took.
    - `command`: what trains it. This is recorded, and never run.
    - `hardware`: what it was trained on, by default this machine.
    - `model_access`: whether it plans or learns with the equations of motion.

    `board` is the leaderboard's folder, by default the project's own in a clone. A board of your
    own also takes `arguments` of `gym.make` that change the task, which replace those that a policy
    was trained with, and another number of `episodes` than the task's.

    `float16` rounds the weights of an `.npz` network before it is scored, which halves the file.
    """
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name):
        raise ValueError(f"The name {name!r} must be 1 to 64 lower-case letters, digits, - or _.")
    folder = page_of(board).parent / "entries" / name
    if folder.exists():
        raise ValueError(f"{folder} exists. Choose another name, or delete that entry first.")
    if not sources:
        raise ValueError("There is nothing to enter. Give a run folder or a file for each seed.")
    env_id = env_id and plain_id(env_id)
    stated: dict[str, Any] = {
        "method": method,
        "steps": steps,
        "seconds": seconds,
        "hardware": hardware,
        "command": command,
        "model_access": model_access or None,  # so that False cannot hide what a file says
    }
    given = {key: value for key, value in stated.items() if value is not None}
    arguments = dict(arguments or {})
    facts = [_read(x, index, env_id, arguments) | given for index, x in enumerate(sources)]
    _check(facts, env_id)
    first = facts[0]
    scored_id, changes, evidence = first["env_id"], first["arguments"], first["evidence"]
    refuse_recording(scored_id, evidence)
    if is_own_board(board):
        check_for_own_board(scored_id, changes, episodes)
    if float16 and evidence in ("onnx", "actions"):
        raise ValueError("Only the weights in an .npz file can be rounded. Leave out --float16.")
    setup = setup_of(scored_id, changes, first["extra_obs"])
    player = player_of(setup, episodes, evidence == "actions")
    if episodes and len(player.seeds) > episodes:
        raise ValueError(
            f"{scored_id} has {len(player.seeds)} trials. Give at least as many episodes."
        )
    inputs = data_inputs(scored_id, changes) | task_inputs(scored_id)
    _refuse_stale_rivals(board, scored_id, changes, inputs)
    content = {key: first[key] for key in Entry.__struct_fields__ if key in first}
    content |= {"format": 2, "model_sha256": model_hash(scored_id, changes), "inputs": inputs}

    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        draft = Path(scratch, name)
        policies = {}
        content["seeds"] = []
        for x in facts:
            path = draft / file_name(x["seed"], evidence)
            if path.exists():
                raise ValueError(f"Training seed {x['seed']} is given twice. Give each once.")
            x["policy"].save(path)
            if float16:
                round_to_float16(path)
            policy = read_policy(path)
            seed = _seed(x, path, player(policy), as_run=not (arguments or episodes))
            content["seeds"].append(seed)
            policies[f"{x['source']} (seed {seed.seed})"] = policy, seed.run
        refuse_copies(setup, policies)
        try:
            write_entry(draft, msgspec.convert(msgspec.to_builtins(content), Entry))
        except msgspec.ValidationError as error:
            raise ValueError(f"The entry is refused: {error}") from None
        draft.rename(folder)
    build(board)
    return folder


def _refuse_stale_rivals(
    board: PathLike, env_id: str, changes: dict[str, Any], inputs: Inputs
) -> None:
    """The task's entries from other files or code must still hold, to be compared."""
    if env_id in OWN_IDS and not changes:
        return
    for path in sorted(Path(board).expanduser().glob(f"entries/[!.]*/{ENTRY}")):
        rival, name = read_entry(path.parent), path.parent.name
        if rival.env_id != env_id or rival.inputs == inputs:
            continue
        is_rival = task_changes(rival.scored_with) == task_changes(changes)
        if is_rival and (problems := verify([name], board, quick=True)[name]):
            raise ValueError(
                f"The entry {name} of the same task no longer holds, so no other can be ranked "
                f"with it. {problems[0]} You can also delete it, or use another board."
            )


def _seed(facts: _Facts, path: Path, rollout: Rollout, as_run: bool) -> Seed:
    """Unless the policy in `path` was scored `as_run` scored it, that score says nothing of it."""
    result, run = rollout.score().figures(), facts.get("run")
    if run:
        score = run.score if as_run else None
        run = msgspec.structs.replace(run, policy_sha256=digest(path), score=score)
    if run and not run.is_of(path, result["score"]):
        warn_unrecorded(facts["source"])
        run = None
    episodes = rollout.episode_scores().round(_EPISODE_DIGITS).tolist()
    return Seed(facts["seed"], facts["steps"], facts["seconds"], result, episodes, run)


def _read(source: PathLike, index: int, env_id: str | None, arguments: dict[str, Any]) -> _Facts:
    facts: _Facts = {"seed": index, "hardware": processor()}
    facts["version"] = flyleg_envs.__version__
    if source in BLIND:
        env_id = env_id or DEFAULT_ID
        policy: SavedPolicy = _blind(str(source), env_id, arguments)
        facts |= {"method": source, "steps": 0, "seconds": 0.0}
        facts["command"] = f"flyleg evaluate {source} --env {env_id}"
    elif is_name(source) and not Path(source).exists():
        policy = read_policy(shipped_file(str(source), env_id or DEFAULT_ID))
    else:
        policy = read_policy(source)
    if policy.kind == "onnx" and env_id is None:
        raise ValueError(f"{source} does not say which task it is for. Give --env ID.")
    facts["env_id"] = getattr(policy, "env_id", None) or env_id or DEFAULT_ID
    if source not in BLIND and Path(source).expanduser().is_dir():
        summary = RunFolder(source).read_summary()
        facts |= msgspec.structs.asdict(summary) | {"version": summary.versions["flyleg-envs"]}
        facts["run"] = read_record(source)
    facts["extra_obs"], facts["arguments"] = _task_of(policy, facts["env_id"], arguments)
    facts["model_access"] = getattr(policy, "model_access", False)
    return facts | {"source": source, "policy": policy, "evidence": policy.kind}


def _task_of(
    policy: SavedPolicy, env_id: str, arguments: dict[str, Any]
) -> tuple[tuple[str, ...], dict[str, Any]]:
    """The extra observations and the changes to the id. `arguments` go before the policy's own."""
    trained = getattr(policy, "arguments", {})
    if getattr(policy, "env_id", None):
        trained = with_leg(env_id, trained, UNRECORDED_MODEL)
        refuse_edited(getattr(policy, "inputs", {}), env_id, trained | arguments, arguments)
    own = storable({name: value for name, value in trained.items() if name not in arguments})
    given = storable(arguments)
    extras = own.pop("extra_obs", getattr(policy, "extra_obs", ()))
    extras = given.pop("extra_obs", extras)
    changes = changed_arguments(env_id, own) | changed_arguments(env_id, given, scored=True)
    for name, value in changes.items():
        if re.search(r'"<\w+>"', msgspec.json.encode(value).decode()):
            raise ValueError(f"{name} is {value}, which no entry can hold. Give a name or a file.")
    extra_obs = (extras,) if isinstance(extras, str) else tuple(extras)
    return extra_obs, with_leg(env_id, changes)


def _blind(name: str, env_id: str, arguments: dict[str, Any]) -> SavedPolicy:
    """`zero` or `random` as what a file can hold."""
    if name == "zero" and env_id not in IDS:
        origin = made_on(env_id, {k: x for k, x in arguments.items() if k != "extra_obs"})
        env = gymnasium.make(env_id, **arguments)
        action = np.full(flatdim(env.action_space), curve_of(env_id, arguments).low)
        return Network.constant(action, flatdim(env.observation_space), **origin)
    if env_id in OWN_IDS.keys() - IDS:
        raise ValueError(f"{env_id} takes policies only, and `random` has no file. Use evaluate.")
    return play(name, env_id, seeds=None, **arguments).replay()


def _check(facts: list[_Facts], env_id: str | None) -> None:
    first = facts[0]
    for fact in facts:
        if missing := [k for k in ("method", "steps", "seconds", "command") if k not in fact]:
            options = ", ".join(f"--{key}" for key in missing)
            raise ValueError(f"A policy file does not say how it was trained. Give {options}.")
        if env_id not in (None, fact["env_id"]):
            raise ValueError(f"A policy is from {fact['env_id']}, not {env_id}. Leave out --env.")
        for key in ("env_id", "arguments", "extra_obs", "method", "evidence", "model_access"):
            if fact[key] != first[key]:
                raise ValueError(
                    f"The seeds differ in {key}: {first[key]!r} and {fact[key]!r}. Split them."
                )
