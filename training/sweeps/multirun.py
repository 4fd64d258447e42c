"""A run for every combination of the values in Hydra's sweep syntax, such as `seed=0,1,2`."""

import hashlib
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from flyleg_envs.files import writable_folder
from flyleg_envs.progress import progress
from flyleg_envs.training.config import (
    RunConfig,
    check_repeated,
    compose_run,
    keeping_leg,
    read_settings,
)
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.overrides import key_and_value, own_hydra
from flyleg_envs.training.run import checked_config, locked, prepare
from flyleg_envs.training.sweeps.launching import launch, launcher_name


@dataclass(frozen=True)
class Sweep:
    folder: Path
    runs: dict[str, list[str]]  # each run's overrides, by the name of its folder
    launcher: list[str]  # the overrides for Hydra's launcher


@dataclass(frozen=True)
class Multirun:
    folder: Path
    finished: dict[str, Path]  # run folders, by name
    failed: dict[str, str]  # the last words of the others


class _Setting(NamedTuple):
    key: str
    swept: bool
    choices: list[str]  # the plain overrides that it stands for


def multirun(overrides: Sequence[str]) -> Multirun:
    """Train every combination, as for `["seed=0,1,2", "algo=ppo,sac"]`, or those still missing."""
    sweep = expand(overrides)
    folder = writable_folder(sweep.folder)
    runs = {name: RunFolder(folder / name) for name in sweep.runs}
    begun = {
        x: read_settings(run.config, RunConfig) for x, run in runs.items() if run.config.is_file()
    }
    envs, new = [config.env for config in begun.values()], {}
    with progress("Checking", len(runs)) as update:
        for done, (name, run) in enumerate(runs.items(), start=1):
            given = keeping_leg(sweep.runs[name], envs)
            if name in begun:
                check_repeated(run.config, begun[name], compose_run(given))
            elif run.path.is_dir() and any(run.path.glob("[!.]*")):
                raise ValueError(
                    f"{run.path} holds no run, and is not empty. Choose another `out`."
                )
            if not run.summary.is_file():
                new[name] = checked_config(given), given
            update(done)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        for name, (config, given) in new.items():
            prepare(runs[name], config, given)
        threads = max(read_settings(run.config, RunConfig).threads for run in runs.values())
        failed = launch(folder, list(runs.values()), sweep.launcher, threads)
    return Multirun(folder, {x: run.path for x, run in runs.items() if x not in failed}, failed)


def expand(overrides: Sequence[str]) -> Sweep:
    """Without `out`, the folder is named after all but the swept values, so a rerun finds it."""
    out, launcher, settings = None, [], []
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
        else:
            settings.append(_setting(key, override))
    launcher_name(launcher)
    fixed = sorted(setting.key if setting.swept else setting.choices[0] for setting in settings)
    runs = {}
    for each in itertools.product(*(setting.choices for setting in settings)):
        varied = itertools.compress(each, (setting.swept for setting in settings))
        name = _folder_name(sorted(override.lstrip("+") for override in varied))
        runs[name] = list(each)
    return Sweep(Path(out or f"runs/multirun-{_digest(fixed)}"), runs, launcher)


def _setting(key: str, override: str) -> _Setting:
    try:
        with own_hydra():
            parser = OverridesParser.create(GlobalHydra.instance().config_loader())
            (parsed,) = parser.parse_overrides([override])
            if not parsed.is_sweep_override():
                return _Setting(key, swept=False, choices=[override])
            values = list(parsed.sweep_string_iterator()) if parsed.is_discrete_sweep() else []
    except HydraException as error:
        raise ValueError(f"Bad setting {override}: {str(error).splitlines()[0]}") from None
    if not values:
        raise ValueError(f"{override} lists no values. Give some, as in seed=0,1 or seed=range(8).")
    choices = [f"{parsed.get_key_element()}={value}" for value in values]
    return _Setting(key, swept=True, choices=choices)


def _folder_name(varied: list[str]) -> str:
    """`algo-ppo_seed-0`, with a digest if the overrides had to be cut or changed to make a name."""
    name = "_".join(varied).replace("=", "-") or "run"
    plain = re.sub(r"[^\w.-]+", "_", name, flags=re.ASCII)[:100]
    return name if plain == name else f"{plain}-{_digest(varied)}"


def _digest(words: list[str]) -> str:
    return hashlib.sha256(repr(words).encode()).hexdigest()[:8]
