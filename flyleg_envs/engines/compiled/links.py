"""Rigid-body kinematics and dynamics of the chain.

Motions and forces are spatial vectors (angular part, then linear) about the base's origin.
"""

from flyleg_envs.engines.compiled import chain as c
from flyleg_envs.engines.compiled.chain import Chain
from flyleg_envs.engines.compiled.lanes import Lanes, Rows, full, inlined, sine_cosine
from flyleg_envs.engines.compiled.vectors import (
    Matrix,
    Vector,
    add,
    add_scaled,
    constant,
    cross,
    dot,
    load,
    scale,
    store,
    subtract,
    times,
    vector,
)

FRAME_ROWS = 12  # origin, then three axes
SCREW_ROWS = 6  # a joint's motion at 1 rad/s
BODY_ROWS = 18  # a link's first moment of mass, rotational inertia and bias force


@inlined
def place_links(chain: Chain, qpos: Rows, frames: Rows, screws: Rows) -> None:
    for joint in range(len(chain.links)):  # apart from the rest, so that the series overlap
        at = SCREW_ROWS * joint
        screws[at], screws[at + 1] = sine_cosine(qpos[joint] - chain.links[joint, c.ZERO_ANGLE])
    origin = vector(0.0, 0.0, 0.0)
    axes = vector(1.0, 0.0, 0.0), vector(0.0, 1.0, 0.0), vector(0.0, 0.0, 1.0)
    _store_frame(frames, 0, origin, axes)
    for joint in range(len(chain.links)):
        at = SCREW_ROWS * joint
        sine, cosine = screws[at], screws[at + 1]
        origin = add(origin, times(axes, constant(chain.links, joint, c.OFFSET)))
        x = times(axes, constant(chain.links, joint, c.AXES))
        y = times(axes, constant(chain.links, joint, c.AXES + 3))
        z = times(axes, constant(chain.links, joint, c.AXES + 6))
        axes = add_scaled(scale(x, cosine), y, sine), subtract(scale(y, cosine), scale(x, sine)), z
        _store_frame(frames, FRAME_ROWS * (joint + 1), origin, axes)
        store(screws, at, z)
        store(screws, at + 3, cross(origin, z))


@inlined
def locate(frames: Rows, link: int, point: Vector) -> Vector:
    """Where a point of a link is in the base's frame."""
    return add(
        load(frames, FRAME_ROWS * link), times(_matrix(frames, FRAME_ROWS * link + 3), point)
    )


@inlined
def power(screws: Rows, joint: int, moment: Vector, force: Vector) -> Lanes:
    """The torque about a joint of a spatial force."""
    at = SCREW_ROWS * joint
    return dot(load(screws, at), moment) + dot(load(screws, at + 3), force)


@inlined
def load_bodies(chain: Chain, qvel: Rows, frames: Rows, screws: Rows, bodies: Rows) -> None:
    """Outward pass: each link's inertia, and the force that it needs if no joint accelerates."""
    spin = flow = spin_rate = vector(0.0, 0.0, 0.0)
    flow_rate = scale(constant(chain.gravity, 0, 0), -1.0)
    for joint in range(len(chain.links)):
        own_spin = scale(load(screws, SCREW_ROWS * joint), qvel[joint])
        own_flow = scale(load(screws, SCREW_ROWS * joint + 3), qvel[joint])
        spin_rate = add(spin_rate, cross(spin, own_spin))
        flow_rate = add(flow_rate, add(cross(spin, own_flow), cross(flow, own_spin)))
        spin, flow = add(spin, own_spin), add(flow, own_flow)
        mass = chain.links[joint, c.MASS]
        if mass == 0.0:
            continue
        first, inertia = _inertia_about_base(chain, frames, joint)
        angular, linear = _momentum(mass, first, inertia, spin, flow)
        moment, force = _momentum(mass, first, inertia, spin_rate, flow_rate)
        at = BODY_ROWS * joint
        _store_frame(bodies, at, first, inertia)
        store(bodies, at + 12, add(moment, add(cross(spin, angular), cross(flow, linear))))
        store(bodies, at + 15, add(force, cross(spin, linear)))


@inlined
def sum_bodies(chain: Chain, screws: Rows, bodies: Rows, matrix: Rows, torque: Rows) -> None:
    """Inward pass: the mass matrix's lower triangle, and `torque` less the bias torque."""
    count, mass = len(chain.links), 0.0
    first = moment = force = x = y = z = vector(0.0, 0.0, 0.0)
    for joint in range(count - 1, -1, -1):
        if chain.links[joint, c.MASS] != 0.0:
            at = BODY_ROWS * joint
            mass += chain.links[joint, c.MASS]
            first = add(first, load(bodies, at))
            own = _matrix(bodies, at + 3)
            x, y, z = add(x, own[0]), add(y, own[1]), add(z, own[2])
            moment, force = add(moment, load(bodies, at + 12)), add(force, load(bodies, at + 15))
        torque[joint] -= power(screws, joint, moment, force)
        spin, flow = load(screws, SCREW_ROWS * joint), load(screws, SCREW_ROWS * joint + 3)
        angular, linear = _momentum(mass, first, _symmetric(x, y, z), spin, flow)
        for inner in range(joint + 1):
            matrix[joint * count + inner] = power(screws, inner, angular, linear)


@inlined
def _inertia_about_base(chain: Chain, frames: Rows, joint: int) -> tuple[Vector, Matrix]:
    axes = _matrix(frames, FRAME_ROWS * (joint + 1) + 3)
    center = locate(frames, joint + 1, constant(chain.links, joint, c.CENTER))
    first = scale(center, chain.links[joint, c.MASS])
    turned = (
        times(axes, constant(chain.links, joint, c.INERTIA)),
        times(axes, constant(chain.links, joint, c.INERTIA + 3)),
        times(axes, constant(chain.links, joint, c.INERTIA + 6)),
    )
    x = subtract(times(turned, (axes[0][0], axes[1][0], axes[2][0])), scale(first, center[0]))
    y = subtract(times(turned, (axes[0][1], axes[1][1], axes[2][1])), scale(first, center[1]))
    z = subtract(times(turned, (axes[0][2], axes[1][2], axes[2][2])), scale(first, center[2]))
    polar = dot(first, center)
    return first, _symmetric(
        (x[0] + polar, x[1], x[2]), (y[0], y[1] + polar, y[2]), (z[0], z[1], z[2] + polar)
    )


@inlined
def _momentum(
    mass: float, first: Vector, inertia: Matrix, spin: Vector, flow: Vector
) -> tuple[Vector, Vector]:
    angular = add(times(inertia, spin), cross(first, flow))
    return angular, add_scaled(cross(spin, first), flow, full(mass))


@inlined
def _symmetric(x: Vector, y: Vector, z: Vector) -> Matrix:
    """Uses only the lower triangle, so that the compiler drops the work on the upper one."""
    return x, (x[1], y[1], y[2]), (x[2], y[2], z[2])


@inlined
def _matrix(rows: Rows, at: int) -> Matrix:
    return load(rows, at), load(rows, at + 3), load(rows, at + 6)


@inlined
def _store_frame(rows: Rows, at: int, origin: Vector, axes: Matrix) -> None:
    store(rows, at, origin)
    for k in range(3):
        store(rows, at + 3 + 3 * k, axes[k])
