"""Inverse kinematics: the joint angles that put the model's markers on the recorded ones."""

from collections.abc import Mapping, Sequence

import numpy as np

from flyleg_envs.biomech.osim.bindings import opensim, vec3
from flyleg_envs.biomech.osim.results import Result, Table
from flyleg_envs.biomech.osim.rig import Rig, Source
from flyleg_envs.biomech.tools.markers import Markers, load_markers
from flyleg_envs.files import PathLike
from flyleg_envs.motion.skeletons import TARSUS
from flyleg_envs.progress import progress
from flyleg_envs.values import Positive, declared

# Markers at the joints can leave an angle open. A radian from the default pose costs as much as a
# marker that is this share of the limb's reach away, which settles it and barely moves the others.
_PULL_TO_DEFAULT = 3e-3
_ACCURACY = 1e-9  # any coarser, and the solver stops before that weak pull has acted
_TOLERANCE = 0.02  # of the reach: the RMS error above which a frame has failed


@declared
def inverse_kinematics(
    model: Source,
    markers: PathLike | Markers,
    *,
    units: str | None = None,
    names: Mapping[str, str] | None = None,
    tolerance_um: Positive | None = None,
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
    _check_seen(rig, recorded)
    reach = _reach(rig, recorded.names)
    tolerance = tolerance_um or 1e3 * _TOLERANCE * reach

    seen = np.isfinite(recorded.positions).all(axis=2)
    angles = _solve(rig, recorded, 2 * seen.sum(axis=1) >= len(columns), reach, show_progress)
    fitted = np.isfinite(angles).all(axis=1)
    if not fitted.any():
        raise ValueError("No frame could be fitted. Give frames that show half of the markers.")
    offsets = rig.markers_in(angles[fitted])[:, columns] - recorded.positions[fitted]
    distances = 1e3 * np.linalg.norm(offsets, axis=2)
    errors = np.full((len(angles), 2), np.nan)
    errors[fitted, 0] = np.sqrt(np.nanmean(distances**2, axis=1))
    errors[fitted, 1] = np.nanmax(distances, axis=1)
    table = Table(recorded.time, ("rms", "largest"), errors, "µm")
    failed = table["rms"] > tolerance
    if failed.mean() > 0.5:
        rig.notes.append("Most frames fit badly. Scale the model, and use its ground frame.")
    figures = {
        "markers": list(recorded.names),
        "mean_error_um": float(np.nanmean(distances)),
        "largest_error_um": float(np.nanmax(distances)),
        "tolerance_um": tolerance,
    }
    found = {"angles": angles, "marker_errors": table}
    return Result.of("ik", rig, recorded.time, found, failed, **figures)


def _check_seen(rig: Rig, recorded: Markers) -> None:
    """Refuse a joint that moves some of the model's markers, but none that was recorded."""
    pose = rig.random_poses(1, np.random.default_rng(0))
    turned = rig.markers_in(pose + 0.1 * np.eye(len(rig.joints))) - rig.markers_in(pose)
    for joint, shifts in zip(rig.joints, np.abs(turned).max(axis=2), strict=True):
        moved = [name for name, shift in zip(rig.markers, shifts, strict=True) if shift > 1e-9]
        if moved and recorded.seen().keys().isdisjoint(moved) and not joint.endswith(TARSUS):
            raise ValueError(
                f"No recorded marker moves with {joint}. Give {moved[0]}, with --map {moved[0]}="
                "NAME if the file has another name for it, or lock that joint."
            )


def _reach(rig: Rig, names: Sequence[str]) -> float:
    """The length of the longest limb, through those of its markers that are named."""
    points = rig.markers_in(rig.default[None])[0]
    lines = [rig.tree.lineage(x.getParentFrame()) for x in rig.markers.values()]
    given = [index for index, name in enumerate(rig.markers) if name in names]
    limbs = ([k for k in given if set(lines[k]) <= set(line)] for line in lines)
    return max(float(np.linalg.norm(np.diff(points[x], axis=0), axis=1).sum()) for x in limbs)


def _solve(
    rig: Rig, recorded: Markers, usable: np.ndarray, reach: float, show_progress: bool
) -> np.ndarray:
    table = opensim.TimeSeriesTableVec3()
    table.setColumnLabels([rig.markers[name].getName() for name in recorded.names])
    for moment, points in zip(recorded.time, recorded.positions, strict=True):
        table.appendRow(float(moment), opensim.RowVectorVec3([vec3(point) for point in points]))
    reference = opensim.MarkersReference(table, opensim.SetMarkerWeights())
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
