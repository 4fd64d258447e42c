"""`flyleg bench`"""

import argparse
from dataclasses import asdict

from flyleg_envs.cli.command import Commands, add_command, print_json, print_table


def register(commands: Commands) -> None:
    parser = add_command(commands, "bench", "Time each front and engine.", _bench)
    parser.add_argument("--baseline", metavar="MODEL.xml", help="give ratios to this, stepped bare")
    sizes = [1, 16, 256, 4096]
    parser.add_argument("--envs", type=int, nargs="+", default=sizes, help=f"default: {sizes}")
    parser.add_argument(
        "--threads", type=int, nargs="+", help="default: one, and one for each core"
    )
    parser.add_argument("--seconds", type=float, default=1.0, help="for each row (default: 1)")


def _bench(options: argparse.Namespace) -> None:
    from flyleg_envs.engines import cores
    from flyleg_envs.scoring.speed import benchmark

    threads = options.threads or sorted({1, cores()})
    timings = benchmark(options.envs, threads, options.seconds, options.baseline)
    if options.json:
        print_json({"timings": [asdict(timing) for timing in timings]})
        return
    rows = [
        (
            *(x.front, x.engine, x.envs, x.threads, f"{x.steps_per_second:,.0f}"),
            "" if x.ratio is None else f"{x.ratio:.1f}×",
            "" if x.bytes_per_env is None else f"{x.bytes_per_env / 1000:.1f}",
        )
        for x in timings
    ]
    print_table([("front", "engine", "envs", "threads", "steps/s", "ratio", "kB per env"), *rows])
