"""Finish many runs as jobs, where the settings of `hydra/launcher` say."""

import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from flyleg_envs.engines import cores
from flyleg_envs.jobs import Job, run_jobs
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.overrides import parsed
from flyleg_envs.training.run import resume
from flyleg_envs.training.sweeps.own_learner import finish
from flyleg_envs.values import Count, as_declared, one_of

_LAUNCHERS = ("joblib", "submitit_local", "submitit_slurm", "basic")
_AT_ONCE = ("hydra.launcher.n_jobs", "hydra.sweeper.max_batch_size")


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
