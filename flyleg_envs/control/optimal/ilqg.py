"""iLQG with bounded controls, for a batch of problems that share their dynamics.

Each iteration takes linear dynamics and a quadratic cost about the present trajectory, solves that
problem backwards in time with the bounds in force, and searches along the change that it suggests.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from flyleg_envs.control.optimal.dynamics import Dynamics
from flyleg_envs.control.optimal.tracking_cost import Quadratic, TrackingCost
from flyleg_envs.statics.box_qp import solve_boxes

_STEP_SIZES = np.array([1.8, 1.0, 0.7, 0.45, 0.3, 0.15, 0.06, 0.02])
_LEAST_DAMPING, _MOST_DAMPING = 1e-4, 1e3


@dataclass(frozen=True, eq=False)
class Plan:
    """At step `t` and in state `x`, apply `controls[t] + gains[t] @ (x - states[t])`, clipped."""

    states: np.ndarray  # (problems, steps + 1, n)
    controls: np.ndarray  # (problems, steps, m)
    gains: np.ndarray  # (problems, steps, m, n)
    damping: np.ndarray  # (problems,), added to the curvature by the controls in the next iteration

    def control(self, step: int, states: np.ndarray, problems: Any = slice(None)) -> np.ndarray:
        now = problems, step
        return self.controls[now] + np.matvec(self.gains[now], states - self.states[now])


def first_plan(system: Dynamics, start: np.ndarray, controls: np.ndarray) -> Plan:
    """What these controls do from the states `start` (problems, n), with no feedback."""
    count, steps, _ = controls.shape
    states = np.zeros((count, steps + 1, start.shape[-1]))
    gains = np.zeros((*controls.shape, start.shape[-1]))
    plan = Plan(states, controls, gains, np.zeros(count))
    states, controls = follow(system, plan, start[None])
    return replace(plan, states=states[0], controls=controls[0])


def follow(
    system: Dynamics, plan: Plan, starts: np.ndarray, changes: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """The states and controls of trials of a plan, from `starts` (trials, problems, n).

    `changes` (trials, problems, steps, m) are added to the controls.
    """
    states = np.empty((len(starts), *plan.states.shape))
    controls = changes + np.zeros((len(starts), *plan.controls.shape))
    states[:, :, 0] = starts
    for t in range(controls.shape[2]):
        wanted = plan.control(t, states[:, :, t]) + controls[:, :, t]
        controls[:, :, t] = np.minimum(np.maximum(wanted, system.low), system.high)
        states[:, :, t + 1] = system.step(states[:, :, t], controls[:, :, t])
    return states, controls


def improve(system: Dynamics, cost: TrackingCost, plan: Plan) -> tuple[Plan, np.ndarray]:
    """One iteration. Returns the new plan and its cost, which for no problem is higher."""
    slopes = system.linearize(plan.states[:, :-1], plan.controls)
    quadratic = cost.quadratic(plan.states[:, 1:], plan.controls)
    changes, gains = _backward(system, plan, slopes, quadratic)
    tried = np.multiply.outer(_STEP_SIZES, changes)
    starts = np.repeat(plan.states[None, :, 0], len(tried), axis=0)
    states, controls = follow(system, replace(plan, gains=gains), starts, tried)
    states = np.concatenate([plan.states[None], states])
    controls = np.concatenate([plan.controls[None], controls])
    totals = np.nan_to_num(cost.total(states[:, :, 1:], controls), nan=np.inf)
    best_trial = totals.argmin(axis=0)
    best = best_trial, np.arange(len(gains))

    size = np.append(0.0, _STEP_SIZES)[best_trial]
    raised = np.maximum(plan.damping * np.where(size == 0, 8, 2), _LEAST_DAMPING)
    damping = np.where(size < 0.25, raised, plan.damping / np.where(size > 0.5, 2, 1))
    return Plan(states[best], controls[best], gains, damping.clip(max=_MOST_DAMPING)), totals[best]


def with_gains(
    system: Dynamics, cost: TrackingCost, plan: Plan, dampings: np.ndarray
) -> list[Plan]:
    """The same trajectory, with the feedback that each damping gives."""
    slopes = system.linearize(plan.states[:, :-1], plan.controls)
    quadratic = cost.quadratic(plan.states[:, 1:], plan.controls)
    damped = (replace(plan, damping=np.full_like(plan.damping, value)) for value in dampings)
    return [replace(x, gains=_backward(system, x, slopes, quadratic)[1]) for x in damped]


def _backward(
    system: Dynamics, plan: Plan, slopes: np.ndarray, cost: Quadratic
) -> tuple[np.ndarray, np.ndarray]:
    """The best change of each control, and its gains, in the linear-quadratic problem."""
    count, steps, m, n = plan.gains.shape
    # With a constant 1 after the state, one matrix holds a cost's curvature and its slope, and one
    # holds a control's gains and its change.
    moves = np.zeros((steps, count, n + 1, n + 1 + m))
    moves[..., :n, :n], moves[..., :n, n + 1 :] = np.split(slopes.swapaxes(0, 1), [n], axis=-1)
    moves[..., n, n] = 1.0
    by_state = np.zeros((steps, count, n + 1, n + 1))
    by_state[..., :n, :n] = cost.state_curvature.swapaxes(0, 1)
    by_state[..., :n, n] = by_state[..., n, :n] = cost.state_slope.swapaxes(0, 1)
    low, high = system.low - plan.controls, system.high - plan.controls
    laws, to_go = np.empty((count, steps, m, n + 1)), np.zeros((count, n + 1, n + 1))
    identity, damping = np.eye(m), plan.damping[:, None, None] * np.eye(m)
    for t in reversed(range(steps)):
        q = moves[t].mT @ (to_go + by_state[t]) @ moves[t]
        q_ux, q_uu = q[:, n + 1 :, : n + 1], q[:, n + 1 :, n + 1 :] + cost.control_curvature[:, t]
        q_ux[..., n] += cost.control_slope[:, t]

        damped = q_uu + damping
        change, free = solve_boxes(damped, q_ux[..., n], low[:, t], high[:, t], 0.0)
        among_free = np.where(free[:, :, None] & free[:, None], damped, identity)
        law = laws[:, t] = np.linalg.solve(among_free, np.where(free[..., None], -q_ux, 0.0))
        law[..., n] = laws[:, t, :, n] = change

        half = law.mT @ (0.5 * q_uu @ law + q_ux) + 0.5 * q[:, : n + 1, : n + 1]
        to_go = half + half.mT
    return laws[..., n], laws[..., :n]
