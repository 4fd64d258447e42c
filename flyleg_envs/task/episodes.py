"""The episodes of an engine's members: how they start, advance and end."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.engines import Engine
from flyleg_envs.task.definition import MIN_STEPS, Task
from flyleg_envs.task.perturber import Memory, Perturber
from flyleg_envs.task.reward import has_lost_track, reward_terms


class DivergenceError(RuntimeError):
    """The physics became unstable. The environment must be reset before its next step."""


class Outcome(NamedTuple):
    """What a step gave each member."""

    observation: np.ndarray
    reward: np.ndarray
    terms: np.ndarray  # (3, members)
    terminated: np.ndarray
    truncated: np.ndarray


@dataclass(frozen=True, eq=False)
class State:
    """All that decides how the members go on: physics, frame and random state."""

    qpos: np.ndarray
    qvel: np.ndarray
    act: np.ndarray
    torque: np.ndarray
    frame: np.ndarray
    clip: np.ndarray
    generators: tuple[np.random.Generator, ...]
    memory: Memory | None  # of the perturbations


class Episodes:
    """Each member has its own generator, so its episodes do not depend on the other members."""

    def __init__(self, task: Task, engine: Engine) -> None:
        self.task, self.engine = task, engine
        self.clip = np.zeros(engine.size, dtype=int)  # each member's, as an index
        self.last_frame = task.frames.lengths[self.clip] - 1
        self.frame = self.last_frame.copy()
        self._first_row = np.zeros_like(self.frame)
        self.generators: list[np.random.Generator] = []
        self._perturber = None
        if task.perturbations:
            sizes = engine.size, task.observer.sensed
            self._perturber = Perturber(task.perturbations, task.limb, *sizes)

    def seed(self, seeds: Sequence[int | None]) -> None:
        """Seed each member. One whose seed is None keeps its generator, if it has one."""
        kept: Sequence[np.random.Generator | None] = self.generators or [None] * self.engine.size
        self.generators = [
            np.random.default_rng(old if seed is None else seed)
            for seed, old in zip(seeds, kept, strict=True)
        ]

    def start(
        self, members: np.ndarray, frame: ArrayLike | None = None, clip: ArrayLike | None = None
    ) -> np.ndarray:
        """Start these members at `frame` of `clip`, or at random, and return observations."""
        task, engine, lengths = self.task, self.engine, self.task.frames.lengths
        generators = [self.generators[member] for member in members.tolist()]
        clips = None if clip is None else self._checked("clip", clip, members, len(lengths))
        if frame is not None:
            shortest = lengths.min() if clips is None else lengths[clips]
            frames = self._checked("frame", frame, members, shortest - 1)
        if clips is None:
            several = len(lengths) > 1
            clips = np.array([g.integers(len(lengths)) if several else 0 for g in generators])
        if frame is None:
            starts = (lengths[clips] - MIN_STEPS).tolist()
            frames = np.array([g.integers(n) for g, n in zip(generators, starts, strict=True)])
        noise = np.array([g.standard_normal(len(task.limb.joints)) for g in generators])
        self._place(members, clips, frames)
        rows = self._first_row[members] + frames
        engine.qpos[members] = task.frames.qpos[rows] + task.init_noise * noise
        engine.qvel[members] = task.frames.qvel[rows]
        engine.act[members] = 0.0
        engine.torque[members] = 0.0
        if self._perturber:
            self._perturber.start(engine, members, generators)
        engine.forward(members)
        sensed = task.observer.sense(engine, engine.landmarks, members)
        if self._perturber:
            sensed = self._perturber.sense(sensed, members, fresh=True)
        return task.observer.complete(sensed, rows)

    def observe(self) -> np.ndarray:
        """Every member's present observation, again."""
        observer, engine = self.task.observer, self.engine
        if self._perturber:
            sensed = self._perturber.memory.sensed.copy()
        else:
            sensed = observer.sense(engine, engine.landmarks, None)
        return observer.complete(sensed, self._first_row + self.frame)

    def excitations(self, actions: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
        """Actions of this shape, clipped to [0, 1]. Anything else raises `ValueError`."""
        values = np.asarray(actions)
        if values.shape != shape or values.dtype.kind not in "fiub":
            raise ValueError(
                f"The action is {values.dtype} of shape {values.shape}. Give numbers of shape "
                f"{shape}: an excitation from 0 to 1 for each muscle."
            )
        if np.count_nonzero(np.isfinite(values)) < values.size:
            muscle = self.task.limb.muscles[np.nonzero(~np.isfinite(values))[-1][0]]
            raise ValueError(f"The action for {muscle} is NaN or infinite. Give one from 0 to 1.")
        return values.clip(0.0, 1.0).astype(np.float32, copy=False)

    def step(self, excitations: np.ndarray, idle: np.ndarray | None = None) -> Outcome:
        """Advance every member. Those in the mask `idle` are about to be started anew."""
        if self._perturber:
            shape = self.engine.act.shape
            excitations = self._perturber.act(self.engine, excitations.reshape(shape), self.frame)
        diverged = self.engine.step(excitations)
        if idle is not None:
            self.frame[idle] = 0
            diverged = diverged & ~idle
        if np.count_nonzero(diverged):
            member = np.flatnonzero(diverged)[0]
            where = f"environment {member}, " if self.engine.size > 1 else ""
            message = (
                f"The simulation diverged ({where}frame {self.frame[member]}). Call reset() to go "
                "on. More armature or damping, or weaker muscles, make a model more stable."
            )
            self.frame[:] = self.last_frame
            raise DivergenceError(message)
        return self.arrive()

    def arrive(self) -> Outcome:
        """Score the members against their next frame, once the physics has advanced to it."""
        task, engine, frames, frame = self.task, self.engine, self.task.frames, self.frame
        frame += 1
        landmarks, rows = engine.landmarks, self._first_row + frame
        terms = reward_terms(
            landmarks - frames.landmarks.take(rows, axis=0),
            engine.qpos - frames.qpos.take(rows, axis=0),
            (engine.qvel - frames.qvel.take(rows, axis=0)) / task.velocity_scale,
        )
        sensed = task.observer.sense(engine, landmarks, None)
        if self._perturber:
            sensed = self._perturber.sense(sensed, np.arange(engine.size), fresh=False)
        return Outcome(
            task.observer.complete(sensed, rows),
            np.add.reduce(terms) / 3,
            terms,
            has_lost_track(terms) if task.early_termination else np.zeros(len(frame), dtype=bool),
            frame == self.last_frame,
        )

    def get_state(self) -> State:
        engine, memory = self.engine, self._perturber.memory if self._perturber else None
        physics = engine.qpos, engine.qvel, engine.act, engine.torque
        return copy.deepcopy(State(*physics, self.frame, self.clip, tuple(self.generators), memory))

    def set_state(self, state: Any) -> None:
        engine, perturber, lengths = self.engine, self._perturber, self.task.frames.lengths
        if not (
            isinstance(state, State)
            and (state.qpos.shape, state.act.shape) == (engine.qpos.shape, engine.act.shape)
            and state.clip.max() < len(lengths)
            and (state.frame < lengths[state.clip]).all()
            and (state.memory and state.memory.layout())
            == (perturber and perturber.memory.layout())
        ):
            raise ValueError(
                "This state does not fit. Give one from get_state() of an environment with the "
                "same model, clip, perturbations and number of members."
            )
        state, members = copy.deepcopy(state), np.arange(engine.size)
        engine.qpos[:], engine.qvel[:], engine.act[:] = state.qpos, state.qvel, state.act
        engine.torque[:], self.generators = state.torque, list(state.generators)
        self._place(members, state.clip, state.frame)
        if perturber:
            perturber.memory = state.memory
            perturber.load(engine, members)
        engine.forward()

    def _place(self, members: np.ndarray, clips: np.ndarray, frames: np.ndarray) -> None:
        self.clip[members], self.frame[members] = clips, frames
        self._first_row[members] = self.task.frames.first[clips]
        self.last_frame[members] = self.task.frames.lengths[clips] - 1

    def _checked(self, name: str, given: ArrayLike, members: np.ndarray, count: Any) -> np.ndarray:
        """The members' values of a reset option, each of which must be below `count`."""
        values, size = np.asarray(given), self.engine.size
        if values.dtype.kind in "iu" and values.shape in ((), (size,)):
            values = np.broadcast_to(values, size)[members].astype(int)
            if ((values >= 0) & (values < count)).all():
                return values
        raise ValueError(
            f"The {name} is {given!r}. Give a whole number from 0 to {np.min(count) - 1}."
        )
