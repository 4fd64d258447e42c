"""Compare learning curves over seeds, between legs, and from one condition to the next."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

from flyleg_envs.training.sweeps.curves import EARLY
from flyleg_envs.training.sweeps.legs import benefits

ALPHA = 0.05

_PERMUTATIONS = 20_000  # which is all of them, for up to eight seeds of each leg
_GRID = np.linspace(0, 1, 21)  # shares of the budget
_EARLY, _LATE = slice(1, 5), slice(-4, None)  # the first fifth after the start, and the last fifth

Curve = Sequence[Mapping[str, Any]]
Variants = Mapping[str, Sequence[Curve]]  # a curve for each seed
Scores = Mapping[str, float]  # of every variant, or of none
Samples = dict[str, np.ndarray]  # by variant, a value for each seed


def compare(variants: Variants, idle: Scores, optimal: Scores | None = None) -> dict[str, Any]:
    """The figures for one task, from each variant's curves and any scores when idle and by iLQG."""
    samples = measures(variants, idle, optimal)
    described = {
        name: {
            "seeds": len(curves),
            "no_excitation": idle.get(name),
            "optimal": optimal[name] if optimal else None,
            "steps": _on_grid(curves, "steps").mean(axis=0).tolist(),
            "curve": interval(_on_grid(curves, "score")),
            **{measure: interval(x[name]) for measure, x in samples.items()},
        }
        for name, curves in variants.items()
    }
    tests = {measure: rank_tests(x) for measure, x in samples.items()}
    warning = seed_warning([len(curves) for curves in variants.values()])
    return {"variants": described, "tests": tests, "warning": warning}


def measures(variants: Variants, idle: Scores, optimal: Scores | None) -> dict[str, Samples]:
    """Those that the curves and the given scores allow."""
    periods = {"early": _EARLY} if all(map(is_scored_early, variants.values())) else {}
    scores, found = {name: _on_grid(x, "score") for name, x in variants.items()}, {}
    for period, shares in (periods | {"late": _LATE}).items():
        found[period] = {name: x[:, shares].mean(axis=1) for name, x in scores.items()}
        if idle:
            found[f"{period}_gain"] = {name: x - idle[name] for name, x in found[period].items()}
    if idle and optimal:
        gains = found.pop("late_gain").items()
        found["late_share"] = {name: x / max(optimal[name] - idle[name], 1e-9) for name, x in gains}
    return found


def is_scored_early(curves: Sequence[Curve]) -> bool:
    """Whether each has a point in the first fifth. Otherwise its early score would be a guess."""
    return all(any(0 < point["done"] <= EARLY for point in curve) for curve in curves)


def interval(samples: np.ndarray) -> dict[str, Any]:
    """The mean over the first axis, with its 95% percentile bootstrap interval."""
    picks = np.random.default_rng(0).integers(len(samples), size=(10_000, len(samples)))
    low, high = np.quantile(samples[picks].mean(axis=1), [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    return {"mean": samples.mean(axis=0).tolist(), "low": low.tolist(), "high": high.tolist()}


def rank_tests(samples: Samples) -> list[dict[str, Any]]:
    """A two-sided Mann–Whitney U test for each pair.

    `effect` is the rank-biserial correlation: 1 if every seed of `first` beats all of `second`.
    """
    tests = []
    for (first, a), (second, b) in itertools.combinations(samples.items(), 2):
        u, p = map(float, stats.mannwhitneyu(a, b, alternative="two-sided", method=_method(a, b)))
        tests.append(
            {
                "first": first,
                "second": second,
                "difference": float(a.mean() - b.mean()),
                "u": u,
                "p": 1.0 if math.isnan(p) else p,
                "effect": 2 * u / (len(a) * len(b)) - 1,
            }
        )
    return corrected(tests)


def _method(a: np.ndarray, b: np.ndarray) -> Any:
    """With ties SciPy would take a normal approximation, whose p is too low for a few seeds."""
    if len({*a, *b}) == len(a) + len(b):
        return "auto"
    return stats.PermutationMethod(_PERMUTATIONS, rng=0) if min(len(a), len(b)) > 1 else "exact"


def growth(samples: Mapping[str, Samples]) -> dict[str, Any]:
    """Each benefit in each condition, and the tests of its change from one to the next.

    `samples` are one measure's, by condition. A leg needs two seeds or more in every condition.
    """
    first, *_ = samples.values()
    legs = [leg for leg in first if all(len(x.get(leg, ())) > 1 for x in samples.values())]
    found, tests = {}, []
    for name, pairs in benefits(legs).items():
        weights = {}
        for without, with_it in pairs:
            weights[without], weights[with_it] = -1 / len(pairs), 1 / len(pairs)
        terms = {
            condition: [(weight, by_leg[leg]) for leg, weight in weights.items()]
            for condition, by_leg in samples.items()
        }
        found[name] = {condition: contrast(x) for condition, x in terms.items()}
        for before, after in itertools.pairwise(samples):
            change = contrast([*terms[after], *((-weight, x) for weight, x in terms[before])])
            tests.append({"benefit": name, "from": before, "to": after, **change})
    return {"benefits": found, "tests": corrected(tests)}


def contrast(terms: Sequence[tuple[float, np.ndarray]]) -> dict[str, Any]:
    """A weighted sum of independent means, with Welch's 95% interval and two-sided p.

    Runs that do not differ at all say nothing about chance, so their p is 1.
    """
    mean = float(sum(weight * x.mean() for weight, x in terms))
    if not any(np.ptp(x) for _, x in terms):
        return {"mean": mean, "low": mean, "high": mean, "p": 1.0}
    variances = np.array([weight**2 * x.var(ddof=1) / len(x) for weight, x in terms])
    freedom = variances.sum() ** 2 / np.sum(variances**2 / [len(x) - 1 for _, x in terms])
    error = np.sqrt(variances.sum())
    margin = float(stats.t.isf(ALPHA / 2, freedom) * error)
    p = float(2 * stats.t.sf(abs(mean) / error, freedom))
    return {"mean": mean, "low": mean - margin, "high": mean + margin, "p": p}


def corrected(tests: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The tests, each with `p_holm`: its `p` after Holm's correction for all of them."""
    adjusted = holm([test["p"] for test in tests])
    return [test | {"p_holm": p} for test, p in zip(tests, adjusted, strict=True)]


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1.0).tolist()


def seed_warning(seeds: Sequence[int]) -> str | None:
    """Says so if some pair could not differ significantly, however far apart its scores were."""
    pairs = list(itertools.combinations(seeds, 2))
    best = max(holm([min(1.0, 2 / math.comb(a + b, a)) for a, b in pairs]), default=0.0)
    if best <= ALPHA:
        return None
    enough = next(n for n in itertools.count(2) if 2 * len(pairs) / math.comb(2 * n, n) <= ALPHA)
    return (
        f"Too few seeds: with {min(seeds)}, a corrected p cannot fall below {best:.2g}, so "
        f"significance at {ALPHA} is not possible. Use seeds={enough} or more."
    )


def _on_grid(curves: Sequence[Curve], column: str) -> np.ndarray:
    """(curves, shares of the budget)"""
    points = ([[row[x] for row in curve] for x in ("done", column)] for curve in curves)
    return np.array([np.interp(_GRID, shares, values) for shares, values in points])
