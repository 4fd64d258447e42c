"""The torque that a motion needs and its muscles do not give, compiled for many frames at once."""

import mujoco
import numpy as np

from flyleg_envs.engines.base import VARIABLE_FIELDS, fingerprint
from flyleg_envs.engines.compiled.equations import Equations, State
from flyleg_envs.engines.skeleton import Skeleton
from flyleg_envs.model.limb import CONTROL_DT, Landmarks
from flyleg_envs.tracing.batch import Batch
from flyleg_envs.tracing.device import Physics
from flyleg_envs.tracing.memory import lookup, read, read_shared, repeat, stop_unless, write

_FIELDS = (*VARIABLE_FIELDS, "wrap_prm")  # that a model's fits differ in; the last has fixed arms
_NUDGE = 1e-7  # of an angle or an activation


class Mechanics:
    """A frame's inputs are the angles before it, its angles and activations, and the angles after.

    Its outputs are the torque that is lacking at each joint, and the landmarks' positions. A
    joint's limit gives no torque here.
    """

    def __init__(self, model: mujoco.MjModel, frames: int) -> None:
        self._model, self._landmarks = model, Landmarks.of(model)
        self._fields = {x: getattr(model, x).copy() for x in _FIELDS}
        self._batch = batch = Batch(frames, gradients=False, dtype="float64")
        size = 3 * model.nv + model.nu
        self._inputs, self._loads = batch.variable(size), batch.variable(3)
        self._nudges = _NUDGE * np.eye(1 + size, size, -1)  # the inputs themselves come first
        self._sloped = np.zeros(1)
        arrays = [self._inputs, self._loads, self._nudges, self._sloped, *self._fields.values()]
        same = Physics((Mechanics, fingerprint(model)), arrays)
        batch.compile(
            self._evaluate, 1 + size, model.nv + 3 * len(self._landmarks.names), same=same
        )

    def use(self, model: mujoco.MjModel, loads: np.ndarray | float) -> None:
        """Take the muscles and joints of a model with the same parts, and the claw's force.

        That is (frames, 3), in µN.
        """
        self._loads[:] = loads
        for name, values in self._fields.items():
            values[:] = getattr(model, name)

    def __call__(self, inputs: np.ndarray, sloped: bool) -> tuple[np.ndarray, np.ndarray]:
        """The outputs (frames, outputs), and if `sloped` their slopes (frames, outputs, inputs)."""
        self._inputs[:], self._sloped[0] = inputs, sloped
        outputs, nudged = np.split(self._batch.forward()[:, : None if sloped else 1], [1], axis=1)
        return outputs[:, 0].copy(), ((nudged - outputs) * (1 / _NUDGE)).mT

    def _evaluate(self) -> None:
        model, skeleton = self._model, Skeleton(self._model, "float64")
        fields = {name: read_shared(values) for name, values in self._fields.items()}
        equations, given = Equations(skeleton, fields), read(self._inputs)
        force = read(self._loads)
        with repeat(len(self._nudges)) as trial:
            inputs = given + lookup(self._nudges, trial)
            before, qpos, act, after = np.split(inputs, np.cumsum([model.nv, model.nv, model.nu]))
            qvel = (after - before) * (0.5 / CONTROL_DT)
            qacc = (after - 2 * qpos + before) * CONTROL_DT**-2
            load = skeleton.torques(qpos, [(self._landmarks.claw, force)])[0]
            pose, _ = equations.muscles(State(qpos, qvel, act))
            matrix, torque = equations.forces(pose, load)
            positions = skeleton.landmarks(qpos).ravel()
            write(self._batch.terms, np.concatenate([matrix @ qacc - torque, positions]), trial)
            stop_unless(read_shared(self._sloped)[0] > 0)
