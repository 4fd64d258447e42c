"""The ways in which people and spreadsheets save one comma-separated table."""

import re


def _rows(text, change):
    lines = text.splitlines()
    return "\n".join(s if s.startswith("#") else change(s) for s in lines) + "\n"


def _decimal_commas(line, separator):
    return re.sub(r"(?<=\d)\.(?=\d)", ",", line.replace(",", separator))


def _quoted(line):
    return '"' + line.replace(",", '","') + '"'


SAVINGS = {
    "semicolons": lambda t: _rows(t, lambda s: s.replace(",", ";")).encode(),
    "tabs": lambda t: _rows(t, lambda s: s.replace(",", "\t")).encode(),
    "padded": lambda t: _rows(t, lambda s: s.replace(",", " , ")).encode(),
    "decimal commas": lambda t: _rows(t, lambda s: _decimal_commas(s, ";")).encode(),
    "quoted decimal commas": lambda t: _rows(t, lambda s: _quoted(s).replace(".", ",")).encode(),
    "trailing separator": lambda t: _rows(t, lambda s: s + ",").encode(),
    "byte-order mark": lambda t: t.encode("utf-8-sig"),
    "utf-16": lambda t: t.encode("utf-16"),
    "utf-16 without a mark": lambda t: t.encode("utf-16-be"),
    "windows-1252": lambda t: ("Fliege 3 (µ)\n" + t).encode("cp1252"),
    "crlf": lambda t: t.replace("\n", "\r\n").encode(),
    "cr": lambda t: t.replace("\n", "\r").encode(),
    "upper case": lambda t: _rows(t, str.upper).encode(),
    "reversed columns": lambda t: _rows(t, lambda s: ",".join(s.split(",")[::-1])).encode(),
    "blank rows": lambda t: ("\n" + t.replace("\n", "\n\n,,,\n")).encode(),
    "title": lambda t: ("Fly 3, trial 2, 2024\n\n" + t).encode(),
    "separator hint": lambda t: ("sep=,\n" + t).encode(),
    "unicode minus": lambda t: _rows(t, lambda s: s.replace(",-", ",−")).encode(),
    "code fence": lambda t: f"```csv\n{t}```\n".encode(),
    "no last line end": lambda t: t.rstrip().encode(),
}
