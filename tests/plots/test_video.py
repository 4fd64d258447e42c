"""A video's pictures hold the whole leg, to the scale that they state."""

import mujoco
import numpy as np
import pytest
from msgspec.structs import replace

from flyleg_envs import Scene, load_clip
from flyleg_envs.envs import opengl
from flyleg_envs.envs.rendering import Camera, color_muscles
from flyleg_envs.model.anatomy import load_anatomy
from flyleg_envs.model.frames import segment_frames
from flyleg_envs.model.limb import load_limb
from flyleg_envs.model.mjcf import to_mjcf
from flyleg_envs.plots.leg import leg_figure
from flyleg_envs.plots.video.fixed import FixedPictures
from flyleg_envs.plots.video.sketch import Sketch, facing, view_of

LIMB, POSES = load_limb("physiological"), load_clip("walk").qpos[:60]


def test_a_sketchs_paths_are_as_long_as_mujocos_muscles():
    data = mujoco.MjData(LIMB.model)
    data.qpos[:] = POSES[20]
    mujoco.mj_forward(LIMB.model, data)
    paths = Sketch.of(LIMB, POSES[20]).muscles.values()
    lengths = [np.linalg.norm(np.diff(path, axis=0), axis=1).sum() for path in paths]
    np.testing.assert_allclose(lengths, data.actuator_length)


@pytest.mark.parametrize("seed", range(5))
def test_a_view_holds_all_its_points_and_no_more(seed):
    rng = np.random.default_rng(seed)
    points, aspect = rng.normal(3, rng.uniform(0.1, 2, 3), (30, 3)), rng.uniform(0.5, 2)
    view = view_of(points, facing(LIMB, points), aspect, margin=0.0)
    reach = np.abs(view.flat(points)).max(axis=0) / (view.width / 2, view.height / 2)
    assert reach.max() == pytest.approx(1) and view.width / view.height == pytest.approx(aspect)


def test_opengl_draws_a_point_where_the_scale_bar_puts_it():
    bones = Sketch.of(LIMB, POSES[0]).bones
    view = view_of(bones, facing(LIMB, bones), 2 / 3, margin=0.5)
    try:
        camera = Camera(LIMB.model, 200, 300)
    except opengl.NoOpenGLError as error:
        pytest.skip(str(error))
    target = np.array([0.7, 1.0, -1.0])  # far nearer to the eye than the leg is
    without, marked = (
        camera.draw(POSES[0], np.zeros(16), Scene(None, x), view) for x in ((), [target])
    )
    camera.close()
    row, column = np.argwhere((without != marked).any(axis=-1)).mean(axis=0) + 0.5
    right, up = view.flat(LIMB.landmarks.origin + LIMB.landmarks.axes @ target) * 300 / view.height
    assert (column, row) == pytest.approx((100 + right, 150 - up), abs=1)


def test_an_active_muscle_turns_red_and_fills_the_trace_with_its_name(monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "off")
    act = np.zeros((len(POSES), 16))
    act[30:, LIMB.muscles.index("tibia_extensor")] = 1
    pictures = FixedPictures(LIMB, np.tile(POSES[0], (60, 1)), act, [Scene()] * 60, slow=20)
    before, after = (pictures.draw(step).astype(int) for step in (10, 50))

    def red(picture):
        return picture[..., 0] - picture[..., 1] > 100

    assert red(after)[50:660, 400:800].sum() > 300 > 10 * red(before)[50:660, 400:800].sum()
    filled = np.flatnonzero(red(after)[50:660, 1200]) + 50
    boxes = {label.get_text(): label.get_window_extent() for label in pictures._names}
    beside = [name for name, box in boxes.items() if 720 - (box.y0 + box.y1) // 2 in filled]
    assert beside == ["tibia extensor"]


@pytest.mark.parametrize("model", ["foreleg", "fly"])
def test_each_muscles_shape_is_where_the_table_puts_it_and_lights_up_alone(model):
    limb, table = load_limb(model), load_anatomy(model)
    frames = dict(zip(table.lines, segment_frames(table, {}), strict=True))
    shapes = {shape.muscle: shape for shape in table.shapes}
    sketch = Sketch.of(limb, limb.model.key("default").qpos)
    color_muscles(limb.model, np.zeros(len(limb.muscles)))
    resting = limb.model.geom_rgba.copy()
    for muscle, name in enumerate(limb.muscles):
        origin, axes = frames[shapes[name].segment]
        ends = table.segments[0].position + origin + shapes[name].points @ axes.T
        np.testing.assert_allclose(np.sort(sketch.muscles[muscle], 0), np.sort(ends, 0), atol=1e-9)
        color_muscles(limb.model, np.eye(len(limb.muscles))[muscle])
        (lit,) = np.flatnonzero((limb.model.geom_rgba != resting).any(axis=1))
        assert limb.model.geom(lit).name == f"{name}.muscle"


def test_constant_arms_without_shapes_are_still_drawn(tmp_path, monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "off")
    path = tmp_path / "bare.xml"
    path.write_text(to_mjcf(replace(load_anatomy("foreleg"), shapes=())), encoding="utf-8")
    limb, poses = load_limb(path), [np.zeros(7), np.ones(7)]
    pictures = FixedPictures(limb, poses, np.zeros((2, 20)), [Scene()] * 2, slow=20)
    assert (pictures.draw(0) != pictures.draw(1))[50:, :400].any(axis=-1).sum() > 1000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"muscle": "biceps"}, "shows biceps, which is no muscle"),
        ({"muscle": "tibia_flexor"}, "two shapes are named tibia_flexor"),
        ({"mirrored": True}, "must be spindles with two points"),
        ({"size": (0.1, 0.1)}, "one radius, or one for each link"),
    ],
)
def test_a_wrong_shape_is_refused(change, message):
    table = load_anatomy("foreleg")
    with pytest.raises(ValueError, match=message):
        replace(table, shapes=(*table.shapes[:-1], replace(table.shapes[-1], **change)))


@pytest.mark.parametrize("model", ["foreleg", "physiological"])
def test_the_legs_figure_names_every_muscle_and_angle(model):
    limb, panels = load_limb(model), leg_figure(model).get_axes()
    named = [label for axes in panels for label in axes.get_legend_handles_labels()[1]]
    assert sorted(named) == sorted(limb.muscles)
    assert [axes.get_title() for axes in panels[-7:]] == [f"+{joint}" for joint in limb.joints]
    labelled = [x for text in panels[0].texts for x in text.get_text().splitlines() if "_" in x]
    assert tuple(labelled) == limb.joints
