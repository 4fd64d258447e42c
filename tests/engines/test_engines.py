import copy
import pickle

import mujoco
import numpy as np
import pytest

from flyleg_envs.engines import make_engine
from flyleg_envs.engines.base import VARIABLE_FIELDS
from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.library import load_clip
from tests.engines.trees import random_chain

ENGINES = ("mujoco", "compiled")
RESULTS = ("qpos", "qvel", "act", "landmarks", "muscle_length", "muscle_velocity", "muscle_force")
WALK = load_clip("walk")


def leg(name, size, threads=1):
    engine = make_engine(load_limb("published").model, size, name, threads)
    engine.qpos[:], engine.qvel[:] = (
        np.resize(WALK.qpos, (size, 7)),
        np.resize(WALK.qvel, (size, 7)),
    )
    engine.forward()
    return engine


def drive(engine, steps, seed=0):
    rng = np.random.default_rng(seed)
    for _ in range(steps):
        assert not engine.step(rng.random(engine.act.shape) ** 2).any()
    return engine


def assert_agree(a, b):
    np.testing.assert_allclose(a.qpos, b.qpos, rtol=0, atol=1e-8)
    for name in RESULTS:
        np.testing.assert_allclose(getattr(a, name), getattr(b, name), rtol=1e-6, atol=1e-6)


def perturbed(engine, seed):
    rng = np.random.default_rng(seed)
    fields = {name: engine.parameter(name) for name in VARIABLE_FIELDS}
    fields = {name: x * rng.uniform(0.9, 1.1, x.shape) for name, x in fields.items()}
    fields["actuator_lengthrange"] = engine.parameter("actuator_lengthrange") * rng.uniform(
        0.98, 1.02
    )
    for name in ("actuator_gainprm", "actuator_biasprm"):
        fields[name][..., :2] = engine.parameter(name)[..., :2] + rng.uniform(-0.05, 0.05)
    fields["actuator_dynprm"][..., :2] *= rng.uniform(2, 80)
    fields["actuator_dynprm"][..., 2] = rng.choice([0, 0.3], fields["actuator_dynprm"].shape[:2])
    return fields


@pytest.mark.parametrize("seed", range(12))
def test_the_engines_agree_on_random_chains(seed):
    model = random_chain(seed)
    engines = [make_engine(model, 3, name, 1) for name in ENGINES]
    for engine in engines:
        rng = np.random.default_rng(seed)
        engine.qpos += rng.normal(0, 0.15, engine.qpos.shape)
        engine.qvel[:] = rng.normal(0, 3, engine.qpos.shape)
        engine.torque[:] = rng.normal(0, 1, engine.qpos.shape)
        drive(engine, 100, seed)
    assert_agree(*engines)


@pytest.mark.parametrize("seed", range(4))
def test_the_engines_agree_on_perturbed_legs(seed):
    engines = [leg(name, 3) for name in ENGINES]
    for engine in engines:
        engine.vary(**perturbed(engine, seed))
        drive(engine, 224, seed)
    assert_agree(*engines)
    assert np.abs(engines[1].qpos - drive(leg("compiled", 3), 224, seed).qpos).max() > 1e-3


def test_the_engines_agree_with_both_limits_pushing():
    engines = [leg(name, 4) for name in ENGINES]
    data = mujoco.MjData(engines[0].model)
    for engine in engines:
        engine.qpos[:, [2, 6]] = [(0.1, 0.4), (0.1, 2.6), (0.7, 0.4), (0.7, 2.6)]
        engine.torque[:, [2, 6]] = [(-30, -30), (-30, 30), (30, -30), (30, 30)]
        drive(engine, 50)
    assert_agree(*engines)
    for member in range(4):
        data.qpos[:], data.qvel[:] = engines[0].qpos[member], engines[0].qvel[member]
        data.qfrc_applied[:] = engines[0].torque[member]
        mujoco.mj_forward(engines[0].model, data)
        assert np.count_nonzero(data.efc_force) == 2


@pytest.mark.parametrize("name", ENGINES)
def test_a_varied_member_equals_a_model_made_that_way(name):
    engine = leg(name, 20)
    fields = {key: values[17] for key, values in perturbed(engine, 5).items()}
    for key, values in fields.items():  # one at a time, so that each must keep the ones before
        engine.vary([17], **{key: values})
    model = load_limb("published").model
    for key, values in fields.items():
        getattr(model, key)[:] = values
    data = mujoco.MjData(model)
    mujoco.mj_setConst(model, data)
    data.qpos[:], data.qvel[:], data.ctrl[:] = WALK.qpos[17], WALK.qvel[17], 0.4
    plain = leg(name, 20)
    for _ in range(30):
        mujoco.mj_step(model, data, 20)
        engine.step(np.full((20, 15), 0.4))
        plain.step(np.full((20, 15), 0.4))
    np.testing.assert_allclose(engine.qpos[17], data.qpos, rtol=0, atol=1e-9)
    others = (np.delete(x.qpos, 17, 0) for x in (engine, plain))
    np.testing.assert_allclose(*others, rtol=0, atol=1e-13)


@pytest.mark.parametrize(("size", "threads"), [(1, 1), (1, 4), (15, 2), (17, 1), (97, 2), (200, 3)])
def test_a_member_does_not_depend_on_batch_or_threads(size, threads):
    whole, part = leg("compiled", 200), leg("compiled", size, threads)
    for ctrl in np.random.default_rng(0).random((30, 200, 15)):
        whole.step(ctrl)
        part.step(ctrl[:size])
    for name in RESULTS:
        np.testing.assert_array_equal(getattr(part, name), getattr(whole, name)[:size])


@pytest.mark.parametrize("name", ENGINES)
def test_prescribed_joints_move_as_told_and_are_felt(name):
    engine, joints = leg(name, 1), [0, 1, 2, 3, 4, 5]
    engine.prescribe(joints)
    model, data = load_limb("published").model, mujoco.MjData(engine.model)
    data.qpos[:], data.qvel[:], data.ctrl[:] = engine.qpos[0], engine.qvel[0], 0.2
    wanted = np.array([3e3, -2e3, 9e3, 1e3, 4e3, -1e3])  # takes coxa_roll past its limit
    inertia, unit, h = np.empty(7), np.eye(7)[6], model.opt.timestep
    for _ in range(3):
        engine.step(np.full((1, 15), 0.2), wanted)
        for _ in range(20):  # the tibia's own row of the equations of motion, by hand
            mujoco.mj_forward(model, data)
            mujoco.mj_mulM(model, data, inertia, unit)
            free = (data.qfrc_smooth[6] - inertia[:6] @ wanted) / (inertia[6] + h * 0.02)
            data.qvel += h * np.append(wanted, free)
            data.qpos += h * data.qvel
            data.act += h * data.act_dot
    assert data.qpos[2] > model.jnt_range[2, 1]
    np.testing.assert_allclose(engine.qpos[0], data.qpos, rtol=0, atol=1e-8)

    engine.prescribe([])
    fresh = leg(name, 1)
    fresh.qpos[:], fresh.qvel[:], fresh.act[:] = engine.qpos, engine.qvel, engine.act
    assert_agree(drive(engine, 5), drive(fresh, 5))


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_keeps_state_and_parameters(name, duplicate):
    engine = leg(name, 3)
    engine.vary(**perturbed(engine, 0))
    engine.prescribe([1])
    engine.torque[:, 4] = 2.0
    twin = duplicate(drive(engine, 3))
    np.testing.assert_array_equal(drive(twin, 5).qpos, drive(engine, 5).qpos)


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.parametrize("value", [np.nan, 1e12])
def test_only_the_diverged_member_is_reported_and_it_can_be_set_again(name, value):
    engine, ctrl = leg(name, 3), np.zeros((3, 15))
    engine.qvel[1, 0] = value
    assert engine.step(ctrl).tolist() == [False, True, False]
    for array in (engine.qpos, engine.qvel, engine.act):
        array[1] = array[0]
    assert not engine.step(ctrl).any()
    np.testing.assert_array_equal(engine.qpos[1], engine.qpos[0])


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"body_mass": 1.0}, "Choose from actuator_gainprm"),
        ({"dof_damping": np.ones(6)}, r"Give \(2, 7\)"),
        ({"jnt_stiffness": 1.0, "dof_damping": -1.0}, "must not be negative"),
        ({"site_pos": np.nan}, "finite"),
    ],
)
def test_a_bad_variation_is_refused_and_changes_nothing(name, fields, message):
    engine = leg(name, 2)
    with pytest.raises(ValueError, match=message):
        engine.vary(**fields)
    np.testing.assert_array_equal(drive(engine, 3).qpos, drive(leg(name, 2), 3).qpos)


@pytest.mark.parametrize("name", ["mujoco", "compiled"])
def test_more_members_than_memory_holds_are_refused(name):
    with pytest.raises(ValueError, match=r"10,000,000,000 environments need .* fewer than"):
        make_engine(load_limb().model, 10**10, name)
