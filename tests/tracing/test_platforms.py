"""The machine code for each platform that the README claims calls only what that system has."""

import struct

import numpy as np
import pytest
from llvmlite import binding

from flyleg_envs.tracing.graph import trace
from flyleg_envs.tracing.llvm import to_assembly
from flyleg_envs.tracing.memory import Scratch, read, repeat, write
from flyleg_envs.tracing.processor import to_object

MATH = {"exp", "log", "sin", "cos", "tanh", "pow", "atan2", "floor", "rint"}
C_LIBRARY = MATH | {f"{x}f" for x in MATH} | {"memset", "memcpy", "memmove"}
# llvmlite's triple and a processor, and what else the system's own libraries export.
PLATFORMS = {
    ("x86_64-unknown-linux-gnu", "x86-64"): {"sincos", "sincosf", "_GLOBAL_OFFSET_TABLE_"},
    ("aarch64-unknown-linux-gnu", "generic"): {"sincos", "sincosf"},
    ("arm64-apple-darwin23.0.0", "apple-m1"): {"__sincos_stret", "__sincosf_stret", "bzero"},
    ("x86_64-pc-windows-msvc-elf", "x86-64"): {"__chkstk", "_GLOBAL_OFFSET_TABLE_"},
    ("x86_64-pc-windows-msvc-elf", "znver4"): {"__chkstk", "_GLOBAL_OFFSET_TABLE_"},
}


def every_operation(dtype):
    """With a frame of many pages, which needs a probe of the stack."""
    x, out = np.zeros((16, 2), dtype), np.zeros((16, 1), dtype)

    def function():
        a, b = read(x)
        pages = Scratch(np.zeros(1100))
        with repeat(1100) as row:
            functions = np.exp, np.log, np.sin, np.cos, np.tanh, np.sqrt, np.floor, np.rint, abs
            pages.set(sum(f(a) for f in functions) + a**b + np.arctan2(a, b) + pages.get()[7], row)
        write(out, pages.get()[::500].sum())

    return trace(function)


def undefined_symbols(code):
    def text(start):
        return code[start : code.index(0, start)].decode()

    if code.startswith(b"\x7fELF"):
        (start,), (count,) = struct.unpack_from("<Q", code, 40), struct.unpack_from("<H", code, 60)
        sections = list(struct.iter_unpack("<IIQQQQIIQQ", code[start : start + 64 * count]))
        _, _, _, _, first, size, names, *_ = next(x for x in sections if x[1] == 2)
        symbols = struct.iter_unpack("<IBBHQQ", code[first : first + size])
        return {text(sections[names][4] + x[0]) for x in symbols if x[0] and not x[3]}
    at = 32  # Mach-O: the commands that follow the header, up to LC_SYMTAB
    while struct.unpack_from("<I", code, at) != (2,):
        at += struct.unpack_from("<I", code, at + 4)[0]
    first, count, names = struct.unpack_from("<III", code, at + 8)
    symbols = struct.iter_unpack("<IBBHQ", code[first : first + 16 * count])
    return {text(names + x[0]).removeprefix("_") for x in symbols if not x[1] & 0x0E}


@pytest.mark.parametrize(("dtype", "lanes"), [("float64", 1), ("float32", 8)])
@pytest.mark.parametrize(("triple", "processor"), PLATFORMS)
def test_no_symbol_is_left_for_the_system_that_it_lacks(triple, processor, dtype, lanes):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    machine = binding.Target.from_triple(triple).create_target_machine(processor, jit=True)
    text, *_ = to_assembly(every_operation(dtype), dtype, lanes)
    found = undefined_symbols(to_object(text, machine))
    assert {"exp", "expf"} & found
    assert found - C_LIBRARY <= PLATFORMS[triple, processor]
    assert ("__chkstk" in found) == ("windows" in triple)
