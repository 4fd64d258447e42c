"""Read a table that has a row for each recording or bout."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from flyleg_envs.activity.bouts import Source
from flyleg_envs.files import PathLike
from flyleg_envs.motion.library import is_named
from flyleg_envs.motion.retarget.options import frame_span
from flyleg_envs.tables import cells, names
from flyleg_envs.tables.text_table import TextTable, open_table
from flyleg_envs.values import one_of

_OWN = ("recording", "fly", "group", "stance", "load", "noise", "measured", "delay")
_IMPORTERS = ("leg", "frames", "fps", "lowpass", "axes")
_NUMBERS = ("load", "noise", "delay", "fps", "lowpass")
_PARSERS: dict[str, Callable[[str], Any]] = {
    "leg": lambda text: one_of("leg", text.lower(), ("left", "right", "both")),
    "frames": frame_span,
}
_ALIASES = {
    "fly": ("fly id", "animal", "animal id", "subject"),
    "group": ("genotype", "condition", "treatment"),
    "leg": ("side",),
    "fps": ("frame rate",),
}
_EMPTY = ("", "NA", "NaN", "#N/A")  # as R, MATLAB and Excel write it. "none" may be a group.


def read_bout_table(path: PathLike, shared: Source) -> list[Source]:
    """Its sources. An empty cell is as `shared` has it, and paths start at the table."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise ValueError(f"There is no file {path}. Give a CSV with a column named recording.")
    table = open_table(path, ("recording",))
    keys = (*_OWN, *_IMPORTERS)
    found = {x: names.find_column(table.columns, (x, *_ALIASES.get(x, ())), path) for x in keys}
    columns = {key: column for key, column in found.items() if column is not None}
    others = [x for i, x in enumerate(table.columns) if i not in columns.values()]
    others = [x for x in others if cells.key(x) not in names.ROW]
    if unknown := [x for x in others if not cells.key(x).startswith(names.REMARK)]:
        raise ValueError(
            f"{path} has a column {unknown[0]!r}, which would have no effect. Name it one of "
            f"{', '.join(keys)}, or 'note {unknown[0]}' to leave it out."
        )
    sources = [
        _source(table, line, row, columns, shared)
        for line, row in table.rows()
        if row[columns["recording"]].strip() != table.columns[columns["recording"]]  # its header
    ]
    if not sources:
        raise ValueError(f"{path} has no row below its header. Add one for each bout.")
    if others:
        warnings.warn(f"Left out of {path.name}: {', '.join(others)}.", stacklevel=3)
    return sources


def _source(
    table: TextTable, line: int, row: list[str], columns: dict[str, int], shared: Source
) -> Source:
    given = {key: row[x].strip() for key, x in columns.items() if row[x].strip() not in _EMPTY}
    numbers = {key: table.number(row, columns[key], line) for key in _NUMBERS if key in given}
    try:
        if "recording" not in given:
            raise ValueError("It names no recording. Give one, or delete the row.")
        values = {key: _PARSERS.get(key, str)(text) for key, text in given.items()}
        values.update(numbers)
        for key in given.keys() & {"recording", "stance", "measured"}:
            if key != "recording" or not is_named(given[key]):
                values[key] = table.path.parent / Path(given[key]).expanduser()
        options = {key: values.pop(key) for key in _IMPORTERS if key in values}
        return replace(shared, **values, options={**shared.options, **options})
    except ValueError as error:
        raise ValueError(f"{table.path}, line {line}: {error}") from None
