"""A method's normalised scores on the benchmark, and their means."""

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from flyleg_envs.files import PathLike, atomic
from flyleg_envs.scoring.aggregate import Aggregate

_SEEDS, _MEAN = "#0072b2", "#d55e00"


def save_benchmark_figure(aggregate: Aggregate, path: PathLike, title: str) -> None:
    """A row for each task with a dot for each training seed, and one for each suite."""
    parts = aggregate.parts
    figure = Figure(figsize=(5.5, 1.4 + 0.3 * len(parts)), layout="constrained")
    axes = figure.subplots()
    for row, (name, part) in enumerate(parts.items()):
        axes.plot(part.interval, [row, row], color=_MEAN, lw=9, alpha=0.4, solid_capstyle="butt")
        axes.plot(part.score, row, "|", color=_MEAN, ms=14, mew=1.5)
        if name in aggregate.tasks:
            seeds = aggregate.tasks[name].normalised
            heights = row + np.linspace(-0.3, 0.3, len(seeds) + 2)[1:-1]
            axes.plot(seeds, heights, "o", ms=2.5, color=_SEEDS)
    for anchor in 0, 1:
        axes.axvline(anchor, color="#777777", linestyle=":", lw=1, zorder=0)
    axes.set_yticks(range(len(parts)), list(parts))
    axes.set_ylim(len(parts) - 0.4, -0.6)
    axes.set_xlabel("Normalised score (0: no excitation, 1: reference)")
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(title, parse_math=False)
    key = f"Dots: training seeds. Bars: means, with 95% intervals over {aggregate.covers}."
    figure.supxlabel(key, fontsize=7, wrap=True)
    # Journals ask for fonts that are embedded whole, and for 300 dots an inch.
    with rc_context({"pdf.fonttype": 42}), atomic(path) as temporary:
        figure.savefig(temporary, dpi=300)
