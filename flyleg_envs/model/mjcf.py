"""Write an anatomy table as MJCF. Run this module to regenerate those in `assets/models/`.

The XML is built here because `MjSpec.to_xml` rounds figures to six digits.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from msgspec.structs import asdict

from flyleg_envs.files import PathLike, asset, asset_names, write_text
from flyleg_envs.model.anatomy import (
    FLOOR,
    Anatomy,
    MujocoMuscle,
    Muscle,
    Segment,
    Shape,
    Surface,
    load_anatomy,
)
from flyleg_envs.model.frames import bone_shapes, limb_length, segment_frames
from flyleg_envs.model.limb import CAMERA, LANDMARK_PREFIX, ORIGIN_SITE

RELAXED_IMPORTS = "relaxed_imports"  # the name of a custom number
MUSCLE_SUFFIX = ".muscle"  # after a muscle's name, it names the geom that shows its activation
MUSCLE_GROUP = 1  # of those geoms
_FIELD_OF_VIEW = 42  # degrees, from top to bottom


@contextmanager
def mjcf_file(model: PathLike) -> Iterator[PathLike]:
    """What `load_limb` takes. A table is written as a temporary MJCF, and the rest pass on."""
    only_tables = set(asset_names("anatomy", ".toml")) - set(asset_names("models", ".xml"))
    if model not in only_tables and Path(model).suffix.lower() != ".toml":
        yield model
        return
    anatomy = load_anatomy(model)
    with TemporaryDirectory() as folder:
        yield write_text(Path(folder, f"{anatomy.name}.xml"), to_mjcf(anatomy))


def to_mjcf(anatomy: Anatomy) -> str:
    """The MJCF text of an anatomy whose muscles all have a `mujoco` block."""
    root = Element("mujoco", model=anatomy.name)
    credit = " ".join(anatomy.credit.replace("--", "- -").split())
    root.append(ElementTree.Comment(f" Generated from an anatomy table. {credit} "))
    # Fusing a welded body into its parent could change the order of a tree's joints.
    fuse = str(anatomy.is_fixed_chain).lower()
    _add(root, "compiler", angle="radian", fusestatic=fuse, inertiafromgeom="false")
    step = {} if anatomy.integrator == "euler" else {"integrator": anatomy.integrator}
    option = _add(root, "option", timestep=anatomy.timestep, gravity=anatomy.gravity, **step)
    _add(option, "flag", contact="enable" if anatomy.floor else "disable", island="disable")

    reach = round(limb_length(anatomy), 3)
    _add_scene(root, reach)
    defaults = _add(root, "default")
    limits: dict[str, object] = {}
    if anatomy.integrator == "discrete":  # a soft limit would not hold a limb with no armature
        hard = _touch(Surface())
        limits = {"solreflimit": hard["solref"], "solimplimit": hard["solimp"]}
    if anatomy.limit_time:
        limits["solreflimit"] = anatomy.limit_time, 1
    _add(defaults, "joint", **asdict(anatomy.passive), **limits)
    _add(defaults, "geom", contype="0", conaffinity="0")
    _add(defaults, "site", size=round(reach / 250, 6), group="3")
    _add(defaults, "tendon", width=round(reach / 220, 6), rgba=(0.75, 0.2, 0.2, 1))

    world = _add(root, "worldbody")
    if anatomy.floor:
        _add_floor(root, world, anatomy.floor, reach)
    first, parents = anatomy.segments[0], anatomy.parents
    dressed = {shape.segment for shape in anatomy.shapes}
    bodies: dict[str, Element] = {}
    for segment in anatomy.segments:
        parent = world if segment is first else bodies[parents[segment.name]]
        bodies[segment.name] = _add_segment(parent, segment, segment.name in dressed)
    trunk, shapes = bodies[first.name], anatomy.shapes or bone_shapes(anatomy)
    _add(trunk, "site", name=ORIGIN_SITE, pos=anatomy.segments[1].position)
    _add(trunk, "camera", name=CAMERA, **_view(anatomy, shapes, reach), fovy=_FIELD_OF_VIEW)
    if anatomy.floor:  # a light that goes along with the body, for a shadow under it
        rays = {"pos": (0, 0, 2 * reach), "dir": (0, 0, -1), "diffuse": (0.33,) * 3}
        _add(trunk, "light", type="directional", mode="track", **rays, specular=(0, 0, 0))
    for shape in shapes:
        _add_shape(bodies[shape.segment], shape)

    tendons, actuators = _add(root, "tendon"), _add(root, "actuator")
    for muscle in anatomy.muscles:
        tendon = _add(tendons, "spatial" if muscle.path else "fixed", name=muscle.name)
        for index, point in enumerate(muscle.path):
            site = path_site(muscle, index)
            _add(bodies[point.segment], "site", name=site, pos=point.position)
            _add(tendon, "site", site=site)
        for joint, arm in (muscle.moment_arms or {}).items():
            _add(tendon, "joint", joint=joint, coef=-arm)
        _add_actuator(actuators, muscle, anatomy.length_at_zero(muscle))
    turn = np.divide(first.quaternion, np.linalg.norm(first.quaternion))
    place = [*first.position, *turn] if first.free else []
    pose = [*place, *(joint.default for joint in anatomy.joints)]
    _add(_add(root, "keyframe"), "key", name="default", qpos=pose)
    if anatomy.relaxed_imports:
        _add(_add(root, "custom"), "numeric", name=RELAXED_IMPORTS, data=1)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def path_site(muscle: Muscle, index: int) -> str:
    return f"{muscle.name}_{index}"


def muscle_parameters(p: MujocoMuscle) -> tuple[float, ...]:
    """In the order of `gainprm` and `biasprm`."""
    return (*p.range, p.force, 1, p.lmin, p.lmax, p.vmax, p.fpmax, p.fvmax)


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    def text(value: object) -> str:
        if isinstance(value, str):
            return value
        numbers = np.ravel(np.asarray(value, dtype=float)).tolist()
        return " ".join(repr(x + 0.0).removesuffix(".0") for x in numbers)

    return ElementTree.SubElement(parent, tag, {k: text(v) for k, v in attributes.items()})


def _add_scene(root: Element, reach: float) -> None:
    _add(root, "statistic", extent=2 * reach)
    visual = _add(root, "visual")
    _add(visual, "global", azimuth=-110, elevation=-10)
    _add(visual, "headlight", ambient=(0.5,) * 3, diffuse=(0.55,) * 3, specular=(0.1,) * 3)
    _add(visual, "quality", numslices=16, numstacks=10)
    sky = {"rgb1": (1, 1, 1), "rgb2": (0.85, 0.88, 0.92), "width": 32, "height": 32}
    _add(_add(root, "asset"), "texture", type="skybox", builtin="gradient", **sky)


def _view(anatomy: Anatomy, shapes: Sequence[Shape], reach: float) -> dict[str, object]:
    """The camera's place and axes, in the first segment's frame."""
    if anatomy.is_fixed_chain:
        # From the limb's own side and a little ahead, where neither the body nor a joint hides it.
        eye = np.add(anatomy.segments[1].position, reach * np.array([0.66, 1.4, -0.05]))
        return {"pos": np.round(eye, 4), "xyaxes": (-1, 0.35, 0, -0.05, -0.14, 1)}
    frames = dict(zip(anatomy.lines, segment_frames(anatomy, {}), strict=True))
    balls = [(x.name, (0.0, 0.0, 0.0), 0.0) for x in anatomy.segments]
    balls += [(x.name, c.position, c.radius) for x in anatomy.segments for c in x.contacts]
    for shape in shapes:
        for side in (1, -1) if shape.mirrored else (1,):
            size = max(shape.size)
            balls += [(shape.segment, (x, side * y, z), size) for x, y, z in shape.points]
    points = np.array([frames[name][0] + frames[name][1] @ at for name, at, _ in balls])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    radius = (np.linalg.norm(points - middle, axis=1) + [size for *_, size in balls]).max()
    # From the left, ahead and above, and far enough to see a sphere that holds it all.
    eye = middle + radius / np.sin(np.radians(_FIELD_OF_VIEW / 2)) * np.array([0.4, 0.87, 0.35])
    mode = "track" if anatomy.segments[0].free else "fixed"  # it follows, and does not turn
    return {"pos": np.round(eye, 4), "xyaxes": (-0.87, 0.4, 0, -0.15, -0.33, 1), "mode": mode}


def _add_floor(root: Element, world: Element, floor: Surface, reach: float) -> None:
    _add(_add(root, "visual"), "quality", shadowsize=1024)
    assets = _add(root, "asset")
    tiles = {"rgb1": (0.97,) * 3, "rgb2": (0.88, 0.9, 0.92), "width": 128, "height": 128}
    _add(assets, "texture", name=FLOOR, type="2d", builtin="checker", **tiles)
    _add(assets, "material", name=FLOOR, texture=FLOOR, texuniform="true")
    look = {"size": (0, 0, reach or 1), "material": FLOOR}
    _add(world, "geom", name=FLOOR, type="plane", conaffinity=1, **look, **_touch(floor))


def _touch(surface: Surface) -> dict[str, object]:
    softness = {"solref": (surface.time_constant, 1), "solimp": (surface.impedance,) * 2}
    return {"friction": surface.friction, **softness}


def _add_segment(parent: Element, segment: Segment, has_shapes: bool) -> Element:
    body = _add(parent, "body", name=segment.name, pos=segment.position, quat=segment.quaternion)
    axes = {"quat": segment.inertia_axes} if segment.inertia_axes else {}
    inertia = {"mass": segment.mass, "diaginertia": segment.inertia, **axes}
    _add(body, "inertial", pos=segment.center_of_mass, **inertia)
    if segment.free:
        _add(body, "freejoint", name=f"{segment.name}.free")  # which no hinge can be named
    for contact in segment.contacts:
        ball = {"pos": contact.position, "size": contact.radius, "rgba": (0.35, 0.22, 0.1, 1)}
        hidden = {"group": 3} if has_shapes else {}  # a viewer shows that group only when asked
        _add(body, "geom", name=contact.name, contype=1, **ball, **hidden, **_touch(contact))
    for joint in segment.joints:
        limits = {"range": joint.range, "limited": str(joint.limited).lower()}
        passive = {"springref": joint.rest, **joint.own_passive}
        _add(body, "joint", name=joint.name, axis=joint.axis, **limits, **passive)
    if segment.landmark:
        _add(body, "site", name=LANDMARK_PREFIX + segment.name)
    return body


def _add_shape(body: Element, shape: Shape) -> None:
    for side in (1, -1) if shape.mirrored else (1,):
        points = np.multiply(shape.points, (1, side, 1))
        look: dict[str, object] = {"rgba": shape.rgba}
        if shape.muscle:
            look |= {"name": shape.muscle + MUSCLE_SUFFIX, "group": MUSCLE_GROUP}
        if shape.type == "ellipsoid":
            place = {"pos": points[0], "euler": np.multiply(shape.euler, (side, 1, side))}
            _add(body, "geom", type="ellipsoid", **place, size=shape.size, **look)
        else:
            kind = "capsule" if shape.type == "capsules" else "ellipsoid"
            for ends, radius in zip(pairwise(points), cycle(shape.size)):
                _add(body, "geom", type=kind, fromto=ends, size=radius, **look)


def _add_actuator(actuators: Element, muscle: Muscle, length_at_zero: float) -> None:
    p = muscle.mujoco
    if p is None:
        raise ValueError(
            f"Muscle {muscle.name} has no `mujoco` block. Add one, or build the OpenSim model and "
            "convert it."
        )
    curves = muscle_parameters(p)
    _add(
        actuators,
        "general",
        name=muscle.name,
        tendon=muscle.name,
        ctrlrange=(muscle.min_excitation, 1),
        lengthrange=np.subtract(p.lengthrange, length_at_zero),  # where a fixed tendon's is 0
        dyntype="muscle",
        gaintype="muscle",
        biastype="muscle",
        dynprm=(muscle.activation_time, muscle.deactivation_time),
        gainprm=curves,
        biasprm=curves,
    )


if __name__ == "__main__":
    for name in asset_names("models", ".xml"):
        print(write_text(asset("models", f"{name}.xml"), to_mjcf(load_anatomy(name))))
