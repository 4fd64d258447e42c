"""Tables of spikes, stance, bouts and curves lose no row or column, and guess at no blank."""

from pathlib import Path

import numpy as np
import pytest

from flyleg_envs.activity.bout_table import read_bout_table
from flyleg_envs.activity.bouts import Source
from flyleg_envs.tables.spikes import read_spikes
from flyleg_envs.tables.stance import read_stance
from flyleg_envs.tables.text_table import open_table
from flyleg_envs.training.sweeps.curves import read_curves
from tests.motion.savings import SAVINGS

BOUT = 0.002 * np.arange(200)


def saved(text):
    Path("t.csv").write_text(text, encoding="utf-8")
    return Path("t.csv")


def spikes(text):
    return {name: x.tolist() for name, x in read_spikes(saved(text)).of(("a", "b")).items()}


def bouts(text):
    return read_bout_table(saved(text), Source(""))


def changes(stands):
    return BOUT[1:][np.diff(stands)].round(3).tolist()


@pytest.mark.parametrize("seed", range(30))
def test_every_row_of_names_counts_or_the_table_is_refused(seed):
    rng = np.random.default_rng(seed)
    kinds = ["f", "#A", "#", "#N", '"q', "# ", '5" ', '"a, ']
    names = [f"{x}{i}" for i, x in enumerate(rng.choice(kinds, 4, p=[0.2] * 4 + [0.05] * 4))]
    column, rows = rng.integers(3), [["walk", "7"] for _ in names]
    for row, name in zip([header := ["recording", "n"], *rows], ["fly", *names], strict=True):
        row.insert(column, name)
    try:
        table = open_table(saved("\n".join(map(",".join, [header, *rows]))), ("recording",))
        assert table.labels(column) == names
    except ValueError as error:
        assert any(name.startswith(('"', "# ")) for name in names) and "t.csv, line" in str(error)


def test_a_quoted_cell_may_go_on_and_a_comment_is_no_row():
    text = 'recording,note\nwalk,"first\nsecond"\n# a remark\n#another\ngroom,\n'
    assert bouts(text) == [Source("walk"), Source("groom")]


def test_joined_tables_keep_the_rows_above_the_second_header():
    text = "recording,load\nwalk,0.1\nrecording,load\ngroom,0.2\ngroom,0.3\n"
    assert [x.load for x in bouts(text)] == [0.1, 0.2, 0.3]


@pytest.mark.parametrize("saving", sorted(SAVINGS.keys() - {"upper case"}))
def test_a_table_of_text_reads_however_it_was_saved(saving):
    text = "recording,Animal ID,condition,Side\nwalk,f1,wt,right\ngroom,f2,ko,left\n"
    Path("t.csv").write_bytes(SAVINGS[saving](text))
    assert read_bout_table("t.csv", Source("")) == [
        Source("walk", "f1", "wt", options={"leg": "right"}),
        Source("groom", "f2", "ko", options={"leg": "left"}),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("recording,start\nwalk,20", "'start', which would have no effect"),
        ('recording,fps\nwalk,"2,000"', "ambiguous"),
        ("recording;fps\nwalk;2.000", "ambiguous"),
        ("recording,fly,group\nwalk,1,a\nwalk,2", "line 3: the row has 2 cells"),
        ("fly,recording\n1,walk\n# 2,walk", "line 3 may be a comment"),
        ('recording,fly\nwalk,"a\nwalk,b\nwalk,c"', "line 2 has an unclosed quote"),
    ],
)
def test_a_doubtful_table_of_bouts_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        bouts(text)


@pytest.mark.parametrize(
    "text",
    [
        "neuron,time\na,0.5\na,1.25\nb,3",
        "neuron,time (ms),trial,amplitude\na,500,4,0.1\na,1250,4,0.3\nb,3000,4,0.2",
        "t,unit,fired\n0.5,a,True\n0.5,b,False\n1.25,a,True\n3,a,False\n3,b,True",
        "time,a,b,fly\n0.5,1,,f1\n1.25,1,0,f1\n3,0,1,f1",
    ],
)
def test_spikes(text):
    assert spikes(text) == {"a": [0.5, 1.25], "b": [3]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("neuron,time,sweep\na,0.1,1\na,0.11,2", "sweep 1, 2"),
        ("neuron,time,stimulus\na,0.1,on\nb,0.11,off", "stimulus on, off"),
        ("time,a,trial\n0.1,1,x\n0.2,1,y", "trial x, y"),
        ("neuron,time\na,12.5", "milliseconds"),
        ("time,a,b\n5.0,1,0\n5.1,0,1\n5.2,0,0\n9.3,1,0", "milliseconds"),
        ("neuron,time,count\na,0.1,1\na,0.2,3", "line 3: count is '3'"),
        ("neuron,time\na,0.1\na,0.1", "twice"),
        ("time,a,b\n0.1,1,\n0.2,,x", "b is 'x'"),
    ],
)
def test_doubtful_spikes_are_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        spikes(text)


@pytest.mark.parametrize(
    "text",
    [
        "time,stance\n0,TRUE\n0.1,FALSE\n0.25,TRUE",
        "time,stance\n0,stance\n0.1,swing\n0.25,stance\n2,swing\n4.5,stance\n7,swing",
        "stance;time (ms);x\n1;0;7\n0;100;8\n1;250;9\n1;400;9",
    ],
)
def test_stance(text):
    stands = read_stance(saved(text), BOUT)
    assert stands[0] and changes(stands) == [0.1, 0.25]


def test_stance_is_on_the_one_clock_that_fits():
    def table(time):
        return saved("time,stance\n" + "".join(f"{x:.3f},{x % 1 > 0.4999:d}\n" for x in time))

    assert changes(read_stance(table(0.3 + BOUT), 0.3 + BOUT, origin=0.3)) == [0.2]
    assert changes(read_stance(table(0.2 + BOUT), 60.2 + BOUT, origin=60)) == [0.3]
    with pytest.raises(ValueError, match="Which clock"):
        read_stance(table(np.arange(0, 1, 0.01)), 0.3 + BOUT, origin=0.3)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0,\n0.1,1\n0.2,\n0.5,1", "line 2: stance is empty"),
        ("0,0\n#REF!,true\n0.5,false", "line 3: time"),
        ("0,0\n0.01,1\n0.02,1", "Cover the whole bout"),
        ("0,0\n62.5,1\n130,0", "milliseconds"),
        ("0,0\n3,1\n6,0", "frame numbers"),
        ("\n".join(f"{x / 100},1" for x in range(50) if x % 25 < 15), "rows are missing"),
        ("\n".join(f"{x / 100},1" for x in range(50) if x % 10 < 9), "lists only stance"),
        ("0,1\n0.1,1\n0.21,1\n0.3,1\n0.41,1", "lists only stance"),
    ],
)
def test_a_doubtful_stance_is_refused(rows, cause):
    with pytest.raises(ValueError, match=cause):
        read_stance(saved(f"time,stance\n{rows}"), BOUT)


def test_stance_is_of_one_leg_and_has_no_durations():
    with pytest.raises(ValueError, match="more than one leg"):
        read_stance(saved("time,leg,stance\n0,LF,1\n0.01,RF,0\n0.1,LF,0\n0.5,RF,1"), BOUT)
    with pytest.raises(ValueError, match="lists only stance"):
        read_stance(saved("time,duration,stance\n0,0.1,1\n0.5,0.1,1"), BOUT)
    assert read_stance(saved("time,leg,stance\n0,LF,1\n0.5,LF,1"), BOUT).all()


def curves(variant, labels, score="{step}"):
    rows = [
        f"{variant},{seed},{step},{score.format(step=step) if seed else step},{label}"
        for seed, label in enumerate(labels)
        for step in (0, 9)
    ]
    return read_curves(saved("\n".join(["variant,seed,steps,score,algorithm", *rows])))


def test_no_run_of_a_table_of_curves_is_lost_or_pooled():
    assert [row["variant"] for row in curves("#mine", "aaaa")] == ["#mine"] * 8
    with pytest.raises(ValueError, match="algorithm 'a' and 'b'"):
        curves("mine", "aabb")
    with pytest.raises(ValueError, match="no scores for the run curves/mine/1"):
        curves("mine", "aa", score="NaN")
