"""The `flyleg biomech` tools that take a model and a recording of its markers or its motion."""

from argparse import Namespace
from functools import partial

from flyleg_envs import biomech
from flyleg_envs.cli.command import Collect, Commands, Parser, add_command, add_output, given, pair
from flyleg_envs.cli.output import Report

MODEL = "a shipped model's name, an .osim, or an anatomy table"
MOTION = "a clip's name, or a .csv, .mot or .sto file of joint angles"


def register(tools: Commands) -> None:
    parser = add_command(tools, "markers", "Write a motion's marker positions.", _markers)
    parser.add_argument("model", help=MODEL)
    parser.add_argument("motion", help=MOTION)
    add_output(parser, "--out", "MARKERS.trc", required=True)

    parser = add_command(tools, "scale", "Scale a model to recorded markers.", _scale)
    parser.add_argument("model", help=MODEL)
    _add_markers(parser)
    _add_window(parser)
    add_output(parser, "--out", "SCALED.osim", required=True)
    forces = "leave peak forces as they are"
    parser.add_argument("--keep-forces", dest="scale_forces", action="store_false", help=forces)

    parser = _add(tools, "ik", "inverse_kinematics", "Fit joint angles to recorded markers.")
    _add_markers(parser)
    failing = "the RMS marker error above which a frame fails"
    parser.add_argument("--tolerance-um", type=float, help=failing)

    parser = _add(tools, "id", "inverse_dynamics", "Find the joint torques that a motion needs.")
    parser.add_argument("motion", help=MOTION)

    parser = _add(tools, "so", "static_optimization", "Find activations, frame by frame.")
    _add_motion_and_reserve(parser)
    parser.add_argument("--solver", choices=("fast", "opensim"))
    parser.add_argument(
        "--no-passive-force",
        dest="passive_force",
        action="store_const",
        const=False,
        help="leave out passive muscle force, as OpenSim's solver does",
    )
    add_measured_options(parser, "--measured")
    parser.add_argument("--measured-weight", type=float, help="of its misfit, beside the effort")

    parser = _add(tools, "fd", "forward_dynamics", "Simulate the motion that excitations give.")
    parser.add_argument("excitations", help="a .sto or CSV file with time and a column a muscle")
    parser.add_argument("--motion", help=f"to start on and compare with: {MOTION}")
    parser.add_argument("--reserves", metavar="FILE", help="joint torques to apply as well")
    parser.add_argument("--follow", nargs="+", metavar="JOINT", help="keep these on the motion")
    free = "let clamped joints leave their range"
    parser.add_argument("--no-stops", dest="stops", action="store_false", help=free)
    parser.add_argument("--accuracy", type=float, help="of the integrator")

    parser = _add(tools, "cmc", "computed_muscle_control", "Track a motion with feedback.")
    _add_motion_and_reserve(parser)
    parser.add_argument("--look-ahead", type=float, metavar="S", help="default: one frame")

    parser = _add(tools, "moco", "direct_collocation", "Find excitations by direct collocation.")
    _add_motion_and_reserve(parser)
    parser.add_argument("--mesh-interval", type=float, metavar="S", help="default: two frames")
    parser.add_argument("--max-iterations", type=int, metavar="N")

    parser = _add(tools, "analyze", "analyze", "Give moment arms, fibre lengths and joint loads.")
    _add_motion_and_reserve(parser)


def _add(tools: Commands, name: str, function: str, summary: str) -> Parser:
    parser = add_command(tools, name, summary, partial(_run, function), f"biomech:{function}")
    parser.add_argument("model", help=MODEL)
    add_output(parser, "--out", "FOLDER", "for the tables and the figure")
    _add_window(parser)
    parser.add_argument("--lock", nargs="+", metavar="JOINT", help="hold these joints still")
    return parser


def _add_motion_and_reserve(parser: Parser) -> None:
    parser.add_argument("motion", help=MOTION)
    cost = "the reserve torque that costs as much as a fully active muscle"
    share = "as a share of the strongest muscle's torque"
    parser.add_argument("--reserve", type=float, metavar="SHARE", help=f"{cost}, {share}")


def _add_window(parser: Parser) -> None:
    parser.add_argument("--start", type=float, metavar="S", help="the first time to use")
    parser.add_argument("--end", type=float, metavar="S", help="the last time to use")


def add_measured_options(parser: Parser, name: str) -> None:
    add = parser.add_argument
    add(name, metavar="ACTIVITY", help="EMG or calcium: a table of time and a column a muscle")
    add("--delay", type=float, metavar="S", help="the lag of that signal behind activation")


def _add_markers(parser: Parser) -> None:
    add = parser.add_argument
    add("markers", help="a .trc or CSV file, in the model's ground frame")
    add("--units", choices=("m", "cm", "mm", "um"), help="overrides the file's")
    says = "the file's name for one of the model's markers; may be repeated"
    add("--map", dest="names", action=Collect, type=pair, nargs=1, metavar="MARKER=NAME", help=says)


def _markers(options: Namespace) -> Report:
    return Report(files=[biomech.write_markers(**given(options, biomech.write_markers))])


def _scale(options: Namespace) -> Report:
    return Report(biomech.scale(**given(options, biomech.scale)), files=[options.out])


def _run(function: str, options: Namespace) -> Report:
    tool = getattr(biomech, function)
    result, files = tool(**given(options, tool)), []
    if options.out:
        from flyleg_envs.plots.biomech import plot_result

        files = result.save(options.out, plot_result)
    failed = len(result.failed_frames) == len(result.time)
    return Report(result.summary(), files=files, failed=failed)
