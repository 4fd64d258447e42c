"""What the cells of a table mean: numbers as people write them, and names with their units."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

PER_SECOND = (
    dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1)
    | dict.fromkeys(("ms", "msec", "msecs", "millis", "millisecond", "milliseconds"), 1000)
    | dict.fromkeys(("us", "usec", "microsecond", "microseconds"), 1_000_000)
    | dict.fromkeys(("ns", "nsec", "nanosecond", "nanoseconds"), 1_000_000_000)
)
RADIANS = dict.fromkeys(("rad", "radian", "radians"), 1.0) | dict.fromkeys(
    ("deg", "degree", "degrees"), math.pi / 180
)
UNITS = {*PER_SECOND, *RADIANS, "m", "cm", "mm", "um", "un"}

_MISSING = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "<na>", "null", "none", "-nan(ind)"}
_DECIMAL = r"[+-]?(\d+{0}?\d*|{0}\d+)([eE][+-]?\d+)?"
_WITH_COMMA = re.compile(_DECIMAL.format(","))
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'’ ])\d{3}(\1\d{3})*((?!\1)[.,]\d*)?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234: a decimal mark, or thousands?


def number(cell: str, decimal: str | None = None) -> float:
    """The value of a cell, or NaN if it is empty. `decimal` is the mark that its file uses."""
    if decimal in (None, ".") or "." not in cell:
        try:  # the quick way, for a plain number
            return float(cell.replace(decimal or ".", "."))
        except ValueError:
            pass
    text = unicodedata.normalize("NFKC", cell).strip().lstrip("'").replace("−", "-")
    if text.casefold() in _MISSING:
        return math.nan
    if _EITHER.fullmatch(text):
        if decimal and decimal not in text:
            raise ValueError(
                "which is ambiguous, since its mark may be a decimal mark or stand for thousands. "
                "Save the file with one decimal mark and no thousands separator"
            )
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", ".") if _WITH_COMMA.fullmatch(text) else text)
    except ValueError:
        raise ValueError("which is not a number. Correct it") from None


def is_number(cell: str) -> bool:
    """Whether a cell holds a number. An empty cell and a NaN do not."""
    return not is_text(cell) and not math.isnan(number(cell))


def is_text(cell: str) -> bool:
    try:
        number(cell)
    except ValueError:
        return True
    return False


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most cells use, if any tells. One like 1,234 does not."""
    marked = (cell.strip() for cell in cells if ("," in cell or "." in cell) and is_number(cell))
    telling = list(islice((cell for cell in marked if not _EITHER.fullmatch(cell)), 200))
    commas = sum(cell.rfind(",") > cell.rfind(".") for cell in telling)
    return ("," if 2 * commas > len(telling) else ".") if telling else None


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """A name's words in lower case: `Coxa-Yaw (°)` gives coxa, yaw and deg."""
    text = unicodedata.normalize("NFKC", name).casefold()
    return tuple(re.findall(r"[^\W_]+", text.replace("°", " deg").replace("μ", "u")))


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A column's name without its case, punctuation and unit, for comparing."""
    return stem(without_unit(name))


def stem(name: str) -> str:
    """A name's words run together, less those that only say what kind of thing it is."""
    parts = words(name)
    while len(parts) > 1 and parts[0] in ("m", "marker", "landmark"):
        parts = parts[1:]
    return "".join([part for part in parts if part not in ("leg", "joint")] or parts)


def unit(name: str) -> str | None:
    """The unit at the end of a column's name, as in `time (ms)` or `coxa_yaw_deg`."""
    parts = words(name)
    return parts[-1] if len(parts) > 1 and parts[-1] in UNITS else None


def without_unit(name: str) -> str:
    return re.sub(r"[\W_]*(°|[^\W_]+)[\s)\]]*$", "", name) if unit(name) else name
