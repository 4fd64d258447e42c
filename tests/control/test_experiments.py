"""Lesions, and activity inferred from a recording."""

import csv
import json
from pathlib import Path

import mujoco
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs.control import Pulse, infer, simulate
from flyleg_envs.leaderboard.entry import OWN_BOARD
from flyleg_envs.model.limb import load_limb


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


@pytest.mark.parametrize("method", ["policy", "ilqg", "so"])
def test_a_planted_burst_is_inferred(method):
    drive = {"tibia_extensor": Pulse(0.5, 0.03, 0.03), "tibia_flexor": 0.0}
    made = simulate("calibrated", drive, duration=0.1)
    inference = infer(flyleg_envs.Clip(made.time, made.qpos), method)
    extensor = inference.activations[:, 14]
    assert extensor[16:28].mean() > extensor[:13].mean() + 0.15
    assert inference.report["rmse_deg"]["tibia_pitch"] < 4


def test_a_motion_that_the_leg_cannot_make_is_marked():
    walk = flyleg_envs.load_clip("walk")
    usual, hurried = (infer(flyleg_envs.Clip(walk.time / x, walk.qpos)).report for x in (1, 5))
    assert usual["poorly_tracked_percent"] < 10 and hurried["poorly_tracked_percent"] > 60


def test_from_a_pose_file_in_one_command(flyleg):
    walk, limb = flyleg_envs.load_clip("walk"), load_limb("published")
    data, points = mujoco.MjData(limb.model), []
    for data.qpos[:] in walk.qpos[:100:2]:
        mujoco.mj_kinematics(limb.model, data)
        points.append([*data.xanchor[[0, 3, 6]], data.site("landmark_tarsus1").xpos.copy()])
    np.savez(
        "fly.npz", **dict(zip(("L1A", "L1B", "L1C", "L1D"), np.swapaxes(points, 0, 1), strict=True))
    )
    assert "--fps" in flyleg("infer", "fly.npz", fails=True) and not Path("fly-policy").exists()
    report = json.loads(flyleg("infer", "fly.npz", "--fps", 250, "--json"))
    assert report["landmark_error_um"] < 100 and report["import"]["mean_error_um"] < 2
    with Path("fly-policy/activity.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    errors = [float(row["landmark error (µm)"]) for row in rows]
    assert np.mean(errors) == pytest.approx(report["landmark_error_um"])
    assert len(rows) == 98 and "tibia_flexor activation" in rows[0]
    assert Path(report["figure"]).stat().st_size
    assert "fly-policy exists" in flyleg("infer", "fly.npz", "--fps", 250, fails=True)
    other = "--model", "published", "--method", "policy"
    assert "only the calibrated" in flyleg("infer", "walk", *other, fails=True)
    assert "for importing" in flyleg("infer", "walk", "--leg", "right", fails=True)
