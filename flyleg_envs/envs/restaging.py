"""A copy of an environment, with its wrappers, that has another action stage."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym
from gymnasium import vector


def restaged(env: Any, changes: Callable[[Any], dict[str, Any]], argument: str) -> Any:
    """`changes` gives the new arguments for a bare environment. `argument` is for messages."""
    remedy = f"Make the environment with {argument} instead."
    if isinstance(env, gym.Wrapper | vector.VectorWrapper):
        inner = restaged(env.env, changes, argument)
        acts = isinstance(env, gym.ActionWrapper | vector.VectorActionWrapper)
        observes = env.observation_space is not env.env.observation_space
        if acts or env.action_space != env.env.action_space:
            raise ValueError(f"{type(env).__name__} has already changed the action. {remedy}")
        if observes and inner.observation_space != env.env.observation_space:
            raise ValueError(f"{type(env).__name__} observes the present action. {remedy}")
        new: Any = copy.copy(env)
        vars(new).update(env=inner, action_names=inner.action_names)
        vars(new).update(_cached_spec=None, _action_space=None, _single_action_space=None)
    elif isinstance(env, vector.SyncVectorEnv | vector.AsyncVectorEnv):
        makers = [partial(_made, make, changes, argument) for make in env.env_fns]
        new = type(env)(makers, copy=env.copy, autoreset_mode=env.autoreset_mode)
        vars(new).update(action_names=new.get_attr("action_names")[0])
    elif hasattr(env, "with_stage"):
        new = env.with_stage(**changes(env))
    else:
        raise ValueError(f"A {type(env).__name__} is none of our Gymnasium environments. {remedy}")
    return new


def _made(make: Callable[[], Any], *how: Any) -> Any:
    return restaged(make(), *how)
