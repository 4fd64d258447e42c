"""Fill gaps and take out noise in one step, with a Whittaker smoother.

It minimises |y - x|² over the measured frames plus λ |Δ³x|². Away from the ends that is a
third-order Butterworth filter run both ways: no lag, and a gain at frequency f of
1 / (1 + λ (2 sin(π f / fps))⁶). A parabola passes unchanged, so the ends are not bent.
"""

import numpy as np
from scipy.linalg import solveh_banded

_STENCIL = np.array([-1.0, 3.0, -3.0, 1.0])
_ORDER = len(_STENCIL) - 1
_NO_FILTER = 1e-12  # a λ that only bridges gaps
_LOWEST = 0.003  # of the frame rate; a lower cutoff needs more digits than a float has
_CANDIDATES = np.geomspace(0.5, 0.01, 18)  # cutoffs, as shares of the frame rate
_NEGLIGIBLE = 1e-3  # mm or rad, RMS. With less to take out, a filter only blunts quick turns.
_LONGEST_SAMPLE = 20_000  # frames from which the cutoff is chosen


def smooth(tracks: np.ndarray, fps: float, cutoff: float) -> np.ndarray:
    """Tracks (frames, tracks, width) without NaN, at half gain at `cutoff` Hz. 0 only fills."""
    if cutoff and not _LOWEST * fps <= cutoff <= fps / 2:
        raise ValueError(
            f"The cutoff is {cutoff:g} Hz. At {fps:g} frames a second, give --lowpass between "
            f"{_LOWEST * fps:g} and {fps / 2:g}, or 0 for no filter."
        )
    smoothed = tracks.copy()
    for i in range(tracks.shape[1]):
        missing = np.isnan(tracks[:, i, 0])
        if cutoff:
            smoothed[:, i] = _solve(tracks[:, i], _penalty(cutoff / fps))
        elif missing.any():
            smoothed[missing, i] = _solve(tracks[:, i], _NO_FILTER)[missing]
    return smoothed


def choose_cutoff(tracks: np.ndarray, fps: float) -> float:
    """The cutoff in Hz with the least generalised cross-validation error, or 0 for clean data."""
    # The liveliest sample, since a cutoff that suits rest would blunt the movements.
    samples = np.array_split(tracks, len(tracks) // _LONGEST_SAMPLE + 1)
    tracks = max(samples, key=lambda sample: np.nanvar(sample, axis=0).sum())
    if len(tracks) < 5 * _ORDER:
        return 0.0
    # The eigenvalues of the penalty, near enough: none for the parabolas, the rest over the band.
    angles = np.pi * (np.arange(_ORDER, len(tracks)) + 0.5) / len(tracks)
    roughness = (2 * np.sin(angles / 2)) ** (2 * _ORDER)
    errors, changes = [], []
    for penalty in map(_penalty, _CANDIDATES):
        fitted = np.stack([_solve(track, penalty) for track in tracks.swapaxes(0, 1)], axis=1)
        removed = np.sum(penalty * roughness / (1 + penalty * roughness))
        changes.append(np.sqrt(np.nanmean((fitted - tracks) ** 2)))
        errors.append(changes[-1] / removed)
    best = int(np.argmin(errors))
    is_noisy = best > 0 and changes[best] > _NEGLIGIBLE
    return float(f"{_CANDIDATES[best] * fps:.3g}") if is_noisy else 0.0


def _penalty(share: float) -> float:
    return float((2 * np.sin(np.pi * share)) ** (-2 * _ORDER))


def _solve(track: np.ndarray, penalty: float) -> np.ndarray:
    frames, seen = len(track), ~np.isnan(track[:, 0])
    if seen.sum() <= _ORDER:  # too few to bend anything
        rows = np.arange(frames)
        return np.column_stack([np.interp(rows, rows[seen], line[seen]) for line in track.T])
    bands = np.zeros((_ORDER + 1, frames))
    for i, j in zip(*np.triu_indices(_ORDER + 1), strict=True):
        bands[j - i, i : frames - _ORDER + i] += penalty * _STENCIL[i] * _STENCIL[j]
    bands[0] += seen
    mean = track[seen].mean(axis=0)
    return mean + solveh_banded(bands, np.nan_to_num(track - mean), lower=True)
