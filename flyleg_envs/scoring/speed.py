"""Control steps per second of each front and engine, under random actions and with resets."""

import itertools
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from statistics import fmean, median
from typing import Any

import gymnasium
import mujoco
import numpy as np

from flyleg_envs import suite
from flyleg_envs.engines import ENGINES, PRECISIONS, Engine, cores, make_engine
from flyleg_envs.envs.registry import DEFAULT_ID, NEURAL, make_jax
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
# Further arguments, by front. Both have the same leg, so their ratio is the cost of the neurons.
_VARIANTS: dict[str, dict[str, Any]] = {
    "make_vec, physiological": {"model": "physiological"},
    "make_vec, neural": {"model": "physiological", **NEURAL},
}
_WALK, _STANDING = "FlyWalk-v0", (0.1, 0.2)  # and the range of its excitations
_Step = Callable[[], Any]
_Loop = np.ndarray | None  # excitations (steps, muscles) that repeat, in place of random ones


@dataclass
class Timing:
    """A case to time, and what was then measured."""

    front: str
    engine: str  # or the GPU that the compiled engine is on
    envs: int = 1
    threads: int = 1
    precision: str = "double"
    perturbed: bool = False  # by a push and randomised parameters
    steps_per_second: float = 0.0
    ratio: float | None = None  # to the baseline
    bytes_per_env: int | None = None  # at the peak of a step; MuJoCo's and a GPU's are not traced
    serial_share: float | None = None  # of a step's time, in which the other threads have no work

    @property
    def choice(self) -> dict[str, Any]:
        """The arguments that choose its engine."""
        choice = {"engine": self.engine, "threads": self.threads, "precision": self.precision}
        on_gpu = {"engine": "compiled", "device": self.engine}
        return choice if self.engine in ENGINES else choice | on_gpu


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
    threads = threads or sorted({1, cores()})
    if drive is not None and model is None:
        raise ValueError("A drive is for one model. Give that model too.")
    if jax is not None:
        if baseline or device or model:
            raise ValueError("JAX is timed against make_vec. Give no baseline, device or model.")
        return [_jax_timing(jax, *own, seconds) for own in itertools.product(sizes, threads)]
    if model is None:
        physics = loop = bare = None
        cases = list(_front_cases(sizes, threads, device))
    else:
        limb, fronts = load_limb(model), ["engine"]
        loop = None if drive is None else _drive(drive, limb.muscles)
        if model == "fly" and not (drive or device):
            fronts.append(_WALK)
            loop = np.random.default_rng(0).uniform(*_STANDING, (31, len(limb.muscles)))
        physics, bare = limb.model, _bare_step(limb.model, loop)
        each = itertools.product(sizes, threads, PRECISIONS)
        cases = [Timing(front, device or "compiled", *own) for own in each for front in fronts]
    if baseline is not None:
        bare = _bare_step(mujoco.MjModel.from_xml_path(str(baseline)))
    bare_rates = []
    with progress("Timing", len(cases)) as update:
        for done, case in enumerate(cases):
            update(done, f"{case.front}, {case.engine}, {case.envs} on {case.threads}")
            step, engine = _stepper(case, physics, loop)
            _rate(step, min(_WARM_UP_SECONDS, 5 * seconds), _WARM_UP_STEPS)
            rates = _rounds([step, bare] if bare else [step], seconds)
            case.steps_per_second = case.envs * median(rates[0])
            if bare:
                case.ratio = case.envs * median(rates[0] / rates[1])
                bare_rates.extend(rates[1])
            if case.engine == "compiled" and case.threads > 1:
                case.serial_share = _serial_share(step, engine, seconds / ROUNDS)
    if bare:
        cases.insert(0, Timing("baseline", "mujoco", steps_per_second=median(bare_rates), ratio=1))
    return cases


def _front_cases(sizes: Sequence[int], threads: Sequence[int], gpu: str | None) -> Iterator[Timing]:
    if gpu is None:
        yield from (Timing("gym.make", "mujoco"), Timing("gym.make", "compiled"))
        if find_spec("dm_control"):
            yield Timing("dm_control", "mujoco")
        for size, count in itertools.product(sizes, threads):
            if size <= _MOST_ON_MUJOCO:
                yield Timing("make_vec", "mujoco", size, count)
    engine, threads = (gpu, [1]) if gpu else ("compiled", threads)
    for precision in PRECISIONS:
        for size, count in itertools.product(sizes, threads):
            yield Timing("make_vec", engine, size, count, precision)
        for count in threads:
            yield Timing("make_vec", engine, max(sizes), count, precision, perturbed=True)
        for front in _VARIANTS:
            yield Timing(front, engine, max(sizes), threads[0], precision)


def _jax_timing(env_id: str, size: int, threads: int, seconds: float) -> Timing:
    case = Timing("make_jax", "compiled", size, threads, "single")
    env = make_jax(env_id, size, **case.choice)
    envs = gymnasium.make_vec(env_id, size, **case.choice)
    import jax  # which `make_jax` has found

    envs.reset(seed=0)
    actions = np.stack([envs.action_space.sample() for _ in range(_SCANNED)])
    scan = jax.jit(partial(jax.lax.scan, lambda state, action: (env.step(state, action), None)))
    states = itertools.accumulate(
        itertools.repeat(jax.device_put(actions)),
        lambda state, actions: jax.block_until_ready(scan(state, actions)[0]),
        initial=env.reset(0),
    )
    both = states.__next__, lambda: [envs.step(action)[1] for action in actions]
    _rounds(both, seconds=0)  # in which they compile
    ours, theirs = size * _SCANNED * _rounds(both, seconds)
    return replace(case, steps_per_second=median(ours), ratio=median(ours / theirs))


def _serial_share(step: _Step, engine: Any, seconds: float) -> float:
    """All but the engine's `run`, which is where the threads share the members."""
    run, shared = engine.run, []

    def timed(stages: Any) -> None:
        began = time.perf_counter()
        run(stages)
        shared.append(time.perf_counter() - began)

    engine.run = timed
    return 1 - _rate(step, seconds) * fmean(shared)


def _rounds(steps: Sequence[_Step], seconds: float) -> np.ndarray:
    """The calls a second (steps, rounds) of steps that take turns."""
    return np.transpose([[_rate(x, seconds / ROUNDS) for x in steps] for _ in range(ROUNDS)])


def _rate(step: _Step, seconds: float, most: float = np.inf) -> float:
    began, count = time.perf_counter(), 0
    while True:
        step()
        count += 1
        if (elapsed := time.perf_counter() - began) >= seconds or count >= most:
            return count / elapsed


def _actions(shape: Any, loop: _Loop = None, convert: Callable[..., Any] = np.asarray) -> _Step:
    """Gives the next action. They are drawn beforehand, since that is the agent's work."""
    generator = np.random.default_rng(0)
    if loop is None:
        count = int(np.clip(2**22 // np.prod(shape), 7, 1000))
        return itertools.cycle(convert(generator.random((count, *shape), np.float32))).__next__
    first = convert(generator.integers(len(loop), size=shape[:-1]))
    table = convert(loop)
    return (table[(first + row) % len(loop)] for row in itertools.count()).__next__


def _drive(table: PathLike, muscles: tuple[str, ...]) -> np.ndarray:
    series = read_series(table).of(muscles, "muscle", table, *EXCITATION)
    series.check_excitations(margin=0.01)
    time = np.arange(series.time[0], series.time[-1] + CONTROL_DT / 2, CONTROL_DT)
    whole = replace(series, columns=muscles, values=series.spread(muscles, 0.0))
    return whole.per_step(time, CONTROL_DT)


def _bare_step(model: mujoco.MjModel, loop: _Loop = None) -> _Step:
    data, count, action = mujoco.MjData(model), substeps(model), _actions([model.nu], loop)
    mujoco.mj_resetDataKeyframe(model, data, 0 if model.nkey else -1)

    def step() -> None:
        data.ctrl[:] = action()
        mujoco.mj_step(model, data, count)

    return step


def _stepper(case: Timing, model: Any, loop: _Loop) -> tuple[_Step, Engine | None]:
    """A step, and the engine whose threads share it. Reading a result waits for a GPU."""
    if case.front == "dm_control":
        dm = suite.load("flyleg", "walk", {"random": 0})
        action = _actions(dm.action_spec().shape)
        return lambda: dm.step(action()), None
    if case.front == "gym.make":
        env = gymnasium.make(DEFAULT_ID, engine=case.engine)
        env.reset(seed=0)
        action = _actions(env.action_space.shape)

        def step() -> None:
            _, _, terminated, truncated, _ = env.step(action())
            if terminated or truncated:
                env.reset()

        return step, None
    if case.front == "engine":
        engine = _with_memory(partial(_engine, case, model), case)
        loop = None if loop is None else loop.astype(engine.dtype)
        action = _actions([case.envs, model.nu], loop, engine.device.array)
        return lambda: bool(engine.step(action())[0]), engine
    envs = _with_memory(partial(_vector, case), case)
    engine = envs._episodes.engine
    loop = None if loop is None else envs.curve.actions(loop).astype(np.float32)
    action = _actions(envs.action_space.shape, loop, engine.device.array)
    return lambda: float(envs.step(action())[1][0]), engine


def _engine(case: Timing, model: mujoco.MjModel, size: int) -> Engine:
    engine = make_engine(model, size, **case.choice)
    engine.qpos[:] = engine.device.array(model.key_qpos[0] if model.nkey else model.qpos0)
    engine.step(0.0)
    return engine


def _vector(case: Timing, size: int) -> Any:
    arguments = case.choice | _VARIANTS.get(case.front, {})
    arguments["perturbations"] = _PERTURBATIONS if case.perturbed else ()
    envs: Any = gymnasium.make_vec(_WALK if case.front == _WALK else DEFAULT_ID, size, **arguments)
    envs.reset(seed=0)
    tracemalloc.reset_peak()
    envs.step(envs.action_space.low)
    return envs


def _with_memory(make: Callable[[int], Any], case: Timing) -> Any:
    """What `make` gives for the case's size. A compiled case gets its `bytes_per_env`."""
    if case.engine != "compiled":
        return make(case.envs)
    make(1)  # loads the code, which is not counted
    tracemalloc.start()
    try:
        made = make(case.envs)
        case.bytes_per_env = tracemalloc.get_traced_memory()[1] // case.envs
    finally:
        tracemalloc.stop()
    return made
