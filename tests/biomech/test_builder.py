import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from msgspec.structs import replace

from flyleg_envs.biomech import build
from flyleg_envs.biomech.osim.bindings import opensim
from flyleg_envs.biomech.osim.rig import Rig
from flyleg_envs.files import asset


def _words(path):
    """The tags, names and values of a model, without OpenSim's comments and version."""
    for element in ElementTree.parse(path).find("Model").iter():
        yield from (element.tag, element.get("name"))
        for word in (element.text or "").split():
            try:
                yield float(word)
            except ValueError:
                yield word


def test_the_shipped_model_is_what_the_table_builds(tmp_path):
    fresh = list(_words(build("published", tmp_path / "fresh.osim")))
    assert list(_words(asset("models", "published.osim"))) == pytest.approx(fresh, abs=1e-14), (
        "Run: flyleg biomech build published --out assets/models/published.osim"
    )


def _measure(path, poses):
    """Lengths, moment arms and forces, by OpenSim's own calls alone."""
    model = opensim.Model(str(path))
    state = model.initSystem()
    coordinates = list(model.getCoordinateSet())
    joints = [c for c in coordinates if not c.getLocked(state) and not c.isDependent(state)]
    muscles, rows = list(model.getMuscles()), []
    for qpos, qvel, activation in poses:
        for coordinate, angle, speed in zip(joints, qpos, qvel, strict=True):
            coordinate.setValue(state, angle, False)
            coordinate.setSpeedValue(state, speed)
        for muscle in muscles:
            muscle.setActivation(state, activation)
        model.realizeVelocity(state)
        rows.append(
            [
                [m.getTendonForce(state) / m.getMaxIsometricForce(), m.getLength(state)]
                + [m.computeMomentArm(state, coordinate) for coordinate in joints]
                for m in muscles
            ]
        )
    return np.array(rows)


def test_the_built_muscles_are_the_released_ones(released):
    rng = np.random.default_rng(0)
    angles = Rig("published").random_poses(12, rng)
    poses = [(q, rng.normal(0, 30, 7), a) for q, a in zip(angles, [0, 0.4, 1] * 4, strict=True)]
    error = np.abs(_measure(asset("models", "published.osim"), poses) - _measure(released, poses))
    assert error[..., 0].max() < 1e-3  # of peak force
    assert error[..., 1:].max() < 1e-5  # mm


def test_a_cross_section_gives_28_millinewtons_a_square_millimetre(pendulum):
    front, back = pendulum.muscles
    front = replace(front, opensim=replace(front.opensim, peak_force=None, cross_section=0.002))
    assert Rig(replace(pendulum, muscles=(front, back))).peak_force == pytest.approx([56, 200])


def test_the_passive_properties_can_be_left_out(tmp_path, pendulum):
    model = opensim.Model(str(build(pendulum, tmp_path / "bare.osim", passive=False)))
    assert model.getCoordinateSet().getSize() == 1
    assert [force.getName() for force in model.getForceSet()] == ["front", "back"]


def test_what_opensim_cannot_hold_is_refused_and_the_old_file_stays(tmp_path, pendulum):
    out = tmp_path / "model.osim"
    out.write_text("before")
    with pytest.raises(ValueError, match="front has no `opensim` or `mujoco` block"):
        build(replace(pendulum, muscles=(replace(pendulum.muscles[0], opensim=None),)), out)
    with pytest.raises(ValueError, match=r"OpenSim cannot build pendulum.*min"):
        build(replace(pendulum, muscles=(replace(pendulum.muscles[0], min_excitation=2.0),)), out)
    with pytest.raises(ValueError, match=r"ends in \.osim"):
        build(pendulum, tmp_path / "model.xml")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


def test_opensim_leaves_no_trace(tmp_path):
    script = (
        "import os; before = os.environ.get('LD_LIBRARY_PATH');"
        "from flyleg_envs.biomech import inverse_dynamics; inverse_dynamics('published', 'walk');"
        "assert os.environ.get('LD_LIBRARY_PATH') == before"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
    assert not list(tmp_path.iterdir())
