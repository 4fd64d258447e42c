"""What a Hydra launcher runs for each job. Its working directory is `SCRATCH`, beside the runs."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import hydra
from omegaconf import DictConfig

from flyleg_envs.stopping import deferred_signals
from flyleg_envs.training.sweeps import worker

SCRATCH = ".hydra"
CALLER = "caller.txt"  # names the folder where the command was given, which the runs work in


@hydra.main("pkg://flyleg_envs.configs", "job", version_base="1.3")
def job(config: DictConfig) -> None:
    folder, stops = Path.cwd().parent / config.run, []
    run = worker.begin(folder, os.fsdecode(Path(CALLER).read_bytes()))

    def stop(number: int) -> None:
        stops.append(number)
        run.terminate()

    with deferred_signals(stop):  # so submitit requeues the job only once the run has saved
        worker.wait(run, folder)
    if stops:
        os._exit(1)  # after an exception, joblib's worker would take its next job


def stop_processes(leader: int) -> None:
    """Stop a process that leads its own group, and those that it started."""
    if sys.platform == "win32":  # which has no signal that would let them save first
        subprocess.run(
            ["taskkill", "/T", "/F", "/PID", str(leader)], capture_output=True, check=False
        )
    else:
        os.killpg(leader, signal.SIGTERM)


def _stop_with_the_caller() -> None:
    os.read(0, 1)  # returns when the process that started this has gone, however it went
    stop_processes(os.getpid())


if __name__ == "__main__":
    threading.Thread(target=_stop_with_the_caller, daemon=True).start()
    job()
