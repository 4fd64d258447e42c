"""Find columns by name, however another tool or a person has spelled them."""

import re
from collections.abc import Iterable, Mapping, Sequence

from flyleg_envs.tables import cells

TIME = ("time", "t", "timestamp", "timestamps", "times", "seconds", "timein")
SPIKE_TIME = (*TIME, "spiketime", "spiketimes")
FRAME = ("fnum", "frame", "frames", "frameindex", "frameidx", "framenumber", "frameno")
ROW = ("", "index", "unnamed0")  # what spreadsheets and pandas head row numbers with
REMARK = ("note", "remark", "comment")  # how the name of a column for people starts

# FlyMimic marks a part with its kind and its leg, as in joint_LFCoxa_yaw, LFC_… and m_coxa.
_PREFIX = re.compile(r"^(?:(?:joint_)?LF(?:[CF]_|(?=[A-Z][a-z]))|m_)")
_RENAMED = {
    "Thorax": "thorax",
    "LFF_accesory_trochanter_flexor": "accessory_trochanter_flexor",
    "LFTibia_flex_93434": "tibia_flexor",
    "LFTibia_extensor_93932": "tibia_extensor",
}
_QUANTITY = re.compile(r"(.+?)[\W_]+(activation|excitation|recorded|simulated)\W*", re.IGNORECASE)


def is_time(name: object) -> bool:
    return cells.key(str(name)) in SPIKE_TIME


def plain_name(name: str) -> str:
    """A name that an anatomy table accepts. FlyMimic's become those of the `published` table."""
    if name in _RENAMED:
        return _RENAMED[name]
    if _PREFIX.match(name):
        name = _PREFIX.sub("", name).lower()
    return re.sub(r"^(?=\d)|[^A-Za-z0-9_]", "_", name)


def part_and_quantity(column: str) -> tuple[str, str]:
    """The part that a column is about, and which of its quantities, if the name says so.

    `biceps activation` and OpenSim's `/forceset/biceps/activation` both give biceps and activation.
    """
    part, quantity = column.strip().removesuffix("/value"), ""
    if part.endswith(("/speed", "/fiber_length")):
        part, _, quantity = part.rpartition("/")
    elif match := _QUANTITY.fullmatch(cells.without_unit(part)):
        part, quantity = match[1], match[2].lower()
    return part.rpartition("/")[2], quantity


def find_column(columns: Sequence[str], aliases: Iterable[str], place: object) -> int | None:
    """The column that has the first of these names, whatever its case, punctuation and unit."""
    keys = [cells.key(column) for column in columns]
    for alias in map(cells.key, aliases):
        found = [i for i, key in enumerate(keys) if key == alias]
        if len(found) > 1:
            raise ValueError(
                f"{place}: columns {found[0] + 1} and {found[1] + 1} are both named "
                f"{columns[found[0]]!r}. Delete or rename one."
            )
        if found:
            return found[0]
    return None


def match_columns(
    columns: Sequence[str], wanted: Sequence[str], place: object, *quantities: str
) -> dict[str, int]:
    """The column of each wanted part that has one, in the order of `wanted`.

    A column may have the part's own name, FlyMimic's or an OpenSim path. Its name may end in one of
    the `quantities`, of which the first is preferred.
    """
    split = [(column, "") if column in wanted else part_and_quantity(column) for column in columns]
    found = {}
    for name in wanted:
        for quantity in (*quantities, ""):
            # Two parts may differ only in case or punctuation, so an exact name belongs to its own.
            parts = [
                part if own == quantity and (part == name or part not in wanted) else "?other"
                for part, own in split
            ]
            if (column := find_column(parts, _aliases(name), place)) is not None:
                found[name] = column
                break
    return found


def match_mapped(
    given: Mapping[str, str], ours: Sequence[str], theirs: Sequence[str], kind: str, place: object
) -> dict[str, int]:
    """What `--map` says: for some of `ours`, which of `theirs`, the file's names, it is."""
    found = {}
    for our, their in given.items():
        if not (meant := list(match_columns([our], ours, "--map"))):
            raise ValueError(f"Cannot map {our!r}. Choose from {', '.join(ours)}.")
        index = theirs.index(their) if their in theirs else find_column(theirs, [their], place)
        if index is None:
            raise ValueError(f"{place} has no {kind} {their!r}. It has {', '.join(theirs[:40])}.")
        found[meant[-1]] = index  # the more specific, where a name fits two
    return found


def _aliases(name: str) -> list[str]:
    renamed = [theirs for theirs, ours in _RENAMED.items() if ours == name]
    return [name, *(f"{leg} {name}" for leg in ("LF", "LFC", "LFF")), *renamed]
