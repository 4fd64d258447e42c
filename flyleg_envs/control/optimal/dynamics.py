"""A limb's control step as a function of its state and excitations, and its derivatives.

A state is the angles, the velocities and the activations, side by side.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import Any

import mujoco
import numpy as np

from flyleg_envs.engines import Engine, make_engine
from flyleg_envs.engines.skeleton import Skeleton
from flyleg_envs.statics.optimization import muscle_bounds
from flyleg_envs.tracing.batch import Batch
from flyleg_envs.tracing.memory import read

_NUDGE = 1e-6  # of an angle, an activation or an excitation
_SPEED_NUDGE = 1e-4  # rad/s
_MOST_MEMBERS = 2048
_MOST_ENGINES = 12  # that are kept, each for one size of batch


class Dynamics:
    """Every method takes any number of leading axes. A state that diverged is NaN."""

    def __init__(self, model: mujoco.MjModel, engine: str, threads: int | None) -> None:
        self._model, self._choice = model, (engine, threads)
        self._make = partial(make_engine, model, engine=engine, threads=threads)
        self._engine = lru_cache(_MOST_ENGINES)(self._make)
        self.joints, self.steps = model.nv, 0  # `steps` counts the control steps simulated
        self.low, self.high = muscle_bounds(model)
        self._is_compiled = self._engine(1).name == "compiled"

    def step(self, states: np.ndarray, controls: np.ndarray) -> np.ndarray:
        def advance(states: np.ndarray, controls: np.ndarray) -> np.ndarray:
            engine = self._engine(len(states))
            lost = engine.step(self._load(engine, states, controls)) | np.isnan(states[:, 0])
            after = np.concatenate([engine.qpos, engine.qvel, engine.act], axis=1)
            after[lost] = np.nan
            self.steps += len(states)
            return after

        return _in_parts(advance, _MOST_MEMBERS, states, controls)

    def linearize(self, states: np.ndarray, controls: np.ndarray) -> np.ndarray:
        """The derivatives of `step` by the state and then the controls."""
        if not self._is_compiled:
            return self._differences(states, controls)
        most = max(_MOST_MEMBERS // (2 * self.joints + 1), 1)
        return _in_parts(self._derivatives, most, states, controls)

    @cached_property
    def landmarks(self) -> Callable[[np.ndarray], np.ndarray]:
        """From angles to positions (..., landmarks, 3)."""
        skeleton = Skeleton(self._model, "float64")
        return self._of_angles(skeleton.landmarks, len(skeleton.landmark_sites), 3)

    @cached_property
    def landmark_jacobian(self) -> Callable[[np.ndarray], np.ndarray]:
        """From angles to a row for each coordinate: the torque of a unit force along it."""
        skeleton = Skeleton(self._model, "float64")
        forces = [(k, unit) for k in range(len(skeleton.landmark_sites)) for unit in np.eye(3)]
        return self._of_angles(lambda x: skeleton.torques(x, forces), len(forces), self.joints)

    def _derivatives(self, states: np.ndarray, controls: np.ndarray) -> np.ndarray:
        """A member goes backwards from each angle and each velocity, and one from all activations.

        One is enough for those, since each depends only on itself and its own excitation.
        """
        engine, nq, count = self._reversible, self.joints, len(states)
        device: Any = engine.device
        rows = 2 * nq + 1
        used = count * rows
        controls = np.maximum(controls, 1e-12)  # single precision clips 0, which then has no slope
        engine.ctrl[:used] = self._load(engine, states.repeat(rows, 0), controls.repeat(rows, 0))
        by_qpos, by_qvel, by_act, by_ctrl = (
            device.gradient(x)[:used].reshape(count, rows, -1)
            for x in (engine.qpos, engine.qvel, engine.act, engine.ctrl)
        )
        by_qpos[:] = np.eye(rows, nq)
        by_qvel[:] = np.eye(rows, nq, -nq)
        by_act[:] = np.eye(rows, 1, -2 * nq)
        by_ctrl[:] = 0.0
        advance, _ = engine.stepping
        device.run([advance, advance.backward()], used)  # type: ignore[attr-defined]
        self.steps += count
        slopes = np.nan_to_num(np.concatenate([by_qpos, by_qvel, by_act, by_ctrl], axis=2))
        of_joints, of_activations = slopes[:, :-1], slopes[:, -1:]
        muscles = np.eye(len(self.low))
        own = np.hstack([np.zeros((len(muscles), 2 * nq)), muscles, muscles])
        return np.concatenate([of_joints, of_activations * own], axis=1)

    def _differences(self, states: np.ndarray, controls: np.ndarray) -> np.ndarray:
        """For a model that only MuJoCo can step."""
        point, size = np.concatenate([states, controls], axis=-1), states.shape[-1]
        nudges = np.full(point.shape, _NUDGE)
        nudges[..., self.joints : 2 * self.joints] = _SPEED_NUDGE
        nudges[..., size:][controls + _NUDGE > self.high] *= -1  # past a bound nothing changes
        each = np.eye(point.shape[-1] + 1, point.shape[-1], -1)  # the point itself comes first
        trials = point[..., None, :] + each * nudges[..., None, :]
        after = self.step(trials[..., :size], trials[..., size:])
        slopes = (after[..., 1:, :] - after[..., :1, :]) / nudges[..., None]
        return np.nan_to_num(slopes).swapaxes(-1, -2)

    def _load(self, engine: Engine, states: np.ndarray, controls: np.ndarray) -> np.ndarray:
        """Set the first members' states, and return their excitations."""
        if not self._is_compiled:  # MuJoCo would warn of each NaN
            states, controls = np.nan_to_num(states), np.nan_to_num(controls)
        count, nq = len(states), self.joints
        engine.qpos[:count], engine.qvel[:count] = states[:, :nq], states[:, nq : 2 * nq]
        engine.act[:count] = states[:, 2 * nq :]
        return controls

    @cached_property
    def _reversible(self) -> Engine:
        """In single precision, which is twice as fast, and as good as a step's direction needs."""
        size = max(_MOST_MEMBERS, 2 * self.joints + 1)
        return self._make(size, precision="single", gradients=True)

    def _of_angles(self, function: Callable[[Any], Any], *shape: int) -> Any:
        batch = Batch(_MOST_MEMBERS, gradients=False, dtype="float64")
        qpos = batch.variable(self.joints)
        batch.compile(lambda: function(read(qpos)), *shape)

        def compiled(angles: np.ndarray) -> np.ndarray:
            qpos[: len(angles)] = angles
            return batch.forward(len(angles)).copy()

        return partial(_in_parts, compiled, _MOST_MEMBERS)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._model, *self._choice), {"steps": self.steps}


def _in_parts(function: Callable[..., np.ndarray], most: int, *arrays: np.ndarray) -> np.ndarray:
    """A function of rows, for arrays with any leading axes, on at most so many rows at a time."""
    rows = [x.reshape(-1, x.shape[-1]) for x in arrays]
    parts = [function(*(x[k : k + most] for x in rows)) for k in range(0, len(rows[0]), most)]
    whole = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return whole.reshape(*arrays[0].shape[:-1], *whole.shape[1:])
