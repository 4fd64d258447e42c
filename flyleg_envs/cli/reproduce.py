"""`flyleg reproduce`"""

import argparse
from dataclasses import asdict

from flyleg_envs.cli.command import Commands, add_command, add_output, given
from flyleg_envs.cli.output import Report, table
from flyleg_envs.extras import require


def register(commands: Commands) -> None:
    summary = "Repeat the paper from recording to ablation, and set each claim beside our result."
    parser = add_command(commands, "reproduce", summary, _reproduce, "paper.reproduction:reproduce")
    add_output(parser, "--out", "FOLDER", "give it again to resume")
    parser.add_argument(
        "--quick", action="store_true", help="a trial of every step, in FOLDER/quick"
    )


def _reproduce(options: argparse.Namespace) -> Report:
    require("train,biomech")
    from flyleg_envs.paper.reproduction import reproduce

    done = reproduce(**given(options, reproduce))
    text = table((claim.verdict, claim.paper) for claim in done.claims)
    return Report({"claims": [asdict(claim) for claim in done.claims]}, text, {"page": done.page})
