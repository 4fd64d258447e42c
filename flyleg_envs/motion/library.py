"""Clips by name: those that ship, and bouts of a recording that is downloaded on first use."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from flyleg_envs.files import PathLike, asset, asset_names, find
from flyleg_envs.model.limb import CONTROL_DT, Limb, load_limb
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.clip_file import clip_of, read_clip
from flyleg_envs.motion.download import RemoteFile, fetch
from flyleg_envs.motion.skeletons import (
    FLY_JOINTS,
    FORELEG_JOINTS,
    PAPER_JOINTS,
    PAPER_MODEL,
    SKELETONS,
    skeleton_of,
)
from flyleg_envs.tables.checks import Where
from flyleg_envs.tables.text_table import parse_table

Motion = PathLike | Clip  # a clip, its name, or the path of a .csv, .mot or .sto file

RECORDING = RemoteFile(
    name="recordings/pose3d_aligned.pkl",
    url="https://raw.githubusercontent.com/NeLy-EPFL/sequential-inverse-kinematics/"
    "b8fd234c6db28693112df2c89102ceae16b19abe/"
    "data/anipose_220525_aJO_Fly001_001/pose-3d/pose3d_aligned.pkl",
    sha256="13cacaf8226759b91f8460675fab5a88c5d2eafd8a14aa231b9cc30edfcd4ed2",
)
RECORDING_FPS = 100
_JUMP, _INSTANT = 1.5, 0.011  # rad and s. No leg turns so far so soon.
_PARTS = ("train", "validation", "test")
SPLITS = tuple(f"library-{part}" for part in _PARTS)  # folders of clips, too
CLEAN_SPLITS = tuple(f"clean-{part}" for part in _PARTS)  # and so are these
GROOMING_SPLITS = tuple(f"clean-groom-{part}" for part in _PARTS)
TRANSFER_SPLITS = tuple(f"transfer-{part}" for part in _PARTS)
ALL_SPLITS = SPLITS + CLEAN_SPLITS + GROOMING_SPLITS + TRANSFER_SPLITS
FRAMES = 250  # in a clip of a split
_SIDES = {"left": "lf", "right": "rf"}
_CREDIT = (
    "Recorded by Özdil, Ijspeert and Ramdya (SeqIKPy, Apache-2.0), doi:10.5281/zenodo.12601316."
)
_HEAD = "Grooming of the antennae and head"


class _Bout(NamedTuple):
    behaviour: str
    start: int  # frames of the recording, the end left out
    end: int
    part: str  # the one of `_PARTS` that its clean clips are in


_BOUTS = {
    "groom-head-1": _Bout(_HEAD, 460, 660, "train"),
    "groom-head-2": _Bout(_HEAD, 1800, 1900, "validation"),
    "groom-head-3": _Bout(_HEAD, 3500, 3850, "train"),
    "groom-head-4": _Bout(_HEAD, 4830, 4930, "test"),
    "groom-legs": _Bout("Rubbing of the forelegs", 4080, 4210, "train"),
}
_STRETCH = round(FRAMES * CONTROL_DT * RECORDING_FPS)  # recorded frames in a clean clip
# Each clip of the recording: its bout, the frames that it is made of, and its leg.
_RECORDED = {name: (x, slice(x.start, x.end), "left") for name, x in _BOUTS.items()} | {
    f"clean-groom-{at * 1000 // RECORDING_FPS}-{leg}": (bout, slice(at, at + _STRETCH + 1), leg)
    for bout in _BOUTS.values()
    for at in range(bout.start, bout.end - _STRETCH + 1, _STRETCH)
    for leg in _SIDES
}


def clip_names() -> list[str]:
    """The names that `load_clip` takes, apart from those in the library."""
    return [*asset_names("clips", ".csv"), *_BOUTS]


def load_clip(clip: Motion, model: PathLike | Limb | None = None) -> Clip:
    """Load a `Clip` of joint angles, by its name or from a file.

    `clip` is a name that `flyleg list` prints, such as `"walk"` or `"groom"`, or the path of a
    CSV, `.mot` or `.sto` file that has a `time` column in s and a column for each joint in rad. A
    `Clip` is returned as it is.

    With a `model`, the clip is in that model's own angles. Without one, a named clip is in those of
    `published`, and each task and tool turns it into its own leg's.

    The recording behind the `groom-*` and `clean-groom-*` names is downloaded on first use. For a
    recording of keypoints, or one with gaps, run `flyleg import` first.
    """
    if model is not None:
        return load_clip(clip).refitted(model if isinstance(model, Limb) else load_limb(model))
    if isinstance(clip, Clip):
        return clip
    if isinstance(clip, str) and clip in _RECORDED:
        fitted_to = PAPER_MODEL if clip in _BOUTS else SKELETONS[PAPER_JOINTS]
        return _paired(partial(_import, RECORDING, clip), fitted_to)
    path = _find(clip)
    if not path.is_relative_to(asset()):
        return _load_own(path)
    if path.parent.name in CLEAN_SPLITS and path.stem.endswith(tuple(_SIDES)):
        return _paired(partial(_clean_walking, path), SKELETONS[PAPER_JOINTS])
    return _load_shipped(path)


def load_clips(clips: Motion | Sequence[Motion], limb: Limb | None = None) -> list[Clip]:
    """As `load_clip`, for one clip, a split of the library, or a list of either.

    For a fly, a clean split of walking gives its clips of six legs.
    """
    if isinstance(clips, str) and clips in ALL_SPLITS:
        return [load_clip(name, limb) for name in split_names(clips, limb)]
    if not isinstance(clips, list | tuple):
        return [load_clip(clips, limb)]  # type: ignore[arg-type]
    if not clips:
        raise ValueError("The list of clips is empty. Give at least one.")
    return [clip for given in clips for clip in load_clips(given, limb)]


def is_named(clip: PathLike) -> bool:
    """Whether `load_clip` takes this as a name, and not as a path."""
    shipped = (name for split in SPLITS + CLEAN_SPLITS for name in asset_names(split, ".csv"))
    return clip in (*clip_names(), *_RECORDED, *shipped)


def split_names(split: str, limb: Limb | None = None) -> list[str]:
    """The clips in one of the `ALL_SPLITS`: of one leg, unless the limb is a fly."""
    if split in CLEAN_SPLITS:
        is_fly = limb is not None and limb.joints == FLY_JOINTS
        return [x for x in asset_names(split, ".csv") if x.endswith(tuple(_SIDES)) != is_fly]
    if split in TRANSFER_SPLITS:  # the clean clips, with all of the untethered fly's in the test
        return [
            name
            for part, clean in zip(_PARTS, CLEAN_SPLITS, strict=True)
            for name in split_names(clean, limb)
            if split == f"transfer-{part if 'tethered' in name else 'test'}"
        ]
    if split in GROOMING_SPLITS:
        part = split.removeprefix("clean-groom-")
        return [x for x, (bout, *_) in _RECORDED.items() if bout.part == part and x not in _BOUTS]
    return asset_names(split, ".csv") + (["walk", "groom"] if split == "library-train" else [])


def _find(clip: PathLike) -> Path:
    for split in SPLITS + CLEAN_SPLITS:
        if isinstance(clip, str) and clip in asset_names(split, ".csv"):
            return asset(split, f"{clip}.csv")
    try:
        return find(clip, "clip", "clips", ".csv")
    except ValueError as error:
        raise ValueError(
            f"{error} The recorded bouts are {', '.join(_BOUTS)}, and `flyleg list` names the "
            "clips of the library."
        ) from None


def _paired(load: Callable[[str], Clip], model: str) -> Clip:
    """The clip for one of the paper's legs, which knows how to load that for `foreleg`."""
    clip = replace(load(model))
    object.__setattr__(clip, "twin", partial(load, SKELETONS[FORELEG_JOINTS]))
    return clip


def _clean_walking(path: Path, model: str) -> Clip:
    """That for `foreleg` is a leg of the fly's clip, whose name has no side."""
    clip = _load_shipped(path)
    if model != SKELETONS[FORELEG_JOINTS]:
        return clip
    name, _, side = path.stem.rpartition("-")
    leg = [f"{_SIDES[side]}_{joint}" for joint in FORELEG_JOINTS]
    angles = _load_shipped(path.with_stem(name)).of_joints(leg).qpos
    return replace(clip, qpos=angles, joints=FORELEG_JOINTS)


def _load_own(path: Path) -> Clip:
    clip = read_clip(path)
    clip = clip.unwrapped(load_limb(SKELETONS[skeleton_of(clip.joints) or PAPER_JOINTS]))
    steps = np.abs(np.diff(clip.angles, axis=0))
    if len(jumps := np.argwhere((steps > _JUMP) & (np.diff(clip.time)[:, None] < _INSTANT))):
        row, joint = jumps[0]
        raise ValueError(
            f"{path}: {clip.joints[joint]} jumps by {np.degrees(steps[row, joint]):.0f}° after "
            f"{clip.time[row]:g} s. Run `flyleg import` on it, which takes out outliers."
        )
    return clip


@cache
def _load_shipped(path: Path) -> Clip:
    return clip_of(parse_table(path.read_text(encoding="utf-8"), path))


@cache
def _import(file: RemoteFile, name: str, model: str) -> Clip:
    from flyleg_envs.motion.importer import Importer
    from flyleg_envs.motion.readers.formats import open_recording

    bout, frames, leg = _RECORDED[name]
    whole = open_recording(fetch(file))

    def read(columns: Sequence[int]) -> tuple[np.ndarray, Where]:
        """A named clip is made of its own frames alone, so that its numbers never change."""
        values, where = whole.read(columns)
        kept = np.full_like(values, np.nan)
        kept[frames] = values[frames]
        return kept, where

    (imported,) = Importer(replace(whole, read=read), model).bouts(fps=RECORDING_FPS, leg=leg)
    clip = imported.clip
    length = None if name in _BOUTS else FRAMES
    source = f"{bout.behaviour} (model-labelled).\n{_CREDIT}\n{clip.source}"
    return Clip(clip.time[:length], clip.qpos[:length], clip.joints, source)
