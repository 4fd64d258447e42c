"""How well a leg can make the recorded movements, by collocation.

Each movement has angles and excitations of its own, which are fitted together with the leg. Only
the positions that the angles give are held to the recording, so the mechanics choose the angle
that keypoints leave open.
"""

import copy
from collections.abc import Sequence

import numpy as np
from scipy.interpolate import BSpline

from flyleg_envs.biomech.physiology.genes import Genes
from flyleg_envs.engines.compiled.equations import State
from flyleg_envs.engines.skeleton import Array
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.motion.clip import Reference
from flyleg_envs.statics.demand import spline_through
from flyleg_envs.tracing.batch import Batch
from flyleg_envs.tracing.memory import Scratch, read, repeat
from flyleg_envs.tracing.values import traced

# Each error's weight in the loss, which is 1 for 10 µm and for 0.1 µN mm.
WEIGHTS = {"position": 0.01**-2, "torque": 0.1**-2, "effort": 3.0, "range": 1e3}
MOST_EXCITATION = 0.5  # which leaves a controller room to correct its errors
_KNOTS_APART = 0.008  # s
_SUBSTEPS = 2  # of activation in a frame


class Movements:
    """`loads` (movements, frames) is the force on the claw, in µN straight up.

    The unknowns of a movement are splines: the change of its angles from the clip's, and its
    excitations, the first of which is also the activation that it starts with.
    """

    def __init__(self, genes: Genes, clips: Sequence[Reference], loads: np.ndarray) -> None:
        self._genes = genes
        time, model = clips[0].time, genes.model
        inner = np.linspace(time[0], time[-1], round(np.ptp(time) / _KNOTS_APART) + 1)
        splines = BSpline(np.pad(inner, 3, "edge"), np.eye(len(inner) + 2), 3)
        self._bases = np.stack([splines(time, order) for order in range(3)]).astype("float32")
        self.shapes = [(len(clips), len(inner) + 2, size) for size in (model.nv, model.nu)]

        self._batch = batch = Batch(len(clips))
        curves = [spline_through(time, clip.qpos) for clip in clips]
        self._recorded = np.array(
            [[x(time, order) for x in curves] for order in range(3)], "float32"
        )
        self._values = batch.variable(genes.size)
        self._motion = [batch.variable(len(time), model.nv) for _ in range(3)]
        self._excitations = batch.variable(len(time), model.nu)
        self._landmarks = batch.constant(np.array([clip.landmarks for clip in clips]))
        self._loads = batch.constant(loads)
        batch.compile(self._errors, len(WEIGHTS))

    def __call__(
        self, genes: np.ndarray, changes: np.ndarray, excitations: np.ndarray
    ) -> np.ndarray:
        """Each movement's mean squares (movements, `WEIGHTS`), in mm, µN mm, activation and rad."""
        self._values[:] = genes
        for array, recorded, basis in zip(self._motion, self._recorded, self._bases, strict=True):
            np.add(recorded, basis @ changes, out=array)
        np.matmul(self._bases[0], excitations, out=self._excitations)
        return self._batch.forward()

    def gradients(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By the three arguments of the last call."""
        variables = self._values, self._excitations, *self._motion
        genes, excitations, *motion = self._batch.backward(weights, *variables)
        changes = np.sum([basis.T @ x for basis, x in zip(self._bases, motion, strict=True)], 0)
        return genes.sum(axis=0), changes, self._bases[0].T @ excitations

    def _errors(self) -> Array:
        model, skeleton = copy.copy(self._genes.model), self._genes.skeleton
        model.opt.timestep = CONTROL_DT / _SUBSTEPS
        frames = self._loads.shape[1]
        equations = self._genes.equations(read(self._values), model)
        low, high = model.jnt_range.T
        held, totals = Scratch(read(self._excitations, 0)), Scratch(np.zeros(len(WEIGHTS)))
        with repeat(frames) as frame:
            act = held.get()
            qpos, qvel, qacc = (read(x, frame) for x in self._motion)
            load = skeleton.torques(qpos, [(-1, traced([0.0, 0.0, read(self._loads, frame)]))])[0]
            matrix, torque = equations.forces(State(qpos, qvel, act), load)
            misses = skeleton.landmarks(qpos) - read(self._landmarks, frame)
            unmet, outside = matrix @ qacc - torque, qpos - np.clip(qpos, low, high)
            squares = {
                "position": np.sum(misses**2) / len(misses),
                "torque": unmet @ unmet,
                "effort": act @ act,
                "range": outside @ outside,
            }
            totals.set(totals.get() + traced([squares[name] for name in WEIGHTS]))
            excitations = read(self._excitations, frame)
            for _ in range(_SUBSTEPS):
                act = equations.activated(act, excitations)
            held.set(act)
        return totals.get() * (1 / frames)
