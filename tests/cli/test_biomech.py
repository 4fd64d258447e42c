import json
from pathlib import Path

import pytest

from flyleg_envs.cli import main
from flyleg_envs.model.anatomy import load_anatomy
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import to_mjcf


@pytest.fixture
def flyleg(capfd):
    """Run a tool with --json. All that reaches the file descriptor must be that JSON."""

    def run(command):
        assert main(["biomech", *command.split(), "--json"]) == 0
        return json.loads(capfd.readouterr().out)

    return run


def _written():
    return sorted(path.name for path in Path.cwd().iterdir())


def test_from_a_table_and_a_recording_to_a_mujoco_model(flyleg):
    flyleg("build published --out leg.osim")
    flyleg("markers leg.osim groom --out groom.trc")
    assert flyleg("scale leg.osim groom.trc --out scaled.osim")["factors"][
        "tibia"
    ] == pytest.approx(1)
    assert flyleg("ik scaled.osim groom.trc --end 0.014 --out fit")["largest_error_um"] < 0.2
    assert flyleg("id scaled.osim fit/ik_angles.sto --lock coxa_roll")["locked_joints"] == [
        "coxa_roll"
    ]
    assert flyleg("so scaled.osim fit/ik_clip.csv --out fit")["failed_frames"] == []
    replay = flyleg(
        "fd scaled.osim fit/so_activations.sto --motion fit/ik_clip.csv "
        "--reserves fit/so_reserves.sto"
    )
    assert max(replay["rmse_deg"].values()) < 0.5
    report = flyleg(
        "convert scaled.osim --out leg.xml --table leg.toml --damping 0.03 "
        "--stiffness tibia_pitch=1,coxa_yaw=0"
    )
    assert report["moving_force_error_percent"] < 5
    assert load_limb("leg.xml").model.dof_damping == pytest.approx([0.03] * 7)
    assert load_limb("leg.xml").model.jnt_stiffness == pytest.approx([0, *[0.4] * 5, 1])
    assert to_mjcf(load_anatomy("leg.toml")) == Path("leg.xml").read_text(encoding="utf-8")
    assert _written() == [
        ".flyleg-written",
        "fit",
        "groom.trc",
        *("leg.osim", "leg.report.json", "leg.report.png", "leg.toml", "leg.xml"),
        "scaled.osim",
    ]


@pytest.mark.parametrize(
    "tool",
    ["so --solver opensim", "cmc --look-ahead 0.002", "moco --max-iterations 200", "analyze"],
)
def test_a_tool_states_how_far_to_trust_it_and_writes_nothing_unasked(flyleg, tool):
    figures = flyleg(f"{tool} published groom --end 0.004 --reserve 0.02")
    assert (figures["frames"], figures["failed_frames"], figures["locked_joints"]) == (3, [], [])
    assert 0 < figures["reserve_torques"]["percent_of_needed"] < 100
    assert max(figures.get("rmse_deg", {"untracked": 0}).values()) < 1
    assert _written() == []


def test_the_plain_report_names_the_same_things(capfd):
    assert main(["biomech", "id", "published", "walk", "--lock", "tibia_pitch"]) == 0
    rows = [line.split() for line in capfd.readouterr().out.splitlines()]
    assert rows[2:5] == [
        ["failed_frames", "none"],
        ["locked_joints", "tibia_pitch"],
        ["reserve_torques", "none"],
    ]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("convert absent.osim --out a.xml", "Unknown OpenSim model 'absent.osim'"),
        ("id published walk --out notes.txt/results", "notes.txt is a file"),
        ("so published walk --start 5", "from 0 to 0.448 s"),
    ],
)
def test_a_refusal_is_one_line(capfd, command, message):
    Path("notes.txt").write_text("mine")
    assert main(["biomech", *command.split()]) == 1
    out, error = capfd.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error
    assert _written() == ["notes.txt"]


def test_the_removed_fit_names_its_replacement(capfd):
    with pytest.raises(SystemExit):
        main(["biomech", "physiological", "--out", "fit"])
    assert "`flyleg fit`" in capfd.readouterr().err
