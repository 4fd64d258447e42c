"""Planted gaits, whose every figure is known."""

import numpy as np
import pytest

from flyleg_envs.motion.steps import find_steps, mean_phase

DT = 0.002


def gait(lags, period=50, swing=15, speed=15.0, lift=0.2, frames=500, slip=0.0):
    """Each leg lifts `lags` frames after the first. A share `slip` of a stride is slid."""
    frame = np.arange(frames)
    cycle, at = np.divmod(frame[:, None] - 5 - np.array(lags), period)
    flown, stood = np.minimum((at + 1) / swing, 1), np.maximum(at + 1 - swing, 0) / (period - swing)
    x = speed * period * DT * (cycle + (1 - slip) * flown + slip * stood)
    z = 0.03 + lift * np.where(at < swing, np.sin(np.pi * (at + 1) / (swing + 1)), 0)
    way = np.array([0.6, -0.8])
    return np.dstack([x[..., None] * way, z]), at >= swing, np.outer(speed * DT * frame, way)


@pytest.mark.parametrize("seed", range(10))
def test_a_planted_gait_is_found(seed):
    rng = np.random.default_rng(seed)
    period, swing = rng.choice([25, 50, 100]), rng.choice([7, 11, 15])
    lags, (speed, lift, slip) = rng.integers(0, period, 6), rng.uniform(0.01, (25, 0.3, 1))
    steps = find_steps(*gait(lags, period, swing, speed, lift, 1000, slip))
    np.testing.assert_allclose(steps.swing, swing * DT)
    np.testing.assert_allclose(steps.stance, (period - swing) * DT)
    np.testing.assert_allclose(steps.speed, speed)
    np.testing.assert_allclose(steps.lift, lift)
    np.testing.assert_allclose(steps.phase, (lags - lags[steps.leg, None]) % period / period)
    np.testing.assert_allclose([steps.rate, steps.touchdown_rate], 1 / (period * DT), atol=0.51)
    assert steps.ground_share == pytest.approx(slip, abs=0.005)


def test_a_bounce_is_a_touchdown_and_anything_longer_is_a_step():
    claws, touching, body = gait([0, 0, 0, 0])
    at = (np.arange(500) - 5) % 50
    touching[(at >= 20) & (at < 22), 1] = False  # 4 ms aloft
    touching[(at >= 20) & (at < 23), 2] = False  # 6 ms aloft
    touching[at == 7, 3] = True  # a scuff in the swing
    steps = find_steps(claws, touching, body)
    assert steps.rate.tolist() == [10, 10, 20, 20]
    assert steps.touchdown_rate.tolist() == [10, 20, 20, 20]
    assert np.count_nonzero(steps.lift[steps.leg == 2] == 0) == 9


def test_nothing_runs_from_one_episode_into_the_next():
    one = gait([0, 25], frames=260, slip=0.1)
    twice = find_steps(*(np.concatenate([x, x]) for x in one), np.repeat([3, 1], 260))
    once = find_steps(*one)
    for name in "swing", "stance", "speed", "lift":
        np.testing.assert_array_equal(getattr(twice, name), np.tile(getattr(once, name), 2))
    np.testing.assert_allclose(twice.rate, once.rate)
    np.testing.assert_allclose(twice.touchdown_rate, once.touchdown_rate)
    assert twice.ground_share == pytest.approx(once.ground_share)


def test_a_dragged_leg_takes_no_steps_and_has_no_phase():
    claws, touching, body = gait([0, 25])
    touching[:, 1] = True
    steps = find_steps(claws, touching, body)
    assert steps.rate.tolist() == [10, 0] and np.isnan(mean_phase(steps.phase[:, 1]))
    assert steps.ground_share == pytest.approx(0.5, abs=0.01)
    still = find_steps(0 * claws, touching | True, 0 * body)
    assert (still.phase.shape, still.ground_share) == ((0, 2), 0)


def test_the_mean_of_phases_goes_round():
    assert mean_phase(np.array([0.8, 0.1, np.nan])) == pytest.approx(0.95)
