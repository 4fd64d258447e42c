"""Cut bouts into steps or strokes, and average them by fly, for each group and leg."""

import os
from collections import defaultdict
from collections.abc import Sequence
from operator import methodcaller

import numpy as np

from flyleg_envs.activity.averages import CycleAverages, Group, Neuron
from flyleg_envs.activity.estimate import Estimate
from flyleg_envs.activity.gathering import check_spelling, gather, split_legs
from flyleg_envs.activity.timing import Cycles, find_strokes
from flyleg_envs.activity.verdicts import FEWEST
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import mjcf_file
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.neurons.neuron_table import prefixes
from flyleg_envs.neurons.rates import firing_rates
from flyleg_envs.progress import each
from flyleg_envs.values import one_of

STEPS = "stance"
_WALKING = 0.25, 0.95  # the share of its time that a walking leg may be in stance
_ODD = 2.0  # a cycle this many times longer or shorter than its group's median is left out
_Bouts = dict[Estimate, np.ndarray]  # of one leg, each with its rates (frames, neurons)


def average_cycles(
    results: Sequence[PathLike | Estimate] | PathLike,
    *,
    by: str | None = None,
    paired: bool = False,
    show_progress: bool = False,
) -> CycleAverages:
    """Average the cycles of each fly, whichever leg made them, and then the flies of each group.

    With six legs, each leg is cut by its own cycles, and is averaged apart.

    Args:
        results: Estimates, or folders that `flyleg infer` or `estimate_bouts` wrote.
        by: What starts a cycle: "stance" for the claw's touchdown, or a joint's name for a maximum
            of its angle. By default it is stance in a group that walks, and in all the others
            the one joint that moves furthest in them.
        paired: Whether a fly's name in two groups is one animal. By default it is so only where
            the two have a recording in common, since flies are often numbered within each group.
        show_progress: Whether to show it, while the neurons' rates are found.

    Returns:
        Each group's activations (flies, 1 + repeats, phases, muscles), and tables made from them.
    """
    estimates, notes = gather([results] if isinstance(results, str | os.PathLike) else results)
    first = next(iter(split_legs(estimates[0]).values()))
    if by is not None:
        one_of("start of a cycle", by, (STEPS, *first.joints))
    try:
        neurons, rates = _rates(estimates, show_progress)
    except (ValueError, OSError) as error:  # such as a model that has been moved
        notes.append(f"The motor neurons are left out. {error}")
        neurons, rates = [], [np.empty((len(x.time), len(split_legs(x)), 0)) for x in estimates]
    named: dict[tuple[str, str], _Bouts] = defaultdict(dict)
    for estimate, fired in zip(estimates, rates, strict=True):
        for index, (leg, bout) in enumerate(split_legs(estimate).items()):
            named[estimate.report["group"], leg][bout] = fired[:, index]
    for own in [estimates] if paired else named.values():
        check_spelling("fly", [x.report["fly"] for x in own])
    repeats = min(len(x.activations) for x in estimates)
    if repeats < max(len(x.activations) for x in estimates):
        notes.append(f"One bout has only {repeats - 1} repeats, so no more are used of any.")
    if repeats <= FEWEST:
        notes.append(f"A verdict needs {FEWEST} repeats, and with fewer any band is too narrow.")
    starts = dict.fromkeys(named, by) if by else _usual_starts(named)
    found = [_group(*key, own, starts[key], repeats, notes) for key, own in named.items()]
    if not (groups := {_title(x.name, x.leg): x for x in found if x}):
        raise ValueError("No bout has a whole cycle. Give longer bouts, or another --by.")
    averages = CycleAverages(first.report["model"], first.muscles, groups, notes, paired, neurons)
    shared = {(a.name, b.name): both for a, b, both in averages.pairs()}
    if paired and not any(shared.values()):
        raise ValueError("No fly has cycles in two groups. Leave out --paired, or name the flies.")
    for (name, other), both in shared.items():
        if both:
            notes.append(f"The same animals in {name} and {other}: {', '.join(both)}.")
    if doubted := sum(bool(x.report["warnings"]) for x in estimates):
        notes.append(f"{doubted} of {len(estimates)} bouts have warnings in their report.json.")
    return averages


def _rates(estimates: Sequence[Estimate], show: bool) -> tuple[list[Neuron], list[np.ndarray]]:
    """One leg's neurons, by size within each pool, and each bout's rates (frames, legs, neurons).

    The rates are in Hz, from the median activation, and NaN for a muscle that is unrecorded.
    """
    with mjcf_file(estimates[0].report["model"]) as model:
        stage = MotorNeurons(load_limb(model))
        legs, sizes = prefixes(stage.limb), dict(zip(stage.names, stage.sizes, strict=True))
        plain = methodcaller("removeprefix", legs[0])
        neurons = [
            Neuron(plain(name), plain(pool), plain(lead), float(sizes[name]))
            for (pool, own), lead in zip(stage.pools.items(), stage.inputs, strict=True)
            for name in sorted(own, key=lambda x: sizes[x])
            if name.startswith(legs[0])
        ]
        names = [leg + neuron.name for leg in legs for neuron in neurons]

        def find(estimate: Estimate) -> np.ndarray:
            found = firing_rates(estimate.series(estimate.band.median), model)
            return found.spread(names, np.nan).reshape(-1, len(legs), len(neurons))

        return neurons, each("Finding rates", find, estimates, 1, show)


def _title(group: str, leg: str) -> str:
    return f"{group} ({leg})" if leg else group


def _group(
    group: str, leg: str, estimates: _Bouts, by: str, repeats: int, notes: list[str]
) -> Group | None:
    name = _title(group, leg)
    found = [_cycles(x, by) for x in estimates]
    if not len(lengths := np.concatenate([np.diff(x.bounds) for x in found])):
        notes.append(f"The group {name} has no whole cycle by {by}, and is left out.")
        return None
    seconds, used = float(np.median(lengths)), []
    flies = defaultdict(list)  # for each bout: its cycles' activations, stance and rates
    for estimate, cycles in zip(estimates, found, strict=True):
        usual = abs(np.log(np.diff(cycles.bounds) / seconds)) < np.log(_ODD)
        if not usual.any():
            notes.append(f"No whole cycle by {by}, so left out of {name}: {estimate.title}.")
            continue
        frames = np.interp(cycles.moments[usual], estimate.time, np.arange(len(estimate.time)))
        levels = _sampled(estimate.activations[:repeats], frames).swapaxes(0, 1)
        sampled = levels, estimate.stance[frames.astype(int)], _sampled(estimates[estimate], frames)
        flies[estimate.report["fly"]].append(sampled)
        used.append(estimate.report)
    own = [[np.concatenate(x) for x in zip(*bouts, strict=True)] for bouts in flies.values()]
    counts = np.array([len(levels) for levels, _, _ in own])
    if odd := len(lengths) - counts.sum():
        notes.append(f"Cycles of {name} left out, as over twice or under half the usual: {odd}.")
    if clawless := sum(bool(x.get("unrecorded")) for x in used):
        notes.append(f"Bouts of {name} with no claw, so that no tarsus muscle counts: {clawless}.")
    means, stance, rates = (np.array([x.mean(0) for x in kind]) for kind in zip(*own, strict=True))
    return Group(by, tuple(flies), counts, seconds, means, stance, tuple(used), rates, group, leg)


def _usual_starts(groups: dict[tuple[str, str], _Bouts]) -> dict[tuple[str, str], str]:
    """The groups that do not walk share one joint, so that their phases can be compared."""
    standing = {k: np.concatenate([x.stance for x in own]).mean() for k, own in groups.items()}
    others = {k: own for k, own in groups.items() if not _WALKING[0] < standing[k] < _WALKING[1]}
    starts = dict.fromkeys(groups, STEPS)
    if bouts := [bout for own in others.values() for bout in own]:
        spread = np.sum([len(x.time) * x.recorded.var(axis=0) for x in bouts], axis=0)
        spread[np.isin(bouts[0].joints, [name for x in bouts for name in x.unrecorded])] = 0
        starts |= dict.fromkeys(others, bouts[0].joints[spread.argmax()])
    return starts


def _cycles(estimate: Estimate, by: str) -> Cycles:
    if by == STEPS:
        return Cycles(by, estimate.time[1:][estimate.stance[1:] & ~estimate.stance[:-1]])
    return Cycles(by, estimate.time[find_strokes(estimate.recorded[:, estimate.joints.index(by)])])


def _sampled(values: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Values (..., frames, parts) at `frames` (cycles, phases), which need not be whole."""
    before = frames.astype(int).clip(max=values.shape[-2] - 2)
    share = (frames - before)[..., None]
    return (1 - share) * values[..., before, :] + share * values[..., before + 1, :]
