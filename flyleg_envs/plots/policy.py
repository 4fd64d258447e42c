"""A policy's report: one figure and one video."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from flyleg_envs.files import PathLike, output_folder, together
from flyleg_envs.plots.episodes import episodes_figure
from flyleg_envs.plots.saving import save_figure
from flyleg_envs.plots.video import write_video
from flyleg_envs.scoring.rollout import Rollout

FIGURE, VIDEO = "tracking.png", "tracking.mp4"


def write_report(
    rollout: Rollout,
    folder: PathLike,
    title: str,
    curve: Mapping[str, Sequence[float]] | None = None,
) -> dict[str, Path]:
    """Write both into `folder`, and return their paths as `figure` and `video`."""
    with output_folder(folder), together():
        return {
            "figure": save_figure(episodes_figure(rollout, title, curve), Path(folder, FIGURE)),
            "video": write_video(rollout, Path(folder, VIDEO)),
        }
