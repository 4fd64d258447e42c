"""Cut a bout into pieces of a second, fit each on its own, and join them.

So time and memory grow in step with the length, and the work can be shared and resumed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import mujoco
import numpy as np

import flyleg_envs
from flyleg_envs.activity.fitting.collocation import Collocation, Fitted, Stretch
from flyleg_envs.activity.fitting.repeats import assumptions
from flyleg_envs.engines.base import fingerprint
from flyleg_envs.files import atomic
from flyleg_envs.files.provenance import digest

_FRAMES = 500
_FADE, _EDGE = 20, 50  # frames: in which two pieces are mixed, and beyond those, which are dropped
_REPEATED = ("activations", "excitations")  # of the other results, only repeat 0's are kept

Results = dict[str, np.ndarray]  # the fields of `Fitted`, with the frames on the last axis but one


@dataclass(frozen=True, eq=False)
class Piece:
    fits: Sequence[mujoco.MjModel]
    repeats: int
    stretch: Stretch
    first: int  # frame of its bout
    shares: np.ndarray  # (frames - 1,), of each of its results in the bout's

    @cached_property
    def key(self) -> str:
        """It changes with anything that the results depend on."""
        arrays = (np.asarray(x).tobytes() for x in vars(self.stretch).values())
        settings = f"{flyleg_envs.__version__} {self.repeats}".encode()
        parts = [settings, *arrays, *map(fingerprint, self.fits)]
        return digest(b"".join(parts))[:24]

    def path(self, folder: Path) -> Path:
        return folder / f"{self.key}.npz"

    def solve(self, folder: Path, after_each: Callable[[], object] | None = None) -> None:
        """Fit every repeat and save the results."""
        collocation, fitted = Collocation(self.fits[0], self.stretch), list[Fitted]()
        for repeat in range(1 + self.repeats):
            fitted.append(collocation.fit(assumptions(self.fits, repeat), *fitted[:1]))
            if after_each:
                after_each()
        repeated = {x: np.array([getattr(own, x) for own in fitted], "float32") for x in _REPEATED}
        with atomic(self.path(folder)) as temporary:
            np.savez(temporary, allow_pickle=False, **fitted[0]._asdict() | repeated)


def cut(stretch: Stretch, fits: Sequence[mujoco.MjModel], repeats: int) -> list[Piece]:
    frames, reach = len(stretch.time), _FADE // 2 + _EDGE
    bounds = np.linspace(0, frames, max(round(frames / _FRAMES), 1) + 1).round().astype(int)
    pieces = []
    for start, end in pairwise(bounds.tolist()):
        first, last = max(start - reach, 0), min(end + reach, frames)
        rows = np.arange(first + 1, last)
        rising = _faded(rows - start) if start else np.ones(len(rows))
        shares = rising - _faded(rows - end) * (end < frames)
        pieces.append(Piece(fits, repeats, stretch.part(slice(first, last)), first, shares))
    return pieces


def join(pieces: Sequence[Piece], folder: Path) -> Results:
    frames, joined = pieces[-1].first + len(pieces[-1].shares), {}
    for piece in pieces:
        rows = slice(piece.first, piece.first + len(piece.shares))
        with np.load(piece.path(folder)) as saved:
            for name in Fitted._fields:
                own = saved[name]
                if name not in joined:
                    joined[name] = np.zeros((*own.shape[:-2], frames, own.shape[-1]), own.dtype)
                joined[name][..., rows, :] += piece.shares[:, None] * own
    return joined


def _faded(since: np.ndarray) -> np.ndarray:
    return np.clip(since / _FADE + 0.5, 0.0, 1.0)
