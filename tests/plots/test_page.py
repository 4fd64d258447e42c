"""A figure can be read on a page that is 800 pixels wide."""

from itertools import combinations
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from matplotlib import rc_context
from matplotlib.text import Text

from flyleg_envs import Scene, load_clip
from flyleg_envs.biomech import Table
from flyleg_envs.control import simulate
from flyleg_envs.model.limb import load_limb
from flyleg_envs.plots import page
from flyleg_envs.plots.biomech import plot_result, synergy_figure, timing_figure
from flyleg_envs.plots.experiments import lesion_figure, simulation_figure
from flyleg_envs.plots.leg import leg_figure
from flyleg_envs.plots.scores import ablation_figure, benchmark_figure
from flyleg_envs.plots.tuning import tuning_figure
from flyleg_envs.plots.video.fixed import FixedPictures
from flyleg_envs.training.sweeps.comparison import compare

LEG, FLY = load_limb("foreleg"), load_limb("fly")


def faults(figure):
    """The texts that are under 10 pixels high on the page, cut off, or on top of another."""
    figure.draw_without_rendering()
    with patch.object(Text, "draw", autospec=True, side_effect=Text.draw) as draw:
        figure.draw_without_rendering()
    texts = {x.args[0] for x in draw.call_args_list}
    boxes = {x: x.get_window_extent().padded(-1) for x in texts if x.get_visible() and x.get_text()}
    return {
        *("small" for x in boxes if x.get_size() / 72 * 800 / figure.get_figwidth() < 9.99),
        *("cut" for x in boxes.values() if figure.bbox.count_contains(x.corners()) < 4),
        *("overlap" for x, y in combinations(boxes.values(), 2) if x.overlaps(y)),
    }


def test_each_fault_is_found():
    figure = page.new(2)
    for x, size in (0.5, 8), (0.5, 10), (0.99, 10):
        figure.text(x, 0.5, "some text", size=size)
    assert faults(figure) == {"small", "cut", "overlap"}


def stimulation():
    return simulation_figure(simulate(excite=dict.fromkeys(LEG.muscles, 0.1), duration=0.02))


def lesions(limb):
    errors = dict.fromkeys(limb.joints, 12.3)
    muscles = {x: {"added_rmse_deg": errors, "score_lost": 1e-6} for x in limb.muscles[-20:]}
    return lesion_figure({"env": "an id", "score": 0.5, "rmse_deg": errors, "muscles": muscles})


def timing():
    peaks = {"predicted_phase": 0.2, "measured_phase": None, "agrees": False}
    cycles = dict.fromkeys(("predicted", "measured"), np.eye(7))
    muscles = {f"{x}_of_the_left_foreleg": peaks for x in LEG.muscles[5:12]}
    return timing_figure({"cycle_joint": "$^{$", "muscles": muscles, "cycle_averages": cycles})


def fibres():
    class Result(dict):
        time, failed_frames, tables = np.arange(2.0), (), ("fiber_lengths",)

    table = Table(Result.time, LEG.muscles[:9], np.eye(2, 9), "optimal lengths")
    return plot_result(Result(fiber_lengths=table))


def synergies():
    activity = SimpleNamespace(columns=LEG.muscles[:10], time=np.arange(10))
    found = SimpleNamespace(activity=activity, weights=np.eye(10), courses=np.eye(10))
    found.variance = {"centred": np.linspace(0, 1, 10)}
    return synergy_figure({"ten of them": found})


def ablation():
    result = compare({"leg": [[{"done": x, "steps": x, "score": x} for x in (0, 1)]]}, {})
    return ablation_figure({f"FlyLegFollow-Neural-v1, pushes of {x} µN": result for x in range(3)})


def benchmark():
    parts = {"FlyLegFollow-Neural-v1": SimpleNamespace(score=0.5, interval=(0.4, 0.6))}
    covers = "episodes, and training seeds on only 2 of 6 tasks"
    aggregate = SimpleNamespace(parts=parts, tasks={}, covers=covers)
    return benchmark_figure(aggregate, "PPO with a recurrent network and a curriculum, 20M steps")


def video():
    poses = load_clip("clean-tethered-2700-left").qpos[:5]
    return FixedPictures(LEG, poses, np.zeros((5, 20)), [Scene(poses[0])] * 5, slow=20)._figure


FIGURES = {x.__name__: x for x in (leg_figure, tuning_figure, stimulation, timing, video)}
FIGURES |= {x.__name__: x for x in (fibres, synergies, ablation, benchmark)}
FIGURES |= {"lesions": lambda: lesions(LEG), "lesions of a fly": lambda: lesions(FLY)}


@pytest.mark.parametrize("name", FIGURES)
def test_no_text_is_small_cut_off_or_covered(name, monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "off")
    assert not faults(FIGURES[name]())


def test_ticks_are_numbers_whatever_the_users_matplotlibrc_says():
    with rc_context({"axes.formatter.use_mathtext": True}):
        assert "0.4" in [x.get_text() for x in benchmark().axes[0].get_xticklabels()]
