"""Let an agent act on synergies, each of which excites several muscles in fixed proportions."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.envs.restaging import restaged
from flyleg_envs.files import PathLike, write_csv
from flyleg_envs.tables import cells, checks, names, objects
from flyleg_envs.tables.series import match_all
from flyleg_envs.tables.text_table import TextTable, open_table
from flyleg_envs.task.actions import Actions, Relay

FORMAT = 1


class Synergies(Relay):
    """The action stage of `synergies=weights`. `weights` is (synergies, the next stage's names)."""

    def __init__(self, following: Actions, weights: PathLike | ArrayLike) -> None:
        self.weights = read_weights(weights, following.names)
        numbered = [f"synergy_{number + 1}" for number in range(len(self.weights))]
        super().__init__(following, numbered, self._mixed)

    def _mixed(self, levels: np.ndarray) -> np.ndarray:
        return np.minimum(levels @ self.weights, 1.0)


def with_synergies(env: Any, weights: PathLike | ArrayLike) -> Any:
    """A copy of an environment, with `synergies=weights`: its action drives those, not muscles.

    A synergy excites several muscles in fixed proportions. `weights` gives those, as an array
    (synergies, muscles) of numbers that are not negative, a DataFrame or dict with a column a
    muscle, or a file from `flyleg biomech synergies`. `env` is a single, vector or differentiable
    environment.

    An action keeps its range, and gives a level from 0 to 1 for each synergy. The excitations are
    `levels @ weights`, up to 1.
    """

    def as_lists(bare: Any) -> dict[str, Any]:  # so that the spec can be saved as JSON
        if bare.arguments.get("synergies") is not None:
            raise ValueError("The environment already has synergies. Give one that has none.")
        return {"synergies": read_weights(weights, bare.action_names).tolist()}

    return restaged(env, as_lists, "synergies=weights")


SynergyActions = with_synergies  # as a spec that release 0.2 saved names it


def write_weights(path: PathLike, weights: np.ndarray, muscles: Sequence[str]) -> Path:
    rows = [dict(zip(muscles, row, strict=True)) for row in weights.round(6).tolist()]
    numbered = [{"synergy": number, **row} for number, row in enumerate(rows, start=1)]
    return write_csv(path, numbered, f"flyleg synergies, format {FORMAT}")


def read_weights(given: PathLike | ArrayLike, muscles: Sequence[str]) -> np.ndarray:
    """(synergies, muscles). A muscle that has no column in a table is in no synergy."""
    if isinstance(given, str | os.PathLike):
        weights = _weights(open_table(Path(given).expanduser()), muscles)
    elif columns := objects.columns_of(given, "`weights`"):
        weights = _weights(objects.table_of(columns, "`weights`"), muscles)
    else:
        weights = objects.in_unit(given, "", "`weights`").astype(float)
    if weights.shape[1:] != (len(muscles),) or not len(weights):
        raise ValueError(
            f"The weights have shape {weights.shape}. Give (synergies, {len(muscles)})."
        )
    if not ((weights >= 0) & (weights < np.inf)).all():
        raise ValueError("A synergy has a negative or missing weight. Give numbers of 0 or more.")
    return weights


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
