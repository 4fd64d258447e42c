import dataclasses
import json
import signal
import subprocess
import sys
from pathlib import Path

import mujoco
import numpy as np
import pytest
from joblib import parallel_config
from msgspec.structs import replace
from scipy import stats

import flyleg_envs
from flyleg_envs.biomech import build, calibrate, forward_dynamics
from flyleg_envs.biomech.calibration.genes import genomes
from flyleg_envs.biomech.calibration.replays import engine_for, errors
from flyleg_envs.biomech.calibration.search import Population, Search
from flyleg_envs.biomech.conversion.muscle_fit import survey_mujoco
from flyleg_envs.biomech.osim.results import Table
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.cli import main
from flyleg_envs.engines import make_engine
from flyleg_envs.files import asset
from flyleg_envs.model.anatomy import load_anatomy, save_anatomy
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.motion.clip_file import write_clip
from flyleg_envs.statics.demand import replay
from tests.slurm import needs_slurm, own_jobs, slurm, wait_until


@pytest.fixture(scope="module")
def motions(brisk):
    """What the true pendulum does in OpenSim under strong drives, at two rates."""
    time = 0.002 * np.arange(31)
    drives = (0.3 + 0.3 * np.cos(rate * time[:, None] + [0, np.pi]) for rate in (110, 160))
    moved = (forward_dynamics(brisk, Table(time, ("front", "back"), x)) for x in drives)
    return tuple(result.clip for result in moved)


@pytest.fixture(scope="module")
def planted(brisk):
    """The pendulum with muscles that are too weak, too slow and too slack."""
    wrong = {"peak_force": 85.0, "max_velocity": 16.0, "optimal_fiber_length": 1.02}
    muscles = (replace(x, opensim=replace(x.opensim, **wrong)) for x in brisk.muscles)
    return replace(brisk, muscles=tuple(muscles))


def search_of(anatomy, clips, population=12, engine="auto", seed=0):
    return Search(
        genomes(anatomy)["link"], clips, population, seed, engine, 1, Path("o/search_link.npz")
    )


def evolve(search, generations, path, workers=1):
    return dataclasses.replace(search, generations=generations, path=path).evolve(workers, False)


def test_the_search_recovers_the_motion_from_planted_errors(planted, motions):
    sizes = {"population": 32, "generations": 12, "workers": 1}
    done = calibrate(planted, out="found", clips=motions, **sizes)
    assert done.report["confirmed"]
    for replays in done.report["replays"].values():
        for x in replays.values():
            assert x["after"]["rmse_deg"]["swing"] < min(1, x["before"]["rmse_deg"]["swing"] / 5)
    assert load_anatomy("found/calibrated.toml") == done.anatomy
    forces = [muscle.opensim.force for muscle in done.anatomy.muscles]
    np.testing.assert_allclose(Rig("found/calibrated.osim").peak_force, forces)
    assert load_limb("found/calibrated.xml").muscles == ("front", "back")


def test_a_declared_action_is_restored_or_else_reported(brisk, motions):
    # A front muscle that runs 3 µm behind the hinge, which 10 µm at each end can mend.
    front, back = brisk.muscles
    path = tuple(replace(x, position=(-0.003, *x.position[1:])) for x in front.path)
    wrong = replace(front, path=path, action=("-swing",))
    swing = replace(brisk.joints[0], range=(-0.005, 0.005))
    segments = tuple(replace(x, joints=(swing,) * len(x.joints)) for x in brisk.segments)
    table = replace(brisk, muscles=(wrong, back), segments=segments)

    def arms(anatomy):
        rig = Rig(anatomy)
        return [(rig.pose(np.array([x])), rig.moment_arms()[0, 0])[1] for x in swing.range]

    assert min(arms(table)) > 0
    done = calibrate(table, out="kept", clips=motions, population=24, generations=4, workers=1)
    assert max(arms(done.anatomy)) < 0 and done.anatomy.muscles[0].action == ("-swing",)
    assert done.report["joints"]["link"]["broken_actions"] == []

    hopeless = replace(brisk, muscles=(replace(front, action=("+swing",)), back))
    clips = [write_clip(clip, f"{index}.csv") for index, clip in enumerate(motions)]
    words = ["biomech", "calibrate", save_anatomy(hopeless, "t.toml"), "--clips", *clips]
    words += ["--out", "o", "--population", 4, "--generations", 1, "--workers", 1]
    assert main(list(map(str, words))) == 1
    assert json.loads(Path("o/report.json").read_text())["joints"]["link"]["broken_actions"] == [
        "front"
    ]


def test_opensim_runs_the_same_search(planted, motions):
    fast, slow = (
        evolve(search_of(planted, motions, 8, engine), 1, Path(f"{engine}.npz"))
        for engine in ("auto", "opensim")
    )
    assert np.array_equal(fast.genes, slow.genes) and fast.errors.max() > 0.1
    # MuJoCo's force falls off sooner at high speed, so the two agree on the order, not the digits.
    assert stats.spearmanr(fast.errors.ravel(), slow.errors.ravel()).statistic > 0.8


def test_stopping_and_workers_make_no_difference_and_the_seed_does(planted, motions):
    search, state = search_of(planted, motions), np.random.get_state()[1].copy()  # noqa: NPY002
    whole = evolve(search, 3, Path("whole.npz"))
    assert np.array_equal(state, np.random.get_state()[1])  # noqa: NPY002
    evolve(search, 2, Path("parts.npz"))
    with parallel_config("sequential"):  # the test of jobs compares with another process
        assert np.array_equal(evolve(search, 3, Path("parts.npz"), 2).genes, whole.genes)
    other = search_of(planted, motions, seed=1)
    assert not np.array_equal(evolve(other, 3, Path("other.npz")).genes, whole.genes)
    with pytest.raises(ValueError, match="another table, clips, population, seed"):
        evolve(other, 3, Path("whole.npz"))
    Path("whole.npz").write_bytes(Path("whole.npz").read_bytes()[:100])
    with pytest.raises(ValueError, match="Delete it"):
        evolve(search, 3, Path("whole.npz"))


def test_errors_stored_by_an_older_objective_are_found_anew(planted, motions):
    search = search_of(planted, motions)
    whole = evolve(search, 2, Path("whole.npz"))
    evolve(search, 1, Path("old.npz"))
    with np.load("old.npz") as stored:
        stale = {"errors": 0 * stored["errors"], "start": 9 * stored["start"]}
        fields = {**stored, **stale, "stamp": search.stamp(1)}
    np.savez("old.npz", **fields)
    resumed = evolve(search, 2, Path("old.npz"))
    assert np.array_equal(resumed.genes, whole.genes)
    np.testing.assert_allclose(resumed.start, whole.start)


def test_the_command_sends_each_joint_off_as_a_job(flyleg, planted, motions):
    clips = [write_clip(clip, f"{index}.csv") for index, clip in enumerate(motions)]
    words = [
        "biomech",
        "calibrate",
        save_anatomy(planted, "t.toml"),
        "--clips",
        *clips,
        "--out",
        "o",
    ]
    words += ["--population", 24, "--generations", 6, "--workers", 1]
    report = json.loads(flyleg(*words, "--slurm", "cluster=local", "timeout_min=5", "--json"))
    assert (
        report["joints"]["link"]["generations"] == 6
        and len(list(Path("o/jobs").glob("*.log"))) == 1
    )
    search = search_of(planted, tuple(map(flyleg_envs.load_clip, clips)), 24)
    here = evolve(search, 6, Path("here.npz"))
    assert np.array_equal(search.saved().genes, here.genes)
    assert {Path(x).name for x in report["files"]} >= {"fronts.png", "report.md", "calibrated.osim"}
    assert "Choose from link" in flyleg(*words, "--joints", "knee", fails=True)
    assert "at least 4" in flyleg(*words, "--population", 3, fails=True)
    assert "two or more" in flyleg(*words, "--clips", clips[0], fails=True)
    assert "would replace" in flyleg(*words, "--out", ".", "--name", "t", fails=True)
    Path("o/calibrated.toml").write_text("edited")
    flyleg(*words)
    assert [x.read_text() for x in Path("o/earlier").glob("*.toml-*/*")] == ["edited"]


@needs_slurm
def test_on_slurm_jobs_are_requeued_outlive_a_failure_and_are_cancelled():
    clips = [
        write_clip(flyleg_envs.Clip(x.time[:25], x.qpos[:25]), f"{k}.csv")
        for k, x in enumerate(map(flyleg_envs.load_clip, ("walk", "groom")))
    ]
    words = ["biomech", "calibrate", "--clips", *clips, "--out", "o", "--joints", "coxa", "tibia"]
    words += ["--population", "4", "--generations", "100000", "--engine", "mujoco"]
    words += ["--slurm", "timeout_min=5"]
    command = [sys.executable, "-m", "flyleg_envs.cli", *words]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)

    def generations():
        with np.load("o/search_tibia.npz") as search:
            return len(search["history"])

    try:
        wait_until(Path("o/search_tibia.npz").exists)
        coxa, tibia = sorted(own_jobs())
        assert slurm("squeue", "--noheader", "--format=%C", "--job", tibia).strip() == "1"
        assert "SRUN_CPUS_PER_TASK=1" in next(Path("o/jobs").glob("*_submission.sh")).read_text()
        slurm("scancel", coxa)
        slurm("scancel", "--signal=USR2", tibia)  # what comes before the time limit
        wait_until(lambda: own_jobs() == {tibia: "PENDING"})
        reached = generations()
        # SLURM will not launch a job in the second that it was requeued.
        slurm("scontrol", "update", f"job={tibia}", "StartTime=now+3")
        wait_until(lambda: generations() > reached)
        assert process.poll() is None
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.communicate(timeout=60)[1]
        wait_until(lambda: not own_jobs())
    finally:
        process.kill()
        for job in own_jobs():
            slurm("scancel", job)


def test_a_muscle_over_two_joints_is_refused():
    with pytest.raises(ValueError, match="two_joint_flexor crosses 2 joints"):
        genomes(load_anatomy("arm"))


def test_a_muscle_without_a_path_or_an_opensim_block_is_refused():
    table = load_anatomy("published")
    bare = replace(table, muscles=tuple(replace(x, opensim=None) for x in table.muscles))
    for unfit in "foreleg", bare:
        with pytest.raises(ValueError, match=r"does not have both.*such as published"):
            calibrate(unfit, out="out")


def test_genes_span_the_papers_bounds():
    start = load_anatomy("published")
    found = genomes(start)
    assert {name: len(x.muscles) for name, x in found.items()} == {
        "coxa": 7,
        "trochanter": 6,
        "tibia": 2,
    }
    tibia, old = found["tibia"], start.muscles[14]
    assert tibia.express(tibia.start()).muscles[14].path == old.path
    for gene, factors, shift in (0.0, (0.3, 0.4, 0.8, 0.8), -0.01), (1.0, (3, 2.4, 1.2, 1.2), 0.01):
        genes = np.full(26, gene)
        new = tibia.express(genes).muscles[14]
        keys = "peak_force", "max_velocity", "optimal_fiber_length", "tendon_slack_length"
        ratios = [getattr(new.opensim, key) / getattr(old.opensim, key) for key in keys]
        assert ratios == pytest.approx(factors, rel=1e-5)
        assert np.subtract(new.path[2].position, old.path[2].position) == pytest.approx(
            [shift] * 3, abs=1e-6
        )
        assert set(tibia.at_bounds(genes).values()) == {"upper" if gene else "lower"}
    assert tibia.at_bounds(tibia.start()) == {}


@pytest.mark.parametrize("joint", ["coxa", "trochanter", "tibia"])
def test_a_member_of_the_batch_has_its_candidates_muscles(joint):
    start, walk = load_anatomy("published"), flyleg_envs.load_clip("walk")
    genome, own = genomes(start)[joint], list(genomes(start)[joint].muscles)
    candidate = genome.express(np.random.default_rng(0).uniform(0.2, 0.8, len(genome.start())))
    engine, rig = engine_for([start, candidate], start, "auto"), Rig(candidate)
    engine.qpos[:], engine.qvel[:], engine.act[:] = walk.qpos[50], walk.qvel[50], 1.0
    engine.forward()
    rig.pose(walk.qpos[50], walk.qvel[50])
    np.testing.assert_allclose(engine.muscle_length[1], rig.lengths(), atol=1e-4)
    assert abs((engine.muscle_force[1] + rig.forces(1.0)) / rig.peak_force)[own].max() < 0.15


def test_the_error_is_scaled_by_range_with_a_floor():
    wanted = np.sin(np.linspace(0, 9, 50))[:, None] * [1.0, 0.01]
    angles = wanted + np.random.default_rng(0).normal(0, 0.02, wanted.shape)
    found, (wide, narrow) = errors(angles, wanted), np.ptp(wanted, axis=0)
    r = stats.pearsonr(angles, wanted, axis=0).statistic
    rmse, floor = np.sqrt(np.mean((angles - wanted) ** 2, axis=0)), np.radians(10)
    expected = rmse / [wide, floor] + (1 - r**2) * [1, narrow / floor]
    np.testing.assert_allclose(found.error, expected)
    assert not errors(-wanted, wanted).r_squared.any()
    assert (errors(np.nan * wanted, wanted).error == 100).all()


def test_only_those_good_at_both_are_kept():
    found = np.array([[0.01, 1.9], [0.2, 0.3], [0.21, 0.1], [0.3, 0.4], [0.9, 0.01]])
    population = Population(np.zeros((5, 1)), found, np.array([1.0, 2.0]), np.empty((0, 2)), 0.0)
    assert (sorted(population.front()), population.kept().tolist()) == ([0, 1, 2, 4], [2, 1])


def test_the_shipped_files_follow_from_the_shipped_table():
    table = load_anatomy("calibrated")
    assert asset("models", "calibrated.xml").read_text(encoding="utf-8") == to_mjcf(table)
    assert (
        asset("models", "calibrated.osim").read_bytes() == build(table, "built.osim").read_bytes()
    )
    rig, rng = Rig("calibrated"), np.random.default_rng(1)
    qpos = rig.random_poses(30, rng)
    wanted = []
    for angles in qpos:
        rig.pose(angles)
        wanted.append(rig.forces(1.0))
    found = survey_mujoco(load_limb("calibrated").model, qpos, 0 * qpos).isometric
    assert np.sqrt(np.mean(((found - wanted) / rig.peak_force) ** 2)) < 0.025


@pytest.mark.parametrize("name", ["walk", "groom"])
def test_the_shipped_model_halves_the_replay_error(converted, name):
    clip, found = flyleg_envs.load_clip(name), []
    for anatomy in (converted.anatomy, load_anatomy("calibrated")):
        engine = make_engine(mujoco.MjModel.from_xml_string(to_mjcf(anatomy)), 1, "mujoco")
        found.append(errors(replay(engine, clip, range(7), range(15))[0], clip.qpos))
    before, after = found
    assert (
        after.error.mean() < before.error.mean() / 2 and after.rmse.mean() < before.rmse.mean() / 2
    )
