"""Control steps per second of each front and engine, under random actions and with resets."""

import itertools
import statistics
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec

import gymnasium
import mujoco
import numpy as np

from flyleg_envs import suite
from flyleg_envs.envs.registry import DEFAULT_ID
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import substeps
from flyleg_envs.progress import progress

ROUNDS = 5
_MOST_ON_MUJOCO = 4096  # beyond this one step takes seconds, and shows nothing new
_WARM_UP_STEPS, _WARM_UP_SECONDS = 250, 5.0  # so that the members' episodes end at their usual rate


@dataclass(frozen=True)
class Timing:
    front: str
    engine: str
    envs: int
    threads: int
    steps_per_second: float
    ratio: float | None  # to the baseline
    bytes_per_env: int | None  # at the peak of a step; MuJoCo's own memory cannot be traced


def benchmark(
    sizes: Sequence[int],
    threads: Sequence[int],
    seconds: float = 1.0,
    baseline: PathLike | None = None,
) -> list[Timing]:
    """Each figure is the median of `ROUNDS` rounds, which last `seconds` together.

    The `baseline` MJCF is stepped bare after every round, so that a ratio compares like with like
    on a machine whose speed drifts.
    """
    if not 0 < seconds < np.inf:
        raise ValueError(f"seconds is {seconds}. Give a positive time.")
    bare = None if baseline is None else _bare_loop(baseline)
    singles = ["gym.make", "dm_control"] if find_spec("dm_control") else ["gym.make"]
    cases = [(front, "mujoco", 1, 1) for front in singles]
    for engine, size, count in itertools.product(("mujoco", "compiled"), sizes, threads):
        if engine == "compiled" or size <= _MOST_ON_MUJOCO:
            cases.append(("make_vec", engine, size, count))
    timings: list[Timing] = []
    bare_rates = []
    with progress("Timing", len(cases)) as update:
        for front, engine, size, count in cases:
            update(len(timings), f"{front}, {engine}, {size} on {count}")
            step, memory = _stepper(front, engine, size, count)
            _rate(step, min(_WARM_UP_SECONDS, 5 * seconds), _WARM_UP_STEPS)
            rates, ratios = [], []
            for _ in range(ROUNDS):
                rates.append(size * _rate(step, seconds / ROUNDS))
                if bare is not None:
                    bare_rates.append(_rate(bare, seconds / ROUNDS))
                    ratios.append(rates[-1] / bare_rates[-1])
            ratio = statistics.median(ratios) if ratios else None
            timings.append(
                Timing(front, engine, size, count, statistics.median(rates), ratio, memory)
            )
    if bare_rates:
        timings.insert(
            0, Timing("baseline", "mujoco", 1, 1, statistics.median(bare_rates), 1, None)
        )
    return timings


def _rate(step: Callable[[], object], seconds: float, most: float = np.inf) -> float:
    began, count = time.perf_counter(), 0
    while True:
        step()
        count += 1
        if (elapsed := time.perf_counter() - began) >= seconds or count >= most:
            return count / elapsed


def _actions(*shape: int) -> Callable[[], np.ndarray]:
    generator = np.random.default_rng(0)
    return lambda: generator.random(shape, dtype=np.float32)


def _bare_loop(path: PathLike) -> Callable[[], None]:
    model = mujoco.MjModel.from_xml_path(str(path))
    data, count, action = mujoco.MjData(model), substeps(model), _actions(model.nu)
    mujoco.mj_resetDataKeyframe(model, data, 0 if model.nkey else -1)

    def step() -> None:
        data.ctrl[:] = action()
        mujoco.mj_step(model, data, count)

    return step


def _stepper(
    front: str, engine: str, size: int, threads: int
) -> tuple[Callable[[], object], int | None]:
    if front == "dm_control":
        dm = suite.load("flyleg", "walk", {"random": 0})
        action = _actions(*dm.action_spec().shape)
        return lambda: dm.step(action()), None
    if front == "gym.make":
        env = gymnasium.make(DEFAULT_ID)
        env.reset(seed=0)
        action = _actions(*env.action_space.shape or ())
        return lambda: any(env.step(action())[2:4]) and env.reset(), None
    gymnasium.make_vec(DEFAULT_ID, 1, engine=engine).close()  # loads the code, which is not counted
    tracemalloc.start()
    try:
        envs = gymnasium.make_vec(DEFAULT_ID, size, engine=engine, threads=threads)
        envs.reset(seed=0)
        action = _actions(*envs.action_space.shape or ())
        envs.step(action())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    return lambda: envs.step(action()), peak // size if engine == "compiled" else None
