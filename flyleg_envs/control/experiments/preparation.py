"""A limb made ready for an experiment: posed, held, perturbed, moved and on a probe."""

import copy
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from flyleg_envs.control.experiments.controllers import Loop
from flyleg_envs.control.experiments.drives import Plan
from flyleg_envs.control.experiments.rig import Motor, Probe, Ramp, Sine
from flyleg_envs.engines.mujoco_engine import SingleEngine
from flyleg_envs.engines.skeleton import Array
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.neurons.recruitment import Recruitment
from flyleg_envs.progress import progress
from flyleg_envs.task.base import Episode, Leg, Named, Start, Task
from flyleg_envs.task.episodes import DivergenceError, Episodes
from flyleg_envs.task.setup import Setup
from flyleg_envs.tasks.ground import GroundTask
from flyleg_envs.values import one_of

_KEPT = ("qpos", "qvel", "act", "landmarks", "contact_force")


def default_pose(limb: Limb) -> np.ndarray:
    return (limb.model.key_qpos[0] if limb.model.nkey else limb.model.qpos0).copy()


class Experiment(Task):
    """An episode with no goal, which carries an experiment's action stage and perturbations."""

    def __init__(self, limb: Limb, steps: int, pose: Mapping[str, float]) -> None:
        super().__init__(limb)
        self.steps, self.qpos = steps, default_pose(limb)
        self.posed = {_dof(limb, name) for name in pose}
        for name, angle in pose.items():
            joint = limb.model.joint(name)
            low, high = joint.range if joint.limited else (-2 * np.pi, 2 * np.pi)
            if not (isinstance(angle, Real) and low <= angle <= high):
                raise ValueError(
                    f"The pose has {name} at {angle!r}. Give an angle in rad, from {low:.3g} to "
                    f"{high:.3g}."
                )
            self.qpos[joint.qposadr] = angle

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

    def fired(self, firing: np.ndarray, rest: np.ndarray) -> dict[str, Any]:
        """A simulation's `rates`, `spikes`, `targets` and `resting`, from the kept actions."""
        hertz = (self.max_rate * firing).round(4)
        muscles = (self.wiring @ self.shares).argmax(axis=0)
        fired = np.flatnonzero(hertz.any(axis=0))
        rested = np.isclose(firing, rest).all(axis=0)
        return {
            "rates": dict(zip(self.names, hertz.T, strict=True)),
            "spikes": dict(zip(self.names, map(self._spike_times, firing.T), strict=True)),
            "targets": {self.names[neuron]: self.limb.muscles[muscles[neuron]] for neuron in fired},
            "resting": tuple(self.names[neuron] for neuron in fired if rested[neuron]),
        }

    def _spike_times(self, firing: np.ndarray) -> np.ndarray:
        """A spike begins half a period before the count of spikes so far passes its middle."""
        count = np.cumsum(np.append(0.0, firing)) * self.max_rate * CONTROL_DT
        middles = np.interp(np.arange(0.5, count[-1]), count, CONTROL_DT * np.arange(len(count)))
        return (middles - 0.5 / self.max_rate).round(7).clip(min=0.0)


def at_rest(setup: Setup) -> np.ndarray:
    """The action of a leg that hangs, or of a fly that stands."""
    stage, tone = setup.actions, GroundTask.tone * setup.limb.is_free
    if not isinstance(stage, MotorNeurons):
        return np.full(len(stage.names), tone)
    return np.maximum(stage.resting, Recruitment(stage)(np.full(len(stage.pools), tone))).round(9)


def run_experiment(
    setup: Setup,
    plan: Plan,
    loop: Loop | None,
    resting_steps: int,
    hold: str | Sequence[str],
    probe: Probe | None,
    impose: Ramp | Sine | None,
    seed: int,
    show_progress: bool,
) -> dict[str, np.ndarray]:
    """Let the limb settle on MuJoCo. Then keep its state before each action, and what came of that.

    The setup's task is an `Experiment`. Its posed joints are held while the limb settles. If the
    loop begins to send spikes to a neuron that fired meanwhile, a leg settles again without it.
    """
    task: Any = setup.task
    probed, moved = ({_dof(setup.limb, x.joint)} if x else set() for x in (probe, impose))
    if probed & moved:
        raise ValueError("A joint that is moved gives its own `imposed_torque`. Drop the probe.")
    held = _held(setup.limb, hold, probed | moved)
    # The engine writes the probe and the holds into its model.
    engine = SingleEngine(copy.copy(setup.limb.model))
    episodes = Episodes(setup, engine)
    episodes.seed([seed])
    episodes.start()
    tone, memory = plan.before, episodes.memory
    if isinstance(stage := setup.actions, MotorNeurons):
        memory["unit_drive"][0], memory["pool_excitation"][0] = tone, stage.steady(tone)
        tone = stage.wiring @ stage.steady(tone)
    if setup.limb.is_free:  # which would sag while its muscles came on
        engine.act[:] = tone
    probe_force = probe.attach(engine, bool(probed & held)) if probe else None
    rows, cells = [], sum(map(len, setup.senses.labels.values()))
    with progress("Simulating", resting_steps + len(plan.actions), show_progress) as update:
        engine.prescribe(sorted(held | (task.posed - probed)))
        for step in range(resting_steps):
            engine.step(tone[None])
            _check(engine, "while it settled")
            update(step + 1)
        engine.prescribe(sorted(held | moved))
        engine.run([episodes.looking_again])
        motor = Motor(impose, engine, setup.limb, len(plan.actions)) if impose else None
        stages = [episodes.acting, *([motor.step] if motor else engine.stepping), episodes.arriving]
        for step, action in enumerate(plan.actions):
            row = {x: getattr(engine, x)[0].copy() for x in _KEPT}
            row["tension"] = -engine.muscle_force[0]
            row["senses"] = episodes.observation[0, :cells].astype(float)
            if probe_force:
                row["probe_force"] = probe_force()
            if motor:
                row["imposed_torque"] = motor.torques[-1]
            episodes.outcome.action[0] = loop(step, row["senses"], action) if loop else action
            if loop and not (step or setup.limb.is_free) and plan.before[loop.spiking].any():
                plan = plan._replace(before=plan.before * ~loop.spiking)
                break
            engine.run(stages)
            _check(engine, f"at {step * CONTROL_DT:g} s")
            row["excitations"] = engine.ctrl[0].copy()
            if "firing" in memory:
                row["firing"] = memory["firing"][0].copy()
            rows.append(row)
            update(resting_steps + step + 1)
    if not rows:
        return run_experiment(setup, plan, loop, resting_steps, hold, probe, impose, seed, False)
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _check(engine: SingleEngine, when: str) -> None:
    if engine.diverged[0]:
        raise DivergenceError(
            f"The simulation diverged {when}. More armature or damping, or a shorter timestep, "
            "make a model more stable."
        )


def _dof(limb: Limb, joint: str) -> int:
    return int(limb.model.joint(one_of("joint", joint, limb.joints)).dofadr[0])


def _held(limb: Limb, hold: str | Sequence[str], probed: set[int]) -> set[int]:
    groups = {name: {_dof(limb, name)} for name in limb.joints}
    every = set().union(*groups.values())
    groups.setdefault("all", every)
    groups.setdefault("others", every - probed)
    names = [hold] if isinstance(hold, str) else hold
    return {joint for name in names for joint in groups[one_of("joint to hold", name, groups)]}
