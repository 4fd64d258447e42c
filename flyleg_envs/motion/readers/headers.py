"""Headers of several rows: DeepLabCut's, or names in one row above axes in the next."""

from collections.abc import Sequence

from flyleg_envs.motion.readers.recording import AXES, SCORES
from flyleg_envs.tables import cells
from flyleg_envs.tables.text_table import TextTable


def flat_names(labels: Sequence[Sequence[str]]) -> list[str]:
    """Flat names for labels of ([individual,] body part, axis). A sole individual is left out."""
    several = len({tuple(label[:-2]) for label in labels if label[-1].casefold() in AXES}) > 1
    return ["_".join(label if several else label[-2:]) for label in labels]


def deeplabcut_columns(table: TextTable) -> tuple[str, ...]:
    """Each row of the header is labelled in the column that holds the frame numbers."""
    above = map(table.split, table.above)
    index = [cells.key(name) for name in table.columns].index("coords")
    levels = {cells.key(row[index]): row for row in above if len(row) >= len(table.columns)}
    if "bodyparts" not in levels:
        raise ValueError(
            f"{table.path}, line {table.header_line}: DeepLabCut's row of coords has no full row "
            "of bodyparts above it. Export the file again."
        )
    rows = [levels[level] for level in ("individuals", "bodyparts") if level in levels]
    names = flat_names(list(zip(*rows, table.columns, strict=False)))
    names[index] = "frame"
    return tuple(names)


def stacked_columns(table: TextTable) -> tuple[str, ...]:
    """A point's name stands above each of its axes or, as in merged cells, above only the first."""
    upper = table.split(table.above[-1])[: len(table.columns)]
    upper += [""] * (len(table.columns) - len(upper))
    points = [next(filter(None, upper[column::-1]), "") for column in range(len(upper))]
    return tuple(
        f"{point}_{lower}" if cells.key(lower) in (*AXES, *SCORES) else f"{own} {lower}".strip()
        for own, point, lower in zip(upper, points, table.columns, strict=True)
    )
