"""The clip format: a CSV with `#` lines for its source, then `time` in s and the joints in rad."""

from pathlib import Path

import numpy as np

from flyleg_envs.files import PathLike, write_text
from flyleg_envs.motion.clip import Clip

FORMAT = 1
_STAMP = "flyleg clip, format "


def read_clip(path: PathLike) -> Clip:
    lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    notes = [line[1:].strip() for line in lines if line.startswith("#")]
    header, *rows = [line.split(",") for line in lines if line and not line.startswith("#")]
    values = np.array(rows, dtype=float)
    source = "\n".join(note for note in notes if not note.startswith(_STAMP))
    return Clip(values[:, 0], values[:, 1:], tuple(header[1:]), source)


def write_clip(clip: Clip, path: PathLike) -> Path:
    """Write a clip, with every digit of its angles."""
    lines = [f"# {line}" for line in (f"{_STAMP}{FORMAT}", *clip.source.splitlines())]
    lines.append(",".join(("time", *clip.joints)))
    for time, angles in zip(clip.time.tolist(), clip.qpos.tolist(), strict=True):
        lines.append(",".join(map(repr, (round(time, 12), *angles))))
    return write_text(path, "\n".join(lines) + "\n")
