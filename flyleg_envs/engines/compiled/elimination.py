"""Gaussian elimination of a sparse symmetric system, whose pattern is known as it is traced."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from flyleg_envs.engines.skeleton import Array
from flyleg_envs.tracing.values import Value, traced

Row = dict[Any, Any]  # the entries that may differ from 0, by their unknowns


class Step(NamedTuple):
    """An eliminated unknown, which is `weight * (side - row @ the others)`."""

    unknown: Hashable
    row: Row
    side: Any
    weight: Any

    def residual(self, known: Row) -> Any:
        total = self.side
        for other, entry in reversed(self.row.items()):  # the last to be found is needed last
            total = total - entry * known[other]
        return total


@dataclass(frozen=True, eq=False)
class System:
    """`rows @ x = side`. Its methods change it in place.

    If the joints of a tree are eliminated from the tips inward, no entry that was 0 is filled.
    """

    rows: dict[Any, Row]
    side: Row

    @classmethod
    def of(cls, matrix: Array, side: Array) -> "System":
        return cls({k: sparse(row) for k, row in enumerate(matrix)}, dict(enumerate(side)))

    def copy(self) -> "System":
        return System({name: dict(row) for name, row in self.rows.items()}, dict(self.side))

    def add(self, first: Hashable, second: Hashable, amount: Any) -> None:
        """To an entry and to its mirror. An unknown that is new joins the system."""
        for name in first, second:
            self.rows.setdefault(name, {})
            self.side.setdefault(name, 0.0)
        total = self.rows[first].get(second, 0.0) + amount
        self.rows[first][second] = self.rows[second][first] = total

    def eliminate(self, unknown: Hashable, share: Any = 1.0) -> Step:
        """With a `share` of 0, the unknown is held at 0 and its equation is dropped."""
        row, side = self._remove(unknown)
        weight = share / row.pop(unknown)
        entries = list(row.items())
        for index, (first, entry) in enumerate(entries):
            ratio = entry * weight
            self.side[first] = self.side[first] - ratio * side
            for second, other in entries[index:]:
                self.add(first, second, -(ratio * other))
        return Step(unknown, row, side, weight)

    def substitute(self, old: Sequence[Hashable], new: Mapping[Any, np.ndarray]) -> None:
        """Replace the `old` unknowns by the sum of the `new` ones, each times its weights."""
        for name, weights in new.items():
            combined: Row = {}
            for unknown, weight in zip(old, weights.tolist(), strict=True):
                for other, entry in self.rows[unknown].items() if weight else ():
                    combined[other] = combined.get(other, 0.0) + weight * entry
            for other, entry in combined.items():
                self.add(name, other, entry)
            self.add(name, name, weights @ traced([combined.get(x, 0.0) for x in old]))
            self.side[name] = weights @ traced([self.side[x] for x in old])
        for unknown in old:
            self._remove(unknown)

    def _remove(self, unknown: Hashable) -> tuple[Row, Any]:
        row = self.rows.pop(unknown)
        for other in row.keys() - {unknown}:
            del self.rows[other][unknown]
        return row, self.side.pop(unknown)


def sparse(values: Array) -> Row:
    return {k: x for k, x in enumerate(values) if isinstance(x, Value) or x != 0}


def back_substitute(steps: Iterable[Step], known: Row) -> Row:
    """Add the eliminated unknowns to those that are known, in place."""
    for step in reversed(list(steps)):
        known[step.unknown] = step.weight * step.residual(known)
    return known


def solve(matrix: Array, side: Array) -> Array:
    """matrix⁻¹ side, for a positive definite matrix."""
    system, unknowns = System.of(matrix, side), range(len(side))
    found = back_substitute(map(system.eliminate, reversed(unknowns)), {})
    return traced([found[k] for k in unknowns])


def inverse_diagonal(matrix: Array) -> Array:
    """Entry k is the sum over the pivots of (what elimination leaves of unit k)² / pivot."""
    system, diagonal = System.of(matrix, np.zeros(len(matrix))), []
    steps = [system.eliminate(k) for k in reversed(range(len(matrix)))]
    for unit in range(len(matrix)):
        left: Row = {unit: 1.0}
        total = 0.0
        for step in (x for x in steps if x.unknown in left):
            scaled = left[step.unknown] * step.weight
            total = total + scaled * left[step.unknown]
            for other, entry in step.row.items():
                left[other] = left.get(other, 0.0) - scaled * entry
        diagonal.append(total)
    return traced(diagonal)
