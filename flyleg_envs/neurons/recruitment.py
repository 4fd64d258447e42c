"""Recruitment by size: the firing rates that hold each pool's muscles at a given activation."""

from typing import final

import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.engines.skeleton import Array
from flyleg_envs.files import PathLike
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.limb import Limb, load_limb
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.tables.series import ACTIVATION, Series, read_series
from flyleg_envs.task.actions import Relay


class Recruitment:
    """From a drive for each pool, (..., pools), to an action, (..., neurons).

    A pool has one input x from 0 to 1. A unit joins where x passes the summed shares of the smaller
    units, and its level then rises in a straight line to 1 at x = 1. The drive is the excitation
    that these levels add up to, so each level is a sum of ramps in the drive.
    """

    def __init__(self, neurons: MotorNeurons) -> None:
        count, self._saturation = len(neurons.names), neurons.saturation
        self._pools = neurons.shares.argmax(axis=0).tolist()  # of each neuron
        self._knots = np.empty(count)  # the drive at which each neuron joins
        self._slopes = np.zeros((count, count))  # what each level's slope gains at each knot
        for shares in neurons.shares:
            units = np.flatnonzero(shares)
            units = units[np.argsort(neurons.sizes[units], kind="stable")]
            x = np.append(0.0, np.cumsum(shares[units]))
            levels = ((x[:, None] - x[:-1]) / (x[-1] - x[:-1])).clip(min=0.0)
            drives = levels @ shares[units]
            slopes = np.diff(levels, axis=0) / np.diff(drives)[:, None]
            self._knots[units] = drives[:-1]
            self._slopes[np.ix_(units, units)] = np.diff(slopes, axis=0, prepend=0.0)

    def __call__(self, drives: Array) -> Array:
        ramps = (drives[..., self._pools] - self._knots).clip(min=0.0)
        levels, k = ramps @ self._slopes, self._saturation
        return (k * levels / (1 + k - levels)).clip(0.0, 1.0)


@final
class MotorPools(Relay):
    """The action stage `actions="motor_pools"`: an action is a drive for each pool, from 0 to 1.

    The drive recruits the pool's motor neurons by size, and a steady drive becomes the activation
    of the pool's muscles. `neurons` is the name or path of a table of motor neurons.
    """

    takes_neurons = True

    def __init__(self, limb: Limb, neurons: PathLike = "foreleg") -> None:
        stage = MotorNeurons(limb, neurons)
        super().__init__(stage, tuple(stage.pools), Recruitment(stage))


def firing_rates(
    activity: PathLike | Series | ArrayLike,
    model: PathLike = DEFAULT_MODEL,
    neurons: PathLike = "foreleg",
) -> Series:
    """Estimate the motor neurons' firing rates that would hold the muscles at given activations.

    `activity` has activations from 0 to 1. It is a file such as `flyleg infer` writes, a table in
    Python such as a DataFrame, or an array with a row for each 2 ms and a column for each muscle
    of `model`. `neurons` is the name or path of a table of motor neurons.

    The neurons of a pool are recruited by size. A pool of several muscles takes their mean
    activation, weighted by peak force. A pool that has no column in the table is left out.

    The result has `time` in s, the neurons' names as `columns`, and `values` (frames, neurons) in
    Hz. `control.simulate` takes it as `rates`, or the file that its `save` writes.
    """
    limb = load_limb(model)
    stage, series = MotorNeurons(limb, neurons), read_series(activity, "The activity")
    series = series.of(limb.muscles, "muscle", "The activity", *ACTIVATION)
    series.check_excitations(margin=0.01)
    given = [limb.muscles.index(name) for name in series.columns]
    weights = (stage.wiring * limb.peak_force[:, None])[given]
    totals = weights.sum(axis=0)
    drives = series.values.clip(0.0, 1.0) @ weights / np.where(totals > 0, totals, 1.0)
    known = np.flatnonzero(totals @ stage.shares)
    rates = stage.max_rate * Recruitment(stage)(drives)[:, known]
    names = tuple(stage.names[index] for index in known)
    return Series(series.time, names, rates, "Hz", series.notes, series.inputs)
