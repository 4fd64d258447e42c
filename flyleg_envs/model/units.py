"""The units of a model's figures: mm, g and s, unless its gravity shows it to be in m and kg."""

import math
from collections.abc import Iterable

_EARTH = 9.81  # m/s²
_IN_METRES = {"µm": "mm", "mm": "m", "µN": "N", "µN mm": "N m"}
# What one of each is, in µm, mm, µN or µN mm.
_SIZES = {"µm": 1e3, "mm": 1e3, "µN": 1e6, "µN mm": 1e9}


def is_in_metres(gravity: Iterable[float]) -> bool:
    return math.isclose(math.hypot(*gravity), _EARTH, rel_tol=0.03)


def own_unit(unit: str, gravity: Iterable[float]) -> str:
    """The true unit of a figure that would be in `unit` for a model in mm and g."""
    return _IN_METRES.get(unit, unit) if is_in_metres(gravity) else unit


def factor_to(unit: str, gravity: Iterable[float]) -> float:
    """What turns a figure in that true unit into one in `unit`."""
    return _SIZES[unit] if is_in_metres(gravity) else 1.0
