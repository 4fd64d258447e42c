"""Anatomy tables that are not chains: random trees, a leg with constant arms, and six such legs."""

import numpy as np
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from flyleg_envs.model import anatomy as a
from tests.engines import hexapod

GRAVITY, ZERO = (0.0, 0.0, -9810.0), (0.0, 0.0, 0.0)


def _muscle(name, length, force, **route):
    """Its fibres are 0.8 of their optimal length, when its path has that `length`."""
    optimal = length / 0.9
    ends = (0.1 + 0.5) * optimal, (0.1 + 1.5) * optimal
    hill = {"optimal_fiber_length": optimal, "tendon_slack_length": 0.1 * optimal}
    return a.Muscle(
        name,
        activation_time=0.008,
        deactivation_time=0.012,
        opensim=a.OpenSimMuscle(peak_force=force, max_velocity=15.0, **hill),
        mujoco=a.MujocoMuscle(force, ends, (0.5, 1.5), 0.5, 1.6, 15.0, 0.1, 1.4),
        **route,
    )


def random_tree(seed, free=False):
    """Its segments are in no order but that of parents first, and some are welded."""
    rng = np.random.default_rng(seed)

    def numbers(count, low=-1.0, high=1.0):
        return tuple(rng.uniform(low, high, count).tolist())

    names = [f"part_{x}" for x in rng.permutation(8)]
    segments = []
    for index, count in enumerate([0, 1, 0, *rng.permutation([0, 1, 1, 2, 3])]):
        joints = tuple(
            a.Joint(f"{names[index]}_{k}", numbers(3), (-1.0, 1.0), False, *numbers(2, -0.3, 0.3))
            for k in range(count)
        )
        segments.append(
            a.Segment(
                names[index],
                numbers(3),
                rng.uniform(1e-4, 1e-3),
                numbers(3),
                numbers(3, 1e-4, 2e-4),
                numbers(4),
                landmark=index > 2,
                joints=joints,
                parent=names[rng.integers(index) * (index > 2)] if index else None,
                free=free and not index,
            )
        )
    joints = [joint.name for segment in segments for joint in segment.joints]
    muscles = []
    for k in range(2):
        arms = dict(zip(rng.permutation(joints)[:3].tolist(), numbers(3, -0.2, 0.2), strict=True))
        path = tuple(a.PathPoint(names[x], numbers(3)) for x in rng.permutation(8)[:3])
        muscles.append(_muscle(f"pulley_{k}", 1.0, 20.0, moment_arms=arms, default_length=1.0))
        muscles.append(_muscle(f"strap_{k}", 5.0, 20.0, path=path))
    passive = a.Passive(1e-4 * (seed % 2), 0.01, 0.5)
    return a.Anatomy(1, "tree", "", GRAVITY, 1e-4, passive, tuple(segments), tuple(muscles))


def _leg(prefix, position, turn):
    """The segments and muscles of one of the made-up animal's legs."""
    segments, parent = [], "thorax"
    for name, (length, mass, hinges) in hexapod.SEGMENTS.items():
        joints = tuple(
            a.Joint(
                f"{prefix}{name}_{key}",
                tuple(map(float, axis.split())),
                (rest - 0.9, rest + 0.9),
                limited=True,
                rest=rest,
                default=rest,
            )
            for key, (axis, rest) in hinges.items()
        )
        inertia = mass * length**2 / 12, mass * length**2 / 12, mass * 0.03**2 / 2
        body = prefix + name, position, mass, (0.0, 0.0, -length / 2), inertia, turn
        segments.append(a.Segment(*body, landmark=True, joints=joints, parent=parent))
        position, turn, parent = (0.0, 0.0, -length), (1.0, 0.0, 0.0, 0.0), None
    claw = (a.Contact(f"{prefix}claw", 0.03),)
    body = f"{prefix}claw", position, 1e-9, ZERO, (1e-13,) * 3
    segments.append(a.Segment(*body, landmark=True, contacts=claw))
    muscles = []
    for index, row in enumerate((hexapod.ARM * hexapod.ARMS).tolist()):
        arms = {prefix + joint: x for joint, x in zip(hexapod.JOINTS, row, strict=True) if x}
        name = f"{prefix}muscle_{index}"
        muscles.append(_muscle(name, 0.135, 300.0, moment_arms=arms, default_length=0.135))
    return segments, muscles


def _animal(legs, **thorax):
    body = a.Segment("thorax", (0.0, 0.0, hexapod.HEIGHT), 9e-4, ZERO, (1e-4, 4e-4, 4e-4), **thorax)
    segments = body, *(x for own, _ in legs for x in own)
    muscles = tuple(x for _, own in legs for x in own)
    table = a.Anatomy(1, "made_up", "", GRAVITY, 5e-4, a.Passive(0, 0.02, 0.9), segments, muscles)
    return replace(table, integrator="discrete", limit_time=0.002)


def pulley_leg():
    """Fixed in the air, with constant arms, the discrete step and no armature."""
    return _animal([_leg("", ZERO, (1.0, 0.0, 0.0, 0.0))])


def six_legs():
    legs = []
    for leg in hexapod.LEGS:
        side, place = (1 if leg[0] == "l" else -1), "fmh".index(leg[1])
        turn = Rotation.from_euler("z", side * (0.8 + 0.8 * place)).as_quat(scalar_first=True)
        legs.append(_leg(f"{leg}_", (0.4 - 0.4 * place, 0.25 * side, -0.2), tuple(turn.tolist())))
    belly = (a.Contact("belly", 0.3, friction=1.5),)
    return replace(_animal(legs, free=True, contacts=belly), floor=a.Floor(friction=1.0))
