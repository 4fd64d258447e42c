"""`flyleg infer` and `flyleg cycles`"""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flyleg_envs.cli.biomech.motion import add_measured_options
from flyleg_envs.cli.command import Collect, Commands, add_command, add_output, given, setting
from flyleg_envs.cli.import_ import IMPORTER, add_recording_options
from flyleg_envs.cli.output import Report, table
from flyleg_envs.files import FIGURE_FORMATS, output_folder, together, writable_files

if TYPE_CHECKING:
    from flyleg_envs.activity import Estimate


def register(commands: Commands) -> None:
    summary = "Predict muscle activity from recordings."
    parser = add_command(commands, "infer", summary, _infer, "activity:estimate_activity", IMPORTER)
    add = parser.add_argument
    files = "files that `flyleg import` reads, or clips' names"
    add("recordings", nargs="*", metavar="RECORDING", help=files)
    add("--model", help="a shipped leg, an anatomy table or an MJCF; fly for six legs")
    add_output(parser, "--out", "FOLDER", "where to write (default: RECORDING-collocation)")
    add("--format", choices=FIGURE_FORMATS, default="png", help="the figures' format")
    add(
        "--repeats",
        type=int,
        metavar="N",
        help="predictions that make the bands; 0 for none",
    )
    share = "the share of body weight borne in stance; 0 for none (default: 0.29; six legs, 1)"
    add("--load", type=float, nargs="?", metavar="SHARE", help=share)
    add("--stance", metavar="FILE", help="a table of time and stance (default: inferred)")
    add("--noise", type=float, metavar="UM", help="the keypoints' error (default: estimated)")
    add_measured_options(parser, "--measured")
    add("--rates", action="store_true", help="also write motor neurons' firing rates")
    add("--bouts", metavar="FILE", help="a CSV with recording, fly, group, leg, frames and so on")
    add("--fly", metavar="NAME", help="the animal (default: each recording is another)")
    add("--group", metavar="NAME", help="the group for `flyleg cycles`, such as walking")
    add("--workers", type=int, metavar="N", help="processes (default: one for each core)")
    jobs = "use SLURM, with jobs=N and submitit's parameters, such as slurm_partition=cpu"
    add("--slurm", nargs="*", type=setting, action=Collect, metavar="NAME=VALUE", help=jobs)
    add_recording_options(parser, "both")

    summary = "Average predicted activity over steps or strokes, and compare groups."
    parser = add_command(commands, "cycles", summary, _cycles)
    add = parser.add_argument
    add("results", nargs="+", metavar="FOLDER", help="from `flyleg infer`")
    starts = "what starts a cycle (default: stance for walking, or the joint that moves furthest)"
    add("--by", metavar="stance|JOINT", help=starts)
    add("--paired", action="store_true", help="a fly's name in two groups is one animal")
    add_output(parser, "--out", "FOLDER", "for the tables and the figures", required=True)
    add("--format", choices=FIGURE_FORMATS, default="png", help="the figures' format")


def _infer(options: Namespace) -> Report:
    from flyleg_envs.activity import estimate_bouts
    from flyleg_envs.motion.importer import import_recording
    from flyleg_envs.progress import each

    if not options.recordings and not options.bouts:
        raise ValueError("Give a recording, or a table of them with --bouts.")
    if options.out is None:
        options.out = Path(f"{Path(options.bouts or options.recordings[0]).stem}-collocation")
    with output_folder(options.out):
        estimates = estimate_bouts(**given(options, estimate_bouts, import_recording))
        folders = list(estimates)
        files = each("Drawing", lambda x: _write_extras(estimates[x], x, options), folders, 1, True)
    if len(estimates) == 1 and not options.bouts:
        report = next(iter(estimates.values())).report
        text = f"{table(_muscle_rows(report['muscles']))}\n\n{table(_fit_rows(report))}"
        return Report(report, text, files[0])
    rows: list[Any] = [("bout", "error", "effort", "determined", "warnings")]
    for folder, estimate in estimates.items():
        report = estimate.report
        figures = f"{report['landmark_error_um']:.0f} µm", f"{report['effort']:.2g}"
        rows.append((folder.name, *figures, _determined(report), len(report["warnings"])))
    bouts = [x.report | own for x, own in zip(estimates.values(), files, strict=True)]
    warnings = [f"{k.name}: {text}" for k, x in estimates.items() for text in x.report["warnings"]]
    return Report({"bouts": bouts, "warnings": warnings}, table(rows), {"folder": options.out})


def _write_extras(estimate: "Estimate", folder: Path, options: Namespace) -> dict[str, Path]:
    """Write the figure and any rates, and return all that a user would open."""
    from flyleg_envs.activity.estimate import RATES, REPORT, TABLE
    from flyleg_envs.plots.estimates import estimate_figure
    from flyleg_envs.plots.saving import save_figure

    rates = estimate.firing_rates() if options.rates else {}
    names = {Path(RATES[x]).stem: RATES[x] for x in rates}
    with output_folder(folder), together():
        files = writable_files(folder, figure=f"activity.{options.format}", **names, report=REPORT)
        save_figure(estimate_figure(estimate), files["figure"])
        for edge, series in rates.items():
            series.save(folder / RATES[edge])
    return {"table": folder / TABLE} | files


def _muscle_rows(muscles: dict[str, Any], heading: str = "muscle") -> Iterator[tuple[str, ...]]:
    yield heading, "mean", "its band", "peak", "time course"
    for name, x in muscles.items():
        if x["mean"] is None:
            yield name, "-", "-", "-", f"{x['verdict']}: no claw"
            continue
        band = "none" if x["mean_low"] is None else f"{x['mean_low']:.3f}–{x['mean_high']:.3f}"
        yield name, f"{x['mean']:.3f}", band, f"{x['peak']:.3f}", x["verdict"]


def _fit_rows(report: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "repeats", f"{report['repeats']}, over {len(report['fits'])} of the model's fits"
    error = "{landmark_error_um:.1f} µm, for noise of {noise_um:.1f} µm".format(**report)
    yield "landmark error", error
    yield "effort", f"{report['effort']:.2g}"
    saturated = ", ".join(f"{k} {x:.1f}%" for k, x in report["saturated_percent"].items())
    yield "saturated frames", saturated or "none"
    yield "reserve torque", f"{report['reserve_percent']:.1f}% of what is needed"
    load = f"{report['load']:g} of the body's weight" if report["load"] else "no load"
    yield "stance", f"{report['stance_percent']:.0f}% of frames, with {load}"
    if report["unbalanced_percent"] is not None:
        yield "unbalanced", f"{report['unbalanced_percent']:.1f}% of the load"


def _determined(report: dict[str, Any]) -> str:
    found = [x["verdict"] for x in report["muscles"].values()]
    determined = f"{found.count('determined')} of {len(found)}"
    return "not assessed" if "not assessed" in found else determined


def _cycles(options: Namespace) -> Report:
    from flyleg_envs.activity import average_cycles
    from flyleg_envs.plots.estimates import cycles_figure, neurons_figure
    from flyleg_envs.plots.saving import save_figure
    from flyleg_envs.progress import each

    averages = average_cycles(**given(options, average_cycles))
    kinds = {"cycles": cycles_figure} | ({"neurons": neurons_figure} if averages.neurons else {})
    drawn = {
        f"{kind}{leg and '_'}{leg}.{options.format}": partial(draw, own)
        for leg, own in averages.by_leg.items()
        for kind, draw in kinds.items()
    }
    present = {name: name for name in drawn if (options.out / name).exists()}
    writable_files(options.out, table="cycles.csv", muscles="muscles.csv", **present)
    files = averages.save(options.out)
    files += each("Drawing", lambda x: save_figure(drawn[x](), options.out / x), [*drawn], 1, True)
    groups, tables, muscles = {}, [], list(averages.summary())
    sizes: list[Any] = [("group", "by", "flies", "cycles", "length")]
    for name, group in averages.groups.items():
        flies, cycles, seconds = len(group.flies), int(group.cycles.sum()), group.seconds
        groups[name] = {"by": group.by, "flies": flies, "cycles": cycles, "cycle_s": seconds}
        sizes.append((name, group.by, flies, cycles, f"{1000 * seconds:.0f} ms"))
    for name in dict.fromkeys(x["group"] for x in muscles):
        own = {x["muscle"]: x for x in muscles if x["group"] == name}
        tables.append(list(_muscle_rows(own, name)))
    text = "\n\n".join(map(table, [sizes, *tables]))
    figures = {"groups": groups, "muscles": muscles, "differences": list(averages.differences())}
    return Report(figures | {"notes": averages.notes}, text, files)
