"""Apply perturbations to the model, and to the members' actions, parameters and observations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import mujoco
import numpy as np

from flyleg_envs import perturbations as p
from flyleg_envs.engines import Engine
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.task.observation import BOUND

# A twitch reaches half force in about 8.5 ms (Azevedo et al. 2020, eLife 56754). Under MuJoCo's
# dynamics that takes 2 ln 2 - 3/4 time constants. Deactivation keeps the model's ratio of 4.
TWITCH_TIMES = 0.0085 / (2 * np.log(2) - 0.75) * np.array([1.0, 4.0])

# What `Randomize` may scale: a field of the model, and the part of it for all members.
_PARAMETERS = {
    "force": ("actuator_gainprm", np.s_[..., 2]),
    "speed": ("actuator_gainprm", np.s_[..., 6]),
    "armature": ("dof_armature", np.s_[...]),
    "damping": ("dof_damping", np.s_[...]),
    "stiffness": ("jnt_stiffness", np.s_[...]),
}
_Kind = TypeVar("_Kind")


def change_model(limb: Limb, perturbations: Sequence[p.Perturbation]) -> None:
    """Apply, in place, those that are the same in every episode, and check the others' names."""
    model = limb.model
    for x in _of(perturbations, p.Weakness):
        model.actuator_gainprm[_muscles(limb, x.muscles), 2] *= 1 - x.strength
    for slow in _of(perturbations, p.SlowActivation):
        times = model.actuator_dynprm[:, :2]
        times += slow.strength * (TWITCH_TIMES - times)
    for other in perturbations:
        if isinstance(other, p.Silence | p.Activate):
            _muscles(limb, other.muscles)
        elif isinstance(other, p.Push):
            _site(limb, other.landmark)
        elif isinstance(other, p.MotorDelay | p.SensorDelay):
            _steps([other])
        elif isinstance(other, p.Randomize):
            for name in set(p.names(other.parameters)) - _PARAMETERS.keys():
                raise ValueError(
                    f"Cannot randomize {name!r}. Choose from {', '.join(_PARAMETERS)}."
                )


def check_windows(perturbations: Sequence[p.Perturbation], steps: int) -> None:
    for x in perturbations:
        if isinstance(x, p.Silence | p.Activate | p.Push) and not len(_during(x, np.arange(steps))):
            raise ValueError(
                f"{type(x).__name__} from {x.start:g} s would act on no step of a clip of "
                f"{steps * CONTROL_DT:g} s. Give its start and end in s from the first frame."
            )


@dataclass(eq=False)
class Memory:
    """What the perturbations carry from step to step. Each array has the members first."""

    generators: list[np.random.Generator]
    actions: np.ndarray  # on their way, the latest last
    sensations: np.ndarray  # likewise
    sensed: np.ndarray  # what was last observed, with its noise
    directions: np.ndarray  # (members, pushes, 3)
    fields: dict[str, np.ndarray]  # of the model, as drawn for this episode

    def layout(self) -> list[object]:
        arrays = self.actions, self.sensations, self.sensed, self.directions
        return [*(array.shape for array in arrays), sorted(self.fields)]


class Perturber:
    """An action is delayed, then gets its noise, then is raised by `Activate`, then silenced."""

    def __init__(
        self, perturbations: Sequence[p.Perturbation], limb: Limb, size: int, sensed: int
    ) -> None:
        self._limb, self._data = limb, mujoco.MjData(limb.model)
        self._drives: list[p.Activate | p.Silence]
        self._drives = [*_of(perturbations, p.Activate), *_of(perturbations, p.Silence)]
        self._pushes = _of(perturbations, p.Push)
        self._motor_noise = np.hypot.reduce([0, *_strengths(perturbations, p.MotorNoise)])
        self._sensor_noise = np.hypot.reduce([0, *_strengths(perturbations, p.SensorNoise)])
        self._spreads = [
            (*_PARAMETERS[name], np.log1p(x.strength))
            for x in _of(perturbations, p.Randomize)
            for name in p.names(x.parameters)
            if x.strength
        ]
        self._nominal = {field: getattr(limb.model, field).copy() for field, *_ in self._spreads}
        motor, sensor = (_steps(_of(perturbations, x)) for x in (p.MotorDelay, p.SensorDelay))
        self.memory = Memory(
            [np.random.default_rng(0)] * size,
            np.zeros((size, motor + 1, len(limb.muscles)), np.float32),
            np.zeros((size, sensor + 1, sensed), np.float32),
            np.zeros((size, sensed), np.float32),
            np.zeros((size, len(self._pushes), 3)),
            {field: np.repeat(x[None], size, axis=0) for field, x in self._nominal.items()},
        )

    def start(self, engine: Engine, members: np.ndarray, own: list[np.random.Generator]) -> None:
        """Spawning leaves each member's `own` stream alone, so it has the same starts as ever."""
        memory = self.memory
        memory.actions[members] = 0.0
        for member, parent in zip(members.tolist(), own, strict=True):
            generator = memory.generators[member] = parent.spawn(1)[0]
            for index, push in enumerate(self._pushes):
                toward = np.array(push.direction or generator.standard_normal(3))
                memory.directions[member, index] = toward / np.linalg.norm(toward)
            for field, values in self._nominal.items():
                memory.fields[field][member] = values
            for field, part, spread in self._spreads:
                scaled = memory.fields[field][member][part]
                scaled *= np.exp(generator.uniform(-spread, spread, len(scaled)))
        self.load(engine, members)

    def load(self, engine: Engine, members: np.ndarray) -> None:
        """Give the engine these members' drawn parameters."""
        if fields := self.memory.fields:
            engine.vary(members, **{field: values[members] for field, values in fields.items()})

    def act(self, engine: Engine, excitations: np.ndarray, frame: np.ndarray) -> np.ndarray:
        """What reaches the muscles in the step from `frame`. It also sets the pushes' torques."""
        line = self.memory.actions
        line[:, :-1], line[:, -1] = line[:, 1:], excitations
        noise = self._noise(self._motor_noise, np.arange(len(line)), line.shape[-1])
        arriving = np.clip(line[:, 0] + noise, 0.0, 1.0)
        for drive in self._drives:
            cells = _during(drive, frame)[:, None], _muscles(self._limb, drive.muscles)
            if isinstance(drive, p.Activate):
                arriving[cells] = np.maximum(arriving[cells], drive.strength)
            else:
                arriving[cells] *= 1 - drive.strength
        if self._pushes:
            self._push(engine, frame)
        return arriving

    def sense(self, values: np.ndarray, members: np.ndarray, fresh: bool) -> np.ndarray:
        """What these members sense, given the truth, which is an episode's first if `fresh`."""
        line = self.memory.sensations
        line[members, :-1] = values[:, None] if fresh else line[members, 1:]
        line[members, -1] = values
        noise = self._noise(self._sensor_noise, members, line.shape[-1])
        self.memory.sensed[members] = np.clip(line[members, 0] + noise, -BOUND, BOUND)
        return self.memory.sensed[members]

    def _noise(self, deviation: float, members: np.ndarray, count: int) -> np.ndarray | float:
        if not deviation:
            return 0.0
        generators = self.memory.generators
        return deviation * np.array([generators[i].standard_normal(count) for i in members])

    def _push(self, engine: Engine, frame: np.ndarray) -> None:
        """The torque is that of the pose in which the control step begins."""
        model, data, axes = self._limb.model, self._data, self._limb.landmarks.axes
        jacobian = np.empty((3, model.nv))
        engine.torque[:] = 0.0
        for index, push in enumerate(self._pushes):
            site = _site(self._limb, push.landmark)
            for member in _during(push, frame).tolist():
                data.qpos[:] = engine.qpos[member]
                mujoco.mj_kinematics(model, data)
                mujoco.mj_comPos(model, data)
                mujoco.mj_jacSite(model, data, jacobian, None, site)
                force = push.strength * axes @ self.memory.directions[member, index]
                engine.torque[member] += force @ jacobian


def _of(perturbations: Sequence[p.Perturbation], kind: type[_Kind]) -> list[_Kind]:
    return [x for x in perturbations if isinstance(x, kind)]


def _strengths(perturbations: Sequence[p.Perturbation], kind: type[p.Perturbation]) -> list[float]:
    return [x.strength for x in perturbations if isinstance(x, kind)]


def _muscles(limb: Limb, muscles: str | tuple[str, ...] | None) -> list[int]:
    chosen = limb.muscles if muscles is None else p.names(muscles)
    return sorted({limb.muscle_index(name) for name in chosen})


def _site(limb: Limb, landmark: str | None) -> int:
    names = limb.landmarks.names
    if landmark is not None and landmark not in names:
        raise ValueError(f"Unknown landmark {landmark!r}. Choose from {', '.join(names)}.")
    return int(limb.landmarks.sites[-1 if landmark is None else names.index(landmark)])


def _steps(delays: Sequence[p.Perturbation]) -> int:
    seconds = sum(delay.strength for delay in delays)
    if abs(seconds / CONTROL_DT - (steps := round(seconds / CONTROL_DT))) > 1e-6:
        raise ValueError(f"The delay is {seconds} s. Give a multiple of the step, {CONTROL_DT} s.")
    return steps


def _during(window: p.Silence | p.Activate | p.Push, frame: np.ndarray) -> np.ndarray:
    """The members whose step begins inside the window."""
    time = frame * CONTROL_DT + 1e-9
    return np.flatnonzero((time >= window.start) & (time < (window.end or np.inf)))
