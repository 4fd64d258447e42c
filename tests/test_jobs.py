"""Jobs in processes on this machine, and on a real SLURM."""

import os
import signal
import threading
from functools import partial
from pathlib import Path

import psutil
import pytest

from flyleg_envs.jobs import Job, refuse_failures, run_jobs
from tests.slurm import needs_slurm, wait_until

HERE = {"cluster": "local", "jobs": 1}
SAVE = "import os; open(NAME, 'w').write(f'{os.getpid()} {cores}')"


def execute(program, name, cores):
    exec(program, {"NAME": name, "cores": cores})


def jobs(*programs, alone=False):
    """Each is done once there is a file with its number as a name."""
    return {
        str(k): Job(partial(execute, x, str(k)), Path(str(k)).exists, Path(f"{k}.log"), alone)
        for k, x in enumerate(programs)
    }


def saved(name):
    return [int(word) for word in Path(name).read_text().split()]


@pytest.fixture(autouse=True)
def _importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)


def test_a_process_takes_job_after_job_until_one_fails():
    work = jobs(SAVE, SAVE, "raise OSError('no\\nroom')", "import os; os.abort()", SAVE)
    failed = run_jobs(work, Path(), HERE, cores=3)
    assert saved("0") == saved("1") != saved("4") and saved("4")[1] == 3
    assert failed == {
        "2": "OSError: no room (see 2.log)",
        "3": "It was killed by SIGABRT. (see 3.log)",
    }
    with pytest.raises(RuntimeError, match=r"Job 2 stopped early: OSError.*Job 3 stopped"):
        refuse_failures(failed)


def test_a_job_can_have_a_process_of_its_own():
    assert run_jobs(jobs(SAVE, SAVE, alone=True), Path(), HERE, None) == {}
    assert saved("0") != saved("1")


def test_a_module_that_prints_on_import_loses_no_job(monkeypatch):
    Path("loud.py").write_text(
        "print('A banner', flush=True)\ndef save(name, cores): open(name, 'w')"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()), prepend=os.pathsep)
    from loud import save

    work = {x: Job(partial(save, x), Path(x).exists, Path(f"{x}.log")) for x in "abc"}
    assert run_jobs(work, Path(), HERE, None) == {}


@pytest.mark.parametrize("name", ["job", "cpu_per_task", "slurm_partitoin"])
def test_a_misspelt_parameter_is_refused_on_this_machine_too(name):
    with pytest.raises(ValueError, match=name):
        run_jobs(jobs(SAVE), Path(), HERE | {name: 2}, None)
    assert not run_jobs(jobs(SAVE), Path(), HERE | {"slurm_partition": "x", "timeout_min": 5}, None)


def test_a_signal_stops_a_job_and_its_children_without_process_groups(monkeypatch):
    monkeypatch.delattr(os, "killpg")  # as on Windows
    child = "import subprocess, time; child = subprocess.Popen(['sleep', '100']);"
    work = jobs(f"{child} open('child', 'w').write(str(child.pid)); time.sleep(100)", SAVE)

    def interrupt():
        wait_until(lambda: Path("child").is_file() and saved("child"))
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt, match="same command again"):
        run_jobs(work, Path(), HERE, None)
    assert "killed by SIGTERM" in work["0"].last_words() and not Path("1.log").exists()
    (pid,) = saved("child")
    wait_until(lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie", 20)


@needs_slurm
@pytest.mark.parametrize(("given", "cpus"), [({}, 3), ({"slurm_cpus_per_task": 4}, 4)])
def test_on_slurm_srun_is_told_its_cores_and_each_failure_has_its_cause(given, cpus):
    told = "import os; open(NAME, 'w').write(os.environ['SRUN_CPUS_PER_TASK'] + f' {cores}')"
    work = jobs(told, "raise OSError('no room')", "import os; os.kill(os.getpid(), 9)")
    failed = run_jobs(work, Path("jobs"), given, cores=3)
    assert saved("0") == [cpus, 3] and list(failed) == ["1", "2"]
    assert failed["1"] == "OSError: no room (see 1.log)"
    assert failed["2"].startswith("srun: ") and "Killed" in Path("2.log").read_text()


@needs_slurm
def test_what_submitit_or_slurm_refuses_is_reported():
    with pytest.raises(ValueError, match="partitoin"):
        run_jobs(jobs(SAVE), Path("jobs"), {"slurm_partitoin": "cpu"}, None)
    with pytest.raises(RuntimeError, match="invalid partition"):
        run_jobs(jobs(SAVE, SAVE), Path("jobs"), {"slurm_partition": "none"}, None)
