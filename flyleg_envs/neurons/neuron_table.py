"""The table of motor neurons: one TOML file of their pools and sizes, and of what size implies."""

import re
from collections import Counter
from typing import Annotated

import msgspec
import numpy as np

from flyleg_envs.files import PathLike, asset, find
from flyleg_envs.model.anatomy import Name, Positive, Record
from flyleg_envs.model.limb import CONTROL_DT
from flyleg_envs.tables.text import read_toml

FORMAT = 1
_SOME = msgspec.Meta(min_length=1)
_LONGEST_RISE, _LONGEST_TIME = 1.0, 5.0  # s. One that is as long was meant as ms.
_LARGEST_SIZE = 10.0  # times the largest anchor's. A larger one is in another unit.


class Anchor(Record, frozen=True):
    """A unit whose force and speed are known."""

    size: Positive
    force: Positive  # at the greatest rate, against the other anchors
    time: Positive  # s, in which its drive follows its rate


class Pool(Record, frozen=True):
    """Neurons that all drive the same muscles."""

    name: Name
    muscles: Annotated[tuple[Name, ...], _SOME]
    sizes: Annotated[dict[Name, object], _SOME]  # by neuron

    def __post_init__(self) -> None:
        for neuron, size in self.sizes.items():
            if isinstance(size, bool) or not isinstance(size, int | float) or not 0 < size < np.inf:
                raise ValueError(f"the size of {neuron} is {size!r}. Give a number above 0")


class NeuronTable(Record, frozen=True):
    format: int
    max_rate: Positive  # Hz
    saturation: Positive
    rise_time: Positive  # s
    anchors: Annotated[tuple[Anchor, ...], _SOME]
    pools: Annotated[tuple[Pool, ...], _SOME]

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_rate > 1 / CONTROL_DT:
            raise ValueError(f"max_rate is over one spike a step. Give {1 / CONTROL_DT:g} at most")
        self._check_units()
        muscles = [name for pool in self.pools for name in pool.muscles]
        neurons = [name for pool in self.pools for name in pool.sizes]
        for values, fault in (
            (muscles, "the muscle {} is listed twice. Give it to one pool"),
            (muscles + neurons, "{} names two neurons, or a neuron and a muscle. Rename one"),
            ([pool.name for pool in self.pools], "two pools are named {}. Rename one"),
            ([anchor.size for anchor in self.anchors], "two anchors have size {}. Remove one"),
        ):
            value, count = Counter(values).most_common(1)[0]
            if count > 1:
                raise ValueError(fault.format(value))

    def _check_units(self) -> None:
        for name, time, longest in (
            ("rise_time", self.rise_time, _LONGEST_RISE),
            ("an anchor's time", max(anchor.time for anchor in self.anchors), _LONGEST_TIME),
        ):
            if time >= longest:
                raise ValueError(f"{name} is {time:g}. Give it in s and not ms, below {longest:g}")
        largest = max(anchor.size for anchor in self.anchors)
        for neuron, size in (item for pool in self.pools for item in pool.sizes.items()):
            if isinstance(size, int | float) and size > _LARGEST_SIZE * largest:
                raise ValueError(
                    f"the size of {neuron} is {size:g}, and the largest anchor's is {largest:g}. "
                    "Give sizes in the anchors' unit"
                )

    def force_and_time(self, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of units of these sizes: a power law between two anchors, and level beyond them all."""
        size, force, time = np.log(sorted((x.size, x.force, x.time) for x in self.anchors)).T
        at = np.log(sizes)
        return np.exp(np.interp(at, size, force)), np.exp(np.interp(at, size, time))


def load_neurons(table: PathLike = "foreleg") -> NeuronTable:
    """Read a shipped table of motor neurons by name, or any other by path."""
    path = find(table, "table of neurons", "neurons", ".toml")
    try:
        content = read_toml(path)
        if (stated := content.get("format")) != FORMAT:
            fault = "it gives no format" if stated is None else f"its format is {stated!r}"
            raise ValueError(f"{fault}, and this release reads `format = {FORMAT}`")
        return msgspec.convert(content, NeuronTable)
    except (msgspec.MsgspecError, ValueError) as error:
        problem = re.sub(r"matching regex '.*'", "of ASCII letters, digits and _", str(error))
        raise ValueError(
            f"{path} is not a valid table of neurons: {problem.rstrip('.')}. Compare it with "
            f"{asset('neurons', 'foreleg.toml')}."
        ) from None
