import numpy as np
import pytest
from scipy.optimize import least_squares

from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.library import load_clip
from flyleg_envs.motion.retarget import leg_fit
from flyleg_envs.motion.retarget.leg_fit import Linkage, fit_angles
from tests.motion.labs import joint_positions

LEG = Linkage.of(load_limb("published"))


def positions(qpos):
    return joint_positions(qpos)[:, 1:4]


def wandering(seed, frames, reach):
    """Sines at 500 Hz that go `reach` of the way from the middle to the ends of each range."""
    rng = np.random.default_rng(seed)
    phase = 2 * np.pi * (np.outer(np.arange(frames) / 500, rng.uniform(1, 8, 7)) + rng.random(7))
    return LEG.ranges.mean(axis=1) + reach * np.diff(LEG.ranges)[:, 0] / 2 * np.sin(phase)


def test_positions_match_mujoco_and_derivatives_match_differences():
    qpos = np.random.default_rng(0).uniform(-3, 3, (10, 7))
    located, jacobian = LEG.locate(qpos)
    np.testing.assert_allclose(located, positions(qpos), atol=1e-12)
    for joint, nudge in enumerate(1e-6 * np.eye(7)):
        difference = (positions(qpos + nudge) - positions(qpos - nudge)) / 2e-6
        np.testing.assert_allclose(jacobian[:, joint], difference, atol=1e-8)


@pytest.mark.parametrize("seed", range(8))
def test_any_smooth_motion_inside_the_ranges_is_reached_without_jumps(seed):
    truth = wandering(seed, 200, reach=0.95)
    qpos, _ = fit_angles(LEG, positions(truth), 500)
    assert np.linalg.norm(positions(qpos) - positions(truth), axis=2).max() < 0.002
    assert np.abs(np.diff(qpos, axis=0)).max() < 2 * np.abs(np.diff(truth, axis=0)).max()


def test_a_pose_out_of_reach_gets_as_near_as_scipys_bounded_fit():
    targets = positions(wandering(0, 300, reach=1.4)[::50])
    qpos, reached = fit_angles(LEG, targets, fps=0)
    assert (qpos >= LEG.ranges[:, 0]).all() and (qpos <= LEG.ranges[:, 1]).all()
    assert np.abs(reached - targets).max() > 0.02
    for target, point in zip(targets, reached, strict=True):
        best = least_squares(
            lambda q, target=target: (positions([q])[0] - target).ravel(),
            LEG.ranges.mean(axis=1),
            bounds=LEG.ranges.T,
        )
        assert np.linalg.norm(point - target) < np.linalg.norm(best.fun) + 0.001


def test_windows_leave_no_seam(monkeypatch):
    targets = positions(load_clip("walk").qpos)
    whole, _ = fit_angles(LEG, targets, 500)
    monkeypatch.setattr(leg_fit, "_WINDOW", 56)  # the last has a single frame
    done = []
    np.testing.assert_allclose(fit_angles(LEG, targets, 500, done.append)[0], whole, atol=1e-3)
    assert done == [56, 112, 168, 224, 225]
