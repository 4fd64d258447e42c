"""The labelled figure of a fly's leg: its segments, its muscles and the sign of each angle."""

from functools import partial
from itertools import groupby

import mujoco
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse

from flyleg_envs.files import PathLike
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.limb import Limb, load_limb
from flyleg_envs.plots.video.sketch import BONE, Sketch, moved_body

# From the thorax outwards, each label with its offset in points
_SEGMENTS = {
    "coxa": (24, 0),
    "trochanter\nand femur": (-4, -26),
    "tibia": (-26, 6),
    "tarsus": (-28, 10),
}
_JOINTS = {
    "thorax–coxa joint": (58, 24),
    "coxa–trochanter joint": (56, -32),
    "femur–tibia joint": (-36, 24),
    "tibia–tarsus joint": (52, -14),
    "claw": (24, -4),
}
# By the axis that it looks along: its name, its right and up, and what lies to the right.
_VIEWS = (
    ("from the front", np.array([[0, 1, 0], [0, 0, 1]]), "outwards →"),
    ("from the side", np.array([[-1, 0, 0], [0, 0, 1]]), "← forwards"),
    ("from above", np.array([[-1, 0, 0], [0, -1, 0]]), "← forwards, ↓ outwards"),
)
_SIDE = _VIEWS[1][1]
_TURN = np.radians(30)


def leg_figure(model: PathLike = DEFAULT_MODEL) -> Figure:
    """A foreleg in its default pose. A muscle with constant moment arms is shown by its shape."""
    limb = load_limb(model)
    limb.require_fixed("This figure")
    pose = limb.model.key("default").qpos
    sketch = _in_limb_frame(limb, pose)
    figure = Figure(figsize=(14, 9.5), layout="constrained")
    upper, lower = figure.subfigures(2, 1, height_ratios=(2.3, 1), squeeze=False)[:, 0]

    def moved(muscle: int) -> int:
        return moved_body(limb, muscle)

    groups = [list(x) for _, x in groupby(sorted(sketch.muscles, key=moved), moved)]
    whole, *closer = upper.subplots(1, 1 + len(groups), width_ratios=[1.9] + [1] * len(groups))
    _draw_skeleton(whole, limb, sketch)
    for axes, muscles in zip(closer, groups, strict=True):
        _draw_muscles(axes, limb, sketch, muscles)
    lower.suptitle(f"Each angle raised by {np.degrees(_TURN):.0f}°", weight="bold")
    for joint, axes in enumerate(lower.subplots(1, len(limb.joints))):
        _draw_sign(axes, limb, pose, joint)
    return figure


def _in_limb_frame(limb: Limb, qpos: np.ndarray) -> Sketch:
    sketch, frame = Sketch.of(limb, qpos), limb.landmarks
    muscles = {key: (path - frame.origin) @ frame.axes for key, path in sketch.muscles.items()}
    return Sketch((sketch.bones - frame.origin) @ frame.axes, muscles)


def _draw_skeleton(axes: Axes, limb: Limb, sketch: Sketch) -> None:
    points = sketch.bones @ _SIDE.T
    axes.add_patch(Ellipse((0.3, 0.25), 1.1, 0.85, color=BONE, alpha=0.15, linewidth=0))
    axes.text(0.3, 0.45, "thorax (fixed)", ha="center")
    axes.plot(*points.T, "o-", color=BONE, linewidth=7, markersize=9, markerfacecolor="0.15")
    middles = (points[:-1] + points[1:]) / 2
    label = partial(axes.annotate, textcoords="offset points", ha="center", va="center")
    for (name, offset), middle in zip(_SEGMENTS.items(), middles, strict=True):
        label(name, middle, offset, style="italic")
    by_body = groupby(limb.joints, lambda joint: limb.model.joint(joint).bodyid.item())
    for (name, offset), point in zip(_JOINTS.items(), points, strict=True):
        _, angles = next(by_body, (None, ()))
        label("\n".join([name, *angles]), point, offset, fontsize=9)
    axes.plot([0.2, 0.7], [points[-1, 1]] * 2, color="0.1", linewidth=3, solid_capstyle="butt")
    axes.text(0.45, points[-1, 1] + 0.04, "0.5 mm", ha="center")
    axes.set_title("Left foreleg, head to the left", weight="bold")
    axes.set_aspect("equal")
    axes.set_axis_off()


def _draw_muscles(axes: Axes, limb: Limb, sketch: Sketch, muscles: list[int]) -> None:
    for color, muscle in zip(colormaps["tab10"](range(len(muscles))), muscles, strict=True):
        path = sketch.muscles[muscle] @ _SIDE.T
        axes.plot(*path.T, "o-", color=color, lw=2.5, markersize=4, label=limb.muscles[muscle])
    axes.margins(0.15)
    axes.set_aspect("equal", "datalim")
    bones = sketch.bones @ _SIDE.T
    (line,) = axes.plot(*bones.T, color=BONE, alpha=0.2, linewidth=40, zorder=0)
    line.set_solid_capstyle("round")
    paths = np.vstack([sketch.muscles[muscle] for muscle in muscles]) @ _SIDE.T
    axes.dataLim.set_points(np.array([paths.min(axis=0), paths.max(axis=0)]))
    segment = limb.model.body(moved_body(limb, muscles[0])).name
    axes.set_title(f"Moving the {segment}", weight="bold")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False, fontsize=9)
    axes.set_axis_off()


def _draw_sign(axes: Axes, limb: Limb, pose: np.ndarray, joint: int) -> None:
    """Seen as nearly along the joint's axis as a plain view allows."""
    data = mujoco.MjData(limb.model)
    data.qpos[:] = pose
    mujoco.mj_kinematics(limb.model, data)
    name, view, direction = _VIEWS[np.abs(data.xaxis[joint] @ limb.landmarks.axes).argmax()]
    turned = pose + _TURN * (np.arange(len(pose)) == joint)
    before, after = (_in_limb_frame(limb, x).bones @ view.T for x in (pose, turned))
    axes.plot(*before.T, "o-", color="0.75", linewidth=3, markersize=4)
    axes.plot(*after.T, "o-", color=BONE, linewidth=3, markersize=4)
    axes.plot(0, 0, "s", color="0.15")
    axes.annotate("", after[-1], before[-1], arrowprops={"arrowstyle": "->", "linewidth": 1.5})
    axes.set_title(f"+{limb.joints[joint]}", fontsize=11)
    axes.set(xticks=(), yticks=(), xlabel=f"{name}\n{direction}")
    axes.set_aspect("equal", "datalim")
    axes.margins(0.12)
    axes.spines[:].set_color("0.85")
