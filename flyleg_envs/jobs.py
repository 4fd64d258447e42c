"""Run jobs that go on from what they have saved, in processes on this machine or on SLURM.

submitit only submits. To wait, it asks `sacct`, which many clusters lack, so this asks `squeue`.
"""

import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten
from typing import Any

import psutil

from flyleg_envs.extras import require
from flyleg_envs.progress import progress
from flyleg_envs.stopping import deferred_signals
from flyleg_envs.values import Count, as_declared, one_of

_REQUEUES = 20  # at most, so that a job too short to save anything does not go round for ever
_SECONDS_TO_SAVE = 20
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_CAUSE = "Stopped. "  # begins the line of a log that says why


@dataclass(frozen=True)
class Job:
    """Work for another process, which gets it by pickle, in the caller's working directory."""

    work: Callable[[int], object]  # which is told its number of cores
    done: Callable[[], float]  # the share of it that is saved
    log: Path
    alone: bool = False  # whether its process must take no other job

    def __call__(self, directory: Path, cores: int) -> None:
        """Do it in this process, which ends if it fails."""
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # submitit would ignore `scancel`
        os.chdir(directory)
        with self.log.open("a") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        try:
            self.work(cores)
        except KeyboardInterrupt as interrupt:
            sys.exit(f"{_CAUSE}It was interrupted. {interrupt}")
        except Exception as error:
            traceback.print_exc()
            sys.exit(f"{_CAUSE}{type(error).__name__}: {' '.join(str(error).split())}")
        sys.stdout.flush()

    def checkpoint(self, *arguments: Any) -> Any:
        """What submitit requeues at the time limit."""
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self, *arguments)

    def note(self, text: str) -> None:
        with self.log.open("a", encoding="utf-8") as log:
            print(text, file=log)

    def last_words(self) -> str:
        text = self.log.read_text("utf-8", "replace") if self.log.is_file() else ""
        if not (lines := text.strip().splitlines()):
            return "It was never started, or was killed at once."
        said = [x.removeprefix(_CAUSE) for x in lines if x.startswith(_CAUSE)] or lines
        return f"{said[-1]} (see {self.log})"


def run_jobs(
    jobs: Mapping[str, Job],
    folder: Path,
    parameters: Mapping[str, Any],
    cores: int | None,
    show: bool = True,
    is_taken: Callable[[], bool] = bool,
) -> dict[str, str]:
    """Finish the jobs. Returns the last words of each that failed, by its name.

    `parameters` are submitit's, whose files go in `folder`, and `jobs`, the most to run at once.
    With `cluster="local"` they run here. It first waits for those of an earlier command, and for as
    long as any of the work `is_taken` by another process. A signal saves and stops them all.
    """
    if all(job.done() == 1 for job in jobs.values()):
        return {}
    options = {"cpus_per_task": cores or 1, **parameters}
    is_local = one_of("cluster", options.pop("cluster", "slurm"), ("slurm", "local")) == "local"
    at_once = as_declared("jobs", options.pop("jobs", len(jobs)), Count)
    asked = options.pop("slurm_cpus_per_task", options["cpus_per_task"])
    options["cpus_per_task"] = as_declared("cpus_per_task", asked, Count)
    if is_local and options.keys() - {"cpus_per_task"}:  # which are for SLURM, and only checked
        _executor(folder, "debug", options)
    cluster = _Local() if is_local else _Slurm(folder, options)
    with deferred_signals() as signals, progress("Jobs", len(jobs), show) as update:

        def wait() -> None:
            while not signals and (cluster.is_busy() or is_taken()):
                shares = [job.done() for job in jobs.values()]
                update(sum(shares), f"{shares.count(1)} of {len(jobs)}")
                time.sleep(0.5)

        if cluster.is_busy() or is_taken():
            print("Some are still under way, so this waits for them first.", file=sys.stderr)
            wait()
        due = [] if signals else [job for job in jobs.values() if job.done() < 1]
        for job in due:
            job.log.parent.mkdir(parents=True, exist_ok=True)
            job.log.unlink(missing_ok=True)
        try:
            cluster.start(due, at_once, cores or options["cpus_per_task"])
            wait()
        finally:
            goes_on = not is_local and signal.SIGHUP in signals
            if not goes_on:  # SLURM's jobs outlive a lost connection
                cluster.stop()
    if goes_on:
        raise KeyboardInterrupt("The jobs go on. Run the same command again to wait for them.")
    if signals:
        raise KeyboardInterrupt("Run the same command again to go on.")
    return {name: job.last_words() for name, job in jobs.items() if job.done() < 1}


def refuse_failures(failed: Mapping[str, str]) -> None:
    if failed:
        causes = " ".join(f"Job {name} stopped early: {cause}." for name, cause in failed.items())
        raise RuntimeError(f"{shorten(causes, 1000)} Run the same command again to go on.")


class _Local:
    """A process takes job after job until one fails, which spares each the seconds to import."""

    def __init__(self) -> None:
        self._waiting: list[Job] = []
        self._threads: list[threading.Thread] = []
        self._workers: list[subprocess.Popen[bytes]] = []

    def start(self, jobs: Sequence[Job], at_once: int, cores: int) -> None:
        self._waiting += jobs
        shared = iter(self._waiting), cores  # one for all threads, which ends when `stop` clears it
        for _ in jobs[:at_once]:
            self._threads.append(threading.Thread(target=self._hand_out, args=shared, daemon=True))
            self._threads[-1].start()

    def is_busy(self) -> bool:
        return any(thread.is_alive() for thread in self._threads)

    def stop(self) -> None:
        self._waiting.clear()
        deadline = time.monotonic() + _SECONDS_TO_SAVE
        while self.is_busy() and time.monotonic() < deadline:
            while self._workers:
                if (worker := self._workers.pop()).poll() is None:
                    _terminate(worker.pid)
            time.sleep(0.05)

    def _hand_out(self, waiting: Iterator[Job], cores: int) -> None:
        while job := next(waiting, None):
            with job.log.open("a") as log:
                worker: Any = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__, str(os.getpid()), str(cores)],
                    env=dict.fromkeys(_THREADS, str(cores)) | dict(os.environ),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    start_new_session=True,
                )
            self._workers.append(worker)
            with suppress(BrokenPipeError), worker:
                while job:
                    pickle.dump(job, worker.stdin)
                    worker.stdin.flush()
                    if job.alone or not worker.stdout.read(1):
                        break
                    job = next(waiting, None)
            if job and worker.wait() < 0:
                job.note(f"{_CAUSE}It was killed by {signal.Signals(-worker.returncode).name}.")


class _Slurm:
    """The queue knows these jobs by their working directory, which is `folder`."""

    def __init__(self, folder: Path, parameters: Mapping[str, Any]) -> None:
        self._folder = folder.resolve()
        self._submitted: list[tuple[Job, Any]] = []
        self._began = self._asked = time.monotonic()
        try:
            self._ids = self._ask()
        except (OSError, subprocess.CalledProcessError) as error:
            cause = getattr(error, "stderr", str(error)).strip()
            raise RuntimeError(
                f"SLURM cannot be reached ({cause}). Run this on a cluster's login node, or leave "
                "out the SLURM options."
            ) from None
        options = {"timeout_min": 120, "name": "flyleg", **parameters}
        extra = {**options.get("slurm_additional_parameters", {}), "chdir": str(self._folder)}
        # In Slurm 22.05 to 23.02, srun does not inherit the job's cores, and would give it one.
        setup = [f"export SRUN_CPUS_PER_TASK={options['cpus_per_task']}"]
        setup += options.get("slurm_setup", ())
        options |= {"slurm_additional_parameters": extra, "slurm_setup": setup}
        self._executor = _executor(self._folder, "slurm", options)

    def start(self, jobs: Sequence[Job], at_once: int, cores: int) -> None:
        if jobs:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._executor.parameters.setdefault("array_parallelism", at_once)
            with self._executor.batch():  # as one array
                submitted = [self._executor.submit(job, Path.cwd(), cores) for job in jobs]
            self._submitted = list(zip(jobs, submitted, strict=True))
            self._ids = [submitted[0].job_id.partition("_")[0]]

    def is_busy(self) -> bool:
        """To spare the cluster, it is asked ever less often."""
        now = time.monotonic()
        if now - self._asked > min((now - self._began) / 20, 30):
            self._asked = now
            with suppress(subprocess.CalledProcessError):  # a busy controller: its jobs go on
                self._ids = self._ask()
        return bool(self._ids)

    def stop(self) -> None:
        """Each running job gets SIGTERM, and saves."""
        self._asked = -math.inf
        if self.is_busy() and subprocess.run(["scancel", *self._ids], check=False).returncode:
            raise RuntimeError(f"The jobs were not cancelled. Run: scancel {' '.join(self._ids)}")
        deadline = time.monotonic() + _SECONDS_TO_SAVE
        while self.is_busy() and time.monotonic() < deadline:
            time.sleep(0.5)
        for job, submitted in self._submitted:  # only SLURM can say why it killed one
            if job.done() < 1 and (said := submitted.stderr()):
                job.note(said)

    def _ask(self) -> list[str]:
        command = ["squeue", "--me", "--all", "--noheader", "--format=%F %Z"]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        rows = (line.partition(" ") for line in lines.splitlines())
        return sorted({job for job, _, folder in rows if folder == str(self._folder)})


def _executor(folder: Path, cluster: str, parameters: Mapping[str, Any]) -> Any:
    require("biomech", "submitit")
    import submitit

    options = dict(parameters)
    files = options.pop("slurm_submitit_folder", folder)
    requeues = options.pop("slurm_max_num_timeout", _REQUEUES)
    executor = submitit.AutoExecutor(files, cluster, slurm_max_num_timeout=requeues)
    try:
        executor.update_parameters(**options)
    except (NameError, AssertionError) as error:
        raise ValueError(f"submitit refuses a parameter: {error}") from None
    return executor


def _terminate(pid: int) -> None:
    """A process, and those that it started. Windows has no signal that lets them save first."""
    with suppress(psutil.NoSuchProcess):
        leader = psutil.Process(pid)
        for process in [*leader.children(recursive=True), leader]:
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def _stop_with(caller: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(caller).wait()
    _terminate(os.getpid())


if __name__ == "__main__":  # a process of `_Local`
    caller, cores = map(int, sys.argv[1:])
    threading.Thread(target=_stop_with, args=[caller], daemon=True).start()
    replies, directory = os.dup(1), Path.cwd()
    os.dup2(2, 1)  # or else a module that prints on import would seem to reply
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        job = pickle.load(sys.stdin.buffer)
        job(directory, cores)
        if not job.alone:
            os.write(replies, b".")
