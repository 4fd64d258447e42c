"""The `flyleg` command. Each subcommand parses, calls one public function and prints.

A module in `_COMMANDS` has `register(commands)`, which adds its parsers and sets their `run`.
It imports heavy libraries only inside `run`, so that every other command starts without them.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

_COMMANDS = ("evaluate", "train", "leaderboard", "bench", "control", "import_", "biomech")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="flyleg", description="Simulate, train and analyse a fruit fly's foreleg."
    )
    parser.add_argument("--version", action="version", version=version("flyleg-envs"))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        import_module(f"flyleg_envs.cli.{name}").register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = make_parser().parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except (ValueError, OSError, ImportError, RuntimeError) as error:
        print(f"flyleg: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print(f"flyleg: interrupted. {interrupt}", file=sys.stderr)
        return 130
