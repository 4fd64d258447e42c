"""An ablation's settings, and the environments that they stand for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
import numpy as np

from flyleg_envs.envs.registry import ALL_PASSIVE, CLIPS, IDS, VARIANTS, suite_name
from flyleg_envs.training.config import RunConfig, Section, compose_run
from flyleg_envs.training.overrides import compose, in_hydra, key_and_value
from flyleg_envs.training.run import checked_config
from flyleg_envs.training.sweeps.launching import launcher_parameters
from flyleg_envs.training.sweeps.legs import PROPERTIES, grid_legs, leg_arguments, own_values
from flyleg_envs.values import Count

Names = Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
Values = Annotated[tuple[float | str, ...], msgspec.Meta(min_length=1)] | float | str | None

_CLIP_IDS = {clip: f"FlyLegTrack-{name}-v0" for name, clip in CLIPS.items()}
_VERBATIM = ("learner", "curves")  # Hydra would refuse many a file's name
_SHARED = ("env", "threads=")  # the settings of a run that hold for any learner


class Grid(Section, frozen=True):
    """Which runs an ablation has. Without `clips`, the task is the one that `env` names."""

    clips: Names | None
    variants: Names | None
    armature: Values
    damping: Values
    stiffness: Values
    conditions: dict[str, dict[str, Any]] | Names | None
    seeds: Count
    steps: Count
    optimal: bool
    out: str
    learner: str | None = None
    curves: str | None = None

    def __post_init__(self) -> None:
        for given, valid in (self.clips or (), _CLIP_IDS), (self.variants or (), VARIANTS):
            if set(given) - set(valid) or len(set(given)) < len(given):
                raise ValueError(f"{list(given)} must be distinct choices from {', '.join(valid)}")

    @property
    def legs(self) -> list[str]:
        given = {name: x for name in PROPERTIES if (x := getattr(self, name)) is not None}
        grid = grid_legs({name: x if isinstance(x, tuple) else [x] for name, x in given.items()})
        return [*(self.variants or ()), *grid] or list(VARIANTS)


@dataclass(frozen=True, eq=False)
class Cell:
    """One leg, on one task, in one condition. Its runs differ only in their seed."""

    labels: dict[str, str]  # its clip, condition if it has one, and variant
    overrides: list[str]
    config: RunConfig

    @property
    def name(self) -> str:
        return "/".join(self.labels.values())


def split_overrides(overrides: Sequence[str]) -> tuple[Grid, list[str], dict[str, Any]]:
    """The ablation's own settings, the overrides for each run, and the launcher's parameters."""
    own, each, hydra = [], [], []
    verbatim = {}
    for override in overrides:
        key, value = key_and_value(override)
        if key == "seed" or key.startswith(tuple(f"env.arguments.{x}" for x in PROPERTIES)):
            raise ValueError(
                f"The ablation sets {key} itself. Use seeds=, variants= or a grid such as "
                "damping=[0,0.02]."
            )
        if key in _VERBATIM:
            verbatim[key] = value.strip("'\"")
        elif key.partition(".")[0] in Grid.__struct_fields__:
            own.append(override)
        elif key.startswith("hydra"):
            hydra.append(override)
        else:
            each.append(override)
    keys = {key for key, _ in map(key_and_value, overrides)}
    if "curves" in keys and (idle := sorted(keys - {"curves", "conditions", "out"})):
        raise ValueError(f"Nothing is trained with curves=, so {idle[0]} has no effect. Drop it.")
    if "learner" in keys and (idle := [x for x in each if not x.lstrip("+~").startswith(_SHARED)]):
        raise ValueError(f"{idle[0]} is for the built-in learners. Set it in your own function.")
    if keys & {"env", "env.id"}:
        if "clips" in keys:
            raise ValueError("clips and env both choose the task. Give only one of them.")
        own.append("clips=null")
    grid = msgspec.structs.replace(compose("ablate", own, Grid), **verbatim)
    return grid, [f"steps={grid.steps}", "report=false", *each], launcher_parameters(hydra)


def cells_of(grid: Grid, each: Sequence[str], tried: bool = False) -> list[Cell]:
    """Every task with every condition and leg. Each condition's settings may be `tried` first."""
    found = []
    tasks = [[f"env.id={_CLIP_IDS[clip]}"] for clip in grid.clips] if grid.clips else [[]]
    for task in tasks:
        for condition, changes in _conditions(grid).items():
            shared = [*each, *task, *_as_overrides(changes)]
            env = (checked_config if tried else compose_run)(shared).env
            own = own_values(env.setup().limb)
            as_paper = all(np.all(own[name] == ALL_PASSIVE[name]) for name in PROPERTIES)
            for leg, arguments in leg_arguments(grid.legs, own).items():
                leg_id = env.id.replace("-v0", f"-{leg}-v0")
                has_id = as_paper and leg_id in IDS
                overrides = shared + ([f"env.id={leg_id}"] if has_id else _as_overrides(arguments))
                labels = {"clip": suite_name(env.id), "condition": condition, "variant": leg}
                labels = {key: label for key, label in labels.items() if label}
                found.append(Cell(labels, overrides, compose_run(overrides)))
    return found


def _conditions(grid: Grid) -> dict[str, dict[str, Any]]:
    if isinstance(grid.conditions, tuple):
        raise ValueError(
            "Give each condition its arguments, as in 'conditions={calm:{push:0},pushes:{}}'."
        )
    for name, changes in (grid.conditions or {}).items():
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise ValueError(f"The condition {name!r} names a folder. Use letters, digits and _.")
        if taken := [x for x in PROPERTIES if x in changes]:
            raise ValueError(f"The condition {name} sets {taken[0]}. Use {taken[0]}=[...] instead.")
    return grid.conditions or {"": {}}


def _as_overrides(arguments: Mapping[str, Any]) -> list[str]:
    return [f"++env.arguments.{name}={in_hydra(value)}" for name, value in arguments.items()]
