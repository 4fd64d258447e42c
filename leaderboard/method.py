"""From names, paths and patterns to one method's policies, by task and by training seed."""

import glob
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from flyleg_envs.envs.registry import BENCHMARK, BENCHMARK_V0
from flyleg_envs.leaderboard.entry import ENTRY, Entry, read_entry, refuse_recording
from flyleg_envs.leaderboard.ranked_task import task_changes
from flyleg_envs.scoring.aggregate import SCORED_SUITES
from flyleg_envs.scoring.policies import Policy, as_policy, is_name, load_policy, task_name
from flyleg_envs.scoring.protocol import refuse_other_stage
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.values import one_of

Agent = Policy | Entry

_IDS = [env_id for ids in SCORED_SUITES.values() for env_id in ids]
_EARLIER = dict(zip(BENCHMARK, BENCHMARK_V0, strict=True))


def task_names(env_id: str) -> list[str]:
    """Such as `hold-v1`, and then `hold`."""
    return list(dict.fromkeys([task_name(env_id), task_name(env_id).removesuffix("-v1")]))


_NAMED: dict[str, Sequence[str]] = {**SCORED_SUITES, **{x: [x] for x in _IDS}}
_NAMED |= {name: [x] for x in _IDS if x not in BENCHMARK_V0 for name in task_names(x)}


def sources_by_id(policies: Any, ids: Sequence[str] | str = ()) -> dict[str, list[Any]]:
    """What `score_benchmark` is given, as a list of names, paths or callables for each id."""
    wanted = [env_id for name in _listed(ids) for env_id in _named(name)]
    found: dict[str, list[Any]] = defaultdict(list)
    for key, given in policies.items() if isinstance(policies, Mapping) else [(None, policies)]:
        meant = dict.fromkeys(_named(key) if key else wanted or BENCHMARK)
        for one in _listed(given):
            is_for_each = key or is_name(one) or (_is_path(one) and "{task}" in str(one))
            for env_id in meant if is_for_each else [""]:
                for source in _expanded(one, env_id):
                    found[_place(source, env_id, is_exact=bool(wanted) or key in _IDS)] += [source]
    if not wanted and isinstance(policies, Mapping):
        wanted = [*found, *(x for key, given in policies.items() if not given for x in _named(key))]
    elif not wanted:  # whole suites, so that a lost file cannot change what is scored
        wanted = [x for suite in SCORED_SUITES.values() if found.keys() & suite for x in suite]
    if missing := [env_id for env_id in wanted or BENCHMARK if env_id not in found]:
        raise ValueError(
            f"There is no policy for {', '.join(missing)}. Give one for each, or choose the ids "
            "to score with --ids."
        )
    return {env_id: found[env_id] for env_id in _IDS if env_id in wanted}


def _named(name: str) -> Sequence[str]:
    return _NAMED[one_of("task or suite", name, _NAMED)]


def _expanded(source: Any, env_id: str) -> list[Any]:
    if not _is_path(source) or is_name(source):
        return [source]
    template = str(Path(source).expanduser())
    for task in task_names(env_id):
        found = set(_matches(template, task))
        if "{task}" in template:  # `hold-*` finds `hold-neural-0` and `hold-v1-0` too
            longer = (name for name in _NAMED if name.startswith(f"{task}-"))
            found -= {path for name in longer for path in _matches(template, name)}
        if found:
            return sorted(found)
    raise ValueError(
        f"There is no {template.replace('{task}', task_name(env_id))}. Give a policy file, a run "
        "folder or an entry, or choose the ids to score with --ids."
    )


def _matches(template: str, task: str) -> list[str]:
    pattern = template.replace("{task}", task)
    return [pattern] if Path(pattern).exists() else glob.glob(pattern)  # noqa: PTH207


def _place(source: Any, env_id: str, is_exact: bool) -> str:
    """The id that it was given for, if any. A task's name also serves for its `-v0` id."""
    says_nothing = is_name(source) or str(source).lower().endswith(".onnx")
    own = None if says_nothing else getattr(_opened(source), "env_id", None)
    if env_id:
        return own if own and not is_exact and own == _EARLIER.get(env_id) else env_id
    if own is None:
        raise ValueError(
            f"{source} does not say which of the benchmark's tasks it is for. Put {{task}} in its "
            "path, or give a mapping from tasks to policies."
        )
    if own not in _IDS:
        raise ValueError(f"{source} is from {own}, which is not in the benchmark. Leave it out.")
    return str(own)


def _opened(source: Any) -> Agent:
    is_entry = _is_path(source) and Path(source, ENTRY).is_file()
    return read_entry(Path(source)) if is_entry else as_policy(source)


def load_agents(sources: list[Any], env_id: str) -> list[tuple[Any, Agent]]:
    """Each source, with the policy of its training seed or else with its entry."""
    agents: list[tuple[Any, Agent]] = []
    methods: dict[str, Any] = {}  # of the sources that say theirs
    for source in sources:
        agent = load_policy(source, env_id) if is_name(source) else _opened(source)
        own = getattr(agent, "env_id", None)
        # A policy from outside the benchmark may have been meant to transfer.
        if own != env_id and (own in _IDS or isinstance(agent, Entry)):
            raise ValueError(f"{source} is from {own}, not {env_id}. Give it for its own task.")
        if isinstance(agent, Entry):
            if agent.privileged or task_changes(agent.changes):
                raise ValueError(f"{source} changes {env_id} by {agent.changes}. Give another.")
            methods[agent.method] = source
        elif is_name(source):
            methods[source] = source
        else:
            refuse_recording(env_id, getattr(agent, "kind", ""))
            refuse_other_stage(agent, env_id)
            if _is_path(source) and RunFolder(source).summary.is_file():
                methods[RunFolder(source).read_summary().method] = source
        agents.append((source, agent))
    if len(methods) > 1:
        first, second, *_ = (f"{source} is {method!r}" for method, source in methods.items())
        raise ValueError(
            f"On {env_id}, {first} and {second}, so they are not training seeds of one method. "
            "Score each method on its own."
        )
    return agents


def _listed(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)
