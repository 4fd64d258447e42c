"""Gauss–Newton for a sum of squares whose terms each depend on a few neighbouring unknowns.

Bounds are kept by a primal–dual interior-point method, without its rule that the whole step stops
at the nearest bound: with thousands of bounds that creeps. A step may cross one, and the next
comes back.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import solveh_banded

_DAMPING = 1e-4  # so that an unknown that nothing holds stays where it is
_STEP_SIZES = 0.5 ** np.arange(10)
_FIRST_SLACK = 0.03
_KEPT = 0.2  # the least share of a slack or a force that is left after a step
_LOOSEST = 10  # times the softness: the most that a crossed bound's slack times its force may be


class Terms(NamedTuple):
    residuals: np.ndarray  # (groups, rows)
    slopes: np.ndarray  # (groups, rows, the group's unknowns), if they were asked for


class Barrier:
    """It keeps the residuals of `margins(unknowns)` from falling below 0.

    Each has a slack and a force, whose product is brought to a softness that falls towards 0.
    """

    def __init__(self, margins: Callable[[np.ndarray], Terms], start: np.ndarray, softness: float):
        self._margins = margins
        self._slack = np.maximum(margins(start).residuals, _FIRST_SLACK)
        self._force = softness / self._slack

    def terms(self, unknowns: np.ndarray, softness: float) -> Terms:
        """The squares that stand for it in the next step."""
        self._margin, slopes = self._margins(unknowns)
        self._force = np.maximum(self._force, -self._margin)
        loosest = np.maximum(self._margin, _LOOSEST * softness / self._force)
        self._slack = np.minimum(self._slack, loosest)
        self._root = np.sqrt(self._force / self._slack)
        self._residuals = self._root * (self._margin - self._slack - softness / self._force)
        return Terms(self._residuals, self._root[..., None] * slopes)

    def follow(self, change: np.ndarray, size: float) -> None:
        """Go that share of a step that would add `change` to the residuals of the last `terms`."""
        slack, force = self._margin + change / self._root, -self._root * (self._residuals + change)
        self._slack *= np.maximum(1 + size * (slack / self._slack - 1), _KEPT)
        self._force *= np.maximum(1 + size * (force / self._force - 1), _KEPT)


class LeastSquares:
    """For each kind of term and then each barrier, `places` has the rising indices (groups,
    unknowns) of its unknowns.

    The normal equations are then banded, so a step's time grows only in step with the size.
    """

    def __init__(self, size: int, places: Sequence[np.ndarray]) -> None:
        self._size, self._places = size, places
        self._all_places = np.concatenate([x.ravel() for x in places])
        self._width = 1 + max(int(np.ptp(x, axis=1).max()) for x in places)
        self._pairs = [np.tril_indices(x.shape[1]) for x in places]
        cells = [
            x[:, column] * self._width + x[:, row] - x[:, column]
            for x, (row, column) in zip(places, self._pairs, strict=True)
        ]
        self._cells = np.concatenate([x.ravel() for x in cells])

    def improve(
        self,
        evaluate: Callable[[np.ndarray, bool], Sequence[Terms]],
        barriers: Sequence[Barrier],
        unknowns: np.ndarray,
        softness: float,
        reach: float = 1.0,
    ) -> np.ndarray:
        """The share `reach` of one step, halved until it lowers the sum.

        `evaluate` gives each kind of term, from the unknowns and whether slopes are asked for.
        """
        terms, walls = evaluate(unknowns, True), [x.terms(unknowns, softness) for x in barriers]
        step, before = self._step([*terms, *walls]), _total([*terms, *walls])
        places = self._places[len(terms) :]
        changes = [np.matvec(x.slopes, step[own]) for x, own in zip(walls, places, strict=True)]
        for size in reach * _STEP_SIZES:
            trial = unknowns + size * step.reshape(unknowns.shape)
            moved = [Terms(x + size * y, own) for (x, own), y in zip(walls, changes, strict=True)]
            if _total([*evaluate(trial, False), *moved]) < before:
                break
        for barrier, change in zip(barriers, changes, strict=True):
            barrier.follow(change, size)
        return trial

    def _step(self, terms: Sequence[Terms]) -> np.ndarray:
        gradients, curvatures = [], []
        for (residuals, slopes), (row, column) in zip(terms, self._pairs, strict=True):
            gradients.append(np.vecmat(residuals, slopes).ravel())
            curvatures.append((slopes.mT @ slopes)[:, row, column].ravel())
        gradient = np.bincount(self._all_places, np.concatenate(gradients), self._size)
        cells: Any = np.bincount(self._cells, np.concatenate(curvatures), self._size * self._width)
        bands = cells.reshape(self._size, self._width).T
        bands[0] += _DAMPING
        return -solveh_banded(bands, gradient, overwrite_ab=True, lower=True, check_finite=False)


def _total(terms: Sequence[Terms]) -> float:
    return float(sum(np.vdot(x.residuals, x.residuals) for x in terms))
