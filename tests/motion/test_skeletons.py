"""A clip of either skeleton, for a leg of either."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from flyleg_envs import Clip, load_clip
from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.clip import Reference
from flyleg_envs.motion.clip_file import write_clip
from flyleg_envs.motion.importer import import_recording
from flyleg_envs.motion.library import CLEAN_SPLITS, load_clips
from flyleg_envs.motion.skeletons import FORELEG_JOINTS, PAPER_JOINTS
from tests.motion import labs

FORELEG, OLD_LEG = load_limb("foreleg"), load_limb("physiological")
NAME = "clean-tethered-3200-left"
WALK, STEPS = load_clip("walk"), load_clip(NAME, FORELEG)


@pytest.mark.parametrize(("clip", "limb"), [(WALK, FORELEG), (STEPS, OLD_LEG)])
def test_a_clip_of_the_other_skeleton_keeps_its_segments_directions(clip, limb):
    reference = Reference.of(clip, limb)
    assert reference.joints == limb.joints != clip.joints
    assert labs.miss_um(reference, clip) < 1
    np.testing.assert_allclose(clip.of_joints(limb.joints).qpos, reference.qpos, atol=1e-12)


def test_a_name_gives_each_leg_its_own_fit_of_one_recording():
    for split in CLEAN_SPLITS:
        for old, new in zip(load_clips(split), load_clips(split, FORELEG), strict=True):
            assert (old.joints, new.joints, new.unrecorded) == (PAPER_JOINTS, FORELEG_JOINTS, ())
            assert old.source == new.source and np.abs(new.qvel).max() < 130
    for old, new in zip(load_clips("clean-test"), load_clips("clean-test", FORELEG), strict=True):
        assert labs.miss_um(new, old) < 2
    sent = pickle.loads(pickle.dumps(load_clip(NAME)))
    np.testing.assert_array_equal(Reference.of(sent, FORELEG).qpos, STEPS.qpos)


def test_grooming_has_its_claw(reference_data):
    clip = load_clip("clean-groom-48300-right", "foreleg")
    assert labs.miss_um(clip, load_clip("clean-groom-48300-right")) < 2
    assert np.ptp(clip.qpos[:, -1]) > 0.5 and np.abs(clip.qvel[:, -1]).max() < 50
    # For 90 ms this claw points far out of the leg's plane, and shows no pitch.
    assert (clip.qpos[30:70, -1] == -0.6).all() and clip.unrecorded == ("tarsus_pitch",)


def test_a_named_clip_that_was_changed_is_refitted_as_it_now_is():
    backward = replace(load_clip(NAME), qpos=load_clip(NAME).qpos[::-1])
    assert labs.miss_um(Reference.of(backward, FORELEG), backward) < 1


def test_a_resting_tarsus_is_known_after_saving_cutting_and_importing():
    clip = load_clip("walk", "foreleg")
    assert (clip.qpos[:, -1] == FORELEG.model.qpos_spring[-1]).all()
    path = write_clip(Clip(clip.time[:9], clip.qpos[:9], clip.joints), "short.csv")
    for each in (clip, load_clip(path), import_recording(path).clip, clip.resampled(0.003)):
        assert each.unrecorded == ("tarsus_pitch",)
    assert WALK.unrecorded == STEPS.unrecorded == ()


@pytest.mark.parametrize("clip", [WALK, load_clip("groom"), STEPS, load_clip("groom", FORELEG)])
def test_angles_are_never_read_as_the_other_skeletons(clip):
    table = pd.DataFrame(clip.qpos, columns=clip.joints).sort_index(axis=1)
    table.assign(time=clip.time).to_csv("clip.csv", index=False)
    lines = np.degrees(table).assign(time=clip.time).to_csv(sep="\t", index=False)
    Path("clip.mot").write_text(f"Coordinates\ninDegrees=yes\nendheader\n{lines}")
    given = [Clip(clip.time, clip.qpos), Clip(clip.time, table)]
    for read in (
        *given,
        *map(load_clip, ("clip.csv", "clip.mot")),
        import_recording("clip.mot").clip,
    ):
        assert read.joints == clip.joints
        np.testing.assert_allclose(read.qpos, clip.qpos, atol=1e-9)


def test_an_import_of_angles_is_refitted_for_a_model_that_is_named():
    imported = import_recording(write_clip(WALK, "walk.csv"), model="foreleg")
    assert imported.clip.joints == FORELEG_JOINTS and labs.miss_um(imported.clip, WALK) < 1


def test_angles_under_the_wrong_names_are_refused():
    with pytest.raises(ValueError, match=r"misses by .* Check their names"):
        Reference.of(Clip(STEPS.time, STEPS.qpos, PAPER_JOINTS), FORELEG)
