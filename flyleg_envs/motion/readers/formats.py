"""Open a recording by its content, since suffixes mislead: SeqIKPy's pose3d.h5 is a pickle.

NumPy's .npz and Python's pickles, as SeqIKPy, Spotlight and DeepFly3D save them, are read here.
"""

import zipfile
import zlib
from itertools import product
from pathlib import Path

import numpy as np

from flyleg_envs.motion.readers.arrays import from_arrays
from flyleg_envs.motion.readers.plain_pickle import load_plain
from flyleg_envs.motion.readers.recording import DEEPFLY3D, Recording
from flyleg_envs.motion.readers.text import read_table
from flyleg_envs.tables import limits

_SPOTLIGHT_POINTS = "rawpred_egoxyz"


def open_recording(path: Path, show_progress: bool = False) -> Recording:
    limits.check_file(path)
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(b"\x89HDF"):
        from flyleg_envs.motion.readers.hdf import read_hdf

        return read_hdf(path)
    if start.startswith(b"PK\x03\x04"):
        return _read_npz(path)
    if start.startswith(b"\x80") or path.suffix.casefold() in (".pkl", ".pickle"):
        return _read_pickle(path)
    return read_table(path, show_progress)


def _read_pickle(path: Path) -> Recording:
    with path.open("rb") as file:
        content = load_plain(file, path)
    if not isinstance(content, dict):
        raise ValueError(
            f"{path} holds no dict, so its arrays have no names. Save a dict from each keypoint's "
            "name to its positions (frames, 3), or from LF_leg to (frames, 5, 3)."
        )
    content = {str(name): values for name, values in content.items()}
    # The other array has had each side's legs moved onto a template fly, and perhaps mirrored.
    points = content.get("points3d_wo_procrustes", content.get("points3d"))
    if isinstance(points, np.ndarray) and points.shape[1:] == (38, 3):
        # Each side has 19 points, of which the first 15 are three legs'. The right comes first.
        for (half, side), (leg, pair) in product(enumerate("RL"), enumerate("FMH")):
            content[f"{side}{pair}_leg"] = points[:, 19 * half + 5 * leg :][:, :5]
        return from_arrays(path, DEEPFLY3D, content)
    legs = [x for leg in ("LF_leg", "RF_leg") if isinstance(x := content.get(leg), dict)]
    format = "df3dPostProcessing" if legs else "NeuroMechFly" if "meta" in content else "SeqIKPy"
    return from_arrays(path, f"{format} pickle", content)


def _read_npz(path: Path) -> Recording:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if m.filename.endswith(".npy")]
            limits.check_bytes(path, sum(member.file_size for member in members))
            arrays = {m.filename.removesuffix(".npy"): _read_npy(path, archive, m) for m in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"{path} is damaged ({error}). Save or copy it again.") from None
    if not arrays:
        raise ValueError(f"{path} holds no NumPy arrays. If it is a spreadsheet, save it as CSV.")
    if _SPOTLIGHT_POINTS not in arrays:
        return from_arrays(path, "NumPy archive", arrays)
    points, labels = arrays[_SPOTLIGHT_POINTS], arrays.get("keypoints", np.empty(0))
    if points.ndim != 3 or labels.shape != (points.shape[1], 3):
        raise ValueError(
            f"{path}: {_SPOTLIGHT_POINTS} is {points.shape} and keypoints is {labels.shape}. "
            "Spotlight saves (frames, n, 3), and a (leg, parent, child) name for each of the n."
        )
    named = {"_".join(map(str, filter(None, x))): points[:, i] for i, x in enumerate(labels)}
    settings = {name: value for name, value in arrays.items() if value.size == 1}
    return from_arrays(path, "Spotlight", named | settings)


def _read_npy(path: Path, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    place = f"{path}, {member.filename}"
    with archive.open(member) as file:
        if b"'|O'" in file.readline(2**16):  # the header of an array of objects, then their pickle
            return np.asarray(load_plain(file, place), dtype=object)
        file.seek(0)
        try:
            return np.lib.format.read_array(file, allow_pickle=False)
        except (ValueError, MemoryError) as error:
            raise ValueError(f"{place} is damaged ({error}). Save it again.") from None
