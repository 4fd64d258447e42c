"""Multiruns, and how the launchers start, wait for and stop their runs."""

import json
import os
import shutil
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from flyleg_envs.training.config import compose_run
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.run import prepare
from flyleg_envs.training.sweeps import launching
from flyleg_envs.training.sweeps.multirun import expand
from tests.processes import FLYLEG
from tests.slurm import needs_slurm, own_jobs, slurm, wait_until

FINISHED = Path(__file__).parents[1] / "release/0.1.0/finished/run.json"
SMALL = ["algo.envs=8", "algo.options.n_steps=32", "algo.options.batch_size=128", "report=false"]
ENDLESS = [*SMALL, "steps=1e9", "seed=0,1", "out=sweep"]


def prepared(overrides):
    sweep = expand(overrides)
    runs = [RunFolder(sweep.folder / name) for name in sweep.runs]
    for run, each in zip(runs, sweep.runs.values(), strict=True):
        prepare(run, compose_run(each), each)
    return runs


def launch(runs, *overrides):
    return launching.launch(Path("sweep"), runs, launching.launcher_parameters(overrides))


def log_of(run):
    return run.log.read_text()


@pytest.fixture
def instead_of_torch(monkeypatch, tmp_path):
    """Have the runs execute a few lines where they would import PyTorch, which takes long."""
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    return (tmp_path / "torch.py").write_text


@contextmanager
def started(*words):
    command = [*FLYLEG, "train", "--multirun", *ENDLESS, *words]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_a_multirun_trains_only_the_combinations_that_are_missing(flyleg):
    words = ["train", "--multirun", *SMALL, "steps=256", "checkpoints=1"]
    (done,) = prepared([*words[2:], "env=choice(walk)", "seed=3"])
    shutil.copy(FINISHED, done.summary)
    said = json.loads(flyleg(*words, "seed=3", "env=walk,groom", "--json"))
    assert list(said["runs"]) == ["env-walk", "env-groom"] and not done.curve.exists()
    new = RunFolder(done.path.with_name("env-groom")).read_summary()
    assert (new.env_id, new.seed) == ("FlyLegTrack-Groom-v0", 3)
    assert said["runs"]["env-groom"]["score"] == new.result["score"]
    other = ["seed=4", "env=walk,groom", f"out={said['folder']}"]
    assert "has other settings" in flyleg(*words, *other, fails=True)


def test_hydras_sweep_syntax(flyleg):
    words = ["seed=range(2)", "algo=glob([sac,tq*])", "algo.policy.net_arch=[8,8],[8]", "steps=7"]
    shown = json.loads(flyleg("train", "-m", *words, "--show", "--json"))
    found = [(x["seed"], x["algo"]["name"], x["steps"]) for x in shown.values()]
    assert sorted(found) == [(s, a, 7) for s in (0, 1) for a in ("sac", "tqc") for _ in "12"]
    assert sum(x["algo"]["policy"]["net_arch"] == [8, 8] for x in shown.values()) == 4
    paths = expand(["+env.arguments.clip='../a b.csv','../a/b.csv'"]).runs
    assert len(paths) == 2 and not any("/" in name for name in paths)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("algo=ppo,dqn", "dqn"),
        ("seed=interval(0,3)", "lists no values"),
        ("seed=0,,1", "Bad setting"),
        ("hydra/sweeper=optuna", "does not take"),
        ("hydra.launcher.n_jobs=0", "n_jobs is 0. Give a whole number"),
    ],
)
def test_a_bad_multirun_is_refused_before_anything_is_written(flyleg, override, message):
    assert message in flyleg("train", "--multirun", *SMALL, override, fails=True)
    assert not list(Path().iterdir())


def test_a_run_that_another_process_has_is_waited_for():
    (run,) = prepared(["out=sweep"])
    outcome = []
    waiter = threading.Thread(target=lambda: outcome.append(launch([run])))
    with run.locked():
        waiter.start()
        waiter.join(1)
        Path(shutil.copy(FINISHED, "run.json")).replace(run.summary)
    waiter.join()
    assert outcome == [{}] and not run.log.exists()


def test_submitit_local_starts_no_more_runs_than_there_are_cores(monkeypatch, instead_of_torch):
    instead_of_torch(
        "import time\nfor mark in '()':\n"
        "    with open('marks', 'a') as file: file.write(mark)\n    time.sleep(0.5)\n"
        "raise RuntimeError('no PyTorch')"
    )
    monkeypatch.setattr(launching, "cores", lambda: 1)
    failed = launch(prepared(ENDLESS), "hydra/launcher=submitit_local")
    assert Path("marks").read_text() == "()()"
    assert ["no PyTorch" in words for words in failed.values()] == [True, True]


def test_once_the_command_has_gone_its_run_is_stopped_and_no_other_starts(instead_of_torch):
    instead_of_torch("import time; open('began', 'w'); time.sleep(100)")
    first, second = prepared(ENDLESS)
    with started("hydra/launcher=basic") as command:
        wait_until(Path("began").exists)
        command.kill()
    wait_until(lambda: not first.is_live(), seconds=20)
    assert not second.log.exists()


@needs_slurm
def test_slurm_jobs_are_requeued_waited_for_and_cancelled():
    kept, lost = prepared(ENDLESS)
    options = ["hydra.launcher.timeout_min=7", "hydra.launcher.cpus_per_task=2"]
    options.append("+hydra.launcher.additional_parameters.comment=mine")
    try:
        with started("hydra/launcher=submitit_slurm", *options) as command:
            wait_until(lambda: kept.curve.is_file() and lost.curve.is_file())
            job, other = sorted(own_jobs())
            script = next(Path("sweep/.jobs").glob("*_submission.sh")).read_text()
            assert all(x in script for x in ("--time=7", "--comment=mine", "CPUS_PER_TASK=2"))
            slurm("scancel", "--signal=KILL", other)  # as when its node fails
            saved = kept.state.stat().st_mtime_ns
            slurm("scancel", "--signal=USR2", job)  # as before the time limit
            wait_until(lambda: own_jobs() == {job: "PENDING"})
            assert kept.state.stat().st_mtime_ns > saved and "SIGUSR2" in log_of(kept)
            # SLURM will not launch a job in the second that it was requeued.
            slurm("scontrol", "update", f"JobId={job}", "StartTime=now+3")
            wait_until(lambda: log_of(kept).count("Run folder") == 2)
            assert command.poll() is None
            command.send_signal(signal.SIGHUP)
            assert command.wait() == 130 and own_jobs() == {job: "RUNNING"}

        with started("hydra/launcher=submitit_slurm") as command:
            wait_until(lambda: "still under way" in command.stderr.readline())
            assert own_jobs() == {job: "RUNNING"}
            command.send_signal(signal.SIGINT)
            assert command.wait() == 130
        wait_until(lambda: not own_jobs(), seconds=20)
    finally:
        for job in own_jobs():
            slurm("scancel", job)
