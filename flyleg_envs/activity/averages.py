"""Activity over a cycle for each fly and group, and the tables that are made from it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy  # which loads `stats` only on use, and so saves `infer` a second

from flyleg_envs.activity.timing import PHASES, finite, peak_phases
from flyleg_envs.activity.verdicts import AGREEMENT, OVER_CYCLES, Band, Verdict, verdicts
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

_FIGURES = "cycles", "neurons", "cycles_[lr][fmh]", "neurons_[lr][fmh]"
_TESTED = "flies_difference", "flies_low", "flies_high", "flies", "test"
_Row = dict[str, Any]


class Neuron(NamedTuple):
    name: str
    pool: str
    recruited_with: str  # its own pool, or the one with which that recruits as one
    size: float  # as a share of a fast unit's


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
            start = {"group": self.name, "level": "fly" if fly else "across flies", "fly": fly}
            ends = [{"stance": round(float(x), 4), "cycles": int(cycles)} for x in stance]
            yield level, start, ends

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
    paired: bool
    neurons: list[Neuron]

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

    def pairs(self) -> Iterator[tuple[Group, Group, list[str]]]:
        """Each two groups of one leg, with the flies that are known to be in both."""
        for a, b in combinations(self.groups.values(), 2):
            first, second = ({(x["fly"], x["recording_id"]) for x in own.bouts} for own in (a, b))
            known = b.flies if self.paired else {fly for fly, _ in first & second}
            if a.leg == b.leg:
                yield a, b, [fly for fly in a.flies if fly in known]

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
        for a, b, both in self.pairs():
            band = Band.of(b.activations.mean(axis=(0, 2)) - a.activations.mean(axis=(0, 2)))
            for index in self._known(a, b):
                yield {
                    "first": a.name,
                    "second": b.name,
                    "muscle": a.prefixed(self.muscles[index]),
                    "difference": float(band.median[index]),
                    "low": float(band.low[index]) if self.repeats else None,
                    "high": float(band.high[index]) if self.repeats else None,
                    **_across_flies(a, b, both, index),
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
            claimed = {k: x.name for k, x in files.items() if k != "neurons" or x.exists()}
            writable_files(out, **claimed)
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


def _across_flies(a: Group, b: Group, both: list[str], muscle: int) -> _Row:
    """The difference with its 95% interval, from how much the flies differ."""
    is_paired, samples = len(both) >= 2, []
    for group in b, a:
        means = dict(zip(group.flies, group.by_fly[..., muscle].mean(axis=1), strict=True))
        # A lone fly in both groups is left out, as Welch's test needs independent ones.
        flies = both if is_paired else [fly for fly in group.flies if fly not in both]
        samples.append([means[fly] for fly in flies])
    after, before = samples
    if min(len(after), len(before)) < 2:
        return dict.fromkeys(_TESTED) | {"test": "too few flies"}
    if is_paired:
        name, count, test = "paired t", len(both), scipy.stats.ttest_rel(after, before)
    else:
        name, count = "Welch", len(before) + len(after)
        test = scipy.stats.ttest_ind(after, before, equal_var=False)
    figures = np.mean(after) - np.mean(before), *test.confidence_interval()
    return dict(zip(_TESTED, (*map(finite, figures), count, name), strict=True))
