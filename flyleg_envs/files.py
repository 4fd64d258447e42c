"""Find the files that ship with the package, and write files atomically."""

import csv
import io
import json
import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]


def asset(*parts: str) -> Path:
    """The path of a file or folder under `assets/`."""
    return Path(str(files("flyleg_envs.assets"))).joinpath(*parts)


def asset_names(folder: str, suffix: str) -> list[str]:
    """The names, without suffix, of the files in a folder under `assets/`."""
    return sorted(path.stem for path in asset(folder).glob(f"*{suffix}"))


def find(name: PathLike, kind: str, folder: str, suffix: str) -> Path:
    """The shipped file of that name, or else the user's file at that path."""
    shipped = asset_names(folder, suffix)
    if isinstance(name, str) and name in shipped:
        return asset(folder, name + suffix)
    if isinstance(name, str | os.PathLike) and Path(name).expanduser().is_file():
        return Path(name).expanduser()
    raise ValueError(
        f"Unknown {kind} {str(name)!r}: there is no such file. "
        f"Choose from {', '.join(shipped)}, or give the path of a {suffix} file."
    )


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block ends without an error.

    It keeps the suffix, because many writers choose their format by it.
    """
    path = Path(path)
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Give the name of a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.stem}.{secrets.token_hex(4)}{path.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> Path:
    """Write UTF-8 text atomically."""
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")
    return Path(path)


def write_json(path: PathLike, content: Any) -> Path:
    return write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")


def write_csv(path: PathLike, rows: Sequence[Mapping[str, Any]], note: str = "") -> Path:
    """Write rows that have the same keys, below a `#` line if there is a `note`."""
    text = io.StringIO()
    text.write(f"# {note}\n" if note else "")
    lines = (rows[0], *(row.values() for row in rows))
    csv.writer(text, lineterminator="\n").writerows(map(_inert, line) for line in lines)
    return write_text(path, text.getvalue())


def write_columns(path: PathLike, columns: Mapping[str, Any]) -> Path:
    """Write a CSV from columns of numbers, to eight digits."""
    lines = zip(*columns.values(), strict=True)
    rounded = ((float(f"{x:.8g}") for x in line) for line in lines)
    return write_csv(path, [dict(zip(columns, line, strict=True)) for line in rounded])


def writable_folder(path: PathLike) -> Path:
    """Refuse a folder that cannot be made, before any work is spent on what should go in it."""
    folder = Path(path).expanduser()
    nearest = next(x for x in (folder, *folder.absolute().parents) if x.exists())
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is a file. Give --out a folder.")
    return folder


def _inert(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula stays text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
