"""Markers: write a model's, read recorded ones, and measure the rigid distances between them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from flyleg_envs.biomech.osim.model_file import writable_for_opensim
from flyleg_envs.biomech.osim.rig import Rig, Source
from flyleg_envs.biomech.osim.trial import Trial, window
from flyleg_envs.files import PathLike, write_text
from flyleg_envs.model.anatomy import MILLIMETRES
from flyleg_envs.model.names import choose
from flyleg_envs.motion.library import Motion
from flyleg_envs.motion.readers.formats import open_recording
from flyleg_envs.motion.retarget.keypoints import list_keypoints
from flyleg_envs.tables import cells
from flyleg_envs.tables.names import match_columns, match_mapped
from flyleg_envs.tables.series import series_of

_PLAUSIBLE = 3.0  # a recording further than this factor from the model's size is in other units


@dataclass(frozen=True, eq=False)
class Markers:
    """Recorded points on a limb, for `inverse_kinematics` and `scale`.

    `positions` is (frames, markers, 3), in mm, in the model's ground frame, where y is up. A hidden
    marker is NaN. `time` has the frames' times in s, and `names` says which of the model's markers
    each is.
    """

    time: np.ndarray
    names: tuple[str, ...]
    positions: np.ndarray

    def seen(self) -> dict[str, np.ndarray]:
        """The positions (frames, 3) of each marker that is not hidden throughout."""
        tracks = zip(self.names, self.positions.swapaxes(0, 1), strict=True)
        return {name: points for name, points in tracks if np.isfinite(points).any()}


@dataclass(frozen=True)
class Span:
    """Two markers that no joint can bring closer, and the bodies from the first to the second."""

    markers: tuple[str, str]
    bodies: tuple[str, ...]
    length: float  # in the model
    measured: float  # the median in the recording


def write_markers(model: Source, motion: Motion, out: PathLike) -> Path:
    """Write where a motion puts the model's markers, and return the path.

    `out` ends in `.trc`. The positions are in mm, in the model's ground frame, where y is up.
    """
    path = writable_for_opensim(out, ".trc", model, motion)
    trial = Trial.of(model, motion)
    rig = trial.rig
    if not rig.markers:
        raise ValueError(f"{rig.model.getName()} has no markers. Add some.")
    positions = rig.markers_in(trial.qpos)
    names = [marker.getName() for marker in rig.markers.values()]
    rate, frames = f"{1 / trial.step:.10g}", len(trial.time)
    facts = {"DataRate": rate, "CameraRate": rate, "NumFrames": frames, "NumMarkers": len(names)}
    facts |= {"Units": "mm", "OrigDataRate": rate, "OrigDataStartFrame": 0, "OrigNumFrames": frames}
    rows = np.column_stack([trial.time, positions.reshape(frames, -1)]).tolist()
    lines: list[Iterable[object]] = [  # written here, since OpenSim's writer reports no failure
        ("PathFileType", 4, "(X/Y/Z)", path.name),
        facts,
        facts.values(),
        ("Frame#", "Time", *(f"{name}\t\t" for name in names), ""),
        ("", "", *(f"{axis}{k + 1}" for k in range(len(names)) for axis in "XYZ"), ""),
        (),
        *((k, *row) for k, row in enumerate(rows, start=1)),
    ]
    return write_text(path, "".join("\t".join(map(str, line)) + "\n" for line in lines))


def read_markers(
    path: PathLike, wanted: Sequence[str], units: str | None, names: Mapping[str, str] | None
) -> Markers:
    """The wanted markers that a `.trc` or CSV file has. `names` maps ours to the file's."""
    file = open_recording(Path(path).expanduser())
    keypoints = list(list_keypoints(file).values())
    have = [keypoint.name for keypoint in keypoints]
    if not wanted:
        raise ValueError("The model has no markers. Add some.")
    mapped = match_mapped(names or {}, wanted, have, "marker", path)
    usual = match_columns(have, wanted, path)
    found = {name: index for name, index in usual.items() if index not in mapped.values()} | mapped
    if len(found) < 2:
        raise ValueError(
            f"{path} has fewer than two of the model's markers ({', '.join(wanted)}). It has "
            f"{', '.join(have[:40]) or 'none'}. Say which is which, as in --map {wanted[0]}=NAME."
        )
    unit = "".join(cells.words(units or file.length_unit))
    if unit not in MILLIMETRES:
        raise ValueError(
            f"The unit of {path} is {unit or 'not given'}. Pass --units, as one of "
            f"{', '.join(MILLIMETRES)}."
        )
    ours_in_order = tuple(name for name in wanted if name in found)
    columns = [column for name in ours_in_order for column in keypoints[found[name]].columns]
    series = series_of(file.path, file.columns, file.read, columns, file.is_opensim)
    positions = MILLIMETRES[unit] * series.values.reshape(len(series.time), -1, 3)
    return Markers(series.time, ours_in_order, positions)


def load_markers(
    rig: Rig,
    source: PathLike | Markers,
    units: str | None,
    names: Mapping[str, str] | None,
    start: float | None,
    end: float | None,
    least: int,
) -> tuple[Markers, list[Span]]:
    """The recorded markers from `start` to `end`, once their size is known to be the model's."""
    known = tuple(rig.markers)
    rig.inputs.append(source)
    given = source if isinstance(source, Markers) else read_markers(source, known, units, names)
    if np.shape(given.positions) != (len(given.time), len(given.names), 3):
        raise ValueError("Markers need positions of shape (frames, markers, 3).")
    frames = window(given.time, start, end, least)
    positions = np.array(given.positions[frames], dtype=float)
    positions[~np.isfinite(positions).all(axis=2)] = np.nan
    markers = Markers(given.time[frames], choose(given.names, known, "marker"), positions)
    spans = _spans(rig, markers)
    if spans and not 1 / _PLAUSIBLE < (ratio := size_ratio(spans)) < _PLAUSIBLE:
        raise ValueError(
            f"The recorded limb is {ratio:.3g} times the size of the model, which is read as mm. "
            "The file probably states the wrong unit. Pass the right one with --units."
        )
    return markers, spans


def size_ratio(spans: list[Span]) -> float:
    return sum(span.measured for span in spans) / sum(span.length for span in spans)


def random_placements(rig: Rig) -> np.ndarray:
    """The model's markers (poses, markers, 3) in a few poses, which show what no joint moves."""
    return rig.markers_in(rig.random_poses(3, np.random.default_rng(0)))


def _spans(rig: Rig, markers: Markers) -> list[Span]:
    rig.tree.refuse_reversed()
    lines = {name: rig.tree.lineage(x.getParentFrame()) for name, x in rig.markers.items()}
    poses = [dict(zip(rig.markers, x, strict=True)) for x in random_placements(rig)]
    seen = markers.seen()
    spans = []
    for upper, lower in pairwise(name for name in rig.markers if name in seen):
        lengths = [float(np.linalg.norm(pose[lower] - pose[upper])) for pose in poses]
        measured = np.linalg.norm(seen[lower] - seen[upper], axis=1)
        rigid = np.ptp(lengths) < 1e-9 * lengths[0]
        in_line = lines[upper] and lines[upper][0] in lines[lower]
        if rigid and in_line and np.isfinite(measured).any():
            depth = lines[lower].index(lines[upper][0])
            bodies = tuple(lines[lower][min(depth, 1) : depth + 1])
            spans.append(Span((upper, lower), bodies, lengths[0], float(np.nanmedian(measured))))
    return spans
