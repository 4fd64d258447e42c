"""The interface that every engine has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.engines.skeleton import Skeleton, force_targets
from flyleg_envs.model.columns import FORCE
from flyleg_envs.model.contacts import spheres
from flyleg_envs.model.limb import Landmarks, prepare, substeps
from flyleg_envs.tracing.device import Device, Stage, padded
from flyleg_envs.tracing.memory import read, write
from flyleg_envs.values import one_of

_CURVES = ("actuator_gainprm", "actuator_biasprm")
_NOT_NEGATIVE = ("dof_armature", "dof_damping", "jnt_stiffness", "geom_friction")
VARIABLE_FIELDS = (
    *_CURVES,
    "actuator_dynprm",
    "actuator_lengthrange",
    "site_pos",
    "dof_armature",
    "dof_damping",
    "jnt_stiffness",
    "qpos_spring",
    "geom_friction",
)

# A prescribed joint gets this many times the model's largest inertia, so that nothing but the
# torque meant for it changes its motion. Both engines then need no code of their own for it.
_PRESCRIBED_INERTIA = 1e14
_STATE = ("qpos", "qvel", "act", "torque", "ctrl", "contact_force")


class Engine(ABC):
    """The physics of `size` copies of one model, which are its *members*. Use `make_engine`.

    Every array has the members on its first axis. Write to these in place, and then call `step`
    or `forward`:

    - `qpos` and `qvel` (size, joints): the angles in rad, and their velocities in rad/s. As in
      MuJoCo, a free joint has seven entries in `qpos`: its place in mm, and a quaternion. It has
      six in `qvel` and `torque`: three along the world's axes, and three about its own.
    - `act` (size, muscles): the activations, from 0 to 1.
    - `torque` (size, joints): in µN mm, applied to the joints until it is changed.

    These are results. After `step` or `forward` they describe the same instant as the state, and
    the next call overwrites them:

    - `landmarks` (size, landmarks, 3): in mm, in the limb's frame.
    - `muscle_length` (size, muscles): of the whole path, in mm. A fixed tendon's is 0 at 0 rad.
    - `muscle_velocity` (size, muscles): in mm/s, with lengthening positive.
    - `muscle_force` (size, muscles): in µN, with pulling negative, as in MuJoCo.

    `contact_force` (size, spheres, 3) is the force on each sphere that can touch a plane, in µN in
    the landmarks' frame. It is the mean over the last step, so `forward` leaves it alone.
    `contact_names` are those spheres' names.

    `name` is `"mujoco"` or `"compiled"`. `stepping`, `updating`, `restarting` and `run` are for
    the environments, which join the engine's stages of work with those of their task.
    """

    name: ClassVar[str]

    def __init__(self, model: mujoco.MjModel, size: int, device: Device, dtype: str) -> None:
        prepare(model)
        self.model, self.size, self.device, self.dtype = model, size, device, dtype
        self.threads, self.substeps = device.threads, substeps(model)
        self.qpos = self._for_each(model.qpos0)
        self.qvel = self._for_each(np.zeros(model.nv))
        self.torque = self._for_each(np.zeros(model.nv))
        self.act = self._for_each(np.zeros(model.nu))
        self.ctrl = self._for_each(np.zeros(model.nu))
        self.muscle_length = self._for_each(np.zeros(model.nu))
        self.muscle_velocity = self._for_each(np.zeros(model.nu))
        self.muscle_force = self._for_each(np.zeros(model.nu))
        self.landmarks = self._for_each(np.zeros((len(Landmarks.of(model).sites), 3)))
        self._spheres = spheres(model)
        self.contact_names = tuple(model.geom(x).name for x in self._spheres)
        self.contact_force = self._for_each(np.zeros((len(self._spheres), 3)))
        self.diverged = self._for_each(np.False_)  # in the last step
        self.chosen = self._for_each(np.False_)  # for `updating` and `restarting`
        self._varied: dict[str, Any] = {}
        self._pushes: dict[tuple[str, ...], tuple[Stage, list[Any]]] = {}  # by their targets
        self._prescribed = np.empty(0, dtype=np.intp)
        self._link_inertia = _link_inertia(model)
        self._prescribed_inertia = _PRESCRIBED_INERTIA * float(model.dof_M0.max())

    @property
    @abstractmethod
    def stepping(self) -> list[Stage]:
        """The stages that advance one control step, and set `diverged` and the results."""

    @property
    @abstractmethod
    def updating(self) -> list[Stage]:
        """The stages that bring the results of the members in the mask `chosen` up to date."""

    @property
    def restarting(self) -> list[Stage]:
        """As `updating`, for members that begin an episode and so forget the last one."""
        return self.updating

    def run(self, stages: list[Stage]) -> None:
        """Take every member through the stages, in order."""
        self.device.run(stages, self.size)

    def forward(self, members: ArrayLike | None = None) -> None:
        """Bring the results up to date after a write to the state, without advancing time.

        `members` are the indices of those to update. By default all are.
        """
        self.chosen[:] = members is None
        if members is not None:
            self.chosen[self.device.array(members)] = True
        self.run(self.updating)

    def step(self, ctrl: ArrayLike, acceleration: ArrayLike = 0.0) -> Any:
        """Advance every member by one control step of 2 ms.

        `ctrl` (size, muscles) are the excitations, from 0 to 1. `acceleration` (size, prescribed
        joints) is that of the joints given to `prescribe`, in rad/s².

        Returns a mask (size,) of the members that diverged. Their state means nothing until it is
        set again.
        """
        if len(self._prescribed):
            torque = self.device.to_numpy(acceleration).astype(float) * self._prescribed_inertia
            self.torque[:, self._prescribed] = self.device.array(torque.astype(self.dtype))
        self.ctrl[:] = self.device.array(ctrl)
        self.run(self.stepping)
        return self.device.copy(self.diverged)

    def get_state(self) -> dict[str, np.ndarray]:
        """A copy of the members' state, for `set_state`. It leaves out what `vary` has set."""
        return {name: self.device.to_numpy(getattr(self, name)) for name in _STATE}

    def set_state(self, state: Mapping[str, np.ndarray]) -> None:
        """Go back to a state from `get_state`. Call `forward` next, to update the results."""
        state = {"contact_force": np.zeros(3), **state}  # which release 0.2.0 did not keep
        for name in _STATE:
            getattr(self, name)[:] = self.device.array(state[name])

    def nominal(self, field: str) -> np.ndarray:
        """The model's own values of an `MjModel` field, whatever `vary` has given the members."""
        return getattr(self.model, field)

    def parameter(self, field: str) -> np.ndarray:
        """A copy of every member's values of a field that `vary` takes, as (size, ...)."""
        if field not in VARIABLE_FIELDS:
            raise ValueError(f"{field} cannot be varied. Choose from {', '.join(VARIABLE_FIELDS)}.")
        if field in self._varied:
            return self.device.to_numpy(self._varied[field])
        return np.repeat(self.nominal(field)[None], self.size, axis=0)

    def variable(self, field: str, part: Any = ...) -> Any:
        """The array (size, ...) of the members' own values of a field. `vary` is the usual way in.

        The entries that the index `part` picks from each member's values may be written in place,
        without `vary`'s checks. Call `forward` afterwards.
        """
        if field not in self._varied:
            self._varied[field] = self._for_each(self.nominal(field))
        return self._varied[field]

    def vary(self, members: ArrayLike | None = None, **fields: ArrayLike) -> None:
        """Give members their own values of the model's parameters, and update their results.

        `members` are indices, by default all. The keywords are these fields of MuJoCo's `MjModel`:
        `actuator_gainprm`, `actuator_biasprm`, `actuator_dynprm`, `actuator_lengthrange`,
        `site_pos`, `dof_armature`, `dof_damping`, `jnt_stiffness`, `qpos_spring` and
        `geom_friction`. Each value has the field's shape, with or without a first axis for those
        members.
        """
        chosen = np.arange(self.size)
        if members is not None:
            chosen = chosen[self.device.to_numpy(members).ravel()]
        values = {field: self.parameter(field)[chosen] for field in fields}
        for field, value in fields.items():
            try:
                values[field][...] = self.device.to_numpy(value)
            except ValueError:
                shape = values[field].shape
                raise ValueError(f"{field} has shape {np.shape(value)}. Give {shape}.") from None
        self.check(values)
        for field, new in values.items():
            # Whole columns, so that changing one muscle after another needs no new code for each.
            differs = new.astype(self.dtype) != self.nominal(field).astype(self.dtype)
            table = self.variable(field, (slice(None), differs.any(axis=(0, 1))))
            table[self.device.array(chosen)] = self.device.array(new.astype(self.dtype))
        self.forward(chosen)

    def push(self, forces: Mapping[str, ArrayLike]) -> None:
        """Set `torque` to that of outside forces, in the present pose.

        Each force acts on the landmark of its name, or else on the centre of mass of that body. It
        is (3,) or (size, 3), in µN in the landmarks' frame. Call this before each step of a push.
        """
        targets = tuple(one_of("landmark or body", x, force_targets(self.model)) for x in forces)
        if targets not in self._pushes:
            arrays = [self._for_each(np.zeros(3)) for _ in targets]
            stage = self.device.compile(lambda: self._pushing(targets, arrays), self.dtype)
            self._pushes[targets] = stage, arrays
        stage, arrays = self._pushes[targets]
        for array, (name, force) in zip(arrays, forces.items(), strict=True):
            if (given := self.device.array(force)).shape not in ((3,), array.shape):
                raise ValueError(
                    f"The force on {name} has shape {tuple(given.shape)}. Give (3,) or "
                    f"({self.size}, 3)."
                )
            array[:] = given
        self.run([stage])

    def prescribe(self, joints: Sequence[int]) -> None:
        """Make the joints with these indices in `qvel`, and no others, move as they are told.

        Each goes on from its `qpos` and `qvel` with the `acceleration` that is given to `step`. The
        other joints feel that motion.
        """
        prescribed = np.arange(self.model.nv)[list(joints)]
        self.torque[:, self._prescribed] = 0.0
        self._prescribed = prescribed

    def check(self, values: dict[str, np.ndarray]) -> None:
        """Refuse values of fields that this engine cannot simulate."""
        for field, x in values.items():
            if not np.isfinite(x).all():
                raise ValueError(f"{field} must be finite.")
            if field in _NOT_NEGATIVE and (x < 0).any():
                raise ValueError(f"{field} must not be negative.")
            if field in _CURVES and (x[..., FORCE] < 0).any():
                raise ValueError(
                    f"The peak forces in {field} (column {FORCE}) must not be negative."
                )

    def _pushing(self, targets: Sequence[str], arrays: list[Any]) -> None:
        forces = list(zip(targets, map(read, arrays), strict=True))
        torques = Skeleton(self.model, self.dtype).torques(read(self.qpos), forces)
        write(self.torque, torques.sum(axis=0))

    def _for_each(self, values: Any) -> Any:
        """The same values for every member, and beyond the last, to fill a vector."""
        dtype = "bool" if values.dtype == bool else self.dtype
        array = self.device.zeros((padded(self.size), *values.shape), dtype)
        array[:] = self.device.array(values)
        return array[: self.size]

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled code is bound to the addresses of the arrays, so a copy is built anew.
        return type(self), (self.model, self.size, self.device, self.dtype), self.__getstate__()

    def __getstate__(self) -> tuple[Any, ...]:
        varied = {field: self.parameter(field) for field in self._varied}
        return varied, self._prescribed, self.get_state()

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        varied, prescribed, state = saved
        if len(prescribed):
            self.prescribe(prescribed)
        self.set_state(state)
        self.vary(**varied)


def fingerprint(model: mujoco.MjModel) -> bytes:
    """It changes with any edit of the model."""
    content = np.empty(mujoco.mj_sizeModel(model), np.uint8)
    mujoco.mj_saveModel(model, None, content)
    return content.tobytes()


def _link_inertia(model: mujoco.MjModel) -> np.ndarray:
    """The mass matrix at `qpos0`, without armature."""
    data, matrix = mujoco.MjData(model), np.empty((model.nv, model.nv))
    mujoco.mj_fwdPosition(model, data)
    mujoco.mj_fullM(model, data, matrix)
    return matrix - np.diag(model.dof_armature)
