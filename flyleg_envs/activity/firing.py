"""The motor neurons' rates in each bout, ready to be averaged over cycles."""

from collections.abc import Sequence
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from flyleg_envs.activity.estimate import Estimate
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import mjcf_file
from flyleg_envs.neurons.legs import prefixes
from flyleg_envs.neurons.motor_neurons import MotorNeurons
from flyleg_envs.neurons.rates import firing_rates
from flyleg_envs.progress import progress


class Neuron(NamedTuple):
    name: str
    pool: str
    recruited_with: str  # its own pool, or the one with which that recruits as one
    size: float  # as a share of a fast unit's


def bout_rates(estimates: Sequence[Estimate], show: bool) -> tuple[list[Neuron], list[np.ndarray]]:
    """One leg's neurons, by size within each pool, and each bout's rates (frames, legs, neurons).

    The rates are in Hz, from the median activation, and NaN for a muscle that is unrecorded.
    """
    rates: list[np.ndarray] = []
    with mjcf_file(estimates[0].report["model"]) as model:
        stage = MotorNeurons(load_limb(model))
        legs, sizes = prefixes(stage.limb), dict(zip(stage.names, stage.sizes, strict=True))
        plain = methodcaller("removeprefix", legs[0])
        neurons = [
            Neuron(plain(name), plain(pool), plain(lead), float(sizes[name]))
            for (pool, own), lead in zip(stage.pools.items(), stage.inputs, strict=True)
            for name in sorted(own, key=lambda x: sizes[x])
            if name.startswith(legs[0])
        ]
        names = [leg + neuron.name for leg in legs for neuron in neurons]
        with progress("Finding rates", len(estimates), show) as update:
            for estimate in estimates:
                found = firing_rates(estimate.series(estimate.band.median), model)
                rates.append(found.spread(names, np.nan).reshape(-1, len(legs), len(neurons)))
                update(len(rates))
    return neurons, rates
