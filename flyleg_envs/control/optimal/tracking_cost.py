"""The cost of missing a clip: its landmarks, angles and velocities, and the effort spent."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from flyleg_envs.control.optimal.dynamics import Dynamics
from flyleg_envs.tasks.tracking import SHARPNESS, Tracking

EFFORT = 1e-3  # the cost of a squared excitation, beside a reward of 1 a step
POSITIONS_EFFORT = 0.05  # where effort alone settles the angles that positions leave open


class Quadratic(NamedTuple):
    """Derivatives of a cost, (problems, steps, ...), by each control and the state after it."""

    state_slope: np.ndarray
    state_curvature: np.ndarray
    control_slope: np.ndarray
    control_curvature: np.ndarray


@dataclass(frozen=True, eq=False)
class TrackingCost:
    """Squared distances, or with `exact` the reward that is lost, plus `effort` × excitations².

    The reward is concave in each squared distance. So the tangent there, a weighted square, lies
    above the loss, and whatever lowers the one lowers the other. Its methods take arrays
    (..., problems, steps, size): the controls, and the states after them.
    """

    task: Tracking
    dynamics: Dynamics
    rows: np.ndarray  # (problems, steps): the frame that each step arrives at
    exact: bool
    effort: float = EFFORT

    def total(self, states: np.ndarray, controls: np.ndarray) -> np.ndarray:
        if self.exact:
            missed = 1 - self.rewards(states)
        else:
            xpos, qpos, qvel = (np.sum(x**2, axis=-1) for x in self._errors(states))
            missed = np.stack([xpos.mean(axis=-1), qpos, qvel], axis=-1) @ self._slopes
        return np.sum(missed + self.effort * np.sum(controls**2, axis=-1), axis=-1)

    def rewards(self, states: np.ndarray) -> np.ndarray:
        """(..., problems, steps)"""
        return self.task.total(self.task.terms_of(*self._errors(states)))

    def quadratic(self, states: np.ndarray, controls: np.ndarray) -> Quadratic:
        nq, scale = self.dynamics.joints, self.task.velocity_scale
        xpos, qpos, qvel = self._errors(states)
        xpos_weight, qpos_weight, qvel_weight = self._weights(xpos, qpos, qvel)

        jacobian = self.dynamics.landmark_jacobian(states[..., :nq])
        by_coordinate = np.repeat(xpos_weight[..., 0], 3, axis=-1) / xpos.shape[-2]
        weighted = jacobian.swapaxes(-1, -2) * by_coordinate[..., None, :]
        slope, curvature = np.zeros(states.shape), np.zeros((*states.shape, states.shape[-1]))
        pull = weighted @ xpos.reshape(*states.shape[:-1], -1, 1)
        angles, speeds = slice(nq), slice(nq, 2 * nq)
        slope[..., angles] = pull[..., 0] + qpos_weight * qpos
        slope[..., speeds] = qvel_weight * qvel / scale
        curvature[..., angles, angles] = weighted @ jacobian + qpos_weight[..., None] * np.eye(nq)
        curvature[..., speeds, speeds] = qvel_weight[..., None] * np.eye(nq) / scale**2
        muscles = controls.shape[-1]
        effort = np.broadcast_to(2 * self.effort * np.eye(muscles), (*controls.shape, muscles))
        return Quadratic(slope, curvature, 2 * self.effort * controls, effort)

    def _weights(self, *errors: np.ndarray) -> list[np.ndarray]:
        """The curvature of the square that stands for the cost of each of the three errors."""
        distances = [np.linalg.norm(x, axis=-1, keepdims=True) for x in errors]
        if not self.exact:
            return [np.full_like(x, 2 * k) for k, x in zip(self._slopes, distances, strict=True)]
        xpos, qpos, qvel = distances
        means = xpos.mean(axis=-2, keepdims=True), qpos, qvel
        terms = zip(self._slopes, SHARPNESS.values(), means, distances, strict=True)
        return [slope * np.exp(-k * mean) / np.maximum(x, 1e-2 / k) for slope, k, mean, x in terms]

    @property
    def _slopes(self) -> np.ndarray:
        """How fast the reward falls from 1 with each of the three distances."""
        terms = self.task.terms
        return np.array([k / len(terms) if name in terms else 0.0 for name, k in SHARPNESS.items()])

    def _errors(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        task, nq = self.task, self.dynamics.joints
        qpos, qvel = states[..., :nq], states[..., nq : 2 * nq]
        return (
            self.dynamics.landmarks(qpos) - task.landmarks[self.rows],
            qpos - task.qpos[self.rows],
            (qvel - task.qvel[self.rows]) / task.velocity_scale,
        )
