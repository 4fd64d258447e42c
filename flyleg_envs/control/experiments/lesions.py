"""Silence each muscle or motor neuron in turn under a policy, and see what is lost."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypedDict

from flyleg_envs.envs.registry import task_arguments
from flyleg_envs.files import PathLike, write_csv
from flyleg_envs.perturbations import Silence
from flyleg_envs.progress import progress
from flyleg_envs.scoring.protocol import checked_seeds, play
from flyleg_envs.scoring.rollout import TEST_SEEDS, Rollout
from flyleg_envs.tasks.tracking import Tracking
from flyleg_envs.values import one_of


class Lesion(TypedDict):
    score: float
    score_lost: float
    added_rmse_deg: dict[str, float]  # at each joint, in a tracking task


class Lesions(TypedDict):
    env: str
    score: float  # of the intact leg
    rmse_deg: dict[str, float]
    muscles: dict[str, Lesion]
    neurons: dict[str, Lesion]  # where the actions are motor neurons


def lesion(
    policy: Any,
    env_id: str | None = None,
    *,
    only: str | Sequence[str] | None = None,
    seeds: Iterable[int] = TEST_SEEDS,
    engine: str = "auto",
    show_progress: bool = False,
    **arguments: Any,
) -> Lesions:
    """Score a policy on the intact leg, and then with each muscle's active force removed in turn.

    Where the actions fire motor neurons, each of those is silenced in turn too. `only` names the
    muscles or neurons to try, in place of all. The policy is not trained again, but its feedback
    may make up for some of the loss.

    `policy`, `env_id`, `seeds` and `arguments` are those of `flyleg_envs.evaluate`. `engine` is
    `auto`, `mujoco` or `compiled`.

    The result is a dict. `env` is the id, `score` is the intact leg's, and `rmse_deg` is its error
    at each joint. `muscles` and `neurons` have an entry for each name that was silenced, with its
    `score`, its `score_lost`, and the `added_rmse_deg` at each joint. A task that tracks no clip
    has no errors at joints.
    """
    seeds = checked_seeds(seeds)
    intact = play(policy, env_id, engine, seeds=seeds, **arguments)
    env_id, arguments, setup = intact.env_id, intact.arguments, intact.setup
    score, rmse = intact.score().score, _rmse_deg(intact)
    strength = task_arguments(env_id, **arguments).get("strength") or {}
    muscles = setup.limb.muscles
    neurons = setup.actions.neuron_names
    changes: dict[str, dict[str, Any]] = {x: {"strength": {**strength, x: 0.0}} for x in muscles}
    theirs = setup.perturbations[len(setup.task.perturbations) :]  # the task adds its own again
    changes |= {x: {"perturbations": [*theirs, Silence(x)]} for x in neurons}
    if only is not None:
        kind = "muscle or neuron" if neurons else "muscle"
        given = [only] if isinstance(only, str) else only
        changes = {name: changes[one_of(kind, name, changes)] for name in given}
        if not changes:
            raise ValueError(f"`only` is empty. Name a {kind}, or leave it out.")
    found = Lesions(env=env_id, score=score, rmse_deg=rmse, muscles={}, neurons={})
    with progress("Silencing", len(changes), show_progress) as update:
        for done, (name, change) in enumerate(changes.items(), start=1):
            rollout = play(policy, env_id, engine, seeds=seeds, **arguments | change)
            left = rollout.score().score
            added = {joint: x - rmse[joint] for joint, x in _rmse_deg(rollout).items()}
            group = found["muscles"] if name in muscles else found["neurons"]
            group[name] = Lesion(score=left, score_lost=score - left, added_rmse_deg=added)
            update(done, name)
    return found


def _rmse_deg(rollout: Rollout) -> dict[str, float]:
    if not isinstance(task := rollout.task, Tracking):
        return {}
    return dict(zip(task.limb.joints, task.rmse_deg(*rollout.steps()).tolist(), strict=True))


def save_lesions(lesions: Lesions, path: PathLike) -> Path:
    heading = "muscle or neuron" if lesions["neurons"] else "muscle"
    rows = [
        {heading: name, "score": x["score"], "score lost": x["score_lost"]}
        | {f"{joint} added RMSE (deg)": added for joint, added in x["added_rmse_deg"].items()}
        for name, x in (lesions["muscles"] | lesions["neurons"]).items()
    ]
    return write_csv(path, rows)
