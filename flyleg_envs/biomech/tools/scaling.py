"""Scale a model to the animal in a recording."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from flyleg_envs.biomech.osim.bindings import explained, opensim, parts, vec3, vector
from flyleg_envs.biomech.osim.model_file import writable_for_opensim, write_xml
from flyleg_envs.biomech.osim.results import Summary
from flyleg_envs.biomech.osim.rig import Rig, Source, linear_length
from flyleg_envs.biomech.osim.tree import body_below, placement
from flyleg_envs.biomech.tools.markers import Markers, load_markers, random_placements, size_ratio
from flyleg_envs.files import PathLike
from flyleg_envs.tables.names import plain_name


class ScaleSummary(Summary):
    """What `scale` did to a model. A frame has failed if it lacks a marker."""

    factors: dict[str, float]  # of the segments that were measured
    factor_elsewhere: float
    peak_force_factor: float
    moved_mm: list[float]


def scale(
    model: Source,
    markers: PathLike | Markers,
    out: PathLike,
    *,
    units: str | None = None,
    names: Mapping[str, str] | None = None,
    scale_forces: bool = True,
    start: float | None = None,
    end: float | None = None,
) -> ScaleSummary:
    """Scale a model to the animal in a recording, and write it to `out` as an `.osim`.

    `markers`, `units` and `names` are as in `inverse_kinematics`. A segment between two markers is
    scaled by their median distance, and any other by the whole limb's factor. Masses go with the
    cube. Peak forces go with the square of the limb's factor, unless `scale_forces` is false. The
    model is then moved so that its fixed markers lie on the recorded ones.

    The result is a dict of what was done. It has the `factors` of the measured segments, the
    `factor_elsewhere`, the `peak_force_factor` and `moved_mm`. Its `failed_frames` are those that
    lack a marker.
    """
    path = writable_for_opensim(out, ".osim", model, markers)
    rig = Rig(model)
    recorded, spans = load_markers(rig, markers, units, names, start, end, least=1)
    if not spans:
        raise ValueError(
            f"A joint moves between every two of {', '.join(recorded.names)}. Give the markers at "
            "both ends of a segment."
        )
    if collapsed := [span for span in spans if span.measured < 0.1 * span.length]:
        raise ValueError(
            f"{' and '.join(collapsed[0].markers)} are recorded at almost one point. Check which "
            "marker is which, or leave one out."
        )
    overall = size_ratio(spans)
    ratios = {body: span.measured / span.length for span in spans for body in span.bodies}
    hidden = rig.tree.gimbals | {body_below(rotor.getJoint()) for rotor in rig.tree.rotors.values()}
    measured = {body: ratio for body, ratio in ratios.items() if body not in hidden}
    factors = opensim.ScaleSet()
    for body in rig.tree.bodies:
        if body not in hidden:
            factor = opensim.Scale()
            factor.setSegmentName(body)
            factor.setScaleFactors(opensim.Vec3(measured.get(body, overall)))
            factor.setApply(True)
            factors.cloneAndAppend(factor)
    rig.pose(rig.default)
    with explained(f"OpenSim cannot scale {rig.model.getName()}"):
        rig.model.scale(rig.state, factors, False)
    force_factor = overall**2 if scale_forces else 1.0
    for muscle in parts(rig.model, "Muscle"):
        muscle.setMaxIsometricForce(force_factor * muscle.getMaxIsometricForce())
        if not muscle.hasVisualPath():
            _scale_arms(muscle, overall)
    rig.initialise()
    shift = _move_onto(rig, recorded)
    write_xml(rig.model, path)
    return {
        "tool": "scale",
        "frames": len(recorded.time),
        "failed_frames": np.flatnonzero(np.isnan(recorded.positions).any(axis=(1, 2))).tolist(),
        "locked_joints": list(rig.locked),
        "reserve_torques": None,
        "factors": {plain_name(body): factor for body, factor in measured.items()},
        "factor_elsewhere": overall,
        "peak_force_factor": force_factor,
        "moved_mm": shift.tolist(),
        "notes": [],
    }


def _scale_arms(muscle: Any, factor: float) -> None:
    """OpenSim leaves a muscle with no path points as it was."""
    if not (length := linear_length(muscle)):
        raise ValueError(
            f"Muscle {muscle.getName()} has neither path points nor constant moment arms, so it "
            "cannot be scaled. Scale the model that its path was fitted to."
        )
    length.setCoefficients(vector(factor * length.getCoefficients().to_numpy()))
    muscle.setOptimalFiberLength(factor * muscle.getOptimalFiberLength())
    muscle.setTendonSlackLength(factor * muscle.getTendonSlackLength())


def _move_onto(rig: Rig, recorded: Markers) -> np.ndarray:
    """Move the model so that the markers which no joint moves lie on the recorded ones."""
    positions = random_placements(rig)
    still = np.ptp(positions, axis=0).max(axis=1) < 1e-9
    fixed = {n: at for n, at, stays in zip(rig.markers, positions[0], still, strict=True) if stays}
    offsets = [np.nanmedian(x, axis=0) - fixed[n] for n, x in recorded.seen().items() if n in fixed]
    roots = {rig.tree.lineage(rig.tree.bodies[name])[-1] for name in rig.turning}
    frames = (rig.tree.parents[root].getParentFrame() for root in roots)
    mounts = list(map(opensim.PhysicalOffsetFrame.safeDownCast, frames))
    if not offsets or not all(mounts):
        return np.zeros(3)
    shift = np.mean(offsets, axis=0)
    for mount in mounts:
        axes = placement(mount.getParentFrame(), rig.state)[1]
        mount.set_translation(vec3(mount.get_translation().to_numpy() + shift @ axes))
    return shift
