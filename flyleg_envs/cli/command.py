"""What the subcommands share: how one is declared, and how it prints."""

import argparse
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from flyleg_envs.files import writable_folder

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Commands,
    name: str,
    summary: str,
    run: Callable[[argparse.Namespace], int | None],
    *,
    figures: bool = True,
) -> argparse.ArgumentParser:
    """Add a subcommand. One that reports figures takes `--json`."""
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    if figures:
        parser.add_argument("--json", action="store_true", help="print only JSON")
    return parser


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those options that the user gave, so that the function's own defaults hold for the rest."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not (name and value):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def output_folder(text: str) -> Path:
    try:
        return writable_folder(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def setting(text: str) -> tuple[str, Any]:
    """A pair whose value is JSON, or else text."""
    name, value = pair(text)
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def print_json(figures: Any) -> None:
    print(json.dumps(figures, indent=2, default=str, allow_nan=False))


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns of plain text, which is never wrapped, cut or read as markup."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(c.ljust(width) for c, width in zip(row, widths, strict=True)).rstrip())
