"""Each tutorial runs from start to finish, in processes of its own, and gives what it promises."""

import csv
import json
import re
import shutil
from pathlib import Path

import imageio.v3 as imageio
import numpy as np

import flyleg_envs
from flyleg_envs.motion.steps import find_steps, mean_phase
from flyleg_envs.plots.gait import headings
from tests.processes import FLYLEG, python, run
from tests.task.own_tasks import REACH
from tests.test_docs import CHECKOUT, blocks, check_without_running, commands

SCRIPT = [FLYLEG[0], "-P", *FLYLEG[1:]]  # as the installed command, which ignores its folder


def follow(name, *more, changes=()):
    """Save any file that it says to, run its Python and `more` as one script, then its commands.

    Each change, such as a smaller budget, replaces a text that the page must have.
    """
    page = CHECKOUT / "docs" / "tutorials" / f"{name}.md"
    found = blocks(page)
    for old, new in changes:
        assert any(old in block for _, block in found)
        found = [(language, block.replace(old, new)) for language, block in found]
    scripts = [block for language, block in found if language == "python"]
    if saved := re.search(r"Save this as `(.+?)`", page.read_text(encoding="utf-8")):
        Path(saved[1]).write_text(scripts.pop(0), encoding="utf-8")
    said = [python("\n".join([*scripts, *more])).stdout] if scripts else []
    for words in (x for language, block in found if language == "console" for x in commands(block)):
        check_without_running(words)
    lines = [words for language, block in found if language == "sh" for words in commands(block)]
    return said + [run([*SCRIPT, *words]).stdout for words in lines]


def rows(path):
    with Path(path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_fly_trains_and_a_weakened_muscle_slows_it():
    """The shipped policy, which is that run's first seed, stands in for four minutes' training."""
    tiny = "steps=12288 checkpoints=1 report=false +env.arguments.max_episode_steps=10"
    changes = [
        ("out=runs/walk", f"out=runs/walk {tiny}"),
        ('load_policy("runs/walk"', 'load_policy("ppo"'),
        ("lesion runs/walk", "lesion ppo"),
    ]
    ends = "print(*(x.get_xdata()[-1] for x in axes.lines))"
    whole, half, quarter, none = map(float, follow("walk", ends, changes=changes)[0].split())
    assert min(whole, half) > 14 > quarter > 2 * none
    assert imageio.imread("weakened.png").std() > 10
    assert Path("runs/walk/policy.npz").exists()
    lost = {x["muscle"]: float(x["score lost"]) for x in rows("lesions/lesions.csv")}
    assert lost["lm_sternal_posterior_rotator"] > 0.3 > lost["lf_tibia_flexor"]


def test_an_agent_in_plain_pytorch_becomes_verified_entries_with_an_aggregate():
    follow("agent", changes=[("2_000_000, None", "2048, 4")])
    assert len(list(Path("board/entries").glob("mine-*/seed0.onnx"))) == 3
    assert "## The leg suite" in Path("board/README.md").read_text(encoding="utf-8")
    assert len(rows("score.csv")) == 7
    assert imageio.imread("score.png").std() > 10


def test_a_recording_becomes_a_figure_of_two_groups(reference_data):
    shutil.copy(reference_data / "recordings/pose3d_aligned.pkl", ".")
    follow("recording")
    assert imageio.imread("fit.png").std() > 10
    assert len(list(Path("study").glob("*/activity.png"))) == 3
    assert {row["group"] for row in rows("cycles/cycles.csv")} == {"grooming", "walking"}
    assert imageio.imread("cycles/cycles.png").std() > 10


def test_a_task_in_a_file_of_its_own_is_trained_scored_and_filmed():
    follow("task")
    assert len(REACH.splitlines()) < 50
    trained = json.loads(Path("runs/reach/run.json").read_text(encoding="utf-8"))["result"]
    assert trained["reward_near"] > 0.1 + flyleg_envs.evaluate("zero", "Reach-v0").score
    assert imageio.imread("runs/reach/tracking.mp4").shape == (100, 720, 1280, 3)
    assert "FLYLEG_TASKS" in run([*SCRIPT, "evaluate", "runs/reach"], code=1).stderr
    again = run([*SCRIPT, "evaluate", "runs/reach", "--json"], FLYLEG_TASKS="reach.py").stdout
    assert json.loads(again)["score"] == trained["score"]
    assert flyleg_envs.evaluate("runs/reach").score == trained["score"]


KEEP_THE_WALKS = """
for name, run in ("walk", walk), ("numb", numb):
    claws = run.landmarks[:, [run.limb.landmarks.index(x) for x in run.limb.claws]]
    np.savez(name, qpos=run.qpos, claws=claws, **run.ground)
"""


def walked(name):
    """Speed in mm/s of a walk with no fall. Then, after its first second, its turn and steps."""
    with np.load(f"{name}.npz") as kept:
        ground = dict(kept)
    qpos, claws = ground.pop("qpos"), ground.pop("claws")
    legs = "lf", "lm", "lh", "rf", "rm", "rh"
    touching = np.column_stack([ground.pop(f"{leg}_claw")[:, 2] > 0 for leg in legs])
    assert len(qpos) == 2501
    assert ground
    assert not np.any(list(ground.values())), "The body touched the floor."
    speed = np.linalg.norm(qpos[-1, :2] - qpos[0, :2]) / 5
    turn_deg = np.degrees(np.ptp(headings(qpos[500:])))
    return speed, turn_deg, find_steps(claws[500:], touching[500:], qpos[500:])


def test_a_nerve_cord_in_the_loop():
    said = follow("network", KEEP_THE_WALKS)[0].splitlines()
    measured, cut, shuffled = np.array(re.findall(r"[\d.]+", said[0]), float).reshape(3, 2)
    assert (measured > 1.4 * np.maximum(cut, shuffled)).all()
    for picture in "reflex.png", "rhythm.png", "reflex/simulation.png":
        assert imageio.imread(picture).std() > 10

    speed, turn_deg, steps = walked("walk")
    assert speed >= 5
    assert turn_deg < 30
    assert steps.ground_share < 0.2
    assert ((steps.touchdown_rate > 11) & (steps.touchdown_rate < 14)).all()
    assert min(np.median(steps.lift[steps.leg == leg]) for leg in range(6)) > 0.12
    assert abs(mean_phase(steps.phase[steps.leg == 1, 4]) - 0.5) < 0.05  # rm after lm
    _, turn_deg, steps = walked("numb")
    assert turn_deg > 90
    assert abs(mean_phase(steps.phase[steps.leg == 1, 4]) - 0.25) < 0.05
