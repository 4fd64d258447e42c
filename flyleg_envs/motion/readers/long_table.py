"""Long tables, which have a row for each keypoint, coordinate or angle in each frame."""

from collections import defaultdict

from flyleg_envs.motion.readers.headers import flat_names
from flyleg_envs.motion.readers.recording import (
    AXES,
    SCORES,
    Recording,
    find_clocks,
    from_arrays,
    on_one_clock,
)
from flyleg_envs.tables import cells, checks, names
from flyleg_envs.tables.text_table import TextTable

_INDIVIDUAL = ("individual", "individuals", "fly", "animal", "track")
_PART = ("keypoint", "keypoints", "bodypart", "bodyparts", "node", "marker", "joint", "name")
_AXIS = ("space", "axis", "coord", "coords", "coordinate", "dimension")
_VALUE = ("position", "value", "angle")


def read_long(table: TextTable) -> Recording | None:
    """The table with a column for each of them, or None if it is not long."""

    def find(aliases: tuple[str, ...]) -> int | None:
        return names.find_column(table.columns, aliases, table.path)

    part, axis, value, score = find(_PART), find(_AXIS), find(_VALUE), find(SCORES)
    wide = {x: column for x in AXES if (column := find((x,))) is not None}
    clocks = [column for kind in find_clocks(table.columns, table.path) for column in kind]
    if part is None or not clocks or (value is None and not wide):
        return None
    quantities = wide if value is None else {cells.unit(table.columns[value]) or "": value}
    quantities |= {} if score is None else {"score": score}
    values, where = table.read([clocks[0], *quantities.values()])
    clock = table.columns[clocks[0]]
    checks.check_finite(values[:, :1], [clock], where, "Fill it in, or delete the row.")
    levels = [table.labels(column) for column in (find(_INDIVIDUAL), part) if column is not None]
    axes = [""] * len(values) if axis is None else table.labels(axis)
    rows = defaultdict(list)
    for row, label in enumerate(zip(*levels, axes, strict=True)):
        rows[label].append(row)
    series = {}
    for name, (label, own) in zip(flat_names(list(rows)), rows.items(), strict=True):
        for column, quantity in enumerate(quantities, start=1):
            start = name.removesuffix(label[-1]) if quantity == "score" else f"{name}_"
            series[f"{start}{quantity}".strip("_")] = values[own, 0], values[own, column]
    return from_arrays(table.path, "long CSV", on_one_clock(table.path, clock, series))
