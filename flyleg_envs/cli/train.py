"""`flyleg train` and `ablate`"""

import argparse
import sys
from dataclasses import asdict

from flyleg_envs.cli.command import Commands, add_command, print_json, print_table
from flyleg_envs.cli.evaluate import score_rows
from flyleg_envs.extras import require


def register(commands: Commands) -> None:
    for name, summary, run, examples in (
        ("train", "Train an agent.", _train, "env=groom algo=sac minutes=10; or resume=FOLDER"),
        (
            "ablate",
            "Train the four passive-property variants over seeds, and compare them.",
            _ablate,
            "seeds=5 clips=[walk] algo=sac hydra/launcher=submitit_slurm",
        ),
    ):
        parser = add_command(commands, name, summary, run)
        overrides = f"Hydra overrides, such as {examples}"
        parser.add_argument("overrides", nargs="*", metavar="key=value", help=overrides)
        parser.add_argument("--show", action="store_true", help="print the settings and stop")


def _train(arguments: argparse.Namespace) -> None:
    require("train")
    from flyleg_envs.plots.report import FIGURE, VIDEO
    from flyleg_envs.training.config import compose_run, to_yaml
    from flyleg_envs.training.folder import RunFolder
    from flyleg_envs.training.run import resume, train

    overrides = arguments.overrides
    resumed = [x.removeprefix("resume=") for x in overrides if x.startswith("resume=")]
    if resumed and (len(overrides) > 1 or arguments.show):
        raise ValueError("A resumed run keeps the settings in its config.yaml. Give resume= alone.")
    if arguments.show:
        print(to_yaml(compose_run(overrides)), end="")
        return
    folder = RunFolder(resume(resumed[0]) if resumed else train(overrides))
    summary = folder.read_summary()
    assert summary.result is not None
    files = {"run": folder.path, "policy": folder.policy}
    files |= {"figure": folder.path / FIGURE, "video": folder.path / VIDEO}
    files = {name: path for name, path in files.items() if path.exists()}
    if arguments.json:
        print_json(
            asdict(summary.result) | {"steps": summary.steps, "seconds": summary.seconds} | files
        )
    else:
        spent = ("training", f"{summary.steps:,} steps in {summary.seconds:.0f} s")
        print_table([*score_rows(summary.result), spent, *files.items()])


def _ablate(arguments: argparse.Namespace) -> int:
    require("train")
    from flyleg_envs.training.ablation import ablate, split_overrides
    from flyleg_envs.training.config import compose_run, to_yaml

    if arguments.show:
        plan, each, _ = split_overrides(arguments.overrides)
        print(f"{to_yaml(plan)}--- # each run\n{to_yaml(compose_run(each))}", end="")
        return 0
    result = ablate(arguments.overrides)
    if arguments.json:
        print_json(result)
    else:
        print(result["files"]["table"].read_text(encoding="utf-8"))
        print_table(result["files"].items())
    for name, cause in result["failed"].items():
        print(f"flyleg: {name} failed, and is left out. {cause}", file=sys.stderr)
    return 1 if result["failed"] else 0
