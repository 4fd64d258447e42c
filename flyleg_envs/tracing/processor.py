"""Run programs on this machine's processor, with their members shared among threads."""

import ctypes
import math
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import llvmlite
import numpy as np
from llvmlite import binding

from flyleg_envs.tracing.cache import compiled
from flyleg_envs.tracing.device import Device, Physics, Stage, padded
from flyleg_envs.tracing.graph import Program, trace
from flyleg_envs.tracing.llvm import to_assembly

_LEAST_SHARE = 64  # members. Waking a thread costs about as much as stepping this many.
_MOST_SHARE = 1024  # members, whose arrays then stay in the cache from one stage to the next
_SIGNATURE = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)
_loading = threading.Lock()
_traced: dict[Hashable, tuple[str, np.ndarray, list[int]]] = {}  # text, constants, which arrays


class Processor(Device):
    name = "cpu"

    def __init__(self, threads: int = 1, gradients: bool = False) -> None:
        super().__init__(threads, gradients)
        # By process, since a fork leaves the threads behind.
        self._pools: dict[int, Executor] = defaultdict(lambda: ThreadPoolExecutor(threads - 1))

    def compile(
        self, function: Callable[[], object], dtype: str, physics: Physics | None = None
    ) -> Stage:
        if physics is None or physics.key is None or self.has_gradients:
            return super().compile(function, dtype, physics)
        if physics.key not in _traced:
            text, constants, arrays = to_assembly(trace(function), dtype, _lanes(dtype))
            identities = [id(array) for array in physics.arrays]
            places = [identities.index(id(array)) for array in arrays]
            _traced[physics.key] = sys.intern(text), constants, places
        text, constants, places = _traced[physics.key]
        return _bound(text, constants, [physics.arrays[place] for place in places])

    def _build(self, program: Program, dtype: str, together: bool) -> Stage:
        return _bound(*to_assembly(program, dtype, _lanes(dtype) if together else 1))

    def _run(self, stages: Sequence[Stage], size: int) -> None:
        threads = min(self.threads, size // _LEAST_SHARE)
        if threads <= 1 and size <= _MOST_SHARE:
            for stage in stages:
                stage(0, size)
            return
        share = min(padded(math.ceil(size / threads)), _MOST_SHARE)
        starts = iter(range(0, size, share))

        def work() -> None:
            for first in starts:
                for stage in stages:
                    stage(first, min(first + share, size))

        others = [self._pools[os.getpid()].submit(work) for _ in range(threads - 1)]
        try:
            work()
        finally:
            for other in others:
                other.result()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.threads, self.has_gradients)


@cache
def _host() -> tuple[str, str]:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()


def _lanes(dtype: str) -> int:
    _, features = _host()
    vector_bytes = 64 if "+avx512f" in features else 32
    return vector_bytes // np.dtype(dtype).itemsize


def _bound(text: str, constants: np.ndarray, arrays: list[np.ndarray]) -> Stage:
    addresses: Any = (ctypes.c_void_p * (1 + len(arrays)))()
    addresses[:] = [array.ctypes.data for array in (constants, *arrays)]
    with _loading:  # of two threads' copies the cache would keep one, and free the other in use
        function, _ = _load(text)
    addresses.kept_alive = [constants, *arrays]
    return partial(function, addresses)


def redirection(stages: Sequence[Any], arrays: list[np.ndarray]) -> Callable[[list[Any]], None]:
    """A function that binds the stages to other arrays, of the same layouts, in place of these.

    The caller keeps those alive while the stages run.
    """
    order = {array.ctypes.data: index for index, array in enumerate(arrays)}
    tables = [stage.args[0] for stage in stages]
    slots = [(x, slot, order[own]) for x in tables for slot, own in enumerate(x) if own in order]

    def redirect(others: list[Any]) -> None:
        addresses = [array.ctypes.data for array in others]
        for table, slot, index in slots:
            table[slot] = addresses[index]

    return redirect


def to_object(source: str, machine: binding.TargetMachine) -> bytes:
    """The machine code of a program's assembly, for any platform."""
    # LLVM's scheduler compares every pair of loads and stores in a region. Smaller regions than
    # its own halve the wait, and the code is as fast and gives the same numbers.
    binding.set_option("flyleg", "-dag-maps-huge-region=64")
    # A large frame must touch each page of the stack in turn. On Windows LLVM has the system's
    # `__chkstk` do that, and would take "inline-asm" for the name of a function to call instead.
    probe = "" if "windows" in machine.triple else '"probe-stack"="inline-asm"'
    attributes = f'attributes #0 = {{{probe} "prefer-vector-width"="512"}}'
    module = binding.parse_assembly(f"{source}\n{attributes}")
    module.triple = machine.triple
    module.data_layout = str(machine.target_data)
    module.verify()
    tuning = binding.create_pipeline_tuning_options(speed_level=1)
    tuning.loop_unrolling = False
    passes = binding.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)


@cache
def _load(source: str) -> tuple[Callable[..., None], binding.ExecutionEngine]:
    """The function, which releases the interpreter's lock, and the owner of its memory."""
    host = _host()  # which also registers its target
    target = binding.Target.from_default_triple()
    machine = target.create_target_machine(*host, opt=1, jit=True)  # 2 only compiles slower
    compiler = f"{llvmlite.__version__} {machine.triple} {host} O1"
    code = compiled(source, compiler, partial(to_object, machine=machine))
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return _SIGNATURE(engine.get_function_address("run")), engine
