"""The Gymnasium ids, ours and users', and the arguments that each stands for."""

import os
import re
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium

if TYPE_CHECKING:
    from flyleg_envs.envs.differentiable import DifferentiableEnv
    from flyleg_envs.envs.jax_env import JaxEnv
    from flyleg_envs.task.base import Task

SINGLE, VECTOR = "flyleg_envs.envs.single:FlyLegEnv", "flyleg_envs.envs.vector:FlyLegVectorEnv"
# What a front takes for itself. None of it changes what an agent faces.
FRONT_ARGUMENTS = (
    *("engine", "precision", "device", "threads", "autoreset_mode", "privileged_info"),
    *("render_mode", "width", "height", "num_envs", "vectorization_mode"),
)
TASKS_VARIABLE = "FLYLEG_TASKS"  # the files or modules that register a user's ids

DEFAULT_ID = "FlyLegTrack-Walk-v0"
LIBRARY_ID = "FlyLegTrack-Library-v0"
CLIPS = {"Walk": "walk", "Groom": "groom"}
VARIANTS = {
    "Armature": {"armature": 0.0005, "damping": 0.0, "stiffness": 0.0},
    "ArmatureDamping": {"armature": 0.0005, "damping": 0.02, "stiffness": 0.0},
    "ArmatureStiffness": {"armature": 0.0005, "damping": 0.0, "stiffness": 0.4},
    "ArmatureDampingStiffness": {"armature": 0.0005, "damping": 0.02, "stiffness": 0.4},
}
ALL_PASSIVE: dict[str, Any] = VARIANTS["ArmatureDampingStiffness"]
NEURAL = {"actions": "motor_neurons", "senses": "proprioceptors"}


def _ids() -> dict[str, dict[str, Any]]:
    ids: dict[str, dict[str, Any]] = {}
    for name, clip in CLIPS.items():
        own = {"model": "published", "clip": clip}
        ids[f"FlyLegTrack-{name}-v0"] = own
        for variant, passive in VARIANTS.items():
            ids[f"FlyLegTrack-{name}-{variant}-v0"] = own | passive
    for name, clip in CLIPS.items():
        ids[f"FlyLegTrack-{name}-Calibrated-v0"] = {"model": "calibrated", "clip": clip}
    ids[LIBRARY_ID] = {"model": "calibrated", "clip": "library-train", "preview": True}
    return ids


def _leg_ids(suffix: str, tasks: dict[str, dict[str, Any]], **shared: Any) -> dict[str, Any]:
    return {f"FlyLeg{name}{suffix}": shared | own for name, own in tasks.items()}


def _task(name: str, steps: int, **arguments: Any) -> dict[str, Any]:
    return {"task": f"flyleg_envs.tasks.{name}", "max_episode_steps": steps, **arguments}


IDS = _ids()  # the paper's tasks
_V0 = {
    "Follow": _task("follow:Follow", 200),
    "Reach": _task("reach:Reach", 250),
    "Hold": _task("hold:Hold", 150),
}
# With the state at hand, only quick and exact tasks need anticipation. Through neurons, any does.
_QUICK = {
    "Follow": _task("follow:FollowV1", 150, tolerance=0.02, speeds=(1.0, 1.4), push=1.0),
    "Reach": _task("reach:ReachV1", 150, tolerance=0.04, targets=15, load=3.3),
    "Hold": _task("hold:HoldV1", 150, tolerance=0.02, loads=30, load=5.0),
}
_SLOW = {
    "Follow": _task("follow:FollowV1", 150, tolerance=0.12, push=0.5),
    "Reach": _task("reach:ReachV1", 150, tolerance=0.15, targets=3, load=0.6),
    "Hold": _task("hold:HoldV1", 150, tolerance=0.15, loads=3, load=1.0),
}
_FORELEG = {"model": "foreleg", "action_curve": 3, "clip": "transfer-train", "variation": 0.3}
_FLY = {"model": "fly", "action_curve": 3, "senses": "egocentric"}
_POOLS = {"actions": "motor_pools", "senses": "proprioceptors"}
_SUITES = {
    "leg": _leg_ids("-v1", _QUICK, **_FORELEG),
    "neural": _leg_ids("-Neural-v1", _SLOW, **_FORELEG, **_POOLS),
    "fly": {
        "FlyWalk-v0": _FLY | _task("walk:Walk", 500),
        "FlyTrack-v0": _FLY | _task("track:Track", 200),
        "FlyWalk-Neural-v0": _FLY | _task("walk:Walk", 500) | _POOLS,
    },
}
_V0_IDS = _leg_ids("-v0", _V0, model="physiological")
_V0_IDS |= _leg_ids("-Neural-v0", _V0, model="physiological", **NEURAL)
OWN_IDS = IDS | _V0_IDS | _SUITES["leg"] | _SUITES["neural"] | _SUITES["fly"]
SUITES = {name: tuple(ids) for name, ids in _SUITES.items()}
"""The three Gymnasium ids of each suite: `"leg"`, `"neural"` and `"fly"`.

`"leg"` has `FlyLegFollow-v1`, `FlyLegReach-v1` and `FlyLegHold-v1`. `"neural"` has a `-Neural`
version of each, which acts through motor pools and observes through proprioceptors.
"""
BENCHMARK = SUITES["leg"] + SUITES["neural"]
"""The six ids of the suites `"leg"` and `"neural"`."""
BENCHMARK_V0 = tuple(_V0_IDS)


def register(env_id: str, task: "type[Task] | str", **arguments: Any) -> None:
    """Give a Gymnasium id to a task of your own, or to an existing id with other arguments.

    `env_id` is the new id, such as `"Reach-v0"`. `task` is a subclass of `Task`, or a registered
    id. `arguments` are those of `gym.make`, such as `model="calibrated"`, and become the new id's
    defaults.

    The id then works wherever ours do: in `gym.make`, `gym.make_vec`, `suite.load`, `evaluate`,
    `make_sb3_env` and `flyleg train`.
    """
    if not isinstance(env_id, str) or not isinstance(task, str | type):
        raise ValueError('Give an id and then a class, as in register("Reach-v0", Reach).')
    if env_id in OWN_IDS:
        raise ValueError(f"{env_id} is one of flyleg-envs' own ids. Choose another.")
    if isinstance(task, str):
        arguments = arguments_of(task, **arguments)
    else:  # by name where that finds it again, so that the spec can be written as JSON
        found = getattr(sys.modules.get(task.__module__), task.__name__, None) is task
        arguments["task"] = f"{task.__module__}:{task.__name__}" if found else task
    _register(env_id, arguments)


def register_own() -> None:
    for env_id, arguments in OWN_IDS.items():
        _register(env_id, dict(arguments))


def _register(env_id: str, arguments: dict[str, Any]) -> None:
    steps = arguments.pop("max_episode_steps", None)
    gymnasium.register(
        env_id, SINGLE, vector_entry_point=VECTOR, max_episode_steps=steps, kwargs=arguments
    )


def registered_ids() -> list[str]:
    """Every id that makes one of our environments, however it was registered."""
    return [name for name, spec in gymnasium.registry.items() if _entry_name(spec) == SINGLE]


def plain_id(env_id: str) -> str:
    """A registered id. As in `gym.make`, `module:` before it imports that module first."""
    module, _, plain = str(env_id).rpartition(":")
    if module not in ("", "flyleg_envs"):
        _import_tasks(module)
    if plain not in gymnasium.registry:
        for source in filter(None, os.environ.get(TASKS_VARIABLE, "").split(os.pathsep)):
            _import_tasks(source)
    if plain not in registered_ids():
        raise ValueError(
            f"Unknown environment {env_id!r}. Choose from {', '.join(registered_ids())}. For one "
            f"of your own, set {TASKS_VARIABLE} to the file that registers it."
        )
    return plain


def arguments_of(env_id: str, /, **changes: Any) -> dict[str, Any]:
    """An id's arguments, with changes. Those may come from a file, so they cannot name code."""
    if "task" in changes:
        raise ValueError("An id's task cannot be changed. Register another id for it.")
    spec = gymnasium.registry[plain_id(env_id)]
    limit = {"max_episode_steps": spec.max_episode_steps} if spec.max_episode_steps else {}
    return spec.kwargs | limit | changes


def task_arguments(env_id: str, /, **changes: Any) -> dict[str, Any]:
    """The same, without those of the id's own that are for a Gymnasium front."""
    arguments = arguments_of(env_id, **changes)
    return {k: x for k, x in arguments.items() if k in changes or k not in FRONT_ARGUMENTS}


def _entry_name(spec: Any) -> object:
    entry = spec.entry_point
    return f"{entry.__module__}:{entry.__name__}" if isinstance(entry, type) else entry


def _import_tasks(source: str) -> None:
    """Import a module, or a file, which the processes that this one starts then find too."""
    file = Path(source if source.endswith(".py") else f"{source}.py").expanduser().absolute()
    if file.is_file() and str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    try:
        import_module(file.stem if file.is_file() else source)
    except ModuleNotFoundError as error:
        raise ValueError(f"{source} cannot be imported: {error}. Check its name.") from None
    known = [*os.environ.get(TASKS_VARIABLE, "").split(os.pathsep)]
    known.append(str(file) if file.is_file() else source)
    os.environ[TASKS_VARIABLE] = os.pathsep.join(filter(None, dict.fromkeys(known)))


def equivalent_ids(env_id: str) -> list[str]:
    """The ids of the same task, shortest first. The default has all three properties."""
    arguments = ALL_PASSIVE | arguments_of(env_id)
    return sorted((other for other in IDS if ALL_PASSIVE | IDS[other] == arguments), key=len)


def suite_name(env_id: str) -> str:
    """The name of an id's dm_control task, such as `walk_armature_damping` or `reach_v1`."""
    name = re.sub(r"^.*/|FlyLeg(Track)?|-v\d+$", "", env_id)
    words = re.findall("[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", name) or [env_id]
    return "_".join([*words, "v1"] if env_id in BENCHMARK else words).lower()


def make_differentiable(
    env_id: str = DEFAULT_ID, num_envs: int = 1, **arguments: Any
) -> "DifferentiableEnv":
    """Make `num_envs` environments whose physics and rewards have gradients, in torch.

    It takes the arguments of `gym.make_vec`. Actions, observations and rewards are tensors with
    the environments on their first axis, and `backward()` passes through them to earlier actions.

    It needs torch, from the `train` extra, and a model that the compiled engine supports. The
    first `backward()` on a model compiles for up to a minute, or two for the whole fly.
    """
    entry = "flyleg_envs.envs.differentiable:DifferentiableEnv"
    spec = replace(gymnasium.spec(plain_id(env_id)), vector_entry_point=entry)
    return gymnasium.make_vec(spec, num_envs, **arguments_of(env_id, **arguments))  # type: ignore[return-value]


def make_jax(env_id: str = DEFAULT_ID, num_envs: int = 1, **arguments: Any) -> "JaxEnv":
    """Make `num_envs` environments whose `reset` and `step` are pure functions, for JAX.

    They work under `jit`, `scan` and `grad`. It takes the arguments of `gym.make_vec`, but the
    precision is single unless JAX's x64 is on, and episodes restart in the step that ends them.

    It needs the `jax` extra, and a model that the compiled engine supports.
    """
    from flyleg_envs.envs.jax_env import JaxEnv

    return JaxEnv(num_envs, **arguments_of(env_id, **arguments))
