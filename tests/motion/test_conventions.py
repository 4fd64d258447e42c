"""Joint angles as SeqIKPy and NeuroMechFly write them."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from flyleg_envs import load_clip
from flyleg_envs.motion.importer import import_recording
from tests.motion import labs

ANGLES = load_clip("clean-tethered-3700").angles[:120]
OURS = dict(zip(labs.LEGS, np.hsplit(ANGLES, 6), strict=True))
# They turn a right leg about x and z too, where ours turns about -x and -z.
THEIRS = {x: y * ((-1, 1, -1, 1, -1, 1, 1) if x[0] == "R" else 1) for x, y in OURS.items()}
SEQIKPY = ("ThC_yaw", "ThC_pitch", "ThC_roll", "CTr_pitch", "CTr_roll", "FTi_pitch", "TiTa_pitch")
FLYGYM = ("Coxa_yaw", "Coxa", "Coxa_roll", "Femur", "Femur_roll", "Tibia", "Tarsus1")
LINKS = [
    *(("thorax", "coxa", axis) for axis in ("yaw", "pitch", "roll")),
    *(("coxa", "trochanterfemur", axis) for axis in ("pitch", "roll")),
    ("trochanterfemur", "tibia", "pitch"),
    ("tibia", "tarsus1", "pitch"),
]


def named(pattern, names, legs=THEIRS):
    return {pattern.format(x, y): legs[x][:, i] for x in legs for i, y in enumerate(names)}


def seqikpy(legs=THEIRS):
    return labs.save_pickle(named("Angle_{}_{}", SEQIKPY, legs) | {"fps": 500})


def nested():
    legs = {f"{x}_leg": dict(zip(SEQIKPY, y.T.tolist(), strict=True)) for x, y in THEIRS.items()}
    return labs.save_pickle(legs | {"fps": 500})


def flygym_1():
    return labs.save_pickle(named("joint_{}{}", FLYGYM) | {"meta": {"timestep": 0.002}})


def flygym_2():
    table = {"time": 0.002 * np.arange(120)}
    for leg, angles in OURS.items():
        for (parent, child, axis), values in zip(LINKS, angles.T, strict=True):
            above = "c" if parent == "thorax" else leg.lower()
            table[f"{above}_{parent}-{leg.lower()}_{child}-{axis}"] = np.degrees(values)
    return labs.save_table(pd.DataFrame(table))


@pytest.mark.parametrize("write", [seqikpy, nested, flygym_1, flygym_2])
def test_each_leg_comes_back(write):
    path = write()
    for options, true in (
        ({}, OURS["LF"]),
        ({"leg": "right"}, OURS["RF"]),
        ({"model": "fly"}, ANGLES),
    ):
        clip = import_recording(path, lowpass=0, **options).clip
        np.testing.assert_allclose(clip.angles, true, atol=1e-9)


def test_they_are_refitted_for_the_papers_skeleton():
    ours, papers = (import_recording(seqikpy(), model=x).clip for x in (None, "physiological"))
    assert "trochanter_yaw" in papers.joints and labs.miss_um(papers, ours) < 1


def test_a_coxa_that_rolls_first_is_refused_until_the_order_is_given():
    legs = {leg: angles.copy() for leg, angles in THEIRS.items()}
    for angles in legs.values():
        angles[:, [2, 0, 1]] = Rotation.from_euler("XYZ", angles[:, :3]).as_euler("ZXY")
    generic = {f"Angle_RF_{SEQIKPY[i]}": legs["RF"][:, i] for i in (2, 0, 1, 3, 4, 5, 6)}
    for path in seqikpy(legs), labs.save_pickle(generic | {"fps": 500}, "generic.pkl"):
        with pytest.raises(ValueError, match="--order roll,yaw,pitch"):
            import_recording(path, leg="right")
        clip = import_recording(path, leg="right", order="roll,yaw,pitch", lowpass=0).clip
        np.testing.assert_allclose(clip.qpos, OURS["RF"], atol=1e-9)


def test_a_right_leg_with_the_wrong_signs_is_not_taken():
    with pytest.raises(ValueError, match="outside"):
        import_recording(seqikpy(OURS), model="fly")


@pytest.mark.parametrize("gap", [None, slice(40, 80)])
def test_a_missing_tarsus_rests(gap):
    columns = named("Angle_{}_{}", SEQIKPY, {"LF": OURS["LF"].copy()})
    if gap:
        columns["Angle_LF_TiTa_pitch"][gap] = np.nan
    else:
        del columns["Angle_LF_TiTa_pitch"]
    clip = import_recording(labs.save_pickle(columns), fps=500, lowpass=0).clip
    np.testing.assert_allclose(clip.qpos[:, :6], OURS["LF"][:, :6], atol=1e-9)
    assert (clip.qpos[40:80, 6] == -0.6).all() and clip.unrecorded == ("tarsus_pitch",)


def test_a_tarsus_of_the_wrong_sign_is_left_out():
    imported = import_recording(seqikpy({"LF": OURS["LF"] * (1, 1, 1, 1, 1, 1, -1)}), lowpass=0)
    np.testing.assert_allclose(imported.clip.qpos[:, :6], OURS["LF"][:, :6], atol=1e-9)
    assert (imported.clip.qpos[:, 6] == -0.6).all()
    assert "TiTa_pitch is mostly outside its range" in imported.report["warnings"][0]


def test_the_noise_of_real_tracking_passes_and_a_flip_is_taken_out():
    noisy = OURS["LF"] + np.random.default_rng(0).laplace(0, 0.04, (120, 7))
    assert import_recording(seqikpy({"LF": noisy})).report["outlier_frames"] == 0
    flipped = OURS["LF"].copy()
    flipped[50, 4] += np.pi
    imported = import_recording(seqikpy({"LF": flipped}), lowpass=0)
    np.testing.assert_allclose(imported.clip.qpos, OURS["LF"], atol=0.02)


def test_a_fly_that_lacks_legs_is_refused():
    with pytest.raises(ValueError, match="six legs, and angles of LM, LH, RM, RH are missing"):
        import_recording(seqikpy({x: THEIRS[x] for x in ("LF", "RF")}), model="fly")
