"""Cut bouts into steps or strokes, average them by fly and across flies, and compare groups."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy  # which loads `stats` only on use, and so saves `infer` a second

from flyleg_envs.activity.estimate import Estimate
from flyleg_envs.activity.firing import Neuron, bout_rates
from flyleg_envs.activity.gathering import check_spelling, gather, split_legs
from flyleg_envs.activity.timing import PHASES, Cycles, find_strokes, peak_phases
from flyleg_envs.activity.verdicts import AGREEMENT, FEWEST, OVER_CYCLES, Band, Verdict, verdicts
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
from flyleg_envs.values import one_of

STEPS = "stance"
_WALKING = 0.25, 0.95  # the share of its time that a walking leg may be in stance
_ODD = 2.0  # a cycle this many times longer or shorter than its group's median is left out
_FIGURES = "cycles", "neurons", "cycles_[lr][fmh]", "neurons_[lr][fmh]"
_Row = dict[str, Any]
_Bouts = dict[Estimate, np.ndarray]  # of one leg, each with its rates (frames, neurons)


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
        rates: (flies, phases, neurons), in Hz. They are NaN where the muscle is unrecorded.
        name: The group's own.
        leg: Of six, such as "lf". It is "" in a model of one leg.
    """

    by: str
    flies: tuple[str, ...]
    cycles: np.ndarray
    seconds: float
    activations: np.ndarray
    stance: np.ndarray
    bouts: tuple[dict[str, Any], ...]
    rates: np.ndarray
    name: str
    leg: str

    def prefixed(self, part: str) -> str:
        """The model's name for this leg's muscle, pool or neuron."""
        return f"{self.leg}_{part}" if self.leg else part

    def levels(self, values: np.ndarray) -> Iterator[tuple[np.ndarray, _Row, list[_Row]]]:
        """The mean of `values` (flies, ...) and each fly's, with its rows' start and their ends."""
        whole = "", self.cycles.sum(), self.stance.mean(axis=0), values.mean(axis=0)
        own = zip(self.flies, self.cycles, self.stance, values, strict=True)
        for fly, cycles, stance, level in (whole, *own):
            who = {"group": self.name, "level": "fly" if fly else "across flies", "fly": fly}
            yield (
                level,
                who,
                [{"stance": round(float(x), 4), "cycles": int(cycles)} for x in stance],
            )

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
        least = AGREEMENT if self.leg else OVER_CYCLES
        return verdicts(self.activations.mean(axis=0), muscles, self.unrecorded, least)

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
        muscles: One leg's, in the order of the arrays' last axis.
        groups: By name. Each has `activations` (flies, 1 + repeats, phases, muscles) from 0 to 1
            at 50 phases, their `band` across flies, `flies`, and a cycle's length in `seconds`.
            It also has `rates` (flies, phases, neurons) in Hz. With six legs there is one for each
            leg, as in "walking (lf)", and the rows' names have the leg's prefix.
        notes: What was left out or assumed.
        paired: Whether a fly's name in two groups is one animal.
        neurons: One leg's, in the order of the rates' last axis, with `name`, `pool` and `size`.
    """

    model: str
    muscles: tuple[str, ...]
    groups: dict[str, Group]
    notes: list[str]
    paired: bool = False
    neurons: list[Neuron] = field(default_factory=list)

    @property
    def repeats(self) -> int:
        """How many there are besides the unvaried leg."""
        return int(next(iter(self.groups.values())).activations.shape[1]) - 1

    @property
    def by_leg(self) -> dict[str, "CycleAverages"]:
        """Each leg's groups alone. A model of one leg has only ""."""
        legs: dict[str, dict[str, Group]] = defaultdict(dict)
        for name, group in self.groups.items():
            legs[group.leg][name] = group
        return {leg: replace(self, groups=groups) for leg, groups in legs.items()}

    def traces(self) -> Iterator[dict[str, Any]]:
        """A row for each group, fly, muscle and phase. The mean across flies has no `fly`."""
        for group in self.groups.values():
            for activations, start, ends in group.levels(group.activations):
                band = Band.of(activations)
                for muscle, phase in product(self._known(group), range(len(PHASES))):
                    median, low, high = (round(float(x[phase, muscle]), 6) for x in band)
                    yield {
                        **start,
                        "muscle": group.prefixed(self.muscles[muscle]),
                        "phase": float(PHASES[phase]),
                        "activation": median,
                        "low": low if self.repeats else None,
                        "high": high if self.repeats else None,
                        **ends[phase],
                    }

    def rates(self) -> Iterator[dict[str, Any]]:
        """As `traces`, for each motor neuron. A pool's neurons go from the smallest up."""
        for group in self.groups.values():
            known = np.flatnonzero(np.isfinite(group.rates).all(axis=(0, 1)))
            for rates, start, ends in group.levels(group.rates):
                for index, phase in product(known, range(len(PHASES))):
                    yield {
                        **start,
                        "pool": group.prefixed(self.neurons[index].pool),
                        "neuron": group.prefixed(self.neurons[index].name),
                        "size": round(self.neurons[index].size, 3),
                        "phase": float(PHASES[phase]),
                        "rate_hz": round(float(rates[phase, index]), 3),
                        **ends[phase],
                    }

    def summary(self) -> Iterator[dict[str, Any]]:
        """A row for each group and muscle, with its verdict and its peak's phase."""
        for group in self.groups.values():
            judged = group.verdicts(self.muscles).items()
            for (muscle, verdict), peak in zip(judged, peak_phases(group.band.median), strict=True):
                phase = round(float(peak), 3) if verdict["peak"] and np.isfinite(peak) else None
                name = group.prefixed(muscle)
                yield {"group": group.name, "muscle": name, **verdict, "peak_phase": phase}

    def differences(self) -> Iterator[dict[str, Any]]:
        """A row for each pair of groups and each muscle: the second's mean less the first's.

        `difference`, `low` and `high` are the median and the band of that over the repeats.
        `flies_difference` is its mean over the `flies` that the `test` takes, with a 95% interval.
        """
        for a, b in _pairs(self.groups):
            band = Band.of(b.activations.mean(axis=(0, 2)) - a.activations.mean(axis=(0, 2)))
            both = _in_both(a, b, self.paired)
            for index in self._known(a, b):
                yield {
                    "first": a.name,
                    "second": b.name,
                    "muscle": a.prefixed(self.muscles[index]),
                    "difference": float(band.median[index]),
                    "low": float(band.low[index]) if self.repeats else None,
                    "high": float(band.high[index]) if self.repeats else None,
                    **_across_flies(a, b, both, index)._asdict(),
                }

    def save(self, folder: PathLike) -> list[Path]:
        """Write `cycles.csv`, `muscles.csv`, and any `differences.csv` and `neurons.csv`.

        It gives their paths. The tables and figures of other averages there are removed.
        """
        tables = {"cycles": self.traces, "muscles": self.summary, "differences": self.differences}
        tables["neurons"] = self.rates
        rows = {name: own for name, make in tables.items() if (own := list(make()))}
        with output_folder(folder) as out:
            files = {name: out / f"{name}.csv" for name in rows}
            # A whole result from before there were records has no neurons.
            writable_files(
                out, **{k: x.name for k, x in files.items() if k != "neurons" or x.exists()}
            )
            before = files["cycles"].is_file() and digest(files["cycles"])
            with together():
                written = [write_csv(files[name], own) for name, own in rows.items()]
            for name in tables.keys() - rows.keys():
                remove_stale(out / f"{name}.csv")
            if digest(files["cycles"]) != before:
                for stem, suffix in product(_FIGURES, FIGURE_FORMATS):
                    for figure in out.glob(f"{stem}.{suffix}"):
                        remove_stale(figure)
        return written

    def _known(self, *groups: Group) -> list[int]:
        unrecorded = {name for group in groups for name in group.unrecorded}
        return [index for index, name in enumerate(self.muscles) if name not in unrecorded]


def average_cycles(
    results: Sequence[PathLike | Estimate] | PathLike,
    *,
    by: str | None = None,
    paired: bool = False,
    show_progress: bool = False,
) -> CycleAverages:
    """Average the cycles of each fly, whichever leg made them, and then the flies of each group.

    With six legs, each leg is cut by its own cycles, and is averaged apart.

    Args:
        results: Estimates, or folders that `flyleg infer` or `estimate_bouts` wrote.
        by: What starts a cycle: "stance" for the claw's touchdown, or a joint's name for a maximum
            of its angle. By default it is stance in a group that walks, and in all the others
            the one joint that moves furthest in them.
        paired: Whether a fly's name in two groups is one animal. By default it is so only where
            the two have a recording in common, since flies are often numbered within each group.
        show_progress: Whether to show it, while the neurons' rates are found.

    Returns:
        Each group's activations (flies, 1 + repeats, phases, muscles), and tables made from them.
    """
    estimates, notes = gather([results] if isinstance(results, str | os.PathLike) else results)
    first = next(iter(split_legs(estimates[0]).values()))
    if by is not None:
        one_of("start of a cycle", by, (STEPS, *first.joints))
    try:
        neurons, rates = bout_rates(estimates, show_progress)
    except (ValueError, OSError) as error:  # such as a model that has been moved
        notes.append(f"The motor neurons are left out. {error}")
        neurons, rates = [], [np.empty((len(x.time), len(split_legs(x)), 0)) for x in estimates]
    named: dict[tuple[str, str], _Bouts] = defaultdict(dict)
    for estimate, fired in zip(estimates, rates, strict=True):
        for index, (leg, bout) in enumerate(split_legs(estimate).items()):
            named[estimate.report["group"], leg][bout] = fired[:, index]
    for own in [estimates] if paired else named.values():
        check_spelling("fly", [x.report["fly"] for x in own])
    repeats = min(len(x.activations) for x in estimates)
    if repeats < max(len(x.activations) for x in estimates):
        notes.append(f"One bout has only {repeats - 1} repeats, so no more are used of any.")
    if repeats <= FEWEST:
        notes.append(f"A verdict needs {FEWEST} repeats, and with fewer any band is too narrow.")
    starts = dict.fromkeys(named, by) if by else _usual_starts(named)
    found = [_group(*key, own, starts[key], repeats, notes) for key, own in named.items()]
    if not (groups := {_title(x.name, x.leg): x for x in found if x}):
        raise ValueError("No bout has a whole cycle. Give longer bouts, or another --by.")
    shared = {(a.name, b.name): _in_both(a, b, paired) for a, b in _pairs(groups)}
    if paired and not any(shared.values()):
        raise ValueError("No fly has cycles in two groups. Leave out --paired, or name the flies.")
    for (name, other), both in shared.items():
        if both:
            notes.append(f"The same animals in {name} and {other}: {', '.join(both)}.")
    if doubted := sum(bool(x.report["warnings"]) for x in estimates):
        notes.append(f"{doubted} of {len(estimates)} bouts have warnings in their report.json.")
    return CycleAverages(first.report["model"], first.muscles, groups, notes, paired, neurons)


def _title(group: str, leg: str) -> str:
    return f"{group} ({leg})" if leg else group


def _pairs(groups: dict[str, Group]) -> list[tuple[Group, Group]]:
    return [(a, b) for a, b in combinations(groups.values(), 2) if a.leg == b.leg]


def _group(
    group: str, leg: str, estimates: _Bouts, by: str, repeats: int, notes: list[str]
) -> Group | None:
    name = _title(group, leg)
    found = [_cycles(x, by) for x in estimates]
    if not len(lengths := np.concatenate([np.diff(x.bounds) for x in found])):
        notes.append(f"The group {name} has no whole cycle by {by}, and is left out.")
        return None
    seconds, used = float(np.median(lengths)), []
    flies = defaultdict(list)  # for each bout: its cycles' activations, stance and rates
    for estimate, cycles in zip(estimates, found, strict=True):
        usual = abs(np.log(np.diff(cycles.bounds) / seconds)) < np.log(_ODD)
        if not usual.any():
            notes.append(f"No whole cycle by {by}, so left out of {name}: {estimate.title}.")
            continue
        frames = np.interp(cycles.moments[usual], estimate.time, np.arange(len(estimate.time)))
        levels = _sampled(estimate.activations[:repeats], frames).swapaxes(0, 1)
        sampled = levels, estimate.stance[frames.astype(int)], _sampled(estimates[estimate], frames)
        flies[estimate.report["fly"]].append(sampled)
        used.append(estimate.report)
    own = [[np.concatenate(x) for x in zip(*bouts, strict=True)] for bouts in flies.values()]
    counts = np.array([len(levels) for levels, _, _ in own])
    if odd := len(lengths) - counts.sum():
        notes.append(f"Cycles of {name} left out, as over twice or under half the usual: {odd}.")
    if clawless := sum(bool(x.get("unrecorded")) for x in used):
        notes.append(f"Bouts of {name} with no claw, so that no tarsus muscle counts: {clawless}.")
    means, stance, rates = (np.array([x.mean(0) for x in kind]) for kind in zip(*own, strict=True))
    return Group(by, tuple(flies), counts, seconds, means, stance, tuple(used), rates, group, leg)


def _usual_starts(groups: dict[tuple[str, str], _Bouts]) -> dict[tuple[str, str], str]:
    """The groups that do not walk share one joint, so that their phases can be compared."""
    standing = {k: np.concatenate([x.stance for x in own]).mean() for k, own in groups.items()}
    others = {k: own for k, own in groups.items() if not _WALKING[0] < standing[k] < _WALKING[1]}
    starts = dict.fromkeys(groups, STEPS)
    if bouts := [bout for own in others.values() for bout in own]:
        spread = np.sum([len(x.time) * x.recorded.var(axis=0) for x in bouts], axis=0)
        spread[np.isin(bouts[0].joints, [name for x in bouts for name in x.unrecorded])] = 0
        starts |= dict.fromkeys(others, bouts[0].joints[spread.argmax()])
    return starts


def _cycles(estimate: Estimate, by: str) -> Cycles:
    if by == STEPS:
        return Cycles(by, estimate.time[1:][estimate.stance[1:] & ~estimate.stance[:-1]])
    return Cycles(by, estimate.time[find_strokes(estimate.recorded[:, estimate.joints.index(by)])])


def _sampled(values: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Values (..., frames, parts) at `frames` (cycles, phases), which need not be whole."""
    before = frames.astype(int).clip(max=values.shape[-2] - 2)
    share = (frames - before)[..., None]
    return (1 - share) * values[..., before, :] + share * values[..., before + 1, :]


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
