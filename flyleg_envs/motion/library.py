"""Clips by name."""

from flyleg_envs.files import PathLike, asset_names, find
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.clip_file import read_clip


def clip_names() -> list[str]:
    return asset_names("clips", ".csv")


def load_clip(clip: PathLike | Clip) -> Clip:
    """A clip from its name or the path of its CSV file."""
    return clip if isinstance(clip, Clip) else read_clip(find(clip, "clip", "clips", ".csv"))
