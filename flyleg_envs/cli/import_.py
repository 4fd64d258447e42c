"""`flyleg import`: from a lab's recording to a clip."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from flyleg_envs.cli.command import Collect, Commands, add_command, add_output, given, pair
from flyleg_envs.cli.output import Report, table
from flyleg_envs.files import atomic, check_figure_name, writable_file
from flyleg_envs.files.provenance import is_foreign
from flyleg_envs.model import DEFAULT_MODEL

IMPORTER = "motion.importer:import_recording"


def register(commands: Commands) -> None:
    summary = "Turn a recording of 3-D keypoints or joint angles into a clip."
    parser = add_command(commands, "import", summary, _run, IMPORTER)
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="keypoints from Anipose, DeepLabCut, sleap-anipose, DeepFly3D, df3dPostProcessing, "
        "SeqIKPy, Spotlight or JARVIS, or in NWB, .trc or CSV; or joint angles from SeqIKPy or "
        "NeuroMechFly, or in .mot, .sto or CSV",
    )
    add_output(parser, "--out", "CLIP.csv", "the clip, or the bouts' prefix", required=True)
    add_output(parser, "--figure", "FILE", "also draw it: PNG, PDF or SVG")
    parser.add_argument("--model", help=f"the model whose angles to fit (default: {DEFAULT_MODEL})")
    add_recording_options(parser)


def add_recording_options(parser: argparse.ArgumentParser, *more_legs: str) -> None:
    """The options of any command that reads a recording."""
    group = parser.add_argument_group("the recording")
    add = group.add_argument
    add("--fps", type=float, metavar="N", help="the frame rate, which overrides the file's")
    add("--leg", choices=("left", "right", *more_legs), help="the foreleg to take")
    add("--frames", type=_span, metavar="START:END", help="rows to take, from 0, END left out")
    add(
        "--map",
        type=pair,
        nargs="+",
        action=Collect,
        dest="names",
        metavar="OURS=THEIRS",
        help="the file's name for a keypoint or joint, as in femur_tibia=knee",
    )
    add(
        "--axes",
        metavar="X,Y,Z",
        help="where the file's axes point, as in forward,left,up; or left-handed",
    )
    unit = group.add_mutually_exclusive_group().add_argument
    unit("--degrees", action="store_const", const=True, help="the angles are in degrees")
    unit("--radians", action="store_const", const=False, dest="degrees", help="they are in radians")
    add(
        "--lowpass",
        type=float,
        metavar="HZ",
        help="the filter's cutoff; 0 for none (default: by the noise)",
    )
    add("--max-gap", type=float, metavar="S", help="fill gaps up to this long, even by a guess")
    add("--min-score", type=float, metavar="P", help="drop keypoints with a lower confidence")
    add("--first-side", choices=("left", "right"), help="the side of DeepFly3D's first 19 points")
    add(
        "--order",
        choices=("yaw,pitch,roll", "roll,yaw,pitch"),
        help="the order of the coxa's rotations in SeqIKPy's or NeuroMechFly's angles",
    )


def _run(options: argparse.Namespace) -> Report:
    from flyleg_envs.motion.clip_file import write_clip
    from flyleg_envs.motion.importer import import_bouts, import_recording

    if options.out.suffix.lower() != ".csv":
        raise ValueError(f"--out is {options.out}, and a clip is a CSV file. End its name in .csv.")
    check_figure_name(options.figure)
    bouts = import_bouts(options.file, **given(options, import_recording))
    # A bout's files are named after its frames, so none is mistaken for an earlier run's.
    spans = [bout.report["frames"] for bout in bouts]
    tags = [f"-{start}-{end}" for start, end in spans] if len(bouts) > 1 else [""]
    clips = [options.out.with_stem(options.out.stem + tag) for tag in tags]
    figures = [options.figure and options.figure.with_stem(options.figure.stem + x) for x in tags]
    for path in filter(None, clips + figures):
        if is_foreign(writable_file(path)) and path.stat().st_size:
            raise ValueError(
                f"{path} exists and is no clip or figure as `flyleg import` left it, so it may be "
                "your own work. Give another name, or delete that file first."
            )
    reports: list[dict[str, Any]] = []
    for bout, clip, figure in zip(bouts, clips, figures, strict=True):
        reports.append(bout.report | {"clip": write_clip(bout.clip, clip)})
        if figure:
            from flyleg_envs.plots.recording import plot_import

            with atomic(figure) as temporary:
                plot_import(bout).savefig(temporary, dpi=150)
            reports[-1]["figure"] = figure
    text = "\n\n".join(table(_rows(report)) for report in reports)
    if len(reports) == 1:
        return Report(reports[0], text)
    split, *_ = reports[0]["warnings"]  # every bout's first warning says that the file was split
    warnings = [f"{x['clip']}: {warning}" for x in reports for warning in x["warnings"][1:]]
    return Report({"bouts": reports, "warnings": [split, *warnings]}, text)


def _rows(report: dict[str, Any]) -> Iterator[tuple[str, str]]:
    start, end = report["frames"]
    yield "read", f"{report['format']}, frames {start}:{end} at {report['fps']:g} Hz"
    if "keypoints" in report:
        names = list(report["keypoints"].values())
        if report["leg"] == "all":
            yield "six legs", f"{len(names)} keypoints, from {names[0]} to {names[-1]}"
        else:
            yield f"{report['leg']} foreleg", ", ".join(names)
        yield "axes", report["axes"]
        yield "leg length", f"{report['leg_length']:.4g} in the file's unit, without the tarsus"
        mean, worst = report["mean_error_um"], report["max_error_um"]
        yield "error", f"{mean:.2f} µm on average, {worst:.2f} µm at most"
        yield "noise", f"{report['noise_um']:.1f} µm"
        if "claw_error_um" in report:
            yield "claw's error", f"{report['claw_error_um']:.1f} µm on average"
    else:
        yield "angles", ", ".join(report[x] for x in ("unit", "convention", "order") if x in report)
    if "path" in report:
        yield "body's path", report["path"]
    if report["unrecorded"]:
        yield "held still", ", ".join(report["unrecorded"])
    yield "outlier frames", str(report["outlier_frames"])
    yield "frames filled", str(report["filled_frames"])
    yield "low-pass filter", f"{report['lowpass_hz']:g} Hz" if report["lowpass_hz"] else "none"
    joints = ", ".join(f"{joint} {count}" for joint, count in report["joints_at_limit"].items())
    yield "frames at a limit", f"{report['frames_at_limit']} ({joints})" if joints else "0"
    yield "wrote", f"{report['clip']}: {report['clip_frames']} frames, {report['duration_s']:g} s"
    if "figure" in report:
        yield "drew", str(report["figure"])


def _span(text: str) -> tuple[int, int]:
    from flyleg_envs.motion.retarget.options import frame_span

    try:
        return frame_span(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
