"""Draw a model with muscles coloured by activation, its footfalls, and a task's scene."""

import atexit
import copy
import time
from dataclasses import dataclass
from importlib import import_module

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from flyleg_envs.envs import opengl
from flyleg_envs.model.contacts import spheres
from flyleg_envs.model.limb import CAMERA, Landmarks
from flyleg_envs.model.mjcf import MUSCLE_GROUP, MUSCLE_SUFFIX
from flyleg_envs.task.base import Scene

RENDER_FPS = 50  # one control step a frame, so ten times slower than life
WIDTH, HEIGHT = 640, 480
GHOST = (0.05, 0.65, 0.55, 0.3)
FOOTFALL = (0.1, 0.1, 0.12, 0.8)
_PRINT = (0.045, 0.045, 0.002)  # mm
_GLOW, _CUTICLE = 0.6, 0.4  # a muscle's own light, and the opacity under which a shape is thinned
_TOUCH = 0.002  # mm. A sphere that is nearer to the floor is marked as standing on it.
_LEVELS = (0.0, 0.03, 0.15, 1.0)  # of activation. Walking needs little, so low ones differ most.
_COLORS = np.array([(0.2, 0.3, 0.7, 1), (0.3, 0.3, 0.8, 1), (1, 0.1, 0.7, 1), (1, 0.08, 0.05, 1)])


@dataclass(frozen=True, eq=False)
class View:
    """A view with no perspective, so that one scale holds all over it. Lengths are in mm."""

    center: np.ndarray  # in the world's frame
    axes: np.ndarray  # (2, 3): right and up
    width: float
    height: float

    def flat(self, points: np.ndarray) -> np.ndarray:
        """Points (..., 3) in the world, as (..., 2) from the view's centre."""
        return (points - self.center) @ self.axes.T


def muscle_colors(act: np.ndarray) -> np.ndarray:
    """RGBA for each muscle, from blue at rest through pink to red at full activation."""
    return np.column_stack([np.interp(act, _LEVELS, x) for x in _COLORS.T])


def muscle_geoms(model: mujoco.MjModel) -> dict[int, int]:
    """The geom that shows each muscle that has one, by the muscle's index."""
    names = (model.actuator(muscle).name + MUSCLE_SUFFIX for muscle in range(model.nu))
    geoms = (mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, name) for name in names)
    return {muscle: geom for muscle, geom in enumerate(geoms) if geom >= 0}


def color_muscles(model: mujoco.MjModel, act: np.ndarray) -> None:
    colors, geoms = muscle_colors(act), muscle_geoms(model)
    model.geom_rgba[list(geoms.values())] = colors[list(geoms)]
    on_tendon = model.actuator_trntype == mujoco.mjtTrn.mjTRN_TENDON
    model.tendon_rgba[model.actuator_trnid[on_tendon, 0]] = colors[on_tendon]


def add_scene(
    drawn: mujoco.MjvScene, model: mujoco.MjModel, data: mujoco.MjData, scene: Scene
) -> None:
    """Add the task's scene, and a disc under each sphere that is on the floor."""
    if scene.ghost is not None:
        _add_ghost(drawn, model, scene.ghost)
    targets, frame = np.reshape(scene.targets, (-1, 3)), Landmarks.of(model)
    radius = model.stat.extent / 80
    for point in frame.origin + targets @ frame.axes.T:
        _add_mark(drawn, point, (radius,) * 3, (*GHOST[:3], 0.8))
    for sphere in spheres(model):
        x, y, z = data.geom_xpos[sphere]
        if 0 < z < model.geom_size[sphere, 0] + _TOUCH:
            _add_mark(drawn, (x, y, 0), (1.6 * radius, 1.6 * radius, 0.1 * radius), FOOTFALL)


def _add_mark(drawn: mujoco.MjvScene, place: ArrayLike, size: ArrayLike, color: ArrayLike) -> None:
    if drawn.ngeom < drawn.maxgeom:
        geom, kind = drawn.geoms[drawn.ngeom], mujoco.mjtGeom.mjGEOM_ELLIPSOID
        mujoco.mjv_initGeom(geom, kind, size, place, np.eye(3).ravel(), color)
        geom.category = mujoco.mjtCatBit.mjCAT_DECOR
        drawn.ngeom += 1


def _add_ghost(scene: mujoco.MjvScene, model: mujoco.MjModel, qpos: np.ndarray) -> None:
    """Add a translucent copy of the moving geoms, in the pose `qpos`."""
    data = mujoco.MjData(model)
    data.qpos[:] = qpos
    mujoco.mj_kinematics(model, data)
    options = mujoco.MjvOption()
    options.flags[mujoco.mjtVisFlag.mjVIS_TENDON] = False
    options.sitegroup[:] = options.geomgroup[MUSCLE_GROUP] = 0
    on_free_body = np.flatnonzero(model.body_dofnum[model.geom_bodyid] == 6)
    first, moving = scene.ngeom, mujoco.mjtCatBit.mjCAT_DYNAMIC
    mujoco.mjv_addGeoms(model, data, options, mujoco.MjvPerturb(), moving, scene)
    for index in range(first, scene.ngeom):
        geom = scene.geoms[index]
        geom.rgba[:], geom.transparent = GHOST, True
        geom.category = mujoco.mjtCatBit.mjCAT_DECOR
        if geom.objid in on_free_body:
            geom.rgba[3] /= 4  # a free body's many shapes would hide the muscles in it
        geom.size[:2] *= 0.7  # thin, so that it does not hide a leg that tracks well


def _look(scene: mujoco.MjvScene, view: View) -> None:
    right, up = view.axes
    forward, distance = np.cross(up, right), 4 * max(view.width, view.height)
    scene.lights[0].dir[:] = forward  # the headlight
    for eye in scene.camera:
        eye.pos[:], eye.forward[:], eye.up[:] = view.center - distance * forward, forward, up
        eye.orthographic, eye.frustum_center, eye.frustum_width = True, 0.0, view.width / 2
        eye.frustum_bottom, eye.frustum_top = -view.height / 2, view.height / 2
        eye.frustum_near, eye.frustum_far = distance / 10, 2 * distance


class _Screen:
    """Draws from its own copy of the model, so that looking never changes a simulation."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = copy.copy(model)
        self._data = mujoco.MjData(self._model)
        self._camera_id = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_CAMERA, CAMERA)

    def _pose(self, qpos: np.ndarray, act: np.ndarray) -> None:
        self._data.qpos[:], self._data.act[:] = qpos, act
        color_muscles(self._model, act)
        mujoco.mj_forward(self._model, self._data)


class Camera(_Screen):
    """Pictures, with or without a display."""

    def __init__(self, model: mujoco.MjModel, width: int = WIDTH, height: int = HEIGHT) -> None:
        super().__init__(model)
        self._muscles = set(muscle_geoms(model).values())
        self._viewport = mujoco.MjrRect(0, 0, width, height)
        self._model.vis.global_.offwidth, self._model.vis.global_.offheight = width, height
        self._gl = import_module(f"mujoco.{opengl.backend()}").GLContext(width, height)
        self._gl.make_current()
        self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_100)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._scene = mujoco.MjvScene(self._model, maxgeom=2 * model.ngeom + model.nwrap + 1000)
        self._camera = mujoco.MjvCamera()
        mujoco.mjv_defaultFreeCamera(self._model, self._camera)
        if self._camera_id >= 0:
            self._camera.type = mujoco.mjtCamera.mjCAMERA_FIXED
            self._camera.fixedcamid = self._camera_id
        atexit.register(self.close)  # before the backend shuts down

    def draw(
        self,
        qpos: np.ndarray,
        act: np.ndarray,
        scene: Scene,
        view: View | None = None,
        prints: ArrayLike = (),
    ) -> np.ndarray:
        """Without a `view`, it is what the model's camera sees. A print is a place and an RGBA."""
        self._pose(qpos, act)
        everything, options = mujoco.mjtCatBit.mjCAT_ALL, mujoco.MjvOption()
        mujoco.mjv_updateScene(
            self._model, self._data, options, None, self._camera, everything, self._scene
        )
        for geom in self._scene.geoms[: self._scene.ngeom]:
            if geom.objtype == mujoco.mjtObj.mjOBJ_GEOM and geom.objid in self._muscles:
                geom.emission = _GLOW
            elif geom.rgba[3] < _CUTICLE:
                geom.rgba[3] *= 0.6
        add_scene(self._scene, self._model, self._data, scene)
        for row in np.asarray(prints):
            _add_mark(self._scene, row[:3], _PRINT, row[3:])
        if view:
            _look(self._scene, view)
        self._gl.make_current()
        viewport = self._viewport
        pixels = np.empty((viewport.height, viewport.width, 3), dtype=np.uint8)
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(pixels, None, viewport, self._context)
        return pixels[::-1].copy()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._gl.make_current()
        self._context.free()
        self._gl.free()


class Window(_Screen):
    """MuJoCo's interactive viewer, at `fps` pictures a second."""

    def __init__(self, model: mujoco.MjModel, fps: float = RENDER_FPS) -> None:
        if not (opengl.has_display() and opengl.works("glfw")):
            raise opengl.NoOpenGLError(
                "The viewer needs a display with OpenGL (on Debian: `apt-get install libgl1`). "
                "Without one, `flyleg evaluate POLICY --report FOLDER` writes a video."
            )
        super().__init__(model)
        mujoco.mj_forward(self._model, self._data)
        self._viewer = import_module("mujoco.viewer").launch_passive(
            self._model, self._data, show_left_ui=False, show_right_ui=False
        )
        if self._camera_id >= 0:  # a free camera, which starts where the model's own stands
            eye = self._data.camera(self._camera_id)
            ahead, free = -eye.xmat.reshape(3, 3)[:, 2], self._viewer.cam
            free.distance = np.linalg.norm(self._data.xanchor[0] - eye.xpos)
            free.lookat[:] = eye.xpos + free.distance * ahead
            free.azimuth = np.degrees(np.arctan2(ahead[1], ahead[0]))
            free.elevation = np.degrees(np.arcsin(ahead[2]))
        if model.nq > model.nv:
            self._viewer.cam.trackbodyid = model.jnt_bodyid[0]
            self._viewer.cam.type = mujoco.mjtCamera.mjCAMERA_TRACKING
        self._period, self._due = 1 / fps, time.monotonic()

    @property
    def is_open(self) -> bool:
        return self._viewer.is_running()

    def draw(self, qpos: np.ndarray, act: np.ndarray, scene: Scene) -> None:
        if not self.is_open:
            return
        with self._viewer.lock():
            self._pose(qpos, act)
            self._viewer.user_scn.ngeom = 0
            add_scene(self._viewer.user_scn, self._model, self._data, scene)
        self._viewer.sync()
        self._due = max(self._due + self._period, time.monotonic())
        time.sleep(max(self._due - time.monotonic(), 0.0))

    def close(self) -> None:
        self._viewer.close()
        # The viewer's thread must be done with the window before the interpreter shuts GLFW down.
        deadline = time.monotonic() + 5
        while self._viewer.m is not None and time.monotonic() < deadline:
            time.sleep(0.02)
