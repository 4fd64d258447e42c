"""What a build of the physiological leg found, and a page that lists every change to the scans."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

import numpy as np

from flyleg_envs.biomech.calibration.genes import fibres_of, genomes
from flyleg_envs.biomech.calibration.replays import plain_model
from flyleg_envs.biomech.conversion.survey import survey_mujoco
from flyleg_envs.biomech.physiology.confirmation import Followed
from flyleg_envs.biomech.physiology.movements import WEIGHTS
from flyleg_envs.biomech.physiology.recordings import KINDS
from flyleg_envs.biomech.physiology.search import Fit
from flyleg_envs.markdown import escape, table
from flyleg_envs.model.anatomy import SPECIFIC_TENSION, Anatomy
from flyleg_envs.motion.library import load_clips

STAGES = ("prior", "NSGA-II", "gradients")


class FitReport(TypedDict):
    name: str
    table: str | None  # that it became, if it was kept
    losses: dict[str, float]  # of the shortfalls and the charges, after each of the `STAGES`
    error_um: dict[str, float]  # the RMS error of the landmarks, in each kind of movement
    unmet_torque: dict[str, float]  # RMS, µN mm
    seconds: float  # on one core


class PhysiologyReport(TypedDict):
    format: int
    seed: int
    fits: list[FitReport]
    failed_checks: list[str]
    unseen: dict[str, Followed]
    confirmed: bool  # whether the leg follows every unseen clip in OpenSim
    workers: int
    seconds_after_the_fits: float


def describe(name: str, fit: Fit, kept_as: str | None) -> FitReport:
    errors = dict(zip(WEIGHTS, fit.errors.T, strict=True))
    return FitReport(
        name=name,
        table=kept_as,
        losses=dict(zip(STAGES, fit.losses.tolist(), strict=True)),
        error_um=dict(zip(KINDS, (1000 * errors["position"]).tolist(), strict=True)),
        unmet_torque=dict(zip(KINDS, errors["torque"].tolist(), strict=True)),
        seconds=round(fit.seconds, 1),
    )


def faults(report: PhysiologyReport) -> list[str]:
    found = [f"The leg fails a check. {x}" for x in report["failed_checks"]]
    return found if report["confirmed"] else [*found, "In OpenSim, it does not follow every clip."]


def to_markdown(
    report: PhysiologyReport, start: Anatomy, leg: Anatomy, others: Sequence[Anatomy]
) -> str:
    unseen = [
        (clip, *(f"{x:.0f}" for x in errors.values())) for clip, errors in report["unseen"].items()
    ]
    verdict = "".join(f"- {escape(x)}\n" for x in faults(report))
    return _PAGE.format(
        verdict=verdict or "It passes every check, and OpenSim confirms it.\n",
        arms=table(_ARM_COLUMNS, _arms(start, leg, others)),
        muscles=table(_MUSCLE_COLUMNS, _muscles(start, leg, others)),
        points=table(("Muscle", "Point", "On", "x", "y", "z", "Distance"), _moves(start, leg)),
        armature=", ".join(f"`{x.name}` {leg.passive_of(x).armature:g}" for x in leg.joints),
        fits=table(("Fit", "Kept as", *STAGES, *KINDS), map(_fit_row, report["fits"])),
        unseen=table(("Clip", "MuJoCo", "OpenSim", "A leg that keeps still"), unseen),
    )


_MUSCLE_COLUMNS = (
    *("Muscle", "Action", "Peak force, µN", "In the other fits", "Specific tension, mN/mm²"),
    *("Optimal length, mm", "Tendon, mm", "Top speed, lengths/s"),
)
_ARM_COLUMNS = ("Muscle", "Scanned", "Fitted", "Turned by", "In the other fits")
_PAGE = """\
# The physiological leg's fit

{verdict}
## Muscles

Actions are assumed from the muscles' names, and every figure is fitted. The specific tension is
the peak force over the cross-section at which the paper's OpenSim muscle would have 28 mN/mm². The
accessory tibia flexor has no scan, and is assumed to have a quarter of the main flexor's.

{muscles}
## Path points that were moved

In µm, from the scanned place and in the segment's frame. Points count from 0 at the origin. No
scanned muscle gained or lost one.

{points}
## What that does to the moment arms

The median arms in clean walking, in µm about the joint's yaw, pitch and roll, and the angle between
the two. A muscle that has turned far does another job than its scan would.

{arms}
## Armature

In g mm²: {armature}.

## Fits

A `start` is fitted to the scans, and an `other` to a random leg near them. The first three figures
are the loss on the checks and the charges, at that leg and after each stage. The last three are the
RMS error of the landmarks in µm and of the torque in µN mm, on the movements that were fitted.

{fits}
## Unseen recordings

The mean error of the landmarks in µm, under iLQG with a receding horizon. It plans on the MJCF, and
drives either that or the `.osim`.

{unseen}"""


def _muscles(start: Anatomy, leg: Anatomy, others: Sequence[Anatomy]) -> Iterator[Sequence[str]]:
    for index, (scanned, muscle) in enumerate(zip(start.muscles, leg.muscles, strict=True)):
        own, forces = fibres_of(muscle), [fibres_of(x.muscles[index]).force for x in others]
        yield (
            muscle.name,
            ", ".join(muscle.action),
            f"{own.force:.0f}",
            f"{min(forces):.0f}–{max(forces):.0f}" if forces else "",
            f"{SPECIFIC_TENSION / 1000 * own.force / fibres_of(scanned).force:.0f}",
            f"{own.optimal_fiber_length:.3f}",
            f"{own.tendon_slack_length:.3f}",
            f"{own.max_velocity:.0f}",
        )


def _moves(start: Anatomy, leg: Anatomy) -> Iterator[Sequence[object]]:
    for scanned, muscle in zip(start.muscles, leg.muscles, strict=True):
        for index, (old, new) in enumerate(zip(scanned.path, muscle.path, strict=True)):
            if old != new:
                shift = 1000 * np.subtract(new.position, old.position)
                sizes = (f"{x:.1f}" for x in (*shift, np.linalg.norm(shift)))
                yield muscle.name, index, new.segment, *sizes


def _arms(start: Anatomy, leg: Anatomy, others: Sequence[Anatomy]) -> Iterator[Sequence[str]]:
    poses = np.vstack([clip.qpos[::10] for clip in load_clips("clean-train")])
    surveys = (survey_mujoco(plain_model(x), poses, 0 * poses) for x in (start, leg, *others))
    arms = 1000 * np.array([np.median(x.moment_arms, axis=0) for x in surveys])
    ways = arms / np.linalg.norm(arms, axis=-1, keepdims=True)
    turns = np.degrees(np.arccos(np.sum(ways[1:] * ways[0], axis=-1).clip(-1, 1)))
    for joint in genomes(start).values():
        for k in joint.muscles:
            own, *rest = turns[:, k]
            before, after = (", ".join(f"{x:z.0f}" for x in y[k, joint.joints]) for y in arms[:2])
            spread = f"{min(rest):.0f}–{max(rest):.0f}°" if rest else ""
            yield start.muscles[k].name, before, after, f"{own:.0f}°", spread


def _fit_row(fit: FitReport) -> Sequence[str]:
    losses = (f"{x:,.0f}" for x in fit["losses"].values())
    errors = (f"{fit['error_um'][x]:.1f}, {fit['unmet_torque'][x]:.2f}" for x in KINDS)
    return fit["name"], fit["table"] or "", *losses, *errors
