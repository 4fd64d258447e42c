"""A run of the user's own learner, which yields policies that are scored here."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator
from numbers import Real
from pathlib import Path
from typing import Any, Literal

import msgspec

from flyleg_envs.files import write_csv
from flyleg_envs.scoring.inputs import Inputs, code_digest, task_inputs
from flyleg_envs.scoring.policies import as_policy
from flyleg_envs.scoring.protocol import curve_seeds
from flyleg_envs.scoring.rollout import Player
from flyleg_envs.training.config import Env, RunConfig, Section, read_settings
from flyleg_envs.training.folder import RunFolder, read_curve
from flyleg_envs.training.sweeps.curves import LATE
from flyleg_envs.values import Count

_ARGUMENTS = ("env_id", "arguments", "seed", "steps", "folder")


class OwnConfig(Section, frozen=True):
    format: Literal[1]
    learner: str  # only to tell one learner's runs from another's: it is never imported
    env: Env
    seed: int
    steps: Count
    threads: Count

    @classmethod
    def of(cls, learner: str, run: RunConfig, code: Inputs | None = None) -> "OwnConfig":
        """`code` is as `load_learner` gives it."""
        source, _, function = learner.rpartition(":")
        name = f"{Path(source).name.removesuffix('.py')}:{function}"
        env = msgspec.structs.replace(run.env, inputs=run.env.inputs | (code or {}))
        return cls(
            format=1, learner=name, env=env, seed=run.seed, steps=run.steps, threads=run.threads
        )


class OwnFolder(RunFolder):
    """Its curve is `partial.csv` until the run has finished."""

    @property
    def partial(self) -> Path:
        return self.path / "partial.csv"

    def is_finished(self) -> bool:
        return self.curve.is_file()

    def has_results(self) -> bool:
        return self.is_finished() or self.partial.is_file()


def load_learner(name: str) -> tuple[Callable[..., Any], Inputs]:
    """The callable that `module:function` or `file.py:function` names, and its code's digest."""
    source, _, function = name.rpartition(":")
    if not (source and function):
        raise ValueError(f"learner is {name!r}. Give a file and its function, as in mine.py:learn.")
    file = Path(f"{source.removesuffix('.py')}.py").expanduser().absolute()
    if file.is_file():
        source = file.stem
        sys.path.insert(0, str(file.parent))
    elif source.endswith(".py"):
        raise ValueError(f"The learner's file {file} does not exist. Check its name.")
    try:
        learner = getattr(pkgutil.resolve_name(f"{source}:"), function)
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        raise ValueError(f"The learner {name} cannot be loaded: {error}. Correct that.") from None
    try:
        inspect.signature(learner).bind(**dict.fromkeys(_ARGUMENTS))
    except TypeError as error:
        raise ValueError(
            f"The learner {name} cannot be called: {error}. It must take {', '.join(_ARGUMENTS)}."
        ) from None
    code = code_digest(source, file if file.is_file() else None)
    return learner, {"learner": code} if code else {}


def finish(path: Path, learner: str) -> None:
    """Call the learner. Points from an earlier call are kept if they come before its new ones."""
    run = OwnFolder(path)
    config = read_settings(run.config, OwnConfig)
    env, folder = config.env, path / "learner"
    with run.locked():
        if run.is_finished():
            return
        learn, code = load_learner(learner)
        env.refuse_edited(task_inputs(env.id) | code)
        setup = env.scored_setup()
        player = Player(setup, curve_seeds(setup), forgiving=True)
        folder.mkdir(exist_ok=True)
        curve = read_curve(run.partial) if run.partial.is_file() else []
        yielded = learn(
            env_id=env.id,
            arguments=env.all_arguments,
            seed=config.seed,
            steps=config.steps,
            folder=folder,
        )
        for steps, policy in _points(yielded):
            score, done = player.score(as_policy(policy)), min(steps / config.steps, 1.0)
            curve = [row for row in curve if row["steps"] < steps]
            curve.append({"steps": steps, "done": done, "score": score})
            write_csv(run.partial, curve)
            print(f"{steps:,} steps, score {score:.3f}", flush=True)
            if done == 1:
                break
        if not curve or curve[-1]["done"] <= LATE:
            raise ValueError(
                f"The learner ended after {curve[-1]['steps'] if curve else 0:,.0f} of "
                f"{config.steps:,} steps. Have it yield (steps so far, policy) to the end."
            )
        run.partial.replace(run.curve)


def _points(given: object) -> Iterator[tuple[int, Any]]:
    latest = -1
    for point in given if isinstance(given, Iterable) else [given]:
        if not (isinstance(point, tuple) and len(point) == 2 and isinstance(point[0], Real)):
            raise ValueError(f"The learner gave {point!r:.60}. Yield (steps so far, policy).")
        steps, policy = point
        if steps <= latest:
            raise ValueError(f"The learner's steps did not rise at {steps}. Count from its start.")
        latest = int(steps)
        yield latest, policy
