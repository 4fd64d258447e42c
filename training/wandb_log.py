"""A run's figures on Weights & Biases.

wandb reports errors to its makers even when it is offline, so it is imported only if asked for.
"""

import os
from pathlib import Path
from typing import Any

import msgspec

from flyleg_envs.files.provenance import digest
from flyleg_envs.training.config import RunConfig
from flyleg_envs.training.folder import RunFolder


def open_log(config: RunConfig, folder: RunFolder) -> Any:
    """The wandb run of this folder, which goes on if it has begun."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    try:
        return wandb.init(
            project=config.logger.project,
            entity=config.logger.entity,
            mode=config.logger.mode,
            dir=str(folder.path),
            name=folder.path.name,
            id=digest(f"{folder.path.resolve()} {folder.config.stat().st_mtime_ns}")[:16],
            resume="allow",
            config=msgspec.to_builtins(config),
            settings=wandb.Settings(console="off"),
        )
    except wandb.errors.Error as error:
        raise RuntimeError(
            f"wandb did not start: {error} Run `wandb login`, or pass logger.mode=offline."
        ) from None


def log_result(log: Any, result: dict[str, float], report: dict[str, Path]) -> None:
    import wandb

    log.summary.update({"result": result})
    if report:
        video = wandb.Video(str(report["video"]), format="mp4")
        log.log({"video": video, "figure": wandb.Image(str(report["figure"]))})
