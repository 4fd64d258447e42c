"""Check an imported bout: refuse what may be wrong, and tell the user what was mended.

A doubt is only a warning where the user has overruled it with an option.
"""

from collections.abc import Iterator

import numpy as np

from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.retarget.gaps import Bout, inside
from flyleg_envs.motion.retarget.leg_fit import Linkage, fit_angles, joint_ranges
from flyleg_envs.motion.retarget.options import Span
from flyleg_envs.motion.retarget.timeline import whole_rows
from flyleg_envs.motion.skeletons import SKELETONS, skeleton_of, tarsi_of

_POOR_MEAN, _POOR, _POOR_SHARE = 0.04, 0.1, 0.1  # mm, mm, and the share of frames that miss so
_FAR_OUTSIDE = 0.5  # rad
_LOWEST_RATE = 50.0  # Hz. A fly steps or strokes about ten times a second.
_FASTEST = 250.0  # rad/s, three times the fastest joint of `walk`


def of_tracking(bout: Bout, asked: Span | None) -> Iterator[str]:
    measured, rows, (start, end) = bout.measured, bout.measured.rows, bout.span
    if len(jumps := bout.rows.start + np.flatnonzero(measured.jumps[bout.rows][:-1])):
        after = rows.frames[jumps[0] + 1]
        raise ValueError(
            f"{rows.where(jumps[0])}: after this the motion jumps, and does not soon come back. "
            "Points may be swapped, or two trials joined. Correct the tracking, or import the side "
            f"that is right with --frames {start}:{after} or --frames {after}:{end}."
        )
    if len(repeats := bout.rows.start + np.flatnonzero(measured.repeats[bout.rows])):
        raise ValueError(
            f"{rows.where(repeats[0])}: the pose is repeated in mid-motion, in "
            f"{_listed(rows.frames[repeats])}. If rows were saved twice, delete them, or give the "
            "file the camera's times or frame numbers."
        )
    # An outlier at an end is cut off, and so lies outside the bout.
    seen = np.flatnonzero(whole_rows(measured.values))
    first = seen[seen < bout.rows.start].max(initial=-1) + 1
    last = seen[seen >= bout.rows.stop].min(initial=len(rows.frames))
    if len(found := rows.frames[first:last][(measured.outliers & rows.within(asked))[first:last]]):
        yield f"Outliers were taken as gaps in {_listed(found)}."
    if guesses := inside(bout.stretch.guesses, bout.rows):
        frames = np.unique(rows.frames[[gap.before for gap in guesses]])
        yield (
            f"The leg is too fast for the gap after {_listed(frames)}, so its filling is a guess. "
            "Leave out --max-gap to split the recording there."
        )
    yield from measured.warnings


def of_fit(bout: Bout, misses: np.ndarray, which: str) -> Iterator[str]:
    """`misses` (frames, 3, 3) lead from one leg's filtered keypoints to its fitted joints."""
    rows, joints = bout.measured.rows, bout.measured.limb.joints
    sizes = np.linalg.norm(misses, axis=2)
    if len(far := bout.numbers_of(sizes.max(axis=1) > _POOR)):
        doubt = f"{which}The fit is poor: over {1000 * _POOR:g} µm off in {_listed(far)}"
    elif _is_poor(misses):
        doubt = f"{which}The fit is poor: {1000 * sizes.mean():.0f} µm off on average"
    else:
        return
    if _is_poor(misses) and joints in SKELETONS:  # a model with narrow ranges may be the cause
        leg = Linkage.of(load_limb(SKELETONS[joints]))
        targets = leg.retarget(bout.stretch.smoothed[bout.frames])
        misses = fit_angles(leg, targets, rows.fps)[1] - targets
    if _is_poor(misses):
        raise ValueError(
            f"{rows.recording.path}: {doubt}. The poses are outside a fly's joint ranges. Check "
            "the tracking, --leg, --map and --axes, or choose other --frames."
        )
    yield f"{doubt}. There the clip has the nearest pose inside the model's joint ranges."


def of_claws(bout: Bout, tarsi: np.ndarray, lost: np.ndarray) -> Iterator[str]:
    """`lost` (frames, tarsi) is where each of these joints has no claw to follow."""
    for i, tarsus in enumerate(tarsi):
        frames = bout.numbers_of(lost[:, i])
        if len(frames) and np.isfinite(bout.stretch.claws.even[:, i]).any():
            yield f"The claw is missing or wrong in {_listed(frames)}, so {tarsus} rests."


def of_ranges(bout: Bout) -> Iterator[str]:
    limb = bout.measured.limb
    qpos = bout.stretch.smoothed[bout.frames, :, 0]
    ranges = joint_ranges(limb)[~tarsi_of(limb.joints)]
    beyond = np.maximum(ranges[:, 0] - qpos, qpos - ranges[:, 1]).max(axis=0)
    beyond[np.ptp(ranges, axis=1) >= 2 * np.pi] = 0
    if beyond.max() > _FAR_OUTSIDE:
        doubt = (
            f"{bout.measured.labels[beyond.argmax()]} goes {np.degrees(beyond.max()):.0f}° outside "
            "its range, where the model cannot follow. Check its unit and sign, and that it is "
            "this model's."
        )
        yield _overruled(bout, doubt, bout.measured.rows.options.degrees, "--degrees or --radians")


def of_rate(bout: Bout, qpos: np.ndarray, joints: tuple[str, ...]) -> Iterator[str]:
    fps = bout.measured.rows.fps
    speed = fps * np.quantile(np.abs(np.diff(qpos, axis=0)).max(axis=1), 0.9)
    if skeleton_of(joints) and (fps < _LOWEST_RATE or speed > _FASTEST):
        too_fast = f"turns joints at {speed:.0f} rad/s, faster than a fly does"
        cause = "is too low to follow a fly's leg" if fps < _LOWEST_RATE else too_fast
        doubt = f"A frame rate of {fps:g} Hz {cause}. Pass the camera's own as --fps."
        yield _overruled(bout, doubt, bout.measured.rows.options.fps, f"--fps {fps:g}")


def _overruled(bout: Bout, doubt: str, stated: object, option: str) -> str:
    """`stated` is the value that the user gave that option, if any."""
    if stated is None:
        path = bout.measured.rows.recording.path
        raise ValueError(f"{path}: {doubt} If it is right, pass {option}.")
    return doubt


def _is_poor(misses: np.ndarray) -> bool:
    sizes = np.linalg.norm(misses, axis=2)
    return bool(sizes.mean() > _POOR_MEAN or (sizes > _POOR).any(axis=1).mean() > _POOR_SHARE)


def _listed(frames: np.ndarray) -> str:
    shown = ", ".join(map(str, frames[:6])) + (", …" if len(frames) > 6 else "")
    return f"frame {shown}" if len(frames) == 1 else f"{len(frames)} frames ({shown})"
