"""The options that the `flyleg biomech` tools share, and what they write to `--out`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flyleg_envs.cli.command import Collect, Parser, pair
from flyleg_envs.files import keeping_earlier, together, write_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOTION = "a clip's name, or a .csv, .mot or .sto file of joint angles"


def add_model(parser: Parser) -> None:
    parser.add_argument("model", help="a shipped model's name, an .osim, or an anatomy table")


def add_window(parser: Parser) -> None:
    parser.add_argument("--start", type=float, metavar="S", help="the first time to use")
    parser.add_argument("--end", type=float, metavar="S", help="the last time to use")


def add_measured_options(parser: Parser, name: str) -> None:
    add = parser.add_argument
    add(name, metavar="ACTIVITY", help="EMG or calcium: a table of time and a column a muscle")
    add("--delay", type=float, metavar="S", help="by which that signal lags activation")


def add_marker_options(parser: Parser) -> None:
    add = parser.add_argument
    add("markers", help="a .trc or CSV file, in the model's ground frame")
    add("--units", choices=("m", "cm", "mm", "um"), help="overrides the file's")
    says = "the file's name for one of the model's markers; may be repeated"
    add("--map", dest="names", action=Collect, type=pair, nargs=1, metavar="MARKER=NAME", help=says)


def save_study(
    folder: Path | None,
    name: str,
    figures: Mapping[str, Any],
    draw: Callable[[], "Figure"],
    synergies: Mapping[str, Any] | None = None,
) -> list[Path]:
    """Write the figures as JSON and draw them, with any synergies' tables, if there is a folder."""
    from flyleg_envs.plots.saving import save_figure

    if not folder:
        return []
    tables = ("*_weights.csv", "*_courses.csv") if synergies else ()
    with keeping_earlier(folder, name, *tables), together():
        return [
            write_json(folder / f"{name}.json", figures),
            save_figure(draw(), folder / f"{name}.png"),
            *(file for source, x in (synergies or {}).items() for file in x.save(folder, source)),
        ]
