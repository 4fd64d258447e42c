"""The compiled engine: the members' memory, and the threads that share out its blocks."""

import os
from concurrent.futures import ThreadPoolExecutor

import mujoco
import numpy as np

from flyleg_envs.engines.base import Engine
from flyleg_envs.engines.compiled.chain import ChainReader
from flyleg_envs.engines.compiled.kernel import Layout, kernel
from flyleg_envs.engines.compiled.lanes import LANES, aligned_rows
from flyleg_envs.engines.compiled.support import unsupported_features

# Waking a thread costs about as much as stepping this many members.
_MEMBERS_PER_THREAD = 48


class CompiledEngine(Engine):
    name = "compiled"

    def __init__(self, model: mujoco.MjModel, size: int, threads: int) -> None:
        if features := unsupported_features(model):
            raise ValueError(
                f"The compiled engine does not implement {'; '.join(features)}. "
                'Use engine="mujoco" or "auto", or take that out of the model.'
            )
        super().__init__(model, size, threads)
        self._reader = ChainReader(model)
        self._layout = at = Layout.of(self._reader.chain)
        self._blocks = np.arange(-(-size // LANES))
        self._members = np.zeros((len(self._blocks) * LANES, at.frames))
        self._members[:, at.qpos : at.qvel] = model.qpos0
        (
            self._ctrl,
            self.torque,
            self.qpos,
            self.qvel,
            self.act,
            self.muscle_length,
            self.muscle_velocity,
            self.muscle_force,
            self._landmarks,
            self._diverged,
        ) = np.split(self._members[:size], at[1 : at._fields.index("frames")], axis=1)

        # One block of parameters serves all members until `vary` is used.
        shared = self._reader.parameters(1, {})
        self._parameters = aligned_rows(1, shared.shape[1])
        self._parameters[0] = shared.T
        shares = max(1, min(threads, size // _MEMBERS_PER_THREAD))
        self._shares = [
            (aligned_rows(at.end), part) for part in np.array_split(self._blocks, shares)
        ]
        self._pool: ThreadPoolExecutor | None = None
        self._pool_pid = 0
        self.forward()

    @property
    def landmarks(self) -> np.ndarray:
        return self._landmarks.reshape(self.size, -1, 3)

    def forward(self, members: np.ndarray | None = None) -> None:
        blocks = self._blocks if members is None else np.unique(self._blocks[members // LANES])
        self._advance(self._shares[0][0], blocks, 0)

    def _step(self, ctrl: np.ndarray) -> np.ndarray:
        self._ctrl[:] = ctrl
        # Plain threads, and not Numba's: those are unsafe in a forked worker or beside torch's.
        own, *others = self._shares
        pending = [self._workers().submit(self._advance, *share, self.substeps) for share in others]
        try:
            self._advance(*own, self.substeps)
        finally:
            for future in pending:
                future.result()
        return self._diverged[:, 0] > 0

    def _advance(self, work: np.ndarray, blocks: np.ndarray, substeps: int) -> None:
        chain = self._reader.chain
        kernel()(chain, self._layout, self._parameters, self._members, work, blocks, substeps)

    def _workers(self) -> ThreadPoolExecutor:
        if self._pool is None or self._pool_pid != os.getpid():  # a fork leaves the threads behind
            self._pool, self._pool_pid = ThreadPoolExecutor(len(self._shares) - 1), os.getpid()
        return self._pool

    def _load(self, members: np.ndarray, fields: dict[str, np.ndarray]) -> None:
        if not fields:
            return
        table = self._reader.parameters(len(members), fields)
        if len(self._parameters) < len(self._blocks):
            shared = self._parameters
            self._parameters = aligned_rows(len(self._blocks), table.shape[1])
            self._parameters[:] = shared
        self._parameters[members // LANES, :, members % LANES] = table
