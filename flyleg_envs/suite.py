"""The environments through dm_control's interface, as in `suite.load("flyleg", "walk")`."""

import os
import warnings
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from flyleg_envs.envs.registry import OWN_IDS, registered_ids, suite_name, task_arguments
from flyleg_envs.envs.setup import load_setup
from flyleg_envs.values import one_of

if TYPE_CHECKING:
    from dm_control.rl.control import Environment

__all__ = ["ALL_TASKS", "load"]

_DOMAIN = "flyleg"
ALL_TASKS = tuple((_DOMAIN, suite_name(env_id)) for env_id in OWN_IDS)
"""The `(domain_name, task_name)` of each shipped environment, such as `("flyleg", "walk")`."""


def load(
    domain_name: str,
    task_name: str,
    task_kwargs: Mapping[str, Any] | None = None,
    environment_kwargs: Mapping[str, Any] | None = None,
) -> "Environment":
    """Make a dm_control environment, as `dm_control.suite.load` does.

    `domain_name` is `"flyleg"`. `task_name` is a name from `ALL_TASKS`, such as `"walk"`, or any
    registered Gymnasium id.

    `task_kwargs` takes `random`, `time_limit` in s, and those arguments of `gym.make` that describe
    the leg and its task. An integer `random` gives the episodes of that Gymnasium seed.

    An observation is a dict of named parts, or one array with
    `environment_kwargs={"flat_observation": True}`. An action has a level for each of the
    environment's `action_names`.
    """
    if domain_name != _DOMAIN:
        raise ValueError(f"Unknown domain {domain_name!r}. The only one is {_DOMAIN}.")
    ids: dict[str, str] = {}
    for env_id in registered_ids():
        ids.setdefault(suite_name(env_id), env_id)
    if task_name not in registered_ids() and ":" not in task_name:
        task_name = ids[one_of("task", task_name, ids)]
    arguments, options = dict(task_kwargs or {}), dict(environment_kwargs or {})
    if unknown := options.keys() - {"flat_observation"}:
        raise ValueError(f"Unknown environment option {unknown.pop()!r}. Use flat_observation.")
    random = arguments.pop("random", None)
    if "time_limit" in arguments:
        options["time_limit"] = arguments.pop("time_limit")
    setup = load_setup(["random", "time_limit"], **task_arguments(task_name, **arguments))
    _import_dm_control()
    from flyleg_envs.envs import dm

    return dm.Environment(setup, random, **options)


def _import_dm_control() -> None:
    """dm_control fails to import if MUJOCO_GL names a missing backend. Stepping needs none."""
    if find_spec("dm_control") is None:
        raise ImportError(
            "This needs dm_control, which on Python 3.13 is installed without its maze package: "
            "pip install --no-deps dm_control"
        )
    try:
        with warnings.catch_warnings():  # it tries GLFW first, even without a display
            warnings.filterwarnings("ignore", module="glfw")
            import_module("dm_control._render")
    except (ImportError, AttributeError, OSError, RuntimeError):
        asked = os.environ.get("MUJOCO_GL")
        if asked is None:
            raise
        os.environ["MUJOCO_GL"] = "off"
        try:
            import_module("dm_control._render")
        finally:
            os.environ["MUJOCO_GL"] = asked
