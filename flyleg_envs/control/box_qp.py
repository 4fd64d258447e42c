"""Many small quadratic programmes with bounds, each solved exactly by the active-set method.

iLQG and calibration solve millions of them, too many for a call to SciPy each.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike


def solve_boxes(
    hessian: np.ndarray, gradient: np.ndarray, low: ArrayLike, high: ArrayLike, start: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise `x' H x / 2 + g' x` over `low <= x <= high`, for each positive definite `H`.

    `hessian` is (problems, n, n), and the rest broadcast to (problems, n). Returns the minimisers,
    and a mask of their entries that no bound holds.
    """
    gradient, low, high, x = (
        np.array(np.broadcast_to(values, hessian.shape[:2]), dtype=float, order="C")
        for values in (gradient, low, high, np.clip(start, low, high))
    )
    free = (low < x) & (x < high)
    _solver()(np.ascontiguousarray(hessian), gradient, low, high, x, free)
    return x, free


@cache
def _solver() -> Callable[..., None]:
    from flyleg_envs.engines.compiled.caching import compile_once

    return compile_once(_solve, "the bounded solver")


def _solve(
    hessians: np.ndarray,
    gradients: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    solutions: np.ndarray,
    masks: np.ndarray,
) -> None:
    n = solutions.shape[1]
    slope, step, factor, order = np.empty(n), np.empty(n), np.empty((n, n)), np.empty(n, np.intp)
    for k in range(len(solutions)):
        hessian, low, high, x, free = hessians[k], lows[k], highs[k], solutions[k], masks[k]
        settled = False  # whether x is the best with the present bounds held
        for _ in range(10 * n):
            worst, release = 0.0, -1
            for i in range(n):
                slope[i] = gradients[k, i]
                for j in range(n):
                    slope[i] += hessian[i, j] * x[j]
                pull = (slope[i] if x[i] >= high[i] else -slope[i]) / np.sqrt(hessian[i, i])
                if not free[i] and low[i] < high[i] and pull > worst:
                    worst, release = pull, i
            if settled:
                if worst < 1e-12:
                    break
                free[release] = True

            count = 0  # Newton's step in the free entries, by Cholesky's method
            for i in range(n):
                if free[i]:
                    order[count], step[count] = i, -slope[i]
                    for b in range(count + 1):
                        rest = hessian[i, order[b]]
                        for c in range(b):
                            rest -= factor[count, c] * factor[b, c]
                        if b < count:
                            factor[count, b] = rest / factor[b, b]
                            step[count] -= factor[count, b] * step[b]
                        else:
                            factor[b, b] = np.sqrt(max(rest, 1e-14 * hessian[i, i]))
                    step[count] /= factor[count, count]
                    count += 1
            share, blocked, bound = 1.0, -1, 0.0
            for a in range(count - 1, -1, -1):
                for b in range(a + 1, count):
                    step[a] -= factor[b, a] * step[b]
                step[a] /= factor[a, a]
                wall = high[order[a]] if step[a] > 0 else low[order[a]]
                if abs(step[a]) * share > abs(wall - x[order[a]]):
                    share, blocked, bound = (wall - x[order[a]]) / step[a], order[a], wall
            for a in range(count):
                i = order[a]
                x[i] = min(max(x[i] + share * step[a], low[i]), high[i])
            settled = blocked < 0
            if not settled:
                x[blocked], free[blocked] = bound, False
