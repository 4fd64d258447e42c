"""The figures of predicted activity claim no more than is known."""

from dataclasses import replace

import numpy as np
import pytest

from flyleg_envs.activity import average_cycles
from flyleg_envs.plots.estimates import cycles_figure, estimate_figure, neurons_figure
from tests.activity.test_cycles import planted, six_legs


@pytest.fixture(scope="module")
def legs():
    """With no repeats, and few panels to draw."""
    whole = average_cycles([six_legs("a", 0.1)])
    groups = {name: replace(x, rates=x.rates[..., :1]) for name, x in whole.groups.items()}
    return replace(whole, groups=groups, neurons=whole.neurons[:1]).by_leg


@pytest.mark.parametrize("draw", [cycles_figure, neurons_figure])
def test_a_middle_legs_muscles_are_said_to_be_assumed(legs, draw):
    assert "assumed" in draw(legs["lm"]).get_supxlabel()
    assert not draw(legs["lf"]).get_supxlabel()


def test_without_repeats_a_solid_line_is_not_called_determined(legs):
    title = neurons_figure(legs["lf"]).get_suptitle()
    assert "No muscle has a verdict" in title and "Dashed" not in title


def test_each_of_many_groups_has_its_stance_above_the_traces():
    averages = average_cycles([planted("x", str(k), 0.1) for k in range(21)])
    axes = cycles_figure(averages).axes[0]
    bars = [x.get_paths()[0].get_extents() for x in axes.collections[1::2]]
    assert len(bars) == 21
    assert min(x.y0 for x in bars) > axes.dataLim.y1 / axes.get_ylim()[1]


def test_a_verdict_stays_whole_and_stance_is_no_wider_than_it_was():
    bout, name = planted("x", "a", 0.1), "a_long_name_" * 4
    muscles = {name + x: {"verdict": "not determined", "mean": 0.1} for x in "ab"}
    report = bout.report | {"muscles": muscles, "noise_um": 1, "repeats": 10}
    axes = estimate_figure(replace(bout, report=report)).axes[0]
    assert axes.get_title() == f"{name}a: not determined"
    assert not np.any(axes.collections[1].get_linewidths())
