import gymnasium as gym
import mujoco
import pytest

from flyleg_envs.engines import make_engine
from flyleg_envs.engines.compiled.support import unsupported_features
from flyleg_envs.files import asset
from tests.engines import hexapod

XML = asset("models", "published.xml").read_text(encoding="utf-8")
OPTION, FLAG, JOINT = "<option ", "<flag ", '<joint name="tibia_pitch" '
TENDON, MUSCLE = '<spatial name="tibia_flexor"', '<general name="tibia_flexor" '
BALL = '<geom name="ball" size="0.01" contype="1" conaffinity="1"/>'
SITE = '<site site="tibia_flexor_2" />'

FEATURES = {
    "contacts": {
        'contact="disable"': "",
        JOINT: BALL + JOINT,
        "<worldbody>": '<worldbody><geom size="1" contype="1"/>',
    },
    "wrapping": {JOINT: BALL + JOINT, SITE: '<geom geom="ball"/>' + SITE},
    "integrator RK4": {OPTION: OPTION + 'integrator="RK4" '},
    "integrator IMPLICITFAST": {OPTION: OPTION + 'integrator="implicitfast" '},
    "solver PGS": {OPTION: OPTION + 'solver="PGS" '},
    "stopped early": {OPTION: OPTION + 'iterations="1" '},
    "fluid": {OPTION: OPTION + 'viscosity="0.01" '},
    "actuator groups": {OPTION: OPTION + 'actuatorgroupdisable="0" '},
    "flag gravity": {FLAG: FLAG + 'gravity="disable" '},
    "flag eulerdamp": {FLAG: FLAG + 'eulerdamp="disable" '},
    "flag override": {FLAG: FLAG + 'override="enable" '},
    "joint friction": {JOINT: JOINT + 'frictionloss="0.1" '},
    "margins": {JOINT: JOINT + 'margin="0.1" '},
    "nonlinear": {JOINT: JOINT + 'stiffness="0.4 0.1" '},
    "solimp power": {JOINT: JOINT + 'solimplimit="0.9 0.95 0.001 0.5 3" '},
    "solref": {JOINT: JOINT + 'solreflimit="-100 -10" '},
    "gravity compensation": {'<body name="tibia" ': '<body name="tibia" gravcomp="1" '},
    "equality": {"<tendon>": '<equality><joint joint1="coxa_yaw"/></equality><tendon>'},
    "tendon stiffness": {TENDON: TENDON + ' stiffness="1"'},
    "tendon limits": {TENDON: TENDON + ' range="0 1"'},
    "force limits": {MUSCLE: MUSCLE + 'forcerange="-1 1" '},
    "gears": {MUSCLE: MUSCLE + 'gear="2" '},
    "actearly": {MUSCLE: MUSCLE + 'actearly="true" '},
    "not on a tendon": {'tendon="tibia_flexor"': 'joint="tibia_pitch"'},
}


def changed(xml, changes):
    for old, new in changes.items():
        assert old in xml
        xml = xml.replace(old, new)
    return xml


@pytest.mark.parametrize("feature", FEATURES)
def test_an_unsupported_feature_is_named_or_left_to_mujoco(tmp_path, feature):
    path = tmp_path / "mine.xml"
    path.write_text(changed(XML, FEATURES[feature]), encoding="utf-8")
    with pytest.raises(ValueError, match=feature):
        gym.make_vec("FlyLegTrack-Walk-v0", 2, model=path, engine="compiled")
    envs = gym.make_vec("FlyLegTrack-Walk-v0", 2, model=path)
    assert envs.engine == "mujoco"
    envs.reset(seed=0)
    assert envs.step(envs.action_space.low)[1].min() > 0


CLAW, FREE = '<geom name="lf_claw" ', '<freejoint name="body"/>'
OF_AN_ANIMAL = {
    "other than of a sphere with a plane": {CLAW: CLAW + 'conaffinity="1" '},
    "explicit pairs": {
        "<tendon>": '<contact><pair geom1="floor" geom2="lf_claw"/></contact><tendon>'
    },
    "condim": {CLAW: CLAW + 'condim="4" '},
    "elliptic": {OPTION: OPTION + 'cone="elliptic" '},
    "fricmix": {OPTION: OPTION + 'fricmix="min" '},
    "contact whose solimp": {CLAW: CLAW + 'solimp="0.9 0.95 0.001 0.5 1" '},
    "contact whose solref": {CLAW: CLAW + 'solref="-100 -10" '},
    "margin": {CLAW: CLAW + 'margin="0.01" '},
    "adhesion": {CLAW: CLAW + 'adhesion="1" '},
    "flag diagexact": {'"discrete"/>': '"discrete"><flag diagexact="enable"/></option>'},
    "spring on a free joint": {FREE: '<joint type="free" stiffness="1"/>'},
    "ball or slide": {'_roll" axis': '_roll" type="slide" axis'},
    "tendon across a free joint": {
        "<light": '<site name="pin"/><light',
        "<tendon>": '<tendon><spatial><site site="pin"/><site site="landmark_lf_coxa"/></spatial>',
    },
    "only spins about its centre of mass": {
        "</worldbody>": '<body pos="9 0 2"><joint/><geom size="1" contype="1"/></body></worldbody>',
        '"/></keyframe>': ' 0"/></keyframe>',
    },
    "free body with no hinges": {
        "</worldbody>": '<body><freejoint/><geom size="1"/></body></worldbody>',
        '"/></keyframe>': ' 0 0 0 1 0 0 0"/></keyframe>',
    },
}


@pytest.mark.parametrize("feature", OF_AN_ANIMAL)
def test_so_is_one_of_an_animal_on_the_ground(feature):
    model = mujoco.MjModel.from_xml_string(changed(hexapod.xml(), OF_AN_ANIMAL[feature]))
    with pytest.raises(ValueError, match=feature):
        make_engine(model, 1, "compiled")
    engine = make_engine(model, 1, threads=1)
    assert engine.name == "mujoco" and not engine.step(0.1).any()


def test_a_sphere_that_mujoco_still_bounds_by_its_old_size_is_left_to_mujoco():
    model = mujoco.MjModel.from_xml_string(hexapod.xml())
    model.geom("lf_claw").size[0] *= 2
    with pytest.raises(ValueError, match="mj_setConst"):
        make_engine(model, 1, "compiled")
    mujoco.mj_setConst(model, mujoco.MjData(model))
    assert not unsupported_features(model)


def test_auto_takes_the_compiled_engine_for_the_published_model():
    assert gym.make_vec("FlyLegTrack-Walk-v0", 1).engine == "compiled"
