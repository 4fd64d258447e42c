"""The interface that every engine has."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.model.limb import prepare, substeps

VARIABLE_FIELDS = (
    "actuator_gainprm",
    "actuator_biasprm",
    "actuator_dynprm",
    "actuator_lengthrange",
    "site_pos",
    "dof_armature",
    "dof_damping",
    "jnt_stiffness",
    "qpos_spring",
)

# A prescribed joint gets this many times the chain's largest inertia, so that nothing but the
# torque meant for it changes its motion. Both engines then need no code of their own for it.
_PRESCRIBED_INERTIA = 1e14


class Engine(ABC):
    """`size` members of one model. Every array has the members on its first axis.

    Write to `qpos`, `qvel`, `act` and `torque` in place. The other arrays are results: after `step`
    or `forward` they describe the same instant as the state, and the next call overwrites them.
    """

    name: ClassVar[str]

    qpos: np.ndarray  # rad
    qvel: np.ndarray  # rad/s
    act: np.ndarray
    torque: np.ndarray  # applied to the joints until it is changed
    muscle_length: np.ndarray  # of the whole path
    muscle_velocity: np.ndarray  # lengthening is positive
    muscle_force: np.ndarray  # pulling is negative, as in MuJoCo

    def __init__(self, model: mujoco.MjModel, size: int, threads: int) -> None:
        prepare(model)
        self.model, self.size, self.threads = model, size, threads
        self.substeps = substeps(model)
        self._varied: dict[str, np.ndarray] = {}
        self._prescribed = np.empty(0, dtype=np.intp)
        self._link_inertia = _link_inertia(model)
        self._prescribed_inertia = _PRESCRIBED_INERTIA * float(model.dof_M0.max())

    @property
    @abstractmethod
    def landmarks(self) -> np.ndarray:
        """(members, landmarks, 3), in the limb's frame."""

    @abstractmethod
    def forward(self, members: np.ndarray | None = None) -> None:
        """Bring the results up to date after a change of state or parameters."""

    @abstractmethod
    def _step(self, ctrl: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _load(self, members: np.ndarray, fields: dict[str, np.ndarray]) -> None:
        """Give `members` these values of model fields."""

    def step(self, ctrl: np.ndarray, acceleration: ArrayLike = 0.0) -> np.ndarray:
        """Advance one control step under the excitations `ctrl`, and return who diverged.

        The state of a member that diverged means nothing until it is set again. `acceleration`
        (members, prescribed joints) is that of the prescribed joints, in rad/s².
        """
        if len(self._prescribed):
            self.torque[:, self._prescribed] = np.multiply(acceleration, self._prescribed_inertia)
        return self._step(ctrl)

    def parameter(self, field: str) -> np.ndarray:
        """A copy of every member's values of one of the `VARIABLE_FIELDS`."""
        if field not in VARIABLE_FIELDS:
            raise ValueError(f"{field} cannot be varied. Choose from {', '.join(VARIABLE_FIELDS)}.")
        if field in self._varied:
            return self._varied[field].copy()
        return np.repeat(getattr(self.model, field)[None], self.size, axis=0)

    def vary(self, members: ArrayLike | None = None, **fields: ArrayLike) -> None:
        """Give members (default: all) their own values of `MjModel` fields, then `forward` them.

        Each value has the field's shape, with or without a first axis for the members.
        """
        chosen = np.arange(self.size)[slice(None) if members is None else np.ravel(members)]
        tables = {f: self._varied[f] if f in self._varied else self.parameter(f) for f in fields}
        values = {field: table[chosen] for field, table in (self._varied | tables).items()}
        for field, value in fields.items():
            shape = values[field].shape
            try:
                values[field][...] = value
            except ValueError:
                raise ValueError(f"{field} has shape {np.shape(value)}. Give {shape}.") from None
            _check_values(field, values[field])
        self._load(chosen, values | self._inertia_fields(values))
        for field, table in tables.items():
            table[chosen] = values[field]
        self._varied |= tables
        self.forward(chosen)

    def prescribe(self, joints: Sequence[int]) -> None:
        """Make these joints, and no others, move as told whatever forces act on them.

        Each goes on from its `qpos` and `qvel` with the `acceleration` that is given to `step`. The
        other joints feel that motion.
        """
        prescribed = np.arange(self.model.nv)[list(joints)]
        self.torque[:, self._prescribed] = 0.0
        self._prescribed = prescribed
        self.vary(dof_armature=self.parameter("dof_armature"))

    def _inertia_fields(self, values: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The armature to simulate with, and the two fields that MuJoCo derives from armature."""
        if "dof_armature" not in values:
            return {}
        armature = values["dof_armature"].copy()
        inertia = self._link_inertia + armature[:, :, None] * np.eye(self.model.nv)
        inverse_weight = np.linalg.inv(inertia).diagonal(axis1=1, axis2=2)
        armature[:, self._prescribed] = self._prescribed_inertia
        return {
            "dof_armature": armature,
            "dof_invweight0": inverse_weight,
            "dof_M0": armature + self._link_inertia.diagonal(),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        # The arrays are views of memory that a copy cannot share, so a copy is built anew.
        state = (self._varied, self._prescribed, self.qpos, self.qvel, self.act, self.torque)
        return type(self), (self.model, self.size, self.threads), state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        varied, self._prescribed, self.qpos[:], self.qvel[:], self.act[:], self.torque[:] = state
        self.vary(**varied)


def _link_inertia(model: mujoco.MjModel) -> np.ndarray:
    """The mass matrix at `qpos0`, without armature."""
    data = mujoco.MjData(model)
    mujoco.mj_fwdPosition(model, data)
    matrix = np.empty((model.nv, model.nv))
    for row, unit in zip(matrix, np.eye(model.nv), strict=True):
        mujoco.mj_mulM(model, data, row, unit)
    return matrix - np.diag(model.dof_armature)


def _check_values(field: str, values: np.ndarray) -> None:
    if not np.isfinite(values).all():
        raise ValueError(f"{field} must be finite.")
    if field in ("dof_armature", "dof_damping", "jnt_stiffness") and (values < 0).any():
        raise ValueError(f"{field} must not be negative.")
    if field in ("actuator_gainprm", "actuator_biasprm") and (values[..., 2] < 0).any():
        raise ValueError(f"The peak forces in {field} (column 2) must not be negative.")
