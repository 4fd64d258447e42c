"""Read spike times from a table that has a row for each spike, or a column for each neuron."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from flyleg_envs.tables import cells, checks, names, objects
from flyleg_envs.tables.text_table import TextTable, open_table

_NEURON = ("neuron", "neuron name", "motor neuron", "unit", "cell", "name", "neuron id")
_FIRED = ("spike", "spikes", "spiked", "is spike", "fired", "count", "spike count", "value")
_TRIAL = ("trial", "sweep", "repeat", "session", "fly", "animal", "condition")
# How the names of columns start that describe a spike or its neuron, and so change nothing.
_PASSIVE = (*names.REMARK, "amplitude", "channel", "depth", "muscle", "pool")
_LATE = 2.0  # Spikes that are all earlier than this are not in ms.


@dataclass(frozen=True, eq=False)
class SpikeTable:
    place: object
    trains: dict[str, np.ndarray]  # times in s, under each neuron's name as the user spells it
    notes: tuple[str, ...] = ()  # on what was left out

    def of(self, neurons: Sequence[str]) -> dict[str, np.ndarray]:
        """The trains under the neurons' own names."""
        trains: dict[str, np.ndarray] = {}
        for label, train in self.trains.items():
            if not (found := list(names.match_columns([label], neurons, self.place))):
                raise ValueError(
                    f"{self.place} names {label!r}, which is no neuron. Remove it, or name it one "
                    f"of {', '.join(neurons)}."
                )
            train = np.append(trains[found[0]], train) if found[0] in trains else train
            if len(np.unique(train)) < train.size:
                raise ValueError(f"{self.place} has a spike of {label} twice. Give one trial's.")
            trains[found[0]] = train
        return trains


def read_spikes(source: Any) -> SpikeTable:
    """A file or a table in Python, each neuron's times by its name, or neo's named trains."""
    if isinstance(source, str | os.PathLike):
        return _table_spikes(open_table(Path(source).expanduser(), names.SPIKE_TIME))
    place, trains = "`spikes`", getattr(source, "spiketrains", source)
    trains = [trains] if hasattr(trains, "t_stop") and hasattr(trains, "name") else trains
    if np.iterable(trains) and all(hasattr(x, "t_stop") for x in trains):
        source = {str(x.name): x for x in trains}
        if len(source) < len(list(trains)):
            raise ValueError(f"Two trains in {place} have one name. Give one trial's, by neuron.")
    if isinstance(source, Mapping) and not any(map(names.is_time, source)):
        return SpikeTable(place, {str(x): objects.in_unit(t, "s", x) for x, t in source.items()})
    if columns := objects.columns_of(source, place):
        return _table_spikes(objects.table_of(columns, place))
    raise ValueError(
        f"{place} is a {type(source).__name__} with no names. Give each neuron's times in s, as "
        '{"tibia_flexor_fast": [0.01]}, or a table.'
    )


def _table_spikes(table: TextTable) -> SpikeTable:
    """The rows may be in any order, and may share a time."""
    header, path = table.columns, table.path
    if (clock := names.find_column(header, names.SPIKE_TIME, path)) is None:
        raise ValueError(f"{path} has no column named time. Add one, in s.")
    values, where = table.read([clock])
    checks.check_finite(values, [header[clock]], where, "Give every row a time, as a number.")
    neuron = names.find_column(header, _NEURON, path)
    mark = None if neuron is None else names.find_column(header, _FIRED, path)
    others = [
        column
        for column, name in enumerate(header)
        if column not in (clock, neuron, mark) and cells.key(name) not in (*names.ROW, *names.FRAME)
    ]
    left_out = [column for column in others if _is_passive(table, column, neuron is None)]
    labels = np.full(len(values), "") if neuron is None else np.array(table.labels(neuron))
    _check_one_count(table, labels)
    if neuron is None:
        marks = [column for column in others if column not in left_out]
        for column in marks:
            names.find_column(header, [header[column]], path)  # refuses a name that repeats
        fired = {header[column]: table.flags(column, blank=0) for column in marks}
    else:
        spiked = True if mark is None else table.flags(mark, blank=0)
        fired = {str(name): (labels == name) & spiked for name in np.unique(labels)}
    if not any(rows.any() for rows in fired.values()):
        raise ValueError(
            f"{path} has no spike. Give `time`, and either `neuron` with a row for each spike, or "
            "a column for each neuron with 1 where it spikes."
        )
    time = values[:, 0]
    # No neuron keeps up one spike a ms, so intervals that are mostly under 1 are in s.
    intervals = np.concatenate([np.diff(np.unique(time[rows])) for rows in fired.values()])
    doubt = bool(time.max() >= _LATE and 2 * np.sum(intervals < 1) <= len(intervals))
    time = checks.seconds_unless(doubt and not table.is_opensim, time, header[clock], path)
    note = f"Left out of {path.name}: {', '.join(header[column] for column in left_out)}."
    trains = {name: time[rows] for name, rows in fired.items()}
    return SpikeTable(path, trains, (note,) if left_out else ())


def _check_one_count(table: TextTable, labels: np.ndarray) -> None:
    """Refuse an index that starts again for one neuron, as that of joined trials does."""
    indexes = [x for x, name in enumerate(table.columns) if cells.key(name) in names.ROW]
    numbers = np.array([row[indexes[-1]] if indexes else "" for _, row in table.rows()])
    if any(1 < len(set(own := numbers[labels == name])) < len(own) for name in set(labels)):
        raise ValueError(
            f"{table.path} has an index that repeats, as if several trials were joined. Keep one "
            "trial, or drop the index if it does not matter."
        )


def _is_passive(table: TextTable, column: int, may_be_neuron: bool) -> bool:
    """Whether a column changes nothing. One that might tell trials apart is refused."""
    name = table.columns[column]
    labels = list(dict.fromkeys(row[column].strip() for _, row in table.rows()))
    is_trial = cells.key(name).startswith(_TRIAL)
    is_constant = len(labels) < 2 and (is_trial or not may_be_neuron)
    if is_constant or cells.key(name).startswith(_PASSIVE):
        return True
    if is_trial or not may_be_neuron:
        raise ValueError(
            f"{table.path} has spikes of {name} {', '.join(labels[:10])}"
            f"{' and more' if labels[10:] else ''}, which would all be played at once. Keep the "
            f"rows of one {name}, or delete the column if it does not matter."
        )
    return False
