import json

import gymnasium as gym
import mujoco
import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from flyleg_envs.biomech import build, convert
from flyleg_envs.biomech.conversion.muscle_fit import Survey, fit_muscle
from flyleg_envs.biomech.conversion.reader import read_anatomy
from flyleg_envs.biomech.osim.bindings import opensim, vec3
from flyleg_envs.biomech.osim.builder import Z_UP_TO_Y_UP, assemble
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.biomech.osim.trial import Trial
from flyleg_envs.model.anatomy import Joint, OpenSimMuscle, Passive, load_anatomy, save_anatomy
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.motion.clip import Clip, Reference
from flyleg_envs.motion.library import load_clip


def _meets_the_targets(report):
    assert report["length_error_um"] < 0.1
    assert report["moment_arm_error_um"] < 0.1
    assert report["isometric_force_error_percent"] <= 2.5
    assert report["moving_force_error_percent"] <= 5


def test_the_published_leg_converts_within_the_targets(converted):
    _meets_the_targets(converted.report)


def test_the_forces_agree_along_the_walk_which_was_not_fitted(converted):
    trial = Trial.of("published", "walk")
    model = mujoco.MjModel.from_xml_string(to_mjcf(converted.anatomy))
    data, errors = mujoco.MjData(model), []
    for qpos, qvel in zip(trial.qpos, trial.qvel, strict=True):
        data.qpos, data.qvel, data.act = qpos, qvel, 1
        mujoco.mj_forward(model, data)
        trial.rig.pose(qpos, qvel)
        errors.append((data.actuator_force + trial.rig.forces(1.0)) / trial.rig.peak_force)
        assert data.actuator_length == pytest.approx(trial.rig.lengths(), abs=1e-9)
    assert np.sqrt(np.mean(np.square(errors))) < 0.05


def test_the_released_model_becomes_one_that_the_walk_accepts(released, tmp_path):
    conversion = convert(released)
    _meets_the_targets(conversion.report)
    assert len(conversion.report["locked_joints"]) == 7  # the right foreleg
    assert "those of the table published were added" in conversion.report["notes"][0]
    path, report = conversion.save(tmp_path / "leg.xml")
    assert json.loads(report.read_text()) == conversion.report

    ours, theirs, walk = load_limb("published"), load_limb(path), load_clip("walk")
    assert (theirs.joints, theirs.muscles) == (ours.joints, ours.muscles)
    assert theirs.landmarks.names == ours.landmarks.names
    assert theirs.model.qpos_spring == pytest.approx(ours.model.qpos_spring)
    landmarks = Reference.of(walk, ours).landmarks
    assert Reference.of(walk, theirs).landmarks == pytest.approx(landmarks, abs=2e-4)
    env = gym.make("flyleg_envs:FlyLegTrack-Walk-v0", model=path)
    env.reset(seed=0, options={"frame": 0})
    assert env.step(np.full(15, 0.1, np.float32))[1] > 0.3


def test_building_and_reading_gives_the_table_back():
    table, read = load_anatomy("published"), read_anatomy(Rig("published"))
    assert (read.passive, read.gravity, read.joints) == (table.passive, table.gravity, table.joints)
    assert read.muscles == tuple(replace(muscle, mujoco=None) for muscle in table.muscles)
    for got, given in zip(read.segments, table.segments, strict=True):
        assert got.quaternion == pytest.approx(given.quaternion, abs=1e-7)
        position = given.opensim_position or given.position
        same = replace(given, position=position, opensim_position=None, quaternion=got.quaternion)
        assert got == same


def _saved(model, folder):
    model.finalizeConnections()
    model.printToXML(str(folder / "edited.osim"))
    return folder / "edited.osim"


def _odd_limb(rng):
    """Each kind of hinged joint between turned frames, a lock, and a welded side branch."""

    def point():
        return vec3(rng.uniform(-1, 1, 3))

    model, bodies = opensim.Model(), []
    model.setGravity(vec3(rng.normal(0, 5000, 3)))
    kinds = ("PinJoint", "UniversalJoint", "GimbalJoint", "WeldJoint", "WeldJoint")
    for index, (kind, parent) in enumerate(zip(kinds, (None, 0, 1, 2, 0), strict=True)):
        turn = Rotation.random(rng=rng).as_matrix()
        tensor = turn @ np.diag(rng.uniform(2e-4, 3e-4, 3)) @ turn.T
        inertia = opensim.Inertia(*tensor.diagonal(), *tensor[np.triu_indices(3, 1)])
        bodies.append(opensim.Body(f"part-{index}", rng.uniform(1e-4, 1e-3), point(), inertia))
        model.addBody(bodies[-1])
        above = model.getGround() if parent is None else bodies[parent]
        joint = getattr(opensim, kind)(
            f"j{index}", above, point(), point(), bodies[-1], point(), point()
        )
        model.addJoint(joint)
    locked = model.getJointSet().get(2).upd_coordinates(int(rng.integers(3)))
    locked.setDefaultValue(0.4)
    locked.setDefaultLocked(True)
    muscle = opensim.Millard2012EquilibriumMuscle("long-one", 10, 3, 0.5, 0.2)
    muscle.set_ignore_tendon_compliance(True)
    for index, body in enumerate((model.getGround(), bodies[4], bodies[3])):
        muscle.addNewPathPoint(f"p{index}", body, point())
    model.addForce(muscle)
    return model


@pytest.mark.parametrize("seed", range(4))
def test_any_chain_of_hinges_keeps_its_geometry_and_dynamics(seed, tmp_path):
    rng = np.random.default_rng(seed)
    path = _saved(_odd_limb(rng), tmp_path)
    conversion = convert(path)
    assert conversion.report["length_error_um"] < 1e-6
    assert conversion.report["moment_arm_error_um"] < 1e-6
    limb = load_limb(conversion.save(tmp_path / "odd.xml")[0])
    assert (len(limb.joints), limb.muscles) == (5, ("long_one",))

    clip = Clip(0.01 * np.arange(8), rng.uniform(-0.5, 0.5, (8, 5)), limb.joints)
    trial, data = Trial.of(path, clip), mujoco.MjData(limb.model)
    limb.model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_LIMIT)
    for frame, torque in enumerate(trial.torques()):
        data.qpos, data.qvel, data.qacc = trial.qpos[frame], trial.qvel[frame], trial.qacc[frame]
        mujoco.mj_inverse(limb.model, data)
        assert data.qfrc_inverse == pytest.approx(torque, rel=1e-7, abs=1e-7)


@pytest.mark.parametrize("seed", range(4))
def test_a_table_and_its_opensim_model_are_the_same_limb(seed, pendulum):
    rng = np.random.default_rng(seed)
    axes = map(tuple, rng.normal(size=(seed + 1, 3)).tolist())
    wall, link, tip = pendulum.segments
    link = replace(
        link,
        quaternion=tuple(rng.normal(size=4).tolist()),
        joints=tuple(Joint(f"hinge{i}", axis, (-1, 1)) for i, axis in enumerate(axes)),
    )
    table = replace(pendulum, segments=(wall, link, tip))
    conversion, rig = convert(table), Rig(table)
    assert conversion.report["moment_arm_error_um"] < 1e-6
    direct = mujoco.MjModel.from_xml_string(
        to_mjcf(replace(table, muscles=conversion.anatomy.muscles))
    )
    data = mujoco.MjData(direct)
    data.qpos = rng.uniform(-1, 1, seed + 1)
    mujoco.mj_kinematics(direct, data)
    assert [s.name for s in conversion.anatomy.segments] == ["wall", "link", "tip"]
    assert rig.markers_in([data.qpos])[0, -1] == pytest.approx(
        Z_UP_TO_Y_UP @ data.site("landmark_tip").xpos
    )


def test_the_fit_recovers_a_planted_mujoco_muscle():
    rng, ends = np.random.default_rng(0), np.array([1.0, 2.0])
    planted = np.array([0.6, 1.5, 12.0, 1.0, 0.5, 1.7, 6.0, 1.1, 1.3])
    length, speed = rng.uniform(*ends, 300), rng.normal(0, 3, 300)
    passive = -np.array([mujoco.mju_muscleBias(x, ends, 1, planted) for x in length])

    def total(speeds):
        pairs = zip(length, speeds, strict=True)
        return passive - [mujoco.mju_muscleGain(x, v, ends, 1, planted) for x, v in pairs]

    guess = OpenSimMuscle(
        peak_force=10, optimal_fiber_length=1.0, tendon_slack_length=0.5, max_velocity=10
    )
    samples = Survey(length, speed, passive, total(0 * speed), total(speed), np.empty(0))
    fit = fit_muscle(samples, guess)
    # The optimal length trades against lmin, lmax and vmax, so the curves are what is compared.
    found = np.array([*fit.range, fit.force, 1, fit.lmin, fit.lmax, fit.vmax, fit.fpmax, fit.fvmax])
    for x, v in zip(rng.uniform(*ends, 50), rng.normal(0, 3, 50), strict=True):
        gain = mujoco.mju_muscleGain(x, v, fit.lengthrange, 1, found)
        assert gain == pytest.approx(mujoco.mju_muscleGain(x, v, ends, 1, planted), abs=0.01)
        bias = mujoco.mju_muscleBias(x, fit.lengthrange, 1, found)
        assert bias == pytest.approx(mujoco.mju_muscleBias(x, ends, 1, planted), abs=0.01)


def test_passive_properties_come_from_the_options_then_the_model_then_the_table(pendulum, tmp_path):
    bare = build(pendulum, tmp_path / "bare.osim", passive=False)
    alone = convert(bare)
    assert alone.anatomy.passive == Passive()
    assert "no armature" in alone.report["notes"][0]
    assert convert(bare, like=pendulum, damping=0).anatomy.passive == Passive(5e-4, 0, 0.5)
    full = build(pendulum, tmp_path / "full.osim")
    assert (
        convert(full, like=replace(pendulum, passive=Passive(1))).anatomy.passive
        == pendulum.passive
    )
    with pytest.raises(ValueError, match="armature is -1"):
        convert(bare, armature=-1)


def test_passive_properties_that_differ_by_joint_reach_both_simulators_and_come_back(converted):
    rng, table = np.random.default_rng(0), converted.anatomy
    numbers = (rng.uniform(0.5, 2, (7, 3)) * [5e-4, 0.02, 0.4]).round(6)
    numbers[6, 1:] = 0.0
    own = {x.name: Passive(*row) for x, row in zip(table.joints, numbers.tolist(), strict=True)}
    table = load_anatomy(save_anatomy(table.with_passive(own), "own.toml"))
    model = mujoco.MjModel.from_xml_string(to_mjcf(table))
    got = model.dof_armature, model.dof_damping, model.jnt_stiffness
    np.testing.assert_array_equal(np.transpose(got), numbers)

    trial, data = Trial.of(build(table, "own.osim"), "walk", end=0.02), mujoco.MjData(model)
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_LIMIT)
    for frame, torque in enumerate(trial.torques()):
        data.qpos, data.qvel, data.qacc = trial.qpos[frame], trial.qvel[frame], trial.qacc[frame]
        mujoco.mj_inverse(model, data)
        assert data.qfrc_inverse == pytest.approx(torque, abs=1e-4)

    back = convert("own.osim", stiffness={"coxa_roll": 2.0}).anatomy
    own["coxa_roll"] = replace(own["coxa_roll"], stiffness=2.0)
    assert {joint.name: back.passive_of(joint) for joint in back.joints} == own


def test_a_degroote_fregly_muscle_is_fitted_too(pendulum, tmp_path):
    model = assemble(
        replace(pendulum, muscles=(replace(pendulum.muscles[0], min_excitation=0.01),))
    )
    opensim.DeGrooteFregly2016Muscle.replaceMuscles(model)
    _meets_the_targets(convert(_saved(model, tmp_path)).report)


def _wrap(model):
    cylinder = opensim.WrapCylinder()
    cylinder.setName("pulley")
    cylinder.set_radius(0.1)
    model.getBodySet().get("wall").addWrapObject(cylinder)
    model.getMuscles().get("front").updGeometryPath().addPathWrap(cylinder)


def _motor(model):
    motor = opensim.CoordinateActuator("swing")
    motor.setName("motor")
    model.addForce(motor)


def _gear(model):
    joint = opensim.CustomJoint.safeDownCast(model.getJointSet().get("link_joint"))
    joint.updSpatialTransform().updTransformAxis(0).set_function(opensim.LinearFunction(2, 0))


def _slide(model):
    joint = opensim.CustomJoint.safeDownCast(model.getJointSet().get("link_joint"))
    slide = joint.updSpatialTransform().updTransformAxis(3)
    slide.append_coordinates("glide")
    slide.set_function(opensim.LinearFunction(1, 0))


def _screw(model):
    joint = opensim.CustomJoint.safeDownCast(model.getJointSet().get("link_joint"))
    slide = joint.updSpatialTransform().updTransformAxis(3)
    slide.append_coordinates("swing")
    slide.set_function(opensim.LinearFunction(0.1, 0))


def _second_spring(model):
    spring = opensim.SpringGeneralizedForce("swing")
    spring.setName("another")
    model.addForce(spring)


def _branch(kind):
    def add(model):
        body = opensim.Body("other", 1, opensim.Vec3(0), opensim.Inertia(1))
        model.addBody(body)
        model.addJoint(getattr(opensim, kind)("extra", model.getGround(), body))

    return add


def _tie(model):
    zero = opensim.Vec3(0)
    tie = opensim.ConstantDistanceConstraint(
        model.getGround(), zero, model.getBodySet().get("tip"), zero, 1
    )
    tie.setName("tie")
    model.addConstraint(tie)


def _elastic(model):
    model.getMuscles().get("back").set_ignore_tendon_compliance(False)


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (_wrap, "PathWrap.*of front"),
        (_motor, "CoordinateActuator motor"),
        (_gear, "CustomJoint link_joint"),
        (_slide, "CustomJoint link_joint"),
        (_screw, "CustomJoint link_joint"),
        (_second_spring, "swing has a second spring, another"),
        (_branch("FreeJoint"), "leaves other free, but not every limb hangs from"),
        (_branch("SliderJoint"), "SliderJoint extra"),
        (_tie, "ConstantDistanceConstraint tie"),
        (_elastic, "Millard2012EquilibriumMuscle back.*ignore_tendon_compliance"),
    ],
)
def test_a_component_that_cannot_be_converted_is_named(edit, named, pendulum, tmp_path):
    model = assemble(pendulum)
    edit(model)
    with pytest.raises(ValueError, match=named):
        convert(_saved(model, tmp_path))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace("SpringGeneralizedForce", "Plugged"), "Plugged coxa_yaw_spring"),
        (lambda text: text.replace("/bodyset/coxa<", "/bodyset/lost<"), "lost"),
        (lambda text: text[: len(text) // 2], "not valid XML"),
        (lambda text: "<mujoco/>", "holds no OpenSim model"),
    ],
)
def test_a_damaged_file_is_refused(change, message, tmp_path):
    path = build("published", tmp_path / "leg.osim")
    path.write_text(change(path.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        convert(path)
