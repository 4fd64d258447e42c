"""Compare learning curves over seeds, by bootstrap intervals and corrected rank tests."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

from flyleg_envs.training.sweeps.curves import EARLY

ALPHA = 0.05

_PERMUTATIONS = 20_000  # which is all of them, for up to eight seeds of each leg
_GRID = np.linspace(0, 1, 21)  # shares of the budget
_EARLY, _LATE = slice(1, 5), slice(-4, None)  # the first fifth after the start, and the last fifth

Curve = Sequence[Mapping[str, Any]]


def compare(
    variants: Mapping[str, Sequence[Curve]],
    idle: Mapping[str, float],
    optimal: Mapping[str, float] | None = None,
) -> dict[str, Any]:
    """The figures for one task, from each variant's curves and any scores when idle and by iLQG."""
    described, samples = {}, {}
    early = all(map(is_scored_early, variants.values()))
    for name, curves in variants.items():
        floor, ceiling = idle.get(name), (optimal or {}).get(name)
        samples[name] = measures(curves, floor, ceiling, early)
        described[name] = {
            "seeds": len(curves),
            "no_excitation": floor,
            "optimal": ceiling,
            "steps": _on_grid(curves, "steps").mean(axis=0).tolist(),
            "curve": interval(_on_grid(curves, "score")),
            **{measure: interval(values) for measure, values in samples[name].items()},
        }
    tests = {
        measure: rank_tests({name: values[measure] for name, values in samples.items()})
        for measure in next(iter(samples.values()))
    }
    return {
        "variants": described,
        "tests": tests,
        "warning": seed_warning([len(curves) for curves in variants.values()]),
    }


def measures(
    curves: Sequence[Curve],
    idle: float | None,
    optimal: float | None = None,
    with_early: bool = True,
) -> dict[str, np.ndarray]:
    """Each measure's value for each curve, of those that the given scores allow."""
    scores = _on_grid(curves, "score")
    early, late = scores[:, _EARLY].mean(axis=1), scores[:, _LATE].mean(axis=1)
    found = {"early": early} if with_early else {}
    if idle is None:
        return found | {"late": late}
    if with_early:
        found["early_gain"] = early - idle
    if optimal is None:
        return found | {"late": late, "late_gain": late - idle}
    return found | {"late": late, "late_share": (late - idle) / max(optimal - idle, 1e-9)}


def is_scored_early(curves: Sequence[Curve]) -> bool:
    """Whether each has a point in the first fifth. Otherwise its early score would be a guess."""
    return all(any(0 < point["done"] <= EARLY for point in curve) for curve in curves)


def interval(samples: np.ndarray) -> dict[str, Any]:
    """The mean over the first axis, with its 95% percentile bootstrap interval."""
    picks = np.random.default_rng(0).integers(len(samples), size=(10_000, len(samples)))
    low, high = np.quantile(samples[picks].mean(axis=1), [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    return {"mean": samples.mean(axis=0).tolist(), "low": low.tolist(), "high": high.tolist()}


def rank_tests(samples: Mapping[str, np.ndarray]) -> list[dict[str, Any]]:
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
