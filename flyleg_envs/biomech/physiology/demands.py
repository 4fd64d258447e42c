"""The checks, as smooth shortfalls that a search can lower. Each leaves the check a margin."""

from itertools import combinations

import numpy as np

from flyleg_envs.biomech.conversion.survey import survey_mujoco
from flyleg_envs.biomech.physiology.genes import Genes
from flyleg_envs.biomech.physiology.start import PROBE_FORCES
from flyleg_envs.checks.tibia import PROBE
from flyleg_envs.engines.compiled.equations import Equations, State
from flyleg_envs.engines.compiled.paths import Pose
from flyleg_envs.engines.skeleton import Array, cross
from flyleg_envs.tracing.batch import Batch
from flyleg_envs.tracing.memory import read
from flyleg_envs.tracing.values import traced

# Each term's weight in the loss. `turn` is a charge, for pulling another way than the scan does.
WEIGHTS = {
    "action": 1e3,
    "active": 1e4,
    "passive": 100.0,
    "stability": 1e3,
    "probe": 1e4,
    "bearing": 3e3,
    "turn": 25.0,
}
_LEAST_ARM = 0.003  # mm, in the declared direction
_LEAST_FORCE = 0.4  # of a muscle's force at its optimal length
_MOST_PASSIVE = 0.15  # µN mm from one muscle, since the measured stiffness includes the muscles'
_BEARING_LEVEL = 0.45  # of activation
_LITTLE = 0.02  # µN mm
_SLOWLY = 1.0  # rad/s


class Demands:
    """For each of some candidates and each pose: the weighted shortfalls at each joint.

    `loads` (poses,) is the force that the claw must bear in each pose, in µN straight up.
    """

    def __init__(
        self, genes: Genes, poses: np.ndarray, loads: np.ndarray, candidates: int = 1
    ) -> None:
        self._genes, self._groups = genes, genes.joints
        self._batch = batch = Batch(candidates * len(poses), gradients=candidates == 1)
        self._values = batch.variable(genes.size)
        self._qpos = batch.constant(np.tile(poses, (candidates, 1)))
        self._load = batch.constant(np.tile(loads, candidates))
        self._shape = (candidates, len(poses))
        scanned = survey_mujoco(genes.model, poses, np.zeros_like(poses)).moment_arms
        scanned /= np.linalg.norm(scanned, axis=-1, keepdims=True)
        self._scanned = batch.constant(np.tile(scanned, (candidates, 1, 1)))
        batch.compile(self._shortfalls, len(self._groups))

    def __call__(self, genes: np.ndarray) -> np.ndarray:
        """The means over the poses, as (candidates, joints)."""
        self._values.reshape(*self._shape, -1)[:] = np.atleast_2d(genes)[:, None]
        return self._batch.forward().reshape(*self._shape, -1).mean(axis=1)

    def gradient(self) -> np.ndarray:
        """Of the last call's sum."""
        return self._batch.backward(1.0, self._values)[0].mean(axis=0)

    def _shortfalls(self) -> Array:
        start, skeleton = self._genes.start, self._genes.skeleton
        equations = self._genes.equations(read(self._values), self._genes.model)
        qpos, load = read(self._qpos), read(self._load)
        joints = [x.name for x in start.joints]
        arms, passive, active, damping = self._muscles(equations, qpos)
        peak = equations.peak_forces
        right_angle = [np.pi / 2 if x.name == PROBE.joint else x.rest for x in start.joints]
        probe_arms, _, probe_forces, _ = self._muscles(equations, traced(right_angle))
        still = State(qpos, traced(np.zeros(len(qpos))), traced(np.zeros(len(arms))))
        of_load = skeleton.torques(qpos, [(-1, traced([0, 0, load]))])[0]
        _, unopposed = equations.forces(still, of_load)
        scanned, totals = read(self._scanned), []
        for group in self._groups:
            own, hinges = list(group.muscles), list(group.joints)
            terms = dict.fromkeys(WEIGHTS, 0.0)
            for k in own:
                muscle, arm = start.muscles[k], np.linalg.norm(arms[k])
                for joint, sign in muscle.signs.items():
                    terms["action"] += _over(1 - sign * arms[k, joints.index(joint)] / _LEAST_ARM)
                terms["active"] += _over(1 - active[k] / peak[k] / _LEAST_FORCE)
                terms["passive"] += _over(passive[k] * arm / _MOST_PASSIVE - 1)
                if wanted := PROBE_FORCES.get(muscle.name):
                    pull = probe_forces[k] * probe_arms[k, joints.index(PROBE.joint)]
                    terms["probe"] += (pull / PROBE.distance_mm / wanted - 1) ** 2
                if len(hinges) > 1:
                    terms["turn"] += (1 - arms[k] @ scanned[k] / arm) ** 2
            # Euler's step is stable up to twice this damping.
            armature = start.passive_of(start.joints[hinges[0]]).armature
            terms["stability"] = _over(np.sum(damping[hinges]) * start.timestep / armature - 1)
            pulls = _BEARING_LEVEL * active[own, None] * arms[np.ix_(own, hinges)]
            lack = _over(beyond(pulls, -unopposed[hinges]))
            terms["bearing"] = np.sqrt(lack + _LITTLE**2) - _LITTLE  # so that the last of it counts
            totals.append(sum(WEIGHTS[name] * x for name, x in terms.items()))
        return traced(totals)

    def _muscles(self, equations: Equations, qpos: Array) -> tuple[Array, Array, Array, Array]:
        """Moment arms, passive and active tension, and each joint's damping by active muscles."""
        skeleton, count = self._genes.skeleton, self._genes.model.nu

        def at(qvel: np.ndarray, level: float) -> Array:
            state = State(qpos, traced(qvel), traced(np.full(count, level)))
            return equations.muscles(state, Pose(skeleton, qpos, state.qvel))

        turning = [at(_SLOWLY * unit, 1.0) for unit in np.eye(len(qpos))]
        arms = np.stack([-velocity / _SLOWLY for _, velocity, _ in turning], axis=1)
        passive, full = (at(np.zeros(len(qpos)), level)[2] for level in (0.0, 1.0))
        damping = [(tension - full) @ velocity / _SLOWLY**2 for _, velocity, tension in turning]
        return arms, passive, full - passive, traced(damping)


def beyond(pulls: Array, torque: Array) -> Array:
    """How far a torque lies outside all that pulls (muscles, hinges) give, each at 0 to 1.

    That set is a zonotope. With three hinges, each two pulls span a pair of its faces.
    """
    normals = [traced([1.0])] if len(torque) == 1 else [cross(*x) for x in combinations(pulls, 2)]
    gaps = []
    for normal in (x * (1 / np.sqrt(x @ x + 1e-12)) for x in normals):
        along, wanted = pulls @ normal, torque @ normal
        gaps += [wanted - np.sum(np.maximum(along, 0.0)), np.sum(np.minimum(along, 0.0)) - wanted]
    return np.max(traced(gaps))


def _over(excess: Array) -> Array:
    return np.maximum(excess, 0.0) ** 2
