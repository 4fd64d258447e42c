"""What a task says, and what it is given to say it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from flyleg_envs.engines.skeleton import Array, Skeleton
from flyleg_envs.model.limb import Limb
from flyleg_envs.perturbations import Perturbation
from flyleg_envs.task.streams import Random
from flyleg_envs.tracing.graph import TracingError
from flyleg_envs.tracing.values import Value, traced

Named = Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class Leg:
    """The leg at one instant, as a task and the senses are given it.

    - `qpos` (joints,): the angles, in rad.
    - `qvel` (joints,): their velocities, in rad/s.
    - `landmarks` (landmarks, 3): the tracked points, in mm in the limb's frame, where x is forward,
      y left and z up. `limb.landmarks.index(name)` finds one, and `limb.landmarks.claw` the claw.
    - `act` (muscles,): the activations, from 0 to 1.
    - `tension` (muscles,): in µN, with pulling positive.
    - `muscle_length` (muscles,): of the whole path, in mm. With constant moment arms, it is counted
      from the length at angles of 0.
    - `muscle_velocity` (muscles,): in mm/s, with lengthening positive.
    - `torque` (joints,): that of outside forces such as a push, in µN mm.
    - `contact_force` (spheres, 3): on each of `limb.contacts`, in µN, over the last step.

    On a free base, `qpos` starts with that body's place in mm and its quaternion. `qvel` and
    `torque` then start with three entries along the world's axes and three about its own, and
    `limb.hinges` picks the rest. The limb's frame is then the world's.
    """

    qpos: Array
    qvel: Array
    landmarks: Array
    act: Array
    tension: Array
    muscle_length: Array
    muscle_velocity: Array
    torque: Array = None
    contact_force: Array = None


class Start(NamedTuple):
    """The state in which an episode begins, which `Task.start` returns.

    `qpos` (joints,) are the angles in rad, `qvel` (joints,) their velocities in rad/s, and `act`
    (muscles,) the activations from 0 to 1. Each may be one number for all. A free base comes first,
    as in `Leg`.
    """

    qpos: Array
    qvel: Array = 0.0
    act: Array = 0.0


class Scene(NamedTuple):
    """What is drawn beside the leg, which `Task.scene` returns.

    `ghost` (joints,) are the angles of a translucent leg, in rad. `targets` (points, 3) are points
    to mark, in mm in the limb's frame.
    """

    ghost: Array = None
    targets: Array = ()


class Episode(SimpleNamespace):
    """One episode's memory, which the task, the action stage and the senses share.

    Any number or array that a `start` method sets on it, such as `episode.target`, is kept from
    step to step and saved by `get_state`. It may change later, but keeps its shape. There are
    always these:

    - `frame`: 0 unless the task's `start` sets it, and one more after each step.
    - `last_frame`: the frame at which the episode is truncated. It is the task's `steps`, unless
      `start` sets it.
    - `random`: draws from the environment's seed, in traced methods. It has NumPy's `random`,
      `uniform`, `normal`, `standard_normal`, `integers` and `choice`.
    """

    frame: Any
    last_frame: Any
    random: Random


class Part:
    """What is traced: a task, an action stage or senses. It cannot change once it is in use.

    `limb` is the leg that it is made for. That has the names of its `joints` and `muscles`, and
    MuJoCo's `model`.
    """

    _frozen = False

    def __init__(self, limb: Limb) -> None:
        self.limb = limb

    @property
    def is_shipped(self) -> bool:
        """Our own parts are tested to be repeatable, and finite wherever the leg's state is."""
        return type(self).__module__.startswith("flyleg_envs.")

    def __setattr__(self, name: str, value: Any) -> None:
        if self._frozen:
            raise TracingError(
                f"{type(self).__name__}.{name} cannot be set, since it is compiled as it was made. "
                "Keep what changes on `episode`, or make a new environment."
            )
        super().__setattr__(name, value)


class Task(Part, ABC):
    """How an episode starts, what goal is observed, what is rewarded, and when it ends.

    Subclass it with at least `start` and `reward`, and give the class an id with `register`. The
    constructor takes `limb` first. Its other keywords become arguments of `gym.make`.

    Write `start`, `force`, `reward`, `total`, `terminated`, `advance` and `goal` in NumPy, for one
    leg. They are not called at each step. They are *traced*: they run on stand-ins that record
    their arithmetic, and that record is compiled. So choose with `np.where` and not `if`, index
    tables with `lookup`, and keep whatever changes on `episode`. The other methods are ordinary
    code, on real numbers.

    A subclass may set these attributes:

    - `steps`: the length of an episode, in steps of 2 ms.
    - `reported`: the names of numbers on `episode` that `info` shows, beside `frame`.
    - `scored_episodes`: how many episodes a score has.
    - `counts_failures`: whether `terminated` ends a scored episode too. Its missing steps then earn
      0, so the score is the return over `max_episode_steps`, and it has a `failure_rate`.
    - `tone`: the level from 0 to 1 at which motor neurons start, as for a body that stands.
    - `perturbations`: those that belong to the task. They come before a user's.
    """

    steps: int = 250
    reported: tuple[str, ...] = ()
    scored_episodes: int = 20
    counts_failures: bool = False
    tone: float = 0.0
    perturbations: Sequence[Perturbation] = ()

    @abstractmethod
    def start(self, episode: Episode) -> Start:
        """Draw the episode's goal, keep it on `episode`, and return the leg's first state.

        Further keywords, with defaults, become options of `reset`.
        """

    @abstractmethod
    def reward(self, leg: Leg, episode: Episode) -> Named:
        """The terms that a step earns for the state that it arrives at, as a dict of numbers.

        `info` and the score have each term as `reward_NAME`, and `total` joins them.
        """

    def total(self, terms: Named) -> Any:
        """The step's reward, from the terms that `reward` gave. By default it is their mean."""
        return sum(terms.values()) / len(terms)

    def terminated(self, leg: Leg, episode: Episode, terms: Named) -> Any:
        """Whether the episode ends here, early. A score ignores this unless `counts_failures`."""
        return False

    def advance(self, leg: Leg, episode: Episode) -> None:
        """Change `episode` after the reward and before the next goal, as for a new target."""

    def force(self, episode: Episode) -> Array:
        """A force during the next step, or None. It is (3,), in µN in the limb's frame.

        It acts on the claw, or on a free base. For others, return a dict of such forces by the
        names of landmarks or bodies.
        """
        return None

    def goal(self, leg: Leg, episode: Episode) -> Named:
        """What the agent observes after the senses, as a dict of numbers or arrays.

        Each value is clipped to ±100. `leg` is as the senses give it, so it may be late or noisy.
        """
        return {}

    def scene(self, episode: Episode) -> Scene:
        """What to draw beside the leg. By default there is nothing."""
        return Scene()

    def check_options(self, **options: np.ndarray) -> None:
        """Raise `ValueError` for bad options of `reset`.

        Each option is an array, with a row for each environment that starts.
        """

    def trials(self) -> list[dict[str, Any]]:
        """The options of `reset` that the scored episodes take in turn. Each has the same names."""
        return [{}]

    def measure(self, leg: Leg, episode: Episode) -> dict[str, float]:
        """Further figures for a score, by name.

        Each array of `leg` and `episode` has all the scored steps on its first axis.
        """
        return {}

    @classmethod
    def held_out(cls, arguments: Mapping[str, Any], split: str) -> dict[str, Any]:
        """What to change in an id's `arguments` for a score, as to use clips it did not train on.

        `split` is `"test"` or `"validation"`. By default nothing changes.
        """
        return {}

    def landmarks_at(self, qpos: Array) -> Array:
        """Where the landmarks would be at the angles `qpos` (joints,), in rad.

        The result is (landmarks, 3), in mm in the limb's frame. Traced methods may call this too.
        """
        if any(isinstance(angle, Value) for angle in qpos):
            return Skeleton(self.limb.model, "float64").landmarks(traced(qpos))
        return self.limb.forward_kinematics(np.array([qpos], dtype=float))[0]
