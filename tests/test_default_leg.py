"""One constant names the leg of every function and command that is given none."""

import argparse
import ast
from pathlib import Path

from flyleg_envs import cli
from flyleg_envs.files import asset_names
from flyleg_envs.model import DEFAULT_MODEL

CHECKOUT = Path(__file__).parent.parent
LEGS = {*asset_names("anatomy", ".toml"), *asset_names("models", ".xml")}
# The paper's method starts from the paper's leg, and `name` is that of the leg which it makes.
OWN_LEG = {("calibrate", "table"), ("calibrate", "name")}


def defaults(tree):
    """The owner, name and expression of each default: a parameter's, a field's or an option's."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            given = node.args
            named = [*given.posonlyargs, *given.args][::-1]
            pairs = [*zip(named, given.defaults[::-1], strict=False)]
            pairs += zip(given.kwonlyargs, given.kw_defaults, strict=True)
            yield from ((node.name, x.arg, value) for x, value in pairs if value)
        elif isinstance(node, ast.ClassDef):
            fields = (x for x in node.body if isinstance(x, ast.AnnAssign) and x.value)
            yield from ((node.name, ast.unparse(x.target), x.value) for x in fields)
        elif isinstance(node, ast.keyword) and node.arg == "default":
            yield "an option", "default", node.value
        elif isinstance(node, ast.BoolOp):  # model or "published"
            yield "a fallback", ast.unparse(node.values[0]), node.values[-1]


def test_no_default_spells_out_a_leg():
    """Not even the default leg, which would then stay behind when the constant changes."""
    folders = (CHECKOUT / x for x in ("flyleg_envs", "training", "leaderboard"))
    trees = [ast.parse(x.read_text("utf-8")) for folder in folders for x in folder.rglob("*.py")]
    spellings = {repr(leg) for leg in LEGS}
    aliases = {
        ast.unparse(x.targets[0])
        for tree in trees
        for x in tree.body
        if isinstance(x, ast.Assign) and ast.unparse(x.value) in spellings
    }
    spellings |= aliases - {"DEFAULT_MODEL"}
    found = {
        (owner, name)
        for tree in trees
        for owner, name, value in defaults(tree)
        if ast.unparse(value) in spellings
    }
    assert found == OWN_LEG


def options(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from options(command)
        else:
            yield action


def test_every_option_that_defaults_to_a_leg_has_the_default_leg():
    named = {x.default for x in options(cli.make_parser()) if isinstance(x.default, str)}
    assert named & LEGS == {DEFAULT_MODEL}
