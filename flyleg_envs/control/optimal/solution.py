"""What the muscles allow: the score of an optimal controller that knows the model."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from flyleg_envs.control.optimal.dynamics import Dynamics
from flyleg_envs.control.optimal.planning import Planner, RecedingHorizon, WholeClip
from flyleg_envs.control.optimal.tracking_cost import EFFORT, POSITIONS_EFFORT
from flyleg_envs.envs.registry import DEFAULT_ID, plain_id
from flyleg_envs.files import PathLike, output_folder, together, writable_files, write_columns
from flyleg_envs.progress import progress
from flyleg_envs.scoring.protocol import scored_setup
from flyleg_envs.scoring.rollout import Player, Rollout, Score
from flyleg_envs.task.actions import Actions
from flyleg_envs.task.senses import Senses
from flyleg_envs.tasks.tracking import Tracking
from flyleg_envs.values import Count, Positive, declared

ITERATIONS, HORIZON_ITERATIONS = 50, 4
_MOST_FRAMES = 5000  # planned at once. Each takes 30 kB, and 0.7 ms an iteration.


@dataclass(frozen=True, eq=False)
class Solution:
    """What `optimize` found: a controller, and the scored episodes that it played on MuJoCo.

    - `policy` gives the action for an observation. Call its `reset()` before each episode.
    - `rollout` holds the episodes, and `result` their score.
    - `history` is a whole-clip plan's mean reward per step, before the first iteration and after
      each. With a horizon it is empty.
    - `steps` counts the control steps that the planner simulated, and `seconds` is the time it all
      took.
    - `env_id` and `arguments` are those that were given.
    """

    policy: Planner
    rollout: Rollout
    history: list[float]
    steps: int
    seconds: float
    env_id: str
    arguments: dict[str, Any]

    @property
    def result(self) -> Score:
        """The score of the episodes, as `flyleg_envs.evaluate` gives it."""
        return self.rollout.score()

    def save(self, folder: PathLike) -> dict[str, Path]:
        """Write `actions.npz` and `excitations.csv` in a folder.

        The first is a policy file that replays every episode, and the second has the first
        episode's excitations. Returns their paths, under `policy` and `table`.
        """
        task = self.rollout.task
        first = self.rollout.setup.curve.levels(self.rollout.actions[0])
        levels = zip(task.limb.muscles, first.T, strict=True)
        times = task.clip.time[: len(first)]
        with output_folder(folder), together():
            files = writable_files(folder, policy="actions.npz", table="excitations.csv")
            self.rollout.replay(model_access=True).save(files["policy"])
            write_columns(files["table"], {"time (s)": times, **dict(levels)})
        return files


@declared
def optimize(
    env_id: str = DEFAULT_ID,
    *,
    horizon: Count | None = None,
    iterations: Count | None = None,
    effort: Positive | None = None,
    engine: str = "auto",
    threads: int | None = None,
    show_progress: bool = False,
    **arguments: Any,
) -> Solution:
    """Find the excitations that track an environment's clip, by iLQG, and score them.

    The planner knows the model and the whole clip, so its score shows what the muscles allow. It
    knows of no perturbation that varies with time or by chance. `env_id` is a tracking id, and
    `arguments` are those of `gym.make`.

    - `horizon` is how many control steps of 2 ms to plan ahead. The controller follows half of
      them, and plans again. Without it, the whole clip is planned at once.
    - `iterations` is by default 50, or 4 for each plan with a horizon.
    - `effort` is the cost of a squared excitation, beside a reward of up to 1 a step. It is by
      default 0.001, or 0.05 with `match="positions"`.
    - `engine` and `threads` are for planning. The score is always MuJoCo's.
    """
    began = time.monotonic()
    setup = scored_setup(env_id, **arguments)
    task = setup.task
    if not isinstance(task, Tracking):
        raise ValueError(f"iLQG tracks clips, and {env_id} is another task. Choose a tracking id.")
    if type(setup.actions) is not Actions:
        raise ValueError('iLQG plans the muscles\' excitations. Give actions="muscles".')
    if type(setup.senses) is not Senses:
        raise ValueError('iLQG needs the whole state. Give senses="state".')
    if setup.frame_skip > 1:
        raise ValueError("iLQG plans an action for every 2 ms. Leave out frame_skip.")
    if task.lengths.min() < task.lengths.max():
        raise ValueError(
            "Clips are planned together only if they have one length. Give each alone."
        )
    iterations = iterations or (HORIZON_ITERATIONS if horizon else ITERATIONS)
    effort = effort or (EFFORT if "qpos" in task.terms else POSITIONS_EFFORT)
    dynamics = Dynamics(task.limb.model, engine, threads)
    policy: Planner
    if horizon:
        policy = RecedingHorizon(task, dynamics, effort, iterations, horizon, curve=setup.curve)
    elif len(task.qpos) > _MOST_FRAMES:
        raise ValueError(
            f"There are {len(task.qpos)} frames, and at most {_MOST_FRAMES} are planned at "
            "once. Give a horizon, such as 20, or use `flyleg infer` for a long recording."
        )
    else:
        policy = WholeClip(task, dynamics, effort, iterations, curve=setup.curve)
        with progress("Optimising", iterations, show_progress) as show:
            policy.solve(show)
    played = Player(setup)(policy, show_progress and horizon is not None)
    rollout = replace(played, env_id=plain_id(env_id), arguments=arguments)
    seconds = time.monotonic() - began
    return Solution(policy, rollout, policy.history, dynamics.steps, seconds, env_id, arguments)
