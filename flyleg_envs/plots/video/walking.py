"""The pictures of a free body: a view that follows it, its prints from above, and its gait."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from flyleg_envs.envs.rendering import FOOTFALL, GHOST, View
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.plots.gait import claw_colors, draw_stance, headings
from flyleg_envs.plots.video.picture import Pictures, scale_bar
from flyleg_envs.plots.video.sketch import BONE, Sketch, facing, view_of

_ABOVE, _GAIT = (850, 220, 430, 450), (80, 110, 1180, 100)
_GRAIN = 0.04  # mm between the prints in the whole view, so that they are few
_SMOOTHING = 0.04  # s, so that the view does not sway with each step


class WalkingPictures(Pictures):
    _box = (0, 220, 840, 450)

    def __init__(self, contact_force: np.ndarray, *arguments: Any) -> None:
        """The `arguments` are those of `Pictures`."""
        self._force = contact_force
        super().__init__(*arguments)

    def _add_panels(self) -> list[Artist]:
        limb, place = self._limb, self._qpos[:, :3]
        self._path = _smooth(place) * (1, 1, 0)
        self._turns = Rotation.from_rotvec(np.outer(_smooth(headings(self._qpos)), (0, 0, 1)))
        bones = Sketch.of(limb, self._qpos[0]).bones
        own = self._turns[0].apply(bones - self._path[0], inverse=True)
        own = np.vstack([own, own[0] * (1, 1, 1.5)])  # with room for the body above the legs
        self._own_view = view_of(own, facing(limb, own), self._box[2] / self._box[3], margin=0.3)
        room = np.linalg.norm(own[:, :2], axis=1).max() * np.array([1, 1, 0])
        covered = np.vstack([place - room, place + room])
        self._above = view_of(covered, np.eye(3)[:2], _ABOVE[2] / _ABOVE[3], margin=0.05)

        self._touching = self._force[:, [limb.contacts.index(x) for x in limb.claws], 2] > 0
        landmarks = limb.forward_kinematics(self._qpos)
        self._claws = landmarks[:, [limb.landmarks.index(x) for x in limb.claws]] * (1, 1, 0)
        above = self._panel(_ABOVE, self._above)
        above.plot(*self._above.flat(place).T, color="0.8", linewidth=1, label="the body's path")
        self._prints = [above.plot([], [], ".", color=x, ms=4)[0] for x in claw_colors(limb)]
        (self._legs,) = above.plot([], [], color=BONE, linewidth=2)
        (self._down,) = above.plot([], [], "o", color=FOOTFALL, ms=4, label="on the ground")
        (self._goals,) = above.plot([], [], "o", color=GHOST[:3], markersize=3)
        above.legend(loc="upper right", frameon=False)
        above.set_title("From above, with each claw's prints", fontsize=12, pad=11)
        scale_bar(above, self._above, height=-0.47)
        gait = self._axes(_GAIT)
        draw_stance(gait, limb, self._time_ms, self._touching)
        gait.set_xlabel("time (ms). A bar is a claw on the ground, in the colour of its prints.")
        self._cursor = gait.axvline(0, color="0.1", linewidth=1)
        return [*self._prints, self._legs, self._down, self._goals, self._cursor]

    def _view(self, step: int) -> View:
        own, turn = self._own_view, self._turns[step]
        center = self._path[step] + turn.apply(own.center)
        return View(center, turn.apply(own.axes), own.width, own.height)

    def _prints_at(self, step: int) -> np.ndarray:
        frames, legs = np.nonzero(self._touching[:step])
        places = np.round(self._claws[frames, legs] / _GRAIN) * _GRAIN
        is_near = np.linalg.norm(places - self._path[step], axis=1) < self._own_view.width
        return np.unique(np.c_[places, claw_colors(self._limb)[legs]][is_near], axis=0)

    def _set_panels(self, step: int, sketch: Sketch) -> None:
        for leg, line in enumerate(self._prints):  # of every frame on the ground, so a slip smears
            line.set_data(self._above.flat(self._claws[:step, leg][self._touching[:step, leg]]).T)
        self._legs.set_data(self._above.flat(sketch.bones).T)
        self._down.set_data(self._above.flat(self._claws[step, self._touching[step]]).T)
        self._goals.set_data(self._above.flat(self._goal(self._scenes[step])[1]).T)
        self._cursor.set_xdata([self._time_ms[step]])


def _smooth(values: np.ndarray) -> np.ndarray:
    """Without lag, and a steady motion stays steady to both ends."""
    sigma = _SMOOTHING / CONTROL_DT
    pad = round(4 * sigma)
    widths = [(pad, pad)] + [(0, 0)] * (values.ndim - 1)
    longer = np.pad(values, widths, "reflect", reflect_type="odd")
    return gaussian_filter1d(longer, sigma, axis=0)[pad:-pad]
