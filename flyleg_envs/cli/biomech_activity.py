"""The `flyleg biomech` tools that study activity: `synergies`, `sensitivity` and `compare`."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flyleg_envs.cli.biomech_motion import MOTION
from flyleg_envs.cli.biomech_shared import add_measured_options, add_model, report
from flyleg_envs.cli.command import Commands, add_command, given, output_folder, print_table
from flyleg_envs.cli.evaluate import origin_of
from flyleg_envs.envs.registry import suite_name
from flyleg_envs.files import write_json

if TYPE_CHECKING:
    from flyleg_envs.biomech import Activity


def register(tools: Commands) -> None:
    parser = add_command(tools, "synergies", "Factorise activity into synergies.", _synergies)
    add = parser.add_argument
    add("--motion", nargs="+", help="by static optimisation (default, if nothing else: walk groom)")
    add("--model", default="calibrated", help="for --motion (default: calibrated)")
    add("--policy", help="ppo, an .npz file or a run folder")
    add("--env", nargs="+", metavar="ID", help="for --policy (default: its own)")
    add("--file", nargs="+", default=[], help="a table of time and a column a muscle")
    add("--count", type=int, help="of synergies (default: 3)")
    add("--seed", type=int, help="default: 0")
    _add_out(parser)

    summary = "See which timings and synergies survive other peak forces."
    parser = add_command(tools, "sensitivity", summary, _sensitivity)
    _add_cycles(parser)
    parser.add_argument("--factors", nargs="+", type=float, help="default: 0.8 1.2 0.5 2")
    parser.add_argument("--count", type=int, help="of synergies (default: 3)")

    summary = "Compare measured activity with the prediction, by peak phase."
    parser = add_command(tools, "compare", summary, _compare)
    _add_cycles(parser)
    add_measured_options(parser, "measured")
    other = "a table, as from `flyleg infer` (default: by static optimisation)"
    parser.add_argument("--predicted", metavar="FILE", help=other)


def _add_cycles(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("motion", help=MOTION)
    parser.add_argument("--tolerance", type=float, help="as a share of a cycle (default: 0.1)")
    starts = "whose maxima start the cycles (default: the one that moves furthest)"
    parser.add_argument("--cycle-joint", metavar="JOINT", help=starts)
    _add_out(parser)


def _add_out(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=output_folder, metavar="FOLDER", help="for the results")


def _synergies(arguments: Namespace) -> None:
    from flyleg_envs.biomech import compare_synergies, find_synergies
    from flyleg_envs.plots.activity import synergy_figure

    options = given(arguments, "count", "seed") | {"show_progress": True}
    found = {name: find_synergies(x, **options) for name, x in _activities(arguments).items()}
    (first, own), *others = found.items()
    alike = {k: x for k, x in others if set(x.activity.muscles) == set(own.activity.muscles)}
    figures = {
        "variance": {name: x.variance for name, x in found.items()},
        "compared": {f"{first} against {k}": compare_synergies(own, x) for k, x in alike.items()},
        "notes": [
            f"{k} has other muscles than {first}, and is not compared."
            for k, _ in others
            if k not in alike
        ],
    }
    files = _save(arguments, figures, synergy_figure, found, "synergies")
    if arguments.out:
        files += [file for name, x in found.items() for file in x.save(arguments.out, name)]
    report(arguments, figures, files)


def _activities(arguments: Namespace) -> dict[str, "Activity"]:
    from flyleg_envs.biomech import Activity

    policy, ids = arguments.policy, arguments.env or []
    if ids and not policy:
        raise ValueError("--env says where a policy acts. Give --policy too, such as ppo.")
    origins = [origin_of(policy, x, {}) for x in ids or [None]] if policy else []
    motions = arguments.motion or ([] if policy or arguments.file else ["walk", "groom"])
    sources = [(Path(x).stem, Activity.of_motion(arguments.model, x)) for x in motions]
    sources += [
        (f"policy_{suite_name(x)}", Activity.of_policy(policy, x, **own)) for x, own in origins
    ]
    sources += [(Path(x).stem, Activity.of_file(x)) for x in arguments.file]
    named: dict[str, Activity] = {}
    for name, activity in sources:
        name = re.sub(r"[^\w-]", "_", name)
        named[f"{name}_{len(named) + 1}" if name in named else name] = activity
    return named


def _sensitivity(arguments: Namespace) -> None:
    from flyleg_envs.biomech import sensitivity
    from flyleg_envs.plots.activity import sensitivity_figure

    options = given(arguments, "factors", "count", "tolerance", "cycle_joint")
    result = sensitivity(arguments.model, arguments.motion, show_progress=True, **options)
    files = _save(arguments, result, sensitivity_figure, result, "sensitivity")
    keys = "timing_holds", "synergies_hold"
    brief = {f"×{factor}": {key: x[key] for key in keys} for factor, x in result["factors"].items()}
    report(arguments, result if arguments.json else brief, files)


def _compare(arguments: Namespace) -> None:
    from flyleg_envs.biomech import Activity, compare_timing
    from flyleg_envs.plots.activity import timing_figure

    if arguments.predicted:
        predicted = Activity.of_file(arguments.predicted)
    else:
        predicted = Activity.of_motion(arguments.model, arguments.motion, show_progress=True)
    options = given(arguments, "tolerance", "delay", "cycle_joint")
    result = compare_timing(predicted, arguments.motion, arguments.measured, **options)
    files = _save(arguments, result, timing_figure, result, "timing")
    if not arguments.json:
        muscles, keys = result.pop("muscles"), ("predicted_phase", "measured_phase", "difference")
        rows = [
            (name, *("no peak" if x[key] is None else f"{x[key]:.2f}" for key in keys), x["agrees"])
            for name, x in muscles.items()
        ]
        print_table([("muscle", *keys, "agrees"), *rows])
        del result["cycle_averages"]
    report(arguments, result, files)


def _save(
    arguments: Namespace, figures: Mapping[str, Any], draw: Any, drawn: Any, name: str
) -> list[Path]:
    from flyleg_envs.plots.saving import save_figure

    if not (folder := arguments.out):
        return []
    return [
        write_json(folder / f"{name}.json", figures),
        save_figure(draw(drawn), folder / f"{name}.png"),
    ]
