"""Muscle paths, and MuJoCo's muscle model."""

from flyleg_envs.engines.compiled import chain as c
from flyleg_envs.engines.compiled.chain import Chain
from flyleg_envs.engines.compiled.lanes import Rows, full, inlined, maximum, minimum, sqrt, where
from flyleg_envs.engines.compiled.links import locate, power
from flyleg_envs.engines.compiled.vectors import cross, dot, load, scale, subtract


@inlined
def measure_paths(
    chain: Chain,
    muscles: Rows,
    points: Rows,
    frames: Rows,
    screws: Rows,
    qvel: Rows,
    length: Rows,
    velocity: Rows,
    arms: Rows,
) -> None:
    """Path lengths, their rates, and in `arms` each span's derivative by each joint it crosses."""
    for muscle in range(len(chain.ctrl_range)):
        length[muscle] = muscles[c.MUSCLE_ROWS * muscle + c.FIXED_LENGTH]
        velocity[muscle] = full(0.0)
    arm = 0
    for span in range(len(chain.spans)):
        muscle, inner, outer = chain.spans[span, 0], chain.spans[span, 1], chain.spans[span, 2]
        end = locate(frames, outer, load(points, 6 * span + 3))
        line = subtract(end, locate(frames, inner, load(points, 6 * span)))
        distance = sqrt(dot(line, line))
        direction = scale(line, 1.0 / maximum(distance, 1e-15))
        moment, rate = cross(end, direction), velocity[muscle]
        for joint in range(inner, outer):
            arms[arm] = power(screws, joint, moment, direction)
            rate += arms[arm] * qvel[joint]
            arm += 1
        length[muscle] += distance
        velocity[muscle] = rate


@inlined
def pull(count: int, muscles: Rows, length: Rows, velocity: Rows, act: Rows, force: Rows) -> None:
    """force = -(peak · FL · FV · act + passive)"""
    for muscle in range(count):
        at = c.MUSCLE_ROWS * muscle
        stretch = length[muscle] * muscles[at + c.ACTIVE_SLOPE] + muscles[at + c.ACTIVE_OFFSET]
        # 0 at the optimal length, and 2 at lmin and at lmax.
        x = stretch * where(stretch < 0.0, muscles[at + c.PER_SHORT], muscles[at + c.PER_LONG])
        tail = maximum(2.0 - x, 0.0)
        by_length = where(x < 1.0, 1.0 - 0.5 * x * x, 0.5 * tail * tail)

        speed, extra = velocity[muscle] * muscles[at + c.PER_SPEED], muscles[at + c.ECCENTRIC]
        slow, spare = maximum(speed + 1.0, 0.0), maximum(extra - speed, 0.0)
        lengthening = 1.0 + extra - spare * spare * muscles[at + c.PER_ECCENTRIC]
        by_speed = where(speed > 0.0, lengthening, slow * slow)

        y = length[muscle] * muscles[at + c.PASSIVE_SLOPE] + muscles[at + c.PASSIVE_OFFSET]
        y = maximum(y, 0.0)
        passive = muscles[at + c.PASSIVE_FORCE] * where(y < 1.0, 0.5 * y * y, y - 0.5)
        force[muscle] = muscles[at + c.ACTIVE_FORCE] * by_length * by_speed * act[muscle] + passive


@inlined
def add_muscle_torque(chain: Chain, arms: Rows, force: Rows, torque: Rows) -> None:
    arm = 0
    for span in range(len(chain.spans)):
        tension = force[chain.spans[span, 0]]
        for joint in range(chain.spans[span, 1], chain.spans[span, 2]):
            torque[joint] += arms[arm] * tension
            arm += 1


@inlined
def activate(chain: Chain, muscles: Rows, ctrl: Rows, act: Rows) -> None:
    """One Euler step of d(act)/dt = (ctrl - act) / τ."""
    for muscle in range(len(chain.ctrl_range)):
        at = c.MUSCLE_ROWS * muscle
        lowest, highest = chain.ctrl_range[muscle, 0], chain.ctrl_range[muscle, 1]
        gap = minimum(maximum(ctrl[muscle], lowest), highest) - act[muscle]
        x = minimum(maximum(gap * muscles[at + c.PER_SMOOTHING] + 0.5, 0.0), 1.0)
        rising = x * x * x * (x * (6.0 * x - 15.0) + 10.0)
        # τ blends rise_time · s and fall_time / s. It is kept times s, to save a division.
        s = 0.5 + 1.5 * minimum(maximum(act[muscle], 0.0), 1.0)
        rise, fall = muscles[at + c.RISE_TIME] * s * s, muscles[at + c.FALL_TIME]
        act[muscle] += chain.timestep * gap * s / maximum(fall + (rise - fall) * rising, 1e-15)
