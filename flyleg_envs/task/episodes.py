"""The episodes of an engine's members: how they start, advance and end."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.engines import Engine
from flyleg_envs.task.definition import MIN_STEPS, Task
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
    generators: tuple[np.random.Generator, ...]


class Episodes:
    """Each member has its own generator, so its episodes do not depend on the other members."""

    def __init__(self, task: Task, engine: Engine) -> None:
        self.task, self.engine = task, engine
        self.last_frame = len(task.clip) - 1
        self.frame = np.full(engine.size, self.last_frame)
        self.generators: list[np.random.Generator] = []

    def seed(self, seeds: Sequence[int | None]) -> None:
        """Seed each member. One whose seed is None keeps its generator, if it has one."""
        kept: Sequence[np.random.Generator | None] = self.generators or [None] * self.engine.size
        self.generators = [
            np.random.default_rng(old if seed is None else seed)
            for seed, old in zip(seeds, kept, strict=True)
        ]

    def start(self, members: np.ndarray, frame: ArrayLike | None = None) -> np.ndarray:
        """Start these members on the clip, at `frame` or at random, and return observations."""
        task, engine = self.task, self.engine
        generators = [self.generators[member] for member in members.tolist()]
        if frame is None:
            frames = np.array([g.integers(self.last_frame - MIN_STEPS + 1) for g in generators])
        else:
            frames = self._checked_frames(frame)[members]
        noise = np.array([g.standard_normal(len(task.limb.joints)) for g in generators])
        self.frame[members] = frames
        engine.qpos[members] = task.clip.qpos[frames] + task.init_noise * noise
        engine.qvel[members] = task.clip.qvel[frames]
        engine.act[members] = 0.0
        engine.torque[members] = 0.0
        engine.forward(members)
        return self.observe(members)

    def observe(self, members: np.ndarray | None = None) -> np.ndarray:
        return self.task.observer(self.engine, self.engine.landmarks, self.frame, members)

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
        task, engine, clip, frame = self.task, self.engine, self.task.clip, self.frame
        frame += 1
        landmarks = engine.landmarks
        terms = reward_terms(
            landmarks - clip.landmarks.take(frame, axis=0),
            engine.qpos - clip.qpos.take(frame, axis=0),
            (engine.qvel - clip.qvel.take(frame, axis=0)) / task.velocity_scale,
        )
        return Outcome(
            task.observer(engine, landmarks, frame, None),
            np.add.reduce(terms) / 3,
            terms,
            has_lost_track(terms) if task.early_termination else np.zeros(len(frame), dtype=bool),
            frame == self.last_frame,
        )

    def get_state(self) -> State:
        engine = self.engine
        physics = engine.qpos, engine.qvel, engine.act, engine.torque
        return copy.deepcopy(State(*physics, self.frame, tuple(self.generators)))

    def set_state(self, state: Any) -> None:
        engine = self.engine
        if not (
            isinstance(state, State)
            and (state.qpos.shape, state.act.shape) == (engine.qpos.shape, engine.act.shape)
            and state.frame.max() <= self.last_frame
        ):
            raise ValueError(
                "This state does not fit. Give one from get_state() of an environment with the "
                "same model, clip and number of members."
            )
        engine.qpos[:], engine.qvel[:], engine.act[:] = state.qpos, state.qvel, state.act
        engine.torque[:], self.frame[:] = state.torque, state.frame
        self.generators = list(copy.deepcopy(state.generators))
        engine.forward()

    def _checked_frames(self, frame: ArrayLike) -> np.ndarray:
        frames = np.asarray(frame)
        if (
            frames.dtype.kind not in "iu"
            or frames.shape not in ((), (self.engine.size,))
            or not ((frames >= 0) & (frames < self.last_frame)).all()
        ):
            raise ValueError(
                f"The frame is {frame!r}. Give a whole number from 0 to {self.last_frame - 1}."
            )
        return np.broadcast_to(frames, self.engine.size)
