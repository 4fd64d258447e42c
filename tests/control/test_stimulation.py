import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from flyleg_envs.biomech import build, convert
from flyleg_envs.biomech.conversion.muscle_fit import length_curve, passive_curve, velocity_curve
from flyleg_envs.control import Probe, Pulse, simulate
from flyleg_envs.files import write_columns
from flyleg_envs.motion.library import load_clip
from tests.motion.savings import SAVINGS


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arm")
    conversion = convert(build("arm", folder / "arm.osim"))
    assert conversion.report["moving_force_error_percent"] < 5
    return conversion.save(folder / "arm.xml")[0], conversion.anatomy


def arm_equations(anatomy, excitations):
    """The textbook two-link arm. A point (x, z) is the complex number x + iz."""
    upper, fore, hand = (1800.0, 130.0, 1.5e7), (1400.0, 160.0, 1.6e7), (300.0, 350.0, 2e5)
    inertia_2 = sum(own + mass * at**2 for mass, at, own in (fore, hand))
    inertia_1 = upper[2] + upper[0] * upper[1] ** 2 + (fore[0] + hand[0]) * 300**2
    coupling = 300 * (fore[0] * fore[1] + hand[0] * hand[1])

    def lengths(q):
        frames = {
            "trunk": (0, 1),
            "upper_arm": (0, np.exp(1j * q[0])),
            "forearm": (-300j * np.exp(1j * q[0]), np.exp(1j * q.sum())),
        }
        ends = [
            [
                frames[p.segment][0] + frames[p.segment][1] * complex(*p.position[::2])
                for p in x.path
            ]
            for x in anatomy.muscles
        ]
        return np.abs(np.diff(ends))[:, 0]

    def rates(_, state):
        q, v, act = np.split(state, [2, 4])
        arms = np.column_stack([(lengths(q + d) - lengths(q - d)) / 2e-6 for d in 1e-6 * np.eye(2)])
        tensions = []
        for muscle, length, speed, level in zip(
            anatomy.muscles, lengths(q), arms @ v, act, strict=True
        ):
            p = muscle.mujoco
            optimal = np.ptp(p.lengthrange) / np.ptp(p.range)
            fiber = p.range[0] + (length - p.lengthrange[0]) / optimal
            active = length_curve(fiber, p.lmin, p.lmax) * velocity_curve(
                speed / optimal / p.vmax, p.fvmax
            )
            tensions.append(p.force * (level * active + passive_curve(fiber, p.lmax, p.fpmax)))
        c, s = coupling * np.cos(q[1]), coupling * np.sin(q[1])
        mass = [[inertia_1 + inertia_2 + 2 * c, inertia_2 + c], [inertia_2 + c, inertia_2]]
        coriolis = s * np.array([-v[1] * (2 * v[0] + v[1]), v[0] ** 2])
        torque = -arms.T @ tensions - 2e8 * v - coriolis
        rising = (excitations - act) / (0.01 * (0.5 + 1.5 * act))
        return np.concatenate([v, np.linalg.solve(mass, torque), rising])

    return rates


def test_the_arm_agrees_with_its_equations_and_its_elbow_flexor_moves_the_shoulder(arm):
    path, anatomy = arm
    simulation = simulate(path, {"elbow_flexor": 0.2}, duration=0.3, settle=0)
    rates, start = arm_equations(anatomy, 0.2 * np.eye(6)[2]), [0.2, 0.6, *np.zeros(8)]
    expected = solve_ivp(rates, (0, 0.3), start, t_eval=simulation.time.clip(max=0.3), rtol=1e-8)
    np.testing.assert_allclose(simulation.qpos, expected.y[:2].T, atol=2e-3)
    shoulder, elbow = np.degrees(simulation.qpos[-1] - simulation.qpos[0])
    assert elbow > 30 and shoulder < -10


def test_the_command_writes_a_named_table_a_figure_and_a_video(flyleg, arm):
    drives = ["--constant", "elbow_flexor=0.2", "--pulse", "shoulder_flexor=1,0.004,0.002,0.006"]
    said = flyleg(
        "simulate", "--model", arm[0], *drives, "--duration", 0.02, "--out", "o", "--json"
    )
    files = json.loads(said)
    assert Path(files["figure"]).stat().st_size and Path(files["video"]).stat().st_size
    with Path(files["table"]).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {"elbow (rad)", "elbow_flexor tension (µN)", "hand z (mm)"} < set(rows[0])
    pulses = [float(row["shoulder_flexor excitation"]) for row in rows]
    assert pulses == [0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0]


def test_a_settled_leg_moves_only_when_it_is_excited():
    still = simulate(duration=0.05).summary()["largest_change_deg"]
    assert max(map(abs, still.values())) < 0.05
    for muscle, sign in ("tibia_flexor", 1), ("tibia_extensor", -1):
        moved = simulate(excite={muscle: Pulse(0.5, 0.01, 0.02)}, duration=0.05)
        assert sign * moved.summary()["largest_change_deg"]["tibia_pitch"] > 5
        assert abs(moved.qpos[5] - moved.qpos[0]).max() < 1e-3


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_table_is_read_however_it_was_saved(saving):
    text = "time,tibia_flexor,sternal_adductor\n0.004,0.0,0.25\n0.008,0.5,0.25\n"
    Path("drive.csv").write_bytes(SAVINGS[saving](text))
    levels = simulate(table="drive.csv", duration=0.01, settle=0).excitations
    np.testing.assert_allclose(
        levels[:, [13, 6]].T, [[0, 0, 0, 0.25, 0.5, 0], [0, 0, *[0.25] * 3, 0]]
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--constant", "biceps=1"], "Choose from tergopleural"),
        (["--constant", "tibia_flexor=50"], "is 50 at 0 s"),
        (["--constant", "tibia_flexor=nan"], "from 0 to 1"),
        (["--pulse", "tibia_flexor=1,0"], "LEVEL,START,WIDTH"),
        (["--pulse", "tibia_flexor=1,0,0"], "width is 0"),
        (["--pulse", "tibia_flexor=1,10,20"], "starts at 10 s"),
        (["--set", "model=calibrated"], "Choose from armature"),
        (["--duration", 1e4], "may last 600 s"),
        (["--set", "clip=walk"], "Choose from armature"),
        (["--table", "bad.csv"], "'knee', which is no muscle"),
    ],
)
def test_bad_input(flyleg, words, message):
    Path("bad.csv").write_text("time,knee\n0,0\n0.1,1\n")
    assert message in flyleg("simulate", *words, fails=True)


def test_a_sto_file_is_in_seconds_and_its_text_is_noted():
    Path("ramp.sto").write_text("endheader\ntime\ttibia_flexor\tphase\n0\t0\ton\n0.5\t0.1\toff\n")
    simulation = simulate(table="ramp.sto", settle=0)
    np.testing.assert_allclose(simulation.excitations[:, 13], np.linspace(0, 0.1, 251))
    assert simulation.summary()["notes"] == ["Left out of ramp.sto, as text or empty: phase."]


def test_a_simulation_is_replayed_from_its_own_table():
    first = simulate(excite={"tibia_flexor": Pulse(0.5, 0.004, 0.006)}, duration=0.02, settle=0)
    table = first.save("simulation.csv")
    assert np.allclose(load_clip(table).qpos, first.qpos)
    np.testing.assert_allclose(simulate(table=table, settle=0).qpos, first.qpos, atol=1e-9)


def test_the_users_own_table_is_not_overwritten(flyleg):
    Path("simulation.csv").write_text("mine")
    assert "simulation.csv" in flyleg("simulate", "--out", ".", fails=True)
    assert Path("simulation.csv").read_text() == "mine"


def test_the_default_leg_pulls_as_hard_as_a_fly():
    run = simulate(excite={"tibia_flexor": 1}, probe=Probe(), hold="others", settle=0, duration=0.1)
    assert run.probe_force.max() > 50


def test_a_pulse_keeps_its_area_wherever_it_falls():
    rng, time = np.random.default_rng(0), 0.002 * np.arange(101)
    for start, width in rng.uniform(0.0001, 0.009, (50, 2)):
        assert 0.002 * Pulse(0.5, start, width).at(time).sum() == pytest.approx(0.5 * width)
        train = Pulse(0.5, start, width, period=0.01).at(time)
        assert train[50:100].mean() == pytest.approx(0.5 * width / 0.01)


@pytest.mark.parametrize("phase", [0, 1])
def test_pulses_that_are_finer_than_a_step_are_averaged(phase):
    time = 0.001 * np.arange(101)
    write_columns("fine.csv", {"time": time, "tibia_flexor": np.arange(101) % 10 == phase + 2})
    rig = {"probe": Probe(), "hold": "others", "settle": 0, "duration": 0.1}
    run = simulate(table="fine.csv", **rig)
    same_area = simulate(excite={"tibia_flexor": Pulse(0.5, 0.002, 0.002, 0.01)}, **rig)
    assert 0.002 * run.excitations.sum() == pytest.approx(10 * 0.001)
    assert run.probe_force.max() == pytest.approx(same_area.probe_force.max(), rel=0.3)


def test_an_average_does_not_hide_a_level_above_1():
    with pytest.raises(ValueError, match=r"tibia_flexor is 1.5 at 0.001 s"):
        simulate(table={"time": [0, 0.001, 0.002], "tibia_flexor": [0, 1.5, 0]})
