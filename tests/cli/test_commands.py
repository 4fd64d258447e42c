import json

import pytest

from flyleg_envs.cli import main
from flyleg_envs.files import asset

COMMANDS = [
    *("list", "evaluate", "view", "bench", "train", "ablate", "import", "biomech"),
    *("optimize", "simulate", "lesion", "infer", "biomech calibrate", "biomech path"),
    *("biomech synergies", "biomech sensitivity", "biomech compare"),
    *("leaderboard add", "leaderboard verify", "leaderboard build"),
]


@pytest.mark.parametrize("command", COMMANDS)
def test_help(capsys, command):
    with pytest.raises(SystemExit) as stop:
        main([*command.split(), "--help"])
    assert stop.value.code == 0
    assert capsys.readouterr().out.startswith(f"usage: flyleg {command}")


def test_list(flyleg):
    listed = json.loads(flyleg("list", "--json"))
    assert (len(listed["environments"]), len(listed["joints"]), len(listed["muscles"])) == (
        13,
        7,
        15,
    )
    assert {"walk", "groom"} <= set(listed["clips"])
    assert "FlyLegTrack-Groom-ArmatureDamping-v0" in flyleg("list")


def test_evaluate_passes_arguments_on(flyleg):
    def score(*words):
        return json.loads(flyleg("evaluate", "ppo", "--json", *words))["score"]

    assert score("--set", 'strength={"tibia_extensor": 0}') < score() - 0.05
    assert "Choose from model" in flyleg("evaluate", "zero", "--set", "speed=1", fails=True)


def test_bench_covers_each_front_and_engine(flyleg):
    options = ["--envs", 2, "--threads", 1, 2, "--seconds", 0.02, "--json"]
    rows = json.loads(flyleg("bench", *options, "--baseline", asset("models", "published.xml")))
    cases = [(x["front"], x["engine"], x["threads"]) for x in rows["timings"]]
    singles = [(front, "mujoco", 1) for front in ("baseline", "gym.make", "dm_control")]
    assert cases == singles + [("make_vec", x, n) for x in ("mujoco", "compiled") for n in (1, 2)]
    assert all(x["steps_per_second"] > 0 and x["ratio"] > 0 for x in rows["timings"])
    assert "missing.xml" in flyleg("bench", "--baseline", "missing.xml", fails=True)
