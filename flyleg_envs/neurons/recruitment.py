"""Recruitment by size: from one drive for each pool to the rates of its motor neurons."""

from typing import final

import numpy as np

from flyleg_envs.engines.skeleton import Array
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import Limb
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.task.actions import Relay

_LEAST_FORCE = 1e-6  # µN, so that a pool whose muscles have no force still has a weight


class Recruitment:
    """From a drive for each pool, (..., pools), to an action, (..., neurons).

    A pool has one input x from 0 to 1. A unit joins where x passes the summed shares of the smaller
    units, and its level then rises in a straight line to 1 at x = 1. The drive is the excitation
    that these levels add up to, so each level is a sum of ramps in the drive.

    Pools that are recruited together count as one, whose drive is the mean of theirs. That mean,
    and the units' shares, are weighted by the peak force of each pool's muscles.
    """

    def __init__(self, neurons: MotorNeurons) -> None:
        count, self._saturation = len(neurons.names), neurons.saturation
        together = np.equal.outer([*dict.fromkeys(neurons.inputs)], neurons.inputs)
        forces = together * (neurons.limb.peak_force @ neurons.wiring).clip(min=_LEAST_FORCE)
        self.weights = forces / forces.sum(axis=1, keepdims=True)  # (inputs, pools)
        all_shares = self.weights @ neurons.shares
        self._inputs = all_shares.argmax(axis=0).tolist()  # of each neuron
        self._knots = np.empty(count)  # the drive at which each neuron joins
        self._slopes = np.zeros((count, count))  # what each level's slope gains at each knot
        for shares in all_shares:
            units = np.flatnonzero(shares)
            units = units[np.argsort(neurons.sizes[units], kind="stable")]
            x = np.append(0.0, np.cumsum(shares[units]))
            levels = ((x[:, None] - x[:-1]) / (x[-1] - x[:-1])).clip(min=0.0)
            drives = levels @ shares[units]
            slopes = np.diff(levels, axis=0) / np.diff(drives)[:, None]
            self._knots[units] = drives[:-1]
            self._slopes[np.ix_(units, units)] = np.diff(slopes, axis=0, prepend=0.0)

    def __call__(self, drives: Array) -> Array:
        ramps = ((drives @ self.weights.T)[..., self._inputs] - self._knots).clip(min=0.0)
        levels, k = ramps @ self._slopes, self._saturation
        return (k * levels / (1 + k - levels)).clip(0.0, 1.0)


@final
class MotorPools(Relay):
    """The action stage `actions="motor_pools"`: an action is a drive for each pool, from 0 to 1.

    The drive recruits the pool's motor neurons by size, and a steady drive becomes the activation
    of the pool's muscles. Pools that recruit as one, such as the tibia's two flexors, give the sum
    of the forces that their drives ask for, from their smallest units up. `neurons` is the path of
    a table of motor neurons, in place of the model's own.
    """

    takes_neurons = True

    def __init__(self, limb: Limb, neurons: PathLike | None = None) -> None:
        stage = MotorNeurons(limb, neurons)
        super().__init__(stage, tuple(stage.pools), Recruitment(stage))
