"""The frames of a task's clips, end to end, so that each member can be in a clip of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flyleg_envs.motion.clip import Reference


@dataclass(frozen=True, eq=False)
class Frames:
    """Frame `k` of clip `c` is row `first[c] + k`."""

    qpos: np.ndarray
    qvel: np.ndarray
    landmarks: np.ndarray
    first: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, clips: Sequence[Reference]) -> "Frames":
        lengths = np.array([len(clip) for clip in clips])
        qpos, qvel, landmarks = (
            np.concatenate([getattr(clip, name) for clip in clips])
            for name in ("qpos", "qvel", "landmarks")
        )
        return cls(qpos, qvel, landmarks, np.cumsum(lengths) - lengths, lengths)

    def ahead(self, steps: int) -> np.ndarray:
        """For each row, the one that many frames later, or else the last of its clip."""
        last = np.repeat(self.first + self.lengths - 1, self.lengths)
        return np.minimum(np.arange(len(last)) + steps, last)

    def phase(self) -> np.ndarray:
        """For each row, how far through its clip it is, from 0 to 1."""
        return np.concatenate([np.linspace(0, 1, length) for length in self.lengths])
