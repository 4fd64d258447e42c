import itertools
import json
import shutil
from functools import partial
from pathlib import Path

import gymnasium as gym
import mujoco
import numpy as np
import pytest
from scipy import stats

from flyleg_envs import Clip, evaluate, load_clip
from flyleg_envs.control import optimize
from flyleg_envs.files import asset
from flyleg_envs.motion.clip_file import write_clip
from flyleg_envs.training.config import to_yaml
from flyleg_envs.training.sweeps.ablation import idle_score
from flyleg_envs.training.sweeps.analysis import report
from flyleg_envs.training.sweeps.comparison import compare, holm, interval, rank_tests, seed_warning
from flyleg_envs.training.sweeps.curves import read_curves
from flyleg_envs.training.sweeps.grid import cells_of, split_overrides

PUBLISHED = Path(__file__).parents[2] / "docs" / "ablation"
SHORT = "+env.arguments.max_episode_steps=10"
TINY = [
    *("steps=512", "checkpoints=2", "algo.envs=8", "algo.options.n_steps=32"),
    *("algo.options.batch_size=128", "clips=[walk]", "out=with space", "seeds=1"),
    *("optimal=false", "precision=double"),
]
TWO = "variants=[Armature,ArmatureDamping]"


def cells(*words):
    grid, each, _ = split_overrides(words)
    return {cell.name: cell for cell in cells_of(grid, each)}


def passive(cell):
    env = cell.config.env
    model = gym.make(env.id, **env.arguments).unwrapped.model
    return np.array([model.dof_armature, model.dof_damping, model.jnt_stiffness])


def plant_finished_runs(words):
    """Runs of a released version, which had no `precision`, in place of training."""
    for name, cell in cells(*words).items():
        stored = Path(__file__).parents[1] / "release/0.1.0/finished"
        run = shutil.copytree(stored, Path("with space", name, "seed0"))
        (run / "config.yaml").write_text(to_yaml(cell.config).replace("precision: double\n", ""))


def test_it_does_only_what_is_missing_and_leaves_out_a_failure(flyleg):
    words = [*TINY, SHORT, "hydra/launcher=basic"]
    plant_finished_runs([*words, TWO])
    runs = Path("with space/walk")
    kept = (runs / "Armature/seed0/policy.npz").stat().st_mtime_ns
    broken = runs / "ArmatureDamping/seed0"
    summary = json.loads((broken / "run.json").read_text())
    (broken / "run.json").write_text(json.dumps(summary | {"result": None}))
    (broken / "checkpoints").mkdir(exist_ok=True)
    (broken / "checkpoints/latest.pt").write_bytes(b"cut short")
    three = "variants=[Armature,ArmatureStiffness,ArmatureDamping]"
    said = flyleg("ablate", *words, three, fails=True)
    assert "2 of 3 runs to do" in said and "Too few seeds" in said
    assert "walk/ArmatureDamping/seed0 failed" in said and "damaged" in said
    assert "| Armature | ArmatureStiffness |" in said
    assert (runs / "Armature/seed0/policy.npz").stat().st_mtime_ns == kept
    assert "damaged" not in (runs / "ArmatureStiffness/seed0/log.txt").read_text()
    assert "has other settings" in flyleg("ablate", *words, TWO, "steps=600", fails=True)


def test_an_ablation_from_before_there_was_a_precision_goes_on_in_double(flyleg):
    words = [*TINY, "variants=[Armature]"]
    plant_finished_runs(words)
    said = json.loads(flyleg("ablate", *words, "--json"))
    assert round(said["clips"]["walk"]["variants"]["Armature"]["no_excitation"], 2) == 0.11
    assert all(Path(path).stat().st_size for path in said["files"].values())
    said = flyleg("ablate", *words, "precision=single", fails=True)
    assert "has other settings: precision is double" in said


def test_a_leg_that_is_no_longer_asked_for_still_fixes_the_settings(flyleg):
    plant_finished_runs([*TINY, TWO])
    said = flyleg("ablate", *TINY, "variants=[ArmatureStiffness]", "steps=600", fails=True)
    assert "Armature/seed0/config.yaml has other settings: steps is 512" in said
    said = json.loads(flyleg("ablate", *TINY, "variants=[Armature]", "--json"))
    assert list(said["clips"]["walk"]["variants"]) == ["Armature"]


def test_the_optimal_score_is_given_where_it_applies(flyleg, monkeypatch):
    quick = partial(optimize, iterations=8, engine="mujoco")
    monkeypatch.setattr("flyleg_envs.training.sweeps.ablation.optimize", quick)
    walk = load_clip("walk")
    write_clip(Clip(walk.time[:25], walk.qpos[:25]), "short.csv")
    words = [*TINY, "variants=[Armature]", "optimal=true", "+env.arguments.clip=short.csv"]
    words.append("conditions={calm:{},noisy:{perturbations:[{type:motor_noise,strength:0.1}]}}")
    plant_finished_runs(words)
    said = json.loads(flyleg("ablate", *words, "--json"))
    calm, noisy = (x["variants"]["Armature"] for x in said["clips"]["walk"]["conditions"].values())
    idle = evaluate("zero", "FlyLegTrack-Walk-Armature-v0", clip="short.csv").score
    assert calm["no_excitation"] == pytest.approx(idle) and calm["optimal"] > idle + 0.1
    assert noisy["optimal"] is None and "cannot plan for perturbations" in said["notes"][0]


def test_on_the_papers_leg_the_variants_are_its_ids():
    envs = [cell.config.env for cell in cells("env=groom", TWO).values()]
    assert [(env.id, env.arguments) for env in envs] == [
        ("FlyLegTrack-Groom-Armature-v0", {}),
        ("FlyLegTrack-Groom-ArmatureDamping-v0", {}),
    ]


@pytest.mark.parametrize(
    "task", [["env.id=FlyLegFollow-v0"], ["env=walk", "+env.arguments.model=physiological"]]
)
def test_on_another_model_legs_have_its_own_values_or_factors_on_them(task):
    model = mujoco.MjModel.from_xml_path(str(asset("models", "physiological.xml")))
    own = np.array([model.dof_armature, model.dof_damping, model.jnt_stiffness])
    grid = ["variants=[ArmatureStiffness]", "armature=2x", "stiffness=[0.5x,0.3]"]
    found = {cell.labels["variant"]: passive(cell) for cell in cells(*task, *grid).values()}
    assert np.ptp(own[0]) > 0 and len(found) == 3
    np.testing.assert_array_equal(found["ArmatureStiffness"], own * [[1], [0], [1]])
    np.testing.assert_array_equal(found["armature-2x_stiffness-0.5x"], own * [[2], [1], [0.5]])
    expected = own * [[2], [1], [0]] + [[0], [0], [0.3]]
    np.testing.assert_array_equal(found["armature-2x_stiffness-0.3"], expected)


def test_a_model_with_no_armature_gets_the_papers_in_its_variants():
    model = mujoco.MjModel.from_xml_path(str(asset("models", "foreleg.xml")))
    made = cells("env=walk", "+env.arguments.model=foreleg", "variants=[Armature,ArmatureDamping]")
    bare, damped = map(passive, made.values())
    assert not model.dof_armature.any()
    np.testing.assert_array_equal(bare, np.repeat([[0.0005], [0], [0]], 7, axis=1))
    np.testing.assert_array_equal(damped, [bare[0], model.dof_damping, bare[2]])


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("variants=[Spring]", "choices from Armature"),
        ("seed=3", "Use seeds="),
        ("+env.arguments.damping=1", "sets env.arguments.damping itself"),
        ("damping=[-1]", "damping is '-1.0'. Give a number"),
        ("damping=[0.02,1x]", "damping-0.02 and damping-1x are the same leg"),
        ("env=groom", "Give only one"),
        ("conditions=[calm]", "Give each condition its arguments"),
        ("conditions={a/b:{}}", "names a folder"),
        ("conditions={soft:{damping:0}}", "Use damping=[...]"),
        ("conditions={calm:{pushh:0}}", "unexpected keyword argument 'pushh'"),
        ("learner=mine.py:learn", "checkpoints=2 is for the built-in learners"),
        ("curves=mine.csv", "Nothing is trained"),
        ("hydra/launcher=ray", "Choose from joblib"),
        ("hydra.launcher.partition=cpu", "joblib does not take hydra.launcher.partition"),
    ],
)
def test_bad_settings(flyleg, override, message):
    assert message in flyleg("ablate", *TINY, override, fails=True)


@pytest.mark.parametrize("seed", range(5))
def test_rank_tests_equal_a_count_of_all_orderings(seed):
    a, b = np.random.default_rng(seed).normal([[0.8], [0]], 1, (2, 5))
    (test,) = rank_tests({"a": a, "b": b})
    wins, pooled = np.sum(a[:, None] > b), np.append(a, b)
    splits = [np.isin(range(10), chosen) for chosen in itertools.combinations(range(10), 5)]
    others = np.array([np.sum(pooled[split][:, None] > pooled[~split]) for split in splits])
    assert test["u"] == wins
    assert test["p"] == pytest.approx(np.mean(abs(others - 12.5) >= abs(wins - 12.5)))
    assert test["effect"] == pytest.approx(np.sign(a[:, None] - b).mean())


def test_ties_do_not_make_too_few_seeds_significant():
    (test,) = rank_tests({"a": np.full(3, 0.5), "b": np.full(3, 0.2)})
    assert test["p"] == pytest.approx(
        2 / 20
    )  # of the 20 ways to split six runs, two are so extreme
    assert "cannot fall below 0.1," in seed_warning([3, 3])


def test_an_early_score_is_left_out_and_not_guessed():
    late = [{"done": 0, "steps": 0, "score": 0.0}, {"done": 1, "steps": 9, "score": 1.0}]
    often = [{"done": k / 20, "steps": k, "score": 0.5} for k in range(21)]
    result = compare({"a": [often], "b": [often, late]}, {"a": 0.1, "b": 0.1})
    assert list(result["tests"]) == ["late", "late_gain"]


def test_holms_correction():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


def test_the_bootstrap_interval_agrees_with_scipys():
    sample = np.random.default_rng(0).exponential(size=8)
    expected = stats.bootstrap([sample], np.mean, method="percentile", rng=1).confidence_interval
    assert [interval(sample)[end] for end in ("low", "high")] == pytest.approx(expected, rel=0.05)


def test_four_variants_need_five_seeds():
    assert "Use seeds=5 or more" in seed_warning([4] * 4)
    assert seed_warning([5] * 4) is None


def test_a_head_start_is_told_from_learning():
    def curves(start):
        line = [{"done": k / 20, "steps": k, "score": start + k / 100} for k in range(21)]
        return [[row | {"score": row["score"] + seed / 1e3} for row in line] for seed in range(5)]

    starts = {"a": 0.0, "b": 0.125, "c": 0.25, "d": 0.5}
    result = compare({name: curves(start) for name, start in starts.items()}, starts)
    assert result["variants"]["b"]["early"]["mean"] == pytest.approx(0.125 + 0.025 + 0.002)
    assert result["variants"]["b"]["late"]["mean"] == pytest.approx(0.125 + 0.185 + 0.002)
    assert [test["p_holm"] for test in result["tests"]["early"]] == pytest.approx([12 / 252] * 6)
    assert [test["p_holm"] for test in result["tests"]["early_gain"]] == [1] * 6
    allowed = {name: start + 0.187 * (1 + start) for name, start in starts.items()}
    shares = compare({name: curves(start) for name, start in starts.items()}, starts, allowed)
    assert shares["variants"]["d"]["late_share"]["mean"] == pytest.approx(1 / 1.5)


def test_the_published_table_follows_from_the_published_curves(tmp_path):
    optimal = json.loads((PUBLISHED / "optimal.json").read_text())
    references = {
        name: {"no_excitation": idle_score(env), "optimal": optimal[env.id]}
        for name, env in ((name, cell.config.env) for name, cell in cells().items())
    }
    rows = read_curves(PUBLISHED / "curves.csv")
    result = report([x | references[f"{x['clip']}/{x['variant']}"] for x in rows], tmp_path)
    figures, files = result["clips"], result["files"]
    assert files["table"].read_bytes() == (PUBLISHED / "table.md").read_bytes()
    variants = [x for clip in ("walk", "groom") for x in figures[clip]["variants"].values()]
    assert len(variants) == 8
    assert all(x["seeds"] >= 8 and x["steps"][-1] >= 3e6 for x in variants)
