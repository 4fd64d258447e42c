"""Soft joint limits, and the linear solver that they share with the Euler step."""

from flyleg_envs.engines.compiled import chain as c
from flyleg_envs.engines.compiled.chain import Chain
from flyleg_envs.engines.compiled.lanes import (
    Rows,
    any_lane,
    full,
    inlined,
    maximum,
    minimum,
    where,
)

# Rows of each limit's memory. SIDE is 1 past the lower limit, -1 past the upper one, else 0.
SIDE, TARGET, WEIGHT, PUSHING, LIMIT_ROWS = range(5)


@inlined
def solve(count: int, matrix: Rows, diagonal: Rows, x: Rows, factor: Rows) -> None:
    """Replace x by (matrix + diag(diagonal))⁻¹ x, through L D Lᵀ.

    `factor` gets L below its diagonal, 1/D on it, and (L D)ᵀ above it.
    """
    for j in range(count):
        pivot, rest = matrix[j * count + j] + diagonal[j], x[j]
        for k in range(j):
            pivot -= factor[j * count + k] * factor[k * count + j]
            rest -= factor[j * count + k] * x[k]
        inverse = 1.0 / pivot
        factor[j * count + j], x[j] = inverse, rest
        for i in range(j + 1, count):
            entry = matrix[i * count + j]
            for k in range(j):
                entry -= factor[i * count + k] * factor[k * count + j]
            factor[j * count + i], factor[i * count + j] = entry, entry * inverse
    for j in range(count - 1, -1, -1):
        rest = x[j] * factor[j * count + j]
        for i in range(count - 1, j, -1):
            rest -= factor[i * count + j] * x[i]
        x[j] = rest


@inlined
def find_limits(chain: Chain, joints: Rows, qpos: Rows, qvel: Rows, limits: Rows) -> bool:
    """Describe each limit that is passed, and return whether any member has one."""
    found = False
    for k in range(len(chain.limited)):
        joint, at, table = chain.limited[k], LIMIT_ROWS * k, chain.limits
        below, above = table[k, c.LOWER] - qpos[joint], qpos[joint] - table[k, c.UPPER]
        depth = maximum(below, above)
        side = where(depth > 0.0, where(below > 0.0, 1.0, -1.0), 0.0)
        x, middle = minimum(maximum(depth, 0.0) * table[k, c.PER_WIDTH], 1.0), table[k, c.MIDPOINT]
        y = where(
            x > middle, 1.0 - (1.0 - x) * (1.0 - x) * (1 / (1 - middle)), x * x * (1 / middle)
        )
        impedance = table[k, c.SOFTEST] + y * (table[k, c.HARDEST] - table[k, c.SOFTEST])
        spring = side * table[k, c.SPRING] * impedance * depth
        limits[at + SIDE], limits[at + TARGET] = side, spring - table[k, c.DAMPER] * qvel[joint]
        limits[at + WEIGHT] = (
            joints[c.JOINT_ROWS * joint + c.WEIGHT] * impedance / (1.0 - impedance)
        )
        limits[at + PUSHING] *= side * side
        found |= any_lane(depth > 0.0)
    return found


@inlined
def add_limit_torque(
    chain: Chain, limits: Rows, matrix: Rows, torque: Rows, diagonal: Rows, qacc: Rows, factor: Rows
) -> None:
    """Add the torque of MuJoCo's convex problem, solved exactly by finding which limits push.

    The last substep's answer is the first guess. Changing only the first wrong guess each round
    (Murty's rule) reaches the answer without visiting a guess twice.
    """
    count, limited = len(chain.links), len(chain.limited)
    for _ in range(1 << min(limited + 1, 12)):
        for joint in range(count):
            diagonal[joint], qacc[joint] = full(0.0), torque[joint]
        for k in range(limited):
            joint, at = chain.limited[k], LIMIT_ROWS * k
            diagonal[joint] = limits[at + WEIGHT] * limits[at + PUSHING]
            qacc[joint] += diagonal[joint] * limits[at + TARGET]
        solve(count, matrix, diagonal, qacc, factor)
        changed = full(0.0)
        for k in range(limited):
            joint, at = chain.limited[k], LIMIT_ROWS * k
            pushes = where(limits[at + SIDE] * (limits[at + TARGET] - qacc[joint]) > 0.0, 1.0, 0.0)
            change = (pushes - limits[at + PUSHING]) * (1.0 - changed)
            limits[at + PUSHING] += change
            changed += change * change
        if not any_lane(changed > 0.0):
            break
    for k in range(limited):
        joint = chain.limited[k]
        torque[joint] += diagonal[joint] * (limits[LIMIT_ROWS * k + TARGET] - qacc[joint])
