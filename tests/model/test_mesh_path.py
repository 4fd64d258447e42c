import json
from pathlib import Path

import mujoco
import numpy as np
import pytest
import trimesh
from scipy.spatial.distance import directed_hausdorff
from scipy.spatial.transform import Rotation

from flyleg_envs.biomech import muscle_path
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.files import asset
from flyleg_envs.model.limb import load_limb
from tests.model.tables import six_legs

S = np.linspace(0, 1, 60)
STRAIGHT = np.outer(0.4 * S, [1, 0, 0])
ARC = 0.25 * np.column_stack([np.sin(1.6 * S), 1 - np.cos(1.6 * S), 0 * S])
SHAPES = {
    "straight": (STRAIGHT, np.full(60, 0.04)),
    "curved": (ARC, np.full(60, 0.035)),
    "tapered": (STRAIGHT, 0.06 - 0.052 * S),
    "curved spindle": (ARC, 0.006 + 0.04 * np.sin(np.pi * S)),
    "twisted": (
        STRAIGHT + 0.03 * np.column_stack([0 * S, np.sin(5 * S), np.cos(5 * S)]),
        np.full(60, 0.025),
    ),
}


def tube(line, radii, sides=24):
    tangents = np.gradient(line, axis=0, edge_order=2)
    across = np.cross(tangents, [0.1, 0.2, 1.0])
    frames = [
        x / np.linalg.norm(x, axis=1, keepdims=True) for x in (across, np.cross(tangents, across))
    ]
    angles = 2 * np.pi * np.arange(sides)[:, None, None] / sides
    rings = (
        line + radii[:, None] * (np.cos(angles) * frames[0] + np.sin(angles) * frames[1])
    ).swapaxes(0, 1)
    a = np.arange(len(line) * sides).reshape(-1, sides)
    b, caps = np.roll(a, -1, axis=1), np.full((2, sides), a.size) + np.array([[0], [1]])
    corners = [
        (a[:-1], b[:-1], b[1:]),
        (a[:-1], b[1:], a[1:]),
        (caps[0], b[0], a[0]),
        (caps[1], a[-1], b[-1]),
    ]
    faces = np.vstack([np.stack(x, axis=-1).reshape(-1, 3) for x in corners])
    return trimesh.Trimesh(np.vstack([rings.reshape(-1, 3), line[[0, -1]]]), faces)


def furthest(first, second):
    """Hausdorff's distance between two lines."""
    shares = np.linspace(0, 1, 2000)
    dense = []
    for line in (first, second):
        along = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
        dense.append(np.column_stack([np.interp(shares * along[-1], along, x) for x in line.T]))
    return max(directed_hausdorff(*dense)[0], directed_hausdorff(*dense[::-1])[0])


def test_a_muscle_stays_on_its_own_branch_of_a_tree():
    table = six_legs()
    trimesh.creation.cylinder(0.02, segment=[(0, -0.05, -0.05), (0, -0.3, -0.4)]).export("m.stl")
    assert muscle_path("m.stl", table, segments=["thorax", "rm_coxa"]).report["segments"] == [
        "thorax",
        "rm_coxa",
    ]
    with pytest.raises(ValueError, match="different branches"):
        muscle_path("m.stl", table, segments=["lf_coxa", "rm_coxa"])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(2))
def test_the_path_follows_the_true_centre_line(shape, seed):
    line, radii = SHAPES[shape]
    line = Rotation.random(rng=seed).apply(line - line[-1]) + np.array([-0.13, 0.2, -0.23])
    tube(line, radii).export("m.stl")
    found = muscle_path("m.stl", segments=["thorax", "coxa"])
    length = np.linalg.norm(np.diff(line, axis=0), axis=1).sum()
    assert furthest(found.points, line) < 0.02 * length
    assert len(found.points) == 2 if line is STRAIGHT else len(found.points) < 12
    area = np.pi * np.mean(radii**2)
    assert found.report["cross_section_mm2"] == pytest.approx(area, rel=0.04)
    assert found.report["peak_force_uN"] == pytest.approx(28e3 * area, rel=0.04)


@pytest.mark.parametrize(("suffix", "flipped"), [("ply", False), ("obj", True)])
def test_the_entry_joins_the_table_on_the_right_segments(flyleg, suffix, flipped):
    model = load_limb("published").model
    data = mujoco.MjData(model)
    data.qpos[:] = model.key_qpos[0]
    data.qpos[6] = 2.2
    mujoco.mj_kinematics(model, data)
    hip, knee, ankle = data.xanchor[3], data.xanchor[6], data.site("landmark_tarsus1").xpos
    ends = np.array([(hip + knee) / 2, (knee + ankle) / 2]) - [0, 0, 4]
    line = np.linspace(*ends[:: -1 if flipped else 1], 20)
    mesh = tube(1000 * line, np.full(20, 20.0))
    if flipped:
        mesh.invert()
    mesh.export(f"new flexor.{suffix}")
    words = [
        "biomech",
        "path",
        f"new flexor.{suffix}",
        "--table",
        "published",
        "--pose",
        "tibia_pitch=2.2",
        "--out",
        "e.toml",
    ]
    assert "Check --units" in flyleg(*words, fails=True)
    assert json.loads(flyleg(*words, "--units", "um", "--json"))["segments"] == ["femur", "tibia"]
    Path("t.toml").write_bytes(
        asset("anatomy", "published.toml").read_bytes() + Path("e.toml").read_bytes()
    )
    rig = Rig("t.toml")
    rig.pose(data.qpos)
    assert rig.muscles[15] == "new_flexor" and Path("e.png").stat().st_size
    assert rig.lengths()[15] == pytest.approx(np.linalg.norm(ends[1] - ends[0]), rel=0.005)
    assert np.flatnonzero(abs(rig.moment_arms()[15]) > 1e-9).tolist() == [6]
    assert "append that" in flyleg(*words, fails=True)


def test_a_belly_without_its_tendon_needs_the_insertion():
    model = load_limb("published").model
    data = mujoco.MjData(model)
    data.qpos[:] = model.key_qpos[0]
    mujoco.mj_kinematics(model, data)
    origin, end = (data.site(f"tibia_extensor_{k}").xpos - [0, 0, 4] for k in (0, 2))
    tube(np.linspace(origin, 0.25 * origin + 0.75 * end, 20), np.full(20, 0.02)).export("m.stl")
    with pytest.raises(ValueError, match="ends on the femur"):
        muscle_path("m.stl", "published", segments=["femur", "tibia"])
    path = muscle_path("m.stl", "published", segments=["femur", "tibia"], insertion=end).muscle.path
    assert [point.segment for point in path] == ["femur", "femur", "tibia"]
    assert path[-1].position == pytest.approx([0.035, 0.002, 0.0009], abs=1e-3)


def test_what_is_no_muscle_is_refused():
    good = tube(*SHAPES["straight"])
    meshes = {
        "is open": trimesh.Trimesh(good.vertices, good.faces[:-3]),
        "is empty": trimesh.Trimesh(),
        "2 separate pieces": good + good.copy().apply_translation([0, 1, 0]),
        "no long axis": trimesh.creation.icosphere(1, 0.1),
        "would cross no joint": good.copy().apply_translation([-0.9, 0, 0.2]),
    }
    for message, mesh in meshes.items():
        mesh.export("m.stl")
        with pytest.raises(ValueError, match=message):
            muscle_path("m.stl")
    for content in (b"", b"ply\nnonsense"):
        Path("m.ply").write_bytes(content)
        with pytest.raises(ValueError, match="Export"):
            muscle_path("m.ply")
