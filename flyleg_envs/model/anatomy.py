"""The anatomy table: one TOML file that a model is generated from. Units are mm, g, s and rad."""

import math
import re
from collections.abc import Collection, Mapping
from itertools import pairwise
from pathlib import Path
from statistics import mode
from typing import Annotated, Any, Literal

import msgspec
from msgspec.structs import asdict, replace

from flyleg_envs.files import PathLike, find, write_text
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.pairs import Pair, with_pairs
from flyleg_envs.tables.text import read_toml
from flyleg_envs.values import NonNegative, Positive

FORMAT = 1
FLOOR = "floor"  # the name of its geom
PASSIVE = ("armature", "damping", "stiffness")
MILLIMETRES = {"m": 1e3, "cm": 10.0, "mm": 1.0, "um": 1e-3}
SPECIFIC_TENSION = 28_000.0  # µN/mm², that is, 28 mN/mm²

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
_NAME = "a name of ASCII letters, digits and _ that does not start with a digit"
Name = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", description=_NAME)]
Action = Annotated[str, msgspec.Meta(pattern=r"^[+-]\w+$")]
_ACTION_RULE = "An action is + or - and then a joint's name, such as +tibia_pitch"


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A part of the table. A misspelt key is an error, and so is a number that is not finite."""

    def __post_init__(self) -> None:
        for key, value in asdict(self).items():
            if not _finite(value):
                raise ValueError(f"{key} must be finite")


def _finite(value: object) -> bool:
    if isinstance(value, tuple | dict):
        return all(map(_finite, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or math.isfinite(value)


class Joint(Record, frozen=True):
    """A hinge through its segment's origin. A segment's hinges turn in the order given."""

    name: Name
    axis: Vector
    range: tuple[float, float]
    limited: bool = False  # whether the simulation enforces the range
    rest: float = 0.0  # where the joint's spring is slack
    default: float = 0.0  # the pose in which the model opens
    armature: NonNegative | None = None  # these three, where they differ from the table's `passive`
    damping: NonNegative | None = None
    stiffness: NonNegative | None = None

    @property
    def own_passive(self) -> dict[str, float]:
        return {key: value for key in PASSIVE if (value := getattr(self, key)) is not None}


class Surface(Record, frozen=True, kw_only=True):
    """A contact has the greater friction of its two surfaces, and the mean of their softness."""

    friction: NonNegative = 0.0
    time_constant: Positive = 0.002  # MuJoCo's `solref`
    impedance: Annotated[float, msgspec.Meta(gt=0, le=0.9999)] = 0.9999  # and its `solimp`


class Floor(Surface, frozen=True):
    """The plane z = 0."""

    friction: Positive


class Contact(Surface, frozen=True):
    """A sphere that touches the floor, and nothing else."""

    name: Name
    radius: Positive
    position: Vector = (0.0, 0.0, 0.0)


class Segment(Record, frozen=True):
    """A rigid body. The first is fixed in the world or free, and each other hangs from a parent."""

    name: Name
    position: Vector  # of its origin, in its parent's frame
    mass: Positive
    center_of_mass: Vector
    inertia: tuple[Positive, Positive, Positive]  # about the centre of mass, along x, y and z
    quaternion: Quaternion = (1.0, 0.0, 0.0, 0.0)
    opensim_position: Vector | None = None  # where the OpenSim model has another position
    landmark: bool = False  # whether the task tracks its origin
    joints: tuple[Joint, ...] = ()
    inertia_axes: Quaternion | None = None  # where the principal axes are not the segment's own
    parent: Name | None = None  # an earlier segment, if not the one before
    free: bool = False
    contacts: tuple[Contact, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not any(self.quaternion) or not any(self.inertia_axes or (1,)):
            raise ValueError(f"{self.name} has a quaternion of zeros. No turn is [1, 0, 0, 0]")
        if 2 * max(self.inertia) > sum(self.inertia) * (1 + 1e-9):
            raise ValueError(
                f"no body has the inertia of {self.name}. Each moment must be at most the sum of "
                "the other two"
            )


class PathPoint(Record, frozen=True):
    segment: Name
    position: Vector


class OpenSimMuscle(Record, frozen=True, kw_only=True):
    """Parameters of a Millard muscle with a rigid tendon."""

    peak_force: Positive | None = None  # µN
    cross_section: Positive | None = None  # mm², in place of the peak force
    optimal_fiber_length: Positive
    tendon_slack_length: NonNegative
    max_velocity: Positive  # optimal fibre lengths per second

    @property
    def force(self) -> float:
        """The peak force in µN, whichever way it was given."""
        return self.peak_force or SPECIFIC_TENSION * (self.cross_section or 0.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.peak_force is None) == (self.cross_section is None):
            raise ValueError("give either peak_force in µN or cross_section in mm², and not both")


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

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lengthrange[0] >= self.lengthrange[1] or self.range[0] >= self.range[1]:
            raise ValueError("lengthrange and range must each give the shorter length first")
        if not self.lmin < 1 < self.lmax:
            raise ValueError("lmin must be below 1 and lmax above it")


class Muscle(Record, frozen=True):
    """It has a `path`, or else constant `moment_arms` and a `default_length`."""

    name: Name
    path: tuple[PathPoint, ...] = ()
    activation_time: Positive = 0.0  # both are required, though they follow an optional field
    deactivation_time: Positive = 0.0
    min_excitation: NonNegative = 0.0
    opensim: OpenSimMuscle | None = None
    mujoco: MujocoMuscle | None = None
    action: tuple[Action, ...] = ()  # the angles that it must raise (+) or lower (-)
    moment_arms: dict[str, float] | None = None  # by joint. A positive one raises the angle.
    default_length: Positive | None = None  # of fibres and tendon together, in the default pose

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.activation_time and self.deactivation_time):
            raise ValueError(f"{self.name} needs an activation_time and a deactivation_time")
        if self.path and (self.moment_arms is not None or self.default_length):
            raise ValueError(f"{self.name} has a path, so leave out moment_arms and default_length")
        if len(self.path) < 2 and not (self.moment_arms and self.default_length):
            raise ValueError(
                f"{self.name} needs a path of two or more points, or else moment_arms and a "
                "default_length"
            )

    @property
    def signs(self) -> dict[str, int]:
        """The sign of its torque at each joint that its `action` names."""
        return {x[1:]: 1 if x[0] == "+" else -1 for x in self.action}


class Passive(Record, frozen=True):
    """The passive properties of a joint, or of every joint that does not give its own."""

    armature: NonNegative = 0.0  # g mm²
    damping: NonNegative = 0.0  # µN mm s / rad
    stiffness: NonNegative = 0.0  # µN mm / rad


class Shape(Record, frozen=True):
    """Something to draw, with no mass and no contact.

    An `ellipsoid` has its centre and three half-axes. The others are chains, with a link from each
    point to the next, and with one radius or one for each link. A spindle tapers to both ends.
    """

    segment: Name
    type: Literal["capsules", "spindles", "ellipsoid"]
    points: Annotated[tuple[Vector, ...], msgspec.Meta(min_length=1)]
    size: Annotated[tuple[Positive, ...], msgspec.Meta(min_length=1)]
    rgba: tuple[float, float, float, float] = (0.75, 0.2, 0.2, 1.0)
    euler: Vector = (0.0, 0.0, 0.0)
    mirrored: bool = False  # drawn a second time, reflected in y
    muscle: Name | None = None  # whose activation colours it

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.type == "ellipsoid" and (len(self.points), len(self.size)) != (1, 3):
            raise ValueError("an ellipsoid needs one point and three half-axes as its size")
        links = len(self.points) - 1
        if self.type != "ellipsoid" and (not links or len(self.size) not in (1, links)):
            raise ValueError(
                f"{self.type} need two or more points, and as their size one radius, or one for "
                "each link"
            )
        if self.muscle and (self.type != "spindles" or links != 1 or self.mirrored):
            raise ValueError(
                f"the shape of {self.muscle} must be spindles with two points, and not mirrored"
            )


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
    limit_time: Positive | None = None  # the time constant of MuJoCo's limits, if not its 0.02 s
    relaxed_imports: bool = False  # whether the springs choose the angle that keypoints leave open
    integrator: Literal["euler", "discrete"] = "euler"
    floor: Floor | None = None

    @property
    def parents(self) -> dict[str, str]:
        """The name of the segment that each but the first hangs from."""
        return {x.name: x.parent or before.name for before, x in pairwise(self.segments)}

    @property
    def lines(self) -> dict[str, tuple[Segment, ...]]:
        """For each segment, those from the first down to it."""
        lines: dict[str, tuple[Segment, ...]] = {self.segments[0].name: self.segments[:1]}
        for segment, parent in zip(self.segments[1:], self.parents.values(), strict=True):
            lines[segment.name] = (*lines[parent], segment)
        return lines

    @property
    def is_fixed_chain(self) -> bool:
        return not self.segments[0].free and self.lines[self.segments[-1].name] == self.segments

    @property
    def joints(self) -> tuple[Joint, ...]:
        """In MuJoCo's order, which finishes each branch before it starts the next."""
        places = {segment.name: index for index, segment in enumerate(self.segments)}
        lines = sorted(self.lines.values(), key=lambda line: [places[x.name] for x in line])
        return tuple(joint for line in lines for joint in line[-1].joints)

    def length_at_zero(self, muscle: Muscle) -> float:
        """The constant of a muscle with moment arms: its length is this less Σ arm · angle."""
        defaults = {x.name: x.default for segment in self.segments for x in segment.joints}
        turned = sum(arm * defaults[joint] for joint, arm in (muscle.moment_arms or {}).items())
        return (muscle.default_length or 0.0) + turned

    def passive_of(self, joint: Joint) -> Passive:
        return replace(self.passive, **joint.own_passive)

    def with_passive(self, joints: Mapping[str, Passive]) -> "Anatomy":
        """With these properties at the joints named. `passive` gets the commonest of each."""
        wanted = {x.name: joints.get(x.name, self.passive_of(x)) for x in self.joints}
        shared = {key: mode(getattr(x, key) for x in wanted.values()) for key in PASSIVE}

        def changed(joint: Joint) -> Joint:
            own = asdict(wanted[joint.name])
            return replace(joint, **{k: None if x == shared[k] else x for k, x in own.items()})

        segments = tuple(replace(x, joints=tuple(map(changed, x.joints))) for x in self.segments)
        return replace(self, passive=Passive(**shared), segments=segments)

    def with_only(self, kept: Collection[str]) -> "Anatomy":
        """With those of the joints' passive properties that are named, and 0 for the others."""
        none = dict.fromkeys(set(PASSIVE) - set(kept), 0.0)
        return self.with_passive({x.name: replace(self.passive_of(x), **none) for x in self.joints})

    def __post_init__(self) -> None:
        super().__post_init__()
        segments = [segment.name for segment in self.segments]
        joints = {joint.name: joint for segment in self.segments for joint in segment.joints}
        for kind, names in (
            ("segment", segments),
            ("joint", [joint.name for segment in self.segments for joint in segment.joints]),
            ("muscle", [muscle.name for muscle in self.muscles]),
            ("shape", [shape.muscle for shape in self.shapes if shape.muscle]),
            ("surface", [FLOOR, *(x.name for segment in self.segments for x in segment.contacts)]),
        ):
            if repeated := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"two {kind}s are named {repeated[0]}. Rename one")
        for index, segment in enumerate(self.segments):
            if segment.parent and segment.parent not in segments[:index]:
                raise ValueError(
                    f"the parent of {segment.name} is {segment.parent}. It must be a segment that "
                    f"comes earlier in the table: {', '.join(segments[:index]) or 'there is none'}"
                )
            if segment.free and index:
                raise ValueError(f"{segment.name} is free, and only the first segment can be")
        used = [point.segment for muscle in self.muscles for point in muscle.path]
        for name in used + [shape.segment for shape in self.shapes]:
            if name not in segments:
                raise ValueError(f"there is no segment {name}. Choose from {', '.join(segments)}")
        if lost := {x.muscle for x in self.shapes if x.muscle} - {x.name for x in self.muscles}:
            raise ValueError(
                f"a shape shows {min(lost)}, which is no muscle. Give `shapes` without that one"
            )
        if self.segments[0].joints or not self.joints:
            raise ValueError("the first segment must have no joints, and a later one must have one")
        for joint in self.joints:
            if joint.range[0] >= joint.range[1] or not any(joint.axis):
                raise ValueError(f"{joint.name} needs a rising range and an axis that is not zero")
        if self.limit_time is not None and self.limit_time < 2 * self.timestep:
            raise ValueError("limit_time must be at least two timesteps")
        for muscle in self.muscles:
            _check_arms(muscle, joints)
            if len(muscle.signs.keys() & joints) < len(muscle.action):
                raise ValueError(
                    f"the action of {muscle.name} is {', '.join(muscle.action)}. Name each joint "
                    f"at most once, from {', '.join(joints)}"
                )


def _check_arms(muscle: Muscle, joints: Mapping[str, Joint]) -> None:
    shortening = 0.0
    for name, arm in (muscle.moment_arms or {}).items():
        if name not in joints:
            raise ValueError(
                f"{muscle.name} has a moment arm at {name}, which is no joint. Choose from "
                f"{', '.join(joints)}"
            )
        shortening += max(arm * (end - joints[name].default) for end in joints[name].range)
    if muscle.default_length and muscle.default_length <= shortening:
        raise ValueError(
            f"the moment arms of {muscle.name} shorten it by {shortening:.4g} mm within the "
            "joints' ranges, which leaves it no length. Raise default_length or reduce the arms"
        )


def suffix_of(model: PathLike | Anatomy) -> str:
    """The kind of file that a model is, such as `.osim`. A table in memory counts as `.toml`."""
    return ".toml" if isinstance(model, Anatomy) else Path(model).suffix.lower()


def load_anatomy(table: PathLike | Anatomy = DEFAULT_MODEL) -> Anatomy:
    """Read a shipped anatomy table by name, or any other by path. One in memory is passed on."""
    if isinstance(table, Anatomy):
        return table
    path = find(table, "anatomy table", "anatomy", ".toml")
    try:
        content = _on_its_base(path)
        if "leg" in content or "pairs" in content:
            content = _with_legs(content, path)
        return msgspec.convert(content, Anatomy)
    except (msgspec.MsgspecError, ValueError) as error:
        rule = _ACTION_RULE if ".action[" in str(error) else f"Give {_NAME}"
        problem = re.sub(r"Expected `str` matching regex '.*'", rule, str(error)).rstrip(".")
        raise ValueError(f"{path} is not a valid anatomy table: {problem}.") from None


def _named_table(name: object, role: str, path: Path) -> Path:
    """The table that another names: one beside it, or else a shipped one."""
    if not (isinstance(name, str) and name.isidentifier()):
        raise ValueError(f"its {role} is {name!r}. Give a table's name, with no folder or suffix")
    beside = path.with_name(f"{name}.toml")
    return find(beside if beside.is_file() and beside != path else name, role, "anatomy", ".toml")


def _with_legs(content: dict[str, Any], path: Path) -> dict[str, Any]:
    source = _named_table(content.pop("leg", None), "leg", path)
    leg = _on_its_base(source)
    if "leg" in leg or not msgspec.convert(leg, Anatomy).is_fixed_chain:
        raise ValueError(f"its leg {source.stem} must be one chain of segments on a fixed base")
    pairs = msgspec.convert(content.pop("pairs", []), list[Pair])
    if not pairs or not msgspec.convert(content.get("segments", []), list[Segment]):
        raise ValueError("a table with a leg needs [[pairs]], and [[segments]] to carry them")
    return with_pairs(content, leg, pairs, Anatomy)


def _on_its_base(path: Path) -> dict[str, Any]:
    content = _content(path)
    if (name := content.pop("base", None)) is None:
        return content
    base = _content(_named_table(name, "base", path))
    if "base" in base:
        raise ValueError(f"its base {name} has a base itself. Name that one, {base['base']}")
    if all(isinstance(x.get("passive"), dict) for x in (base, content)):
        content["passive"] = base["passive"] | content["passive"]
    return base | content


def _content(path: Path) -> dict[str, Any]:
    content = read_toml(path)
    if (stated := content.get("format", "missing")) != FORMAT:
        raise ValueError(
            f"its format is {stated!r}. Start it with `format = {FORMAT}`, unless it has a later "
            "format, which needs a later flyleg-envs"
        )
    return content


def save_anatomy(anatomy: Anatomy, path: PathLike, base: Anatomy | None = None) -> Path:
    """Write a table that `load_anatomy` reads back equal.

    With a `base`, which ships or lies beside it under its name, only what differs is written.
    """
    try:  # a record made in Python has not been through the checks on its fields
        content = msgspec.json.decode(msgspec.json.encode(anatomy, enc_hook=float))
        checked = msgspec.convert(content, Anatomy)
        text = to_toml(checked if base is None else _differences(checked, base))
    except (msgspec.MsgspecError, TypeError) as error:
        raise ValueError(f"{path} was not written, as the table is not valid: {error}.") from None
    return write_text(path, f"# An anatomy table. Units: mm, g, s and rad.\n\n{text}")


def _differences(anatomy: Anatomy, base: Anatomy) -> dict[str, Any]:
    own = {key: value for key, value in asdict(anatomy).items() if value != getattr(base, key)}
    if "passive" in own:  # with its zeros, which would otherwise be the base's values
        own["passive"] = asdict(anatomy.passive)
    return {"format": FORMAT, "base": base.name, **own}


def to_toml(records: object) -> str:
    """With one vector a line, where the encoder gives one number a line."""
    vector = re.compile(r"= \[\n((?: +[-+.\de]+,\n)+) *\]")
    text = msgspec.toml.encode(records).decode()
    return vector.sub(lambda match: f"= [{' '.join(match[1].split()).rstrip(',')}]", text)
