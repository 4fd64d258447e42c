"""Marker files, inverse kinematics and scaling."""

import numpy as np
import pytest
from msgspec.structs import replace

from flyleg_envs.biomech import Markers, inverse_kinematics, scale, write_markers
from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.biomech.tools.markers import read_markers
from flyleg_envs.model.anatomy import load_anatomy
from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.library import load_clip

KEYPOINTS = ("coxa", "trochanter", "tibia", "tarsus1", "tarsus5")


@pytest.fixture(scope="module")
def stride():
    """Part of the walk, through gimbal lock at the trochanter."""
    walk = load_clip("walk")
    crossing = np.flatnonzero(np.diff(np.sign(walk.qpos[:, 4] + np.pi / 2)))[0]
    frames = slice(crossing - 6, crossing + 7)
    return Clip(walk.time[frames], walk.qpos[frames])


@pytest.fixture(scope="module")
def trc(stride, tmp_path_factory):
    return write_markers("published", stride, tmp_path_factory.mktemp("trc") / "walk.trc")


def test_opensim_opens_the_markers_and_they_are_where_mujoco_has_them(trc, stride):
    table = opensim.TimeSeriesTableVec3(str(trc))
    claw, hip = (table.getDependentColumn(name)[5].to_numpy() for name in ("m_tarsus5", "m_coxa"))
    x, y, z = load_limb("published").forward_kinematics(stride.qpos)[5, -1]
    assert claw - hip == pytest.approx([x, z, -y], abs=2e-3)  # the thorax is tilted by 0.8 mrad


def test_five_keypoints_give_the_joint_positions_back_without_jumps(trc, stride):
    result = inverse_kinematics("published", read_markers(trc, KEYPOINTS, None, None))
    assert result.failed_frames == ()
    limb = load_limb("published")
    error = limb.forward_kinematics(result.clip.qpos) - limb.forward_kinematics(stride.qpos)
    assert np.abs(error[:, 1:]).max() < 2e-4
    fitted, given = (np.abs(np.diff(clip.qpos, 3, axis=0)).max() for clip in (result.clip, stride))
    assert fitted < 2 * given


def test_the_released_model_takes_the_same_file(released, trc):
    assert inverse_kinematics(released, trc).figures["largest_error_um"] < 0.2


def test_hidden_and_misplaced_frames_fail_and_the_others_stand(pendulum, swing, tmp_path):
    path = write_markers(pendulum, swing, tmp_path / "swing.trc")
    markers = read_markers(path, ("link", "tip"), None, None)
    markers.positions[4] = np.nan
    markers.positions[9, 1, 2] += 1.0
    result = inverse_kinematics(pendulum, markers)
    assert result.failed_frames == (4, 9)
    good = np.delete(np.arange(len(swing)), [4, 9])
    assert result["angles"].values[good] == pytest.approx(swing.qpos[good], abs=1e-4)
    assert len(result.clip) == len(swing) - 2


def test_a_wrong_unit_is_refused_until_the_right_one_is_given(trc, tmp_path):
    path = tmp_path / "metres.trc"
    path.write_text(trc.read_text().replace("\tmm\t", "\tm\t"))
    with pytest.raises(ValueError, match=r"1e\+03 times the size.*--units"):
        inverse_kinematics("published", path)
    assert inverse_kinematics("published", path, units="mm").failed_frames == ()


def test_markers_with_other_names_need_a_map(pendulum, swing, tmp_path):
    path = write_markers(pendulum, swing, tmp_path / "swing.trc")
    path.write_text(path.read_text().replace("m_tip", "Bob"))
    with pytest.raises(ValueError, match=r"It has m_link, Bob.*--map"):
        inverse_kinematics(pendulum, path)
    result = inverse_kinematics(pendulum, path, names={"tip": "Bob"})
    assert result.clip.qpos == pytest.approx(swing.qpos, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_scaling_recovers_planted_segment_lengths(seed, stride, tmp_path):
    table, rng = load_anatomy("published"), np.random.default_rng(seed)
    names = [segment.name for segment in table.segments]
    planted = dict(zip(names, rng.uniform(0.8, 1.3, len(names)).tolist(), strict=True))
    segments = [replace(table.segments[0], position=(0.3, -0.2, 5.0))] + [
        replace(segment, opensim_position=tuple(np.multiply(segment.opensim_position, factor)))
        for segment, factor in zip(table.segments[1:], planted.values(), strict=False)
    ]
    recording = write_markers(replace(table, segments=tuple(segments)), stride, tmp_path / "a.trc")
    figures = scale("published", recording, tmp_path / "scaled.osim")
    assert figures["factors"] == pytest.approx({name: planted[name] for name in names[1:-1]})
    fit = inverse_kinematics(tmp_path / "scaled.osim", recording, end=stride.time[1])
    assert fit.figures["largest_error_um"] < 0.2


def test_a_larger_animal_is_heavier_and_stronger_with_the_same_fibre_strains(trc, tmp_path):
    given = read_markers(trc, KEYPOINTS, None, None)
    larger = Markers(given.time[:1], given.names, 1.5 * given.positions[:1])
    scale("published", larger, tmp_path / "large.osim")
    before, after = Rig("published"), Rig(tmp_path / "large.osim")
    assert after.lengths() == pytest.approx(1.5 * before.lengths())
    assert after.forces(1.0) == pytest.approx(1.5**2 * before.forces(1.0))
    assert after.model.getBodySet().get("femur").getMass() == pytest.approx(1.5**3 * 1.2483e-05)
    scale("published", larger, tmp_path / "kept.osim", scale_forces=False)
    assert Rig(tmp_path / "kept.osim").peak_force == pytest.approx(before.peak_force)
