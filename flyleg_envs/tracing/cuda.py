"""A program as a CUDA kernel, with a thread for each member.

The kernel is `run(arguments)`, whose 64-bit words are the first member, the end, and addresses.
"""

import math
from typing import Any

from flyleg_envs.tracing.graph import Buffer, Node, Program, Scalar, kind_of

THREADS = 64  # in a block. The physics takes so many registers that few blocks fit at once.

_TYPES = {"float64": "double", "float32": "float", "int64": "whole", "bool": "bool"}
_KINDS = {float: "real", int: "whole", bool: "bool"}
_SIGNS = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
_SIGNS |= {"shl": "<<", "shr": ">>"}
_FORMS = {
    **{op: f"{{}} {sign} {{}}" for op, sign in _SIGNS.items()},
    **dict.fromkeys(("div", "quot"), "{} / {}"),
    **dict.fromkeys(("convert", "figure", "sloped", "detached"), "{}"),
    "neg": "-{}",
    "lt": "{} < {}",
    "le": "{} <= {}",
    "eq": "{} == {}",
    "select": "{} ? {} : {}",
    "single": "(float){}",
    "mulhi": "__umul64hi({}, {})",
}


def to_cuda(program: Program, dtype: str) -> tuple[str, list[Any]]:
    """The source, and the arrays whose addresses it takes."""
    writer = _Writer()
    writer.write(program.body)
    arrays = [buffer for buffer in writer.buffers if buffer.array is not None]
    head = [
        f"typedef {_TYPES[dtype]} real;",
        "typedef long long whole;",
        "typedef unsigned long long word;",
        f"struct Arguments {{ whole first, end; void* addresses[{len(arrays) + 1}]; }};",
        # Without the 1, the compiler saves registers for more blocks, and spills to memory.
        f'extern "C" __global__ void __launch_bounds__({THREADS}, 1) run(Arguments arguments) {{',
        "const whole member = arguments.first + (whole)blockIdx.x * blockDim.x + threadIdx.x;",
        "if (member >= arguments.end) return;",
    ]
    for buffer, name in writer.buffers.items():
        if buffer.array is None:
            head.append(f"{_KINDS[buffer.kind]} {name}[{buffer.size}];")
        else:
            pointer, address = f"{_TYPES[buffer.dtype]}*", f"addresses[{arrays.index(buffer)}]"
            head.append(f"{pointer} {name} = ({pointer})arguments.{address};")
    return "\n".join([*head, *writer.lines, "}"]), [buffer.array for buffer in arrays]


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.buffers: dict[Buffer, str] = {}
        self._names: dict[Node, str] = {}

    def write(self, body: list[Node]) -> None:
        for node in body:
            name = self._names[node] = f"v{len(self._names)}"
            if node.op == "repeat":
                loop = f"for (whole {name} = 0; {name} < {node.args[0]}; {name}++)"
                self._block(f"#pragma unroll 1\n{loop}", node)
            elif node.op == "when":
                self._block(f"if ({self._use(node.args[0])})", node)
            elif node.op == "stop":
                self.lines.append(f"if (!{self._use(node.args[0])}) break;")
            elif node.op == "store":
                buffer, offset, stored = node.args
                self.lines.append(f"{self._element(buffer, offset)} = {self._use(stored)};")
            else:
                self.lines.append(f"const {_KINDS[node.kind]} {name} = {self._expression(node)};")

    def _block(self, head: str, node: Node) -> None:
        self.lines.append(head + " {")
        self.write(node.body or [])
        self.lines.append("}")

    def _expression(self, node: Node) -> str:
        if node.op == "load":
            return self._element(*node.args)
        args = [self._use(x) for x in node.args]
        if node.op in (*_SIGNS, "neg") and kind_of(node.args[0]) is int:
            args = [f"(word){x}" for x in args]  # which wrap, where C++'s signed numbers need not
        if node.op in _FORMS:
            return _FORMS[node.op].format(*args)
        return f"{node.op}({', '.join(args)})"

    def _element(self, buffer: Buffer, offset: Scalar) -> str:
        name = self.buffers.setdefault(buffer, f"array{len(self.buffers)}")
        step = f" * {buffer.array.stride(1)}" if buffer.is_tape else ""
        return f"{name}[member * {buffer.stride} + {self._use(offset)}{step}]"

    def _use(self, x: Scalar) -> str:
        if isinstance(x, Node):
            return self._names[x]
        if isinstance(x, float):
            return f"real({x!r})" if math.isfinite(x) else f"real({(x > 0) - (x < 0)} / real(0))"
        return str(x).lower() if isinstance(x, bool) else f"whole({x % 2**64}ULL)"
