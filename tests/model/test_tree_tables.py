import mujoco
import numpy as np
import pytest
from msgspec.structs import replace

from flyleg_envs.engines.compiled.support import unsupported_features
from flyleg_envs.model.anatomy import load_anatomy, save_anatomy
from flyleg_envs.model.frames import segment_frames
from flyleg_envs.model.limb import CAMERA, load_limb
from flyleg_envs.model.mjcf import to_mjcf
from tests.model.tables import random_tree, six_legs


def _opened(table):
    model = mujoco.MjModel.from_xml_string(to_mjcf(table))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("default").id)
    mujoco.mj_forward(model, data)
    return model, data


@pytest.mark.parametrize("free", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_a_tree_opens_in_its_default_pose_whatever_its_order(seed, free, tmp_path):
    table = random_tree(seed, free)
    assert load_anatomy(save_anatomy(table, tmp_path / "tree.toml")) == table
    model, data = _opened(table)
    assert not unsupported_features(model)
    assert [model.joint(k).name for k in range(free, model.njnt)] == [x.name for x in table.joints]
    base = data.body(table.segments[0].name)
    assert base.xpos == pytest.approx(table.segments[0].position)
    for segment, (origin, _) in zip(table.segments, segment_frames(table, {}), strict=True):
        place = base.xpos + base.xmat.reshape(3, 3) @ origin
        assert data.body(segment.name).xpos == pytest.approx(place)


def test_a_positive_arm_raises_its_angle_and_the_default_length_sets_the_fibres():
    table = random_tree(0)
    model, data = _opened(table)
    data.act[0] = 1
    mujoco.mj_forward(model, data)
    tension = 20 * (1 - 2 * (0.2 / 0.5) ** 2)  # MuJoCo's curve at 0.8 of the optimal length
    assert data.actuator_force[0] == pytest.approx(-tension)
    torque = data.qfrc_actuator.copy()
    data.act[0] = 0
    mujoco.mj_forward(model, data)
    for joint, arm in table.muscles[0].moment_arms.items():
        assert (torque - data.qfrc_actuator)[model.joint(joint).id] == pytest.approx(arm * tension)


def test_six_legs_stand_on_a_hard_floor(tmp_path):
    table = six_legs()
    assert load_anatomy(save_anatomy(table, tmp_path / "six.toml")) == table
    (tmp_path / "six.xml").write_text(to_mjcf(table), encoding="utf-8")
    limb = load_limb(tmp_path / "six.xml")
    assert (limb.is_free, len(limb.joints), len(limb.muscles)) == (True, 42, 120)
    assert limb.contacts[:3] == ("belly", "lf_claw", "lm_claw")
    model, data = _opened(table)
    assert model.opt.integrator == mujoco.mjtIntegrator.mjINT_DISCRETE
    assert not unsupported_features(model)
    data.ctrl[:] = 0.4
    mujoco.mj_step(model, data, 1000)
    assert sorted(model.geom(x).name for x in data.contact.geom2) == sorted(limb.contacts[1:])
    assert data.qfrc_constraint[2] == pytest.approx(9810 * model.body_mass.sum(), rel=0.01)
    assert data.contact.dist.min() > -1e-4  # mm
    assert data.contact.friction[:, 0] == pytest.approx(1.0)


@pytest.mark.parametrize("table", [six_legs(), random_tree(0), random_tree(1, free=True)])
def test_the_camera_sees_every_segment_and_follows_a_free_body(table):
    model, data = _opened(table)
    if table.segments[0].free:
        data.qpos[:2] += 30
        mujoco.mj_forward(model, data)
    eye = data.camera(CAMERA)
    seen = (data.geom_xpos[model.geom_bodyid > 0] - eye.xpos) @ eye.xmat.reshape(3, 3)
    off_axis = np.degrees(np.arccos(-seen[:, 2] / np.linalg.norm(seen, axis=1)))
    assert 8 < off_axis.max() < model.cam_fovy[0] / 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('parent = "thorax"', 'parent = "head"', "parent of lf_coxa is head.*earlier.*: thorax"),
        ('parent = "thorax"', 'parent = "lm_coxa"', "parent of lf_coxa is lm_coxa.*earlier"),
        ("free = true", 'parent = "thorax"', "parent of thorax is thorax.*there is none"),
        ('parent = "thorax"', "free = true", "lf_coxa is free, and only the first"),
        ("lf_coxa_yaw = ", "knee = ", "lf_muscle_0 has a moment arm at knee, which is no joint"),
        ("lf_coxa_yaw = 0.036", "lf_coxa_yaw = nan", "moment_arms must be finite"),
        ("default_length = 0.135", "default_length = 0.03", "lf_muscle_0.*leaves it no length"),
        ("default_length = 0.135", "", "or else moment_arms and a default_length"),
        ("default_length = 0.135", 'path = [{segment="thorax", position=[0,0,0]}]', "has a path"),
        ("activation_time = 0.008", "", "lf_muscle_0 needs an activation_time"),
        ('name = "belly"', 'name = "floor"', "two surfaces are named floor"),
        ("friction = 1.0", "", r"missing required field `friction`.*floor"),
        ("friction = 1.5", "impedance = 1.0", r"0.9999.*impedance"),
        ('"discrete"', '"rk4"', "rk4.*integrator"),
    ],
)
def test_a_mistake_is_named(old, new, message, saved, tmp_path):
    assert old in saved
    (tmp_path / "six.toml").write_text(saved.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        load_anatomy(tmp_path / "six.toml")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    table = six_legs()
    path = tmp_path_factory.mktemp("six") / "six.toml"
    return save_anatomy(replace(table, muscles=table.muscles[:1]), path).read_text(encoding="utf-8")
