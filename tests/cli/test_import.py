import json
from pathlib import Path

import numpy as np
import pytest

from flyleg_envs.cli import main
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.clip_file import write_clip
from flyleg_envs.motion.library import load_clip
from flyleg_envs.motion.skeletons import PAPER_JOINTS
from tests.motion import labs

WALK = load_clip("walk")


def run(capsys, arguments):
    status = main(["import", *arguments.split()])
    return status, *capsys.readouterr()


def test_json_is_all_that_is_printed_and_the_files_are_written(capsys):
    labs.spotlight(labs.walking_fly())
    status, out, _ = run(capsys, "pose.npz --out new/clip.csv --figure fit.svg --json")
    report = json.loads(out)
    assert (status, report["frames"], report["fps"]) == (0, [0, 225], 500)
    assert labs.miss_um(load_clip(report["clip"]), WALK) < 2
    assert "<svg" in Path(report["figure"]).read_text(encoding="utf-8")


def test_each_keypoint_option_reaches_the_importer(capsys):
    table = labs.anipose_table(labs.moved(labs.walking_fly(), np.diag([-1, -1, 1])), ["RF"])
    table.loc[20:59, "R1C_score"] = 0.1
    labs.save_table(table.rename(columns=lambda name: name.replace("R1C", "[b]knee")))
    status, out, _ = run(
        capsys,
        "pose.csv --out clip.csv --fps 500 --leg right --frames 10:110 --map femur_tibia=[b]knee "
        "--axes back,right,up --lowpass 200 --max-gap 0.1 --min-score 0.5",
    )
    rows = {line[:17].strip(): line[19:] for line in out.splitlines()}
    assert status == 0
    assert rows["right foreleg"] == "R1A, R1B, [b]knee, R1D, R1E"
    assert (rows["frames filled"], rows["low-pass filter"]) == ("40", "200 Hz")
    assert rows["wrote"] == "clip.csv: 100 frames, 0.198 s"
    last = Clip(WALK.time[:30], load_clip("clip.csv").qpos[70:])
    assert labs.miss_um(last, Clip(WALK.time[:30], WALK.qpos[::-1][80:110])) < 5


def test_each_bout_gets_a_clip_which_a_second_run_replaces(capsys):
    table = labs.anipose_table(labs.walking_fly(), ("LF", "RF", "LH", "RH"))
    labs.save_table(table.drop(table.index[80:130]))
    assert "split the recording" in run(capsys, "pose.csv --out clip.csv --fps 500")[2]
    report = json.loads(run(capsys, "pose.csv --out clip.csv --fps 500 --json")[1])
    assert [bout["clip"] for bout in report["bouts"]] == ["clip-0-80.csv", "clip-80-175.csv"]
    assert labs.miss_um(load_clip("clip-80-175.csv"), Clip(WALK.time[130:], WALK.qpos[130:])) < 2


def test_a_clip_or_figure_that_the_user_made_or_edited_is_kept(capsys):
    labs.spotlight(labs.fly(WALK.qpos[:12]))
    write_clip(WALK, "own.csv")
    Path("own.svg").write_text("<svg/>")
    assert run(capsys, "pose.npz --out edited.csv")[0] == 0
    Path("edited.csv").write_text(Path("edited.csv").read_text().replace("0.002,", "0.0021,"))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for outputs in "own.csv", "edited.csv", "new.csv --figure own.svg":
        assert "may be your own work" in run(capsys, f"pose.npz --out {outputs}")[2]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(("flag", "factor"), [("--degrees", np.pi / 180), ("--radians", 1)])
def test_the_unit_of_angles_can_be_given(capsys, flag, factor):
    header = ",".join(("time", *PAPER_JOINTS))
    np.savetxt("angles.csv", np.column_stack((WALK.time, WALK.qpos)), delimiter=",", header=header)
    assert flag[2:] in run(capsys, f"angles.csv --out clip.csv {flag}")[1]
    np.testing.assert_allclose(load_clip("clip.csv").qpos, WALK.qpos * factor)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pose.csv --out clip.csv --json", "Pass --fps"),
        ("pose.csv --out ./pose.csv --fps 500", "which is an input"),
        ("pose.csv --out clip.trc --fps 500", "End its name in .csv"),
        ("pose.csv --out clip.csv --fps 500 --figure fit.doc", "End its name in .png"),
        ("pose.csv --out other.csv --fps 500", "exists and is no clip"),
    ],
)
def test_a_refusal_is_one_line_and_changes_no_file(capsys, arguments, message):
    labs.anipose(labs.fly(WALK.qpos[:5]))
    Path("other.csv").write_bytes(Path("pose.csv").read_bytes())
    Path("clip.csv").write_text("an earlier clip")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, out, err = run(capsys, arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(("option", "form"), [("--frames 5", "460:660"), ("--map a", "NAME=VALUE")])
def test_a_malformed_option_shows_its_form(capsys, option, form):
    with pytest.raises(SystemExit):
        run(capsys, f"pose.csv --out clip.csv {option}")
    assert form in capsys.readouterr().err
