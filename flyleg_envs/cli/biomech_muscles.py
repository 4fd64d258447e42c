"""The `flyleg biomech` tools that make muscles: `calibrate` and `path`."""

from argparse import Namespace
from pathlib import Path

from flyleg_envs.cli.biomech_shared import report
from flyleg_envs.cli.command import Commands, add_command, given, pair, print_json, setting
from flyleg_envs.files import write_text

_TABLE = "an anatomy table's name or file (default: published)"


def register(tools: Commands) -> None:
    summary = "Fit each joint's muscles to recorded motions, by NSGA-II."
    add = add_command(tools, "calibrate", summary, _calibrate).add_argument
    add("table", nargs="?", default="published", help=_TABLE)
    add("--out", required=True, type=Path, metavar="FOLDER", help="run it again to resume")
    add("--name", help="of the new model (default: calibrated)")
    add("--clips", nargs="+", metavar="CLIP", help="an objective each (default: walk groom)")
    add("--unseen", nargs="+", metavar="CLIP", help="to report on, and not to search on")
    add("--joints", nargs="+", metavar="SEGMENT", help="default: all, such as coxa or tibia")
    add("--population", type=int, help="default: 200")
    add("--generations", type=int, help="default: 40")
    add("--seed", type=int, help="default: 0")
    add("--engine", choices=("auto", "compiled", "mujoco", "opensim"), help="default: auto")
    add("--workers", type=int, help="processes for a joint (default: one for each core)")
    jobs = "a SLURM job for each joint, with submitit's parameters, such as slurm_partition=cpu"
    add("--slurm", nargs="*", type=setting, metavar="NAME=VALUE", help=jobs)

    summary = "Turn a muscle's mesh into an entry for the anatomy table."
    add = add_command(tools, "path", summary, _path).add_argument
    add("mesh", help="a closed .stl, .ply, .obj or .off, in the frame of the first segment")
    add("--table", default="published", help=_TABLE)
    add("--name", help="of the muscle (default: the file's)")
    add("--units", choices=("m", "cm", "mm", "um"), help="of the mesh (default: mm)")
    add("--segments", nargs=2, metavar=("ORIGIN", "INSERTION"), help="default: the nearest")
    tendon = "where the tendon ends, if the mesh lacks it"
    add("--insertion", nargs=3, type=float, metavar=("X", "Y", "Z"), help=tendon)
    add("--pose", nargs="+", type=pair, metavar="JOINT=RAD", help="default: the table's")
    add("--tolerance", type=float, help="of the path, as a share of the length (default: 0.01)")
    add("--out", type=Path, metavar="ENTRY.toml", help="write the entry, and a figure beside it")


def _calibrate(arguments: Namespace) -> int:
    from flyleg_envs.biomech import calibrate
    from flyleg_envs.plots.calibration import calibration_figure
    from flyleg_envs.plots.saving import save_figure

    names = "out name clips unseen joints population generations seed engine workers"
    slurm = None if arguments.slurm is None else dict(arguments.slurm)
    done = calibrate(
        arguments.table, slurm=slurm, show_progress=True, **given(arguments, *names.split())
    )
    figure = save_figure(calibration_figure(done), done.files[0].with_name("fronts.png"))
    notes = [] if done.report["confirmed"] else ["OpenSim does not confirm that this is better."]
    if not arguments.json:
        print(done.files[-1].read_text(encoding="utf-8"))
    report(
        arguments, (done.report if arguments.json else {}) | {"notes": notes}, [*done.files, figure]
    )
    return len(notes)


def _path(arguments: Namespace) -> None:
    from flyleg_envs.biomech import muscle_path

    out, files = arguments.out, []
    if out and (out.suffix != ".toml" or out.exists() or out.with_suffix(".png").exists()):
        raise ValueError(
            f"--out is {out}. Give a .toml name that neither a table nor a figure has yet, and "
            "append that file to your table."
        )
    try:
        pose = {joint: float(angle) for joint, angle in arguments.pose or ()}
    except ValueError:
        raise ValueError("An angle of --pose is not a number. Give each as JOINT=RAD.") from None
    options = given(arguments, "name", "units", "segments", "insertion", "tolerance")
    path = muscle_path(arguments.mesh, arguments.table, pose=pose, **options)
    if out:
        from flyleg_envs.plots.calibration import path_figure
        from flyleg_envs.plots.saving import save_figure

        files = [
            write_text(out, path.to_toml()),
            save_figure(path_figure(path), out.with_suffix(".png")),
        ]
    if arguments.json:
        print_json(path.report | {"entry": path.to_toml(), "files": files})
    else:
        print(path.to_toml())
        report(arguments, path.report, files)
