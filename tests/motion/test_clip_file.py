import csv
import math
from pathlib import Path

import numpy as np
import pytest

from flyleg_envs.files import asset
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.clip_file import read_clip, write_clip
from flyleg_envs.motion.library import load_clip
from flyleg_envs.motion.skeletons import PAPER_JOINTS
from flyleg_envs.tables import cells, limits
from tests.motion.savings import SAVINGS

WALK = asset("clips", "walk.csv").read_text(encoding="utf-8")
NUMBERS = np.loadtxt(WALK.splitlines()[4:], delimiter=",")


def read(content):
    Path("clip.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_clip("clip.csv")


def assert_is_walk(clip):
    assert clip.joints == PAPER_JOINTS
    assert np.array_equal(np.column_stack((clip.time, clip.qpos)), NUMBERS)


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_saving_gives_the_same_clip(saving):
    clip = read(SAVINGS[saving](WALK))
    assert_is_walk(clip)
    assert clip.source.startswith("Walking: the left foreleg's angles in Özdil")


def test_comments_survive_a_spreadsheet():
    with Path("clip.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [[s] + [""] * 7 if s[0] == "#" else s.split(",") for s in WALK.splitlines()]
        csv.writer(file).writerows(rows)
    assert read_clip("clip.csv").source == read(WALK).source


@pytest.mark.parametrize("separator", [" ", ","])
def test_numpy_savetxt_is_read(separator):
    header = separator.join(("time", *PAPER_JOINTS))
    np.savetxt("clip.csv", NUMBERS, delimiter=separator, header=header)
    assert_is_walk(read_clip("clip.csv"))


def test_an_index_and_a_column_of_notes_are_not_joints():
    clip = read(",Time,Shoulder,note\n0,0,0.5,start\n1,0.01,0.6,\n2,0.02,0.7,end\n")
    assert clip.joints == ("Shoulder",)
    assert clip.qpos[:, 0].tolist() == [0.5, 0.6, 0.7]


@pytest.mark.parametrize(
    "header",
    [
        "time (ms),elbow [°]",
        "time (milliseconds),elbow (degrees)",
        "Time_ms,elbow_deg",
        "t,elbow\nms,deg",
    ],
)
def test_units_in_the_header_are_used(header):
    clip = read(f"{header}\n0,90\n10,180\n")
    assert clip.joints == ("elbow",)
    assert clip.time.tolist() == [0, 0.01]
    assert clip.qpos[:, 0].tolist() == [math.pi / 2, math.pi]


@pytest.mark.parametrize("seed", range(12))
def test_any_clip_comes_back_bit_for_bit(seed):
    rng = np.random.default_rng(seed)
    frames = rng.integers(2, 30)
    time = np.cumsum(rng.uniform(0.1, 1, frames)) * 10.0 ** rng.integers(-4, 2)
    qpos = rng.normal(size=(frames, 3)) * 10.0 ** rng.integers(-12, 4, 3)
    clip = Clip(time, qpos, ("Shoulder", "elbow, left", "wrist_deg"), 'A "test", é;\n# two')
    back = read_clip(write_clip(clip, "clip.csv"))
    assert (back.joints, back.source) == (clip.joints, clip.source)
    assert np.array_equal(back.time, time) and np.array_equal(back.qpos, qpos)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("time,a\n0,1\n\n0.1,118.2\n", r"clip.csv, line 4: a is 118.2, .*degrees.*--degrees"),
        ("time,a\n0,1\n2,1\n4,1\n", r"line 3: time goes from 0 to 4, .*milliseconds.*--fps"),
        ("time,a\n0,1\n0.1,NaN\n", r"line 3: a is empty or NaN. .*flyleg import"),
        ("time,a\n0,1\n0.1,\n", "line 3: a is empty"),
        ("time,a\n0,1\n0.1,1\n#DIV/0!,1\n0.3,1\n", "line 4: time .* is '#DIV/0!'"),
        ("time,a\n0,1\n0.1,-999\n", "line 3: a is -999, which marks a missing value"),
        ("time,a\n0,1\n0.1,inf\n", "line 3: a is inf"),
        ("time,a\n0,1\n0.2,1\n0.1,1\n", r"line 4: time is 0.1, after 0.2 .*sort"),
        ("time,a\n0,1\n0.1,1\n0.2,1.O\n", r"line 4: a \(column 2\) is '1.O', which is not a"),
        ("time;a\n0;0,5\n0,1;1.234\n", r"line 3: .*'1.234', which is ambiguous"),
        ("time,a\n0,0,1,5\n0,1,1,5\n", r"line 2: the row has 4 cells.*decimal commas"),
        ("time,a,b\n0,1,1\n0.1,1,1\n0.2,1", r"line 4: the row has 2 cells.*cut short"),
        ("time,a,A\n0,1,1\n0.1,1,1\n", "columns 2 and 3 are both named"),
        ("frame,a\n0,1\n1,1\n", "line 1: a clip needs a column named time"),
        ("time,a\n0,1\n", "line 2 is the only frame"),
        ("time,a\n", "no row of column names followed by"),
        ("0,1\n0.1,1\n0.2,1\n", "no row of column names"),
        ("# flyleg clip, format 2\ntime,a\n0,1\n0.1,1\n", "format 2, .*Upgrade"),
        ("time (s),a\n0,1\n99999,1\n", "27.8 hours, and the limit is 4"),
        ("", "is empty"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00abcdefgh", "save it as CSV"),
    ],
)
def test_a_refusal_names_the_place_the_value_and_the_remedy(content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize(("name", "value"), [("trial", 3), ("batch", 2024), ("depth (mm)", 0.5)])
def test_a_further_column_is_no_angle(name, value):
    lines = WALK.splitlines()[3:]
    assert_is_walk(read("\n".join([f"{lines[0]},{name}", *(f"{x},{value}" for x in lines[1:])])))


def test_a_repeated_row_is_dropped_and_a_hole_is_named():
    lines = WALK.splitlines(keepends=True)
    assert_is_walk(read("".join(lines[:50] + lines[49:] + lines[-1:])))
    with pytest.raises(ValueError, match=r"line 84: there is a hole from 0.158 to 0.26 s"):
        read("".join(lines[:84] + lines[134:]))
    rows = np.delete(NUMBERS, np.s_[80:130], axis=0)
    with pytest.raises(ValueError, match=r"hole from 0.158 to 0.26 s"):
        Clip(rows[:, 0], rows[:, 1:]).resampled()


def test_opensims_files_are_in_seconds_and_say_their_unit():
    clip = read("swing\ninDegrees=yes\nendheader\ntime\t/jointset/j/elbow/value\n0\t0\n1\t9\n")
    assert (clip.joints, clip.time[1], clip.qpos[1, 0]) == (("elbow",), 1, math.radians(9))


def test_a_jump_in_a_clip_is_refused():
    qpos = NUMBERS[:, 1:].copy()
    qpos[100, 6] += math.pi
    with pytest.raises(ValueError, match=r"tibia_pitch jumps by 1\d\d° after 0.198 s"):
        load_clip(write_clip(Clip(NUMBERS[:, 0], qpos), "clip.csv"))


@pytest.mark.parametrize("text", ["fly,=1+1,.csv", 'a;"@x";b', "a,\t+1", "a,'=1", "=1, -2"])
def test_no_cell_of_a_clip_is_a_formula(text):
    clip = Clip([0, 0.1], [[0], [1]], ("=joint",), text)
    top = write_clip(clip, "clip.csv").read_text(encoding="utf-8").splitlines()[:3]
    for separator in ",;\t":
        found = [cell.strip() for row in csv.reader(top, delimiter=separator) for cell in row]
        assert not [cell for cell in found if cell.startswith(tuple("=+-@"))]
    assert (read_clip("clip.csv").source, read_clip("clip.csv").joints) == (text, clip.joints)


def test_a_file_past_the_size_limit_is_refused_unread():
    with Path("huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)  # sparse, so it takes no disk
    with pytest.raises(ValueError, match="the limit is 8 GiB"):
        read_clip("huge.csv")


def test_too_many_rows_are_refused_before_they_are_parsed(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FRAMES", 1000)
    with pytest.raises(ValueError, match="limit of 1,000 frames"):
        read("not a table\n" * 2000)


@pytest.mark.parametrize(
    ("cell", "decimal", "value"),
    [
        ("1,234", ",", 1.234),
        ("1.234,5", ",", 1234.5),
        ("1,234.5", ".", 1234.5),
        ("1\u202f234,5", ",", 1234.5),
        ("1,234,567", ".", 1234567),
        ("0,123", ".", 0.123),
        ("−1,5E-3", ",", -0.0015),
    ],
)
def test_numbers_as_people_write_them(cell, decimal, value):
    assert cells.number(cell, decimal) == value
