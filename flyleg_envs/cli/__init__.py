"""The `flyleg` command. Each subcommand calls one public function and returns a `Report`.

A module in `_COMMANDS` has `register(commands)`, which adds its parsers and sets their `run`.
It imports heavy libraries only inside `run`, so that every other command starts without them.
"""

import argparse
import os
import re
import sys
import textwrap
import warnings
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stdout
from importlib import import_module

import flyleg_envs
from flyleg_envs.cli.command import Parser
from flyleg_envs.cli.output import Report, warn
from flyleg_envs.files import keeping, output_file, output_folder

_COMMANDS = (
    *("evaluate", "train", "leaderboard", "bench", "control", "check", "import_", "infer"),
    *("biomech", "reproduce"),
)
_EXPECTED = (ValueError, OSError, ImportError, RuntimeError)
# What NumPy, PyTorch, MuJoCo, OpenSim and Python itself say, where they raise no MemoryError.
_TOO_LARGE = re.compile(
    r"(can't|cannot|could not) allocate|out of memory|bad_alloc|array is too big|Maximum allowed"
    r"|size calculation overflow|overflow when unpacking|too large to convert|index-sized",
    re.IGNORECASE,
)


def make_parser() -> Parser:
    parser = Parser(prog="flyleg", description="Simulate, train and analyse a fruit fly's foreleg.")
    parser.add_argument("--version", action="version", version=flyleg_envs.__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        import_module(f"flyleg_envs.cli.{name}").register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    options = make_parser().parse_args(argv)
    try:
        # Standard output is for the report alone, whatever a library or a user's task prints.
        with redirect_stdout(sys.stderr), warnings.catch_warnings():
            warnings.showwarning = warn  # type: ignore[assignment]
            report = _run(options)
        report.show(options.json)
    except Exception as error:
        cause = " ".join(str(error).splitlines())
        if isinstance(error, MemoryError) or _TOO_LARGE.search(cause):
            detail = textwrap.shorten(cause, 140) or "none is left"
            cause = (
                f"This does not fit in memory ({detail}). Ask for less: fewer "
                "environments, a smaller buffer or network, or a shorter time."
            )
        elif not isinstance(error, _EXPECTED):
            raise
        print(f"flyleg: {cause}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print(f"flyleg: interrupted. {interrupt}", file=sys.stderr)
        return 130
    return int(report.failed)


def _run(options: argparse.Namespace) -> Report:
    """Any file that an option names is an input, unless that option is one of the `outputs`."""
    outputs = {name: path for name in options.outputs if (path := getattr(options, name))}
    if len({os.path.realpath(path) for path in outputs.values()}) < len(outputs):
        raise ValueError(f"--{' and --'.join(outputs)} name one file. Give each its own.")
    inputs = [value for name, value in vars(options).items() if name not in outputs]
    with keeping(inputs), ExitStack() as held:
        for name, path in outputs.items():
            claim = output_folder if options.outputs[name] == "FOLDER" else output_file
            held.enter_context(claim(path))
        return options.run(options)
