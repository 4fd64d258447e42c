"""Damage at random ends in the right clip or a refusal. No warning excuses a wrong one."""

import pickle
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.importer import import_bouts, import_recording
from flyleg_envs.motion.library import SPLITS, load_clip, load_clips
from flyleg_envs.motion.retarget.leg_fit import Linkage
from flyleg_envs.motion.retarget.outliers import find_outliers
from flyleg_envs.motion.skeletons import PAPER_JOINTS
from tests.motion import labs

LEG = Linkage.of(load_limb("published"))
NAMES = ("L1A", "L1B", "L1C", "L1D", "R1A", "L2A", "R2A", "L3A", "R3A")
POINT_FAULTS = ("jump", "scatter", "swap", "sentinel", "zeros", "freeze", "hole", "twice")
ANGLE_FAULTS = ("jump", "scatter", "flip", "turn", "sentinel", "zeros", "hole", "twice")


@cache
def keypoints(name, moving):
    """NAMES at 250 Hz, with 2 µm of noise."""
    clip = load_clip(name)
    fly = labs.fly(clip.qpos[::2])
    roots = [fly[leg][:, :1] for leg in ("RF", "LM", "RM", "LH", "RH")]
    points = np.concatenate([fly["LF"][:, :4], *roots], axis=1) + np.array([1.0, 2.0, 3.0])
    if moving:
        time = clip.time[::2]
        points = points @ Rotation.from_rotvec(np.outer(time, (0.5, -1, 5))).as_matrix()
    return points + np.random.default_rng(0).normal(0, 0.002, points.shape)


def from_points(points, frames):
    np.savez("pose.npz", frame=frames, **dict(zip(NAMES, points.swapaxes(0, 1), strict=True)))
    return import_bouts("pose.npz", fps=250)


def from_angles(qpos, frames):
    np.savez("angles.npz", frame=frames, **dict(zip(PAPER_JOINTS, qpos[..., 0].T, strict=True)))
    return import_bouts("angles.npz", fps=500)


def damaged(values, faults, rng):
    """`values` (frames, tracks, width) with up to three faults, and the frame of each row."""
    values, frames = values.copy(), np.arange(len(values))
    for fault in rng.choice(faults, rng.integers(1, 4)):
        start = rng.integers(len(values))
        rows = np.arange(start, min(start + rng.choice([1, 1, 2, 3, 6, 10, 30]), len(values)))
        track, other = rng.choice(values.shape[1], 2, replace=False)
        way = rng.normal(size=values.shape[2])
        if fault == "jump":
            values[rows, track] += way / np.linalg.norm(way) * rng.choice([0.3, 1, 20])
        elif fault == "scatter":
            values[rows, track] += rng.normal(size=(len(rows), len(way)))
        elif fault == "swap":
            values[rows, track], values[rows, other] = values[rows, other], values[rows, track]
        elif fault == "freeze":
            values[rows, track] = values[start, track]
        elif fault in ("flip", "turn"):
            values[rows, track] += np.sign(way) * np.pi * (1 + (fault == "turn"))
        elif fault in ("sentinel", "zeros"):
            values[rows, track] = rng.choice([-999, 9999, -1000]) * (fault == "sentinel")
        else:
            kept = np.arange(len(values))
            kept = np.delete(kept, rows) if fault == "hole" else np.insert(kept, start, start)
            values, frames = values[kept], frames[kept]
    return values, frames


def outcome(importer, clean, truth, faults, step, seed):
    """The worst error in µm of any bout, or None for a refusal."""
    values, frames = damaged(clean, faults, np.random.default_rng(seed))
    try:
        bouts = importer(values, frames)
    except ValueError:
        return None
    errors = []
    for bout in bouts:
        got = LEG.locate(bout.clip.refitted(PAPER_JOINTS).qpos)[0]
        wanted = LEG.locate(truth.qpos)[0][step * frames[bout.report["frames"][0]] :][: len(got)]
        errors.append(1000 * np.linalg.norm(got - wanted, axis=2).max())
    return max(errors)


def test_damaged_keypoints():
    errors = [
        outcome(from_points, keypoints(name, moving), load_clip(name), POINT_FAULTS, 2, seed)
        for seed, (name, moving) in enumerate(
            [("walk", False), ("groom", False), ("groom", True)] * 8
        )
    ]
    mended = [error for error in errors if error is not None]
    assert len(mended) > len(errors) / 2 and max(mended) < 60


def test_damaged_angles():
    errors = [
        outcome(from_angles, clip.qpos[..., None], clip, ANGLE_FAULTS, 1, seed)
        for seed, clip in enumerate(load_clips(["walk", "groom"] * 12))
    ]
    mended = [error for error in errors if error is not None]
    assert len(mended) > len(errors) / 2 and max(mended) < 60


def test_outliers_in_a_real_recording_leave_the_other_frames_alone(reference_data):
    path = reference_data / "recordings" / "pose3d_aligned.pkl"
    leg = pickle.loads(path.read_bytes())["LF_leg"][3400:4000]
    clean = import_recording(labs.save_pickle({"LF_leg": leg}), fps=100)
    assert clean.report["outlier_frames"] == 0
    rng = np.random.default_rng(0)
    frames = rng.choice(np.arange(1, 599), 6, replace=False)
    for frame, size in zip(frames, (0.1, 0.2, 0.5, 1, 5, 20), strict=True):
        leg[frame, rng.integers(4), rng.integers(3)] += size
    imported = import_recording(labs.save_pickle({"LF_leg": leg}), fps=100)
    assert set(np.flatnonzero(imported.outliers)) == set(frames)
    ours, true = (labs.joint_positions(x.clip.qpos[::5], "foreleg") for x in (imported, clean))
    apart = ours - true
    assert 1000 * np.linalg.norm(np.delete(apart, frames, 0)[:, 1:4], axis=2).mean() < 0.5


def test_one_stray_point_changes_neither_the_filter_nor_the_other_frames():
    points, frames = keypoints("groom", False).copy(), np.arange(125)
    (clean,) = from_points(points, frames)
    points[60, 2, 0] += 20
    points[90, 7] = -999
    (imported,) = from_points(points, frames)
    assert (clean.report["warnings"], clean.report["outlier_frames"]) == ([], 0)
    assert imported.report["warnings"] == ["Outliers were taken as gaps in 2 frames (60, 90)."]
    assert imported.report["lowpass_hz"] == clean.report["lowpass_hz"] > 0
    assert labs.miss_um(*(x.clip.refitted(PAPER_JOINTS) for x in (imported, clean))) < 4


@pytest.mark.parametrize("frame", [0, 100])
@pytest.mark.parametrize("fault", [np.pi, -np.pi, 2 * np.pi, -5000])
def test_a_flipped_angle_touches_only_its_own_frame(frame, fault):
    walk = load_clip("walk")
    qpos = walk.qpos.copy()
    qpos[frame, 6] += fault
    (imported,) = from_angles(qpos[..., None], np.arange(225))
    np.testing.assert_allclose(imported.clip.qpos[-124:], walk.qpos[101:], atol=1e-12)
    assert imported.report["frames"][0] <= 1


@pytest.mark.parametrize("rows", [[0], [1], [0, 1, 2], [124], [122, 123, 124]])
def test_a_stray_point_at_an_end_is_cut_off(rows):
    points, frames = keypoints("groom", False).copy(), np.arange(125)
    points[rows, 3, 1] += 0.2
    (imported,) = from_points(points, frames)
    start, end = imported.report["frames"]
    assert "Outliers" in imported.report["warnings"][0] and end - start > 120
    wanted = LEG.locate(load_clip("groom").qpos[2 * start : 2 * end - 1])[0]
    assert (
        1000 * np.abs(LEG.locate(imported.clip.refitted(PAPER_JOINTS).qpos)[0] - wanted).max() < 20
    )


@pytest.mark.parametrize("joints", [[1], slice(None)])
def test_angles_written_as_zero_are_gaps(joints):
    groom = load_clip("groom").qpos
    qpos = groom.copy()
    qpos[40:46, joints] = 0
    (imported,) = from_angles(qpos[..., None], np.arange(250))
    assert imported.report["outlier_frames"] == 6
    np.testing.assert_allclose(imported.clip.qpos, groom, atol=1e-3)


@pytest.mark.parametrize("rows", [1, 3, 6])
def test_zeros_are_gaps_in_a_joint_that_is_near_zero_too(rows):
    qpos = load_clip("groom").qpos.copy()
    qpos[:, 2] = 0.02 + 0.01 * np.sin(np.arange(250) / 20)
    lost = qpos.copy()
    lost[40 : 40 + rows, 2] = 0
    (imported,) = from_angles(lost[..., None], np.arange(250))
    assert imported.report["outlier_frames"] == rows
    np.testing.assert_allclose(imported.clip.qpos, qpos, atol=1e-3)


@pytest.mark.parametrize("digits", [2, 3, 12])
def test_an_angle_may_rest_at_zero_or_pass_through_it(digits):
    qpos, wave = load_clip("groom").qpos.copy(), 0.2 * np.sin(np.pi * np.arange(250) / 40)
    qpos[:, 0], qpos[:, 2] = wave.round(digits), wave.clip(min=0).round(digits)
    qpos[200:, 2] = qpos[199, 2] + wave[:50] ** 2
    (imported,) = from_angles(qpos[..., None], np.arange(250))
    assert imported.report["outlier_frames"] == 0


def test_rows_saved_twice_with_no_clock_to_show_it_are_refused():
    rows = np.sort(np.r_[:113, 30, 70])
    with pytest.raises(ValueError, match=r"repeated in mid-motion, in 2 frames \(31, 72\)"):
        from_points(keypoints("walk", False)[rows], np.arange(115))


def test_a_lasting_jump_is_refused_and_a_wrong_stretch_is_left_out():
    walk, frames = load_clip("walk").qpos, np.arange(450)
    joined = np.concatenate([walk, load_clip("groom").qpos[:225]])[..., None]
    with pytest.raises(ValueError, match=r"motion jumps.*--frames 0:225 or --frames 225:450"):
        from_angles(joined, frames)
    (first,) = import_bouts("angles.npz", fps=500, frames=(0, 225))
    np.testing.assert_allclose(first.clip.qpos[:220], walk[:220], atol=1e-12)
    points = keypoints("groom", False).copy()
    points[40:80, [1, 2]] = points[40:80, [2, 1]]
    assert [x.report["frames"] for x in from_points(points, frames[:125])] == [[0, 40], [80, 125]]


def test_no_shipped_clip_has_an_outlier():
    for clip in load_clips(SPLITS):
        circle = np.stack((np.cos(clip.qpos), np.sin(clip.qpos)), axis=2)
        assert not np.any(find_outliers(circle, clip.time, 500, rigid=False)), clip.source
