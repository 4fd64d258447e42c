"""From what a user names to bouts: stretches of motion, with their noise and load."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from flyleg_envs.activity.fitting.collocation import Stretch
from flyleg_envs.activity.fitting.ground import USUAL_SHARE, Body, Foot
from flyleg_envs.activity.fitting.pieces import at_frames
from flyleg_envs.activity.fitting.repeats import load_legs
from flyleg_envs.activity.folders import default_fly
from flyleg_envs.activity.measured import read_measured
from flyleg_envs.files import PathLike
from flyleg_envs.files.provenance import digest
from flyleg_envs.model.limb import CONTROL_DT, Limb, load_limb
from flyleg_envs.motion.clip import Clip, Reference
from flyleg_envs.motion.gait import swaying_path
from flyleg_envs.motion.importer import Imported, Importer
from flyleg_envs.motion.library import clip_names, is_named, load_clip
from flyleg_envs.motion.retarget.leg_fit import Linkage, fit_angles
from flyleg_envs.motion.skeletons import LEGS, PAPER_JOINTS
from flyleg_envs.motion.stance import chance_of_footing, chance_of_support, check_support
from flyleg_envs.statics.optimization import muscles_crossing
from flyleg_envs.tables.stance import read_stance
from flyleg_envs.values import as_declared

LEAST_NOISE = 10.0  # µm, assumed. Filtered keypoints hide how far off they are.
_LAST_SEEN = "tarsus1"  # on the paper's skeleton, whose tarsus is rigid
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
    load: float | None = None
    stance: PathLike | None = None
    noise: float | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    measured: PathLike | None = None
    delay: float = 0.0

    def __post_init__(self) -> None:
        as_declared("load", self.load, _Load | None)
        as_declared("noise", self.noise, _Noise | None)


@dataclass(frozen=True, eq=False)
class Bout:
    limb: Limb
    reference: Reference
    stretches: list[Stretch]  # one for each leg. They begin before the first frame.
    ground: Foot | Body  # and so does this
    facts: dict[str, Any]  # the start of its report


def read_bouts(sources: Sequence[Source], mjcf: PathLike, show: bool) -> list[Bout]:
    """One for each source and leg, and for each stretch between gaps too long to fill.

    A file is read once, however many sources name it.
    """
    found: list[list[Bout]] = [[] for _ in sources]
    limb, legs, files = load_limb(mjcf), load_legs(mjcf), defaultdict(list)
    for source, own in zip(sources, found, strict=True):
        if (clip := _named_clip(source)) is not None:
            identity = digest(Reference.of(clip, limb).qpos.tobytes())
            own.append(_bout(source, identity, limb, legs, clip, {}))
        else:
            files[Path(str(source.recording)).expanduser()].append((source, own))
    for path, naming in files.items():
        # By content, since many flies' files have one name, and one file has many paths.
        importer, identity = Importer(path, mjcf, show), digest(path)
        for source, own in naming:
            for x in _cut(source, importer):
                own.append(_bout(source, identity, limb, legs, x.clip, x.report))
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


def _bout(
    source: Source,
    identity: str,
    limb: Limb,
    legs: list[Limb],
    clip: Clip,
    imported: dict[str, Any],
) -> Bout:
    name = "clip" if isinstance(source.recording, Clip) else str(source.recording)
    reference, warnings = Reference.of(clip, limb), list(imported.get("warnings", ()))
    if reference.time[-1] < _SHORTEST:
        raise ValueError(f"{name} lasts {reference.time[-1]:g} s. Give at least {_SHORTEST:g} s.")
    start, origin = (imported.get(x, clip.time[0]) for x in ("start_s", "file_start_s"))
    clock = start + reference.time
    noise = source.noise or max(imported.get("noise_um", 0.0), LEAST_NOISE)
    ground, share = _ground(source, limb, reference, noise / 1000, clock, origin)
    if source.load and not ground.stance.any():
        warnings.append(
            "The claw is never in stance, so it bears no load. If it is, give --stance."
        )
    signals = {}
    if source.measured:
        signal = read_measured(source.measured, limb.muscles, clock, (0, clock[-1]), source.delay)
        signals = dict(zip(signal.columns, signal.values.T, strict=True))
        warnings += signal.notes
    facts = {
        "recording": name,
        "recording_id": identity[:16],
        "leg": None if limb.is_free else imported.get("leg"),
        **({"legs": list(LEGS), "path": "from the claws"} if limb.is_free else {}),
        "frames": imported.get("frames"),
        "fly": source.fly or default_fly({"recording": name, "recording_id": identity}),
        "group": source.group,
        "load": share,
        "stance": str(source.stance or "found from the claw's motion"),
        "noise_um": noise,
        **({"measured": str(source.measured), "guided": list(signals)} if signals else {}),
        "unrecorded": [*reference.unrecorded, *muscles_crossing(limb, reference.unrecorded)],
        **({"import": imported} if imported else {}),
        "warnings": warnings,
    }
    stretches = [_stretch(leg, reference, signals, noise / 1000) for leg in legs]
    led = at_frames(ground, np.arange(-_LEAD_IN, len(reference)).clip(min=0))
    return Bout(limb, reference, stretches, led, facts)


def _ground(
    source: Source, limb: Limb, reference: Reference, noise: float, clock: np.ndarray, origin: float
) -> tuple[Foot | Body, float]:
    """Also the share of the weight that is borne."""
    if limb.is_free:
        qpos = np.hstack([swaying_path(limb, reference.angles, noise), reference.angles])
        motion = Reference.of(Clip(reference.time, qpos, limb.joints), limb)
        claws = motion.landmarks[:, [limb.landmarks.index(f"{leg}_claw") for leg in LEGS]]
        chance, share = chance_of_support(claws), 1.0 if source.load is None else source.load
        if source.stance:
            own = [read_stance(source.stance, clock, origin, f"{leg} stance") for leg in LEGS]
            chance = np.column_stack(own).astype(float)
        body = Body.of(limb, motion, claws, chance, share)
        check_support(claws, body.stance)
        return body, share
    claw = reference.landmarks[:, limb.landmarks.claw]
    share = USUAL_SHARE if source.load is None else source.load
    rests = np.isclose(reference.angles, limb.model.qpos_spring, atol=1e-4)
    chance = chance_of_footing(claw, noise, ~(rests @ np.isin(limb.joints, reference.unrecorded)))
    if source.stance:
        chance = read_stance(source.stance, clock, origin).astype(float)
    foot = Foot.of(claw, chance[:, None], share)
    return foot, share if foot.stance.any() else source.load or 0.0


def _stretch(
    limb: Limb, reference: Reference, signals: dict[str, np.ndarray], noise: float
) -> Stretch:
    """It starts with a lead-in, in which the leg gathers speed from a standstill, so that its
    muscles are already at work in the first frame.
    """
    names, qpos = limb.landmarks.names, reference.angles[:, np.isin(reference.joints, limb.joints)]
    recorded = limb.forward_kinematics(qpos)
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
    positions = np.concatenate([limb.forward_kinematics(lead), recorded])
    measured = np.full((len(time), len(limb.muscles)), np.nan)
    for name in signals.keys() & limb.muscles:
        measured[_LEAD_IN:, limb.muscles.index(name)] = signals[name]
    flags = map(tuple, (seen, unrecorded, (measured == 1).any(axis=0)))
    return Stretch(np.vstack([lead, qpos]), positions, measured, noise, time, *flags)
