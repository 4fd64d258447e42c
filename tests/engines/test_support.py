import gymnasium as gym
import mujoco
import pytest

from flyleg_envs.engines import make_engine
from flyleg_envs.files import asset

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


@pytest.mark.parametrize("feature", FEATURES)
def test_an_unsupported_feature_is_named_or_left_to_mujoco(tmp_path, feature):
    xml = XML
    for old, new in FEATURES[feature].items():
        assert old in xml
        xml = xml.replace(old, new)
    path = tmp_path / "mine.xml"
    path.write_text(xml, encoding="utf-8")
    with pytest.raises(ValueError, match=feature):
        gym.make_vec("FlyLegTrack-Walk-v0", 2, model=path, engine="compiled")
    envs = gym.make_vec("FlyLegTrack-Walk-v0", 2, model=path)
    assert envs.engine == "mujoco"
    envs.reset(seed=0)
    assert envs.step(envs.action_space.low)[1].min() > 0


def test_a_tree_is_not_a_chain():
    arm = '<body><joint/><geom size="1" contype="0" conaffinity="0"/></body>'
    model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{arm * 2}</worldbody></mujoco>")
    with pytest.raises(ValueError, match="branching"):
        make_engine(model, 1, "compiled")


def test_auto_takes_the_compiled_engine_for_the_published_model():
    assert gym.make_vec("FlyLegTrack-Walk-v0", 1).engine == "compiled"
