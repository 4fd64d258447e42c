"""Tasks and parts as a user would write them, which use all that a task may."""

import re
from pathlib import Path

import numpy as np

import flyleg_envs
from flyleg_envs import Scene, Start, Task, lookup

PAGE = Path(__file__).parents[2] / "docs" / "tutorials" / "task.md"
REACH = re.search(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)[1]


class Targets(Task):
    """A new target every ten steps, a length of its own, and an option."""

    reported = ("reached",)

    def __init__(self, limb, *, radius=0.1):
        super().__init__(limb)
        self.radius, self.steps = radius, 40
        self.rest = limb.model.key("default").qpos
        self.center, self.weights = self.landmarks_at(self.rest)[-1], np.linspace(1, 2, 41)

    def start(self, episode, offset=None):
        drawn = episode.random.normal(0, self.radius, 3)
        episode.target = self.center + (drawn if offset is None else offset)
        episode.reached, episode.last_frame = 0, episode.random.integers(30, 41)
        return Start(self.rest + episode.random.normal(0, 0.05, 7), act=0.1)

    def reward(self, leg, episode):
        near = np.exp(-5 * np.linalg.norm(leg.landmarks[-1] - episode.target))
        return {"near": near / lookup(self.weights, episode.frame), "calm": 1 - np.mean(leg.act**2)}

    def total(self, terms):
        return 0.9 * terms["near"] + 0.1 * terms["calm"]

    def terminated(self, leg, episode, terms):
        return terms["near"] < 0.03

    def advance(self, leg, episode):
        due = episode.frame % 10 == 0
        drawn = self.center + episode.random.normal(0, self.radius, 3)
        episode.target = np.where(due, drawn, episode.target)
        episode.reached += due

    def goal(self, leg, episode):
        return {"target": episode.target}

    def scene(self, episode):
        return Scene(targets=[episode.target])

    def measure(self, leg, episode):
        return {"miss_mm": np.linalg.norm(leg.landmarks[:, -1] - episode.target, axis=1).mean()}


class Pairs(flyleg_envs.Actions):
    """Three smoothed drives, each for five muscles."""

    def __init__(self, limb):
        super().__init__(limb)
        self.names = ("first", "second", "third")

    def start(self, episode):
        episode.drive = np.zeros(3)

    def excite(self, action, episode):
        episode.drive += 0.5 * (action - episode.drive)
        return np.repeat(episode.drive, 5)


class Changes(flyleg_envs.Senses):
    def start(self, leg, episode):
        episode.before = leg.qpos

    def sense(self, leg, episode):
        change, episode.before = leg.qpos - episode.before, leg.qpos
        return {"joint_angles": leg.qpos, "change": change}


PERTURBED = [
    {"type": "push", "strength": 1.0},
    {"type": "randomize", "strength": 0.3},
    {"type": "sensor_delay", "strength": 0.004},
    {"type": "motor_noise", "strength": 0.05},
]
IDS = ["Reach-v0", "Targets-v0", "Targets-Parts-v0", "Short-v0"]
if "Targets-v0" not in flyleg_envs.envs.registry.registered_ids():
    exec(REACH, {"__name__": "documented"})
    flyleg_envs.register("Targets-v0", Targets, model="published")
    flyleg_envs.register(
        "Targets-Parts-v0", "Targets-v0", actions=Pairs, senses=Changes, perturbations=PERTURBED
    )
    flyleg_envs.register("Short-v0", "FlyLegTrack-Groom-v0", damping=0.01, max_episode_steps=25)
