"""`flyleg leaderboard add`, `verify` and `build`"""

import argparse
from typing import Any

from flyleg_envs.cli.command import Commands, add_command, print_json, print_table


def register(commands: Commands) -> None:
    summary = "Enter, verify and rank scores."
    group = commands.add_parser("leaderboard", help=summary, description=summary)
    actions = group.add_subparsers(title="commands", metavar="COMMAND", required=True)

    add = add_command(actions, "add", "Score policies and enter them.", _add)
    add.add_argument("name", metavar="NAME", help="the entry's folder")
    sources = "for each training seed: a run folder, an .npz file, zero or random"
    add.add_argument("sources", metavar="POLICY", nargs="+", help=sources)
    add.add_argument("--env", dest="env_id", metavar="ID", help="default: the policy's own")
    add.add_argument("--method", help="the name in the table")
    add.add_argument("--steps", type=int, help="of training, for each seed")
    add.add_argument("--seconds", type=float, help="of training, for each seed")
    add.add_argument("--hardware", help="default: the run's, or this machine")
    add.add_argument("--command", help="that trains it; recorded, and never run")
    knows = "the method plans with the equations of motion"
    add.add_argument("--model-access", action="store_true", help=knows)

    verify = add_command(actions, "verify", "Score entries again, on MuJoCo.", _verify)
    verify.add_argument("names", metavar="NAME", nargs="*", help="default: every entry")
    build = add_command(actions, "build", "Write the table.", _build, figures=False)
    for parser in (add, verify, build):
        parser.add_argument("--board", metavar="FOLDER", help="default: the project's leaderboard/")


def _board(options: argparse.Namespace) -> dict[str, Any]:
    return {} if options.board is None else {"board": options.board}


def _add(options: argparse.Namespace) -> None:
    import msgspec

    from flyleg_envs.leaderboard import add
    from flyleg_envs.leaderboard.entry import read_entry

    keys = ("env_id", "method", "steps", "seconds", "hardware", "command", "model_access")
    facts = {key: getattr(options, key) for key in keys}
    folder = add(options.name, options.sources, **facts, **_board(options))
    entry = read_entry(folder)
    if options.json:
        print_json({"entry": folder, **msgspec.to_builtins(entry)})
    else:
        scores = [(f"seed {seed.seed}", f"{seed.result.score:.3f}") for seed in entry.seeds]
        print_table([*scores, ("entry", folder)])


def _verify(options: argparse.Namespace) -> int:
    from flyleg_envs.leaderboard import verify

    problems = verify(options.names, **_board(options))
    if options.json:
        print_json(problems)
    else:
        said = {name: [f"FAILED: {x}" for x in found] or ["ok"] for name, found in problems.items()}
        print_table((name, line) for name, lines in said.items() for line in lines)
    return 1 if any(problems.values()) else 0


def _build(options: argparse.Namespace) -> None:
    from flyleg_envs.leaderboard import build

    print(build(**_board(options)))
