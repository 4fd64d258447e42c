"""Write an anatomy table as MJCF. Run this module to regenerate `assets/models/published.xml`.

The XML is built here because `MjSpec.to_xml` rounds figures to six digits.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from msgspec.structs import asdict

from flyleg_envs.files import PathLike, asset, asset_names, write_text
from flyleg_envs.model.anatomy import Anatomy, MujocoMuscle, Muscle, Segment, Shape, load_anatomy
from flyleg_envs.model.limb import CAMERA, LANDMARK_PREFIX, ORIGIN_SITE

RELAXED_IMPORTS = "relaxed_imports"  # the name of a custom number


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
    _add(root, "compiler", angle="radian", fusestatic="true", inertiafromgeom="false")
    option = _add(root, "option", timestep=anatomy.timestep, gravity=anatomy.gravity)
    _add(option, "flag", contact="disable", island="disable")

    reach = sum(float(np.linalg.norm(segment.position)) for segment in anatomy.segments[2:])
    reach = round(reach + 2 * float(np.linalg.norm(anatomy.segments[-1].center_of_mass)), 3)
    _add_scene(root, reach)
    defaults = _add(root, "default")
    limits = {"solreflimit": (anatomy.limit_time, 1)} if anatomy.limit_time else {}
    _add(defaults, "joint", **asdict(anatomy.passive), **limits)
    _add(defaults, "geom", contype="0", conaffinity="0")
    _add(defaults, "site", size=round(reach / 250, 6), group="3")
    _add(defaults, "tendon", width=round(reach / 220, 6), rgba=(0.75, 0.2, 0.2, 1))

    bodies, parent = {}, _add(root, "worldbody")
    for segment in anatomy.segments:
        parent = bodies[segment.name] = _add_segment(parent, segment)
    base, origin = bodies[anatomy.segments[0].name], anatomy.segments[1].position
    _add(base, "site", name=ORIGIN_SITE, pos=origin)
    # From the limb's own side and a little ahead, where neither the body nor a joint hides it.
    eye = np.round(np.add(origin, reach * np.array([0.66, 1.4, -0.05])), 4)
    _add(base, "camera", name=CAMERA, pos=eye, xyaxes=(-1, 0.35, 0, -0.05, -0.14, 1), fovy=42)
    for shape in anatomy.shapes:
        _add_shape(bodies[shape.segment], shape)

    tendons, actuators = _add(root, "tendon"), _add(root, "actuator")
    for muscle in anatomy.muscles:
        tendon = _add(tendons, "spatial", name=muscle.name)
        for index, point in enumerate(muscle.path):
            site = path_site(muscle, index)
            _add(bodies[point.segment], "site", name=site, pos=point.position)
            _add(tendon, "site", site=site)
        _add_actuator(actuators, muscle)
    _add(_add(root, "keyframe"), "key", name="default", qpos=[j.default for j in anatomy.joints])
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


def _add_segment(parent: Element, segment: Segment) -> Element:
    body = _add(parent, "body", name=segment.name, pos=segment.position, quat=segment.quaternion)
    axes = {"quat": segment.inertia_axes} if segment.inertia_axes else {}
    inertia = {"mass": segment.mass, "diaginertia": segment.inertia, **axes}
    _add(body, "inertial", pos=segment.center_of_mass, **inertia)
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
        look = {"size": shape.size, "rgba": shape.rgba}
        if shape.type == "ellipsoid":
            euler = np.multiply(shape.euler, (side, 1, side))
            _add(body, "geom", type="ellipsoid", pos=points[0], euler=euler, **look)
        else:
            for ends in pairwise(points):
                _add(body, "geom", type="capsule", fromto=ends, **look)


def _add_actuator(actuators: Element, muscle: Muscle) -> None:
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
        lengthrange=p.lengthrange,
        dyntype="muscle",
        gaintype="muscle",
        biastype="muscle",
        dynprm=(muscle.activation_time, muscle.deactivation_time),
        gainprm=curves,
        biasprm=curves,
    )


if __name__ == "__main__":
    print(write_text(asset("models", "published.xml"), to_mjcf(load_anatomy("published"))))
