"""`flyleg optimize`, `simulate` and `lesion`"""

import argparse
from typing import Any

from flyleg_envs.cli.command import (
    Collect,
    Commands,
    add_command,
    add_output,
    defaults,
    given,
    pair,
    setting,
)
from flyleg_envs.cli.evaluate import (
    POLICY,
    add_arguments_option,
    add_task_options,
    origin_of,
    score_rows,
)
from flyleg_envs.cli.output import Report, table
from flyleg_envs.envs.registry import DEFAULT_ID
from flyleg_envs.files import together, writable_files
from flyleg_envs.values import check_names, one_of


def register(commands: Commands) -> None:
    _add_optimize(commands)
    _add_simulate(commands)
    _add_lesion(commands)


def _add_optimize(commands: Commands) -> None:
    summary = "Find the excitations that track a clip, by iLQG."
    parser = add_command(commands, "optimize", summary, _optimize, "control:optimize")
    parser.add_argument("--env", default=DEFAULT_ID, metavar="ID")
    add_arguments_option(parser)
    add = parser.add_argument
    ahead = "plan this far ahead (default: the whole clip)"
    add("--horizon", type=int, metavar="STEPS", help=ahead)
    add("--iterations", type=int, help="default: 50, or 4 for each plan with a horizon")
    add("--effort", type=float, help="the cost of a squared excitation")
    add("--engine", choices=("auto", "mujoco", "compiled"), help="to plan on")
    add("--threads", type=int, help="default: one for each core")
    add_output(parser, "--out", "FOLDER", "for the actions, a table, a figure and a video")


def _add_simulate(commands: Commands) -> None:
    summary = "Drive named muscles or motor neurons, with no training."
    parser = add_command(commands, "simulate", summary, _simulate, "control:simulate")
    add = parser.add_argument
    add("--model", help="a shipped model's name, or an MJCF")
    drives: dict[str, Any] = {"type": _drive, "nargs": "+", "action": "extend", "default": []}
    add("--constant", metavar="MUSCLE=LEVEL", help="a steady excitation, from 0 to 1", **drives)
    add("--pulse", metavar="MUSCLE=LEVEL,START,WIDTH[,PERIOD]", help="pulses, timed in s", **drives)
    add(
        "--table", metavar="FILE", help="a table of excitations: time, and a column for each muscle"
    )
    spikes, rates = (parser.add_mutually_exclusive_group().add_argument for _ in range(2))
    spikes("--spike", metavar="NEURON=TIME[,TIME...]", help="spike times, in s", **drives)
    spikes("--spike-table", dest="spikes", metavar="FILE", help="a table of spike times")
    steady = "a firing rate, steady or in pulses"
    rates("--rate", metavar="NEURON=HZ[,START,WIDTH[,PERIOD]]", help=steady, **drives)
    rates("--rate-table", dest="rates", metavar="FILE", help="a table of firing rates in Hz")
    add("--neurons", metavar="FILE", help="a table of motor neurons (default: the model's)")
    add("--network", metavar="FILE", help="a network to run in the loop, as a table of edges")
    add("--cells", metavar="FILE", help="a table that gives the network's cells our names")
    add("--gain", type=float, help="the weight of one of its synapses (default: 0.01)")
    longest = "the time to simulate (default: the table's, or 0.2 beyond any last spike)"
    add("--duration", type=float, metavar="S", help=longest)
    add("--settle", type=float, metavar="S", help="the time for which it first rests")
    pairs: dict[str, Any] = {"type": setting, "action": Collect}
    add("--pose", nargs="+", metavar="JOINT=RAD", help="angles held until time 0", **pairs)
    held = "joints that never move, `all`, or `others` for all but a probed or moved one"
    add("--hold", nargs="+", action="extend", metavar="JOINT", help=held)
    probe = (
        "attach a force probe; it may have another joint, distance_mm, stiffness_n_per_m, mass_mg "
        "or drag_kg_per_s"
    )
    add("--probe", nargs="*", metavar="NAME=VALUE", help=probe, **pairs)
    motions = parser.add_mutually_exclusive_group().add_argument
    motions("--ramp", type=_drive, metavar="JOINT=RAD,START,RISE[,HOLD]", help="impose a ramp")
    motions("--sine", type=_drive, metavar="JOINT=RAD,HZ", help="impose a sine wave")
    add("--seed", type=int, help="the seed of random perturbations")
    properties = "set perturbations, armature, damping, stiffness, strength or tausmooth"
    add_arguments_option(parser, properties)
    add_output(parser, "--out", "FOLDER", "where to write a table, a figure and a video")


def _add_lesion(commands: Commands) -> None:
    summary = "Silence each muscle, and each motor neuron, in turn under a policy."
    parser = add_command(commands, "lesion", summary, _lesion)
    parser.add_argument("policy", metavar="POLICY", nargs="?", default="ppo", help=POLICY)
    add_task_options(parser)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these muscles or neurons")
    add_output(parser, "--out", "FOLDER", "for the table and the figure")


def _drive(text: str) -> tuple[str, list[float]]:
    name, numbers = pair(text)
    try:
        return name, [float(number) for number in numbers.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{numbers!r} is not numbers and commas") from None


def _add_levels(
    levels: dict[str, Any], drives: list[tuple[str, list[float]]], counts: tuple[int, ...], use: str
) -> None:
    from flyleg_envs.control import Pulse

    for name, numbers in drives:
        if len(numbers) not in counts or name in levels:
            raise ValueError(
                f"Give {name} once: as {use.format(name)} with a PERIOD if it repeats."
            )
        levels[name] = Pulse(*numbers) if len(numbers) > 1 else numbers[0]


def _optimize(options: argparse.Namespace) -> Report:
    from flyleg_envs.control import optimize

    files = writable_files(options.out, policy="actions.npz", table="excitations.csv")
    env_id, arguments = origin_of(None, options.env, options.arguments)
    solution = optimize(env_id, **arguments | given(options, optimize))
    if files:
        from flyleg_envs.plots.policy import write_report

        with together():
            files = solution.save(options.out)
            files |= write_report(solution.rollout, options.out, f"iLQG on {env_id}")
    planning = f"{solution.steps:,} steps simulated in {solution.seconds:.0f} s"
    score = solution.result.figures()
    spent = {"steps": solution.steps, "seconds": solution.seconds, "history": solution.history}
    return Report(score | spent, table([*score_rows(score), ("planning", planning)]), files)


def _simulate(options: argparse.Namespace) -> Report:
    from flyleg_envs.control import Network, Probe, Ramp, Sine, simulate
    from flyleg_envs.control.experiments.stimulation import PROPERTIES

    check_names(options.arguments, [*PROPERTIES, "perturbations"])
    if options.probe is not None:
        for name in options.probe:
            one_of("property of a probe", name, defaults(Probe))
        options.probe = Probe(**options.probe)
    for kind, motion, counts in (Ramp, options.ramp, (3, 4)), (Sine, options.sine, (2,)):
        if motion and len(motion[1]) not in counts:
            raise ValueError("Give --ramp JOINT=RAD,START,RISE[,HOLD], or --sine JOINT=RAD,HZ.")
        if motion:
            options.impose = kind(motion[0], *motion[1])
    if options.network:
        options.controller = Network.read(options.network, **given(options, Network.read))
    elif given(options, Network.read):
        raise ValueError("--cells and --gain are those of a network. Add --network FILE.")
    usage = "--constant {0}=LEVEL, or as --pulse {0}=LEVEL,START,WIDTH"
    excite: dict[str, Any] = {}
    _add_levels(excite, options.constant, (1,), usage)
    _add_levels(excite, options.pulse, (3, 4), usage)
    rates: dict[str, Any] = {}
    _add_levels(rates, options.rate, (1, 3, 4), "--rate {0}=HZ, or as {0}=HZ,START,WIDTH")
    spikes: dict[str, list[float]] = {}
    for name, times in options.spike:
        spikes.setdefault(name, []).extend(times)
    options.rates = rates or options.rates
    options.spikes = spikes or options.spikes
    names = {"table": "simulation.csv", "figure": "simulation.png", "video": "simulation.mp4"}
    files = writable_files(options.out, **names)
    simulation = simulate(excite=excite, **options.arguments | given(options, simulate))
    if files:
        from flyleg_envs.plots.experiments import simulation_figure
        from flyleg_envs.plots.saving import save_figure
        from flyleg_envs.plots.video import film

        with together():
            simulation.save(files["table"])
            save_figure(simulation_figure(simulation), files["figure"])
            motion = simulation.limb, simulation.qpos, simulation.act
            film(*motion, None, files["video"], contact_force=simulation.contact_force)
    figures = simulation.summary()
    moved = [(joint, f"{x:+.1f}°") for joint, x in figures["largest_change_deg"].items()]
    if "probe_force_uN" in figures:
        moved.append(("probe force", f"{figures['probe_force_uN']:+.3g} µN"))
    if "imposed_torque_uN_mm" in figures:
        moved.append(("imposed torque", f"{figures['imposed_torque_uN_mm']:+.3g} µN mm"))
    return Report(figures, table([("joint", "largest change"), *moved]), files)


def _lesion(options: argparse.Namespace) -> Report:
    from flyleg_envs.control.experiments.lesions import lesion, save_lesions

    files = writable_files(options.out, table="lesions.csv", figure="lesions.png")
    env_id, arguments = origin_of(options.policy, options.env, options.arguments)
    lesions = lesion(options.policy, env_id, only=options.only, show_progress=True, **arguments)
    if files:
        from flyleg_envs.plots.experiments import lesion_figure
        from flyleg_envs.plots.saving import save_figure

        with together():
            save_lesions(lesions, files["table"])
            save_figure(lesion_figure(lesions), files["figure"])
    heading = "worst joint" if lesions["rmse_deg"] else ""
    rows = [("silenced", "score", heading), ("none", f"{lesions['score']:.3f}", "")]
    for name, figures in (lesions["muscles"] | lesions["neurons"]).items():
        added = figures["added_rmse_deg"]
        joint = max(added, key=added.__getitem__, default=None)
        worst = f"{joint} {added[joint]:+.1f}°" if joint else ""
        rows.append((name, f"{figures['score']:.3f}", worst))
    return Report(lesions, table(rows), files)
