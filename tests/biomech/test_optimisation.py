"""Static optimisation, CMC and direct collocation."""

import re
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.optimize import lsq_linear

from flyleg_envs.biomech import (
    computed_muscle_control,
    direct_collocation,
    forward_dynamics,
    static_optimization,
)
from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.biomech.osim.jobs import Job, job
from flyleg_envs.biomech.osim.trial import Trial
from flyleg_envs.biomech.tools import static
from flyleg_envs.engines import make_engine
from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.library import load_clip
from flyleg_envs.statics.demand import Demand, frame_activations
from flyleg_envs.statics.optimization import Capacity


@pytest.mark.parametrize("seed", range(20))
def test_the_activations_meet_the_conditions_of_an_optimum(seed):
    rng = np.random.default_rng(seed)
    joints, muscles = rng.integers(1, 8), rng.integers(1, 16)
    gain, torque = rng.normal(size=(2, 3, joints, muscles)), rng.normal(size=(2, 3, joints))
    reserve = 10 ** rng.uniform(-2, 0)
    ones, least = np.ones((2, 3, muscles)), np.full(muscles, 0.01)
    capacity = Capacity(gain.swapaxes(2, 3), 0 * ones, ones, least, np.ones(muscles))
    found = capacity.activations(torque, reserve)
    lacking = torque - np.einsum("...jm,...m->...j", gain, found)
    slope = found - np.einsum("...jm,...j->...m", gain, lacking) / reserve**2
    assert found == pytest.approx(np.clip(found - slope, 0.01, 1), abs=1e-6)


@pytest.mark.parametrize("name", ["walk", "groom"])
def test_opensim_and_an_engine_give_one_result_but_for_their_muscle_curves(name):
    model, clip = load_limb("calibrated").model, load_clip(name)
    demand, expected = Demand.of(model, clip), static_optimization("calibrated", clip)
    np.testing.assert_allclose(demand.torque, expected["torques"].values, atol=1e-4)
    found = frame_activations(make_engine(model, 1, "mujoco"), demand, range(7), range(15))[0]
    alike = np.corrcoef(found.T, expected["activations"].values.T).diagonal(15)
    assert np.median(alike) > 0.99 and alike.min() > 0.85


def test_the_fast_solver_agrees_with_opensims():
    window = {"start": 0.0, "end": 0.03}
    ours = static_optimization("published", "walk", passive_force=False, **window)
    theirs = static_optimization("published", "walk", solver="opensim", **window)
    assert theirs.failed_frames == ()
    assert ours["activations"].values == pytest.approx(theirs["activations"].values, abs=0.03)
    assert ours["forces"].values == pytest.approx(theirs["forces"].values, abs=0.3)
    assert ours["reserves"].values == pytest.approx(theirs["reserves"].values, abs=0.02)
    assert not list(Path.cwd().iterdir())


def test_a_frame_that_opensim_gets_wrong_has_failed(pendulum, swing, monkeypatch):
    def spoilt(*arguments):
        activations, forces, reserves = real(*arguments)
        forces[3] = 0
        return activations, forces, reserves

    real = static._run_opensim
    monkeypatch.setattr(static, "_run_opensim", spoilt)
    assert static_optimization(pendulum, swing, solver="opensim", end=0.01).failed_frames == (3,)


def test_the_fast_solver_counts_passive_force(pendulum):
    front, back = pendulum.muscles
    taut = replace(front, opensim=replace(front.opensim, optimal_fiber_length=0.55))
    limb = replace(pendulum, muscles=(taut, back))
    still = Clip(0.002 * np.arange(21), np.full((21, 1), 0.2), ("swing",))

    def drift(passive_force):
        held = static_optimization(limb, still, passive_force=passive_force, reserve=1e-4)
        return forward_dynamics(limb, held, still).figures["rmse_deg"]["swing"]

    assert drift(True) < 0.01
    assert drift(False) > 1


def test_reserves_report_what_weak_muscles_lack(pendulum, swing):
    weak = tuple(replace(m, opensim=replace(m.opensim, peak_force=1e-3)) for m in pendulum.muscles)
    lacking = static_optimization(replace(pendulum, muscles=weak), swing).summary()
    assert lacking["reserve_torques"]["percent_of_needed"] == pytest.approx(100, abs=0.1)
    enough = static_optimization(pendulum, swing).summary()
    assert enough["reserve_torques"]["percent_of_needed"] < 0.1


def _check_about_static_from_the_first_frame(result, pendulum, swing):
    assert (result.failed_frames, result.time[0]) == ((), 0)
    expected = static_optimization(pendulum, swing, end=0.04)["activations"].values
    net, net_expected = np.diff(result["activations"].values[:21]), np.diff(expected)
    assert np.corrcoef(net.T, net_expected.T)[0, 1] > 0.85
    assert net.mean() == pytest.approx(net_expected.mean(), rel=0.25)
    assert result.summary()["reserve_torques"]["percent_of_needed"] < 10
    replay = forward_dynamics(pendulum, result, swing, end=0.04)
    assert max(replay.figures["rmse_deg"].values()) < 3
    assert not list(Path.cwd().iterdir())


def test_cmc_finds_about_the_static_activations_and_forgets_where_it_started(pendulum, swing):
    early, late = (computed_muscle_control(pendulum, swing, start=x, end=0.046) for x in (0, 0.042))
    _check_about_static_from_the_first_frame(early, pendulum, swing)
    assert late["activations"].values == pytest.approx(early["activations"].values[-3:], abs=5e-4)


def test_collocation_has_no_ends_and_adds_no_co_contraction(pendulum, swing):
    result = direct_collocation(pendulum, swing)
    _check_about_static_from_the_first_frame(result, pendulum, swing)
    whole = result["activations"].values
    part = direct_collocation(pendulum, swing, start=0.042, end=0.05)["activations"].values
    assert part == pytest.approx(whole[21:26], abs=2e-3)
    least = static_optimization(pendulum, swing)["activations"].values
    assert whole.mean() == pytest.approx(least.mean(), rel=0.3)


def test_cmc_that_stops_early_keeps_the_frames_it_reached(pendulum, swing, monkeypatch):
    def stopped(work, *arguments):
        """Leave what OpenSim does when its optimiser gives up, here after 5 ms."""
        real(work, *arguments)
        states = work.folder / "cmc_states.sto"
        kept = re.split(r"\n\s+0\.00[5-9]", states.read_text())[0]
        for file in work.folder.glob("cmc_*"):
            file.unlink()
        states.write_text(kept)
        return "[error] Optimizer could not find a solution."

    real = Job.run
    monkeypatch.setattr(Job, "run", stopped)
    result = computed_muscle_control(pendulum, swing, end=0.01)
    assert result.failed_frames == (3, 4, 5)
    assert result.clip.qpos == pytest.approx(swing.qpos[:3], abs=0.01)
    assert "could not find a solution" in result.summary()["notes"][0]


def test_collocation_takes_locked_joints_and_says_when_it_has_not_converged(limb, motion):
    result = direct_collocation(limb, motion, end=0.008, lock=["sway"], max_iterations=2)
    assert result.locked_joints == ("sway",)
    assert result.failed_frames == (0, 1, 2, 3, 4)
    assert result.figures["status"] == "Maximum_Iterations_Exceeded"


def test_a_tool_that_stops_with_no_result_is_quoted(pendulum, swing):
    trial, tool = Trial.of(pendulum, swing), opensim.AnalyzeTool()
    tool.setModelFilename("absent.osim")
    with job(trial.rig.model, trial.states()) as work:
        log = work.run(tool, "", "(never)", (0, 1), False)
        with pytest.raises(RuntimeError, match=r"no result.*absent\.osim"):
            work.read("result.sto", [], trial.time, log)


def test_bad_settings_are_refused(pendulum, swing):
    with pytest.raises(ValueError, match="one of fast, opensim"):
        static_optimization(pendulum, swing, solver="best")
    with pytest.raises(ValueError, match="leaves out passive"):
        static_optimization(pendulum, swing, solver="opensim", passive_force=True)
    with pytest.raises(ValueError, match="reserve is 0"):
        static_optimization(pendulum, swing, reserve=0)
    with pytest.raises(ValueError, match="no angles for swing"):
        static_optimization(pendulum, "walk")


def test_cheap_reserves_do_not_stall_the_solver():
    """MuJoCo's solver alone stops short in several frames of these ill-conditioned problems."""
    trial = Trial.of("calibrated", "walk")
    capacity, torques, unit = trial.capacity(), trial.torques(), 1e-3
    needed = (torques - capacity.torques(capacity.passive)) / unit
    for frame, found in enumerate(capacity.activations(torques, unit)):
        gain = capacity.moment_arms[frame].T * capacity.active[frame] / unit
        problem = np.vstack([gain, np.eye(15)]), np.append(needed[frame], np.zeros(15))
        exact = lsq_linear(*problem, (capacity.least, 1), "bvls", tol=1e-14, max_iter=500)
        assert found == pytest.approx(exact.x, abs=1e-4)
