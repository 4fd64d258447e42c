"""What the figures share: a page's width, text that can be read at it, colours and keys."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import LogLocator, NullFormatter
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

from flyleg_envs.motion.steps import runs

WIDTH = 10.0  # inches. On a page of 800 pixels, a font of 9 points is then 10 pixels high.
LINE = 0.18  # inches, for a row of a legend or a name beside an axis
BLUE, ORANGE, GREEN, PALE = "#0072b2", "#d55e00", "#009e73", "#e6e6e6"
_MORE = "gray gold indigo lime maroon magenta olive cyan red navy tan darkgreen pink"
COLORS = (BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", "black", *_MORE.split())
_LETTERS = 14  # about as many as fit in an inch of a legend

# It decorates each function that makes a figure. A `$` in a user's name is then only text.
styled = rc_context(
    {
        "text.parse_math": False,
        "axes.formatter.use_mathtext": False,  # or a matplotlibrc could put raw TeX on the ticks
        "axes.titlesize": 10,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.fontsize": 9,
        "legend.frameon": False,
        "legend.labelspacing": 0.3,
    }
)


def new(height: float, title: str = "", muscles: Iterable[str] = ()) -> Figure:
    """An empty figure, `height` inches high. It says so if any of the `muscles` are assumed."""
    figure = Figure((WIDTH, height), layout="constrained")
    if title:
        figure.suptitle(wrapped(title, 100))
    if any(name.startswith(("lm_", "lh_", "rm_", "rh_")) for name in muscles):
        note = "The middle and hind legs' muscles are assumed."
        figure.supxlabel(note, x=0.99, ha="right", size=10, style="italic")
    return figure


def wrapped(text: str, letters: int) -> str:
    return textwrap.fill(text, letters, break_on_hyphens=False)


def stacked(figure: Figure, *heights: float) -> Sequence[SubFigure]:
    """Parts from the top down. Each can have a heading and a legend of its own."""
    return list(figure.subfigures(len(heights), squeeze=False, height_ratios=heights).flat)


def panels(
    figure: Figure | SubFigure,
    titles: Sequence[str],
    columns: int,
    xlabel: str = "",
    ylabel: str = "",
    order: Literal["C", "F"] = "C",
    **shared: Any,
) -> list[Axes]:
    """A panel for each title, along the rows or in the `order` F down the columns."""
    shape = math.ceil(len(titles) / columns), min(columns, len(titles))
    grid = figure.subplots(*shape, squeeze=False, **shared)
    used, spare = np.split(grid.ravel(order), [len(titles)])
    for axes in spare:
        axes.remove()
    for axes, title in zip(used, titles, strict=True):
        axes.set_title(wrapped(title, 120 // shape[1]), y=1)
    for axes in grid[:, 0]:
        axes.set_ylabel(ylabel)
    for column in grid.T:
        lowest = [axes for axes in column if axes not in spare][-1]
        lowest.set_xlabel(xlabel)
        lowest.tick_params(labelbottom=True)
    return list(used)


def add_legend(
    figure: Figure | SubFigure, keys: Mapping[str, Any] | None = None, **style: Any
) -> None:
    """Below the panels, in as many columns as fit. By default it has each of their labels once."""
    if keys is None:
        labelled = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in figure.axes)
        keys = {label: handle for pairs in labelled for handle, label in pairs}
    letters = _LETTERS * figure.bbox.width / figure.dpi
    columns = max(int(letters / (max(map(len, keys), default=0) + 7)), 1)
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=columns, **style)


def colors(count: int) -> list[Any]:
    """All different. The first seven also differ to colour-blind readers."""
    spread = colormaps["turbo"](np.linspace(0.05, 0.95, count))
    return list(COLORS[:count] if count <= len(COLORS) else spread)


def name_rows(axes: Axes, names: Sequence[str], every: int = 1) -> None:
    """Row k is at the height k, counted from the top."""
    axes.set_yticks(range(0, len(names), every), names[::every], size=9)
    axes.set_ylim(len(names) - 0.5, -0.5)


def shade(
    axes: Axes, x: np.ndarray, on: np.ndarray, low: float = 0, high: float = 1, **style: Any
) -> None:
    """Fill the times that are `on`, between two shares of the panel's height."""
    edges = np.r_[x[0], (x[1:] + x[:-1]) / 2, x[-1]]
    spans = [(start, end - start) for start, end in edges[runs(on)]]
    across = axes.get_xaxis_transform()
    style.setdefault("lw", 0.5)  # so that one frame among thousands still shows
    axes.broken_barh(spans, (low, high - low), transform=across, zorder=0.5, **style)


def plain_log(axis: Axis, *multiples: float) -> None:
    """Mark a log axis with ordinary numbers, at these multiples of each power of ten."""
    axis.set(major_locator=LogLocator(subs=multiples), minor_formatter=NullFormatter())
    axis.set_major_formatter("{x:g}")


def scale_bar(axes: Axes, width: float, place: str = "lower left") -> Any:
    """The longest round length that fits in a third of a view, which is `width` mm wide."""
    power = 10.0 ** math.floor(math.log10(width / 3))
    length = max(x * power for x in (1, 2, 5) if x * power <= width / 3)
    look = {"frameon": False, "borderpad": 0.5, "label_top": True, "size_vertical": width / 200}
    return axes.add_artist(AnchoredSizeBar(axes.transData, length, f"{length:g} mm", place, **look))
