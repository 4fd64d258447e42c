"""Run programs on an NVIDIA GPU, whose arrays are torch tensors. NVRTC compiles them."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from flyleg_envs.extras import require
from flyleg_envs.tracing.cache import compiled
from flyleg_envs.tracing.cuda import THREADS, to_cuda
from flyleg_envs.tracing.device import Device, Stage
from flyleg_envs.tracing.graph import Program

require("cuda")

import torch  # noqa: E402
from cuda.bindings import driver, nvrtc  # noqa: E402


class Gpu(Device):
    """Its work goes on torch's current stream, so it needs no waiting in between."""

    name = "cuda"

    def __init__(self, name: str, gradients: bool = False) -> None:
        super().__init__(gradients=gradients)
        count, number = torch.cuda.device_count(), name.partition(":")[2]
        if not count or (number and number not in map(str, range(count))):
            raise RuntimeError(
                f"There is no GPU {name!r}: torch {torch.__version__} finds {count}. Use "
                'device="cpu", or a machine with an NVIDIA GPU and a CUDA build of torch.'
            )
        self._device = torch.device("cuda", int(number or torch.cuda.current_device()))

    def _zeros(self, shape: tuple[int, ...], dtype: str) -> Any:
        # The members come last in memory, so that neighbouring threads read neighbouring numbers.
        array = torch.zeros(
            (*shape[1:], shape[0]), dtype=getattr(torch, dtype), device=self._device
        )
        return array.movedim(-1, 0)

    def empty_like(self, array: Any) -> Any:
        return torch.empty_like(array, memory_format=torch.contiguous_format)

    def copy(self, array: Any) -> Any:
        return array.clone(memory_format=torch.contiguous_format)

    def array(self, values: Any) -> Any:
        tensor = values.detach() if torch.is_tensor(values) else torch.from_numpy(np.array(values))
        return tensor.to(self._device)

    def to_numpy(self, values: Any) -> np.ndarray:
        return np.array(values.detach().cpu().numpy() if torch.is_tensor(values) else values)

    def _build(self, program: Program, dtype: str, together: bool) -> Stage:
        source, arrays = to_cuda(program, dtype)
        tensors = [self.array(x) if isinstance(x, np.ndarray) else x for x in arrays]
        words = np.array([0, 0, *(x.data_ptr() for x in tensors), 0], dtype=np.uint64)
        arguments, launch = np.array([words.ctypes.data], dtype=np.uint64), self._load(source)

        def stage(first: int, end: int, _kept_alive: object = tensors) -> None:
            words[:2] = first, end
            launch(math.ceil((end - first) / THREADS), arguments.ctypes.data)

        return stage

    def _load(self, source: str) -> Callable[[int, int], None]:
        """A function of the number of blocks, and of the address of the arguments' addresses."""
        device = self._device
        context, kernel = _kernel(source, device)

        def launch(blocks: int, arguments: int) -> None:
            with torch.cuda.device(device):
                _checked(driver.cuCtxSetCurrent(context))  # a new thread has none
                stream = torch.cuda.current_stream().cuda_stream
                shape = blocks, 1, 1, THREADS, 1, 1
                _checked(driver.cuLaunchKernel(kernel, *shape, 0, stream, arguments, 0))

        return launch

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self._device), self.has_gradients)


def to_cubin(source: str, architecture: str) -> tuple[bytes, str]:
    """The machine code, and the compiler's report of its registers. This needs no GPU."""
    program = _checked(nvrtc.nvrtcCreateProgram(source.encode(), b"run.cu", 0, [], []))
    try:
        options = [f"--gpu-architecture={architecture}".encode(), b"--ptxas-options=--verbose"]
        (failure,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
        log = b" " * _checked(nvrtc.nvrtcGetProgramLogSize(program))
        nvrtc.nvrtcGetProgramLog(program, log)
        if failure:
            raise RuntimeError(f"NVRTC cannot compile for {architecture}: {log.decode()[:500]}")
        cubin = b" " * _checked(nvrtc.nvrtcGetCUBINSize(program))
        _checked(nvrtc.nvrtcGetCUBIN(program, cubin))
        return cubin, log.decode()
    finally:
        nvrtc.nvrtcDestroyProgram(program)


@cache
def _kernel(source: str, device: torch.device) -> tuple[Any, Any]:
    architecture = "sm_{}{}".format(*torch.cuda.get_device_capability(device))
    compiler = f"NVRTC {nvrtc.nvrtcVersion()[1:]} for {architecture}"
    cubin = compiled(source, compiler, lambda text: to_cubin(text, architecture)[0])
    with torch.cuda.device(device):
        torch.cuda.synchronize()  # makes torch's context the current one
        module = _checked(driver.cuModuleLoadData(np.frombuffer(cubin, np.uint8).ctypes.data))
        kernel = _checked(driver.cuModuleGetFunction(module, b"run"))
        return _checked(driver.cuCtxGetCurrent()), kernel


def _checked(result: tuple[Any, ...]) -> Any:
    """The value that follows the status in what a CUDA function returns."""
    if result[0]:
        raise RuntimeError(f"CUDA failed with {result[0]!r}. Check its driver with nvidia-smi.")
    return result[-1]
