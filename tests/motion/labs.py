"""Keypoints from MuJoCo's own kinematics, saved as each lab's software saves them."""

import pickle
from functools import cache
from itertools import pairwise
from pathlib import Path

import mujoco
import numpy as np
import pandas as pd

from flyleg_envs.files import asset
from flyleg_envs.motion.library import load_clip

LEGS = ("LF", "LM", "LH", "RF", "RM", "RH")
# The left legs' first joints in FlyMimic's model, and the neck in SeqIKPy's template.
ROOTS = {
    "F": (-0.1306, 0.1995, -0.2305),
    "M": (-0.5255, 0.1286, -0.4854),
    "H": (-0.7523, 0.09065, -0.5018),
}
NECK = (0.0694, 0.0, -0.0005)


BODIES = {
    "published": ("coxa", "trochanter", "tibia", "tarsus1", "tarsus5"),
    "foreleg": ("coxa", "femur", "tibia", "tarsus", "claw"),
}


@cache
def _model(name):
    spec = mujoco.MjSpec.from_file(str(asset("models", f"{name}.xml")))
    spec.compiler.fusestatic = False  # keeps the thorax and the tarsus as bodies
    return spec.compile()


def joint_positions(qpos, model="published"):
    """The five keypoints (frames, 5, 3) in mm, in the thorax's axes, from the first of them."""
    data, points = mujoco.MjData(_model(model)), []
    for data.qpos[:] in qpos:
        mujoco.mj_kinematics(_model(model), data)
        world = np.array([data.body(name).xpos for name in BODIES[model]])
        points.append((world - world[0]) @ data.body("thorax").xmat.reshape(3, 3))
    return np.array(points)


def miss_um(clip, truth):
    """The farthest that any joint of a clip lies from where the true clip has it.

    Between skeletons, that is of the joints above the claw, with the true clip's lengths.
    """
    assert len(clip) == len(truth)
    ours, true = (
        joint_positions(x.qpos, "foreleg" if "femur_roll" in x.joints else "published")
        for x in (clip, truth)
    )
    if clip.joints != truth.joints:
        ours, true = np.diff(ours[:, :4], axis=1), np.diff(true[:, :4], axis=1)
        ours *= (np.linalg.norm(true, axis=2) / np.linalg.norm(ours, axis=2))[..., None]
        ours, true = ours.cumsum(axis=1), true.cumsum(axis=1)
    return 1000 * np.linalg.norm(ours - true, axis=2).max()


def six_legs(qpos):
    """Each leg's keypoints (frames, 5, 3) in the world, for poses of the fly."""
    data, points = mujoco.MjData(_model("fly")), []
    for data.qpos[:] in qpos:
        mujoco.mj_kinematics(_model("fly"), data)
        bodies = [f"{leg.lower()}_{name}" for leg in LEGS for name in BODIES["foreleg"]]
        points.append([data.body(name).xpos.copy() for name in bodies])
    return dict(zip(LEGS, np.split(np.array(points), len(LEGS), axis=1), strict=True))


def fly(qpos, model="published"):
    """Each leg's keypoints (frames, 5, 3), and the neck. The right legs move backward in time."""
    leg = joint_positions(qpos, model)
    points = {"Neck": np.tile(NECK, (len(leg), 1, 1))}
    for pair, root in ROOTS.items():
        points[f"L{pair}"] = leg + root
        points[f"R{pair}"] = (leg[::-1] + root) * (1, -1, 1)
    return points


def walking_fly():
    return fly(load_clip("walk").qpos)


def moved(points, turn, shift=0.0, scale=1.0):
    return {name: scale * (values @ turn) + shift for name, values in points.items()}


def anipose_table(points, legs=LEGS):
    columns = {}
    for leg in legs:
        for letter, track in zip("ABCDE", points[leg].swapaxes(0, 1), strict=True):
            name = f"{leg[0]}{'FMH'.index(leg[1]) + 1}{letter}"
            columns |= {f"{name}_{axis}": track[:, i] for i, axis in enumerate("xyz")}
            columns |= {f"{name}_error": 1.5, f"{name}_ncams": 3.0, f"{name}_score": 0.9}
    columns |= {f"M_{i}{j}": float(i == j) for i in range(3) for j in range(3)}
    columns |= {f"center_{i}": 0.0 for i in range(3)}
    return pd.DataFrame(columns | {"fnum": np.arange(len(points["LF"]))})


def deeplabcut_table(points, individuals=()):
    joints = ("thorax_coxa", "coxa_femur", "femur_tibia", "tibia_tarsus", "claw")
    parts = [f"{joint}_{side}" for side in "LR" for joint in joints] + ["neck"]
    values = np.concatenate([points["LF"], points["RF"], points["Neck"]], axis=1)
    levels = {"scorer": ["DLC_3D"], "individuals": individuals, "bodyparts": parts, "coords": "xyz"}
    levels = {name: list(level) for name, level in levels.items() if level}
    columns = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
    flat = np.tile(values.reshape(len(values), -1), max(len(individuals), 1))
    return pd.DataFrame(flat, columns=columns)


def anipose(points, legs=LEGS):
    return save_table(anipose_table(points, legs))


def save_table(table):
    table.to_csv("pose.csv", index=False)
    return Path("pose.csv")


def deeplabcut_csv(points):
    deeplabcut_table(points).to_csv("pose.csv")
    return Path("pose.csv")


def deeplabcut_h5(points, format="table", individuals=()):
    table = deeplabcut_table(points, individuals)
    table.to_hdf("pose.h5", key="df_with_missing", format=format, mode="w")
    return Path("pose.h5")


def seqikpy(points):
    content = {"LF_leg": points["LF"], "RF_leg": points["RF"], "Neck": points["Neck"][:1]}
    return save_pickle(content)


def save_pickle(content, name="pose.pkl"):
    Path(name).write_bytes(pickle.dumps(content))
    return Path(name)


def spotlight(points):
    links = ("thorax", "coxa", "trochanterfemur", "tibia", "tarsus1")
    joints = [*pairwise(links), ("tarsus5", None)]
    np.savez_compressed(
        "pose.npz",
        rawpred_egoxyz=np.concatenate([points[leg] for leg in LEGS], axis=1).astype("float32"),
        keypoints=np.array([(leg.lower(), *joint) for leg in LEGS for joint in joints], object),
        experiment_trial="fly1",
        data_fps=500,
    )
    return Path("pose.npz")


def trc(points, rate=500):
    names = [f"{leg}_{joint}" for leg in LEGS for joint in ("ThC", "CTr", "FTi", "TiTa", "Claw")]
    values = np.concatenate([points[leg] for leg in LEGS], axis=1).reshape(-1, 3 * len(names))
    lines = [
        "PathFileType\t4\t(X/Y/Z)\tpose.trc",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\tOrigDataStartFrame",
        f"{rate}\t{rate}\t{len(values)}\t{len(names)}\tmm\t{rate}\t1",
        "Frame#\tTime\t" + "".join(f"{name}\t\t\t" for name in names),
        "\t\t" + "\t".join(f"{axis}{i + 1}" for i in range(len(names)) for axis in "XYZ"),
        "",
    ]
    for frame, row in enumerate(values.tolist()):
        lines.append("\t".join(map(str, (frame + 1, f"{frame / 500:.3f}", *row))))
    Path("pose.trc").write_text("\n".join(lines) + "\n")
    return Path("pose.trc")


WRITERS = {
    "Anipose CSV": anipose,
    "DeepLabCut CSV": deeplabcut_csv,
    "DeepLabCut H5": deeplabcut_h5,
    "SeqIKPy pickle": seqikpy,
    "Spotlight": spotlight,
    "TRC": trc,
}
