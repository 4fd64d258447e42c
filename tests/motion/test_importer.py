"""Importing keypoints: names, axes, gaps, noise and limits."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from flyleg_envs.files import asset
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.importer import import_bouts, import_recording
from flyleg_envs.motion.library import load_clip
from tests.motion import labs

WALK, GROOM = load_clip("walk"), load_clip("groom")
WALKING, GROOMING = labs.walking_fly(), labs.fly(GROOM.qpos)
FORELEGS_AND_HIND = ("LF", "RF", "LH", "RH")


def from_table(table, **options):
    columns = {name: table[name].to_numpy() for name in table}
    return import_recording(labs.save_pickle(columns), **{"fps": 500} | options)


def from_points(points, legs=FORELEGS_AND_HIND, **options):
    return from_table(labs.anipose_table(points, legs), **options)


def named(names, leg=GROOMING["LF"]):
    pairs = [(i, j, f"{name}.{x}") for i, name in enumerate(names) for j, x in enumerate("XYZ")]
    return pd.DataFrame({column: leg[:, i, j] for i, j, column in pairs})


@pytest.mark.parametrize(
    "names",
    [
        "LF_Coxa LF_Femur LF_Tibia LF_Tarsus",
        "LFCoxa LFTrochanter LFTibia LFTarsus1",
        "ThC CTr FTi TiTa",
        "left-front-body-coxa left-front-coxa-femur left-front-femur-tibia left-front-tibia-tarsus",
    ],
)
def test_keypoints_are_found_by_their_usual_names(names):
    report = from_table(named(names.split()), frames=(0, 20)).report
    assert list(report["keypoints"].values()) == names.split()
    assert report["max_error_um"] < 2


def test_other_names_need_a_mapping_and_a_wrong_one_is_caught():
    table = named(["hip", "p2", "knee", "ankle"])
    names = {"thorax_coxa": "Hip", "coxa_trochanter": "p2", "femur_tibia": "knee"}
    with pytest.raises(ValueError, match=r"foreleg's tibia_tarsus. .*hip, p2, knee, ankle.*--map"):
        from_table(table, names=names)
    names["tibia_tarsus"] = "ankle"
    assert labs.miss_um(from_table(table, names=names).clip, GROOM) < 2
    for wrong, message in (
        ({"femur_tibia": "kne"}, "no keypoint 'kne'"),
        ({"knee": "knee"}, "Cannot map 'knee'"),
        ({"femur_tibia": "p2"}, "four different places"),
    ):
        with pytest.raises(ValueError, match=message):
            from_table(table, names=names | wrong)


def test_a_file_with_only_the_other_leg_says_so():
    with pytest.raises(ValueError, match="--leg right"):
        from_points(WALKING, ["RF"])


def test_another_flys_proportions_are_retargeted_and_no_flys_are_refused():
    def stretched(factors):
        segments = np.diff(GROOMING["LF"], axis=1, prepend=0) * np.array(factors)[:, None]
        return GROOMING | {"LF": segments.cumsum(axis=1)}

    assert labs.miss_um(from_points(stretched([1, 0.8, 1.2, 0.9, 2])).clip, GROOM) < 2
    with pytest.raises(ValueError, match=r"the coxa \(L1A to L1B\) is 7% of the leg"):
        from_points(stretched([1, 0.2, 1, 1, 1]))


def test_a_fly_that_walks_and_turns_is_aligned_in_each_frame():
    turns = Rotation.from_rotvec(np.outer(WALK.time, (0.5, -1, 9))).as_matrix()
    imported = from_points(labs.moved(WALKING, turns, 20 * WALK.time[:, None, None]))
    assert "in each frame" in imported.report["axes"]
    assert labs.miss_um(imported.clip, WALK) < 2


def test_jitter_on_a_tethered_thorax_does_not_reach_the_leg():
    rng = np.random.default_rng(0)
    shaky = {leg: GROOMING[leg] + rng.normal(0, 0.01, (250, 5, 3)) for leg in ("RF", "LH", "RH")}
    imported = from_points(GROOMING | shaky)
    assert imported.report["axes"] == "measured from L1A, R1A, L3A, R3A"
    assert labs.miss_um(imported.clip, GROOM) < 5


@pytest.mark.parametrize(("jitter", "shift", "scale"), [(0, 0, 1), (1e-3, 0, 1), (0, 5, 1000)])
def test_legs_on_seqikpys_template_are_not_turned_again(jitter, shift, scale):
    roots = {"F": (0.35, 0.27, 0.4), "M": (0, 0.125, 0), "H": (-0.215, 0.087, -0.073)}
    rng, legs = np.random.default_rng(0), {}
    for name in labs.LEGS:
        root = np.multiply(roots[name[1]], (1, 1 if name[0] == "L" else -1, 1))
        root = root + rng.normal(0, jitter, (225, 1, 3))
        legs[name] = scale * (WALKING[name] - WALKING[name][:, :1] + root) + shift
    assert labs.miss_um(from_points(legs, labs.LEGS).clip, WALK) < 2


def test_aniposes_skewed_axes_are_undone():
    skew = np.array([[1, 0.15, 0.4], [-0.15, 1, 0], [-0.1, 0, 1]])
    table = labs.anipose_table(labs.moved(GROOMING, skew.T, -2), FORELEGS_AND_HIND)
    table[[f"M_{i}{j}" for i in range(3) for j in range(3)]] = skew.ravel()
    assert labs.miss_um(from_table(table).clip, GROOM) < 2


def test_a_lone_leg_in_other_axes_is_refused_until_they_are_given():
    camera = labs.moved(WALKING, np.array([[0, 0, 1], [1, 0, 0], [0, -1, 0]]))  # left-handed
    with pytest.raises(ValueError, match=r"axes are unclear.*would fit --axes .*left,down,forward"):
        from_points(camera, ["LF"])
    assert labs.miss_um(from_points(camera, ["LF"], axes="Left, down, forward").clip, WALK) < 2


def test_axes_may_be_any_three_unit_vectors():
    turn = Rotation.from_rotvec((0.3, 2, -1)).as_matrix()
    for axes in (turn.T, ",".join(f"{x:.5f}" for x in turn.T.flat)):
        assert (
            labs.miss_um(from_points(labs.moved(WALKING, turn), ["LF"], axes=axes).clip, WALK) < 2
        )


def test_two_forelegs_show_that_the_axes_are_a_little_turned():
    turned = labs.moved(GROOMING, Rotation.from_euler("z", 15, degrees=True).as_matrix())
    with pytest.raises(ValueError, match="axes are unclear"):
        from_points(turned, ["LF", "RF"])


@pytest.mark.parametrize("points", [WALKING, GROOMING])
def test_left_handed_axes_are_not_read_as_a_fly_on_its_back(points):
    with pytest.raises(ValueError, match=r"right-handed.*--axes"):
        from_points(labs.moved(points, np.diag([1, -1, 1])))


def test_thorax_points_in_the_wrong_places_are_refused():
    with pytest.raises(ValueError, match="do not lie as they do on a fly's thorax"):
        from_points(WALKING | {"RF": WALKING["RH"], "RH": WALKING["RF"]})


@pytest.mark.parametrize("lost_as", ["nan", "huge", "zeros", "low score", "no rows"])
def test_a_short_gap_is_filled(lost_as):
    table = labs.anipose_table(GROOMING, FORELEGS_AND_HIND)
    gap, knee = table.index[100:106], ["L1C_x", "L1C_y", "L1C_z"]
    if lost_as == "no rows":
        table = table.drop(gap)
    else:
        table.loc[gap, knee] = {"nan": np.nan, "huge": 1e300, "zeros": 0, "low score": 9}[lost_as]
        table.loc[gap, "L1C_score"] = 0.2
    imported = from_table(table, min_score=0.5 if lost_as == "low score" else 0)
    assert np.flatnonzero(imported.filled).tolist() == list(gap)
    assert imported.report["filled_frames"] == 6
    assert labs.miss_um(imported.clip, GROOM) < 2


def test_a_long_gap_is_refused_and_each_remedy_works():
    table = labs.anipose_table(GROOMING, FORELEGS_AND_HIND)
    table.loc[100:129, "L1D_y"] = np.nan
    message = r"line 101, frame 99: .*L1D\) is missing for 0.06 s.*0:100 or --frames 130:250"
    with pytest.raises(ValueError, match=message):
        import_recording(labs.save_table(table), fps=500)
    after = Clip(GROOM.time[130:], GROOM.qpos[130:])
    assert labs.miss_um(from_table(table, frames=(130, 250)).clip, after) < 2
    assert from_table(table, max_gap=0.06).report["filled_frames"] == 30


def test_long_gaps_split_a_recording_into_bouts():
    table = labs.anipose_table(GROOMING, FORELEGS_AND_HIND)
    table.loc[60:89, "L1D_y"] = table.loc[80:119, "L1B_x"] = table.loc[200:229, "L1C_x"] = np.nan
    bouts = import_bouts(labs.save_table(table), fps=500)
    assert [bout.report["frames"] for bout in bouts] == [[0, 60], [120, 200]]
    assert labs.miss_um(bouts[1].clip, Clip(GROOM.time[120:200], GROOM.qpos[120:200])) < 2
    assert "kept: 2, with 55% of its time" in bouts[0].report["warnings"][0]


@pytest.mark.parametrize(("points", "rows"), [(WALKING, 3), (WALKING, 24), (GROOMING, 10)])
def test_a_gap_is_filled_only_if_that_comes_out_right(points, rows):
    table = labs.anipose_table(points, FORELEGS_AND_HIND)
    table.loc[80 : 79 + rows, "L1C_x"] = np.nan
    forced = from_table(table, max_gap=0.05)
    is_off = labs.miss_um(forced.clip, WALK if points is WALKING else GROOM) > 30
    assert is_off == (rows == 24) == ("is a guess" in "".join(forced.report["warnings"]))
    spans = [bout.report["frames"] for bout in import_bouts("pose.pkl", fps=500)]
    assert spans == ([[0, 80], [104, 225]] if is_off else [[0, len(table)]])


@pytest.mark.parametrize(("fps", "cause"), [(25, "too low"), (5000, "faster than a fly")])
def test_an_implausible_rate_is_taken_only_from_the_user(fps, cause):
    (warning,) = from_points(WALKING, fps=fps, lowpass=0).report["warnings"]
    assert cause in warning and "--fps" in warning
    table = labs.anipose_table(WALKING).assign(time=np.arange(225) / fps)
    with pytest.raises(ValueError, match=f"{cause}.*--fps {fps}"):
        from_table(table, fps=None, lowpass=0)


def test_poses_that_only_a_narrower_model_misses_are_kept_and_impossible_ones_refused():
    qpos = GROOM.qpos.copy()
    qpos[:, 6] = np.linspace(2.75, 2.85, 250)
    (warning,) = from_points(labs.fly(qpos), model="published").report["warnings"]
    assert "fit is poor" in warning


@pytest.mark.parametrize("model", ["foreleg", "physiological"])
@pytest.mark.parametrize("points", [WALKING, GROOMING])
@pytest.mark.parametrize("axes", ["forward,left,down", "forward,right,up", "back,right,up"])
def test_poses_that_wrong_axes_make_impossible_are_refused(model, points, axes):
    with pytest.raises(ValueError, match="outside a fly's joint ranges"):
        from_points({"LF": points["LF"][::4]}, ["LF"], axes=axes, model=model, fps=125)


def test_missing_ends_are_cut_and_not_made_up():
    table = labs.anipose_table(GROOMING, FORELEGS_AND_HIND)
    table.loc[:39, "L1B_x"] = table.loc[245:, "L1A_z"] = np.nan
    imported = from_table(table)
    assert imported.report["frames"] == [40, 245]
    assert labs.miss_um(imported.clip, Clip(GROOM.time[40:245], GROOM.qpos[40:245])) < 2


def test_a_slower_camera_is_resampled_to_the_control_rate():
    imported = from_points({name: values[::3] for name, values in GROOMING.items()}, fps=500 / 3)
    assert labs.miss_um(imported.clip, GROOM) < 2


def test_noise_is_filtered_and_counts_in_the_reported_error():
    noisy = GROOMING | {
        "LF": GROOMING["LF"] + np.random.default_rng(1).normal(0, 0.01, (250, 5, 3))
    }
    raw, filtered = from_points(noisy, lowpass=0), from_points(noisy)
    assert 15 < filtered.report["lowpass_hz"] < 50
    assert filtered.report["mean_error_um"] > 10 > raw.report["mean_error_um"]
    true = from_points(GROOMING).clip
    speed_errors = [np.std(result.clip.qvel - true.qvel) for result in (raw, filtered)]
    assert speed_errors[1] < speed_errors[0] / 3


def test_a_pose_out_of_range_is_held_at_the_limit_and_reported():
    qpos = GROOM.qpos.copy()
    qpos[:, 6] = np.linspace(2.3, 2.7, 250)
    imported = from_points(labs.fly(qpos), model="published")
    beyond = qpos[:, 6] > 2.502
    assert imported.clip.qpos[:, 6].max() == 2.502
    assert abs(imported.report["joints_at_limit"]["tibia_pitch"] - beyond.sum()) <= 1
    apart = labs.joint_positions(imported.clip.qpos) - labs.joint_positions(qpos)
    measured = 1000 * np.linalg.norm(apart[:, 1:4], axis=2)
    np.testing.assert_allclose(imported.error_um, measured, atol=1e-3)
    assert imported.report["max_error_um"] == pytest.approx(measured.max())
    assert measured.max() > 10


def test_another_models_ranges_are_used(tmp_path):
    text = asset("models", "published.xml").read_text().replace("0.4789 2.502", "0.4789 1.7")
    (tmp_path / "stiff.xml").write_text(text)
    assert from_points(GROOMING, model=tmp_path / "stiff.xml").clip.qpos[:, 6].max() == 1.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fps": None}, "neither a frame rate nor a time column. Pass --fps"),
        ({"fps": 0}, "fps is 0"),
        ({"fps": np.nan}, "fps is nan"),
        ({"fps": 0.001}, "hours"),
        ({"leg": "both"}, "one of left, right"),
        ({"frames": (200, 300)}, "has 250 frames"),
        ({"frames": (9, 10)}, "two or more"),
        ({"frames": "0:9"}, r"Give \(start, end\)"),
        ({"lowpass": 400}, "between 1.5 and 250"),
        ({"max_gap": -1}, "max_gap is -1"),
        ({"min_score": 0.95}, "fewer than two frames"),
        ({"axes": "up,up,left"}, "one each"),
        ({"axes": "north"}, "one each"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        from_points(GROOMING, **options)


def test_a_rate_that_contradicts_the_times_is_refused():
    path = labs.trc(labs.fly(GROOM.qpos[:20]), rate=100)
    with pytest.raises(ValueError, match=r"rate as 100, but its times make it 500.*--fps"):
        import_recording(path)
    assert len(import_recording(path, fps=500).clip) == 20
