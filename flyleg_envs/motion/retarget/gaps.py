"""Fill the gaps that can be filled, and split a recording into bouts at the others."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import binary_fill_holes, binary_opening

from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.motion.clip import LONGEST_GAP
from flyleg_envs.motion.retarget.leg_fit import Linkage
from flyleg_envs.motion.retarget.options import Span
from flyleg_envs.motion.retarget.smoothing import choose_cutoff, smooth
from flyleg_envs.motion.retarget.timeline import Rows
from flyleg_envs.motion.steps import runs

_GUESS = 0.03  # mm or rad: a filled gap that may be further off is a guess
_CLAW_GUESS = 0.2  # rad, likewise for a tarsus, which is tracked far worse
_BRIEF = 0.015  # s. A longer gap is a guess too, if there are too few frames around it to tell.
_BRIEF_CLAW = 0.02  # s. Its gap is filled if no longer, since noise would pass for an error.
_AROUND = 0.3  # s, on each side of a gap, in which the leg is taken to move as it does there
_SHORTEST_BOUT = 0.1  # s, about one step or stroke
_CONTEXT = 20  # frames on each side of a bout, which shape the spline inside it


@dataclass(frozen=True)
class Measured:
    """The legs' segments or the joints' angles in each row, with NaN in place of outliers."""

    rows: Rows
    limb: Limb  # whose angles they are, or are to become
    values: np.ndarray  # (rows, tracks, width), in mm on the model's scale or in rad
    labels: list[str]
    outliers: np.ndarray  # (rows,): whether anything was taken out
    jumps: np.ndarray  # (rows,): whether something leaps after it, and stays there
    repeats: np.ndarray  # (rows,): whether the pose stands still for it, in mid-motion
    # Neither of these two can make a gap. Each is (rows, tracks, width), and NaN where unknown.
    claws: np.ndarray  # each leg's tarsus, as a unit vector or an angle
    path: np.ndarray | None  # the thorax's position in mm, then its three axes
    facts: dict[str, Any]  # for the report
    warnings: list[str]
    legs: dict[str, Linkage] = field(default_factory=dict)  # what is fitted to the segments
    lever: float = 1.0  # what a fault of `values` is multiplied by, before it is judged


class Gap(NamedTuple):
    """What one track lacks between two rows that it has."""

    before: int
    after: int
    track: int


class Stretch:
    """The rows between two long gaps, on an even clock of frames, with the other gaps filled."""

    def __init__(self, measured: Measured, rows: slice) -> None:
        values, time, fps = measured.values[rows], measured.rows.time[rows], measured.rows.fps
        ticks = (time - time[0]) * fps
        self.first = rows.start
        self.even = even = _evenly(values, ticks)  # (frames, tracks, width), NaN where missing
        self.nearest = ticks.round().astype(int).clip(max=len(even) - 1)  # each row's frame
        if (cutoff := measured.rows.options.lowpass) is None:
            cutoff = choose_cutoff(even, fps)
            if fps > 1.001 / CONTROL_DT:  # what is too fast for the clip would come back as noise
                cutoff = min(cutoff or np.inf, 0.5 / CONTROL_DT)
        self.cutoff = cutoff
        self.smoothed = smooth(even, fps, cutoff)
        self.claws = Beside(_evenly(measured.claws[rows], ticks), fps, cutoff)
        path = measured.path
        self.path = None if path is None else Beside(_evenly(path[rows], ticks), fps, cutoff)
        self.guesses: list[Gap] = []
        for track, missing in enumerate(np.isnan(even[..., 0]).T):
            own = np.flatnonzero(np.isfinite(values[:, track, 0]))
            holes = runs(missing)
            for hole, row in zip(holes, ticks[own].searchsorted(holes[:, 0]), strict=True):
                error = measured.lever * _filling_error(self.smoothed[:, track], missing, hole, fps)
                if error > _GUESS or (np.isnan(error) and np.ptp(hole) > _BRIEF * fps):
                    before, after = rows.start + own[[row - 1, row]]
                    self.guesses.append(Gap(before, after, track))


class Beside:
    """Tracks that are filled and filtered with a stretch, and never split it."""

    def __init__(self, even: np.ndarray, fps: float, cutoff: float) -> None:
        missing, frames = np.isnan(even[..., 0]), np.arange(len(even))
        self.even = even
        self.lost = np.ones_like(missing)  # (frames, tracks): in a gap that cannot be filled
        bridged = np.zeros_like(even)
        shortest = int(LONGEST_GAP * fps) + 2  # frames lost, so that `Clip.unrecorded` sees them
        for track in np.flatnonzero(~missing.all(axis=0)):
            own, values = missing[:, track], even[:, track]
            self.lost[:, track] = too_long(own, fps)
            # In a long gap or at an end the smoother would swing wide, so it gets a straight line.
            line = np.column_stack([np.interp(frames, frames[~own], x) for x in values[~own].T])
            line[own & ~self.lost[:, track] & binary_fill_holes(~own)] = np.nan
            bridged[:, track] = line
            for start, end in runs(np.isnan(line[:, 0])):
                is_brief = end - start <= _BRIEF_CLAW * fps + 1e-3
                if not is_brief and _filling_error(values, own, (start, end), fps) > _CLAW_GUESS:
                    self.lost[start : start + shortest, track] = True
        self.smoothed = smooth(bridged, fps, cutoff)


class Bout:
    """The rows of a stretch that become one clip, and what the report is to say of them."""

    def __init__(self, measured: Measured, stretch: Stretch, rows: np.ndarray) -> None:
        self.measured = measured
        self.stretch = stretch
        self.rows = slice(rows[0], rows[-1] + 1)
        self.span = int(measured.rows.frames[rows[0]]), int(measured.rows.frames[rows[-1]]) + 1
        self.duration = np.ptp(measured.rows.time[self.rows])
        self.places = stretch.nearest[rows[0] - stretch.first : rows[-1] + 1 - stretch.first]
        start, end = self.places[0], self.places[-1] + 1
        self.frames = np.arange(start, end)
        self.wide = np.arange(max(start - _CONTEXT, 0), min(end + _CONTEXT, len(stretch.even)))
        self.inner = self.frames - self.wide[0]  # where the frames lie in the wide ones
        self.facts = dict(measured.facts)
        self.warnings: list[str] = []

    def numbers_of(self, marked: np.ndarray) -> np.ndarray:
        """The places in the file of the rows that are nearest to the `marked` frames."""
        return self.measured.rows.frames[self.rows][marked[self.places - self.places[0]]]


class Gaps:
    """A recording's gaps. Without a `max_gap`, one whose filling is a guess stays open."""

    def __init__(self, measured: Measured) -> None:
        max_gap = measured.rows.options.max_gap
        self.measured = measured
        self._seen = np.isfinite(measured.values).all(axis=2)
        self._full = np.flatnonzero(self._seen.all(axis=1))
        self._long: list[Gap] = []
        longest = (LONGEST_GAP if max_gap is None else max_gap) + 1.001 / measured.rows.fps
        for track, own in enumerate(map(np.flatnonzero, self._seen.T)):
            long = np.flatnonzero(np.diff(measured.rows.time[own]) > longest)
            self._long += [Gap(own[i], own[i + 1], track) for i in long]
        self._open = list(self._long)
        self._pieces: list[tuple[Stretch, np.ndarray]] = []
        for full in _split(self._full, self._long):
            stretch = Stretch(measured, slice(full[0], full[-1] + 1))
            guesses = stretch.guesses if max_gap is None else []
            self._pieces += [(stretch, piece) for piece in _split(full, guesses)]
            self._open += guesses

    def bouts(self, frames: Span | None, split: bool) -> list[Bout]:
        """Among these frames of the file. Unless it may `split` them, an open gap is refused."""
        rows, labels = self.measured.rows, self.measured.labels
        asked = rows.within(frames)
        full = self._full[asked[self._full]]
        if len(full) < 2:
            raise ValueError(
                f"{rows.where(int(asked.argmax()))} and later: fewer than two frames have all of "
                f"{', '.join(labels)}. {labels[self._seen[asked].sum(axis=0).argmin()]} is missing "
                "most. Choose other --frames, or another --map or --min-score."
            )
        cuts = [(stretch, own[asked[own]]) for stretch, own in self._pieces]
        bouts = [Bout(self.measured, stretch, own) for stretch, own in cuts if len(own) > 1]
        if gaps := inside(self._open, slice(full[0], full[-1] + 1)):
            bouts = [bout for bout in bouts if bout.duration >= _SHORTEST_BOUT - 1e-9]
            if not (split and bouts):
                raise ValueError(self._refusal(min(gaps), bouts))
            share = sum(bout.duration for bout in bouts) / np.ptp(rows.time[asked])
            for bout in bouts:
                bout.warnings.append(
                    "Gaps that are too long to fill split the recording. Bouts of "
                    f"{_SHORTEST_BOUT:g} s or more are kept: {len(bouts)}, with {share:.0%} of its "
                    "time."
                )
        return bouts

    def _refusal(self, gap: Gap, bouts: list[Bout]) -> str:
        rows, outliers = self.measured.rows, self.measured.outliers
        fault = "wrongly tracked" if outliers[gap.before + 1 : gap.after].any() else "missing"
        seconds = rows.time[gap.after] - rows.time[gap.before] - 1 / rows.fps
        sides = " or ".join("--frames {}:{}".format(*bout.span) for bout in bouts[:2])
        remedy = (
            f"Import one side with {sides}. `flyleg import` and `import_bouts` make a clip of each."
            if bouts
            else f"No bout of {_SHORTEST_BOUT:g} s is left between the gaps."
        )
        return (
            f"{rows.where(gap.before)}: after this, {self.measured.labels[gap.track]} is {fault} "
            f"for {seconds:.3g} s, which is too long to fill"
            f"{'' if gap in self._long else ' for a leg this fast'}. {remedy} To fill it with a "
            f"guess, pass --max-gap {seconds:.3g} or more."
        )


def inside(gaps: list[Gap], rows: slice) -> list[Gap]:
    return [gap for gap in gaps if gap.before >= rows.start and gap.after < rows.stop]


def _split(full: np.ndarray, gaps: list[Gap]) -> list[np.ndarray]:
    """The `full` rows of each stretch between gaps that has two or more."""
    parts = np.split(full, np.unique(np.searchsorted(full, [gap.after for gap in gaps])))
    return [part for part in parts if len(part) > 1]


def too_long(missing: np.ndarray, fps: float) -> np.ndarray:
    """Those of the `missing` frames that are in a gap that is too long to fill."""
    return binary_opening(missing, np.ones(int(LONGEST_GAP * fps + 1e-3) + 1))


def _evenly(values: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    """Lay rows on whole ticks."""
    is_even = np.allclose(ticks, ticks.round(), rtol=0, atol=1e-3)
    laid = np.full((int(ticks[-1] + 1e-3) + 1, *values.shape[1:]), np.nan)
    for track, seen in enumerate(np.isfinite(values).all(axis=2).T):
        own = ticks[seen]
        if is_even:
            laid[own.round().astype(int), track] = values[seen, track]
        elif len(own) > 1:
            clock = np.arange(len(laid))
            after = np.searchsorted(own, clock).clip(1, len(own) - 1)
            nearest = np.minimum(clock - own[after - 1], own[after] - clock)
            near = (nearest < 1) | (clock == clock[-1])
            laid[near, track] = CubicSpline(own, values[seen, track])(clock[near])
    return laid


def _filling_error(track: np.ndarray, missing: np.ndarray, gap: Span, fps: float) -> float:
    """How far off the middle of a gap this long would be in the measured frames around it."""
    # The smoother bridges a gap with the polynomial through three frames on each side, or fewer.
    start, end = gap
    reach = round(_AROUND * fps)
    first, middle = max(start - reach, 0), (start + end) // 2
    seen = first + np.flatnonzero(~missing[first : end + reach])
    known = np.concatenate((seen[seen < start][-3:], seen[seen >= end][:3])) - middle
    if len(known) < 2:
        return np.nan
    weights = np.linalg.inv(np.vander(known / np.ptp(known)))[-1]
    places = np.arange(start - reach + known[0], end + reach + known[-1])[:, None]
    needed = places + np.append(known, 0)
    needed = needed[((needed >= 0) & (needed < len(track))).all(axis=1)]
    needed = needed[~missing[needed].any(axis=1)]
    if not len(needed):
        return np.nan
    errors = np.linalg.norm(weights @ track[needed[:, :-1]] - track[needed[:, -1]], axis=1)
    error = float(np.quantile(errors, 0.9))
    return error if len(known) == 6 or error > _GUESS else np.nan  # near an end it may be worse
