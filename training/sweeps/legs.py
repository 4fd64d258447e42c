"""The legs of an ablation. A name says what each is: `Armature`, or `damping-0_stiffness-2x`."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from flyleg_envs.envs.registry import VARIANTS
from flyleg_envs.model.limb import Limb
from flyleg_envs.tables import cells

PROPERTIES = ("armature", "damping", "stiffness")

ByProperty = dict[str, np.ndarray]  # each has a value for every joint


@dataclass(frozen=True, order=True)
class Level:
    """A value for every joint or, if `relative`, a factor on the model's own."""

    relative: bool
    number: float

    @classmethod
    def of(cls, name: str, given: object) -> "Level":
        text = str(given).strip()
        with suppress(ValueError):
            number = cells.number(text.removesuffix("x"))
            if 0 <= number < math.inf:
                return cls(text.endswith("x") and number > 0, abs(number))
        raise ValueError(
            f"{name} is {text!r}. Give a number that is not negative, or a factor on the model's "
            "own, such as 0.5x."
        )

    def __str__(self) -> str:
        return f"{self.number:.12g}{'x' * self.relative}"


NONE, OWN = Level(False, 0.0), Level(True, 1.0)


def leg_name(levels: Mapping[str, Level]) -> str:
    return "_".join(f"{name}-{levels[name]}" for name in PROPERTIES if name in levels)


def grid_legs(values: Mapping[str, Iterable[object]]) -> list[str]:
    """Every combination of the properties' values."""
    axes = [sorted({Level.of(name, x) for x in given}) for name, given in values.items()]
    return [leg_name(dict(zip(values, x, strict=True))) for x in itertools.product(*axes) if x]


def levels_of(leg: str) -> dict[str, Level]:
    """Each property's level, or nothing if the name is not of our making."""
    if leg in VARIANTS:
        return {name: OWN if VARIANTS[leg][name] else NONE for name in PROPERTIES}
    parts = (part.partition("-") for part in leg.split("_"))
    try:
        named = {name: Level.of(name, level) for name, _, level in parts}
    except ValueError:
        return {}
    return dict.fromkeys(PROPERTIES, OWN) | named if leg_name(named) == leg else {}


def in_order(legs: Iterable[str]) -> list[str]:
    """The four variants, then a grid by rising values, then the rest as they came."""
    given = list(dict.fromkeys(legs))
    grid = sorted(filter(_is_of_grid, given), key=lambda leg: list(levels_of(leg).values()))
    return list(dict.fromkeys([*(leg for leg in VARIANTS if leg in given), *grid, *given]))


def _is_of_grid(leg: str) -> bool:
    return leg not in VARIANTS and bool(levels_of(leg))


def own_values(limb: Limb) -> ByProperty:
    values = limb.model.dof_armature, limb.model.dof_damping, limb.model.jnt_stiffness
    return {name: x[limb.hinges] for name, x in zip(PROPERTIES, values, strict=True)}


def leg_arguments(legs: Sequence[str], own: ByProperty) -> dict[str, dict[str, object]]:
    """For each leg, the arguments of `gym.make` that turn a model with `own` values into it."""
    arguments: dict[str, dict[str, object]] = {}
    seen: dict[bytes, str] = {}
    for leg in legs:
        levels = levels_of(leg)
        if leg in VARIANTS and not own["armature"].any():  # without one, it needs its damping
            levels["armature"] = Level(False, VARIANTS[leg]["armature"])
        values = {
            name: level.number * (own[name] if level.relative else np.ones_like(own[name]))
            for name, level in levels.items()
        }
        numbers = np.array(list(values.values())).tobytes()
        if (twin := seen.setdefault(numbers, leg)) != leg:
            lacking = "".join(f", which has no {x}" for x in PROPERTIES if not own[x].any())
            raise ValueError(
                f"{twin} and {leg} are the same leg on this model{lacking}. Leave one out, or "
                "give values, as in damping=[0,0.02]."
            )
        arguments[leg] = {
            name: x.tolist() if np.ptp(x) else x[0].item()
            for name, x in values.items()
            if levels[name] != OWN
        }
    return arguments


def benefits(legs: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    """For each property that varies, the pairs of legs (without, with) that differ in it alone.

    In a grid those are its lowest and highest level. A leg of another name is held against the
    first leg.
    """
    found: dict[str, list[tuple[str, str]]] = {}
    variants = [leg for leg in legs if leg in VARIANTS]
    grid = [leg for leg in legs if _is_of_grid(leg)]
    for family in filter(None, (variants, grid)):
        levels = {leg: levels_of(leg) for leg in family}
        for name in PROPERTIES:
            used = [levels[leg][name] for leg in family]
            low, high = min(used), max(used)
            if low == high:
                continue
            label = f"{name} {low} to {high}" if family is grid else name
            for without, with_it in itertools.permutations(family, 2):
                raised = levels[without] | {name: high}
                if levels[without][name] == low and levels[with_it] == raised:
                    found.setdefault(label, []).append((without, with_it))
    others = (leg for leg in legs[1:] if not levels_of(leg))
    return found | {f"{leg} over {legs[0]}": [(legs[0], leg)] for leg in others}
