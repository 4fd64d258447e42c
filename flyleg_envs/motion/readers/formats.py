"""Open a recording by its content, since suffixes mislead: SeqIKPy's pose3d.h5 is a pickle."""

from pathlib import Path

from flyleg_envs.motion.readers.dicts import read_npz, read_pickle
from flyleg_envs.motion.readers.recording import Recording
from flyleg_envs.motion.readers.text import read_table
from flyleg_envs.tables import limits


def open_recording(path: Path, show_progress: bool = False) -> Recording:
    limits.check_file(path)
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(b"\x89HDF"):
        from flyleg_envs.motion.readers.hdf import read_hdf

        return read_hdf(path)
    if start.startswith(b"PK\x03\x04"):
        return read_npz(path)
    if start.startswith(b"\x80") or path.suffix.casefold() in (".pkl", ".pickle"):
        return read_pickle(path)
    return read_table(path, show_progress)
