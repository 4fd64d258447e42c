"""The paper's pipeline runs and resumes, and its verdicts follow planted results."""

import json
from pathlib import Path

import numpy as np
import pytest

from flyleg_envs.activity.synergies import find_synergies
from flyleg_envs.paper import claims
from flyleg_envs.tables.series import Series
from flyleg_envs.training.sweeps.comparison import compare

LEGS = ("Armature", "ArmatureDamping", "ArmatureStiffness", "ArmatureDampingStiffness")


@pytest.mark.parametrize(
    ("levels", "verdicts"),
    [
        ((0.3, 0.4, 0.5, 0.6), ["agrees", "agrees", "agrees"]),
        ((0.3, 0.5, 0.6, 0.5), ["agrees", "differs", "agrees"]),
        ((0.3, 0.3, 0.6, 0.6), ["agrees", "in part", "in part"]),
        ((0.2, 0.1, 0.1, 0.1), ["differs", "differs", "differs"]),
    ],
)
def test_the_ablations_verdicts(levels, verdicts):
    def curve(score):
        return [{"done": done, "steps": done * 1e6, "score": score} for done in (0, 0.1, 1)]

    spread = np.linspace(0, 0.01, 8)
    curves = {leg: [curve(x + y) for y in spread] for leg, x in zip(LEGS, levels, strict=True)}
    found = claims.of_ablation(compare(curves, dict.fromkeys(LEGS, 0.2)), minutes=1.0)
    learns, _, fastest, best, worst = (claim.verdict for claim in found)
    assert [learns, best, worst] == verdicts and fastest == best


@pytest.mark.parametrize(("lag", "verdict"), [(np.pi, "agrees"), (0.3, "in part")])
def test_the_trochanters_verdict(lag, verdict):
    def synergies(shift):
        phase = np.linspace(0, 4 * np.pi, 40)
        levels = 1 + np.sin(phase[:, None] + [0, shift, 1.0])
        names = ("trochanter_flexor_a", "trochanter_extensor", "tibia_flexor")
        return find_synergies(Series(phase, names, levels))

    assert claims.of_synergies(*map(synergies, (lag, 0.3, lag)))[-1].verdict == verdict


@pytest.mark.parametrize(
    ("grooming", "other_walking", "verdict"),
    [(1, 0, "agrees"), (1, 1, "in part"), (0, 0, "differs"), (0, 1, "differs")],
)
def test_synergies_must_differ_between_behaviours_and_not_within(grooming, other_walking, verdict):
    def synergies(shift):
        mixes = np.roll(np.repeat(np.eye(3), 2, axis=1), shift, axis=1)
        levels = np.tile(np.eye(3), (5, 1)) @ mixes
        names = ("trochanter_flexor", "trochanter_extensor", *"abcd")
        return find_synergies(Series(np.arange(15.0), names, levels))

    assert claims.of_synergies(*map(synergies, (0, grooming, other_walking)))[1].verdict == verdict


def test_every_step_runs_and_a_second_call_trains_nothing(flyleg, reference_data, monkeypatch):
    monkeypatch.setattr("flyleg_envs.training.sweeps.launching.cores", lambda: 1)  # imports once
    command = "reproduce", "--quick", "--out", "Özdil's (2)", "--json"
    first = json.loads(flyleg(*command))
    page = Path(first["page"]).read_text(encoding="utf-8")
    assert "quick trial" in page and all(x["paper"] in page for x in first["claims"])
    assert "In walking, 87% and 96%" in page

    out = Path("Özdil's (2)/quick")
    kept = [*out.glob("ablation/*/*/*/policy.npz"), *out.glob("calibration/search_*.npz")]
    written = [path.stat().st_mtime_ns for path in kept]
    assert json.loads(flyleg(*command)) == first
    assert len(kept) == 7 and [path.stat().st_mtime_ns for path in kept] == written
