"""Pickled dicts of arrays, as SeqIKPy, df3dPostProcessing and DeepFly3D save them."""

from pathlib import Path

import numpy as np

from flyleg_envs.motion.readers.arrays import from_dict
from flyleg_envs.motion.readers.plain_pickle import load_plain
from flyleg_envs.motion.readers.recording import DEEPFLY3D, Recording


def read_pickle(path: Path) -> Recording:
    with path.open("rb") as file:
        content = load_plain(file, path)
    if not isinstance(content, dict):
        raise ValueError(
            f"{path} holds no dict, so its arrays have no names. Save a dict from each keypoint's "
            "name to its positions (frames, 3), or from LF_leg to (frames, 5, 3)."
        )
    content = {str(name): values for name, values in content.items()}
    # The other array has had each side's legs moved onto a template fly, and perhaps mirrored.
    points = content.get("points3d_wo_procrustes", content.get("points3d"))
    if isinstance(points, np.ndarray) and points.shape[1:] == (38, 3):
        return from_dict(path, DEEPFLY3D, content | _deepfly3d_legs(points))
    is_nested = any(isinstance(content.get(leg), dict) for leg in ("LF_leg", "RF_leg"))
    return from_dict(path, "df3dPostProcessing pickle" if is_nested else "SeqIKPy pickle", content)


def _deepfly3d_legs(points: np.ndarray) -> dict[str, np.ndarray]:
    """Each side has 19 points, of which the first 15 are three legs'. The right comes first."""
    return {
        f"{side}{pair}_leg": points[:, 19 * half + 5 * leg :][:, :5]
        for half, side in enumerate("RL")
        for leg, pair in enumerate("FMH")
    }
