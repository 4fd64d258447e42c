"""Apply perturbations to the model, and to the members' actions, parameters and observations."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from flyleg_envs import perturbations as p
from flyleg_envs.engines import Engine
from flyleg_envs.engines.skeleton import Array, Skeleton, force_targets
from flyleg_envs.model.columns import ACTIVATION_TIME, DEACTIVATION_TIME, FORCE, VMAX
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.task.actions import Actions
from flyleg_envs.task.base import Episode
from flyleg_envs.task.streams import WORDS, Random
from flyleg_envs.tracing.graph import TracingError
from flyleg_envs.tracing.memory import read, read_shared, write
from flyleg_envs.tracing.values import traced
from flyleg_envs.values import one_of

Store = Callable[[str, tuple[int, ...], str], Any]

# A twitch reaches half force in about 8.5 ms (Azevedo et al. 2020, eLife 56754). Under MuJoCo's
# dynamics that takes 2 ln 2 - 3/4 time constants. Deactivation keeps the model's ratio of 4.
TWITCH_TIMES = 0.0085 / (2 * np.log(2) - 0.75) * np.array([1.0, 4.0])

# What `Randomize` may scale: a field of the model, and the part of it for all members.
_PARAMETERS: dict[str, tuple[str, Any]] = {
    "force": ("actuator_gainprm", np.s_[..., FORCE]),
    "speed": ("actuator_gainprm", np.s_[..., VMAX]),
    "armature": ("dof_armature", np.s_[...]),
    "damping": ("dof_damping", np.s_[...]),
    "stiffness": ("jnt_stiffness", np.s_[...]),
    "friction": ("geom_friction", np.s_[..., 0]),
}
_Kind = TypeVar("_Kind")


def change_model(limb: Limb, perturbations: Sequence[p.Perturbation]) -> None:
    """Apply, in place, those that are the same in every episode, and check the others' names."""
    model = limb.model
    for x in _of(perturbations, p.Weakness):
        model.actuator_gainprm[_muscles(limb, x.muscles), FORCE] *= 1 - x.strength
    for slow in _of(perturbations, p.SlowActivation):
        times = model.actuator_dynprm[:, ACTIVATION_TIME : DEACTIVATION_TIME + 1]
        times += slow.strength * (TWITCH_TIMES - times)
    for other in perturbations:
        if isinstance(other, p.Push):
            _target(limb, other.landmark)
        elif isinstance(other, p.MotorDelay | p.SensorDelay):
            _steps([other])
        elif isinstance(other, p.Randomize):
            for name in p.names(other.parameters):
                one_of("parameter to randomize", name, _PARAMETERS)


def randomized_fields(perturbations: Sequence[p.Perturbation]) -> set[str]:
    chosen = (x.parameters for x in _of(perturbations, p.Randomize))
    return {_PARAMETERS[name][0] for names in chosen for name in p.names(names)}


def check_targets(
    perturbations: Sequence[p.Perturbation], actions: Actions, others: Collection[str] = ()
) -> None:
    """`Silence` and `Activate` name muscles, values of an action such as neurons, or `others`."""
    valid = dict.fromkeys((*actions.limb.muscles, *actions.target_names, *others))
    kind = "muscle" if tuple(valid) == actions.limb.muscles else "muscle or neuron"
    for name in p.aimed_at(perturbations):
        one_of(kind, name, valid)


def driven(
    perturbations: Sequence[p.Perturbation], levels: Array, names: Sequence[str], frame: Any
) -> Array:
    """The levels of these names, raised by `Activate` and then silenced, in place."""

    def among(given: str | tuple[str, ...]) -> list[int]:
        return [index for index, name in enumerate(names) if name in p.names(given)]

    for x in _of(perturbations, p.Activate):
        if at := among(x.muscles):
            levels[at] = np.maximum(levels[at], np.float32(x.strength) * _during(x, frame))
    for y in _of(perturbations, p.Silence):
        if at := among(y.muscles):
            levels[at] *= 1 - y.strength * _during(y, frame)
    return levels


def check_windows(perturbations: Sequence[p.Perturbation], steps: int) -> None:
    frames = np.arange(steps)
    for x in perturbations:
        if isinstance(x, p.Silence | p.Activate | p.Push) and not _during(x, frames).any():
            raise ValueError(
                f"{type(x).__name__} from {x.start:g} s would act on no step of an episode of "
                f"{steps * CONTROL_DT:g} s. Give its start and end in s from the first frame."
            )


class Perturber:
    """An action is delayed, then gets its noise, then is raised by `Activate`, then silenced.

    Its methods are traced. `store(name, shape, dtype)` gives an array that `get_state` saves.
    """

    def __init__(
        self, perturbations: Sequence[p.Perturbation], limb: Limb, engine: Engine, store: Store
    ) -> None:
        self._all, self._limb, self._engine, self._store = perturbations, limb, engine, store
        self.streams = store("perturbations' streams", (WORDS,), "int64")
        self._random, self._pushes = Random(self.streams), _of(perturbations, p.Push)
        self._spreads = [
            (*_PARAMETERS[name], np.log1p(x.strength))
            for x in _of(perturbations, p.Randomize)
            for name in p.names(x.parameters)
            if x.strength
        ]
        if drop := sum(spread for field, _, spread in self._spreads if field == "geom_friction"):
            engine.check({"geom_friction": engine.nominal("geom_friction") * np.exp(-drop)})
        self._variables = {field: engine.variable(field, part) for field, part, _ in self._spreads}

    def start(self) -> None:
        """Draw the episode's directions and factors."""
        for index, push in enumerate(self._pushes):
            toward = traced(push.direction or self._random.standard_normal(3))
            write(self._direction(index), toward / np.linalg.norm(toward))
        for index, (_, _, spread) in enumerate(self._spreads):
            factors = self._factors(index)
            write(factors, np.exp(self._random.uniform(-spread, spread, factors.shape[1])))

    def load(self) -> None:
        """Give the engine the model's parameters times the drawn factors."""
        scaled: dict[str, Array] = {}
        for index, (field, part, _) in enumerate(self._spreads):
            values: Array = scaled.setdefault(field, read_shared(self._engine.nominal(field)))
            values[part] *= read(self._factors(index))
        for field, values in scaled.items():
            write(self._variables[field], values)

    def factors(self) -> Array:
        """All that `Randomize` drew for this episode."""
        return traced([x for k in range(len(self._spreads)) for x in read(self._factors(k))])

    def act(self, action: Array, step: Any, low: float) -> Array:
        """What arrives of the action, in this step of the episode. `low` is the least action."""
        if delay := _steps(_of(self._all, p.MotorDelay)):
            earlier = self._delayed("actions", action, step, delay, "float")
            action = np.where(step >= delay, earlier, low)
        if noise := self._deviation(p.MotorNoise):
            action = np.clip(action + noise * self._random.standard_normal(len(action)), low, 1.0)
        return action

    def excite(self, stage: Actions, action: Array, episode: Episode) -> Array:
        """The excitations, with `Activate` and `Silence` applied once to each name on the way."""
        muscles = self._limb.muscles

        def perturb(levels: Array, names: Sequence[str]) -> Array:
            own = ["" if name in muscles else name for name in names]
            return driven(self._all, levels, own, episode.frame)

        excitations = traced(stage.excite_perturbed(action, episode, perturb))
        return driven(self._all, excitations, muscles, episode.frame)

    def push(self, frame: Any, of_task: Array) -> None:
        """The torque is that of the pose in which the control step begins."""
        if not isinstance(of_task, Mapping):
            of_task = {} if of_task is None else {None: of_task}
        forces = [(_target(self._limb, name), traced(x)) for name, x in of_task.items()]
        if wrong := [force.shape for _, force in forces if force.shape != (3,)]:
            raise TracingError(f"The task's force has shape {wrong[0]}. Give (3,).")
        for index, push in enumerate(self._pushes):
            force = push.strength * _during(push, frame) * read(self._direction(index))
            forces.append((_target(self._limb, push.landmark), force))
        if forces:
            skeleton, qpos = Skeleton(self._limb.model, "float64"), read(self._engine.qpos)
            write(self._engine.torque, skeleton.torques(qpos, forces).sum(axis=0))

    def late(self, name: str, values: Array, step: Any, seconds: float) -> Array:
        """A part of the leg's state as it was that long ago, for senses that have a delay."""
        delay = _steps([p.SensorDelay(seconds)])
        return self._delayed(name, values.ravel(), step, delay).reshape(values.shape)

    def sense(self, values: Array, step: Any) -> Array:
        """What is sensed after this many steps of the episode, given the truth."""
        if delay := _steps(_of(self._all, p.SensorDelay)):
            values = self._delayed("sensations", values, step, delay)
        if noise := self._deviation(p.SensorNoise):
            values = values + noise * self._random.standard_normal(len(values))
        return values

    def _delayed(
        self, name: str, values: Array, step: Any, delay: int, dtype: str = "float32"
    ) -> Array:
        """The values of that many steps ago, or else the episode's first."""
        ring = self._store(f"delayed {name}", (delay + 1, len(values)), dtype)
        write(ring, values, step % (delay + 1))
        return read(ring, np.maximum(step - delay, 0) % (delay + 1))

    def _deviation(self, kind: type[p.MotorNoise | p.SensorNoise]) -> float:
        return math.hypot(*(x.strength for x in self._all if isinstance(x, kind)))

    def _direction(self, push: int) -> Any:
        return self._store(f"direction {push}", (3,), "float")

    def _factors(self, index: int) -> Any:
        field, part, _ = self._spreads[index]
        shape = self._engine.nominal(field)[part].shape
        # A contact takes the greater friction of two geoms, so they all share one factor.
        return self._store(f"factors {index}", (1,) if field == "geom_friction" else shape, "float")


def _of(perturbations: Sequence[p.Perturbation], kind: type[_Kind]) -> list[_Kind]:
    return [x for x in perturbations if isinstance(x, kind)]


def _muscles(limb: Limb, muscles: str | tuple[str, ...] | None) -> list[int]:
    chosen = limb.muscles if muscles is None else p.names(muscles)
    return sorted({limb.muscle_index(name) for name in chosen})


def _target(limb: Limb, name: str | None) -> int | str:
    """What a force acts on, as `Skeleton.torques` takes it."""
    if name is not None:
        return one_of("landmark or body", name, force_targets(limb.model))
    base = limb.model.body(limb.model.jnt_bodyid[0]).name
    return base if limb.is_free and base else limb.landmarks.claw


def _steps(delays: Sequence[p.Perturbation]) -> int:
    seconds = sum(delay.strength for delay in delays)
    steps = round(seconds / CONTROL_DT)
    if abs(seconds / CONTROL_DT - steps) > 1e-6:
        raise ValueError(f"The delay is {seconds} s. Give a multiple of the step, {CONTROL_DT} s.")
    return steps


def _during(window: p.Silence | p.Activate | p.Push, frame: Any) -> Any:
    """Whether the step from this frame begins inside the window."""
    first, end = _first_frame_from(window.start), _first_frame_from(window.end or math.inf)
    return (frame >= first) & (frame < end)


def _first_frame_from(seconds: float) -> int:
    return math.ceil(min(seconds / CONTROL_DT - 1e-6, 1e15))  # which fits a whole number's word
