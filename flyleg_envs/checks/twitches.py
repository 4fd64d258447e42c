"""Spikes of the tibia's flexor neurons against the force probe of Azevedo et al. 2020."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from flyleg_envs.checks.findings import AZEVEDO, Finding
from flyleg_envs.checks.tibia import ON_THE_PROBE, added_force, first_reach
from flyleg_envs.control import simulate
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.neurons.neuron_table import load_neurons

FAST, INTERMEDIATE = "tibia_flexor_fast", "tibia_flexor_intermediate"
SLOW = "accessory_tibia_flexor_slow"


def twitch_findings(path: PathLike) -> Iterator[Finding]:
    finding = partial(Finding, "leg", source=AZEVEDO)
    period = 1 / load_neurons().max_rate

    def force(neuron: str, spikes: int = 1) -> np.ndarray:
        """From the first spike of a burst on."""
        burst = {neuron: period * np.arange(spikes)}
        return added_force(simulate(path, spikes=burst, **ON_THE_PROBE))

    fast, intermediate = force(FAST), force(INTERMEDIATE)
    yield finding("one fast spike", fast.max(), "µN", 7, 13, fly="about 10")
    yield finding("one intermediate spike", intermediate.max(), "µN", 0.7, 1.3, fly="about 1")
    yield finding("one slow spike", force(SLOW).max(), "µN", most=0.1, fly="under 0.1")
    for kind, twitch in ("fast", fast), ("intermediate", intermediate):
        half = 1e3 * CONTROL_DT * first_reach(twitch, twitch.max() / 2)
        yield finding(f"half of the {kind} twitch", half, "ms", 7, 10, fly="8.5")
    two, ten, twenty = (force(FAST, count).max() for count in (2, 10, 20))
    with np.errstate(divide="ignore", invalid="ignore"):
        pair, saturation = two / fast.max(), 100 * ten / twenty
    yield finding("two fast spikes", pair, "times one", 1.4, 1.8, fly="about 1.6")
    yield finding("ten fast spikes", saturation, "% of twenty", 85, fly="it saturates")
