"""Named columns over time, such as angles or excitations, from a file or an object."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from flyleg_envs.files import PathLike, keeping, write_columns
from flyleg_envs.tables import cells, checks, names, objects
from flyleg_envs.tables.text_table import TextTable, open_table

STEP = 0.002  # s, between the rows of an array that has no clock
EXCITATION = ("excitation", "activation")  # what may drive a muscle, best first
ACTIVATION = EXCITATION[::-1]  # what may stand for its activity
_TOP = 100  # rows. A column that starts with so many numbers is one of numbers.


@dataclass(frozen=True, eq=False)
class Series:
    """Named columns of numbers over time. `series["tibia_pitch"]` is one column.

    - `time`: rising times in s, as (frames,).
    - `columns`: the columns' names.
    - `values`: (frames, columns), with NaN in a gap.
    - `unit`: that of the values, such as `"Hz"`.
    - `notes`: what was left out when it was read.
    - `inputs`: the files that it came from, which `save` refuses to replace.
    - `texts`: the columns that were left out because they hold text.
    """

    time: np.ndarray
    columns: tuple[str, ...]
    values: np.ndarray
    unit: str = ""
    notes: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()
    texts: tuple[str, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        if any(hasattr(x, "columns") or objects.has_unit(x) for x in (self.time, self.values)):
            raise ValueError("Names and units would be lost. Give plain arrays, with time in s.")

    def __getitem__(self, column: str) -> np.ndarray:
        if column not in self.columns:
            raise KeyError(f"Unknown column {column!r}. Choose from {', '.join(self.columns)}.")
        return self.values[:, self.columns.index(column)]

    def save(self, path: PathLike) -> Path:
        """Write a CSV of the time and the columns, whose names end in the unit."""
        unit = f" ({self.unit})" if self.unit else ""
        columns = {name + unit: self[name] for name in self.columns}
        with keeping(self.inputs):
            return write_columns(path, {"time (s)": self.time} | columns)

    def at(self, time: np.ndarray, outside: float) -> np.ndarray:
        """The values at other times: linear between its own, NaN in a gap, `outside` beyond."""
        inside = (time >= self.time[0] - 1e-9) & (time <= self.time[-1] + 1e-9)
        values = np.column_stack([np.interp(time, self.time, x) for x in self.values.T])
        return np.where(inside[:, None], values, outside)

    def per_step(self, time: np.ndarray, step: float) -> np.ndarray:
        """The values to hold for a `step` from each of these times, which are 0 beyond its own.

        Rows that lie between the steps would be missed by sampling, so then it is each step's mean.
        """
        ticks = np.round(self.time / step)
        if np.allclose(self.time / step, ticks, rtol=0, atol=0.01) and np.diff(ticks).all():
            return self.at(time, outside=0.0)
        edges = np.append(time, time[-1] + step).clip(self.time[0], self.time[-1])
        knots = np.union1d(self.time, edges)
        values = self.at(knots, outside=0.0)
        areas = np.diff(knots)[:, None] * (values[1:] + values[:-1]) / 2
        so_far = np.vstack([np.zeros(len(self.columns)), areas.cumsum(axis=0)])
        return np.diff(so_far[np.searchsorted(knots, edges)], axis=0) / step

    def of(
        self, parts: Sequence[str], kind: str, place: object, *quantities: str, gaps: bool = False
    ) -> "Series":
        """The columns of those `parts` that have one, under the parts' names and in their order.

        Columns without names are the parts, in order. Without `gaps`, no value may be missing.
        """
        if not self.columns and self.values.shape[1] != len(parts):
            raise ValueError(
                f"{place} has shape {self.values.shape}. Give (frames, {len(parts)}), with a "
                f"column for each {kind} from {parts[0]} to {parts[-1]}."
            )
        if texts := names.match_columns(self.texts, parts, place, *quantities):
            raise ValueError(f"{place} has text for {', '.join(texts)}. Give numbers.")
        found = match_all(self.columns or parts, parts, kind, place, *quantities)
        series = replace(self, columns=tuple(found), values=self.values[:, list(found.values())])
        if not gaps:
            series._check_whole(place)
        return series

    def _check_whole(self, place: object) -> None:
        if len(blank := np.argwhere(~np.isfinite(self.values))):
            frame, column = blank[0]
            raise ValueError(
                f"{place}: {self.columns[column]} is empty or marked as missing at "
                f"{self.time[frame]:g} s, which may mean 0 or no change. Fill in every row."
            )
        for row in checks.lost_rows(self.time):
            if self.values[row : row + 2].any():  # From 0 to 0, a line and silence agree.
                raise ValueError(
                    f"{place} lacks rows from {self.time[row]:g} to {self.time[row + 1]:g} s, "
                    "which may mean 0 or a straight line. Put them back."
                )

    def parts(self, *quantities: str) -> tuple[str, ...]:
        """The plain names of the parts that have one of these quantities, or else of all."""
        split = [names.part_and_quantity(column) for column in self.columns]
        parts = [part for part, own in split if own in quantities] or [part for part, _ in split]
        return tuple(dict.fromkeys(names.plain_name(part).lower() for part in parts))

    def check_excitations(self, margin: float, most: float = 1.0) -> None:
        """Refuse a value that is outside 0 to `most` by more than the share `margin` of that."""
        if len(wrong := np.argwhere(~(np.abs(self.values / most - 0.5) <= 0.5 + margin))):
            frame, column = wrong[0]
            raise ValueError(
                f"{self.columns[column]} is {self.values[frame, column]:g} at {self.time[frame]:g} "
                f"s. Give {'levels' if most == 1 else 'rates in Hz,'} from 0 to {most:g}."
            )

    def spread(self, parts: Sequence[str], fill: float) -> np.ndarray:
        """The values as (frames, parts), with `fill` for a part that has no column."""
        values = np.full((len(self.values), len(parts)), fill, dtype=float)
        values[:, [parts.index(column) for column in self.columns]] = self.values
        return values


def match_all(
    columns: Sequence[str], parts: Sequence[str], kind: str, place: object, *quantities: str
) -> dict[str, int]:
    """As `match_columns`, but a column that is no part's is refused, since it may be misspelled.

    Columns of other quantities are passed over where the parts' columns name theirs.
    """
    found = names.match_columns(columns, parts, place, *quantities)
    split = [names.part_and_quantity(column) for column in columns]
    taken = {split[column][1] for column in found.values()}
    for column, (part, quantity) in zip(columns, split, strict=True):
        is_typo = part not in parts and get_close_matches(part, parts, 1, 0.9) and " " not in part
        is_passed_over = found and quantity not in taken and not is_typo
        if not is_passed_over and not names.match_columns([column], parts, place, *quantities):
            raise ValueError(
                f"{place} has a column {column!r}, which is no {kind}. "
                f"Remove it, or name it one of {', '.join(parts)}."
            )
    return found


def read_series(source: Any, place: str = "", unit: str = "", lasts: float = 0.5) -> Series:
    """A CSV, `.sto` or `.mot` file with a time column, or a Python object that `place` names.

    An object's values are converted to `unit`, and with no clock it has a row for each 2 ms. Empty
    cells and sentinels such as -999 are NaN, and columns of text are left out. Times with no unit
    are refused if they span over 20 times the s that such a table usually `lasts`.
    """
    if isinstance(source, str | os.PathLike):
        table = open_table(Path(source).expanduser(), names.TIME)
        return replace(_table_series(table, lasts), inputs=(table.path.absolute(),))
    if isinstance(source, Series):
        if (unit and source.unit not in ("", unit)) or not (np.diff(source.time) > 0).all():
            raise ValueError(f"Give {place} rising times, and values in {unit or 'its unit'}.")
        return source
    if columns := objects.columns_of(source, place, unit):
        header = [name for name, _ in columns]
        if names.find_column(header, names.TIME, place) is None:
            if names.find_column(header, (*names.ROW, *names.FRAME), place) is not None:
                raise ValueError(f"{place} has an index, and no time. Name the index 'time (s)'.")
            columns.append(("time (s)", STEP * np.arange(np.size(columns[0][1]))))
        return _table_series(objects.table_of(columns, place), lasts)
    values = np.atleast_2d(objects.in_unit(source, unit, place))
    if values.ndim != 2 or not values.size or values.dtype.kind not in "fiub":
        raise ValueError(
            f"{place} is {values.dtype} of shape {values.shape}. Give a table, or an array of "
            "numbers with a row for each 2 ms."
        )
    return Series(STEP * np.arange(len(values)), (), values.astype(float))


def _table_series(table: TextTable, lasts: float) -> Series:
    rows, skipped = [row for _, row in table.rows()], {*names.ROW, *names.TIME, *names.FRAME}
    columns, left_out = [], {}
    for column, name in enumerate(table.columns):
        if cells.key(name) in skipped:
            continue
        own = [row[column] for row in rows]
        if all(map(cells.is_number, own[:_TOP])):  # which spares a long table two more readings
            own = own[:_TOP]
        if sum(map(cells.is_number, own)) > (texts := sum(map(cells.is_text, own))):
            columns.append(column)
        else:
            left_out[name] = texts
    series = series_of(table.path, table.columns, table.read, columns, table.is_opensim, 20 * lasts)
    if len(series.time) < 2 or not columns:
        raise ValueError(f"{table.path} needs two or more rows, each with a time and a number.")
    note = f"Left out of {table.path.name}, as text or empty: {', '.join(left_out)}."
    worded = tuple(name for name, texts in left_out.items() if texts)
    return replace(series, notes=(note,) if left_out else (), texts=worded)


def series_of(
    path: Path,
    header: Sequence[str],
    read: checks.Read,
    columns: Sequence[int],
    seconds: bool,
    longest: float = np.inf,
) -> Series:
    """These columns of an open file, with NaN in each gap.

    Its format may state `seconds`. If not, times that span over `longest` need their unit.
    """
    if (clock := names.find_column(header, names.TIME, path)) is None:
        raise ValueError(f"{path} has no column named time. Add one, in s.")
    values, where = read([clock, *columns])
    values[:, 1:][checks.sentinels(values[:, 1:])] = np.nan
    # One frame of markers is enough to scale by.
    time, values, _ = checks.without_repeats(values, header[clock], where, single=True)
    doubt = checks.doubtful_time(time) or (time - time[:1] > longest).any()
    time = checks.seconds_unless(doubt and not seconds, time, header[clock], path)
    return Series(time, tuple(header[column] for column in columns), values)
