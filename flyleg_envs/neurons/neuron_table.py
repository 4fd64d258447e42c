"""The table of motor neurons: one TOML file of their pools and sizes, and of what size implies."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.structs import astuple, replace

from flyleg_envs.files import PathLike, asset, find
from flyleg_envs.model.anatomy import Name, Positive, Record
from flyleg_envs.model.limb import CONTROL_DT, Limb
from flyleg_envs.tables.text import read_toml
from flyleg_envs.values import NonNegative

FORMAT = 1
COMPLETE, OLDER = "complete", "foreleg"  # the shipped tables
FITTED_ON = {COMPLETE: "foreleg", OLDER: "physiological"}  # the model of each
_OF_EVERY_LEG = ("coxa_pitch", "tibia_pitch")
_NOT_IN_OLDER_LEGS = ("femur_roll", "tarsus_pitch", "femur_reductor", "long_tendon")
_SOME = msgspec.Meta(min_length=1)
_LONGEST_RISE, _LONGEST_TIME = 1.0, 5.0  # s. One that is as long was meant as ms.
_LARGEST_SIZE = 10.0  # times the largest anchor's. A larger one is in another unit.


class Anchor(Record, frozen=True):
    """A unit whose force and speed are known."""

    size: Positive
    force: Positive  # at the greatest rate, against the other anchors
    time: Positive  # s, in which its drive follows its rate
    resting_rate: NonNegative = 0.0  # Hz


class Pool(Record, frozen=True):
    """Neurons that all drive the same muscles."""

    name: Name
    muscles: Annotated[tuple[Name, ...], _SOME]
    sizes: Annotated[dict[Name, object], _SOME]  # by neuron
    fast_size: Positive = 1.0  # the anchors count its sizes as shares of this
    slow: tuple[Name, ...] = ()  # neurons that are like the smallest anchor, whatever their size
    recruited_with: Name | None = None  # a pool with which it has one input, and one order of size

    def __post_init__(self) -> None:
        for neuron, size in self.sizes.items():
            if isinstance(size, bool) or not isinstance(size, int | float) or not 0 < size < np.inf:
                raise ValueError(f"the size of {neuron} is {size!r}. Give a number above 0")
        if unknown := [x for x in self.slow if x not in self.sizes]:
            raise ValueError(f"{unknown[0]} is listed as slow. Give it a size in {self.name}")

    def prefixed(self, prefix: str) -> "Pool":
        return replace(
            self,
            name=prefix + self.name,
            muscles=tuple(prefix + x for x in self.muscles),
            sizes={prefix + name: size for name, size in self.sizes.items()},
            slow=tuple(prefix + x for x in self.slow),
            recruited_with=self.recruited_with and prefix + self.recruited_with,
        )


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
        if max(anchor.resting_rate for anchor in self.anchors) > self.max_rate:
            raise ValueError(f"a resting_rate is over max_rate. Give {self.max_rate:g} at most")
        self._check_units()
        leading = {None, *(pool.name for pool in self.pools if not pool.recruited_with)}
        if lost := [pool for pool in self.pools if pool.recruited_with not in leading]:
            raise ValueError(
                f"{lost[0].name} is recruited with {lost[0].recruited_with}. Name a pool that has "
                "no recruited_with of its own"
            )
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
        for neuron, size in (item for x in self.pools for item in self.sizes_in(x).items()):
            if size > _LARGEST_SIZE * largest:
                raise ValueError(
                    f"the size of {neuron} is {size:g}, and the largest anchor's is {largest:g}. "
                    "Give sizes in the anchors' unit"
                )

    def sizes_in(self, pool: Pool) -> dict[str, float]:
        """Of its neurons, as the anchors count them."""
        sizes = np.array([*pool.sizes.values()], float) / pool.fast_size
        smallest = min(anchor.size for anchor in self.anchors)
        return dict(zip(pool.sizes, sizes, strict=True)) | dict.fromkeys(pool.slow, smallest)

    def units(self, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The force, time and resting rate of units of these sizes, which are level beyond the
        anchors. Between two, the force and time are powers of the size, and the rate its logarithm.
        """
        size, force, time, resting_rate = np.transpose(sorted(map(astuple, self.anchors)))
        at: Callable[[np.ndarray], Any] = partial(np.interp, np.log(sizes), np.log(size))
        return np.exp(at(np.log(force))), np.exp(at(np.log(time))), at(resting_rate)


def prefixes(limb: Limb) -> tuple[str, ...]:
    """What each leg's names start with, such as `lf_`. That is nothing in a model of one leg."""
    found = (x.removesuffix(end) for x in limb.joints for end in _OF_EVERY_LEG if x.endswith(end))
    return tuple(dict.fromkeys(found)) or ("",)


def own_table(limb: Limb) -> str:
    """The name of the shipped table for a model, which is known by its joints and muscles."""
    is_older = "trochanter_roll" in limb.joints
    has_more = any(x.endswith(_NOT_IN_OLDER_LEGS) for x in (*limb.joints, *limb.muscles))
    return COMPLETE if has_more and not is_older else OLDER


def neurons_of(limb: Limb, table: PathLike | None = None) -> NeuronTable:
    """A model's own table or another. That of one leg is repeated for each of the model's legs."""
    own = own_table(limb)
    if table in (COMPLETE, OLDER) and table != own:
        raise ValueError(
            f"The table of neurons {table} was fitted for legs like {FITTED_ON[str(table)]}, and "
            f"would give this model wrong forces. Leave out `neurons`, to use {own}."
        )
    read = load_neurons(own if table is None else table)
    if any(x in limb.muscles for pool in read.pools for x in pool.muscles):
        return read
    return replace(read, pools=tuple(x.prefixed(leg) for leg in prefixes(limb) for x in read.pools))


def load_neurons(table: PathLike = OLDER) -> NeuronTable:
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
            f"{asset('neurons', 'complete.toml')}."
        ) from None
