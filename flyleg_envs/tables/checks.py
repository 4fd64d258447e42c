"""Checks on the times and angles of a file. Each refusal names the place, value and remedy."""

from collections.abc import Callable, Sequence

import numpy as np

from flyleg_envs.tables import cells

Where = Callable[[int], str]  # from a row's index to its place, such as "walk.csv, line 14"
Read = Callable[[Sequence[int]], tuple[np.ndarray, Where]]  # from columns to their values

LONGEST_STEP = 0.5  # s. Unless its unit is given, a longer step is taken for ms or frame numbers.
LARGEST_ANGLE = 6 * np.pi  # A simulated joint can wind past a turn, but hardly past three.

_SENTINELS = [999, 999.9, 999.99, 999.999, 9999, 9999.9, 9999.99, 99999, 999999, 9999999]
_HUGE = 1e30  # no measurement, but infinity or a program's mark for a missing value
_COARSE = 0.005  # No one saves rows that are fewer ms apart than this.
_ROUNDING = 1e-3  # of the widest column's range: a row that differs by less is a repeat
_SHORTEST_HOLE = 0.011  # s. A spline across less is as good as the rows that were lost.


def sentinels(values: np.ndarray) -> np.ndarray:
    """Where a program wrote a number such as -999 for a missing value, in (rows, columns)."""
    found = np.abs(values) >= _HUGE
    sizes = np.abs(values).clip(max=_HUGE).astype(np.float32)
    nines = np.isin(sizes, np.array(_SENTINELS, np.float32))
    for column in np.flatnonzero(nines.any(axis=0)):
        track = values[:, column]
        others = track[np.isfinite(track) & ~nines[:, column] & ~found[:, column]]
        if len(others):  # In µm, 999 may be a measurement. Then it lies among the others.
            low, high = np.quantile(others, [0.01, 0.99])
            margin = 10 + (high - low) / 4
            apart = (track < low - margin) | (track > high + margin)
        else:
            apart = track < 0
        found[:, column] |= nines[:, column] & apart
    return found


def unrepeated(time: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The rows that do not repeat the one before, both in their clock and to within rounding."""
    steps = np.abs(np.diff(time))
    twice = np.flatnonzero(steps <= _ROUNDING * np.median(steps[steps > 0].tolist() or [0]))
    spread = np.fmax.reduce(values, initial=-np.inf) - np.fmin.reduce(values, initial=np.inf)
    slack = _ROUNDING * spread.max(initial=0, where=np.isfinite(spread))
    close = np.isclose(values[twice], values[twice + 1], rtol=0, atol=slack, equal_nan=True)
    return np.delete(np.arange(len(values)), twice[close.all(axis=1)] + 1)


def without_repeats(
    values: np.ndarray, name: str, where: Where, single: bool = False
) -> tuple[np.ndarray, np.ndarray, Where]:
    """The rising clock `name`, which is the first column, and the others. See `check_rising`."""
    kept = unrepeated(values[:, 0], values[:, 1:])
    check_rising(values[kept, 0], name, place := lambda row: where(kept[row]), single)
    return values[kept, 0], values[kept, 1:], place


def check_rising(time: np.ndarray, name: str, where: Where, single: bool = False) -> None:
    """There must be two or more rows, unless a `single` one will do."""
    check_finite(time[:, None], [name], where, "Give every row a time, as a number.")
    if len(time) < 2 and not single:
        raise ValueError(f"{where(0)} is the only frame. Give at least two.")
    if (stalled := np.diff(time) <= 0).any():
        row = int(stalled.argmax()) + 1
        raise ValueError(
            f"{where(row)}: {name} is {time[row]:.10g}, after {time[row - 1]:.10g} in the row "
            "before. It must rise: sort the rows, delete repeated ones, or save more digits."
        )


def holes(time: np.ndarray) -> np.ndarray:
    """The rows after which others are missing. A few key frames may lie as they like."""
    steps = np.diff(time)
    if len(steps) < 8:
        return np.empty(0, int)
    return np.flatnonzero(steps > max(2.5 * np.quantile(steps, 0.75), _SHORTEST_HOLE))


def lost_rows(time: np.ndarray) -> np.ndarray:
    """The rows after which others are missing from a table that otherwise has even steps."""
    if len(steps := np.diff(time)) < 8:
        return np.empty(0, int)
    steps = steps / np.median(steps)
    return np.flatnonzero((steps > 2.5) & (np.mean(np.abs(steps - 1) < 0.3) > 0.8))


def check_no_hole(time: np.ndarray, where: Where) -> None:
    if len(found := holes(time)):
        before, after = time[found[0] : found[0] + 2]
        raise ValueError(
            f"{where(found[0])}: there is a hole from {before:.6g} to {after:.6g} s, where rows "
            f"are usually {np.median(np.diff(time)):.3g} s apart. Put the missing rows back, or "
            "let `flyleg import` fill the hole or split the motion there."
        )


def check_finite(values: np.ndarray, names: Sequence[str], where: Where, remedy: str) -> None:
    if len(bad := np.argwhere(~np.isfinite(values))):
        row, column = bad[0]
        value = "empty or NaN" if np.isnan(values[row, column]) else values[row, column]
        raise ValueError(f"{where(row)}: {names[column]} is {value}. {remedy}")


def doubtful_time(time: np.ndarray) -> bool:
    return len(time) > 1 and bool(np.median(np.diff(time)) >= LONGEST_STEP)


def seconds_unless(
    doubt: bool, time: np.ndarray, name: str, place: object, remedy: str = ""
) -> np.ndarray:
    """Times in s, by the unit in their `name`. With none, they are refused if there is `doubt`."""
    if (unit := cells.unit(name)) in cells.PER_SECOND:
        return time / cells.PER_SECOND[unit]
    if cells.words(name)[-1] in ("min", "minutes"):  # no unit elsewhere, where it means the least
        return time * 60
    if doubt and (np.ptp(time) == 0 or np.median(np.diff(np.unique(time))) >= _COARSE):
        raise ValueError(
            f"{place}: {name} goes from {time.min():.10g} to {time.max():.10g}, which looks like "
            "milliseconds or frame numbers. Name the column 'time (ms)' or 'time (s)'"
            + (f", or {remedy}." if remedy else ".")
        )
    return time
