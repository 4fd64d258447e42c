from pathlib import Path

import numpy as np
import pytest

from flyleg_envs.tables.checks import sentinels
from flyleg_envs.tables.names import match_columns
from flyleg_envs.tables.series import ACTIVATION, EXCITATION, Series, read_series
from flyleg_envs.tables.text import read_text

MUSCLES = ("tibia_flexor", "sternal_adductor")


def read(text, **options):
    Path("table.csv").write_text(text, encoding="utf-8")
    return read_series("table.csv", **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_short_texts_with_a_lone_sign_are_decoded(encoding):
    rng = np.random.default_rng(0)
    for sign in "µ°é–±Ö€":
        for rows in (1, 2, 3, 400):
            numbers = "".join(f"{i},{rng.normal():.{rows % 7}f}\n" for i in range(rows))
            for text in (f"t,a ({sign})\n{numbers}", f"t,{sign}s\n{numbers}", f"{numbers}# {sign}"):
                Path("text").write_bytes(text.encode(encoding))
                assert read_text(Path("text")) == text


@pytest.mark.parametrize(
    "column",
    [
        "Tibia Flexor",
        "LFTibia_flex_93434",
        "tibia_flexor activation",
        "tibia_flexor.excitation",
        "/forceset/tibia_flexor",
        "/forceset/LFTibia_flex_93434/activation",
    ],
)
def test_a_muscle_is_found_under_any_tools_name(column):
    found = match_columns(["LFC_sternal_adductor", column], MUSCLES, "here", *EXCITATION)
    assert list(found.items()) == [("tibia_flexor", 1), ("sternal_adductor", 0)]


def test_parts_that_differ_only_in_case_keep_their_own_columns():
    assert match_columns(["A", "a"], ["a", "A"], "here") == {"a": 1, "A": 0}
    with pytest.raises(ValueError, match="both named"):
        match_columns(["A", "a"], ["a"], "here")


def test_the_preferred_quantity_is_taken_and_the_others_passed_over():
    header = "time,elbow (rad),tibia_flexor activation,tibia_flexor excitation"
    series = read(f"{header}\n0,9,0.1,0.5\n0.1,9,0.2,0.6\n")
    for quantities, levels in (EXCITATION, [0.5, 0.6]), (ACTIVATION, [0.1, 0.2]):
        chosen = series.of(MUSCLES, "muscle", "here", *quantities)
        assert chosen.spread(MUSCLES, 0).tolist() == [[level, 0] for level in levels]
    assert series.parts(*ACTIVATION) == ("tibia_flexor",)


@pytest.mark.parametrize("ending", ["", " activation"])
def test_a_misspelled_muscle_is_refused(ending):
    series = read(f"time,tibia_flexor{ending},tibia_flxor{ending}\n0,0,0\n0.1,1,1\n")
    with pytest.raises(ValueError, match=f"'tibia_flxor{ending}', which is no muscle"):
        series.of(MUSCLES, "muscle", "here", *EXCITATION)


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_table_gives_its_own_values_and_fills_no_blank(seed):
    rng = np.random.default_rng(seed)
    time, values = np.arange(30) / 50, rng.random((30, 2)) * rng.choice([1, 3000])
    rows = [list(map(repr, row)) for row in np.column_stack((time, values)).tolist()]
    for row, column in rng.integers((30, 2), size=(rng.integers(4), 2)):
        rows[row][column + 1] = rng.choice(["", "NaN", "#N/A", "-999", "-9999", "inf", "1e38"])
        values[row, column] = np.nan
    texts = [f"note {i}" for i in range(rng.integers(5))]
    rows = [[*row, *rng.choice(["", "on", "rest"], len(texts))] for row in rows]
    for row in rng.integers(30, size=rng.integers(3)):
        rows.insert(row, rows[row])
    text = "\n".join(map(",".join, [["time", "a", "b", *texts], *rows]))

    series = read(text)
    assert np.array_equal(series.time, time) and series.columns == ("a", "b")
    assert np.array_equal(series.values, values, equal_nan=True)
    assert len(series.notes) == bool(texts)
    if np.isnan(values).any():
        with pytest.raises(ValueError, match="is empty or marked as missing"):
            series.of(("a", "b"), "muscle", "here")


def test_a_typing_error_does_not_make_a_column_text():
    with pytest.raises(ValueError, match=r"line 4: a \(column 2\) is '0.3x'"):
        read("time,a\n0,0.1\n0.1,0.2\n0.2,0.3x\n")


def test_rows_that_are_left_out_are_not_guessed_but_key_frames_are_read():
    rows = "".join(f"{i / 1000},1\n" for i in (*range(10), *range(15, 25)))
    with pytest.raises(ValueError, match=r"lacks rows from 0.009 to 0.015 s"):
        read(f"time,a\n{rows}").of(["a"], "muscle", "here")
    keys = "".join(f"{x + 0.1 * i:g},{x > 0:d}\n" for i in range(5) for x in (0, 0.001, 0.03))
    assert len(read(f"time,a\n{keys}").of(["a"], "muscle", "here").time) == 15


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("tibia_flexor", "two or more rows"),
        ("tibia_flexor,sternal_adductor\n0,0,on\n0.1,1,off", "text for sternal_adductor"),
        ("tibia_flexor activation,sternal_aductor\n0,0,0\n0.1,1,1", "which is no muscle"),
    ],
)
def test_no_muscles_column_is_passed_over(columns, cause):
    with pytest.raises(ValueError, match=cause):
        read(f"time,{columns}").of(MUSCLES, "muscle", "here", *EXCITATION)


@pytest.mark.parametrize("seed", range(10))
def test_the_mean_over_each_step_is_that_of_a_fine_sampling(seed):
    rng = np.random.default_rng(seed)
    time = np.sort(rng.uniform(0.003, 0.035, rng.choice([3, 20, 200])))
    levels, fine = rng.random(len(time)), (np.arange(400_000) + 0.5) * 1e-7
    means = Series(time, ("a",), levels[:, None]).per_step(0.002 * np.arange(20), 0.002)
    expected = np.interp(fine, time, levels, left=0, right=0).reshape(20, -1).mean(axis=1)
    np.testing.assert_allclose(means[:, 0], expected, atol=1e-4)


def test_999_among_its_like_is_a_measurement():
    assert not sentinels(np.arange(900.0, 1000)[:, None]).any()


def test_times_that_may_be_in_ms_need_their_unit():
    rows = "".join(f"{k / 10},0.5\n" for k in range(200))
    with pytest.raises(ValueError, match=r"from 0 to 19.9.*time \(ms\)"):
        read(f"time,a\n{rows}")
    assert read(f"time (s),a\n{rows}").time[-1] == read(f"time,a\n{rows}", lasts=9).time[-1] == 19.9
    assert read(f"time (ms),a\n{rows}").time[-1] == pytest.approx(0.0199)
