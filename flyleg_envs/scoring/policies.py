"""Policies by name or path, and those that look at no observation."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.envs.registry import (
    DEFAULT_ID,
    IDS,
    OWN_IDS,
    equivalent_ids,
    plain_id,
    suite_name,
    task_arguments,
)
from flyleg_envs.envs.setup import load_setup
from flyleg_envs.files import PathLike, asset
from flyleg_envs.scoring.archive import Archived, read_archive
from flyleg_envs.scoring.inputs import curve_of
from flyleg_envs.scoring.network import Network
from flyleg_envs.scoring.onnx_policy import OnnxPolicy
from flyleg_envs.scoring.pd_policy import PdController
from flyleg_envs.scoring.sb3_policy import Sb3Policy, check_wrappers
from flyleg_envs.task.actions import Curve

BLIND = ("zero", "random")
NAMES = (*BLIND, "ppo", "gradient")
RUN_POLICY = "policy.npz"

Policy = Callable[[np.ndarray], ArrayLike]


class Blind:
    """`zero`, the least action, or `random`: uniform actions, from a generator of its own."""

    batched = True

    def __init__(self, name: object, size: int, curve: Curve) -> None:
        self._size, self._low, self.action_curve = size, curve.low, curve.exponent
        self._span = 1 - curve.low if name == "random" else 0.0
        self.reset()

    def reset(self) -> None:
        self._generator = np.random.default_rng(0)

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        shape = (*np.shape(observation)[:-1], self._size)
        return self._low + self._span * self._generator.random(shape, dtype=np.float32)


@dataclass(eq=False)
class Replay(Archived):
    """The actions that an agent took in the scored episodes, which it repeats."""

    kind = "actions"
    _step = 0

    actions: np.ndarray  # (episodes, steps, muscles)

    def __post_init__(self) -> None:
        if self.actions.ndim != 3:
            raise ValueError("actions must have shape (episodes, steps, muscles)")

    def reset(self) -> None:
        self._step = 0

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        episodes, steps, _ = self.actions.shape
        if np.shape(observation)[:-1] != (episodes,) or self._step == steps:
            raise ValueError(
                f"These are the recorded actions of {episodes} episodes of {steps} steps, and can "
                f"only be scored on {self.env_id}, with the arguments and seeds of their recording."
            )
        self._step += 1
        return self.actions[:, self._step - 1]


SavedPolicy = Network | PdController | Replay | OnnxPolicy
_KINDS: dict[str, Any] = {x.kind: x for x in (Network, PdController, Replay)}


def load_policy(
    policy: PathLike, env_id: str | None = None, *, muscles: int | None = None
) -> Policy:
    """Load a policy, as a function from an observation to an action.

    `policy` is one of these:

    - `"zero"` for no excitation, or `"random"` for uniform random excitation;
    - `"ppo"` or `"gradient"`, for the trained policy that is shipped for `env_id`;
    - the path of an `.npz` or `.onnx` file, or of a run folder from `flyleg train`.

    `env_id` is by default `FlyLegTrack-Walk-v0` for a name. An ONNX model's output is clipped to
    its action space, or without one to ±1. `muscles` is the length of a `zero` or `random` action,
    if it is not that of the id.

    The function takes one observation, of shape `(values,)`, or a batch, `(environments, values)`.
    It returns actions in its id's range, of shape `(actions,)` or `(environments, actions)`. A
    policy may have a clock or a memory, so call its `reset()` before each episode.
    """
    if not is_name(policy):
        saved = read_policy(policy)
        if env_id is not None:
            match_range(saved, curve_of(env_id, getattr(saved, "arguments", {})))
        return saved
    env_id = env_id or DEFAULT_ID
    if policy not in BLIND:
        return read_policy(shipped_file(str(policy), plain_id(env_id)))
    if muscles is None:
        muscles = len(load_setup(**task_arguments(env_id)).actions.names)
    return Blind(policy, muscles, curve_of(env_id, {}))


def is_name(policy: object) -> bool:
    """Whether it is one of `NAMES`. A run folder called `gradient` goes before that name."""
    if not isinstance(policy, str) or policy not in NAMES:
        return False
    return policy != "gradient" or not Path(policy, RUN_POLICY).is_file()


def as_policy(given: Any) -> Policy:
    """A Stable-Baselines3 model, a callable, a file or a run folder, as a callable."""
    if all(hasattr(given, name) for name in ("predict", "get_vec_normalize_env")):
        check_wrappers(given)
        return Sb3Policy(given)
    if callable(given):
        return given
    if not isinstance(given, str | os.PathLike):
        raise ValueError(
            f"A {type(given).__name__} is not a policy. Give a function from an observation to an "
            "action, a Stable-Baselines3 model, an .npz or .onnx file, or a run folder."
        )
    return read_policy(given)


def match_range(policy: Any, curve: Curve) -> None:
    """Refuse a policy that was made for another curve, and tell the range to one with none."""
    if (own := getattr(policy, "action_curve", curve.exponent)) != curve.exponent:
        raise ValueError(
            f"The policy was made for action_curve={own}, and the environment has "
            f"{curve.exponent}, so its actions would mean other excitations. Give "
            f"action_curve={own}, or a policy that was made for this id."
        )
    if isinstance(policy, OnnxPolicy | Sb3Policy):
        policy.low = curve.low


def read_policy(path: PathLike) -> SavedPolicy:
    """The policy in an `.npz` or `.onnx` file, or the one that a run folder chose."""
    path = Path(path).expanduser()
    if path.is_dir():
        path /= RUN_POLICY
    if not path.is_file():
        raise ValueError(
            f"Unknown policy: there is no file {path}. Choose from {', '.join(NAMES)}, or give an "
            ".npz or .onnx file, or a run folder."
        )
    if path.suffix.lower() == ".onnx":
        return OnnxPolicy(path)
    header, arrays = read_archive(path)
    try:
        return _KINDS[header["kind"]].restore(header, arrays)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged ({error!r}). Export the policy again.") from None


def shipped_ids(name: str = "ppo") -> list[str]:
    """The ids that have a shipped policy of that name."""
    return [env_id for env_id in OWN_IDS if _policy_file(name, env_id).is_file()]


def task_name(env_id: str) -> str:
    """An id as it ends the name of an entry, such as `follow-neural-v1`."""
    return suite_name(env_id).replace("_", "-")


def _policy_file(name: str, env_id: str) -> Path:
    """One that is also on the leaderboard is shipped only there, as its entry's first seed."""
    if env_id not in OWN_IDS.keys() - IDS:
        env_id = next(iter(equivalent_ids(env_id)), "none")
        if name == "ppo":
            return asset("policies", f"{env_id}.npz")
    return asset().with_name("leaderboard") / "entries" / f"{name}-{task_name(env_id)}/seed0.npz"


def shipped_file(name: str, env_id: str) -> Path:
    path = _policy_file(name, env_id)
    if not path.is_file():
        algo = "" if name == "ppo" else f"algo={name} "
        raise ValueError(
            f"No {name} policy is shipped for {env_id}. Run `flyleg train {algo}env.id={env_id}`, "
            f"or choose from {', '.join(shipped_ids(name))}."
        )
    return path
