"""A run from start to finish: its folder, its training, its chosen policy and its report."""

import itertools
import pkgutil
import shlex
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import msgspec

from flyleg_envs.envs.registry import suite_name
from flyleg_envs.files import PathLike, atomic, writable_folder
from flyleg_envs.scoring.inputs import task_inputs
from flyleg_envs.scoring.policies import Policy, read_policy
from flyleg_envs.scoring.rollout import TEST_SEEDS, Player
from flyleg_envs.training.config import RunConfig, compose_run, read_settings, write_settings
from flyleg_envs.training.folder import Row, RunFolder, Summary, processor, versions
from flyleg_envs.training.wandb_log import log_result, open_log
from flyleg_envs.values import one_of

# In `learners`, by algorithm. Any other is Stable-Baselines3's. Each takes seconds to import.
_LEARNERS = {"Gradient": "gradient:GradientLearner", "PD": "pd:PdLearner"}


def train(overrides: Sequence[str] = ()) -> Path:
    """Train an agent as `flyleg train` does, and return its run folder.

    `overrides` are Hydra's `key=value` settings, such as `["env=groom", "algo=sac", "minutes=10"]`.
    With none, it trains PPO on `FlyLegTrack-Walk-v0`. `flyleg train --show` lists the settings.

    The folder is the setting `out`, or else a new one in `runs/`. It has the settings, the learning
    curve and the best checkpoint's policy, and `evaluate` and `load_policy` take it as a policy.
    Ctrl-C saves the run and raises `KeyboardInterrupt`, after which `resume` goes on with it.
    """
    config = checked_config(overrides)
    folder = _new_folder(config)
    prepare(folder, config, overrides)
    return resume(folder.path)


def checked_config(overrides: Sequence[str]) -> RunConfig:
    """A run's settings, tried out first, so that a bad option leaves no folder behind."""
    config = compose_run(overrides)
    _check_device(config)
    with _torch_threads(1):
        learner_class(config).check(config)
    return config


def learner_class(config: RunConfig) -> Any:
    """The `Learner` that is made from these settings."""
    name = _LEARNERS.get(config.algo.algorithm, "sb3_learner:Sb3Learner")
    return pkgutil.resolve_name(f"flyleg_envs.training.learners.{name}")


def _check_device(config: RunConfig) -> None:
    if config.device == "cpu":
        return
    one_of("device", config.device.split(":")[0], ("cpu", "cuda"))
    if config.algo.algorithm != "Gradient":
        raise ValueError(f"{config.algo.algorithm} runs on the CPU. Give algo=gradient for a GPU.")
    from flyleg_envs.tracing.gpu import Gpu

    Gpu(config.device)  # refuses one that is not there


def prepare(folder: RunFolder, config: RunConfig, overrides: Sequence[str]) -> None:
    """Write the two files from which `resume` can start a run."""
    kept = [override for override in overrides if not override.startswith("out=")]
    write_settings(config, folder.config)
    summary = Summary(
        env_id=config.env.id,
        arguments=config.env.arguments,
        extra_obs=config.env.extra_obs,
        method=config.algo.name,
        seed=config.seed,
        command=shlex.join(["flyleg", "train", *kept]),
        versions=versions(),
        hardware=processor(),
    )
    folder.write_summary(summary)


def resume(path: PathLike, device: str | None = None) -> Path:
    """Finish the run in the folder `path`, from its latest checkpoint, and return that folder.

    The run keeps the settings in its `config.yaml`, but may go on with another `device`. A finished
    run is left as it is.
    """
    folder = RunFolder(path)
    folder.read_summary()
    with folder.locked():
        if not folder.is_finished():
            config = read_settings(folder.config, RunConfig)
            _finish(folder, msgspec.structs.replace(config, device=device or config.device))
    return folder.path


def _new_folder(config: RunConfig) -> RunFolder:
    path = writable_folder(config.out or "runs")
    if config.out is not None:
        path.mkdir(parents=True, exist_ok=True)
        if not any(path.iterdir()) and _claim(path / "checkpoints"):
            return RunFolder(path)
        raise ValueError(
            f"{path} is not empty. Choose another `out`, or go on with its run: "
            f"flyleg train resume={path}"
        )
    name = f"{suite_name(config.env.id)}-{config.algo.name}-seed{config.seed}"
    name += time.strftime("-%Y%m%d-%H%M%S")
    paths = (Path("runs", f"{name}-{count}" if count else name) for count in itertools.count())
    return RunFolder(next(filter(_claim, paths)))


def _claim(path: Path) -> bool:
    """Make a folder. Of several processes that try, one succeeds."""
    try:
        path.mkdir(parents=True)
    except FileExistsError:
        return False
    return True


def _finish(folder: RunFolder, config: RunConfig) -> None:
    from flyleg_envs.training.loop import Loop

    config.env.refuse_edited(task_inputs(config.env.id))
    _check_device(config)
    print(f"Run folder: {folder.path}", file=sys.stderr)
    with open_log(config, folder) if config.logger.name == "wandb" else nullcontext() as log:
        with _torch_threads(config.threads):
            loop = Loop(learner_class(config)(config), config, folder, log)
            loop.run()
        curve = loop.curve
        chosen, policy = _best_checkpoint(folder, curve)
        with atomic(folder.policy) as temporary:
            shutil.copyfile(folder.checkpoint(chosen["steps"]), temporary)
        setup = config.env.scored_setup()
        seeds = range(setup.task.scored_episodes)
        engine = "mujoco" if len(seeds) <= len(TEST_SEEDS) else "auto"  # which is far quicker
        rollout = Player(setup, seeds, engine, forgiving=True)(policy)
        report = {}
        if config.report:
            from flyleg_envs.plots.policy import write_report

            title = f"{config.algo.name} on {config.env.id}"
            columns = {key: [row[key] for row in curve] for key in curve[0]}
            columns["kept"] = [row["steps"] == chosen["steps"] for row in curve]
            report = write_report(rollout, folder.path, title, columns)
        summary = folder.read_summary()
        summary.steps, summary.seconds = int(curve[-1]["steps"]), curve[-1]["seconds"]
        summary.chosen_steps, summary.result = int(chosen["steps"]), rollout.score().figures()
        summary.diverged_episodes = loop.diverged_episodes
        summary.versions = versions()
        summary.hardware = f"{processor()}, {config.threads} used"
        if config.device != "cpu":
            summary.hardware += f", and a GPU as {config.device}"
        if log:
            log_result(log, summary.result, report)
        folder.write_summary(summary)


def _best_checkpoint(folder: RunFolder, curve: list[Row]) -> tuple[Row, Policy]:
    kept = [row for row in curve if folder.checkpoint(row["steps"]).is_file()]
    if not kept:
        raise ValueError(f"{folder.state.parent} has lost its policies. Restore its .npz files.")
    best = max(kept, key=lambda row: row["validation_score"])
    path = folder.checkpoint(best["steps"])
    try:
        return best, read_policy(path)
    except ValueError:
        raise ValueError(
            f"{path} is damaged. Restore it, or delete it and resume to take the next best."
        ) from None


@contextmanager
def _torch_threads(count: int) -> Iterator[None]:
    import torch
    from threadpoolctl import threadpool_limits

    # The environment checks the actions.
    torch.distributions.Distribution.set_default_validate_args(False)
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        with threadpool_limits(1, "blas"):  # NumPy's would spin on the cores that torch needs
            yield
    finally:
        torch.set_num_threads(before)
