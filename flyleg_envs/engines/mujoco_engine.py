"""The reference engines: MuJoCo itself, for one `MjData` and for a batch."""

import copy
import ctypes
import os
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import mujoco
import numpy as np
from mujoco.batch import Batch, SimulationError

from flyleg_envs.engines.base import Engine
from flyleg_envs.model.contacts import mean_forces
from flyleg_envs.model.limb import Landmarks
from flyleg_envs.tracing.device import Device, Stage
from flyleg_envs.tracing.processor import Processor

# MuJoCo resets a diverged simulation without an error. Only these three counters tell.
_DIVERGENCE = slice(
    int(mujoco.mjtWarning.mjWARN_BADQPOS), int(mujoco.mjtWarning.mjWARN_BADQACC) + 1
)
_WHOLE_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
# An engine's arrays, and MuJoCo's names for them.
_INPUTS = {"qpos": "qpos", "qvel": "qvel", "act": "act", "torque": "qfrc_applied", "ctrl": "ctrl"}
_RESULTS = {f"muscle_{x}": f"actuator_{x}" for x in ("length", "velocity", "force")}
# The rest of MuJoCo's state: what some models carry from step to step, and what a user may set.
_CARRIED = ("history", "plastic", "plugin_state", "time")
_SET_BY_USERS = ("xfrc_applied", "eq_active", "mocap_pos", "mocap_quat", "userdata")


class _MujocoEngine(Engine):
    name = "mujoco"

    def __init__(self, model: mujoco.MjModel, size: int, device: Device, dtype: str) -> None:
        super().__init__(model, size, device, dtype)
        self._frame, fresh = Landmarks.of(model), mujoco.MjData(model)
        self._fresh = {name: np.array(getattr(fresh, name)) for name in _CARRIED}
        self._carried = {name: self._for_each(x) for name, x in self._fresh.items()}
        _stop_default_log_file()

    @property
    def stepping(self) -> list[Stage]:
        return [self._step]

    @property
    def updating(self) -> list[Stage]:
        return [self._update]

    @property
    def restarting(self) -> list[Stage]:
        return [self._forget, self._update]

    def run(self, stages: list[Stage]) -> None:
        for stage in stages:  # on all members at once, since MuJoCo has threads of its own
            stage(0, self.size)

    def prescribe(self, joints: Sequence[int]) -> None:
        super().prescribe(joints)
        self.vary(dof_armature=self.parameter("dof_armature"))

    def get_state(self) -> dict[str, np.ndarray]:
        return super().get_state() | {name: x.copy() for name, x in self._carried.items()}

    def set_state(self, state: Mapping[str, np.ndarray]) -> None:
        super().set_state(state)
        for name, values in self._carried.items():
            values[:] = state.get(name, self._fresh[name])

    def take_forces(self, on_geoms: np.ndarray, member: int = 0) -> None:
        """Set `contact_force` from the `mean_forces` of a step."""
        self.contact_force[member] = on_geoms[self._spheres] @ self._frame.axes

    @abstractmethod
    def _step(self, first: int, end: int) -> None: ...

    @abstractmethod
    def _update(self, first: int, end: int) -> None: ...

    def _advance(self, member: int, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """One control step of one member's data."""
        step = partial(mujoco.mj_step, model, data)
        if self._spheres:
            self.take_forces(mean_forces(model, data, step, self.substeps), member)
        else:
            step(self.substeps)

    def _forget(self, first: int, end: int) -> None:
        if np.count_nonzero(self.chosen):
            for name, values in self._carried.items():
                values[self.chosen] = self._fresh[name]

    def _fields(self, members: np.ndarray) -> dict[str, np.ndarray]:
        """The members' own values, with the two fields that MuJoCo derives from armature."""
        fields = {field: table[members] for field, table in self._varied.items()}
        if (armature := fields.get("dof_armature")) is not None:
            inertia = self._link_inertia + armature[:, :, None] * np.eye(self.model.nv)
            fields["dof_invweight0"] = np.linalg.inv(inertia).diagonal(axis1=1, axis2=2)
            armature[:, self._prescribed] = self._prescribed_inertia
            fields["dof_M0"] = armature + self._link_inertia.diagonal()
        return fields


class SingleEngine(_MujocoEngine):
    """One member, whose `MjModel` and `MjData` its owner may read, change and show."""

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData | None = None,
        nominal: dict[str, np.ndarray] | None = None,
    ) -> None:
        super().__init__(model, 1, Processor(), "float64")
        self.data = data = mujoco.MjData(model) if data is None else data
        for ours, theirs in (_INPUTS | _RESULTS).items():
            setattr(self, ours, getattr(data, theirs)[None])
        self._carried |= {x: getattr(data, x)[None] for x in _CARRIED if x != "time"}
        self._warnings = data.warning.number[_DIVERGENCE]
        self._nominal = nominal or {}  # of the varied fields, which the model no longer has
        self._loaded: dict[str, np.ndarray] = {}
        self._carried["time"][0] = data.time
        self.forward()

    def nominal(self, field: str) -> np.ndarray:
        return self._nominal.setdefault(field, getattr(self.model, field).copy())

    def adopt_edits(self) -> None:
        """Take whatever the owner has written to a varied field as the model's own value."""
        for field in self._loaded.keys() & self._varied.keys():
            values = getattr(self.model, field)
            edited = values != self._loaded[field]
            self.nominal(field)[edited] = self._varied[field][0, edited] = values[edited]

    def renewed(self, model: mujoco.MjModel, data: mujoco.MjData) -> "SingleEngine":
        """An engine for a copy of the model and data, or for the same after an edit."""
        self.adopt_edits()
        return SingleEngine(model, data, self._nominal)

    def get_state(self) -> dict[str, np.ndarray]:
        self._carried["time"][0] = self.data.time
        return super().get_state() | {x: getattr(self.data, x)[None].copy() for x in _SET_BY_USERS}

    def set_state(self, state: Mapping[str, np.ndarray]) -> None:
        super().set_state(state)
        self.data.time = self._carried["time"][0]
        for name in state.keys() & _SET_BY_USERS:
            getattr(self.data, name)[:] = state[name][0]

    def look(self, first: int = 0, end: int = 1) -> None:
        """Bring the results up to date with the data."""
        mujoco.mj_forward(self.model, self.data)
        self.landmarks[0] = self._frame.locate(self.data.site_xpos)

    def _step(self, first: int, end: int) -> None:
        self._advance(0, self.model, self.data)
        self.look()
        self.diverged[0] = diverged = np.count_nonzero(self._warnings)
        if diverged:
            self._warnings[:] = 0

    def _update(self, first: int, end: int) -> None:
        for field, values in self._fields(np.arange(1)).items():
            getattr(self.model, field)[:] = self._loaded[field] = values[0]
        self.look()

    def _forget(self, first: int, end: int) -> None:
        super()._forget(first, end)
        self.data.time = 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        self.adopt_edits()
        return type(self), (self.model, self.data, self._nominal), self.__getstate__()


class BatchEngine(_MujocoEngine):
    """Any number of members, on `mujoco.batch`. Its state is that of its first batch.

    A fork loses a batch's threads, so the new process works on a batch of its own.
    """

    def __init__(self, model: mujoco.MjModel, size: int, device: Device, dtype: str) -> None:
        super().__init__(model, size, device, dtype)
        self._simulated_model = copy.copy(model)
        self._own = copy.copy(model), mujoco.MjData(model)
        self._new_batch()
        self._first = self._batch
        for ours, theirs in _INPUTS.items():
            setattr(self, ours, self._first.bind(theirs))
        self._carried = {name: self._first.bind(name) for name in _CARRIED}
        self.forward()

    def _new_batch(self) -> None:
        self._pid = os.getpid()
        self._batch = Batch(self._simulated_model, self.size, min(self.threads, self.size))
        self._results = [(getattr(self, a), self._batch.bind(b)) for a, b in _RESULTS.items()]
        self._site_xpos = self._batch.bind("site_xpos")
        self._warnings = self._batch.warning[:, _DIVERGENCE, 1]
        for field, values in self._fields(np.arange(self.size)).items():
            self._batch.expand(field)[:] = values

    def _step(self, first: int, end: int) -> None:
        if self._spheres:
            self._step_each()
            return
        self._call(slice(None), "step", nstep=self.substeps, stage=mujoco.mjtStage.mjSTAGE_ACC)
        self.diverged[:] = self._batch.status
        if np.count_nonzero(self._warnings):
            self.diverged |= self._warnings.any(axis=1)
            self._warnings[:] = 0

    def _step_each(self) -> None:
        """A batch does not give out the forces of contacts, so the members take turns."""
        model, data = self._own
        fields, warnings = self._fields(np.arange(self.size)), data.warning.number[_DIVERGENCE]
        for member, state in enumerate(self._first.state):
            for field, values in fields.items():
                getattr(model, field)[:] = values[member]
            warnings[:] = 0
            mujoco.mj_setState(model, data, state, _WHOLE_STATE)
            try:
                self._advance(member, model, data)
            except mujoco.FatalError:  # which a batch would also keep from the other members
                mujoco.mj_resetData(model, data)
                warnings[:] = 1
            mujoco.mj_getState(model, data, state, _WHOLE_STATE)
            self.diverged[member] = warnings.any()
        self._call(slice(None), "forward", stage=mujoco.mjtStage.mjSTAGE_ACC)

    def _update(self, first: int, end: int) -> None:
        if len(members := self.chosen.nonzero()[0]):
            for field, values in self._fields(members).items():
                self._batch.expand(field)[members] = values
            self._call(members, "forward", members)

    def _call(self, members: Any, method: str, *args: Any, **kwargs: Any) -> None:
        if self._pid != os.getpid():
            self.__del__()
            self._new_batch()
        batch, first = self._batch, self._first
        if batch is not first:
            batch.state[:] = first.state
        with suppress(SimulationError):  # the batch's `status` tells whose it was
            getattr(batch, method)(*args, **kwargs)
        if batch is not first:
            first.state[:] = batch.state
        for ours, theirs in self._results:
            ours[members] = theirs[members]
        self.landmarks[members] = self._frame.locate(self._site_xpos[members])

    def __del__(self) -> None:
        # Freeing an inherited batch would wait for good for threads that this process lacks.
        if getattr(self, "_pid", os.getpid()) != os.getpid():
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._batch))


def _stop_default_log_file() -> None:
    """Keep MUJOCO_LOG.TXT out of the working directory. A log file that the user chose stays."""
    config = mujoco.MjLogConfig.get()
    if config.logfile == "MUJOCO_LOG.TXT":
        config.logto_file = False
        config.set()
