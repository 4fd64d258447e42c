"""What drives a simulation: levels, pulses, spikes and tables, as an action for each step."""

import copy
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs import perturbations as p
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.neurons.neuron_table import COMPLETE, load_neurons
from flyleg_envs.tables import names
from flyleg_envs.tables.objects import in_unit
from flyleg_envs.tables.series import EXCITATION, Series, read_series
from flyleg_envs.tables.spikes import read_spikes
from flyleg_envs.task.actions import Actions
from flyleg_envs.values import NonNegative, Positive, as_declared, one_of

DURATION = 0.2  # s, without a table, and after the last spike
_MARGIN = 1e-6  # by which a level may be out of range, as single precision leaves it
_RATE = re.compile(r"[\W_]+((firing[\W_]+)?rate([\W_]+hz)?|hz)\W*$", re.IGNORECASE)


@dataclass(frozen=True)
class Pulse:
    """A square pulse, or a train of them, for `simulate` to give a muscle or a motor neuron.

    `level` is an excitation from 0 to 1 for a muscle, and a rate in Hz for a neuron. The pulse
    begins at `start` and lasts for `width`. With a `period`, it repeats that often. All three are
    in s. A control step of 2 ms that a pulse only partly covers gets that share of the level.
    """

    level: float
    start: float
    width: float
    period: float | None = None

    def at(self, time: np.ndarray) -> np.ndarray:
        """The mean level over the control step that starts at each of these times in s."""
        start = as_declared("A pulse's start", self.start, NonNegative)
        period = as_declared("A pulse's period", self.period, Positive | None) or np.inf
        width = min(as_declared("A pulse's width", self.width, Positive), period)
        _check_start("A pulse", start, time)
        whole, part = np.divmod(np.clip([time - start, time - start + CONTROL_DT], 0, None), period)
        before, after = whole * width + part.clip(max=width)  # the time spent in pulses
        return self.level * ((after - before) / CONTROL_DT).round(9)


Tabular = PathLike | Series | Mapping[str, ArrayLike] | ArrayLike
Levels = Mapping[str, float | Pulse]
Spikes = Mapping[str, ArrayLike]
Rates = Levels | Tabular


class Plan(NamedTuple):
    """The actions of a simulation, from 0 to 1 for each of its stage's names."""

    before: np.ndarray  # while the limb settles
    actions: np.ndarray  # for each step from time 0
    notes: tuple[str, ...]  # on how they were read


class Drives:
    """The arguments of `simulate` that say what is driven, with their tables read."""

    def __init__(
        self,
        excite: Levels | None,
        table: Tabular | None,
        rates: Rates | None,
        spikes: Spikes | Tabular | None,
        neurons: PathLike | None,
        perturbations: Sequence[p.Perturbation] = (),
        controller: object = None,
    ) -> None:
        self.neural = any(map(_is_given, (rates, spikes, neurons, controller)))
        self.neural |= _names_neuron(perturbations)
        has_muscles = _is_given(excite) or _is_given(table)
        self.neural |= not has_muscles and (rates is not None or spikes is not None)
        if self.neural and has_muscles:
            raise ValueError(
                "Drive either muscles or neurons. To excite a muscle beside its neurons, add the "
                "perturbation Activate."
            )
        self._unit = "Hz" if self.neural else ""
        self._levels: dict[str, Any] = {}
        self._tables: list[tuple[str, Series]] = []  # each with its name for messages
        for place, drive in ("`excite`", excite), ("`table`", table), ("`rates`", rates):
            if _is_given(drive):
                self._add(place, drive)
        self._spikes = read_spikes(spikes if _is_given(spikes) else {})

    def duration(self) -> float:
        """Long enough for the tables, and for the twitch of the last spike."""
        ends = [max(float(series.time[-1]), CONTROL_DT) for _, series in self._tables]
        spikes = (x for train in self._spikes.trains.values() for x in np.ravel(train))
        ends += [as_declared("A spike's time", x, NonNegative) + DURATION for x in spikes]
        return max(ends, default=DURATION)

    def plan(self, stage: Actions, time: np.ndarray, rest: np.ndarray) -> Plan:
        """Each keeps to `rest` until time 0, and also after that if it is not named.

        A neuron that is given spikes has no others, so that its twitches stand alone. A free body
        needs them until time 0, to stand.
        """
        notes = tuple(note for _, series in self._tables for note in series.notes)
        if not isinstance(stage, MotorNeurons):
            levels, named = self._per_step(stage.names, "muscle", time, 1.0)
            return Plan(rest, np.where(named, levels, rest), notes)
        rates, has_rate = self._per_step(stage.names, "neuron", time, stage.max_rate)
        trains = self._spikes.of(stage.names)
        spikes, queued = stage.spikes_and_notes(trains, len(time))
        if (twice := spikes.any(axis=0) & rates.any(axis=0)).any():
            raise ValueError(f"{stage.names[twice.argmax()]} has spikes and a rate. Give it one.")
        before = rest * ~np.isin(stage.names, [*trains])
        actions = spikes + np.where(has_rate, rates / stage.max_rate, before)
        before = rest if stage.limb.is_free else before
        return Plan(before, actions.round(9), notes + self._spikes.notes + queued)

    def _add(self, place: str, drive: Any) -> None:
        """A mapping with no time has a level, a pulse or a signal under each name."""
        keys = list(drive.keys()) if hasattr(drive, "keys") and np.ndim(drive) < 2 else [0]
        if not all(isinstance(x, str) and not names.is_time(x) for x in keys):
            place = str(drive) if isinstance(drive, str | os.PathLike) else place
            self._tables.append((place, read_series(drive, place, self._unit)))
            return
        for name, own in drive.items():
            if isinstance(own, Pulse) or np.ndim(own) == 0:
                self._levels[name] = own
                continue
            signal = copy.copy(own) if hasattr(own, "name") else {name: own}
            if hasattr(signal, "name"):
                signal.name = name
            series = read_series(signal, f"{name} in {place}", self._unit)
            self._tables.append((place, series))

    def _per_step(
        self, parts: Sequence[str], kind: str, time: np.ndarray, most: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The levels (times, parts), and whether each part is named.

        Levels are checked before they are averaged, which could hide one.
        """
        found: list[tuple[str, np.ndarray]] = []
        for place, given in self._tables:
            quantities = () if self.neural else EXCITATION
            series = (_rates(given) if self.neural else given).of(parts, kind, place, *quantities)
            series.check_excitations(_MARGIN, most)
            if len(series.time) < 2:
                raise ValueError(f"{place} has one row. Give more, or a level for each name.")
            _check_start(place, series.time[0], time)
            found += zip(series.columns, series.per_step(time, CONTROL_DT).T, strict=True)
        for name, drive in self._levels.items():
            pulse = drive if isinstance(drive, Pulse) else Pulse(drive, 0, time[-1] + CONTROL_DT)
            level = in_unit(pulse.level, self._unit, name).astype(float)
            Series(time[:1], (name,), level.reshape(1, 1)).check_excitations(_MARGIN, most)
            found.append((one_of(kind, name, parts), replace(pulse, level=float(level)).at(time)))
        driven = [name for name, _ in found]
        if twice := [name for name in driven if driven.count(name) > 1]:
            raise ValueError(f"{twice[0]} is also in a table. Drive each {kind} in one way.")
        levels = dict(found)
        columns = [levels.get(name, np.zeros(len(time))) for name in parts]
        return np.column_stack(columns), np.isin(parts, driven)


def _is_given(drive: object) -> bool:
    return bool(drive) if isinstance(drive, Mapping) else drive is not None


def _names_neuron(perturbations: Sequence[p.Perturbation]) -> bool:
    """Whether any is of a neuron in the shipped tables."""
    named = set(p.aimed_at(perturbations))
    named |= {name.partition("_")[2] for name in named}  # without a leg's prefix
    return bool(named) and any(named & pool.sizes.keys() for pool in load_neurons(COMPLETE).pools)


def _rates(series: Series) -> Series:
    """Its columns under the neurons' bare names. Only a simulation's table has more than rates."""
    kept = [column for column, name in enumerate(series.columns) if _RATE.search(name)]
    kept = [column for column in kept if not series.columns[column].endswith(" cell (Hz)")]
    if kept and any(names.part_and_quantity(name)[1] for name in series.columns):
        columns = tuple(series.columns[column] for column in kept)
        series = replace(series, columns=columns, values=series.values[:, kept])
    columns, texts = (
        tuple(_RATE.sub("", x) for x in own) for own in (series.columns, series.texts)
    )
    return replace(series, columns=columns, texts=texts)


def _check_start(what: str, start: float, time: np.ndarray) -> None:
    if start >= time[-1]:
        raise ValueError(
            f"{what} starts at {start:g} s, and the simulation ends at {time[-1]:g} s. Give times "
            "in s, or a longer duration."
        )
