"""Clips of a whole fly, and the path of its body."""

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from flyleg_envs import Clip, load_clip
from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.clip import Reference
from flyleg_envs.motion.clip_file import write_clip
from flyleg_envs.motion.importer import import_recording
from flyleg_envs.motion.library import CLEAN_SPLITS, is_named, load_clips, split_names
from flyleg_envs.motion.skeletons import LEGS
from flyleg_envs.plots.recording import plot_import
from tests.motion import labs

FLY, WALK = load_limb("fly"), load_clip("clean-tethered-3700")
CLAWS = [FLY.landmarks.index(f"{leg}_claw") for leg in LEGS]
FORWARD = "forward,left,up"


def save(legs):
    return labs.save_pickle({f"{leg}_leg": points for leg, points in legs.items()} | {"fps": 500})


def held(clip):
    """Its keypoints with the thorax fixed."""
    return labs.six_legs(np.hstack((np.tile([0, 0, 0, 1, 0, 0, 0], (len(clip), 1)), clip.angles)))


def test_the_splits_are_those_of_one_leg_and_the_claws_tread_on_the_floor():
    for split in CLEAN_SPLITS:
        names = split_names(split, FLY)
        assert [f"{name}-left" for name in names] == split_names(split)[::2]
        assert all(map(is_named, names))
    for clip in load_clips("clean-test", FLY):
        reference = Reference.of(clip, FLY)
        heights = np.sort(reference.landmarks[:, CLAWS, 2], axis=1) - 0.03
        assert heights.min() > -0.13 and abs(np.median(heights[:, 1])) < 0.02
        assert 7 < np.linalg.norm(reference.qvel[:, :2], axis=1).mean() < 25


def test_velocities_are_mujocos():
    clip, velocity = load_clip("clean-spotlight-1400"), np.empty(FLY.model.nv)
    for frame in range(1, 249, 31):
        mujoco.mj_differentiatePos(FLY.model, velocity, 0.004, *clip.qpos[[frame - 1, frame + 1]])
        np.testing.assert_allclose(clip.qvel[frame], velocity, atol=0.02)


def test_a_planted_path_is_found_from_the_feet():
    """A tripod gait on a circle, whose angles are solved so that the claws in stance stay put."""
    data, start = mujoco.MjData(FLY.model), FLY.model.key("default").qpos
    home = FLY.forward_kinematics([start])[0, CLAWS] * (1, 1, 0) + (0, 0, 0.03)
    tilt, time = Rotation.from_euler("YX", (0.05, -0.04)), 0.005 * np.arange(51)

    def body(t):  # at 10 mm/s and 2 rad/s
        position = np.array([5 * np.sin(2 * t), 5 - 5 * np.cos(2 * t), 0])
        return position, Rotation.from_rotvec((0, 0, 2 * t))

    def claw(leg, t):
        step, phase = divmod(10 * t + leg % 2 / 2, 1)
        swing = np.clip((phase - 0.6) / 0.4, 0, 1)
        position, turn = body((step + 0.3 + np.sin(swing * np.pi / 2) ** 2 - leg % 2 / 2) / 10)
        return position + turn.apply(home[leg]) + (0, 0, 0.4 * np.sin(swing * np.pi))

    sites, slopes, qpos = FLY.landmarks.sites[CLAWS], np.zeros((6, 3, FLY.model.nv)), []
    for t in time:
        position, turn = body(t)
        data.qpos[:] = start
        data.qpos[:7] = *(position + start[:3]), *(turn * tilt).as_quat(scalar_first=True)
        goals = np.array([claw(leg, t) for leg in range(6)])
        for _ in range(6):
            mujoco.mj_kinematics(FLY.model, data)
            mujoco.mj_comPos(FLY.model, data)
            for slope, site in zip(slopes, sites, strict=True):
                mujoco.mj_jacSite(FLY.model, data, slope, None, site)
            misses = (goals - data.site_xpos[sites]).ravel()
            data.qpos[7:] += np.linalg.lstsq(slopes.reshape(18, -1)[:, 6:], misses)[0]
        qpos.append(data.qpos.copy())
    true = Clip(time, qpos, FLY.joints).resampled()
    found = Reference.of(Clip(time, np.array(qpos)[:, 7:], FLY.joints), FLY)
    np.testing.assert_allclose(found.path[:, :2], true.path[:, :2], atol=0.1)  # of 2.5 mm
    np.testing.assert_allclose(found.path[:, 2:], true.path[:, 2:], atol=0.015)


def test_keypoints_of_six_legs_come_back_with_a_path_from_the_feet():
    imported = import_recording(save(held(WALK)), model="fly", axes=FORWARD, lowpass=0)
    assert imported.report["path"] == "from the claws in stance"
    assert np.quantile(np.abs(imported.clip.angles - WALK.angles), 0.99) < 2e-3
    np.testing.assert_allclose(imported.clip.path, WALK.path, atol=0.1)
    assert len(plot_import(imported).axes) == 43


@pytest.mark.parametrize("hand", [1, -1])
def test_a_recorded_path_is_kept_and_levelled(hand):
    qpos = WALK.qpos * np.r_[1.15, 1.15, np.ones(47)]  # it skids, which the feet cannot show
    camera = Rotation.from_rotvec((1, -2, 0.5)).as_matrix() * (1, hand, 1)
    legs = labs.moved(labs.six_legs(qpos), camera, 7, 1000)
    axes = "left-handed" if hand < 0 else None
    imported = import_recording(save(legs), model="fly", lowpass=0, axes=axes)
    assert imported.report["path"] == "measured"
    np.testing.assert_allclose(imported.clip.path, qpos[:, :7], atol=0.06)
    path = write_clip(imported.clip, "fly.csv")
    np.testing.assert_array_equal(load_clip(path).qpos, imported.clip.qpos)
    again = import_recording(path, model="fly", lowpass=0).clip
    np.testing.assert_allclose(again.qpos, imported.clip.qpos, atol=2e-3)


def test_the_path_on_a_treadmill_is_that_over_its_belt():
    qpos = WALK.qpos.copy()
    qpos[:, 0] -= 15 * WALK.time
    imported = import_recording(save(labs.six_legs(qpos)), model="fly", lowpass=0)
    assert imported.report["path"] == "from the claws in stance"
    np.testing.assert_allclose(imported.clip.path, WALK.path, atol=0.1)


def test_a_foreleg_takes_its_own_part_of_a_flys_clip():
    left, right = (load_clip(f"clean-tethered-3700-{x}", "foreleg") for x in ("left", "right"))
    np.testing.assert_array_equal(Reference.of(WALK, load_limb()).qpos, left.qpos)
    np.testing.assert_array_equal(load_clip(WALK, "foreleg").qpos, left.qpos)
    assert labs.miss_um(Reference.of(WALK, load_limb("physiological")), left) < 1
    imported = import_recording(write_clip(WALK, "fly.csv"), leg="right", lowpass=0)
    np.testing.assert_allclose(imported.clip.qpos, right.qpos, atol=1e-9)


def test_refusals():
    legs = held(WALK)
    with pytest.raises(ValueError, match="six legs, and keypoints of LM, RH are missing"):
        import_recording(save({x: legs[x] for x in ("LF", "LH", "RF", "RM")}), model="fly")
    with pytest.raises(ValueError, match="Leave out --leg"):
        import_recording(save(legs), model="fly", leg="right")
    with pytest.raises(ValueError, match="needs a clip of six legs"):
        load_clip("walk", "fly")
    with pytest.raises(ValueError, match="floor cannot be found"):
        Reference.of(
            Clip(WALK.time, WALK.angles - np.tile([0, 0, 0, 1, 0, 1, 0], 6), FLY.joints), FLY
        )
    flipped = WALK.qpos.copy()
    flipped[9, -3] += 2
    with pytest.raises(ValueError, match="rh_femur_roll jumps"):
        load_clip(write_clip(Clip(WALK.time, flipped, FLY.joints), "fly.csv"))
    with pytest.raises(ValueError, match="angles of shape"):
        Clip(WALK.time, WALK.qpos[:, ::-1], FLY.joints)
