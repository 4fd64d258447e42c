"""The passive-property ablation: each leg, on each task, in each condition, over seeds."""

import itertools
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from flyleg_envs.control import optimize
from flyleg_envs.envs.registry import OWN_IDS
from flyleg_envs.files import output_folder, writable_files, write_csv, write_json
from flyleg_envs.files.provenance import digest
from flyleg_envs.perturbations import SlowActivation, Weakness
from flyleg_envs.progress import progress
from flyleg_envs.scoring.policies import Blind
from flyleg_envs.scoring.protocol import curve_seeds
from flyleg_envs.scoring.rollout import Player
from flyleg_envs.training.config import Env, RunConfig, read_settings, write_settings
from flyleg_envs.training.folder import RunFolder
from flyleg_envs.training.run import prepare
from flyleg_envs.training.sweeps.analysis import FIGURE, TABLE, report
from flyleg_envs.training.sweeps.comparison import seed_warning
from flyleg_envs.training.sweeps.curves import Row, grouped, read_curves
from flyleg_envs.training.sweeps.grid import Cell, Grid, cells_of, split_overrides
from flyleg_envs.training.sweeps.launching import check_repeated, keeping_leg, launch
from flyleg_envs.training.sweeps.own_learner import OwnConfig, OwnFolder, load_learner

CURVES = "curves.csv"

Runs = dict[tuple[Cell, int], RunFolder]  # by cell and seed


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
    with output_folder(grid.out) as out:
        if grid.curves is not None:
            rows = _given_curves(Path(grid.curves).expanduser(), grid, out)
            writable_files(out, table=TABLE, figure=FIGURE)
            return report(rows, out) | {"failed": {}}
        if grid.learner is not None:
            load_learner(grid.learner)  # which may register the id
        begun = _begun(out, grid)
        cells = cells_of(grid, keeping_leg(each, begun.values()), tried=not grid.learner)
        if warning := seed_warning([grid.seeds] * len(grid.legs)):
            print(f"flyleg: {warning}", file=sys.stderr)
        if not begun:  # later, a table that the user has edited is set aside
            writable_files(out, curves=CURVES, table=TABLE, figure=FIGURE)
        runs = _prepare_runs(grid, cells, begun, out)
        failed = launch(out, list(runs.values()), launcher, cells[0].config.threads, grid.learner)
        finished = {key: run for key, run in runs.items() if run.is_finished()}
        if not finished:
            raise RuntimeError(f"Every run failed. The first said: {next(iter(failed.values()))}")
        with_runs = {cell for cell, _ in finished}
        cells = [cell for cell in cells if cell in with_runs]
        optimal, notes = _optimal_scores(cells, out) if grid.optimal else ({}, [])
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


def _begun(out: Path, grid: Grid) -> dict[Path, Any]:
    """The settings of the runs that the folder has, by their file."""
    paths = sorted([*out.glob("*/*/seed*/config.yaml"), *out.glob("*/*/*/seed*/config.yaml")])
    for path in paths:
        if (b"\nlearner:" in path.read_bytes()) != (grid.learner is not None):
            raise ValueError(f"{path} has another learner. Repeat it, or choose another `out`.")
    return {path: read_settings(path, OwnConfig if grid.learner else RunConfig) for path in paths}


def _prepare_runs(grid: Grid, cells: list[Cell], begun: dict[Path, Any], out: Path) -> Runs:
    """Seed by seed, so that an ablation which is cut short still has every leg."""
    planned: dict[Path, Any] = {out / cell.name: cell.config for cell in cells}
    if grid.learner:
        _, code = load_learner(grid.learner)
        planned = {path: OwnConfig.of(grid.learner, x, code) for path, x in planned.items()}
    for path, old in begun.items():
        # A leg that is not asked for now may differ in its environment alone.
        new = planned.get(path.parents[1]) or replace(planned[out / cells[0].name], env=old.env)
        if not grid.learner or OwnFolder(path.parent).has_results():  # a broken one may be mended
            check_repeated(path, old, replace(new, seed=old.seed))
    runs = {}
    kind = OwnFolder if grid.learner else RunFolder
    for seed, cell in itertools.product(range(grid.seeds), cells):
        run = runs[cell, seed] = kind(out / cell.name / f"seed{seed}")
        config = replace(planned[out / cell.name], seed=seed)
        if grid.learner:
            write_settings(config, run.config)
        elif not run.summary.is_file():
            prepare(run, config, [*cell.overrides, f"seed={seed}"])
    return runs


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


def idle_score(env: Env) -> float:
    setup = env.scored_setup()
    idle = Blind("zero", len(setup.actions.names), setup.curve)
    return Player(setup, curve_seeds(setup), forgiving=True)(idle).score().score


def _optimal_scores(cells: list[Cell], out: Path) -> tuple[dict[Cell, float], list[str]]:
    """iLQG's, and why any are left out. A file keeps those that have been found."""
    path = out / "optimal.json"
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=dict[str, float])
    except (FileNotFoundError, msgspec.MsgspecError):
        stored = {}
    scores, reasons = {}, set()
    with progress("iLQG", len(cells)) as update:
        for done, cell in enumerate(cells):
            update(done, cell.name)
            env, labels = cell.config.env, cell.labels
            has_id = "condition" not in labels and env.id.endswith(f"-{labels['variant']}-v0")
            key = env.id if has_id else cell.name
            if env.arguments or env.id not in OWN_IDS:  # so that no other task's score is taken
                key += " " + digest(msgspec.json.encode(env))[:12]
            if key not in stored:
                try:
                    stored[key] = _optimal_score(env)
                except ValueError as error:
                    reasons.add(f"iLQG's score is left out where it does not apply: {error}")
                    continue
                write_json(path, stored)
            scores[cell] = stored[key]
    return scores, sorted(reasons)


def _optimal_score(env: Env) -> float:
    if not all(isinstance(x, Weakness | SlowActivation) for x in env.setup().perturbations):
        raise ValueError("It cannot plan for perturbations that vary with time or by chance.")
    return round(optimize(env.id, **env.arguments).result.score, 6)
