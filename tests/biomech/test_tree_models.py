"""Trees, a free base and constant moment arms, in OpenSim against MuJoCo."""

import msgspec
import mujoco
import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from flyleg_envs import biomech, check
from flyleg_envs.biomech.conversion.completion import complete
from flyleg_envs.biomech.conversion.reader import read_anatomy
from flyleg_envs.biomech.osim.bindings import opensim, vector
from flyleg_envs.biomech.osim.builder import Z_UP_TO_Y_UP, assemble
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.biomech.tools.markers import Markers
from flyleg_envs.model.anatomy import Contact, Floor
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.motion.clip import Clip
from tests.model.tables import pulley_leg, random_tree

TREES = [(0, False), (1, False), (2, True), (3, True)]


def _swing(table, frames=6):
    time, rest = 0.002 * np.arange(frames), np.array([x.default for x in table.joints])
    angles = rest + 0.1 * np.sin(60 * time[:, None] + np.arange(len(rest)))
    return Clip(time, angles, tuple(x.name for x in table.joints))


def _state(model, joints, rng):
    """A random pose, speed and acceleration, which are the same whatever the order of joints."""
    data = mujoco.MjData(model)
    data.qpos[:] = model.key("default").qpos
    if model.nq > model.nv:
        data.qvel[:6], data.qacc[:6] = rng.normal(0, 30, 6), rng.normal(0, 3000, 6)
    for joint in map(data.joint, joints):
        joint.qpos, joint.qvel, joint.qacc = rng.uniform(-1, 1, 3) * [1, 30, 3000]
    mujoco.mj_inverse(model, data)
    return data


@pytest.mark.parametrize(("seed", "free"), TREES)
def test_both_simulators_agree_on_places_arms_and_inverse_dynamics(seed, free, tmp_path):
    table = random_tree(seed, free)
    joints, ours = [x.name for x in table.joints], mujoco.MjModel.from_xml_string(to_mjcf(table))
    data = _state(ours, joints, np.random.default_rng(seed))
    theirs = opensim.Model(str(biomech.build(table, tmp_path / "tree.osim")))
    state, coordinates = theirs.initSystem(), theirs.getCoordinateSet()

    # `rates` takes MuJoCo's velocities to OpenSim's, whose free joint is in the body's own axes.
    rates = np.zeros((state.getNU(), ours.nv))
    for coordinate in coordinates:
        if (name := coordinate.getName().removesuffix("_rotor")) in joints:
            coordinate.setValue(state, data.joint(name).qpos[0], False)
            state.setU(vector(np.zeros(len(rates))))
            coordinate.setSpeedValue(state, 1.0)
            rates[:, ours.joint(name).dofadr[0]] += state.getU().to_numpy()
    if free:
        rates[:3, 3:6] = np.eye(3)
        rates[3:6, :3] = Rotation.from_quat(data.qpos[3:7], scalar_first=True).as_matrix().T
    state.setU(vector(rates @ data.qvel))
    for muscle in theirs.getMuscles():
        muscle.setAppliesForce(state, False)
    theirs.realizeVelocity(state)

    for segment in table.segments:
        place = theirs.getBodySet().get(segment.name).getPositionInGround(state).to_numpy()
        assert place @ Z_UP_TO_Y_UP == pytest.approx(data.body(segment.name).xpos, abs=1e-10)
    solved = opensim.InverseDynamicsSolver(theirs).solve(state, vector(rates @ data.qacc))
    assert solved.to_numpy() @ rates == pytest.approx(data.qfrc_inverse, abs=1e-4)
    moments = np.zeros((ours.nu, ours.nv))
    sparse = data.moment_rownnz, data.moment_rowadr, data.moment_colind
    mujoco.mju_sparse2dense(moments, data.actuator_moment, *sparse)
    for muscle, row in zip(theirs.getMuscles(), moments[:, -len(joints) :], strict=True):
        arms = [muscle.computeMomentArm(state, coordinates.get(x)) for x in joints]
        assert arms == pytest.approx(-row, abs=1e-7)
        own = ours.actuator(muscle.getName())  # and the fibres are equally long
        fibres = 0.5 + (data.actuator_length[own.id] - own.lengthrange[0]) / np.ptp(own.lengthrange)
        assert muscle.getNormalizedFiberLength(state) == pytest.approx(
            max(fibres, 0.4441), abs=1e-4
        )


@pytest.mark.parametrize(("seed", "free"), TREES)
def test_a_tree_comes_back_from_opensim(seed, free, tmp_path):
    table = random_tree(seed, free)
    last = replace(table.segments[-1], contacts=(Contact("toe", 0.1),))
    table = replace(table, segments=(*table.segments[:-1], last), integrator="discrete")
    table = replace(table, floor=Floor(friction=0.5), credit="Random.")
    bare = read_anatomy(Rig(biomech.build(table, tmp_path / "tree.osim"), hold_base=True))
    assert (bare.parents, bare.segments[0].free) == (table.parents, free)
    back, notes = complete(bare, table)
    assert (back.floor, back.integrator, notes) == (table.floor, "discrete", [])

    def flat(value, key=""):
        """Axes and quaternions count by their direction alone."""
        if key in ("axis", "quaternion"):
            value = list(np.divide(value, np.linalg.norm(value) * np.sign(value[0])))
        if isinstance(value, msgspec.Struct):
            value = msgspec.structs.asdict(value)
        if isinstance(value, dict):
            keys = sorted(value.keys() - {"mujoco", "shapes"})
            return [x for k in keys for x in (k, *flat(value[k], k))]
        return [y for x in value for y in flat(x)] if isinstance(value, list | tuple) else [value]

    assert flat(back) == pytest.approx(flat(table), abs=1e-9)


def test_a_free_tree_converts_with_no_table_beside_it(tmp_path):
    table = random_tree(3, free=True)
    conversion = biomech.convert(biomech.build(table, tmp_path / "tree.osim"))
    assert conversion.report["length_error_um"] < 1e-6
    assert conversion.report["moment_arm_error_um"] < 1e-6
    assert conversion.report["muscles"]["pulley_0"]["isometric_force_error_percent"] < 3
    assert "no floor" in conversion.report["notes"][0]
    joints = [x.name for x in table.joints]
    assert joints != [x.name for x in conversion.anatomy.joints]
    torques = []
    for anatomy in table, conversion.anatomy:
        model = mujoco.MjModel.from_xml_string(to_mjcf(anatomy))
        data = _state(model, joints, np.random.default_rng(0))
        torques.append([*data.qfrc_inverse[:6], *(data.joint(x).qfrc_inverse[0] for x in joints)])
    assert torques[1] == pytest.approx(torques[0], abs=1e-8)


@pytest.mark.parametrize("table", [pulley_leg(), random_tree(1)], ids=["pulleys", "tree"])
def test_forward_dynamics_replays_static_optimisation(table):
    clip = _swing(table)
    optimised = biomech.static_optimization(table, clip, passive_force=True)
    assert not optimised.failed_frames
    replay = biomech.forward_dynamics(table, optimised, clip, reserves=optimised)
    assert not replay.failed_frames
    for joint, angles in zip(clip.joints, clip.qpos.T, strict=True):
        assert replay["angles"][joint] == pytest.approx(angles, abs=0.05)


def test_cmc_steers_a_limb_with_no_armature_by_the_true_torques():
    leg = pulley_leg()
    table = replace(leg, muscles=leg.muscles[13:])
    clip = _swing(table, 4)
    result = biomech.computed_muscle_control(table, clip, lock=clip.joints[:5])
    assert result["angles"].values == pytest.approx(clip.qpos[:, 5:], abs=1e-3)
    given = result["forces"].values @ Rig(table).moment_arms()[:, 5:] + result["reserves"].values
    assert given == pytest.approx(result["torques"].values, abs=0.015)  # of 0.12


def test_a_leg_with_no_armature_is_stable_and_its_limits_hold():
    found = {x.check: x.value for x in check(pulley_leg()).findings}
    assert found["diverged runs, compiled"] == found["chatter, mujoco"] == 0
    assert 0 < found["past a limit"] < 3  # degrees


def test_constant_arms_give_no_joint_loads():
    table = pulley_leg()
    result = biomech.analyze(table, _swing(table))
    assert result["moment_arms_tibia_pitch"]["muscle_15"] == pytest.approx(-0.03)
    assert "joint_forces" not in result.tables
    assert "no line of action" in result.summary()["notes"][0]


def test_scaling_scales_constant_arms_and_their_fibres(tmp_path):
    table = pulley_leg()
    before, clip = Rig(table), _swing(table)
    markers = Markers(clip.time, tuple(before.markers), 1.5 * before.markers_in(clip.qpos))
    biomech.scale(table, markers, tmp_path / "large.osim")
    after = Rig(tmp_path / "large.osim")
    after.pose(clip.qpos[-1])
    assert after.moment_arms() == pytest.approx(1.5 * before.moment_arms())
    assert after.forces(1.0) == pytest.approx(1.5**2 * before.forces(1.0))


def test_a_tree_is_fitted_within_a_share_of_its_longest_limb():
    leg = pulley_leg()
    other = [
        replace(
            x,
            name=f"b_{x.name}",
            contacts=(),
            joints=tuple(replace(j, name=f"b_{j.name}") for j in x.joints),
        )
        for x in leg.segments[1:]
    ]
    table = replace(leg, segments=(*leg.segments, *other))
    rig = Rig(table)
    clip = _swing(table, 2).of_joints(rig.joints)
    markers = Markers(clip.time, tuple(rig.markers), rig.markers_in(clip.qpos))
    figures = biomech.inverse_kinematics(table, markers).figures
    assert figures["largest_error_um"] < 1
    assert figures["tolerance_um"] == pytest.approx(0.02 * 2100)


def test_what_cannot_work_is_refused_by_name(tmp_path):
    free, leg = random_tree(2, free=True), pulley_leg()
    with pytest.raises(ValueError, match=f"fixed base.*leaves {free.segments[0].name} free"):
        biomech.inverse_dynamics(free, _swing(free))
    with pytest.raises(ValueError, match="fixed base"):
        check(free)
    for table, message in (leg, "muscle_0 does not have"), (random_tree(0), "has branches"):
        with pytest.raises(ValueError, match=message):
            biomech.calibrate(table, out=tmp_path / "fit", clips=[_swing(table), _swing(table, 8)])
    model = assemble(free)
    model.getMuscles().get("strap_0").addNewPathPoint("peg", model.getGround(), opensim.Vec3(0))
    model.finalizeConnections()
    model.printToXML(str(tmp_path / "tied.osim"))
    with pytest.raises(ValueError, match="peg is fixed in the world"):
        biomech.convert(tmp_path / "tied.osim")
    model = assemble(leg)
    path = opensim.FunctionBasedPath.safeDownCast(model.getMuscles().get("muscle_13").updPath())
    path.setLengthFunction(opensim.MultivariatePolynomialFunction(vector([0.1, 0.01, 0.01]), 1, 2))
    model.printToXML(str(tmp_path / "curved.osim"))
    with pytest.raises(ValueError, match=r"muscle_13.*order 1"):
        biomech.convert(tmp_path / "curved.osim")
