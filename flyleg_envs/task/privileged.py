"""Senses that also give what is hidden from other agents."""

from flyleg_envs.engines.skeleton import rotation
from flyleg_envs.model.limb import Limb
from flyleg_envs.task.base import Episode, Leg, Named
from flyleg_envs.task.egocentric import Egocentric
from flyleg_envs.task.senses import Senses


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
