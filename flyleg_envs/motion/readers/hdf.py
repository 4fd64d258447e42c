"""HDF5 files: DeepLabCut's, which is a pandas table, sleap-anipose's and NWB.

They are read with h5py, because pandas would unpickle the file's attributes and so run its code.
"""

import io
import posixpath
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from flyleg_envs.motion.readers.arrays import from_arrays, on_one_clock
from flyleg_envs.motion.readers.plain_pickle import load_plain
from flyleg_envs.motion.readers.recording import Recording, find_clocks, flat_names
from flyleg_envs.tables import limits

Columns = list[tuple[Any, np.ndarray]]  # each column's label and values
# To (frames, flies, nodes, 3), from sleap-anipose's order, MATLAB's and SLEAP's own.
_SLEAP_AXES = ((0, 1, 2, 3), (3, 2, 1, 0), (3, 0, 2, 1))


def read_hdf(path: Path) -> Recording:
    try:
        with h5py.File(path, "r") as file:
            if isinstance(file.get("tracks", getlink=True), h5py.HardLink):
                return _sleap(path, file)
            if "nwb_version" in file.attrs:
                return _nwb(path, file)
            groups = [_member(path, file, name) for name in file]
            frames = [group for group in groups if "pandas_type" in group.attrs]
            if len(frames) != 1:
                raise ValueError(
                    f"{path} holds {len(frames)} pandas tables, where DeepLabCut writes one. "
                    "Save the recording alone, or as CSV."
                )
            read = _table if "table" in frames[0] else _fixed
            index, columns = read(path, frames[0])
    except (OSError, LookupError, TypeError, RuntimeError, UnicodeError) as error:
        raise ValueError(
            f"{path} cannot be read ({error}). Save it again, with zlib or no "
            "compression, or as CSV."
        ) from None
    levels = [list(map(str, x)) if isinstance(x, tuple) else [str(x)] for x, _ in columns]
    # Of three or more levels, the first names the network that scored the video.
    names = flat_names([x[1:] if len(x) > 2 else x for x in levels])
    arrays = {name: values for name, (_, values) in zip(names, columns, strict=True)}
    if index is not None:
        arrays.setdefault("frame" if index.dtype.kind in "iu" else "time", index)
    return from_arrays(path, "DeepLabCut H5", arrays)


def _sleap(path: Path, file: h5py.File) -> Recording:
    """The nodes have names only if a user has added them."""
    stored = _member(path, file, "tracks")[:]
    nodes = []
    if "node_names" in file:
        nodes = [name.decode() for name in _member(path, file, "node_names")[:].astype(bytes)]
    layouts = [stored.transpose(order) for order in _SLEAP_AXES if stored.ndim == 4]
    if not (layouts := [x for x in layouts if x.shape[3] == 3]):
        raise ValueError(
            f"{path}: tracks is {stored.shape}, where 3-D points are (frames, flies, nodes, 3). "
            "Triangulate SLEAP's 2-D tracks with sleap-anipose first."
        )
    tracks = next((x for x in layouts if x.shape[2] == len(nodes)), layouts[0])
    _, flies, count, _ = tracks.shape
    nodes = nodes or [f"node{node}" for node in range(count)]
    if len(set(nodes)) != count or len(nodes) != count:
        raise ValueError(f"{path}: node_names needs {count} different names. Save them again.")
    named = {
        f"track{fly}_{name}" if flies > 1 else name: tracks[:, fly, node]
        for fly in range(flies)
        for node, name in enumerate(nodes)
    }
    members = list(file)
    for clock in (members[i] for kind in find_clocks(members, path) for i in kind):
        if getattr(member := _member(path, file, clock), "size", 0) == len(tracks):
            named[clock] = member[()]
    return from_arrays(path, "sleap-anipose H5", named)


def _nwb(path: Path, file: h5py.File) -> Recording:
    """ndx-pose has a time series for each point, and a group of them for each fly or camera."""
    paths: list[str] = []
    file.visit(paths.append)
    poses = [file[x] for x in paths if _text(file[x], "neurodata_type") == "PoseEstimationSeries"]
    if not (spatial := [x for x in poses if _member(path, x, "data").shape[1:] == (3,)]):
        raise ValueError(
            f"{path} has {len(poses)} PoseEstimationSeries, and none is in 3-D. Save triangulated "
            "keypoints with ndx-pose."
        )
    shared = posixpath.commonpath([group.parent.name for group in spatial])
    series = {}
    for group in spatial:
        name, data = posixpath.relpath(group.name, shared), _member(path, group, "data")
        if "timestamps" in group:
            time = _member(path, group, "timestamps")[:]
        else:
            start = _member(path, group, "starting_time")
            time = start[()] + np.arange(len(data)) / float(start.attrs["rate"])
        if len(time) != len(data):
            raise ValueError(f"{path}: {name} has {len(data)} frames, and {len(time)} timestamps.")
        scale, offset = data.attrs.get("conversion", 1), data.attrs.get("offset", 0)
        series[name] = time, data[:].astype(float) * scale + offset
        if "confidence" in group:
            series[f"{name}_score"] = time, _member(path, group, "confidence")[:]
    unit = _text(data, "unit").replace("meters", "m").replace("milli", "m")
    recording = from_arrays(path, "NWB", on_one_clock(path, "time (s)", series))
    return replace(recording, length_unit=unit)


def _text(member: h5py.HLObject, attribute: str) -> str:
    value = member.attrs.get(attribute, "")
    return value.decode() if isinstance(value, bytes) else str(value)


def _table(path: Path, group: h5py.Group) -> tuple[np.ndarray | None, Columns]:
    """pandas' `format="table"`, which DeepLabCut uses. Its labels are pickled lists."""
    table = _member(path, group, "table")
    rows = table[:]
    columns: Columns = []
    for field in rows.dtype.names or ():
        if field != "index":
            labels = load_plain(io.BytesIO(bytes(table.attrs[f"{field}_kind"])), path)
            columns += zip(labels, rows[field].reshape(len(rows), len(labels)).T, strict=True)
    return rows["index"], columns


def _fixed(path: Path, group: h5py.Group) -> tuple[np.ndarray | None, Columns]:
    """pandas' default format, which a file has after a user's script has saved it again."""

    def read(name: str) -> np.ndarray:
        values = _member(path, group, name)[:]
        return np.char.decode(values, "utf-8") if values.dtype.kind == "S" else values

    columns: Columns = []
    for block in range(group.attrs["nblocks"]):
        items, values = f"block{block}_items", read(f"block{block}_values")
        if values.ndim != 2:
            continue  # a block of text
        count = group.attrs.get(f"{items}_nlevels", 0)
        levels = [read(f"{items}_level{i}")[read(f"{items}_label{i}")] for i in range(count)]
        labels: Any = zip(*levels, strict=True) if levels else read(items)
        columns += zip(labels, values.T, strict=True)
    return read("axis1") if "axis1" in group else None, columns


def _member(path: Path, group: h5py.Group, name: str) -> Any:
    """A member that lies in this file and within the limits."""
    link = group.get(name, getlink=True)
    member = None if isinstance(link, h5py.ExternalLink) else group[name]
    is_data = isinstance(member, h5py.Dataset)
    if (
        member is None
        or member.file != group.file
        or (is_data and (member.external or member.is_virtual))
    ):
        raise ValueError(f"{path}: {name} is a link to other data. Save the table itself.")
    if is_data:
        limits.check_length(path, max(member.shape or (), default=0))
        limits.check_bytes(path, member.nbytes)
    return member
