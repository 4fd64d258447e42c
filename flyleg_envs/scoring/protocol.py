"""The score: mean reward per step over the whole clip, from frame 0, on reset seeds 0–19."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from flyleg_envs.engines import make_engine
from flyleg_envs.envs.registry import DEFAULT_ID, plain_id, scored_arguments
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import load_limb
from flyleg_envs.progress import progress
from flyleg_envs.scoring.policies import Policy, load_policy
from flyleg_envs.scoring.replay import Replay
from flyleg_envs.task.definition import Task, load_task
from flyleg_envs.task.episodes import Episodes

TEST_SEEDS = tuple(range(20))
VALIDATION_SEEDS = tuple(range(1000, 1024))  # for choosing checkpoints and settings
_QUICK_STEPS = 1000  # a longer clip shows its progress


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
    clip: np.ndarray  # (episodes,), as indices
    actions: np.ndarray
    qpos: np.ndarray
    act: np.ndarray
    landmarks: np.ndarray
    terms: np.ndarray

    def error(self, name: str) -> np.ndarray:
        """`qpos` or `landmarks`, less the reference."""
        frames = self.task.frames
        rows = frames.first[self.clip, None] + np.arange(1, self.qpos.shape[1] + 1)
        return getattr(self, name) - getattr(frames, name)[rows]

    def joint_rmse_deg(self) -> np.ndarray:
        """For each joint."""
        return np.degrees(np.sqrt(np.mean(self.error("qpos") ** 2, axis=(0, 1))))

    def score(self) -> Score:
        xpos, qpos, qvel = self.terms.mean(axis=(0, 1)).tolist()
        distances = np.linalg.norm(self.error("landmarks"), axis=-1)
        return Score(
            score=float(self.terms.mean()),
            reward_xpos=xpos,
            reward_qpos=qpos,
            reward_qvel=qvel,
            joint_rmse_deg=float(np.sqrt(np.mean(self.joint_rmse_deg() ** 2))),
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
    save_actions(rollout, path, env_id, arguments, getattr(policy, "model_access", False))
    return rollout.score()


def save_actions(
    rollout: Rollout, path: PathLike, env_id: str, arguments: dict[str, Any], model_access: bool
) -> None:
    others = {name: value for name, value in arguments.items() if name != "extra_obs"}
    origin = rollout.task.observer.extras, plain_id(env_id), others
    Replay(rollout.actions, *origin, model_access).save(path)


def play(policy: Policy | PathLike, env_id: str = DEFAULT_ID, **arguments: Any) -> Rollout:
    """The episodes that `evaluate` scores."""
    return roll_out(*policy_and_task(policy, env_id, **arguments))


def policy_and_task(
    policy: Policy | PathLike, env_id: str, **arguments: Any
) -> tuple[Policy, Task]:
    """The policy, loaded if need be, and the task on which it is scored."""
    arguments = scored_arguments(env_id, **arguments)
    if not callable(policy):
        muscles = len(load_limb(arguments.get("model", "published")).muscles)
        policy = load_policy(policy, env_id, muscles=muscles)
    return policy, load_task({"extra_obs": getattr(policy, "extra_obs", ())} | arguments)


def roll_out(
    policy: Policy,
    task: Task,
    seeds: Sequence[int] = TEST_SEEDS,
    engine: str = "mujoco",
    show_progress: bool = False,
) -> Rollout:
    """One episode for each seed, from frame 0 to the clip's end. Several clips take turns."""
    check_scorable(task)
    batched, clips = getattr(policy, "batched", False), np.arange(len(seeds)) % len(task.clips)
    size, nu, steps = len(seeds) if batched else 1, len(task.limb.muscles), len(task.clip) - 1
    physics = make_engine(task.limb.model, size, engine, threads=1)
    episodes = Episodes(replace(task, early_termination=False), physics)
    played = []
    with progress("Playing", steps * len(seeds), show_progress or steps > _QUICK_STEPS) as update:
        for first in range(0, len(seeds), size):
            episodes.seed(seeds[first : first + size])
            observation = episodes.start(np.arange(size), 0, clips[first : first + size])
            if hasattr(policy, "reset"):
                policy.reset()
            rows = []
            for step in range(steps):
                if batched:
                    actions = episodes.excitations(policy(observation), (size, nu))
                else:
                    actions = episodes.excitations(policy(observation[0]), (nu,))[None]
                observation, _, terms, *_ = episodes.step(actions)
                now = (actions, physics.qpos, physics.act, physics.landmarks, terms.T)
                rows.append([array.copy() for array in now])
                update(first * steps + size * (step + 1))
            played.append([np.stack(arrays, axis=1) for arrays in zip(*rows, strict=True)])
    return Rollout(task, clips, *(np.concatenate(arrays) for arrays in zip(*played, strict=True)))


def check_scorable(task: Task) -> None:
    lengths, count = task.frames.lengths, len(task.clips)
    if np.ptp(lengths) or count > len(TEST_SEEDS):
        raise ValueError(
            f"Clips are scored together only if they have one length and are at most "
            f"{len(TEST_SEEDS)}. These are {count}, of {lengths.min()} to {lengths.max()} frames. "
            "Score each alone."
        )
