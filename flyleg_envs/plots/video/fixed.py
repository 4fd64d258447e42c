"""The pictures of a fixed limb: all of it, a close view of its muscles, and their activations."""

import math

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patheffects import withStroke

from flyleg_envs.envs.rendering import View, muscle_colors
from flyleg_envs.plots.video.picture import Pictures, scale_bar
from flyleg_envs.plots.video.sketch import BONE, Sketch, facing, midpoint, moved_body, view_of

_WHOLE, _CLOSE, _TRACES = (0, 60, 400, 610), (400, 60, 400, 610), (1035, 60, 225, 610)
_FAINT = "0.6"


class FixedPictures(Pictures):
    _box = _WHOLE

    def _add_panels(self) -> list[Artist]:
        self._whole, self._close, self._order = self._framing()
        close = self._panel(_CLOSE, self._close)
        (self._bones,) = close.plot([], [], color=BONE, alpha=0.25, linewidth=26)
        self._bones.set_solid_capstyle("round")
        self._close_lines = close.add_collection(LineCollection([], capstyle="round"))
        self._close_lines.set_path_effects([withStroke(linewidth=5, foreground="white")])
        self._leaders = close.add_collection(LineCollection([], linewidths=0.7, clip_on=False))
        self._dots = close.scatter([], [], s=16, facecolors="white", edgecolors="0.2", zorder=3)
        traces = self._draw_traces()
        self._names = traces.get_yticklabels()
        self._cursor = traces.axvline(0, color="0.1", linewidth=1)
        self._figure.text(0.47, 0.952, "The muscles, close up", fontsize=12, ha="center")
        bar = scale_bar(close, self._close, height=0.44)  # clear of the bones below
        return [self._bones, self._close_lines, self._leaders, self._dots, self._cursor, *bar]

    def _view(self, step: int) -> View:
        return self._whole

    def _framing(self) -> tuple[View, View, list[int]]:
        """Views that hold the whole episode, and the muscles by joint and then from the top."""
        steps = np.unique(np.linspace(0, len(self._qpos) - 1, 200).astype(int))
        sketches = [Sketch.of(self._limb, self._qpos[step]) for step in steps]
        scenes = [self._scenes[step] for step in steps]
        paths = [path for sketch in sketches for path in sketch.muscles.values()]
        bones = [sketch.bones for sketch in sketches]
        goals = [part for scene in scenes for part in self._goal(scene)]
        everything = np.vstack([*bones, *paths, *goals])
        axes = facing(self._limb, everything)
        whole = view_of(everything, axes, _WHOLE[2] / _WHOLE[3], margin=0.25)
        close = view_of(np.vstack(paths or bones), axes, _CLOSE[2] / _CLOSE[3], margin=0.1)

        def place(muscle: int) -> tuple[float, float]:
            if muscle not in sketches[0].muscles:
                return math.inf, 0.0
            heights = [axes[1] @ midpoint(sketch.muscles[muscle]) for sketch in sketches]
            return moved_body(self._limb, muscle), -float(np.mean(heights))

        return whole, close, sorted(range(len(self._limb.muscles)), key=place)

    def _draw_traces(self) -> Axes:
        """A row for each muscle. All have one scale, which the highest activation fills."""
        axes, count = self._axes(_TRACES), len(self._order)
        top = max(math.ceil(10 * min(self._act.max(), 1.0)) / 10, 0.1)
        for row, muscle in enumerate(self._order):
            floor, levels = count - 1 - row, self._act[:, muscle].clip(0, top)
            axes.fill_between(self._time_ms, floor, floor + 0.9 * levels / top, color="#b5344c")
            axes.axhline(floor, color="0.85", linewidth=0.6)
        names = [self._limb.muscles[muscle].replace("_", " ") for muscle in self._order]
        size = min(9.5, 300 / count, 330 / max(map(len, names)))
        axes.set_yticks(count - 0.5 - np.arange(count), names, fontsize=size, parse_math=False)
        axes.set(xlim=(0, max(self._time_ms[-1], 1)), ylim=(0, count), xlabel="time (ms)")
        axes.set_title(f"Activation, from 0 to {top:g}", fontsize=12, pad=11)
        axes.tick_params(left=False)
        axes.spines[["left", "top", "right"]].set_visible(False)
        return axes

    def _set_panels(self, step: int, sketch: Sketch) -> None:
        view, paths, act = self._close, sketch.muscles, self._act[step]
        self._cursor.set_xdata([self._time_ms[step]])
        self._bones.set_data(view.flat(sketch.bones).T)
        segments = [view.flat(path) for path in paths.values()]
        self._close_lines.set(segments=segments, color=muscle_colors(act)[list(paths)], linewidth=3)
        to_view, leaders = self._leaders.get_transform().inverted(), []
        for muscle, label in zip(self._order, self._names, strict=True):
            if muscle in paths:
                name = label.get_window_extent()
                level = (name.y0 + name.y1) / 2
                elbow = min(_CLOSE[0] + _CLOSE[2], name.x0 - 4)
                ends = to_view.transform([(elbow, level), (name.x0 - 4, level)])
                leaders.append([view.flat(midpoint(paths[muscle])), *ends])
        self._leaders.set(segments=leaders, color=_FAINT)
        self._dots.set_offsets(np.reshape([leader[0] for leader in leaders], (-1, 2)))
