"""Random chains of hinges with muscles, unlike the fly in every way that an engine allows."""

import mujoco
import numpy as np


def random_chain(seed):
    rng = np.random.default_rng(seed)

    def numbers(count, low=-1.0, high=1.0):
        return " ".join(map(str, rng.uniform(low, high, count)))

    depth, bodies = int(rng.integers(1, 6)), ""
    for body in range(depth + 1):
        bodies += f'<body pos="{numbers(3, -0.3, 0.3)}" quat="{numbers(4)}">'
        bodies += f'<inertial pos="{numbers(3, -0.1, 0.1)}" quat="{numbers(4)}" '
        bodies += f'mass="{numbers(1, 0.5, 1)}" diaginertia="{numbers(3, 0.01, 0.019)}"/>'
        for _ in range(0 if body == 0 else int(rng.integers(body == 1, 3))):
            zero = rng.uniform(-0.3, 0.3)
            bodies += (
                f'<joint axis="{numbers(3)}" pos="{numbers(3, -0.1, 0.1)}" ref="{zero}" '
                f'springref="{numbers(1)}" stiffness="{numbers(1, 0, 3)}" '
                f'damping="{numbers(1, 0, 0.2)}" armature="{numbers(1, 0.001, 0.01)}" '
                f'limited="{"true" if rng.random() < 0.7 else "false"}" '
                f'range="{zero - 0.1} {zero + 0.1}" solreflimit="{numbers(1, 0.005, 0.03)} 0.9" '
                f'solimplimit="0.7 0.97 {numbers(1, 0.001, 0.1)} {numbers(1, 0.2, 0.8)} 2"/>'
            )
        bodies += f'<site name="landmark_{body}" pos="{numbers(3, -0.2, 0.2)}"/>'
        bodies += "".join(
            f'<site name="s{body}_{k}" pos="{numbers(3, -0.2, 0.2)}"/>' for k in range(3)
        )
    tendons = muscles = ""
    for muscle in range(int(rng.integers(1, 7))):
        path = rng.integers(depth + 1, size=3)
        path[:2] = rng.permutation([0, rng.integers(1, depth + 1)])
        sites = "".join(f'<site site="s{body}_{k}"/>' for k, body in enumerate(path))
        tendons += f'<spatial name="t{muscle}">{sites}</spatial>'
        force = 'force="-1" scale="50"' if muscle == 0 else f'force="{numbers(1, 5, 30)}"'
        muscles += (
            f'<muscle tendon="t{muscle}" lengthrange="0.2 {numbers(1, 0.6, 1.2)}" range="0.5 1.5" '
            f'{force} lmin="{numbers(1, 0.2, 0.7)}" lmax="{numbers(1, 1.2, 1.8)}" '
            f'vmax="{numbers(1, 0.5, 5)}" tausmooth="{rng.choice([0, 0.4])}"/>'
        )
    return mujoco.MjModel.from_xml_string(
        f'<mujoco><compiler angle="radian"/>'
        f'<option timestep="0.0005" gravity="{numbers(3, -9, 9)}"/>'
        f"<worldbody>{bodies}{'</body>' * (depth + 1)}</worldbody>"
        f"<tendon>{tendons}</tendon><actuator>{muscles}</actuator></mujoco>"
    )


def random_tree(seed, free=None, integrator=None):
    """Branches, fixed tendons, tendons between branches, and spheres that begin near a plane."""
    rng = np.random.default_rng([1, seed])
    free = seed % 2 if free is None else free
    integrator = integrator or ("discrete", "Euler")[seed // 2 % 3 == 2]

    def numbers(count, low=-1.0, high=1.0):
        return " ".join(map(str, rng.uniform(low, high, count)))

    def softness(suffix=""):
        time = np.exp(rng.uniform(np.log(0.0002), np.log(0.02)))  # some too stiff for the step
        low, high = rng.choice([0.7, 0.9, 0.9999]), rng.choice([0.9, 0.97, 0.9999])
        shape = f"{numbers(1, 0.001, 0.1)} {numbers(1, 0.2, 0.8)} 2"
        ratio = numbers(1, 0.7, 1.3)
        return f'solref{suffix}="{time} {ratio}" solimp{suffix}="{low} {high} {shape}"'

    count = int(rng.integers(3, 7))
    parents, joints = [None, *(rng.integers(k) for k in range(1, count))], []

    def body(k):
        text = f'<body name="b{k}" pos="{numbers(3, -0.3, 0.3)}" quat="{numbers(4)}">'
        text += f'<inertial pos="{numbers(3, -0.1, 0.1)}" quat="{numbers(4)}" '
        text += f'mass="{numbers(1, 0.5, 1)}" diaginertia="{numbers(3, 0.01, 0.019)}"/>'
        if k == 0 and free:
            text += f'<joint type="free" damping="{rng.choice([0, 0.1])}"/>'
        for _ in range(0 if k == 0 else int(rng.integers(k == 1, 3))):
            zero = rng.uniform(-0.3, 0.3)
            joints.append(f"j{len(joints)}")
            text += (
                f'<joint name="{joints[-1]}" axis="{numbers(3)}" pos="{numbers(3, -0.1, 0.1)}" '
                f'ref="{zero}" springref="{numbers(1)}" stiffness="{numbers(1, 0, 3)}" '
                f'damping="{numbers(1, 0, 0.2)}" armature="{numbers(1, 0.001, 0.01)}" '
                f'limited="{"true" if rng.random() < 0.6 else "false"}" '
                f'range="{zero - 0.1} {zero + 0.1}" {softness("limit")}/>'
            )
        if k == 1 or rng.random() < 0.6:
            text += (
                f'<geom name="sphere{k}" pos="{numbers(3, -0.1, 0.1)}" size="0.1" contype="1" '
                f'friction="{numbers(1, 0.2, 1.5)}" priority="{rng.integers(-1, 2)}" {softness()}/>'
            )
        text += f'<site name="landmark_{k}" pos="{numbers(3, -0.2, 0.2)}"/>'
        text += "".join(f'<site name="s{k}_{n}" pos="{numbers(3, -0.2, 0.2)}"/>' for n in range(3))
        return text + "".join(body(n) for n in range(count) if parents[n] == k) + "</body>"

    bodies, tendons, muscles = body(0), "", ""
    for muscle in range(int(rng.integers(2, 7))):
        if muscle % 2:
            crossed = rng.permutation(joints)[: rng.integers(1, 4)]
            arms = "".join(f'<joint joint="{x}" coef="{numbers(1, -0.3, 0.3)}"/>' for x in crossed)
            tendons += f'<fixed name="t{muscle}">{arms}</fixed>'
            lengths = f"-0.2 {numbers(1, 0.1, 0.3)}"
        else:
            path = [*rng.permutation([0, 1]), rng.integers(count)][:: rng.choice([1, -1])]
            sites = "".join(f'<site site="s{k}_{n}"/>' for n, k in enumerate(path))
            tendons += f'<spatial name="t{muscle}">{sites}</spatial>'
            lengths = f"0.2 {numbers(1, 0.8, 1.6)}"
        muscles += (
            f'<muscle tendon="t{muscle}" lengthrange="{lengths}" range="0.5 1.5" '
            f'force="{numbers(1, 5, 30)}" lmin="{numbers(1, 0.2, 0.7)}" '
            f'lmax="{numbers(1, 1.2, 1.8)}" vmax="{numbers(1, 0.5, 5)}"/>'
        )
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><compiler angle="radian"/><default><geom contype="0" conaffinity="0"/></default>'
        f'<option timestep="0.0005" gravity="{numbers(2, -9, 9)} -30" integrator="{integrator}" '
        f'tolerance="0" ls_tolerance="1e-9" impratio="{rng.choice([1, 3])}"/><worldbody>'
        f'<geom name="floor" type="plane" size="1 1 1" conaffinity="1" {softness()} '
        f'zaxis="{numbers(2)} 1" friction="{numbers(1, 0.2, 1)}"/>'
        f'<site name="origin" pos="{numbers(3)}" quat="{numbers(4)}"/>{bodies}</worldbody>'
        f"<tendon>{tendons}</tendon><actuator>{muscles}</actuator></mujoco>"
    )
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    normal = data.geom_xmat[0].reshape(3, 3)[:, 2]
    moving = model.body_weldid[model.geom_bodyid] > 0
    model.geom_pos[0] = normal * ((data.geom_xpos[moving] @ normal).min() - 0.097)
    model.geom_sameframe[0] = 0
    return model
