"""NumPy's random numbers, drawn inside compiled code.

A member's stream is a row of 64-bit words. It gives the draws that `np.random.default_rng` gives
for the same seed, so this follows that generator: PCG64, Lemire's bounded integers, Marsaglia's
ziggurat for normals, and `SeedSequence` for spawning.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from flyleg_envs.tracing.graph import TracingError
from flyleg_envs.tracing.memory import Scratch, lookup, read, repeat, stop_unless, when, write
from flyleg_envs.tracing.values import operation, traced

# The words of a stream. Its state and increment have 128 bits each, the high word first.
HIGH, LOW, STEP_HIGH, STEP_LOW, HAS_SPARE, SPARE, CHILDREN, POOL = range(8)
WORDS = POOL + 4

_HALF = 2**32 - 1
_MULTIPLIER = 2549297995355413924, 4865540595714422341
# The constants of `SeedSequence`'s hashes, under its own names.
_INIT_A, _MULT_A, _INIT_B, _MULT_B = 0x43B0D7E5, 0x931E8875, 0x8B51F9DD, 0x58F38DED
_MIX_MULT_L, _MIX_MULT_R = 0xCA01F9DD, 0x4973F715
_TAIL = 3.6541528853610088  # where the ziggurat's base layer ends
_TRIES = 1000  # a rejection loop almost always ends in one
_high_product = operation("mulhi", int)


def to_words(generator: np.random.Generator) -> list[int]:
    """Any other kind of generator than NumPy's default seeds one of that kind."""
    bits: Any = generator.bit_generator
    if type(bits) is not np.random.PCG64 or type(bits.seed_seq) is not np.random.SeedSequence:
        return to_words(np.random.default_rng(generator.integers(2**63)))
    state, seeds = bits.state, bits.seed_seq
    words = [*divmod(state["state"]["state"], 2**64), *divmod(state["state"]["inc"], 2**64)]
    words += [state["has_uint32"], state["uinteger"], seeds.n_children_spawned]
    words += seeds.pool[:4].tolist()
    return [x - 2**64 if x >= 2**63 else x for x in words]  # as signed numbers


def to_state(words: np.ndarray) -> Any:
    """For a PCG64's `state`."""
    high, low, step_high, step_low, has_spare, spare = words[:CHILDREN].view(np.uint64).tolist()
    state = {"state": (high << 64) | low, "inc": (step_high << 64) | step_low}
    return {"bit_generator": "PCG64", "state": state, "has_uint32": has_spare, "uinteger": spare}


class Random:
    """What `episode.random` is: these methods of `np.random.Generator`, for traced code."""

    def __init__(self, streams: Any) -> None:
        self._streams = streams

    def random(self, size: Any = None) -> Any:
        """Uniform from 0 up to 1: one number, or an array of the shape `size`."""
        return _draws(self._fraction, 0.0, size)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        """Uniform from `low` up to `high`, which may be arrays."""
        low, high = traced(low), traced(high)
        return low + (high - low) * _draws(self._fraction, 0.0, size, low, high)

    def standard_normal(self, size: Any = None) -> Any:
        """Gaussian, with mean 0 and standard deviation 1."""
        return _draws(self._normal, 0.0, size)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """Gaussian, with mean `loc` and standard deviation `scale`, which may be arrays."""
        loc, scale = traced(loc), traced(scale)
        return loc + scale * _draws(self._normal, 0.0, size, loc, scale)

    def integers(self, low: Any, high: Any = None, size: Any = None) -> Any:
        """From `low` up to `high`, or from 0 up to `low`. They are less than 2³² apart."""
        low, high = (0, low) if high is None else (low, high)
        if np.ndim(high - low) or (isinstance(high - low, int) and high <= low):
            raise TracingError("`integers` takes one low bound, and one high bound above it.")
        return low + _draws(lambda: self._below(high - low), 0, size)

    def choice(self, a: Any) -> Any:
        """One row of an array, or one whole number below `a`."""
        return lookup(a, self.integers(len(a))) if np.ndim(a) else self.integers(a)

    def _spawn(self, streams: Any, key: Any) -> None:
        """Seed this member's row of `streams` as the child of this stream with that spawn key."""
        pool, factor = [], (_INIT_A * _MULT_A**16) & _HALF
        for word in read(self._streams)[POOL:]:
            hashed, factor = _hashed(key, factor, _MULT_A)
            mixed = (_MIX_MULT_L * word - _MIX_MULT_R * hashed) & _HALF
            pool.append(mixed ^ (mixed >> 16))
        halves, factor = [], _INIT_B
        for word in pool * 2:
            half, factor = _hashed(word, factor, _MULT_B)
            halves.append(half)
        high, low, top, bottom = (halves[k] | (halves[k + 1] << 32) for k in (0, 2, 4, 6))
        step = (top << 1) | (bottom >> 63), (bottom << 1) | 1
        state = _advanced(_sum((high, low), step), step)
        write(streams, [*state, *step, 0, 0, 0, *pool])  # with no spare and no children

    def _word(self) -> Any:
        words = read(self._streams)
        high, low = _advanced(words[[HIGH, LOW]], words[[STEP_HIGH, STEP_LOW]])
        write(self._streams, high, HIGH)
        write(self._streams, low, LOW)
        folded, turn = high ^ low, high >> 58
        return (folded >> turn) | (folded << (-turn & 63))

    def _fraction(self) -> Any:
        fraction = (self._word() >> 11) * 2.0**-53
        return np.where(fraction < 1, fraction, 1 - 2.0**-24)  # single precision may round it to 1

    def _half_word(self) -> Any:
        has_spare, half = read(self._streams, HAS_SPARE), Scratch(read(self._streams, SPARE))
        with when(has_spare == 0):
            word = self._word()
            half.set(word & _HALF)
            write(self._streams, word >> 32, SPARE)
        write(self._streams, 1 - has_spare, HAS_SPARE)
        return half.get()

    def _below(self, count: Any) -> Any:
        product = Scratch(0)
        with when(count > 1), repeat(_TRIES):
            product.set(self._half_word() * count)
            stop_unless((product.get() & _HALF) < (2**32 - count) % count)
        return product.get() >> 32

    def _normal(self) -> Any:
        bounds, widths, heights = _ziggurat()
        size, negative = Scratch(0.0), Scratch(0)
        with repeat(_TRIES):
            word = self._word()
            layer, bits = word & 255, (word >> 9) & (2**52 - 1)
            x = bits * lookup(widths, layer)
            size.set(x)
            negative.set((word >> 8) & 1)
            stop_unless(bits >= lookup(bounds, layer))
            with when(layer == 0):
                size.set(self._beyond_the_tail())
                negative.set((bits >> 8) & 1)
            stop_unless(layer > 0)
            low, high = lookup(heights, layer), lookup(heights, layer - 1)
            stop_unless(low + (high - low) * self._fraction() >= np.exp(-0.5 * x * x))
        return np.where(negative.get() > 0, -size.get(), size.get())

    def _beyond_the_tail(self) -> Any:
        found = Scratch(0.0)
        with repeat(_TRIES):
            x, y = (-np.log(1 - self._fraction()) for _ in range(2))
            found.set(_TAIL + x / _TAIL)
            stop_unless(2 * y <= (x / _TAIL) ** 2)
        return found.get()


def spawn(parents: Any, first: Any, second: Any) -> None:
    """Give this member two new streams. The first is the one that NumPy's `spawn` would give."""
    key = read(parents, CHILDREN)
    write(parents, key + 1, CHILDREN)
    for streams, own_key in (first, key), (second, key ^ 2**31):
        Random(parents)._spawn(streams, own_key & _HALF)


def _draws(one: Callable[[], Any], zero: float, size: Any, *parameters: Any) -> Any:
    shape = np.broadcast_shapes(*map(np.shape, parameters)) if size is None else size
    values = np.full(shape, zero)
    if not values.size:
        return values
    drawn = Scratch(values.ravel())
    with repeat(values.size) as index:
        drawn.set(one(), index)
    return drawn.get().reshape(values.shape)[()]


def _hashed(word: Any, factor: int, multiplier: int) -> tuple[Any, int]:
    following = (factor * multiplier) & _HALF
    word = ((word ^ factor) * following) & _HALF
    return word ^ (word >> 16), following


def _sum(a: Any, b: Any) -> tuple[Any, Any]:
    """Of two numbers of 128 bits, each a high and a low word."""
    a_high, a_low = a
    b_high, b_low = b
    low = a_low + b_low
    carry = ((a_low & b_low) | ((a_low | b_low) & ~low)) >> 63
    return a_high + b_high + carry, low


def _advanced(state: Any, step: Any) -> tuple[Any, Any]:
    """state · multiplier + step, in 128 bits."""
    high, low = state
    by_high, by_low = _MULTIPLIER
    product = _high_product(low, by_low) + low * by_high + high * by_low, low * by_low
    return _sum(product, step)


@cache
def _ziggurat() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For 256 layers of equal area: the bits that are surely inside, their unit, the foot."""

    def height(x: float) -> float:
        return math.exp(-0.5 * x * x)

    area = _TAIL * height(_TAIL) + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    edges = [_TAIL]
    while len(edges) < 255:
        edges.insert(0, math.sqrt(-2 * math.log(area / edges[0] + height(edges[0]))))
    widths = np.array([area / height(_TAIL), *edges])
    inside = np.array([_TAIL, 0.0, *edges[:-1]]) / widths
    return (inside * 2**52).astype(np.int64), widths / 2**52, np.array([1.0, *map(height, edges)])
