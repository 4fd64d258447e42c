"""Read a network's connections, and what its cells are, as connectome tools export them."""

import math
import re
from array import array
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from scipy import sparse, special

from flyleg_envs.tables import cells, names
from flyleg_envs.tables.text_table import open_table
from flyleg_envs.values import Finite, NonNegative, as_declared

# Ours, then neuPrint's, FlyWire Codex's and CAVE's
_ENDS = ("{}", "{}id", "{}synaptic", "bodyid{}", "body{}", "{}rootid", "{}ptrootid")
_PRE, _POST = ([x.format(end) for x in _ENDS] for end in ("pre", "post"))
_COUNT = ("synapses", "count", "weight", "syncount", "nsyn", "nsynapses", "numsynapses")
_SIGN = ("sign", "transmitter", "neurotransmitter", "nt", "consensusnt", "predictednt", "nttype")
_CELL = ("cell", "bodyid", "rootid", "ptrootid", "id")
_SIGNS = (
    dict.fromkeys(("+", "acetylcholine", "ach", "excitatory"), 1)
    | dict.fromkeys(("-", "−", "gaba", "glutamate", "glut", "glu", "histamine", "inhibitory"), -1)
    | dict.fromkeys(("dopamine", "da", "serotonin", "ser", "octopamine", "oct"), 0)
)
_AS_FLOAT = re.compile(r"\d([.,]\d+)?e\+\d+|\d[.,]\d+e\d+|\d{16,}[.,]0*", re.IGNORECASE)
_WHOLE = re.compile(r"^(\d+)[.,]0+$")
_DIGITS = 15  # that a spreadsheet keeps
Time = Annotated[float, msgspec.Meta(gt=0, le=2, description="a time in s, above 0 and up to 2")]
_PROPERTIES = {"gain": NonNegative, "threshold": Finite, "time_constant": Time}


class Cell(NamedTuple):
    """A row of a table of cells."""

    name: str  # of our sense or motor neuron, if it is one
    sign: str
    where: str
    properties: Mapping[str, float]


def read_cells(path: Path) -> dict[str, Cell]:
    """Each cell by its id, with whichever of a name, a sign and the properties it has."""
    table, found = open_table(path, _CELL), dict[str, Cell]()
    own, name, sign = (names.find_column(table.columns, x, path) for x in (_CELL, ["name"], _SIGN))
    columns = {x: names.find_column(table.columns, [x], path) for x in _PROPERTIES}
    numbers = {x: column for x, column in columns.items() if column is not None}
    if own is None or (name is None and sign is None and not numbers):
        raise ValueError(f"{path} says nothing of its cells. Add a column `name` or `transmitter`.")
    for line, row in table.rows():
        where, given = f"{path}, line {line}", {}
        if (cell := _id(row[own], where)) in found:
            raise ValueError(f"{where}: {cell} is also in {found[cell].where}. Give it one row.")
        for key, column in numbers.items():
            if not math.isnan(value := table.number(row, column, line)):
                value /= cells.PER_SECOND.get(cells.unit(table.columns[column]) or "s", 1)
                given[key] = as_declared(f"{where}: {key}", value, _PROPERTIES[key])
        ours, its_sign = ("" if x is None else row[x].strip() for x in (name, sign))
        found[cell] = Cell(ours, its_sign, where, given)
    return found


def read_edges(
    path: Path, known: Mapping[str, Cell]
) -> tuple[tuple[str, ...], sparse.csr_array, tuple[str, ...]]:
    """The cells' ids, the signed counts of synapses (post, pre), and notes.

    Rows of one pair add up. The sign of a `known` presynaptic cell replaces a row's own.
    """
    table, name = open_table(path, _PRE), str(path)
    pre, post = (names.find_column(table.columns, x, path) for x in (_PRE, _POST))
    count, sign = (names.find_column(table.columns, x, path) for x in (_COUNT, _SIGN))
    if pre is None or post is None:
        raise ValueError(f"{path} has no column named post. Add one.")
    is_cave = cells.key(table.columns[pre]) == _PRE[-1]  # whose tables may have a row a synapse
    places: dict[str, tuple[int, str]] = {}  # each cell's index, and where it is first named
    ends, weights, idle = array("i"), array("d"), 0
    for line, row in table.rows():
        where = f"{name}, line {line}"
        source, target = _id(row[pre], where), _id(row[post], where)
        if is_cave and "0" in (source, target):
            continue  # which stands for no cell
        synapses = 1.0 if count is None else table.number(row, count, line)
        if not 0 <= synapses < math.inf:
            raise ValueError(f"{where}: the count is {synapses:g}. Give 0 or more.")
        for cell in source, target:
            ends.append(places.setdefault(cell, (len(places), where))[0])
        said = "" if sign is None else row[sign].strip()
        if source in known and known[source].sign:
            said, where = known[source].sign, known[source].where
        if (factor := _sign(said)) is None:
            raise ValueError(
                f"{where}: the transmitter of {source} is "
                f"{repr(said[:40]) if said else 'not given'}. Give a `sign` of 1, -1 or 0, or a "
                "`transmitter` such as ACh, GABA or glutamate, here or in the table of cells."
            )
        weights.append(factor * synapses)
        idle += not factor
    if not weights:
        raise ValueError(f"{path} has no connections. Add a row for each.")
    matrix = sparse.csr_array((weights, (ends[1::2], ends[::2])), shape=(len(places),) * 2)
    if count is None and not (is_cave and matrix.nnz < len(weights)):
        raise ValueError(f"{path} has no column named synapses, weight or syn_count. Add one.")
    once = set(compress(places, np.bincount(ends) == 1))
    _check_digits({x: place[1] for x, place in places.items()}, once, known)
    note = f"{idle:,} rows of {path.name} are modulatory or have a sign of 0, and do nothing."
    return tuple(places), matrix, (note,) if idle else ()


def _id(text: str, where: str) -> str:
    """As text, since a float keeps only 15 of an id's 18 digits."""
    cell = text.strip().lstrip("'")
    if not cell:
        raise ValueError(f"{where} lacks a cell's name. Fill it in, or delete the row.")
    if cell.isalnum():
        return cell
    if _AS_FLOAT.fullmatch(cell):
        raise _rounded(cell, where)
    return _WHOLE.sub(r"\1", cell)


@cache
def _sign(text: str) -> float | None:
    if cells.is_number(text):
        return cells.number(text) if cells.number(text) in (-1, 0, 1) else None
    return _SIGNS.get(text.casefold().lstrip("'"))


def _check_digits(ids: Mapping[str, str], once: Collection[str], known: Mapping[str, Cell]) -> None:
    """One true id of 18 digits in 1,000 ends in 000. Refuse more of them than chance would give.

    A lone one stands out among the few ids that differ from another only in those digits, and that
    are named just `once`, or by only one of the two tables.
    """
    where = {cell: row.where for cell, row in known.items()} | dict(ids)
    long = {cell for cell in where if cell.isdigit() and len(cell) > _DIGITS}
    starts = Counter(cell[:_DIGITS] for cell in long)
    twins = {cell for cell in long if starts[cell[:_DIGITS]] > 1}
    strays = twins - {*known}, twins - {*ids}, twins & {*once}
    for group in long & {*ids}, long & {*known}, *strays:
        cut = [cell for cell in where if cell in group and not cell[_DIGITS:].strip("0")]
        by_chance = sum(10.0 ** (_DIGITS - len(cell)) for cell in group)
        if cut and special.pdtrc(len(cut) - 1, by_chance) < 0.1 / len(group):
            raise _rounded(cut[0], where[cut[0]])


def _rounded(cell: str, where: str) -> ValueError:
    return ValueError(
        f"{where}: the id {cell} looks rounded, as by a spreadsheet, which may have merged cells. "
        "Export the table again, with its ids as text. If this id is exact, put a letter before it."
    )
