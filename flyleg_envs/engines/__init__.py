"""Step many copies of a chain of hinges with muscles, on MuJoCo or on the compiled engine."""

import os
from numbers import Integral

import mujoco

from flyleg_envs.engines.base import Engine
from flyleg_envs.engines.compiled.support import unsupported_features
from flyleg_envs.engines.mujoco_engine import BatchEngine

__all__ = ["Engine", "make_engine"]

ENGINES = ("auto", "mujoco", "compiled")


def make_engine(
    model: mujoco.MjModel, size: int, engine: str = "auto", threads: int | None = None
) -> Engine:
    """An engine for `size` members, on at most `threads` threads (default: one for each core).

    `auto` is the compiled engine, which is faster at every size, if it supports the model.
    """
    if engine not in ENGINES:
        raise ValueError(f"Unknown engine {engine!r}. Choose from {', '.join(ENGINES)}.")
    threads = cores() if threads is None else threads
    for name, count in (("The number of environments", size), ("threads", threads)):
        if not isinstance(count, Integral) or count < 1:
            raise ValueError(f"{name} is {count!r}. Give a whole number of at least 1.")
    if engine == "mujoco" or (engine == "auto" and unsupported_features(model)):
        return BatchEngine(model, size, threads)
    from flyleg_envs.engines.compiled.engine import CompiledEngine  # loads Numba

    return CompiledEngine(model, size, threads)


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
