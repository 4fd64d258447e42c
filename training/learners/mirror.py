"""An actor that treats left and right alike, so that each side learns from both.

Half of each layer has the weights of the other half, applied to the mirror image of its input. The
result is an ordinary network, which is exported as any other.
"""

import re
from collections.abc import Sequence

import torch
from torch import nn
from torch.nn.utils import parametrize

from flyleg_envs.task.senses import KEPT_IN_MIRROR, REVERSED_IN_MIRROR

_SIDE = re.compile(r"(?<![a-z])[lr](?=[fmh]_)")


def reflection(names: Sequence[str]) -> list[int]:
    """For each name, the index of that of the other side. One with no side is its own."""
    places = {name: index for index, name in enumerate(names)}
    others = (_SIDE.sub(lambda side: "r" if side[0] == "l" else "l", name) for name in names)
    return [places.get(other, index) for index, other in enumerate(others)]


def tie_sides(layers: Sequence[nn.Module], observed: Sequence[str], actions: Sequence[str]) -> None:
    """Change an actor's layers in place. Its input is `observed`, or that several times over."""
    linear = [x for x in layers if isinstance(x, nn.Linear)]
    if reflection(actions) != _swapped_halves(len(actions)) or any(
        x.out_features % 2 for x in linear
    ):
        raise ValueError(
            "algo.mirror needs layers of even width, and actions for the left legs that are "
            "followed by the same for the right. Add algo.mirror=false."
        )
    pools = iter(actions)  # whose state is observed by number
    observed = [
        f"pool[{next(pools, x)}]" if x.startswith("pool_excitation[") else x for x in observed
    ]
    for name in observed:
        if not (_SIDE.search(name) or name in REVERSED_IN_MIRROR or re.match(KEPT_IN_MIRROR, name)):
            raise ValueError(f"The mirror image of {name} is not known. Add algo.mirror=false.")
    starts = range(0, linear[0].in_features, len(observed))
    order = [start + index for start in starts for index in reflection(observed)]
    signs = [-1.0 if name in REVERSED_IN_MIRROR else 1.0 for _ in starts for name in observed]
    for layer in linear:
        parametrize.register_parametrization(layer, "weight", _Tied(order, signs))
        parametrize.register_parametrization(layer, "bias", _Tied(order, signs))
        order, signs = _swapped_halves(layer.out_features), [1.0] * layer.out_features


def _swapped_halves(size: int) -> list[int]:
    return [(index + size // 2) % size for index in range(size)]


class _Tied(nn.Module):
    def __init__(self, order: list[int], signs: list[float]) -> None:
        super().__init__()
        self._order, self._signs = torch.tensor(order), torch.tensor(signs)

    def forward(self, left: torch.Tensor) -> torch.Tensor:
        right = left.index_select(1, self._order) * self._signs if left.ndim == 2 else left
        return torch.cat([left, right])

    def right_inverse(self, whole: torch.Tensor) -> torch.Tensor:
        return whole[: len(whole) // 2].clone()
