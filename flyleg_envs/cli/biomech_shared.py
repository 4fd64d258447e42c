"""The options that the `flyleg biomech` tools share, and how they print."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from flyleg_envs.cli.command import print_json, print_table


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a shipped model's name, an .osim, or an anatomy table")


def add_window(parser: ArgumentParser) -> None:
    parser.add_argument("--start", type=float, metavar="S", help="the first time to use")
    parser.add_argument("--end", type=float, metavar="S", help="the last time to use")


def add_measured_options(parser: ArgumentParser, name: str) -> None:
    parser.add_argument(
        name, metavar="ACTIVITY", help="EMG or calcium: a table of time and a column a muscle"
    )
    parser.add_argument(
        "--delay", type=float, metavar="S", help="by which that signal lags activation (default: 0)"
    )


def add_marker_options(parser: ArgumentParser) -> None:
    parser.add_argument("markers", help="a .trc or CSV file, in the model's ground frame")
    parser.add_argument("--units", choices=("m", "cm", "mm", "um"), help="overrides the file's")
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="MARKER=NAME",
        help="the file's name for one of the model's markers; may be repeated",
    )


def marker_options(arguments: Namespace) -> dict[str, Any]:
    if malformed := [pair for pair in arguments.map if "=" not in pair]:
        raise ValueError(f"--map {malformed[0]} has no '='. Give MARKER=NAME, as in tibia=knee.")
    return {"units": arguments.units, "names": dict(pair.split("=", 1) for pair in arguments.map)}


def report(arguments: Namespace, figures: Mapping[str, Any], files: Sequence[Path]) -> None:
    if arguments.json:
        print_json({**figures, "files": list(files)})
        return
    if rows := list(_rows({key: value for key, value in figures.items() if key != "notes"})):
        print_table(rows)
    for note in figures.get("notes", ()):
        print(f"Note: {note}")
    for file in files:
        print(f"Wrote {file}")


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
