"""The firing rates that give the muscles a time course of activation.

A rate passes through three lags: its unit's, its pool's and its muscle's. Their exact inverse
would need negative rates, and would magnify noise. So each pool's drive is fitted within its bounds
by accelerated projected gradient descent, and recruitment by size turns the drive into rates.
"""

from itertools import compress

import numpy as np
import scipy  # which loads `signal` only on use
from numpy.typing import ArrayLike

from flyleg_envs.files import PathLike
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.model.activation import excitations
from flyleg_envs.model.columns import ACTIVATION_TIME, DEACTIVATION_TIME
from flyleg_envs.model.limb import CONTROL_DT, load_limb
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.neurons.recruitment import Recruitment
from flyleg_envs.tables.series import ACTIVATION, Series, read_series

_SMOOTHING = 0.03  # the cost of a drive's change in one step, against a miss of that size
_ROUNDS, _STEP = 60, 0.7
_LEAD_IN = 25  # steps before the first frame, so that the units need no burst to catch up
_NUDGE = 1e-7
_MOST_FILLED = 600.0  # s, of a table whose rows are further apart than a step


def firing_rates(
    activity: PathLike | Series | ArrayLike,
    model: PathLike = DEFAULT_MODEL,
    neurons: PathLike | None = None,
) -> Series:
    """Estimate the motor neurons' firing rates that give the muscles these activations.

    `activity` has activations from 0 to 1. It is a file such as `flyleg infer` writes, a table in
    Python such as a DataFrame, or an array with a row for each 2 ms and a column for each muscle
    of `model`. `neurons` is the path of a table of motor neurons, in place of the model's own.

    The rates allow for the lags of the motor units and the muscles, so they lead the activations.
    The activity is taken to be under way at its first frame.

    The neurons of a pool are recruited by size. A pool of several muscles takes their mean
    activation, weighted by peak force, and so do pools that recruit as one. A pool that has no
    column in the table is left out. An activation of 0 is silence, even of neurons that fire at
    rest.

    The result has `time` in s at every 2 ms, the neurons' names as `columns`, and `values`
    (frames, neurons) in Hz. `control.simulate` takes it as `rates`, or the file that its `save`
    writes.
    """
    limb = load_limb(model)
    stage, series = MotorNeurons(limb, neurons), read_series(activity, "The activity")
    series = series.of(limb.muscles, "muscle", "The activity", *ACTIVATION)
    series.check_excitations(margin=0.01)
    steps = int(np.ptp(series.time) / CONTROL_DT + 1e-6)
    if steps > max(len(series.time), _MOST_FILLED / CONTROL_DT):
        raise ValueError(f"The activity lasts over {_MOST_FILLED:g} s. Give it in parts, in s.")
    time = series.time[0] + CONTROL_DT * np.arange(steps + 1)
    given, levels = np.isin(limb.muscles, series.columns), series.spread(limb.muscles, 0.0)
    levels = np.column_stack([np.interp(time, series.time, x) for x in levels.clip(0.0, 1.0).T])
    rates = stage.max_rate * _fit(stage, levels, given)
    known = stage.wiring[given].any(axis=0) @ stage.shares > 0
    names = tuple(compress(stage.names, known))
    return Series(time, names, rates[:, known], "Hz", series.notes, series.inputs)


def _fit(stage: MotorNeurons, levels: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The actions (frames, neurons) for the `given` muscles' activations (frames, muscles).

    The miss in activation is taken as the miss in excitation, after a lag like the muscle's.
    """
    recruit, model, k = Recruitment(stage), stage.limb.model, stage.saturation
    together = np.equal.outer(stage.inputs, stage.inputs)
    forces = stage.wiring @ together * (given * stage.limb.peak_force)[:, None]
    means = forces / forces.sum(axis=0).clip(min=1e-300)  # (muscles, pools)
    shares = together @ (recruit.weights.sum(axis=0)[:, None] * stage.shares)  # (pools, neurons)
    own = np.sqrt(model.actuator_dynprm[:, [ACTIVATION_TIME, DEACTIVATION_TIME]].prod(axis=1))
    muscle, pool = (own @ means).round(6).clip(min=1e-6), np.full(len(shares), stage.rise_time)
    wanted, first = excitations(model, levels) @ means, levels[0] @ means
    drives = np.pad(levels @ means, [(_LEAD_IN, 0), (0, 0)], "edge")
    start, fitted = recruit(first), slice(_LEAD_IN, -1)

    def gradient(drives: np.ndarray) -> np.ndarray:
        actions, nudge = recruit(drives), np.where(drives < 0.5, _NUDGE, -_NUDGE)
        units = start + _lag(actions - start, stage.times)
        excited = first + _lag((1 + k) * units / (units + k) @ shares.T - first, pool)
        miss = np.zeros_like(drives)
        miss[fitted] = excited[fitted] - wanted
        # The transpose of a lag is that lag, backward in time.
        by_level = _lag(_lag(_lag(miss, muscle)[::-1], muscle), pool)[:, shares.argmax(axis=0)]
        by_action = _lag(by_level * ((1 + k) * k / (units + k) ** 2)[::-1], stage.times)[::-1]
        by_drive = (by_action * (recruit(drives + nudge) - actions)) @ shares.T / nudge
        bends = np.diff(drives, 2, axis=0, prepend=drives[:1], append=drives[-1:])
        return by_drive - _SMOOTHING * bends

    before = drives
    for count in range(_ROUNDS):
        ahead = (drives + count / (count + 3) * (drives - before)).clip(0.0, 1.0)
        before, drives = drives, (ahead - _STEP * gradient(ahead)).clip(0.0, 1.0)
    return recruit(drives[_LEAD_IN:])


def _lag(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Each column, followed from 0 with its own time constant in s."""
    lagged = np.empty_like(values)
    for time in np.unique(times):
        kept, own = np.exp(-CONTROL_DT / time), times == time
        lagged[:, own] = scipy.signal.lfilter([1 - kept], [1, -kept], values[:, own], axis=0)
    return lagged
