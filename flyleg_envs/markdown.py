"""Markdown tables, in which every cell is plain text."""

import re
from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [[escape(cell) for cell in row] for row in (header, *rows)]
    lines.insert(1, ["---"] * len(header))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def escape(value: object) -> str:
    """One line that cannot become a link, a tag, a formula, emphasis or another cell."""
    text = "".join(x if x.isprintable() else " " for x in str(value))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    special = r"[\\`*\[\]|~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."
    return re.sub(special, r"\\\g<0>", " ".join(text.split()))
