"""One member's physics: what its state gives, and where a substep takes it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import mujoco
import numpy as np

from flyleg_envs.engines.compiled import constraints
from flyleg_envs.engines.compiled.active_set import Problem
from flyleg_envs.engines.compiled.bodies import bias_torque, mass_matrix
from flyleg_envs.engines.compiled.elimination import solve
from flyleg_envs.engines.compiled.muscles import Muscle
from flyleg_envs.engines.compiled.paths import Path, Pose
from flyleg_envs.engines.skeleton import Array, Skeleton
from flyleg_envs.model.columns import FORCE
from flyleg_envs.model.contacts import pairs, spheres
from flyleg_envs.tracing.memory import Scratch, when
from flyleg_envs.tracing.values import traced


class State(NamedTuple):
    qpos: Array
    qvel: Array
    act: Array


class Substep(NamedTuple):
    state: State
    acceleration: Array
    contact_force: Array  # (spheres, 3)
    unsettled: Any  # 1 if the search for the limits and contacts that push did not end


class Equations:
    """`fields` has the member's values of the model's fields that may differ between members."""

    def __init__(self, model: mujoco.MjModel, skeleton: Skeleton, fields: Mapping[str, Array]):
        self._model, self._skeleton, self._fields = model, skeleton, fields
        self._h = h = float(model.opt.timestep)
        figures = (fields[f"actuator_{x}"] for x in ("gainprm", "biasprm", "dynprm", "lengthrange"))
        self._muscles = [Muscle(h, *own) for own in zip(*figures, strict=True)]
        self._paths = [Path(model, x, skeleton, fields) for x in range(model.nu)]
        self.peak_forces = fields["actuator_gainprm"][:, FORCE]
        self._stiffness = fields["jnt_stiffness"][model.dof_jntid]

    def muscles(self, state: State, pose: Pose) -> Array:
        """Each muscle's length, velocity and tension, as (3, muscles). They pull on the pose."""
        found = []
        for muscle, path, act in zip(self._muscles, self._paths, state.act, strict=True):
            length, velocity = pose.measure(path)
            tension = muscle.tension(length, velocity, act)
            pose.pull(path, tension)
            found.append((length, velocity, tension))
        return traced(found).reshape(-1, 3).T

    def results(self, state: State) -> tuple[Array, Array]:
        """The landmarks, and the muscles' figures."""
        landmarks = self._skeleton.landmarks(state.qpos, self._fields["site_pos"])
        return landmarks, self.muscles(state, Pose(self._skeleton, state.qpos, state.qvel))

    def forces(self, state: State, applied: Array) -> tuple[Array, Array]:
        """The mass matrix, and the torque that accelerates it, apart from limits and contacts."""
        pose = Pose(self._skeleton, state.qpos, state.qvel)
        self.muscles(state, pose)
        return self._forces(state, pose, applied)

    def activated(self, act: Array, excitation: Array) -> Array:
        """The activations after a substep."""
        levels = zip(self._muscles, act, excitation, strict=True)
        return traced([muscle.activated(*own) for muscle, *own in levels])

    def first_guess(self) -> Scratch:
        """Of the contacts' edges that push, for `substep`: every sphere that touches sticks."""
        return Scratch(np.ones((len(pairs(self._model)), len(constraints.EDGES))))

    def substep(
        self, state: State, excitation: Array, applied: Array, edges: Scratch, differentiable: bool
    ) -> Substep:
        """One step of the model's integrator. `edges` goes on from one substep to the next."""
        pose = Pose(self._skeleton, state.qpos, state.qvel)
        step = self._discrete if constraints.is_discrete(self._model) else self._euler
        acceleration, *rest = step(state, pose, applied, edges, differentiable)
        qvel = state.qvel + self._h * acceleration
        qpos = self._skeleton.moved(state.qpos, self._h * qvel)
        return Substep(
            State(qpos, qvel, self.activated(state.act, excitation)), acceleration, *rest
        )

    def _euler(
        self, state: State, pose: Pose, applied: Array, edges: Scratch, differentiable: bool
    ) -> tuple[Array, Array, Any]:
        """Limits and contacts act on the bare inertia, and then damping is implicit."""
        model, skeleton = self._model, self._skeleton
        self.muscles(state, pose)
        matrix, torque = self._forces(state, pose, applied)
        links = skeleton.link_frames(state.qpos)
        depths = [constraints.sphere_depth(skeleton, model, links, x) for x in pairs(model)]
        depths += list(np.maximum(*constraints.limit_depths(model, state.qpos)))
        added, unsettled = Scratch(np.zeros(model.nv)), Scratch(0.0)
        on_spheres = Scratch(np.zeros((len(spheres(model)), 3)))
        if depths:
            with when(np.any(traced(depths) > 0)):
                inertia = constraints.Inertia(matrix.diagonal(), matrix.diagonal())
                problem = self._problem(state, matrix, torque, inertia)
                solution = problem.solve(edges, differentiable)
                added.set(problem.torque(solution))
                on_spheres.set(problem.contact_force(solution, spheres(model)))
                unsettled.set(solution.unsettled)
        matrix = matrix + np.diag(self._h * self._fields["dof_damping"])
        return solve(matrix, torque + added.get()), on_spheres.get(), unsettled.get()

    def _discrete(
        self, state: State, pose: Pose, applied: Array, edges: Scratch, differentiable: bool
    ) -> tuple[Array, Array, Any]:
        """Every spring and damper, and each muscle's own, acts at the end of the step."""
        h = self._h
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
        matrix, torque = self._forces(state, pose, applied - h * self._stiffness * state.qvel)
        effective = matrix + added
        inertia = constraints.Inertia(matrix.diagonal(), effective.diagonal())
        problem = self._problem(state, effective, torque, inertia)
        solution = problem.solve(edges, differentiable)
        forces = problem.contact_force(solution, spheres(self._model))
        return solution.acceleration, forces, solution.unsettled

    def _forces(self, state: State, pose: Pose, applied: Array) -> tuple[Array, Array]:
        fields, skeleton = self._fields, self._skeleton
        stretch = (state.qpos - fields["qpos_spring"])[skeleton.position_of_dof]
        passive = self._stiffness * stretch + fields["dof_damping"] * state.qvel
        torque = pose.torque() + applied - passive - bias_torque(skeleton, pose.frames, state.qvel)
        return mass_matrix(skeleton, pose.frames) + np.diag(fields["dof_armature"]), torque

    def _problem(
        self, state: State, matrix: Array, torque: Array, inertia: constraints.Inertia
    ) -> Problem:
        model, skeleton, fields = self._model, self._skeleton, self._fields
        limits = constraints.limits(model, fields, state.qpos, state.qvel, inertia)
        links = skeleton.link_frames(state.qpos)
        contacts = constraints.contacts(skeleton, model, fields, links, state.qvel, inertia)
        return Problem(matrix, torque, limits, contacts, skeleton.hub, skeleton.dtype)
