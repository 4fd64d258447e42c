"""Write a table of muscles' levels with one of the faults that real ones have."""

from pathlib import Path

BLANKS = ("empty", "nan", "sentinel")
HARMLESS = (*BLANKS, "remarks", "repeat", "columns")
HARMFUL = ("run of empties", "rows lost", "milliseconds", "swap", "word", "cut", "misspelled")


def damaged(time, columns, rng, gaps=True):
    """The file's name, and whether a reader must still get the right result from it.

    Where a signal may have no `gaps`, as a drive may not, a blank may be refused.
    """
    header = ["time", *columns]
    rows = [[f"{x:.8g}" for x in row] for row in zip(time, *columns.values(), strict=True)]
    fault = rng.choice(HARMLESS + HARMFUL)
    at, column = rng.integers(1, len(rows) - 2), rng.integers(1, len(header))
    run = slice(at, at + rng.integers(len(rows) // 10, len(rows) // 2))
    if cell := {"empty": " ", "nan": "NaN", "sentinel": "-999", "word": "lost"}.get(fault):
        rows[at][column] = cell.strip()
    elif fault == "remarks":
        header, rows = [*header, "remark"], [[*row, rng.choice(["ok", "moved"])] for row in rows]
    elif fault == "repeat":
        rows.insert(at, rows[at])
    elif fault == "columns":
        header, rows = header[::-1], [row[::-1] for row in rows]
    elif fault == "run of empties":
        for row in rows[run]:
            row[column] = ""
    elif fault == "rows lost":
        del rows[run.start : min(run.stop, len(rows) - 1)]
    elif fault == "milliseconds":
        rows = [[f"{1000 * float(row[0]):.8g}", *row[1:]] for row in rows]
    elif fault == "swap":
        rows[at], rows[at + 1] = rows[at + 1], rows[at]
    elif fault == "cut":
        del rows[-1][-1]
    else:
        header[column] += "x"
    Path("damaged.csv").write_text("".join(",".join(row) + "\n" for row in [header, *rows]))
    return "damaged.csv", fault in HARMLESS and (gaps or fault not in BLANKS)
