"""When in a motion's cycle each muscle is most active, as predicted and as measured."""

from dataclasses import dataclass
from typing import Annotated, TypedDict

import numpy as np
import scipy  # which loads `signal` only on use, and so saves `infer` a second
from msgspec import Meta

from flyleg_envs.activity.measured import known_mean, read_measured
from flyleg_envs.files import PathLike
from flyleg_envs.model.names import choose
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.library import Motion, load_clip
from flyleg_envs.tables.names import plain_name
from flyleg_envs.tables.series import Series
from flyleg_envs.values import declared

TOLERANCE = 0.1  # of a cycle
PHASES = np.arange(50) / 50
_LEAST_SEEN = 0.75  # of a cycle. With more of it in gaps, the peak may lie there.
_LEAST_STROKE = np.radians(5)
_TOP = 0.1  # of its span: how far below its maximum a peak reaches
_FLAT = 0.01  # a predicted activation that varies less over the cycle has no peak

Tolerance = Annotated[float, Meta(gt=0, lt=0.5, description="a share of a cycle between 0 and 0.5")]


class MuscleTiming(TypedDict):
    """Phases are shares of a cycle, and None where there is no peak."""

    predicted_phase: float | None
    measured_phase: float | None
    difference: float | None  # positive if the prediction is later
    agrees: bool


class TimingComparison(TypedDict):
    cycle_joint: str
    tolerance: float
    agreeing: int
    expected_by_chance: float
    muscles: dict[str, MuscleTiming]
    cycle_averages: dict[str, list[list[float]]]  # `predicted` and `measured`, (muscles, phases)
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Cycles:
    """Phase runs evenly from 0 to 1 between each two bounds, such as a joint's maxima."""

    joint: str
    bounds: np.ndarray  # s

    @classmethod
    def of(cls, clip: Clip, joint: str | None = None) -> "Cycles":
        """By default, of the joint that moves furthest."""
        names, spans = [plain_name(name) for name in clip.joints], np.ptp(clip.qpos, axis=0)
        index = names.index(choose(joint, names, "joint")[0]) if joint else int(spans.argmax())
        if len(peaks := find_strokes(clip.qpos[:, index])) < 2:
            raise ValueError(
                f"{names[index]} does not go through a whole cycle. Give a longer motion, or "
                "another joint to count cycles by."
            )
        return cls(names[index], clip.time[peaks])

    def average(self, time: np.ndarray, values: np.ndarray) -> np.ndarray:
        """(phases, columns): the mean over the cycles that `time` covers, but for gaps of NaN."""
        whole = (self.bounds[:-1] >= time[0] - 1e-9) & (self.bounds[1:] <= time[-1] + 1e-9)
        if not whole.any():
            raise ValueError("The activity covers no whole cycle of the motion. Give a longer one.")
        moments = self.moments[whole]
        return np.column_stack([known_mean(np.interp(moments, time, x)) for x in values.T])

    @property
    def moments(self) -> np.ndarray:
        """(cycles, phases), in s"""
        return self.bounds[:-1, None] + np.diff(self.bounds)[:, None] * PHASES


def find_strokes(angle: np.ndarray) -> np.ndarray:
    """The frames at which an angle (frames,) in rad has a maximum that starts a cycle."""
    # A long bout may change its posture, so a stroke is measured against the usual swing.
    swing = np.subtract(*np.percentile(angle, [90, 10]))
    return scipy.signal.find_peaks(angle, prominence=max(swing / 4, _LEAST_STROKE))[0]


def peak_phases(average: np.ndarray, flat: float = _FLAT) -> np.ndarray:
    """For each column, the middle of its highest stretch, or NaN if it is flat.

    A saturated muscle has a plateau, on which the very highest point is a matter of chance.
    """
    span = np.ptp(average, axis=0)
    top = np.maximum(average - (average.max(axis=0) - _TOP * span), 0.0)
    for column in top.T:  # keep only the heaviest stretch, which may run round the cycle's end
        stretch = np.cumsum(column == 0) % max(np.count_nonzero(column == 0), 1)
        column *= stretch == np.bincount(stretch, column).argmax()
    middle = np.angle(np.exp(2j * np.pi * PHASES) @ top) / (2 * np.pi)
    return np.where(span > flat, middle.round(9) % 1, np.nan)


def phase_shift(phase: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """From -0.5 to 0.5, positive if `phase` is later."""
    return (phase - reference + 0.5) % 1 - 0.5


@declared
def compare_timing(
    predicted: Series,
    motion: Motion,
    measured: PathLike,
    *,
    tolerance: Tolerance = TOLERANCE,
    delay: float = 0.0,
    cycle_joint: str | None = None,
) -> TimingComparison:
    """Whether each measured muscle peaks within `tolerance` of a cycle of its prediction."""
    clip = load_clip(motion)
    cycles, predicted = Cycles.of(clip, cycle_joint), _on_clock(predicted, clip.time)
    period = float(np.median(np.diff(cycles.bounds)))
    levels = read_measured(measured, predicted.columns, predicted.time, clip.time, delay, period)
    first, last = np.flatnonzero(np.isfinite(levels.values).any(axis=1))[[0, -1]]
    frames, own = slice(first, last + 1), [predicted.columns.index(x) for x in levels.columns]
    ours = cycles.average(predicted.time[frames], predicted.values[frames, own])
    theirs = cycles.average(levels.time[frames], levels.values[frames])
    hidden, notes = _may_hide_peak(theirs), [*predicted.notes, *levels.notes]
    for name, is_hidden, cycle in zip(levels.columns, hidden, theirs.T, strict=True):
        if not (known := np.isfinite(cycle)).all():
            so = ", where its peak may be, so it has none" if is_hidden else ""
            notes.append(f"Gaps hide {1 - known.mean():.0%} of the cycle of {name}{so}.")
            cycle[:] = np.interp(PHASES, PHASES[known], cycle[known], period=1) if any(known) else 0
    peaks = peak_phases(ours), np.where(hidden, np.nan, peak_phases(theirs, 1e-12))
    muscles: dict[str, MuscleTiming] = {
        predicted.columns[index]: {
            "predicted_phase": finite(peaks[0][k]),
            "measured_phase": finite(peaks[1][k]),
            "difference": finite(shift),
            "agrees": bool(abs(shift) <= tolerance),
        }
        for k, (index, shift) in enumerate(zip(own, phase_shift(*peaks), strict=True))
    }
    return {
        "cycle_joint": cycles.joint,
        "tolerance": tolerance,
        "agreeing": sum(x["agrees"] for x in muscles.values()),
        "expected_by_chance": 2 * tolerance * len(muscles),
        "muscles": muscles,
        "cycle_averages": {"predicted": ours.T.tolist(), "measured": theirs.T.tolist()},
        "notes": notes,
    }


def _may_hide_peak(average: np.ndarray) -> np.ndarray:
    """For each column, whether its gaps are long, or border on its highest stretch."""
    gaps, high, low = np.isnan(average), np.fmax.reduce(average), np.fmin.reduce(average)
    beside = np.roll(gaps, 1, axis=0) | np.roll(gaps, -1, axis=0)
    is_top = average >= high - _TOP * (high - low)
    return (gaps.mean(axis=0) > 1 - _LEAST_SEEN) | (beside & is_top).any(axis=0)


def _on_clock(predicted: Series, time: np.ndarray) -> Series:
    """`flyleg infer` counts time from the motion's first frame, which need not be at 0."""
    own, slack = predicted.time, 1.5 * max(np.diff(x).max() for x in (predicted.time, time))
    if np.abs(own[[0, -1]] + time[0] - time[[0, -1]]).max() <= slack and own[0] != time[0]:
        return Series(own + time[0], predicted.columns, predicted.values, notes=predicted.notes)
    if own[0] < time[0] - slack or own[-1] > time[-1] + slack:
        raise ValueError(
            f"The prediction runs from {own[0]:g} to {own[-1]:g} s, and the motion from "
            f"{time[0]:g} to {time[-1]:g} s. Give the motion that it was predicted from."
        )
    return predicted


def finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
