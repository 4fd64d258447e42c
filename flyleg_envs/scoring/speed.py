"""Control steps per second of each front and engine, under random actions and with resets."""

import itertools
import statistics
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, NamedTuple

import gymnasium
import mujoco
import numpy as np

from flyleg_envs import suite
from flyleg_envs.engines import ENGINES, cores
from flyleg_envs.envs.registry import DEFAULT_ID
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import substeps
from flyleg_envs.perturbations import Push, Randomize
from flyleg_envs.progress import progress
from flyleg_envs.values import Positive, declared

ROUNDS = 5
_MOST_ON_MUJOCO = 4096  # beyond this one step takes seconds, and shows nothing new
_WARM_UP_STEPS, _WARM_UP_SECONDS = 250, 5.0  # so that the members' episodes end at their usual rate
_PERTURBATIONS = (Push(1.0), Randomize(0.3))
_NEURAL = {"actions": "motor_neurons", "senses": "proprioceptors"}
# Further arguments, by front. Both have the same leg, so their ratio is the cost of the neurons.
_VARIANTS: dict[str, dict[str, Any]] = {
    "make_vec, physiological": {"model": "physiological"},
    "make_vec, neural": {"model": "physiological", **_NEURAL},
}


class Case(NamedTuple):
    front: str
    engine: str  # or the GPU that the compiled engine is on
    envs: int = 1
    threads: int = 1
    precision: str = "double"
    perturbed: bool = False  # by a push and randomised parameters


@dataclass(frozen=True)
class Timing:
    front: str
    engine: str
    envs: int
    threads: int
    precision: str
    perturbed: bool
    steps_per_second: float
    ratio: float | None  # to the baseline
    bytes_per_env: int | None = None  # at the peak of a step; MuJoCo's and a GPU's are not traced
    serial_share: float | None = None  # of a step's time, in which the other threads have no work


@declared
def benchmark(
    sizes: Sequence[int] = (1, 16, 256, 4096),
    threads: Sequence[int] | None = None,
    seconds: Positive = 1.0,
    baseline: PathLike | None = None,
    device: str | None = None,
) -> list[Timing]:
    """Each figure is the median of `ROUNDS` rounds, which last `seconds` together.

    The `baseline` MJCF is stepped bare after every round, so that a ratio compares like with like
    on a machine whose speed drifts. With a `device`, only that GPU is timed.
    """
    bare = None if baseline is None else _bare_loop(baseline)
    cases = _cases(sizes, threads or sorted({1, cores()}), device)
    timings: list[Timing] = []
    bare_rates = []
    with progress("Timing", len(cases)) as update:
        for case in cases:
            update(len(timings), f"{case.front}, {case.engine}, {case.envs} on {case.threads}")
            step, envs, memory = _stepper(case)
            _rate(step, min(_WARM_UP_SECONDS, 5 * seconds), _WARM_UP_STEPS)
            rates, ratios = [], []
            for _ in range(ROUNDS):
                rates.append(case.envs * _rate(step, seconds / ROUNDS))
                if bare is not None:
                    bare_rates.append(_rate(bare, seconds / ROUNDS))
                    ratios.append(rates[-1] / bare_rates[-1])
            ratio = statistics.median(ratios) if ratios else None
            shared = case.engine == "compiled" and case.threads > 1
            serial = _serial_share(step, envs, seconds / ROUNDS) if shared else None
            timings.append(
                Timing(
                    **case._asdict(),
                    steps_per_second=statistics.median(rates),
                    ratio=ratio,
                    bytes_per_env=memory,
                    serial_share=serial,
                )
            )
    if bare_rates:
        case, rate = Case("baseline", "mujoco"), statistics.median(bare_rates)
        timings.insert(0, Timing(**case._asdict(), steps_per_second=rate, ratio=1))
    return timings


def _cases(sizes: Sequence[int], threads: Sequence[int], device: str | None) -> list[Case]:
    cases = []
    if device is None:
        cases += [Case("gym.make", "mujoco"), Case("gym.make", "compiled")]
        if find_spec("dm_control"):
            cases.append(Case("dm_control", "mujoco"))
        for size, count in itertools.product(sizes, threads):
            if size <= _MOST_ON_MUJOCO:
                cases.append(Case("make_vec", "mujoco", size, count))
    engine, threads = (device, [1]) if device else ("compiled", threads)
    largest = max(sizes)
    for precision in "double", "single":
        for size, count in itertools.product(sizes, threads):
            cases.append(Case("make_vec", engine, size, count, precision))
        for count in threads:
            cases.append(Case("make_vec", engine, largest, count, precision, perturbed=True))
        for front in _VARIANTS:
            cases.append(Case(front, engine, largest, threads[0], precision))
    return cases


def _serial_share(step: Callable[[], object], envs: Any, seconds: float) -> float:
    """All but the engine's `run`, which is where the threads share the members."""
    engine, shared = envs._episodes.engine, []
    run = engine.run

    def timed(stages: Any) -> None:
        began = time.perf_counter()
        run(stages)
        shared.append(time.perf_counter() - began)

    engine.run = timed
    return 1 - _rate(step, seconds) * statistics.fmean(shared)


def _rate(step: Callable[[], object], seconds: float, most: float = np.inf) -> float:
    began, count = time.perf_counter(), 0
    while True:
        step()
        count += 1
        if (elapsed := time.perf_counter() - began) >= seconds or count >= most:
            return count / elapsed


def _actions(*shape: int, convert: Callable[[np.ndarray], Any] = np.asarray) -> Callable[[], Any]:
    """Drawn beforehand, since drawing them is the agent's work."""
    count = int(np.clip(2**22 // np.prod(shape), 7, 1000))
    drawn = np.random.default_rng(0).random((count, *shape), dtype=np.float32)
    return itertools.cycle(list(convert(drawn))).__next__


def _bare_loop(path: PathLike) -> Callable[[], None]:
    model = mujoco.MjModel.from_xml_path(str(path))
    data, count, action = mujoco.MjData(model), substeps(model), _actions(model.nu)
    mujoco.mj_resetDataKeyframe(model, data, 0 if model.nkey else -1)

    def step() -> None:
        data.ctrl[:] = action()
        mujoco.mj_step(model, data, count)

    return step


def _stepper(case: Case) -> tuple[Callable[[], object], Any, int | None]:
    """A step, its environment, and the bytes that each member takes."""
    if case.front == "dm_control":
        dm = suite.load("flyleg", "walk", {"random": 0})
        action = _actions(*dm.action_spec().shape)
        return lambda: dm.step(action()), dm, None
    if case.front == "gym.make":
        env = gymnasium.make(DEFAULT_ID, engine=case.engine)
        env.reset(seed=0)
        action = _actions(*env.action_space.shape or ())

        def step() -> None:
            _, _, terminated, truncated, _ = env.step(action())
            if terminated or truncated:
                env.reset()

        return step, env, None
    return _vector_stepper(case)


def _vector_stepper(case: Case) -> tuple[Callable[[], object], Any, int | None]:
    on_gpu = case.engine not in ENGINES
    arguments: dict[str, Any] = {
        "device" if on_gpu else "engine": case.engine,
        "precision": case.precision,
        "perturbations": _PERTURBATIONS if case.perturbed else (),
        **_VARIANTS.get(case.front, {}),
    }
    if not on_gpu:
        gymnasium.make_vec(DEFAULT_ID, 1, **arguments)  # loads the code, which is not counted
    tracemalloc.start()
    try:
        envs: Any = gymnasium.make_vec(DEFAULT_ID, case.envs, threads=case.threads, **arguments)
        envs.reset(seed=0)
        tracemalloc.reset_peak()
        envs.step(envs.action_space.low)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    action = _actions(*envs.action_space.shape, convert=envs._episodes.device.array)

    def step_and_wait() -> float:
        _, reward, *_ = envs.step(action())
        return float(reward[0])  # reading it waits for the GPU

    if on_gpu:
        return step_and_wait, envs, None
    memory = peak // case.envs if case.engine == "compiled" else None
    return lambda: envs.step(action()), envs, memory
