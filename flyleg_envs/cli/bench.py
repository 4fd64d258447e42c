"""`flyleg bench`"""

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING

from flyleg_envs.cli.command import Commands, add_command, given
from flyleg_envs.cli.output import Report, table

if TYPE_CHECKING:
    from flyleg_envs.scoring.speed import Timing


def register(commands: Commands) -> None:
    summary = "Time each interface and engine."
    add = add_command(commands, "bench", summary, _bench, "scoring.speed:benchmark").add_argument
    add("--baseline", metavar="MODEL.xml", help="give ratios to this, stepped bare")
    add("--model", help="time the engine alone on this model, against MuJoCo's")
    add("--drive", metavar="TABLE", help="its excitations, which repeat; by default random ones")
    add("--jax", metavar="ID", help="time make_jax alone on this id, against make_vec")
    add("--envs", dest="sizes", metavar="N", type=int, nargs="+")
    add("--threads", type=int, nargs="+", help="default: one, and one for each core")
    add("--seconds", type=float, help="for each row")
    add("--device", metavar="cuda", help="time this GPU, in place of the processor")


def _bench(options: argparse.Namespace) -> Report:
    from flyleg_envs.scoring.speed import benchmark

    timings = benchmark(**given(options, benchmark))
    rows = [_row(timing) for timing in timings]
    text = table([list(rows[0]), *(list(row.values()) for row in rows)])
    return Report({"timings": [asdict(timing) for timing in timings]}, text)


def _row(timing: "Timing") -> dict[str, object]:
    return {
        "front": timing.front,
        "engine": f"{timing.engine}, perturbed" if timing.perturbed else timing.engine,
        "precision": timing.precision,
        "envs": timing.envs,
        "threads": timing.threads,
        "steps/s": f"{timing.steps_per_second:,.0f}",
        "ratio": "" if timing.ratio is None else f"{timing.ratio:.2f}×",
        "kB/env": "" if timing.bytes_per_env is None else f"{timing.bytes_per_env / 1000:.1f}",
        "serial": "" if timing.serial_share is None else f"{timing.serial_share:.1%}",
    }
