"""Senses of a fly's leg: small populations of cells, each tuned to one signal of one joint."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import pi, radians
from typing import Literal

import mujoco
import numpy as np

from flyleg_envs.engines.skeleton import Array, Skeleton
from flyleg_envs.model.contacts import pairs, spheres
from flyleg_envs.model.limb import Limb
from flyleg_envs.neurons.neuron_table import prefixes
from flyleg_envs.task.base import Episode, Leg, Named
from flyleg_envs.task.senses import Senses

TIBIA = "tibia_pitch"  # 0 is straight, and flexion is positive
# Of either skeleton
_FEMUR = ("trochanter_yaw", "trochanter_pitch", "trochanter_roll", "femur_roll")
HAIRED = ("coxa_yaw", "coxa_pitch", "coxa_roll", *_FEMUR, "tarsus_pitch")
LOADED = (*_FEMUR, TIBIA, "tarsus_pitch")
DELAY = 0.01  # s, as Karashchuk et al. 2025 take it, eLife 99005

# From the population models of Dallmann et al., github.com/chrisjdallmann/feco-inhibition
_CLAW_QUIETEST = pi - radians(80)  # with 80° between femur and tibia
_LEAST_SPEED = radians(5)  # a second
# Assumed
_CLAW_THRESHOLDS, _CLAW_SPAN = np.radians([0, 20, 40]), radians(90)  # from the quietest angle
_FULL_SPEEDS = np.radians([100, 600, 3600])
_HAIR_THRESHOLDS, _HAIR_FULL = (0.0, 0.6), 1.2  # in half ranges, from the middle of the range
_FULL_LOAD = 10.0  # µN mm: the fly's weight on a lever of 1 mm

_TIBIA_WAYS, _WAYS = {"flexion": 1, "extension": -1}, {"plus": 1, "minus": -1}


@dataclass(frozen=True)
class Cell:
    """One sensory cell, which is tuned to one `signal` of one `joint`.

    Its response rises in a straight line from 0 at `threshold` to 1 at `full`, and is level beyond
    both. `full` is the lower of the two in a cell that prefers a falling signal.
    """

    name: str
    population: str
    joint: str
    signal: Literal["angle", "velocity", "speed", "load"]  # rad, rad/s, its size, or µN mm
    threshold: float
    full: float

    def response(self, signal: Array) -> Array:
        return np.clip((signal - self.threshold) * (1 / (self.full - self.threshold)), 0.0, 1.0)


class Proprioceptors(Senses):
    """The senses `senses="proprioceptors"`: the responses of a fly's sensory cells, from 0 to 1.

    The populations are `claw`, `hook` and `club` for the tibia's angle, direction and speed,
    `hair_plates` for the other joints' angles, and `campaniform` for the load of pushes and of the
    ground. They are 10 ms late, and the agent's last action follows them. `cells` lists each cell
    with its tuning. A joint that the limb lacks has no cells. In a model of several legs, each leg
    has its own, whose names start as its joints' do.
    """

    delays: Mapping[str, float] = dict.fromkeys(("qpos", "qvel", "torque"), DELAY)
    observes_action = True

    def __init__(self, limb: Limb) -> None:
        super().__init__(limb)
        populations: dict[str, list[Cell]] = {}
        for leg in prefixes(limb):
            for cell in *_chordotonal(), *_hair_plates(limb, leg), *_campaniform():
                if leg + cell.joint in limb.joints:
                    own = replace(cell, name=leg + cell.name, joint=leg + cell.joint)
                    populations.setdefault(cell.population, []).append(own)
        self.cells = tuple(cell for cells in populations.values() for cell in cells)
        if not self.cells:
            raise ValueError(
                f"Proprioceptors sense the joints {', '.join(HAIRED)} and {TIBIA}, and the model "
                f"has {', '.join(limb.joints)}. Rename its joints, or write senses of your own."
            )
        self.labels = {name: tuple(x.name for x in cells) for name, cells in populations.items()}
        if limb.contacts:
            self.delays = {**self.delays, "contact_force": DELAY}
        self._resting = _resting(limb)

    def sense(self, leg: Leg, episode: Episode) -> Named:
        """The responses of each population's cells, in the order of `labels`."""
        signals = {"angle": leg.qpos, "velocity": leg.qvel, "speed": abs(leg.qvel)}
        signals["load"] = leg.torque + _ground_torque(self.limb, leg)
        signals = {name: values[self.limb.hinges] for name, values in signals.items()}
        responses = {
            cell.name: cell.response(signals[cell.signal][self.limb.joints.index(cell.joint)])
            for cell in self.cells
        }
        return {
            population: np.stack([responses[name] for name in names])
            for population, names in self.labels.items()
        }

    def perceive(self, sensed: Named) -> Leg:
        """Always the leg at rest. So a goal that is relative to the leg tells nothing about it."""
        return self._resting


def _ground_torque(limb: Limb, leg: Leg) -> Array:
    """Of the contacts' forces, each of which acts at the point of its sphere nearest the plane."""
    if not limb.contacts:
        return 0.0
    skeleton, torque = Skeleton(limb.model, "float64"), 0.0
    links, planes = skeleton.link_frames(leg.qpos), {x.sphere: x.plane for x in pairs(limb.model)}
    for sphere, force in zip(spheres(limb.model), leg.contact_force, strict=True):
        link, frame = skeleton.geom(sphere)
        to_centre = limb.model.geom_size[sphere, 0] * skeleton.tangents(planes[sphere])[0]
        point = links[link].locate(frame.origin) - to_centre
        torque = torque + skeleton.jacobian(links, link, point) @ force
    return torque


def _chordotonal() -> Iterator[Cell]:
    for way, sign in _TIBIA_WAYS.items():
        for number, offset in enumerate(_CLAW_THRESHOLDS, start=1):
            threshold = _CLAW_QUIETEST + sign * offset
            full = threshold + sign * _CLAW_SPAN
            yield Cell(f"claw_{way}_{number}", "claw", TIBIA, "angle", threshold, full)
    for way, sign in _TIBIA_WAYS.items():
        for number, speed in enumerate(_FULL_SPEEDS, start=1):
            tuning = sign * _LEAST_SPEED, sign * speed
            yield Cell(f"hook_{way}_{number}", "hook", TIBIA, "velocity", *tuning)
    for number, speed in enumerate(_FULL_SPEEDS, start=1):
        yield Cell(f"club_{number}", "club", TIBIA, "speed", _LEAST_SPEED, speed)


def _hair_plates(limb: Limb, leg: str) -> Iterator[Cell]:
    for joint in (x for x in HAIRED if leg + x in limb.joints):
        low, high = limb.model.joint(leg + joint).range
        if low >= high:
            raise ValueError(f"Hair plates span a joint's range. Give {leg}{joint} one.")
        middle, half = (low + high) / 2, (high - low) / 2
        for way, sign in _WAYS.items():
            for number, share in enumerate(_HAIR_THRESHOLDS, start=1):
                tuning = middle + sign * half * share, middle + sign * half * _HAIR_FULL
                name = f"hair_plate_{joint}_{way}_{number}"
                yield Cell(name, "hair_plates", joint, "angle", *tuning)


def _campaniform() -> Iterator[Cell]:
    for joint in LOADED:
        for way, sign in _WAYS.items():
            name = f"campaniform_{joint}_{way}"
            yield Cell(name, "campaniform", joint, "load", 0.0, sign * _FULL_LOAD)


def _resting(limb: Limb) -> Leg:
    """Still and slack, in the pose in which the model opens."""
    model, data = limb.model, mujoco.MjData(limb.model)
    mujoco.mj_resetDataKeyframe(model, data, 0 if model.nkey else -1)
    mujoco.mj_fwdPosition(model, data)
    return Leg(
        qpos=data.qpos.copy(),
        qvel=np.zeros(model.nv),
        landmarks=limb.landmarks.locate(data.site_xpos),
        act=np.zeros(model.nu),
        tension=np.zeros(model.nu),
        muscle_length=data.actuator_length.copy(),
        muscle_velocity=np.zeros(model.nu),
        torque=np.zeros(model.nv),
        contact_force=np.zeros((len(limb.contacts), 3)),
    )
