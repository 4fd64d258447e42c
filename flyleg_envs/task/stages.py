"""The stages of a step and of a start, for one member. They are traced, and never called again."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import mujoco
import numpy as np

from flyleg_envs.engines import Engine
from flyleg_envs.engines.skeleton import Array
from flyleg_envs.task.base import Episode, Leg, Named, Start
from flyleg_envs.task.perturber import Perturber
from flyleg_envs.task.senses import BOUND, Privileged, Senses
from flyleg_envs.task.setup import Setup
from flyleg_envs.task.streams import WORDS, Random, spawn
from flyleg_envs.tracing.graph import TracingError
from flyleg_envs.tracing.memory import read, when, write
from flyleg_envs.tracing.values import sloped, traced, widest

LAST_ACTION, PRIVILEGED = "last_action", "privileged_observation"
_DTYPES = {float: "float", int: "int64", bool: "bool"}


class Stages:
    """Tracing allocates the members' arrays, so trace `start`, `first_look` and `arrive` first.

    With `autoreset`, a step leaves out the members that are `over`, and makes them the engine's
    `chosen`, which are those that `start` and `first_look` work on.

    A step is `begin` and then `frame_skip` turns of `act` and `arrive`. Each adds its share of the
    reward, and leaves out the members whose episode ended in an earlier turn.
    """

    def __init__(self, setup: Setup, engine: Engine, autoreset: bool) -> None:
        self._setup, self._engine, self._autoreset = setup, engine, autoreset
        self.dtype = "float64" if engine.device.name == "cpu" else engine.dtype
        self.saved: dict[str, Any] = {}  # all that is carried from step to step
        self.memory: dict[str, Any] = {}  # those of them that are the episode's attributes
        self.parts: dict[str, slice] = {}  # of the observation
        self.has_goal = False
        self.terms: dict[str, Any] = {}  # under their names in `info`
        self.streams = self._store("streams", (WORDS,), "int64")  # from the seed, for the starts
        self._later_streams = self._store("episode's streams", (WORDS,), "int64")
        self.over, self._steps = self._store("over", (), "bool"), self._store("steps", (), "int64")
        self.action = self.new((len(setup.actions.names),), "float")
        self.reward = self.new((), "float")
        self.terminated, self.truncated, self.diverged = (self.new((), "bool") for _ in range(3))
        self.perturber = Perturber(setup.perturbations, setup.limb, engine, self._store)
        self._idle = self.new((), "bool")  # left out of the next turn
        self.privileged: dict[str, Any] = {}  # under its name in `info`, if it is asked for
        self._spare_streams = self.new((WORDS,), "int64") if setup.privileged_info else None

    def new(self, shape: tuple[int, ...], dtype: str) -> Any:
        kind = self.dtype if dtype == "float" else dtype
        return self._engine.device.zeros((self._engine.size, *shape), kind)

    def start(self, options: Mapping[str, Any]) -> None:
        """`options` has an array for each option of the task's that is given."""
        engine, task = self._engine, self._setup.task
        with when(read(engine.chosen)):
            spawn(self.streams, self.perturber.streams, self._later_streams)
            episode = Episode(frame=0, last_frame=task.steps, random=Random(self.streams))
            first = task.start(episode, **{name: read(x) for name, x in options.items()})
            if not isinstance(first, Start):
                raise TracingError("A task's start must return flyleg_envs.Start(qpos, qvel, act).")
            if self._setup.limb.is_free and not np.ndim(first.qpos):
                raise TracingError(f"Start's qpos is one number. Give all {engine.model.nq}.")
            for name, values in first._asdict().items():
                _write(f"Start's {name}", getattr(engine, name), values)
            episode.random = Random(self._later_streams)
            self._setup.actions.start(episode)
            if task.tone:
                self._setup.actions.settle(np.full(self.action.shape[1], task.tone), episode)
            self._keep(episode, {}, may_add=not self.parts)
            _clear(engine.torque, engine.ctrl, engine.contact_force, self.over, self._steps)
            self.perturber.start()
            self.perturber.load()

    def first_look(self) -> None:
        with when(read(self._engine.chosen)), self._episode(may_add=True) as episode:
            self._setup.senses.start(leg_of(self._engine), episode)
            self._observe(episode, np.full(self.action.shape[1], self._setup.curve.low))

    def look_again(self) -> None:
        with self._episode() as episode:
            seen = read(self.saved["observation"])
            self._observe(episode, seen[self.parts.get(LAST_ACTION, slice(0))])

    def begin(self) -> None:
        if self._autoreset:
            write(self._engine.chosen, read(self.over))
        write(self._idle, read(self.over) & self._autoreset)
        _clear(self.reward, *self.terms.values(), self.terminated, self.truncated, self.diverged)

    def act(self) -> None:
        curve = self._setup.curve
        if self._setup.frame_skip == 1:  # which spares each step a call
            self.begin()
        with when(~read(self._idle)), self._episode() as episode:
            arriving = self.perturber.act(self._action(), read(self._steps), curve.low)
            driven = self.perturber.excite(self._setup.actions, curve.levels(arriving), episode)
            if self._setup.actions.has_slope_at_rest and self._engine.device.has_gradients:
                driven = _with_slope_at_rest(driven, self._setup.limb.model)
            _write("The excitations", self._engine.ctrl, np.clip(driven, 0.0, 1.0))
            self.perturber.push(episode.frame, self._setup.task.force(episode))

    def arrive(self) -> None:
        """Score and observe the state that the physics has advanced to."""
        task, turns = self._setup.task, self._setup.frame_skip
        with when(~read(self._idle)), self._episode() as episode:
            leg, steps = leg_of(self._engine), read(self._steps) + 1
            write(self._steps, steps)
            episode.frame += 1
            terms = _named("reward", task.reward(leg, episode), shape=())
            if not terms:
                raise TracingError('A task needs a reward, such as {"near": np.exp(-distance)}.')
            reward = task.total(terms)
            terminated = self._setup.early_termination and task.terminated(leg, episode, terms)
            task.advance(leg, episode)
            total = np.sum(self._observe(episode, self._action())) + np.sum(reward)
            diverged = read(self._engine.diverged) | ~np.isfinite(total)
            truncated = episode.frame >= episode.last_frame
            if self._setup.max_episode_steps is not None:
                truncated |= steps >= self._setup.max_episode_steps * turns
            self.terms = self.terms or {f"reward_{name}": self.new((), "float") for name in terms}
            for array, term in zip(self.terms.values(), terms.values(), strict=True):
                write(array, read(array) + term / turns)
            _write("The total reward", self.reward, read(self.reward) + traced(reward) / turns)
            _write("What `terminated` returns", self.terminated, terminated)
            write(self.truncated, truncated)
            write(self.diverged, diverged)
            with when(diverged):
                _clear(self.saved["observation"], *self.privileged.values())
                _clear(self.reward, *self.terms.values())
                write(self.terminated, True)
            write(self.over, read(self.terminated) | truncated)
            write(self._idle, read(self.over))

    def _observe(self, episode: Episode, last_action: Array) -> Array:
        """Write the observation. Returns the part that may be NaN even if the state is not."""
        senses, leg = self._setup.senses, leg_of(self._engine)
        if self._setup.privileged_info:
            self._observe_privileged(episode)
        late = {
            name: self.perturber.late(name, getattr(leg, name), read(self._steps), seconds)
            for name, seconds in senses.delays.items()
        }
        true = self._sense(senses, dataclasses.replace(leg, **late), episode)
        flat = _observable(*true.values())
        if (perturbed := self.perturber.sense(flat, read(self._steps))) is not flat:
            flat = _observable(perturbed)
        goal = self._goal(senses, true, flat, episode)
        echo = {LAST_ACTION: last_action} if senses.observes_action else {}
        if twice := goal.keys() & (true | echo).keys():
            raise TracingError(f"The senses already give {twice.pop()!r}. Rename that goal.")
        self.parts, self.has_goal = dict(_layout({**true, **echo, **goal})), bool(goal)
        observation = np.hstack([flat, *echo.values(), _observable(*goal.values())])
        stored = self._store("observation", observation.shape, "float32")
        _write("The observation", stored, observation)
        goal_start = len(flat) + sum(map(len, echo.values()))
        return observation[goal_start:] if senses.is_shipped else observation

    def _observe_privileged(self, episode: Episode) -> None:
        """On copies of the episode and its random stream, since a goal may change either."""
        senses = Privileged(self._setup.limb)
        write(self._spare_streams, read(self._later_streams))
        copies = {name: traced(x)[()] for name, x in vars(episode).items() if name != "random"}
        episode = Episode(**copies, random=Random(self._spare_streams))
        true = self._sense(senses, leg_of(self._engine), episode)
        flat = _observable(*true.values())
        values = _observable(flat, *self._goal(senses, true, flat, episode).values())
        self.privileged = self.privileged or {PRIVILEGED: self.new(values.shape, "float32")}
        write(self.privileged[PRIVILEGED], values)

    def _sense(self, senses: Senses, leg: Leg, episode: Episode) -> dict[str, Array]:
        true = _named("sense", senses.sense(leg, episode))
        return true | ({"leg_factors": self.perturber.factors()} if senses.observes_factors else {})

    def _goal(self, senses: Senses, parts: Named, flat: Array, episode: Episode) -> Named:
        """Relative to the leg as it is sensed, in the `flat` values of those parts."""
        sensed = {name: flat[at].reshape(np.shape(parts[name])) for name, at in _layout(parts)}
        return _named("goal", self._setup.task.goal(senses.perceive(sensed), episode))

    def _action(self) -> Array:
        return np.clip(read(self.action), self._setup.curve.low, 1.0)

    @contextmanager
    def _episode(self, may_add: bool = False) -> Iterator[Episode]:
        before = {name: read(array) for name, array in self.memory.items()}
        copies = {name: traced(x)[()] for name, x in before.items()}
        episode = Episode(**copies, random=Random(self._later_streams))
        yield episode
        self._keep(episode, before, may_add)

    def _keep(self, episode: Episode, before: Mapping[str, Array], may_add: bool) -> None:
        """Write the episode's attributes that have changed."""
        for name, given in vars(episode).items():
            if name == "random":
                continue
            values = traced(given)
            kind = widest(*values.flat)
            if name not in self.memory:
                if not may_add:
                    raise TracingError(f"episode.{name} is new. Set it in `start`, in every case.")
                self.memory[name] = self._store(f"episode.{name}", values.shape, _DTYPES[kind])
            held = widest(*traced(read(self.memory[name])).flat)
            if widest(kind(0), held(0)) is not held:
                raise TracingError(
                    f"episode.{name} starts as {held.__name__} and becomes {kind.__name__}. Start "
                    f"it as that, such as {kind(0)}."
                )
            if not before and values.shape != (shape := tuple(self.memory[name].shape[1:])):
                raise TracingError(
                    f"With these options, episode.{name} has shape {values.shape} and not {shape}. "
                    "In a vector environment, an option has the environments on its first axis."
                )
            if _identities(values) != _identities(before.get(name)):
                _write(f"episode.{name}", self.memory[name], values)

    def _store(self, name: str, shape: tuple[int, ...], dtype: str) -> Any:
        if name not in self.saved:
            self.saved[name] = self.new(shape, dtype)
        return self.saved[name]


def leg_of(engine: Engine, take: Any = read) -> Leg:
    """The leg, with `take` applied to each of the engine's arrays."""
    names = [field.name for field in dataclasses.fields(Leg) if field.name != "tension"]
    return Leg(tension=-take(engine.muscle_force), **{x: take(getattr(engine, x)) for x in names})


def _with_slope_at_rest(excitations: Array, model: mujoco.MjModel) -> Array:
    """The physics raises an excitation to the model's least, which leaves a silent pool with no
    gradient. This does so first, and keeps the slope from above.
    """
    raised = np.maximum(excitations, model.actuator_ctrlrange[:, 0].clip(min=1e-12))
    return traced([sloped(*pair, 1.0) for pair in zip(raised, excitations, strict=True)])


def _clear(*arrays: Any) -> None:
    for array in arrays:
        write(array, 0)


def _identities(values: Array) -> list[int]:
    """To tell whether they have changed, since `==` on traced values is itself traced."""
    return [id(x) for x in traced(values).flat]


def _write(what: str, array: Any, values: Array) -> None:
    shape, wanted = traced(values).shape, tuple(array.shape[1:])
    if shape not in ((), wanted):
        raise TracingError(f"{what} has shape {shape}. Give {wanted or 'one number'}.")
    write(array, values)


def _named(method: str, given: Any, shape: tuple[int, ...] | None = None) -> dict[str, Array]:
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
        raise TracingError(f"`{method}` must return a dict from names to numbers.")
    for name, values in given.items():
        if shape not in (None, traced(values).shape):
            raise TracingError(
                f"The {method} {name!r} has shape {np.shape(values)}. Give a number."
            )
    return {name: traced(values)[()] for name, values in given.items()}


def _observable(*parts: Array) -> Array:
    values = traced([x for part in parts for x in traced(part).flat])
    return np.clip(values, -BOUND, BOUND).astype(np.float32)


def _layout(parts: Named) -> Iterator[tuple[str, slice]]:
    start = 0
    for name, values in parts.items():
        end = start + np.size(values)
        yield name, slice(start, end)
        start = end
