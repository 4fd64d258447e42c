"""The anatomy table: one TOML file that a model is generated from. Units are mm, g, s and rad."""

import math
from typing import Annotated, Literal

import msgspec

from flyleg_envs.files import PathLike, find

FORMAT = 1

Vector = tuple[float, float, float]
Name = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Positive = Annotated[float, msgspec.Meta(gt=0)]
NonNegative = Annotated[float, msgspec.Meta(ge=0)]


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A part of the table. A misspelt key is an error, and so is a number that is not finite."""

    def __post_init__(self) -> None:
        for key, value in msgspec.structs.asdict(self).items():
            numbers = value if isinstance(value, tuple) else (value,)
            if any(isinstance(x, float) and not math.isfinite(x) for x in numbers):
                raise ValueError(f"{key} must be finite")


class Joint(Record, frozen=True):
    """A hinge through its segment's origin. A segment's hinges turn in the order given."""

    name: Name
    axis: Vector
    range: tuple[float, float]
    limited: bool = False  # whether the simulation enforces the range
    rest: float = 0.0  # where the joint's spring is slack
    default: float = 0.0  # the pose in which the model opens


class Segment(Record, frozen=True):
    """A rigid body. The first is fixed in the world, and each other hangs from the one before."""

    name: Name
    position: Vector  # of its origin, in the frame of the segment before
    mass: Positive
    center_of_mass: Vector
    inertia: tuple[Positive, Positive, Positive]  # about the centre of mass, along x, y and z
    quaternion: tuple[float, float, float, float] = (1.0, 0.0, 0.0, 0.0)
    opensim_position: Vector | None = None  # where the OpenSim model has another position
    landmark: bool = False  # whether the task tracks its origin
    joints: tuple[Joint, ...] = ()


class PathPoint(Record, frozen=True):
    segment: Name
    position: Vector


class OpenSimMuscle(Record, frozen=True):
    """Parameters of a Millard muscle with a rigid tendon."""

    peak_force: Positive  # µN
    optimal_fiber_length: Positive
    tendon_slack_length: NonNegative
    max_velocity: Positive  # optimal fibre lengths per second


class MujocoMuscle(Record, frozen=True):
    """Parameters of MuJoCo's muscle model, under MuJoCo's names."""

    force: Positive  # µN
    lengthrange: tuple[float, float]  # two path lengths
    range: tuple[float, float]  # the fibre lengths at those, in optimal lengths
    lmin: float
    lmax: float
    vmax: Positive
    fpmax: NonNegative
    fvmax: Positive


class Muscle(Record, frozen=True):
    name: Name
    path: Annotated[tuple[PathPoint, ...], msgspec.Meta(min_length=2)]
    activation_time: Positive
    deactivation_time: Positive
    min_excitation: NonNegative = 0.0
    opensim: OpenSimMuscle | None = None
    mujoco: MujocoMuscle | None = None


class Passive(Record, frozen=True):
    """The passive properties of every joint."""

    armature: NonNegative = 0.0  # g mm²
    damping: NonNegative = 0.0  # µN mm s / rad
    stiffness: NonNegative = 0.0  # µN mm / rad


class Shape(Record, frozen=True):
    """Something to draw, with no mass and no contact: a chain of capsules, or an ellipsoid."""

    segment: Name
    type: Literal["capsules", "ellipsoid"]
    points: Annotated[tuple[Vector, ...], msgspec.Meta(min_length=1)]  # the chain, or the centre
    size: Annotated[tuple[Positive, ...], msgspec.Meta(min_length=1)]  # radius, or half-axes
    rgba: tuple[float, float, float, float]
    euler: Vector = (0.0, 0.0, 0.0)
    mirrored: bool = False  # drawn a second time, reflected in y


class Anatomy(Record, frozen=True):
    format: int
    name: Name
    credit: str
    gravity: Vector
    timestep: Positive
    passive: Passive
    segments: Annotated[tuple[Segment, ...], msgspec.Meta(min_length=2)]
    muscles: Annotated[tuple[Muscle, ...], msgspec.Meta(min_length=1)]
    shapes: tuple[Shape, ...] = ()

    @property
    def joints(self) -> tuple[Joint, ...]:
        return tuple(joint for segment in self.segments for joint in segment.joints)

    def __post_init__(self) -> None:
        super().__post_init__()
        segments = [segment.name for segment in self.segments]
        for kind, names in (
            ("segment", segments),
            ("joint", [joint.name for joint in self.joints]),
            ("muscle", [muscle.name for muscle in self.muscles]),
        ):
            if repeated := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"two {kind}s are named {repeated[0]}. Rename one")
        used = [point.segment for muscle in self.muscles for point in muscle.path]
        for name in used + [shape.segment for shape in self.shapes]:
            if name not in segments:
                raise ValueError(f"there is no segment {name}. Choose from {', '.join(segments)}")
        if self.segments[0].joints or not self.joints:
            raise ValueError("the first segment must have no joints, and a later one must have one")
        for joint in self.joints:
            if joint.range[0] >= joint.range[1] or not any(joint.axis):
                raise ValueError(f"{joint.name} needs a rising range and an axis that is not zero")


def load_anatomy(table: PathLike = "published") -> Anatomy:
    """Read a shipped anatomy table by name, or any other by path."""
    path = find(table, "anatomy table", "anatomy", ".toml")
    try:
        content = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"))
        if content.get("format") != FORMAT:
            raise ValueError(
                f"its format is {content.get('format', 'not given')}, and this release reads "
                f"`format = {FORMAT}`. A later format needs a later flyleg-envs"
            )
        return msgspec.convert(content, Anatomy)
    except (msgspec.MsgspecError, ValueError) as error:
        raise ValueError(f"{path} is not a valid anatomy table: {error}.") from None
