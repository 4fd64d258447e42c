import csv
import json
import subprocess
import sys
from dataclasses import replace as with_fields
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from msgspec.structs import replace

import flyleg_envs
from flyleg_envs.checks import check_model
from flyleg_envs.checks.muscles import speed_findings
from flyleg_envs.checks.silenced import silenced_findings, sinking_findings
from flyleg_envs.checks.stability import posture_findings, stability_findings
from flyleg_envs.checks.statics import Statics
from flyleg_envs.checks.tibia import tibia_findings, twitch_findings
from flyleg_envs.checks.walking import least_peak_activation, stance_poses, walking_findings
from flyleg_envs.control import Probe, simulate
from flyleg_envs.model import anatomy as a
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.plots.checks import check_figure
from flyleg_envs.plots.page import COLORS
from tests import released

FORCE, ARM, LENGTH = 100.0, 0.2, 2.0
CURVES = a.MujocoMuscle(FORCE, (0.5, 1.5), (0.75, 1.25), 0.5, 1.6, 10.0, 0.5, 1.2)


@pytest.fixture
def all_runs():
    """For a test of what is rare."""


@pytest.fixture(autouse=True)
def _few_runs(request, monkeypatch):
    if "all_runs" not in request.fixturenames:
        monkeypatch.setattr("flyleg_envs.checks.stability._BANG_BANG_STEPS", 0)
        monkeypatch.setattr("flyleg_envs.checks.stability._CASES", 10)


def muscle(name, side, action, **curves):
    """At angle 0 it is 1 mm long, at its optimal length, and passes `ARM` from the hinge."""
    path = a.PathPoint("wall", (side * ARM, 0.0, 1.0)), a.PathPoint("link", (side * ARM, 0.0, 0.0))
    return a.Muscle(name, path, 0.01, 0.04, mujoco=replace(CURVES, **curves), action=action)


LIFTER, LOWERER = muscle("lifter", 1, ("-swing",)), muscle("lowerer", -1, ("+swing",))


def lever(*muscles, span=0.8, armature=5e-4):
    """A weightless horizontal lever, whose tip is `LENGTH` from its hinge."""
    body = {"mass": 1e-9, "center_of_mass": (0.0, 0.0, 0.0), "inertia": (1e-9,) * 3}
    swing = a.Joint("swing", (0.0, 1.0, 0.0), (-span, span), limited=True)
    segments = (
        a.Segment("wall", (0.0, 0.0, 0.0), **body),
        a.Segment("link", (0.0, 0.0, 0.0), **body, joints=(swing,)),
        a.Segment("tip", (LENGTH, 0.0, 0.0), **body, landmark=True),
    )
    passive = a.Passive(armature, 0.0, 0.4)
    return a.Anatomy(
        1, "lever", "", (0.0, 0.0, 0.0), 1e-4, passive, segments, muscles, limit_time=5e-4
    )


def foreleg(only=None, passive=None, **changes):
    """The file of a foreleg with these fields changed in every muscle, or in the one named."""
    table = a.load_anatomy("foreleg")
    curves = {x: changes.pop(x) for x in changes.keys() & a.MujocoMuscle.__struct_fields__}
    muscles = tuple(
        replace(x, mujoco=replace(x.mujoco, **curves), **changes) if only in (None, x.name) else x
        for x in table.muscles
    )
    table = replace(table, muscles=muscles, passive=passive or table.passive)
    Path("leg.xml").write_text(to_mjcf(table))
    return "leg.xml"


def failing(findings):
    return {x.check for x in findings if x.verdict == "FAILS"}


def values(findings):
    return {(x.subject, x.check): x.value for x in findings}


def failed(checked):
    return {(x.subject, x.check) for x in checked.failures}


def test_a_sound_lever_passes_with_the_figures_of_its_geometry():
    checked = check_model(lever(LIFTER, LOWERER))
    assert checked.passed
    sweep = checked.sweeps[0]
    end = ARM * np.exp(-1j * sweep.qpos[:, 0])  # a point (x, z) is x + iz
    pull = (ARM + 1j - end) / np.abs(ARM + 1j - end)
    np.testing.assert_allclose(sweep.muscles.moment_arms[:, 0, 0], -(end.conj() * pull).imag)
    assert sweep.available(-1)[len(end) // 2] == pytest.approx(FORCE * ARM)


@pytest.mark.parametrize(
    ("second", "faults"),
    [
        (muscle("x", -1, ("-swing",)), {("x", "acts as declared")}),
        (muscle("x", -1, ("+swing",), range=(1.2, 1.7), fpmax=2.0), {("x", "passive force")}),
        (
            muscle("x", -1, (), range=(0.1, 0.5)),
            {("x", "active force"), ("swing", "raising torque")},
        ),
        (muscle("x", 0, ()), {("x", "moment arm"), ("swing", "raising torque")}),
    ],
)
def test_a_planted_fault_fails_its_own_check(second, faults):
    assert failed(check_model(lever(LIFTER, second))) == faults


def test_a_muscle_that_reverses_within_the_range_is_caught_where_it_does():
    checked = check_model(lever(LIFTER, LOWERER, span=1.6))
    acts = np.arctan2(1, ARM) + 1.6  # until its end points at its origin
    share = values(checked.failures)["lifter", "acts as declared"]
    assert share == pytest.approx(100 * acts / 3.2, abs=0.6)


def test_chatter_is_found_beyond_the_limit_of_eulers_step():
    # The force-velocity curve is a damper, whose slope at rest is twice force over top speed.
    damping = 2 * (2 * FORCE / (2.0 * CURVES.vmax)) * ARM**2
    for share, chatters in (2.0, False), (0.3, True):
        checked = check_model(lever(LIFTER, LOWERER, armature=share * damping * 1e-4 / 2))
        expected = {("leg", "chatter, mujoco"), ("leg", "chatter, compiled")}
        assert failed(checked) == (expected if chatters else set())


def test_the_rare_chatter_of_the_implicit_step_is_found(all_runs):
    limb = load_limb("foreleg", damping=0.02)
    assert "chatter, mujoco" in failing(stability_findings(limb, ("mujoco",)))


def test_a_leg_that_diverges_fails_and_still_prints_only_json():
    table = a.load_anatomy("published")
    a.save_anatomy(replace(table, passive=a.Passive(0.0, 0.0, 1e4)), "stiff.toml")
    words = [sys.executable, "-m", "flyleg_envs.cli", "check", "stiff.toml", "--json"]
    done = subprocess.run([*words, "--clips", "walk"], capture_output=True, text=True)
    fails = {x["check"] for x in json.loads(done.stdout)["findings"] if x["verdict"] == "FAILS"}
    assert {f"diverged runs, {x}" for x in ("mujoco", "compiled", "silenced")} <= fails
    assert done.returncode == 1


def test_the_least_peak_activation_shares_a_load_equally():
    Path("lever.xml").write_text(to_mjcf(lever(LOWERER, replace(LOWERER, name="twin"))))
    statics = Statics.of(load_limb("lever.xml"), np.zeros((1, 1)))
    assert least_peak_activation(statics, 3.0) == pytest.approx(3 * LENGTH / (2 * FORCE * ARM))
    assert least_peak_activation(statics, -3.0) == np.inf


def test_actions_come_from_a_table_by_name(flyleg):
    Path("lever.xml").write_text(to_mjcf(lever(LIFTER, LOWERER)))
    assert "Muscles with no declared action: 2 of 2" in flyleg("check", "lever.xml")
    a.save_anatomy(lever(replace(LIFTER, action=("+swing",))), "wrong.toml")
    said = flyleg("check", "lever.xml", "--table", "wrong.toml", fails=True)
    assert "lifter, acts as declared: 0 % of poses" in said
    assert "for 1 of 2 muscles: lowerer" in said.splitlines()[-1]
    assert "declares no action" in flyleg("check", "lever.xml", "--table", "published", fails=True)
    assert "Choose from arm" in flyleg("check", "leg", fails=True)


def test_an_opensim_table_and_its_model_give_the_same():
    from_table = flyleg_envs.check("arm")
    from_model = flyleg_envs.check(flyleg_envs.biomech.build("arm", "arm.osim"))
    assert from_table.passed and "converted" in from_model.notes[0]
    ours, theirs = (
        np.array([x.value for x in y.findings], float) for y in (from_table, from_model)
    )
    np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=0.01)


def test_the_faults_of_the_calibrated_leg(flyleg, monkeypatch):
    monkeypatch.setattr("flyleg_envs.checks.battery.posture_findings", lambda *_: [])  # for speed
    said = flyleg("check", "calibrated", "--out", "o", fails=True)
    for fault in (
        "tibia_flexor, acts as declared",
        "+tibia_pitch is not met at angles from 129°",
        "tibia_extensor, acts as declared",
        "trochanter_extensor, acts as declared",
        "sternal_anterior_rotator, active force",
        "accessory_trochanter_flexor, passive force",
        "leg, rise to half: 0.1 ms",
        "leg, tibia force, isometric",
        "leg, bears 3.3 µN",
        "leg, armature's torque",
        "those of the table foreleg",
    ):
        assert fault in said
    with Path("o/checks.csv").open(encoding="utf-8") as file:
        rows = {row["check"]: row for row in csv.DictReader(file)}
    assert "basis" not in rows["silenced, sinks"] and "basis" not in said
    assert Path("o/checks.png").stat().st_size
    pose = {"tibia_pitch": np.pi / 2}
    held = simulate("calibrated", {"tibia_flexor": 1}, probe=Probe(), hold="all", pose=pose)
    pull = held.probe_force[-1] - held.probe_force[0]
    assert float(rows["tibia force, isometric"]["value"]) == pytest.approx(pull, rel=1e-3)


def test_the_rise_is_that_of_mujocos_activation():
    limb = load_limb("physiological")
    flexor = np.array(limb.muscles) == "tibia_flexor"
    up = 1e3 * limb.model.actuator_dynprm[flexor, 0][0]
    found = values(tibia_findings("physiological", limb, flexor))
    assert found["leg", "rise to half"] == pytest.approx(up * (2 * np.log(2) - 0.75), abs=0.15)


def test_the_foreleg_passes_and_only_comparisons_are_held_out(all_runs):
    checked = check_model("foreleg")
    assert not checked.failures
    held_out = [x for x in checked.findings if x.basis == "held out"]
    assert len(held_out) == 6 and not any(x.required or x.value is None for x in held_out)


@pytest.mark.parametrize(
    ("change", "fault"),
    [({"vmax": 26.0}, "top speed"), ({"deactivation_time": 0.031}, "deactivation")],
)
def test_a_muscle_that_shortens_too_fast_or_relaxes_too_slowly_is_named(change, fault):
    found = speed_findings(load_limb(foreleg("long_tendon", **change)))
    assert [(x.subject, x.check) for x in found if x.verdict == "FAILS"] == [("long_tendon", fault)]


def test_a_weak_and_slow_flexor_spoils_the_twitch():
    path = foreleg("tibia_flexor", force=1000.0, activation_time=0.04, deactivation_time=0.1)
    faults = failing(twitch_findings(path, load_limb(path)))
    assert {"one fast spike", "fast twitch peaks", "fast twitch halves"} <= faults


def test_the_times_of_a_planted_twitch(monkeypatch):
    time = np.arange(0, 200, 2.0)
    twitch = time**2 * np.exp(-time / 10.5)
    monkeypatch.setattr("flyleg_envs.checks.tibia._probe", lambda *_, **__: None)
    monkeypatch.setattr("flyleg_envs.checks.tibia._added_force", lambda _: twitch)
    found = values(twitch_findings("foreleg", load_limb("foreleg")))
    assert found["leg", "fast twitch peaks"] == pytest.approx(21, abs=0.1)
    assert found["leg", "fast twitch halves"] == pytest.approx(21 * 1.078, abs=0.1)


def test_fibres_on_the_falling_limb_make_the_leg_unstable():
    found = posture_findings(load_limb(foreleg(range=(1.0, 1.5), fpmax=1e-3)))
    assert failing(found) >= {"settles to one pose", "knee's largest step"}


def test_a_knee_that_hardly_moves_has_no_range():
    found = posture_findings(load_limb("foreleg", stiffness=500))
    assert failing(found) == {"knee's smooth range"}


def test_a_leg_with_stiff_springs_bears_the_body_while_silenced():
    limb = load_limb("published", stiffness=100)
    stance = Statics.of(limb, stance_poses(limb, [flyleg_envs.load_clip("walk")]))
    found = {(x.subject, x.check): x for x in silenced_findings(limb, stance)}
    assert found["tibia_pitch", "passive stiffness"].value == pytest.approx(100, rel=0.02)
    assert found["tibia_pitch", "spring"].verdict == "FAILS"
    yields, rest = found["leg", "silenced, yields to 3.3 µN"], limb.model.qpos_spring[None]
    loaded = rest
    for _ in range(10):  # to where the springs alone balance the load
        loaded = rest + 3.3 * Statics.of(limb, loaded).load / 100
    rise = np.diff(limb.forward_kinematics(np.vstack([rest, loaded]))[:, -1, 2])[0]
    assert yields.value == pytest.approx(rise, rel=0.05)
    assert yields.verdict == "FAILS"


KNEE = """<mujoco><compiler angle="radian"/><option timestep="{step}"/><worldbody>
<site name="a" pos=".03 0 .2"/><site name="b" pos="-.03 0 .2"/>
<body><joint name="knee" axis="0 1 0" range="-1 1" damping=".05" armature=".01"/>
<geom type="capsule" fromto="0 0 0 0 0 -.3" size=".02"/>
<site name="c" pos=".03 0 -.02"/><site name="d" pos="-.03 0 -.02"/></body></worldbody>
<tendon><spatial name="f"><site site="a"/><site site="c"/></spatial>
<spatial name="e"><site site="b"/><site site="d"/></spatial></tendon>
<actuator><muscle name="flex-1" tendon="f" force="100"/><muscle tendon="e" force="100"/></actuator>
</mujoco>"""


@pytest.mark.parametrize(("step", "used"), [(0.005, 0.002), (0.0007, 0.0005)])
def test_an_ordinary_mjcf_in_metres_is_checked_with_notes(step, used):
    Path("knee.xml").write_text(KNEE.format(step=step))
    checked = check_model("knee.xml")
    assert checked.limb.model.opt.timestep == used and checked.limb.muscles[1] == "muscle_1"
    assert checked.limb.forward_kinematics(np.zeros((1, 1)))[0, 0] == pytest.approx([0, 0, -0.15])
    assert values(checked.findings)["flex-1", "moment arm"] == pytest.approx(30, rel=0.1)
    assert {x.unit for x in checked.findings if x.check == "moment arm"} == {"mm"}
    assert {x.unit for x in checked.of_kind("joint")} == {"N m"}
    for words in "no site named landmark_", f"its own {step} s", "in m and kg":
        assert any(words in note for note in checked.notes)


def test_the_papers_mjcf_is_a_flys_leg_with_the_muscles_of_published(reference_data, monkeypatch):
    for slow in (
        "stability",
        "posture",
        "walking",
        "silenced",
        "sinking",
    ):  # with its meshes in contact
        monkeypatch.setattr(f"flyleg_envs.checks.battery.{slow}_findings", lambda *_: [])
    checked = check_model(reference_data / released.MJCF, "walk")
    ours, theirs = load_limb("published"), checked.limb
    assert (theirs.joints, theirs.muscles) == (ours.joints, ours.muscles)
    qpos = checked.sweeps[-1].qpos
    np.testing.assert_allclose(checked.sweeps[-1].active, Statics.of(ours, qpos).active, atol=1e-3)
    claws = (limb.forward_kinematics(qpos)[:, -1] for limb in (ours, theirs))
    np.testing.assert_allclose(*claws, atol=3e-3)
    assert ("leg", "tibia force, isometric") in failed(checked)
    assert not any("gravity" in note for note in checked.notes)


def test_a_table_of_only_names_and_actions(flyleg, monkeypatch):
    monkeypatch.setattr("flyleg_envs.checks.battery._RANDOM_POSES", 20)
    Path("knee.xml").write_text(KNEE.format(step=0.002))

    def said(name, action, fails):
        Path("t.toml").write_text(f'[[muscles]]\nname = "{name}"\naction = ["{action}"]')
        return flyleg("check", "knee.xml", "--table", "t.toml", fails=fails)

    assert "no declared action: 1 of 2" in said("flex-1", "-knee", False)
    assert "flex-1, acts as declared: 0 %" in said("flex-1", "+knee", True)
    assert "'flux-1'. Choose from flex_1, muscle_1" in said("flux-1", "+knee", True)
    assert "Choose from knee" in said("flex-1", "+hip", True)
    assert "does not start with + or -" in said("flex-1", "knee", True)


def test_muscles_pull_through_soft_limits():
    table = a.load_anatomy("physiological")
    for limit_time, verdict in (table.limit_time, "passes"), (None, "FAILS"):
        Path("leg.xml").write_text(to_mjcf(replace(table, limit_time=limit_time)))
        *_, past = stability_findings(load_limb("leg.xml"), ("mujoco",))
        assert (past.check, past.verdict) == ("past a limit", verdict)


def test_only_a_shipped_fit_has_a_basis(monkeypatch, flyleg):
    for slow in "_fly_parts", "stability_findings":
        monkeypatch.setattr(f"flyleg_envs.checks.battery.{slow}", lambda *_: [])
    assert "fitted to" in flyleg("check", "foreleg", "--clips", "clean-walk", "--json")
    for other in replace(a.load_anatomy("foreleg"), timestep=2e-4), "physiological":
        rows = check_model(other, "clean-walk").summary()["findings"]
        assert not any("basis" in row for row in rows)


@pytest.mark.parametrize(("borne", "verdict"), [(98, "FAILS"), (99, "passes")])
def test_the_share_of_stance_poses_that_must_bear_the_load(borne, verdict):
    Path("lever.xml").write_text(to_mjcf(lever(LOWERER)))
    limb = load_limb("lever.xml")
    stance = Statics.of(limb, np.zeros((100, 1)))
    stance = with_fields(stance, load=stance.load * np.where(np.c_[:100] < borne, 1, 100))
    found = next(walking_findings(limb, [], stance))
    assert (found.value, found.verdict) == (pytest.approx(borne), verdict)


def test_the_figure_shows_both_of_two_muscles_with_one_path():
    figure = check_figure(check_model(lever(LIFTER, replace(LIFTER, name="twin"))))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    left, bottom, right, top = figure.axes[0].bbox.extents.astype(int)
    pixels = np.asarray(canvas.buffer_rgba())[::-1][bottom:top, left:right, :3] / 255
    for color in COLORS[:2]:
        assert (np.abs(pixels - to_rgb(color)).max(axis=-1) < 0.02).sum() > 50
    labels = figure.axes[-1].child_axes[0].get_yticklabels()
    assert all(x.get_text().endswith("passes") for x in labels)  # with no basis


def sinking(path):
    limb = load_limb(path)
    stance = Statics.of(limb, stance_poses(limb, [flyleg_envs.load_clip("clean-walk", limb)]))
    return list(sinking_findings(path, limb, stance))


def test_a_body_on_a_silenced_leg_with_no_damping_falls_almost_freely():
    _, speed = sinking(foreleg(passive=a.Passive(0.0, 1e-3, 0.86), deactivation_time=5e-4))
    begun, done = np.sqrt(2 * np.array([0.05, 0.25]) / 9810)
    assert speed.value == pytest.approx(0.2 / (done - begun), rel=0.2)


def test_slower_muscles_let_the_body_down_later_and_more_slowly():
    quick, slow = (sinking(foreleg(deactivation_time=x)) for x in (0.01, 0.04))
    assert slow[0].value > 2 * quick[0].value and slow[1].value < quick[1].value


def test_sinking_is_not_timed_where_the_leg_falls_without_being_silenced():
    limp = a.Passive(0.0, 1e-3, 0.0)
    onset, speed = sinking(foreleg(passive=limp, range=(1.0, 1.5), fpmax=1e-3, vmax=100.0))
    assert (onset.verdict, speed.verdict) == ("untested", "untested")
    assert "stays up in 0 of" in speed.detail
