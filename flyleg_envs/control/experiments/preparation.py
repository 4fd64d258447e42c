"""A limb made ready for an experiment: posed, held, perturbed and on a probe."""

import copy
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from flyleg_envs.control.experiments.drives import Plan
from flyleg_envs.control.experiments.probe import Probe
from flyleg_envs.engines.mujoco_engine import SingleEngine
from flyleg_envs.engines.skeleton import Array
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.progress import progress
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
        limb.require_fixed("An experiment")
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

    def settle(self, action: np.ndarray, memory: Mapping[str, Any]) -> np.ndarray:
        """Put an episode's units where a lasting action leaves them. Returns the excitations."""
        memory["unit_drive"][0] = action
        memory["pool_excitation"][0] = self.steady(action)
        return self.wiring @ self.steady(action)

    def fired(self, firing: np.ndarray) -> dict[str, Any]:
        """A simulation's `rates`, `targets` and `resting`, from the kept actions."""
        hertz = (self.max_rate * firing).round(4)  # an action has single precision
        muscles = (self.wiring @ self.shares).argmax(axis=0)
        fired = np.flatnonzero(hertz.any(axis=0))
        rested = np.isclose(firing, self.resting).all(axis=0)
        return {
            "rates": {self.names[neuron]: hertz[:, neuron] for neuron in fired},
            "targets": {self.names[neuron]: self.limb.muscles[muscles[neuron]] for neuron in fired},
            "resting": tuple(self.names[neuron] for neuron in fired if rested[neuron]),
        }


def run_experiment(
    setup: Setup,
    plan: Plan,
    resting_steps: int,
    hold: str | Sequence[str],
    probe: Probe | None,
    seed: int,
    show_progress: bool,
) -> dict[str, np.ndarray]:
    """Let the limb settle on MuJoCo. Then keep its state before each action, and what came of that.

    The setup's task is an `OpenLoop`. Its posed joints are held while the limb settles.
    """
    task: Any = setup.task
    probed = {_index(setup.limb, probe.joint)} if probe else set()
    held = _held(setup.limb, hold, probed)
    # The engine writes the probe and the holds into its model.
    engine = SingleEngine(copy.copy(setup.limb.model))
    engine.qpos[:] = task.qpos
    # An episode's actions have single precision, so plain excitations bypass it.
    episodes = None
    if setup.perturbations or type(setup.actions) is not Actions:
        episodes = Episodes(setup, engine)
        episodes.seed([seed])
        episodes.start()
    tone = np.zeros_like(engine.ctrl)
    if episodes and isinstance(setup.actions, RecordedNeurons):
        tone += setup.actions.settle(plan.before, episodes.memory)
    probe_force = probe.attach(engine, bool(probed & held)) if probe else None
    rows = []
    with progress("Simulating", resting_steps + len(plan.actions), show_progress) as update:
        engine.prescribe(sorted(held | (set(task.posed) - probed)))
        for step in range(resting_steps):
            engine.step(tone)
            _check(engine, "while it settled")
            update(step + 1)
        engine.prescribe(sorted(held))
        for step, action in enumerate(plan.actions):
            row = {x: getattr(engine, x)[0].copy() for x in ("qpos", "qvel", "act", "landmarks")}
            row["tension"] = -engine.muscle_force[0]
            if probe_force:
                row["probe_force"] = probe_force()
            (episodes or engine).step(action[None])
            _check(engine, f"at {step * CONTROL_DT:g} s")
            row["excitations"] = engine.ctrl[0].copy()
            if episodes and "firing" in episodes.memory:
                row["firing"] = episodes.memory["firing"][0].copy()
            rows.append(row)
            update(resting_steps + step + 1)
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _check(engine: SingleEngine, when: str) -> None:
    if engine.diverged[0]:
        raise DivergenceError(
            f"The simulation diverged {when}. More armature or damping, or a shorter timestep, "
            "make a model more stable."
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
