"""What the fit varies in each muscle, what it is charged for that, and the muscles that result."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from flyleg_envs.checks.fitting.scans import Scans
from flyleg_envs.engines.compiled.muscles import Muscle as Curves
from flyleg_envs.model.anatomy import MujocoMuscle, Muscle
from flyleg_envs.model.limb import CONTROL_DT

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


def muscles_of(genes: np.ndarray, scans: Scans, joints: Sequence[str]) -> tuple[Muscle, ...]:
    """For an anatomy table. `genes` is (4, muscles)."""
    muscles = []
    for k, name in enumerate(scans.names):
        fibres, arms = Fibres.of(genes[:, k]), scans.arms[k]
        optimal, force = fibres.size(np.linalg.norm(arms), scans.volumes[k])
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
        muscle = Muscle(
            name,
            activation_time=ACTIVATION_TIME,
            deactivation_time=DEACTIVATION_TIME,
            mujoco=block,
            action=scans.actions[k],
            moment_arms={x: float(arm) for x, arm in zip(joints, arms, strict=True) if arm},
            default_length=_rounded((_TENDON + fibres.length) * optimal),
        )
        muscles.append(muscle)
    return tuple(muscles)


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
