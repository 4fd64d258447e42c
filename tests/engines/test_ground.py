"""Trees, free bodies, fixed tendons, the discrete step and contact, against a converged MuJoCo."""

import copy

import mujoco
import numpy as np
import pytest

from flyleg_envs.engines import make_engine
from flyleg_envs.engines.compiled import active_set
from flyleg_envs.engines.compiled.engine import CompiledEngine
from flyleg_envs.tracing import processor
from flyleg_envs.tracing.graph import trace, walk
from tests.engines import hexapod
from tests.engines.trees import random_tree

ENGINES = ("mujoco", "compiled")
WEIGHT = 9810 * hexapod.hexapod().body_mass.sum()


def assert_agree(a, b, tolerance):
    for name in "qpos", "act", "landmarks", "muscle_length":
        np.testing.assert_allclose(getattr(a, name), getattr(b, name), 0, tolerance, err_msg=name)
    for name in "qvel", "muscle_velocity", "muscle_force", "contact_force":
        ours, theirs = getattr(a, name), getattr(b, name)
        np.testing.assert_allclose(ours, theirs, 0, tolerance * max(np.abs(theirs).max(), 1))


def shaken(engine, seed):
    rng, hinges = np.random.default_rng(seed), engine.model.nv - 6 * (seed % 2)
    engine.qpos[:, -hinges:] += rng.normal(0, 0.07, (engine.size, hinges))
    engine.qvel[:] = rng.normal(0, 2, engine.qvel.shape)
    engine.torque[:] = rng.normal(0, 1, engine.qvel.shape)
    return engine


@pytest.mark.parametrize("seed", range(8))
def test_the_engines_agree_on_random_trees(seed):
    model, rng = random_tree(seed), np.random.default_rng(seed)
    engines = [shaken(make_engine(model, 8, name, 1), seed) for name in ENGINES]
    touched = np.zeros(8, bool)
    for step in range(30):
        ctrl = rng.random((8, model.nu))
        assert not any(engine.step(ctrl).any() for engine in engines)
        assert_agree(*engines, 1e-8 if step == 0 else 1e-6)
        touched |= engines[0].contact_force.any(axis=(1, 2))
    assert touched.any()


def test_members_of_a_free_tree_have_their_own_friction_and_armature():
    model, rng = random_tree(3), np.random.default_rng(0)
    fields = {x: getattr(model, x) for x in ("geom_friction", "dof_armature", "dof_damping")}
    fields = {name: x * rng.uniform(0.3, 2, (8, *x.shape)) for name, x in fields.items()}
    engines = [shaken(make_engine(model, 8, name, 1), 3) for name in (*ENGINES, "mujoco")]
    for engine in engines:
        engine.vary(**fields)
    engines[2].vary(geom_friction=model.geom_friction)
    for _ in range(30):
        for engine in engines:
            engine.step(0.3)
    assert_agree(*engines[:2], 1e-6)
    assert np.abs(engines[0].qpos - engines[2].qpos).max() > 1e-3


def animals(name, size, **options):
    """Each at its own point of the rhythm, and those points."""
    engine = make_engine(hexapod.hexapod(), size, name, **options)
    poses, excitations = hexapod.rhythm()
    phases = 7 * np.arange(size) % hexapod.STEPS
    engine.qpos[:], engine.act[:] = poses[phases], excitations.mean(axis=0)
    engine.forward()
    return engine, phases


def walk_on(engine, phases, steps, strength=1.0):
    for step in steps:
        assert not engine.step(
            strength * hexapod.rhythm()[1][(phases + step) % hexapod.STEPS]
        ).any()
    return engine


def test_an_animal_walks_falls_and_lies_as_in_mujoco():
    """The first walks, the second is silenced, and the third is thrown on its side and flails."""
    (theirs, phases), (ours, _) = (animals(name, 3, threads=1) for name in ENGINES)
    theirs.qvel[2, :6] = 30, 60, 80, -90, 10, 20
    strength = np.vstack([np.ones(120), np.zeros(120), 4 * (np.arange(120) % 3 == 0)])
    lower, upper = theirs.model.jnt_range[1:].T
    for first in range(0, 180, 30):
        ours.set_state(theirs.get_state())
        for steps, tolerance in ([first], 1e-8), (range(first + 1, first + 30), 1e-6):
            assert_agree(*(walk_on(x, phases, steps, strength) for x in (ours, theirs)), tolerance)
    on_belly = ours.contact_force[:, :3, 2].sum(axis=1) / WEIGHT
    assert ours.contact_names[2:4] == ("belly1", "lf_claw")
    assert ours.qpos[0, 0] > 2 and on_belly[0] == 0 and on_belly[1] > 0.3
    assert ((ours.qpos[2, 7:] < lower) | (ours.qpos[2, 7:] > upper)).any()


@pytest.mark.parametrize("name", ENGINES)
def test_the_ground_and_a_push_account_for_the_change_of_momentum(name):
    def momentum():
        data.qpos[:], data.qvel[:] = engine.qpos[0], engine.qvel[0]
        mujoco.mj_forward(engine.model, data)
        mujoco.mj_subtreeVel(engine.model, data)
        return data.subtree_linvel[1] * WEIGHT / 9810

    (engine, phases), total = animals(name, 1), np.zeros(3)
    data, forces = mujoco.MjData(engine.model), {"thorax": [2, 0, 1], "lm_tibia": [[0, -1, 0]]}
    before = momentum()
    for step in range(50):
        engine.push(forces)
        total += walk_on(engine, phases, [step]).contact_force[0].sum(axis=0) / 50
    expected = (momentum() - before) / 0.1 + [-2, 1, WEIGHT - 1]
    np.testing.assert_allclose(total, expected, atol=0.03)


def test_a_push_is_mujocos_force_at_that_point():
    engine = shaken(make_engine(random_tree(1), 2, "mujoco"), 1)
    model, data = engine.model, mujoco.MjData(engine.model)
    forces, expected = np.random.default_rng(0).normal(size=(2, 2, 3)), np.zeros(model.nv)
    engine.qpos[:, 3:7] = 0.5, 0.1, -0.7, 0.2
    engine.push({"b2": forces[0], "1": forces[1]})
    data.qpos[:] = engine.qpos[1]
    mujoco.mj_forward(model, data)
    for force, body, point in (
        (forces[0, 1], "b2", data.body("b2").xipos),
        (forces[1, 1], "b1", data.site("landmark_1").xpos),
    ):
        mujoco.mj_applyFT(model, data, force, np.zeros(3), point, model.body(body).id, expected)
    np.testing.assert_allclose(engine.torque[1], expected, atol=1e-12)
    with pytest.raises(ValueError, match="Unknown landmark or body 'b9'"):
        engine.push({"b9": [0, 0, 1]})
    with pytest.raises(ValueError, match=r"Give \(3,\) or \(2, 3\)"):
        engine.push({"b2": [1, 2]})
    engine.push({})
    assert not engine.torque.any()


def test_single_precision_walks_alike_and_its_searches_end_early(monkeypatch):
    double = walk_on(*animals("compiled", 64), [0])  # on the code that the other tests compile
    monkeypatch.setattr(active_set, "MOST_ROUNDS", 60)  # to run out of them is to diverge
    monkeypatch.setattr(processor, "_traced", {})
    single, phases = animals("compiled", 64, precision="single")
    errors = []
    for step in range(100):  # from the same state, since the instant of a touchdown is a jump
        double.set_state(single.get_state())
        for engine in single, double:
            walk_on(engine, phases, [step])
        errors.append(np.abs(single.qpos - double.qpos).max(axis=1))
    assert np.quantile(errors, 0.99) < 1e-5 and np.median(single.qpos[:, 0]) > 1.5
    alone, _ = animals("compiled", 1, precision="single")
    alone.set_state({name: values[:1] for name, values in single.get_state().items()})
    for ctrl in np.random.default_rng(0).random((60, 64, 120)) ** 4:
        for _ in range(5):
            assert not single.step(ctrl).any()
            alone.step(ctrl[:1])
    np.testing.assert_array_equal(alone.qpos[0], single.qpos[0])
    assert single.contact_force[:, :3].any(axis=(1, 2)).mean() > 0.2  # on their bellies


def test_a_search_that_runs_out_of_rounds_is_reported(monkeypatch):
    monkeypatch.setattr(active_set, "MOST_ROUNDS", 1)
    monkeypatch.setattr(processor, "_traced", {})
    engine = shaken(make_engine(random_tree(0), 64, "compiled"), 0)
    assert 0 < engine.step(0.3).sum() < 64


@pytest.mark.parametrize("name", ENGINES)
def test_an_animal_does_not_depend_on_the_others_or_on_being_copied(name):
    size = 130 if name == "compiled" else 3
    (many, phases), (alone, _) = animals(name, size, threads=2), animals(name, 1)
    many.qvel[1, 2] = np.nan
    assert np.flatnonzero(many.step(0.2)).tolist() == [1]
    alone.step(0.2)
    many.qpos[1], many.qvel[1], many.act[1] = many.qpos[2], 0, 0
    twin = copy.deepcopy(walk_on(many, phases, range(10)))
    np.testing.assert_array_equal(twin.contact_force, many.contact_force)
    walk_on(twin, phases, range(10, 20)), walk_on(alone, phases[:1], range(20))
    np.testing.assert_array_equal(twin.qpos[0], alone.qpos[0])
    np.testing.assert_array_equal(twin.contact_force[0], alone.contact_force[0])


def test_the_work_grows_linearly_with_the_limbs(monkeypatch):
    monkeypatch.setattr(CompiledEngine, "forward", lambda *_: None)
    counts = []
    for legs in 1, 2, 3:
        monkeypatch.setattr(hexapod, "LEGS", ("lf", "lm", "lh")[:legs])
        text = hexapod.xml().partition("<keyframe>")[0] + "</mujoco>"
        engine = make_engine(mujoco.MjModel.from_xml_string(text), 1)
        counts.append(len(list(walk(trace(engine._advance).body))))
    first, second = np.diff(counts)
    assert second == pytest.approx(first, rel=0.03)


@pytest.mark.parametrize("seed", [3, 5])  # with the discrete step, and with Euler's
def test_gradients_pass_through_sticking_sliding_and_a_limit(seed):
    model, rng = random_tree(seed), np.random.default_rng(0)
    ours, theirs = make_engine(model, 16, gradients=True), make_engine(model, 16, "mujoco", 1)
    inputs, outputs = ("qpos", "qvel", "act", "ctrl", "torque"), ("qpos", "qvel", "contact_force")
    shaken(theirs, seed).act[:] = 0.3
    theirs.qvel[:8] *= 0.01
    theirs.vary(geom_friction=np.resize([0.4, 4.0], 16)[:, None, None])
    for _ in range(3):
        theirs.step(0.4)
    given = {x: getattr(theirs, x).copy() for x in inputs}
    given["geom_friction"] = theirs.parameter("geom_friction")

    data, edges, limited = mujoco.MjData(model), set(), False
    for member in range(16):
        theirs._first.get_data(member, data)
        mujoco.mj_forward(theirs._first.get_model(member), data)
        limited |= data.efc_force[: data.nl].any()
        edges |= set(np.count_nonzero(data.efc_force[data.nl :].reshape(-1, 4), axis=1))
    assert limited and 4 in edges and edges & {1, 2, 3}  # all four edges stick, and fewer slide

    def stepped(engine, values):
        engine.vary(geom_friction=values["geom_friction"])
        for name in inputs:
            getattr(engine, name)[:] = values[name]
        engine.step(engine.ctrl)
        return [getattr(engine, name).copy() for name in outputs]

    arrays = {x: getattr(ours, x) for x in inputs} | {
        "geom_friction": ours.variable("geom_friction")
    }
    with ours.device.recording() as recording:
        weights = [rng.normal(size=x.shape) / np.abs(x).max() for x in stepped(ours, given)]
    for name, weight in zip(outputs, weights, strict=True):
        ours.device.gradient(getattr(ours, name))[:] = weight
    ours.device.backward(recording[-1:])
    for name, values in given.items():
        direction = rng.normal(size=values.shape)
        ends = [stepped(theirs, given | {name: values + x * direction}) for x in (1e-6, -1e-6)]
        changes = ((a - b) * weight for a, b, weight in zip(*ends, weights, strict=True))
        expected = sum(x.reshape(16, -1).sum(axis=1) for x in changes) / 2e-6
        found = (ours.device.gradient(arrays[name]) * direction).reshape(16, -1).sum(axis=1)
        assert expected.any()
        np.testing.assert_allclose(
            found, expected, 1e-4, 1e-5 * np.abs(expected).max(), err_msg=name
        )
