"""From what a user names to bouts: stretches of one leg's motion, with their noise and load."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from scipy.ndimage import gaussian_filter1d

from flyleg_envs.activity.fitting.collocation import Stretch
from flyleg_envs.activity.folders import default_fly
from flyleg_envs.files import PathLike
from flyleg_envs.files.provenance import digest
from flyleg_envs.model.limb import CONTROL_DT, Limb, load_limb
from flyleg_envs.motion.clip import Clip, Reference
from flyleg_envs.motion.importer import Imported, Importer
from flyleg_envs.motion.library import clip_names, is_named, load_clip
from flyleg_envs.motion.retarget.leg_fit import Linkage, fit_angles
from flyleg_envs.motion.skeletons import PAPER_JOINTS
from flyleg_envs.motion.stance import BODY_WEIGHT, find_stance, step_height
from flyleg_envs.statics.optimization import muscles_crossing
from flyleg_envs.tables.stance import read_stance
from flyleg_envs.values import as_declared

LEAST_NOISE = 10.0  # µm, assumed. Filtered keypoints hide how far off they are.
_LAST_SEEN = "tarsus1"  # on the paper's skeleton, whose tarsus is rigid
_LOADING = 0.006  # s, the blur of a load's rise and fall
_SHORTEST = 0.04  # s
_LEAD_IN, _GATHERING = 40, 0.015  # frames, and s
_Load = Annotated[float, Meta(ge=0, le=1, description="a share of the body's weight, as in 0.33")]
_Noise = Annotated[float, Meta(ge=0.5, le=1e6, description="it in µm, as in 20")]


@dataclass(frozen=True)
class Source:
    """A recording, and what the user says of it. `options` are the importer's."""

    recording: PathLike | Clip
    fly: str | None = None
    group: str = "all"
    load: float = 0.0
    stance: PathLike | None = None
    noise: float | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        as_declared("load", self.load, _Load)
        as_declared("noise", self.noise, _Noise | None)


@dataclass(frozen=True, eq=False)
class Bout:
    limb: Limb
    reference: Reference
    stretch: Stretch  # which begins before the first frame
    stance: np.ndarray  # (frames,)
    facts: dict[str, Any]  # the start of its report


def read_bouts(sources: Sequence[Source], mjcf: PathLike, show: bool) -> list[Bout]:
    """One for each source and leg, and for each stretch between gaps too long to fill.

    A file is read once, however many sources name it.
    """
    found: list[list[Bout]] = [[] for _ in sources]
    limb, files = load_limb(mjcf), defaultdict(list)
    for source, own in zip(sources, found, strict=True):
        if (clip := _named_clip(source)) is not None:
            identity = digest(Reference.of(clip, limb).qpos.tobytes())
            own.append(_bout(source, identity, limb, clip, {}))
        else:
            files[Path(str(source.recording)).expanduser()].append((source, own))
    for path, naming in files.items():
        # By content, since many flies' files have one name, and one file has many paths.
        importer, identity = Importer(path, mjcf, show), digest(path)
        for source, own in naming:
            own += [_bout(source, identity, limb, x.clip, x.report) for x in _cut(source, importer)]
    return [bout for own in found for bout in own]


def _cut(source: Source, importer: Importer) -> Iterator[Imported]:
    leg = source.options.get("leg")
    if leg == "both" and source.stance:
        raise ValueError("The two legs stand at different times. Give each a row in --bouts.")
    for side in ("left", "right") if leg == "both" else (leg,):
        bouts = importer.bouts(**{**source.options, "leg": side})
        if leg == "both" and "leg" not in bouts[0].report:
            raise ValueError(f"{source.recording} has the angles of one leg. Leave out --leg both.")
        yield from bouts


def _named_clip(source: Source) -> Clip | None:
    """The clip that its recording is or names, or None for a file to import."""
    recording = source.recording
    if isinstance(recording, Clip) or is_named(recording):
        if given := [name for name, value in source.options.items() if value not in (None, {})]:
            which = "" if isinstance(recording, Clip) else f" for {recording}"
            raise ValueError(
                f"{given[0]} is for importing a file, and this is a clip. Leave it out{which}."
            )
        return load_clip(recording)
    if not Path(recording).expanduser().exists():
        raise ValueError(
            f"There is no file {recording}. Give a recording, or one of {', '.join(clip_names())}."
        )
    return None


def _bout(source: Source, identity: str, limb: Limb, clip: Clip, imported: dict[str, Any]) -> Bout:
    name = "clip" if isinstance(source.recording, Clip) else str(source.recording)
    reference, warnings = Reference.of(clip, limb), list(imported.get("warnings", ()))
    if reference.time[-1] < _SHORTEST:
        raise ValueError(f"{name} lasts {reference.time[-1]:g} s. Give at least {_SHORTEST:g} s.")
    claw, height = reference.landmarks[:, limb.landmarks.claw], None
    if source.stance:
        start, origin = (imported.get(x, clip.time[0]) for x in ("start_s", "file_start_s"))
        stance = read_stance(source.stance, start + reference.time, origin)
    else:
        stance = find_stance(claw, walks_forward=False)
        height = step_height(claw, stance)
    if source.load and not stance.any():
        warnings.append(
            "The claw is never in stance, so it bears no load. If it is, give --stance."
        )
    bearing = gaussian_filter1d(stance.astype(float), _LOADING / CONTROL_DT, mode="nearest")
    noise = source.noise or max(imported.get("noise_um", 0.0), LEAST_NOISE)
    stretch = _stretch(limb, reference, source.load * BODY_WEIGHT * bearing, noise / 1000)
    facts = {
        "recording": name,
        "recording_id": identity[:16],
        "leg": imported.get("leg"),
        "frames": imported.get("frames"),
        "fly": source.fly or default_fly({"recording": name, "recording_id": identity}),
        "group": source.group,
        "load": source.load,
        "stance": str(source.stance or "found from the claw's motion"),
        "step_height_mm": height,
        "noise_um": noise,
        "unrecorded": [*reference.unrecorded, *muscles_crossing(limb, reference.unrecorded)],
        **({"import": imported} if imported else {}),
        "warnings": warnings,
    }
    return Bout(limb, reference, stretch, stance, facts)


def _stretch(limb: Limb, reference: Reference, loads: np.ndarray, noise: float) -> Stretch:
    """It starts with a lead-in, in which the leg gathers speed from a standstill, so that its
    muscles are already at work in the first frame.
    """
    names, qpos = limb.landmarks.names, reference.qpos
    unrecorded = np.isin(limb.joints, reference.unrecorded)
    resting, turned = limb.forward_kinematics(qpos[0] + np.outer([0, 1], unrecorded))
    seen = np.all(resting == turned, axis=1)
    if limb.joints == PAPER_JOINTS and _LAST_SEEN in names:
        seen[names.index(_LAST_SEEN) + 1 :] = False
        # So that whatever a clip stores for the angle that keypoints leave open has no effect
        leg = Linkage.of(limb)
        qpos, _ = fit_angles(leg, leg.locate(qpos)[0], 1 / CONTROL_DT)
    time = CONTROL_DT * np.arange(-_LEAD_IN, len(reference))
    gone = _GATHERING * np.expm1(time[:_LEAD_IN] / _GATHERING)
    lead = qpos[0] + np.outer(gone, (qpos[2] - qpos[0]) / (2 * CONTROL_DT))
    positions = np.concatenate([limb.forward_kinematics(lead), reference.landmarks])
    loads = np.pad(loads, (_LEAD_IN, 0), "edge")
    return Stretch(np.vstack([lead, qpos]), positions, loads, noise, time, seen, unrecorded)
