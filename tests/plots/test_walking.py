"""The pictures of an animal on the ground show its true footfalls, and follow it."""

from types import SimpleNamespace

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from flyleg_envs import Scene
from flyleg_envs.envs.rendering import FOOTFALL, GHOST, add_scene
from flyleg_envs.model.limb import load_limb
from flyleg_envs.plots.gait import gait_figure
from flyleg_envs.plots.video.sketch import Sketch
from flyleg_envs.plots.video.walking import WalkingPictures
from flyleg_envs.scoring.rollout import Rollout
from tests.motion.test_steps import gait

FLY = load_limb("fly")
POSE = FLY.model.key("default").qpos


def added(qpos, scene, color):
    """Where the marks of one colour are."""
    data, drawn = mujoco.MjData(FLY.model), mujoco.MjvScene(FLY.model, 500)
    data.qpos[:] = qpos
    mujoco.mj_kinematics(FLY.model, data)
    add_scene(drawn, FLY.model, data, scene)
    geoms = drawn.geoms[: drawn.ngeom]
    return np.array([x.pos for x in geoms if np.allclose(x.rgba[:3], color[:3])])


def test_only_the_claws_on_the_floor_are_marked():
    lowered, names = POSE.copy(), FLY.landmarks.names
    lowered[FLY.model.joint("lm_trochanter_pitch").qposadr] += 0.3
    claw = FLY.forward_kinematics([lowered])[0, names.index("lm_claw")]
    lowered[2] -= claw[2] - 0.03
    np.testing.assert_allclose(added(lowered, Scene(), FOOTFALL), [claw * (1, 1, 0)], atol=1e-6)
    lowered[2] += 0.01
    assert not len(added(lowered, Scene(), FOOTFALL))


def test_a_ghost_goes_where_its_base_is():
    here, there = (added(POSE, Scene(POSE + x * np.eye(49)[0]), GHOST) for x in (0, 3))
    assert len(here) > 40
    np.testing.assert_allclose(there - here, [[3, 0, 0]] * len(here), atol=1e-5)


def test_the_view_follows_a_turning_walk_and_not_its_sway(monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "off")
    time = 0.002 * np.arange(500)
    qpos, heading = np.tile(POSE, (500, 1)), 2 + 3 * time
    qpos[:, :2] = 8 * np.c_[np.sin(heading), -np.cos(heading)]
    qpos[:, 1] += 0.1 * np.sin(2 * np.pi * 12 * time)
    qpos[:, 3:7] = Rotation.from_rotvec(np.outer(heading, (0, 0, 1))).as_quat(scalar_first=True)
    force = np.zeros((500, len(FLY.contacts), 3))
    pictures = WalkingPictures(FLY, qpos, np.zeros((500, 120)), [Scene()] * 500, 10, 0, force)
    assert "assumed" in pictures._figure.get_supxlabel()
    views = [pictures._view(step) for step in range(0, 500, 5)]
    for view, pose in zip(views, qpos[::5], strict=True):
        seen = view.flat(Sketch.of(FLY, pose).bones)
        assert (abs(seen) < (view.width / 2, view.height / 2)).all()
    jolts = [abs(np.diff(x, 2, axis=0)).max() for x in ([x.center for x in views], qpos[::5, :3])]
    assert jolts[0] < 0.2 * jolts[1]


def test_a_planted_claw_leaves_one_print_where_it_stands(monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "off")
    force, qpos = np.zeros((9, len(FLY.contacts), 3)), np.tile(POSE, (9, 1))
    force[2:, FLY.contacts.index("rm_claw"), 2] = 1
    pictures = WalkingPictures(FLY, qpos, np.zeros((9, 120)), [Scene()] * 9, 10, 0, force)
    claw = FLY.forward_kinematics(qpos)[0, FLY.landmarks.index("rm_claw")]
    np.testing.assert_allclose(pictures._prints_at(8)[:, :3], [claw * (1, 1, 0)], atol=0.021)
    assert not len(pictures._prints_at(2))


def figure_of(claws, touching, body):
    frames, on_claws = len(claws), [FLY.contacts.index(x) for x in FLY.claws]
    leg = SimpleNamespace(qpos=np.tile(POSE, (frames, 1)), qvel=np.zeros((frames, 48)))
    leg.qpos[:, :2], leg.landmarks = body, np.repeat(claws, 4, axis=1)
    leg.contact_force = np.zeros((frames, len(FLY.contacts), 3))
    leg.contact_force[:, on_claws, 2] = touching
    rollout = SimpleNamespace(setup=SimpleNamespace(limb=FLY), played=np.ones((1, frames), bool))
    rollout.shown = 0
    rollout.steps = lambda *_: (leg, SimpleNamespace(speed=np.full(frames, 12.0)))
    return gait_figure(rollout, "planted")


def test_a_report_shows_the_episode_of_median_travel():
    """The first scored episode of FlyWalk-v0 turns on the spot, which looks like a failure."""
    played, qpos = np.ones((3, 4), bool), np.zeros((3, 4, len(POSE)))
    qpos[..., 1] = 5 + np.outer([0.1, 9, 2], range(4))
    leg, setup = SimpleNamespace(qpos=qpos), SimpleNamespace(limb=FLY)
    assert Rollout(setup, None, None, played, None, None, {}, leg, None).shown == 2
    played[1, 1:] = False  # it fell at once, and what follows means nothing
    assert Rollout(setup, None, None, played, None, None, {}, leg, None).shown == 0


def test_the_figure_gives_a_planted_waves_figures():
    figure = figure_of(*gait([40, 15, 0, 60, 35, 20], speed=14.0))
    panels = figure.get_axes()
    assert "assumed" in figure.get_supxlabel() and set(panels[0].lines[1].get_ydata()) == {12}
    found = {x.get_ylabel(): x.lines[1].get_ydata()[0] for x in panels[4:]}
    expected = {
        "step frequency (Hz)": 10,
        "stance (ms)": 70,
        "swing (ms)": 30,
        "lift (µm)": 200,
        "right after left (cycles)": 0.4,
        "fore after middle (cycles)": 0.5,
        "middle after hind (cycles)": 0.3,
        "fore after hind (cycles)": 0.8,
    }
    assert found == pytest.approx(expected)
