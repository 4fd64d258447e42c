"""`flyleg biomech`, and its tools that make a model or its muscles."""

from argparse import ArgumentTypeError, Namespace

from flyleg_envs import biomech
from flyleg_envs.cli.biomech import activity, motion
from flyleg_envs.cli.command import Collect, Commands, add_command, add_output, given, pair, setting
from flyleg_envs.cli.output import Report, outline
from flyleg_envs.files import together, writable_file, write_text
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.anatomy import save_anatomy

_TABLE = "an anatomy table's name or file"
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
    add("model", help=motion.MODEL)
    add_output(parser, "--out", "MODEL.xml", required=True)
    add_output(parser, "--table", "TABLE.toml", "also write the anatomy")
    add("--like", metavar="TABLE", help="the table for shapes and whatever else the model lacks")
    add("--armature", type=_by_joint, help=f"in g mm², {_JOINTS}")
    add("--damping", type=_by_joint, help=f"in µN mm s/rad, {_JOINTS}")
    add("--stiffness", type=_by_joint, help=f"in µN mm/rad, {_JOINTS}")
    add("--speed", type=float, help="the RMS joint speed to fit at, in rad/s")
    add("--seed", type=int, help="of the sampled poses")

    summary = "Fit each joint's muscles to recorded motions, by NSGA-II."
    parser = add_command(tools, "calibrate", summary, _calibrate, "biomech:calibrate")
    add = parser.add_argument
    add("table", nargs="?", help=_TABLE)
    add_output(parser, "--out", "FOLDER", "run it again to resume", required=True)
    add("--name", help="of the new model")
    add("--clips", nargs="+", metavar="CLIP", help="an objective each")
    add("--unseen", nargs="+", metavar="CLIP", help="to report on, and not to search on")
    add("--joints", nargs="+", metavar="SEGMENT", help="default: all, such as coxa or tibia")
    add("--population", type=int)
    add("--generations", type=int)
    add("--seed", type=int)
    add("--engine", choices=("auto", "compiled", "mujoco", "opensim"))
    cores = "processes for a joint (default: one for each core, or of the job's)"
    add("--workers", type=int, help=cores)
    jobs = "a SLURM job for each joint, with submitit's parameters, such as slurm_partition=cpu"
    add("--slurm", nargs="*", type=setting, action=Collect, metavar="NAME=VALUE", help=jobs)

    summary = "Turn a muscle's mesh into an entry for the anatomy table."
    parser = add_command(tools, "path", summary, _path, "biomech:muscle_path")
    add = parser.add_argument
    add("mesh", help="a closed .stl, .ply, .obj or .off, in the frame of the first segment")
    add("--table", help=_TABLE)
    add("--name", help="of the muscle (default: the file's)")
    add("--units", choices=("m", "cm", "mm", "um"), help="of the mesh")
    add("--segments", nargs=2, metavar=("ORIGIN", "INSERTION"), help="default: the nearest")
    tendon = "where the tendon ends, if the mesh lacks it"
    add("--insertion", nargs=3, type=float, metavar=("X", "Y", "Z"), help=tendon)
    pose = "default: the table's"
    add("--pose", nargs="+", type=_angle, action=Collect, metavar="JOINT=RAD", help=pose)
    add("--tolerance", type=float, help="of the path, as a share of the length")
    add_output(parser, "--out", "ENTRY.toml", "write the entry, and a figure beside it")

    motion.register(tools)
    activity.register(tools)


def _by_joint(text: str) -> float | dict[str, float]:
    try:
        if "=" not in text:
            return float(text)
        return {joint.strip(): float(number) for joint, number in map(pair, text.split(","))}
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is neither a number nor JOINT=NUMBER,...") from None


def _angle(text: str) -> tuple[str, float]:
    joint, angle = pair(text)
    try:
        return joint, float(angle)
    except ValueError:
        raise ArgumentTypeError(f"{angle!r} is not a number. Give JOINT=RAD.") from None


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


def _calibrate(options: Namespace) -> Report:
    from flyleg_envs.plots.biomech import calibration_figure
    from flyleg_envs.plots.saving import save_figure

    done = biomech.calibrate(**given(options, biomech.calibrate))
    files = [*done.files, save_figure(calibration_figure(done), options.out / "fronts.png")]
    notes = [] if done.report["confirmed"] else ["OpenSim does not confirm that this is better."]
    if broken := [x for joint in done.report["joints"].values() for x in joint["broken_actions"]]:
        notes.append(
            f"No candidate has {', '.join(broken)} acting as declared. Search for longer, or move "
            "the path in the table."
        )
    text = done.files[-1].read_text(encoding="utf-8")
    return Report({**done.report, "notes": notes}, text, files, failed=bool(notes))


def _path(options: Namespace) -> Report:
    out, files = options.out, []
    if out and (out.suffix != ".toml" or out.exists() or out.with_suffix(".png").exists()):
        raise ValueError(
            f"--out is {out}. Give a .toml name that neither a table nor a figure has yet, and "
            "append that file to your table."
        )
    path = biomech.muscle_path(**given(options, biomech.muscle_path))
    entry = path.to_toml()
    if out:
        from flyleg_envs.plots.biomech import path_figure
        from flyleg_envs.plots.saving import save_figure

        files = [write_text(out, entry), save_figure(path_figure(path), out.with_suffix(".png"))]
    return Report({**path.report, "entry": entry}, f"{entry}\n{outline(path.report)}", files)
