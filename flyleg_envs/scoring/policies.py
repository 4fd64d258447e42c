"""Policies by name or path."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.envs.registry import (
    BENCHMARK,
    DEFAULT_ID,
    OWN_IDS,
    equivalent_ids,
    plain_id,
    suite_name,
    task_arguments,
)
from flyleg_envs.envs.setup import load_setup
from flyleg_envs.files import PathLike, asset
from flyleg_envs.scoring.archive import read_archive
from flyleg_envs.scoring.network import Network
from flyleg_envs.scoring.onnx_policy import OnnxPolicy
from flyleg_envs.scoring.replay import Replay
from flyleg_envs.scoring.sb3_policy import Sb3Policy, check_wrappers

BLIND = ("zero", "random")
NAMES = (*BLIND, "ppo", "gradient")
RUN_POLICY = "policy.npz"

Policy = Callable[[np.ndarray], ArrayLike]
SavedPolicy = Network | Replay | OnnxPolicy
_KINDS: dict[str, type[Network | Replay]] = {"network": Network, "actions": Replay}


class Blind:
    """Uniform excitation from 0 to `highest`, from a generator of its own."""

    batched = True

    def __init__(self, highest: float, muscles: int) -> None:
        self._highest, self._muscles = highest, muscles
        self.reset()

    def reset(self) -> None:
        self._generator = np.random.default_rng(0)

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        shape = (*np.shape(observation)[:-1], self._muscles)
        return self._highest * self._generator.random(shape, dtype=np.float32)


def load_policy(
    policy: PathLike, env_id: str = DEFAULT_ID, *, muscles: int | None = None
) -> Policy:
    """Load a policy, as a function from an observation to an action.

    `policy` is one of these:

    - `"zero"` for no excitation, or `"random"` for uniform random excitation;
    - `"ppo"` or `"gradient"`, for the trained policy that is shipped for `env_id`;
    - the path of an `.npz` or `.onnx` file, or of a run folder from `flyleg train`.

    `env_id` matters only for the names. `muscles` is the length of a `zero` or `random` action, if
    it is not that of the id.

    The function takes one observation, of shape `(values,)`, or a batch, `(environments, values)`.
    It returns actions from 0 to 1, of shape `(actions,)` or `(environments, actions)`. A policy may
    have a clock or a memory, so call its `reset()` before each episode.
    """
    if not is_name(policy):
        return read_policy(policy)
    if policy not in BLIND:
        return read_policy(shipped_file(str(policy), plain_id(env_id)))
    if muscles is None:
        muscles = len(load_setup(**task_arguments(env_id)).actions.names)
    return Blind(highest=1.0 if policy == "random" else 0.0, muscles=muscles)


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
    """An id as it ends the name of an entry, such as `follow-neural`."""
    return suite_name(env_id).replace("_", "-")


def _policy_file(name: str, env_id: str) -> Path:
    """One that is also on the leaderboard is shipped only there, as its entry's first seed."""
    if env_id not in BENCHMARK:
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
