"""The `flyleg biomech` tools that give tables over time."""

from argparse import ArgumentParser, Namespace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from flyleg_envs.cli.biomech_shared import (
    add_marker_options,
    add_measured_options,
    add_model,
    add_window,
    marker_options,
    report,
)
from flyleg_envs.cli.command import Commands, add_command
from flyleg_envs.files import writable_folder

MOTION = "a clip's name, or a .csv, .mot or .sto file of joint angles"

# What the parser holds beside the arguments of the tool's function, which have the same names.
_NOT_PASSED_ON = ("run", "json", "out", "map", "units")


def register(tools: Commands) -> None:
    parser = _add(tools, "ik", "inverse_kinematics", "Fit joint angles to recorded markers.")
    add_marker_options(parser)
    parser.add_argument(
        "--tolerance-um", type=float, help="the RMS marker error above which a frame fails"
    )

    parser = _add(tools, "id", "inverse_dynamics", "Find the joint torques that a motion needs.")
    parser.add_argument("motion", help=MOTION)

    parser = _add(tools, "so", "static_optimization", "Find activations, frame by frame.")
    _add_motion_and_reserve(parser)
    parser.add_argument("--solver", choices=("fast", "opensim"), help="default: fast")
    parser.add_argument(
        "--no-passive-force",
        dest="passive_force",
        action="store_const",
        const=False,
        help="leave out passive muscle force, as OpenSim's solver does",
    )
    add_measured_options(parser, "--measured")
    parser.add_argument(
        "--measured-weight", type=float, help="of its misfit, beside the effort (default: 10)"
    )

    parser = _add(tools, "fd", "forward_dynamics", "Simulate the motion that excitations give.")
    parser.add_argument("excitations", help="a .sto or CSV file with time and a column a muscle")
    parser.add_argument("--motion", help=f"to start on and compare with: {MOTION}")
    parser.add_argument("--reserves", metavar="FILE", help="joint torques to apply as well")
    parser.add_argument("--follow", nargs="+", metavar="JOINT", help="keep these on the motion")
    parser.add_argument(
        "--no-stops",
        dest="stops",
        action="store_false",
        help="let clamped joints leave their range",
    )
    parser.add_argument("--accuracy", type=float, help="of the integrator (default: 1e-5)")

    parser = _add(tools, "cmc", "computed_muscle_control", "Track a motion with feedback.")
    _add_motion_and_reserve(parser)
    parser.add_argument("--look-ahead", type=float, metavar="S", help="default: one frame")

    parser = _add(tools, "moco", "direct_collocation", "Find excitations by direct collocation.")
    _add_motion_and_reserve(parser)
    parser.add_argument("--mesh-interval", type=float, metavar="S", help="default: two frames")
    parser.add_argument("--max-iterations", type=int, metavar="N", help="default: 500")

    parser = _add(tools, "analyze", "analyze", "Give moment arms, fibre lengths and joint loads.")
    _add_motion_and_reserve(parser)


def _add(tools: Commands, name: str, function: str, summary: str) -> ArgumentParser:
    parser = add_command(tools, name, summary, partial(_run, function))
    add_model(parser)
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="for the tables and the figure")
    add_window(parser)
    parser.add_argument("--lock", nargs="+", metavar="JOINT", help="hold these joints still")
    return parser


def _add_motion_and_reserve(parser: ArgumentParser) -> None:
    parser.add_argument("motion", help=MOTION)
    parser.add_argument(
        "--reserve",
        type=float,
        metavar="SHARE",
        help="the reserve torque that costs as much as a fully active muscle, as a share of the "
        "strongest muscle's torque (default: 0.01)",
    )


def _run(function: str, arguments: Namespace) -> int:
    tool = getattr(import_module("flyleg_envs.biomech"), function)
    if arguments.out:
        writable_folder(arguments.out)
    options: dict[str, Any] = {
        key: value
        for key, value in vars(arguments).items()
        if key not in _NOT_PASSED_ON and value is not None
    }
    if "markers" in options:
        options |= marker_options(arguments)
    result, files = tool(**options, show_progress=True), []
    if arguments.out:
        from flyleg_envs.plots.biomech import plot_result

        files = [*result.save(arguments.out), arguments.out / f"{result.tool}.png"]
        plot_result(result, files[-1])
    report(arguments, result.summary(), files)
    return int(len(result.failed_frames) == len(result.time))
