"""`flyleg score`"""

import argparse

from flyleg_envs.cli.command import Commands, add_command, add_output, given
from flyleg_envs.cli.output import Report, table

_POLICIES = (
    "a name such as ppo, or policy files, run folders or entries, one for each task and training "
    "seed; in a quoted path, {task} stands for a task's name, and * for any text"
)
_COLUMNS = {"task": "", "seed": "", "score": ".3f", "standard_error": ".4f", "normalised": "z.3f"}


def register(commands: Commands) -> None:
    parser = add_command(commands, "score", "Score a method on the benchmark's suites.", _score)
    parser.add_argument("policies", metavar="POLICY", nargs="+", help=_POLICIES)
    which = "suites, tasks or ids, such as leg or hold-neural (default: leg neural)"
    parser.add_argument("--ids", metavar="NAME", nargs="+", help=which)
    parser.add_argument("--episodes", type=int, help="for each policy (default: the task's number)")
    parser.add_argument("--frame-skip", type=int, help="that ONNX policies were trained with")
    add_output(parser, "--csv", "FILE", "write each score and the means there")
    add_output(parser, "--figure", "FILE", "draw them in a .png, .pdf or .svg file")
    parser.add_argument("--title", help="of the figure")


def _score(options: argparse.Namespace) -> Report:
    from flyleg_envs.leaderboard.benchmark import mean_rows, score_benchmark, seed_rows

    aggregate = score_benchmark(**given(options, score_benchmark))
    rows = seed_rows(aggregate)
    lines = [[format(row[name], form) for name, form in _COLUMNS.items()] for row in rows]
    text = table([[name.replace("_", " ") for name in _COLUMNS], *lines])
    figures = {"score": aggregate.score, "interval": aggregate.interval, "covers": aggregate.covers}
    files = {name: path for name in options.outputs if (path := getattr(options, name))}
    figures |= {"tasks": rows, "means": mean_rows(aggregate)}
    return Report(figures, f"{text}\n\nMean normalised scores\n{aggregate}", files)
