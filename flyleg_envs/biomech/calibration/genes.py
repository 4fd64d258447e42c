"""What the search may vary at one joint, as genes from 0 to 1, and the muscles that they give."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from flyleg_envs.checks.statics import swept
from flyleg_envs.checks.walking import WALKING
from flyleg_envs.engines import Engine
from flyleg_envs.model.anatomy import Anatomy, Muscle, OpenSimMuscle
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.library import load_clips
from flyleg_envs.motion.skeletons import PAPER_JOINTS
from flyleg_envs.statics.demand import moment_arms

# Factors on the starting values, which genes span evenly in their logarithms.
FACTORS = {
    "peak_force": (0.3, 3.0),
    "max_velocity": (0.4, 2.4),
    "optimal_fiber_length": (0.8, 1.2),
    "tendon_slack_length": (0.8, 1.2),
}
SHIFT = 0.010  # mm, of each coordinate of each path point
AT_BOUND = 0.02  # of a gene's span

_LOW, _HIGH = np.log(list(FACTORS.values())).T
_DIGITS = 6
_SWEEP, _EVERY = 37, 20
_EXCUSED = 0.005  # of recorded poses, which is half of what `flyleg check` allows


@dataclass(frozen=True, eq=False)
class Genome:
    """A joint is the hinges of one segment, and has the muscles that cross them."""

    anatomy: Anatomy
    name: str
    joints: tuple[int, ...]
    muscles: tuple[int, ...]

    def start(self) -> np.ndarray:
        """The genes that change nothing."""
        own = (np.append(_LOW / (_LOW - _HIGH), [0.5] * 3 * len(x.path)) for x in self._own)
        return np.concatenate(list(own))

    def express(self, genes: np.ndarray, onto: Anatomy | None = None) -> Anatomy:
        """The anatomy, or `onto`, with this joint's muscles as the genes have them."""
        muscles = list((onto or self.anatomy).muscles)
        for index, muscle in zip(self.muscles, self._own, strict=True):
            factors, moves, genes = np.split(genes, [len(FACTORS), len(_labels(muscle))])
            scaled = np.exp(_LOW + factors * (_HIGH - _LOW)) * figures_of(muscle)
            muscles[index] = _changed(muscle, scaled, SHIFT * (2 * moves.reshape(-1, 3) - 1))
        return replace(onto or self.anatomy, muscles=tuple(muscles))

    def at_bounds(self, genes: np.ndarray) -> dict[str, str]:
        """`lower` or `upper` for each parameter that is at one."""
        labels = [f"{x.name}.{label}" for x in self._own for label in _labels(x)]
        ends = np.flatnonzero(np.minimum(genes, 1 - genes) <= AT_BOUND)
        return {labels[k]: "upper" if genes[k] > 0.5 else "lower" for k in ends}

    def action_errors(self, engine: Engine, clips: Sequence[Clip]) -> dict[str, np.ndarray]:
        """For each muscle with a declared action, each member's mean arm the wrong way, in µm.

        It is 0 for a member whose muscle acts as declared: over the whole range of a single hinge,
        or else in the poses of the clips, and for a fly's leg in those of the shipped walking too.
        """
        table = self.anatomy
        declaring = {k: table.muscles[k] for k in self.muscles if table.muscles[k].action}
        if not declaring:
            return {}
        names = [joint.name for joint in table.joints]
        if len(self.joints) > 1:
            walks = load_clips(WALKING) if set(names) == set(PAPER_JOINTS) else []
            walked = [x.of_joints(names).qpos[::_EVERY] for x in walks]
            poses = np.vstack([*(x.qpos for x in clips), *walked])
            excused = _EXCUSED
        else:
            (hinge,) = self.joints
            angles = np.linspace(*table.joints[hinge].range, _SWEEP)
            poses = swept(clips[0].qpos[0], hinge, angles)
            excused = 0.0
        arms = np.stack([moment_arms(engine, qpos, range(len(names))) for qpos in poses], axis=1)
        found = {}
        for index, muscle in declaring.items():
            signed = [sign * arms[..., index, names.index(x)] for x, sign in muscle.signs.items()]
            wrong = np.maximum(-1000 * np.min(signed, axis=0), 0.0)
            is_broken = (wrong > 0).mean(axis=1) > excused
            found[muscle.name] = wrong.mean(axis=1) * is_broken
        return found

    @property
    def _own(self) -> list[Muscle]:
        return [self.anatomy.muscles[index] for index in self.muscles]


def genomes(anatomy: Anatomy) -> dict[str, Genome]:
    """One for each joint that a muscle crosses, by the name of the segment that it moves."""
    if not anatomy.is_fixed_chain:
        raise ValueError(
            f"Calibration needs one chain on a fixed base, and {anatomy.name} has branches or a "
            "free base. Calibrate a table of one limb."
        )
    if unfit := [muscle.name for muscle in anatomy.muscles if not (muscle.path and muscle.opensim)]:
        raise ValueError(
            f"Calibration varies each muscle's path and `opensim` block, and {unfit[0]} does not "
            "have both. Calibrate a table whose muscles all do, such as published."
        )
    places = {segment.name: index for index, segment in enumerate(anatomy.segments)}
    crossing: dict[int, list[int]] = {}
    for index, muscle in enumerate(anatomy.muscles):
        on = [places[point.segment] for point in muscle.path]
        crossed = [k for k in range(min(on) + 1, max(on) + 1) if anatomy.segments[k].joints]
        if len(crossed) > 1:
            raise ValueError(
                f"{muscle.name} crosses {len(crossed)} joints, and each joint is calibrated on its "
                "own. Calibrate a table whose muscles cross one joint each."
            )
        if crossed:
            crossing.setdefault(crossed[0], []).append(index)
    found = {}
    for place, muscles in sorted(crossing.items()):
        segment = anatomy.segments[place]
        joints = tuple(anatomy.joints.index(joint) for joint in segment.joints)
        found[segment.name] = Genome(anatomy, segment.name, joints, tuple(muscles))
    return found


def _labels(muscle: Muscle) -> list[str]:
    return [*FACTORS, *(f"path[{k}].{axis}" for k in range(len(muscle.path)) for axis in "xyz")]


def figures_of(muscle: Muscle) -> list[float]:
    """Those that `FACTORS` names, in that order."""
    own = muscle.opensim
    assert own
    return [own.force, own.max_velocity, own.optimal_fiber_length, own.tendon_slack_length]


def _changed(muscle: Muscle, figures: np.ndarray, shifts: np.ndarray) -> Muscle:
    """With these figures in an `opensim` block alone, and each path point shifted in mm."""
    path = (
        replace(point, position=tuple(_rounded(shift + point.position)))
        for point, shift in zip(muscle.path, shifts, strict=True)
    )
    fibres = OpenSimMuscle(**dict(zip(FACTORS, _rounded(figures), strict=True)))
    return replace(muscle, path=tuple(path), opensim=fibres, mujoco=None)


def _rounded(values: np.ndarray) -> list[float]:
    """So that the table is readable, and holds just what was tried."""
    return [float(f"{x:.{_DIGITS}g}") for x in values.tolist()]
