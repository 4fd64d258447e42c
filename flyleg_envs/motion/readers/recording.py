"""What every file format is read into: named columns of numbers, and what the file says of them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from flyleg_envs.tables import cells, checks, limits, names

AXES = "xyz"
SCORES = ("score", "likelihood", "confidence")
DEEPFLY3D = "DeepFly3D"
LEG_POINTS = ("thorax_coxa", "coxa_trochanter", "femur_tibia", "tibia_tarsus")
_TIME = r".*(time|timestamp|clock|elapsed)s?(in|ns)?|ts|secs?|ms"  # the key of a column's name
_FRAME = r".*frame(s|id|idx|index|n|no|nr|num|number|count|counter)?"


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
    notes: str = ""


def find_clocks(columns: Sequence[str], place: object) -> tuple[list[int], list[int]]:
    """The columns that may hold times, and those that may hold frame numbers, likeliest first."""
    found = []
    for usual, pattern in ((names.TIME, _TIME), (names.FRAME, _FRAME)):
        best = names.find_column(columns, usual, place)
        others = [i for i, name in enumerate(columns) if re.fullmatch(pattern, cells.key(name))]
        found.append(others if best is None else [best])
    return found[0], found[1] + [i for i, x in enumerate(columns) if cells.key(x) in names.ROW]


def on_one_clock(
    path: Path, clock: str, series: Mapping[str, tuple[np.ndarray, np.ndarray]]
) -> dict[str, np.ndarray]:
    """Values that each have their own times, on all of those times, with NaN where one has none."""
    times = np.unique(np.concatenate([own for own, _ in series.values()]).round(7))
    limits.check_bytes(path, 8 * len(times) * len(series))
    arrays = {clock: times}
    for name, (own, values) in series.items():
        rows = np.searchsorted(times, own.round(7))
        arrays[name] = np.full((len(times), *values.shape[1:]), np.nan)
        arrays[name][rows] = values
        same = np.isclose(arrays[name][rows], values, equal_nan=True).reshape(len(rows), -1)
        if not same.all():
            raise ValueError(
                f"{path}: {name} has two values at {clock} {own[same.all(axis=1).argmin()]:g}. "
                "Save each fly and each trial in a file of its own."
            )
    return arrays


def from_arrays(
    path: Path, format: str, arrays: Mapping[str, object], fps: float | None = None
) -> Recording:
    """A recording from columns (frames,) and keypoints (frames, 3). Other values are left out.

    A keypoint with a single frame stands still.
    """
    columns = {}
    for name, values in arrays.items():
        if not isinstance(values, np.ndarray) or values.dtype.kind not in "fiu":
            continue
        if values.ndim == 1:
            columns[name] = values
        elif values.ndim == 2 and values.shape[1] == len(AXES):
            columns |= {f"{name}_{axis}": values[:, i] for i, axis in enumerate(AXES)}
    labels = tuple(columns)

    def read(indices: Sequence[int]) -> tuple[np.ndarray, checks.Where]:
        chosen = [labels[i] for i in indices]
        longest = max(chosen, key=lambda name: len(columns[name]))
        frames = len(columns[longest])
        limits.check_length(path, frames)
        for name in chosen:
            if len(columns[name]) not in (1, frames):
                raise ValueError(
                    f"{path}: {name} has {len(columns[name])} frames, and {longest} has {frames}. "
                    "Save them at one length, with NaN where a value is missing."
                )
        stacked = np.column_stack([np.broadcast_to(columns[name], frames) for name in chosen])
        return np.array(stacked, dtype=float), lambda row: str(path)

    return Recording(path, format, labels, read, fps)
