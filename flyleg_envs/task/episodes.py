"""The episodes of an engine's members: compiled stages, and what the fronts need of them."""

import inspect
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.engines import Engine
from flyleg_envs.task.base import Episode, Scene
from flyleg_envs.task.setup import Setup
from flyleg_envs.task.stages import Stages
from flyleg_envs.task.streams import to_words
from flyleg_envs.tracing.device import Stage
from flyleg_envs.tracing.graph import TracingError, trace, walk
from flyleg_envs.tracing.memory import read, write
from flyleg_envs.values import one_of

_KINDS = {"f": "float", "i": "int64", "u": "int64", "b": "bool"}
DIVERGED = (
    "More armature or damping, or weaker muscles, make a model more stable. A task's reward or "
    "goal that is not a number has the same effect."
)


class DivergenceError(RuntimeError):
    """A single environment's `step` raises this when the physics becomes unstable.

    A reward or a goal that is not a number has the same effect. Reset the environment before its
    next step. A vector environment ends that one episode instead, and sets `info["diverged"]`.
    """


@dataclass(frozen=True, eq=False)
class State:
    """What `get_state` returns and `set_state` takes: all that decides how the episodes go on.

    Its arrays have the environments on their first axis, even if there is one. They are also
    attributes: `qpos`, `qvel`, `act`, `frame`, and whatever else is kept on `episode`.
    """

    physics: dict[str, np.ndarray]
    episodes: dict[str, np.ndarray]

    def __dir__(self) -> list[str]:
        memory = (x.removeprefix("episode.") for x in self.episodes if x.startswith("episode."))
        return [*super().__dir__(), *self.physics, *memory]

    def __getattr__(self, name: str) -> np.ndarray:
        own = vars(self)  # empty while it is being unpickled
        if name in own.get("physics", ()):
            return self.physics[name]
        if f"episode.{name}" in own.get("episodes", ()):
            return self.episodes[f"episode.{name}"]
        raise AttributeError(f"The state has no {name!r}.")


class Episodes:
    """Each member has its own random stream, so its episodes do not depend on the other members.

    After a step, `outcome` holds its `reward`, `terms`, `terminated`, `truncated` and `diverged`.
    With `autoreset`, the step after a member's last starts its next episode.
    """

    def __init__(self, setup: Setup, engine: Engine, autoreset: bool = False) -> None:
        self.setup, self.engine, self.device = setup, engine, engine.device
        self.autoreset = autoreset
        self.outcome = stages = Stages(setup, engine, autoreset)
        self.memory, self.saved = stages.memory, stages.saved
        self._start = self._compile(partial(stages.start, {}))
        self._starts: dict[Any, tuple[Stage, dict[str, Any]]] = {}  # with options, and their arrays
        self._first_look = self._compile(stages.first_look)
        self.arriving = self._compile(stages.arrive)
        self.acting = self._compile(stages.act)
        self.beginning = [self._compile(stages.begin)] if setup.frame_skip > 1 else []
        self.observation, self.parts = stages.saved["observation"], stages.parts
        self.option_names = list(inspect.signature(setup.task.start).parameters)[1:]
        reported = setup.task.reported
        reported = ("frame", reported) if isinstance(reported, str) else ("frame", *reported)
        if bad := [x for x in reported if x not in self.memory or self.memory[x].ndim > 1]:
            raise TracingError(
                f"The task reports {bad[0]!r}. Set that on `episode`, as one number."
            )
        self.reported = {name: self.memory[name] for name in reported} | stages.privileged
        if not all(part.is_shipped for part in (setup.task, *setup.actions.chain, setup.senses)):
            _check_repeatable(partial(stages.start, {}), stages.act, stages.arrive)

    def seed(self, generators: Sequence[Any], members: Any = None) -> None:
        """Give each of these members the stream of a generator, or of a seed."""
        members = np.arange(self.engine.size) if members is None else members
        words = [to_words(np.random.default_rng(x)) for x in generators]
        streams = self.device.array(np.array(words, dtype=np.int64))
        self.outcome.streams[self.device.array(members)] = streams

    def start(self, mask: Any = True, options: Mapping[str, Any] | None = None) -> Any:
        """Start the members in the mask, and return every member's observation.

        An option is one number for all members, or has the members on its first axis.
        """
        for name in options or ():
            one_of("reset option", name, self.option_names)
        given = {name: x for name, x in (options or {}).items() if x is not None}
        first = self._start_with(given, mask) if given else self._start
        self.engine.chosen[:] = mask
        self.engine.run([first, *self.starting[1:]])
        return self.device.copy(self.observation)

    def checked(self, actions: ArrayLike, *members: int) -> Any:
        """Finite actions for this many members, or for one. Anything else raises `ValueError`."""
        names, curve = self.setup.actions.names, self.setup.curve
        if type(actions) is not np.ndarray:
            actions = in_order(actions, names)
        values = self.device.array(actions)
        shape, on_host = (*members, len(names)), isinstance(values, np.ndarray)
        if values.shape != shape or (on_host and values.dtype.kind not in "fiub"):
            raise ValueError(
                f"The action is {values.dtype} of shape {tuple(values.shape)}. Give numbers of "
                f"shape {shape}: a level {curve} for each of {names[0]} to {names[-1]}."
            )
        if on_host and np.count_nonzero(np.isfinite(values)) < values.size:
            *_, column = np.argwhere(~np.isfinite(values))[0]
            name = names[column]
            raise ValueError(f"The action for {name} is NaN or infinite. Give one {curve}.")
        return values if members else values[None]

    def step(self, actions: Any) -> Any:
        """Advance every member under `checked` actions, and return the observations."""
        own, observation = self.outcome.action, self.observation
        fresh = self.device.empty_like(observation)

        def give(first: int, end: int) -> None:
            own[first:end] = actions[first:end]

        def take(first: int, end: int) -> None:
            fresh[first:end] = observation[first:end]

        self.advance([give], [*self.starting, take] if self.autoreset else [take])
        return fresh

    def advance(self, before: Sequence[Stage], after: Sequence[Stage]) -> None:
        """Take one step under `outcome.action`, between other stages.

        The physics of a member whose episode ends within a step runs on while any other goes on.
        """
        turn = [self.acting, *self.engine.stepping, self.arriving]
        stages = [*before, *self.beginning, *turn]
        for _ in range(self.setup.frame_skip - 1):
            self.engine.run(stages)  # apart, since a run records each stage once for its gradient
            if self.device.name == "cpu" and self.outcome.over.all():
                stages = []
                break
            stages = turn
        self.engine.run([*stages, *after])

    @property
    def starting(self) -> list[Stage]:
        """The stages that start the engine's `chosen` members, with no options."""
        return [self._start, *self.engine.restarting, self._first_look]

    def divergence(self, member: int) -> DivergenceError:
        where = f"environment {member}, " if self.engine.size > 1 else ""
        frame = int(self.memory["frame"][member])
        return DivergenceError(f"The simulation diverged ({where}frame {frame}). {DIVERGED}")

    @cached_property
    def looking_again(self) -> Stage:
        """Observes anew, after the state has been changed from outside."""
        return self._compile(self.outcome.look_again)

    @cached_property
    def keeping_last(self) -> tuple[Stage, Any]:
        """A stage that copies the observations before a start replaces them, and its copy."""
        kept = self.outcome.new(self.observation.shape[1:], "float32")
        return self._compile(lambda: write(kept, read(self.observation))), kept

    def episode(self, member: int) -> Episode:
        return Episode(**{k: self.device.to_numpy(x[member])[()] for k, x in self.memory.items()})

    @property
    def clip(self) -> Any:
        """The first member's, in a task that has `clips`."""
        task: Any = self.setup.task
        return task.clips[self.episode(0).clip]

    def scene(self, member: int) -> Scene:
        return self.setup.task.scene(self.episode(member))

    def get_state(self) -> State:
        saved = {name: self.device.to_numpy(array) for name, array in self.saved.items()}
        return State(self.engine.get_state(), saved)

    def set_state(self, state: Any) -> None:
        if not (isinstance(state, State) and self._fits(state) and self._has_room_for(state)):
            raise ValueError(
                "This state does not fit. Give one from get_state() of an environment with the "
                "same model, task, perturbations and number of environments."
            )
        self.engine.set_state(state.physics)
        for name, array in self.saved.items():
            array[:] = self.device.array(state.episodes[name])
        self.engine.run(self.loading)
        self.engine.forward()

    def on(self, engine: Engine) -> "Episodes":
        """These episodes, as far as they have come, on another engine."""
        state, moved = self.get_state(), Episodes(self.setup, engine, self.autoreset)
        if engine.contact_names != self.engine.contact_names:  # after an edit of the model
            if not moved._fits(state):
                raise ValueError(
                    "The edit changes which spheres can touch a plane, whose forces are observed. "
                    "Undo it, or make a new environment from a model that has the change."
                )
            state.physics["contact_force"] = engine.get_state()["contact_force"]
        moved.set_state(state)
        return moved

    @cached_property
    def loading(self) -> list[Stage]:
        """The stages that give the engine the parameters that the episodes drew."""
        return [self._compile(self.outcome.perturber.load)] if self.setup.perturbations else []

    def _fits(self, state: State) -> bool:
        return (
            _shapes(state.episodes) == _shapes(self.saved)
            and state.qpos.shape == self.engine.qpos.shape
            and state.act.shape == self.engine.act.shape
        )

    def _has_room_for(self, state: State) -> bool:
        """Whether the task would let each member start where it is, or a step before."""
        where = {x: getattr(state, x) for x in self.option_names if x in self.memory}
        if "frame" in where:
            where["frame"] = np.maximum(where["frame"] - 1, 0)
        try:
            self.setup.task.check_options(**where)
        except ValueError:
            return False
        return True

    def _start_with(self, options: Mapping[str, ArrayLike], mask: Any) -> Stage:
        """The start that takes these options, with their values in its arrays."""
        size, values = self.engine.size, {}
        for name, given in options.items():
            array = self.device.to_numpy(given)
            if array.dtype.kind not in "fiub" or array.shape[:1] not in ((), (size,)):
                raise ValueError(
                    f"The {name} is {given!r}. Give a number, or one for each of {size} "
                    "environments."
                )
            values[name] = array if array.ndim else np.full(size, array)
        chosen = np.broadcast_to(self.device.to_numpy(mask), size)
        self.setup.task.check_options(**{name: x[chosen] for name, x in values.items()})
        key: Any = tuple((name, x.shape[1:], _KINDS[x.dtype.kind]) for name, x in values.items())
        if key not in self._starts:
            arrays = {name: self.outcome.new(shape, dtype) for name, shape, dtype in key}
            self._starts[key] = self._compile(partial(self.outcome.start, arrays)), arrays
        stage, arrays = self._starts[key]
        for name, array in arrays.items():
            array[:] = self.device.array(values[name])
        return stage

    def _compile(self, function: Any) -> Stage:
        return self.device.compile(function, self.outcome.dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled code is bound to the addresses of the arrays, so a copy is built anew.
        return Episodes, (self.setup, self.engine, self.autoreset), self.get_state()

    __setstate__ = set_state


def in_order(action: Any, names: Sequence[str], stack: Callable[..., Any] = np.stack) -> Any:
    """An action that has names, as a dict or a DataFrame has, with its levels in this order."""
    if hasattr(action, "_asdict"):
        action = action._asdict()
    elif hasattr(action, "to_pandas"):
        action = action.to_pandas()
    elif isinstance(action, list | tuple) and action and not np.isscalar(action[0]):
        return [in_order(row, names) for row in action]  # one for each environment
    given = list(action.keys()) if hasattr(action, "keys") else []
    if given == list(range(len(given))):  # as pandas numbers what has no names
        return action
    faults = Counter(given) - Counter(names) or Counter(names) - Counter(given)
    if faults:
        raise ValueError(
            f"The action's names are wrong at {next(iter(faults))!r}. Give one level for each of "
            f"{', '.join(names)}."
        )
    return stack([action[name] for name in names], -1)


def _check_repeatable(*functions: Callable[[], None]) -> None:
    """A number from another generator would be drawn once, and be the same ever after."""
    if any(_constants(x) != _constants(x) for x in functions):
        raise TracingError(
            "The task, its actions or its senses give other constants each time that they are "
            "traced. Draw random numbers from `episode.random`, and keep what changes on `episode`."
        )


def _constants(function: Callable[[], None]) -> list[str]:
    """Those of one tracing, as text, so that a NaN equals itself."""
    nodes = walk(trace(function).body)
    return [repr(x) for node in nodes for x in node.args if isinstance(x, int | float)]


def _shapes(arrays: Mapping[str, Any]) -> dict[str, tuple[int, ...]]:
    return {name: tuple(array.shape) for name, array in arrays.items()}
