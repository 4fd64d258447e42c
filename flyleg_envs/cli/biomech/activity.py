"""The `flyleg biomech` tools that study the timing of activity: `sensitivity` and `compare`."""

from argparse import Namespace
from typing import Any

from flyleg_envs import biomech
from flyleg_envs.cli.biomech.options import MOTION, add_measured_options, add_model, save_study
from flyleg_envs.cli.command import Commands, Parser, add_command, add_output, given
from flyleg_envs.cli.output import Report, outline, table


def register(tools: Commands) -> None:
    summary = "See which timings and synergies survive other peak forces."
    parser = add_command(tools, "sensitivity", summary, _sensitivity, "biomech:sensitivity")
    _add_cycles(parser)
    parser.add_argument("--factors", nargs="+", type=float)
    parser.add_argument("--count", type=int, help="of synergies")

    summary = "Compare measured activity with the prediction, by peak phase."
    parser = add_command(tools, "compare", summary, _compare, "biomech:compare_timing")
    _add_cycles(parser)
    add_measured_options(parser, "measured")
    other = "a table, as from `flyleg infer` (default: predicted as for `synergies`)"
    parser.add_argument("--predicted", metavar="FILE", help=other)


def _add_cycles(parser: Parser) -> None:
    add_model(parser)
    parser.add_argument("motion", help=MOTION)
    parser.add_argument("--tolerance", type=float, help="as a share of a cycle")
    starts = "whose maxima start the cycles (default: the one that moves furthest)"
    parser.add_argument("--cycle-joint", metavar="JOINT", help=starts)
    add_output(parser, "--out", "FOLDER", "for the results")


def _sensitivity(options: Namespace) -> Report:
    from flyleg_envs.plots.activity import sensitivity_figure

    result = biomech.sensitivity(**given(options, biomech.sensitivity))
    files = save_study(options.out, "sensitivity", result, lambda: sensitivity_figure(result))
    brief = {
        f"×{factor}": {"timing_holds": x["timing_holds"], "synergies_hold": x["synergies_hold"]}
        for factor, x in result["factors"].items()
    }
    return Report(result, outline(brief), files)


def _compare(options: Namespace) -> Report:
    from flyleg_envs.biomech.activity import Activity, suited_solver
    from flyleg_envs.plots.activity import timing_figure

    if options.predicted:
        options.predicted = Activity.of_file(options.predicted)
    elif suited_solver(options.model) == "collocation":
        options.predicted = Activity.of_collocation(options.model, options.motion)
    else:
        options.predicted = Activity.of_motion(options.model, options.motion, show_progress=True)
    result = biomech.compare_timing(**given(options, biomech.compare_timing))
    files = save_study(options.out, "timing", result, lambda: timing_figure(result))
    rows: list[Any] = [("muscle", "predicted_phase", "measured_phase", "difference", "agrees")]
    for name, x in result["muscles"].items():
        phases = x["predicted_phase"], x["measured_phase"], x["difference"]
        rows.append((name, *("no peak" if y is None else f"{y:.2f}" for y in phases), x["agrees"]))
    return Report(result, f"{table(rows)}\n{outline(result, 'muscles', 'cycle_averages')}", files)
