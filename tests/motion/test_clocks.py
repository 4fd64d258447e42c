"""Any clock in a file is used, and a column that only looks like one is not."""

from itertools import product

import h5py
import numpy as np
import pandas as pd
import pytest

from flyleg_envs.motion.library import load_clip
from flyleg_envs.motion.readers.formats import open_recording
from flyleg_envs.motion.retarget.keypoints import list_keypoints
from flyleg_envs.motion.retarget.options import Options
from flyleg_envs.motion.retarget.timeline import read_rows
from tests.motion import labs

FRAMES = np.delete(np.arange(30), [4, 13, 22])
TIME = FRAMES / 500
POINTS = labs.fly(load_clip("walk").qpos[FRAMES])
KNEE = POINTS["LF"][:, 2]
WIDE = pd.DataFrame(KNEE, columns=["knee_x", "knee_y", "knee_z"])


def times(path, fps=500):
    recording = open_recording(path)
    rows = read_rows(recording, list_keypoints(recording)["knee"].columns, Options(fps))
    assert rows.values == pytest.approx(KNEE)
    return pytest.approx(rows.time, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("time_rel", TIME),
        ("time since start (s)", TIME),
        ("Zeit (ms)", 1000 * TIME),
        ("timestamp_ns", 1e9 * TIME),
        ("time (min)", TIME / 60),
        ("pts", TIME),
    ],
)
@pytest.mark.parametrize("fps", [None, 500])
def test_a_clock_is_known_by_its_name_or_unit(name, values, fps):
    assert times(labs.save_table(WIDE.assign(**{name: values})), fps) == TIME


def test_columns_that_do_not_rise_are_no_clocks():
    for seed in range(8):
        cost = np.random.default_rng(seed).random(len(WIDE))
        table = WIDE.assign(processing_time=cost, start_time="10:30")
        assert times(labs.save_table(table)) == np.arange(len(WIDE)) / 500


def test_an_index_that_skips_every_other_row_is_refused(tmp_path):
    WIDE.set_axis(2 * WIDE.index).to_csv(path := tmp_path / "pose.csv")
    with pytest.raises(ValueError, match="index steps by 2"):
        times(path, fps=250)


@pytest.mark.parametrize("clock", [TIME.tolist(), TIME[:, None], TIME[None]])
def test_a_clock_may_be_a_list_or_have_two_axes(clock):
    assert times(labs.save_pickle({"knee": KNEE, "time": clock})) == TIME


def test_a_clock_beside_sleaps_tracks(tmp_path):
    with h5py.File(path := tmp_path / "pose.h5", "w") as file:
        file.update(tracks=KNEE[:, None, None], node_names=["knee"], timestamps=TIME, frames=[0, 9])
    assert times(path) == TIME


def test_a_clock_among_several_header_rows(tmp_path):
    path, parts = tmp_path / "pose.csv", [["knee", "ankle"], list("xyz")]
    values = np.hstack([KNEE, KNEE + 1])
    for levels in (parts, [["net"], *parts]):
        names = ["scorer", "bodyparts", "coords"] if len(levels) == 3 else None
        table = pd.DataFrame(values, columns=pd.MultiIndex.from_product(levels, names=names))
        table.set_axis(pd.Index(1000 * TIME, name="time (ms)")).to_csv(path)
        assert times(path, fps=None) == TIME
    columns = pd.MultiIndex.from_tuples([*product(*parts), ("time", "")])
    pd.DataFrame(np.column_stack([values, TIME]), columns=columns).to_csv(path, index=False)
    assert times(path, fps=None) == TIME


def test_a_long_table_goes_by_its_finest_clock():
    table = WIDE.assign(time=TIME.round(2), frame=FRAMES).melt(["time", "frame"])
    assert times(labs.save_table(table)) == TIME
