"""The action stage, which turns an agent's action into the muscles' excitations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from flyleg_envs.engines.skeleton import Array
from flyleg_envs.model.limb import Limb
from flyleg_envs.task.base import Episode, Part


@dataclass(frozen=True)
class Curve:
    """The first stage of every action, which turns it into levels from 0 to 1 for `Actions`.

    With an `exponent`, an action `a` runs from -1 to 1 and its level is `((a + 1) / 2) **
    exponent`. With none, the action is the level. It works on arrays, tensors and traced values.
    """

    exponent: float | None = None

    @property
    def low(self) -> float:
        """The least action, whose level is 0. The greatest is always 1."""
        return 0.0 if self.exponent is None else -1.0

    def levels(self, actions: Array) -> Array:
        """Of actions that are within the range."""
        return actions if self.exponent is None else ((actions + 1) * 0.5) ** self.exponent

    def actions(self, levels: Array) -> Array:
        """Those that give these levels, from 0 to 1."""
        return levels if self.exponent is None else 2 * levels ** (1 / self.exponent) - 1

    def __str__(self) -> str:
        return f"from {self.low:g} to 1"


class Actions(Part):
    """The action stage, which turns an agent's action into the muscles' excitations.

    In this default, the action is the excitations themselves. For another, override `excite`, and
    give the class to `gym.make` as `actions`. `start` and `excite` are traced, so follow the rules
    of `Task`.

    An action has a value from 0 to 1 for each of `names`. Those are the muscles' names, unless a
    subclass's constructor sets others. An environment's `action_curve` has been applied before.
    """

    takes_neurons = False  # whether it is made from a table of them, as `neurons`
    neuron_names: tuple[str, ...] = ()  # the motor neurons that it fires
    has_slope_at_rest = False  # whether an excitation below the model's least has a gradient

    def __init__(self, limb: Limb) -> None:
        super().__init__(limb)
        self.names: tuple[str, ...] = limb.muscles

    def start(self, episode: Episode) -> None:
        """At the start of an episode, set on it whatever `excite` carries from step to step."""

    def settle(self, action: Array, episode: Episode) -> None:
        """After `start`, in a task with a `tone`: change that as if this action had lasted."""

    def excite(self, action: Array, episode: Episode) -> Array:
        """The excitations (muscles,) for the next step, from the action (names,).

        The action has been clipped to between 0 and 1, and the result will be too.
        """
        return action

    @property
    def chain(self) -> tuple[Any, ...]:
        """The stages that an action passes on its way to the muscles. All but the last relay it."""
        return (self,)


class Relay(Actions):
    """A stage whose own `names` drive another: `relay` turns its action into that stage's."""

    def __init__(
        self, following: Actions, names: Sequence[str], relay: Callable[[Array], Array]
    ) -> None:
        super().__init__(following.limb)
        self.following, self.names, self.relay = following, tuple(names), relay
        self.neuron_names = following.neuron_names
        self.has_slope_at_rest = following.has_slope_at_rest

    @property
    def chain(self) -> tuple[Any, ...]:
        return (self, *self.following.chain)

    def start(self, episode: Episode) -> None:
        self.following.start(episode)

    def settle(self, action: Array, episode: Episode) -> None:
        self.following.settle(self.relay(action), episode)

    def excite(self, action: Array, episode: Episode) -> Array:
        return self.following.excite(self.relay(action), episode)
