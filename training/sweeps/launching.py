"""Finish many runs through one of Hydra's launchers."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from flyleg_envs.engines import cores
from flyleg_envs.progress import progress
from flyleg_envs.slurm import Queue
from flyleg_envs.stopping import deferred_signals
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.overrides import key_and_value
from flyleg_envs.training.run import locked
from flyleg_envs.training.sweeps.job import CALLER, SCRATCH, stop_processes
from flyleg_envs.training.sweeps.worker import LEARNER_VARIABLE, LOG

LAUNCHERS = ("joblib", "submitit_local", "submitit_slurm", "basic")
_SECONDS_TO_SAVE = 20
_REQUEUES = 20  # of a job that reaches its time limit


def launcher_name(overrides: Sequence[str]) -> str:
    chosen = [x.partition("=")[2] for x in overrides if x.startswith("hydra/launcher=")]
    name = chosen[-1] if chosen else "joblib"
    if name not in LAUNCHERS:
        raise ValueError(f"Unknown launcher {name!r}. Choose from {', '.join(LAUNCHERS)}.")
    return name


def launch(
    folder: Path,
    runs: Sequence[RunFolder],
    overrides: Sequence[str],
    threads: int = 1,
    learner: str | None = None,
) -> dict[str, str]:
    """Finish those runs under `folder` that are unfinished, with Hydra's `overrides`.

    Each gets `threads` cores, and is trained by the user's `learner` if one is named.
    Returns the last words of each that failed, by its name.
    """
    missing = [run for run in runs if not run.is_finished()]
    print(f"{len(missing)} of {len(runs)} runs to do, in {folder}", file=sys.stderr)
    if not missing:
        return {}
    queue = Queue(folder / SCRATCH) if launcher_name(overrides) == "submitit_slurm" else None
    signals: list[int] = []
    with deferred_signals(signals.append), progress("Runs", len(runs)) as update:

        def wait_while(busy: Callable[[], object]) -> None:
            while not signals and busy():
                done = sum(run.is_finished() for run in runs)
                update(done, f"{done} of {len(runs)}")
                time.sleep(0.5)

        def under_way() -> bool:
            return bool(queue and queue.jobs()) or any(map(_is_live, missing))

        if under_way():
            print("Some are still under way, so this waits for them first.", file=sys.stderr)
            wait_while(under_way)
        missing = [run for run in missing if not run.is_finished()]
        if missing and not signals:
            launcher = _start(folder, missing, overrides, threads, learner)
            try:
                # On SLURM the queue tells when the jobs have ended, which the launcher may miss.
                wait_while(lambda: launcher.poll() is None and not (queue and queue.jobs()))
                wait_while(under_way)
            finally:
                _stop(launcher)
        if queue and signal.SIGHUP in signals:  # its jobs outlive a lost connection
            raise KeyboardInterrupt("The jobs go on. Run the same command again to wait for them.")
        if signals:
            if queue:
                queue.cancel()
            deadline = time.monotonic() + _SECONDS_TO_SAVE
            while any(map(_is_live, missing)) and time.monotonic() < deadline:
                time.sleep(0.1)
            raise KeyboardInterrupt("Run the same command again to go on.")
    if missing and not any((run.path / LOG).is_file() for run in missing):
        raise RuntimeError(
            f"The launcher did not start a run. {_last_words(folder / SCRATCH / LOG)}"
        )
    failed = (run.path for run in missing if not run.is_finished())
    return {path.relative_to(folder).as_posix(): _last_words(path / LOG) for path in failed}


def _start(
    folder: Path,
    runs: Sequence[RunFolder],
    overrides: Sequence[str],
    threads: int,
    learner: str | None,
) -> "subprocess.Popen[bytes]":
    at_once = max(cores() // threads, 1)
    defaults = {
        "joblib": [f"hydra.launcher.n_jobs={at_once}"],
        "submitit_local": [f"hydra.sweeper.max_batch_size={at_once}"],
        "submitit_slurm": [
            f"hydra.launcher.cpus_per_task={threads}",
            f"hydra.launcher.max_num_timeout={_REQUEUES}",
        ],
    }.get(launcher_name(overrides), [])
    names = ",".join(f"'{run.path.relative_to(folder).as_posix()}'" for run in runs)
    for run in runs:
        (run.path / LOG).unlink(missing_ok=True)
    (folder / SCRATCH).mkdir(exist_ok=True)
    (folder / SCRATCH / CALLER).write_bytes(os.fsencode(Path.cwd()))
    variables = {LEARNER_VARIABLE: learner or ""}
    if (
        launcher_name(overrides) == "submitit_slurm"
    ):  # 22.05 to 23.02 give `srun` one core otherwise
        settings = dict(map(key_and_value, [*defaults, *overrides]))
        if (cpus := settings["hydra.launcher.cpus_per_task"]).isdecimal():
            variables["SRUN_CPUS_PER_TASK"] = cpus
    module = [sys.executable, "-P", "-m", "flyleg_envs.training.sweeps.job"]
    with (folder / SCRATCH / LOG).open("w") as log:
        return subprocess.Popen(
            [*module, "--multirun", *defaults, *overrides, f"run={names}"],
            cwd=folder / SCRATCH,
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def _is_live(run: RunFolder) -> bool:
    try:
        with locked(run.path):
            return False
    except RuntimeError:
        return True


def _stop(launcher: "subprocess.Popen[bytes]") -> None:
    """Signal what is left of the launcher and of the runs that it started on this machine."""
    with launcher, suppress(ProcessLookupError, PermissionError):
        stop_processes(launcher.pid)


def _last_words(log: Path) -> str:
    lines = log.read_text(errors="replace").splitlines() if log.is_file() else []
    said = [line for line in lines if line.strip() and "HYDRA_FULL_ERROR" not in line]
    return f"{said[-1]} (see {log})" if said else "It was never started, or was killed at once."
