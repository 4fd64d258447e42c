"""A task: a limb, its clips and the rules, made from the arguments that every front accepts."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import CONTROL_DT, Limb, load_limb
from flyleg_envs.motion.clip import Clip, Reference
from flyleg_envs.motion.library import load_clips
from flyleg_envs.perturbations import Perturbation, checked
from flyleg_envs.task.frames import Frames
from flyleg_envs.task.observation import EXTRAS, Observer
from flyleg_envs.task.perturber import change_model, check_windows
from flyleg_envs.values import non_negative

MIN_STEPS = 20  # a random start leaves at least this many steps


class UnknownArgumentError(TypeError, ValueError):
    """A wrong keyword in Python, and a wrong value where it came from a file or a command line."""


@dataclass(frozen=True, eq=False)
class Task:
    limb: Limb
    clips: tuple[Reference, ...]
    frames: Frames
    observer: Observer
    velocity_scale: float
    init_noise: float
    early_termination: bool
    perturbations: tuple[Perturbation, ...]

    @property
    def clip(self) -> Reference:
        """The first clip, which in most tasks is the only one."""
        return self.clips[0]


def load_task(arguments: Mapping[str, Any], front_arguments: Sequence[str] = ()) -> Task:
    """The task for a front's keyword arguments. Those that it took itself are named in errors."""
    check_names(arguments, build_task, front_arguments)
    return build_task(**arguments)


def check_names(
    arguments: Iterable[str], function: Callable[..., Any], others: Sequence[str] = ()
) -> None:
    """Refuse a name that is not one of the function's keyword-only arguments."""
    valid = inspect.getfullargspec(function).kwonlyargs
    if unknown := [name for name in arguments if name not in valid]:
        choices = ", ".join([*valid, *others])
        raise UnknownArgumentError(f"Unknown argument {unknown[0]!r}. Choose from {choices}.")


def build_task(
    *,
    model: PathLike = "published",
    clip: PathLike | Clip | Sequence[PathLike | Clip] = "walk",
    armature: float | None = None,
    damping: float | None = None,
    stiffness: float | None = None,
    strength: Mapping[str, float] | None = None,
    tausmooth: float | None = None,
    velocity_scale: float = 100.0,
    init_noise: float = 0.02,
    early_termination: bool = True,
    preview: bool = False,
    extra_obs: Sequence[str] = (),
    perturbations: Sequence[Perturbation | Mapping[str, Any]] = (),
) -> Task:
    extras = (extra_obs,) if isinstance(extra_obs, str) else tuple(extra_obs or ())
    if unknown := [name for name in extras if name not in EXTRAS]:
        raise ValueError(f"Unknown extra_obs {unknown[0]!r}. Choose from {', '.join(EXTRAS)}.")
    if non_negative("velocity_scale", velocity_scale) == 0:
        raise ValueError("velocity_scale is 0. Give the rad/s that count as one unit of error.")
    for name, switch in ("early_termination", early_termination), ("preview", preview):
        if switch not in (True, False):
            raise ValueError(f"{name} is {switch!r}. Give True or False.")
    passive = {"armature": armature, "damping": damping, "stiffness": stiffness}
    limb = load_limb(model, **passive, strength=strength, tausmooth=tausmooth)
    experiment = checked(perturbations)
    change_model(limb, experiment)
    clips = tuple(_reference(motion, limb) for motion in load_clips(clip))
    frames = Frames.of(clips)
    check_windows(experiment, int(frames.lengths.max()) - 1)
    return Task(
        limb,
        clips,
        frames,
        Observer(limb, frames, extras, bool(preview)),
        float(velocity_scale),
        non_negative("init_noise", init_noise),
        bool(early_termination),
        experiment,
    )


def _reference(motion: Clip, limb: Limb) -> Reference:
    duration, shortest = motion.time[-1] - motion.time[0], MIN_STEPS * CONTROL_DT
    if duration < shortest - 1e-9:
        raise ValueError(f"The clip lasts {duration:g} s. Give one of at least {shortest:g} s.")
    return Reference.of(motion, limb)
