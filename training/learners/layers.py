"""PyTorch's layers as those of a policy of plain arrays."""

import numpy as np
import torch
from sb3_contrib.common.torch_layers import BatchRenorm
from torch import nn

from flyleg_envs.scoring.network import LSTM, Layer

UNITS = {"relu": nn.ReLU, "silu": nn.SiLU, "tanh": nn.Tanh}


def layers_of(modules: list[nn.Module]) -> list[Layer]:
    names = {unit: name for name, unit in UNITS.items()}
    layers: list[Layer] = []
    for module in modules:
        if isinstance(module, nn.Linear):
            layers.append(Layer(_array(module.weight), _array(module.bias)))
        elif isinstance(module, nn.LSTM):
            for inputs, outputs, *biases in (map(_array, x) for x in module.all_weights):
                bias = sum(biases, np.zeros(len(inputs), np.float32))
                layers.append(Layer(np.hstack([inputs, outputs]), bias, LSTM))
        elif isinstance(module, BatchRenorm):
            gain = _array(module.scale) / np.sqrt(_array(module.ra_var) + module.eps)
            layers.append(Layer(np.diag(gain), _array(module.bias) - gain * _array(module.ra_mean)))
        elif type(module) in names:
            layers[-1] = Layer(layers[-1].weight, layers[-1].bias, names[type(module)])
        else:
            raise ValueError(
                f"A policy with a {type(module).__name__} layer cannot be exported. Leave out the "
                "option that adds it."
            )
    return layers


def _array(tensor: torch.Tensor | nn.Module) -> np.ndarray:
    return torch.as_tensor(tensor).detach().cpu().numpy().copy()
