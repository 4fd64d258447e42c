"""A run for every combination of the values in Hydra's sweep syntax, such as `seed=0,1,2`."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flyleg_envs.files import output_folder
from flyleg_envs.files.provenance import digest
from flyleg_envs.progress import progress
from flyleg_envs.training.config import RunConfig, compose_run, read_settings
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.overrides import key_and_value, parsed
from flyleg_envs.training.run import checked_config, prepare
from flyleg_envs.training.sweeps.launching import (
    check_repeated,
    keeping_leg,
    launch,
    launcher_parameters,
)


@dataclass(frozen=True)
class Sweep:
    folder: Path
    runs: dict[str, list[str]]  # each run's overrides, by the name of its folder
    launcher: dict[str, Any]


def multirun(sweep: Sweep) -> dict[str, str]:
    """Train the runs that are still missing. Returns the last words of each that failed.

    Every run's overrides are checked before any that is new is written.
    """
    runs, new = {RunFolder(sweep.folder / name): x for name, x in sweep.runs.items()}, []
    with output_folder(sweep.folder):
        begun = {run: read_settings(run.config, RunConfig) for run in runs if run.config.is_file()}
        with progress("Checking", len(runs)) as update:
            for done, run in enumerate(runs, start=1):
                given = keeping_leg(runs[run], begun.values())
                if run in begun:
                    check_repeated(run.config, begun[run], compose_run(given))
                elif any(run.path.glob("[!.]*")):
                    raise ValueError(f"{run.path} has files, but no run. Choose another `out`.")
                if not run.summary.is_file():
                    new.append((run, checked_config(given), given))
                update(done)
        for run, config, given in new:
            prepare(run, config, given)
        threads = max(read_settings(run.config, RunConfig).threads for run in runs)
        return launch(sweep.folder, list(runs), sweep.launcher, threads)


def expand(overrides: Sequence[str]) -> Sweep:
    """Without `out`, the folder is named after all but the swept values, so a rerun finds it."""
    out, launcher, fixed = None, [], []
    settings: list[list[str]] = []  # for each, the plain overrides that it stands for
    swept: set[str] = set()
    for override in overrides:
        key, value = key_and_value(override)
        if key in ("out", "hydra.sweep.dir"):
            out = value.strip("'\"")
        elif key.startswith(("hydra/launcher", "hydra.launcher.", "hydra.sweeper.max_batch_size")):
            launcher.append(override)
        elif key.startswith("hydra") or key == "resume":
            raise ValueError(
                f"--multirun does not take {key}. It takes the settings of a run and of "
                "hydra/launcher, and the same command goes on where it stopped."
            )
        elif choices := _choices(override):
            settings.append(choices)
            swept.update(choices)
            fixed.append(key)
        else:
            settings.append([override])
            fixed.append(override)
    runs = {
        _folder_name(sorted(x.lstrip("+") for x in each if x in swept)): list(each)
        for each in itertools.product(*settings)
    }
    folder = Path(out or f"runs/multirun-{_digest(sorted(fixed))}").expanduser()
    return Sweep(folder, runs, launcher_parameters(launcher))


def _choices(override: str) -> list[str]:
    """An override for each of its values, or none if it is no sweep."""
    sweep = parsed(override)
    values = list(sweep.sweep_string_iterator()) if sweep.is_discrete_sweep() else []
    if sweep.is_sweep_override() and not values:
        raise ValueError(f"{override} lists no values. Give some, as in seed=0,1 or seed=range(8).")
    return [f"{sweep.get_key_element()}={value}" for value in values]


def _folder_name(varied: list[str]) -> str:
    """`algo-ppo_seed-0`, with a digest if the overrides had to be cut or changed to make a name."""
    name = "_".join(varied).replace("=", "-") or "run"
    plain = re.sub(r"[^\w.-]+", "_", name, flags=re.ASCII)[:100]
    return name if plain == name else f"{plain}-{_digest(varied)}"


def _digest(words: list[str]) -> str:
    return digest(repr(words))[:8]
