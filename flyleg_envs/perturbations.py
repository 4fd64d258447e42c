"""What can be done to the leg during an experiment: `gym.make(id, perturbations=[...])`.

Each has a `strength`, and does nothing at 0. Their randomness comes from the environment's seed.
An action is delayed, then gets its noise, is then raised by `Activate`, and is silenced last. The
reward is always that of the true state.

`Silence`, `Activate` and `Push` take the keywords `start` and `end`, in s from the clip's first
frame, or in another task from frame 0. They act on the steps that begin from `start` up to, but
not at, `end`, and by default on all.

In JSON or YAML, a perturbation is a mapping with its name in snake case as `type`, such as
`{"type": "motor_noise", "strength": 0.1}`.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, get_args

import msgspec

from flyleg_envs.values import Share

__all__ = [
    "Activate",
    "MotorDelay",
    "MotorNoise",
    "Push",
    "Randomize",
    "SensorDelay",
    "SensorNoise",
    "Silence",
    "SlowActivation",
    "Weakness",
]

_Size = Annotated[float, msgspec.Meta(ge=0, le=1e100)]
_Delay = Annotated[float, msgspec.Meta(ge=0, le=1)]
_Names = str | tuple[str, ...]


def _snake_case(name: str) -> str:
    return "".join(f"_{x.lower()}" if x.isupper() else x for x in name).lstrip("_")


class _Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag=_snake_case):
    pass


class _Window(_Record, frozen=True, kw_only=True):
    """It acts on the steps that begin from `start` up to, but not at, `end`."""

    start: _Size = 0.0
    end: _Size | None = None

    def __post_init__(self) -> None:
        if self.end is not None and self.end <= self.start:
            raise ValueError(f"The window ends at {self.end} s. Give an end after {self.start} s")


class Silence(_Window, frozen=True):
    """Lower the excitation of some muscles, or the firing rate of some motor neurons.

    `muscles` is one name or several. `strength`, from 0 to 1, is the share that is taken off, so
    1 silences them. The keywords `start` and `end` limit it to a window, in s.
    """

    muscles: _Names
    strength: Share = 1.0


class Activate(_Window, frozen=True):
    """Excite some muscles, or drive some motor neurons, whatever the agent does.

    `muscles` is one name or several. Their level is raised to `strength`, from 0 to 1, wherever
    it is lower. The keywords `start` and `end` limit it to a window, in s.
    """

    muscles: _Names
    strength: Share = 1.0


class Push(_Window, frozen=True):
    """Push the leg with a force of `strength` µN.

    `direction` is (x, y, z) in the limb's frame, of any length: x is forward, y left and z up.
    Without one, each episode draws its own. `landmark` names the landmark that is pushed, or else
    a body, at its centre of mass. By default it is the claw, or a free base. The keywords `start`
    and `end` limit it to a window, in s.
    """

    strength: _Size
    direction: tuple[float, float, float] | None = None
    landmark: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.direction is not None and not 0 < math.hypot(*self.direction) < math.inf:
            raise ValueError("The direction must be three finite numbers that are not all 0")


class Weakness(_Record, frozen=True):
    """Weaken muscles for the whole experiment, and leave their passive force as it is.

    `strength`, from 0 to 1, is the share that is taken off their active force. `muscles` is one
    name or several, and by default all.
    """

    strength: Share
    muscles: _Names | None = None


class MotorNoise(_Record, frozen=True):
    """Add Gaussian noise to each value of the action, drawn anew for each step.

    `strength` is its standard deviation. The result is clipped to the action space.
    """

    strength: _Size


class SensorNoise(_Record, frozen=True):
    """Add Gaussian noise to each value that the senses give, drawn anew for each step.

    `strength` is its standard deviation, in the unit that each value has in the observation.
    """

    strength: _Size


class MotorDelay(_Record, frozen=True):
    """Make actions arrive `strength` seconds late: a multiple of 0.002, up to 1.

    Until an episode's first action arrives, the action is the least, which excites nothing.
    """

    strength: _Delay


class SensorDelay(_Record, frozen=True):
    """Make the senses `strength` seconds late: a multiple of 0.002, up to 1.

    Until that much of an episode has passed, they give its first state.
    """

    strength: _Delay


class SlowActivation(_Record, frozen=True):
    """Make the muscles turn on and off slowly.

    `strength`, from 0 to 1, is how far their time constants move from the model's toward 13.4 ms
    for activation and 53 ms for deactivation.
    """

    strength: Share = 1.0


class Randomize(_Record, frozen=True):
    """For each episode, multiply each muscle's or joint's `parameters` by a factor of its own.

    The factors are log-uniform from `1 / (1 + strength)` to `1 + strength`. `parameters` is one or
    more of `"force"` and `"speed"`, which are the muscles' peak force and top speed, and the
    joints' `"armature"`, `"damping"` and `"stiffness"`. By default it is all five.
    `"friction"` may be added, and has one factor for all contacts.
    """

    strength: _Size
    parameters: _Names = ("force", "speed", "armature", "damping", "stiffness")


Perturbation = (
    Silence
    | Activate
    | Push
    | Weakness
    | MotorNoise
    | SensorNoise
    | MotorDelay
    | SensorDelay
    | SlowActivation
    | Randomize
)


def checked(given: Any) -> tuple[Perturbation, ...]:
    """Records or mappings, one or several, as records whose fields have been checked."""
    if isinstance(given, _Record | Mapping):
        given = [given]
    try:
        plain = msgspec.to_builtins(list(given or ()), enc_hook=_plain)
        return msgspec.convert(plain, tuple[Perturbation, ...])
    except (msgspec.ValidationError, TypeError) as error:
        kinds = (kind.__struct_config__.tag for kind in get_args(Perturbation))
        raise ValueError(
            f"Bad perturbation: {error}. Give a list of flyleg_envs.perturbations, or of mappings "
            f"with their fields and a type from {', '.join(kinds)}."
        ) from None


def names(given: _Names) -> Sequence[str]:
    return (given,) if isinstance(given, str) else given


def aimed_at(perturbations: Sequence[Perturbation]) -> list[str]:
    """The names that any `Silence` or `Activate` has."""
    aimed = (x for x in perturbations if isinstance(x, Silence | Activate))
    return [name for x in aimed for name in names(x.muscles)]


def sparing(
    perturbations: Sequence[Perturbation], spared: Collection[str]
) -> tuple[Perturbation, ...]:
    """The same, with these names taken out of each `Silence` and `Activate`."""
    return tuple(
        msgspec.structs.replace(x, muscles=tuple(y for y in names(x.muscles) if y not in spared))
        if isinstance(x, Silence | Activate)
        else x
        for x in perturbations
    )


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"{value!r} is not a perturbation or a number")
    return value.tolist()
