"""The foreleg's twenty muscles: what the scans give, what is assumed, and what the fit varies."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from flyleg_envs.checks.statics import Statics
from flyleg_envs.engines.compiled.muscles import Muscle as Curves
from flyleg_envs.model.anatomy import SPECIFIC_TENSION, MujocoMuscle, Muscle, load_anatomy
from flyleg_envs.model.limb import CONTROL_DT, Limb, load_limb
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
ACTIVATION_TIME, DEACTIVATION_TIME = 0.012, 0.009  # s, at which a fast twitch is as measured
SUBSTEPS = 2  # of activation in a control step
_LMIN, _LMAX, _FPMAX = 0.35, 1.6, 0.1  # the assumed shapes of MuJoCo's curves
# Assumed too. A step can jump a narrower lengthening part of the curve, and the leg then chatters.
_FVMAX = 1.8
_TENDON = 0.5  # optimal lengths. It is rigid, so its length changes no force.


class Fibres(NamedTuple):
    """Four figures of one muscle, or four arrays with the muscles on their last axis."""

    tension: Any  # mN/mm², the specific tension
    strain: Any  # optimal lengths a radian
    length: Any  # in the default pose, in optimal lengths
    top_speed: Any  # optimal lengths a second

    @classmethod
    def of(cls, genes: Any) -> "Fibres":
        """From genes (4, ...). Each is the distance from a prior, in standard deviations."""
        parts = zip(genes, PRIOR, SPREAD, strict=True)
        return cls(*(prior * np.exp(gene * np.log(spread)) for gene, prior, spread in parts))

    def size(self, arm: Any, volume: Any) -> tuple[Any, Any]:
        """The optimal length in mm and the peak force in µN. Shorter fibres are more in number."""
        optimal = arm / self.strain
        return optimal, 1e3 * self.tension * volume / optimal

    def curves(self, arm: Any, volume: Any) -> Curves:
        """MuJoCo's muscle, as a function of how much longer it is than in the default pose."""
        optimal, force = self.size(arm, volume)
        span = self.length, self.length + 1
        gain: Any = (*span, force, 1, _LMIN, _LMAX, self.top_speed, _FPMAX, _FVMAX)
        times: Any = ACTIVATION_TIME, DEACTIVATION_TIME, 0.0
        lengthrange: Any = 0.0, optimal
        return Curves(CONTROL_DT / SUBSTEPS, gain, gain, times, lengthrange)


PRIOR = Fibres(tension=200.0, strain=0.18, length=0.75, top_speed=15.0)
SPREAD = Fibres(tension=3.0, strain=1.15, length=1.1, top_speed=1.3)  # factors
_LEAST = Fibres(tension=28.0, strain=0.15, length=0.6, top_speed=8.0)
_MOST = Fibres(tension=10_000.0, strain=0.2, length=0.95, top_speed=24.0)
LOW, HIGH = ((np.log(np.divide(x, PRIOR)) / np.log(SPREAD))[:, None] for x in (_LEAST, _MOST))


class Scans:
    """For the joints of `limb`, whose own muscles are not read. Arrays have the muscles first."""

    def __init__(self, limb: Limb) -> None:
        scanned = load_anatomy("published").muscles
        arms = dict(zip((x.name for x in scanned), _median_arms(limb), strict=True))
        volumes = {
            x.name: x.opensim.force / SPECIFIC_TENSION * x.opensim.optimal_fiber_length
            for x in scanned
            if x.opensim
        }
        arms[_ACCESSORY] = arms[_MAIN]
        volumes[_ACCESSORY] = _ACCESSORY_SHARE * volumes[_MAIN]
        self._actions = {x.name: x.action for x in load_anatomy("physiological").muscles}
        for name, (joint, arm, volume) in ASSUMED.items():
            arms[name] = arm * (np.array(limb.joints) == joint)
            volumes[name] = volume
            self._actions[name] = (f"{'+' if arm > 0 else '-'}{joint}",)
        self.names, self._joints = tuple(arms), limb.joints
        self.arms = np.array(list(arms.values())).round(4)  # (muscles, joints), in mm
        self.sizes = np.linalg.norm(self.arms, axis=1)
        self.volumes = np.array([volumes[name] for name in arms])  # mm³

    def muscles(self, genes: np.ndarray) -> Iterator[Muscle]:
        """For an anatomy table. `genes` is (4, muscles)."""
        for k, name in enumerate(self.names):
            fibres = Fibres.of(genes[:, k])
            optimal, force = fibres.size(self.sizes[k], self.volumes[k])
            at_half, at_optimal = (_rounded((_TENDON + x) * optimal) for x in (0.5, 1.0))
            block = MujocoMuscle(
                force=_rounded(force),
                lengthrange=(at_half, at_optimal),
                range=(0.5, 1.0),
                lmin=_LMIN,
                lmax=_LMAX,
                vmax=_rounded(fibres.top_speed),
                fpmax=_FPMAX,
                fvmax=_FVMAX,
            )
            arms = zip(self._joints, self.arms[k].tolist(), strict=True)
            yield Muscle(
                name,
                activation_time=ACTIVATION_TIME,
                deactivation_time=DEACTIVATION_TIME,
                mujoco=block,
                action=self._actions[name],
                moment_arms={joint: arm for joint, arm in arms if arm},
                default_length=_rounded((_TENDON + fibres.length) * optimal),
            )


def _median_arms(limb: Limb) -> np.ndarray:
    """Of the scanned paths in walking, about the axes that `limb` has in the same poses.

    Grooming is left out, since there some straight paths cross to the wrong side of their joint.
    """
    paper, clips = load_limb("published"), load_clips("clean-train")
    old, new = (
        Statics.of(x, np.vstack([Reference.of(clip, x).qpos[::_EVERY] for clip in clips]))
        for x in (paper, limb)
    )
    scanned = old.muscles.moment_arms
    arms = np.zeros((*scanned.shape[:2], len(limb.joints)))
    for before, after in ("coxa", "coxa"), ("trochanter", "femur"):
        ball, hinges = _hinges(paper, before), _hinges(limb, after)
        moments = np.linalg.solve(old.axes[:, ball], scanned[..., ball].mT)
        arms[..., hinges] = (new.axes[:, hinges] @ moments).mT
    arms[..., _hinges(limb, "tibia")] = scanned[..., _hinges(paper, "tibia")]
    return np.median(arms, axis=0)


def _hinges(limb: Limb, segment: str) -> np.ndarray:
    return np.flatnonzero(limb.model.jnt_bodyid == limb.model.body(segment).id)


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
