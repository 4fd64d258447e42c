"""Episodes whose whole state is passed in and out of each call, as pure functions need."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from flyleg_envs.task.episodes import Episodes
from flyleg_envs.tracing.processor import redirection

Arrays = dict[str, Any]


class Results(NamedTuple):
    leg: Arrays  # with `memory`, all that the next step depends on
    memory: Arrays  # as rows of bytes
    shown: Arrays  # the observation, and what `info` says of the present state
    arrived: Arrays  # the same, before the members that ended start again
    outcome: Arrays  # the reward, its terms and the ends


class Stateless:
    """Each method writes to the arrays that it is given first. An episode that ends restarts."""

    def __init__(self, episodes: Episodes) -> None:
        self.episodes, stages = episodes, episodes.outcome
        shown = {"observation": episodes.observation} | episodes.reported
        saved = {name: x for name, x in episodes.saved.items() if x is not episodes.observation}
        memory = {name: x.reshape(len(x), -1).view(np.uint8) for name, x in saved.items()}
        leg = {name: getattr(episodes.engine, name) for name in ("qpos", "qvel", "act")}
        outcome = {x: getattr(stages, x) for x in ("reward", "terminated", "truncated", "diverged")}
        self.own = Results(leg, memory, shown, shown, outcome | stages.terms)
        self.reals = {name: x for name, x in saved.items() if x.dtype.kind == "f"}
        self._loaded = b""  # the streams of the episodes whose drawn parameters the engine has
        # A step works on the caller's own arrays, but for the few that Python reads.
        read = "over", *(f"episode.{name}" for name in episodes.reported)
        self._copied = {name: x for name, x in memory.items() if name in read}

    def start(self, results: Results, seed: int, options: Arrays) -> None:
        self._loaded = b""
        self._redirect(self._in_place(self.own))
        for array in *self.own.memory.values(), *self.own.outcome.values():
            array[:] = 0  # since a start leaves old values in them, as in a delay's buffer
        self.episodes.seed(range(seed, seed + self.episodes.engine.size))
        self.episodes.start(options=options)
        for target, own in zip(results, self.own, strict=True):
            _copy(target, own)

    def step(self, results: Results, action: np.ndarray) -> None:
        """From the `leg` and `memory` that `results` has."""
        episodes, own, loaded = self.episodes, self.own, self._loaded
        shown = own.shown | {"observation": results.shown["observation"]}

        def arrive(first: int, end: int) -> None:
            for name, array in shown.items():
                results.arrived[name][first:end] = array[first:end]

        self._loaded = b""  # in case the step raises an error
        self._load(results.leg, {name: results.memory[name] for name in self._copied}, action)
        self._redirect(self._in_place(results))
        loading = [] if results.memory["streams"].tobytes() == loaded else episodes.loading
        episodes.advance(loading, [arrive, self._choose_ended, *episodes.starting])
        self._loaded = results.memory["streams"].tobytes()
        _copy(results.leg, own.leg)
        _copy(results.memory, self._copied)
        _copy(results.shown, episodes.reported)
        _copy(results.outcome, own.outcome)

    def gradients(self, found: Any, by_results: Results, by_reals: Arrays, *inputs: Any) -> None:
        """Those by a step's leg, memory (None), action and reals, on an engine with gradients."""
        episodes, own, device = self.episodes, self.own, self.episodes.device
        self._load(*inputs)
        episodes.engine.run(episodes.loading)
        with device.recording() as stepping:
            episodes.advance([], [])
        with device.recording() as starting:
            episodes.engine.run([self._choose_ended, *episodes.starting])
        device.clear_gradients()
        sound = self._add(own.leg, by_results.leg) & self._add(self.reals, by_reals)
        sound &= self._add(own.shown, by_results.shown)
        device.backward(starting)
        sound &= self._add(own.shown, by_results.arrived)
        sound &= self._add(own.outcome, by_results.outcome)
        device.backward(stepping)
        by_leg, _, by_action, by_reals = found
        pairs = [(by_action, episodes.outcome.action)]
        pairs += [(by_leg[name], array) for name, array in own.leg.items()]
        pairs += [(by_reals[name], array) for name, array in self.reals.items()]
        for target, array in pairs:  # what is not finite here is of a member that diverged
            target[:] = np.nan_to_num(device.gradient(array), posinf=0, neginf=0)
            target *= 1.0 if sound else np.nan

    def _load(self, leg: Arrays, memory: Arrays, action: np.ndarray) -> None:
        self.episodes.outcome.action[:] = self.episodes.checked(action, self.episodes.engine.size)
        _copy(self.own.leg, leg)
        _copy(self.own.memory, memory)

    def _in_place(self, results: Results) -> list[np.ndarray]:
        memory = [results.memory[name] for name in self.own.memory if name not in self._copied]
        return [results.shown["observation"], *memory]

    @cached_property
    def _redirect(self) -> Callable[[list[Any]], None]:
        own = self.episodes
        stages = *own.loading, *own.beginning, own.acting, own.arriving, *own.starting
        return redirection(stages, self._in_place(self.own))

    def _choose_ended(self, first: int, end: int) -> None:
        self.episodes.engine.chosen[first:end] = self.episodes.outcome.over[first:end]

    def _add(self, arrays: Arrays, gradients: Arrays) -> bool:
        """Add those that are not None to the arrays' own. Returns whether all are finite."""
        real = {name: x for name, x in gradients.items() if x is not None}
        for name, gradient in real.items():
            self.episodes.device.gradient(arrays[name])[:] += gradient
        return all(np.isfinite(x).all() for x in real.values())


def _copy(target: Arrays, source: Arrays) -> None:
    for name, array in source.items():
        target[name][...] = array
