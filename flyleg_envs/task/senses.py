"""The senses, which turn the leg's state into the first part of the observation."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from flyleg_envs.engines.skeleton import rotation
from flyleg_envs.model.limb import Limb
from flyleg_envs.task.base import Episode, Leg, Named, Part

BOUND = 100.0  # of every observed value
VELOCITY_UNIT = 100.0  # rad/s in one rad per 10 ms
_SPEED_UNIT, _SPIN_UNIT = 20.0, 10.0  # mm/s and rad/s
_AXES = ("x", "y", "z")  # forward, left and up
# The observed values that a mirror reverses, and a pattern for those with no side that it keeps
REVERSED_IN_MIRROR = ("up_y", "velocity_y", "spin_x", "spin_z", "push_y", "turn[0]", "sideways[0]")
KEPT_IN_MIRROR = r"(height|speed|stand)\[0]|(up|velocity|push)_[xz]|spin_y|ground_forces\[\w+]"


class Senses(Part):
    """The senses, which turn the state of the leg into the first part of the observation.

    This default gives the whole state, in units near 1. For other senses, override `sense`, and
    give the class to `gym.make` as `senses`. `start`, `sense` and `perceive` are traced, so follow
    the rules of `Task`.

    A subclass may set these attributes:

    - `delays`: the seconds by which fields of `leg` are late when `sense` gets them, such as
      `{"qpos": 0.01}`.
    - `observes_action`: whether the agent's last action is observed next, with no delay or noise.
    - `labels`: for any part, the names of its values in `observation_names`.
    """

    delays: Mapping[str, float] = {}
    observes_action: bool = False
    observes_factors = False  # those that `Randomize` drew for the leg

    def __init__(self, limb: Limb) -> None:
        super().__init__(limb)
        # As the model is now: a later change to a muscle does not change its units.
        self._tendon, self._optimal = limb.tendon_length, limb.optimal_length
        self._top_speed = limb.top_speed
        self.labels: dict[str, tuple[str, ...]] = {}

    def start(self, leg: Leg, episode: Episode) -> None:
        """At the start of an episode, set on it whatever `sense` carries from step to step."""

    def sense(self, leg: Leg, episode: Episode) -> Named:
        """The observed parts, as a dict of numbers or arrays. Each value is clipped to ±100.

        By default, landmarks are in mm, angles in rad and their velocities in rad per 10 ms. A
        muscle's tension, fibre length and fibre velocity are shares of its peak force, optimal
        length and top speed. A free base adds its pose, its velocity for each 10 ms, and the
        forces of its contacts in µN.
        """
        hinges = self.limb.hinges
        parts = {
            "landmarks": leg.landmarks,
            "joint_angles": leg.qpos[hinges],
            "joint_velocities": leg.qvel[hinges] * (1 / VELOCITY_UNIT),
            "activations": leg.act,
            "tensions": leg.tension * (1 / self.limb.peak_force),
            "fiber_lengths": (leg.muscle_length - self._tendon) * (1 / self._optimal),
            "fiber_velocities": leg.muscle_velocity * (1 / self._top_speed),
        }
        if self.limb.is_free:
            parts["base_pose"] = leg.qpos[: hinges.start]
            parts["base_velocity"] = leg.qvel[: hinges.start] * (1 / VELOCITY_UNIT)
            parts["contact_forces"] = leg.contact_force
        return parts

    def perceive(self, sensed: Named) -> Leg:
        """The leg as the parts from `sense` describe it, which is what a task's `goal` is given.

        A field is None unless the parts have it under its default name, such as `joint_angles`.
        """

        def raw(name: str, unit: object = 1.0, zero: object = 0.0) -> object:
            return sensed[name] * unit + zero if name in sensed else None

        def joined(of_base: Any, of_hinges: Any) -> Any:
            if of_base is None or of_hinges is None:
                return None if self.limb.is_free else of_hinges
            return np.hstack([of_base, of_hinges])

        return Leg(
            qpos=joined(raw("base_pose"), raw("joint_angles")),
            qvel=joined(*(raw(x, VELOCITY_UNIT) for x in ("base_velocity", "joint_velocities"))),
            landmarks=raw("landmarks"),
            act=raw("activations"),
            tension=raw("tensions", self.limb.peak_force),
            muscle_length=raw("fiber_lengths", self._optimal, self._tendon),
            muscle_velocity=raw("fiber_velocities", self._top_speed),
            contact_force=raw("contact_forces"),
        )


class Egocentric(Senses):
    """The senses `senses="egocentric"`: the state of a free body, in its own frame.

    They are the joints' angles in rad and velocities in rad per 10 ms, and the activations. Then
    come the body's height in mm, the direction that is up, its velocity in units of 20 mm/s, its
    spin in units of 10 rad/s, and the upward force on each contact in µN.
    """

    def __init__(self, limb: Limb) -> None:
        super().__init__(limb)
        if not limb.is_free:
            raise ValueError('Egocentric senses need a free base. Give senses="state".')
        named = {
            **dict.fromkeys(("joint_angles", "joint_velocities"), limb.joints),
            "activations": limb.muscles,
            "ground_forces": limb.contacts,
        }
        self.labels = {part: tuple(f"{part}[{x}]" for x in named[part]) for part in named}
        self.labels |= {x: tuple(f"{x}_{y}" for y in _AXES) for x in ("up", "velocity", "spin")}

    def sense(self, leg: Leg, episode: Episode) -> Named:
        axes, hinges = rotation(leg.qpos[3:7]), self.limb.hinges
        return {
            "joint_angles": leg.qpos[hinges],
            "joint_velocities": leg.qvel[hinges] * (1 / VELOCITY_UNIT),
            "activations": leg.act,
            "height": leg.qpos[2],
            "up": axes[2],
            "velocity": leg.qvel[:3] @ axes * (1 / _SPEED_UNIT),
            "spin": leg.qvel[3:6] * (1 / _SPIN_UNIT),
            "ground_forces": leg.contact_force[:, 2],
        }

    def perceive(self, sensed: Named) -> Leg:
        """`qpos` and `qvel` have only the hinges, since the body's place is not sensed."""
        qvel = sensed["joint_velocities"] * VELOCITY_UNIT
        return Leg(sensed["joint_angles"], qvel, None, sensed["activations"], None, None, None)


class Privileged(Senses):
    """The senses `senses="privileged"`, for references and critics.

    On a leg they are the state, the torque of outside forces, the state of any motor neurons and
    pools, and the factors that `Randomize` drew. A whole animal has hundreds of neurons and
    factors, so it gets its egocentric state, the outside force on its body, and any pools' state.
    """

    def __init__(self, limb: Limb) -> None:
        super().__init__(limb)
        self._state = Egocentric(limb) if limb.is_free else Senses(limb)
        self.observes_factors = not limb.is_free
        self.labels = self._state.labels | {"push": ("push_x", "push_y", "push_z")}

    def sense(self, leg: Leg, episode: Episode) -> Named:
        if self.limb.is_free:
            outside, neural = {"push": leg.torque[:3] @ rotation(leg.qpos[3:7])}, []
        else:
            outside, neural = {"outside_torques": leg.torque}, ["unit_drive"]
        kept = {x: vars(episode)[x] for x in (*neural, "pool_excitation") if x in vars(episode)}
        return {**self._state.sense(leg, episode), **outside, **kept}

    def perceive(self, sensed: Named) -> Leg:
        return self._state.perceive(sensed)
