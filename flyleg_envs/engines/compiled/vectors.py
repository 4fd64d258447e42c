"""Vectors as tuples of three Lanes, and matrices as tuples of three columns."""

from typing import Any, TypeAlias

from flyleg_envs.engines.compiled.lanes import Lanes, Rows, full, inlined

Vector: TypeAlias = tuple[Lanes, Lanes, Lanes]
Matrix: TypeAlias = tuple[Vector, Vector, Vector]


@inlined
def vector(x: float, y: float, z: float) -> Vector:
    return full(x), full(y), full(z)


@inlined
def constant(table: Any, row: int, at: int) -> Vector:
    """Three numbers of a plain 2-D array, the same for every member."""
    return vector(table[row, at], table[row, at + 1], table[row, at + 2])


@inlined
def load(rows: Rows, at: int) -> Vector:
    return rows[at], rows[at + 1], rows[at + 2]


@inlined
def store(rows: Rows, at: int, a: Vector) -> None:
    rows[at], rows[at + 1], rows[at + 2] = a


@inlined
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def scale(a: Vector, k: Lanes) -> Vector:
    return a[0] * k, a[1] * k, a[2] * k


@inlined
def add_scaled(a: Vector, b: Vector, k: Lanes) -> Vector:
    return a[0] + b[0] * k, a[1] + b[1] * k, a[2] + b[2] * k


@inlined
def dot(a: Vector, b: Vector) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def times(m: Matrix, a: Vector) -> Vector:
    return (
        m[0][0] * a[0] + m[1][0] * a[1] + m[2][0] * a[2],
        m[0][1] * a[0] + m[1][1] * a[1] + m[2][1] * a[2],
        m[0][2] * a[0] + m[1][2] * a[1] + m[2][2] * a[2],
    )
