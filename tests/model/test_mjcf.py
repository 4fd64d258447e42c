import gymnasium as gym
import mujoco
import numpy as np
import pytest

from flyleg_envs.envs.registry import VARIANTS
from flyleg_envs.files import asset, asset_names
from flyleg_envs.model.anatomy import load_anatomy
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import to_mjcf
from tests import released

XML = asset("models", "published.xml").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", asset_names("models", ".xml"))
def test_a_shipped_mjcf_is_not_stale(name):
    shipped = asset("models", f"{name}.xml").read_text(encoding="utf-8")
    assert to_mjcf(load_anatomy(name)) == shipped, "run: python -m flyleg_envs.model.mjcf"


@pytest.mark.parametrize("clip", ["Walk", "Groom"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_angles_follow_the_released_model(reference_data, clip, variant):
    model = released.without_contacts(reference_data)
    model.dof_damping[:] = 0.02 * ("Damping" in variant)
    model.jnt_stiffness[:] = 0.4 * ("Stiffness" in variant)
    data = mujoco.MjData(model)
    env = gym.make(f"FlyLegTrack-{clip}-{variant}-v0", early_termination=False).unwrapped
    env.reset(seed=0, options={"frame": 0})
    env.data.qvel[6] = 200.0  # against damping, the muscles alone do not reach the tibia's limit
    data.qpos[:7], data.qvel[:7] = env.data.qpos, env.data.qvel
    steps = len(env.clip) - 1
    # Held for a while, so that the leg is driven into its limits.
    actions = np.random.default_rng(1).random((steps, 15), dtype=np.float32) ** 3
    actions = actions[np.arange(steps) // 12]
    worst, beyond = 0.0, np.zeros(7, dtype=bool)
    for action in actions:
        env.step(action)
        data.ctrl[:] = action
        mujoco.mj_step(model, data, 20)
        worst = max(worst, np.abs(env.data.qpos - data.qpos[:7]).max())
        beyond |= (data.qpos[:7] < model.jnt_range[:7, 0]) | (
            data.qpos[:7] > model.jnt_range[:7, 1]
        )
    print(f"largest difference: {worst:.1e} rad")
    assert worst < 1e-8
    assert beyond[[2, 6]].all()


@pytest.mark.parametrize("name", ["Walk", "Groom"])
def test_landmarks_are_the_released_body_origins(reference_data, name):
    model = released.without_contacts(reference_data)
    data, clip = mujoco.MjData(model), gym.make(f"FlyLegTrack-{name}-v0").unwrapped.clip
    for qpos, landmarks in zip(clip.qpos, clip.landmarks, strict=True):
        data.qpos[:7] = qpos
        mujoco.mj_kinematics(model, data)
        np.testing.assert_allclose(landmarks, released.landmarks(data), rtol=0, atol=1e-9)


@pytest.mark.parametrize(("name", "surfaces"), [("published", 0), ("foreleg", 0), ("fly", 10)])
def test_the_drawing_changes_no_physics(name, surfaces):
    drawn = load_limb(name).model
    spec = mujoco.MjSpec.from_file(str(asset("models", f"{name}.xml")))
    spec.compiler.discardvisual = True
    bare = spec.compile()
    bare.opt.disableflags = drawn.opt.disableflags
    assert drawn.ngeom > 20 and bare.ngeom == surfaces
    ends = []
    for model in (drawn, bare):
        data = mujoco.MjData(model)
        data.ctrl[:] = 0.3
        mujoco.mj_step(model, data, 200)
        ends.append(data.qpos)
    np.testing.assert_array_equal(*ends)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("landmark_", "mark_", "no landmarks"),
        ('name="tibia_pitch"', 'name="tibia_pitch" type="slide"', "must be a hinge"),
        ('gaintype="muscle"', 'gaintype="fixed"', "must be a muscle"),
        ('timestep="0.0001"', 'timestep="0.0003"', "divides the control step"),
        ("</mujoco>", "", "cannot be used as a model"),
    ],
)
def test_an_unfit_model_is_refused(tmp_path, old, new, message):
    path = tmp_path / "mine.xml"
    path.write_text(XML.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        load_limb(path)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (1.0, [1.0] * 7),
        ({"tibia_pitch": 1.0, "coxa_yaw": 0}, [0.0, *[0.4] * 5, 1.0]),
        (list(range(7)), range(7)),
        (np.arange(7.0), range(7)),
    ],
)
def test_stiffness_is_one_number_or_one_for_each_joint(given, expected):
    assert load_limb("published", stiffness=given).model.jnt_stiffness.tolist() == list(expected)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"knee": 1.0}, "Unknown joint 'knee'. Choose from coxa_yaw"),
        ({"tibia_pitch": -1}, "damping of tibia_pitch is -1"),
        ([0.1, 0.2], "damping has 2 numbers"),
        ("0.1", "damping is '0.1'"),
    ],
)
def test_a_bad_passive_property_is_refused(given, message):
    with pytest.raises(ValueError, match=message):
        load_limb("published", damping=given)
