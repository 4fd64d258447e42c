"""What every file format is read into: named columns of numbers, and what the file says of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from flyleg_envs.tables import cells, checks, names

AXES = "xyz"
SCORES = ("score", "likelihood", "confidence")
DEEPFLY3D = "DeepFly3D"
POINTS = ("thorax_coxa", "coxa_trochanter", "femur_tibia", "tibia_tarsus", "claw")  # of a leg
_TIME = r".*(time|clock|elapsed).*|p?ts|secs?|ms"  # the key of a column's name
_FRAME = r"(.*frame|sample)(s|id|idx|index|n|no|nr|num|number|count|counter)?"


@dataclass(frozen=True)
class Recording:
    """A keypoint is three columns, `<name>_x`, `<name>_y` and `<name>_z`.

    `read` takes column indices, and returns the values (frames, columns) where each frame stands.
    """

    path: Path
    format: str
    columns: tuple[str, ...]
    read: checks.Read
    fps: float | None = None
    degrees: bool | None = None
    length_unit: str = ""
    is_opensim: bool = False  # then its times are in s
    is_clip: bool = False  # whether `write_clip` wrote it
    notes: str = ""
    captions: tuple[int, ...] = ()  # columns that repeat one text, such as the time of day


def find_clocks(columns: Sequence[str], place: object) -> tuple[list[int], list[int]]:
    """The columns that may hold times, and those that may hold frame numbers, likeliest first."""

    def find(usual: Sequence[str], pattern: str) -> list[int]:
        if (best := names.find_column(columns, usual, place)) is not None:
            return [best]
        return [i for i, name in enumerate(columns) if re.fullmatch(pattern, cells.key(name))]

    in_seconds = [i for i, name in enumerate(columns) if cells.unit(name) in cells.PER_SECOND]
    indexes = [i for i, name in enumerate(columns) if cells.key(name) in names.ROW]
    return find(names.TIME, _TIME) or in_seconds, find(names.FRAME, _FRAME) + indexes


def flat_names(labels: Sequence[Sequence[str]]) -> list[str]:
    """Flat names for labels of ([individual,] body part, axis). A sole individual is left out."""
    several = len({tuple(label[:-2]) for label in labels if label[-1].casefold() in AXES}) > 1
    return ["_".join(label if several else label[-2:]) for label in labels]
