"""What the tools write and read."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from flyleg_envs.biomech import (
    Table,
    convert,
    forward_dynamics,
    inverse_dynamics,
    static_optimization,
)
from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.control import simulate
from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.clip_file import write_clip
from flyleg_envs.motion.library import load_clip
from flyleg_envs.plots.biomech import plot_conversion, plot_result
from flyleg_envs.tables.names import plain_name
from flyleg_envs.tables.series import read_series
from tests.activity.damage import damaged


def test_opensim_and_the_other_tools_open_what_is_saved(pendulum, swing, tmp_path):
    optimised = static_optimization(pendulum, swing)
    optimised.save(tmp_path)
    table = opensim.TimeSeriesTable(str(tmp_path / "so_activations.sto"))
    assert table.getColumnLabels() == ("front", "back")
    assert table.getMatrix().to_numpy() == pytest.approx(optimised["activations"].values)
    assert json.loads((tmp_path / "so_summary.json").read_text()) == optimised.summary()

    replay = forward_dynamics(pendulum, tmp_path / "so_activations.sto", swing)
    assert replay.figures["rmse_deg"]["swing"] < 3
    replay.save(tmp_path)
    for clip in (load_clip(tmp_path / "fd_angles.sto"), load_clip(tmp_path / "fd_clip.csv")):
        assert clip.qpos == pytest.approx(replay["angles"].values)


def test_saved_columns_have_the_models_own_names(released, tmp_path):
    static_optimization(released, "walk", end=0.004).save(tmp_path)
    assert read_series(tmp_path / "so_torques.sto").columns[0] == "joint_LFCoxa_yaw"
    replay = forward_dynamics("published", tmp_path / "so_activations.sto")
    assert replay.notes == ()  # every muscle was found


def _motion_file(path, clip, header, column, factor):
    rows = np.column_stack([clip.time, factor * clip.qpos])
    np.savetxt(
        path, rows, delimiter="\t", header=f"{header}\nendheader\ntime\t{column}", comments=""
    )
    return path


@pytest.mark.parametrize(
    ("header", "column", "factor"),
    [
        ("inDegrees=yes", "Swing", 180 / np.pi),
        ("inDegrees=no", "/jointset/link_joint/swing/value", 1),
    ],
)
def test_opensims_motion_files_give_the_same_torques(
    pendulum, swing, tmp_path, header, column, factor
):
    path = _motion_file(tmp_path / "swing.mot", swing, header, column, factor)
    expected = inverse_dynamics(pendulum, swing)["torques"].values
    assert inverse_dynamics(pendulum, path)["torques"].values == pytest.approx(expected)


def test_degrees_that_are_not_declared_are_refused(swing, tmp_path):
    with pytest.raises(ValueError, match="inDegrees=yes"):
        load_clip(_motion_file(tmp_path / "swing.mot", swing, "version=1", "swing", 100))


def test_fd_reads_what_infer_and_simulate_write(flyleg):
    walk = load_clip("clean-walk")
    write_clip(Clip(walk.time[:21], walk.qpos[:21]), "a.csv")
    flyleg("infer", "a.csv", "--repeats", 0, "--out", "inferred")
    (path,) = Path("inferred").rglob("activity.csv")
    replay = forward_dynamics("foreleg", path, "a.csv", end=0.01)
    first = read_series(path)["tibia_flexor excitation"][0]
    assert replay["activations"]["tibia_flexor"][0] == pytest.approx(first, abs=1e-3)
    assert max(replay.figures["rmse_deg"].values()) < 15
    simulated = simulate("calibrated", {"tibia_flexor": 0.3}, duration=0.006)
    replay = forward_dynamics("calibrated", simulated.save("simulation.csv"))
    assert replay["activations"]["tibia_flexor"][-1] == pytest.approx(0.3, abs=1e-3)


@pytest.mark.parametrize(
    ("own", "plain"),
    [
        ("joint_LFCoxa_yaw", "coxa_yaw"),
        ("LFF_sterno-tergo-trochanter_extensor_a", "sterno_tergo_trochanter_extensor_a"),
        ("m_tarsus5", "tarsus5"),
        ("BIClong", "BIClong"),
        ("2nd head", "_2nd_head"),
    ],
)
def test_plain_names(own, plain):
    assert plain_name(own) == plain
    assert plain_name(plain) == plain


def test_the_figures_show_the_values(pendulum, swing, converted, tmp_path):
    result = forward_dynamics(pendulum, Table(swing.time, ("back",), 0 * swing.qpos), swing)
    panel = plot_result(result, tmp_path / "fd.png").axes[0]
    reference, angles = (line.get_ydata() for line in panel.lines)
    assert panel.get_title() == "swing"
    assert reference == pytest.approx(np.degrees(swing.qpos[:, 0]))
    assert angles == pytest.approx(np.degrees(result["angles"]["swing"]))
    assert (tmp_path / "fd.png").read_bytes().startswith(b"\x89PNG")
    moving = plot_conversion(converted).axes[14].lines[0]
    assert moving.get_ydata() == pytest.approx(converted.mujoco.moving[:, 14])


def test_the_table_in_the_manual_converts(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "model.md").read_text(encoding="utf-8")
    (tmp_path / "small.toml").write_text(manual.split("```toml")[1].split("```")[0])
    limb = load_limb(convert(tmp_path / "small.toml").save(tmp_path / "small.xml")[0])
    assert (limb.joints, limb.muscles, limb.landmarks.names) == (("swing",), ("lifter",), ("tip",))
    assert limb.peak_force == pytest.approx([0.005 * 28_000], rel=0.05)


@pytest.fixture(scope="module")
def driven(pendulum):
    """Excitations and reserves by their argument's name, and the angles that both give."""
    time = 0.002 * np.arange(31)
    columns = {
        "excitations": {
            "front": 0.02 + 0.02 * np.sin(90 * time),
            "back": 0.02 + 0.02 * np.cos(90 * time),
        },
        "reserves": {"swing": 0.3 * np.cos(70 * time)},
    }
    tables = {
        k: Table(time, tuple(x), np.column_stack(list(x.values()))) for k, x in columns.items()
    }
    return time, columns, tables, forward_dynamics(pendulum, **tables)["angles"].values


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("argument", ["excitations", "reserves"])
def test_a_damaged_drive_gives_the_right_motion_or_a_refusal(argument, seed, pendulum, driven):
    time, columns, tables, angles = driven
    path, harmless = damaged(time, columns[argument], np.random.default_rng(seed), False)
    try:
        result = forward_dynamics(pendulum, **tables | {argument: path})
    except ValueError:
        assert not harmless
        return
    assert result.time == pytest.approx(time)
    assert result["angles"].values == pytest.approx(angles, abs=1e-5)


def test_a_data_frame_is_read_by_its_names_and_units(pendulum, driven):
    time, columns, tables, angles = driven
    frame = pd.DataFrame({"time (ms)": 1e3 * time, **columns["excitations"]}).sort_index(axis=1)
    result = forward_dynamics(pendulum, frame, reserves=tables["reserves"])
    assert result["angles"].values == pytest.approx(angles, abs=1e-5)


def test_pulses_between_the_frames_of_a_motion_are_felt(pendulum, swing):
    time = 0.0005 * np.arange(41)
    pulses = Table(time, ("back",), 0.4 * (np.arange(41) % 4 == 2)[:, None])
    silent = Table(time, ("back",), 0 * pulses.values)
    pulsed, idle = (forward_dynamics(pendulum, x, swing)["angles"].values for x in (pulses, silent))
    assert pulsed[-1] - idle[-1] > 0.1


def test_a_result_that_failed_is_not_passed_on(pendulum, swing):
    replay = forward_dynamics(pendulum, static_optimization(pendulum, swing, end=0.02))
    spoilt = dataclasses.replace(replay, failed_frames=(0, 1))
    assert np.array_equal(spoilt.clip.time, replay.time[2:])
    with pytest.raises(ValueError, match="fd failed in 2 frames, first at 0 s"):
        forward_dynamics(pendulum, spoilt)


def test_shading_a_failed_frame_leaves_the_scale_alone(pendulum, swing):
    result = inverse_dynamics(pendulum, Clip(swing.time, 0.01 * swing.qpos, swing.joints))
    plain, shaded = (
        plot_result(dataclasses.replace(result, failed_frames=x)).axes[0] for x in ((), (3,))
    )
    assert shaded.get_ylim() == plain.get_ylim() and len(shaded.collections) == 1
