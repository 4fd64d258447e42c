"""Step many copies of a chain of hinges with muscles, on MuJoCo or on the compiled engine."""

import os

import mujoco

from flyleg_envs.engines.base import Engine
from flyleg_envs.engines.compiled.support import unsupported_features
from flyleg_envs.engines.mujoco_engine import BatchEngine
from flyleg_envs.values import whole_number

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
    size = whole_number("The number of environments", size)
    threads = cores() if threads is None else whole_number("threads", threads)
    if engine == "mujoco" or (engine == "auto" and unsupported_features(model)):
        return BatchEngine(model, size, threads)
    from flyleg_envs.engines.compiled.engine import CompiledEngine  # loads Numba

    return CompiledEngine(model, size, threads)


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
