"""The physics alone, with no task: step many copies of a tree of hinges with muscles.

`make_engine` gives an `Engine`, with MuJoCo or the compiled engine behind it. MuJoCo is the
reference. The compiled engine solves the same equations faster, and also runs on a GPU.
"""

import mujoco
import psutil

from flyleg_envs.engines.base import Engine
from flyleg_envs.engines.compiled.engine import CompiledEngine
from flyleg_envs.engines.compiled.support import unsupported_features
from flyleg_envs.engines.mujoco_engine import BatchEngine
from flyleg_envs.tracing.processor import Processor
from flyleg_envs.values import Count, as_declared, declared, one_of

__all__ = ["Engine", "make_engine"]

ENGINES = ("auto", "mujoco", "compiled")
PRECISIONS = {"double": "float64", "single": "float32"}
_BYTES_PER_PART = 115  # the least that an environment takes for each joint and muscle


@declared
def make_engine(
    model: mujoco.MjModel,
    size: int,
    engine: str = "auto",
    threads: Count | None = None,
    *,
    precision: str = "double",
    device: str = "cpu",
    gradients: bool = False,
) -> Engine:
    """Make an `Engine` that steps `size` copies of a MuJoCo model at once.

    `model` is such as `flyleg_envs.model.limb.load_limb("published").model`. `engine` is
    `"mujoco"`, `"compiled"`, or `"auto"`, which takes the compiled engine if that supports the
    model. `threads` is the most to use, by default one for each core.

    The rest need the compiled engine:

    - `precision="single"` is nearly twice as fast as `"double"`.
    - `device="cuda"` or `"cuda:N"` runs on a GPU, where the engine's arrays are torch tensors.
    - `gradients=True` lets steps be run backwards, as `make_differentiable` needs.
    """
    one_of("engine", engine, ENGINES)
    dtype = PRECISIONS[one_of("precision", precision, PRECISIONS)]
    size = as_declared("The number of environments", size, Count)
    on_cpu = one_of("device", str(device).partition(":")[0], ("cpu", "cuda")) == "cpu"
    suits_mujoco = on_cpu and precision == "double" and not gradients
    if engine == "mujoco" and not suits_mujoco:
        raise ValueError(
            'MuJoCo runs in double precision on the CPU, with no gradients. Use engine="auto".'
        )
    if not on_cpu:  # a GPU refuses at once what it cannot hold
        from flyleg_envs.tracing.gpu import Gpu  # loads torch

        return CompiledEngine(model, size, Gpu(str(device), gradients), dtype)
    each, memory = _BYTES_PER_PART * (model.nv + model.nu), psutil.virtual_memory().total
    if size * each > memory:
        raise ValueError(
            f"{size:,} environments need over {size * each / 1e9:,.0f} GB of memory, and this "
            f"machine has {memory / 1e9:.0f} GB. Ask for fewer than {memory // each:,}."
        )
    if engine == "mujoco" or (engine == "auto" and suits_mujoco and unsupported_features(model)):
        return BatchEngine(model, size, Processor(threads or cores()), dtype)
    return CompiledEngine(model, size, Processor(threads or cores(), gradients), dtype)


def cores() -> int:
    """The number of cores that this process may use."""
    from joblib import cpu_count  # here, since it is slow to import

    return cpu_count()
