"""A compiled MJCF, with the names and scales that the task needs.

Any MJCF of hinges and muscles will do, and its first joint may be a free one. The sites named
`landmark_*` are tracked, in the frame of the site `origin`. With no such site, or with a free
joint, they are in the world's frame.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from flyleg_envs.files import PathLike, find
from flyleg_envs.model import DEFAULT_MODEL, columns
from flyleg_envs.model.contacts import spheres
from flyleg_envs.values import NonNegative, as_declared, declared, one_of

CONTROL_DT = 0.002
CAMERA = "leg"
LANDMARK_PREFIX = "landmark_"
ORIGIN_SITE = "origin"

# A number for every joint, one for each joint in the model's order, or some by their joint's name.
ByJoint = float | Sequence[float] | np.ndarray | Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Which sites of a model are tracked, and the fixed frame in which they are given."""

    names: tuple[str, ...]
    sites: np.ndarray
    origin: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, model: mujoco.MjModel) -> "Landmarks":
        names = [model.site(i).name for i in range(model.nsite)]
        sites = [i for i, name in enumerate(names) if name.startswith(LANDMARK_PREFIX)]
        origin, axes = np.zeros(3), np.eye(3)
        if ORIGIN_SITE in names and model.nq == model.nv:
            data = mujoco.MjData(model)
            mujoco.mj_kinematics(model, data)
            frame = data.site(ORIGIN_SITE)
            origin, axes = frame.xpos.copy(), frame.xmat.reshape(3, 3).copy()
        tracked = tuple(names[i].removeprefix(LANDMARK_PREFIX) for i in sites)
        return cls(tracked, np.array(sites, dtype=np.intp), origin, axes)

    @property
    def claw(self) -> int:
        """The index of the landmark named `claw`, or else of the last."""
        return self.names.index("claw") if "claw" in self.names else len(self.names) - 1

    def index(self, name: str) -> int:
        """Where the landmark of this name is in an array of landmarks."""
        return self.names.index(one_of("landmark", name, self.names))

    def locate(self, site_xpos: np.ndarray) -> np.ndarray:
        """World positions of all sites (..., sites, 3) to landmarks (..., landmarks, 3)."""
        return (site_xpos.take(self.sites, axis=-2) - self.origin) @ self.axes


@dataclass(frozen=True, eq=False)
class Limb:
    model: mujoco.MjModel
    joints: tuple[str, ...]  # the hinges
    muscles: tuple[str, ...]
    landmarks: Landmarks
    peak_force: np.ndarray  # µN, whatever `strength` was asked for

    @property
    def is_free(self) -> bool:
        """Whether its base is a free body, whose entries then come first in `qpos` and `qvel`."""
        return self.model.nq > self.model.nv

    @property
    def hinges(self) -> slice:
        """The entries of `joints` in `qpos`, `qvel` or any other array that has them last."""
        return slice(-len(self.joints), None)

    @property
    def contacts(self) -> tuple[str, ...]:
        """The sphere geoms that can touch a plane, in the order of every array of their forces."""
        return tuple(self.model.geom(x).name for x in spheres(self.model))

    @property
    def claws(self) -> tuple[str, ...]:
        """The contacts that have a landmark of their name. Any other is the body's."""
        return tuple(name for name in self.contacts if name in self.landmarks.names)

    def require_fixed(self, what: str) -> None:
        if self.is_free:
            raise ValueError(
                f"{what} needs a limb on a fixed base, and this model has a free joint. Give a "
                "model without it, or a task of your own."
            )

    @property
    def optimal_length(self) -> np.ndarray:
        """Each muscle's optimal fibre length in mm, as MuJoCo derives it."""
        shortest, longest = self.model.actuator_lengthrange.T
        gain = self.model.actuator_gainprm
        return (longest - shortest) / (gain[:, columns.LONGEST] - gain[:, columns.SHORTEST])

    @property
    def tendon_length(self) -> np.ndarray:
        """The part of each muscle's path that is not fibre, in mm."""
        shortest = self.model.actuator_gainprm[:, columns.SHORTEST] * self.optimal_length
        return self.model.actuator_lengthrange[:, 0] - shortest

    @property
    def top_speed(self) -> np.ndarray:
        """Each muscle's top shortening speed in mm/s."""
        return self.optimal_length * self.model.actuator_gainprm[:, columns.VMAX]

    def muscle_index(self, name: str) -> int:
        return self.muscles.index(one_of("muscle", name, self.muscles))

    def forward_kinematics(self, qpos: np.ndarray) -> np.ndarray:
        """Angles (frames, joints) in rad to landmarks (frames, landmarks, 3) in mm."""
        data = mujoco.MjData(self.model)
        landmarks = np.empty((len(qpos), len(self.landmarks.sites), 3))
        for frame, angles in enumerate(qpos):
            data.qpos[:] = angles
            mujoco.mj_kinematics(self.model, data)
            landmarks[frame] = self.landmarks.locate(data.site_xpos)
        return landmarks


@declared
def load_limb(
    model: PathLike = DEFAULT_MODEL,
    *,
    armature: ByJoint | None = None,
    damping: ByJoint | None = None,
    stiffness: ByJoint | None = None,
    strength: Mapping[str, float] | None = None,
    tausmooth: NonNegative | None = None,
) -> Limb:
    """Compile a shipped model or an MJCF file. A property left out stays the model's."""
    path = find(model, "model", "models", ".xml")
    try:
        if path.suffix in (".toml", ".osim"):
            raise ValueError(f"Write its MJCF first: flyleg biomech convert {path} --out NAME.xml")
        compiled = mujoco.MjModel.from_xml_path(str(path))
        check_parts(compiled)
        substeps(compiled)
        if not (landmarks := Landmarks.of(compiled)).names:
            raise ValueError(f"It has no landmarks. Add sites named {LANDMARK_PREFIX}<name>.")
    except ValueError as error:
        raise ValueError(f"{path} cannot be used as a model: {error}") from None
    prepare(compiled)
    is_free = compiled.nq > compiled.nv
    limb = Limb(
        compiled,
        joints=tuple(compiled.joint(i).name for i in range(compiled.njnt) if i or not is_free),
        muscles=tuple(compiled.actuator(i).name for i in range(compiled.nu)),
        landmarks=landmarks,
        peak_force=compiled.actuator_gainprm[:, columns.FORCE].copy(),
    )
    for name, value, field in (
        ("armature", armature, compiled.dof_armature),
        ("damping", damping, compiled.dof_damping),
        ("stiffness", stiffness, compiled.jnt_stiffness),
    ):
        for joint, number in by_joint(name, value, limb.joints).items():
            field[limb.hinges][limb.joints.index(joint)] = number
    if tausmooth is not None:
        compiled.actuator_dynprm[:, columns.TAUSMOOTH] = tausmooth
    if armature is not None:  # the softness of the joint limits is derived from it
        mujoco.mj_setConst(compiled, mujoco.MjData(compiled))
    if not isinstance(strength, Mapping | None):
        raise ValueError(f"strength is {strength!r}. Give a dict from muscle name to factor.")
    forces = compiled.actuator_gainprm[:, columns.FORCE]
    for name, factor in (strength or {}).items():
        forces[limb.muscle_index(name)] *= as_declared(f"{name}'s strength", factor, NonNegative)
    return limb


def by_joint(name: str, value: Any, joints: Sequence[str]) -> dict[str, float]:
    """The checked number for each joint to which a `ByJoint`, or None, gives one."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        if not np.ndim(value):
            return dict.fromkeys(joints, as_declared(name, value, NonNegative))
        if len(value) != len(joints):
            raise ValueError(
                f"{name} has {len(value)} numbers. Give one number, a dict by joint name, or a "
                f"number for each of {', '.join(joints)}."
            )
        value = dict(zip(joints, value, strict=True))
    return {
        one_of("joint", joint, joints): as_declared(f"The {name} of {joint}", number, NonNegative)
        for joint, number in value.items()
    }


def prepare(model: mujoco.MjModel) -> None:
    """Change a model in place, in ways that leave its equations alone, for the engines' sake."""
    # Without a warm start, angles, velocities and activations are the whole state.
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_WARMSTART)
    # A site compiled onto its body's frame would ignore a later change of position.
    same, frame = model.site_sameframe, mujoco.mjtSameFrame
    same[same == frame.mjSAMEFRAME_BODY] = frame.mjSAMEFRAME_BODYROT
    same[same == frame.mjSAMEFRAME_INERTIA] = frame.mjSAMEFRAME_INERTIAROT
    # A negative peak force asks MuJoCo to derive one. Derive it now, so that it can be scaled.
    for parameters in (model.actuator_gainprm, model.actuator_biasprm):
        force, scale = parameters[:, columns.FORCE], parameters[:, columns.SCALE]
        derived = is_muscle(model) & (force < 0)
        force[derived] = scale[derived] / model.actuator_acc0[derived]


def is_muscle(model: mujoco.MjModel) -> np.ndarray:
    """Which of the model's actuators are MuJoCo muscles."""
    return (
        (model.actuator_dyntype == mujoco.mjtDyn.mjDYN_MUSCLE)
        & (model.actuator_gaintype == mujoco.mjtGain.mjGAIN_MUSCLE)
        & (model.actuator_biastype == mujoco.mjtBias.mjBIAS_MUSCLE)
    )


def substeps(model: mujoco.MjModel) -> int:
    """The number of physics steps in a control step."""
    count = round(CONTROL_DT / model.opt.timestep)
    if not math.isclose(count * model.opt.timestep, CONTROL_DT):
        raise ValueError(
            f"The timestep is {model.opt.timestep} s. Use one that divides the control step of "
            f"{CONTROL_DT} s."
        )
    return count


def check_parts(model: mujoco.MjModel) -> None:
    """Refuse a model that is not made of hinges and muscles."""
    kinds = model.jnt_type.tolist()
    if kinds[:1] == [int(mujoco.mjtJoint.mjJNT_FREE)]:
        del kinds[0]
    if set(kinds) != {int(mujoco.mjtJoint.mjJNT_HINGE)}:
        raise ValueError(
            "It needs at least one hinge, and every joint must be a hinge, but for a first one "
            "that is free."
        )
    if model.nu == 0 or not is_muscle(model).all():
        raise ValueError("It needs at least one actuator, and every actuator must be a muscle.")
