"""What every video's pictures have: a view of the whole model, a clock, and the keys."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection

from flyleg_envs.envs.opengl import NoOpenGLError
from flyleg_envs.envs.rendering import GHOST, Camera, View, muscle_colors
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.plots import page
from flyleg_envs.plots.video.sketch import BONE, Sketch, activation_bar
from flyleg_envs.task.base import Scene

WIDTH, HEIGHT = 1280, 720
Box = tuple[int, int, int, int]  # left, bottom, width and height, in pixels from the lower left
_COLOR_KEY = (590, 32, 190, 14)


@dataclass(eq=False)
class Pictures(ABC):
    """Draws any step of one episode. What stays is drawn once, and each step on top of it."""

    limb: Limb
    qpos: np.ndarray
    act: np.ndarray
    scenes: Sequence[Scene]
    slow: float  # how many times slower than life it will be shown
    start: float = 0.0  # the time of the first step
    contact_force: Any = None  # (steps, contacts, 3), which only a walk needs
    _box: ClassVar[Box]  # of the whole view

    @page.styled
    def __post_init__(self) -> None:
        self._time_ms = 1000 * (self.start + CONTROL_DT * np.arange(len(self.qpos)))
        self._figure = page.new(page.WIDTH * HEIGHT / WIDTH, muscles=self.limb.muscles)
        self._figure.set(dpi=WIDTH / page.WIDTH, layout_engine=None)
        self._canvas = FigureCanvasAgg(self._figure)
        self._camera = _camera(self.limb, self._box)
        self._timeline = self._add_panels()
        self._whole = self._panel(self._box, self._view(0))
        self._bar = page.scale_bar(self._whole, self._view(0).width)
        self._bar.set_animated(True)  # or the camera's picture would cover it
        self._figure.text(0.13, 0.95, f"{self.slow:.3g}× slower than life")
        keys = {"simulated": self._whole.plot([], [], color=BONE, lw=4)[0]}
        if any(scene.ghost is not None for scene in self.scenes):
            (keys["reference"],) = self._whole.plot([], [], color=GHOST, alpha=0.6, lw=4)
        if any(len(scene.targets) for scene in self.scenes):
            (keys["target"],) = self._whole.plot([], [], "o", color=GHOST[:3])
        layout: Any = {"loc": "lower left", "ncols": 3, "handlelength": 1, "columnspacing": 1}
        self._figure.legend(keys.values(), keys, **layout)
        activation_bar(self._axes(_COLOR_KEY))
        self._canvas.draw()
        self._background = self._canvas.copy_from_bbox(self._figure.bbox)

    def draw(self, step: int) -> np.ndarray:
        """(HEIGHT, WIDTH, 3), as bytes"""
        qpos, act, scene = self.qpos[step], self.act[step], self.scenes[step]
        sketch, now = Sketch.of(self.limb, qpos), self._time_ms[step]
        self._canvas.restore_region(self._background)
        pixels, parts = np.asarray(self._canvas.buffer_rgba()), [*self._moving(step, sketch)]
        if self._camera:
            left, bottom, width, height = self._box
            drawn = self._camera.draw(qpos, act, scene, self._view(step), self._prints_at(step))
            pixels[HEIGHT - bottom - height : HEIGHT - bottom, left : left + width, :3] = drawn
        else:
            parts += self._stick_figure(step, sketch)
        parts.append(self._timeline.axvline(now, color="0.1", linewidth=1))
        parts.append(self._figure.text(0.12, 0.95, f"{now:.0f} ms", size=15, ha="right"))
        for artist in parts:
            self._figure.draw_artist(artist)
            artist.remove()
        self._figure.draw_artist(self._bar)
        return pixels[..., :3].copy()

    def close(self) -> None:
        if self._camera:
            self._camera.close()

    @abstractmethod
    def _add_panels(self) -> Axes:
        """Draw what stays beside the whole view, and return the panel whose axis is time."""

    @abstractmethod
    def _moving(self, step: int, sketch: Sketch) -> Iterator[Artist]:
        """Add to those panels what belongs to one step."""

    @abstractmethod
    def _view(self, step: int) -> View:
        """The whole view, which keeps its size."""

    def _prints_at(self, step: int) -> np.ndarray:
        return np.empty((0, 7))

    def _goal(self, step: int) -> tuple[np.ndarray, np.ndarray]:
        """The ghost's bones and the targets, in the world's frame."""
        frame, scene = self.limb.landmarks, self.scenes[step]
        ghost = np.empty((0, 3)) if scene.ghost is None else Sketch.of(self.limb, scene.ghost).bones
        return ghost, frame.origin + np.reshape(scene.targets, (-1, 3)) @ frame.axes.T

    def _axes(self, box: Box) -> Axes:
        return self._figure.add_axes(tuple(np.divide(box, (WIDTH, HEIGHT) * 2)))

    def _panel(self, box: Box, view: View) -> Axes:
        axes = self._axes(box)
        axes.set(xlim=(-view.width / 2, view.width / 2), ylim=(-view.height / 2, view.height / 2))
        axes.set_axis_off()
        return axes

    def _stick_figure(self, step: int, sketch: Sketch) -> Iterator[Artist]:
        view, (ghost, targets) = self._view(step), self._goal(step)
        lines = [view.flat(line) for line in (ghost, sketch.bones, *sketch.muscles.values())]
        colors = [GHOST, (*BONE, 1.0), *muscle_colors(self.act[step])[list(sketch.muscles)]]
        widths = [7, 3] + [1.2] * len(sketch.muscles)
        figure = LineCollection(lines, colors=colors, linewidths=widths, capstyle="round")
        yield self._whole.add_collection(figure, autolim=False)
        yield from self._whole.plot(*view.flat(targets).T, "o", color=GHOST[:3])


def _camera(limb: Limb, box: Box) -> Camera | None:
    try:
        return Camera(limb.model, *box[2:])
    except NoOpenGLError as error:
        print(f"flyleg: drawing a stick figure. {error}", file=sys.stderr)
        return None
