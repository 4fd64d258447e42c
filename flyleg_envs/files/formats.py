"""Write text, JSON and CSV atomically, and name the formats of figures."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from flyleg_envs.files.inputs import PathLike
from flyleg_envs.files.writing import atomic

FIGURE_FORMATS = ("png", "pdf", "svg")


def check_figure_name(path: PathLike | None) -> None:
    if path is not None and Path(path).suffix[1:].lower() not in FIGURE_FORMATS:
        raise ValueError(f"The figure is {path}. End its name in .{', .'.join(FIGURE_FORMATS)}.")


def write_text(path: PathLike, text: str) -> Path:
    """Write UTF-8 text atomically."""
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")
    return Path(path).expanduser()


def write_json(path: PathLike, content: Any) -> Path:
    return write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")


def write_csv(path: PathLike, rows: Sequence[Mapping[str, Any]], note: str = "") -> Path:
    """Write rows that have the same keys, below a `#` line if there is a `note`."""
    text = io.StringIO()
    if note:
        text.write(f"# {note}\n")
    lines: list[Iterable[Any]] = [rows[0].keys(), *(row.values() for row in rows)]
    csv.writer(text, lineterminator="\n").writerows(map(_inert, line) for line in lines)
    return write_text(path, text.getvalue())


def write_columns(path: PathLike, columns: Mapping[str, Any]) -> Path:
    """Write a CSV from columns of numbers, to eight digits."""
    lines = zip(*columns.values(), strict=True)
    rounded = ((float(f"{x:.8g}") for x in line) for line in lines)
    return write_csv(path, [dict(zip(columns, line, strict=True)) for line in rounded])


def _inert(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula stays text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
