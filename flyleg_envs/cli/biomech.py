"""`flyleg biomech`, and its tools that make a whole model."""

from argparse import Namespace
from pathlib import Path

from flyleg_envs.cli import biomech_activity, biomech_motion, biomech_muscles
from flyleg_envs.cli.biomech_shared import (
    add_marker_options,
    add_model,
    add_window,
    marker_options,
    report,
)
from flyleg_envs.cli.command import Commands, add_command


def register(commands: Commands) -> None:
    summary = "Build, calibrate, analyse and convert OpenSim models."
    group = commands.add_parser("biomech", help=summary, description=summary)
    tools = group.add_subparsers(title="tools", metavar="TOOL", required=True)

    parser = add_command(tools, "build", "Write an anatomy table as an OpenSim model.", _build)
    parser.add_argument("table", nargs="?", default="published", help="a name or a .toml file")
    parser.add_argument("--out", required=True, type=Path, metavar="MODEL.osim")
    parser.add_argument(
        "--no-passive", action="store_true", help="leave out armature, damping and stiffness"
    )

    parser = add_command(tools, "convert", "Convert an OpenSim model to MJCF.", _convert)
    add_model(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="MODEL.xml")
    parser.add_argument("--table", type=Path, metavar="TABLE.toml", help="also write the anatomy")
    parser.add_argument(
        "--like", metavar="TABLE", help="the table for shapes and whatever else the model lacks"
    )
    for name, unit in (
        ("armature", "g mm²"),
        ("damping", "µN mm s/rad"),
        ("stiffness", "µN mm/rad"),
    ):
        parser.add_argument(f"--{name}", type=float, help=f"of every joint, in {unit}")
    parser.add_argument("--speed", type=float, help="the RMS joint speed to fit at, in rad/s")
    parser.add_argument("--seed", type=int, default=0, help="of the sampled poses")

    parser = add_command(tools, "markers", "Write a motion's marker positions.", _markers)
    add_model(parser)
    parser.add_argument("motion", help=biomech_motion.MOTION)
    parser.add_argument("--out", required=True, type=Path, metavar="MARKERS.trc")

    parser = add_command(tools, "scale", "Scale a model to recorded markers.", _scale)
    add_model(parser)
    add_marker_options(parser)
    add_window(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="SCALED.osim")
    parser.add_argument("--keep-forces", action="store_true", help="leave peak forces as they are")

    for module in (biomech_motion, biomech_muscles, biomech_activity):
        module.register(tools)


def _build(arguments: Namespace) -> None:
    from flyleg_envs.biomech import build

    report(arguments, {}, [build(arguments.table, arguments.out, passive=not arguments.no_passive)])


def _convert(arguments: Namespace) -> None:
    from flyleg_envs.biomech import convert
    from flyleg_envs.model.anatomy import save_anatomy
    from flyleg_envs.plots.biomech import plot_conversion

    options = ("like", "armature", "damping", "stiffness", "speed", "seed")
    conversion = convert(arguments.model, **{key: getattr(arguments, key) for key in options})
    files = [*conversion.save(arguments.out), arguments.out.with_suffix(".report.png")]
    plot_conversion(conversion, files[-1])
    if arguments.table:
        files.append(save_anatomy(conversion.anatomy, arguments.table))
    brief = {key: value for key, value in conversion.report.items() if key != "muscles"}
    report(arguments, conversion.report if arguments.json else brief, files)


def _markers(arguments: Namespace) -> None:
    from flyleg_envs.biomech import write_markers

    report(arguments, {}, [write_markers(arguments.model, arguments.motion, arguments.out)])


def _scale(arguments: Namespace) -> None:
    from flyleg_envs.biomech import scale

    figures = scale(
        arguments.model,
        arguments.markers,
        arguments.out,
        scale_forces=not arguments.keep_forces,
        start=arguments.start,
        end=arguments.end,
        **marker_options(arguments),
    )
    report(arguments, figures, [arguments.out])
