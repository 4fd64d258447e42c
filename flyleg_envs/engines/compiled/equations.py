"""One member's physics: what its state gives, and where a substep takes it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from flyleg_envs.engines.compiled.active_set import Problem
from flyleg_envs.engines.compiled.bodies import bias_torque, mass_matrix
from flyleg_envs.engines.compiled.constraints import depths, is_discrete
from flyleg_envs.engines.compiled.elimination import solve
from flyleg_envs.engines.compiled.muscles import Muscle
from flyleg_envs.engines.compiled.paths import Path, Pose
from flyleg_envs.engines.skeleton import Array, Skeleton
from flyleg_envs.model.contacts import spheres
from flyleg_envs.tracing.memory import Scratch, when
from flyleg_envs.tracing.values import traced


class State(NamedTuple):
    qpos: Array
    qvel: Array
    act: Array


class Equations:
    """`fields` has the member's values of the model's fields that may differ between members."""

    def __init__(self, skeleton: Skeleton, fields: Mapping[str, Array], gradients: bool = False):
        self._skeleton, self._fields, self._has_gradients = skeleton, fields, gradients
        self._model = model = skeleton.model
        self._h = h = float(model.opt.timestep)
        figures = (fields[f"actuator_{x}"] for x in ("gainprm", "biasprm", "dynprm", "lengthrange"))
        self._muscles = [Muscle(h, *own) for own in zip(*figures, strict=True)]
        self._paths = [Path(skeleton, fields, x) for x in range(model.nu)]
        self._stiffness = fields["jnt_stiffness"][model.dof_jntid]

    def muscles(self, state: State) -> tuple[Pose, Array]:
        """The pose that they pull on, and their lengths, velocities and tensions (3, muscles)."""
        pose, found = Pose(self._skeleton, self._fields, state.qpos, state.qvel), []
        for muscle, path, act in zip(self._muscles, self._paths, state.act, strict=True):
            length, velocity = pose.measure(path)
            tension = muscle.tension(length, velocity, act)
            pose.pull(path, tension)
            found.append((length, velocity, tension))
        return pose, traced(found).reshape(-1, 3).T

    def forces(self, pose: Pose, applied: Array) -> tuple[Array, Array]:
        """The mass matrix, and the torque that accelerates it, apart from limits and contacts."""
        fields, skeleton = self._fields, self._skeleton
        stretch = (pose.qpos - fields["qpos_spring"])[skeleton.position_of_dof]
        passive = self._stiffness * stretch + fields["dof_damping"] * pose.qvel
        torque = pose.torque() + applied - passive - bias_torque(skeleton, pose.frames, pose.qvel)
        return mass_matrix(skeleton, pose.frames) + np.diag(fields["dof_armature"]), torque

    def substep(
        self, state: State, excitation: Array, applied: Array, edges: Scratch
    ) -> tuple[State, Array, Array, Any]:
        """The next state, the acceleration, the contact forces, and 1 if their search did not end.

        `edges` are those that push, which go on from one substep to the next.
        """
        step = self._discrete if is_discrete(self._model) else self._euler
        acceleration, contact_force, unsettled = step(state, applied, edges)
        qvel = state.qvel + self._h * acceleration
        qpos = self._skeleton.moved(state.qpos, self._h * qvel)
        act = traced(list(map(Muscle.activated, self._muscles, state.act, excitation)))
        return State(qpos, qvel, act), acceleration, contact_force, unsettled

    def _euler(self, state: State, applied: Array, edges: Scratch) -> tuple[Array, Array, Any]:
        """Limits and contacts act on the bare inertia, and then damping is implicit."""
        pose, _ = self.muscles(state)
        matrix, torque = self.forces(pose, applied)
        inside = depths(pose)
        added, unsettled = Scratch(np.zeros(len(torque))), Scratch(0.0)
        on_spheres = Scratch(np.zeros((len(spheres(self._model)), 3)))
        if inside.size:
            with when(np.any(inside > 0)):
                problem = Problem(pose, matrix, matrix, torque)
                _, ran_out = problem.solve(edges, self._has_gradients)
                added.set(problem.torque())
                on_spheres.set(problem.contact_force())
                unsettled.set(ran_out)
        matrix = matrix + np.diag(self._h * self._fields["dof_damping"])
        return solve(matrix, torque + added.get()), on_spheres.get(), unsettled.get()

    def _discrete(self, state: State, applied: Array, edges: Scratch) -> tuple[Array, Array, Any]:
        """Every spring and damper, and each muscle's own, acts at the end of the step."""
        h, pose = self._h, Pose(self._skeleton, self._fields, state.qpos, state.qvel)
        added = np.diag(h * self._fields["dof_damping"] + h * h * self._stiffness)
        for muscle, path, act in zip(self._muscles, self._paths, state.act, strict=True):
            length, velocity = pose.measure(path)
            stiffness, damping = muscle.slopes(length, velocity, act)
            pose.pull(path, muscle.tension(length, velocity, act) + h * stiffness * velocity)
            arms, share = list(pose.jacobian(path).items()), h * (damping + h * stiffness)
            for index, (first, arm) in enumerate(arms):
                for second, other in arms[index:]:
                    added[first, second] += share * (arm * other)
                    added[second, first] = added[first, second]
        matrix, torque = self.forces(pose, applied - h * self._stiffness * state.qvel)
        problem = Problem(pose, matrix, matrix + added, torque)
        acceleration, unsettled = problem.solve(edges, self._has_gradients)
        return acceleration, problem.contact_force(), unsettled
