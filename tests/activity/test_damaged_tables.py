"""A damaged table of activity gives the right result or a refusal."""

from pathlib import Path

import numpy as np
import pytest

from flyleg_envs.activity.measured import read_measured
from flyleg_envs.biomech import Activity, compare_timing
from flyleg_envs.files import write_columns
from flyleg_envs.motion.clip import Clip
from flyleg_envs.tables.series import read_series
from tests.activity.damage import damaged

TIME = 0.002 * np.arange(200)
MOTION = Clip(TIME, np.cos(2 * np.pi * (TIME - 0.02) / 0.08)[:, None], ("swing",))
PHASES = {"front": 0.3, "back": 0.7}


def bursts(time):
    """Each muscle peaks at its planted phase of the motion's cycle."""
    cycle = (time - 0.02) / 0.08
    return {name: 0.5 + 0.4 * np.cos(2 * np.pi * (cycle - x)) for name, x in PHASES.items()}


PREDICTED = Activity(TIME, tuple(PHASES), np.column_stack(list(bursts(TIME).values())))


def phases(result):
    return {name: x["measured_phase"] for name, x in result["muscles"].items()}


@pytest.mark.parametrize("seed", range(60))
def test_measured_peaks_are_right_or_refused(seed):
    rng = np.random.default_rng(seed)
    time = np.arange(0, 0.4, 1 / rng.choice([250, 1000, 5000]))
    path, harmless = damaged(time, bursts(time), rng)
    try:
        result = compare_timing(PREDICTED, MOTION, path)
    except ValueError as error:
        assert not harmless and path in str(error)
        return
    for name, phase in phases(result).items():
        is_withheld = phase is None and not harmless
        assert is_withheld or phase == pytest.approx(PHASES[name], abs=0.03)


@pytest.mark.parametrize("seed", range(60))
def test_a_drive_is_right_or_refused(seed):
    rng = np.random.default_rng(seed)
    time = np.arange(0, 0.2, 1 / rng.choice([250, 1000, 5000]))
    path, harmless = damaged(time, bursts(time), rng, gaps=False)
    try:
        drive = read_series(path).of(tuple(PHASES), "muscle", path)
    except ValueError as error:
        assert not harmless and path in str(error)
        return
    np.testing.assert_allclose(drive.time, time, atol=1e-8)
    np.testing.assert_allclose(drive.values.T, list(bursts(time).values()), atol=1e-7)


def test_an_empty_cell_is_a_gap_and_text_is_left_out():
    Path("m.csv").write_text("time,back,remark\n0,0.2,ok\n0.1,0.4,ok\n0.2,,moved\n0.3,0.8,\n")
    levels = read_measured("m.csv", ("front", "back"), 0.05 * np.arange(7), (0, 0.3), 0.0)
    np.testing.assert_allclose(levels["back"][:6], [0.2, 0.3, 0.4, np.nan, np.nan, np.nan])
    assert levels.columns == ("back",) and "remark" in levels.notes[0] and "gaps" in levels.notes[1]


def test_a_peak_that_every_cycle_hides_is_not_guessed():
    levels = bursts(TIME)
    levels["front"][levels["front"] > 0.5] = np.nan
    result = compare_timing(PREDICTED, MOTION, write_columns("m.csv", {"time": TIME, **levels}))
    assert phases(result) == {"front": None, "back": pytest.approx(0.7, abs=0.01)}
    assert "of the cycle of front" in result["notes"][-1]


@pytest.mark.parametrize("span", [0.4, 0.03])
def test_milliseconds_are_not_taken_for_seconds(span):
    time = np.arange(0, span, 1e-4)
    path = write_columns("m.csv", {"time": 1000 * time, **bursts(time)})
    with pytest.raises(ValueError, match=r"Name the column 'time \(ms\)'"):
        compare_timing(PREDICTED, MOTION, path)


def test_raw_emg_is_refused_and_its_absolute_value_or_a_noisy_baseline_is_not():
    time = np.arange(0, 0.4, 1e-4)
    level, noise = bursts(time)["front"], np.random.default_rng(0).normal(size=len(time))
    raw = write_columns("m.csv", {"time": time, "front": level * noise})
    with pytest.raises(ValueError, match="front swings about 0 like raw EMG"):
        compare_timing(PREDICTED, MOTION, raw)
    rectified = abs(level * noise)
    for signal in rectified, rectified - rectified.mean(), level - 0.1 + 0.1 * noise, level - 0.5:
        path = write_columns("m.csv", {"time": time, "front": signal})
        found = phases(compare_timing(PREDICTED, MOTION, path))
        assert found["front"] == pytest.approx(PHASES["front"], abs=0.1)


def test_a_signal_that_is_too_slow_for_the_cycle_is_refused():
    time = np.arange(0, 0.5, 0.1)
    with pytest.raises(ValueError, match=r"10 rows a second.* 80 ms\. Give at least 32"):
        compare_timing(PREDICTED, MOTION, write_columns("m.csv", {"time": time, **bursts(time)}))
