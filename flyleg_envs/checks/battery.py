"""Run every check that applies to a model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from flyleg_envs.checks.adapting import adapted
from flyleg_envs.checks.declared import declared_signs
from flyleg_envs.checks.findings import Checked, Finding
from flyleg_envs.checks.muscles import joint_findings, muscle_findings, speed_findings
from flyleg_envs.checks.silenced import silenced_findings, sinking_findings
from flyleg_envs.checks.stability import posture_findings, stability_findings
from flyleg_envs.checks.statics import Statics, swept
from flyleg_envs.checks.tibia import PROBE, tibia_findings, twitch_findings
from flyleg_envs.checks.walking import WALKING, stance_poses, walking_findings
from flyleg_envs.control.experiments.preparation import default_pose
from flyleg_envs.engines.compiled.support import unsupported_features
from flyleg_envs.files import PathLike, asset_names, write_text
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.anatomy import Anatomy, load_anatomy
from flyleg_envs.model.limb import Limb, load_limb
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.model.units import is_in_metres, own_unit
from flyleg_envs.motion.library import Motion, load_clips
from flyleg_envs.motion.skeletons import SKELETONS
from flyleg_envs.neurons.neuron_table import neurons_of
from flyleg_envs.progress import each
from flyleg_envs.task.episodes import DivergenceError

Clips = Motion | Sequence[Motion]
_RANDOM_POSES, _SWEEP = 2000, 181


def check_model(
    model: Anatomy | PathLike,
    clips: Clips | None = None,
    *,
    table: Anatomy | PathLike | None = None,
    show_progress: bool = False,
) -> Checked:
    """Check a model that MuJoCo can run as it is. `flyleg_envs.check` also converts others.

    `model` is a shipped model's name, an MJCF file, or an `Anatomy` whose muscles all have `mujoco`
    blocks. Its units are mm, g and s. Any limb's muscles, joints and stability are tested, and a
    fly's leg is also compared with measurements of real flies.

    `clips` give the poses in which to test muscles that cross several hinges. By default they are
    the shipped recordings for a fly's leg, and random poses for any other limb.

    `table` is an anatomy table, or a table of only names and actions, that declares what each
    muscle must do. By default it is the `Anatomy` itself if that declares any action, or else
    the default leg's.
    """
    notes: list[str] = []
    own = model if isinstance(model, Anatomy) else None
    with TemporaryDirectory() as folder:
        if isinstance(model, Anatomy):
            name, path = model.name, write_text(Path(folder, f"{model.name}.xml"), to_mjcf(model))
        else:
            name, path = str(model), adapted(model, folder, notes)
        limb = load_limb(path)
        limb.require_fixed("A check")
        gravity = limb.model.opt.gravity
        if is_in_metres(gravity):
            notes.append("By its gravity it is in m and kg, and the figures have units to match.")
        signs = declared_signs(limb, own, table, notes)
        ranges = _ranges(limb, notes)
        poses = Statics.of(limb, _poses(limb, clips, ranges, notes))
        sweeps = tuple(
            Statics.of(limb, swept(default_pose(limb), joint, np.linspace(low, high, _SWEEP)))
            for joint, (low, high) in enumerate(ranges)
        )
        engines = ("mujoco",) if unsupported_features(limb.model) else ("mujoco", "compiled")
        if "compiled" not in engines:
            notes.append("The compiled engine cannot run this model, so only MuJoCo was tried.")
        parts = [
            muscle_findings(limb, signs, poses, sweeps),
            joint_findings(limb, poses),
            stability_findings(limb, engines),
            *_fly_parts(path, limb, signs, notes),
        ]
        found = [x for part in each("Checking", list, parts, 1, show_progress) for x in part]
    if missing := [limb.muscles[k] for k in np.flatnonzero(~signs.any(axis=1))]:
        notes.append(
            f"No action is declared, so none was tested, for {len(missing)} of {len(signs)} "
            f"muscles: {', '.join(missing)}. Declare them with --table."
        )
    is_shipped_fit = name.startswith(DEFAULT_MODEL) and name in asset_names("anatomy", ".toml")
    if not is_shipped_fit or (own and own != load_anatomy(name)):  # an edited copy keeps the name
        found = [replace(x, basis=None) for x in found]
    findings = tuple(replace(x, unit=own_unit(x.unit, gravity)) for x in found)
    return Checked(name, findings, tuple(notes), limb, signs, sweeps)


def _is_fly(limb: Limb) -> bool:
    return set(limb.joints) in map(set, SKELETONS)


def _poses(limb: Limb, clips: Clips | None, ranges: np.ndarray, notes: list[str]) -> np.ndarray:
    if clips is None and not _is_fly(limb):
        notes.append(f"The poses are {_RANDOM_POSES:,} random ones within the joints' ranges.")
        low, high = ranges.T
        return np.random.default_rng(0).uniform(low, high, (_RANDOM_POSES, len(ranges)))
    recorded = load_clips((*WALKING, "groom") if clips is None else clips)
    qpos = np.vstack([clip.of_joints(limb.joints).qpos for clip in recorded])
    notes.append(f"The poses are the {len(qpos):,} frames of {len(recorded)} recorded clips.")
    return qpos


def _unless_diverged(subject: str, findings: Iterable[Finding]) -> Iterator[Finding]:
    try:
        yield from findings
    except DivergenceError as error:
        yield Finding("leg", f"diverged runs, {subject}", 1, "", most=0, detail=str(error))


def _fly_parts(
    path: PathLike, limb: Limb, signs: np.ndarray, notes: list[str]
) -> list[Iterator[Finding]]:
    if not _is_fly(limb):
        notes.append("It has other joints than a fly's leg, so it was not compared with flies.")
        return []
    walks = [clip.of_joints(limb.joints) for clip in load_clips(WALKING)]
    stance = Statics.of(limb, stance_poses(limb, walks))
    tibia = limb.joints.index(PROBE.joint)
    flexors = signs[:, tibia] > 0
    if not flexors.any():
        flexors = Statics.of(limb, default_pose(limb)[None]).active[0, :, tibia] > 0
        notes.append("No muscle is declared to flex the tibia, so those that do were excited.")
    parts = [
        speed_findings(limb),
        _unless_diverged("in a posture", posture_findings(limb)),
        _unless_diverged("on the probe", tibia_findings(path, limb, flexors)),
    ]
    driven = {name for pool in neurons_of(limb).pools for name in pool.muscles}
    if lacking := ", ".join(sorted(driven - set(limb.muscles))):
        notes.append(f"Spikes were not tested, since it lacks {lacking}.")
    else:
        parts.append(_unless_diverged("spikes", twitch_findings(path, limb)))
    return [
        *parts,
        walking_findings(limb, walks, stance),
        _unless_diverged("silenced", silenced_findings(limb, stance)),
        _unless_diverged("standing", sinking_findings(path, limb, stance)),
    ]


def _ranges(limb: Limb, notes: list[str]) -> np.ndarray:
    ranges = limb.model.jnt_range.copy()
    for joint in np.flatnonzero(ranges[:, 0] >= ranges[:, 1]):
        ranges[joint] = default_pose(limb)[joint] + np.array([-1.0, 1.0])
        notes.append(f"{limb.joints[joint]} has no range, so 1 rad each way was taken.")
    return ranges
