"""The score: mean reward per step over whole episodes, on MuJoCo, from reset seeds 0 onward."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from typing import Any

from flyleg_envs.envs.registry import (
    DEFAULT_ID,
    arguments_of,
    plain_id,
    registered_ids,
    task_arguments,
)
from flyleg_envs.envs.setup import load_setup, task_class
from flyleg_envs.files import PathLike, writable_file
from flyleg_envs.scoring.inputs import UNRECORDED_MODEL, Inputs, changed, data_inputs, with_leg
from flyleg_envs.scoring.onnx_policy import OnnxPolicy
from flyleg_envs.scoring.policies import BLIND, Blind, Policy, as_policy, is_name, load_policy
from flyleg_envs.scoring.rollout import TEST_SEEDS, Player, Rollout, Score, own_frame_skip
from flyleg_envs.scoring.sb3_policy import Sb3Policy
from flyleg_envs.task.setup import Setup
from flyleg_envs.tasks.tracking import Tracking
from flyleg_envs.values import Whole, as_declared

_MOST_CURVE_EPISODES = 96


def evaluate(
    policy: Any,
    env_id: str | None = None,
    *,
    seeds: Iterable[int] | None = None,
    threads: int | None = None,
    **arguments: Any,
) -> Score:
    """Score a policy: its mean reward per step, over whole episodes on MuJoCo.

    `policy` is a Stable-Baselines3 model, anything that `load_policy` accepts, or any callable from
    one observation to one action. If that has a `reset()` method, it is called before each episode.
    If it has `batched = True`, it is given all the episodes' observations at once, as an array of
    shape `(episodes, values)`.

    `env_id` is the task to score it on, and `arguments` are those of `gym.make`. Without an id, a
    policy is scored on the id and arguments that it was trained on, and a name or a plain function
    on `FlyLegTrack-Walk-v0`. An ONNX file, or a model without its environment, needs an id.

    `seeds` has a reset seed for each episode. By default they count from 0, and there are as many
    as the task's `scored_episodes`: 20 on the `FlyLegTrack` ids. A task that holds clips out of
    training is scored on its test clips. No episode is terminated early, unless the task
    `counts_failures`, as those of `SUITES` do: then the steps that a failed episode misses earn 0.

    With a `frame_skip`, given or the policy's own, each action lasts that many steps, and all of
    them are scored. `threads` is the most that the physics uses: by default one for 20 episodes or
    fewer, and else one for each core. Results do not depend on it.

    Returns a `Score`, whose `score` is the mean reward.
    """
    return play(policy, env_id, seeds=seeds, threads=threads, **arguments).score()


def record(policy: Any, path: PathLike, env_id: str | None = None, **arguments: Any) -> Score:
    """Score a policy as `evaluate` does, and save the actions that it took to the `.npz` `path`.

    This lets an agent from any library enter the leaderboard on the paper's `FlyLegTrack` ids,
    where `leaderboard.add` takes the file in place of weights. The file holds an array of shape
    `(episodes, steps, muscles)`, which can be replayed only on the same id and arguments.

    `policy`, `env_id`, `threads` and `arguments` are those of `evaluate`. The seeds are always the
    task's own. Returns the `Score`.
    """
    if "seeds" in arguments:
        raise ValueError("Recorded actions are replayed on the scored seeds. Leave out `seeds`.")
    path = writable_file(path, policy, arguments)
    rollout = play(policy, env_id, seeds=None, **arguments)
    rollout.replay(getattr(policy, "model_access", False)).save(path)
    return rollout.score()


def play(
    policy: Any,
    env_id: str | None = None,
    engine: str = "mujoco",
    /,
    *,
    seeds: Iterable[int] | None = TEST_SEEDS,
    threads: int | None = None,
    **arguments: Any,
) -> Rollout:
    """The episodes that `evaluate` scores: the first 20, or with `seeds=None` all of them."""
    seeds = None if seeds is None else checked_seeds(seeds)
    agent = None if is_name(policy) else as_policy(policy)
    env_id, arguments = origin_of(agent, env_id, arguments)
    if agent is None and policy not in BLIND:
        agent = load_policy(policy, env_id)
    extra_obs = getattr(agent, "extra_obs", ())
    observed = {"extra_obs": extra_obs} if extra_obs else {}
    setup = scored_setup(env_id, **(observed | arguments))
    if agent is None:
        agent = Blind(policy, len(setup.actions.names), setup.curve)
    seeds = seeds or range(setup.task.scored_episodes)
    if threads is None and len(seeds) <= len(TEST_SEEDS):  # while many share all the cores
        threads = 1
    player = Player(setup, seeds, engine, threads=threads)
    player.frame_skip = setup.frame_skip  # even if that is 1, and the policy's own is not
    return replace(player(agent), env_id=plain_id(env_id), arguments=arguments)


def curve_seeds(setup: Setup) -> range:
    """Those of the episodes on which each point of a learning curve is scored."""
    return range(min(setup.task.scored_episodes, _MOST_CURVE_EPISODES))


def checked_seeds(seeds: Iterable[int]) -> list[int]:
    if not isinstance(seeds, Iterable) or not (seeds := list(seeds)):
        raise ValueError(f"seeds is {seeds!r}. Give a seed for each episode, such as range(20).")
    return [as_declared("A seed", seed, Whole) for seed in seeds]


def origin_of(
    policy: Policy | None, env_id: str | None, arguments: dict[str, Any]
) -> tuple[str, dict[str, Any]]:
    """The id and the arguments to play a policy with: those given, and else those it was made on.

    An id that is given is played as it stands, on the policy's leg if it names none, and with its
    `frame_skip`.
    """
    if (own_id := getattr(policy, "env_id", None)) is None:
        if env_id is None and isinstance(policy, OnnxPolicy | Sb3Policy):
            raise ValueError(
                "The policy does not say which task it was trained on. Give that id, as in "
                f'evaluate(policy, "{DEFAULT_ID}") or --env {DEFAULT_ID}.'
            )
        return env_id or DEFAULT_ID, arguments
    own, recorded = getattr(policy, "arguments", {}), getattr(policy, "inputs", {})
    if env_id is not None:
        refuse_other_stage(policy, env_id, arguments)
        trained = arguments_of(own_id) | own if own_id in registered_ids() else own
        arguments = own_frame_skip(policy) | arguments
        return env_id, with_leg(env_id, arguments, trained.get("model", UNRECORDED_MODEL))
    played = with_leg(own_id, own | arguments, UNRECORDED_MODEL)
    for name, value in played.items():
        if isinstance(value, str) and value.startswith("<") and value.endswith(">"):
            raise ValueError(
                f"The policy was made with a {value[1:-1]} in memory. Give {name} again."
            )
    refuse_edited(recorded, own_id, played, given=arguments)
    return own_id, played


def refuse_other_stage(policy: object, env_id: str, given: Container[str] = ()) -> None:
    """A policy of pools or synergies may have as many values as the leg has muscles."""
    for name in {"actions", "synergies"} - arguments_of(env_id).keys():
        own = getattr(policy, "arguments", {}).get(name)
        if own not in (None, "muscles") and name not in given:
            raise ValueError(
                f"The policy was trained with {name}={own!r:.80}, which {env_id} lacks. Evaluate "
                f"it without an id, or give {name} too."
            )


def refuse_edited(
    recorded: Inputs, env_id: str, arguments: Mapping[str, Any], given: Container[str]
) -> None:
    """Refuse a policy whose files have changed, unless the user has `given` those arguments."""
    for name in changed(recorded, data_inputs(env_id, arguments)):
        if name not in given:
            value = arguments_of(env_id, **arguments)[name]
            raise ValueError(
                f"The {name}, {value}, has changed since the policy was made. Restore it, or give "
                f"{name} again to score the policy on the new one."
            )


def scored_setup(env_id: str, split: str = "test", /, **changes: Any) -> Setup:
    """An id's setup for scoring, on what its task holds out of training."""
    return load_setup(**task_arguments(env_id, **(held_out(env_id, split) | changes)))


def held_out(env_id: str, split: str = "test") -> dict[str, Any]:
    """The arguments by which an id's score differs from its training."""
    own = arguments_of(env_id)
    return task_class(own.get("task", Tracking)).held_out(own, split)
