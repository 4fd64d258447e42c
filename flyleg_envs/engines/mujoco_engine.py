"""The reference engines: MuJoCo itself, for one `MjData` and for a batch."""

from typing import Any

import mujoco
import numpy as np
from mujoco.batch import Batch

from flyleg_envs.engines.base import Engine
from flyleg_envs.model.limb import Landmarks

# MuJoCo resets a diverged simulation without an error. Only these three counters tell.
_DIVERGENCE = slice(
    int(mujoco.mjtWarning.mjWARN_BADQPOS), int(mujoco.mjtWarning.mjWARN_BADQACC) + 1
)


class _MujocoEngine(Engine):
    name = "mujoco"

    def _bind(self, field: Any, warnings: np.ndarray) -> None:
        """Make the arrays views of MuJoCo's own. `field` gives one, members first, by its name."""
        self.qpos, self.qvel, self.act = field("qpos"), field("qvel"), field("act")
        self.torque, self._ctrl = field("qfrc_applied"), field("ctrl")
        self.muscle_length = field("actuator_length")
        self.muscle_velocity = field("actuator_velocity")
        self.muscle_force = field("actuator_force")
        self._site_xpos = field("site_xpos")
        self._warnings = warnings[:, _DIVERGENCE]
        self._landmarks = Landmarks.of(self.model)
        self._nobody = np.zeros(self.size, dtype=bool)
        self._nobody.flags.writeable = False
        _stop_default_log_file()
        self.forward()

    @property
    def landmarks(self) -> np.ndarray:
        return self._landmarks.locate(self._site_xpos)

    def _take_diverged(self) -> np.ndarray:
        if not np.count_nonzero(self._warnings):
            return self._nobody
        diverged = np.count_nonzero(self._warnings, axis=1) > 0
        self._warnings[:] = 0
        return diverged


class SingleEngine(_MujocoEngine):
    """One member, which lives in an `MjData` that its owner may read, change and show."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData | None = None) -> None:
        super().__init__(model, size=1, threads=1)
        self.data = mujoco.MjData(model) if data is None else data
        self._bind(lambda name: getattr(self.data, name)[None], self.data.warning.number[None])

    def forward(self, members: np.ndarray | None = None) -> None:
        mujoco.mj_forward(self.model, self.data)

    def _step(self, ctrl: np.ndarray) -> np.ndarray:
        self._ctrl[:] = ctrl
        mujoco.mj_step(self.model, self.data, self.substeps)
        mujoco.mj_forward(self.model, self.data)
        return self._take_diverged()

    def _load(self, members: np.ndarray, fields: dict[str, np.ndarray]) -> None:
        for field, values in fields.items() if len(members) else ():
            getattr(self.model, field)[:] = values[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model, self.data), super().__reduce__()[2]


class BatchEngine(_MujocoEngine):
    """Any number of members, on `mujoco.batch`."""

    def __init__(self, model: mujoco.MjModel, size: int, threads: int) -> None:
        super().__init__(model, size, threads)
        self._batch = Batch(model, size, min(threads, size))
        self._bind(self._batch.bind, self._batch.warning[:, :, 1])

    def forward(self, members: np.ndarray | None = None) -> None:
        self._batch.forward(None if members is None else np.unique(members))

    def _step(self, ctrl: np.ndarray) -> np.ndarray:
        self._ctrl[:] = ctrl
        self._batch.step(nstep=self.substeps, stage=mujoco.mjtStage.mjSTAGE_ACC)
        return self._take_diverged()

    def _load(self, members: np.ndarray, fields: dict[str, np.ndarray]) -> None:
        for field, values in fields.items():
            self._batch.expand(field)[members] = values


def _stop_default_log_file() -> None:
    """Keep MUJOCO_LOG.TXT out of the working directory. A log file that the user chose stays."""
    config = mujoco.MjLogConfig.get()
    if config.logfile == "MUJOCO_LOG.TXT":
        config.logto_file = False
        config.set()
