"""The ground's forces on one leg and on six, and a lab's own signal as a guide."""

import json
from pathlib import Path
from types import SimpleNamespace

import mujoco
import numpy as np
import pytest

from flyleg_envs import Clip, load_clip
from flyleg_envs.activity import Estimate, estimate_activity
from flyleg_envs.activity.bouts import Source, read_bouts
from flyleg_envs.activity.fitting import collocation, ground
from flyleg_envs.activity.fitting.collocation import Collocation
from flyleg_envs.activity.fitting.repeats import Assumptions, load_fits
from flyleg_envs.files import write_columns
from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.clip import Reference
from flyleg_envs.motion.library import split_names
from flyleg_envs.motion.skeletons import LEGS
from flyleg_envs.motion.stance import BODY_WEIGHT, chance_of_footing
from flyleg_envs.tables.stance import read_stance
from tests.activity import truth
from tests.activity.truth import FLY, LIMB

FREE, TETHERED = "clean-spotlight-1400", "clean-tethered-3700"
NO_REPEAT = 0.15  # has a load below this chance
WEIGHT = 9810 * FLY.model.body_mass.sum()


def part(name, frames, limb=FLY):
    clip = load_clip(name, limb)
    return Clip(clip.time[:frames], clip.qpos[:frames], clip.joints)


def claws(angles):
    return LIMB.forward_kinematics(angles)[:, -1]


def find_footing(claw):
    return chance_of_footing(claw, 0.01) > 0.5


def footing(name):
    return find_footing(claws(load_clip(name, LIMB).qpos))


@pytest.fixture(scope="module")
def blind():
    return estimate_activity(part(f"{TETHERED}-left", 100, LIMB), repeats=8)


@pytest.fixture(scope="module")
def crouched(tmp_path_factory):
    """A simulated walk with short, low steps."""
    return truth.walked("FlyWalk-v0", "foreleg_7", 102, tmp_path_factory.mktemp("walk"))


def test_under_the_default_load_the_levators_work_in_swing():
    estimates = [estimate_activity(name, repeats=0) for name in split_names("clean-test")[:4]]
    levators = np.char.find(LIMB.muscles, "trochanter_flexor") >= 0
    drive = np.vstack([x.excitations[0][:, levators] for x in estimates])
    stance, load = (np.hstack([getattr(x, name) for x in estimates]) for name in ("stance", "load"))
    assert drive[~stance].mean() > 1.5 * drive[stance].mean()
    assert not load[~stance].any() and load.max() > 2


def test_the_repeats_vary_the_load(blind):
    forward, _, up = blind.ground[:, :, 0].T
    assert np.ptp(forward.sum(axis=0) / up.sum(axis=0)) > 0.2  # its direction
    assert up.max(axis=0).max() > 1.5 * up.max(axis=0).min()  # its size
    assert up[~blind.stance].max() > 1  # and its times


def test_a_leg_that_grooms_or_rests_in_the_air_bears_nothing(reference_data):
    for name in "groom", "groom-legs", *split_names("clean-groom-train"):
        assert chance_of_footing(claws(load_clip(name, LIMB).qpos), 0.01).max() < NO_REPEAT
    path = reference_data / "recordings/pose3d_aligned.pkl"
    for frames, noise, air in (
        ((1750, 1900), None, 500),  # it begins to groom
        ((3840, 3900), None, 300),  # it pauses, with the claw held up
        ((4080, 4210), 30, 650),  # it rubs, and is tracked poorly
    ):
        source = Source(path, noise=noise, options={"fps": 100, "frames": frames, "leg": "right"})
        (bout,) = read_bouts([source], "foreleg", False)
        assert bout.ground.chance[5 - air :].max() < NO_REPEAT
    resting = estimate_activity(path, fps=100, frames=(2550, 2570), leg="right", repeats=0)
    assert not resting.ground.any() and resting.report["load"] == 0


@pytest.mark.parametrize(
    ("size", "depth", "slowing"), [(0.2, 0.8, 1), (1, 0.9, 1), (1, 0.9, 2), (1, 1.3, 4)]
)
def test_steps_are_found_however_short_crouched_or_slow(size, depth, slowing):
    """A planted gait: 60 ms back along the ground, and 40 ms forward in an arc."""
    phase = np.arange(250 * slowing) / (50 * slowing) % 1
    swing = (phase - 0.6).clip(min=0) / 0.4
    ahead = np.where(swing > 0, -np.cos(np.pi * swing) / 2, 0.5 - phase / 0.6)
    moves = np.column_stack([ahead, 0 * phase, 0.6 * np.sin(np.pi * swing)])
    claw = np.random.default_rng(0).normal([1, 0.6, -depth] + size * moves, 0.003)
    found, inside = find_footing(claw), (phase > 0.1) & (phase < 0.5)
    inside[: 50 * slowing] = False  # no swing has led to the first stance
    assert found[inside].all() and not found[abs(swing - 0.5) < 0.2].any()


def test_the_guessed_depth_of_a_missing_claw_gives_no_load(reference_data):
    leg = np.load(reference_data / "recordings/pose3d_aligned.pkl", allow_pickle=True)["RF_leg"]
    for frames, most in (slice(4080, 4210), NO_REPEAT), (slice(2550, 2570), 0.5):  # rubs, and rests
        np.savez("leg.npz", **{f"R1{x}": leg[frames, k] for k, x in enumerate("ABCD")})
        options = {"fps": 100, "leg": "right", "axes": "forward,left,up"}
        (bout,) = read_bouts([Source("leg.npz", options=options)], "foreleg", False)
        assert bout.ground.chance.max() < most


def test_a_claw_that_stops_bears_a_load_only_if_it_was_put_down():
    claw = claws(load_clip(f"{FREE}-left", LIMB).qpos)
    lift, found = claw[:, 2] - np.median(claw[:, 2]), chance_of_footing(claw, 0.01)

    def held(k):
        stopped = np.insert(claw, [k] * 250, claw[k], axis=0)
        return chance_of_footing(stopped, 0.01)[k + 50 : k + 200]

    up = [held(k) for k in range(50, 200) if 0.4 < lift[k] < 0.7]
    down = [held(k) for k in range(50, 200, 5) if found[k] > 0.9]
    assert np.max(up) < NO_REPEAT and np.min(down) > 0.5


def test_the_repeats_doubt_a_still_claw_that_may_be_on_the_ground():
    def loaded(depth, noise=0.01):
        claw = np.random.default_rng(0).normal([1.2, 0.6, -depth], noise / 3, (200, 3))
        foot = ground.Foot.of(claw, chance_of_footing(claw, noise)[:, None], 0.3)
        leg = SimpleNamespace(stretch=SimpleNamespace(time=0.002 * np.arange(200)))
        return [foot.forces([leg], [Assumptions([LIMB.model], k)])[0].any() for k in range(28)]

    assert all(loaded(1.3)) and not any(loaded(0.7))
    for bears in loaded(0.95), loaded(0.95, noise=0.04):  # the band has a load, and the median none
        assert not bears[0] and 2 <= sum(bears) <= 7


def test_a_standing_leg_bears_a_load_unless_that_is_turned_off():
    pose = load_clip(f"{TETHERED}-left", LIMB).qpos[footing(f"{TETHERED}-left")][10]
    still = Clip([0, 0.05], [pose, pose], LIMB.joints)
    assert estimate_activity(still, repeats=0).load.min() > 1
    assert not estimate_activity(still, repeats=0, load=0).ground.any()


def test_the_usual_load_is_what_the_whole_fly_needs_in_the_training_clips():
    (legs,), rows, forces = load_fits("fly", 1).values(), [], []
    givens = [Assumptions([leg], 0) for leg in legs]
    for bout in read_bouts([Source(x) for x in split_names("clean-train", FLY)], "fly", False):
        _, loads = bout.ground.forces(list(map(Collocation, legs, bout.stretches)), givens)
        recorded = bout.stretches[0].time >= 0
        for leg, mirror in ("lf", (1, 1, 1)), ("rf", (1, -1, 1)):
            angles = bout.reference.of_joints([f"{leg}_{x}" for x in LIMB.joints]).qpos
            claw = claws(angles)
            rows.append(ground.bearing(find_footing(claw))[:, None] * np.insert(claw, 0, 1, 1))
            forces.append(loads[recorded, LEGS.index(leg)] * mirror)
    rows, forces = np.vstack(rows), np.vstack(forces)
    np.testing.assert_allclose(np.linalg.lstsq(rows[:, :3], forces)[0].T, ground.USUAL, atol=0.05)
    (mean,) = np.linalg.lstsq(rows[:, :1], forces[:, 2])[0]
    assert mean / BODY_WEIGHT == pytest.approx(ground.USUAL_SHARE, abs=0.01)


def test_six_legs_carry_the_fly_inside_their_friction_cones(flyleg):
    report = json.loads(flyleg("infer", FREE, "--model", "fly", "--repeats", 0, "--json"))
    table = np.genfromtxt(report["table"], delimiter=",", names=True)
    x, y, z = (np.array([table[f"{leg}_ground_{axis}"] for leg in LEGS]) for axis in "xyz")
    assert z.sum(axis=0).mean() == pytest.approx(WEIGHT, rel=0.1)
    assert (np.hypot(x, y) <= z + 1e-4).all() and np.abs(x).max() > 0.5
    assert not z[np.array([table[f"{leg}_stance"] for leg in LEGS]) == 0].any()
    assert all(table[f"{leg}_tibia_flexor_excitation"].any() for leg in LEGS)

    # On the whole fly, MuJoCo finds the same torques at the joints, and the body in balance.
    estimate, model = Estimate.open(Path(report["table"]).parent), load_limb("fly").model
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONSTRAINT)
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_EULER
    data, qpos, lacking = mujoco.MjData(model), estimate.simulated, []
    path = Reference.of(load_clip(FREE), FLY).path[1:]
    for k in range(1, len(qpos) - 1, 5):
        data.qpos[:], data.act[:] = np.r_[path[k], qpos[k]], estimate.activations[0, k]
        data.qvel[6:], data.qfrc_applied[:] = (qpos[k + 1] - qpos[k - 1]) / 0.004, 0
        mujoco.mj_forward(model, data)
        ahead = data.body("thorax").xmat[[0, 3]] / np.hypot(*data.body("thorax").xmat[[0, 3]])
        axes = np.array([[ahead[0], -ahead[1], 0], [ahead[1], ahead[0], 0], [0, 0, 1]])
        for leg, force in zip(LEGS, estimate.ground[0, k], strict=True):
            claw = data.body(f"{leg}_claw")
            push = axes @ force, np.zeros(3), claw.xpos, claw.id
            mujoco.mj_applyFT(model, data, *push, data.qfrc_applied)
        data.qacc[:] = np.r_[np.zeros(6), (qpos[k + 1] - 2 * qpos[k] + qpos[k - 1]) / 0.002**2]
        mujoco.mj_inverse(model, data)
        lacking.append(data.qfrc_inverse - data.qfrc_actuator - data.qfrc_applied)
    assert np.abs(lacking)[:, 6:].mean() < 0.02 and np.abs(np.mean(lacking, axis=0)[:6]).max() < 1


def test_one_legs_bands_hold_a_simulated_walk(crouched):
    angles, activations, forces = crouched
    assert np.mean(find_footing(claws(angles[:, :7])) == (forces[:, 0, 2] > 0)) > 0.8
    estimate = truth.inferred(angles[:120], "foreleg_7", "foreleg", 0, ".")
    found = truth.scores(estimate, activations, forces)
    assert found["activations held"].mean() > 0.9
    assert found["forces held"].mean() > 0.85  # of 120 frames


def test_six_legs_forces_and_their_bands_follow_a_simulated_walk(crouched, monkeypatch):
    monkeypatch.setattr(collocation, "_RESERVES", [])  # the forces come before the muscles' fit
    angles, *true = crouched
    estimate = truth.inferred(angles[:70], "foreleg_7", "fly", 0, ".")
    assert estimate.report["path"] == "from the claws" and "foreleg" not in estimate.title
    found = truth.scores(estimate, *true)
    assert found["r of forces"].min() > 0.8 and found["forces held"].mean() > 0.9


def test_a_tethered_fly_bears_its_share_and_the_forces_have_bands():
    estimate = estimate_activity(part(TETHERED, 40), model="fly", repeats=1, load=0.5)
    assert estimate.report["fits"] == ["fly", "foreleg_1"]
    assert estimate.load.sum(axis=1).mean() == pytest.approx(WEIGHT / 2, rel=0.1)
    table = np.genfromtxt(estimate.save("o")["table"], delimiter=",", names=True)
    assert np.max(table["rm_ground_z_high"] - table["rm_ground_z_low"]) > 0.1


def test_a_fly_that_lacks_legs_or_could_not_stand_is_refused():
    clip = part(TETHERED, 100)
    path = truth.save_fly("fly.npz", clip.angles, legs="LF LM RF RM")
    with pytest.raises(ValueError, match="LH, RH are missing"):
        estimate_activity(path, fps=500, axes="forward,left,up", model="fly")
    with pytest.raises(ValueError, match="needs a clip of six legs"):
        estimate_activity(f"{TETHERED}-left", model="fly")
    (bout,) = read_bouts([Source(clip)], "fly", False)
    found = bout.ground.stance[-len(clip) :]
    for stance, cause in (
        (found * [1, 1, 1, 0, 0, 0], "no claw down on one side"),
        (~found | [0, 1, 0, 0, 1, 0], "higher in stance"),
        (found[:, :5], "rh stance"),
    ):
        columns = {f"{leg} stance": 1 * x for leg, x in zip(LEGS, stance.T, strict=False)}
        write_columns("s.csv", {"time": clip.time, **columns})
        with pytest.raises(ValueError, match=cause):
            read_bouts([Source(clip, stance="s.csv")], "fly", False)


def test_a_table_of_six_legs_may_have_words():
    Path("s.csv").write_text(
        "time,LF stance,RH stance\n0,stance,swing\n0.1,swing,stance\n", "utf-8"
    )
    assert read_stance("s.csv", np.array([0, 0.15]), 0, "rh stance").tolist() == [False, True]
    Path("s.csv").write_text("time,lf stance\n", "utf-8")
    with pytest.raises(ValueError, match="needs rows"):
        read_stance("s.csv", np.zeros(1), 0, "lf stance")


@pytest.mark.parametrize("unit", [1, 500])
def test_a_signal_narrows_the_band_of_its_muscle(unit, blind):
    """It has a rhythm that the motion does not show."""
    clip, name = part(f"{TETHERED}-left", 100, LIMB), "accessory_trochanter_flexor"
    k, true = LIMB.muscles.index(name), 0.06 + 0.05 * np.sin(70 * clip.time)
    write_columns("emg.csv", {"time": clip.time + 0.01, name: unit * true})
    guided = estimate_activity(clip, repeats=8 * (unit == 1), measured="emg.csv", delay=0.01)
    assert guided.report["guided"] == [name]
    before, after = (np.corrcoef(x.band.median[:, k], true[1:])[0, 1] for x in (blind, guided))
    assert after > 0.9 > 0.5 > before
    if unit == 1:
        assert guided.report["muscles"][name]["verdict"] == "determined"
        widths = [np.mean(x.band.high[:, k] - x.band.low[:, k]) for x in (blind, guided)]
        assert widths[1] < widths[0] / 4
        assert guided.band.median[:, k].mean() == pytest.approx(true.mean(), rel=0.1)
    else:  # it was scaled to peak at 1, which is not taken for full activation
        assert guided.band.median[:, k].max() < 0.2
