"""What the repeats agree on: a median, a band, and whether the data determine each muscle."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np

PERCENTILES = 2.5, 97.5
FEWEST = 8  # repeats, for a verdict
SILENT = 0.02  # a muscle whose band stays below this
_UNSEEN = 0.3  # of all the muscles' activity: how much any may vary in ways that no repeat has
# The least agreements. In the tuning trials, over nine in ten then correlate with the truth at 0.8.
AGREEMENT, OVER_CYCLES = 0.8, 0.72  # the second is for a lone leg


class Band(NamedTuple):
    median: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, repeats: np.ndarray) -> "Band":
        """Over the first axis."""
        return cls(*np.percentile(repeats, [50, *PERCENTILES], axis=0))


class Verdict(TypedDict):
    verdict: str  # determined, not determined, silent or not assessed
    agreement: float | None  # the correlation that the median may be expected to have
    mean: float | None  # of the median, over time
    mean_low: float | None  # the band of the repeats' means, if there are repeats
    mean_high: float | None
    peak: float | None


def verdicts(
    activations: np.ndarray,
    muscles: Sequence[str],
    unrecorded: Collection[str] = (),
    least: float = AGREEMENT,
) -> dict[str, Verdict]:
    """`activations` is (repeats, frames, muscles), with the unvaried leg as one of the repeats.

    A muscle whose joint was `unrecorded` has no figures, however well the repeats agree.
    """
    unknown: Any = dict.fromkeys(Verdict.__annotations__) | {"verdict": "not determined"}
    own = zip(muscles, np.moveaxis(activations, -1, 0), strict=True)
    unseen = _UNSEEN * np.sqrt(np.mean(np.median(activations, axis=0) ** 2))
    return {k: unknown.copy() if k in unrecorded else _verdict(x, unseen, least) for k, x in own}


def _verdict(repeats: np.ndarray, unseen: float, least: float) -> Verdict:
    """However well the repeats agree on a faint time course, `unseen` activity would drown it."""
    is_assessed, has_band = len(repeats) > FEWEST, len(repeats) > 1
    band, means = Band.of(repeats), Band.of(repeats.mean(axis=1))
    clarity = band.median.std() / max(np.hypot(band.median.std(), unseen), 1e-12)
    agreement = float(clarity * correlation(repeats, band.median).mean())
    verdict = "determined" if agreement >= least else "not determined"
    if band.high.max() < SILENT:
        verdict = "silent"
    return {
        "verdict": verdict if is_assessed else "not assessed",
        "agreement": agreement if is_assessed else None,
        "mean": float(band.median.mean()),
        "mean_low": float(means.low) if has_band else None,
        "mean_high": float(means.high) if has_band else None,
        "peak": float(band.median.max()),
    }


def correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Along the last axis, and 0 where either is constant."""
    a, b = (x - x.mean(axis=-1, keepdims=True) for x in (first, second))
    return np.vecdot(a, b) / np.maximum(np.sqrt(np.vecdot(a, a) * np.vecdot(b, b)), 1e-12)
