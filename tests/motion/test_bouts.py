"""The importer on SeqIKPy's recording of a grooming fly."""

import pickle

import numpy as np
import pytest
from scipy.signal import find_peaks

from flyleg_envs.motion.importer import Importer, import_recording
from flyleg_envs.motion.library import clip_names, load_clip
from tests.motion.labs import joint_positions


@pytest.fixture
def recording(reference_data, monkeypatch):
    path = reference_data / "recordings" / "pose3d_aligned.pkl"
    if not path.is_file():
        pytest.skip(f"needs {path}")
    monkeypatch.setenv("FLYLEG_DATA", str(reference_data))
    return path


def strokes(clip):
    """The femur–tibia and tibia–tarsus joints at 24 phases between peaks of trochanter pitch."""
    peaks, _ = find_peaks(clip.qpos[:, 4], prominence=0.1)
    frames = np.linspace(peaks[:-1], peaks[1:], 24, endpoint=False).T.round().astype(int)
    return joint_positions(clip.qpos)[frames, 2:4]


@pytest.mark.parametrize(("name", "start", "end"), [("1", 460, 660), ("3", 3500, 3850)])
def test_grooming_is_fitted_within_five_micrometres_without_jumps(recording, name, start, end):
    clip = load_clip(f"groom-head-{name}")
    fitted = joint_positions(clip.qpos[::5])[:, :4]
    segments = np.diff(pickle.loads(recording.read_bytes())["LF_leg"][start:end, :4], axis=1)
    lengths = np.linalg.norm(np.diff(fitted[0], axis=0), axis=1, keepdims=True)
    targets = np.cumsum(lengths * segments / np.linalg.norm(segments, axis=2, keepdims=True), 1)
    assert np.linalg.norm(fitted[:, 1:] - targets, axis=2).mean() < 0.005
    # A jump of 0.3 rad between two recorded frames would show as 30 rad/s or more.
    assert np.abs(clip.qvel).max() < 30


def test_the_mean_stroke_is_the_groom_clips(recording):
    recorded = strokes(load_clip("groom-head-1"))
    assert len(recorded) == 13  # as many as the groom clip is the mean of
    apart = recorded.mean(axis=0) - strokes(load_clip("groom")).mean(axis=0)
    assert np.linalg.norm(apart, axis=2).max() < 0.05


@pytest.mark.parametrize("leg", ["left", "right"])
def test_each_behaviour_needs_only_a_rate_and_frames(recording, leg):
    importer = Importer(recording)
    for frames in (460, 660), (4080, 4210), (2400, 3000):
        (bout,) = importer.bouts(fps=100, frames=frames, leg=leg)
        assert (bout.report["frames"], bout.report["warnings"]) == (list(frames), [])
        assert bout.report["mean_error_um"] < 1


def test_every_named_clip_loads(recording):
    durations = {name: load_clip(name).time[-1] for name in clip_names() if "groom-" in name}
    assert list(durations.values()) == [1.99, 0.99, 3.49, 0.99, 1.29]


def test_leg_rubbing_meets_the_limit_of_coxa_roll(recording):
    report = import_recording(recording, fps=100, frames=(3880, 4300), model="published").report
    assert report["mean_error_um"] == pytest.approx(29, abs=1)
    assert max(report["joints_at_limit"], key=report["joints_at_limit"].get) == "coxa_roll"


def test_poses_far_out_of_reach_do_not_flip_the_trochanter(recording):
    imported = import_recording(recording, fps=100, frames=(3200, 3400), model="published")
    assert imported.report["max_error_um"] > 400
    assert np.abs(np.diff(imported.clip.qpos[::5], axis=0)).max() < 0.6  # a flip is 1.47 rad
