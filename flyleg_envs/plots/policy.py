"""A policy's report: a figure and a video, and a figure of the gait if its model walks."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from flyleg_envs.files import PathLike, output_folder, together
from flyleg_envs.plots.episodes import episodes_figure
from flyleg_envs.plots.gait import gait_figure
from flyleg_envs.plots.saving import save_figure
from flyleg_envs.plots.video import write_video
from flyleg_envs.scoring.rollout import Rollout

FIGURE, VIDEO, GAIT = "tracking.png", "tracking.mp4", "gait.png"


def write_report(
    rollout: Rollout,
    folder: PathLike,
    title: str,
    curve: Mapping[str, Sequence[float]] | None = None,
) -> dict[str, Path]:
    """Write them into `folder`, and return their paths as `figure`, `gait` and `video`."""
    figures = {"figure": (episodes_figure(rollout, title, curve), FIGURE)}
    if rollout.setup.limb.is_free and rollout.setup.limb.claws:
        figures["gait"] = gait_figure(rollout, title), GAIT
    with output_folder(folder), together():
        files = {key: save_figure(x, Path(folder, name)) for key, (x, name) in figures.items()}
        return files | {"video": write_video(rollout, Path(folder, VIDEO))}
