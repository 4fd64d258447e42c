"""A made-up animal of a fly's size, with 42 hinges and 120 muscles, and a rhythm that it walks on.

`python -m tests.engines.hexapod FOLDER` writes both for `flyleg bench`.
"""

import sys
from functools import cache
from pathlib import Path

import mujoco
import numpy as np
from scipy.optimize import lsq_linear

LEGS = ("lf", "lm", "lh", "rf", "rm", "rh")
HEIGHT, STRIDE, LIFT, STEPS = 1.1, 0.6, 0.25, 50  # mm, and the control steps of a cycle
# Each segment's length in mm and mass in g, and its hinges' axes and resting angles.
SEGMENTS = {
    "coxa": (0.35, 4e-6, {"yaw": ("1 0 0", 0.0), "pitch": ("0 1 0", -0.3), "roll": ("0 0 1", 0.0)}),
    "femur": (0.7, 6e-6, {"pitch": ("0 1 0", -1.4), "roll": ("0 0 1", 0.0)}),
    "tibia": (0.55, 2e-6, {"pitch": ("0 1 0", 1.6)}),
    "tarsus": (0.5, 1e-6, {"pitch": ("0 1 0", -0.6)}),
}
JOINTS = [f"{segment}_{x}" for segment, (*_, hinges) in SEGMENTS.items() for x in hinges]
REST = np.array([angle for *_, hinges in SEGMENTS.values() for _, angle in hinges.values()])
ARM = 0.03  # mm
# The muscles' arms, in units of ARM. They cross as many hinges as those of a fly do.
ARMS = np.zeros((20, 7))
ARMS[:6, :3] = np.vstack([np.eye(3), -np.eye(3)]) + 0.2 * np.cos(np.arange(18)).reshape(6, 3)
ARMS[6, :3] = 0.3, 0.6, -0.5
ARMS[7:13, 3:5] = [(1, 0.2), (1, -0.2), (-1, 0.2), (-1, -0.2), (0.1, 1), (-0.1, -1)]
ARMS[13:17, 5] = 1, 1, -1, -1
ARMS[17:, 5:] = [(0, 1), (0, -1), (0.2, 0.6)]


def leg_xml(leg):
    side, place = (1 if leg[0] == "l" else -1), "fmh".index(leg[1])
    where = f'pos="{0.4 - 0.4 * place} {0.25 * side} -0.2" euler="0 0 {side * (0.8 + 0.8 * place)}"'
    bodies = tendons = muscles = ""
    for segment, (length, mass, hinges) in SEGMENTS.items():
        bodies += f'<body name="{leg}_{segment}" {where}><site name="landmark_{leg}_{segment}"/>'
        bodies += f'<geom type="capsule" size="0.03" fromto="0 0 0 0 0 {-length}" mass="{mass}"/>'
        for name, (axis, rest) in hinges.items():
            bodies += f'<joint name="{leg}_{segment}_{name}" axis="{axis}" springref="{rest}" '
            bodies += f'range="{rest - 0.9} {rest + 0.9}" stiffness="0.9" damping="0.02"/>'
        where = f'pos="0 0 {-length}"'
    bodies += f'<geom name="{leg}_claw" {where} size="0.03" mass="0" contype="1"/>'
    bodies += f'<site name="landmark_{leg}_claw" {where}/>' + "</body>" * len(SEGMENTS)
    for index, arms in enumerate(ARM * ARMS):
        crossed = (
            f'<joint joint="{leg}_{JOINTS[k]}" coef="{arms[k]}"/>' for k in arms.nonzero()[0]
        )
        tendons += f'<fixed name="{leg}_{index}">{"".join(crossed)}</fixed>'
        muscles += f'<muscle name="{leg}_muscle_{index}" tendon="{leg}_{index}" '
        muscles += f'lengthrange="{arms @ REST - ARM} {arms @ REST + ARM}"/>'
    return bodies, tendons, muscles


def xml():
    bodies, tendons, muscles = map("".join, zip(*map(leg_xml, LEGS), strict=True))
    belly = (f'<geom name="belly{x}" pos="{x} 0 0" size="0.4" contype="1"/>' for x in (-1, 0, 1))
    pose = " ".join(map(str, [0, 0, HEIGHT, 1, 0, 0, 0, *np.tile(REST, 6)]))
    return f"""<mujoco><compiler angle="radian"/>
    <option timestep="0.0005" gravity="0 0 -9810" integrator="discrete"/>
    <default><geom contype="0" conaffinity="0" solref="0.002 1" solimp="0.9999 0.9999" mass="3e-4"/>
      <joint solreflimit="0.002 1"/><muscle range="0.55 0.95" force="1200" vmax="15" fvmax="1.4"
      fpmax="0.1" timeconst="0.008 0.012" ctrlrange="0 1"/></default>
    <worldbody><light pos="0 0 30"/>
      <geom name="floor" type="plane" size="50 50 1" conaffinity="1" friction="0.01"/>
      <body name="thorax" pos="0 0 {HEIGHT}"><freejoint name="body"/>{"".join(belly)}{bodies}</body>
    </worldbody><tendon>{tendons}</tendon><actuator>{muscles}</actuator>
    <keyframe><key name="default" qpos="{pose}"/></keyframe></mujoco>"""


def hexapod(converged=True):
    model = mujoco.MjModel.from_xml_string(xml())
    if converged:
        model.opt.tolerance, model.opt.ls_tolerance = 0, 1e-9
    return model


@cache
def rhythm():
    """Two tripods' poses (STEPS, nq), and the excitations (STEPS, 120) that hold them."""
    model = hexapod()
    data, claws = mujoco.MjData(model), [model.geom(f"{x}_claw").id for x in LEGS]
    mujoco.mj_resetDataKeyframe(model, data, 0)
    mujoco.mj_kinematics(model, data)
    middle, rest = data.geom_xpos[claws] * [1, 1, 0] + [0, 0, 0.03], data.qpos[7:].copy()
    phases = (np.arange(STEPS)[:, None] / STEPS + np.arange(6) / 2) % 1
    swing = np.clip((phases - 0.6) / 0.4, 0, 1)
    ahead = np.where(swing > 0, -np.cos(np.pi * swing) / 2, 0.5 - phases / 0.6)
    paths = middle + np.stack([STRIDE * ahead, 0 * swing, LIFT * np.sin(np.pi * swing)], axis=-1)
    poses, loads, rows = [], [], np.zeros((6, 3, model.nv))
    for path, standing in zip(paths, swing == 0, strict=True):
        for _ in range(8):  # the pose nearest to rest that puts the claws there
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            for claw, own in zip(claws, rows, strict=True):
                mujoco.mj_jacGeom(model, data, own, None, claw)
            jacobian = rows.reshape(18, -1)[:, 6:]
            gap = (path - data.geom_xpos[claws]).ravel() + jacobian @ (data.qpos[7:] - rest)
            data.qpos[7:] = rest + np.linalg.lstsq(jacobian, gap)[0]
        poses.append(data.qpos.copy())
        loads.append(9810 * model.body_mass.sum() * rows[standing, 2, 6:].mean(axis=0))

    def rate(values):
        return (np.roll(values, -1, 0) - np.roll(values, 1, 0)) / 0.004

    activations, data.act[:] = [], 1
    for pose, speed, load in zip(poses, rate(poses), loads, strict=True):
        data.qpos[:], data.qvel[6:] = pose + np.eye(49)[2], speed[7:]
        mujoco.mj_forward(model, data)
        needed = (-load - data.qfrc_passive[6:]).reshape(6, 7)
        for force, torque in zip(data.actuator_force.reshape(6, 20), needed, strict=True):
            matrix = np.vstack([ARM * ARMS.T * force, np.eye(20)])
            activations.append(lsq_linear(matrix, [*torque, *[0.25] * 20], (0, 1), "bvls").x)
    activations = np.reshape(activations, (STEPS, 120))
    return np.array(poses), np.clip(activations + 0.01 * rate(activations), 0, 1)


if __name__ == "__main__":
    folder, model = Path(sys.argv[1]), hexapod()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "hexapod.xml").write_text(xml(), encoding="utf-8")
    names = ",".join(["time", *(model.actuator(k).name for k in range(model.nu))])
    table = np.column_stack([0.002 * np.arange(STEPS), rhythm()[1]])
    np.savetxt(folder / "rhythm.csv", table, "%.6g", ",", header=names, comments="")
