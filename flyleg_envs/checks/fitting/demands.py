"""What the leg must do while it is still, as smooth shortfalls. Each leaves its check a margin."""

from itertools import combinations

import numpy as np

from flyleg_envs.checks.fitting.movements import Recordings
from flyleg_envs.checks.fitting.muscles import Fibres, Scans
from flyleg_envs.checks.statics import Statics, swept
from flyleg_envs.checks.tibia import PROBE, RIGHT_ANGLE
from flyleg_envs.model.limb import Limb
from flyleg_envs.motion.stance import TRIPOD_LOAD
from flyleg_envs.tasks.ground import GroundTask

# What the bent probe reads, in µN. The sum is measured and its split assumed.
PROBE_FORCES = {"tibia_flexor": 71.0, "accessory_tibia_flexor": 16.0}
_MOST_ISOMETRIC = 117.0  # µN, on a probe that does not bend
_SHORTEST, _LONGEST = 0.51, 1.0  # optimal lengths: 12% of the peak force, and no passive force
_LONGEST_FLEXOR = 1.12  # or they would be too weak once they have bent the probe
TONE = GroundTask.tone  # Assumed: with every muscle so active, the leg stands in its default pose.
GROUND = np.array([-0.34, -0.15, 1.25])  # µN on the claw, a foreleg's share in a standing fly
# In µN mm/rad, that the muscles then give each joint, and the leg's softest direction.
LEAST_STIFFNESS, SOFTEST = np.array([8.0, 4.0, 2.0, 8.0, 4.0, 5.0, 4.5]), 2.0
_BEARING_LEVEL = 0.5  # of activation
_STANCE_POSES = 100
_STEP = 1e-5  # of a gene or an angle, for differences


class Demands:
    def __init__(self, limb: Limb, scans: Scans, given: Recordings) -> None:
        default = limb.model.key("default").qpos
        self._scans = scans
        self._springs = np.diag(limb.model.jnt_stiffness)
        nudges = _STEP * np.eye(len(default))
        claws = limb.forward_kinematics(np.vstack([default, default + nudges]))
        rises = (claws[1:] - claws[0])[:, limb.landmarks.claw] / _STEP
        self._standing = Statics.of(limb, default[None]).needed(0.0) - rises @ GROUND

        ends = [swept(default, *joint) for joint in enumerate(limb.model.jnt_range)]
        stretches = (default - np.vstack([*given.qpos, *ends])) @ scans.arms.T
        self._extremes = stretches.min(axis=0), stretches.max(axis=0)

        tibia, reading = limb.joints.index(PROBE.joint), sum(PROBE_FORCES.values())
        bent = RIGHT_ANGLE + reading / PROBE.spring / PROBE.distance_mm
        self._on_the_probe = np.outer(default[tibia] - [RIGHT_ANGLE, bent], scans.arms[:, tibia])
        self._flexors = [scans.names.index(name) for name in PROBE_FORCES]
        self._leverage = scans.arms[self._flexors, tibia] / PROBE.distance_mm
        spring = self._springs[tibia, tibia] * (bent - RIGHT_ANGLE) / PROBE.distance_mm
        self._pulls = np.multiply(list(PROBE_FORCES.values()), 1 + spring / reading)
        self._longest = np.where(np.isin(scans.names, [*PROBE_FORCES]), _LONGEST_FLEXOR, _LONGEST)

        # The torques that muscles can give fill a zonotope, whose faces do not turn with the pose.
        normals = face_normals(scans.arms)
        needed = given.stance.needed(TRIPOD_LOAD) @ normals.T
        even = np.linspace(0, len(needed) - 1, _STANCE_POSES).astype(int)
        poses = np.union1d(even, needed.argmax(axis=0))
        self._needed, self._along = needed[poses], np.maximum(scans.arms @ normals.T, 0)
        self._in_stance = (default - given.stance.qpos[poses]) @ scans.arms.T

    def _loss(self, genes: np.ndarray) -> np.ndarray:
        """The weighted sum of the shortfalls, for genes (4, candidates, muscles)."""
        arms, sizes = self._scans.arms, self._scans.sizes
        fibres = Fibres.of(genes)
        muscles = fibres.curves(sizes, self._scans.volumes)
        optimal, force = fibres.size(sizes, self._scans.volumes)
        shortest, longest = (fibres.length + x / optimal for x in self._extremes)
        tensions = muscles.tension(self._on_the_probe[:, None], 0.0, 1.0)
        isometric, bent = tensions[..., self._flexors] * self._leverage

        slopes, _ = muscles.slopes(0.0, 0.0, TONE)
        stiffness = (arms.T * slopes[:, None]) @ arms
        unbalanced = muscles.tension(0.0, 0.0, TONE) @ arms - self._standing
        turned = np.linalg.solve(self._springs + stiffness, unbalanced[..., None])

        borne = muscles.tension(self._in_stance[:, None], 0.0, _BEARING_LEVEL) @ self._along
        return (
            3e3 * np.sum((bent / self._pulls - 1) ** 2, axis=1)
            + 3e3 * _over(isometric.sum(axis=1) / _MOST_ISOMETRIC - 1)
            + 1e4 * _over(_SHORTEST - shortest).sum(axis=1)
            + 1e3 * _over(longest - self._longest).sum(axis=1)
            + 1e3 * np.sum(turned**2, axis=(1, 2))
            + 3e1 * _over(1 - slopes @ arms**2 / LEAST_STIFFNESS).sum(axis=1)
            + 3e1 * _over(1 - np.linalg.eigvalsh(stiffness)[:, 0] / SOFTEST)
            + 1e2 * _over(self._needed[:, None] - borne).sum(axis=2).mean(axis=0)
            + 3e-5 * np.sum((force * sizes) ** 2, axis=1)
        )

    def gradient(self, genes: np.ndarray) -> np.ndarray:
        """Of the loss, for genes (4, muscles)."""
        steps = _STEP * np.eye(genes.size + 1, genes.size, -1).reshape(-1, *genes.shape)
        totals = self._loss((genes + steps).swapaxes(0, 1))
        return (totals[1:] - totals[0]).reshape(genes.shape) / _STEP


def face_normals(arms: np.ndarray) -> np.ndarray:
    """Of the set of torques that muscles with these arms give, as unit vectors (faces, joints).

    Muscles that cross the same n hinges are taken together, and any n - 1 of them span two faces.
    """
    crossed, normals = arms != 0, []
    for hinges in np.unique(crossed.T @ crossed, axis=0):
        own = arms[crossed[:, hinges].any(axis=1)][:, hinges]
        for chosen in combinations(range(len(own)), hinges.sum() - 1):
            normal = np.zeros(len(hinges))
            normal[hinges] = np.linalg.svd(own[list(chosen)]).Vh[-1]
            normals += [normal, -normal]
    return np.array(normals)


def _over(excess: np.ndarray) -> np.ndarray:
    return np.maximum(excess, 0.0) ** 2
