"""Turn a lab's recording, of keypoints or of joint angles, into a clip.

Axes, outliers, gaps and the filter are judged on the whole file. Only then are the frames that were
asked for cut out, so a frame has the same pose whichever others come with it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import distance_transform_edt

from flyleg_envs.files import PathLike
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.limb import Limb, load_limb
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.gait import body_path, keeps_pace, poses_of
from flyleg_envs.motion.readers.formats import open_recording
from flyleg_envs.motion.readers.recording import Recording
from flyleg_envs.motion.retarget import doubts
from flyleg_envs.motion.retarget.conventions import limb_of_angles
from flyleg_envs.motion.retarget.gaps import Bout, Gaps
from flyleg_envs.motion.retarget.joint_angles import read_angles
from flyleg_envs.motion.retarget.leg_fit import joint_ranges
from flyleg_envs.motion.retarget.leg_segments import read_segments
from flyleg_envs.motion.retarget.options import Options, Order, Side
from flyleg_envs.motion.retarget.poses import fit_poses, given_poses
from flyleg_envs.motion.skeletons import FLY_JOINTS, tarsi_of
from flyleg_envs.progress import progress
from flyleg_envs.values import declared

_AT_LIMIT = 1e-6  # rad
_SETTLING = 0.02  # s, in which a tarsus comes to rest before its claw is lost


@dataclass(frozen=True, eq=False)
class Imported:
    """A clip, and how well it stands for its recording. The arrays have the recording's rate."""

    clip: Clip
    report: dict[str, Any]  # what `flyleg import --json` prints
    time: np.ndarray  # (frames,), s, on the clip's clock
    filled: np.ndarray  # (frames,): whether something was missing
    at_limit: np.ndarray  # (frames, joints): whether the angle is at or past an end of its range
    error_um: np.ndarray | None  # (frames, 3): of each fitted joint, NaN in a gap; None for angles
    ranges: np.ndarray  # (joints, 2), rad
    outliers: np.ndarray  # (frames,): whether something was taken out as an outlier


def import_recording(
    path: PathLike,
    *,
    fps: float | None = None,
    leg: Side = "left",
    frames: tuple[int, int] | None = None,
    names: Mapping[str, str] | None = None,
    axes: str | ArrayLike | None = None,
    degrees: bool | None = None,
    lowpass: float | None = None,
    max_gap: float | None = None,
    min_score: float = 0.0,
    first_side: Side | None = None,
    order: Order | None = None,
    model: PathLike | None = None,
    show_progress: bool = False,
) -> Imported:
    """Read a recording and make a clip of it at the control rate.

    Args:
        path: A file of 3-D keypoints or of joint angles. Its content tells its format.
        fps: The frame rate, if the file has none or a wrong one.
        leg: The foreleg to take, "left" or "right". A right one is mirrored.
        frames: The rows to take, as (start, end), counted from 0 with the end left out.
        names: From a keypoint's or joint's name here to its name in the file.
        axes: Where the file's x, y and z point on the fly: three words such as
            "forward,left,up", or three rows of unit vectors. By default they are measured on the
            thorax, and "left-handed" measures them as a mirror image.
        degrees: Whether angles are in degrees. By default the file or the joint ranges tell.
        lowpass: The filter's cutoff in Hz, or 0 for none. By default it suits the noise.
        max_gap: The longest gap to fill, in s. By default up to 0.05, if the leg is slow enough.
        min_score: A keypoint with a lower score or likelihood counts as missing.
        first_side: The side, "left" or "right", of a DeepFly3D result's first 19 points.
        order: The order of the coxa's rotations in NeuroMechFly's or SeqIKPy's angles:
            "yaw,pitch,roll", their default, or "roll,yaw,pitch".
        model: The model whose angles to give: a name or an MJCF file, such as "fly" for six legs.
            By default it is `foreleg`, but a file of another leg's own angles keeps them.
        show_progress: Whether to show progress on standard error.

    Raises:
        ValueError: If the file is damaged or ambiguous. The message names the option to give.
            For a recording with gaps that cannot be filled, use `import_bouts`.
    """
    options = declared(Options)(
        fps, leg, frames, names or {}, axes, degrees, lowpass, max_gap, min_score, first_side, order
    )
    return Importer(path, model, show_progress).cut(options, split=False)[0]


def import_bouts(
    path: PathLike, *, model: PathLike | None = None, show_progress: bool = False, **options: Any
) -> list[Imported]:
    """As `import_recording`, with its options, but one clip for each stretch between long gaps.

    A stretch of under 0.1 s is left out. `report["frames"]` says where each bout lies in the file.
    """
    return Importer(path, model, show_progress).bouts(**options)


class Importer:
    """One reading of a recording, from which any number of bouts can be cut."""

    def __init__(
        self,
        path: PathLike | Recording,
        model: PathLike | None = None,
        show_progress: bool = False,
    ) -> None:
        self._limb = load_limb(DEFAULT_MODEL if model is None else model)
        if self._limb.joints != FLY_JOINTS:
            self._limb.require_fixed("An import")
        self._keeps_angles = model is None
        self._show_progress = show_progress
        if not isinstance(path, Recording):
            path = open_recording(Path(path).expanduser(), show_progress)
        self._recording = path
        self._judged: dict[str, Gaps] = {}

    def bouts(self, **given: Any) -> list[Imported]:
        """As `import_bouts`."""
        return self.cut(declared(Options)(**{x: y for x, y in given.items() if y is not None}))

    def cut(self, options: Options, split: bool = True) -> list[Imported]:
        """Unless it may `split` the recording, a gap that cannot be filled is refused."""
        bouts = self._judge(options).bouts(options.frames, split)
        imported = []
        done = np.cumsum([0, *(len(bout.frames) for bout in bouts)])
        with progress("Importing", done[-1], self._show_progress) as update:
            for bout, before in zip(bouts, done, strict=False):
                bout.warnings += doubts.of_tracking(bout, options.frames)
                limb = bout.measured.limb if self._keeps_angles else self._limb
                imported.append(_convert(bout, limb, lambda x, at=before: update(at + x)))
        return imported

    def _judge(self, options: Options) -> Gaps:
        """Read and mend the recording, once for all the frames of a trial."""
        if self._limb.is_free and options.leg != "left":
            raise ValueError("A fly takes all six legs. Leave out --leg.")
        key = repr(replace(options, frames=None))
        if key not in self._judged or not self._judged[key].measured.rows.has(options.frames):
            own = limb_of_angles(self._recording, self._limb, options)
            read = read_angles if own else read_segments
            self._judged[key] = Gaps(read(self._recording, own or self._limb, options))
        return self._judged[key]


def _convert(bout: Bout, limb: Limb, update: Callable[..., None]) -> Imported:
    """Fit and resample one bout."""
    measured, rows, frames = bout.measured, bout.measured.rows, bout.frames
    clock, time = (bout.wide - frames[0]) / rows.fps, np.arange(len(frames)) / rows.fps
    angles, lost, error_um = fit_poses(bout, update) if measured.legs else given_poses(bout)
    if measured.limb is not limb:
        angles = Clip(clock, angles, measured.limb.joints).refitted(limb).qpos
    joints, tarsi, ranges = limb.joints, tarsi_of(limb.joints), joint_ranges(limb)
    lost &= tarsi
    qpos = _resting(angles, clock, lost, clock, limb)[bout.inner]
    bout.warnings += doubts.of_claws(bout, np.array(joints)[tarsi], lost[bout.inner][:, tarsi])
    bout.warnings += doubts.of_rate(bout, qpos, joints)

    if travel := bout.stretch.path:
        angles = np.hstack((poses_of(travel.smoothed[bout.wide]), angles))
    even = Clip(clock, angles, joints).resampled(span=(0, time[-1]))
    # A spline overshoots where a fitted angle meets its limit.
    is_fitted = measured.legs or measured.limb is not limb
    angles = np.clip(even.angles, *ranges.T) if is_fitted else even.angles
    angles = _resting(angles, even.time, lost, clock, limb)
    if limb.is_free:
        path, bout.facts["path"] = body_path(limb, angles), "from the claws in stance"
        if travel and not travel.lost[frames].any() and keeps_pace(even.path, path):
            path, bout.facts["path"] = body_path(limb, angles, even.path), "measured"
        angles = np.hstack((path, angles))
    file = rows.recording
    start, end = bout.span
    part = {"left": "left foreleg, ", "right": "right foreleg, "}.get(bout.facts.get("leg", ""), "")
    origin = f"Imported from {file.path.name}: {part}frames {start}:{end} at {rows.fps:g} Hz."
    clip = Clip(even.time.round(12), angles, joints, f"{file.notes}\n{origin}".strip())

    filled = np.isnan(bout.stretch.even[frames]).any(axis=(1, 2))
    outliers = np.isin(frames, bout.places[measured.outliers[bout.rows]])
    at_limit = (qpos <= ranges[:, 0] + _AT_LIMIT) | (qpos >= ranges[:, 1] - _AT_LIMIT)
    counts = zip(joints, at_limit.sum(axis=0).tolist(), strict=True)
    report = {
        "file": str(file.path),
        "format": file.format,
        "fps": float(rows.fps),
        "frames": [start, end],
        "start_s": float(rows.clock[bout.rows.start]),
        "file_start_s": float(rows.clock[0]),
        **bout.facts,
        "outlier_frames": int(outliers.sum()),
        "filled_frames": int(filled.sum()),
        "lowpass_hz": float(bout.stretch.cutoff),
        "frames_at_limit": int(at_limit.any(axis=1).sum()),
        "joints_at_limit": {joint: count for joint, count in counts if count},
        "unrecorded": list(clip.unrecorded),
        "clip_frames": len(clip),
        "duration_s": float(clip.time[-1]),
        "warnings": bout.warnings,
    }
    return Imported(clip, report, time, filled, at_limit, error_um, ranges, outliers)


def _resting(
    angles: np.ndarray, time: np.ndarray, lost: np.ndarray, clock: np.ndarray, limb: Limb
) -> np.ndarray:
    """The `angles` at these times, with each joint at rest where it is `lost` on that `clock`."""
    angles, rest = angles.copy(), limb.model.qpos_spring[limb.hinges]
    for joint in np.flatnonzero(lost.any(axis=0)):
        step = clock[1] - clock[0]
        away = step * (distance_transform_edt(~lost[:, joint]) - 1)  # so a whole gap's length rests
        share = np.sin(np.pi / 2 * np.interp(time, clock, away / _SETTLING).clip(0, 1)) ** 2
        angles[:, joint] = rest[joint] + share * (angles[:, joint] - rest[joint])
    return angles
