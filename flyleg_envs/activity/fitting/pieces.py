"""Cut a bout into pieces of a second, fit each on its own, and join them.

So time and memory grow in step with the length, and the work can be shared and resumed.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import mujoco
import numpy as np

import flyleg_envs
from flyleg_envs.activity.fitting.collocation import Collocation, Fitted, Stretch
from flyleg_envs.activity.fitting.ground import Body, Foot
from flyleg_envs.activity.fitting.repeats import assumptions
from flyleg_envs.engines.base import fingerprint
from flyleg_envs.files import atomic
from flyleg_envs.files.provenance import digest

_FRAMES = 500
_FADE, _EDGE = 20, 50  # frames: in which two pieces are mixed, and beyond those, which are dropped
_REPEATED = ("activations", "excitations", "ground")  # of the others, only repeat 0's are kept

# The fields of `Fitted`, and `ground`. The last two axes have the frames, and leg after leg.
Results = dict[str, np.ndarray]
Fits = Sequence[Sequence[mujoco.MjModel]]  # for each leg
_OverTime = TypeVar("_OverTime", bound=Stretch | Foot | Body)


@dataclass(frozen=True, eq=False)
class Piece:
    fits: Fits
    repeats: int
    stretches: Sequence[Stretch]
    ground: Foot | Body
    first: int  # frame of its bout
    shares: np.ndarray  # (frames - 1,), of each of its results in the bout's

    @cached_property
    def key(self) -> str:
        """It changes with anything that the results depend on."""
        inputs = [x for own in (*self.stretches, self.ground) for x in vars(own).values()]
        arrays = (np.asarray(x).tobytes() for x in inputs)
        settings = f"{flyleg_envs.__version__} {self.repeats}".encode()
        parts = [settings, *arrays, *(fingerprint(x) for leg in self.fits for x in leg)]
        return digest(b"".join(parts))[:24]

    def path(self, folder: Path) -> Path:
        return folder / f"{self.key}.npz"

    def solve(self, folder: Path, after_each: Callable[[], object] | None = None) -> None:
        """Fit every repeat and save the results."""
        legs = [Collocation(x[0], own) for x, own in zip(self.fits, self.stretches, strict=True)]
        plain: list[Fitted | None] = [None] * len(legs)
        is_guided = any(np.isfinite(x.measured).any() for x in self.stretches)
        first, repeated = dict[str, np.ndarray](), defaultdict(list)
        for repeat in range(1 + self.repeats):
            givens = [assumptions(fits, repeat, leg) for leg, fits in enumerate(self.fits)]
            ground, loads = self.ground.forces(legs, givens)
            problems = legs, givens, loads.swapaxes(0, 1)
            fitted = list(map(Collocation.fit, *problems, plain))
            if not repeat:
                plain = [*fitted]
                fitted = list(map(Collocation.fit, *problems, plain)) if is_guided else fitted
            found = {x: np.hstack([getattr(own, x) for own in fitted]) for x in Fitted._fields}
            found["ground"] = ground[1:].reshape(len(ground) - 1, -1)
            first = first or found
            for name in _REPEATED:
                repeated[name].append(found[name].astype("float32"))
            if after_each:
                after_each()
        with atomic(self.path(folder)) as temporary:
            np.savez(temporary, allow_pickle=False, **first | repeated)


def cut(stretches: Sequence[Stretch], ground: Foot | Body, fits: Fits, repeats: int) -> list[Piece]:
    frames, reach = len(ground.chance), _FADE // 2 + _EDGE
    bounds = np.linspace(0, frames, max(round(frames / _FRAMES), 1) + 1).round().astype(int)
    pieces = []
    for start, end in pairwise(bounds.tolist()):
        first, last = max(start - reach, 0), min(end + reach, frames)
        rows = np.arange(first + 1, last)
        rising = _faded(rows - start) if start else np.ones(len(rows))
        shares = rising - _faded(rows - end) * (end < frames)
        own = [_part(x, first, last) for x in stretches]
        pieces.append(Piece(fits, repeats, own, _part(ground, first, last), first, shares))
    return pieces


def join(pieces: Sequence[Piece], folder: Path) -> Results:
    frames, joined = pieces[-1].first + len(pieces[-1].shares), {}
    for piece in pieces:
        rows = slice(piece.first, piece.first + len(piece.shares))
        with np.load(piece.path(folder)) as saved:
            for name, own in saved.items():
                if name not in joined:
                    joined[name] = np.zeros((*own.shape[:-2], frames, own.shape[-1]), own.dtype)
                joined[name][..., rows, :] += piece.shares[:, None] * own
    return joined


def _part(whole: _OverTime, first: int, last: int) -> _OverTime:
    """Each of its arrays has a row for each frame."""
    arrays = {name: x for name, x in vars(whole).items() if isinstance(x, np.ndarray)}
    parts: dict[str, Any] = {name: x[first:last] for name, x in arrays.items()}
    return replace(whole, **parts)


def _faded(since: np.ndarray) -> np.ndarray:
    return np.clip(since / _FADE + 0.5, 0.0, 1.0)
