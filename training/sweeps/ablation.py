"""The passive-property ablation: each leg, on each task, in each condition, over seeds."""

import itertools
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from flyleg_envs.files import output_folder, writable_files, writable_folder, write_csv
from flyleg_envs.progress import progress
from flyleg_envs.training.config import (
    RunConfig,
    check_repeated,
    compose_run,
    keeping_leg,
    read_settings,
    write_settings,
)
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.run import checked_config, prepare
from flyleg_envs.training.sweeps.analysis import FIGURE, TABLE, report
from flyleg_envs.training.sweeps.comparison import seed_warning
from flyleg_envs.training.sweeps.curves import Row, grouped, read_curves
from flyleg_envs.training.sweeps.grid import Cell, Grid, cells_of, split_overrides
from flyleg_envs.training.sweeps.launching import launch
from flyleg_envs.training.sweeps.own_learner import (
    OwnConfig,
    OwnFolder,
    learner_inputs,
    load_learner,
)
from flyleg_envs.training.sweeps.references import idle_score, optimal_scores

CURVES = "curves.csv"

Runs = dict[tuple[Cell, int], RunFolder]  # by cell and seed
Begun = dict[Path, RunConfig | OwnConfig]  # by the file that has them


def ablate(overrides: Sequence[str] = ()) -> dict[str, Any]:
    """Train legs with other passive properties and compare them, as `flyleg ablate` does.

    `overrides` are Hydra's `key=value` settings, such as `["seeds=5", "damping=[0,1x,2x]"]`, which
    `flyleg ablate --show` lists. Runs that the folder `out` already has are kept.

    It writes the learning curves, a table and figures there, and returns a dict:

    - `clips`: the statistics for each task.
    - `files`: the paths of what was written, by name.
    - `failed`: the last words of each run that failed, by its name.
    - `warnings`, and after training also `notes`: lists of sentences.
    """
    grid, each, launcher = split_overrides(overrides)
    out = writable_folder(grid.out)
    if grid.curves is not None:
        rows = _given_curves(Path(grid.curves).expanduser(), grid, out)
        with output_folder(out):
            writable_files(out, table=TABLE, figure=FIGURE)
            return report(rows, out) | {"failed": {}}
    if grid.learner is not None:
        load_learner(grid.learner)
    with output_folder(out):
        begun = _begun(out, grid)
        each = keeping_leg(each, (x.env for x in begun.values()))
        cells = cells_of(grid, each, compose_run if grid.learner else checked_config)
        if warning := seed_warning([grid.seeds] * len(grid.legs)):
            print(f"flyleg: {warning}", file=sys.stderr)
        if not begun:  # later, a table that the user has edited is set aside
            writable_files(out, curves=CURVES, table=TABLE, figure=FIGURE)
        runs = _prepare_runs(grid, cells, begun, out)
        threads = cells[0].config.threads
        failed = launch(out, list(runs.values()), launcher, threads, grid.learner)
        finished = {key: run for key, run in runs.items() if run.is_finished()}
        if not finished:
            raise RuntimeError(f"Every run failed. The first said: {next(iter(failed.values()))}")
        with_runs = {cell for cell, _ in finished}
        cells = [cell for cell in cells if cell in with_runs]
        optimal, notes = optimal_scores(cells, out / "optimal.json") if grid.optimal else ({}, [])
        rows = _rows(cells, finished, optimal)
        written = {"curves": write_csv(out / CURVES, rows)}
        result = report(rows, out)
    return result | {"failed": failed, "notes": notes, "files": written | result["files"]}


def _given_curves(path: Path, grid: Grid, out: Path) -> list[Row]:
    rows = read_curves(path)
    if (out / CURVES).is_file() and not path.samefile(out / CURVES):
        raise ValueError(f"{out} has the results of other curves. Choose another `out`.")
    conditions = grouped(rows, "condition")
    if unknown := [name for name in grid.conditions or () if name not in conditions]:
        known = ", ".join(conditions) or "none"
        raise ValueError(f"{path} has no condition {unknown[0]!r}. It has {known}.")
    chosen = dict.fromkeys(grid.conditions or conditions)
    return [row for name in chosen for row in conditions[name]]


def _rows(cells: list[Cell], finished: Runs, optimal: dict[Cell, float]) -> list[Row]:
    rows: list[Row] = []
    conditions = list(dict.fromkeys(cell.labels.get("condition") for cell in cells))

    def order(cell: Cell) -> tuple[str, int, str]:
        labels = cell.labels
        return labels["clip"], conditions.index(labels.get("condition")), labels["variant"]

    with progress("No excitation", len(cells)) as update:
        for done, cell in enumerate(sorted(cells, key=order)):
            update(done, cell.name)
            references = {"no_excitation": idle_score(cell.config.env)}
            if optimal:
                references["optimal"] = optimal.get(cell, math.nan)
            for (own, seed), run in finished.items():
                if own is cell:
                    labels: Row = {**cell.labels, "seed": seed}
                    rows += [labels | _rounded(point) | references for point in run.read_curve()]
    return rows


def _rounded(point: Row) -> Row:
    return {key: int(x) if key == "steps" else round(x, 6) for key, x in point.items()}


def _begun(out: Path, grid: Grid) -> Begun:
    """The settings of the runs that the folder has."""
    paths = sorted([*out.glob("*/*/seed*/config.yaml"), *out.glob("*/*/*/seed*/config.yaml")])
    found: Begun = {}
    kind: Any = OwnConfig if grid.learner else RunConfig
    for path in paths:
        if (b"\nlearner:" in path.read_bytes()) != (grid.learner is not None):
            raise ValueError(f"{path} has another learner. Repeat it, or choose another `out`.")
        found[path] = read_settings(path, kind)
    return found


def _prepare_runs(grid: Grid, cells: list[Cell], begun: Begun, out: Path) -> Runs:
    """Seed by seed, so that an ablation which is cut short still has every leg."""
    code = learner_inputs(grid.learner) if grid.learner else {}

    def settings(cell: Cell, seed: int) -> RunConfig | OwnConfig:
        config = msgspec.structs.replace(cell.config, seed=seed)
        return OwnConfig.of(grid.learner, config, code) if grid.learner else config

    planned = {out / cell.name: cell for cell in cells}
    for path, old in begun.items():
        cell = planned.get(path.parents[1])
        new = settings(cell or cells[0], old.seed)
        if cell is None:  # a leg that is not asked for now may differ in its environment alone
            new = msgspec.structs.replace(new, env=old.env)
        if not grid.learner or OwnFolder(path.parent).has_results():  # a broken one may be mended
            check_repeated(path, old, new)
    runs = {}
    kind = OwnFolder if grid.learner else RunFolder
    for seed, cell in itertools.product(range(grid.seeds), cells):
        run = runs[cell, seed] = kind(out / cell.name / f"seed{seed}")
        config = settings(cell, seed)
        if isinstance(config, OwnConfig):
            write_settings(config, run.config)
        elif not run.summary.is_file():
            prepare(run, config, [*cell.overrides, f"seed={seed}"])
    return runs
