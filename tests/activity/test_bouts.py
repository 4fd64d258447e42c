"""`flyleg infer` on many bouts: their table, their folders, sharing and resuming."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from flyleg_envs import load_clip
from flyleg_envs.activity import Estimate, average_cycles, estimate_bouts
from flyleg_envs.activity.bout_table import read_bout_table
from flyleg_envs.activity.bouts import Source
from flyleg_envs.activity.fitting.pieces import Piece
from flyleg_envs.biomech import Activity
from tests.activity.truth import LIMB, save_keypoints
from tests.slurm import needs_slurm

QUICK = ["--fps", 500, "--axes", "forward,left,up", "--repeats", 1]
ONCE = {"fps": 500, "axes": "forward,left,up", "repeats": 0, "workers": 1}


@pytest.fixture
def fly():
    return save_keypoints("fly.npz", load_clip("clean-tethered-2700-left", LIMB).qpos, sides="LR")


def results(folder):
    return {
        x.parent.name: Estimate.open(x.parent) for x in sorted(Path(folder).glob("*/report.json"))
    }


def test_one_bout_writes_a_table_a_figure_a_report_and_rates(flyleg, fly):
    words = ["infer", fly, *QUICK, "--frames", "0:50"]
    report = json.loads(flyleg(*words, "--rates", "--format", "svg", "--json"))
    folder = Path("fly-collocation")
    assert {x.name for x in folder.glob("[!.]*")} == {
        *("activity.csv", "activity.svg", "report.json", "repeats.npz"),
        *("rates.csv", "rates_low.csv", "rates_high.csv"),
    }
    title = "fly.npz, frames 0:50, left foreleg, model foreleg"
    assert title in Path(report["figure"]).read_text(encoding="utf-8")
    table, saved = Activity.of_file(report["table"]), Estimate.open(folder)
    assert table.muscles == saved.muscles and table.values == pytest.approx(saved.band.median)
    flyleg(*words, "--load", 0)
    assert saved.load.any() and not Estimate.open(folder).load.any()
    assert not (folder / "rates.csv").exists()


def test_both_legs_of_a_symmetric_fly_agree_whichever_process_fits_them(flyleg, fly):
    flyleg("infer", fly, *QUICK, "--frames", "0:50", "--leg", "both", "--workers", 2, "--out", "o")
    left, right = results("o").values()
    assert (left.report["leg"], right.report["leg"]) == ("left", "right")
    assert left.activations == pytest.approx(right.activations, abs=1e-3)


def test_a_gap_splits_a_recording_and_the_importers_warning_is_passed_on(flyleg, fly):
    tracks = dict(np.load(fly))
    tracks["L1D"][60:190] = np.nan
    np.savez(fly, **tracks)
    report = json.loads(flyleg("infer", fly, *QUICK, "--workers", 1, "--json"))
    assert [x["frames"] for x in report["bouts"]] == [[0, 60], [190, 250]]
    assert "split the recording" in report["warnings"][0]


def test_it_resumes_and_does_only_what_is_missing(fly, monkeypatch):
    solve, solved = Piece.solve, []

    def counted(piece, *arguments):
        if len(solved) == 1:
            solved.append("stopped")
            raise KeyboardInterrupt
        solved.append(piece.key)
        solve(piece, *arguments)

    def run(*rows):
        Path("b.csv").write_text("\n".join(["recording,frames,group", *rows]), encoding="utf-8")
        return estimate_bouts([], "o", bouts="b.csv", **ONCE)

    monkeypatch.setattr(Piece, "solve", counted)
    rows = ["fly.npz,0:40,a", "fly.npz,40:80,a"]
    with pytest.raises(KeyboardInterrupt, match="same command again"):
        run(*rows)
    assert len(run(*rows)) == 2 and len(solved) == 3 and not Path("o/unfinished").exists()
    run("fly.npz,0:40,b", rows[1], "fly.npz,80:120,a")
    assert len(solved) == 4
    assert [x.report["group"] for x in results("o").values()] == ["b", "a", "a"]
    with pytest.raises(ValueError, match="given twice"):
        run(rows[0], rows[0])


def test_a_study_can_grow_from_one_bout_and_be_moved_with_no_work_lost(fly, monkeypatch):
    Path("lab").mkdir()
    shutil.move(fly, "lab")
    monkeypatch.chdir("lab")
    assert list(estimate_bouts([fly], "o", frames=(0, 30), **ONCE)) == [Path("o")]
    solve, solved = Piece.solve, []
    monkeypatch.setattr(Piece, "solve", lambda *arguments: solved.append(solve(*arguments)))
    folders = list(estimate_bouts([fly], "o", frames=(0, 30), leg="both", **ONCE))
    assert len(solved) == 1 and sorted(Path("o").iterdir()) == folders
    monkeypatch.chdir("..")
    Path("lab").rename("new")
    moved = estimate_bouts(["new/fly.npz"], "new/o", frames=(0, 30), leg="both", **ONCE)
    assert len(solved) == 1 and list(moved) == ["new" / x for x in folders]
    assert {x.report["recording"] for x in results("new/o").values()} == {"new/fly.npz"}
    with pytest.warns(UserWarning, match=r"also holds fly-left-0-30-.*would count"):
        estimate_bouts(["new/fly.npz"], "new/o", frames=(0, 32), **ONCE)


def test_flies_whose_files_have_one_name_stay_apart(monkeypatch):
    top = Path.cwd()
    for side in "left", "right":
        (top / side).mkdir()
        monkeypatch.chdir(top / side)
        path = save_keypoints("pose.npz", load_clip(f"clean-tethered-2700-{side}", LIMB).qpos)
        estimate_bouts([path], "result", **ONCE)
    assert len(average_cycles(top).groups["all"].flies) == 2


def test_one_table_of_stance_is_not_taken_for_several_recordings():
    Path("s.csv").write_text("time,stance\n0,0\n0.1,1\n", encoding="utf-8")
    with pytest.raises(ValueError, match="stance table of several recordings"):
        estimate_bouts(["walk", "groom"], "o", stance="s.csv")


def test_the_users_own_files_stay_beside_a_result(fly):
    Path("rates.csv").write_text("measured", encoding="utf-8")
    estimate_bouts([fly], ".", frames=(0, 30), **ONCE)
    assert Path("rates.csv").read_text(encoding="utf-8") == "measured"


def test_a_fly_may_be_named_by_a_number_sign_and_na_is_an_empty_cell():
    text = "fly,recording,group,load\n#3,walk,na,NA\n# a remark\nNA,groom,none,NaN\n"
    Path("b.csv").write_text(text, encoding="utf-8")
    sources = read_bout_table("b.csv", Source(""))
    assert sources == [Source("walk", "#3", "na"), Source("groom", None, "none")]


@pytest.mark.parametrize("cluster", ["local", pytest.param("slurm", marks=needs_slurm)])
def test_jobs_give_what_one_process_gives(flyleg, fly, cluster):
    words = ["infer", fly, *QUICK, "--frames", "0:30", "--leg", "both", "--workers", 1]
    estimate_bouts([fly], "here", frames=(0, 30), leg="both", **ONCE | {"repeats": 1})
    flyleg(*words, "--out", "there", "--slurm", f"cluster={cluster}", "timeout_min=5", "jobs=2")
    here, there = results("here"), results("there")
    assert len(there) == 2 and not Path("there/unfinished").exists()
    for name, estimate in here.items():
        assert there[name].activations == pytest.approx(estimate.activations, abs=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        "recording,fly,leg,frames,load\na.csv,7,both,10:20,0.25\n",
        "My bouts;;\r\n\r\n Recording ;Fly;Leg;Frames;Load;\r\na.csv;7;Both;10-20;0,25;\r\n;;",
        '\ufeff# a note\nload\tframes\tleg\tfly\t"recording"\n.25\t10–20\tboth\t7\t"a.csv"',
    ],
)
def test_a_table_of_bouts_reads_however_it_was_saved(text):
    Path("lab").mkdir()
    Path("lab/b.csv").write_text(text, encoding="utf-8", newline="")
    sources = read_bout_table("lab/b.csv", Source("", group="g", options={"fps": 100}))
    options = {"fps": 100, "leg": "both", "frames": (10, 20)}
    assert sources == [Source(Path("lab/a.csv"), "7", "g", 0.25, options=options)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file\na.csv", "no column named recording"),
        ("recording,fly\n,1", "line 2: It names no recording"),
        ("recording,load\nwalk,\nwalk,heavy", "line 3: load .*is 'heavy'"),
        ("recording,frames\na.csv,12", "START:END"),
        ("recording,axes\na.csv,forward,left,up", "the row has 4 cells"),
    ],
)
def test_a_bad_table_of_bouts_is_refused(text, cause):
    Path("b.csv").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=cause):
        read_bout_table("b.csv", Source(""))
