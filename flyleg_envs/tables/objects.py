"""Tables that are Python objects, such as DataFrames and neo's signals, by their names and units.

Each is known by its attributes, so none of their libraries is needed.
"""

import csv
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from flyleg_envs.tables import names
from flyleg_envs.tables.text_table import TextTable

Columns = list[tuple[str, Any]]


def in_unit(value: Any, unit: str, place: object) -> np.ndarray:
    """Numbers in `unit`, from any that carry their own, as those of quantities and pint do."""
    if isinstance(value, list | tuple) and any(has_unit(x) or isinstance(x, list) for x in value):
        return np.array([in_unit(x, unit, place) for x in value])
    if has_unit(value) and (convert := getattr(value, "rescale", getattr(value, "to", None))):
        try:
            value = convert(unit or "dimensionless")
        except (TypeError, ValueError):
            wanted = f"in {unit}" if unit else "without a unit"
            raise ValueError(f"{place} is in another kind of unit. Give it {wanted}.") from None
        return np.asarray(getattr(value, "magnitude", value))
    values = np.ma.filled(value.astype(float), np.nan) if np.ma.isMA(value) else np.asarray(value)
    return values / np.timedelta64(1, "s") if values.dtype.kind == "m" else values


def columns_of(data: Any, place: str, unit: str = "") -> Columns:
    """The named columns of an object, with any index or clock. A plain array has none."""
    if hasattr(data, "dims"):
        raise ValueError(f"{place} has labelled axes. Give a DataFrame with 'time (s)' instead.")
    if hasattr(data, "to_frame"):
        data = data.to_frame()
    if hasattr(data, "array_annotations"):
        columns = _signal_columns(data, place)
    elif hasattr(data, "columns") and hasattr(data, "index"):
        columns = _frame_columns(data)
    elif isinstance(data, Mapping):
        columns = list(data.items())
    else:
        fields = getattr(data, "columns", getattr(getattr(data, "dtype", None), "names", None))
        columns = [(name, data[name]) for name in fields or ()]
    return [_plain(str(name), values, place, unit) for name, values in columns]


def table_of(columns: Columns, place: str) -> TextTable:
    """An object's columns as a file's table, so that the same rules hold for both."""
    if len({np.shape(values) for _, values in columns}) > 1 or np.ndim(columns[0][1]) != 1:
        raise ValueError(f"The columns of {place} differ in shape. Give each a value a row.")
    header, text = tuple(name for name, _ in columns), io.StringIO()
    plain = (values.astype(int) if values.dtype == bool else values for _, values in columns)
    csv.writer(text).writerows(zip(*(values.tolist() for values in plain), strict=True))
    return TextTable(Path(place), text.getvalue(), ",", (), header, header_line=0)


def has_unit(value: object) -> bool:
    return hasattr(value, "units") or hasattr(value, "unit")


def _plain(name: str, values: Any, place: str, unit: str) -> tuple[str, np.ndarray]:
    if not names.is_time(name):
        return name, in_unit(values, unit, f"{name} in {place}")
    is_stated = has_unit(values) or np.asarray(values).dtype.kind == "m"
    return "time (s)" if is_stated else name, in_unit(values, "s", f"The time of {place}")


def _signal_columns(signal: Any, place: str) -> Columns:
    channels = signal.array_annotations.get("channel_names", [signal.name])
    if signal.shape[1:] != (len(channels),) or not all(channels):
        raise ValueError(f"{place} is a signal with unnamed channels. Annotate its channel_names.")
    tracks = (signal.as_quantity()[:, column] for column in range(len(channels)))
    return [("time", signal.times), *zip(channels, tracks, strict=True)]


def _frame_columns(frame: Any) -> Columns:
    index = frame.index
    if index.dtype.kind == "m":
        return [("time", index.to_numpy()), *frame.items()]
    if any(index.names):
        return list(frame.reset_index().items())
    if index.tolist() != list(range(len(index))):
        return [("index", index.get_level_values(-1).to_numpy()), *frame.items()]
    return [] if frame.columns.tolist() == list(range(frame.shape[1])) else list(frame.items())
