"""The paper's claims, in our words, each with our result and the rule that gives its verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from flyleg_envs.activity.synergies import Synergies, compare_synergies
from flyleg_envs.checks.findings import ACTION, Checked
from flyleg_envs.checks.muscles import LEAST_AS_DECLARED
from flyleg_envs.tables.series import Series
from flyleg_envs.training.sweeps.comparison import ALPHA

if TYPE_CHECKING:
    from flyleg_envs.biomech.calibration.pipeline import CalibrationReport
    from flyleg_envs.biomech.conversion.converter import ConversionReport

Verdict = Literal["agrees", "in part", "differs", "not judged"]

_BARE, _BOTH = "Armature", "ArmatureDampingStiffness"
_STAGES = {"early": "the first fifth of training", "late": "the last fifth"}


@dataclass(frozen=True)
class Claim:
    paper: str
    here: str
    rule: str = ""  # what must hold for it to agree
    verdict: Verdict = "not judged"


def verdict(*held: bool) -> Verdict:
    return "agrees" if all(held) else "in part" if any(held) else "differs"


def of_recording(report: Mapping[str, Any]) -> Claim:
    error = report["mean_error_um"]
    return Claim(
        "Seven angles, with three at the trochanter, describe recorded grooming.",
        f"Within the joints' ranges, they miss the recorded joints by {error:.2f} µm on average. "
        "That shows only that the poses are in range, since keypoints settle six angles.",
    )


def of_moment_arms(checked: Checked) -> Claim:
    actions = [x for x in checked.findings if x.check == ACTION]
    wrong = [x.subject for x in actions if x.verdict == "FAILS"]
    right = len(actions) - len(wrong)
    here = f"{right} of {len(actions)} do in at least {LEAST_AS_DECLARED:g}% of the tested poses."
    return Claim(
        "The muscles turn their joints the way that anatomy says.",
        here + (f" These do not: {', '.join(wrong)}." if wrong else ""),
        "Every muscle passes flyleg check's test of its action",
        verdict(*(x.verdict == "passes" for x in actions)),
    )


def of_conversion(report: "ConversionReport") -> Claim:
    arm, force = report["moment_arm_error_um"], report["moving_force_error_percent"]
    return Claim(
        "One model runs in both OpenSim and MuJoCo.",
        f"In our conversion, moment arms differ by at most {arm:.2g} µm, and moving muscles' "
        f"forces by {force:.1f}% of their peak (RMS).",
        "Under 1 µm, and under 5%",
        verdict(arm < 1, force < 5),
    )


def of_calibration(report: "CalibrationReport") -> list[Claim]:
    parts, followed = [], {}
    for clip, replays in report["replays"].items():
        found = replays["OpenSim"]["after"]["r_squared"]
        followed[clip] = float(np.median([x or 0.0 for x in found.values()]))
        seen = "fitted" if clip in report["clips"] else "unseen"
        parts.append(f"{followed[clip]:.2f} on {clip} ({seen})")
    minutes = sum(joint["seconds"] for joint in report["joints"].values()) / 60
    generations = min(joint["generations"] for joint in report["joints"].values())
    return [
        Claim(
            "Calibrated muscles replay walking and grooming in OpenSim.",
            f"The median angle's r² is {', '.join(parts)}.",
            "Over 0.8 on each fitted clip",
            verdict(*(followed[clip] > 0.8 for clip in report["clips"])),
        ),
        Claim(
            "NSGA-II with 200 individuals and 40 generations takes about 20 hours.",
            f"{minutes:.1f} minutes for {report['population']} and {generations}, on the compiled "
            "engine.",
        ),
    ]


def of_synergies(walking: Synergies, grooming: Synergies, other_walking: Synergies) -> list[Claim]:
    both, parts = {"walking": walking, "grooming": grooming}, []
    for name, found in both.items():
        own, control = found.variance["uncentred"], found.variance["shuffled_uncentred"]
        parts.append(
            f"In {name}, {own[0]:.0%} and {own[2]:.0%}, but {control[0]:.0%} and {control[2]:.0%} "
            "after shuffling."
        )
    variances = [found.variance["uncentred"] for found in both.values()]
    across, within = (compare_synergies(walking, x)["cosines"] for x in (grooming, other_walking))
    listed = [", ".join(f"{x:.2f}" for x in cosines) for cosines in (across, within)]
    walked, groomed = (_trochanter_correlation(found.activity) for found in both.values())
    return [
        Claim(
            "One synergy explains over 80% of the variance, and three over 90%.",
            " ".join(parts),
            "Both, in each behaviour",
            verdict(*(x[0] > 0.8 for x in variances), *(x[2] > 0.9 for x in variances)),
        ),
        Claim(
            "Walking and grooming use different synergies.",
            f"The best pairs have cosines of {listed[0]}. With other walking they are {listed[1]}.",
            "One is under 0.9, and none is with other walking",
            verdict(True, min(within) >= 0.9) if min(across) < 0.9 else "differs",
        ),
        Claim(
            "The trochanter's flexors and extensors alternate in walking, and overlap in grooming.",
            f"Their summed activations correlate at {walked:+.2f} in walking, and at "
            f"{groomed:+.2f} in grooming.",
            "Negative, and then positive",
            verdict(walked < 0, groomed > 0),
        ),
    ]


def _trochanter_correlation(activity: Series) -> float:
    flexors, extensors = (
        sum(activity[name] for name in activity.columns if f"trochanter_{kind}" in name)
        for kind in ("flexor", "extensor")
    )
    return float(np.corrcoef(flexors, extensors)[0, 1])


def of_ablation(compared: Mapping[str, Any], minutes: float) -> list[Claim]:
    """`compared` is what the ablation gives for one task, and `minutes` the mean of its runs."""
    own = compared["variants"][_BOTH]
    late, idle = own["late"], own["no_excitation"]
    worst = _of_ranking("Armature alone ends worst.", compared, "late", _BARE, -1)
    return [
        Claim(
            "PPO learns to walk the leg through its muscles.",
            f"It scores {late['mean']:.2f} at the end, where no excitation scores {idle:.2f}.",
            "Its 95% interval lies above no excitation",
            verdict(late["low"] > idle),
        ),
        Claim(
            "A run of 15 million steps takes about 96 hours.",
            f"{minutes:.1f} minutes on one core for {own['steps'][-1] / 1e6:.2g} million, with our "
            "tuned PPO.",
        ),
        _of_ranking("Damping with stiffness learns fastest.", compared, "early", _BOTH, +1),
        _of_ranking("Damping with stiffness ends best.", compared, "late", _BOTH, +1),
        replace(worst, here="The same scores."),
    ]


def _of_ranking(paper: str, compared: Mapping[str, Any], stage: str, leg: str, side: int) -> Claim:
    """A leg that clearly passes `leg` on that side refutes the claim, whatever the others do."""
    way = "higher" if side > 0 else "lower"
    rule = f"It is {way} than each other leg, at a corrected p under {ALPHA}"
    if stage not in compared["tests"]:
        return Claim(paper, f"No run was scored in {_STAGES[stage]}.", rule)
    clear = []
    for test in compared["tests"][stage]:
        if leg in (test["first"], test["second"]):
            lead = side * test["effect"] * (1 if test["first"] == leg else -1)
            clear.append(np.sign(lead) if test["p_holm"] < ALPHA else 0)
    found: Verdict = "differs" if min(clear) < 0 else verdict(*(x > 0 for x in clear))
    means = ", ".join(f"{k} {x[stage]['mean']:.3f}" for k, x in compared["variants"].items())
    return Claim(paper, f"Over {_STAGES[stage]}: {means}.", rule, found)
