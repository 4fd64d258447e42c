"""Write figures and videos atomically."""

from collections.abc import Iterable
from pathlib import Path

import imageio.v2 as imageio
import imageio_ffmpeg
import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from flyleg_envs.files import PathLike, atomic


def save_figure(figure: Figure, path: PathLike, dpi: int = 120) -> Path:
    # Journals ask for embedded TrueType fonts, and for text that can be edited.
    with atomic(path) as temporary, rc_context({"pdf.fonttype": 42, "svg.fonttype": "none"}):
        figure.savefig(temporary, dpi=dpi)
    return Path(path).expanduser()


def save_video(pictures: Iterable[np.ndarray], path: PathLike, fps: float) -> Path:
    with atomic(path) as temporary:
        count = 0
        with imageio.get_writer(temporary, fps=fps, quality=7, ffmpeg_log_level="quiet") as writer:
            for picture in pictures:
                writer.append_data(picture)
                count += 1
        if _pictures_in(temporary) != count:  # imageio does not look at ffmpeg's exit status
            raise OSError(f"ffmpeg did not finish {path}. Check that its disk has room.")
    return Path(path).expanduser()


def _pictures_in(video: Path) -> int:
    try:
        return imageio_ffmpeg.count_frames_and_secs(str(video))[0]
    except RuntimeError:
        return 0
