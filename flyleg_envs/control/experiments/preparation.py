"""A limb made ready for an experiment: posed, held, perturbed and on a probe."""

import copy
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from flyleg_envs.control.experiments.probe import Probe
from flyleg_envs.engines.mujoco_engine import SingleEngine
from flyleg_envs.engines.skeleton import Array
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.task.actions import Actions
from flyleg_envs.task.base import Episode, Leg, Named, Start, Task
from flyleg_envs.task.episodes import DivergenceError, Episodes
from flyleg_envs.task.setup import Setup
from flyleg_envs.values import one_of


def default_pose(limb: Limb) -> np.ndarray:
    return (limb.model.key_qpos[0] if limb.model.nkey else limb.model.qpos0).copy()


class OpenLoop(Task):
    """An episode with no goal, which carries an experiment's action stage and perturbations."""

    def __init__(self, limb: Limb, steps: int, pose: Mapping[str, float]) -> None:
        super().__init__(limb)
        self.steps, self.qpos = steps, default_pose(limb)
        self.posed = [_index(limb, name) for name in pose]
        for joint, (name, angle) in zip(self.posed, pose.items(), strict=True):
            limited = limb.model.jnt_limited[joint]
            low, high = limb.model.jnt_range[joint] if limited else (-2 * np.pi, 2 * np.pi)
            if not (isinstance(angle, Real) and low <= angle <= high):
                raise ValueError(
                    f"The pose has {name} at {angle!r}. Give an angle in rad, from {low:.3g} to "
                    f"{high:.3g}."
                )
            self.qpos[joint] = angle

    def start(self, episode: Episode) -> Start:
        return Start(self.qpos)

    def reward(self, leg: Leg, episode: Episode) -> Named:
        return {"none": 0.0}


class RecordedNeurons(MotorNeurons):
    """It keeps each action as the perturbations have left it."""

    def start(self, episode: Episode) -> None:
        super().start(episode)
        episode.firing = np.zeros(len(self.names))

    def excite(self, action: Array, episode: Episode) -> Array:
        episode.firing = action
        return super().excite(action, episode)


class Preparation:
    """One limb on MuJoCo. The setup's task is an `OpenLoop`."""

    def __init__(
        self, setup: Setup, hold: str | Sequence[str], probe: Probe | None, seed: int
    ) -> None:
        task: Any = setup.task
        self._probe, self._steps = probe, 0
        probed = {_index(setup.limb, probe.joint)} if probe else set()
        self._held = _held(setup.limb, hold, probed)
        self._isometric = bool(probed & self._held)
        # The engine writes the probe and the holds into its model.
        self.engine = engine = SingleEngine(copy.copy(setup.limb.model))
        engine.qpos[:] = task.qpos
        # An episode's actions have single precision, so plain excitations bypass it.
        self._episodes = None
        if setup.perturbations or type(setup.actions) is not Actions:
            self._episodes = Episodes(setup, engine)
            self._episodes.seed([seed])
            self._episodes.start()
        self._slack = probe.attach(engine) if probe else 0.0
        engine.prescribe(sorted(self._held | (set(task.posed) - probed)))

    def rest(self) -> None:
        """A step before time 0, in which no muscle is excited and the posed joints are held."""
        self.engine.step(np.zeros_like(self.engine.ctrl))
        self._check("while it settled")

    def release(self) -> None:
        self.engine.prescribe(sorted(self._held))

    def step(self, action: np.ndarray) -> np.ndarray:
        """Returns the excitations that reached the muscles."""
        if self._episodes:
            self._episodes.step(action[None])
        else:
            self.engine.step(action[None])
        self._check(f"at {self._steps * CONTROL_DT:g} s")
        self._steps += 1
        return self.engine.ctrl[0].copy()

    @property
    def firing(self) -> np.ndarray:
        """The action that reached `RecordedNeurons` in the last step. Without them it is empty."""
        memory = self._episodes.memory if self._episodes else {}
        return memory["firing"][0].copy() if "firing" in memory else np.empty(0)

    @property
    def probe_force(self) -> float:
        return self._probe.read(self.engine, self._slack, self._isometric) if self._probe else 0.0

    def _check(self, when: str) -> None:
        if self.engine.diverged[0]:
            raise DivergenceError(
                f"The simulation diverged {when}. More armature or damping, or a shorter "
                "timestep, make a model more stable."
            )


def _index(limb: Limb, joint: str) -> int:
    return limb.joints.index(one_of("joint", joint, limb.joints))


def _held(limb: Limb, hold: str | Sequence[str], probed: set[int]) -> set[int]:
    every = set(range(len(limb.joints)))
    groups = {name: {k} for k, name in enumerate(limb.joints)}
    groups.setdefault("all", every)
    groups.setdefault("others", every - probed)
    names = [hold] if isinstance(hold, str) else hold
    return {joint for name in names for joint in groups[one_of("joint to hold", name, groups)]}
