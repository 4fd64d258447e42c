"""The foreleg's twenty muscles before the fit: what the scans give, and what is assumed."""

from dataclasses import dataclass

import mujoco
import numpy as np

from flyleg_envs.checks.statics import Statics
from flyleg_envs.model.anatomy import SPECIFIC_TENSION, load_anatomy
from flyleg_envs.model.limb import Limb, load_limb
from flyleg_envs.motion.clip import Reference
from flyleg_envs.motion.library import load_clips

# For a muscle with no scan: its joint, its moment arm in mm, and its volume in mm³.
ASSUMED = {
    "femur_reductor": ("femur_roll", -0.02, 2e-4),
    "tarsus_depressor": ("tarsus_pitch", 0.012, 2e-4),
    "tarsus_levator": ("tarsus_pitch", -0.012, 2e-4),
    "long_tendon": ("tarsus_pitch", 0.01, 1e-4),
}
# A part of the main flexor's volume. It has no scan either, and ends on the same tendon.
_ACCESSORY, _MAIN, _ACCESSORY_SHARE = "accessory_tibia_flexor", "tibia_flexor", 0.2
_EVERY = 10  # frames


@dataclass(frozen=True, eq=False)
class Scans:
    """Each array has the muscles on its first axis."""

    names: tuple[str, ...]
    actions: tuple[tuple[str, ...], ...]
    arms: np.ndarray  # (muscles, joints), in mm
    volumes: np.ndarray  # mm³

    @classmethod
    def on(cls, limb: Limb) -> "Scans":
        """For the joints of `limb`, whose own muscles are not read."""
        scanned = load_anatomy("published").muscles
        arms = dict(zip((x.name for x in scanned), _median_arms(limb), strict=True))
        volumes = {
            x.name: x.opensim.force / SPECIFIC_TENSION * x.opensim.optimal_fiber_length
            for x in scanned
            if x.opensim
        }
        arms[_ACCESSORY] = arms[_MAIN]
        volumes[_ACCESSORY] = _ACCESSORY_SHARE * volumes[_MAIN]
        actions = {x.name: x.action for x in load_anatomy("physiological").muscles}
        for name, (joint, arm, volume) in ASSUMED.items():
            arms[name] = arm * (np.array(limb.joints) == joint)
            volumes[name] = volume
            actions[name] = (f"{'+' if arm > 0 else '-'}{joint}",)
        return cls(
            tuple(arms),
            tuple(actions[name] for name in arms),
            np.array(list(arms.values())).round(4),
            np.array([volumes[name] for name in arms]),
        )


def _median_arms(limb: Limb) -> np.ndarray:
    """Of the scanned paths in walking, about the axes that `limb` has in the same poses.

    Grooming is left out, since there some straight paths cross to the wrong side of their joint.
    """
    paper, clips = load_limb("published"), load_clips("clean-train")
    old, new = (
        np.vstack([Reference.of(c, x).qpos[::_EVERY] for c in clips]) for x in (paper, limb)
    )
    scanned = Statics.of(paper, old).muscles.moment_arms
    old_axes, new_axes = _axes(paper, old), _axes(limb, new)
    arms = np.zeros((*scanned.shape[:2], len(limb.joints)))
    for before, after in ("coxa", "coxa"), ("trochanter", "femur"):
        ball, hinges = _hinges(paper, before), _hinges(limb, after)
        moments = np.linalg.solve(old_axes[:, ball], scanned[..., ball].mT)
        arms[..., hinges] = (new_axes[:, hinges] @ moments).mT
    arms[..., _hinges(limb, "tibia")] = scanned[..., _hinges(paper, "tibia")]
    return np.median(arms, axis=0)


def _hinges(limb: Limb, segment: str) -> np.ndarray:
    return np.flatnonzero(limb.model.jnt_bodyid == limb.model.body(segment).id)


def _axes(limb: Limb, qpos: np.ndarray) -> np.ndarray:
    """(poses, joints, 3), in the limb's frame."""
    data, axes = mujoco.MjData(limb.model), np.empty((*qpos.shape, 3))
    for pose, angles in enumerate(qpos):
        data.qpos[:] = angles
        mujoco.mj_kinematics(limb.model, data)
        axes[pose] = data.xaxis @ limb.landmarks.axes
    return axes
