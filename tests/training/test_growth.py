"""Statistics from anyone's curves, and whether a benefit grows between conditions."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from flyleg_envs.envs.registry import VARIANTS
from flyleg_envs.plots.scores import ablation_figure, growth_figure
from flyleg_envs.training.sweeps.comparison import compare, contrast, growth
from flyleg_envs.training.sweeps.curves import read_curves
from flyleg_envs.training.sweeps.legs import benefits, grid_legs

PLAIN = "variant,seed,steps,score\nArmature,0,0,0.25\nArmature,0,1000,0.5\n"


def test_a_contrast_of_two_is_welchs_test():
    rng = np.random.default_rng(0)
    a, b = rng.normal(1, 3, 5), rng.normal(0, 1, 9)
    expected, found = stats.ttest_ind(a, b, equal_var=False), contrast([(1, a), (-1, b)])
    assert found["p"] == pytest.approx(expected.pvalue)
    assert (found["low"], found["high"]) == pytest.approx(expected.confidence_interval())


def test_benefits_that_do_not_grow_are_found_to_as_often_as_chance_allows():
    rng, legs = np.random.default_rng(0), list(VARIANTS)
    alarms, covered = [], []
    for _ in range(400):
        samples = {
            condition: {x: rng.normal(level + k, spread * (1 + k), 8) for k, x in enumerate(legs)}
            for condition, level, spread in (("calm", 9, 1), ("pushes", 5, 3))
        }
        tests = growth(samples)["tests"]
        alarms.append(any(test["p_holm"] < 0.05 for test in tests))
        covered += [test["low"] < 0 < test["high"] for test in tests]
    assert np.mean(alarms) == pytest.approx(0.05, abs=0.025)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)


def test_a_planted_growth_is_told_from_a_head_start(flyleg):
    """With pushes, damping helps the late score more. Stiffness only raises the idle score."""
    lines = ["condition,variant,seed,steps,score,no_excitation"]
    for pushes, leg, seed in itertools.product((1, 0), VARIANTS, range(6)):
        idle, noise = 0.1 + 0.2 * pushes * ("Stiffness" in leg), (seed - 2.5) / 200
        for steps in range(11):
            learnt = (0.3 + (0.05 + 0.1 * pushes) * ("Damping" in leg)) * (steps > 5)
            condition = ("calm", "pushes")[pushes]
            lines.append(f"{condition},{leg},{seed},{steps},{idle + learnt + noise},{idle}")
    Path("mine.csv").write_text("\n".join(lines))
    said = json.loads(flyleg("ablate", "curves=mine.csv", "conditions=[calm,pushes]", "--json"))
    found = said["clips"]["curves"]["growth"]
    planted = {"early": (0, 0.2), "early_gain": (0, 0), "late": (0.1, 0.2), "late_gain": (0.1, 0)}
    for measure, sizes in planted.items():
        tests = found[measure]["tests"]
        assert [test["benefit"] for test in tests] == ["damping", "stiffness"]
        assert [test["mean"] for test in tests] == pytest.approx(sizes, abs=1e-9)
        assert [test["p_holm"] < 0.05 for test in tests] == [size > 0 for size in sizes]
    assert found["late"]["benefits"]["damping"]["calm"]["mean"] == pytest.approx(0.05)
    assert "| damping | calm | pushes | +0.05" in Path(said["files"]["table"]).read_text("utf-8")
    assert Path(said["files"]["growth"]).stat().st_size and not said["warnings"]
    flyleg("ablate", "curves=mine.csv", "conditions=[calm]")
    assert not Path(said["files"]["growth"]).exists()


def test_the_pairs_that_show_a_benefit():
    grid = grid_legs({"damping": ["2x", 0, "1x"], "stiffness": [1e-5]})
    assert benefits([*grid, "mine"]) == {
        "damping 0 to 2x": [("damping-0_stiffness-1e-05", "damping-2x_stiffness-1e-05")],
        f"mine over {grid[0]}": [(grid[0], "mine")],
    }


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "My runs\r\n\r\nScore;Run;Variant;Step\r\n0,5;0;armature ;1 000\r\n0,25;0;ARMATURE;0\r\n",
        PLAIN + "Armature,0.0,1000,0.5\n",
    ],
)
def test_curves_as_people_save_them(text):
    Path("mine.csv").write_bytes(text.encode("utf-16"))
    found = [
        (x["variant"], x["steps"], x["done"], x["score"]) for x in read_curves(Path("mine.csv"))
    ]
    assert found == [("Armature", 0, 0, 0.25), ("Armature", 1000, 1, 0.5)]


def test_columns_of_properties_name_the_legs():
    Path("mine.csv").write_text("stiffness,damping,seed,steps,score\n2x,0,a,0,1\n2x,0.0,a,9,2\n")
    assert {row["variant"] for row in read_curves(Path("mine.csv"))} == {"damping-0_stiffness-2x"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("seed", "trial"), "no column named seed"),
        (PLAIN + "Armature,0,1000,0.6\n", "line 4: this run has another score"),
        (PLAIN + "Armature,1,0,0.1\nArmature,1,500,0.2\n", "line 5: the run .* ends at 500"),
        (PLAIN + "Armature,1,1000,0.1\n", "line 4 is the only point"),
        (PLAIN + ",0,2000,0.1\n", "line 4: variant is empty"),
        (PLAIN + "',0,2000,0.1\n", "line 4: variant is empty"),
        (PLAIN + "Armature,0,,0.1\n", "line 4: steps is nan"),
        (PLAIN + "Armature,0,2000,good\n", "line 4: score .* not a number"),
    ],
)
def test_bad_curves(text, message):
    Path("mine.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_curves(Path("mine.csv"))


def test_the_results_of_other_curves_are_kept(flyleg):
    for name in "curves.csv", "mine.csv":
        Path(name).write_text(PLAIN)
    assert "Choose another `out`" in flyleg("ablate", "curves=mine.csv", "out=.", fails=True)


@pytest.mark.parametrize(("last", "slanted"), [("delay", False), ("pushes_and_a_long_delay", True)])
def test_names_of_conditions_that_would_overlap_are_slanted(last, slanted):
    legs = dict.fromkeys(VARIANTS, np.arange(2.0))
    figure = growth_figure(
        {"task": {"late": growth(dict.fromkeys(("calm", "pushes", last), legs))}}
    )
    assert [bool(x.get_xticklabels()[0].get_rotation()) for x in figure.axes] == [slanted] * 2


def test_names_stay_text_in_the_figure():
    curve = [{"done": x, "steps": x, "score": -1 - x} for x in (0, 1)]
    figure = ablation_figure({r"$\no$": compare({r"_$\no$": [curve]}, {})})
    figure.draw_without_rendering()
    assert [text.get_text() for text in figure.legends[0].get_texts()] == [r"_$\no$"]
    assert figure.axes[0].get_ylim()[0] < -2
