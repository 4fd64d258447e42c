import copy

import mujoco
import numpy as np
import pytest
from scipy.optimize import lsq_linear

from flyleg_envs.control.optimal.dynamics import Dynamics
from flyleg_envs.control.optimal.ilqg import first_plan, improve
from flyleg_envs.control.optimal.tracking_cost import Quadratic, TrackingCost
from flyleg_envs.envs.setup import load_setup
from flyleg_envs.statics.box_qp import solve_boxes


@pytest.mark.parametrize("seed", range(8))
def test_bounded_problems_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(1, 16)
    matrices = np.hstack([30 * rng.normal(size=(20, 4, size)), np.tile(np.eye(size), (20, 1, 1))])
    targets = 40 * rng.normal(size=(20, 4 + size))
    turned = matrices.swapaxes(1, 2)
    gradients = -(turned @ targets[..., None])[..., 0]
    found, free = solve_boxes(turned @ matrices, gradients, 0, 1, rng.uniform(-1, 2, (20, size)))
    for matrix, target, x, mask in zip(matrices, targets, found, free, strict=True):
        expected = lsq_linear(matrix, target, (0, 1), "bvls", tol=1e-14, max_iter=500)
        np.testing.assert_allclose(x, expected.x, atol=1e-9)
        assert (mask == (expected.active_mask == 0)).all()


class LinearQuadratic:
    """x' = A x + B u, at a cost of |x' - goal|² / 2 + |u|² / 2 a step."""

    def __init__(self, seed, bound):
        rng = np.random.default_rng(seed)
        self.slopes = np.hstack(
            [np.eye(4) + 0.2 * rng.normal(size=(4, 4)), rng.normal(size=(4, 2))]
        )
        self.goals, self.start = rng.normal(size=(12, 4)), rng.normal(size=(1, 4))
        self.low, self.high = np.full(2, -bound), np.full(2, bound)

    def step(self, states, controls):
        return np.concatenate([states, controls], axis=-1) @ self.slopes.T

    def linearize(self, states, controls):
        return np.broadcast_to(self.slopes, (*states.shape, 6))

    def total(self, states, controls):
        return (np.sum((states - self.goals) ** 2, (-1, -2)) + np.sum(controls**2, (-1, -2))) / 2

    def quadratic(self, states, controls):
        ones = [np.broadcast_to(np.eye(n), (1, 12, n, n)) for n in (4, 2)]
        return Quadratic(states - self.goals, ones[0], controls, ones[1])

    def best(self, start):
        """All the controls at once, as one least-squares problem."""

        def states(controls):
            rows = [start]
            for control in controls.reshape(12, 2):
                rows.append(self.step(rows[-1], control))
            return np.ravel(rows[1:])

        idle = states(np.zeros(24))
        matrix = np.vstack([np.column_stack([states(x) - idle for x in np.eye(24)]), np.eye(24)])
        target, bounds = (
            np.append(self.goals.ravel() - idle, np.zeros(24)),
            (self.low[0], self.high[0]),
        )
        return lsq_linear(matrix, target, bounds, "bvls", tol=1e-14).x.reshape(12, 2)


@pytest.mark.parametrize("seed", range(4))
def test_a_linear_quadratic_problem_is_solved_exactly_in_one_iteration(seed):
    problem = LinearQuadratic(seed, np.inf)
    plan, _ = improve(problem, problem, first_plan(problem, problem.start, np.zeros((1, 12, 2))))
    np.testing.assert_allclose(plan.controls[0], problem.best(problem.start[0]), atol=1e-10)
    elsewhere = problem.start + 1
    np.testing.assert_allclose(
        plan.control(0, elsewhere)[0], problem.best(elsewhere[0])[0], atol=1e-10
    )


@pytest.mark.parametrize("seed", range(4))
def test_bounds_are_kept_and_the_cost_never_rises(seed):
    problem = LinearQuadratic(seed, 0.3)
    plan, costs = first_plan(problem, problem.start, np.zeros((1, 12, 2))), []
    for _ in range(25):
        plan, cost = improve(problem, problem, plan)
        costs.append(cost.item())
    best = problem.best(problem.start[0])
    assert np.isclose(abs(best), 0.3).any() and (np.diff(costs) <= 0).all()
    np.testing.assert_allclose(plan.controls[0], best, atol=1e-6)


@pytest.mark.parametrize("engine", ["compiled", "mujoco"])
@pytest.mark.parametrize("tausmooth", [0.0, 0.3])
def test_derivatives_agree_with_mujocos(engine, tausmooth):
    task, rng = load_setup(model="published", tausmooth=tausmooth).task, np.random.default_rng(0)
    model = copy.copy(task.limb.model)
    model.actuator_dynprm[:, :2] = 0.002, 0.005  # slow enough for the activations to matter
    for frame in (10, 90, 170):
        state = np.hstack([task.clip.qpos[frame], task.clip.qvel[frame], rng.uniform(0.1, 0.5, 15)])
        control, data = rng.uniform(0.1, 0.5, 15), mujoco.MjData(model)
        data.qpos[:], data.qvel[:], data.act[:] = np.split(state, [7, 14])
        data.ctrl[:] = control
        expected, a, b = np.eye(29, 44), np.empty((29, 29)), np.empty((29, 15))
        for _ in range(20):  # the chain rule, through MuJoCo's derivatives of each substep
            mujoco.mjd_transitionFD(model, data, 1e-7, True, a, b, None, None)
            expected = a @ expected + b @ np.eye(15, 44, 29)
            mujoco.mj_step(model, data)
        found = Dynamics(model, engine, 1).linearize(state, control)
        np.testing.assert_allclose(found, expected, rtol=1e-3, atol=2e-4)
        assert abs(expected[7:14, 14:]).max() > 1


def test_an_excitation_at_its_bound_of_zero_has_a_slope():
    model = copy.copy(load_setup(model="published").limb.model)
    model.actuator_ctrlrange[:, 0] = 0.0
    state, control = np.hstack([model.key_qpos[0], np.zeros(22)]), np.zeros(15)
    found, expected = (Dynamics(model, x, 1).linearize(state, control) for x in ("auto", "mujoco"))
    np.testing.assert_allclose(found[14:, 29:], expected[14:, 29:], atol=0.01)
    assert expected[14:, 29:].max() > 0.5


@pytest.mark.parametrize("exact", [False, True])
def test_the_costs_slope_is_its_derivative(exact):
    task, rng = load_setup(model="published").task, np.random.default_rng(0)
    cost = TrackingCost(task, Dynamics(task.limb.model, "auto", 1), np.array([[40]]), exact)
    state = np.hstack([task.clip.qpos[40], task.clip.qvel[40], np.zeros(15)])
    state += rng.normal(size=29) * np.repeat([0.05, 5, 0], [7, 7, 15])
    states, controls = state[None, None], rng.random((1, 1, 15))
    nudges = 1e-6 * np.eye(29)[:, None, None]
    expected = (
        cost.total(states + nudges, controls) - cost.total(states - nudges, controls)
    ) / 2e-6
    found = cost.quadratic(states, controls).state_slope
    np.testing.assert_allclose(found.ravel(), expected.ravel(), rtol=1e-4, atol=1e-8)
