"""`flyleg train` and `ablate`"""

import argparse
from pathlib import Path

import msgspec

from flyleg_envs.cli.command import Commands, add_command
from flyleg_envs.cli.evaluate import score_rows
from flyleg_envs.cli.output import Report, table, warn


def register(commands: Commands) -> None:
    train = add_command(commands, "train", "Train an agent.", _train)
    _add_settings(train, "env=groom algo=sac minutes=10; or resume=FOLDER")
    sweeps = "train every combination of values, as in seed=0,1,2 algo=ppo,sac"
    train.add_argument("-m", "--multirun", action="store_true", help=sweeps)

    summary = "Train legs with other passive properties over seeds, and compare them."
    examples = "seeds=5 env.id=ID damping=[0,1x,2x] learner=mine.py:learn; or curves=mine.csv"
    _add_settings(add_command(commands, "ablate", summary, _ablate), examples)


def _add_settings(parser: argparse.ArgumentParser, examples: str) -> None:
    overrides = f"Hydra overrides, such as {examples}"
    parser.add_argument("overrides", nargs="*", metavar="key=value", help=overrides)
    parser.add_argument("--show", action="store_true", help="print the settings and stop")


def _train(options: argparse.Namespace) -> Report:
    from flyleg_envs.training.config import compose_run, to_yaml
    from flyleg_envs.training.run import resume, train

    if options.multirun:
        return _multirun(options)
    overrides = options.overrides
    resumed = [x.removeprefix("resume=") for x in overrides if x.startswith("resume=")]
    devices = [x.removeprefix("device=") for x in overrides if x.startswith("device=")][:1]
    if resumed and (len(overrides) > 1 + len(devices) or options.show):
        raise ValueError("A resumed run keeps its settings. Give resume= alone, or with device=.")
    if options.show:
        config = compose_run(overrides)
        return Report(msgspec.to_builtins(config), to_yaml(config).rstrip())
    return _run_report(resume(resumed[0], *devices) if resumed else train(overrides))


def _multirun(options: argparse.Namespace) -> Report:
    from flyleg_envs.training.config import compose_run, to_yaml
    from flyleg_envs.training.sweeps.multirun import expand, multirun

    sweep = expand(options.overrides)
    if options.show:
        configs = {name: compose_run(x) for name, x in sweep.runs.items()}
        text = "".join(f"--- # {name}\n{to_yaml(config)}" for name, config in configs.items())
        return Report(msgspec.to_builtins(configs), text.rstrip())
    failed = multirun(sweep)
    runs = {x: _run_report(sweep.folder / x).to_json() for x in sweep.runs if x not in failed}
    rows = [(name, f"{x['score']:.3f}", f"{x['steps']:,}") for name, x in runs.items()]
    warnings = [f"{name} failed. {cause}" for name, cause in failed.items()]
    figures = {"runs": runs, "failed": failed, "warnings": warnings}
    text = table([("run", "score", "steps"), *rows])
    return Report(figures, text, {"folder": sweep.folder}, failed=bool(failed))


def _run_report(path: Path) -> Report:
    from flyleg_envs.plots.policy import FIGURE, GAIT, VIDEO
    from flyleg_envs.training.folder import RunFolder

    folder = RunFolder(path)
    summary = folder.read_summary()
    assert summary.result is not None
    files = {"run": folder.path, "policy": folder.policy}
    report = {"figure": FIGURE, "gait": GAIT, "video": VIDEO}
    files |= {name: folder.path / file for name, file in report.items()}
    files = {name: path for name, path in files.items() if path.exists()}
    figures = summary.result | {"steps": summary.steps, "seconds": summary.seconds}
    spent = ("training", f"{summary.steps:,} steps in {summary.seconds:.0f} s")
    return Report(figures, table([*score_rows(summary.result), spent]), files)


def _ablate(options: argparse.Namespace) -> Report:
    from flyleg_envs.training.sweeps.ablation import ablate

    if options.show:
        return _show_ablation(options.overrides)
    result = ablate(options.overrides)
    for name, cause in result["failed"].items():
        warn(f"{name} failed, and is left out. {cause}")
    files = result["files"]
    text = files["table"].read_text(encoding="utf-8") + "\n" + table(files.items())
    return Report(result, text, failed=bool(result["failed"]))


def _show_ablation(overrides: list[str]) -> Report:
    from flyleg_envs.training.config import compose_run, to_yaml
    from flyleg_envs.training.sweeps.grid import cells_of, split_overrides
    from flyleg_envs.training.sweeps.own_learner import OwnConfig

    grid, each, _ = split_overrides(overrides)
    run = compose_run(each)
    config = OwnConfig.of(grid.learner, run) if grid.learner else run
    envs = {} if grid.curves else {cell.name: cell.config.env for cell in cells_of(grid, each)}
    legs = "".join(f"--- # {name}\n{to_yaml(env)}" for name, env in envs.items())
    text = f"{to_yaml(grid)}--- # each run\n{to_yaml(config)}{legs}".rstrip()
    return Report(msgspec.to_builtins({"ablation": grid, "run": config, "envs": envs}), text)
