"""What a build of the foreleg found, as plain data and as a page."""

from typing import TypedDict

import numpy as np

from flyleg_envs.checks.fitting.fibres import Fibres
from flyleg_envs.checks.fitting.movements import KINDS
from flyleg_envs.checks.fitting.scans import Scans
from flyleg_envs.checks.fitting.search import Fit
from flyleg_envs.markdown import table

_COLUMNS = {
    "torque": "Peak torque, µN mm",
    "tension": "Specific tension, mN/mm²",
    "strain": "Lengths a radian",
    "length": "Default length",
    "top_speed": "Top speed, lengths/s",
}


class FitReport(TypedDict):
    table: str | None  # that it became, if it was kept
    muscles: dict[str, dict[str, float]]  # each with its peak torque and the fields of `Fibres`
    unmet_torque: dict[str, float]  # the mean in µN mm, in each kind of movement
    failed_checks: list[str]
    seconds: float  # on one core


class ForelegReport(TypedDict):
    format: int
    seed: int
    iterations: int
    fits: list[FitReport]  # the leg's own is the first


def describe(scans: Scans, kept_as: str | None, fit: Fit, failures: list[str]) -> FitReport:
    fibres, arms = Fibres.of(fit.genes), np.linalg.norm(scans.arms, axis=1)
    figures = np.column_stack([arms * fibres.size(arms, scans.volumes)[1], *fibres])
    rows = [dict(zip(_COLUMNS, row, strict=True)) for row in figures.tolist()]
    return FitReport(
        table=kept_as,
        muscles=dict(zip(scans.names, rows, strict=True)),
        unmet_torque=dict(zip(KINDS, fit.unmet.tolist(), strict=True)),
        failed_checks=failures,
        seconds=round(fit.seconds, 1),
    )


def to_markdown(report: ForelegReport) -> str:
    fits, muscles = report["fits"], []
    for name, own in fits[0]["muscles"].items():
        torques = [fit["muscles"][name]["torque"] for fit in fits if fit["table"]]
        spread = f"{min(torques):.1f} to {max(torques):.1f}"
        muscles.append((name, *(f"{float(f'{x:.3g}'):g}" for x in own.values()), spread))
    rows = [
        (
            fit["table"] or "Not kept",
            *(f"{x:.3f}" for x in fit["unmet_torque"].values()),
            "; ".join(fit["failed_checks"]) or "None",
        )
        for fit in fits
    ]
    return (
        "# The fit of the foreleg\n\n"
        f"{table(('Muscle', *_COLUMNS.values(), 'Peak torque in the kept fits'), muscles)}\n"
        "The mean torque that the muscles do not give in the training clips, in µN mm:\n\n"
        f"{table(('Fit', *KINDS, 'Failed checks'), rows)}"
    )
