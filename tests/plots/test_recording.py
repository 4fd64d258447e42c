import io

import numpy as np

from flyleg_envs.files import asset
from flyleg_envs.motion.importer import import_recording
from flyleg_envs.motion.library import load_clip
from flyleg_envs.plots.recording import plot_import
from tests.motion import labs


def test_the_figure_shows_angles_limits_gaps_and_errors_under_the_files_own_name():
    qpos = load_clip("groom").qpos.copy()
    qpos[:, 6] = np.linspace(2.3, 2.7, 250)
    points = labs.fly(qpos)
    points["LF"][50:55, 2] = np.nan
    imported = import_recording(
        labs.seqikpy(points).rename("fly $^{$.pkl"), fps=500, model="published"
    )
    figure = plot_import(imported)
    *_, tibia, error = figure.axes
    angle, limited = tibia.lines
    np.testing.assert_allclose(angle.get_ydata()[:100], np.degrees(qpos[:100, 6]), atol=0.1)
    np.testing.assert_allclose(limited.get_xdata()[[0, -1]], (0.252, 0.498), atol=0.003)
    (gap,) = tibia.collections[0].get_paths()
    np.testing.assert_allclose(gap.get_extents().intervalx, (0.099, 0.109))
    np.testing.assert_array_equal(error.lines[2].get_ydata(), imported.error_um[:, 2])
    figure.savefig(io.BytesIO(), dpi=30)  # would fail if the name were read as mathematics
    assert figure.get_suptitle() == "fly $^{$.pkl, frames 0:250"


def test_angles_have_no_error_to_show():
    figure = plot_import(import_recording(asset("clips", "walk.csv")))
    assert figure.axes[-1].get_ylabel() == "tibia\npitch (°)"
