"""Inverse and forward dynamics, and joint loads, against MuJoCo and the pendulum's equations."""

import mujoco
import numpy as np
import pytest
from msgspec.structs import replace
from scipy.integrate import solve_ivp

from flyleg_envs.biomech import (
    Table,
    analyze,
    forward_dynamics,
    inverse_dynamics,
    static_optimization,
)
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.biomech.osim.trial import Trial
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.motion.skeletons import PAPER_JOINTS

INERTIA = 3e-4 + 1e-3 * 1.0**2 + 5e-4  # about the centre, parallel axis, armature
WEIGHT = 1e-3 * 9810


def _passive_torque(angle, speed):
    return -WEIGHT * np.sin(angle) - 0.5 * (angle - 0.1) - 0.01 * speed


def _exact(time):
    phase = 60 * time + 0.5
    return 0.3 * np.sin(phase), 18 * np.cos(phase), -1080 * np.sin(phase)


def test_the_pendulums_torque_is_that_of_its_equation(pendulum, swing):
    result = inverse_dynamics(pendulum, swing, start=0.01, end=0.07)
    angle, speed, acceleration = _exact(result.time)
    expected = INERTIA * acceleration - _passive_torque(angle, speed)
    assert result.time[[0, -1]] == pytest.approx([0.01, 0.07])
    assert result["torques"]["swing"] == pytest.approx(expected, abs=1e-5)


def _mujoco_torques(model, trial):
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_LIMIT)
    data, torques = mujoco.MjData(model), []
    for data.qpos, data.qvel, data.qacc in zip(trial.qpos, trial.qvel, trial.qacc, strict=True):
        mujoco.mj_inverse(model, data)
        torques.append(data.qfrc_inverse.copy())
    return np.array(torques)


def _assert_within_a_percent(got, expected):
    assert (np.abs(got - expected).max(axis=0) < 0.01 * np.abs(expected).max(axis=0)).all()


@pytest.mark.parametrize("clip", ["walk", "groom"])
def test_the_legs_torques_are_mujocos(clip):
    expected = _mujoco_torques(load_limb("published").model, Trial.of("published", clip))
    _assert_within_a_percent(inverse_dynamics("published", clip)["torques"].values, expected)


def test_the_released_legs_torques_are_mujocos_without_passive_properties(released):
    bare = load_limb("published", armature=0, damping=0, stiffness=0).model
    result = inverse_dynamics(released, "walk")
    expected = _mujoco_torques(bare, Trial.of("published", "walk"))
    _assert_within_a_percent(result["torques"].values, expected)
    assert "joint_RFTibia_pitch" in result.summary()["locked_joints"]


def test_a_locked_joint_is_held_at_its_mean_and_reported():
    whole = Trial.of("published", "groom", end=0.02)
    trial = Trial.of("published", "groom", end=0.02, lock=["tibia_pitch"])
    mean = Trial.of("published", "groom").qpos[:, 6].mean()
    whole.qpos[:, 6], whole.qvel[:, 6], whole.qacc[:, 6] = mean, 0, 0
    assert trial.torques() == pytest.approx(whole.torques()[:, :6], abs=1e-9)
    assert (trial.rig.joints, trial.rig.locked) == (PAPER_JOINTS[:6], ("tibia_pitch",))


def test_moment_arms_and_fibre_lengths_are_opensims():
    result, rig = analyze("published", "walk", start=0.1, end=0.102), Rig("published")
    rig.pose(Trial.of("published", "walk").qpos[50])
    for joint, coordinate in zip(rig.joints, rig.coordinates, strict=True):
        arms = [muscle.computeMomentArm(rig.state, coordinate) for muscle in rig.actuators]
        assert result[f"moment_arms_{joint}"].values[0] == pytest.approx(arms, abs=1e-12)
    fiber = (result["lengths"]["tibia_flexor"] - 0.0594644973) / 0.400062332
    assert result["fiber_lengths"]["tibia_flexor"] == pytest.approx(fiber)
    assert list(result.figures["peak_joint_force_uN"]) == ["coxa", "trochanter", "tibia"]


def test_the_joint_load_is_what_newtons_law_leaves(pendulum, swing):
    window = {"start": 0.01, "end": 0.07}
    result = analyze(pendulum, swing, **window)
    tension = static_optimization(pendulum, swing, **window)["forces"].values
    angle, speed, acceleration = _exact(result.time)
    # In the link's axes x and z: mass times acceleration, less gravity, less each muscle's pull.
    up = np.array([-np.sin(angle), np.cos(angle)])
    forward = np.array([np.cos(angle), np.sin(angle)])
    load = 1e-3 * np.array([-acceleration, speed**2]) + WEIGHT * up
    for x, force in zip((0.2, -0.2), tension.T, strict=True):
        line = x * forward + up - [[x], [0]]
        load -= force * line / np.linalg.norm(line, axis=0)
    assert result["joint_forces"].values[:, [0, 2]] == pytest.approx(load.T, abs=1e-3)


def _constant(time, **levels):
    return Table(time, tuple(levels), np.tile(list(levels.values()), (len(time), 1)))


def test_a_limp_pendulum_swings_as_its_equation_says(pendulum, swing):
    limp = tuple(replace(m, opensim=replace(m.opensim, peak_force=1e-9)) for m in pendulum.muscles)
    limp_pendulum, excitations = replace(pendulum, muscles=limp), _constant(swing.time, front=0)
    result = forward_dynamics(limp_pendulum, excitations, swing, accuracy=1e-8)
    exact = solve_ivp(
        lambda _, y: (y[1], _passive_torque(*y) / INERTIA),
        swing.time[[0, -1]],
        _exact(0.0)[:2],
        t_eval=swing.time,
        rtol=1e-10,
        atol=1e-10,
    )
    assert result["angles"]["swing"] == pytest.approx(exact.y[0], abs=1e-4)
    assert result.notes == ("No excitation was given for back.",)


def test_a_stop_holds_a_clamped_joint_which_otherwise_leaves_its_range(pendulum, swing):
    pull = _constant(swing.time, back=1.0, front=0.0)
    assert 0.8 < forward_dynamics(pendulum, pull)["angles"].values.max() < 0.85
    assert forward_dynamics(pendulum, pull, stops=False)["angles"].values.max() > 0.9


def test_the_leg_replays_its_activations_only_with_the_reserves():
    window = {"start": 0.02, "end": 0.05}
    optimised = static_optimization("published", "walk", **window)
    alone = forward_dynamics("published", optimised, "walk")
    helped = forward_dynamics("published", optimised, "walk", reserves=optimised)
    assert max(helped.figures["rmse_deg"].values()) < 1 < max(alone.figures["rmse_deg"].values())
    assert helped["reserves"].values == pytest.approx(optimised["reserves"].values)
    assert alone.summary()["reserve_torques"] is None


def test_the_leg_moves_through_gimbal_lock_as_in_mujoco(converted):
    rig, model = Rig("published"), mujoco.MjModel.from_xml_string(to_mjcf(converted.anatomy))
    data = mujoco.MjData(model)
    data.qpos, data.qvel = rig.default, np.full(7, 10.0)
    data.qpos[4] = -np.pi / 2
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_ACTUATION)
    mujoco.mj_forward(model, data)
    for muscle in rig.actuators:
        muscle.setAppliesForce(rig.state, False)
    rig.pose(data.qpos, data.qvel)
    rig.model.realizeAcceleration(rig.state)
    accelerations = [coordinate.getAccelerationValue(rig.state) for coordinate in rig.coordinates]
    assert accelerations == pytest.approx(data.qacc, rel=1e-4)


def test_joints_that_follow_stay_on_the_motion():
    excitations = _constant(np.linspace(0.02, 0.04, 11), tibia_flexor=1.0)
    error = forward_dynamics("published", excitations, "walk", follow=PAPER_JOINTS[:6]).figures
    *following, free = error["rmse_deg"].values()
    assert max(following) < 1e-3
    assert free > 1


def test_the_frames_after_a_divergence_have_failed(pendulum, swing, monkeypatch):
    monkeypatch.setattr("flyleg_envs.biomech.tools.forward._STEPS_A_FRAME", 10)
    stiff = replace(pendulum, passive=replace(pendulum.passive, damping=1e4))
    result = forward_dynamics(stiff, _constant(swing.time, back=1.0))
    assert result.failed_frames == tuple(range(1, len(swing)))
    assert "stopped before 0.002 s" in result.notes[0]


@pytest.mark.parametrize(
    ("levels", "options", "message"),
    [
        ({"side": 0.1}, {}, "column 'side'.*front, back"),
        ({"back": 40.0}, {}, "back is 40 at 0 s"),
        ({"back": np.nan}, {}, "back is empty or marked as missing"),
        ({"back": 0.1}, {"follow": ["swing"]}, "no motion for swing"),
        ({"back": 0.1}, {"lock": ["swing"]}, "No joint of pendulum is free"),
        ({"back": 0.1}, {"lock": ["elbow"]}, "Unknown joint 'elbow'. Choose from swing"),
        ({"back": 0.1}, {"start": 1.0}, "from 0 to 0.08 s"),
    ],
)
def test_bad_excitations_and_options_are_refused(pendulum, swing, levels, options, message):
    with pytest.raises(ValueError, match=message):
        forward_dynamics(pendulum, _constant(swing.time, **levels), **options)
