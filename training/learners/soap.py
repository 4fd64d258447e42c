"""SOAP: Adam in the eigenbasis of each weight matrix's gradient covariances.

Most of the 86 observations are functions of the same 14 angles and velocities, so their gradients
are strongly correlated. Turning them apart lets a small network learn from far fewer steps.
"""

from collections.abc import Iterable
from typing import Any

import torch

_COVARIANCE_DECAY = 0.97
_WARM_UP, _STEPS_PER_BASIS = 20, 40


class Soap(torch.optim.Optimizer):
    def __init__(
        self,
        params: Iterable[torch.Tensor],
        lr: float,
        betas: tuple[float, float] = (0.9, 0.99),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        """The weight decay is AdamW's: it shrinks the weights, and is no part of the gradient."""
        if len(betas) != 2 or not all(0 <= x < 1 for x in betas):
            raise ValueError(f"betas is {betas}. Give two numbers from 0 to below 1.")
        settings = {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay}
        super().__init__(params, settings)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for saved in self.param_groups:
            group = self.defaults | saved  # a checkpoint of release 0.1.0 has only lr and eps
            first, second = group["betas"]
            for weight in group["params"]:
                if weight.grad is not None:
                    direction = _direction(weight.grad, self.state[weight], group)
                    count = self.state[weight]["count"]
                    unbiased = (1 - second**count) ** 0.5 / (1 - first**count)
                    if group["weight_decay"]:
                        weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.add_(direction, alpha=-group["lr"] * unbiased * min(1, count / _WARM_UP))


def _direction(
    gradient: torch.Tensor, state: dict[str, Any], group: dict[str, Any]
) -> torch.Tensor:
    (first, second), eps = group["betas"], group["eps"]
    if not state:
        state.update(count=0, mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
    state["count"] += 1
    mean = state["mean"].lerp_(gradient, 1 - first)
    if gradient.ndim == 2:
        left = _basis(state, "left", gradient)
        right = _basis(state, "right", gradient.T)
        gradient, mean = left.T @ gradient @ right, left.T @ mean @ right
    direction = mean / state["square"].lerp_(gradient.square(), 1 - second).sqrt().add_(eps)
    return left @ direction @ right.T if gradient.ndim == 2 else direction


def _basis(state: dict[str, Any], side: str, gradient: torch.Tensor) -> torch.Tensor:
    count = state["count"]
    if count == 1:
        state[side] = gradient @ gradient.T
    elif count < _STEPS_PER_BASIS or count % 2 == 0:
        state[side].addmm_(
            gradient, gradient.T, beta=_COVARIANCE_DECAY, alpha=1 - _COVARIANCE_DECAY
        )
    if count % _STEPS_PER_BASIS == 1 or count in (4, 10, 20):
        floor = 1e-20 * torch.eye(len(gradient), device=gradient.device)
        state[f"{side}_basis"] = torch.linalg.eigh(state[side].double() + floor)[1].float()
    return state[f"{side}_basis"]
