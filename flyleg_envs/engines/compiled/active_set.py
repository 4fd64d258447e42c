"""The acceleration under limits and contacts, found exactly by a search for the rows that push.

Once those are known, it is one linear solve. The outer search is for the limits, which change the
joints' matrix. Each of its rounds reduces every limb to its contacts and its hub, which is the part
of the tree that limbs share. The inner search, for the pyramids' edges, solves only that remainder.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from flyleg_envs.engines.compiled.constraints import EDGES, Contact, Limits
from flyleg_envs.engines.compiled.elimination import Row, System, back_substitute, sparse
from flyleg_envs.engines.compiled.paths import Pose
from flyleg_envs.engines.skeleton import Array
from flyleg_envs.model.contacts import pairs, spheres
from flyleg_envs.tracing.memory import Scratch, repeat, stop_unless
from flyleg_envs.tracing.values import detached, traced

MOST_ROUNDS = 1000
# Changing every wrong guess at once usually ends in a few rounds, but can go in a circle. After
# these, only the first is changed (Murty's rule), which never tries a guess twice.
_BOLD_ROUNDS = 6
# An error that is no greater than this share of its terms is rounding, and changes no guess.
_ROUNDING = {"float64": 1e-13, "float32": 1e-7}


class _Trial(NamedTuple):
    found: Array
    lack: Array  # of each row's wanted acceleration. If the row pushes, it has its force's sign.
    terms: Array  # the size of what that was summed from


class Problem:
    """`matrix @ acceleration` is `torque`, and what the pose's limits and contacts add to that."""

    def __init__(self, pose: Pose, bare: Array, matrix: Array, torque: Array) -> None:
        self._skeleton = skeleton = pose.skeleton
        self._limits = Limits(pose, bare, matrix)
        self._contacts = [Contact(pose, x, bare, matrix) for x in pairs(skeleton.model)]
        self._hub = skeleton.hub if self._contacts else []
        self._forces = [name for contact in self._contacts for name in contact.forces]
        # The unknowns of a contact are its forces with their signs reversed, for symmetry's sake.
        self._system = System.of(matrix, torque)
        for contact in self._contacts:
            for name, row in zip(contact.forces, contact.jacobian, strict=True):
                self._system.add(name, name, 0.0)
                for dof, entry in sparse(row).items():
                    self._system.add(name, dof, entry)
        self._unsettled = Scratch(0.0)
        self._failures = Scratch(0.0)  # this member's own, whatever those beside it need
        self._open = sorted({*self._limits.dofs, *skeleton.hub})

    def solve(self, edges: Scratch, differentiable: bool) -> tuple[Array, Any]:
        """The acceleration (dofs,), and 1 if a search ran out of rounds or otherwise 0.

        `edges` (contacts, 4) is a guess of those that push, which this makes right. A search has no
        derivative. If the result must have one, it is worked out once more.
        """
        limits, system, dofs = self._limits, self._system, range(self._skeleton.model.nv)
        # A limb's joints that have no limit are the same in every round.
        steps = [system.eliminate(dof) for dof in reversed(dofs) if dof not in self._open]
        limited = [self._open.index(dof) for dof in limits.dofs]
        unopposed = traced([system.side[dof] for dof in limits.dofs])
        needed = traced([system.rows[dof][dof] for dof in limits.dofs]) * limits.wanted
        held = Scratch(np.where(limits.side * (needed - unopposed) > 0, 1.0, 0.0))

        def searched(rest: System) -> Array:
            size = len(self._hub) + len(self._forces)
            return self._search(edges, partial(self._with_edges, rest), size)

        def attempt(pushing: Array) -> _Trial:
            found = self._with_limits(pushing, searched)
            lack = limits.side * (limits.wanted - found[limited])
            return _Trial(found, lack, abs(limits.wanted))

        names = [*self._open, *self._forces]
        found = self._search(held, attempt, len(names))
        if differentiable:
            found = self._with_limits(held.get(), lambda x: self._with_edges(x, edges.get()).found)
        known = back_substitute(steps, dict(zip(names, found, strict=True)))
        self._pushes = -found[len(self._open) :].reshape(-1, 3)  # in units of their `directions`
        self._limit_torque = limits.firmness * held.get() * (limits.wanted - found[limited])
        return traced([known[dof] for dof in dofs]), self._unsettled.get()

    def torque(self) -> Array:
        """After `solve`, what the limits and contacts add to the torque, as (dofs,)."""
        torque = traced(np.zeros(self._skeleton.model.nv))
        torque[self._limits.dofs] = self._limit_torque
        for contact, push in zip(self._contacts, self._pushes, strict=True):
            torque += push @ contact.jacobian
        return torque

    def contact_force(self) -> Array:
        """After `solve`, the force on each sphere, as (spheres, 3) in the base's frame."""
        geoms = spheres(self._skeleton.model)
        forces = traced(np.zeros((len(geoms), 3)))
        for contact, push in zip(self._contacts, self._pushes, strict=True):
            forces[geoms.index(contact.sphere)] += push @ contact.directions
        return forces

    def _with_limits(self, pushing: Array, solve_rest: Callable[[System], Array]) -> Array:
        """The open joints' accelerations and then the contacts' unknowns, if these limits push."""
        system, limits = self._system.copy(), self._limits
        rows = zip(limits.dofs, limits.firmness * pushing, limits.wanted, strict=True)
        for dof, firmness, wanted in rows:
            system.add(dof, dof, firmness)
            system.side[dof] += firmness * wanted
        steps = [system.eliminate(dof) for dof in reversed(self._open) if dof not in self._hub]
        for contact in self._contacts:
            system.substitute(contact.forces, dict(zip(contact.edges, EDGES, strict=True)))
            for edge, wanted in zip(contact.edges, contact.wanted, strict=True):
                system.add(edge, edge, -contact.softness)
                system.side[edge] += wanted
        known = dict(zip([*self._hub, *self._forces], solve_rest(system), strict=True))
        back_substitute(steps, known)
        return traced([known[name] for name in (*self._open, *self._forces)])

    def _with_edges(self, system: System, pushing: Array) -> _Trial:
        """The hub's accelerations and then the contacts' unknowns, if these edges push."""
        system = system.copy()
        names = [edge for contact in self._contacts for edge in contact.edges]
        touching = traced([x.touching for x in self._contacts]).reshape(-1, 1)
        sizes = traced([abs(system.side[x]) for x in names]).reshape(-1, 4).sum(1, keepdims=True)
        shares = np.where(touching, pushing, 0.0).ravel()
        steps = [system.eliminate(*own) for own in zip(names, shares, strict=True)]
        of_hub = [system.eliminate(dof) for dof in reversed(self._hub)]
        known: Row = back_substitute(steps + of_hub, {})
        lack = traced([step.residual(known) for step in steps]).reshape(-1, 4)
        forces = traced([known[x] for x in names]).reshape(-1, 4) @ EDGES
        found = traced([*(known[dof] for dof in self._hub), *forces.flat])
        return _Trial(found, lack, np.where(touching, sizes, np.inf))

    def _search(self, guess: Scratch, attempt: Callable[[Array], _Trial], size: int) -> Array:
        """Mend a guess of 0s and 1s until none is wrong, and return what `attempt` then finds."""
        if not guess.get().size:
            return attempt(guess.get()).found
        rounding = _ROUNDING[self._skeleton.dtype]
        kept, rounds, is_open = Scratch(np.zeros(size)), Scratch(0.0), Scratch(0.0)
        with repeat(MOST_ROUNDS):
            pushing, count = guess.get(), rounds.get()
            trial = attempt(pushing)
            # The allowance grows, in case rounding is all that keeps the search going.
            allowed = rounding * (1 + self._failures.get() ** 2) * trial.terms
            wrong = np.where(pushing > 0, -trial.lack, trial.lack) > allowed
            mended, any_wrong = [], np.False_
            for old, is_wrong in zip(pushing.flat, wrong.flat, strict=True):
                changes = is_wrong & ((count < _BOLD_ROUNDS) | ~any_wrong)
                mended.append(np.where(changes, 1 - old, old))
                any_wrong = any_wrong | is_wrong
            guess.set(traced(mended).reshape(pushing.shape))
            kept.set([detached(x) for x in trial.found])
            rounds.set(count + 1)
            self._failures.set(self._failures.get() + any_wrong)
            is_open.set(any_wrong)
            stop_unless(any_wrong)
        self._unsettled.set(np.maximum(self._unsettled.get(), is_open.get()))
        return kept.get()
