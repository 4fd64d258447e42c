"""How a subcommand is declared, and how its options reach the function that it calls."""

import argparse
import ast
import inspect
import json
import pkgutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from flyleg_envs.cli.output import Report

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"


class Parser(argparse.ArgumentParser):
    """Its help gives the defaults of `functions`, which are imported only when help is shown."""

    functions: tuple[str, ...] = ()

    def format_help(self) -> str:
        found: dict[str, Any] = {}
        with suppress(ImportError):  # help works without the extras
            for name in self.functions:
                found = defaults(pkgutil.resolve_name(f"flyleg_envs.{name}")) | found
        for action in self._actions:
            value = found.get(action.dest) if action.default is None else action.default
            words = value if isinstance(value, tuple | list) else [value]
            if action.nargs != 0 and words and value not in (None, {}, ""):
                default = "default: " + " ".join(map(str, words))
                action.help = f"{action.help} ({default})" if action.help else default
        return super().format_help()


class Collect(argparse.Action):
    """Gathers the NAME=VALUE pairs of every use of an option in one dict."""

    def __call__(self, parser: Any, options: Any, pairs: Any, flag: str | None = None) -> None:
        setattr(options, self.dest, (getattr(options, self.dest) or {}) | dict(pairs))


def add_command(
    commands: Commands,
    name: str,
    summary: str,
    run: Callable[[argparse.Namespace], Report],
    *functions: str,
    figures: bool = True,
) -> Parser:
    """Add a subcommand. One that reports figures takes `--json`.

    `functions`, such as "control:optimize", are those whose defaults its options have.
    """
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.functions = functions
    parser.set_defaults(run=run, json=False, outputs={})
    if figures:
        parser.add_argument("--json", action="store_true", help="print only JSON")
    return parser


def add_output(
    parser: Parser, flag: str, metavar: str, help: str | None = None, *, required: bool = False
) -> None:
    """An option that names a file to write or, if `metavar` is FOLDER, a folder to write in."""
    action = parser.add_argument(flag, type=_path, metavar=metavar, help=help, required=required)
    parser.get_default("outputs")[action.dest] = metavar


def defaults(function: Callable[..., Any]) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters.values()
    return {x.name: x.default for x in parameters if x.default is not x.empty}


def given(options: argparse.Namespace, *functions: Callable[..., Any]) -> dict[str, Any]:
    """The options that the user gave and the functions name, so that their defaults hold."""
    named = {
        name
        for function in functions
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is not parameter.VAR_KEYWORD
    }
    values = vars(options) | {"show_progress": True}
    return {name: value for name, value in values.items() if name in named and value is not None}


def pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not (name and value):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def setting(text: str) -> tuple[str, Any]:
    """A pair whose value is JSON or a literal of Python, such as True, or else text."""
    name, value = pair(text)
    for parse in json.loads, ast.literal_eval:
        with suppress(ValueError, SyntaxError, TypeError):
            return name, parse(value)
    return name, value


def _path(text: str) -> Path:
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise argparse.ArgumentTypeError(f"{text} is in no known home. Write it in full.") from None
