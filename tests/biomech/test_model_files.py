"""An .osim as people edit it: with parts disabled, reordered, added or put elsewhere."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from msgspec.structs import replace

from flyleg_envs import biomech
from flyleg_envs.biomech import Table, build, convert, forward_dynamics, static_optimization
from flyleg_envs.biomech.conversion.muscle_fit import survey_opensim
from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.biomech.osim.builder import assemble
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.files import asset, write_columns

TOOLS = {
    "id": biomech.inverse_dynamics,
    "so": static_optimization,
    "opensim so": lambda *given: static_optimization(*given, solver="opensim"),
    "cmc": lambda *given: biomech.computed_muscle_control(*given, look_ahead=0.005),
    "moco": biomech.direct_collocation,
    "analyze": biomech.analyze,
    "fd": lambda model, motion: forward_dynamics(model, static_optimization(model, motion), motion),
}


def saved(model, name="edited.osim"):
    model.finalizeConnections()
    model.printToXML(name)
    return name


def shuffled(path, seed):
    """With the joints, bodies, forces, constraints and markers each in a random order."""
    tree, rng = ElementTree.parse(path), np.random.default_rng(seed)
    for members in tree.iterfind("Model/*/objects"):
        members[:] = [members[k] for k in rng.permutation(len(members))]
    tree.write("shuffled.osim")
    return "shuffled.osim"


@pytest.mark.parametrize("tool", TOOLS)
def test_order_and_idle_parts_change_no_result(tool, limb, motion):
    """The model also has a disabled muscle, and a motor with a controller, which must not act."""
    extra = replace(limb.muscles[0], name="cut")
    model = assemble(replace(limb, muscles=(extra, *limb.muscles)))
    model.getMuscles().get("cut").set_appliesForce(False)
    motor, controller = opensim.CoordinateActuator("swing"), opensim.PrescribedController()
    motor.setName("swing_reserve")
    motor.setOptimalForce(100)
    model.addForce(motor)
    for actuator in motor, model.getMuscles().get("back"):
        controller.addActuator(actuator)
        controller.prescribeControlForActuator(actuator.getName(), opensim.Constant(0.5))
    model.addController(controller)

    got, expected = TOOLS[tool](shuffled(saved(model), 1), motion), TOOLS[tool](limb, motion)
    assert got.failed_frames == () and got.tables.keys() == expected.tables.keys()
    for name, table in expected.tables.items():
        for column in table.columns:
            margin = 0.02 * np.abs(table.values).max() + 1e-3
            assert got[name][column] == pytest.approx(table[column], abs=margin), name
        if name in ("excitations", "activations", "forces"):
            assert not got[name]["cut"].any()
    assert "left out: cut" in got.notes[0] and "swing_reserve" in got.notes[1]


def test_the_leg_converts_and_fits_markers_alike_in_any_order(converted):
    path = shuffled(asset("models", "published.osim"), 0)
    got = convert(path)
    assert got.anatomy.segments == converted.anatomy.segments
    for name, errors in converted.report["muscles"].items():
        assert got.report["muscles"][name] == pytest.approx(errors, abs=1e-3)
    trc = biomech.write_markers(path, "walk", "walk.trc")
    assert biomech.scale(path, trc, "scaled.osim", end=0.01)["factors"] == pytest.approx(
        biomech.scale("published", trc, "scaled.osim", end=0.01)["factors"]
    )
    ours, theirs = (biomech.inverse_kinematics(x, trc, end=0.004) for x in ("published", path))
    assert theirs["angles"].values == pytest.approx(ours["angles"].values, abs=1e-4)
    assert theirs.figures["tolerance_um"] == pytest.approx(ours.figures["tolerance_um"])


@pytest.mark.parametrize("switch", [("set_appliesForce", False), ("setMaxIsometricForce", 0.0)])
def test_a_disabled_muscle_stays_idle_whatever_is_asked_of_it(switch, limb, motion):
    model = assemble(limb)
    getattr(model.getMuscles().get("side"), switch[0])(switch[1])
    path = saved(model)
    emg = write_columns("emg.csv", {"time": motion.time, "side": np.ones(6)})
    guided = static_optimization(path, motion, measured=emg)
    assert np.array_equal(
        guided["forces"].values, static_optimization(path, motion)["forces"].values
    )
    driven, idle = (
        forward_dynamics(path, Table(motion.time, ("side",), np.full((6, 1), level)))
        for level in (1.0, 0.0)
    )
    assert np.array_equal(driven["angles"].values, idle["angles"].values)
    conversion = convert(path)
    assert [muscle.name for muscle in conversion.anatomy.muscles] == ["front", "back"]
    assert "left out: side" in conversion.report["notes"][0]
    biomech.scale(path, biomech.write_markers(limb, motion, "m.trc"), "scaled.osim")
    assert not static_optimization("scaled.osim", motion)["forces"]["side"].any()


def test_a_muscles_greatest_control_is_kept_to(pendulum, swing):
    model = assemble(pendulum)
    for muscle in model.getMuscles():
        muscle.set_max_control(0.01)
    assert static_optimization(saved(model), swing)["activations"].values.max() == 0.01
    driven = forward_dynamics("edited.osim", Table(swing.time, ("back",), 1 + 0 * swing.qpos))
    assert driven["activations"].values.max() == pytest.approx(0.01)
    with pytest.raises(ValueError, match="max_control"):
        convert("edited.osim")


def moved_out(path, part):
    """Into the model's own list of components, where OpenSim's newer scripts put parts."""
    tree = ElementTree.parse(path)
    members = tree.find(f"{part}/..")
    ElementTree.SubElement(tree.find("Model"), "components").append(tree.find(part))
    members.remove(tree.find(part))
    tree.write("moved.osim")
    return "moved.osim"


def test_a_part_outside_its_set_is_counted_or_refused(pendulum, swing):
    heavy = replace(pendulum.segments[2], mass=1e-3)
    path = build(replace(pendulum, segments=(*pendulum.segments[:2], heavy)), "whole.osim")
    with pytest.raises(ValueError, match="back is where OpenSim's tools do not find it"):
        static_optimization(moved_out(path, ".//ForceSet/objects/*[@name='back']"), swing)
    moved = Path(moved_out(path, ".//BodySet/objects/*[@name='tip']"))
    moved.write_text(moved.read_text().replace("/bodyset/tip", "/tip"))
    assert convert(moved).anatomy.segments[-1].mass == 1e-3


def test_a_reversed_joint_is_refused_where_the_chain_matters(pendulum):
    tree = ElementTree.parse(build(pendulum, "leg.osim"))
    joint = tree.find(".//JointSet/objects/*[@name='link_joint']")
    parent, child = joint.find("socket_parent_frame"), joint.find("socket_child_frame")
    parent.text, child.text = child.text, parent.text
    tree.write("leg.osim")
    with pytest.raises(ValueError, match="link_joint is reversed"):
        convert("leg.osim")


def test_a_model_in_metres_has_true_units(pendulum, swing):
    """The same numbers, read as m and kg: one of its torques is 1e9 µN mm."""
    result = static_optimization(replace(pendulum, gravity=(0.0, 0.0, -9.81)), swing)
    assert (result["forces"].unit, result["torques"].unit) == ("N", "N m")
    peak = result.summary()["reserve_torques"]["peak_uN_mm"]["swing"]
    assert peak == pytest.approx(1e9 * np.abs(result["reserves"].values).max())


def test_a_converted_table_does_not_rebuild_a_pennate_muscle_without_its_pennation(pendulum):
    model = assemble(pendulum)
    model.getMuscles().get("front").set_pennation_angle_at_optimal(0.3)
    paths = saved(model), biomech.build(convert(saved(model)).anatomy, "again.osim")
    poses, speeds = np.linspace(-0.4, 0.4, 5)[:, None], np.zeros((5, 1))
    pennate, again, plain = (
        survey_opensim(Rig(x), poses, speeds).isometric[:, 0] for x in (*paths, pendulum)
    )
    assert np.abs(again - pennate).mean() < 0.5 * np.abs(plain - pennate).mean()
