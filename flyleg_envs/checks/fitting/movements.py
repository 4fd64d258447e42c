"""How nearly the muscles can give the torques of the recorded movements.

Keypoints determine every angle, so the torques and the muscles' lengths are known in advance.
Only the excitations are unknown, and they are fitted together with the muscles.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from flyleg_envs.checks.fitting.muscles import SUBSTEPS, Fibres, Scans
from flyleg_envs.checks.statics import Statics
from flyleg_envs.engines.skeleton import Array
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.motion.clip import Reference
from flyleg_envs.motion.library import load_clips
from flyleg_envs.motion.stance import TRIPOD_LOAD, find_stance
from flyleg_envs.statics.demand import Demand
from flyleg_envs.tracing.batch import Batch
from flyleg_envs.tracing.memory import Scratch, read, repeat
from flyleg_envs.tracing.values import traced

TRAINING = ("clean-train", "clean-groom-train")
KINDS = ("walking", "walking under load", "grooming")
MOST_EXCITATION = 0.6  # which leaves a controller room to correct its errors
_UNMET = 0.2  # µN mm. The loss is quadratic in a smaller error, and linear in a larger one.
_TOUCHDOWN = 0.006  # s, the standard deviation of the blur with which a load comes and goes


class Recordings:
    """The training clips. `qpos`, `qvel` and the muscles' `torque` are (movements, frames, joints).

    `kinds` has each movement's index in `KINDS`, and `stance` the poses of walking's stance.
    """

    def __init__(self, limb: Limb) -> None:
        walking, grooming = ([Reference.of(x, limb) for x in load_clips(name)] for name in TRAINING)
        demands = [Demand.of(limb.model, clip) for clip in (*walking, *walking, *grooming)]
        self.kinds = np.repeat(range(len(KINDS)), [len(walking), len(walking), len(grooming)])
        arrays = [(x.qpos, x.qvel, x.torque) for x in demands]
        self.qpos, self.qvel, self.torque = np.stack(arrays, axis=1)
        stands = np.array([find_stance(x.landmarks[:, limb.landmarks.claw]) for x in walking])
        loads = gaussian_filter1d(TRIPOD_LOAD * stands, _TOUCHDOWN / CONTROL_DT, mode="nearest")
        levers = np.array([Statics.of(limb, clip.qpos).load for clip in walking])
        self.torque[self.kinds == KINDS.index("walking under load")] -= loads[..., None] * levers
        self.stance = Statics.of(limb, self.qpos[self.kinds == KINDS.index("walking")][stands])


class Movements:
    """For each movement, three means over its frames: of the loss, the effort and unmet torque."""

    def __init__(self, scans: Scans, given: Recordings, default: np.ndarray) -> None:
        count, frames, _ = given.qpos.shape
        self._scans = scans
        self._batch = batch = Batch(count)
        self._genes = batch.variable(len(Fibres._fields), len(scans.names))
        self._excitations = batch.variable(frames, len(scans.names))
        self._motion = [
            batch.constant(x) for x in (default - given.qpos, -given.qvel, given.torque)
        ]
        self.shape = self._excitations.shape
        batch.compile(self._losses, 3)

    def __call__(self, genes: np.ndarray, excitations: np.ndarray) -> np.ndarray:
        """(movements, 3). The first excitation is also the activation that a movement starts at."""
        self._genes[:], self._excitations[:] = genes, excitations
        return self._batch.forward()

    def gradients(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the last call's weighted sum, by its two arguments."""
        genes, excitations = self._batch.backward(weights, self._genes, self._excitations)
        return genes.sum(axis=0), excitations

    def _losses(self) -> Array:
        arms, frames = self._scans.arms, self.shape[1]
        parts = zip(read(self._genes).T, self._scans.sizes, self._scans.volumes, strict=True)
        muscles = [Fibres.of(x).curves(size, volume) for x, size, volume in parts]
        held, totals = Scratch(read(self._excitations, 0)), Scratch(np.zeros(3))
        with repeat(frames) as frame:
            act = held.get()
            turned, turning, torque = (read(x, frame) for x in self._motion)
            states = zip(muscles, arms @ turned, arms @ turning, act, strict=True)
            unmet = traced([muscle.tension(*state) for muscle, *state in states]) @ arms - torque
            loss = np.sum(np.sqrt(1 + (unmet * (1 / _UNMET)) ** 2) - 1)
            totals.set(totals.get() + traced([loss, act @ act, np.sqrt(unmet @ unmet + 1e-12)]))
            excitations = read(self._excitations, frame)
            for _ in range(SUBSTEPS):
                drives = zip(muscles, act, excitations, strict=True)
                act = traced([muscle.activated(*drive) for muscle, *drive in drives])
            held.set(act)
        return totals.get() * (1 / frames)
