"""The compiled function: a control step for blocks of `LANES` members."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from flyleg_envs.engines.compiled import chain as c
from flyleg_envs.engines.compiled import joints, links, muscles
from flyleg_envs.engines.compiled.caching import compile_once
from flyleg_envs.engines.compiled.chain import Chain
from flyleg_envs.engines.compiled.lanes import LANES, absolute, full, inlined, rows, where
from flyleg_envs.engines.compiled.vectors import load, store

_HUGE = 1e10  # MuJoCo's own threshold for a diverged angle, velocity or acceleration


class Layout(NamedTuple):
    """The first row of each quantity in a block's working memory.

    The rows before `frames` are also the columns of the members' table, and are copied from and to
    it: the inputs, then the state, then the results.
    """

    ctrl: int
    applied: int
    qpos: int
    qvel: int
    act: int
    length: int
    velocity: int
    force: int
    landmarks: int
    diverged: int
    frames: int
    screws: int
    bodies: int
    arms: int
    limits: int
    matrix: int
    factor: int
    diagonal: int
    torque: int
    qacc: int
    end: int

    @classmethod
    def of(cls, chain: Chain) -> "Layout":
        nq, nu = len(chain.links), len(chain.ctrl_range)
        sizes = dict.fromkeys(("ctrl", "act", "length", "velocity", "force"), nu)
        sizes |= dict.fromkeys(("applied", "qpos", "qvel", "diagonal", "torque", "qacc"), nq)
        sizes |= {
            "landmarks": 3 * len(chain.landmark_links),
            "diverged": 1,
            "frames": links.FRAME_ROWS * (nq + 1),
            "screws": links.SCREW_ROWS * nq,
            "bodies": links.BODY_ROWS * nq,
            "arms": int(np.diff(chain.spans[:, 1:]).sum()),
            "limits": joints.LIMIT_ROWS * len(chain.limited),
            "matrix": nq * nq,
            "factor": nq * nq,
        }
        return cls(0, *np.cumsum([sizes[name] for name in cls._fields[:-1]]).tolist())


@inlined
def _advance_block(chain: Chain, at: Layout, work: Any, parameters: Any, substeps: int) -> None:
    nq, nu, h = len(chain.links), len(chain.ctrl_range), chain.timestep
    passive, curves = rows(parameters, 0), rows(parameters, c.JOINT_ROWS * nq)
    points = rows(parameters, c.JOINT_ROWS * nq + c.MUSCLE_ROWS * nu)
    qpos, qvel, act = rows(work, at.qpos), rows(work, at.qvel), rows(work, at.act)
    length, velocity, force = rows(work, at.length), rows(work, at.velocity), rows(work, at.force)
    frames, screws, bodies = rows(work, at.frames), rows(work, at.screws), rows(work, at.bodies)
    arms, limits, matrix = rows(work, at.arms), rows(work, at.limits), rows(work, at.matrix)
    factor, diagonal = rows(work, at.factor), rows(work, at.diagonal)
    applied, torque, qacc = rows(work, at.applied), rows(work, at.torque), rows(work, at.qacc)

    diverged = full(0.0)
    for k in range(len(chain.limited)):
        limits[joints.LIMIT_ROWS * k + joints.PUSHING] = full(1.0)
    for substep in range(substeps + 1):
        links.place_links(chain, qpos, frames, screws)
        muscles.measure_paths(chain, curves, points, frames, screws, qvel, length, velocity, arms)
        muscles.pull(nu, curves, length, velocity, act, force)
        if substep == substeps:  # this round only brings the results up to the final state
            break
        muscles.activate(chain, curves, rows(work, at.ctrl), act)

        for j in range(nq):
            row = c.JOINT_ROWS * j
            spring = passive[row + c.STIFFNESS] * (qpos[j] - passive[row + c.REST])
            torque[j] = applied[j] - spring - passive[row + c.DAMPING] * qvel[j]
        muscles.add_muscle_torque(chain, arms, force, torque)
        links.load_bodies(chain, qvel, frames, screws, bodies)
        links.sum_bodies(chain, screws, bodies, matrix, torque)
        for j in range(nq):
            matrix[j * nq + j] += passive[c.JOINT_ROWS * j + c.ARMATURE]
        if joints.find_limits(chain, passive, qpos, qvel, limits):
            joints.add_limit_torque(chain, limits, matrix, torque, diagonal, qacc, factor)

        for j in range(nq):  # Euler's step is implicit in the damping
            diagonal[j] = h * passive[c.JOINT_ROWS * j + c.DAMPING]
        joints.solve(nq, matrix, diagonal, torque, factor)
        for j in range(nq):
            sound = (absolute(qpos[j]) < _HUGE) & (absolute(qvel[j]) < _HUGE)
            diverged = where(sound & (absolute(torque[j]) < _HUGE), diverged, 1.0)
            qvel[j] += h * torque[j]
            qpos[j] += h * qvel[j]

    rows(work, at.diverged)[0] = diverged
    for k in range(len(chain.landmark_links)):
        point = load(points, 6 * len(chain.spans) + 3 * k)
        store(rows(work, at.landmarks), 3 * k, links.locate(frames, chain.landmark_links[k], point))


@cache
def kernel() -> Callable[..., None]:
    """`advance`, which is compiled at its first call unless the disk has it."""
    # Numba notices edits to this file only, but it also keys its cache on a closure's variables.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    digest = int(hashlib.sha256(sources).hexdigest()[:15], 16)

    def advance(
        chain: Chain,
        at: Layout,
        parameters: np.ndarray,
        members: np.ndarray,
        work: np.ndarray,
        blocks: np.ndarray,
        substeps: int,
    ) -> int:
        for block in blocks:
            for lane in range(LANES):
                for row in range(at.length):
                    work[row, lane] = members[block * LANES + lane, row]
            _advance_block(chain, at, work, parameters[block % len(parameters)], substeps)
            for lane in range(LANES):
                for row in range(at.qpos, at.frames):
                    members[block * LANES + lane, row] = work[row, lane]
        return digest

    return compile_once(advance, "the engine")
