"""Read a table from text, however a program or a spreadsheet saved it.

Opening a table parses only its top, to find the separator and the header. The numbers
are read later, and only from the columns asked for.
"""

import csv
import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, product
from pathlib import Path

import numpy as np

from flyleg_envs.progress import progress
from flyleg_envs.tables import cells, checks, limits, names
from flyleg_envs.tables.text import read_text

_SEPARATORS = ("\t", ";", ",", "|", None)  # None is any run of spaces
_TOP_LINES = 200  # not counting blank lines and comments
_TELLING_ROWS = 2000  # in which to look for a decimal mark
_LONGEST_LINE = 2**20
_QUIET_LENGTH = 2**24  # a shorter text is read before a progress bar could be of use
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_IN_DEGREES = re.compile(r"indegrees\W+(yes|no)\b", re.IGNORECASE)
_BLANK = re.compile(r"[\s,;|\"]*|```\w*\s*")
# A row that starts with a spreadsheet's error, such as #DIV/0! or ####, is no comment.
_COMMENT = re.compile(r"[\s,;\"]*#(?!(N/A|[A-Z/0]+[!?]|#+)\"?[,;\t]+\"?[-\w#])")
_FLAGS = dict.fromkeys(("true", "yes"), 1) | dict.fromkeys(("false", "no"), 0)
_CLOCKS = (*names.TIME, *names.FRAME)
# The rows of numbers below a header, and the share of their cells that may be text. Two rows are
# asked for first, since a .trc file has one among its settings.
_SEARCHES = ((2, 0.5), (1, 0.5), (2, 0.9))

_Header = tuple[str | None, tuple[str, ...], tuple[str, ...], int]  # the last fields of a table


@dataclass(frozen=True)
class TextTable:
    path: Path
    text: str = field(repr=False)
    separator: str | None
    above: tuple[str, ...]  # the lines above the header, without the blank ones
    columns: tuple[str, ...]
    header_line: int

    def split(self, line: str) -> tuple[str, ...]:
        return _cells(line, self.separator)

    @property
    def is_opensim(self) -> bool:
        return any(cells.key(line) == "endheader" for line in self.above)

    @property
    def degrees(self) -> bool | None:
        """What an OpenSim header says of its angles, if anything."""
        stated = _IN_DEGREES.search("\n".join(self.above))
        return stated[1].casefold() == "yes" if stated and self.is_opensim else None

    def check_format(self, kind: str, known: int) -> tuple[bool, list[str]]:
        """Refuse another version of a format. Say if it is stamped, and give the other comments."""
        is_stamped, notes = False, []
        for line in filter(_COMMENT.match, self.above):
            line = re.sub(r"[,;\t]{2,}$", "", line)  # A spreadsheet pads a comment, and quotes it.
            line = line if line.startswith("#") else ",".join(_split(line, self.separator))
            note = line.partition("#")[2].strip()
            if not (stamp := re.match(rf"flyleg {kind}\W+format\s+([\d.]+)", note, re.IGNORECASE)):
                notes.append(note)
            elif not (is_stamped := stamp[1] == str(known)):
                raise ValueError(
                    f"{self.path} has {kind} format {stamp[1]}, and this release reads format "
                    f"{known}. Upgrade flyleg-envs."
                )
        return is_stamped, notes

    def read(self, columns: Sequence[int], show: bool = False) -> tuple[np.ndarray, checks.Where]:
        """Those columns (rows, columns), NaN where a cell is empty, and where each row stands."""
        values, lines = array("d"), array("q")
        show = show and len(self.text) > _QUIET_LENGTH
        with progress(f"Reading {self.path.name}", _line_count(self.text), show) as update:
            for line, row in self.rows():
                values.extend([self.number(row, column, line) for column in columns])
                lines.append(line)
                if len(lines) % 4096 == 0:
                    update(line)
        numbers = np.frombuffer(values).reshape(len(lines), len(columns))
        return numbers, lambda row: f"{self.path}, line {lines[row]}"

    def labels(self, column: int) -> list[str]:
        """The text of a column, which no row may lack."""
        found = []
        for line, row in self.rows():
            if not (label := row[column].strip()):
                raise self._fault(line, row, column, "Fill it in, or delete the row")
            found.append(label)
        return found

    def flags(self, column: int, blank: int | None = None, **words: int) -> np.ndarray:
        """A column of 1 and 0, true and false, or these `words`, as booleans."""
        meanings, found = _FLAGS | words, []
        for line, row in self.rows():
            value: float | None = blank
            if cells.is_number(row[column]):
                value = self.number(row, column, line)
            elif cells.is_text(row[column]):
                value = meanings.get(row[column].strip().casefold())
            if value not in (0, 1):
                raise self._fault(line, row, column, "Give 1 for yes and 0 for no, on every row")
            found.append(value)
        return np.array(found, bool)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """The number of each line below the header that is a row, and its cells."""
        lines = _lines(self.path, self.text)
        for line, text in lines:
            if line <= self.header_line or (_COMMENT.match(text) and self._is_comment(text, line)):
                continue
            while text.count('"') % 2 and _split(text + "\n", self.separator)[-1].endswith("\n"):
                _, more = next(lines, (0, ""))  # A cell may go on, but not over another row.
                if not more or len(more.split(self.separator)) >= len(self.columns):
                    raise ValueError(f"{self.path}, line {line} has an unclosed quote. Close it.")
                text += " " + more
            row = _split(text, self.separator)
            if len(row) < len(self.columns) or "".join(row[len(self.columns) :]).strip():
                remedy = "Name every column; with decimal commas, separate the cells by semicolons"
                if len(row) < len(self.columns):
                    remedy = "Complete or delete the row; the file may have been cut short"
                raise ValueError(
                    f"{self.path}, line {line}: the row has {len(row)} cells, and the header on "
                    f"line {self.header_line} has {len(self.columns)}. {remedy}."
                )
            yield line, row

    def number(self, row: list[str], column: int, line: int) -> float:
        try:
            return cells.number(row[column], self._decimal)
        except ValueError as error:
            name = f"{self.columns[column]} (column {column + 1})".strip()
            raise ValueError(
                f"{self.path}, line {line}: {name} is {row[column].strip()[:40]!r}, {error}."
            ) from None

    @cached_property
    def _decimal(self) -> str:
        """Where no cell tells, semicolons leave it open."""
        top = (cell for _, row in islice(self.rows(), _TELLING_ROWS) for cell in row)
        return cells.decimal_mark(top) or ("unknown" if self.separator == ";" else ".")

    def _is_comment(self, text: str, line: int) -> bool:
        """A name may start with # too, but a time may not."""
        row = _cells(text, self.separator)
        first = next(column for column, cell in enumerate(row) if cell)
        if first >= len(self.columns) or cells.key(self.columns[first]) in _CLOCKS:
            return True
        is_spaced = row[first].startswith("# ") or row[first] == "#"
        is_whole = len(row) >= len(self.columns) and not any(row[len(self.columns) :])
        if is_spaced and is_whole and any(row[first + 1 :]):
            raise ValueError(
                f"{self.path}, line {line} may be a comment, or a row whose name starts with #. "
                "Delete the line, or the space after the #."
            )
        return is_spaced or (len(row) == 1 and not is_whole)

    def _fault(self, line: int, row: list[str], column: int, remedy: str) -> ValueError:
        cell = repr(row[column].strip()[:40]) if row[column].strip() else "empty"
        return ValueError(f"{self.path}, line {line}: {self.columns[column]} is {cell}. {remedy}.")


def open_table(path: Path, named: Sequence[str] = ()) -> TextTable:
    limits.check_file(path)
    return parse_table(read_text(path), path, named)


def parse_table(content: str, path: Path, named: Sequence[str] = ()) -> TextTable:
    """Find a table's header: a row of names above rows of numbers.

    With the spellings of a column that it must have as `named`, the rows may be of text.
    """
    limits.check_length(path, _line_count(content) - _TOP_LINES)
    top, left = {}, _TOP_LINES
    for line, text in islice(_lines(path, content), 100 * _TOP_LINES):
        top[line] = text
        if not (left := left - (not _COMMENT.match(text))):
            break
    for header in chain(_above_numbers(top), _with_name(top, named)):
        table = TextTable(path, content, *header)
        if not named or names.find_column(table.columns, named, path) is not None:
            return table
    if named:
        raise ValueError(f"{path} has no column named {named[0]}. Add one, and save it as CSV.")
    raise ValueError(
        f"{path} has no row of column names followed by rows of numbers. Give it a header and "
        "a row for each frame, and save it as CSV."
    )


def _above_numbers(top: dict[int, str]) -> Iterator[_Header]:
    """The lines above the first numbers. One may be a comment, as numpy.savetxt writes it."""
    lines = list(top.values())
    start = max((i for i, text in enumerate(lines) if "endheader" in text.lower()), default=0)
    body = [i for i in range(start, len(lines)) if not _COMMENT.match(lines[i])]
    for (needed, most_text), separator in product(_SEARCHES, _SEPARATORS):
        for first in range(len(body) - needed + 1):
            rows = [_cells(lines[i], separator) for i in body[first : first + needed]]
            if all(_is_data(row, most_text) for row in rows):
                break
        else:
            continue
        for last in body[:first][-1:] + list(range(start, body[first]))[-1:]:
            at = last = lines.index(lines[last], start)  # if it repeats
            columns = _cells(lines[at] if at in body else lines[at].lstrip("# "), separator)
            if at and all("".join(cells.words(cell)) in {"", *cells.UNITS} for cell in columns):
                at -= 1  # a row of units below the names
                pairs = zip(_cells(lines[at], separator), columns, strict=False)
                columns = tuple(f"{x} {unit}" if cells.words(unit) else x for x, unit in pairs)
            elif at and len(columns) > 2 and not any(columns[1:]):
                at -= 1  # pandas puts the name of an index below several rows of names
                columns = (columns[0], *_cells(lines[at], separator)[1:])
            columns = without_empty_end(columns)
            if _are_names(columns) and (last in body or len(columns) == len(rows[0])):
                yield separator, tuple(lines[:at]), columns, list(top)[last]


def _with_name(top: dict[int, str], named: Sequence[str]) -> Iterator[_Header]:
    """The lines that have one of these names. A comment, or a title of one word, comes last."""
    found = []
    for separator, (line, text) in product(_SEPARATORS if named else (), top.items()):
        columns = without_empty_end(_cells(text, separator))
        is_split = separator or not re.search("[,;|]", text)
        if is_split and any(cells.key(name) in named for name in columns):
            found.append((separator, (), columns, line))
    yield from sorted(found, key=lambda x: (bool(_COMMENT.match(top[x[3]])), len(x[2]) < 2))


def without_empty_end(row: tuple[str, ...]) -> tuple[str, ...]:
    return row[: max((i + 1 for i, cell in enumerate(row) if cell), default=0)]


def _are_names(row: Sequence[str]) -> bool:
    if len(row) < 2 or _is_data(row):
        return False
    # With a number and no clock, it is a row of values that has much text.
    has_clock = any(cells.key(cell) in _CLOCKS for cell in row)
    return has_clock or not any(map(_is_value, row))


def _is_data(row: Sequence[str], most_text: float = 0.5) -> bool:
    text = sum(map(cells.is_text, row[:50]))
    return len(row) > 1 and text <= most_text * len(row[:50]) and any(map(_is_value, row))


def _is_value(cell: str) -> bool:
    return cell.casefold() == "nan" or cells.is_number(cell)


def _cells(text: str, separator: str | None) -> tuple[str, ...]:
    return tuple(cell.strip() for cell in _split(text, separator))


def _split(text: str, separator: str | None) -> list[str]:
    if '"' not in text:
        return text.split(separator)
    try:
        return next(csv.reader([text], delimiter=separator or " ", skipinitialspace=True))
    except csv.Error:
        return [text]


def _lines(path: Path, content: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, numbered from 1."""
    for line, match in enumerate(_LINE.finditer(content), start=1):
        if match.end() - match.start() > _LONGEST_LINE:
            raise ValueError(
                f"{path}, line {line} has over a million characters. Put each frame on a line."
            )
        text = match[1].strip("\ufeff\x1a")
        if not _BLANK.fullmatch(text):
            yield line, text


def _line_count(content: str) -> int:
    return max(content.count("\n"), content.count("\r"))
