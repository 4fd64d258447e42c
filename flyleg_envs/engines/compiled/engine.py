"""The compiled engine: the equations, traced for one model and bound to its members' arrays."""

import copy
import hashlib
from functools import cached_property
from typing import Any

import mujoco
import numpy as np

from flyleg_envs.engines.base import VARIABLE_FIELDS, Engine, fingerprint
from flyleg_envs.engines.compiled.constraints import EDGES, least_softness
from flyleg_envs.engines.compiled.elimination import inverse_diagonal
from flyleg_envs.engines.compiled.equations import Equations, State
from flyleg_envs.engines.compiled.support import curves_supported, unsupported_features
from flyleg_envs.engines.skeleton import Skeleton
from flyleg_envs.model.columns import FORCE
from flyleg_envs.model.contacts import pairs
from flyleg_envs.tracing.device import Device, Physics, Stage
from flyleg_envs.tracing.memory import Scratch, figure, read, repeat, when, write
from flyleg_envs.tracing.values import traced

_HUGE = 1e10  # MuJoCo's own threshold for a diverged angle, velocity or acceleration
# Only their softness tells a pyramid's edges apart. This is the hardest contact's at a friction of
# 0.2, where one step in a hundred is off by 1e-3 rad.
_HARDEST_IN_SINGLE = 8e-6


class CompiledEngine(Engine):
    name = "compiled"

    def __init__(self, model: mujoco.MjModel, size: int, device: Device, dtype: str) -> None:
        if features := unsupported_features(model):
            raise ValueError(
                f"The compiled engine does not implement {'; '.join(features)}. "
                'Use engine="mujoco" or "auto", or take that out of the model.'
            )
        super().__init__(model, size, device, dtype)
        self.check({})
        self._skeleton = Skeleton(copy.copy(model), dtype)  # as now, however late it is compiled
        self._inputs: dict[str, np.ndarray] = {}  # which entries of a field differ between members
        self._has_moved = self._for_each(np.False_)  # since its results were worked out
        self.forward()

    @cached_property
    def stepping(self) -> list[Stage]:
        return [self._compile(self._advance), self._compile(self._look)]

    @cached_property
    def updating(self) -> list[Stage]:
        return [self._compile(self._look)]

    def variable(self, field: str, part: Any = ...) -> Any:
        inputs = self._inputs.setdefault(field, np.zeros(getattr(self.model, field).shape, bool))
        if not inputs[part].all():
            inputs[part] = True
            self._forget_code()
        return super().variable(field, part)

    def prescribe(self, joints: Any) -> None:
        before = self._prescribed
        super().prescribe(joints)
        if not np.array_equal(before, self._prescribed):
            self._forget_code()

    def check(self, values: dict[str, np.ndarray]) -> None:
        super().check(values)
        gain = values.get("actuator_gainprm", self.model.actuator_gainprm)
        bias = values.get("actuator_biasprm", self.model.actuator_biasprm)
        if not curves_supported(gain, bias):
            raise ValueError('The compiled engine needs lmin < 1 < lmax. Use engine="mujoco".')
        free = self.model.jnt_type == mujoco.mjtJoint.mjJNT_FREE
        if values.get("jnt_stiffness", self.model.jnt_stiffness)[..., free].any():
            raise ValueError(
                "The compiled engine has no spring on a free joint. Give that joint a stiffness "
                'of 0, or use engine="mujoco".'
            )
        friction = values.get("geom_friction", self.model.geom_friction)
        if self.dtype == "float32" and least_softness(self.model, friction) < _HARDEST_IN_SINGLE:
            raise ValueError(
                "A contact is too hard and slippery for single precision, where it would slide "
                'wrongly. Give it more friction or a lower impedance, or use precision="double".'
            )

    def _forget_code(self) -> None:
        for name in "stepping", "updating":
            self.__dict__.pop(name, None)

    def _compile(self, function: Any) -> Stage:
        inputs = tuple((name, x.tobytes()) for name, x in self._inputs.items())
        model = hashlib.sha256(fingerprint(self._skeleton.model)).digest()
        key = function.__name__, model, self.dtype, inputs, self._prescribed.tobytes()
        state = self.qpos, self.qvel, self.act, self.ctrl, self.torque, self.diverged, self.chosen
        muscles = self.muscle_length, self.muscle_velocity, self.muscle_force
        results = self.landmarks, self.contact_force, self._has_moved, *muscles
        physics = Physics(key, [*state, *results, *self._varied.values()])
        return self.device.compile(function, self.dtype, physics)

    def _advance(self) -> None:
        model = self._skeleton.model
        equations = Equations(self._skeleton, self._fields(), self.device.has_gradients)
        low, high = np.where(model.actuator_ctrllimited, model.actuator_ctrlrange.T, [[0], [1]])
        # This keeps a decay out of the slow subnormal numbers.
        least = 1e-18 if self.dtype == "float32" else 0.0
        excitation = np.clip(read(self.ctrl), low.clip(least, 1), high.clip(least, 1))
        applied, arrays = read(self.torque), (self.qpos, self.qvel, self.act)
        held, violence = [Scratch(read(array)) for array in arrays], Scratch(0.0)
        edges = Scratch(np.ones((len(pairs(model)), len(EDGES))))  # whatever touches sticks
        impulse = Scratch(np.zeros(self.contact_force.shape[1:]))
        with repeat(self.substeps):
            state = State(*(part.get() for part in held))
            state, qacc, force, unsettled = equations.substep(state, excitation, applied, edges)
            for part, values in zip(held, state, strict=True):
                part.set(values)
            impulse.set(impulse.get() + force)
            excess = qacc @ qacc + unsettled * _HUGE**2
            violence.set(violence.get() + excess)
        write(self.contact_force, impulse.get() * (1 / self.substeps))
        state = State(*(part.get() for part in held))
        for array, values in zip(arrays, state, strict=True):
            write(array, values)
        total = violence.get() + state.qpos @ state.qpos + state.qvel @ state.qvel
        write(self.diverged, ~(total < _HUGE**2))
        write(self._has_moved, True)

    def _look(self) -> None:
        """One program serves after a step and after a write, since it is slow to compile."""
        with when(read(self._has_moved) | read(self.chosen)):
            state = State(read(self.qpos), read(self.qvel), read(self.act))
            fields = self._fields()
            equations = Equations(self._skeleton, fields)
            landmarks = self._skeleton.landmarks(state.qpos, fields["site_pos"])
            _, (length, velocity, tension) = equations.muscles(state)
            write(self.landmarks, landmarks)
            write(self.muscle_length, length)
            write(self.muscle_velocity, velocity)
            write(self.muscle_force, -tension)
            write(self._has_moved, False)

    def _fields(self) -> dict[str, Any]:
        model = self._skeleton.model
        fields = {x: traced(getattr(model, x)) for x in (*VARIABLE_FIELDS, "dof_invweight0")}
        # Not folded even where it is 0, so that every lesion of a model runs the same code.
        fields["actuator_gainprm"][:, FORCE] = [figure(x) for x in model.actuator_gainprm[:, FORCE]]
        for name, inputs in self._inputs.items():
            fields[name] = np.where(inputs, read(self._varied[name]), fields[name])
        if np.any(self._inputs.get("dof_armature")):  # as mj_setConst derives it
            inertia = self._link_inertia + np.diag(fields["dof_armature"])
            fields["dof_invweight0"] = inverse_diagonal(inertia)
        fields["dof_armature"][self._prescribed] = self._prescribed_inertia
        return fields
