"""Let an agent act on synergies, each of which excites several muscles in fixed proportions."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv
from numpy.typing import ArrayLike

from flyleg_envs.envs.mapped_actions import ActionMap, MappedActions, VectorMappedActions, attribute
from flyleg_envs.files import PathLike, write_csv
from flyleg_envs.neurons.recruitment import like
from flyleg_envs.tables import cells, checks, names, objects
from flyleg_envs.tables.series import match_all
from flyleg_envs.tables.text_table import TextTable, open_table

FORMAT = 1


def with_synergies(env: Any, weights: PathLike | ArrayLike) -> Any:
    """Wrap an environment so that its action drives synergies, and not each muscle.

    A synergy excites several muscles in fixed proportions. `weights` gives those, as an array
    (synergies, muscles) of numbers that are not negative, a DataFrame or dict with a column a
    muscle, or a file from `flyleg biomech synergies`. `env` is a single, vector or differentiable
    environment.

    An action then has a level from 0 to 1 for each synergy. The excitations are
    `action @ weights`, up to 1.
    """
    muscles = attribute(env, "action_names")
    if isinstance(weights, str | os.PathLike):
        matrix = read_weights(weights, muscles)
    elif columns := objects.columns_of(weights, "`weights`"):
        matrix = _weights(objects.table_of(columns, "`weights`"), muscles)
    else:
        matrix = objects.in_unit(weights, "", "`weights`").astype(float)
    if matrix.shape[1:] != (len(muscles),) or not len(matrix):
        raise ValueError(
            f"The weights have shape {matrix.shape}. Give (synergies, {len(muscles)})."
        )
    if not ((matrix >= 0) & (matrix < np.inf)).all():
        raise ValueError("A synergy has a negative or missing weight. Give numbers of 0 or more.")
    wrapper = VectorSynergyActions if isinstance(env, VectorEnv) else SynergyActions
    return wrapper(env, matrix.tolist())


class SynergyActions(MappedActions, RecordConstructorArgs):
    """The weights are lists, so that the environment's spec can be saved as JSON."""

    def __init__(self, env: Env, weights: list[list[float]]) -> None:
        RecordConstructorArgs.__init__(self, weights=weights)
        self.weights = np.array(weights)
        MappedActions.__init__(self, env, _synergies(self.weights))


class VectorSynergyActions(VectorMappedActions):
    def __init__(self, env: VectorEnv, weights: list[list[float]]) -> None:
        self.weights = np.array(weights)
        super().__init__(env, _synergies(self.weights))


def write_weights(path: PathLike, weights: np.ndarray, muscles: Sequence[str]) -> Path:
    rows = [dict(zip(muscles, row, strict=True)) for row in weights.round(6).tolist()]
    numbered = [{"synergy": number, **row} for number, row in enumerate(rows, start=1)]
    return write_csv(path, numbered, f"flyleg synergies, format {FORMAT}")


def read_weights(path: PathLike, muscles: Sequence[str]) -> np.ndarray:
    """(synergies, muscles). A muscle that has no column is in no synergy."""
    return _weights(open_table(Path(path).expanduser()), muscles)


def _weights(table: TextTable, muscles: Sequence[str]) -> np.ndarray:
    table.check_format("synergies", FORMAT)
    skipped = ("synergy", *names.ROW)
    columns = [i for i, name in enumerate(table.columns) if cells.key(name) not in skipped]
    if not columns:
        raise ValueError(f"{table.path} has no weights. Give it a column for each muscle.")
    found = match_all([table.columns[column] for column in columns], muscles, "muscle", table.path)
    values, where = table.read([columns[index] for index in found.values()])
    checks.check_finite(values, list(found), where, "Give a weight.")
    weights = np.zeros((len(values), len(muscles)))
    weights[:, [muscles.index(name) for name in found]] = values
    return weights


def _synergies(weights: np.ndarray) -> ActionMap:
    names = tuple(f"synergy_{number + 1}" for number in range(len(weights)))
    return ActionMap("synergy", names, partial(_excitations, weights))


def _excitations(weights: np.ndarray, levels: Any) -> Any:
    return (levels @ like(levels, weights)).clip(max=1.0)
