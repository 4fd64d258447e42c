"""Importing joint angles: their names, their unit and their clock."""

from pathlib import Path

import numpy as np
import pytest

from flyleg_envs.files import asset
from flyleg_envs.model.limb import load_limb
from flyleg_envs.motion.clip import Clip, Reference
from flyleg_envs.motion.clip_file import write_clip
from flyleg_envs.motion.importer import import_recording
from flyleg_envs.motion.library import load_clip
from flyleg_envs.motion.skeletons import PAPER_JOINTS

WALK = load_clip("walk")
ARM = """<mujoco><compiler angle="radian"/><worldbody><body>
<joint name="elbow" range="0 2"/><geom size="1"/><site name="landmark_hand"/>
</body></worldbody><actuator><muscle joint="elbow" lengthrange="0 2"/></actuator></mujoco>"""


def imported(time, qpos, header=("time", *PAPER_JOINTS), top="", **options):
    rows = np.column_stack((time, qpos))
    np.savetxt("angles.mot", rows, delimiter="\t", header=top + "\t".join(header), comments="")
    return import_recording("angles.mot", **options)


def swing(time):
    return WALK.qpos[0] + 0.05 * np.sin(40 * time)[:, None]


def test_a_clip_comes_through_unchanged_with_its_credit():
    clip = import_recording(asset("clips", "walk.csv")).clip
    assert np.array_equal(clip.qpos, WALK.qpos) and np.array_equal(clip.time, WALK.time)
    assert clip.source.startswith(WALK.source)


@pytest.mark.parametrize(
    ("factor", "top", "options"),
    [
        (1, "", {}),
        (180 / np.pi, "", {}),
        (180 / np.pi, "walk\nnRows=225\ninDegrees=yes\nendheader\n", {}),
        (1, "name walk\ndatarows 225\ndatacolumns 8\nrange 0 0.448\nendheader\n", {}),
        (180 / np.pi, "inDegrees=no\nendheader\n", {"degrees": True}),
    ],
)
def test_degrees_and_radians_give_the_same_clip(factor, top, options):
    result = imported(WALK.time + 7, WALK.qpos * factor, top=top, **options)
    assert result.report["unit"] == ("radians" if factor == 1 else "degrees")
    np.testing.assert_allclose(result.clip.qpos, WALK.qpos, atol=1e-14)


def test_each_column_may_state_its_unit():
    header = ("time [ms]", "coxa_yaw (deg)", "coxa_pitch_rad", *PAPER_JOINTS[2:])
    result = imported(1000 * WALK.time, WALK.qpos * [180 / np.pi, 1, 1, 1, 1, 1, 1], header)
    np.testing.assert_allclose(result.clip.qpos, WALK.qpos, atol=1e-14)


def test_a_stated_unit_that_the_angles_contradict_is_refused():
    with pytest.raises(ValueError, match=r"line \d+.*trochanter_pitch is -1\d\d.*--degrees"):
        imported(WALK.time, np.degrees(WALK.qpos), top="inDegrees=no\nendheader\n")
    with pytest.raises(ValueError, match=r"degrees, the unit in the header.*--radians"):
        imported(WALK.time, WALK.qpos, top="inDegrees=yes\nendheader\n")
    with pytest.raises(ValueError, match="degrees fit no better"):
        imported(WALK.time, -WALK.qpos)


def test_another_models_angles_may_need_their_unit_given():
    Path("arm.xml").write_text(ARM)
    elbow = np.linspace(0.5, 1.5, 225)
    options = {"header": ("time", "bend"), "model": "arm.xml", "names": {"elbow": "Bend"}}
    with pytest.raises(ValueError, match="could be in degrees or in radians"):
        imported(WALK.time, elbow, **options)
    clip = imported(WALK.time, elbow, degrees=False, **options).clip
    assert clip.joints == ("elbow",) and np.array_equal(clip.qpos[:, 0], elbow)


def test_angles_past_a_range_are_kept_and_counted_and_wrapping_is_undone():
    qpos = WALK.qpos.copy()
    qpos[:, 4] = np.linspace(-2.9, -3.35, 225)
    result = imported(WALK.time, (qpos + np.pi) % (2 * np.pi) - np.pi, model="published")
    np.testing.assert_allclose(result.clip.qpos, qpos, atol=1e-12)
    assert result.report["joints_at_limit"] == {"trochanter_pitch": (qpos[:, 4] < -3.242).sum()}


@pytest.mark.parametrize(("turn", "low"), [(2 * np.pi, 0), (360, 0), (360, -360)])
def test_angles_wrapped_into_any_turn_are_the_same_motion(turn, low):
    wrapped = WALK.qpos * turn / (2 * np.pi) % turn + low
    np.testing.assert_allclose(imported(WALK.time, wrapped).clip.qpos, WALK.qpos, atol=1e-12)
    clip = Clip(WALK.time, wrapped * 2 * np.pi / turn)
    for same in load_clip(write_clip(clip, "clip.csv")), Reference.of(clip, load_limb("published")):
        np.testing.assert_allclose(same.qpos, WALK.qpos, atol=1e-12)
    ours = load_clip("walk", "foreleg")
    for wrapped in clip, Clip(ours.time, ours.qpos % (2 * np.pi) + low * 2 * np.pi / turn):
        np.testing.assert_allclose(Reference.of(wrapped, load_limb()).qpos, ours.qpos, atol=1e-9)


def test_an_angle_of_the_wrong_sign_is_refused():
    with pytest.raises(ValueError, match=r"coxa_pitch goes \d+° outside its range"):
        imported(WALK.time, WALK.qpos * [1, -2.5, 1, 1, 1, 1, 1])


def test_times_in_ms_are_refused_until_the_rate_is_given():
    with pytest.raises(ValueError, match=r"line 3.*milliseconds.*--fps"):
        imported(1000 * WALK.time, WALK.qpos)
    assert np.array_equal(imported(1000 * WALK.time, WALK.qpos, fps=500).clip.qpos, WALK.qpos)


@pytest.mark.parametrize("clock", ["rounded", "rounded with lost rows", "uneven", "fast"])
def test_any_clock_gives_the_same_motion(clock):
    time = np.arange(331) / 330
    if clock == "rounded with lost rows":
        time = np.delete(time, [50, 51, 52, 200])
    elif clock == "uneven":
        time = np.cumsum([0, *np.random.default_rng(0).uniform(0.0005, 0.006, 300)])
    elif clock == "fast":
        time = np.arange(2001) / 4000
    clip = imported(time.round(3) if "rounded" in clock else time, swing(time)).clip
    assert clip.time[-1] > time[-1] - 0.006
    np.testing.assert_allclose(clip.qpos, swing(clip.time), atol=1e-4)


def test_what_is_too_fast_for_the_control_rate_does_not_alias():
    time = np.arange(2001) / 4000
    clip = imported(time, swing(time) + 0.02 * np.cos(2 * np.pi * 990 * time)[:, None]).clip
    np.testing.assert_allclose(clip.qpos[5:-5], swing(clip.time)[5:-5], atol=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header": ("time", *PAPER_JOINTS[:6], "knee")}, "--map tibia_pitch=COLUMN"),
        ({"names": {"tibia_pitch": "knee"}}, "no column 'knee'"),
        ({"names": {"knee": "tibia_pitch"}}, "Cannot map 'knee'"),
        ({"leg": "right"}, "are for keypoints"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        imported(WALK.time, WALK.qpos, **options)
