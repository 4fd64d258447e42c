"""What the subcommands share: how one is declared, and how it prints."""

import argparse
import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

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


def print_json(figures: Any) -> None:
    print(json.dumps(figures, indent=2, default=str, allow_nan=False))


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns of plain text, which is never wrapped, cut or read as markup."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(c.ljust(width) for c, width in zip(row, widths, strict=True)).rstrip())
