from typing import Literal

import numpy as np
import pytest

from flyleg_envs.values import Count, Positive, Switch, declared


@declared
def given(
    free,
    size: Count = 1,
    *,
    time: Positive | None = None,
    on: Switch = False,
    side: Literal["left", "right"] = "left",
    **rest,
):
    return free, size, time, on, side, rest


def test_declared_values_arrive_as_pythons_own_and_the_rest_as_they_are():
    found = given([np.nan], np.int32(3), time=np.float32(2), on=np.True_, other=-1)
    assert repr(found) == "([nan], 3, 2.0, True, 'left', {'other': -1})"
    assert repr(given(0, time=2)[2]) == "2.0" and given(0, time=None)[2] is None


@pytest.mark.parametrize(
    ("name", "values", "wish"),
    [
        ("size", [0, 1.5, True, "2", None], "a whole number of at least 1"),
        (
            "time",
            [0, -1.0, np.nan, np.inf, True, "1", [1.0], np.ma.array(1.0)],
            "a finite number above 0",
        ),
        ("on", ["True", 2, None], "True or False"),
        ("side", ["Left", 0], "one of left, right"),
    ],
)
def test_a_refusal_names_the_argument_its_value_and_what_would_do(name, values, wish):
    for value in values:
        with pytest.raises(ValueError) as refusal:
            given(0, **{name: value})
        assert str(refusal.value) == f"{name} is {value!r}. Give {wish}."


def test_a_missing_argument_is_pythons_own_error():
    with pytest.raises(TypeError, match=r"given\(\) missing"):
        given()
