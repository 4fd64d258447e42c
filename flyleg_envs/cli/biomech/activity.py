"""The `flyleg biomech` tools that study activity: `synergies`, `sensitivity` and `compare`."""

import re
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flyleg_envs import biomech
from flyleg_envs.cli.biomech.motion import MODEL, MOTION, add_measured_options
from flyleg_envs.cli.command import Commands, Parser, add_command, add_output, given
from flyleg_envs.cli.evaluate import origin_of
from flyleg_envs.cli.output import Report, outline, table
from flyleg_envs.envs.registry import suite_name
from flyleg_envs.files import keeping_earlier, together, write_json
from flyleg_envs.model import DEFAULT_MODEL

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def register(tools: Commands) -> None:
    summary = "Factorise activity into synergies."
    parser = add_command(tools, "synergies", summary, _synergies, "biomech:find_synergies")
    add = parser.add_argument
    add("--motion", nargs="+", help="to predict from (default, if nothing else: walk groom)")
    add("--model", default=DEFAULT_MODEL, help="for --motion")
    solvers = "default: collocation, or for muscles faster than 2 ms fast static optimisation"
    add("--solver", choices=("fast", "opensim", "collocation"), help=solvers)
    kept = "for static optimisation, the joints' properties to keep (default: all)"
    add("--passive", nargs="+", choices=("none", "armature", "damping", "stiffness"), help=kept)
    add("--fits", action="store_true", help="also predict with each of the model's other fits")
    add("--load", type=float, metavar="SHARE", help="for collocation, as in `flyleg infer`")
    add("--policy", help="ppo, an .npz file or a run folder")
    add("--env", nargs="+", metavar="ID", help="for --policy (default: its own)")
    add("--file", nargs="+", default=[], help="a table of time and a column a muscle")
    add("--count", type=int, help="of synergies")
    add("--seed", type=int)
    add_output(parser, "--out", "FOLDER", "for the results")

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
    parser.add_argument("model", help=MODEL)
    parser.add_argument("motion", help=MOTION)
    parser.add_argument("--tolerance", type=float, help="as a share of a cycle")
    starts = "whose maxima start the cycles (default: the one that moves furthest)"
    parser.add_argument("--cycle-joint", metavar="JOINT", help=starts)
    add_output(parser, "--out", "FOLDER", "for the results")


def _synergies(options: Namespace) -> Report:
    from flyleg_envs.plots.biomech import synergy_figure

    settings, activities = given(options, biomech.find_synergies), _activities(options)
    found = {name: biomech.find_synergies(x, **settings) for name, x in activities.items()}
    (first, own), *others = found.items()
    alike = {k: x for k, x in others if set(x.activity.columns) == set(own.activity.columns)}
    notes = [f"{k}: {note}" for k, x in activities.items() for note in x.notes]
    unlike = [k for k, _ in others if k not in alike]
    notes += [f"{k} has other muscles than {first}, and is not compared." for k in unlike]
    compared = {f"{first} against {k}": biomech.compare_synergies(own, x) for k, x in alike.items()}
    figures = {
        "variance": {name: x.variance for name, x in found.items()},
        "reserve_percent": {name: x.reserve_percent for name, x in activities.items()},
        "always_on": {name: x.always_on for name, x in found.items()},
        "compared": compared,
        "notes": notes,
    }
    files = _save_study(options.out, "synergies", figures, lambda: synergy_figure(found), found)
    return Report(figures, _synergy_tables(figures, len(own.weights)), files)


def _synergy_tables(figures: Mapping[str, Any], count: int) -> str:
    keys = ("uncentred", "shuffled_uncentred", "centred", "shuffled_centred")
    header = "uncentred", "shuffled", "centred", "shuffled", "reserves", "always on"
    rows: list[Any] = [(f"variance of 1 and {count} synergies", *header)]
    for name, variance in figures["variance"].items():
        shares = (f"{variance[key][0]:.0%}, {variance[key][count - 1]:.0%}" for key in keys)
        reserve = figures["reserve_percent"][name]
        lacking = "-" if reserve is None else f"{reserve:.0f}% of torque"
        rows.append((name, *shares, lacking, len(figures["always_on"][name])))
    pairs: list[Any] = [("compared", "cosines", "variance shared", "centred")]
    for name, x in figures["compared"].items():
        cosines = ", ".join(f"{cosine:.2f}" for cosine in x["cosines"])
        pairs.append((name, cosines, f"{x['shared_uncentred']:.0%}", f"{x['shared_centred']:.0%}"))
    return "\n\n".join(table(x) for x in (rows, pairs) if len(x) > 1)


def _activities(options: Namespace) -> dict[str, "biomech.Activity"]:
    policy, ids = options.policy, options.env or []
    if ids and not policy:
        raise ValueError("--env says where a policy acts. Give --policy too, such as ppo.")
    origins = [origin_of(policy, x, {}) for x in ids or [None]] if policy else []
    motions = options.motion or ([] if policy or options.file else ["walk", "groom"])
    sources = [source for motion in motions for source in _predicted(options, motion)]
    for env_id, own in origins:
        played = biomech.Activity.of_policy(policy, env_id, **own)
        sources.append((f"policy_{suite_name(env_id)}", played))
    sources += [(Path(x).stem, biomech.Activity.of_file(x)) for x in options.file]
    named: dict[str, biomech.Activity] = {}
    for name, activity in sources:
        name = re.sub(r"[^\w-]", "_", name)
        named[f"{name}_{len(named) + 1}" if name in named else name] = activity
    return named


def _predicted(options: Namespace, motion: str) -> Iterator[tuple[str, "biomech.Activity"]]:
    from flyleg_envs.activity.fitting.repeats import fit_names
    from flyleg_envs.biomech.activity import Activity, suited_solver

    solver = options.solver or ("fast" if options.passive else suited_solver(options.model))
    misplaced = options.passive if solver == "collocation" else options.load
    if misplaced is not None:
        raise ValueError("--passive is for static optimisation, and --load for collocation.")
    models = fit_names(options.model) if options.fits else [options.model]
    if options.fits and len(models) == 1:
        raise ValueError(f"{options.model} has no other fits. Use --model {DEFAULT_MODEL}.")
    for model in models:
        name = f"{Path(motion).stem}_{Path(model).stem}" if options.fits else Path(motion).stem
        if solver == "collocation":
            yield name, Activity.of_collocation(model, motion, load=options.load)
        else:
            passive = options.passive and [x for x in options.passive if x != "none"]
            yield name, Activity.of_motion(model, motion, passive=passive, solver=solver)


def _sensitivity(options: Namespace) -> Report:
    from flyleg_envs.plots.biomech import sensitivity_figure

    result = biomech.sensitivity(**given(options, biomech.sensitivity))
    files = _save_study(options.out, "sensitivity", result, lambda: sensitivity_figure(result))
    brief = {
        f"×{factor}": {"timing_holds": x["timing_holds"], "synergies_hold": x["synergies_hold"]}
        for factor, x in result["factors"].items()
    }
    return Report(result, outline(brief), files)


def _compare(options: Namespace) -> Report:
    from flyleg_envs.biomech.activity import Activity, suited_solver
    from flyleg_envs.plots.biomech import timing_figure

    if options.predicted:
        options.predicted = Activity.of_file(options.predicted)
    elif suited_solver(options.model) == "collocation":
        options.predicted = Activity.of_collocation(options.model, options.motion)
    else:
        options.predicted = Activity.of_motion(options.model, options.motion, show_progress=True)
    result = biomech.compare_timing(**given(options, biomech.compare_timing))
    files = _save_study(options.out, "timing", result, lambda: timing_figure(result))
    rows: list[Any] = [("muscle", "predicted_phase", "measured_phase", "difference", "agrees")]
    for name, x in result["muscles"].items():
        phases = x["predicted_phase"], x["measured_phase"], x["difference"]
        rows.append((name, *("no peak" if y is None else f"{y:.2f}" for y in phases), x["agrees"]))
    return Report(result, f"{table(rows)}\n{outline(result, 'muscles', 'cycle_averages')}", files)


def _save_study(
    folder: Path | None,
    name: str,
    figures: Mapping[str, Any],
    draw: Callable[[], "Figure"],
    synergies: Mapping[str, Any] | None = None,
) -> list[Path]:
    """Write the figures as JSON and draw them, with any synergies' tables, if there is a folder."""
    from flyleg_envs.plots.saving import save_figure

    if not folder:
        return []
    tables = ("*_weights.csv", "*_courses.csv") if synergies else ()
    with keeping_earlier(folder, name, *tables), together():
        return [
            write_json(folder / f"{name}.json", figures),
            save_figure(draw(), folder / f"{name}.png"),
            *(file for source, x in (synergies or {}).items() for file in x.save(folder, source)),
        ]
