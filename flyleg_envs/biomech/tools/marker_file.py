"""Read recorded markers, through the importer's readers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from flyleg_envs.files import PathLike
from flyleg_envs.model.anatomy import MILLIMETRES
from flyleg_envs.motion.readers.formats import open_recording
from flyleg_envs.motion.retarget.keypoints import list_keypoints
from flyleg_envs.tables import cells
from flyleg_envs.tables.names import match_columns, match_mapped
from flyleg_envs.tables.series import series_of


@dataclass(frozen=True, eq=False)
class Markers:
    """Recorded points on a limb, for `inverse_kinematics` and `scale`.

    `positions` is (frames, markers, 3), in mm, in the model's ground frame, where y is up. A hidden
    marker is NaN. `time` has the frames' times in s, and `names` says which of the model's markers
    each is.
    """

    time: np.ndarray
    names: tuple[str, ...]
    positions: np.ndarray


def read_markers(
    path: PathLike, wanted: Sequence[str], units: str | None, names: Mapping[str, str] | None
) -> Markers:
    """The wanted markers that a `.trc` or CSV file has. `names` maps ours to the file's."""
    file = open_recording(Path(path).expanduser())
    keypoints = list(list_keypoints(file).values())
    have = [keypoint.name for keypoint in keypoints]
    if not wanted:
        raise ValueError("The model has no markers. Add some.")
    mapped = match_mapped(names or {}, wanted, have, "marker", path)
    usual = match_columns(have, wanted, path)
    found = {name: index for name, index in usual.items() if index not in mapped.values()} | mapped
    if len(found) < 2:
        raise ValueError(
            f"{path} has fewer than two of the model's markers ({', '.join(wanted)}). It has "
            f"{', '.join(have[:40]) or 'none'}. Say which is which, as in --map {wanted[0]}=NAME."
        )
    unit = "".join(cells.words(units or file.length_unit))
    if unit not in MILLIMETRES:
        raise ValueError(
            f"The unit of {path} is {unit or 'not given'}. Pass --units, as one of "
            f"{', '.join(MILLIMETRES)}."
        )
    ours_in_order = tuple(name for name in wanted if name in found)
    columns = [column for name in ours_in_order for column in keypoints[found[name]].columns]
    series = series_of(file.path, file.columns, file.read, columns, file.is_opensim)
    positions = MILLIMETRES[unit] * series.values.reshape(len(series.time), -1, 3)
    return Markers(series.time, ours_in_order, positions)
