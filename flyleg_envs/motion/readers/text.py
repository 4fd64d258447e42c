"""Recordings in text: CSV that is wide, long or has several header rows, and OpenSim's files."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

from flyleg_envs.motion.clip_file import stamp_and_source
from flyleg_envs.motion.readers.arrays import from_arrays, on_one_clock
from flyleg_envs.motion.readers.recording import AXES, SCORES, Recording, find_clocks, flat_names
from flyleg_envs.tables import cells, checks, names
from flyleg_envs.tables.text_table import TextTable, open_table, without_empty_end

_INDIVIDUAL = ("individual", "individuals", "fly", "fly id", "animal", "animal id", "track")
_PART = ("keypoint", "keypoints", "bodypart", "bodyparts", "node", "marker", "joint", "name")
_MELTED = "variable"  # pandas' and R's name for the column of former headers
_AXIS = ("space", "axis", "coord", "coords", "coordinate", "dimension")
_VALUE = ("position", "value", "angle")


def read_table(path: Path, show_progress: bool = False) -> Recording:
    table = open_table(path)
    keys, above = list(map(cells.key, table.columns)), list(map(table.split, table.above))
    if keys.count("x") < 2 and (long := _read_long(table)):
        return long
    # In a .trc file, a setting's value stands below its name.
    settings = {cells.key(x): y for rows in pairwise(above) for x, y in zip(*rows, strict=False)}
    rate, format = settings.get("datarate", ""), "Anipose CSV" if "fnum" in keys else "CSV"
    rows = [*above, table.columns] if rate and "" in table.columns[2:] else above
    if markers := [row for row in rows if list(map(cells.key, row[:2])) == ["frame", "time"]]:
        format, table = "TRC", replace(table, columns=_trc_columns(markers[0]))
    elif "coords" in keys or (keys.count("x") > 1 and above):
        format = "DeepLabCut CSV" if "coords" in keys else format
        table = replace(table, columns=_stacked_columns(table, above))
    elif table.is_opensim:
        format = "OpenSim motion"
    is_clip, notes = stamp_and_source(table)
    tops = map(set, zip(*(row for _, row in islice(table.rows(), 20)), strict=False))
    return Recording(
        path,
        format,
        table.columns,
        partial(table.read, show=show_progress),
        fps=cells.number(rate) if cells.is_number(rate) else None,
        degrees=table.degrees,
        length_unit=settings.get("units", ""),
        is_opensim=table.is_opensim or bool(markers),
        is_clip=is_clip,
        notes=notes,
        captions=tuple(i for i, top in enumerate(tops) if len(top) == 1 and cells.is_text(*top)),
    )


def _trc_columns(row: tuple[str, ...]) -> tuple[str, ...]:
    """A marker's name stands above its x, or else the names follow one another.

    Programs number and indent the row of axes in many ways, or leave it out, so it decides nothing.
    """
    frame, time, *rest = without_empty_end(row)
    markers = list(filter(None, rest)) if any(rest[1::3] + rest[2::3]) else rest[::3]
    named = (name or f"unnamed{number}" for number, name in enumerate(markers, start=1))
    return frame, time, *(f"{name}_{axis}" for name in named for axis in AXES)


def _stacked_columns(table: TextTable, above: list[tuple[str, ...]]) -> tuple[str, ...]:
    """A point's name stands above each of its axes or, as in merged cells, above only the first.

    DeepLabCut's rows are headed individuals, bodyparts and coords, above the frame numbers.
    """
    levels = [row for row in above if {"individuals", "bodyparts"} & set(map(cells.key, row))]
    if not levels and "coords" in map(cells.key, table.columns):
        raise ValueError(f"{table.path} has no row of bodyparts above its coords. Export it again.")
    levels = levels or above[-1:]
    # A clock in the last column may have a name above, and none below.
    lowest = table.columns + ("",) * (len(without_empty_end(levels[-1])) - len(table.columns))
    levels = [row + ("",) * len(lowest) for row in levels]
    merged = ([next(filter(None, row[i::-1]), "") for i in range(len(row))] for row in levels)
    points = flat_names(list(zip(*merged, lowest, strict=False)))
    return tuple(
        point
        if cells.key(lower) in (*AXES, *SCORES)
        else ("frame" if cells.key(lower) == "coords" else f"{upper} {lower}".strip())
        for point, upper, lower in zip(points, levels[-1], lowest, strict=False)
    )


def _read_long(table: TextTable) -> Recording | None:
    """A table with a row for each keypoint, coordinate or angle in each frame, or else None."""

    def find(aliases: tuple[str, ...]) -> int | None:
        return names.find_column(table.columns, aliases, table.path)

    part, axis, value, score = find((*_PART, _MELTED)), find(_AXIS), find(_VALUE), find(SCORES)
    wide = {x: column for x in AXES if (column := find((x,))) is not None}
    clocks = [column for kind in find_clocks(table.columns, table.path) for column in kind]
    if part is None or not clocks or (value is None and not wide):
        return None
    quantities = wide if value is None else {cells.unit(table.columns[value]) or "": value}
    quantities |= {} if score is None else {"score": score}
    # Times may have too few digits to tell frames apart, and an index counts rows.
    named = [column for column in clocks if cells.key(table.columns[column]) not in names.ROW]
    finest = max(named or clocks, key=lambda x: len({row[x] for _, row in table.rows()}))
    values, where = table.read([finest, *quantities.values()])
    clock = table.columns[finest]
    checks.check_finite(values[:, :1], [clock], where, "Fill it in, or delete the row.")
    levels = [table.labels(column) for column in (find(_INDIVIDUAL), part) if column is not None]
    axes = [""] * len(values) if axis is None else table.labels(axis)
    rows = defaultdict(list)
    for row, label in enumerate(zip(*levels, axes, strict=True)):
        rows[label].append(row)
    series = {}
    for name, (label, own) in zip(flat_names(list(rows)), rows.items(), strict=True):
        for column, quantity in enumerate(quantities, start=1):
            start = name.removesuffix(label[-1]) if quantity == "score" else name.rstrip("_") + "_"
            series[f"{start}{quantity}".strip("_")] = values[own, 0], values[own, column]
    return from_arrays(table.path, "long CSV", on_one_clock(table.path, clock, series))
