import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.clip import Clip, Reference
from flyleg_envs.motion.library import load_clip
from flyleg_envs.motion.skeletons import PAPER_JOINTS

GROOM = [  # a0, a1, b1, a2, b2 of each joint
    [-0.079, -0.073, 0.080, 0.005, -0.009],
    [-0.137, -0.049, 0.145, -0.017, -0.007],
    [0.278, -0.154, 0.069, 0.023, -0.030],
    [-0.548, 0.215, 0.026, 0.008, 0.004],
    [-2.369, 0.203, 0.001, 0.018, -0.001],
    [0.829, -0.063, -0.121, 0.012, 0.000],
    [1.710, -0.015, 0.018, -0.002, -0.006],
]


def test_groom_is_its_formula():
    clip = load_clip("groom")
    time = np.arange(250) / 500
    p = 2 * np.pi * 7.5 * time
    basis = np.column_stack([p**0, np.cos(p), np.sin(p), np.cos(2 * p), np.sin(2 * p)])
    assert clip.joints == PAPER_JOINTS
    np.testing.assert_allclose(clip.time, time, rtol=0, atol=1e-15)
    np.testing.assert_allclose(clip.qpos, basis @ np.transpose(GROOM), rtol=0, atol=1e-13)


def test_walk_has_the_papers_length_and_crosses_gimbal_lock_six_times():
    clip = load_clip("walk")
    np.testing.assert_allclose(clip.time, np.arange(225) / 500, rtol=0, atol=1e-15)
    assert np.count_nonzero(np.diff(clip.qpos[:, 4] > -np.pi / 2)) == 6
    assert "2509.06426" in clip.source


def test_a_shipped_clip_loads_without_heavy_libraries():
    code = (
        "import sys; from flyleg_envs.motion.library import clip_names, load_clip;"
        "load_clip('walk').resampled(); clip_names(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "flyleg_envs.tables.text_table" in loaded
    assert not {"pandas", "matplotlib", "numba", "h5py", "pooch", "scipy", "chardet"} & set(loaded)


def test_velocity_is_exact_for_a_parabola_at_uneven_times():
    time = np.cumsum(np.random.default_rng(0).uniform(0.001, 0.01, 30))
    clip = Clip(time, 3 * time[:, None] ** 2, ("elbow",))
    np.testing.assert_allclose(clip.qvel[1:-1, 0], 6 * time[1:-1])


@pytest.mark.parametrize("seed", range(5))
def test_resampling_is_exact_for_a_cubic(seed):
    rng = np.random.default_rng(seed)
    time = rng.uniform(0, 9) + np.cumsum(rng.uniform(0.003, 0.02, 20))
    cubic = np.polynomial.Polynomial(rng.normal(size=4))
    clip = Clip(time, cubic(time - time[0])[:, None], ("elbow",)).resampled()
    np.testing.assert_allclose(clip.time, 0.002 * np.arange(len(clip)))
    assert 0 <= time[-1] - time[0] - clip.time[-1] < 0.002
    np.testing.assert_allclose(clip.qpos[:, 0], cubic(clip.time), atol=1e-12)


def test_resampling_leaves_a_clip_at_the_control_rate_alone():
    walk = load_clip("walk")
    assert np.array_equal(Clip(walk.time + 3, walk.qpos).resampled().qpos, walk.qpos)


@pytest.mark.parametrize("dt", [0, -1, 5, np.nan])
def test_resampling_refuses_an_impossible_step(dt):
    with pytest.raises(ValueError, match="cannot be sampled"):
        load_clip("walk").resampled(dt)


@pytest.mark.parametrize(
    ("time", "qpos", "joints", "cause"),
    [
        ([0, 1], [[0, 0], [0, 0]], "a", "shape"),
        ([0, 1], [[0], [np.nan]], "a", "finite"),
        ([0, 0], [[0], [0]], "a", "later"),
        ([0], [[0]], "a", "two frames"),
        ([0, 1], [[0, 0], [0, 0]], "aa", "different names"),
    ],
)
def test_a_bad_clip_is_refused(time, qpos, joints, cause):
    with pytest.raises(ValueError, match=cause):
        Clip(time, qpos, tuple(joints))


def test_a_clip_shares_no_memory_and_cannot_be_changed():
    qpos = np.zeros((2, 7))
    clip = Clip(np.arange(2.0), qpos)
    qpos += 1
    assert not clip.qpos.any()
    with pytest.raises(ValueError, match="read-only"):
        clip.qpos[0] = 1


def test_a_reference_takes_the_joints_by_name_in_any_order_and_case():
    walk, limb = load_clip("walk"), load_limb("published")
    turned = Clip(walk.time, walk.qpos[:, ::-1], tuple(j.upper() for j in PAPER_JOINTS[::-1]))
    reference = Reference.of(turned, limb)
    assert np.array_equal(reference.qpos, walk.qpos)
    assert np.array_equal(reference.landmarks, limb.forward_kinematics(walk.qpos))
    with pytest.raises(ValueError, match="no angles for tibia_pitch"):
        Reference.of(Clip(walk.time, walk.qpos[:, :6], PAPER_JOINTS[:6]), limb)


def test_a_clip_honours_names_and_units():
    walk = load_clip("walk")
    table = pd.DataFrame(walk.qpos, columns=PAPER_JOINTS).sort_index(axis=1)
    clip = Clip(pd.to_timedelta(walk.time, unit="s"), np.degrees(table).add_suffix(" (deg)"))
    assert clip.time == pytest.approx(walk.time) and clip.qpos == pytest.approx(walk.qpos)
    with pytest.raises(ValueError, match="no column named tibia_pitch"):
        Clip(walk.time, table.rename(columns={"tibia_pitch": "knee"}))
