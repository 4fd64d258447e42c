"""The `flyleg biomech` tools that make muscles: `calibrate` and `path`."""

from argparse import ArgumentTypeError, Namespace

from flyleg_envs.cli.command import Collect, Commands, add_command, add_output, given, pair, setting
from flyleg_envs.cli.output import Report, outline
from flyleg_envs.files import write_text

_TABLE = "an anatomy table's name or file"


def register(tools: Commands) -> None:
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


def _angle(text: str) -> tuple[str, float]:
    joint, angle = pair(text)
    try:
        return joint, float(angle)
    except ValueError:
        raise ArgumentTypeError(f"{angle!r} is not a number. Give JOINT=RAD.") from None


def _calibrate(options: Namespace) -> Report:
    from flyleg_envs.biomech import calibrate
    from flyleg_envs.plots.calibration import calibration_figure
    from flyleg_envs.plots.saving import save_figure

    done = calibrate(**given(options, calibrate))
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
    from flyleg_envs.biomech import muscle_path

    out, files = options.out, []
    if out and (out.suffix != ".toml" or out.exists() or out.with_suffix(".png").exists()):
        raise ValueError(
            f"--out is {out}. Give a .toml name that neither a table nor a figure has yet, and "
            "append that file to your table."
        )
    path = muscle_path(**given(options, muscle_path))
    entry = path.to_toml()
    if out:
        from flyleg_envs.plots.calibration import path_figure
        from flyleg_envs.plots.saving import save_figure

        files = [write_text(out, entry), save_figure(path_figure(path), out.with_suffix(".png"))]
    return Report({**path.report, "entry": entry}, f"{entry}\n{outline(path.report)}", files)
