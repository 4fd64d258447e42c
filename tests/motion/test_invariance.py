"""A clip depends on the fly's motion, and not on its frames, clock, rounding, axes or names."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.importer import Importer, import_recording
from flyleg_envs.motion.library import load_clip, load_clips
from flyleg_envs.motion.retarget import leg_fit
from flyleg_envs.motion.retarget.alignment import _SQUARE_AXES
from flyleg_envs.motion.retarget.outliers import frozen
from tests.motion import labs

GROOM = load_clip("groom")
GROOMING = labs.fly(GROOM.qpos)
START = Clip(GROOM.time[:60], GROOM.qpos[:60])
BRIEF = labs.fly(START.qpos)
OTHER_FLY = load_clip("clean-spotlight-1400-right")


def saved(points, legs=labs.LEGS, **columns):
    np.savez("pose.npz", **{f"{leg}_leg": points[leg] for leg in legs}, **columns)
    return "pose.npz"


def test_a_frame_has_one_pose_whichever_frames_are_asked_for(monkeypatch):
    monkeypatch.setattr(leg_fit, "_WINDOW", 100)
    rng = np.random.default_rng(0)
    points = {leg: x + rng.normal(0, 0.005, x.shape) for leg, x in GROOMING.items()}
    points["LH"][:40, 0, 2] += 0.05
    points["LF"][120, 2] += 0.4
    points["LF"][130:133] = np.nan
    whole = import_recording(saved(points), fps=500)
    importer = Importer("pose.npz")
    for start, end in (0, 30), (117, 135), (200, 250):
        (part,) = importer.bouts(fps=500, frames=(start, end))
        np.testing.assert_allclose(part.clip.qpos, whole.clip.qpos[start:end], atol=1e-4)
        assert part.outliers.tolist() == whole.outliers[start:end].tolist()
        assert part.report["start_s"] == start / 500


@pytest.mark.parametrize("scale", [1, 1000])
def test_one_coxa_off_the_template_does_not_turn_the_leg(scale):
    roots = {"F": (0.35, 0.27, 0.4), "M": (0, 0.125, 0), "H": (-0.215, 0.087, -0.073)}
    legs = {}
    for leg in labs.LEGS:
        root = np.multiply(roots[leg[1]], (1, 1 if leg[0] == "L" else -1, 1)) + 0.001
        legs[leg] = scale * (BRIEF[leg] - BRIEF[leg][:, :1] + root + 0.06 * (leg == "RM"))
    assert labs.miss_um(import_recording(saved(legs), fps=500).clip, START) < 2


def test_a_brief_turn_of_a_still_fly_is_followed():
    angle = 0.25 * np.exp(-(((np.arange(250) - 120) / 8) ** 2))
    turns = Rotation.from_rotvec(np.outer(angle, (0, 0, 1))).as_matrix()
    rng, points = np.random.default_rng(0), labs.moved(GROOMING, turns)
    points = {leg: x + rng.normal(0, 0.005, x.shape) for leg, x in points.items()}
    assert labs.miss_um(import_recording(saved(points), fps=500).clip, GROOM) < 40


@pytest.mark.parametrize("pixel", [0.02, 0.03])
def test_whole_pixels_are_no_outliers_with_or_without_a_last_digit(pixel):
    rng, clips = np.random.default_rng(0), []
    points = {leg: x[::2] + rng.normal(0, 0.003, x[::2].shape) for leg, x in GROOMING.items()}
    for noise in 0, 1e-6:
        coarse = {
            leg: pixel * (x / pixel).round() + rng.normal(0, noise, x.shape)
            for leg, x in points.items()
        }
        imported = import_recording(saved(coarse), fps=250)
        assert (imported.report["frames"], imported.report["outlier_frames"]) == ([0, 125], 0)
        clips.append(imported.clip)
    assert labs.miss_um(*clips) < 0.1


def test_walking_in_whole_pixels_at_100_hz_is_no_frozen_tracker():
    rng = np.random.default_rng(0)
    for clip in load_clips("clean-train")[:6]:
        points = labs.fly(clip.qpos[::5])
        joints = np.hstack([points["LF"][:, :4], *(points[x][:, :1] for x in labs.LEGS[1:])])
        for pixel in 0.02, 0.03, 0.04:
            noisy = joints + rng.normal(0, 0.002, joints.shape) + rng.random(3)
            coarse = pixel * (noisy / pixel).round()
            assert not any(frozen(coarse[:end]).any() for end in range(35, 51))


@pytest.mark.parametrize(
    ("name", "first", "step", "fps"),
    [
        ("timestamps", 1.7e9, 0.002, None),
        ("Camera time (ms)", 300, 2, None),
        ("elapsed", 3, 0.002, 500),
        ("timestamp_ns", 0, 2e6, 500),
        ("frame", 3, 0.002, 500),
        ("frame_id", 40, 1, 500),
        ("index", 40, 1, 500),
    ],
)
def test_any_clock_shows_lost_frames(name, first, step, fps):
    kept = np.flatnonzero(np.arange(60) % 7 != 5)
    points = {leg: x[kept] for leg, x in BRIEF.items()}
    rows = {} if step == 1 else {"fnum" if name != "frame" else "row": np.arange(len(kept))}
    path = saved(points, **{name: first + step * kept}, **rows, exposure_time=np.ones(len(kept)))
    imported = import_recording(path, fps=fps)
    assert (imported.report["fps"], imported.report["filled_frames"]) == (500, 8)
    assert imported.report["start_s"] == pytest.approx(first / step / 500)
    assert labs.miss_um(imported.clip, START) < 2


def test_a_damaged_clock_is_not_passed_over():
    table = labs.anipose_table(BRIEF).drop(columns="fnum")
    table["timestamps"] = [*START.time[:59], "#REF!"]
    with pytest.raises(ValueError, match=r"line 61: timestamps .*#REF!"):
        import_recording(labs.save_table(table), fps=500)
    with pytest.raises(ValueError, match="time has 59 frames"):
        import_recording(saved(BRIEF, time=START.time[:59]), fps=500)


def test_frame_numbers_that_may_be_milliseconds_are_refused():
    with pytest.raises(ValueError, match="may count frames or be a clock"):
        import_recording(saved(BRIEF, frame=4 * np.arange(60)), fps=250)


def test_frame_numbers_that_contradict_the_times_are_refused():
    path = saved(BRIEF, time=START.time, frame=np.r_[:30, 32:62])
    with pytest.raises(ValueError, match=r"frame 29: after this the frame numbers skip"):
        import_recording(path)


def test_a_clock_that_starts_again_leaves_each_trial_to_be_asked_for():
    importer = Importer(saved(GROOMING, time=np.r_[GROOM.time[:60], 0.05 + GROOM.time[:190]]))
    with pytest.raises(ValueError, match=r"frame 60: time is 0\.05, after 0\.118"):
        importer.bouts()
    assert labs.miss_um(importer.bouts(frames=(0, 60))[0].clip, START) < 2
    assert importer.bouts(frames=(70, 90))[0].report["start_s"] == pytest.approx(0.07)


def test_a_row_that_is_repeated_but_for_its_last_digit_is_dropped():
    rows = np.sort(np.r_[:60, 20])
    points = {
        leg: x[rows] + 1e-5 * (np.arange(61) == 21)[:, None, None] for leg, x in BRIEF.items()
    }
    time = START.time[rows] + 1e-10 * np.arange(61)
    assert labs.miss_um(import_recording(saved(points, time=time)).clip, START) < 2


def test_a_mirror_image_needs_the_user_or_anipose_to_say_so():
    mirror = np.diag([1, 1, -1]) @ Rotation.from_rotvec((0.4, 1, 2)).as_matrix()
    points = labs.moved(BRIEF, mirror.T)
    with pytest.raises(ValueError, match=r"mirror image.*Pass --axes left-handed"):
        import_recording(saved(points), fps=500)
    assert labs.miss_um(import_recording("pose.npz", fps=500, axes="left-handed").clip, START) < 2
    table = labs.anipose_table(points)
    table[[f"M_{i}{j}" for i in range(3) for j in range(3)]] = mirror.ravel()
    assert labs.miss_um(import_recording(labs.save_table(table), fps=500).clip, START) < 2


def test_another_flys_lone_leg_is_taken_in_its_own_axes_and_in_no_others():
    points = labs.fly(OTHER_FLY.qpos[:100:4])
    assert import_recording(saved(points, ["LF"]), fps=125).report["max_error_um"] < 1
    for axes in list(_SQUARE_AXES.values())[1:]:
        with pytest.raises(ValueError, match="axes are unclear"):
            import_recording(saved(labs.moved(points, axes), ["LF"]), fps=125)


@pytest.mark.parametrize("joints", [[0], [1], [2], [3], [2, 3], [1, 2, 3], [0, 1, 2, 3]])
def test_points_that_are_named_after_the_other_foreleg_are_refused(joints):
    points = labs.fly(OTHER_FLY.qpos[::2])
    left, right = points["LF"], points["RF"]
    left[:, joints], right[:, joints] = right[:, joints], left[:, joints]
    with pytest.raises(ValueError, match=r"--map|swapped|on one leg"):
        import_recording(saved(points), fps=250)


def test_another_legs_points_cannot_be_mapped_as_the_foreleg():
    with pytest.raises(ValueError, match="LM_femur_tibia is on the leg LM"):
        import_recording(saved(BRIEF), fps=500, names={"femur_tibia": "LM_femur_tibia"})
