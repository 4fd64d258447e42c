"""Submit SLURM jobs from a folder, and find and cancel them.

submitit asks `sacct`, which many clusters lack, and stops waiting at the first job that fails.
"""

import math
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from flyleg_envs.extras import require
from flyleg_envs.values import whole_number

_REQUEUES = 20  # at most, so that a job too short to save anything does not go round for ever


class Queue:
    def __init__(self, folder: Path) -> None:
        self._folder = str(folder.resolve())
        self._began = self._asked = time.monotonic()
        try:
            self._jobs = self._ask()
        except (OSError, subprocess.CalledProcessError) as error:
            cause = getattr(error, "stderr", str(error)).strip()
            raise RuntimeError(
                f"SLURM cannot be reached ({cause}). Run this on a cluster's login node, or leave "
                "out the SLURM options."
            ) from None

    def jobs(self) -> list[str]:
        """The ids of those that wait or run. To spare the cluster, it is asked ever less often."""
        now = time.monotonic()
        if not self._jobs or now - self._asked > min((now - self._began) / 20, 30):
            self._asked = now
            with suppress(subprocess.CalledProcessError):  # a busy controller: its jobs go on
                self._jobs = self._ask()
        return self._jobs

    def cancel(self) -> None:
        """Each running job gets SIGTERM, and saves."""
        self._asked = -math.inf
        if (jobs := self.jobs()) and subprocess.run(["scancel", *jobs], check=False).returncode:
            raise RuntimeError(f"The jobs were not cancelled. Run: scancel {' '.join(jobs)}")

    def _ask(self) -> list[str]:
        command = ["squeue", "--me", "--all", "--noheader", "--format=%F %Z"]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        rows = (line.partition(" ") for line in lines.splitlines())
        return sorted({job for job, _, folder in rows if folder == self._folder})


class _Resuming:
    """submitit requeues this at the time limit. The work goes on from what it has saved."""

    def __init__(self, work: Callable[[int], object], workers: int) -> None:
        self._work, self._workers = work, workers

    def __call__(self) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # submitit would ignore `scancel`
        self._work(self._workers)

    def checkpoint(self) -> Any:
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self)


def run_jobs(
    work: Mapping[str, Callable[[int], object]],
    folder: Path,
    parameters: Mapping[str, Any],
    workers: int | None,
    while_waiting: Callable[[], object],
) -> dict[str, Path]:
    """Call each function with its number of cores, in a job of its own. Returns the jobs' logs.

    `parameters` are submitit's, and `cluster="local"` runs the jobs here.
    """
    require("biomech", "submitit")
    import submitit

    logs = (folder / "jobs").resolve()
    options = {"timeout_min": 120, "name": "flyleg", "cpus_per_task": workers or 1, **parameters}
    cluster = options.pop("cluster", "slurm")
    cpus = whole_number(
        "cpus_per_task", options.get("slurm_cpus_per_task", options["cpus_per_task"])
    )
    workers = workers or cpus
    queue = _empty_queue(logs) if cluster == "slurm" else None
    # The queue knows these jobs by their working directory.
    extra = {**options.get("slurm_additional_parameters", {}), "chdir": str(logs)}
    # In Slurm 22.05 to 23.02, srun does not inherit the job's cores, and would give the work one.
    setup = [f"export SRUN_CPUS_PER_TASK={cpus}", *options.get("slurm_setup", ())]
    options |= {"slurm_additional_parameters": extra, "slurm_setup": setup}
    executor = submitit.AutoExecutor(logs, cluster, slurm_max_num_timeout=_REQUEUES)
    try:
        executor.update_parameters(**options)
    except (NameError, AssertionError) as error:
        raise ValueError(f"submitit refuses a parameter: {error}") from None

    jobs: dict[str, submitit.Job[None]] = {}
    try:
        for name, function in work.items():
            jobs[name] = executor.submit(_Resuming(function, workers))
        while queue.jobs() if queue else not all(job.done() for job in jobs.values()):
            while_waiting()
            time.sleep(1)
    except BaseException:  # Ctrl-C, or a job that SLURM refused
        if queue:
            queue.cancel()
        else:
            for job in jobs.values():
                job.cancel()
        raise
    return {name: job.paths.stderr for name, job in jobs.items()}


def _empty_queue(logs: Path) -> Queue:
    if not shutil.which("sbatch"):
        raise ValueError("There is no sbatch here. Run this on a SLURM cluster, or without slurm.")
    queue = Queue(logs)
    if live := queue.jobs():
        raise ValueError(
            f"Jobs from an earlier command still work in {logs.parent}. Wait for them, or run: "
            f"scancel {' '.join(live)}"
        )
    return queue
