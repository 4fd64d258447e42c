"""A dict of arrays as a recording, whichever kind of file held it."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from pathlib import Path

import numpy as np

from flyleg_envs.motion.readers.recording import AXES, POINTS, Recording
from flyleg_envs.tables import cells, checks, limits

# Which of a leg's points are POINTS. SeqIKPy's has one for each link.
_LEG_LAYOUTS = {4: (0, 1, 2, 3), 5: (0, 1, 2, 3, 4), 9: (0, 4, 6, 7, 8)}
_RATE_KEYS = ("fps", "datafps", "framerate")


def _named_points(content: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    """Name the keypoints of arrays such as `LF_leg` (frames, 5, 3) and `Neck` (1, 1, 3)."""
    for name, values in content.items():
        leg = cells.words(name)[0].upper() if cells.words(name)[1:] == ("leg",) else None
        if isinstance(values, np.ndarray) and values.dtype.hasobject and not values.ndim:
            values = values.item()  # a dict inside an .npz
        values = _as_array(values)
        if name == "meta" and isinstance(values, dict):  # NeuroMechFly's
            if isinstance(step := values.get("timestep"), float) and step:
                yield _RATE_KEYS[0], np.array(1 / step)
        elif isinstance(values, dict):  # df3dPostProcessing's, of a leg's or the head's points
            for point, track in values.items():
                if isinstance(track, dict):
                    track = track.get("raw_pos_aligned", track.get("raw_pos"))
                yield f"{leg or name}_{point}" if point != "Neck" else point, _as_array(track)
        elif not isinstance(values, np.ndarray) or values.ndim != 3:
            yield name, np.array(values) if isinstance(values, int | float) else values
        elif leg and values.shape[1] in _LEG_LAYOUTS:
            for point, i in zip(POINTS, _LEG_LAYOUTS[values.shape[1]], strict=False):
                yield f"{leg}_{point}", values[:, i]
        else:
            for i in range(values.shape[1]):
                yield name if values.shape[1] == 1 else f"{name}_{i}", values[:, i]


def _as_array(values: object) -> object:
    is_numbers = isinstance(values, list | tuple) and all(isinstance(x, Real) for x in values)
    return np.array(values) if is_numbers else values


def on_one_clock(
    path: Path, clock: str, series: Mapping[str, tuple[np.ndarray, np.ndarray]]
) -> dict[str, np.ndarray]:
    """Values that each have their own times, on all of those times, with NaN where one has none."""
    times = np.unique(np.concatenate([own for own, _ in series.values()]).round(7))
    limits.check_bytes(path, 8 * len(times) * len(series))
    arrays = {clock: times}
    for name, (own, values) in series.items():
        rows = np.searchsorted(times, own.round(7))
        arrays[name] = np.full((len(times), *values.shape[1:]), np.nan)
        arrays[name][rows] = values
        same = np.isclose(arrays[name][rows], values, equal_nan=True).reshape(len(rows), -1)
        if not same.all():
            raise ValueError(
                f"{path}: {name} has two values at {clock} {own[same.all(axis=1).argmin()]:g}. "
                "Save each fly and each trial in a file of its own."
            )
    return arrays


def from_arrays(path: Path, format: str, content: Mapping[str, object]) -> Recording:
    """A recording from columns (frames,), keypoints (frames, 3), legs and a frame rate.

    Other values are left out. A keypoint with a single frame stands still.
    """
    columns, fps = {}, None
    for name, values in _named_points(content):
        if not isinstance(values, np.ndarray) or values.dtype.kind not in "fiu":
            continue
        if cells.key(name) in _RATE_KEYS and values.size == 1:
            fps = float(values.item())
        elif values.ndim == 1 or (values.ndim == 2 and 1 in values.shape and values.size != 3):
            columns[name] = values.ravel()  # MATLAB's vectors have two axes
        elif values.shape[1:] == (len(AXES),):
            columns |= {f"{name}_{axis}": values[:, i] for i, axis in enumerate(AXES)}
    labels = tuple(columns)

    def read(indices: Sequence[int]) -> tuple[np.ndarray, checks.Where]:
        chosen = [labels[i] for i in indices]
        longest = max(chosen, key=lambda name: len(columns[name]))
        frames = len(columns[longest])
        limits.check_length(path, frames)
        for name in chosen:
            if len(columns[name]) not in (1, frames):
                raise ValueError(
                    f"{path}: {name} has {len(columns[name])} frames, and {longest} has {frames}. "
                    "Save them at one length, with NaN where a value is missing."
                )
        stacked = np.column_stack([np.broadcast_to(columns[name], frames) for name in chosen])
        return np.array(stacked, dtype=float), lambda row: str(path)

    return Recording(path, format, labels, read, fps)
