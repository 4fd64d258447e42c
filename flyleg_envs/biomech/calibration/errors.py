"""How far a replayed motion is from the one that it should be."""

from typing import NamedTuple

import numpy as np

LEAST_RANGE = np.radians(10.0)
LOST = 100.0  # the error of a replay that diverged


class Errors(NamedTuple):
    """For each joint angle, (..., joints)."""

    rmse: np.ndarray  # rad
    r_squared: np.ndarray  # Pearson's, and 0 where the correlation is negative
    error: np.ndarray


def errors(angles: np.ndarray, wanted: np.ndarray) -> Errors:
    """`error = RMSE / range + (1 - r²)`, for angles (..., frames, joints).

    An angle that barely moves would swamp the rest. So a range counts as at least `LEAST_RANGE`,
    and below that the correlation counts for less in proportion.
    """
    rmse = np.sqrt(np.mean((angles - wanted) ** 2, axis=-2))
    got, asked = (x - x.mean(axis=-2, keepdims=True) for x in (angles, wanted))
    spread = np.sqrt(np.sum(got**2, axis=-2) * np.sum(asked**2, axis=-2))
    r_squared = np.maximum(np.sum(got * asked, axis=-2) / np.maximum(spread, 1e-300), 0.0) ** 2
    span = np.ptp(wanted, axis=0)
    error = (rmse + span * (1 - r_squared)) / np.maximum(span, LEAST_RANGE)
    return Errors(rmse, r_squared, np.nan_to_num(error, nan=LOST).clip(max=LOST))
