import copy
import shutil
import sys

import gymnasium as gym
import imageio.v3 as imageio
import numpy as np
import pytest

from flyleg_envs.envs import opengl
from tests.processes import FLYLEG, python, run

WALK = "FlyLegTrack-Walk-v0"


@pytest.fixture
def backend():
    try:
        return opengl.backend()
    except opengl.NoOpenGLError as error:
        pytest.skip(str(error))


@pytest.fixture
def display():
    """The start of a command that runs on a virtual display."""
    if shutil.which("xvfb-run") is None:
        pytest.skip("needs xvfb-run")
    return ["xvfb-run", "-a"]


def count(picture, channel):
    """The pixels in which one colour stands well above the other two."""
    colors = picture.astype(int)
    return np.count_nonzero(colors[..., channel] - np.delete(colors, channel, -1).max(-1) > 12)


def test_muscles_show_activation_and_the_ghost_shows_the_reference(backend):
    env = gym.make(WALK, render_mode="rgb_array")
    env.reset(seed=0, options={"frame": 0})
    resting = env.render()
    assert (resting.shape, resting.dtype) == ((480, 640, 3), np.uint8)
    env.unwrapped.data.act[:] = 1
    active = env.render()
    changed = (active != resting).any(axis=-1)
    assert changed.sum() > 300
    assert (active.astype(int) - resting)[changed].mean(axis=0)[0] > 10  # redder

    state = env.unwrapped.get_state()
    state.frame[:] = 15  # moves the ghost alone
    env.unwrapped.set_state(state)
    moved = env.render()
    assert count(moved[(moved != active).any(axis=-1)], 1) > 300
    np.testing.assert_array_equal(copy.deepcopy(env).render(), env.render())
    env.close()


def test_a_vector_draws_each_member(backend):
    envs = gym.make_vec(WALK, 2, render_mode="rgb_array")
    envs.reset(seed=0)
    single = gym.make(WALK, render_mode="rgb_array")
    single.reset(seed=1)
    pictures = envs.render()
    assert (pictures[0] != pictures[1]).any()
    np.testing.assert_array_equal(pictures[1], single.render())


def test_dm_control_draws_the_ghost(backend):
    program = (
        "import flyleg_envs, imageio.v3;"
        "dm = flyleg_envs.suite.load('flyleg', 'walk', {'random': 0});"
        "dm.reset(); [dm.step([0] * 15) for _ in range(15)];"
        "imageio.v3.imwrite('dm.png', dm.physics.render(camera_id='leg'))"
    )
    python(program, MUJOCO_GL=backend)
    assert count(imageio.imread("dm.png"), 1) > 50


WITHOUT_OPENGL = """
import gymnasium, flyleg_envs
env = gymnasium.make("FlyLegTrack-Walk-v0", render_mode="rgb_array")
dm = flyleg_envs.suite.load("flyleg", "walk")
env.reset(), dm.reset()
for draw in (env.render, env.render, dm.physics.render, dm.physics.render):
    env.step(env.action_space.low), dm.step(env.action_space.low)
    try:
        draw()
    except RuntimeError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the backends are Linux's")
@pytest.mark.parametrize("asked", [None, "egl", "osmesa"])
def test_without_opengl_stepping_works_and_render_says_what_to_install(tmp_path, asked):
    (tmp_path / "OpenGL.py").write_text("raise ImportError('Unable to load the library')")
    hidden = {"PYTHONPATH": tmp_path, "DISPLAY": None, "WAYLAND_DISPLAY": None}
    said = python(WITHOUT_OPENGL, MUJOCO_GL=asked, PYOPENGL_PLATFORM=None, **hidden).stdout
    assert said.count("apt-get install libosmesa6") == 4


def test_the_viewer_plays_an_episode_and_closes(display):
    command = [*FLYLEG, "view", "zero", "--loops", 1, "--slow", 1, "--set", "max_episode_steps=20"]
    assert "flyleg:" not in run([*display, *command], MUJOCO_GL=None, PYOPENGL_PLATFORM=None).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_the_viewer_says_that_it_needs_a_display(flyleg, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert "needs a display" in flyleg("view", "zero", fails=True)


DM_VIEWER = """
import flyleg_envs, glfw
from dm_control import viewer
times = []
def policy(step):
    times.append(env.physics.data.time)
    if len(times) == 5:
        glfw.set_window_should_close(app._window._context.window, True)
    return [0.2] * 15
env = flyleg_envs.suite.load("flyleg", "walk", {"random": 0})
app = viewer.application.Application(width=320, height=240)
app._pause_subject.value = False
app.launch(env, policy)
print(times[-1] > times[0])
"""


def test_dm_controls_viewer_runs_it(display):
    command = [*display, "timeout", 100, sys.executable, "-c", DM_VIEWER]
    assert run(command, MUJOCO_GL="glfw", PYOPENGL_PLATFORM=None).stdout.strip() == "True"
