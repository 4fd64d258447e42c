"""Control steps per second of each front and engine, under random actions and with resets."""

import itertools
import statistics
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import gymnasium
import mujoco
import numpy as np

from flyleg_envs import suite
from flyleg_envs.engines import ENGINES, PRECISIONS, Engine, cores, make_engine
from flyleg_envs.envs.registry import DEFAULT_ID, make_jax
from flyleg_envs.files import PathLike
from flyleg_envs.model.limb import CONTROL_DT, load_limb, substeps
from flyleg_envs.perturbations import Push, Randomize
from flyleg_envs.progress import progress
from flyleg_envs.tables.series import EXCITATION, read_series
from flyleg_envs.values import Positive, declared

ROUNDS = 5
_SCANNED = 100  # steps
_MOST_ON_MUJOCO = 4096  # beyond this one step takes seconds, and shows nothing new
_WARM_UP_STEPS, _WARM_UP_SECONDS = 250, 5.0  # so that the members' episodes end at their usual rate
_PERTURBATIONS = (Push(1.0), Randomize(0.3))
_NEURAL = {"actions": "motor_neurons", "senses": "proprioceptors"}
# Further arguments, by front. Both have the same leg, so their ratio is the cost of the neurons.
_VARIANTS: dict[str, dict[str, Any]] = {
    "make_vec, physiological": {"model": "physiological"},
    "make_vec, neural": {"model": "physiological", **_NEURAL},
}
_WALK, _STANDING = "FlyWalk-v0", (0.1, 0.2)  # and the range of its excitations
# A step, the engine whose threads share it, and the bytes that each member takes.
_Stepper = tuple[Callable[[], object], Any, int | None]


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
    model: PathLike | None = None,
    drive: PathLike | None = None,
    jax: str | None = None,
) -> list[Timing]:
    """Each figure is the median of `ROUNDS` rounds, which last `seconds` together.

    The `baseline` MJCF is stepped bare after every round, so that a ratio compares like with like
    on a machine whose speed drifts. With a `device`, only that GPU is timed.

    With a `model`, the engine alone is timed on it, and the baseline is that model by default.
    `drive` is a table of its excitations, which every member repeats from a row of its own.
    Without one, `fly` stands under a noisy tone, and is also timed as a whole `FlyWalk-v0`.

    `jax` is an id, whose `make_jax` alone is timed in a scan. The ratio is then to its `make_vec`.
    """
    threads, loop = threads or sorted({1, cores()}), _drive(drive, model)
    if jax is not None:
        if baseline or device or model:
            raise ValueError("JAX is timed against make_vec. Give no baseline, device or model.")
        return [_jax_timing(jax, *own, seconds) for own in itertools.product(sizes, threads)]
    if model is None:
        cases, stepper = _cases(sizes, threads, device), _stepper
    else:
        fronts = ("engine", _WALK) if model == "fly" and not (drive or device) else ("engine",)
        each = itertools.product(sizes, threads, PRECISIONS)
        cases = [Case(front, device or "compiled", *own) for own in each for front in fronts]
        if _WALK in fronts:
            loop = np.random.default_rng(0).uniform(*_STANDING, (31, len(load_limb(model).muscles)))
        stepper = partial(_engine_stepper, load_limb(model).model, loop)
    bare = None
    if baseline is not None:
        bare = _bare_loop(mujoco.MjModel.from_xml_path(str(baseline)))
    elif model is not None:
        bare = _bare_loop(load_limb(model).model, loop)
    timings: list[Timing] = []
    bare_rates = []
    with progress("Timing", len(cases)) as update:
        for case in cases:
            update(len(timings), f"{case.front}, {case.engine}, {case.envs} on {case.threads}")
            step, engine, memory = stepper(case)
            _rate(step, min(_WARM_UP_SECONDS, 5 * seconds), _WARM_UP_STEPS)
            rates, ratios = [], []
            for _ in range(ROUNDS):
                rates.append(case.envs * _rate(step, seconds / ROUNDS))
                if bare is not None:
                    bare_rates.append(_rate(bare, seconds / ROUNDS))
                    ratios.append(rates[-1] / bare_rates[-1])
            ratio = statistics.median(ratios) if ratios else None
            shared = case.engine == "compiled" and case.threads > 1
            serial = _serial_share(step, engine, seconds / ROUNDS) if shared else None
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


def _jax_timing(env_id: str, size: int, threads: int, seconds: float) -> Timing:
    choice: dict[str, Any] = {"threads": threads, "precision": "single"}
    env, envs = make_jax(env_id, size, **choice), gymnasium.make_vec(env_id, size, **choice)
    import jax  # which `make_jax` has found

    envs.reset(seed=0)
    actions = np.stack([envs.action_space.sample() for _ in range(_SCANNED)])
    scan = jax.jit(partial(jax.lax.scan, lambda state, action: (env.step(state, action), None)))
    states = itertools.accumulate(
        itertools.repeat(jax.device_put(actions)),
        lambda state, actions: jax.block_until_ready(scan(state, actions)[0]),
        initial=env.reset(0),
    )
    each = states.__next__, lambda: [envs.step(action)[1] for action in actions]
    rounds = [[_rate(steps, seconds / ROUNDS) for steps in each] for _ in range(2 + ROUNDS)]
    ours, theirs = size * _SCANNED * np.array(rounds[2:]).T  # after compiling
    case = Case("make_jax", "compiled", size, threads, "single")
    return Timing(*case, statistics.median(ours), statistics.median(ours / theirs))


def _serial_share(step: Callable[[], object], engine: Any, seconds: float) -> float:
    """All but the engine's `run`, which is where the threads share the members."""
    run, shared = engine.run, []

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


def _drive(table: PathLike | None, model: PathLike | None) -> np.ndarray | None:
    """A table's excitations, as (steps, muscles)."""
    if table is None:
        return None
    if model is None:
        raise ValueError("A drive is for one model. Give that model too.")
    muscles = load_limb(model).muscles
    series = read_series(table).of(muscles, "muscle", table, *EXCITATION)
    series.check_excitations(margin=0.01)
    time = np.arange(series.time[0], series.time[-1] + CONTROL_DT / 2, CONTROL_DT)
    whole = replace(series, columns=muscles, values=series.spread(muscles, 0.0))
    return whole.per_step(time, CONTROL_DT)


def _bare_loop(model: mujoco.MjModel, loop: np.ndarray | None = None) -> Callable[[], None]:
    data, count = mujoco.MjData(model), substeps(model)
    action = _actions(model.nu) if loop is None else itertools.cycle(loop).__next__
    mujoco.mj_resetDataKeyframe(model, data, 0 if model.nkey else -1)

    def step() -> None:
        data.ctrl[:] = action()
        mujoco.mj_step(model, data, count)

    return step


def _engine_stepper(model: mujoco.MjModel, loop: np.ndarray | None, case: Case) -> _Stepper:
    device = "cpu" if case.engine in ENGINES else case.engine
    choice: dict[str, Any] = {"precision": case.precision, "device": device}

    def made(size: int) -> Engine:
        engine = make_engine(model, size, "compiled", case.threads, **choice)
        engine.qpos[:] = engine.device.array(model.key_qpos[0] if model.nkey else model.qpos0)
        engine.step(0.0)
        return engine

    if case.front == _WALK and loop is not None:
        envs: Any = gymnasium.make_vec(_WALK, case.envs, threads=case.threads, **choice)
        envs.reset(seed=0)
        turns = np.add.outer(np.arange(len(loop)), np.arange(case.envs)) % len(loop)
        actions = itertools.cycle(list(envs.curve.actions(loop).astype(np.float32)[turns]))
        return lambda: envs.step(next(actions)), envs._episodes.engine, None
    engine, memory = _with_memory(made, case)
    action = _actions(case.envs, model.nu, convert=engine.device.array)
    if loop is not None:
        rows, table = itertools.count(), engine.device.array(loop.astype(engine.dtype))
        first = engine.device.array(np.random.default_rng(0).integers(len(loop), size=case.envs))
        action = lambda: table[(first + next(rows)) % len(loop)]  # noqa: E731
    # Reading a result waits for a GPU.
    return lambda: bool(engine.step(action())[0]), engine, memory


def _with_memory(make: Callable[[int], Any], case: Case) -> tuple[Any, int | None]:
    """What `make` gives for the case's size, and its peak of bytes for each compiled member."""
    if case.engine != "compiled":
        return make(case.envs), None
    make(1)  # loads the code, which is not counted
    tracemalloc.start()
    try:
        return make(case.envs), tracemalloc.get_traced_memory()[1] // case.envs
    finally:
        tracemalloc.stop()


def _stepper(case: Case) -> _Stepper:
    if case.front == "dm_control":
        dm = suite.load("flyleg", "walk", {"random": 0})
        action = _actions(*dm.action_spec().shape)
        return lambda: dm.step(action()), None, None
    if case.front == "gym.make":
        env = gymnasium.make(DEFAULT_ID, engine=case.engine)
        env.reset(seed=0)
        action = _actions(*env.action_space.shape or ())

        def step() -> None:
            _, _, terminated, truncated, _ = env.step(action())
            if terminated or truncated:
                env.reset()

        return step, None, None
    return _vector_stepper(case)


def _vector_stepper(case: Case) -> _Stepper:
    on_gpu = case.engine not in ENGINES
    arguments: dict[str, Any] = {
        "device" if on_gpu else "engine": case.engine,
        "precision": case.precision,
        "perturbations": _PERTURBATIONS if case.perturbed else (),
        **_VARIANTS.get(case.front, {}),
    }

    def made(size: int) -> Any:
        envs = gymnasium.make_vec(DEFAULT_ID, size, threads=case.threads, **arguments)
        envs.reset(seed=0)
        tracemalloc.reset_peak()
        envs.step(envs.action_space.low)  # type: ignore[attr-defined]
        return envs

    envs, memory = _with_memory(made, case)
    engine = envs._episodes.engine
    action = _actions(*envs.action_space.shape, convert=engine.device.array)
    return lambda: float(envs.step(action())[1][0]), engine, memory  # which waits for a GPU
