"""Inverse kinematics: the joint angles that put the model's markers on the recorded ones."""

from collections.abc import Mapping, Sequence

import numpy as np

from flyleg_envs.biomech.osim.bindings import opensim, vec3
from flyleg_envs.biomech.osim.results import Result, Table
from flyleg_envs.biomech.osim.rig import Rig, Source
from flyleg_envs.biomech.tools.marker_file import Markers
from flyleg_envs.biomech.tools.markers import load_markers
from flyleg_envs.files import PathLike
from flyleg_envs.progress import progress
from flyleg_envs.values import positive

# Markers at the joints can leave an angle open. A radian from the default pose costs as much as a
# marker that is this share of the limb's reach away, which settles it and barely moves the others.
_PULL_TO_DEFAULT = 3e-3
_ACCURACY = 1e-9  # any coarser, and the solver stops before that weak pull has acted
_TOLERANCE = 0.02  # of the reach: the RMS error above which a frame has failed


def inverse_kinematics(
    model: Source,
    markers: PathLike | Markers,
    *,
    units: str | None = None,
    names: Mapping[str, str] | None = None,
    tolerance_um: float | None = None,
    start: float | None = None,
    end: float | None = None,
    lock: Sequence[str] = (),
    show_progress: bool = False,
) -> Result:
    """Find the joint angles that put the model's markers on recorded ones, with OpenSim's solver.

    `markers` is a `.trc` or CSV file, or `Markers`, in the model's ground frame. `units` is `m`,
    `cm`, `mm` or `um`, and overrides the file's. `names` maps the model's markers to the file's.

    The result has `angles` in rad and `marker_errors` in µm. Its `clip` is a motion for the other
    tools. A frame has failed if it shows fewer than half of the markers, or if its RMS error is
    above `tolerance_um`, by default 2% of the limb's length.
    """
    rig = Rig(model)
    rig.lock(lock)
    recorded, _ = load_markers(rig, markers, units, names, start, end, least=2)
    columns = [list(rig.markers).index(name) for name in recorded.names]
    rig.pose(rig.default)
    steps = np.diff(rig.marker_positions()[sorted(columns)], axis=0)
    reach = float(np.linalg.norm(steps, axis=1).sum())
    tolerance = 1e3 * _TOLERANCE * reach if tolerance_um is None else tolerance_um
    positive("tolerance_um", tolerance)

    seen = np.isfinite(recorded.positions).all(axis=2)
    angles = _solve(rig, recorded, 2 * seen.sum(axis=1) >= len(columns), reach, show_progress)
    distances = np.full(seen.shape, np.nan)
    for frame in np.flatnonzero(np.isfinite(angles).all(axis=1)):
        rig.pose(angles[frame])
        offsets = rig.marker_positions()[columns] - recorded.positions[frame]
        distances[frame] = 1e3 * np.linalg.norm(offsets, axis=1)
    if np.isnan(distances).all():
        raise ValueError("No frame could be fitted. Give frames that show half of the markers.")
    worst = np.fmax.reduce(distances, axis=1)
    typical = np.sqrt(np.nansum(distances**2, axis=1) / np.maximum(seen.sum(axis=1), 1))
    typical[np.isnan(worst)] = np.nan
    tables = {
        "angles": Table(recorded.time, rig.joints, angles, "rad"),
        "marker_errors": Table(
            recorded.time, ("rms", "largest"), np.column_stack([typical, worst]), "µm"
        ),
    }
    failed = typical > tolerance
    advice = "Most frames fit badly. Scale the model, and give markers in its ground frame."
    notes = (advice,) if failed.mean() > 0.5 else ()
    figures = {
        "markers": list(recorded.names),
        "mean_error_um": float(np.nanmean(distances)),
        "largest_error_um": float(np.nanmax(distances)),
        "tolerance_um": tolerance,
    }
    return Result.of("ik", rig, recorded.time, tables, failed, notes, **figures)


def _solve(
    rig: Rig, recorded: Markers, usable: np.ndarray, reach: float, show_progress: bool
) -> np.ndarray:
    reference = opensim.MarkersReference(_marker_table(rig, recorded), opensim.SetMarkerWeights())
    pulls = opensim.SimTKArrayCoordinateReference()
    for coordinate, angle in zip(rig.coordinates, rig.default, strict=True):
        pull = opensim.CoordinateReference(coordinate.getName(), opensim.Constant(angle))
        pull.setWeight((_PULL_TO_DEFAULT * reach) ** 2 / len(recorded.names))
        pulls.push_back(pull)
    solver = opensim.InverseKinematicsSolver(rig.model, reference, pulls)
    solver.setAccuracy(_ACCURACY)
    angles = np.full((len(recorded.time), len(rig.joints)), np.nan)
    last, tracking = rig.default, False
    with progress("Inverse kinematics", len(angles), show_progress) as update:
        for frame in np.flatnonzero(usable):
            rig.pose(last)
            rig.state.setTime(recorded.time[frame])
            try:
                (solver.track if tracking else solver.assemble)(rig.state)
            except RuntimeError:  # the frame stays NaN, and is reported as failed
                tracking = False
                continue
            angles[frame] = [coordinate.getValue(rig.state) for coordinate in rig.coordinates]
            last, tracking = angles[frame], True
            update(frame + 1)
    return angles


def _marker_table(rig: Rig, markers: Markers) -> "opensim.TimeSeriesTableVec3":
    table = opensim.TimeSeriesTableVec3()
    table.setColumnLabels([rig.markers[name].getName() for name in markers.names])
    for moment, points in zip(markers.time, markers.positions, strict=True):
        table.appendRow(float(moment), opensim.RowVectorVec3([vec3(point) for point in points]))
    return table
