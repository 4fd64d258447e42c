"""The pictures of a free body: a view that follows it, its prints from above, and its gait."""

from collections.abc import Iterator

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from flyleg_envs.envs.rendering import FOOTFALL, GHOST, View
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.plots import page
from flyleg_envs.plots.gait import claw_colors, draw_stance, headings, of_claws
from flyleg_envs.plots.video.picture import Pictures
from flyleg_envs.plots.video.sketch import BONE, Sketch, facing, view_of

_WHOLE, _ABOVE, _GAIT = (0, 235, 880, 435), (890, 235, 390, 435), (90, 118, 1160, 110)
_GRAIN = 0.04  # mm between the prints in the whole view, so that they are few
_SMOOTHING = 0.04  # s, so that the view does not sway with each step


class WalkingPictures(Pictures):
    _box = _WHOLE

    def _add_panels(self) -> Axes:
        limb, place = self.limb, self.qpos[:, :3]
        self._path = _smooth(place) * (1, 1, 0)
        self._turns = Rotation.from_rotvec(np.outer(_smooth(headings(self.qpos)), (0, 0, 1)))
        bones = Sketch.of(limb, self.qpos[0]).bones
        own = self._turns[0].apply(bones - self._path[0], inverse=True)
        own = np.vstack([own, own[0] * (1, 1, 1.5)])  # with room for the body above the legs
        self._own_view = view_of(own, facing(limb, own), _WHOLE[2] / _WHOLE[3], margin=0.22)
        room = np.linalg.norm(own[:, :2], axis=1).max() * np.array([1, 1, 0])
        covered = np.vstack([place - room, place + room])
        self._map = view_of(covered, np.eye(3)[:2], _ABOVE[2] / _ABOVE[3], margin=0.15)

        claws, force = of_claws(limb, limb.forward_kinematics(self.qpos), self.contact_force)
        self._claws, self._touching = claws * (1, 1, 0), force[..., 2] > 0
        self._above = above = self._panel(_ABOVE, self._map)
        above.plot(*self._map.flat(place).T, color="0.7", linewidth=1, label="the body's path")
        above.plot([], [], "o", color=FOOTFALL, ms=4, label="on the ground")
        above.legend(loc="upper center", ncols=2, handlelength=1, columnspacing=1, borderpad=0)
        above.set_title("From above, with each claw's prints", pad=7)
        page.scale_bar(above, self._map.width)
        gait = self._axes(_GAIT)
        draw_stance(gait, limb, self._time_ms, self._touching)
        gait.set_xlabel("time (ms). A bar is a claw on the ground, in the colour of its prints.")
        return gait

    def _view(self, step: int) -> View:
        own, turn = self._own_view, self._turns[step]
        center = self._path[step] + turn.apply(own.center)
        return View(center, turn.apply(own.axes), own.width, own.height)

    def _prints_at(self, step: int) -> np.ndarray:
        frames, legs = np.nonzero(self._touching[:step])
        places = np.round(self._claws[frames, legs] / _GRAIN) * _GRAIN
        is_near = np.linalg.norm(places - self._path[step], axis=1) < self._own_view.width
        return np.unique(np.c_[places, claw_colors(self.limb)[legs]][is_near], axis=0)

    def _moving(self, step: int, sketch: Sketch) -> Iterator[Artist]:
        plot, flat = self._above.plot, self._map.flat
        for leg, color in enumerate(claw_colors(self.limb)):
            prints = self._claws[:step, leg][self._touching[:step, leg]]  # so that a slip smears
            yield from plot(*flat(prints).T, ".", color=color, ms=3)
        yield from plot(*flat(sketch.bones).T, color=BONE, linewidth=1.5)
        yield from plot(*flat(self._claws[step, self._touching[step]]).T, "o", c=FOOTFALL, ms=3)
        yield from plot(*flat(self._goal(step)[1]).T, "o", color=GHOST[:3], markersize=2.5)


def _smooth(values: np.ndarray) -> np.ndarray:
    """Without lag, and a steady motion stays steady to both ends."""
    sigma = _SMOOTHING / CONTROL_DT
    pad = round(4 * sigma)
    widths = [(pad, pad)] + [(0, 0)] * (values.ndim - 1)
    longer = np.pad(values, widths, "reflect", reflect_type="odd")
    return gaussian_filter1d(longer, sigma, axis=0)[pad:-pad]
