"""The score: mean reward per step over the whole clip, from frame 0, on reset seeds 0–19."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from flyleg_envs.engines import make_engine
from flyleg_envs.envs.registry import DEFAULT_ID, plain_id, task_arguments
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import load_limb
from flyleg_envs.scoring.policies import Policy, load_policy
from flyleg_envs.scoring.replay import Replay
from flyleg_envs.task.definition import Task, load_task
from flyleg_envs.task.episodes import Episodes

TEST_SEEDS = tuple(range(20))
VALIDATION_SEEDS = tuple(range(1000, 1024))  # for choosing checkpoints and settings


@dataclass(frozen=True)
class Score:
    """Means over all steps of all episodes."""

    score: float
    reward_xpos: float
    reward_qpos: float
    reward_qvel: float
    joint_rmse_deg: float
    landmark_error_um: float
    effort: float  # mean squared activation

    def __float__(self) -> float:
        return self.score


@dataclass(frozen=True, eq=False)
class Rollout:
    """Episodes over a whole clip. Each array is (episodes, steps, ...), from frame 1 on."""

    task: Task
    actions: np.ndarray
    qpos: np.ndarray
    act: np.ndarray
    landmarks: np.ndarray
    terms: np.ndarray

    def score(self) -> Score:
        clip = self.task.clip
        xpos, qpos, qvel = self.terms.mean(axis=(0, 1)).tolist()
        distances = np.linalg.norm(self.landmarks - clip.landmarks[1:], axis=-1)
        return Score(
            score=float(self.terms.mean()),
            reward_xpos=xpos,
            reward_qpos=qpos,
            reward_qvel=qvel,
            joint_rmse_deg=float(np.degrees(np.sqrt(np.mean((self.qpos - clip.qpos[1:]) ** 2)))),
            landmark_error_um=float(1000 * distances.mean()),
            effort=float(np.mean(self.act**2)),
        )


def evaluate(policy: Policy | PathLike, env_id: str = DEFAULT_ID, **arguments: Any) -> Score:
    """Score a policy on MuJoCo. `arguments` are those of `gym.make`.

    `policy` is any callable from one observation to one action, or what `load_policy` accepts. If
    it has a `reset()` method, that is called before each episode. If it has `batched = True`, it is
    given all the episodes' observations at once.
    """
    return play(policy, env_id, **arguments).score()


def record(
    policy: Policy | PathLike, path: PathLike, env_id: str = DEFAULT_ID, **arguments: Any
) -> Score:
    """As `evaluate`, and save the actions. The file can be entered on the leaderboard."""
    rollout = play(policy, env_id, **arguments)
    arguments.pop("extra_obs", None)
    Replay(rollout.actions, rollout.task.observer.extras, plain_id(env_id), arguments).save(path)
    return rollout.score()


def play(policy: Policy | PathLike, env_id: str = DEFAULT_ID, **arguments: Any) -> Rollout:
    """The episodes that `evaluate` scores."""
    if not callable(policy):
        muscles = len(
            load_limb(task_arguments(env_id, **arguments).get("model", "published")).muscles
        )
        policy = load_policy(policy, env_id, muscles=muscles)
    observed = {"extra_obs": getattr(policy, "extra_obs", ())}
    return roll_out(policy, load_task(task_arguments(env_id, **observed | arguments)))


def roll_out(
    policy: Policy, task: Task, seeds: Sequence[int] = TEST_SEEDS, engine: str = "mujoco"
) -> Rollout:
    """One episode for each seed, from frame 0 to the clip's end."""
    batched = getattr(policy, "batched", False)
    groups = [seeds] if batched else [[seed] for seed in seeds]
    size, nu = len(groups[0]), len(task.limb.muscles)
    physics = make_engine(task.limb.model, size, engine, threads=1)
    episodes = Episodes(replace(task, early_termination=False), physics)
    played = []
    for group in groups:
        episodes.seed(group)
        observation = episodes.start(np.arange(size), frame=0)
        if hasattr(policy, "reset"):
            policy.reset()
        steps = []
        for _ in range(episodes.last_frame):
            if batched:
                actions = episodes.excitations(policy(observation), (size, nu))
            else:
                actions = episodes.excitations(policy(observation[0]), (nu,))[None]
            observation, _, terms, *_ = episodes.step(actions)
            now = (actions, physics.qpos, physics.act, physics.landmarks, terms.T)
            steps.append([array.copy() for array in now])
        played.append([np.stack(arrays, axis=1) for arrays in zip(*steps, strict=True)])
    return Rollout(task, *(np.concatenate(arrays) for arrays in zip(*played, strict=True)))
