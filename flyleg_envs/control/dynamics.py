"""A limb's control step as a function of its state and excitations, and its derivatives.

A state is the angles, the velocities and the activations, side by side.
"""

import mujoco
import numpy as np

from flyleg_envs.engines import Engine, make_engine

_NUDGE = 1e-6  # of an angle, an activation or an excitation
_SPEED_NUDGE = 1e-4  # rad/s
_MOST_MEMBERS = 8192


class Dynamics:
    """Every method takes any number of leading axes. A state that diverged is NaN."""

    def __init__(self, model: mujoco.MjModel, engine: str, threads: int | None) -> None:
        self._model, self._choice = model, (engine, threads)
        self._engines: dict[int, Engine] = {}
        self.joints, self.steps = model.nv, 0  # `steps` counts the control steps simulated
        self.low, self.high = muscle_bounds(model)

    def step(self, states: np.ndarray, controls: np.ndarray) -> np.ndarray:
        rows, nq = _rows(np.concatenate([states, controls], axis=-1)), self.joints
        after = np.empty((len(rows), states.shape[-1]))
        for first in range(0, len(rows), _MOST_MEMBERS):
            part = rows[first : first + _MOST_MEMBERS]
            lost = ~np.isfinite(part).all(axis=1)
            part[lost] = 0.0
            engine = self._engine(len(part))
            engine.qpos[:], engine.qvel[:] = part[:, :nq], part[:, nq : 2 * nq]
            engine.act[:] = part[:, 2 * nq : states.shape[-1]]
            lost |= engine.step(part[:, states.shape[-1] :])
            state = np.concatenate([engine.qpos, engine.qvel, engine.act], axis=1)
            state[lost] = np.nan
            after[first : first + _MOST_MEMBERS] = state
        self.steps += len(rows)
        return after.reshape(states.shape)

    def linearize(self, states: np.ndarray, controls: np.ndarray) -> np.ndarray:
        """The derivatives of `step` by the state and then the controls, by forward differences."""
        point, size = np.concatenate([states, controls], axis=-1), states.shape[-1]
        nudges = np.full(point.shape, _NUDGE)
        nudges[..., self.joints : 2 * self.joints] = _SPEED_NUDGE
        nudges[..., size:][controls + _NUDGE > self.high] *= -1  # past a bound nothing changes
        trials = _nudged(point, nudges)
        return _differences(self.step(trials[..., :size], trials[..., size:]), nudges)

    def landmarks(self, qpos: np.ndarray) -> np.ndarray:
        """Their coordinates, side by side."""
        rows, found = np.nan_to_num(_rows(qpos)), []
        for first in range(0, len(rows), _MOST_MEMBERS):
            part = rows[first : first + _MOST_MEMBERS]
            engine = self._engine(len(part))
            engine.qpos[:] = part
            engine.forward()
            found.append(engine.landmarks.reshape(len(part), -1).copy())
        return np.concatenate(found).reshape(*qpos.shape[:-1], -1)

    def landmark_jacobian(self, qpos: np.ndarray) -> np.ndarray:
        nudges = np.full(qpos.shape, _NUDGE)
        return _differences(self.landmarks(_nudged(qpos, nudges)), nudges)

    def _engine(self, size: int) -> Engine:
        engine = self._engines.pop(size, None) or make_engine(self._model, size, *self._choice)
        self._engines = dict([*self._engines.items(), (size, engine)][-12:])  # the latest used
        return engine


def muscle_bounds(model: mujoco.MjModel) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest excitation that make a difference to each muscle."""
    low, high = np.where(model.actuator_ctrllimited, model.actuator_ctrlrange.T, [[0.0], [1.0]])
    return low.clip(0.0, 1.0), high.clip(0.0, 1.0)


def _rows(values: np.ndarray) -> np.ndarray:
    return values.reshape(-1, values.shape[-1])


def _nudged(point: np.ndarray, nudges: np.ndarray) -> np.ndarray:
    """(..., 1 + n, n): the point, and then the point with each entry nudged in turn."""
    size = point.shape[-1]
    return point[..., None, :] + np.eye(size + 1, size, -1) * nudges[..., None, :]


def _differences(values: np.ndarray, nudges: np.ndarray) -> np.ndarray:
    slopes = (values[..., 1:, :] - values[..., :1, :]) / nudges[..., None]
    return np.nan_to_num(slopes).swapaxes(-1, -2)
