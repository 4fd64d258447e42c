"""Cut bouts into steps or strokes, average them by fly and across flies, and compare groups."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy  # which loads `stats` only on use, and so saves `infer` a second

from flyleg_envs.activity.estimate import Estimate
from flyleg_envs.activity.gathering import check_spelling, gather
from flyleg_envs.activity.timing import PHASES, Cycles, find_strokes, peak_phases
from flyleg_envs.activity.verdicts import FEWEST, Band, Verdict, verdicts
from flyleg_envs.files import (
    FIGURE_FORMATS,
    PathLike,
    output_folder,
    remove_stale,
    together,
    writable_files,
    write_csv,
)
from flyleg_envs.files.provenance import digest
from flyleg_envs.motion.stance import LEAST_LIFT
from flyleg_envs.values import one_of

STEPS = "stance"
_WALKING = 0.25, 0.95  # the share of its time that a walking leg may be in stance
_ODD = 2.0  # a cycle this many times longer or shorter than its group's median is left out


@dataclass(frozen=True, eq=False)
class Group:
    """One behaviour or condition, averaged at 50 even phases of its cycle, from 0 to 0.98.

    Attributes:
        by: What starts a cycle: "stance", or a maximum of this joint's angle.
        flies: Their names, in the order of each array's first axis.
        cycles: (flies,), how many each has.
        seconds: The median length of a cycle.
        activations: (flies, 1 + repeats, phases, muscles), from 0 to 1.
        stance: (flies, phases), the share of cycles in stance.
        bouts: Their reports.
    """

    by: str
    flies: tuple[str, ...]
    cycles: np.ndarray
    seconds: float
    activations: np.ndarray
    stance: np.ndarray
    bouts: tuple[dict[str, Any], ...]

    @property
    def band(self) -> Band:
        """Of the mean across flies. A repeat is one leg throughout, so its errors do not cancel."""
        return Band.of(self.activations.mean(axis=0))

    @property
    def unrecorded(self) -> set[str]:
        """The joints that any of its bouts did not record, and their muscles."""
        return {name for bout in self.bouts for name in bout.get("unrecorded", ())}

    def verdicts(self, muscles: Sequence[str]) -> dict[str, Verdict]:
        """Of the mean across flies."""
        return verdicts(self.activations.mean(axis=0), muscles, self.unrecorded)

    @property
    def by_fly(self) -> np.ndarray:
        """Each fly's median, (flies, phases, muscles)."""
        return np.median(self.activations, axis=1)


@dataclass(frozen=True, eq=False)
class CycleAverages:
    """Predicted activity over a step or a stroke, for each fly and each group.

    In its rows, `low` and `high` are the model's band, and None if there are no repeats.

    Attributes:
        model: The model's name.
        muscles: Their names, in the order of the arrays' last axis.
        groups: By name. Each has `activations` (flies, 1 + repeats, phases, muscles) from 0 to 1
            at 50 phases, their `band` across flies, `flies`, and a cycle's length in `seconds`.
        notes: What was left out or assumed.
        paired: Whether a fly's name in two groups is one animal.
    """

    model: str
    muscles: tuple[str, ...]
    groups: dict[str, Group]
    notes: list[str]
    paired: bool = False

    @property
    def repeats(self) -> int:
        """How many there are besides the unvaried leg."""
        return int(next(iter(self.groups.values())).activations.shape[1]) - 1

    def traces(self) -> Iterator[dict[str, Any]]:
        """A row for each group, fly, muscle and phase. The mean across flies has no `fly`."""
        for name, group in self.groups.items():
            own = zip(group.flies, group.cycles, group.stance, group.activations, strict=True)
            whole = "", group.cycles.sum(), group.stance.mean(0), group.activations.mean(0)
            for fly, cycles, stance, activations in (whole, *own):
                band = Band.of(activations)
                for muscle, phase in product(self._known(group), range(len(PHASES))):
                    median, low, high = (round(float(x[phase, muscle]), 6) for x in band)
                    yield {
                        "group": name,
                        "level": "fly" if fly else "across flies",
                        "fly": fly,
                        "muscle": self.muscles[muscle],
                        "phase": float(PHASES[phase]),
                        "activation": median,
                        "low": low if self.repeats else None,
                        "high": high if self.repeats else None,
                        "stance": round(float(stance[phase]), 4),
                        "cycles": int(cycles),
                    }

    def summary(self) -> Iterator[dict[str, Any]]:
        """A row for each group and muscle, with its verdict and its peak's phase."""
        for name, group in self.groups.items():
            judged = group.verdicts(self.muscles).items()
            for (muscle, verdict), peak in zip(judged, peak_phases(group.band.median), strict=True):
                phase = round(float(peak), 3) if verdict["peak"] and np.isfinite(peak) else None
                yield {"group": name, "muscle": muscle, **verdict, "peak_phase": phase}

    def differences(self) -> Iterator[dict[str, Any]]:
        """A row for each pair of groups and each muscle: the second's mean less the first's.

        `difference`, `low` and `high` are the median and the band of that over the repeats.
        `flies_difference` is its mean over the `flies` that the `test` takes, with a 95% interval.
        """
        for (first, a), (second, b) in combinations(self.groups.items(), 2):
            band = Band.of(b.activations.mean(axis=(0, 2)) - a.activations.mean(axis=(0, 2)))
            both = _in_both(a, b, self.paired)
            for index in self._known(a, b):
                yield {
                    "first": first,
                    "second": second,
                    "muscle": self.muscles[index],
                    "difference": float(band.median[index]),
                    "low": float(band.low[index]) if self.repeats else None,
                    "high": float(band.high[index]) if self.repeats else None,
                    **_across_flies(a, b, both, index)._asdict(),
                }

    def save(self, folder: PathLike) -> list[Path]:
        """Write `cycles.csv`, `muscles.csv` and any `differences.csv`, and give their paths.

        The differences and figures of other averages that were saved there are removed.
        """
        tables = {"cycles": self.traces, "muscles": self.summary, "differences": self.differences}
        rows = {name: own for name, make in tables.items() if (own := list(make()))}
        with output_folder(folder) as out:
            files = writable_files(out, **{name: f"{name}.csv" for name in rows})
            before = files["cycles"].is_file() and digest(files["cycles"])
            with together():
                written = [write_csv(files[name], own) for name, own in rows.items()]
            if "differences" not in rows:
                remove_stale(out / "differences.csv")
            if digest(files["cycles"]) != before:
                for suffix in FIGURE_FORMATS:
                    remove_stale(out / f"cycles.{suffix}")
        return written

    def _known(self, *groups: Group) -> list[int]:
        unrecorded = {name for group in groups for name in group.unrecorded}
        return [index for index, name in enumerate(self.muscles) if name not in unrecorded]


def average_cycles(
    results: Sequence[PathLike | Estimate] | PathLike,
    *,
    by: str | None = None,
    paired: bool = False,
) -> CycleAverages:
    """Average the cycles of each fly, whichever leg made them, and then the flies of each group.

    Args:
        results: Estimates, or folders that `flyleg infer` or `estimate_bouts` wrote.
        by: What starts a cycle: "stance" for the claw's touchdown, or a joint's name for a maximum
            of its angle. By default it is stance in a group that walks, and in all the others
            the one joint that moves furthest in them.
        paired: Whether a fly's name in two groups is one animal. By default it is so only where
            the two have a recording in common, since flies are often numbered within each group.

    Returns:
        Each group's activations (flies, 1 + repeats, phases, muscles), and tables made from them.
    """
    estimates, notes = gather([results] if isinstance(results, str | os.PathLike) else results)
    first, named = estimates[0], defaultdict(list)
    for estimate in estimates:
        named[estimate.report["group"]].append(estimate)
    for own in [estimates] if paired else named.values():
        check_spelling("fly", [x.report["fly"] for x in own])
    if by is not None:
        one_of("start of a cycle", by, (STEPS, *first.joints))
    repeats = min(len(x.activations) for x in estimates)
    if repeats < max(len(x.activations) for x in estimates):
        notes.append(f"One bout has only {repeats - 1} repeats, so no more are used of any.")
    if repeats <= FEWEST:
        notes.append(f"A verdict needs {FEWEST} repeats, and with fewer any band is too narrow.")
    starts = dict.fromkeys(named, by) if by else _usual_starts(named)
    found = {name: _group(name, own, starts[name], repeats, notes) for name, own in named.items()}
    if not (groups := {name: group for name, group in found.items() if group}):
        raise ValueError("No bout has a whole cycle. Give longer bouts, or another --by.")
    shared = {(x, y): _in_both(groups[x], groups[y], paired) for x, y in combinations(groups, 2)}
    if paired and not any(shared.values()):
        raise ValueError("No fly has cycles in two groups. Leave out --paired, or name the flies.")
    for (name, other), both in shared.items():
        if both:
            notes.append(f"The same animals in {name} and {other}: {', '.join(both)}.")
    if doubted := sum(bool(x.report["warnings"]) for x in estimates):
        notes.append(f"{doubted} of {len(estimates)} bouts have warnings in their report.json.")
    return CycleAverages(first.report["model"], first.muscles, groups, notes, paired)


def _group(
    name: str, estimates: list[Estimate], by: str, repeats: int, notes: list[str]
) -> Group | None:
    found = [_cycles(x, by) for x in estimates]
    if not len(lengths := np.concatenate([np.diff(x.bounds) for x in found])):
        notes.append(f"The group {name} has no whole cycle by {by}, and is left out.")
        return None
    seconds, used = float(np.median(lengths)), []
    levels, standing = defaultdict(list), defaultdict(list)  # for each fly, those of each bout
    for estimate, cycles in zip(estimates, found, strict=True):
        usual = abs(np.log(np.diff(cycles.bounds) / seconds)) < np.log(_ODD)
        if not usual.any():
            notes.append(f"No whole cycle by {by}, so left out: {estimate.title}.")
            continue
        frames = np.interp(cycles.moments[usual], estimate.time, np.arange(len(estimate.time)))
        levels[estimate.report["fly"]].append(_sampled(estimate, frames, repeats))
        standing[estimate.report["fly"]].append(estimate.stance[frames.astype(int)])
        used.append(estimate.report)
    own = [np.concatenate(x) for x in levels.values()]
    counts = np.array([len(cycles) for cycles in own])
    if odd := len(lengths) - counts.sum():
        notes.append(f"Cycles of {name} left out, as over twice or under half the usual: {odd}.")
    if clawless := sum(bool(x.get("unrecorded")) for x in used):
        notes.append(f"Bouts of {name} with no claw, so that no tarsus muscle counts: {clawless}.")
    activations = np.array([cycles.mean(axis=0) for cycles in own])
    stance = np.array([np.concatenate(x).mean(axis=0) for x in standing.values()])
    return Group(by, tuple(levels), counts, seconds, activations, stance, tuple(used))


def _usual_starts(groups: dict[str, list[Estimate]]) -> dict[str, str]:
    """The groups that do not walk share one joint, so that their phases can be compared."""
    others = {name: own for name, own in groups.items() if not _walks(own)}
    starts = dict.fromkeys(groups, STEPS)
    if bouts := [bout for own in others.values() for bout in own]:
        spread = np.sum([len(x.time) * x.recorded.var(axis=0) for x in bouts], axis=0)
        spread[np.isin(bouts[0].joints, [name for x in bouts for name in x.unrecorded])] = 0
        starts |= dict.fromkeys(others, bouts[0].joints[spread.argmax()])
    return starts


def _walks(estimates: list[Estimate]) -> bool:
    standing = np.concatenate([x.stance for x in estimates]).mean()
    heights = [h for x in estimates if (h := x.report.get("step_height_mm")) is not None]
    is_lifted = not heights or np.median(heights) > LEAST_LIFT  # and not moved to and fro
    return bool(is_lifted and _WALKING[0] < standing < _WALKING[1])


def _cycles(estimate: Estimate, by: str) -> Cycles:
    if by == STEPS:
        return Cycles(by, estimate.time[1:][estimate.stance[1:] & ~estimate.stance[:-1]])
    return Cycles(by, estimate.time[find_strokes(estimate.recorded[:, estimate.joints.index(by)])])


def _sampled(estimate: Estimate, frames: np.ndarray, repeats: int) -> np.ndarray:
    """The activations (cycles, repeats, phases, muscles) at `frames`, which need not be whole."""
    before = frames.astype(int).clip(max=len(estimate.time) - 2)
    levels, share = estimate.activations[:repeats], (frames - before)[..., None]
    mixed = (1 - share) * levels[:, before] + share * levels[:, before + 1]
    return mixed.swapaxes(0, 1)


class _Test(NamedTuple):
    flies_difference: float | None = None
    flies_low: float | None = None
    flies_high: float | None = None
    flies: int | None = None
    test: str = "too few flies"


def _in_both(a: Group, b: Group, paired: bool) -> list[str]:
    """The flies that are known to be in both groups."""
    first, second = ({(x["fly"], x["recording_id"]) for x in group.bouts} for group in (a, b))
    known = b.flies if paired else {fly for fly, _ in first & second}
    return [fly for fly in a.flies if fly in known]


def _across_flies(a: Group, b: Group, both: list[str], muscle: int) -> _Test:
    """The difference with its 95% interval, from how much the flies differ."""
    first, second = (
        dict(zip(x.flies, x.by_fly[..., muscle].mean(axis=1), strict=True)) for x in (a, b)
    )
    if len(both) >= 2:
        before, after = ([means[fly] for fly in both] for means in (first, second))
        name, flies, test = "paired t", len(both), scipy.stats.ttest_rel(after, before)
    else:  # a lone fly in both groups is left out, as Welch's test needs independent ones
        before, after = (
            [x for fly, x in means.items() if fly not in both] for means in (first, second)
        )
        if min(len(before), len(after)) < 2:
            return _Test()
        name, flies = "Welch", len(before) + len(after)
        test = scipy.stats.ttest_ind(after, before, equal_var=False)
    low, high = (float(x) if np.isfinite(x) else None for x in test.confidence_interval())
    return _Test(float(np.mean(after) - np.mean(before)), low, high, flies, name)
