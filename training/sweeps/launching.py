"""Go on with many runs: check those that have begun, and finish them all as jobs."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from flyleg_envs.engines import cores
from flyleg_envs.envs.registry import OWN_IDS
from flyleg_envs.jobs import Job, run_jobs
from flyleg_envs.scoring.inputs import UNRECORDED_MODEL
from flyleg_envs.training.config import compose_run
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.overrides import key_and_value, parsed
from flyleg_envs.training.run import resume
from flyleg_envs.training.sweeps.own_learner import finish
from flyleg_envs.values import Count, as_declared, one_of

_LAUNCHERS = ("joblib", "submitit_local", "submitit_slurm", "basic")
_AT_ONCE = ("hydra.launcher.n_jobs", "hydra.sweeper.max_batch_size")


def keeping_leg(overrides: Sequence[str], begun: Iterable[Any]) -> list[str]:
    """The overrides of a sweep that goes on. Runs that recorded no leg stay on the one they had."""
    ids = {x.env.id for x in begun if "model" not in x.env.arguments} - OWN_IDS.keys()
    if ids and not any(key_and_value(x)[0] == "env.arguments.model" for x in overrides):
        env = compose_run(overrides).env
        if env.id in ids and "model" in env.arguments:
            return [f"++env.arguments.model={UNRECORDED_MODEL}", *overrides]
    return list(overrides)


def check_repeated(path: Path, old: Any, new: Any) -> None:
    """Refuse to take the run with the `old` settings, from `path`, for one with the `new`."""
    if old == new:
        return
    before, now = (_comparable(x) for x in (old, new))
    if differing := [name for name in before | now if before.get(name) != now.get(name)]:
        raise ValueError(
            f"{path} has other settings: {differing[0]} is {before.get(differing[0])}. Repeat "
            "them, or choose another `out`."
        )
    old.env.refuse_edited(new.env.inputs)


def _comparable(config: Any) -> dict[str, Any]:
    """The settings by name, apart from the inputs' content, which not every run has."""
    arguments = {f"env.arguments.{name}": x for name, x in config.env.all_arguments.items()}
    return msgspec.to_builtins(config) | {"env": config.env.id} | arguments


def launcher_parameters(overrides: Sequence[str]) -> dict[str, Any]:
    """Those of `run_jobs`, from the overrides that Hydra's launchers are known by."""
    given = {x.key_or_group: x.value() for x in map(parsed, overrides)}
    name = one_of("launcher", given.pop("hydra/launcher", "joblib"), _LAUNCHERS)
    found: dict[str, Any] = {"cluster": "local", "jobs": 1 if name == "basic" else None}
    if name == "submitit_slurm":
        found = {"timeout_min": 60, "slurm_signal_delay_s": 120}
    for key, value in given.items():
        option, _, part = key.removeprefix("hydra.launcher.").partition(".")
        if name in ("joblib", "submitit_local") and key in _AT_ONCE:
            found["jobs"] = as_declared(key, value, Count | None)
        elif name != "submitit_slurm" or not key.startswith("hydra.launcher."):
            raise ValueError(
                f"The launcher {name} does not take {key}. Leave it out or, if it is for SLURM, "
                "add hydra/launcher=submitit_slurm."
            )
        elif part:  # as in additional_parameters.mail-user
            found.setdefault(f"slurm_{option}", {})[part] = value
        elif value is not None:
            found[f"slurm_{option}"] = value
    return found


def launch(
    folder: Path,
    runs: Sequence[RunFolder],
    parameters: Mapping[str, Any],
    threads: int = 1,
    learner: str | None = None,
) -> dict[str, str]:
    """Finish those runs under `folder` that are unfinished.

    Each gets `threads` cores, and is trained by the user's `learner` if one is named.
    Returns the last words of each that failed, by its name.
    """
    missing = [run for run in runs if not run.is_finished()]
    print(f"{len(missing)} of {len(runs)} runs to do, in {folder}", file=sys.stderr)
    jobs = {
        run.path.relative_to(folder).as_posix(): Job(
            partial(_train, run.path, learner), run.is_finished, run.log, alone=bool(learner)
        )
        for run in missing
    }
    options = dict(parameters)
    if options.get("cluster") == "local":
        options["jobs"] = options["jobs"] or max(cores() // threads, 1)
    return run_jobs(
        jobs, folder / ".jobs", options, threads, is_taken=lambda: any(x.is_live() for x in missing)
    )


def _train(path: Path, learner: str | None, _cores: int) -> None:
    finish(path, learner) if learner else resume(path)
