"""`flyleg biomech`, and its tools that make a whole model."""

from argparse import ArgumentTypeError, Namespace

from flyleg_envs import biomech
from flyleg_envs.cli.biomech import activity, motion, muscles, synergies
from flyleg_envs.cli.biomech.options import MOTION, add_marker_options, add_model, add_window
from flyleg_envs.cli.command import Commands, add_command, add_output, given, pair
from flyleg_envs.cli.output import Report, outline
from flyleg_envs.files import together, writable_file
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.anatomy import save_anatomy

_JOINTS = "of every joint, or of some as JOINT=NUMBER,JOINT=NUMBER"


def register(commands: Commands) -> None:
    summary = "Build, calibrate, analyse and convert OpenSim models."
    usage = "%(prog)s [-h] TOOL ...\n(`flyleg fit` has replaced the tool `physiological`.)"
    group = commands.add_parser("biomech", help=summary, description=summary, usage=usage)
    tools = group.add_subparsers(title="tools", metavar="TOOL", required=True, prog=group.prog)

    parser = add_command(tools, "build", "Write an anatomy table as an OpenSim model.", _build)
    parser.add_argument("table", nargs="?", default=DEFAULT_MODEL, help="a name or a .toml file")
    add_output(parser, "--out", "MODEL.osim", required=True)
    passive = "leave out armature, damping and stiffness"
    parser.add_argument("--no-passive", dest="passive", action="store_false", help=passive)

    summary = "Convert an OpenSim model to MJCF."
    parser = add_command(tools, "convert", summary, _convert, "biomech:convert")
    add = parser.add_argument
    add_model(parser)
    add_output(parser, "--out", "MODEL.xml", required=True)
    add_output(parser, "--table", "TABLE.toml", "also write the anatomy")
    add("--like", metavar="TABLE", help="the table for shapes and whatever else the model lacks")
    add("--armature", type=_by_joint, help=f"in g mm², {_JOINTS}")
    add("--damping", type=_by_joint, help=f"in µN mm s/rad, {_JOINTS}")
    add("--stiffness", type=_by_joint, help=f"in µN mm/rad, {_JOINTS}")
    add("--speed", type=float, help="the RMS joint speed to fit at, in rad/s")
    add("--seed", type=int, help="of the sampled poses")

    parser = add_command(tools, "markers", "Write a motion's marker positions.", _markers)
    add_model(parser)
    parser.add_argument("motion", help=MOTION)
    add_output(parser, "--out", "MARKERS.trc", required=True)

    parser = add_command(tools, "scale", "Scale a model to recorded markers.", _scale)
    add_model(parser)
    add_marker_options(parser)
    add_window(parser)
    add_output(parser, "--out", "SCALED.osim", required=True)
    forces = "leave peak forces as they are"
    parser.add_argument("--keep-forces", dest="scale_forces", action="store_false", help=forces)

    for module in (motion, muscles, synergies, activity):
        module.register(tools)


def _by_joint(text: str) -> float | dict[str, float]:
    try:
        if "=" not in text:
            return float(text)
        return {joint.strip(): float(number) for joint, number in map(pair, text.split(","))}
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is neither a number nor JOINT=NUMBER,...") from None


def _build(options: Namespace) -> Report:
    return Report(files=[biomech.build(**given(options, biomech.build))])


def _convert(options: Namespace) -> Report:
    from flyleg_envs.plots.biomech import plot_conversion

    writable_file(options.out.with_suffix(".report.json"))
    figure = writable_file(options.out.with_suffix(".report.png"))
    conversion = biomech.convert(**given(options, biomech.convert))
    with together():
        files = [*conversion.save(options.out), figure]
        plot_conversion(conversion, figure)
        if options.table:
            files.append(save_anatomy(conversion.anatomy, options.table))
    return Report(conversion.report, outline(conversion.report, "muscles"), files)


def _markers(options: Namespace) -> Report:
    return Report(files=[biomech.write_markers(**given(options, biomech.write_markers))])


def _scale(options: Namespace) -> Report:
    return Report(biomech.scale(**given(options, biomech.scale)), files=[options.out])
