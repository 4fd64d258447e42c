"""An environment's parts, made from the arguments that every front accepts."""

import inspect
import os
import pkgutil
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import Annotated, Any, TypedDict

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.envs.synergy_actions import Synergies
from flyleg_envs.files import PathLike
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.limb import ByJoint, Limb, load_limb
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.neurons.proprioceptors import Proprioceptors
from flyleg_envs.neurons.recruitment import MotorPools
from flyleg_envs.perturbations import Perturbation, checked
from flyleg_envs.task.actions import Actions, Curve
from flyleg_envs.task.base import Part, Task
from flyleg_envs.task.perturber import change_model, check_fit, check_targets
from flyleg_envs.task.senses import Egocentric, Privileged, Senses
from flyleg_envs.task.setup import Setup
from flyleg_envs.tasks.tracking import Clips, Tracking
from flyleg_envs.values import Count, Switch, as_declared, check_names, declared, one_of

ACTIONS = {"muscles": Actions, "motor_neurons": MotorNeurons, "motor_pools": MotorPools}
SENSES = {
    "state": Senses,
    "proprioceptors": Proprioceptors,
    "privileged": Privileged,
    "egocentric": Egocentric,
}
_OF_LIMB = inspect.signature(load_limb).parameters
_Exponent = Annotated[float, msgspec.Meta(ge=1, le=10, description="an exponent from 1 to 10")]


class Arguments(TypedDict, total=False):
    """The arguments of every environment, and those of `Tracking`, for editors to suggest.

    - `model`: the name of a shipped model, or the path of an MJCF.
    - `armature`: in g mm², as one number, one for each joint, or a dict by joint. None keeps the
      model's.
    - `damping`: the same, in µN mm s/rad.
    - `stiffness`: the same, in µN mm/rad.
    - `strength`: factors on muscles' active force, such as `{"tibia_flexor": 0.5}`.
    - `tausmooth`: the width over which the time constants of activation and deactivation blend.
    - `actions`: `"muscles"`, `"motor_neurons"`, `"motor_pools"`, or a subclass of `Actions`.
    - `action_curve`: an exponent from 1 to 10. Actions then run from −1 to 1.
    - `neurons`: the path of another table of motor neurons.
    - `synergies`: their weights, or a file of them. An action then has a level for each.
    - `senses`: `"state"`, `"proprioceptors"`, `"egocentric"`, `"privileged"`, or a subclass of
      `Senses`.
    - `perturbations`: a list of lesions, pushes, noise and delays.
    - `early_termination`: whether the task may end an episode before its last step.
    - `max_episode_steps`: truncate after this many calls of `step`.
    - `frame_skip`: hold each action for this many control steps.
    """

    task: type[Task] | str
    model: PathLike
    armature: ByJoint | None
    damping: ByJoint | None
    stiffness: ByJoint | None
    strength: Mapping[str, float] | None
    tausmooth: float | None
    actions: type[Actions] | str
    action_curve: float | None
    neurons: PathLike | None
    synergies: PathLike | ArrayLike | None
    senses: type[Senses] | str
    perturbations: Sequence[Perturbation | Mapping[str, Any]]
    early_termination: bool
    max_episode_steps: int | None
    frame_skip: int
    clip: Clips
    velocity_scale: float
    init_noise: float
    preview: bool
    extra_obs: Sequence[str]
    match: str


@declared
def load_setup(
    also_valid: Sequence[str] = (),
    /,
    *,
    task: type[Task] | str = Tracking,
    model: PathLike = DEFAULT_MODEL,
    actions: type[Actions] | str = "muscles",
    action_curve: _Exponent | None = None,
    neurons: PathLike | None = None,
    synergies: PathLike | ArrayLike | None = None,
    senses: type[Senses] | str = "state",
    perturbations: Sequence[Perturbation | Mapping[str, Any]] = (),
    early_termination: Switch = True,
    max_episode_steps: Count | None = None,
    frame_skip: Count = 1,
    **own: Any,
) -> Setup:
    """`own` are the leg's and the task's. An error also lists those that a front has taken."""
    kind = task_class(task)
    check_arguments(own, {"task": kind}, also_valid)
    limb = load_limb(model, **{name: own.pop(name) for name in own.keys() & _OF_LIMB})
    experiment = checked(perturbations)
    change_model(limb, experiment)
    made = _made(kind, limb, **own)
    own_experiment = checked(made.perturbations)
    change_model(limb, own_experiment)
    experiment = own_experiment + experiment
    check_fit(experiment, limb, as_declared("The task's steps", made.steps, Count))
    stage = load_stage(limb, actions, neurons, synergies)
    check_targets(experiment, stage)
    sensor = _made(_class("senses", senses, SENSES), limb)
    timing = early_termination, max_episode_steps, frame_skip
    return Setup(limb, Curve(action_curve), stage, sensor, made, experiment, *timing)


def load_stage(
    limb: Limb, actions: Any = "muscles", neurons: Any = None, synergies: Any = None, **_: Any
) -> Actions:
    """The action stage of an environment with these arguments."""
    table = {} if neurons is None else {"neurons": neurons}
    if table and not takes_neurons(actions):
        raise ValueError('`neurons` is a table of motor neurons. Add actions="motor_neurons".')
    stage = _made(_class("actions", actions, ACTIONS), limb, **table)
    return stage if synergies is None else Synergies(stage, synergies)


def takes_neurons(actions: type[Actions] | str) -> bool:
    """Whether this action stage is made from a table of motor neurons."""
    return _class("actions", actions, ACTIONS).takes_neurons


def _class(name: str, given: Any, shipped: Mapping[str, type]) -> Any:
    kind = shipped[one_of(name, given, shipped)] if isinstance(given, str) else given
    if not (isinstance(kind, type) and issubclass(kind, Part)):
        raise ValueError(f"{kind!r} is not a class. Give a subclass of Actions or Senses, unmade.")
    return kind


def _made(kind: Any, limb: Limb, **arguments: Any) -> Any:
    first = next(iter(inspect.signature(kind).parameters.values()), None)
    if first is None or first.default is not first.empty:
        raise ValueError(f"{kind.__name__} must take `limb` as its first argument or field.")
    part = kind(limb, **arguments)
    vars(part).update(limb=limb, _frozen=True)
    return part


def check_arguments(
    names: Iterable[str], of_id: Mapping[str, Any], also_valid: Sequence[str] = ()
) -> None:
    """Refuse a name that an environment with an id's arguments does not take."""
    valid = [name for name in parameters(of_id.get("task", Tracking)) if name != "task"]
    check_names(names, valid, also_valid)


def task_class(task: type[Task] | str = Tracking) -> type[Task]:
    """A class, or the one that `module:Name` names."""
    kind: Any = task
    if isinstance(task, str):  # a spec that release 0.2 saved has the benchmark's earlier package
        kind = pkgutil.resolve_name(task.replace("_envs.task.benchmark.", "_envs.tasks."))
    if not (isinstance(kind, type) and issubclass(kind, Task)):
        raise ValueError(f"The task is {task!r}. Give a subclass of flyleg_envs.Task.")
    return kind


def parameters(task: type[Task] | str = Tracking) -> dict[str, inspect.Parameter]:
    """The arguments of an environment with this task."""
    shared = *inspect.signature(load_setup).parameters.values(), *_OF_LIMB.values()
    found = {x.name: x for x in shared if x.kind is x.KEYWORD_ONLY}
    for kind in task_class(task).__mro__:  # a constructor with ** passes the rest on to the next
        if "__init__" not in vars(kind):
            continue
        own = list(inspect.signature(kind).parameters.values())
        named = (x for x in own[1:] if x.kind in (x.KEYWORD_ONLY, x.POSITIONAL_OR_KEYWORD))
        found |= {x.name: x.replace(kind=x.KEYWORD_ONLY) for x in named if x.name not in found}
        if not any(x.kind is x.VAR_KEYWORD for x in own):
            break
    return found


def plain(value: Any) -> Any:
    """Arguments in the types that JSON holds. What has no such form, as a clip, stays as it is."""
    if isinstance(value, msgspec.Struct):
        return msgspec.to_builtins(value, enc_hook=plain)
    if isinstance(value, Mapping):
        return {name: plain(x) for name, x in value.items()}
    if isinstance(value, list | tuple):
        return [plain(x) for x in value] if isinstance(value, list) else tuple(map(plain, value))
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Enum):
        return value.value
    return os.fspath(value) if isinstance(value, os.PathLike) else value
