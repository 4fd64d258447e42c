"""Programs written against a release keep working, and the files that it wrote open whole.

`write_stored.py` wrote each release's folder, with that release installed.
"""

import json
import pkgutil
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import flyleg_envs
from flyleg_envs import Clip, biomech, leaderboard, load_clip
from flyleg_envs.activity import Estimate
from flyleg_envs.cli import make_parser
from flyleg_envs.model.anatomy import load_anatomy
from flyleg_envs.training.folder import versions
from flyleg_envs.training.run import resume
from tests.processes import FLYLEG, run
from tests.release.write_stored import arguments, examples, flags
from tests.test_docs import CHECKOUT, run_examples

HERE = Path(__file__).parent
RELEASES = sorted(folder.name for folder in HERE.glob("*.*.*/"))
ENDED_NAMES = {
    "flyleg_envs.biomech.fit_physiological",
    "flyleg_envs.biomech.Physiology",
    "flyleg_envs.control.infer",
    "flyleg_envs.control.Inference",
}
ENDED_COMMANDS = {"flyleg biomech physiological"}
ENDED_FLAGS = {"flyleg infer": {"--method"}}
UPGRADES = {  # of an example whose file a later one reads
    "control.infer(": "activity.estimate_activity(",
    '"groom", "so")': '"groom", model="calibrated", repeats=0)',
    "from flyleg_envs import control\n\ninference": "from flyleg_envs import activity\n\ninference",
    'save("groom-activity.csv")': 'save("groom")',
    'of_file("groom-activity.csv")': 'of_file("groom/activity.csv")',
}
# By the words that they use.
ENDED_EXAMPLES = ("control.infer", "--method so", "--method ilqg", *ENDED_COMMANDS)

each_release = pytest.mark.parametrize("release", RELEASES)
since_the_second = pytest.mark.parametrize("release", RELEASES[1:])


def stored_json(release, name):
    return json.loads((HERE / release / name).read_text(encoding="utf-8"))


def keys(name):
    return [(release, key) for release in RELEASES for key in stored_json(release, name)]


def rows(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)


@pytest.fixture
def stored(release):
    shutil.copytree(HERE / release, ".", dirs_exist_ok=True)


@each_release
def test_each_documented_name_is_there_with_its_arguments(release):
    released = stored_json(release, "names.json")
    for name in released.keys() - ENDED_NAMES:
        assert set(released[name]) <= set(arguments(pkgutil.resolve_name(name))), name


def test_the_changelog_has_an_upgrade_step_for_what_has_ended():
    changelog = (CHECKOUT / "CHANGELOG.md").read_text(encoding="utf-8")
    steps = [*(x.removeprefix("flyleg_envs.") for x in ENDED_NAMES), *ENDED_EXAMPLES]
    assert [step for step in steps if step not in changelog] == []


@each_release
def test_no_command_or_flag_has_gone(release):
    now, released = flags(make_parser()), stored_json(release, "flags.json")
    gone = {name: set(released[name]) - set(now[name]) for name in released.keys() - ENDED_COMMANDS}
    assert [name for name, x in gone.items() if x - ENDED_FLAGS.get(name, set())] == []


def is_run_later(release, page, blocks):
    """Whether a later release or today's manual has all these blocks, so that they run once."""
    later = [stored_json(x, "examples.json") for x in RELEASES[RELEASES.index(release) + 1 :]]
    written = [[tuple(x) for x in pages.get(page, [])] for pages in (*later, examples(CHECKOUT))]
    return any(set(blocks) <= set(version) for version in written)


@pytest.mark.parametrize(("release", "page"), keys("examples.json"))
def test_the_released_examples_run(release, page, flyleg, request):
    released = [tuple(x) for x in stored_json(release, "examples.json")[page]]
    if is_run_later(release, page, [x for x in released if x[0] in ("python", "sh")]):
        released = [x for x in released if x[0] == "console"]
    for old, new in UPGRADES.items():
        released = [(language, block.replace(old, new)) for language, block in released]
    kept = [x for x in released if not any(words in x[1] for words in ENDED_EXAMPLES)]
    run_examples(page, kept, flyleg, request)


def test_the_version_is_released_and_recorded_everywhere():
    version = flyleg_envs.__version__
    assert versions()["flyleg-envs"] == version == RELEASES[-1]
    assert f"version: {version}\n" in (CHECKOUT / "CITATION.cff").read_text(encoding="utf-8")
    assert f"## {version}\n" in (CHECKOUT / "CHANGELOG.md").read_text(encoding="utf-8")


@each_release
def test_a_clip_opens(stored):
    clip, walk = load_clip("clip.csv"), load_clip("walk")
    np.testing.assert_array_equal(clip.qpos, walk.qpos[:25])
    np.testing.assert_array_equal(clip.time, walk.time[:25])
    assert (clip.source, clip.joints) == ("A cut", walk.joints)


@each_release
def test_an_anatomy_table_opens(stored):
    assert load_anatomy("anatomy.toml") == load_anatomy("arm")


@pytest.mark.parametrize(("release", "policy"), keys("scores.json"))
def test_a_policy_keeps_its_score(stored, flyleg, release, policy):
    score = stored_json(release, "scores.json")[policy]
    assert json.loads(flyleg("evaluate", policy, "--json"))["score"] == pytest.approx(score, 1e-6)


@each_release
def test_an_entry_verifies_and_a_finished_run_can_be_entered(stored):
    leaderboard.add("again", ["finished"], board="board")
    assert leaderboard.verify(board="board") == {"again": [], "tiny": []}


@since_the_second
def test_an_onnx_entry_of_the_benchmark_verifies(stored):
    assert leaderboard.verify(board="benchmark") == {"onnx": []}


@pytest.mark.parametrize(
    ("release", "folder"), [(x.parent.name, x.name) for x in sorted(HERE.glob("*/unfinished-*"))]
)
def test_an_unfinished_run_goes_on_from_where_it_stopped(stored, folder):
    steps = {"ppo": 4096, "sac": 512, "gradient": 6400}[folder.removeprefix("unfinished-")]
    before = rows(f"{folder}/curve.csv")
    after = rows(resume(folder) / "curve.csv")
    np.testing.assert_array_equal(after[:2], before)
    assert after[:, 0].tolist() == [steps * quarter / 4 for quarter in range(5)]
    assert json.loads(Path(folder, "run.json").read_text())["result"]["score"] > 0.1


@each_release
def test_synergy_weights_open(stored):
    path = "synergy_weights.csv"
    plain = gym.make("FlyLegTrack-Walk-v0")
    mixed = flyleg_envs.with_synergies(gym.make("FlyLegTrack-Walk-v0"), path)
    plain.reset(seed=0), mixed.reset(seed=0)
    second = np.loadtxt(path, delimiter=",", skiprows=2)[1, 1:]
    np.testing.assert_allclose(mixed.step([0.0, 1.0])[0], plain.step(second)[0], atol=1e-6)


@since_the_second
def test_a_folder_of_activity_opens(stored, release):
    estimate, table = Estimate.open("activity"), rows("activity/activity.csv")
    muscles = 16 if release == "0.2.0" else 20
    assert estimate.activations.shape[0] == 3
    np.testing.assert_allclose(estimate.band.median, table[:, 1 : 1 + muscles], atol=1e-6)


@since_the_second
def test_an_entry_of_a_users_own_task_verifies(stored):
    words = [*FLYLEG, "leaderboard", "verify", "--board", "own-task/board"]
    assert "tiny" in run(words, FLYLEG_TASKS="own-task/stored_lift.py").stdout


@each_release
def test_a_calibration_goes_on_from_its_last_generation(stored):
    clips = [Clip(x.time[:25], x.qpos[:25]) for x in map(load_clip, ("walk", "groom"))]
    with np.load("calibration/search_tibia.npz") as search:
        history = search["history"]
    small = {"population": 8, "generations": 3, "workers": 1}
    done = biomech.calibrate(out="calibration", clips=clips, joints=["tibia"], **small)
    assert len(done.populations["tibia"].history) == 3
    np.testing.assert_array_equal(done.populations["tibia"].history[:2], history)
