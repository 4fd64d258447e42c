"""The shipped physiological leg, in OpenSim and plain MuJoCo."""

import dataclasses
import shutil
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from flyleg_envs import Clip, load_clip
from flyleg_envs.biomech import build, convert
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.control import optimize
from flyleg_envs.engines import make_engine
from flyleg_envs.files import asset, asset_names
from flyleg_envs.model.anatomy import load_anatomy, save_anatomy
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.motion.library import CLEAN_SPLITS, GROOMING_SPLITS, SPLITS, load_clips
from flyleg_envs.motion.retarget.leg_fit import Linkage, fit_angles

LEG = load_anatomy("physiological")
OTHERS = [
    load_anatomy(x) for x in asset_names("anatomy", ".toml") if x.startswith("physiological_")
]


def short(name, frames=40):
    clip = load_clip(name)
    return Clip(clip.time[:frames], clip.qpos[:frames], clip.joints)


def test_the_shipped_files_are_of_one_table():
    published, limb = load_limb("published"), load_limb("physiological")
    assert limb.joints == published.joints
    assert limb.muscles == (*published.muscles, "accessory_tibia_flexor")
    assert asset("models", "physiological.xml").read_text("utf-8") == to_mjcf(LEG)
    assert Rig("physiological").peak_force.tolist() == [x.opensim.force for x in LEG.muscles]
    assert limb.model.dof_armature.max() <= 5e-5


def test_a_folder_that_the_last_releases_fit_wrote_loads_with_its_own_base():
    Path("leg").mkdir()
    for path in asset("anatomy", "physiological_1.toml"), asset("models", "physiological.xml"):
        shutil.copy(path, "leg")
    text = asset("anatomy", "physiological.toml").read_text("utf-8")
    Path("leg/physiological.toml").write_text(text.replace("= 0.02\n", "= 0.03\n", 1), "utf-8")
    other = load_anatomy("leg/physiological_1.toml")
    assert (other.passive.damping, other.muscles) == (0.03, OTHERS[0].muscles)
    assert load_limb("leg/physiological.xml").muscles == tuple(x.name for x in other.muscles)


def test_in_opensim_the_muscles_act_as_named_in_every_recording(reference_data):
    rig = Rig("physiological")
    poses = np.vstack([x.qpos[::25] for x in load_clips(SPLITS + CLEAN_SPLITS + GROOMING_SPLITS)])
    arms, passive = [], []
    for qpos in poses:
        rig.pose(qpos)
        arms.append(rig.moment_arms())
        passive.append(rig.forces(0.0) / rig.peak_force)
    signs = {"promotor": (1, -1), "remotor": (1, 1), "ter_flexor": (4, -1), "ter_extensor": (4, 1)}
    for word, (joint, sign) in signs.items():
        named = [word in name for name in rig.muscles]
        assert any(named) and (sign * np.array(arms)[:, named, joint] > 0).mean(axis=0).min() > 0.99
    assert np.max(passive) < 0.2


def test_in_opensim_the_tibia_is_as_strong_as_a_flys():
    rig = Rig("physiological")
    for angle in np.linspace(*rig.ranges[-1], 30):
        rig.pose(np.append(rig.default[:-1], angle))
        assert np.sign(rig.moment_arms()[-3:, -1]).tolist() == [1, -1, 1]
    rig.pose(np.append(rig.default[:-1], np.pi / 2))
    assert 80 < (rig.forces(1.0) * rig.moment_arms()[:, -1])[[-3, -1]].sum() / 0.43 < 105


def test_the_other_fits_differ_in_their_muscles_alone():
    assert len(OTHERS) >= 4
    forces = np.log([[x.opensim.force for x in table.muscles] for table in OTHERS])
    assert np.median(forces.std(axis=0)) > 0.1
    for table in OTHERS:
        assert replace(table, name=LEG.name, muscles=LEG.muscles) == LEG
        assert asset("anatomy", f"{table.name}.toml").stat().st_size < 15_000


def test_a_table_takes_what_it_lacks_from_its_base():
    mine = replace(LEG, name="mine", timestep=5e-5)
    save_anatomy(mine, "mine.toml")
    variant = replace(mine, name="variant", muscles=mine.muscles[:2])
    assert "segments" not in save_anatomy(variant, "variant.toml", base=mine).read_text("utf-8")
    assert load_anatomy("variant.toml") == variant
    Path("soft.toml").write_text('format = 1\nbase = "mine"\n[passive]\ndamping = 0.01', "utf-8")
    assert load_anatomy("soft.toml").passive == replace(LEG.passive, damping=0.01)
    Path("deep.toml").write_text('format = 1\nbase = "variant"', "utf-8")
    with pytest.raises(ValueError, match=r"has a base itself\. Name that one, mine"):
        load_anatomy("deep.toml")
    Path("mine.toml").unlink()
    with pytest.raises(ValueError, match=r"variant\.toml is not a valid.*Unknown base 'mine'"):
        load_anatomy("variant.toml")


def test_under_another_name_it_converts_with_its_actions_and_limits():
    table = convert(build(replace(LEG, name="myleg"), "myleg.osim")).anatomy
    assert (table.limit_time, table.relaxed_imports) == (LEG.limit_time, True)
    assert [x.action for x in table.muscles] == [x.action for x in LEG.muscles]


@pytest.mark.parametrize("action", ["flexes", "+knee"])
def test_a_bad_action_is_refused(action):
    text = asset("anatomy", "physiological.toml").read_text("utf-8")
    Path("t.toml").write_text(text.replace("+tibia_pitch", action), "utf-8")
    with pytest.raises(ValueError, match=r"action.*tibia_pitch"):
        load_anatomy("t.toml")


def test_the_engines_agree_while_the_muscles_throw_the_leg_against_its_limits():
    model, rng = load_limb("physiological").model, np.random.default_rng(0)
    engines = [make_engine(model, 16, name) for name in ("mujoco", "compiled")]
    low, high = model.jnt_range.T
    deepest = 0.0
    for engine in engines:
        engine.qpos[:] = model.key_qpos[0]
    for levels in (rng.random((3, 16, 16)) < 0.4).repeat(25, axis=0):
        assert not any(engine.step(levels.astype(float)).any() for engine in engines)
        deepest = max(deepest, np.max([low - engines[0].qpos, engines[0].qpos - high]))
    assert 0 < deepest < 0.1
    np.testing.assert_allclose(engines[1].qpos, engines[0].qpos, atol=1e-6)


def test_ilqg_follows_unseen_positions_whatever_the_open_angle():
    clip, leg = short("clean-tethered-3200-left", 80), Linkage.of(load_limb("physiological"))
    turned = dataclasses.replace(leg, rest=leg.rest + 0.8 * np.eye(7)[2])
    clips = [clip, Clip(clip.time, fit_angles(turned, leg.locate(clip.qpos)[0], 500)[0])]
    assert np.abs(clips[0].qpos - clips[1].qpos).mean(axis=0).max() > 0.1
    task = {"model": "physiological", "match": "positions", "init_noise": 0.0}
    rollout = optimize(clip=clips, iterations=20, **task).rollout
    assert rollout.score().figures()["landmark_error_um"] < 25
    act = rollout.leg.act
    assert act.max() < 0.95
    assert np.abs(act[0, 40:].mean(axis=0) - act[1, 40:].mean(axis=0)).max() < 0.08
