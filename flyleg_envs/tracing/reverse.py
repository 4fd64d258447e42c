"""The exact reverse derivative of a program.

Each real array has a twin that holds the gradient by its present values. The backward program takes
the twins from after the forward program to before it. It works each value out again from what the
forward program loaded, which that one leaves on a tape.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from flyleg_envs.tracing.graph import (
    Buffer,
    Node,
    Program,
    Scalar,
    apply,
    block,
    record,
    trace,
    walk,
)
from flyleg_envs.tracing.memory import Scratch
from flyleg_envs.tracing.values import Value, scalar, value

# For each operation: the gradients by its arguments, from that by its result `y`.
_RULES: dict[str, Callable[..., tuple[Any, ...]]] = {
    "add": lambda g, y, a, b: (g, g),
    "sub": lambda g, y, a, b: (g, -g),
    "mul": lambda g, y, a, b: (g * b, g * a),
    "div": lambda g, y, a, b: (g * (1 / b), -(g * (1 / b)) * y),
    "sloped": lambda g, y, a, x, slope: (0.0, g * slope, 0.0),
    "neg": lambda g, y, a: (-g,),
    "single": lambda g, y, a: (g,),
    "select": lambda g, y, c, a, b: (0.0, np.where(c, g, 0.0), np.where(c, 0.0, g)),
    "fabs": lambda g, y, a: (g * np.sign(a),),
    "sqrt": lambda g, y, a: (np.where(a > 0, 0.5 * g * (1 / y), 0.0),),  # a norm has no slope at 0
    "exp": lambda g, y, a: (g * y,),
    "log": lambda g, y, a: (g / a,),
    "sin": lambda g, y, a: (g * np.cos(a),),
    "cos": lambda g, y, a: (-g * np.sin(a),),
    "tanh": lambda g, y, a: (g * (1 - y * y),),
    "atan2": lambda g, y, a, b: (g * b / (a * a + b * b), -g * a / (a * a + b * b)),
    "pow": lambda g, y, a, b: tuple(np.where(y == 0, 0.0, g * y * x) for x in (b / a, np.log(a))),
}
_BLOCKS = ("repeat", "when")


class Derivative:
    """`twin` gives an array's twin as a buffer, or None if no gradient passes through it.

    If it is `guarded`, an infinite slope does no harm in a branch that `where` did not take. Users'
    tasks need that. The physics has no such branch, and is spared the cost.
    """

    def __init__(
        self, program: Program, twin: Callable[[Buffer], Buffer | None], guarded: bool
    ) -> None:
        self._program, self._guarded = program, guarded
        nodes = list(walk(program.body))
        buffers = {x.args[0] for x in nodes if x.op in ("load", "store")}
        found = {x: twin(x) for x in buffers if x.array is not None and x.kind is float}
        self._twins = {buffer: own for buffer, own in found.items() if own is not None}
        self._active: set[Node] = set()  # those that depend on an array with a twin
        count = -1
        while count < len(self._twins):  # a loop can carry that dependence back to an earlier load
            count = len(self._twins)
            for node in nodes:
                self._spread(node)
        self._slots: dict[Node, int] = {}
        self.tape_size = self._lay_out(program.body, 0, 1)

    def forward(self, tape: Buffer) -> Program:
        """The program itself, which also fills the tape."""
        return Program(self._taped(self._program.body, tape, 0))

    def backward(self, tape: Buffer) -> Program:
        def function() -> None:
            for own in self._twins.values():
                for offset in range(own.size):
                    record("store", (own, offset, 0.0), float)
            self._reverse(self._program.body, {}, tape, 0)

        return trace(function)

    def _spread(self, node: Node) -> None:
        if node.op == "store":
            buffer, _, stored = node.args
            if stored in self._active and buffer.array is None:
                self._twins.setdefault(buffer, replace(buffer))
        elif node.op == "load":
            if node.args[0] in self._twins:
                self._active.add(node)
        elif node.op in _RULES and node.kind is float and not self._active.isdisjoint(node.args):
            self._active.add(node)

    def _matters(self, node: Node) -> bool:
        """Whether a block writes to anything that has a gradient. Rejection loops never do."""
        return any(x.op == "store" and x.args[0] in self._twins for x in walk(node.body or []))

    def _lay_out(self, body: list[Node], end: int, rounds: int) -> int:
        """Give each load a slot on the tape for each round. A shared table can be read again."""
        for node in body:
            if node.op == "load" and (node.args[0].stride or node.args[0].array is None):
                self._slots[node], end = end, end + rounds
            elif self._matters(node):
                assert rounds == 1 or node.op == "when", "repeats with gradients do not nest"
                end = self._lay_out(node.body or [], end, rounds * _rounds(node))
        return end

    def _taped(self, body: list[Node], tape: Buffer, counter: Scalar) -> list[Node]:
        taped = []
        for node in body:
            taped.append(node)
            if node in self._slots:
                offset = Node("add", (counter, self._slots[node]), int)
                kept = _as_real(node)
                taped += [offset] if kept is node else [offset, kept]
                taped.append(Node("store", (tape, offset, kept), float))
            elif self._matters(node):
                inner_counter = node if node.op == "repeat" else counter
                node.body = self._taped(node.body or [], tape, inner_counter)
        return taped

    def _reverse(
        self, body: list[Node], again: dict[Node, Scalar], tape: Buffer, counter: Scalar
    ) -> dict[Node, Any]:
        """Record a body backwards. Returns the gradients by the values that it takes from outside.

        `again` holds the nodes that have been worked out again.
        """

        def args_of(node: Node) -> list[Any]:
            return [again[x] if isinstance(x, Node) else x for x in node.args]

        def in_twin(node: Node) -> tuple[Buffer, Scalar]:
            buffer, offset, *_ = args_of(node)
            return self._twins[buffer], offset

        def add(node: Any, gradient: Any) -> None:
            if node in self._active and isinstance(gradient, Value):
                gradients[node] = gradients.get(node, 0.0) + gradient

        for node in body:
            if node in self._slots:
                offset = apply("add", int, counter, self._slots[node])
                again[node] = scalar(value(record("load", (tape, offset), float)), node.kind)
            elif node.op in ("load", "figure"):
                again[node] = record(node.op, tuple(args_of(node)), node.kind)
            elif node.op not in ("store", *_BLOCKS):
                again[node] = apply(node.op, node.kind, *args_of(node))

        gradients: dict[Node, Any] = {}
        for node in reversed(body):
            gradient = gradients.pop(node, None)
            if node.op == "store" and node.args[0] in self._twins:
                place, stored = in_twin(node), node.args[-1]
                add(stored, value(record("load", place, float)))
                record("store", (*place, 0.0), float)
            elif node.op in _BLOCKS and self._matters(node):
                for outer, total in self._reverse_block(node, again, tape, counter).items():
                    add(outer, total)
            elif gradient is not None and node.op == "load":
                place = in_twin(node)
                total = value(record("load", place, float)) + gradient
                record("store", (*place, scalar(total, float)), float)
            elif gradient is not None:
                parts = _RULES[node.op](gradient, *map(value, (again[node], *args_of(node))))
                for argument, part in zip(node.args, parts, strict=True):
                    is_guarded = self._guarded and isinstance(part, Value)
                    add(argument, np.where(gradient == 0, 0.0, part) if is_guarded else part)
        return gradients

    def _reverse_block(
        self, node: Node, again: dict[Node, Scalar], tape: Buffer, counter: Scalar
    ) -> dict[Node, Any]:
        inner = list(walk(node.body or []))
        used, own = dict.fromkeys(x for part in inner for x in part.args), set(inner)
        totals = {x: Scratch(0.0) for x in used if x in self._active and x not in own}
        with block(node.op, again.get(node.args[0], node.args[0])) as turn:
            if node.op == "repeat":
                counter = again[node] = apply("sub", int, _rounds(node) - 1, turn)
            for outer, gradient in self._reverse(node.body or [], again, tape, counter).items():
                totals[outer].set(totals[outer].get() + gradient)
        return {outer: total.get() for outer, total in totals.items()}


def _as_real(node: Node) -> Node:
    """The tape holds only real numbers."""
    if node.kind is int:
        return Node("convert", (node,), float)
    if node.kind is bool:
        return Node("select", (node, 1.0, 0.0), float)
    return node


def _rounds(node: Node) -> int:
    return node.args[0] if node.op == "repeat" else 1
