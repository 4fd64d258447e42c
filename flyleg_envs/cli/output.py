"""What a subcommand returns, and the one place where it is printed."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

_REMARKS = ("notes", "warnings")


@dataclass(frozen=True)
class Report:
    """`figures` is the JSON. Its lists `notes` and `warnings` are also printed below `text`."""

    figures: Mapping[str, Any] = field(default_factory=dict)
    text: str | None = None  # for a person; by default, an outline of the figures
    # Files with names join the JSON under those names, and a list joins it as `files`.
    files: Mapping[str, Path] | Sequence[Path] = field(default_factory=dict)
    failed: bool = False  # exit status 1

    def to_json(self) -> dict[str, Any]:
        named = self.files if isinstance(self.files, Mapping) else {"files": self.files}
        return {**self.figures, **named}

    def show(self, as_json: bool) -> None:
        if as_json:
            print(json.dumps(self.to_json(), indent=2, default=str, allow_nan=False))
            return
        if text := outline(self.figures) if self.text is None else self.text:
            print(text)
        for note in self.figures.get("notes", ()):
            print(f"Note: {note}")
        for file in self.files.values() if isinstance(self.files, Mapping) else self.files:
            print(f"Wrote {file}")
        for warning in self.figures.get("warnings", ()):
            warn(warning)


def warn(message: object, *_: object) -> None:
    print(f"flyleg: warning: {message}", file=sys.stderr)


def table(rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns of plain text, which is never wrapped, cut or read as markup."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def outline(figures: Mapping[str, Any], *without: str) -> str:
    """Nested figures as an indented table."""
    return table(_rows({key: x for key, x in figures.items() if key not in _REMARKS + without}))


def _rows(figures: Mapping[str, Any], indent: str = "") -> Iterator[tuple[str, str]]:
    for key, value in figures.items():
        if isinstance(value, Mapping):
            yield indent + key, ""
            yield from _rows(value, indent + "  ")
        elif isinstance(value, list):
            shown = _runs(value) if key == "failed_frames" else map(_text, value)
            yield indent + key, ", ".join(shown) or "none"
        else:
            yield indent + key, _text(value)


def _runs(frames: list[int]) -> Iterator[str]:
    for _, run in groupby(enumerate(frames), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (frame for _, frame in run)
        yield f"{first}-{rest[-1]}" if rest else str(first)


def _text(value: object) -> str:
    if value is None:
        return "none"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
