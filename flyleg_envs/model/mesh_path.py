"""An entry for the anatomy table, from a segmented muscle's mesh."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np

from flyleg_envs.files import PathLike
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.anatomy import (
    MILLIMETRES,
    Anatomy,
    Muscle,
    Name,
    OpenSimMuscle,
    PathPoint,
    load_anatomy,
    to_toml,
)
from flyleg_envs.model.centre_line import CentreLine, centre_line, read_mesh
from flyleg_envs.model.frames import Frame, segment_ends, segment_frames
from flyleg_envs.model.names import choose
from flyleg_envs.tables.names import plain_name
from flyleg_envs.values import Positive, as_declared, declared, one_of

TOLERANCE = 0.01  # of the length: how far the path may lie from the centre line
_STRAY = 0.1  # of the length: how much nearer to another segment than to its own an end may lie
_TENDON_SHARE = 0.1  # of the length. A mesh does not show where the fibres end.


class PathReport(TypedDict):
    name: str
    segments: list[str]  # of each point of the path
    length_mm: float
    volume_mm3: float
    cross_section_mm2: float
    largest_slice_mm2: float
    peak_force_uN: float
    notes: list[str]


@dataclass(frozen=True, eq=False)
class MusclePath:
    """The arrays are in mm, in the frame of the table's first segment."""

    muscle: Muscle
    points: np.ndarray
    centre_line: CentreLine
    vertices: np.ndarray
    bones: np.ndarray  # (segments, 2, 3)
    report: PathReport

    def to_toml(self) -> str:
        """To append to the anatomy table."""
        return to_toml({"muscles": [self.muscle]})


@declared
def muscle_path(
    mesh: PathLike,
    table: PathLike | Anatomy = DEFAULT_MODEL,
    *,
    name: str | None = None,
    units: str = "mm",
    segments: Sequence[str] = (),
    insertion: Sequence[float] | None = None,
    pose: Mapping[str, float] | None = None,
    tolerance: Positive = TOLERANCE,
) -> MusclePath:
    """The mesh is in the frame of the table's first segment, with the limb in its default pose.

    `pose` gives other angles, in rad. Each point goes to the nearest segment, unless `segments`
    names those of the origin and the insertion. If the mesh lacks its tendon, `insertion` is the
    point where that ends, in the mesh's frame and unit.
    """
    anatomy = load_anatomy(table)
    name = as_declared("The name", plain_name(Path(mesh).stem) if name is None else name, Name)
    one_of("unit", units, MILLIMETRES)
    frames = segment_frames(anatomy, pose or {})
    bones = _bones(anatomy, frames)
    surface = read_mesh(mesh).apply_scale(MILLIMETRES[units])
    line = centre_line(surface)
    _check_size_and_place(line, bones, anatomy.segments[0].name)
    points = _thinned(line.points, tolerance * line.length)
    tendon = 0.0
    if insertion is not None:
        points, tendon = _with_tendon(points, insertion, MILLIMETRES[units])
    points, owners = _attach(points, anatomy, bones, segments, _STRAY * line.length)
    path = []
    for point, owner in zip(points, owners, strict=True):
        origin, axes = frames[owner]
        x, y, z = map(_short, (point - origin) @ axes)
        path.append(PathPoint(anatomy.segments[owner].name, (x, y, z)))
    others, section = anatomy.muscles, float(surface.volume) / line.length
    speeds = [x.opensim.max_velocity for x in others if x.opensim]
    speeds = speeds or [x.mujoco.vmax for x in others if x.mujoco] or [10.0]
    hill = OpenSimMuscle(
        cross_section=_short(section),
        optimal_fiber_length=_short((1 - _TENDON_SHARE) * line.length),
        tendon_slack_length=_short(_TENDON_SHARE * line.length + tendon),
        max_velocity=_short(np.median(speeds)),
    )
    rise, fall = np.median([(x.activation_time, x.deactivation_time) for x in others], axis=0)
    report: PathReport = {
        "name": name,
        "segments": [point.segment for point in path],
        "length_mm": line.length,
        "volume_mm3": float(surface.volume),
        "cross_section_mm2": section,
        "largest_slice_mm2": float(line.areas.max()),
        "peak_force_uN": hill.force,
        "notes": [
            "A mesh does not give the rest. The fibres are taken as nine tenths of the length, and "
            "the top speed and activation times as the medians of the table's muscles."
        ],
    }
    if any(other.name == name for other in others):
        report["notes"].append(f"The table has a {name}. Replace that entry, or give another name.")
    muscle = Muscle(name, tuple(path), _short(rise), _short(fall), opensim=hill)
    return MusclePath(muscle, points, line, np.array(surface.vertices), bones, report)


def _check_size_and_place(line: CentreLine, bones: np.ndarray, first_segment: str) -> None:
    reach = np.linalg.norm(bones[:, 1] - bones[:, 0], axis=1).sum()
    away = _distances(line.points, bones).min()
    if not reach / 500 < line.length < 2 * reach or away > reach:
        raise ValueError(
            f"The muscle is {line.length:.3g} mm long and {away:.3g} mm from a limb of {reach:.3g} "
            f"mm. Check --units, and that the mesh is in the frame of {first_segment}."
        )


def _with_tendon(
    points: np.ndarray, insertion: Sequence[float], unit_mm: float
) -> tuple[np.ndarray, float]:
    """The path with the insertion added at its nearer end, and the length that this adds."""
    if np.shape(insertion) != (3,) or not np.isfinite(insertion).all():
        raise ValueError(f"The insertion is {insertion}. Give three numbers: x, y and z.")
    end = unit_mm * np.array(insertion, dtype=float)
    from_first, from_last = np.linalg.norm(points[[0, -1]] - end, axis=1)
    if from_last < from_first:
        return np.vstack([points, end]), from_last
    return np.vstack([points[::-1], end]), from_first


def _bones(anatomy: Anatomy, frames: list[Frame]) -> np.ndarray:
    """Each segment as a line to the mean of its ends. The first starts at its centre of mass."""
    ends = zip(frames, segment_ends(anatomy).values(), strict=True)
    bones = np.array([(origin, origin + axes @ np.mean(x, axis=0)) for (origin, axes), x in ends])
    bones[0, 0] = anatomy.segments[0].center_of_mass
    return bones


def _distances(points: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """(points, lines), for lines (lines, 2, 3) that end at their two points."""
    offsets, spans = points[:, None] - lines[:, 0], lines[:, 1] - lines[:, 0]
    shares = np.vecdot(offsets, spans) / np.maximum(np.vecdot(spans, spans), 1e-300)
    return np.linalg.norm(offsets - shares.clip(0, 1)[..., None] * spans, axis=-1)


def _thinned(points: np.ndarray, tolerance: float) -> np.ndarray:
    """Douglas and Peucker's method: keep the furthest point, until none is too far."""
    away = _distances(points, points[None, [0, -1]])[:, 0]
    if away.max() <= tolerance or len(points) < 3:
        return points[[0, -1]]
    k = int(away[1:-1].argmax()) + 1
    return np.vstack([_thinned(points[: k + 1], tolerance)[:-1], _thinned(points[k:], tolerance)])


def _attach(
    points: np.ndarray, anatomy: Anatomy, bones: np.ndarray, given: Sequence[str], stray: float
) -> tuple[np.ndarray, list[int]]:
    """The points from origin to insertion, and the index of each one's segment."""
    names = [segment.name for segment in anatomy.segments]
    away = _distances(points, bones)
    ends = [names.index(x) for x in choose(given, names, "segment")]
    if len(ends) not in (0, 2):
        raise ValueError("Give two segments: that of the origin, and that of the insertion.")
    first, last = sorted(ends or away[[0, -1]].argmin(axis=1).tolist())
    line = [names.index(x.name) for x in anatomy.lines[names[last]]]
    if first not in line:
        raise ValueError(
            f"The {names[first]} and the {names[last]} are on different branches. Give --segments "
            "ORIGIN INSERTION, of which one hangs from the other."
        )
    line = line[line.index(first) :]
    if not any(anatomy.segments[index].joints for index in line[1:]):
        raise ValueError(
            f"From {names[first]} to {names[last]} the muscle would cross no joint. Give "
            "--segments ORIGIN INSERTION, and --insertion X Y Z if the mesh lacks its tendon."
        )
    if away[0, last] < away[-1, last]:
        points, away = points[::-1], away[::-1]
    for end, owner in (0, first), (-1, last):  # a line says too little of the first segment's shape
        if owner and away[end, owner] > away[end].min() + stray:
            raise ValueError(
                f"The muscle ends on the {names[away[end].argmin()]}, {away[end, owner]:.2g} mm "
                f"from the {names[owner]}, and its moment arms would be wrong. Check --segments "
                "and --pose, or give the end of its tendon: --insertion X Y Z."
            )
    between = np.maximum.accumulate(np.take(line, away[1:-1, line].argmin(axis=1)))
    return points, [first, *between.tolist(), last]


def _short(value: float) -> float:
    return float(f"{value:.5g}")
