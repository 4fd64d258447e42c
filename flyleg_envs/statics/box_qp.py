"""Many small quadratic programmes with bounds, by MuJoCo's solver."""

import mujoco
import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import lsq_linear

_TOLERANCE = 1e-8  # of the step that any one entry would still take on its own


def solve_boxes(
    hessian: np.ndarray, gradient: np.ndarray, low: ArrayLike, high: ArrayLike, start: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise `x' H x / 2 + g' x` over `low <= x <= high`, for each positive definite `H`.

    `hessian` is (problems, n, n), and the rest broadcast to (problems, n). Returns the minimisers,
    and a mask of their entries that no bound holds.
    """
    count, size, _ = hessian.shape
    slope, lower, upper, solutions = np.empty((4, count, size))
    slope[:], lower[:] = gradient, low
    np.maximum(high, np.nextafter(lower, np.inf), out=upper)  # MuJoCo refuses bounds that meet
    np.minimum(np.maximum(start, lower), high, out=solutions)
    scratch = np.empty((size, size + 7))
    for k in range(count):
        mujoco.mju_boxQP(solutions[k], scratch, None, hessian[k], slope[k], lower[k], upper[k])
    # MuJoCo's line search can stall at a bound far from the optimum, and does not report it.
    steps = (np.matvec(hessian, solutions) + slope) / hessian.diagonal(0, 1, 2)
    stepped = np.minimum(np.maximum(solutions - steps, lower), upper)
    stalled = (abs(stepped - solutions) > _TOLERANCE).any(axis=1)
    for k in stalled.nonzero()[0]:
        solutions[k] = _solve_exactly(hessian[k], slope[k], lower[k], upper[k])
    return solutions, (lower < solutions) & (solutions < upper)


def _solve_exactly(
    hessian: np.ndarray, gradient: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """By SciPy's active-set method, which is far slower."""
    squares, axes = np.linalg.eigh(hessian)
    roots = np.sqrt(squares.clip(min=1e-15 * squares[-1]))
    matrix, target = roots[:, None] * axes.T, -(gradient @ axes) / roots
    fit = lsq_linear(matrix, target, (low, high), "bvls", tol=1e-14, max_iter=20 * len(low))
    return np.select([fit.active_mask < 0, fit.active_mask > 0], [low, high], fit.x.clip(low, high))
