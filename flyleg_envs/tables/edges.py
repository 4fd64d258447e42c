"""Read a network's connections, and what its cells are, as connectome tools export them."""

import math
import re
from array import array
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from flyleg_envs.tables import cells, names
from flyleg_envs.tables.text_table import open_table

# Ours, then neuPrint's, FlyWire Codex's and CAVE's
_ENDS = ("{}", "{}id", "{}synaptic", "bodyid{}", "body{}", "{}rootid", "{}ptrootid")
_PRE, _POST = ([x.format(end) for x in _ENDS] for end in ("pre", "post"))
_COUNT = ("synapses", "count", "weight", "syncount", "nsyn")
_SIGN = ("sign", "transmitter", "neurotransmitter", "nt", "consensusnt", "predictednt", "nttype")
_CELL = ("cell", "bodyid", "rootid", "ptrootid", "id")
_SIGNS = (
    dict.fromkeys(("+", "acetylcholine", "ach", "excitatory"), 1)
    | dict.fromkeys(("-", "−", "gaba", "glutamate", "glut", "glu", "histamine", "inhibitory"), -1)
    | dict.fromkeys(("dopamine", "da", "serotonin", "ser", "octopamine", "oct"), 0)
)
_AS_FLOAT = re.compile(r"\d([.,]\d+)?e\+\d+|\d[.,]\d+e\d+|\d{16,}[.,]0*", re.IGNORECASE)
_DIGITS = 15  # that a spreadsheet keeps
PROPERTIES = ("gain", "threshold", "time_constant")


class Cell(NamedTuple):
    """A row of a table of cells."""

    name: str = ""  # of our sense or motor neuron, if it is one
    sign: str = ""
    where: str = ""
    properties: Mapping[str, float] = {}


def read_cells(path: Path) -> dict[str, Cell]:
    """Each cell by its id, with whichever of `name`, a sign and the `PROPERTIES` it has."""
    table, found = open_table(path, _CELL), {}
    lines: dict[str, int] = {}
    own, name, sign = (names.find_column(table.columns, x, path) for x in (_CELL, ["name"], _SIGN))
    columns = {x: names.find_column(table.columns, [x], path) for x in PROPERTIES}
    numbers = {x: column for x, column in columns.items() if column is not None}
    if own is None or (name is None and sign is None and not numbers):
        raise ValueError(f"{path} says nothing of its cells. Add a column `name` or `transmitter`.")
    for line, row in table.rows():
        cell, where = _id(row[own], path, line), f"{path}, line {line}"
        given = {x: table.number(row, column, line) for x, column in numbers.items()}
        given = {x: value for x, value in given.items() if not math.isnan(value)}
        if "time_constant" in given:
            unit = cells.unit(table.columns[numbers["time_constant"]])
            given["time_constant"] /= cells.PER_SECOND.get(unit or "s", 1)
        if lines.setdefault(cell, line) != line:
            raise ValueError(f"{where}: {cell} is also on line {lines[cell]}. Give it one row.")
        ours, its_sign = ("" if x is None else row[x].strip() for x in (name, sign))
        found[cell] = Cell(ours, its_sign, where, given)
    _check_digits(lines, path)
    return found


def read_edges(
    path: Path, known: Mapping[str, Cell]
) -> tuple[tuple[str, ...], sparse.csr_array, tuple[str, ...]]:
    """The cells' ids, the signed counts of synapses (post, pre), and notes.

    Rows of one pair add up. A row with no sign has that of its `known` presynaptic cell.
    """
    table = open_table(path, _PRE)
    pre, post = (names.find_column(table.columns, x, path) for x in (_PRE, _POST))
    count, sign = (names.find_column(table.columns, x, path) for x in (_COUNT, _SIGN))
    if pre is None or post is None:
        raise ValueError(f"{path} has no column named post. Add one.")
    is_cave = cells.key(table.columns[pre]) == _PRE[-1]
    if count is None and not is_cave:  # whose tables of synapses have a row for each
        raise ValueError(f"{path} has no column named synapses, weight or syn_count. Add one.")
    lines: dict[str, int] = {}  # on which each cell is first named
    index: dict[str, int] = {}  # of each cell, under its id and under each way of writing that
    sources, targets, weights, modulatory = array("i"), array("i"), array("d"), 0

    def place(text: str, line: int) -> int:
        if text not in index:
            if (cell := _id(text, path, line)) not in lines:
                index[cell], lines[cell] = len(lines), line
            index[text] = index[cell]
        return index[text]

    for line, row in table.rows():
        if is_cave and "0" in (row[pre].strip(), row[post].strip()):
            continue  # which stands for no cell
        synapses = 1.0 if count is None else table.number(row, count, line)
        if not 0 <= synapses < math.inf:
            raise ValueError(f"{path}, line {line}: the count is {synapses:g}. Give 0 or more.")
        sources.append(place(row[pre], line))
        targets.append(place(row[post], line))
        said = "" if sign is None else row[sign].strip()
        said = said or known.get(_id(row[pre], path, line), Cell()).sign
        if (factor := _sign(said)) is None:
            raise ValueError(
                f"{path}, line {line}: the transmitter of {row[pre].strip()} is "
                f"{repr(said[:40]) if said else 'not given'}. Give a `sign` of 1, -1 or 0, or a "
                "`transmitter` such as ACh, GABA or glutamate, here or in the table of cells."
            )
        weights.append(factor * synapses)
        modulatory += not factor
    if not weights:
        raise ValueError(f"{path} has no connections. Add a row for each.")
    _check_digits(lines, path)
    note = f"{modulatory:,} rows of {path.name} are modulatory or have a sign of 0, and do nothing."
    pairs = np.asarray(targets), np.asarray(sources)
    matrix = sparse.csr_array((np.asarray(weights), pairs), shape=(len(lines), len(lines)))
    return tuple(lines), matrix, (note,) if modulatory else ()


def _id(text: str, path: Path, line: int) -> str:
    """As text, since a float keeps only 15 of an id's 18 digits."""
    cell = text.strip().lstrip("'")
    if not cell:
        raise ValueError(f"{path}, line {line} lacks a cell's name. Fill it in, or delete the row.")
    if _AS_FLOAT.fullmatch(cell):
        raise _rounded(cell, path, line)
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


@cache
def _sign(text: str) -> float | None:
    if cells.is_number(text):
        return cells.number(text) if cells.number(text) in (-1, 0, 1) else None
    return _SIGNS.get(text.casefold().lstrip("'"))


def _check_digits(lines: Mapping[str, int], path: Path) -> None:
    """One true id of 18 digits in 1,000 ends in 000. Refuse more of them than chance would give."""
    long = [cell for cell in lines if cell.isdigit() and len(cell) > _DIGITS]
    cut = [cell for cell in long if not cell[_DIGITS:].strip("0")]
    by_chance = sum(10.0 ** (_DIGITS - len(cell)) for cell in long)
    if cut and special.pdtrc(len(cut) - 1, by_chance) < 0.1 / len(long):
        raise _rounded(cut[0], path, lines[cut[0]])


def _rounded(cell: str, path: Path, line: int) -> ValueError:
    return ValueError(
        f"{path}, line {line}: the id {cell} looks rounded, as by a spreadsheet, which may have "
        "merged cells. Export the table again, with its ids as text. If this id is exact, put a "
        "letter before it."
    )
