"""Checks of the numbers that users give."""

import math
from numbers import Integral, Real


def non_negative(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise ValueError(f"{name} is {value!r}. Give a finite number that is not negative.")
    return float(value)


def positive(name: str, value: object) -> float:
    number = non_negative(name, value)
    if not number:
        raise ValueError(f"{name} is 0. Give a number above it.")
    return number


def whole_number(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} is {value!r}. Give a whole number of at least {least}.")
    return int(value)
