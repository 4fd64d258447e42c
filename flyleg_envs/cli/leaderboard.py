"""`flyleg leaderboard add`, `verify` and `build`"""

import argparse

from flyleg_envs.cli.command import Commands, add_command, given
from flyleg_envs.cli.evaluate import add_arguments_option
from flyleg_envs.cli.output import Report, table


def register(commands: Commands) -> None:
    summary = "Enter, verify and rank scores."
    group = commands.add_parser("leaderboard", help=summary, description=summary)
    actions = group.add_subparsers(title="commands", metavar="COMMAND", required=True)

    add = add_command(actions, "add", "Score policies and enter them.", _add)
    add.add_argument("name", metavar="NAME", help="the entry's folder")
    sources = "for each training seed: a run folder, an .npz or .onnx file, or a name such as zero"
    add.add_argument("sources", metavar="POLICY", nargs="+", help=sources)
    add.add_argument("--env", dest="env_id", metavar="ID", help="default: the policy's own")
    add.add_argument("--method", help="the name in the table")
    add.add_argument("--steps", type=int, help="of training, for each seed")
    add.add_argument("--seconds", type=float, help="of training, for each seed")
    add.add_argument("--hardware", help="default: the run's, or this machine")
    add.add_argument("--command", help="that trains it; recorded, and never run")
    knows = "the method plans with the equations of motion"
    add.add_argument("--model-access", action="store_true", help=knows)
    add_arguments_option(add, "an argument of gym.make to score with, such as senses=privileged")
    add.add_argument("--episodes", type=int, help="on a board of your own (default: the task's)")
    add.add_argument("--float16", action="store_true", help="round the weights, and then score")

    verify = add_command(actions, "verify", "Score entries again.", _verify)
    verify.add_argument("names", metavar="NAME", nargs="*", help="default: every entry")
    verify.add_argument("--quick", action="store_true", help="only each entry's first seed")
    build = add_command(actions, "build", "Write the table.", _build, figures=False)
    for parser in (add, verify, build):
        parser.add_argument("--board", metavar="FOLDER", help="default: the project's leaderboard/")


def _add(options: argparse.Namespace) -> Report:
    import msgspec

    from flyleg_envs.leaderboard import add
    from flyleg_envs.leaderboard.entry import read_entry

    folder = add(**given(options, add))
    entry = read_entry(folder)
    scores = table((f"seed {seed.seed}", f"{seed.score:.3f}") for seed in entry.seeds)
    return Report(msgspec.to_builtins(entry), scores, {"entry": folder})


def _verify(options: argparse.Namespace) -> Report:
    from flyleg_envs.leaderboard import verify

    problems = verify(**given(options, verify))
    said = {name: [f"FAILED: {x}" for x in found] or ["ok"] for name, found in problems.items()}
    text = table((name, line) for name, lines in said.items() for line in lines)
    return Report(problems, text, failed=any(problems.values()))


def _build(options: argparse.Namespace) -> Report:
    from flyleg_envs.leaderboard import build

    return Report(text=str(build(**given(options, build))))
