"""A stretch of a motion gives what the whole motion gives there."""

import numpy as np
import pytest

from flyleg_envs import biomech
from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.biomech.osim.builder import assemble
from flyleg_envs.biomech.osim.model_file import write_xml
from flyleg_envs.files import write_columns
from flyleg_envs.motion.clip import Clip
from flyleg_envs.motion.library import load_clip


def gap(tool, table, *arguments, start, end, **options):
    """The largest difference, as a share of the whole result's largest value."""
    whole = tool(*arguments, **options)
    part = tool(*arguments, start=start, end=end, **options)
    assert part.time[[0, -1]] == pytest.approx([start, end]) and not part.failed_frames
    expected = whole[table].values[np.isin(whole.time, part.time)]
    return np.abs(part[table].values - expected).max() / np.abs(whole[table].values).max()


def test_a_joint_is_locked_at_one_angle():
    options = {"start": 0.02, "end": 0.04, "lock": ["tibia_pitch"]}
    assert gap(biomech.inverse_dynamics, "torques", "published", "walk", **options) < 1e-12


def test_a_measured_signal_has_one_scale(pendulum, swing):
    emg = write_columns("emg.csv", {"time": swing.time, "back": 50 * swing.time})
    options = {"start": 0.02, "end": 0.04, "measured": emg}
    assert gap(biomech.static_optimization, "activations", pendulum, swing, **options) < 1e-9


def test_a_simulation_from_rest_starts_at_its_first_row(pendulum, swing):
    pull = biomech.Table(swing.time, ("back",), 0.02 + 0 * swing.qpos)
    assert gap(biomech.forward_dynamics, "angles", pendulum, pull, start=0.02, end=0.04) < 1e-9


def test_markers_give_the_same_angles():
    walk = load_clip("walk")
    markers = biomech.write_markers("published", Clip(walk.time[:16], walk.qpos[:16]), "m.trc")
    options = {"start": 0.02, "end": 0.026}
    assert gap(biomech.inverse_kinematics, "angles", "published", markers, **options) < 1e-3


@pytest.fixture
def loaded(pendulum, tmp_path):
    """The pendulum under a torque about its hinge that grows with time."""
    model = assemble(pendulum)
    load = opensim.PrescribedForce("load", model.getBodySet().get("link"))
    load.setTorqueFunctions(*(opensim.LinearFunction(x, 0.0) for x in (0.0, 0.0, 100.0)))
    load.thisown = False
    model.addForce(load)
    model.finalizeConnections()
    return write_xml(model, tmp_path / "loaded.osim")


def test_joint_loads_are_on_the_motions_clock(loaded, swing):
    """Newton's law gives the same load for the same forces, whenever they act."""
    result = biomech.analyze(loaded, swing, reserve=1e-4)
    model = opensim.Model(str(loaded))
    load = opensim.PrescribedForce.safeDownCast(model.getForceSet().get("load"))
    load.setTorqueFunctions(*(opensim.Constant(x) for x in (0.0, 0.0, 100 * swing.time[30])))
    steady = biomech.analyze(write_xml(model, loaded.with_name("steady.osim")), swing, reserve=1e-4)
    assert result["joint_forces"].values[30] == pytest.approx(steady["joint_forces"].values[30])


def test_cmc_applies_a_load_on_the_motions_clock(loaded, pendulum, swing):
    tools = biomech.computed_muscle_control, biomech.static_optimization
    tracked, static = (np.diff(x(loaded, swing, end=0.03)["forces"].values).mean() for x in tools)
    unloaded = np.diff(biomech.static_optimization(pendulum, swing, end=0.03)["forces"].values)
    assert abs(tracked - static) < 0.3 * abs(unloaded.mean() - static)
