"""The labelled figure of a fly's leg: its segments, its muscles and the sign of each angle."""

from functools import partial
from itertools import groupby

import mujoco
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse

from flyleg_envs.envs.rendering import muscle_colors
from flyleg_envs.files import PathLike
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.limb import Limb, load_limb
from flyleg_envs.plots import page
from flyleg_envs.plots.video.sketch import BONE, Sketch, activation_bar, moved_body

# From the thorax outwards, each label with its offset in points
_SEGMENTS = {
    "coxa": (34, 0),
    "trochanter\nand femur": (-6, -30),
    "tibia": (-26, 6),
    "tarsus": (-28, 10),
}
_JOINTS = {
    "thorax–coxa joint": (84, 30),
    "coxa–trochanter joint": (70, -26),
    "femur–tibia joint": (-40, 24),
    "tibia–tarsus joint": (56, -14),
    "claw": (24, -4),
}
# By the axis that it looks along: its name, its right and up, and what lies to the right.
_VIEWS = (
    ("from the front", np.array([[0, 1, 0], [0, 0, 1]]), "outwards →"),
    ("from the side", np.array([[-1, 0, 0], [0, 0, 1]]), "← forwards"),
    ("from above", np.array([[-1, 0, 0], [0, -1, 0]]), "← forwards\n↓ outwards"),
)
_SIDE = _VIEWS[1][1]
_TURN = 30  # degrees


@page.styled
def leg_figure(model: PathLike = DEFAULT_MODEL) -> Figure:
    """A foreleg in its default pose. A muscle with constant moment arms is shown by its shape."""
    limb = load_limb(model)
    limb.require_fixed("This figure")
    pose, moved = limb.model.key("default").qpos, partial(moved_body, limb)
    sketch = _seen(limb, pose, _SIDE)
    groups = [list(x) for _, x in groupby(sorted(sketch.muscles, key=moved), moved)]
    figure = page.new(11.5)
    upper, middle, lower = page.stacked(figure, 4.5, 4.4, 2.6)
    _draw_whole(upper.subplots(), limb, sketch)
    titles = [f"Moving the {limb.model.body(moved(muscles[0])).name}" for muscles in groups]
    for axes, muscles in zip(page.panels(middle, titles, len(titles)), groups, strict=True):
        _draw_muscles(axes, limb, sketch, muscles)
    lower.suptitle(f"Each angle raised by {_TURN}°, from the default pose in grey")
    for joint, axes in enumerate(lower.subplots(1, len(limb.joints))):
        _draw_sign(axes, limb, pose, joint)
    return figure


def _seen(limb: Limb, qpos: np.ndarray, view: np.ndarray) -> Sketch:
    """As flat lines, for a `view` whose right and up are given in the limb's frame."""
    sketch, origin, axes = (
        Sketch.of(limb, qpos),
        limb.landmarks.origin,
        limb.landmarks.axes @ view.T,
    )
    muscles = {key: (path - origin) @ axes for key, path in sketch.muscles.items()}
    return Sketch((sketch.bones - origin) @ axes, muscles)


def _draw_whole(axes: Axes, limb: Limb, sketch: Sketch) -> None:
    """With its muscles in the colours of the videos."""
    points, act = sketch.bones, np.array(["tibia_flexor" in x for x in limb.muscles], float)
    axes.add_patch(Ellipse((0.3, 0.25), 1.5, 0.85, color=BONE, alpha=0.15, linewidth=0))
    axes.text(0.45, 0.5, "thorax (fixed)", ha="center")
    axes.plot(*points.T, color=BONE, linewidth=18, alpha=0.5, solid_capstyle="round")
    for muscle, path in sketch.muscles.items():
        axes.plot(*path.T, color=muscle_colors(act)[muscle], zorder=2 + act[muscle])
    axes.plot(*points.T, "o", color="0.15", zorder=4)
    label = partial(axes.annotate, textcoords="offset points", ha="center", va="center")
    for (name, offset), middle in zip(
        _SEGMENTS.items(), (points[:-1] + points[1:]) / 2, strict=True
    ):
        label(name, middle, offset, style="italic")
    by_body = groupby(limb.joints, lambda joint: limb.model.joint(joint).bodyid.item())
    for (name, offset), point in zip(_JOINTS.items(), points, strict=True):
        _, angles = next(by_body, (None, ()))
        label("\n".join([name, *angles]), point, offset)
    page.scale_bar(axes, 2, "lower right")
    activation_bar(axes.inset_axes((-0.3, 0.9, 0.4, 0.03)))
    axes.set_title("Left foreleg, head to the left, with the tibia's flexors fully active", size=12)
    axes.set(aspect="equal", frame_on=False, xticks=(), yticks=())


def _draw_muscles(axes: Axes, limb: Limb, sketch: Sketch, muscles: list[int]) -> None:
    for color, muscle in zip(page.colors(len(muscles)), muscles, strict=True):
        path = sketch.muscles[muscle]
        axes.plot(*path.T, "o-", color=color, lw=2.5, markersize=4, label=limb.muscles[muscle])
    framed = axes.dataLim.get_points().copy()  # the muscles, and not all of the bones
    axes.plot(*sketch.bones.T, color=BONE, alpha=0.2, lw=40, zorder=0, solid_capstyle="round")
    axes.dataLim.set_points(framed)
    axes.set(aspect="equal", adjustable="datalim", xmargin=0.15, ymargin=0.2)
    page.scale_bar(axes, 0.5, "upper right")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), handlelength=1)
    axes.set_axis_off()


def _draw_sign(axes: Axes, limb: Limb, pose: np.ndarray, joint: int) -> None:
    """Seen as nearly along the joint's axis as a plain view allows."""
    data = mujoco.MjData(limb.model)
    data.qpos[:] = pose
    mujoco.mj_kinematics(limb.model, data)
    name, view, direction = _VIEWS[np.abs(data.xaxis[joint] @ limb.landmarks.axes).argmax()]
    turned = pose + np.radians(_TURN) * (np.arange(len(pose)) == joint)
    before, after = (_seen(limb, x, view).bones for x in (pose, turned))
    axes.plot(*before.T, "o-", color="0.75", linewidth=3, markersize=4)
    axes.plot(*after.T, "o-", color=BONE, linewidth=3, markersize=4)
    axes.plot(0, 0, "s", color="0.15")
    axes.annotate("", after[-1], before[-1], arrowprops={"arrowstyle": "->", "linewidth": 1.5})
    axes.set(title=f"+{limb.joints[joint]}", xlabel=f"{name}\n{direction}", xticks=(), yticks=())
    axes.set(aspect="equal", adjustable="datalim", xmargin=0.12, ymargin=0.12, frame_on=False)
