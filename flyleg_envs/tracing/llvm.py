"""A program as LLVM's assembly, with one member in each lane of the processor's vectors.

The function is `run(addresses, first, end)`, for the members from `first` up to `end`. Real
constants are read from a table, so that models which differ only in their figures share their code.
The function's attributes, `#0`, depend on the platform, and are left for the compiler to add.
"""

import itertools
from collections import defaultdict
from typing import Any

import numpy as np

from flyleg_envs.tracing.graph import Buffer, Kind, Node, Program, Scalar, kind_of

_STORED = {"float64": "double", "float32": "float", "int64": "i64", "bool": "i8"}
_SUFFIXES = {"double": "f64", "float": "f32"}  # in the names of LLVM's own functions
_REAL = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv"}
_WHOLE = {"shr": "lshr", "quot": "sdiv"}
_COMPARISONS = {"lt": ("olt", "slt"), "le": ("ole", "sle"), "eq": ("oeq", "eq")}


def to_assembly(program: Program, dtype: str, lanes: int) -> tuple[str, np.ndarray, list[Any]]:
    """The text, and then the constants and the arrays, whose addresses it takes in that order.

    With several lanes, arrays must have whole vectors of members, which share whole numbers.
    """
    writer = _Writer(_STORED[dtype], lanes)
    writer.write(program.body)
    figures = [x.args[0] if isinstance(x, Node) else x for x in writer.constants]
    with np.errstate(over="ignore"):
        constants = np.array([*figures, 0.0]).astype(dtype)
    return writer.text(), constants, [x.array for x in writer.arguments]


def _just_in_time(body: list[Node]) -> list[Node]:
    """Each value where it is first needed, and not array by array, so that few wait in memory."""
    waiting: dict[Node, None] = {}
    unread: dict[Buffer, list[Node]] = defaultdict(list)
    order = []

    def need(*nodes: Any) -> None:
        stack = list(nodes[::-1])
        while stack:
            if stack[-1] not in waiting:
                stack.pop()
            elif first := [x for x in stack[-1].args if x in waiting]:
                stack += first[::-1]
            else:
                order.append(stack.pop())
                del waiting[order[-1]]

    for node in body:
        waiting[node] = None
        if node.op == "load":
            unread[node.args[0]].append(node)
        elif node.op == "store":
            need(*node.args, *unread.pop(node.args[0], ()), node)
        elif node.op in ("repeat", "when", "stop"):
            need(*waiting)
    need(*waiting)
    return order


def _is_in_rows(node: Node) -> bool:
    """Whether it loads or stores an element of an array that has a row for each member."""
    if node.op not in ("load", "store") or node.args[0].array is None or node.args[0].is_tape:
        return False
    return node.op == "store" or node.args[0].stride != 0


def _runs(body: list[Node], longest: int) -> list[list[Node]]:
    """The nodes in order, with those that load or store neighbours in a row kept together."""
    runs: list[list[Node]] = []
    for node in body:
        if runs and _is_in_rows(node) and node.kind is float and isinstance(node.args[1], int):
            last, (buffer, offset) = runs[-1][-1], node.args[:2]
            follows = (last.op, *last.args[:2]) == (node.op, buffer, offset - 1)
            if follows and len(runs[-1]) < longest:
                runs[-1].append(node)
                continue
        runs.append([node])
    return runs


class _Writer:
    def __init__(self, real: str, lanes: int) -> None:
        self.real, self.lanes = real, lanes
        self.constants: dict[float | Node, int] = {}  # their slots. A `figure` shares none.
        self.arguments: list[Buffer] = []
        self._elements = {float: real, int: "i64", bool: "i1"}
        self._entry = ["%constants = load ptr, ptr %addresses"]
        self._rows: list[str] = []  # where each array has this member
        self._lines: list[str] = []
        self._declarations: dict[str, None] = {}
        self._names: dict[Node | Buffer, str] = {}
        self._exits: list[str] = []
        self._count = itertools.count()

    def text(self) -> str:
        return "\n".join(
            [
                *self._declarations,
                "define void @run(ptr %addresses, i64 %first, i64 %end) nounwind #0 {",
                "entry:",
                *self._entry,
                "br label %members\nmembers:",
                "%member = phi i64 [%first, %entry], [%next, %onward]",
                *self._rows,
                *self._lines,
                "br label %onward\nonward:",
                f"%next = add i64 %member, {self.lanes}",
                "%more = icmp slt i64 %next, %end",
                "br i1 %more, label %members, label %done\ndone:\nret void\n}",
                "!0 = !{}",
            ]
        )

    def write(self, body: list[Node]) -> None:
        for run in _runs(_just_in_time(body) if self.lanes == 1 else body, self.lanes):
            node = run[0]
            if _is_in_rows(node):
                getattr(self, f"_{node.op}_rows")(run)
            else:
                special = getattr(self, f"_{node.op}", None)  # such as `_load` and `_repeat`
                self._names[node] = special(node) if special else self._arithmetic(node)

    def _arithmetic(self, node: Node) -> str:
        op, kind = node.op, kind_of(node.args[0])
        kind_type, args = self._type(kind), [self._use(x) for x in node.args]
        operands = f"{kind_type} {', '.join(args)}"
        if op in _COMPARISONS:
            real, whole = _COMPARISONS[op]
            if kind is float:
                return self._emit(f"fcmp {real} {operands}")
            return self._spread("i1", self._emit(f"icmp {whole} {operands}"))
        if op == "neg":
            return self._emit(f"fneg {operands}" if kind is float else f"sub i64 0, {args[0]}")
        if kind is not float:
            return self._emit(f"{_WHOLE.get(op, op)} {operands}")
        if op in _REAL:  # `contract` allows fused multiply-adds, and no other liberty is taken
            return self._emit(f"{_REAL[op]} contract {operands}")
        suffix = (f"v{self.lanes}" if self.lanes > 1 else "") + _SUFFIXES[self.real]
        return self._call(f"llvm.{op}.{suffix}", kind_type, [(kind_type, x) for x in args])

    def _select(self, node: Node) -> str:
        condition, *choices = map(self._typed, node.args)
        if node.kind is int and self.lanes > 1:
            condition = f"i1 {self._emit(f'extractelement {condition}, i32 0')}"
        return self._emit(f"select {', '.join([condition, *choices])}")

    def _sloped(self, node: Node) -> str:
        return self._use(node.args[0])

    _detached = _sloped

    def _convert(self, node: Node) -> str:
        if node.kind is float:
            return self._emit(f"sitofp {self._typed(node.args[0])} to {self.real}")
        name = f"llvm.fptosi.sat.i64.{_SUFFIXES[self.real]}"
        return self._call(name, "i64", [(self.real, self._use(node.args[0]))])

    def _single(self, node: Node) -> str:
        rounded = self._cast(self._use(node.args[0]), self.real, "float")
        return self._cast(rounded, "float", self.real)

    def _mulhi(self, node: Node) -> str:
        a, b = (self._emit(f"zext {self._typed(x)} to i128") for x in node.args)
        product = self._emit(f"mul i128 {a}, {b}")
        high = self._emit(f"lshr i128 {product}, 64")
        return self._emit(f"trunc i128 {high} to i64")

    def _load(self, node: Node) -> str:
        buffer, offset = node.args
        if buffer.array is None or buffer.is_tape:
            return self._emit(f"load {self._type(node.kind)}, ptr {self._slot(buffer, offset)}")
        stored = _STORED[buffer.dtype]
        one = self._emit(f"load {stored}, ptr {self._addresses(buffer, offset)[0]}")
        return self._cast(self._spread(stored, one), stored, self._elements[node.kind])

    def _store(self, node: Node) -> str:
        buffer, offset, x = node.args
        self._lines.append(f"store {self._typed(x)}, ptr {self._slot(buffer, offset)}")
        return ""

    def _load_rows(self, run: list[Node]) -> None:
        """Each member's piece is loaded whole, which is much quicker than one number at a time."""
        buffer, offset = run[0].args
        stored, count = _STORED[buffer.dtype], len(run)
        piece, rows = self._vector(stored, count), []
        for address in self._addresses(buffer, offset):
            loaded = self._emit(f"load {piece}, ptr {address}, align 1")
            rows.append(self._resize(loaded, stored, count, self.lanes))
        for node, column in zip(run, self._transpose(rows, stored), strict=False):
            self._names[node] = self._cast(column, stored, self._elements[node.kind])

    def _store_rows(self, run: list[Node]) -> None:
        buffer, offset, _ = run[0].args
        stored, count = _STORED[buffer.dtype], len(run)
        columns = [self._cast(self._use(x.args[2]), self._elements[x.kind], stored) for x in run]
        rows = self._transpose(columns + ["poison"] * (self.lanes - count), stored)
        for row, address in zip(rows, self._addresses(buffer, offset), strict=True):
            piece = f"{self._vector(stored, count)} {self._resize(row, stored, self.lanes, count)}"
            self._lines.append(f"store {piece}, ptr {address}, align 1")

    def _transpose(self, vectors: list[str], element: str) -> list[str]:
        """Each round swaps one bit between a number's vector and its place in that vector."""
        lanes, vectors = range(self.lanes), list(vectors)
        for bit in (1 << k for k in range(self.lanes.bit_length() - 1)):
            low = [self.lanes + (k ^ bit) if k & bit else k for k in lanes]
            high = [self.lanes + k if k & bit else k | bit for k in lanes]
            for k in (k for k in lanes if not k & bit):
                pair = self._vector(element), vectors[k], vectors[k | bit]
                vectors[k], vectors[k | bit] = (self._shuffle(*pair, x) for x in (low, high))
        return vectors

    def _resize(self, name: str, element: str, old: int, new: int) -> str:
        if old == new:
            return name
        if old == 1:
            return self._spread(element, name)
        if new == 1:
            return self._emit(f"extractelement {self._vector(element, old)} {name}, i32 0")
        picks = [min(k, old) for k in range(new)]
        return self._shuffle(self._vector(element, old), name, "poison", picks)

    def _shuffle(self, vector: str, first: str, second: str, picks: list[int]) -> str:
        mask = f"<{len(picks)} x i32> <{', '.join(f'i32 {k}' for k in picks)}>"
        return self._emit(f"shufflevector {vector} {first}, {vector} {second}, {mask}")

    def _repeat(self, node: Node) -> str:
        before, body, again, after = (f"b{next(self._count)}" for _ in range(4))
        self._lines += [f"br label %{before}\n{before}:", f"br label %{body}\n{body}:"]
        counter = self._names[node] = self._emit(f"phi i64 [0, %{before}], [%{again}n, %{again}]")
        self._exits.append(after)
        self.write(node.body or [])
        self._exits.pop()
        self._lines += [f"br label %{again}\n{again}:", f"%{again}n = add i64 {counter}, 1"]
        more = self._emit(f"icmp slt i64 %{again}n, {node.args[0]}")
        self._lines.append(f"br i1 {more}, label %{body}, label %{after}\n{after}:")
        return counter

    def _when(self, node: Node) -> str:
        after = f"b{next(self._count)}"
        self._go_on_if(node.args[0], after)
        self.write(node.body or [])
        self._lines.append(f"br label %{after}\n{after}:")
        return ""

    def _stop(self, node: Node) -> str:
        self._go_on_if(node.args[0], self._exits[-1])
        return ""

    def _go_on_if(self, condition: Scalar, otherwise: str) -> None:
        bits = self._emit(f"bitcast {self._typed(condition)} to i{self.lanes}")
        some, onward = self._emit(f"icmp ne i{self.lanes} {bits}, 0"), f"b{next(self._count)}"
        self._lines.append(f"br i1 {some}, label %{onward}, label %{otherwise}\n{onward}:")

    def _addresses(self, buffer: Buffer, offset: Scalar) -> list[str]:
        onward = f"getelementptr {_STORED[buffer.dtype]}, ptr"
        if buffer not in self._names:
            self.arguments.append(buffer)
            name = self._names[buffer] = f"%array{len(self.arguments)}"
            self._rows += [
                f"{name}.slot = getelementptr ptr, ptr %addresses, i64 {len(self.arguments)}",
                f"{name}.start = load ptr, ptr {name}.slot",
                f"{name}.offset = mul i64 %member, {buffer.stride}",
                f"{name} = {onward} {name}.start, i64 {name}.offset",
            ]
        first = self._emit(f"{onward} {self._names[buffer]}, i64 {self._use(offset)}")
        others = range(1, self.lanes)
        return [first, *(self._emit(f"{onward} {first}, i64 {k * buffer.stride}") for k in others)]

    def _slot(self, buffer: Buffer, offset: Scalar) -> str:
        """Scratch memory and the tape hold whole vectors, so need no gathering."""
        element = self._type(buffer.kind)
        if not buffer.is_tape and buffer not in self._names:
            self._names[buffer] = f"%scratch{next(self._count)}"
            self._entry.append(f"{self._names[buffer]} = alloca [{buffer.size} x {element}]")
        start = self._addresses(buffer, 0)[0] if buffer.is_tape else self._names[buffer]
        slot = self._emit(f"getelementptr {element}, ptr {start}, i64 {self._use(offset)}")
        return f"{slot}, align 4" if buffer.is_tape else slot

    def _use(self, x: Scalar) -> str:
        if isinstance(x, Node):
            return self._names[x]
        if isinstance(x, bool):
            return f"splat (i1 {int(x)})" if self.lanes > 1 else str(int(x))
        if isinstance(x, int):
            return str(x)
        return "zeroinitializer" if x == 0 else self._figure(x)

    def _figure(self, constant: float | Node) -> str:
        slot = self.constants.setdefault(constant, len(self.constants))
        address = self._emit(f"getelementptr {self.real}, ptr %constants, i64 {slot}")
        one = self._emit(f"load {self.real}, ptr {address}, !invariant.load !0")
        return self._spread(self.real, one)

    def _spread(self, element: str, one: str) -> str:
        """The same in every lane."""
        if self.lanes == 1:
            return one
        vector = self._vector(element)
        first = self._emit(f"insertelement {vector} poison, {element} {one}, i32 0")
        everywhere = f"{self._vector('i32')} zeroinitializer"
        return self._emit(f"shufflevector {vector} {first}, {vector} poison, {everywhere}")

    def _cast(self, name: str, old: str, new: str) -> str:
        if old == new:
            return name
        how = {"double": "fpext", "float": "fptrunc", "i1": "trunc", "i8": "zext"}[new]
        return self._emit(f"{how} {self._vector(old)} {name} to {self._vector(new)}")

    def _call(self, name: str, result: str, args: list[tuple[str, str]]) -> str:
        self._declarations[f"declare {result} @{name}({', '.join(x for x, _ in args)})"] = None
        return self._emit(f"call {result} @{name}({', '.join(map(' '.join, args))})")

    def _emit(self, instruction: str) -> str:
        name = f"%v{next(self._count)}"
        self._lines.append(f"{name} = {instruction}")
        return name

    def _typed(self, x: Scalar) -> str:
        return f"{self._type(kind_of(x))} {self._use(x)}"

    def _type(self, kind: Kind) -> str:
        return "i64" if kind is int else self._vector(self._elements[kind])

    def _vector(self, element: str, count: int | None = None) -> str:
        count = count or self.lanes
        return f"<{count} x {element}>" if count > 1 else element
