"""A lab's own record of muscle activity, such as EMG or calcium."""

import os
from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.files import PathLike
from flyleg_envs.tables.checks import holes, lost_rows
from flyleg_envs.tables.series import ACTIVATION, Series, read_series
from flyleg_envs.values import NonNegative, as_declared

_FEWEST_ROWS = 2.5  # in a cycle. With fewer, the peak falls wherever the rows happen to.
_RAW_CROSSINGS = 100  # of 0 in a second. EMG has hundreds, and a step's or a stroke's signal tens.
_RAW_BELOW = 0.4  # of its power. Raw EMG has half below 0, and rectified EMG less its mean 0.36.


def read_measured(
    path: PathLike,
    muscles: Sequence[str],
    time: np.ndarray,
    span: ArrayLike,
    delay: float,
    cycle: float = np.inf,
) -> Series:
    """The measured muscles' levels from 0 to 1 at the times `time`, and NaN in a gap.

    `span` has the first and last time of the whole motion, and the signal lags by `delay` s. It
    must be fast enough to show a `cycle` of so many s.
    """
    place = str(path) if isinstance(path, str | os.PathLike) else "`measured`"
    table = read_series(path, place, lasts=float(np.ptp(span)))
    table = table.of(muscles, "muscle", place, *ACTIVATION, gaps=True)
    _check_signal(table, place, cycle)
    clock, notes = table.time - as_declared("delay", delay, NonNegative), list(table.notes)
    lost = np.union1d(holes(clock), lost_rows(clock))
    clock = np.insert(clock, lost + 1, (clock[lost] + clock[lost + 1]) / 2)
    signal = Series(clock, table.columns, np.insert(table.values, lost + 1, np.nan, axis=0))
    if gappy := ", ".join(compress(table.columns, np.isnan(signal.values).any(axis=0))):
        notes.append(f"Missing values in {place} were left as gaps: {gappy}.")
    values = _resampled(signal, time)
    known = np.isfinite(values).sum(axis=0) >= 2
    if not known.any():
        raise ValueError(
            f"{place} runs from {table.time[0]:g} to {table.time[-1]:g} s, and has no values in "
            f"the motion, from {time[0]:g} to {time[-1]:g} s. Put both on one clock, and check "
            "the delay."
        )
    if not known.all():
        notes.append(f"Not measured in the motion: {', '.join(compress(table.columns, ~known))}.")

    columns, values = tuple(compress(table.columns, known)), values[:, known]
    scaled = (np.abs(table.values[:, known] - 0.5) > 0.5).any(axis=0)
    low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    levels = np.where(scaled, (values - low) / np.maximum(high - low, 1e-300), values)
    if listed := ", ".join(compress(columns, scaled)):
        notes.append(f"Not within 0 to 1, and so scaled to that range: {listed}.")
    return Series(time, columns, levels, notes=tuple(notes))


def known_mean(values: np.ndarray) -> np.ndarray:
    """The mean over the first axis of what is not NaN, and NaN where all is."""
    return np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)


def _check_signal(table: Series, place: str, cycle: float) -> None:
    if (step := np.median(np.diff(table.time))) > cycle / _FEWEST_ROWS:
        raise ValueError(
            f"{place} has {1 / step:.3g} rows a second, too few to show when a muscle peaks in a "
            f"cycle of {1000 * cycle:.0f} ms. Give at least {np.ceil(_FEWEST_ROWS / cycle):g}."
        )
    for name, column in zip(table.columns, table.values.T, strict=True):
        values = column[np.isfinite(column)]
        is_fast = np.diff(values < 0).sum() > _RAW_CROSSINGS * step * len(values)
        if is_fast and np.sum(values.clip(max=0) ** 2) > _RAW_BELOW * np.sum(values**2):
            raise ValueError(
                f"{place}: {name} swings about 0 like raw EMG, whose mean is not its activity. "
                "Rectify it: give its absolute value."
            )


def _resampled(signal: Series, time: np.ndarray) -> np.ndarray:
    """A fast signal gives the mean of the samples around each time, so that it is not aliased."""
    values, half = signal.at(time, np.nan), np.median(np.diff(time)) / 2
    bounds = np.searchsorted(signal.time, [time - half, time + half]).T
    covered = (time >= signal.time[0] - 1e-9) & (time <= signal.time[-1] + 1e-9)
    for frame in np.flatnonzero(covered & (np.ptp(bounds, axis=1) > 2)):
        values[frame] = known_mean(signal.values[slice(*bounds[frame])])
    return values
