"""Senses for an animal that is free to move, which do not depend on where it is or faces."""

from flyleg_envs.engines.skeleton import rotation
from flyleg_envs.model.limb import Limb
from flyleg_envs.task.base import Episode, Leg, Named
from flyleg_envs.task.senses import VELOCITY_UNIT, Senses

_SPEED_UNIT, _SPIN_UNIT = 20.0, 10.0  # mm/s and rad/s
_AXES = ("x", "y", "z")  # forward, left and up
# The observed values that a mirror reverses, and a pattern for those with no side that it keeps
REVERSED_IN_MIRROR = ("up_y", "velocity_y", "spin_x", "spin_z", "push_y", "turn[0]", "sideways[0]")
KEPT_IN_MIRROR = r"(height|speed|stand)\[0]|(up|velocity|push)_[xz]|spin_y|ground_forces\[\w+]"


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
