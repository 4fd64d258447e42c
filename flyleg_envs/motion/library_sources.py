"""Make both libraries' clips: `python -m flyleg_envs.motion.library_sources WHEELS ASSETS`

`WHEELS` is a folder with the three wheels named below. Only their data is read.
"""

import argparse
import zipfile
from collections.abc import Iterator
from io import BytesIO
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from flyleg_envs.model.limb import CONTROL_DT, load_limb
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.clip_file import write_clip
from flyleg_envs.motion.gait import from_origin
from flyleg_envs.motion.importer import import_recording
from flyleg_envs.motion.library import FRAMES, load_clip
from flyleg_envs.motion.readers.plain_pickle import load_plain
from flyleg_envs.motion.retarget.conventions import FLYGYM_1, SEQIKPY
from flyleg_envs.motion.retarget.leg_fit import Linkage
from flyleg_envs.motion.skeletons import FLY_MODEL, LEGS, PAPER_JOINTS, PAPER_MODEL, SKELETONS

# The importer's options. Filming at 100 Hz shows nothing above 50 Hz.
_CLEAN: dict[str, Any] = {"model": SKELETONS[PAPER_JOINTS], "lowpass": 50.0}
_IMPORTS: list[tuple[str, dict[str, Any]]] = [  # each recording's, and the library that it goes to
    *(("library", {"model": PAPER_MODEL, "leg": leg}) for leg in ("left", "right")),
    *(("clean", _CLEAN | {"leg": leg}) for leg in ("left", "right")),
    ("clean", _CLEAN | {"model": FLY_MODEL}),
]
# Where each clip starts in its recording, in ms. More than 100 ms lie between two splits. The
# tethered fly stands for its first 2.5 s. `walk` resembles its steps from 8.6 s on, so those train.
_STARTS = {
    "tethered": {
        "test": range(2700, 4700, 500),
        "validation": range(4830, 5330, 500),
        "train": range(5460, 9960, 500),
    },
    "spotlight": {"train": range(0, 1000, 500), "test": range(1400, 1900, 500)},
}
_AXES = {"tethered": "forward,left,up", "spotlight": None}
_CREDITS = {
    "tethered": "Tethered walking, 210902_PR_Fly1, from FlyGym 0.2.5 (Apache-2.0, NeLy-EPFL).",
    "spotlight": "Untethered walking, Spotlight sample, from FlyGym 2.1.1 (Apache-2.0, NeLy-EPFL).",
}
_ANGLES = "flygym-0.2.5", "flygym/data/behavior/joint_angles__210902_PR_Fly1.pkl"
_CHAIN = (
    "flygym_gymnasium-1.3.2",
    "flygym_gymnasium/data/mjcf/neuromechfly_deepfly3d_kinorder_ryp.xml",
)
_SPOTLIGHT = "flygym-2.1.1", "flygym_demo/spotlight_data/assets/spotlight_behavior_clip.npz"
_TARSUS = 0.7  # mm. Only its direction is used.
_ANGLE_RATE = 2000  # Hz
_POINTS = {"Coxa": "ThC", "Femur": "CTr", "Tibia": "FTi", "Tarsus1": "TiTa"}  # segments' origins
_ANGLE_NAMES = dict(zip(FLYGYM_1, SEQIKPY, strict=True))


def make_library(wheels: Path) -> Iterator[tuple[str, Clip]]:
    """Each clip, with its path under `assets/`."""
    with TemporaryDirectory() as scratch:
        files = {name: Path(scratch, f"{name}.npz") for name in _STARTS}
        files["spotlight"].write_bytes(_read(wheels, *_SPOTLIGHT))
        np.savez(files["tethered"], allow_pickle=False, **_tethered_keypoints(wheels))
        for (name, file), (library, options) in product(files.items(), _IMPORTS):
            imported = import_recording(file, axes=_AXES[name], show_progress=True, **options)
            yield from _cut(imported.clip, library, name, options.get("leg"))
            print(library, name, "{leg} {mean_error_um:.1f} µm".format(**imported.report))
        yield "clips/clean-walk.csv", _clean_walk(Path(scratch, "walk.npz"))


def _cut(whole: Clip, library: str, name: str, leg: str | None) -> Iterator[tuple[str, Clip]]:
    """Each clip of a recording, after its path."""
    part, ending = (f"The {leg} foreleg", f"-{leg}") if leg else ("All six legs", "")
    for split, starts in _STARTS[name].items():
        for start in starts:
            rows = round(start / 1000 / CONTROL_DT) + np.arange(FRAMES)
            qpos = whole.angles[rows].round(5)
            if whole.path.size:  # with fewer digits, since it has seven times the columns
                qpos = np.hstack((from_origin(whole.path[rows]).round(5), qpos.round(4)))
            file = f"{library}-{name}-{start}{ending}.csv".removeprefix("library-")
            source = f"{_CREDITS[name]}\n{part}, from {start} ms."
            yield f"{library}-{split}/{file}", Clip(whole.time[:FRAMES], qpos, whole.joints, source)


def _clean_walk(file: Path) -> Clip:
    """`walk`, imported again from the positions of its joints."""
    walk = load_clip("walk")
    joints, _ = Linkage.of(load_limb(PAPER_MODEL)).locate(walk.qpos)
    points = np.insert(joints, 0, 0.0, axis=1).swapaxes(0, 1)  # the first joint is the origin
    named = {f"LF_{name}": track for name, track in zip(_POINTS.values(), points, strict=True)}
    np.savez(file, allow_pickle=False, **named)
    clip = import_recording(file, fps=1 / CONTROL_DT, axes="forward,left,up", **_CLEAN).clip
    return Clip(clip.time, clip.qpos.round(5), source=f"{walk.source}\nFiltered and fitted again.")


def _tethered_keypoints(wheels: Path) -> dict[str, np.ndarray]:
    """The recorded angles are NeuroMechFly's, so its own chain turns them into points.

    Despite its name, that file turns the coxa by yaw, pitch and roll, as these angles need.
    """
    angles = load_plain(BytesIO(_read(wheels, *_ANGLES)), _ANGLES[1])
    chain = ElementTree.fromstring(_read(wheels, *_CHAIN))
    bodies = {body.get("name"): body for body in chain.iter("body")}
    keypoints, step = {"fps": np.array(1 / CONTROL_DT)}, round(_ANGLE_RATE * CONTROL_DT)
    for leg in map(str.upper, LEGS):
        own = {name: np.array(values)[::step] for name, values in angles[f"{leg}_leg"].items()}
        position, turn = np.zeros((len(own["ThC_yaw"]), 3)), Rotation.identity()
        for segment, point in _POINTS.items():
            body = bodies[leg + segment]
            position = keypoints[f"{leg}_{point}"] = position + turn.apply(_vector(body, "pos"))
            for joint in body.findall("joint"):
                if name := _ANGLE_NAMES.get(joint.attrib["name"].removeprefix(f"joint_{leg}")):
                    turn *= Rotation.from_rotvec(np.outer(own[name], _vector(joint, "axis")))
        keypoints[f"{leg}_claw"] = position + turn.apply([0, 0, -_TARSUS])
    return keypoints


def _vector(element: ElementTree.Element, name: str) -> np.ndarray:
    return np.array(element.attrib[name].split(), dtype=float)


def _read(wheels: Path, package: str, member: str) -> bytes:
    with zipfile.ZipFile(wheels / f"{package}-py3-none-any.whl") as wheel:
        return wheel.read(member)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Make the library's clips from FlyGym's data.")
    parser.add_argument("wheels", type=Path)
    parser.add_argument("assets", type=Path)
    options = parser.parse_args()
    for path, made in make_library(options.wheels):
        write_clip(made, options.assets / path)
