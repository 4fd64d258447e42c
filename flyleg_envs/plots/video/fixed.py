"""The pictures of a fixed limb: all of it, a close view of its muscles, and their activations."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patheffects import withStroke

from flyleg_envs.envs.rendering import View, muscle_colors
from flyleg_envs.plots import page
from flyleg_envs.plots.video.picture import Pictures
from flyleg_envs.plots.video.sketch import BONE, Sketch, facing, midpoint, moved_body, view_of

_WHOLE, _CLOSE, _TRACES = (0, 60, 380, 610), (380, 60, 380, 610), (1065, 70, 195, 600)


class FixedPictures(Pictures):
    _box = _WHOLE

    def _add_panels(self) -> Axes:
        """The views hold the whole episode. The muscles go by joint, and then from the top."""
        steps = np.unique(np.linspace(0, len(self.qpos) - 1, 200).astype(int))
        sketches = [Sketch.of(self.limb, self.qpos[step]) for step in steps]
        paths = [path for sketch in sketches for path in sketch.muscles.values()]
        bones = [sketch.bones for sketch in sketches]
        everything = np.vstack([*bones, *paths, *(x for step in steps for x in self._goal(step))])
        axes = facing(self.limb, everything)
        self._whole_view = view_of(everything, axes, _WHOLE[2] / _WHOLE[3], margin=0.25)
        self._close_view = view_of(np.vstack(paths or bones), axes, _CLOSE[2] / _CLOSE[3], 0.1)

        def place(muscle: int) -> tuple[float, float]:
            if muscle not in sketches[0].muscles:
                return math.inf, 0.0
            heights = [axes[1] @ midpoint(sketch.muscles[muscle]) for sketch in sketches]
            return moved_body(self.limb, muscle), -float(np.mean(heights))

        self._order = sorted(range(len(self.limb.muscles)), key=place)
        self._close = self._panel(_CLOSE, self._close_view)
        self._close.set_title("The muscles, close up", loc="right", pad=7)
        bar = page.scale_bar(self._close, self._close_view.width)
        bar.set_bbox_to_anchor((0, 1), self._close.transAxes)  # above, where no muscle crosses it
        traces = self._draw_traces()
        self._names, self._leads = traces.get_yticklabels(), {}
        to_view = self._close.transData.inverted()
        for muscle, label in zip(self._order, self._names, strict=True):
            name = label.get_window_extent().padded(4)  # a line runs level for the last part to it
            ends = min(self._close.bbox.x1, name.x0), name.x0
            self._leads[muscle] = to_view.transform([(x, name.intervaly.mean()) for x in ends])
        return traces

    def _view(self, step: int) -> View:
        return self._whole_view

    def _draw_traces(self) -> Axes:
        """A row for each muscle. All have one scale, which the highest activation fills."""
        axes, count = self._axes(_TRACES), len(self._order)
        top = max(math.ceil(10 * min(self.act.max(), 1.0)) / 10, 0.1)
        for row, muscle in enumerate(self._order):
            floor, levels = count - 1 - row, self.act[:, muscle].clip(0, top)
            axes.fill_between(self._time_ms, floor, floor + 0.9 * levels / top, color="#b5344c")
            axes.axhline(floor, color="0.85", linewidth=0.6)
        names = [self.limb.muscles[muscle].replace("_", " ") for muscle in self._order]
        size = min(9, 280 / count, 310 / max(map(len, names)))
        axes.set_yticks(count - 0.5 - np.arange(count), names, fontsize=size)
        axes.set(xlim=(0, max(self._time_ms[-1], 1)), ylim=(0, count), xlabel="time (ms)")
        axes.set_title(f"Activation, from 0 to {top:g}", loc="right", pad=7)
        axes.tick_params(left=False)
        axes.spines["left"].set_visible(False)
        return axes

    def _moving(self, step: int, sketch: Sketch) -> Iterator[Artist]:
        axes, view, paths = self._close, self._close_view, sketch.muscles
        bones = view.flat(sketch.bones).T
        yield from axes.plot(*bones, color=BONE, alpha=0.25, lw=20, solid_capstyle="round")
        muscles = LineCollection([view.flat(x) for x in paths.values()], lw=2.4, capstyle="round")
        outline = withStroke(linewidth=4, foreground="white")
        muscles.set(color=muscle_colors(self.act[step])[list(paths)], path_effects=[outline])
        yield axes.add_collection(muscles, autolim=False)
        leaders = [[view.flat(midpoint(x)), *self._leads[muscle]] for muscle, x in paths.items()]
        lines = LineCollection(leaders, colors="0.6", lw=0.6, clip_on=False)
        yield axes.add_collection(lines, autolim=False)
        dots = np.reshape(leaders, (-1, 3, 2))[:, 0].T
        yield from axes.plot(*dots, "o", color="0.2", markersize=3, markerfacecolor="white")
