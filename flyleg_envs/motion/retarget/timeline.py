"""Read a recording's rows, and put them on the clock that the file gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flyleg_envs.motion.readers.recording import Recording, find_clocks
from flyleg_envs.motion.retarget.options import Options, Span
from flyleg_envs.tables import cells, checks, limits, names

_JITTER = 0.35  # of a frame: times this close to an even clock were rounded from it


@dataclass(frozen=True)
class Rows:
    """Some columns of a recording. If its clock starts again, only one trial's rows."""

    recording: Recording
    options: Options  # as they were read with. Other frames of the trial may be cut later.
    values: np.ndarray  # (rows, columns), NaN where missing
    time: np.ndarray  # s, from the first of these rows
    clock: np.ndarray  # s, as the file counts
    fps: float
    frames: np.ndarray  # each row's place in the file, counted from 0
    marked: np.ndarray  # (rows,): whether a sentinel such as -999 stood for a value
    where: checks.Where

    def has(self, frames: Span | None) -> bool:
        return bool(frames and self.frames[0] <= frames[0] < frames[1] - 1 <= self.frames[-1])

    def within(self, frames: Span | None) -> np.ndarray:
        start, end = frames or (0, np.inf)
        return (self.frames >= start) & (self.frames < end)


def whole_rows(tracks: np.ndarray) -> np.ndarray:
    """Which rows of (rows, tracks, width) have no missing value."""
    return np.asarray(np.isfinite(tracks).all(axis=(1, 2)))


def column_medians(values: np.ndarray, empty: float) -> np.ndarray:
    """The median of each column's finite values, or `empty` where it has none."""
    return np.ma.median(np.ma.masked_invalid(values), axis=0).filled(empty)


def read_rows(recording: Recording, columns: Sequence[int], options: Options) -> Rows:
    """All the rows through which the clock rises, which must include the frames asked for."""
    path, fps = recording.path, options.fps
    if fps is None and recording.fps is not None and not 0 < recording.fps < np.inf:
        raise ValueError(f"{path} gives its frame rate as {recording.fps:g}. Pass --fps.")
    values, place = recording.read(columns)
    start, stop = options.frames or (0, len(values))
    if not 0 <= start <= stop - 2 or stop > len(values):
        raise ValueError(
            f"{path} has {len(values)} frames, and {start}:{stop} does not name two or more of "
            "them. Frames count from 0, and the end is left out."
        )
    name, times, counts = _clocks(recording, fps, len(values))
    stamps = next(x for x in (times, counts, np.arange(len(values), dtype=float)) if x is not None)
    marks = checks.sentinels(values)
    values = np.where(marks, np.nan, values)
    kept = checks.unrepeated(stamps, values)
    stalls = kept[1:][~(np.diff(stamps[kept]) > 0)]
    kept = kept[kept >= stalls.max(where=stalls <= start, initial=0)]
    kept = kept[kept < stalls.min(where=stalls >= stop, initial=len(values))]

    def where(row: int) -> str:
        return f"{place(kept[row])}, frame {kept[row]}"

    stamps, rate = stamps[kept], fps or recording.fps
    checks.check_rising(stamps, name, where)
    if times is None:
        if rate is None:
            raise ValueError(f"{path} has neither a frame rate nor a time column. Pass --fps.")
        step = np.median(np.diff(stamps))
        is_clock = np.isclose(step * rate, [1e3, 1e6, 1e9], rtol=0.2).any()
        if step > 1 and (is_clock or not re.search("frame|fnum", cells.key(name))):
            raise ValueError(
                f"{where(1)}: {name} steps by {step:g}, so it may count frames or be a clock. Name "
                "it as in 'time (ms)', or number the rows 0, 1, 2 and pass their rate as --fps."
            )
        ticks, clock = stamps - stamps[0], stamps / rate
    else:
        doubt = checks.doubtful_time(stamps) and not (recording.is_opensim or fps)
        stamps = checks.seconds_unless(doubt, stamps, name, where(1), "pass --fps")
        ticks, own_rate = _count_frames(stamps - stamps[0])
        skips = np.zeros(1) if counts is None else np.diff(counts)[kept[1:] - 1]
        # Beside a rate, frame numbers space the rows, unless only the times show lost frames.
        if fps and skips.min() > 0 and (skips.max() > 1 or np.diff(ticks).max() < 1.5):
            own_rate *= skips.sum() / ticks[-1]
            ticks = np.append(0, np.cumsum(skips))
        elif skips.min() == 1 < skips.max() and ticks[-1] == len(skips):
            raise ValueError(
                f"{where(int(skips.argmax()))}: after this the frame numbers skip, and {name} does "
                "not. Pass --fps to go by the frame numbers, or delete them to go by the times."
            )
        if not fps and rate and abs(rate / own_rate - 1) > 0.01 + 1 / ticks[-1]:
            raise ValueError(
                f"{path} gives its frame rate as {rate:g}, but its times make it "
                f"{own_rate:.4g}. Pass the right one as --fps."
            )
        rate = rate or own_rate
        clock = stamps if abs(rate / own_rate - 1) < 0.05 else stamps * own_rate / rate
    limits.check_length(path, ticks[-1], ticks[-1] / rate)
    marked = marks[kept].any(axis=1)
    return Rows(recording, options, values[kept], ticks / rate, clock, rate, kept, marked, where)


def _clocks(
    recording: Recording, fps: float | None, rows: int
) -> tuple[str, np.ndarray | None, np.ndarray | None]:
    """The name of the file's best clock, and its times and frame numbers if it has them."""

    def read(candidates: list[int], needed: bool) -> tuple[str, np.ndarray | None]:
        for column in candidates:
            name = recording.columns[column] or "index"
            is_usual = cells.key(name) in (*names.TIME, *names.FRAME)
            try:
                values = recording.read([column])[0][:, 0]
            except ValueError as error:
                if needed and column not in recording.captions:
                    remedy = "Or delete that column, and pass --fps if no frame was lost."
                    raise ValueError(f"{error} {remedy}") from None
                continue
            if is_usual and len(values) not in (1, rows):
                raise ValueError(
                    f"{recording.path}: {name} has {len(values)} frames, and the motion has "
                    f"{rows}. Save them at one length."
                )
            # A column such as `exposure_time` is no clock, since it falls as often as it rises.
            rises = np.nansum(np.sign(np.diff(values)))
            if len(values) == rows and ((is_usual and needed) or rises > (rows - 1) / 2):
                return name, values
        return "", None

    of_time, of_frames = find_clocks(recording.columns, recording.path)
    is_named = any(cells.key(recording.columns[x]) in names.FRAME for x in of_frames)
    counter, counts = read(of_frames, is_named)  # an index may hold the names of images
    numbered = counts is not None and not (np.abs(counts - counts.round()) > 1e-6).any()
    is_spare = bool(fps and numbered and is_named)
    name, times = read(of_time, not is_spare)
    is_index = times is not None and cells.key(counter) in names.ROW
    if counts is None or is_index or not numbered:  # numbers that are not whole are times
        return name or counter, counts if times is None else times, None
    if times is not None and is_spare and ((np.diff(counts) > 0) & ~(np.diff(times) > 0)).any():
        return counter, None, counts.round()  # the times have too few digits
    return name or counter, times, counts.round()


def _count_frames(elapsed: np.ndarray) -> tuple[np.ndarray, float]:
    """Times as counts of a frame, which are whole if the clock is even, and the frame rate."""
    steps = np.diff(elapsed)
    typical = np.median(steps)
    usual = steps[steps < 1.5 * typical].mean()
    # Rounded times can step by 0.003 and 0.004 in turn, so first see if no frame is left out.
    for counts in (np.ones(len(steps)), np.round(steps / usual), np.round(steps / typical)):
        ticks = np.concatenate(([0], np.cumsum(counts.clip(1))))
        rate = ticks[-1] / elapsed[-1]
        if (jitter := np.abs(elapsed * rate - ticks).max()) < _JITTER:
            # The roundest rate that the times allow, so that their last digit does not count.
            slack = rate * (2 * jitter / ticks[-1] + 1e-7)
            rounded = (round(float(rate), digits) for digits in range(16))
            return ticks, next(x for x in rounded if abs(x - rate) <= slack)
    return elapsed / typical, float(f"{1 / typical:.10g}")
