"""The action stage of motor neurons: firing rates in, the muscles' excitations out."""

import warnings
from collections.abc import Mapping
from difflib import get_close_matches

import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.engines.skeleton import Array
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.neurons.neuron_table import load_neurons, neurons_of, own_table, prefixes
from flyleg_envs.tables.objects import in_unit
from flyleg_envs.task.actions import Actions
from flyleg_envs.task.base import Episode
from flyleg_envs.values import one_of

LONGEST_WAIT = 2  # periods, by which a spike of a burst may come late


class MotorNeurons(Actions):
    """The action stage `actions="motor_neurons"`: an action is each motor neuron's firing rate.

    A rate is a share of `max_rate`, in Hz. `neurons` is the path of a table of motor neurons, in
    place of the model's own. `names` are the neurons in the order of an action, and `pools` maps
    each pool's name to its neurons' names. `resting` is the action in which each fires at its
    resting rate. An action of 0 silences them all. They start at the task's `tone`.

    A unit's drive c follows that rate with the unit's own time. Its level is (1 + k) c / (c + k),
    where k is the table's `saturation`. A pool's muscles are excited by the sum of its units'
    shares times their levels, which they follow with the table's `rise_time`.

    `start` and `excite` also work on plain arrays. A pool with no muscle in the limb is left out.
    """

    takes_neurons = has_slope_at_rest = True

    def __init__(self, limb: Limb, neurons: PathLike | None = None) -> None:
        super().__init__(limb)
        table = neurons_of(limb, neurons)
        neurons = neurons or own_table(limb)
        pools = [x for x in table.pools if set(x.muscles) & set(limb.muscles)]
        if not pools:
            raise ValueError(
                f"No neuron of {neurons} drives any of {', '.join(limb.muscles)}. Give `neurons` "
                "the path of a table for this model."
            )
        self.max_rate, self.saturation = table.max_rate, table.saturation  # Hz, and k
        self.names = self.neuron_names = tuple(name for pool in pools for name in pool.sizes)
        self.pools = {pool.name: tuple(pool.sizes) for pool in pools}
        self.inputs = tuple(pool.recruited_with or pool.name for pool in pools)  # of each pool
        self.sizes = np.array([size for pool in pools for size in table.sizes_in(pool).values()])
        force, self.times, resting_rates = table.units(self.sizes)
        self.resting = resting_rates / self.max_rate
        forces = force * [[name in pool.sizes for name in self.names] for pool in pools]
        self.shares = forces / forces.sum(axis=1, keepdims=True)  # (pools, neurons)
        # (muscles, pools): 1 where the pool drives the muscle
        self.wiring = np.array([[x in pool.muscles for pool in pools] for x in limb.muscles], float)
        self._follow = -np.expm1(-CONTROL_DT / self.times)
        self.rise_time = table.rise_time  # s
        self._rise = -np.expm1(-CONTROL_DT / table.rise_time)
        idle = [x for x, row in zip(limb.muscles, self.wiring, strict=True) if not row.any()]
        # Another leg may have a muscle that this one lacks, as `published` lacks a shipped one.
        shipped = [x for pool in load_neurons(own_table(limb)).pools for x in pool.muscles]
        known = {*limb.muscles, *(leg + x for leg in prefixes(limb) for x in shipped)}
        for name in (x for pool in table.pools for x in pool.muscles if x not in known):
            if meant := get_close_matches(name, limb.muscles, 1, 0.85) or idle:
                raise ValueError(
                    f"A pool of {neurons} lists {name}, which the model lacks. Correct it to "
                    f"{' or '.join(meant)}, or remove it."
                )
        if idle:
            warnings.warn(
                f"No neuron of {neurons} drives {', '.join(idle)}, which will stay passive. To "
                "drive a muscle, list it in a pool's `muscles`.",
                stacklevel=1,
            )

    def start(self, episode: Episode) -> None:
        episode.unit_drive = np.zeros(len(self.names))
        episode.pool_excitation = np.zeros(len(self.pools))

    def settle(self, action: Array, episode: Episode) -> None:
        episode.unit_drive, episode.pool_excitation = action, self.steady(action)

    def excite(self, action: Array, episode: Episode) -> Array:
        drive = episode.unit_drive + self._follow * (action - episode.unit_drive)
        gap = self.steady(drive) - episode.pool_excitation
        episode.unit_drive = drive
        episode.pool_excitation = episode.pool_excitation + self._rise * gap
        return self.wiring @ episode.pool_excitation

    def steady(self, action: Array) -> Array:
        """The excitations (pools,) that an action gives once it has lasted."""
        return (1 + self.saturation) * self.shares @ (action / (action + self.saturation))

    def spikes(self, times: Mapping[str, ArrayLike], steps: int) -> np.ndarray:
        """The actions (steps, neurons) in which each named neuron spikes at its times, in s.

        A spike is the greatest rate for one of its periods, from the spike's time on. One that
        comes during another's period waits for its end, with a warning, for two periods at most.
        """
        actions, notes = self.spikes_and_notes(times, steps)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return actions

    def spikes_and_notes(
        self, times: Mapping[str, ArrayLike], steps: int
    ) -> tuple[np.ndarray, tuple[str, ...]]:
        """As `spikes`, but returns the actions and the text of any warning, and does not warn."""
        actions, period = np.zeros((steps, len(self.names))), 1 / self.max_rate
        notes = []
        edges = CONTROL_DT * np.arange(steps + 1)
        for name, given in times.items():
            column = self.names.index(one_of("neuron", name, self.names))
            train = np.atleast_1d(in_unit(given, "s", f"A spike of {name}").squeeze())
            if train.ndim > 1:
                raise ValueError(f"{name} has spikes of shape {train.shape}. Give one trial's.")
            if train.dtype.kind not in "fiu" or not ((train >= 0) & (train < edges[-1])).all():
                raise ValueError(
                    f"{name} has a spike that is not at a time from 0 to {edges[-1]:g} s. Give "
                    "times in s, or a longer duration."
                )
            train, busy = np.sort(train), period * np.arange(len(train))
            starts = np.maximum.accumulate(train - busy) + busy
            if (wait := (starts - train).max(initial=0)) > (LONGEST_WAIT + 1e-6) * period:
                raise ValueError(
                    f"{name} fires above {self.max_rate:g} Hz until "
                    f"{train[(starts - train).argmax()]:g} s. Give one trial of one neuron, or a "
                    "table of neurons with a higher max_rate."
                )
            if wait > 1e-6 * period:
                notes.append(
                    f"A spike takes {1000 * period:g} ms, so closer ones of {name} waited their "
                    f"turn, by up to {1000 * wait:.3g} ms."
                )
            if len(train):  # the count of spikes so far rises by one over each period
                ramps = np.column_stack([starts, starts + period]).ravel()
                so_far = np.interp(edges, ramps, np.arange(1, len(ramps) + 1) // 2)
                actions[:, column] = np.diff(so_far) / (self.max_rate * CONTROL_DT)
        return actions.clip(0.0, 1.0).round(9), tuple(notes)
