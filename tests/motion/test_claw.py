"""The claw sets the tarsus and nothing else, and the segments' lengths show the noise."""

import numpy as np
import pytest

from flyleg_envs import load_clip
from flyleg_envs.motion.importer import import_recording
from tests.motion import labs

TRUE = load_clip("clean-tethered-3700-left", "foreleg")
LEG = labs.joint_positions(TRUE.qpos, "foreleg")


def imported(points):
    return import_recording(labs.save_pickle({"LF_leg": points}), fps=500, axes="forward,left,up")


def with_claw(claw, rows=slice(None)):
    points = LEG.copy()
    points[rows, 4] = claw
    return points


def test_all_seven_angles_come_back():
    result = imported(LEG)
    np.testing.assert_allclose(result.clip.qpos, TRUE.qpos, atol=2e-3)
    assert result.report["claw_error_um"] < 1 and result.report["noise_um"] < 1


def test_a_tarsus_that_bends_sideways_shows_only_in_the_claws_error():
    tibia, tarsus = np.diff(LEG[:, 2:], axis=1).swapaxes(0, 1)
    side = np.cross(tibia, tarsus)
    side *= 0.66 / np.linalg.norm(side, axis=1, keepdims=True)
    result = imported(with_claw(LEG[:, 3] + np.cos(0.2) * tarsus + np.sin(0.2) * side))
    np.testing.assert_allclose(result.clip.qpos, TRUE.qpos, atol=2e-3)
    assert result.report["claw_error_um"] == pytest.approx(2 * 660 * np.sin(0.1), abs=0.5)
    assert result.report["mean_error_um"] < 1


@pytest.mark.parametrize(
    "points",
    [
        LEG[:, :4],
        with_claw(np.nan),
        with_claw(0),
        with_claw(-999),
        with_claw(np.random.default_rng(0).normal(0, 1, (250, 3))),
        with_claw(2 * LEG[125:, 3] - LEG[125:, 4], slice(125, None)),
        with_claw(LEG[:, 2] + 4 * (LEG[:, 3] - LEG[:, 2])),
    ],
)
def test_without_a_usable_claw_the_tarsus_rests_and_the_rest_is_the_same(points):
    result = imported(points)
    np.testing.assert_array_equal(result.clip.qpos[:, :6], imported(LEG).clip.qpos[:, :6])
    assert (result.clip.qpos[:, 6] == -0.6).all()
    assert result.report["unrecorded"] == ["tarsus_pitch"]
    assert len(result.report["warnings"]) == (points.shape[1] == 5)


@pytest.mark.parametrize("lost", [np.nan, 5.0, -999])
@pytest.mark.parametrize(("start", "end"), [(0, 3), (100, 103), (100, 160), (200, 250)])
def test_a_lost_claw_never_cuts_the_recording(lost, start, end):
    result = imported(with_claw(lost, slice(start, end)))
    np.testing.assert_array_equal(result.clip.qpos[:, :6], imported(LEG).clip.qpos[:, :6])
    tarsus, is_long = result.clip.qpos[:, 6], end - start > 25
    away = np.r_[: max(start - 12, 0), end + 12 : 250]
    np.testing.assert_allclose(tarsus[away], TRUE.qpos[away, 6], atol=2e-3)
    assert (
        bool(result.clip.unrecorded) == ("rests" in "".join(result.report["warnings"])) == is_long
    )
    if is_long:
        assert (tarsus[start:end] == -0.6).all()
    elif start:
        np.testing.assert_allclose(tarsus, TRUE.qpos[:, 6], atol=0.02)


@pytest.mark.parametrize("frames", [10, 15, 24])
@pytest.mark.parametrize("start", [60, 100, 130])
def test_a_short_gap_is_filled_well_or_not_at_all(start, frames):
    result = imported(with_claw(np.nan, slice(start, start + frames)))
    if result.clip.unrecorded:
        assert frames > 10 and "rests" in result.report["warnings"][0]
    else:
        np.testing.assert_allclose(result.clip.qpos, TRUE.qpos, atol=0.2)


def test_a_claw_that_drifts_out_of_the_legs_plane_is_not_followed():
    tibia, tarsus = np.diff(LEG[:, 2:], axis=1).swapaxes(0, 1)
    side = np.cross(tibia, tarsus)
    side *= 0.66 / np.linalg.norm(side, axis=1, keepdims=True)
    bend = np.interp(np.arange(250), [30, 80, 200, 249], [0, 1.4, 1.4, 0])[:, None]
    result = imported(with_claw(LEG[:, 3] + np.cos(bend) * tarsus + np.sin(bend) * side))
    assert (result.clip.qpos[80:200, 6] == -0.6).all() and "rests" in result.report["warnings"][0]
    np.testing.assert_allclose(result.clip.qpos[:50], TRUE.qpos[:50], atol=2e-3)


@pytest.mark.parametrize("scale", [1, 1000])
def test_the_noise_is_found_though_the_fit_is_exact(scale):
    noise = np.random.default_rng(0).normal(0, 0.008, LEG.shape)
    path = labs.save_pickle({"LF_leg": scale * (LEG + noise)})
    report = import_recording(path, fps=500, axes="forward,left,up", lowpass=0).report
    planted = 1000 * np.linalg.norm(noise, axis=2).mean()
    assert report["noise_um"] == pytest.approx(planted, rel=0.12)
    assert report["mean_error_um"] < planted / 10
