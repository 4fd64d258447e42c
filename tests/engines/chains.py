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
