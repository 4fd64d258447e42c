"""Fill the gaps that can be filled, and split a recording into bouts at the others."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import binary_fill_holes, binary_opening

from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.motion.clip import LONGEST_GAP
from flyleg_envs.motion.retarget.outliers import runs
from flyleg_envs.motion.retarget.smoothing import choose_cutoff, smooth
from flyleg_envs.motion.retarget.timeline import Measured, Span

_GUESS = 0.03  # mm or rad: a filled gap that may be further off is a guess
_CLAW_GUESS = 0.2  # rad, likewise for a tarsus, which is tracked far worse
_BRIEF = 0.015  # s. A longer gap is a guess too, if there are too few frames around it to tell.
_BRIEF_CLAW = 0.02  # s. Its gap is filled if no longer, since noise would pass for an error.
_AROUND = 0.3  # s, on each side of a gap, in which the leg is taken to move as it does there
_SHORTEST_BOUT = 0.1  # s, about one step or stroke


class Gap(NamedTuple):
    """A stretch of one track between two rows that it has."""

    before: int
    after: int
    track: int


class Beside(NamedTuple):
    """Tracks that are filled and filtered with a stretch, and never split it."""

    even: np.ndarray
    smoothed: np.ndarray
    lost: np.ndarray  # (frames, tracks): whether it is in a gap that cannot be filled


@dataclass(frozen=True)
class Filled:
    """Some `rows` of a stretch between long gaps, and that whole stretch on an even clock."""

    measured: Measured
    rows: slice
    nearest: np.ndarray  # for each row of the stretch, the frame that is nearest
    first: int  # the stretch's first row
    even: np.ndarray  # (frames, tracks, width), NaN where missing
    smoothed: np.ndarray  # the same, filled and filtered
    cutoff: float
    guesses: list[Gap]  # in the stretch
    claws: Beside
    path: Beside | None

    @property
    def places(self) -> np.ndarray:
        return self.nearest[self.rows.start - self.first : self.rows.stop - self.first]

    @property
    def frames(self) -> np.ndarray:
        return np.arange(self.places[0], self.places[-1] + 1)

    @property
    def span(self) -> Span:
        first, last = self.measured.rows.frames[self.rows][[0, -1]].tolist()
        return first, last + 1


class Gaps:
    """A recording's gaps. Without a `max_gap` in s, one whose filling is a guess stays open."""

    def __init__(self, measured: Measured, max_gap: float | None, lowpass: float | None) -> None:
        self.measured = measured
        self._seen = np.isfinite(measured.values).all(axis=2)
        self._full = np.flatnonzero(self._seen.all(axis=1))
        self._long: list[Gap] = []
        longest = (LONGEST_GAP if max_gap is None else max_gap) + 1.001 / measured.rows.fps
        for track, own in enumerate(map(np.flatnonzero, self._seen.T)):
            long = np.flatnonzero(np.diff(measured.rows.time[own]) > longest)
            self._long += [Gap(own[i], own[i + 1], track) for i in long]
        self._open = list(self._long)
        self._pieces: list[tuple[Filled, np.ndarray]] = []
        for stretch in _split(self._full, self._long):
            filled = _fill(measured, slice(stretch[0], stretch[-1] + 1), lowpass)
            guesses = filled.guesses if max_gap is None else []
            self._pieces += [(filled, piece) for piece in _split(stretch, guesses)]
            self._open += guesses

    def bouts(self, frames: Span | None, split: bool) -> tuple[list[Filled], list[str]]:
        """The bouts among these frames of the file, and a note if gaps split them."""
        rows, labels = self.measured.rows, self.measured.labels
        asked = rows.within(frames)
        full = self._full[asked[self._full]]
        if len(full) < 2:
            raise ValueError(
                f"{rows.where(int(asked.argmax()))} and later: fewer than two frames have all of "
                f"{', '.join(labels)}. {labels[self._seen[asked].sum(axis=0).argmin()]} is missing "
                "most. Choose other --frames, or another --map or --min-score."
            )
        cuts = [(filled, own[asked[own]]) for filled, own in self._pieces]
        pieces = [replace(x, rows=slice(own[0], own[-1] + 1)) for x, own in cuts if len(own) > 1]
        if not (gaps := inside(self._open, slice(full[0], full[-1] + 1))):
            return pieces, []
        bouts = [x for x in pieces if np.ptp(rows.time[x.rows]) >= _SHORTEST_BOUT - 1e-9]
        if not (split and bouts):
            raise ValueError(self._refusal(min(gaps), bouts))
        share = sum(np.ptp(rows.time[x.rows]) for x in bouts) / np.ptp(rows.time[asked])
        return bouts, [
            f"Gaps that are too long to fill split the recording. Bouts of {_SHORTEST_BOUT:g} s or "
            f"more are kept: {len(bouts)}, with {share:.0%} of its time."
        ]

    def _refusal(self, gap: Gap, bouts: list[Filled]) -> str:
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


def _fill(measured: Measured, stretch: slice, cutoff: float | None) -> Filled:
    values, time, fps = measured.values[stretch], measured.rows.time[stretch], measured.rows.fps
    ticks = (time - time[0]) * fps
    even = _evenly(values, ticks)
    if cutoff is None:
        cutoff = choose_cutoff(even, fps)
        if fps > 1.001 / CONTROL_DT:  # what is too fast for the clip would come back as noise
            cutoff = min(cutoff or np.inf, 0.5 / CONTROL_DT)
    smoothed, guesses = smooth(even, fps, cutoff), []
    for track, missing in enumerate(np.isnan(even[..., 0]).T):
        own = np.flatnonzero(np.isfinite(values[:, track, 0]))
        holes = runs(missing)
        for (start, end), row in zip(holes, np.searchsorted(ticks[own], holes[:, 0]), strict=True):
            error = _filling_error(smoothed[:, track], missing, start, end, round(_AROUND * fps))
            error *= measured.lever
            if error > _GUESS or (np.isnan(error) and end - start > _BRIEF * fps):
                guesses.append(Gap(stretch.start + own[row - 1], stretch.start + own[row], track))
    places = ticks.round().astype(int).clip(max=len(even) - 1)

    claws = _beside(_evenly(measured.claws[stretch], ticks), fps, cutoff)
    path = None
    if measured.path is not None:
        path = _beside(_evenly(measured.path[stretch], ticks), fps, cutoff)
    return Filled(
        measured, stretch, places, stretch.start, even, smoothed, cutoff, guesses, claws, path
    )


def too_long(missing: np.ndarray, fps: float) -> np.ndarray:
    """Those of the `missing` frames that are in a gap that is too long to fill."""
    return binary_opening(missing, np.ones(int(LONGEST_GAP * fps + 1e-3) + 1))


def _beside(even: np.ndarray, fps: float, cutoff: float) -> Beside:
    missing, frames = np.isnan(even[..., 0]), np.arange(len(even))
    bridged, lost = np.zeros_like(even), np.ones_like(missing)
    reach, shortest = round(_AROUND * fps), int(LONGEST_GAP * fps) + 2
    for track in np.flatnonzero(~missing.all(axis=0)):
        own, values = missing[:, track], even[:, track]
        lost[:, track] = too_long(own, fps)
        # In a long gap or at an end the smoother would swing wide, so it is given a straight line.
        line = np.column_stack([np.interp(frames, frames[~own], x) for x in values[~own].T])
        line[own & ~lost[:, track] & binary_fill_holes(~own)] = np.nan
        bridged[:, track] = line
        for start, end in runs(np.isnan(line[:, 0])):
            is_brief = end - start <= _BRIEF_CLAW * fps + 1e-3
            if not is_brief and _filling_error(values, own, start, end, reach) > _CLAW_GUESS:
                lost[start : start + shortest, track] = True  # so that `Clip.unrecorded` sees it
    return Beside(even, smooth(bridged, fps, cutoff), lost)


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


def _filling_error(
    track: np.ndarray, missing: np.ndarray, start: int, end: int, reach: int
) -> float:
    """How far off the middle of a gap this long would be in the measured frames around it."""
    # The smoother bridges a gap with the polynomial through three frames on each side, or fewer.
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
