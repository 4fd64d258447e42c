"""From names, paths and patterns to one method's policies, by task and by training seed."""

import glob
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from flyleg_envs.envs.registry import BENCHMARK
from flyleg_envs.leaderboard.entry import ENTRY, Entry, read_entry, refuse_copies, refuse_recording
from flyleg_envs.scoring.policies import Policy, as_policy, is_name, load_policy, task_name
from flyleg_envs.scoring.protocol import refuse_other_stage
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.values import one_of

Agent = Policy | Sequence[float]  # a training seed's policy, or the scores that its entry states

_TASKS = {name: env_id for env_id in BENCHMARK for name in (task_name(env_id), env_id)}


def sources_by_id(policies: Any) -> dict[str, list[Any]]:
    """What `score_benchmark` is given, as a list of names, paths or callables for each id."""
    sources: dict[str, list[Any]] = {env_id: [] for env_id in BENCHMARK}
    if isinstance(policies, Mapping):
        for name, given in policies.items():
            env_id = _TASKS[one_of("task", name, _TASKS)]
            sources[env_id] += [x for one in _listed(given) for x in _expanded(one, env_id)]
    else:
        for one in _listed(policies):
            if is_name(one) or (_is_path(one) and "{task}" in str(one)):
                for env_id in BENCHMARK:
                    sources[env_id] += _expanded(one, env_id)
            else:
                for source in _expanded(one, ""):
                    sources[_own_id(source)].append(source)
    if missing := [task_name(env_id) for env_id, found in sources.items() if not found]:
        raise ValueError(f"There is no policy for {', '.join(missing)}. Give one for each task.")
    return sources


def _expanded(source: Any, env_id: str) -> list[Any]:
    if not _is_path(source) or is_name(source):
        return [source]
    template, task = str(Path(source).expanduser()), task_name(env_id)
    pattern = template.replace("{task}", task)
    found = [pattern] if Path(pattern).exists() else sorted(glob.glob(pattern))  # noqa: PTH207
    if "{task}" in template and f"{task}-neural" in _TASKS:  # which `hold-*` finds too
        taken = glob.glob(template.replace("{task}", f"{task}-neural"))  # noqa: PTH207
        found = [path for path in found if path not in taken]
    if not found:
        raise ValueError(f"There is no {pattern}. Give a policy file, a run folder or an entry.")
    return found


def _own_id(source: Any) -> str:
    if (env_id := getattr(_opened(source), "env_id", None)) is None:
        raise ValueError(
            f"{source} does not say which of the benchmark's tasks it is for. Put {{task}} in its "
            "path, or give a mapping from tasks to policies."
        )
    if env_id not in BENCHMARK:
        raise ValueError(f"{source} is from {env_id}, which is not in the benchmark. Leave it out.")
    return str(env_id)


def _opened(source: Any) -> Entry | Policy:
    is_entry = _is_path(source) and Path(source, ENTRY).is_file()
    return read_entry(Path(source)) if is_entry else as_policy(source)


def load_agents(sources: list[Any], env_id: str, episodes: int | None) -> list[tuple[Any, Agent]]:
    """Each training seed, with its source."""
    agents: list[tuple[Any, Agent]] = []
    files: dict[str, tuple[Path, Any]] = {}
    methods: dict[str, Any] = {}  # of the sources that say theirs
    for source in sources:
        if is_name(source):
            methods[source] = source
            agents.append((source, load_policy(source, env_id)))
            continue
        opened = _opened(source)
        own = getattr(opened, "env_id", None)
        # A policy from outside the benchmark may have been meant to transfer.
        if own != env_id and (own in BENCHMARK or isinstance(opened, Entry)):
            raise ValueError(f"{source} is from {own}, not {env_id}. Give it for its own task.")
        if isinstance(opened, Entry):
            if opened.changes:
                raise ValueError(f"{source} changes {env_id} by {opened.changes}. Give another.")
            methods[opened.method] = source
            agents += [(source, seed.episodes[:episodes]) for seed in opened.seeds]
            continue
        refuse_recording(env_id, getattr(opened, "kind", ""))
        refuse_other_stage(opened, env_id)
        if _is_path(source):
            run = RunFolder(source)
            path = run.policy if run.path.is_dir() else run.path
            files[f"{source} (seed {len(agents)})"] = path, opened
            if run.summary.is_file():
                methods[run.read_summary().method] = source
        agents.append((source, opened))
    if len(methods) > 1:
        first, second, *_ = (f"{source} is {method!r}" for method, source in methods.items())
        raise ValueError(
            f"On {env_id}, {first} and {second}, so they are not training seeds of one method. "
            "Score each method on its own."
        )
    refuse_copies(files)
    if len({x if isinstance(x, str) else id(x) for x in sources}) < len(sources):
        raise ValueError(f"A policy is given twice for {env_id}. Give each training seed once.")
    return agents


def _listed(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)
