"""What every video's pictures have: a view of the whole model, a clock, and the keys."""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from flyleg_envs.envs.opengl import NoOpenGLError
from flyleg_envs.envs.rendering import GHOST, Camera, View, muscle_colors
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.plots.episodes import add_caveat
from flyleg_envs.plots.video.sketch import BONE, Sketch
from flyleg_envs.task.base import Scene

WIDTH, HEIGHT = 1280, 720
Box = tuple[int, int, int, int]  # left, bottom, width and height, in pixels from the lower left
_COLOR_KEY = (500, 34, 200, 10)
_DPI = 100


class Pictures(ABC):
    """Draws any step of one episode, whose first is at the time `start`.

    `slow` is how many times slower than life it will be shown.
    """

    _box: Box  # of the whole view

    def __init__(
        self,
        limb: Limb,
        qpos: np.ndarray,
        act: np.ndarray,
        scenes: Sequence[Scene],
        slow: float,
        start: float = 0.0,
    ) -> None:
        self._limb, self._qpos, self._act, self._scenes = limb, qpos, act, scenes
        self._time_ms = 1000 * (start + CONTROL_DT * np.arange(len(qpos)))
        self._figure = Figure(figsize=(WIDTH / _DPI, HEIGHT / _DPI), dpi=_DPI)
        self._canvas = FigureCanvasAgg(self._figure)
        self._camera = _camera(limb, self._box)
        self._changing = self._add_panels()
        whole = self._panel(self._box, self._view(0))
        self._whole_lines = whole.add_collection(LineCollection([], capstyle="round"))
        (self._targets,) = whole.plot([], [], "o", color=GHOST[:3])
        self._clock = self._figure.text(0.012, 0.95, "", fontsize=17, family="monospace")
        self._draw_headings(slow)
        self._changing += [self._whole_lines, self._targets, self._clock]
        self._changing += scale_bar(whole, self._view(0), height=-0.47)
        for artist in self._changing:
            artist.set_animated(True)
        self._canvas.draw()
        self._background = self._canvas.copy_from_bbox(self._figure.bbox)

    def draw(self, step: int) -> np.ndarray:
        """(HEIGHT, WIDTH, 3), as bytes"""
        qpos, act, scene = self._qpos[step], self._act[step], self._scenes[step]
        sketch, view = Sketch.of(self._limb, qpos), self._view(step)
        self._canvas.restore_region(self._background)
        pixels = np.asarray(self._canvas.buffer_rgba())
        if self._camera:
            left, bottom, width, height = self._box
            rows = slice(HEIGHT - bottom - height, HEIGHT - bottom)
            drawn = self._camera.draw(qpos, act, scene, view, self._prints_at(step))
            pixels[rows, left : left + width, :3] = drawn
        else:
            self._set_stick_figure(view, sketch, act, scene)
        self._set_panels(step, sketch)
        self._clock.set_text(f"{self._time_ms[step]:4.0f} ms")
        for artist in self._changing:
            self._figure.draw_artist(artist)
        return pixels[..., :3].copy()

    def close(self) -> None:
        if self._camera:
            self._camera.close()

    @abstractmethod
    def _add_panels(self) -> list[Artist]:
        """Draw what is beside the whole view, and return the parts that change."""

    @abstractmethod
    def _set_panels(self, step: int, sketch: Sketch) -> None: ...

    @abstractmethod
    def _view(self, step: int) -> View:
        """The whole view, which keeps its size."""

    def _prints_at(self, step: int) -> np.ndarray:
        return np.empty((0, 7))

    def _goal(self, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
        """The ghost's bones and the targets, in the world's frame."""
        frame = self._limb.landmarks
        targets = frame.origin + np.reshape(scene.targets, (-1, 3)) @ frame.axes.T
        if scene.ghost is None:
            return np.empty((0, 3)), targets
        return Sketch.of(self._limb, scene.ghost).bones, targets

    def _axes(self, box: Box) -> Axes:
        return self._figure.add_axes(tuple(np.divide(box, (WIDTH, HEIGHT) * 2)))

    def _panel(self, box: Box, view: View) -> Axes:
        axes = self._axes(box)
        axes.set(xlim=(-view.width / 2, view.width / 2), ylim=(-view.height / 2, view.height / 2))
        axes.set_axis_off()
        return axes

    def _draw_headings(self, slow: float) -> None:
        self._figure.text(0.105, 0.952, f"{slow:.3g}× slower than life", fontsize=12)
        add_caveat(self._figure, self._limb.muscles)
        keys = [Line2D([], [], color=BONE, linewidth=5, label="simulated")]
        if any(scene.ghost is not None for scene in self._scenes):
            keys.append(Line2D([], [], color=GHOST, alpha=0.6, linewidth=5, label="reference"))
        if any(len(scene.targets) for scene in self._scenes):
            keys.append(Line2D([], [], color=GHOST[:3], marker="o", linestyle="", label="target"))
        self._figure.legend(
            handles=keys, loc="lower left", ncols=3, frameon=False, fontsize=11, columnspacing=1
        )
        key, levels = self._axes(_COLOR_KEY), np.linspace(0, 1, 200)
        colors = ListedColormap(muscle_colors(levels))
        key.imshow([levels], colors, aspect="auto", extent=(0, 1, 0, 1))
        key.set(xticks=(0, 0.2, 0.5, 1), yticks=())
        key.set_ylabel("activation", rotation=0, ha="right", va="center", fontsize=11)

    def _set_stick_figure(self, view: View, sketch: Sketch, act: np.ndarray, scene: Scene) -> None:
        ghost, targets = self._goal(scene)
        lines = [ghost, sketch.bones, *sketch.muscles.values()]
        self._whole_lines.set(
            segments=[view.flat(line) for line in lines],
            color=[GHOST, (*BONE, 1.0), *muscle_colors(act)[list(sketch.muscles)]],
            linewidth=[9, 4] + [1.5] * len(sketch.muscles),
        )
        self._targets.set_data(view.flat(targets).T)


def _camera(limb: Limb, box: Box) -> Camera | None:
    try:
        return Camera(limb.model, *box[2:])
    except NoOpenGLError as error:
        print(f"flyleg: drawing a stick figure. {error}", file=sys.stderr)
        return None


def scale_bar(axes: Axes, view: View, height: float) -> list[Artist]:
    """The longest round length that fits in a third of the view. Its middle is at `height` 0."""
    power = 10.0 ** math.floor(math.log10(view.width / 3))
    length = max(x * power for x in (1, 2, 5) if x * power <= view.width / 3)
    left, level = -0.45 * view.width, height * view.height
    (bar,) = axes.plot([left, left + length], [level] * 2, "0.1", lw=3, solid_capstyle="butt")
    above = level + 0.012 * view.height
    return [bar, axes.text(left + length / 2, above, f"{length:g} mm", ha="center", fontsize=11)]
