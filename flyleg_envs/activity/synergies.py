"""Factorise muscle activity into a few synergies: activity ≈ time courses @ weights."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np
from scipy.optimize import linear_sum_assignment, nnls
from scipy.spatial.distance import cdist

from flyleg_envs.envs.synergy_actions import write_weights
from flyleg_envs.extras import require
from flyleg_envs.files import PathLike, writable_file, write_columns
from flyleg_envs.progress import progress
from flyleg_envs.tables.series import Series
from flyleg_envs.values import Count, Whole, declared

MOST = 6  # synergies in the table of variance, unless more are asked for
_RESTARTS, _SHUFFLES = 3, 5
_ALWAYS_ON = 0.05  # of the highest level of any muscle, in three frames of four
_ROUNDING = 1e-6  # a level this far below 0 is an optimiser's tolerance


@dataclass(frozen=True, eq=False)
class Synergies:
    """`variance` has a value for 1, 2, … synergies under each of its four keys."""

    activity: Series
    weights: np.ndarray  # (synergies, muscles), each with a largest weight of 1
    courses: np.ndarray  # (frames, synergies)
    variance: dict[str, list[float]]

    @property
    def always_on(self) -> list[str]:
        """The muscles that stay high. They raise the uncentred variance with no coordination."""
        usual = np.percentile(self.activity.values, 25, axis=0)
        high = usual > _ALWAYS_ON * self.activity.values.max()
        return [name for name, is_on in zip(self.activity.columns, high, strict=True) if is_on]

    def save(self, folder: PathLike, name: str) -> list[Path]:
        weights, courses = (
            writable_file(Path(folder, f"{name}_{part}.csv"), self.activity.inputs)
            for part in ("weights", "courses")
        )
        columns = {f"synergy {k}": x for k, x in enumerate(self.courses.T, start=1)}
        return [
            write_weights(weights, self.weights, self.activity.columns),
            write_columns(courses, {"time (s)": self.activity.time} | columns),
        ]


class SynergyComparison(TypedDict):
    partners: list[int]  # for each of the first's synergies, the second's, counted from 1
    cosines: list[float]
    shared_uncentred: float  # the share of the second's variance that the first's weights explain
    shared_centred: float


@declared
def find_synergies(
    activity: Series, count: int = 3, *, seed: Whole = 0, show_progress: bool = False
) -> Synergies:
    """By non-negative matrix factorisation, with the variance that each number of them explains.

    Uncentred variance is the sum of squares, much of which each muscle's mean level explains.
    Centred variance is about those means. The control shuffles each muscle's frames on its own.
    """
    values = checked_levels(activity, count)
    rng = np.random.default_rng(seed)
    shuffled = [rng.permuted(values, axis=0) for _ in range(_SHUFFLES)]
    rows, most = [], min(max(MOST, count), *values.shape)
    with progress("Factorising", most, show_progress) as update:
        for k in range(1, most + 1):
            courses, weights = factorise(values, k, seed, _RESTARTS)
            control = [explained(x, np.matmul(*factorise(x, k, seed))) for x in shuffled]
            rows.append((*explained(values, courses @ weights), *np.mean(control, axis=0)))
            if k == count:
                found = weights, courses
            update(k)
    keys = ("uncentred", "centred", "shuffled_uncentred", "shuffled_centred")
    return Synergies(activity, *found, dict(zip(keys, np.transpose(rows).tolist(), strict=True)))


def compare_synergies(first: Synergies, second: Synergies) -> SynergyComparison:
    """Each of the first's best partner, their cosines, and how well the first's fit the second."""
    ours, theirs = first.activity.columns, second.activity.columns
    if set(ours) != set(theirs) or len(first.weights) != len(second.weights):
        raise ValueError("Synergies compare only if they are as many, and of the same muscles.")
    order = [theirs.index(name) for name in ours]
    partners, cosines = match(first.weights, second.weights[:, order])
    values = second.activity.values[:, order]
    courses = np.array([nnls(first.weights.T, frame)[0] for frame in values])
    uncentred, centred = explained(values, courses @ first.weights)
    return {
        "partners": (partners + 1).tolist(),
        "cosines": cosines.tolist(),
        "shared_uncentred": uncentred,
        "shared_centred": centred,
    }


@declared
def checked_levels(activity: Series, count: Count) -> np.ndarray:
    values = np.asarray(activity.values, dtype=float)
    if count > min(values.shape):
        raise ValueError(f"There can be at most {min(values.shape)} synergies here. Ask for fewer.")
    if len(wrong := np.argwhere(~(values >= -_ROUNDING) | np.isinf(values))):
        frame, muscle = wrong[0]
        raise ValueError(
            f"{activity.columns[muscle]} is {values[frame, muscle]:g} at "
            f"{activity.time[frame]:g} s. Synergies need levels of 0 or more: rectify the signal."
        )
    if np.ptp(values, axis=0).max() < _ROUNDING:
        raise ValueError("The activity never changes, so it has no synergies. Give one that does.")
    return values.clip(min=0.0)


def factorise(
    values: np.ndarray, count: int, seed: int, restarts: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Time courses and weights, the largest contribution first."""
    require("biomech", "sklearn")
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning

    fits = []
    for index, init in enumerate(["nndsvda"] + ["random"] * restarts):
        model = NMF(count, init=init, max_iter=1000, tol=1e-5, random_state=seed + index)
        # The last digits settle slowly, and the variance says how good the fit is.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            courses = model.fit_transform(values)
        fits.append((model.reconstruction_err_, courses, model.components_))
    _, courses, weights = min(fits, key=lambda fit: fit[0])
    largest = np.maximum(weights.max(axis=1), 1e-300)
    order = np.argsort(-np.linalg.norm(courses, axis=0) * np.linalg.norm(weights, axis=1))
    return (courses * largest)[:, order], (weights / largest[:, None])[order]


def explained(values: np.ndarray, fitted: np.ndarray) -> tuple[float, float]:
    """The share of the uncentred, and of the centred, variance."""
    missed = np.sum((values - fitted) ** 2)
    uncentred, centred = (np.sum(x**2) for x in (values, values - values.mean(axis=0)))
    return float(1 - missed / uncentred), float(1 - missed / centred)


def match(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of `first`, its partner in `second` and their cosine, in the best pairing."""
    cosines = np.nan_to_num(1 - cdist(first, second, "cosine"))  # 0 for a synergy with no weights
    rows, partners = linear_sum_assignment(cosines, maximize=True)
    return partners, cosines[rows, partners]
