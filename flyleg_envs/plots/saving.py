"""Write figures and videos atomically."""

from collections.abc import Iterable
from pathlib import Path

import imageio.v2 as imageio
import numpy as np
from matplotlib.figure import Figure

from flyleg_envs.files import PathLike, atomic


def save_figure(figure: Figure, path: PathLike) -> Path:
    with atomic(path) as temporary:
        figure.savefig(temporary, dpi=110)
    return Path(path)


def save_video(pictures: Iterable[np.ndarray], path: PathLike, fps: float) -> Path:
    with atomic(path) as temporary, imageio.get_writer(temporary, fps=fps, quality=7) as writer:
        for picture in pictures:
            writer.append_data(picture)
    return Path(path)
