"""Averages over cycles and flies, of planted activity."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from flyleg_envs import firing_rates
from flyleg_envs.activity import Estimate, average_cycles
from flyleg_envs.files import output_folder, write_text
from flyleg_envs.model.limb import load_limb

PHASES = np.arange(50) / 50
LEGS = "lf", "lm", "lh", "rf", "rm", "rh"


def planted(fly, group, level, peak=0.3, period=0.1, cycles=6, walks=True, model="physiological"):
    """Muscle `a` peaks at that phase. `b` does as each repeat likes. Stance is the first 60%."""
    time = 0.002 * np.arange(1, round((cycles + 1) * period / 0.002))
    phase = (time / period + 0.5 + 1e-9) % 1
    own = np.linspace(0.5, 1.5, 11)[:, None]
    a = own * level * (1 + np.cos(2 * np.pi * (phase - peak)))
    b = level * (1 + np.cos(2 * np.pi * (phase - own)))
    angles = np.column_stack([0.01 * phase, 0.5 * np.cos(2 * np.pi * phase)])
    report = {"format": 1, "model": model, "muscles": {"a": {}, "b": {}}, "joints": ["hip", "knee"]}
    report |= {"recording": f"{fly}-{group}-{level}.csv", "leg": "left", "frames": [0, len(time)]}
    report |= {"recording_id": report["recording"]}
    report |= {"fly": fly, "group": group, "load": 0, "warnings": [], "key": ""}
    levels, nothing = np.stack([a, b], axis=-1), np.zeros(len(time))
    stance = (phase < 0.6) & walks
    return Estimate(report, time, levels, levels, angles, angles, angles, nothing, stance, nothing)


@pytest.mark.parametrize("walks", [True, False])
def test_each_fly_counts_once_however_many_cycles_it_has(walks):
    bouts = [
        planted("x", "g", 0.1, cycles=20, walks=walks),
        planted("y", "g", 0.2, period=0.14, cycles=2, walks=walks),
        planted("y", "g", 0.5, period=0.08, cycles=3, walks=walks),
    ]
    averages = average_cycles(bouts)
    group, (a, b) = averages.groups["g"], averages.summary()
    assert group.by == ("stance" if walks else "knee") and group.cycles.tolist() == [20, 5]
    expected = (0.1 + (2 * 0.2 + 3 * 0.5) / 5) / 2 * (1 + np.cos(2 * np.pi * (PHASES - 0.3)))
    assert group.band.median[:, 0] == pytest.approx(expected, abs=0.01)
    assert group.band.high[:, 0] == pytest.approx(1.475 * expected, abs=0.015)
    assert group.stance.mean() == pytest.approx(0.6 * walks, abs=0.03)
    assert (a["verdict"], b["verdict"]) == ("determined", "not determined")
    assert a["peak_phase"] == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize(
    ("others", "test"), [("xyz", "paired t"), ("xyz", "Welch"), ("Xvw", "Welch")]
)
def test_groups_are_compared_across_flies(others, test):
    first, second = [0.1, 0.2, 0.15], [0.22, 0.29, 0.3]
    bouts = [planted(fly, "walk", x) for fly, x in zip("xyz", first, strict=True)]
    bouts += [planted(fly, "groom", x, walks=False) for fly, x in zip(others, second, strict=True)]
    row, _ = average_cycles(bouts, paired=test == "paired t").differences()
    paired, apart = stats.ttest_rel(second, first), stats.ttest_ind(second, first, equal_var=False)
    interval = (paired if test == "paired t" else apart).confidence_interval()
    assert (row["flies_low"], row["flies_high"]) == pytest.approx(tuple(interval), abs=1e-3)
    assert row["test"] == test and row["difference"] == pytest.approx(0.12, abs=1e-3)


@pytest.mark.parametrize(
    ("others", "test", "flies", "difference"),
    [("xyw", "paired t", 2, 0.105), ("xvw", "Welch", 4, 0.295 - 0.175)],
)
def test_flies_that_a_test_cannot_take_are_left_out_of_its_difference(
    others, test, flies, difference
):
    bouts = [planted(fly, "a", x) for fly, x in zip("xyz", [0.1, 0.2, 0.15], strict=True)]
    bouts += [planted(fly, "b", x) for fly, x in zip(others, [0.22, 0.29, 0.3], strict=True)]
    averages = average_cycles(bouts, paired=True)
    row, _ = averages.differences()
    assert (row["test"], row["flies"]) == (test, flies)
    middle = (row["flies_low"] + row["flies_high"]) / 2
    assert [row["flies_difference"], middle] == pytest.approx([difference] * 2, abs=1e-3)
    assert "same animals in a and b: x" in averages.notes[-1]


def test_without_repeats_there_is_no_band_and_not_one_of_no_width(flyleg):
    for group in "ab":
        bout = planted("x", group, 0.1)
        replace(bout, activations=bout.activations[:1]).save(f"bouts/{group}")
    report = json.loads(flyleg("cycles", "bouts", "--out", "o", "--format", "svg", "--json"))
    assert report["muscles"][0]["mean_low"] is None and report["differences"][0]["high"] is None
    with Path("o/cycles.csv").open(encoding="utf-8") as file:
        assert {x["low"] + x["high"] for x in csv.DictReader(file)} == {""}
    assert "no band. No muscle has a verdict" in Path("o/cycles.svg").read_text(encoding="utf-8")


def test_flies_are_paired_by_a_recording_in_common_or_by_the_users_word(flyleg):
    bouts = [planted(fly, g, x * fly) for fly in (1, 2, 3) for g, x in (("a", 0.1), ("b", 0.13))]
    for k, bout in enumerate(bouts):
        bout.report["fly"] = str(bout.report["fly"])
        bout.save(f"bouts/{k}")
    for words, test in ([], "Welch"), (["--paired"], "paired t"):
        report = json.loads(flyleg("cycles", "bouts", "--out", "o", "--json", *words))
        assert report["differences"][0]["test"] == test
    with pytest.raises(ValueError, match="No fly has cycles in two groups"):
        average_cycles([bouts[0], bouts[3]], paired=True)
    for bout in bouts:
        bout.report["recording_id"] = bout.report["fly"]
    assert next(average_cycles(bouts).differences())["test"] == "paired t"


def test_results_that_would_be_counted_wrongly_are_refused():
    first, second = planted("x", "g", 0.1), planted("x", "g", 0.1)
    first.save("o/first")
    second.report["frames"] = [10, 400]
    for other, cause in (
        (second, "These overlap"),
        (planted("X", "g", 0.2), "'x' and 'X' may be one fly"),
        (planted("y", "G ", 0.2), "may be one group"),
    ):
        with pytest.raises(ValueError, match=cause):
            average_cycles(["o", other])
    Path("o/unfinished").mkdir()
    with pytest.raises(ValueError, match=r"has not ended.*another release: delete it"):
        average_cycles("o")
    second.report["frames"] = [first.report["frames"][1], 800]
    both = average_cycles([first, second])
    assert both.groups["g"].cycles.tolist() == [12] and not list(both.rates())
    assert len(both.notes) == 1 and "neurons are left out" in both.notes[0]  # `a` has none
    second.report.update(frames=first.report["frames"], key="with a load")
    with pytest.raises(ValueError, match="one bout twice, with other options"):
        average_cycles([first, second])


def test_results_of_two_releases_are_not_compared_without_a_note():
    old, new = planted("x", "a", 0.1), planted("y", "b", 0.2)
    new.report["model_ids"] = ["its content"]
    assert "1 of 2 bouts are from release 0.2.0" in average_cycles([old, new]).notes[0]
    assert not any("0.2.0" in note for note in average_cycles([new]).notes)


def test_links_are_followed_once_and_a_broken_one_is_refused():
    for fly in "xyz":
        planted(fly, "g", 0.1).save(f"all/{fly}")
    Path("chosen").mkdir()
    for name, target in {"1": "../all/x", "2": "../all/z", "again": "1", "loop": "."}.items():
        Path("chosen", name).symlink_to(target)
    assert average_cycles("chosen").groups["g"].flies == ("x", "z")
    Path("all/z").rename("all/w")
    with pytest.raises(ValueError, match="2 is a link to nothing"):
        average_cycles("chosen")


@pytest.mark.parametrize("name", ["muscles.csv", "differences.csv", "cycles.csv", "cycles.png"])
def test_the_users_own_tables_are_kept(flyleg, name):
    for group in "ab":
        planted("x", group, 0.1).save(f"bouts/{group}")
    mine = write_text(f"o/{name}", "mine")
    assert f"{name} was not written" in flyleg("cycles", "bouts", "--out", "o", fails=True)
    assert list(Path("o").iterdir()) == [mine] and mine.read_text() == "mine"


def test_differences_of_other_groups_are_removed_unless_the_user_has_edited_them():
    bouts, path = [planted("x", group, 0.1) for group in "ab"], Path("o/differences.csv")
    assert path in average_cycles(bouts).save("o")
    average_cycles(bouts[:1]).save("o")
    assert not path.exists()
    path.write_text("mine")
    average_cycles(bouts[:1]).save("o")
    assert path.read_text() == "mine"


def test_groups_that_do_not_walk_are_cut_by_one_joint():
    control, mutant = (planted("x", name, 0.1, walks=False) for name in ("control", "mutant"))
    mutant.recorded[:, 0] = -1.1 * mutant.recorded[:, 1]  # half a cycle from the knee
    assert average_cycles([mutant]).groups["mutant"].by == "hip"
    groups = average_cycles([control, mutant, planted("x", "walking", 0.1)]).groups
    assert [x.by for x in groups.values()] == ["knee", "knee", "stance"]


def test_pauses_repeated_bouts_and_still_groups_are_left_out_with_a_note():
    bout, still = planted("x", "g", 0.1), planted("x", "rest", 0.1, walks=False)
    still.recorded[:] *= 0.01
    averages = average_cycles(
        [bout, planted("x", "g", 0.1), planted("x", "g", 0.9, period=0.3, cycles=1), still]
    )
    assert list(averages.groups) == ["g"] and averages.groups["g"].cycles.tolist() == [6]
    assert all(x in " ".join(averages.notes) for x in ("counted once", "over twice", "group rest"))
    with pytest.raises(ValueError, match="No bout has a whole cycle"):
        average_cycles([still])
    with pytest.raises(ValueError, match="different models"):
        average_cycles([bout, planted("y", "g", 0.1, model="other.xml")])


def test_the_command_writes_tidy_tables_and_a_figure_in_which_names_stay_text(flyleg):
    for k, (fly, group) in enumerate([("=1+1", "$walk^$"), ("y", "$walk^$"), ("y", "_groom")]):
        planted(fly, group, 0.1 + k / 10, walks=k < 2).save(f"bouts/{k}")
    report = json.loads(flyleg("cycles", "bouts", "--out", "o", "--format", "svg", "--json"))
    with Path("o/cycles.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == (3 + 2) * 2 * 50 and {x["fly"] for x in rows} == {"", "'=1+1", "y"}
    assert report["differences"][0]["test"] == "too few flies"
    figure = Path("o/cycles.svg").read_text(encoding="utf-8")
    assert all(x in figure for x in ("$walk^$", "_groom", "left foreleg", "model physiological"))
    assert "holds no result" in flyleg("cycles", "o", "--out", "p", fails=True)
    assert "stance, hip, knee" in flyleg("cycles", "bouts", "--by", "toe", "--out", "p", fails=True)
    Path("bouts/0/repeats.npz").write_bytes(b"PK\x03\x04")
    assert "no readable result" in flyleg("cycles", "bouts", "--out", "p", fails=True)


def test_a_figure_stays_only_as_long_as_it_shows_the_table():
    first, second = (average_cycles([planted("x", "g", level)]) for level in (0.1, 0.2))
    with output_folder("out"):
        first.save("out")
        write_text("out/cycles.svg", "the first")
    write_text("out/cycles.pdf", "mine")
    for averages, left in (first, {".csv", ".pdf", ".svg"}), (second, {".csv", ".pdf"}):
        averages.save("out")
        assert {x.suffix for x in Path("out").glob("cycles.*")} == left


def six_legs(group, level):
    """Each leg has its own period. Its muscles peak at 0.3 of its step, but `lh`'s stay level."""
    limb, bout = load_limb("fly"), planted("x", group, level, cycles=2, model="fly")
    phase = (bout.time[:, None] / np.linspace(0.08, 0.11, 6) + 0.5 + 1e-9) % 1
    levels = level * (1 + 0.5 * np.cos(2 * np.pi * (phase - 0.3)) * np.not_equal(LEGS, "lh"))
    names = {"muscles": dict.fromkeys(limb.muscles), "joints": limb.joints, "legs": LEGS}
    report = bout.report | names | {"leg": None, "unrecorded": ["rf_long_tendon"]}
    arrays = {"activations": levels.repeat(20, 1)[None], "recorded": phase.repeat(7, 1)}
    return replace(bout, report=report, stance=phase < 0.6, **arrays)


def test_each_of_six_legs_is_cut_by_its_own_steps():
    averages = average_cycles([six_legs("a", 0.1), six_legs("b", 0.2)])
    seconds = [averages.groups[f"a ({leg})"].seconds for leg in LEGS]
    assert seconds == pytest.approx(np.linspace(0.08, 0.11, 6), abs=0.002)
    peaks = {x["muscle"]: x["peak_phase"] for x in averages.summary() if x["group"] == "a"}
    assert peaks["lh_tibia_flexor"] is None and peaks["rf_long_tendon"] is None
    assert [peaks[f"{x}_long_tendon"] for x in ("lf", "rh")] == pytest.approx([0.3] * 2, abs=0.03)
    differences = [x["difference"] for x in averages.differences()]
    assert differences == pytest.approx([0.1] * 119, abs=0.003)

    rates = {}
    for row in averages.by_leg["lh"].rates():
        rates.setdefault((row["group"], row["neuron"]), []).append(row["rate_hz"])
    steady = firing_rates(np.full((2, 120), 0.2), "fly")
    for name in steady.columns[2 * 69 : 3 * 69]:
        assert rates["b", name] == pytest.approx([steady[name][0]] * 100, abs=1e-3)
    neuron = [x.name for x in averages.neurons].index("tibia_extensor_fast")
    assert 0 < PHASES[averages.groups["a (rh)"].rates[0, :, neuron].argmax()] < 0.15  # it leads
    assert {x["pool"] for x in averages.by_leg["rf"].rates()} == {
        x["muscle"] for x in averages.by_leg["rf"].traces()
    }


def test_each_leg_has_its_own_figures(flyleg):
    bout = six_legs("a", 0.1)
    bout.stance[:, 1:], bout.recorded[:, 7:] = True, 0.0  # only `lf` moves
    bout.report["unrecorded"] = ["lf_long_tendon"]
    replace(
        bout, excitations=bout.activations, simulated=bout.recorded, reserves=bout.recorded
    ).save("b")
    assert "group a (rh) has no whole cycle" in flyleg(
        "cycles", "b", "--out", "o", "--format", "svg"
    )
    assert {x.name for x in Path("o").glob("*.svg")} == {"cycles_lf.svg", "neurons_lf.svg"}
    figure = Path("o/neurons_lf.svg").read_text(encoding="utf-8")
    assert all(x in figure for x in ("Group a (lf)", "intermediate", "long_tendon: no claw"))
    assert "lf_tibia_flexor,lf_tibia_flexor_fast,1.0" in Path("o/neurons.csv").read_text()
    average_cycles([planted("x", "g", 0.1)]).save("o")
    assert {x.name for x in Path("o").glob("[a-z]*")} == {"cycles.csv", "muscles.csv"}
