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
    """Apply, in place, those that are the same in every episode."""
    for weak in _of(perturbations, p.Weakness):
        names = limb.muscles if weak.muscles is None else p.names(weak.muscles)
        limb.model.actuator_gainprm[[*map(limb.muscle_index, names)], FORCE] *= 1 - weak.strength
    for slow in _of(perturbations, p.SlowActivation):
        times = limb.model.actuator_dynprm[:, ACTIVATION_TIME : DEACTIVATION_TIME + 1]
        times += slow.strength * (TWITCH_TIMES - times)


def check_fit(perturbations: Sequence[p.Perturbation], limb: Limb, steps: int) -> None:
    """Refuse those that name what the limb lacks, or do not fit an episode of that many steps."""
    for x in perturbations:
        if isinstance(x, p.Push):
            _target(limb, x.landmark)
        elif isinstance(x, p.MotorDelay | p.SensorDelay):
            _steps(x.strength)
        elif isinstance(x, p.Randomize):
            for name in p.names(x.parameters):
                one_of("parameter to randomize", name, _PARAMETERS)
        if (
            isinstance(x, p.Silence | p.Activate | p.Push)
            and not _during(x, np.arange(steps)).any()
        ):
            raise ValueError(
                f"{type(x).__name__} from {x.start:g} s would act on no step of an episode of "
                f"{steps * CONTROL_DT:g} s. Give its start and end in s from the first frame."
            )


def check_targets(
    perturbations: Sequence[p.Perturbation], actions: Actions, others: Collection[str] = ()
) -> None:
    """`Silence` and `Activate` name muscles, values of an action such as neurons, or `others`."""
    levels = (name for stage in actions.chain for name in stage.names)
    valid = dict.fromkeys((*actions.limb.muscles, *levels, *others))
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


class Perturber:
    """An action is delayed, then gets its noise, then is raised by `Activate`, then silenced.

    Its methods are traced. `store(name, shape, dtype)` gives an array that `get_state` saves.
    `variables` has the members' own values of each field of the model that `Randomize` draws.
    """

    def __init__(
        self, perturbations: Sequence[p.Perturbation], limb: Limb, engine: Engine, store: Store
    ) -> None:
        self._all, self._limb, self._engine, self._store = perturbations, limb, engine, store
        self.streams = store("perturbations' streams", (WORDS,), "int64")
        self._random = Random(self.streams)
        self._pushes = [
            (push, store(f"direction {index}", (3,), "float"))
            for index, push in enumerate(_of(perturbations, p.Push))
        ]
        self._draws: list[tuple[str, Any, float, Any]] = []  # a field, its part, spread and factors
        for x in _of(perturbations, p.Randomize):
            for name in p.names(x.parameters) if x.strength else ():
                field, part = _PARAMETERS[name]
                # A contact takes the greater friction of two geoms, so they all share one factor.
                shape = (1,) if name == "friction" else engine.nominal(field)[part].shape
                factors = store(f"factors {len(self._draws)}", shape, "float")
                self._draws.append((field, part, np.log1p(x.strength), factors))
        if drop := sum(spread for field, _, spread, _ in self._draws if field == "geom_friction"):
            engine.check({"geom_friction": engine.nominal("geom_friction") * np.exp(-drop)})
        self.variables = {field: engine.variable(field, part) for field, part, *_ in self._draws}

    def start(self) -> None:
        """Draw the episode's directions and factors."""
        for push, direction in self._pushes:
            toward = traced(push.direction or self._random.standard_normal(3))
            write(direction, toward / np.linalg.norm(toward))
        for *_, spread, factors in self._draws:
            write(factors, np.exp(self._random.uniform(-spread, spread, factors.shape[1])))

    def load(self) -> None:
        """Give the engine the model's parameters times the drawn factors."""
        scaled = {field: read_shared(self._engine.nominal(field)) for field in self.variables}
        for field, part, _, factors in self._draws:
            scaled[field][part] *= read(factors)
        for field, values in scaled.items():
            write(self.variables[field], values)

    def factors(self) -> Array:
        """All that `Randomize` drew for this episode."""
        return traced([x for *_, factors in self._draws for x in read(factors)])

    def act(self, action: Array, step: Any, low: float) -> Array:
        """What arrives of the action, in this step of the episode. `low` is the least action."""
        if delay := _steps(sum(self._strengths(p.MotorDelay))):
            earlier = self._delayed("actions", action, step, delay, "float")
            action = np.where(step >= delay, earlier, low)
        if noise := math.hypot(*self._strengths(p.MotorNoise)):
            action = np.clip(action + noise * self._random.standard_normal(len(action)), low, 1.0)
        return action

    def excite(self, actions: Actions, levels: Array, episode: Episode) -> Array:
        """The excitations, with `Activate` and `Silence` applied once to each name on the way."""
        muscles, last = self._limb.muscles, actions.chain[-1]
        for stage in actions.chain:
            own = ["" if name in muscles else name for name in stage.names]
            levels = driven(self._all, levels, own, episode.frame)
            levels = stage.excite(levels, episode) if stage is last else stage.relay(levels)
        return driven(self._all, traced(levels), muscles, episode.frame)

    def push(self, frame: Any, of_task: Array) -> None:
        """The torque is that of the pose in which the control step begins."""
        if not isinstance(of_task, Mapping):
            of_task = {} if of_task is None else {None: of_task}
        forces = [(_target(self._limb, name), traced(x)) for name, x in of_task.items()]
        if wrong := [force.shape for _, force in forces if force.shape != (3,)]:
            raise TracingError(f"The task's force has shape {wrong[0]}. Give (3,).")
        for push, direction in self._pushes:
            force = push.strength * _during(push, frame) * read(direction)
            forces.append((_target(self._limb, push.landmark), force))
        if forces:
            skeleton, qpos = Skeleton(self._limb.model, "float64"), read(self._engine.qpos)
            write(self._engine.torque, skeleton.torques(qpos, forces).sum(axis=0))

    def late(self, name: str, values: Array, step: Any, seconds: float) -> Array:
        """A part of the leg's state as it was that long ago, for senses that have a delay."""
        return self._delayed(name, values.ravel(), step, _steps(seconds)).reshape(values.shape)

    def sense(self, values: Array, step: Any) -> Array:
        """What is sensed after this many steps of the episode, given the truth."""
        if delay := _steps(sum(self._strengths(p.SensorDelay))):
            values = self._delayed("sensations", values, step, delay)
        if noise := math.hypot(*self._strengths(p.SensorNoise)):
            values = values + noise * self._random.standard_normal(len(values))
        return values

    def _delayed(
        self, name: str, values: Array, step: Any, delay: int, dtype: str = "float32"
    ) -> Array:
        """The values of that many steps ago, or else the episode's first."""
        ring = self._store(f"delayed {name}", (delay + 1, len(values)), dtype)
        write(ring, values, step % (delay + 1))
        return read(ring, np.maximum(step - delay, 0) % (delay + 1))

    def _strengths(self, kind: type[p.Perturbation]) -> list[float]:
        return [x.strength for x in _of(self._all, kind)]


def _of(perturbations: Sequence[p.Perturbation], kind: type[_Kind]) -> list[_Kind]:
    return [x for x in perturbations if isinstance(x, kind)]


def _target(limb: Limb, name: str | None) -> int | str:
    """What a force acts on, as `Skeleton.torques` takes it."""
    if name is not None:
        return one_of("landmark or body", name, force_targets(limb.model))
    base = limb.model.body(limb.model.jnt_bodyid[0]).name
    return base if limb.is_free and base else limb.landmarks.claw


def _steps(seconds: float) -> int:
    steps = round(seconds / CONTROL_DT)
    if abs(seconds / CONTROL_DT - steps) > 1e-6:
        raise ValueError(f"The delay is {seconds} s. Give a multiple of the step, {CONTROL_DT} s.")
    return steps


def _during(window: p.Silence | p.Activate | p.Push, frame: Any) -> Any:
    """Whether the step from this frame begins inside the window."""
    times = window.start, window.end or math.inf
    first, end = (math.ceil(min(x / CONTROL_DT - 1e-6, 1e15)) for x in times)  # to fit in a word
    return (frame >= first) & (frame < end)
