"""The fly's table and MJCF, on MuJoCo alone."""

import re
from pathlib import Path

import mujoco
import numpy as np
import pytest
from msgspec.structs import replace

from flyleg_envs.files import asset
from flyleg_envs.model.anatomy import load_anatomy, save_anatomy
from flyleg_envs.model.mjcf import to_mjcf

LEGS = ("lf", "lm", "lh", "rf", "rm", "rh")
TABLE = asset("anatomy", "fly.toml").read_text(encoding="utf-8")


def opened(name):
    model = mujoco.MjModel.from_xml_path(str(asset("models", f"{name}.xml")))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("default").id)
    return model, data


def ground_force(model, data):
    total, wrench = 0.0, np.empty(6)
    for index in range(data.ncon):
        mujoco.mj_contactForce(model, data, index, wrench)
        total += wrench[0]
    return total


def test_the_shipped_model_is_its_table_and_keeps_the_contract():
    assert asset("models", "fly.xml").read_text(encoding="utf-8") == to_mjcf(load_anatomy("fly"))
    (fly, _), (leg, _) = opened("fly"), opened("foreleg")
    assert fly.jnt_type[0] == mujoco.mjtJoint.mjJNT_FREE
    assert [fly.joint(k).name for k in range(1, fly.njnt)] == [
        f"{x}_{leg.joint(k).name}" for x in LEGS for k in range(7)
    ]
    assert [fly.actuator(k).name for k in range(fly.nu)] == [
        f"{x}_{leg.actuator(k).name}" for x in LEGS for k in range(20)
    ]
    assert all(fly.geom(f"{x}_claw").type == mujoco.mjtGeom.mjGEOM_SPHERE for x in LEGS)
    assert fly.body_mass.sum() == pytest.approx(0.001, rel=0.005)  # NeuroMechFly's 1.00 mg


def test_the_forelegs_move_as_foreleg_and_each_right_leg_as_its_left_in_a_mirror():
    table = load_anatomy("fly")
    held = replace(table.segments[0], free=False, position=(0, 0, 10))
    fly = mujoco.MjModel.from_xml_string(
        to_mjcf(replace(table, segments=(held, *table.segments[1:])))
    )
    flying, (leg, fixed) = mujoco.MjData(fly), opened("foreleg")
    flying.qpos = fly.key_qpos[0]
    for levels in np.random.default_rng(0).uniform(0, 0.3, (5, 3, 20)):
        flying.ctrl, fixed.ctrl = np.tile(levels.ravel(), 2), levels[0]
        mujoco.mj_step(fly, flying, 20)
        mujoco.mj_step(leg, fixed, 20)
    assert abs(fixed.qpos - leg.key_qpos[0]).max() > 0.2
    np.testing.assert_allclose(flying.qpos[:7], fixed.qpos, atol=1e-6)
    left, right = np.array([flying.geom(f"{x}_claw").xpos for x in LEGS]).reshape(2, 3, 3)
    np.testing.assert_allclose(right * (1, -1, 1), left, atol=1e-6)


def test_under_constant_tone_it_stands_for_ten_seconds_and_recovers_from_a_push():
    model, data = opened("fly")
    data.ctrl = data.act = 0.125
    mujoco.mj_step(model, data, round(10 / model.opt.timestep))
    before = data.qpos[:7].copy()
    assert before[2] == pytest.approx(model.key_qpos[0, 2], abs=0.05)
    assert {model.geom(x.geom2).name for x in data.contact} == {f"{x}_claw" for x in LEGS}
    assert ground_force(model, data) == pytest.approx(9810 * model.body_mass.sum(), rel=0.01)
    data.xfrc_applied[1, :3] = 0, 8, -4
    mujoco.mj_step(model, data, round(0.03 / model.opt.timestep))
    assert data.qpos[1] - before[1] > 0.03
    data.xfrc_applied[:] = 0
    mujoco.mj_step(model, data, round(1 / model.opt.timestep))
    np.testing.assert_allclose(data.qpos[:3], before[:3], atol=0.1)  # its claws have slipped
    np.testing.assert_allclose(data.qpos[3:7], before[3:], atol=0.02)
    assert data.ncon == 6
    assert abs(data.qvel).max() < 0.1


def test_silenced_it_comes_to_lie_on_its_body():
    model, data = opened("fly")
    mujoco.mj_step(model, data, 2000)
    assert "thorax" in {model.geom(x.geom2).name for x in data.contact}
    assert data.qpos[2] > 0.5


def test_another_fit_of_the_leg_makes_another_fly_that_saves_whole():
    Path("other.toml").write_text('format = 1\nbase = "fly"\nleg = "foreleg_1"\n')
    other, leg = load_anatomy("other.toml"), load_anatomy("foreleg_1")
    forces = np.reshape([x.mujoco.force for x in other.muscles], (6, 20))
    expected = np.outer([1, 1.6, 2] * 2, [x.mujoco.force for x in leg.muscles])
    np.testing.assert_allclose(forces, expected)
    assert load_anatomy(save_anatomy(other, "saved.toml")) == other


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('leg = "foreleg"', 'leg = "published"', "need moment_arms"),
        ('leg = "foreleg"', 'leg = "fly"', "one chain of segments on a fixed base"),
        ('leg = "foreleg"', 'leg = "../foreleg"', "no folder or suffix"),
        ('leg = "foreleg"', "", "its leg is None"),
        ("tibia = {", "tibbia = {", "tibbia"),
        ("tibia_pitch = { range", "knee = { range", "knee"),
        ("strength = 1.6", "strength = -1", "strength"),
        ("strength = 1.6", "strenght = 1", "strenght"),
        ('right = "rm"', 'right = "lm"', "two segments are named lm_coxa"),
        ("default = 1.75", 'default = "bent"', "default"),
        ("position = [0, 0, -0.784]", "position = [0, -0.784]", "position"),
        ("position = [0, 0, -0.784]", "position = 3", "position"),
        ("damping = 0.05", "dampng = 0.05", "dampng"),
        ('[{ name = "claw", radius = 0.03 }]', "[{ radius = 0.03 }]", "name"),
    ],
)
def test_a_wrong_table_of_pairs_is_refused_with_the_cause(old, new, said):
    assert old in TABLE
    Path("mine.toml").write_text(TABLE.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(ValueError, match=f"not a valid anatomy table.*{re.escape(said)}"):
        load_anatomy("mine.toml")
