"""Lesions."""

import json
from pathlib import Path

import pytest

import flyleg_envs
from flyleg_envs.leaderboard.entry import OWN_BOARD


def test_a_lesion_costs_most_at_its_own_joint(flyleg):
    plan = (
        OWN_BOARD / "entries/ilqg-walk/seed0.npz"
    )  # with no feedback, which would spread the loss
    result = json.loads(flyleg("lesion", plan, "--out", "o", "--json"))
    for muscle, joint in ("tibia_flexor", "tibia"), ("sterno_tergo_trochanter_extensor_a", "troch"):
        added = result["muscles"][muscle]["added_rmse_deg"]
        assert max(added, key=added.get).startswith(joint)
    direct = flyleg_envs.evaluate(plan, strength={"tibia_flexor": 0}).score
    assert result["muscles"]["tibia_flexor"]["score"] == pytest.approx(direct, abs=1e-4)
    assert len(Path(result["table"]).read_text().splitlines()) == 16
    assert Path(result["figure"]).stat().st_size
