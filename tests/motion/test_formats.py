import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.importer import import_recording
from flyleg_envs.motion.library import load_clip
from flyleg_envs.motion.readers.formats import open_recording
from flyleg_envs.motion.retarget.keypoints import LEG_POINTS
from flyleg_envs.motion.skeletons import PAPER_JOINTS
from flyleg_envs.tables import limits
from tests.motion import labs
from tests.motion.savings import SAVINGS

WALK = load_clip("walk")
FLY = labs.walking_fly()
FIRST = Clip(WALK.time[:12], WALK.qpos[:12])
SHORT = labs.fly(WALK.qpos[:12])


def everything(path):
    recording = open_recording(Path(path))
    values, _ = recording.read(range(len(recording.columns)))
    return {name.lower(): v.tolist() for name, v in zip(recording.columns, values.T, strict=True)}


@pytest.mark.parametrize("format", labs.WRITERS)
@pytest.mark.parametrize(("name", "scale"), [("walk", 1), ("walk", 1e-3), ("groom", 1130)])
def test_joint_positions_come_back_within_two_micrometres(format, name, scale):
    truth = load_clip(name)
    points = labs.fly(truth.qpos)
    if scale != 1:
        rng = np.random.default_rng([len(name), *format.encode()])
        turn = Rotation.from_quat(rng.normal(size=4)).as_matrix()
        points = labs.moved(points, turn, 5 * scale * rng.normal(size=3), scale)
    has_rate = format in ("Spotlight", "TRC")
    imported = import_recording(labs.WRITERS[format](points), fps=None if has_rate else 500)
    assert imported.report["format"] == format
    assert imported.report["leg_length"] == pytest.approx(1.604 * scale, rel=1e-3)
    assert labs.miss_um(imported.clip, truth) < 2


@pytest.mark.parametrize("format", labs.WRITERS)
def test_a_right_leg_is_mirrored(format):
    imported = import_recording(labs.WRITERS[format](SHORT), fps=500, leg="right")
    assert labs.miss_um(imported.clip, Clip(WALK.time[:12], WALK.qpos[11::-1])) < 2


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("format", ["Anipose CSV", "DeepLabCut CSV"])
def test_every_saving_gives_the_same_columns(format, saving):
    path = labs.WRITERS[format]({name: values[:4] for name, values in SHORT.items()})
    Path("saved.csv").write_bytes(SAVINGS[saving](path.read_text()))
    assert everything("saved.csv") == everything(path)


def test_a_trc_with_decimal_commas_and_crlf_in_utf16():
    text = labs.trc(SHORT, rate=500.0).read_text().replace(".", ",").replace("\n", "\r\n")
    Path("saved.trc").write_bytes(text.encode("utf-16"))
    assert everything("saved.trc") == everything("pose.trc")
    assert open_recording(Path("saved.trc")).fps == 500


@pytest.mark.parametrize("layout", ["table", "fixed"])
@pytest.mark.parametrize("individuals", [(), ("fly",)])
def test_both_pandas_layouts_give_the_columns_of_the_csv(layout, individuals):
    labs.deeplabcut_table(SHORT, individuals).to_csv("pose.csv")
    columns = everything(labs.deeplabcut_h5(SHORT, layout, individuals))
    assert columns == everything("pose.csv")
    assert columns["femur_tibia_l_z"] == SHORT["LF"][:, 2, 2].tolist()


def test_several_flies_need_a_mapping():
    path = labs.deeplabcut_h5(SHORT, individuals=("ann", "bo"))
    with pytest.raises(ValueError, match=r"ann_thorax_coxa_L, .*--map"):
        import_recording(path, fps=500)
    turned = labs.moved(SHORT, Rotation.from_euler("y", 15, degrees=True).as_matrix())
    table = labs.deeplabcut_table(SHORT, ("ann", "bo"))
    table.iloc[:, 33:] = labs.deeplabcut_table(turned).to_numpy()
    table.to_csv("pose.csv")
    imported = import_recording("pose.csv", fps=500, names={"thorax_coxa": "bo_thorax_coxa_L"})
    assert labs.miss_um(imported.clip, FIRST) < 2


@pytest.mark.parametrize("labels", ["\t\tX5\tY5\tZ5", "\t\t\tX1\tY1\tZ1", "x\ty\tz", ""])
def test_the_axis_row_of_a_trc_decides_nothing(labels):
    lines = labs.trc(SHORT).read_text().split("\n")
    Path("other.trc").write_text("\n".join([*lines[:4], labels, *lines[5:]]))
    assert everything("other.trc") == everything("pose.trc")


def test_df3dpostprocessings_nested_legs_and_seqikpys_nine_points():
    joints = ("Coxa", "Femur", "Tibia", "Tarsus", "Claw")
    nested = {
        f"{leg}_leg": {
            joint: {"raw_pos_aligned": SHORT[leg][:, i], "mean_length": 0.5}
            for i, joint in enumerate(joints)
        }
        for leg in labs.LEGS
    }
    nine = {f"{leg}_leg": SHORT[leg][:, [0, 0, 0, 0, 1, 1, 2, 3, 4]] for leg in labs.LEGS}
    for content in (nested, nine):
        assert labs.miss_um(import_recording(labs.save_pickle(content), fps=500).clip, FIRST) < 2


@pytest.mark.parametrize(("side", "order"), [("right", "RL"), ("left", "LR")])
@pytest.mark.parametrize("hand", [1, -1])
def test_deepfly3d_needs_its_side_and_may_be_left_handed(side, order, hand):
    parts = [[*(SHORT[x + pair] for pair in "FMH"), np.ones((12, 4, 3))] for x in order]
    points = np.concatenate(parts[0] + parts[1], axis=1) * (1, 1, hand)
    content = {0: {"R": np.eye(3)}, "points3d": 0 * points, "points3d_wo_procrustes": points}
    with pytest.raises(ValueError, match="--first-side"):
        import_recording(labs.save_pickle(content), fps=500)
    assert labs.miss_um(import_recording("pose.pkl", fps=500, first_side=side).clip, FIRST) < 2


def test_sleap_anipose_with_and_without_names():
    with h5py.File("points3d.h5", "w") as file:
        file["tracks"] = FLY["LF"][:, None, :4]
    names = {name: f"node{i}" for i, name in enumerate(LEG_POINTS)}
    assert labs.miss_um(import_recording("points3d.h5", fps=500, names=names).clip, WALK) < 2
    with h5py.File("points3d.h5", "a") as file:
        file["node_names"] = ["L1A", "L1B", "L1C", "L1D"]
    assert labs.miss_um(import_recording("points3d.h5", fps=500).clip, WALK) < 2


def tracks(points):
    joints = ("ThC", "CTr", "FTi", "TiTa")
    return {f"{leg}_{x}": points[leg][:, i] for leg in labs.LEGS for i, x in enumerate(joints)}


@pytest.mark.parametrize("order", [(3, 2, 1, 0), (1, 3, 2, 0)])
def test_sleaps_tracks_in_other_orders(order):
    named = tracks(SHORT)
    with h5py.File("points3d.h5", "w") as file:
        file["tracks"] = np.stack(list(named.values()), axis=1)[:, None].transpose(order)
        file["node_names"] = list(named)
    assert labs.miss_um(import_recording("points3d.h5", fps=500).clip, FIRST) < 2


def test_nwb_with_linked_timestamps_a_lost_frame_and_a_camera_in_two_dimensions():
    kept = np.delete(np.arange(40), 17)
    with h5py.File("pose.nwb", "w") as file:
        file.attrs["nwb_version"] = "2.7.0"
        file["acquisition/video/timestamps"] = 12.5 + WALK.time[kept]
        for index, (name, track) in enumerate(tracks(FLY).items()):
            for container, width in ("camera", 2), ("fly", 3):
                group = file.create_group(f"processing/behavior/{container}/{name}")
                group.attrs["neurodata_type"] = "PoseEstimationSeries"
                group["data"] = (index + 1) * track[kept, :width]
                group["data"].attrs.update(conversion=1e-3 / (index + 1), unit="meters")
                group["timestamps"] = h5py.SoftLink("/acquisition/video/timestamps")
    imported = import_recording("pose.nwb")
    assert labs.miss_um(imported.clip, Clip(WALK.time[:40], WALK.qpos[:40])) < 5
    assert [imported.report[x] for x in ("start_s", "fps", "filled_frames")] == [12.5, 500, 1]
    assert open_recording(Path("pose.nwb")).length_unit == "m"
    with h5py.File("pose.nwb", "a") as file:
        del file["processing/behavior/fly"]
    with pytest.raises(ValueError, match="24 PoseEstimationSeries, and none is in 3-D"):
        import_recording("pose.nwb")


@pytest.mark.parametrize("merged", [False, True])
def test_names_in_one_header_row_and_axes_in_the_next(merged):
    named = tracks(SHORT)
    upper = [name * (not (merged and i)) for name in named for i in range(4)]
    header = ",".join(["time", *upper]) + "\ns" + ",X,Y,Z,confidence" * len(named)
    values = [np.column_stack((track, np.ones(12))) for track in named.values()]
    rows = np.column_stack((FIRST.time, *values))
    np.savetxt("pose.csv", rows, delimiter=",", header=header, comments="")
    assert labs.miss_um(import_recording("pose.csv", min_score=0.5).clip, FIRST) < 2


@pytest.mark.parametrize("melted", [False, True])
def test_a_long_table_in_any_order(melted):
    table = pd.concat(
        pd.DataFrame(track, columns=list("xyz")).assign(frame=range(12), bodypart=name)
        for name, track in tracks(SHORT).items()
    )
    if melted:
        table = table.melt(["frame", "bodypart"], var_name="axis")
    table = table.sample(frac=1, random_state=0)
    assert labs.miss_um(import_recording(labs.save_table(table), fps=500).clip, FIRST) < 2
    trials = pd.concat([table, table.assign(frame=11 - table["frame"])])
    with pytest.raises(ValueError, match=r"two values at frame .*each trial"):
        import_recording(labs.save_table(trials), fps=500)


def test_a_long_table_of_angles():
    table = pd.DataFrame(np.degrees(FIRST.qpos), columns=PAPER_JOINTS).assign(time=FIRST.time)
    path = labs.save_table(table.melt("time", var_name="joint", value_name="angle (deg)"))
    np.testing.assert_allclose(import_recording(path).clip.qpos, FIRST.qpos, atol=1e-12)


def test_an_anipose_dict_in_a_pickle_named_h5():
    table = labs.anipose_table(SHORT)
    path = labs.save_pickle({name: table[name].to_numpy() for name in table}, "pose3d.h5")
    assert everything(path) == everything(labs.save_table(table))


def test_a_plain_npz_of_named_keypoints():
    names = ("LF_Coxa", "LF_Femur", "LF_Tibia", "LF_Tarsus")
    np.savez("pose.npz", fps=500.0, **dict(zip(names, FLY["LF"].swapaxes(0, 1), strict=False)))
    assert labs.miss_um(import_recording("pose.npz").clip, WALK) < 2


OPENSIM_WRITES = """
import numpy as np, opensim
data = np.load("data.npz")
markers, angles = opensim.TimeSeriesTableVec3(), opensim.TimeSeriesTable()
markers.setColumnLabels(["m_coxa", "m_trochanter", "m_tibia", "m_tarsus1", "m_tarsus5"])
angles.setColumnLabels([f"/jointset/leg/{joint}/value" for joint in data["joints"]])
storage, labels = opensim.Storage(), opensim.ArrayStr()
for label in ("time", *(f"joint_LF{joint.capitalize()}" for joint in data["joints"])):
    labels.append(label)
storage.setColumnLabels(labels)
storage.setInDegrees(True)
for time, points, qpos in zip(*(data[key].tolist() for key in ("time", "points", "qpos"))):
    markers.appendRow(time, opensim.RowVectorVec3([opensim.Vec3(*point) for point in points]))
    angles.appendRow(time, opensim.RowVector(qpos))
    storage.append(time, opensim.Vector(np.degrees(qpos).tolist()))
markers.addTableMetaDataString("DataRate", "500")
markers.addTableMetaDataString("Units", "m")
opensim.TRCFileAdapter.write(markers, "leg.trc")
opensim.STOFileAdapter.write(angles, "leg.sto")
storage.printToFile("leg.mot", "w")
"""


@pytest.mark.skipif(find_spec("opensim") is None, reason="needs the biomech extra")
def test_files_that_opensim_writes():
    y_up = FLY["LF"][..., [0, 2, 1]] * (1, 1, -1)
    np.savez("data.npz", time=WALK.time, points=y_up, qpos=WALK.qpos, joints=PAPER_JOINTS)
    subprocess.run([sys.executable, "-c", OPENSIM_WRITES], check=True)
    markers = import_recording("leg.trc")
    assert "forward,up,right" in markers.report["axes"]
    assert labs.miss_um(markers.clip, WALK) < 2
    for path, unit in (("leg.sto", "radians"), ("leg.mot", "degrees")):
        imported = import_recording(path)
        assert imported.report["unit"] == unit
        np.testing.assert_allclose(imported.clip.qpos, WALK.qpos, atol=1e-7)


@pytest.mark.parametrize("format", labs.WRITERS)
def test_a_file_cut_short_is_refused_by_name(format):
    path = labs.WRITERS[format](SHORT)
    path.write_bytes(
        path.read_bytes()[:-150] if format != "DeepLabCut H5" else b"\x89HDF\r\n\x1a\n"
    )
    with pytest.raises(ValueError, match=path.name):
        import_recording(path, fps=500)


def test_an_archive_is_refused_by_its_unpacked_size(monkeypatch):
    np.savez_compressed("pose.npz", zeros=np.zeros(100_000))
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    assert Path("pose.npz").stat().st_size < limits.MAX_BYTES
    with pytest.raises(ValueError, match="the limit is"):
        open_recording(Path("pose.npz"))


def test_what_is_no_recording_is_refused_with_a_remedy():
    with zipfile.ZipFile("book.xlsx", "w") as book:
        book.writestr("xl/workbook.xml", "")
    h5py.File("empty.h5", "w").close()
    with h5py.File("link.h5", "w") as file:
        file["df"] = h5py.ExternalLink("empty.h5", "/")
    flat = labs.deeplabcut_table(SHORT).rename(columns={"z": "likelihood"})
    flat.to_csv("flat.csv")
    ragged = labs.save_pickle({"LF_leg": SHORT["LF"], "RF_leg": SHORT["RF"][:5]}, "ragged.pkl")
    for path, message in {
        "book.xlsx": "save it as CSV",
        "empty.h5": "0 pandas tables",
        "link.h5": "link to other data",
        "flat.csv": "Triangulate 2-D keypoints",
        labs.save_pickle(SHORT["LF"]): "no dict",
        ragged: "has 5 frames, and .* has 12",
        "nothing.csv": "not there",
        ".": "a folder",
    }.items():
        with pytest.raises(ValueError, match=message):
            import_recording(path, fps=500)
