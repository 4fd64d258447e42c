"""The tools on a leg that has only MuJoCo's muscles, constant arms and no armature."""

from itertools import pairwise

import mujoco
import numpy as np
import pytest
from msgspec.structs import replace

from flyleg_envs import biomech
from flyleg_envs.biomech.conversion.converter import errors
from flyleg_envs.biomech.conversion.muscle_fit import survey_mujoco, survey_opensim
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.biomech.tools.markers import Markers
from flyleg_envs.control import optimize
from flyleg_envs.files import asset
from flyleg_envs.model.anatomy import OpenSimMuscle, load_anatomy
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.library import load_clip
from flyleg_envs.tables.series import Series

TARSAL = {"tarsus_depressor", "tarsus_levator", "long_tendon"}


@pytest.fixture(scope="module")
def step():
    """80 ms of walking that the leg was not fitted to."""
    clip = load_clip("clean-tethered-3700-left", "foreleg")
    return Clip(clip.time[:41], clip.qpos[:41], clip.joints)


@pytest.fixture(scope="module")
def states():
    rng, rig = np.random.default_rng(0), Rig("foreleg")
    return (rig.default + rig.random_poses(30, rng)) / 2, rng.normal(0, 20, (30, 7))


def test_the_shipped_model_is_what_the_table_builds(states):
    """By its forces, since the last digits of a fitted curve differ between machines."""
    rigs = Rig("foreleg"), Rig(load_anatomy("foreleg"))
    missed = errors(*(survey_opensim(rig, *states) for rig in rigs), rigs[0])
    del missed["muscles"]
    assert max(missed.values()) < 0.01, "Run: flyleg biomech build foreleg --out FILE"


def test_opensim_has_mujocos_forces_and_top_speeds(states):
    rig, model = Rig("foreleg"), load_limb("foreleg").model
    missed = errors(survey_opensim(rig, *states), survey_mujoco(model, *states), rig)
    assert max(x for key, x in missed.items() if key.endswith("percent")) < 1.5
    speeds = [muscle.getMaxContractionVelocity() for muscle in rig.actuators]
    assert speeds == pytest.approx(model.actuator_gainprm[:, 6])


def test_converting_gives_the_leg_back(states):
    table = biomech.convert(asset("models", "foreleg.osim")).anatomy
    models = load_limb("foreleg").model, mujoco.MjModel.from_xml_string(to_mjcf(table))
    missed = errors(*(survey_mujoco(model, *states) for model in models), Rig("foreleg"))
    assert missed["moving_force_error_percent"] < 2
    assert table.integrator == "discrete"
    assert not any(muscle.opensim for muscle in table.muscles)  # which would lose the curves


def test_converting_a_table_keeps_its_mujoco_blocks_beside_a_new_muscle(states):
    leg = load_anatomy("foreleg")
    hill = OpenSimMuscle(
        peak_force=50.0, optimal_fiber_length=0.1, tendon_slack_length=0.01, max_velocity=10.0
    )
    kept, new = leg.muscles[:2], replace(leg.muscles[13], mujoco=None, opensim=hill)
    table = biomech.convert(replace(leg, muscles=(*kept, new), shapes=())).anatomy
    models = load_limb("foreleg").model, mujoco.MjModel.from_xml_string(to_mjcf(table))
    before, after = (survey_mujoco(model, *states).moving for model in models)
    assert after[:, :2] == pytest.approx(before[:, :2], rel=1e-4)
    assert table.muscles[2].opensim and after[:, 2].any()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"range": (3.0, 3.1)}, "longer than the muscle"),
        ({"lmin": 0.9, "lmax": 1.01}, "would miss"),
    ],
)
def test_a_muscle_that_opensim_cannot_follow_is_refused(change, message):
    table = load_anatomy("foreleg")
    muscle = table.muscles[0]
    block = replace(muscle.mujoco, **{"range": (0.8, 1.4), **change})
    with pytest.raises(ValueError, match=message):
        Rig(replace(table, muscles=(replace(muscle, mujoco=block),), shapes=()))


def test_opensim_replays_ilqg_without_feedback(step):
    solution = optimize(model="foreleg", clip=step, iterations=10, init_noise=0.0, threads=1)
    assert solution.result.of_task["landmark_error_um"] < 15
    limb, levels = load_limb("foreleg"), solution.rollout.actions[0].astype(float)
    start = Clip(step.time, np.tile(step.qpos[0], (len(step), 1)), step.joints)
    replay = biomech.forward_dynamics(
        "foreleg", Series(step.time[:-1], limb.muscles, levels), start
    )

    model = mujoco.MjModel.from_xml_path(str(asset("models", "foreleg.xml")))
    model.opt.timestep, data = 0.002 / 100, mujoco.MjData(model)
    data.qpos, data.act = step.qpos[0], levels[0]
    angles = [data.qpos.copy()]
    for before, after in pairwise(levels):
        for share in np.linspace(0.005, 0.995, 100):
            data.ctrl = before + share * (after - before)
            mujoco.mj_step(model, data)
        angles.append(data.qpos.copy())
    ours, theirs = map(limb.forward_kinematics, (np.array(angles), replay["angles"].values))
    assert np.ptp(ours[:, -1], axis=0).max() > 0.5
    assert np.linalg.norm(ours - theirs, axis=2).max() < 0.05


def test_mocos_excitations_give_the_motion(step):
    short = Clip(step.time[:11], step.qpos[:11], step.joints)
    solved = biomech.direct_collocation("foreleg", short)
    replay = biomech.forward_dynamics("foreleg", solved, short, reserves=solved)
    assert max(replay.figures["rmse_deg"].values()) < 3


def test_a_clip_of_the_other_skeleton_is_refitted_and_its_tarsus_left_open():
    walk = load_clip("walk")
    short = Clip(walk.time[:12], walk.qpos[:12], walk.joints)
    found = biomech.static_optimization("foreleg", short)
    own = biomech.inverse_dynamics("foreleg", load_clip(short, "foreleg"))
    assert found["torques"].values == pytest.approx(own["torques"].values)
    assert set(load_limb("foreleg").muscles) - set(found["activations"].columns) == TARSAL


def test_scaling_scales_the_arms_and_keeps_the_strains(step, states):
    rig = Rig("foreleg")
    larger = Markers(step.time, tuple(rig.markers), 1.2 * rig.markers_in(step.qpos))
    biomech.scale("foreleg", larger, "larger.osim")
    before, after = (survey_opensim(x, *states) for x in (rig, Rig("larger.osim")))
    assert after.moment_arms == pytest.approx(1.2 * before.moment_arms)
    assert after.moving == pytest.approx(1.2**2 * before.moving)


def test_only_the_tarsus_may_go_without_a_marker(step):
    rig = Rig("foreleg")
    names, points = tuple(rig.markers), rig.markers_in(step.qpos)
    fitted = biomech.inverse_kinematics("foreleg", Markers(step.time, names[:-1], points[:, :-1]))
    assert fitted.clip.unrecorded == ("tarsus_pitch",)
    assert fitted.clip.qpos[:, :-1] == pytest.approx(step.qpos[:, :-1], abs=0.01)
    with pytest.raises(ValueError, match=r"moves with femur_roll\. Give tarsus"):
        biomech.inverse_kinematics("foreleg", Markers(step.time, names[:-2], points[:, :-2]))
