"""Write what a release pins: `python write_stored.py CHECKOUT FOLDER`, with that release installed.

The folder gets its public names, its flags, the examples of its manual, and a small file of each
stored format. A folder that a release wrote is never written again.
"""

import argparse
import contextlib
import inspect
import json
import os
import pkgutil
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import torch

import flyleg_envs
from flyleg_envs import Clip, activity, biomech, leaderboard, load_clip
from flyleg_envs.cli import make_parser
from flyleg_envs.model.anatomy import load_anatomy, save_anatomy
from flyleg_envs.motion.clip_file import write_clip
from flyleg_envs.training.run import train
from flyleg_envs.training.sweeps.ablation import ablate

TINY = ["report=false", "algo.policy.net_arch=[4]", "algo.envs=8"]
PPO = [*TINY, "algo.options.n_steps=32", "algo.options.batch_size=128"]
SAC = [*TINY, "algo=sac", "algo.options.learning_starts=32", "algo.options.buffer_size=64"]

GRADIENT = [*TINY, "algo=gradient"]


def names(checkout):
    """Those of the API reference, where a module stands for its `__all__`."""
    found = re.findall(r"^::: (\S+)", (checkout / "docs/api.md").read_text("utf-8"), re.M)
    for module in filter(inspect.ismodule, [pkgutil.resolve_name(x) for x in found]):
        found.remove(module.__name__)
        found += [f"{module.__name__}.{name}" for name in module.__all__]
    return {name: arguments(pkgutil.resolve_name(name)) for name in sorted(found)}


def arguments(thing):
    """The names that the reference shows in a function's signature."""
    shown = inspect.signature(thing).parameters.values() if inspect.isroutine(thing) else ()
    return sorted(x.name for x in shown if x.kind in (x.POSITIONAL_OR_KEYWORD, x.KEYWORD_ONLY))


def flags(parser, command="flyleg"):
    found = {command: sorted(flag for x in parser._actions for flag in x.option_strings)}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                found |= flags(inner, f"{command} {name}")
    return found


def examples(checkout):
    pages = [checkout / "README.md", *sorted(checkout.glob("docs/*.md"))]
    found = {x.name: re.findall(r"```(\w*)\n(.*?)```", x.read_text("utf-8"), re.S) for x in pages}
    return {name: blocks for name, blocks in found.items() if blocks}


def stop_a_run(out, settings):
    words = [sys.executable, "-m", "flyleg_envs.cli", "train", *settings, f"out={out}"]
    process = subprocess.Popen([*words, "checkpoints=4"])
    while len(list(Path(out).glob("checkpoints/step_*.npz"))) < 2:
        time.sleep(0.01)
    process.send_signal(signal.SIGTERM)
    process.wait()


def write_json(name, content):
    lines = (f"{json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in content.items())
    Path(name).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def write_benchmark_entry():
    env_id, facts = "FlyLegReach-v0", {"method": "linear", "steps": 0, "seconds": 1, "command": "-"}
    env = gym.make(env_id)
    (observed,), (driven,) = env.observation_space.shape, env.action_space.shape
    torch.manual_seed(0)
    layer = torch.nn.Linear(observed, driven).eval()
    layer.weight.data *= 0.01
    options = {"dynamic_shapes": [{0: "batch"}], "external_data": False}
    program = torch.onnx.export(layer, (torch.zeros(2, observed),), **options)
    for node in program.model.graph:  # whose notes name the files that were traced
        node.metadata_props.clear()
    program.save("linear.onnx")
    leaderboard.add("onnx", ["linear.onnx"], env_id=env_id, episodes=8, board="benchmark", **facts)
    Path("linear.onnx").unlink()


OWN_TASK = """import numpy as np

import flyleg_envs


class Lift(flyleg_envs.Task):
    steps = 10

    def start(self, episode):
        return flyleg_envs.Start(self.limb.model.key("default").qpos)

    def reward(self, leg, episode):
        return {"calm": np.exp(-np.linalg.norm(leg.qvel) / 100)}


def learn(env_id, arguments, seed, steps, folder):
    for done in 0, steps // 10, steps:
        yield done, lambda observation: np.full(20, 0.1 * seed)


flyleg_envs.register("StoredLift-v0", Lift)
"""


def write_own_task(folder):
    """What a user stores of a task that names no leg: runs, an entry and a learner's record."""
    folder.mkdir()
    with contextlib.chdir(folder):
        Path("stored_lift.py").write_text(OWN_TASK, encoding="utf-8")
        task = "env.id=stored_lift:StoredLift-v0"
        settings = [task, *PPO, "algo.critic_sees_clip=false"]
        train([*settings, "steps=256", "checkpoints=1", "out=finished"])
        stop_a_run("unfinished", [*settings, "steps=4096"])
        leaderboard.add("tiny", ["finished"], board="board")
        grid = ["variants=[Armature]", "seeds=1", "steps=100", "optimal=false", "out=ablation"]
        ablate([task, *grid, "learner=stored_lift.py:learn", "hydra/launcher=basic"])
        for litter in "ablation/.hydra", "__pycache__":
            shutil.rmtree(litter, ignore_errors=True)
        for litter in Path("ablation/curves.png"), *Path().rglob("log.txt"), *Path().rglob(".lock"):
            litter.unlink()


def write_files():
    clips = [
        Clip(x.time[:25], x.qpos[:25], source="A cut") for x in map(load_clip, ("walk", "groom"))
    ]
    write_clip(clips[0], "clip.csv")
    save_anatomy(load_anatomy("arm"), "anatomy.toml")
    silence = flyleg_envs.perturbations.Silence("tibia_flexor", start=0.01)
    given = {"clip": "clip.csv", "damping": 0.01, "perturbations": [silence]}
    scores = {"actions.npz": flyleg_envs.record("ppo", "actions.npz", **given).score}
    train([*PPO, "steps=512", "checkpoints=1", "env.extra_obs=[phase]", "out=finished"])
    scores["finished/policy.npz"] = flyleg_envs.evaluate("finished").score
    write_json("scores.json", scores)
    leaderboard.add("tiny", ["finished"], board="board")
    stop_a_run("unfinished-ppo", [*PPO, "steps=4096"])
    stop_a_run("unfinished-sac", [*SAC, "steps=512"])
    stop_a_run("unfinished-gradient", [*GRADIENT, "steps=6400"])
    walking = biomech.Activity.of_policy("ppo", "FlyLegTrack-Walk-v0")
    biomech.find_synergies(walking, count=2).save(".", "synergy")[1].unlink()
    small = {"population": 8, "generations": 2, "workers": 1}
    biomech.calibrate(out="calibration", clips=clips, joints=["tibia"], **small)
    for rebuilt in ("calibrated.osim", "calibrated.xml"):  # large, and made anew from the rest
        Path("calibration", rebuilt).unlink()
    write_benchmark_entry()
    write_own_task(Path("own-task"))
    stepping = load_clip("clean-tethered-2700-left", "foreleg")
    cut = Clip(stepping.time[:25], stepping.qpos[:25], joints=stepping.joints)
    activity.estimate_bouts([cut], "activity", repeats=2, workers=1)  # a file would leave its path
    for lock in Path().rglob(".lock"):
        lock.unlink()


if __name__ == "__main__":
    checkout, folder = (Path(x).resolve() for x in sys.argv[1:])
    folder.mkdir()
    os.chdir(folder)
    write_json("names.json", names(checkout))
    write_json("flags.json", flags(make_parser()))
    write_json("examples.json", examples(checkout))
    write_files()
