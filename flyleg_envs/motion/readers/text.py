"""Recordings in text: Anipose and DeepLabCut CSV, any other CSV, and OpenSim's .trc, .mot, .sto."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from flyleg_envs.motion.clip_file import source_of
from flyleg_envs.motion.readers import trc
from flyleg_envs.motion.readers.headers import deeplabcut_columns, stacked_columns
from flyleg_envs.motion.readers.long_table import read_long
from flyleg_envs.motion.readers.recording import Recording
from flyleg_envs.tables import cells
from flyleg_envs.tables.text_table import open_table


def read_table(path: Path, show_progress: bool = False) -> Recording:
    table = open_table(path)
    if markers := trc.marker_row(table):
        table = replace(table, columns=trc.trc_columns(markers))
    read = partial(table.read, show_progress=show_progress)
    unit, notes = trc.setting(table, "units"), source_of(table)
    plain = Recording(path, "CSV", table.columns, read, length_unit=unit, notes=notes)
    keys = [cells.key(name) for name in table.columns]
    if keys.count("x") < 2 and (long := read_long(table)):
        return long
    if "coords" in keys:
        return replace(plain, format="DeepLabCut CSV", columns=deeplabcut_columns(table))
    if markers:
        rate = trc.setting(table, "datarate")
        fps = cells.number(rate) if cells.is_number(rate) else None
        return replace(plain, format="TRC", fps=fps, is_opensim=True)
    if keys.count("x") > 1 and table.above:
        return replace(plain, columns=stacked_columns(table))
    if table.is_opensim:
        return replace(plain, format="OpenSim motion", degrees=table.degrees, is_opensim=True)
    return replace(plain, format="Anipose CSV") if "fnum" in keys else plain
