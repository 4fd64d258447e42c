"""A neural network policy as plain arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.scoring.archive import Archived

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "identity": lambda x: x,
    "relu": lambda x: np.maximum(x, 0.0),
    "silu": lambda x: 0.5 * x * (1 + np.tanh(0.5 * x)),
    "tanh": np.tanh,
}
LSTM = "lstm"  # in place of an activation


@dataclass(frozen=True, eq=False)
class Layer:
    """An `LSTM` reads its inputs and then its own last outputs, and has four rows an output.

    Those are in PyTorch's order: the input gates, forget gates, candidates and output gates.
    """

    weight: np.ndarray  # (outputs, inputs)
    bias: np.ndarray
    activation: str = "identity"

    def recur(self, x: np.ndarray, state: np.ndarray | None) -> np.ndarray:
        """An LSTM's next state, which is its outputs and its cells. Both start at 0."""
        output, cell = np.zeros((2, *x.shape[:-1], len(self.bias) // 4)) if state is None else state
        gates = np.split(np.concatenate([x, output], axis=-1) @ self.weight.T + self.bias, 4, -1)
        write, keep, show = (0.5 * (1 + np.tanh(0.5 * gates[k])) for k in (0, 1, 3))
        cell = keep * cell + write * np.tanh(gates[2])
        return np.stack([show * np.tanh(cell), cell])


@dataclass(eq=False)
class Network(Archived):
    """x = clip((observation - mean) / std, ±bound); the layers; action = clip((x + 1) / 2, 0, 1)

    With an `action_curve`, the action is clip(x, -1, 1) instead.

    With `rates`, it has a clock: it counts its calls `t` since `reset`, and `sin(rates t)` and
    `cos(rates t)` follow `x` into the first layer. With `rhythm` too, they are also added to the
    action, with those weights.

    With `memory`, it keeps fading means of the observation. Each starts as the first observation,
    and after each step moves its share of the way to the latest. The observation's differences from
    them follow it, before `mean` and `std` apply.

    With a `hold`, the layers run only on every such call, and their output lasts until the next.

    It computes in double precision, so that its float32 actions hardly ever depend on the batch
    size or on the processor.
    """

    kind = "network"

    layers: tuple[Layer, ...]
    mean: np.ndarray
    std: np.ndarray
    bound: float
    rates: np.ndarray = field(default_factory=lambda: np.empty(0))  # rad a step
    memory: np.ndarray = field(default_factory=lambda: np.empty(0))  # shares
    rhythm: np.ndarray = field(default_factory=lambda: np.empty(0))  # (actions, 2 × rates)
    hold: int = 1

    def __post_init__(self) -> None:
        self.reset()
        shape = self.mean.shape
        if len(shape) != 1 or self.std.shape != shape or not (self.std > 0).all():
            raise ValueError("mean and std must be vectors of one length, and std positive")
        if type(self.hold) is not int or self.hold < 1:
            raise ValueError("hold must be a whole number of at least 1")
        if self.rates.ndim != 1 or self.memory.ndim != 1:
            raise ValueError("rates and memory must be vectors")
        if shape[0] % (1 + len(self.memory)) or ((self.memory <= 0) | (self.memory > 1)).any():
            raise ValueError("memory must hold shares from 0 to 1, each with a part of mean")
        shape = (shape[0] + 2 * len(self.rates),)
        for index, layer in enumerate(self.layers):
            if layer.activation not in (known := (*ACTIVATIONS, LSTM)):
                raise ValueError(f"{layer.activation!r} is not one of {', '.join(known)}")
            cells = layer.bias.size // 4 if layer.activation == LSTM else 0
            rows = 4 * cells if layer.activation == LSTM else layer.bias.size
            if layer.bias.shape != (rows,) or layer.weight.shape != (rows, shape[0] + cells):
                raise ValueError(f"layer {index} does not fit the {shape[0]} values before it")
            shape = (cells or rows,)
        if len(self.rhythm) and self.rhythm.shape != (*shape, 2 * len(self.rates)):
            raise ValueError(
                "rhythm must have a row for each action, and two columns for each rate"
            )

    @classmethod
    def constant(cls, action: np.ndarray, observed: int, **made_on: Any) -> "Network":
        """A network that answers any observation of `observed` values with this action."""
        output = action if made_on.get("action_curve") else 2 * action - 1
        layer = Layer(np.zeros((len(action), observed)), output)
        return cls((layer,), np.zeros(observed), np.ones(observed), bound=1.0, **made_on)

    def reset(self, frame: ArrayLike = 0) -> None:
        """Forget the episode. Set any clock to this frame, or to one for each environment."""
        self._step, self._calls = np.array(frame), 0
        self._means: list[np.ndarray] | None = None
        self._states: dict[int, np.ndarray] = {}  # of its LSTM layers
        self._shape: tuple[int, ...] | None = None  # of the observation that it remembers

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        x = np.asarray(observation, dtype=float)
        size = len(self.mean) // (1 + len(self.memory))
        if x.shape[-1:] != (size,):
            raise ValueError(
                f"The policy takes {size} values, and the observation has shape "
                f"{x.shape}. Use the model that it was trained on, with extra_obs={self.extra_obs}."
            )
        remembers = self._states or self._means is not None or self._calls % self.hold
        if remembers and x.shape != self._shape:
            raise ValueError("The policy has a memory. Call its reset() before each episode.")
        self._shape = x.shape
        if len(self.memory):
            means = [x] * len(self.memory) if self._means is None else self._means
            changes, self._means = remember(x, means, self.memory)
            x = np.concatenate([x, *changes], axis=-1)
        clock = x[..., :0]
        if len(self.rates):
            phases = np.multiply.outer(self._step, self.rates)
            phases = np.broadcast_to(phases, (*x.shape[:-1], len(self.rates)))
            clock = np.concatenate([np.sin(phases), np.cos(phases)], axis=-1)
            self._step = self._step + 1
        if not self._calls % self.hold:
            x = ((x - self.mean) / self.std).clip(-self.bound, self.bound)
            self._output = self._through_layers(np.concatenate([x, clock], axis=-1))
        self._calls += 1
        x = self._output
        if len(self.rhythm):
            x = (x + clock @ self.rhythm.T).clip(-1.0, 1.0)
        return (x if self.action_curve else (x + 1) / 2).astype(np.float32)

    def _through_layers(self, x: np.ndarray) -> np.ndarray:
        for index, layer in enumerate(self.layers):
            if layer.activation == LSTM:
                x, _ = self._states[index] = layer.recur(x, self._states.get(index))
            else:
                x = ACTIVATIONS[layer.activation](x @ layer.weight.T + layer.bias)
        return x.clip(-1.0, 1.0)

    def content(self) -> dict[str, Any]:
        content = super().content()
        content["activations"] = [layer.activation for layer in content.pop("layers")]
        for index, layer in enumerate(self.layers):
            content |= {f"weight_{index}": layer.weight, f"bias_{index}": layer.bias}
        return content

    @classmethod
    def restore(cls, header: dict[str, Any], arrays: dict[str, np.ndarray], **rest: Any) -> Self:
        layers = tuple(
            Layer(arrays[f"weight_{index}"], arrays[f"bias_{index}"], activation)
            for index, activation in enumerate(header["activations"])
        )
        bound, hold = float(header["bound"]), header.get("hold", 1)
        return super().restore(header, arrays, layers=layers, bound=bound, hold=hold)


def remember(observation: Any, means: Sequence[Any], shares: Any) -> tuple[list[Any], list[Any]]:
    """The observation less each fading mean, and the next means. For arrays or tensors."""
    changes = [observation - mean for mean in means]
    return changes, [x + share * dx for x, share, dx in zip(means, shares, changes, strict=True)]
