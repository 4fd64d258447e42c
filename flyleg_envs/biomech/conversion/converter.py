"""Convert an OpenSim model to MJCF, with each muscle's curves fitted to OpenSim's forces."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict, cast

import mujoco
import numpy as np
from msgspec.structs import replace

from flyleg_envs.biomech.conversion.completion import complete
from flyleg_envs.biomech.conversion.muscle_fit import (
    Survey,
    fit_muscle,
    survey_mujoco,
    survey_opensim,
)
from flyleg_envs.biomech.conversion.reader import read_anatomy
from flyleg_envs.biomech.osim.curves import has_own_curves
from flyleg_envs.biomech.osim.results import paths_among, rms
from flyleg_envs.biomech.osim.rig import Rig, Source
from flyleg_envs.files import PathLike, together, writable_file, write_json, write_text
from flyleg_envs.model.anatomy import Anatomy, load_anatomy, suffix_of
from flyleg_envs.model.limb import ByJoint, by_joint
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.model.units import factor_to
from flyleg_envs.values import Positive, Whole, declared

_POSES = 500  # to fit, and as many others to report on
_SHARE_OF_TOP_SPEED = 0.2  # the median muscle's RMS speed in the samples, unless a speed is given


class ConversionReport(TypedDict):
    """The largest errors of geometry, and the RMS errors of force as shares of the peak force."""

    model: str
    poses: int
    joint_speed_rad_s: float
    length_error_um: float
    moment_arm_error_um: float
    passive_force_error_percent: float
    isometric_force_error_percent: float
    moving_force_error_percent: float
    muscles: dict[str, dict[str, float]]  # those five errors, muscle by muscle
    locked_joints: list[str]
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Conversion:
    """What `convert` made: a model for MuJoCo, and how far it is from OpenSim's.

    - `anatomy` is the converted table, whose muscles have `mujoco` blocks and, unless they are
      pennate or have curves of their own, `opensim` blocks.
    - `report` has the largest errors of length and moment arm in µm, and the RMS errors of force in
      percent of peak force, for the whole model and for each of its `muscles`.
    - `opensim` and `mujoco` have each simulator's `passive`, `isometric` and `moving` forces in µN,
      as (poses, muscles), in poses that were not fitted.
    """

    anatomy: Anatomy
    report: ConversionReport
    opensim: Survey
    mujoco: Survey
    inputs: tuple[Path, ...] = field(default=(), repr=False)  # which `save` will not replace

    def onto(self, table: Anatomy) -> Anatomy:
        """The table that was converted, as it was but for its muscles' `mujoco` blocks."""
        pairs = zip(table.muscles, self.anatomy.muscles, strict=True)
        return replace(table, muscles=tuple(replace(x, mujoco=fit.mujoco) for x, fit in pairs))

    def save(self, out: PathLike) -> list[Path]:
        """Write the MJCF, and the report beside it as `NAME.report.json`."""
        if Path(out).suffix != ".xml":
            raise ValueError(f"MuJoCo would not open {out}. Give a name that ends in .xml.")
        model = writable_file(out, self.inputs)
        report = writable_file(Path(out).with_suffix(".report.json"), self.inputs)
        with together():
            return [write_text(model, to_mjcf(self.anatomy)), write_json(report, self.report)]


@declared
def convert(
    model: Source,
    *,
    like: PathLike | Anatomy | None = None,
    armature: ByJoint | None = None,
    damping: ByJoint | None = None,
    stiffness: ByJoint | None = None,
    speed: Positive | None = None,
    seed: Whole = 0,
) -> Conversion:
    """Convert an OpenSim model to MuJoCo, by fitting each muscle's curves to OpenSim's forces.

    The model must be a tree of hinges on a fixed or a free base, and its muscles must have rigid
    tendons. Anything else is refused by name. Call the result's `save` to write the MJCF. In an
    anatomy table, a muscle with only a `mujoco` block keeps it.

    - `like` is an anatomy table that gives what the model lacks: shapes, timestep, integrator,
      floor, contacts, landmarks, actions and passive joint properties. It defaults to the shipped
      table with the same joints, if any.
    - `armature` in g mm², `damping` in µN mm s/rad and `stiffness` in µN mm/rad override both. Each
      is a number, a sequence with one for each joint from the base outwards, or a dict by joint
      name.
    - `speed` is the RMS joint speed in rad/s at which moving muscles are fitted and checked. The
      default moves the median muscle at a fifth of its top speed.
    - `seed` is that of the random poses.
    """
    rig = Rig(model, hold_base=True)
    table = load_anatomy(model) if suffix_of(model) == ".toml" else None
    anatomy, notes = complete(read_anatomy(rig), like or table)
    passive = {joint.name: anatomy.passive_of(joint) for joint in anatomy.joints}
    for key, value in ("armature", armature), ("damping", damping), ("stiffness", stiffness):
        for joint, number in by_joint(key, value, list(passive)).items():
            passive[joint] = replace(passive[joint], **{key: number})
    anatomy = anatomy.with_passive(passive)

    rng = np.random.default_rng(seed)
    qpos = rig.random_poses(2 * _POSES, rng)
    speed = speed or _usual_speed(rig, qpos[:20])
    qvel = rng.normal(0, speed, qpos.shape)
    fitted = survey_opensim(rig, qpos[:_POSES], qvel[:_POSES])
    kept = {x.name: x.mujoco for x in table.muscles if not x.opensim} if table else {}
    muscles = []
    for index, (muscle, own) in enumerate(zip(anatomy.muscles, rig.actuators, strict=True)):
        assert muscle.opensim
        curves = kept.get(muscle.name) or fit_muscle(fitted.of_muscle(index), muscle.opensim)
        is_plain = not (own.get_pennation_angle_at_optimal() or has_own_curves(own))
        hill = muscle.opensim if is_plain else None
        muscles.append(replace(muscle, mujoco=curves, opensim=hill))
    anatomy = replace(anatomy, muscles=tuple(muscles))

    wanted = survey_opensim(rig, qpos[_POSES:], qvel[_POSES:])
    compiled = mujoco.MjModel.from_xml_string(to_mjcf(anatomy))
    got = survey_mujoco(compiled, qpos[_POSES:], qvel[_POSES:], rig.joints)
    got.length[:] += [anatomy.length_at_zero(muscle) for muscle in anatomy.muscles]
    report = {
        "model": anatomy.name,
        "poses": _POSES,
        "joint_speed_rad_s": speed,
        **errors(wanted, got, rig),
        "locked_joints": list(rig.locked),
        "notes": [*rig.notes, *notes, *_cautions(anatomy, rig, wanted)],
    }
    inputs = paths_among([model, like])
    return Conversion(anatomy, cast(ConversionReport, report), wanted, got, inputs)


def errors(wanted: Survey, got: Survey, rig: Rig) -> dict[str, Any]:
    """The largest errors of geometry and the RMS errors of force, in all and muscle by muscle."""
    um = 1e3 * factor_to("µm", rig.gravity)
    worst = {
        "length_error_um": um * np.abs(got.length - wanted.length).max(axis=0),
        "moment_arm_error_um": um * np.abs(got.moment_arms - wanted.moment_arms).max(axis=(0, 2)),
    }
    typical = {}
    for condition in "passive", "isometric", "moving":
        error = (getattr(got, condition) - getattr(wanted, condition)) / rig.peak_force
        typical[f"{condition}_force_error_percent"] = 100 * rms(error, axis=0)
    return {
        **{key: float(values.max()) for key, values in worst.items()},
        **{key: float(rms(values)) for key, values in typical.items()},
        "muscles": {
            name: {key: float(values[index]) for key, values in (worst | typical).items()}
            for index, name in enumerate(rig.muscles)
        },
    }


def _usual_speed(rig: Rig, qpos: np.ndarray) -> float:
    arms = np.linalg.norm(survey_opensim(rig, qpos, 0 * qpos).moment_arms, axis=2)
    top = [m.getMaxContractionVelocity() * m.getOptimalFiberLength() for m in rig.actuators]
    shares = rms(arms, axis=0) / top
    if not (shares > 1e-12).any():
        raise ValueError("No muscle crosses a joint that moves. Unlock one, or extend a path.")
    return float(f"{_SHARE_OF_TOP_SPEED / np.median(shares[shares > 1e-12]):.2g}")


def _cautions(anatomy: Anatomy, rig: Rig, forces: Survey) -> list[str]:
    notes = []
    pull = (forces.isometric - forces.passive).max(axis=0) / rig.peak_force
    if weak := [name for name, share in zip(rig.muscles, pull, strict=True) if share < 0.5]:
        notes.append(f"Under half their peak force in every pose: {', '.join(weak)}.")
    if others := [muscle.name for muscle in anatomy.muscles if not muscle.opensim]:
        notes.append(
            "An `opensim` block holds no pennation and no curves, so the table has only a "
            f"`mujoco` block for {', '.join(others)}."
        )
    bare = [joint.name for joint in anatomy.joints if not anatomy.passive_of(joint).armature]
    if bare and anatomy.integrator == "euler":
        notes.append(
            f"There is no armature at {', '.join(bare)}. If the simulation diverges, add some."
        )
    return notes
