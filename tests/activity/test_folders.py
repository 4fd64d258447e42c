"""No result is lost, stale or counted twice, whatever is given with one `--out`."""

import errno
import io
import json
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from filelock import FileLock

from flyleg_envs import load_clip
from flyleg_envs.activity import Estimate, average_cycles, estimate_bouts
from flyleg_envs.activity.fitting.collocation import Collocation, Fitted
from flyleg_envs.activity.gathering import gather
from flyleg_envs.files import asset, write_text
from flyleg_envs.files.provenance import RECORD
from flyleg_envs.motion import importer
from tests.activity.truth import LIMB, save_keypoints

pytestmark = pytest.mark.filterwarnings("ignore:.*(also holds|is kept in)")
RELEASED = Path(__file__).parent.parent / "release/0.2.0/activity"
LEG = asset("models", "physiological.xml")  # with no other fits to load
LEFT, RIGHT = (f"clean-tethered-2700-{side}" for side in ("left", "right"))


@pytest.fixture(autouse=True)
def fits(monkeypatch):
    """These tests are of folders, so the fit gives back its start. It lists each that is made."""
    made = []

    def fit(collocation, given, loads, plain=None):
        qpos = collocation.stretch.qpos[1:]
        made.append(levels := np.full((len(qpos), given.model.nu), 0.1))
        return Fitted(qpos, levels, levels, 0 * qpos, qpos, 0 * qpos)

    monkeypatch.setattr(Collocation, "fit", fit)
    return made


def record(path, name=LEFT, gap=range(0)):
    lines = asset("clean-test", f"{name}.csv").read_text(encoding="utf-8").splitlines()
    return write_text(path, "".join(f"{x}\n" for k, x in enumerate(lines) if k not in gap))


def infer(*recordings, out="o", **options):
    return estimate_bouts(recordings, out, **{"model": LEG, "repeats": 0, "workers": 1} | options)


def counted(key="frames", folder="o"):
    return sorted(x.report[key] for x in gather([folder])[0])


def contents(folder):
    return {x: x.read_bytes() for x in Path(folder).rglob("[!.]*") if x.is_file()}


def test_other_frames_join_the_first_result(fits):
    record("a.csv")
    (first,) = infer("a.csv", frames=(0, 25)).values()
    infer("a.csv", frames=(30, 55))
    (again,) = infer("a.csv", frames=(0, 25)).values()
    assert counted() == [[0, 25], [30, 55]] and len(fits) == 2
    assert np.array_equal(first.recorded, again.recorded)


def test_a_table_of_bouts_reads_each_recording_once_and_keeps_its_order():
    record("a.csv"), record("b.csv", RIGHT)
    table = write_text("t.csv", "recording,frames\na.csv,30:55\nb.csv,0:25\na.csv,0:25\n")
    with mock.patch.object(importer, "open_recording", wraps=importer.open_recording) as opened:
        found = [
            (x.report["recording"], x.report["frames"][0]) for x in infer(bouts=table).values()
        ]
    assert found == [("a.csv", 30), ("b.csv", 0), ("a.csv", 0)] and opened.call_count == 2


def test_another_flys_file_of_the_same_name_joins_it(monkeypatch):
    for name in LEFT, RIGHT:
        with monkeypatch.context() as patch:
            patch.chdir(record(f"{name}/pose.csv", name).parent)
            infer("pose.csv", out="../o", frames=(0, 25))
    assert len(set(counted("fly"))) == 2


@pytest.mark.parametrize("fly", [None, "f1"])
def test_one_recording_is_one_fly_under_any_name(fly):
    infer(record("a.csv"), frames=(0, 25))
    infer(Path("a.csv").rename("renamed.csv"), frames=(30, 55), fly=fly)
    first, second = counted("fly")
    assert first == second == (fly or first)


def test_one_path_that_holds_each_named_fly_in_turn_gives_them_all():
    for fly in LEFT, RIGHT, "clean-tethered-3200-left":
        infer(record("current.csv", fly), fly=fly, frames=(0, 25))
    assert len(set(counted("fly"))) == 3


def test_two_animals_in_one_file_stay_apart():
    parts = ("thorax_coxa", "coxa_trochanter", "femur_tibia")
    tracks = {}
    for fly, name in ("a", LEFT), ("b", RIGHT):
        own = np.load(save_keypoints(f"{fly}.npz", load_clip(name, LIMB).qpos[:30]))
        tracks |= {f"{fly}_{x}": own[f"L1{x}"] for x in "ABCD"}
    np.savez("two.npz", **tracks)
    for fly in "ab":
        names = {k: f"{fly}_{x}" for k, x in zip((*parts, "tibia_tarsus"), "ABCD", strict=True)}
        infer("two.npz", fly=fly, names=names, fps=500, axes="forward,left,up")
    assert counted("fly") == ["a", "b"]


@pytest.mark.parametrize("since", ["nothing", "a move", "a release"])
def test_a_corrected_file_takes_the_place_of_all_its_bouts(since):
    record("lab/b.csv", RIGHT), record("lab/rec.csv", gap=range(70, 190))
    assert len(infer("lab/rec.csv", "lab/b.csv", out="lab/o")) == 3
    lab = Path("lab").rename("new") if since == "a move" else Path("lab")
    for path in lab.glob("o/*/report.json") if since == "a release" else ():
        report = json.loads(path.read_bytes())
        del report["paths"], report["model_ids"]
        path.write_text(json.dumps(report))
        path.with_name(RECORD).unlink()
    infer(record(lab / "rec.csv"), lab / "b.csv", out=lab / "o")
    assert counted(folder=lab / "o") == [[0, 250]] * 2
    assert len(list(lab.glob("o/rec-*"))) == 1 and len(list(lab.glob("o/earlier/rec-*"))) == 2


@pytest.mark.parametrize("change", ["file", "option"])
def test_a_result_that_is_made_again_is_kept_and_not_counted(change):
    infer(record("a.csv"), frames=(0, 25))
    before = contents("o")
    record("a.csv", RIGHT if change == "file" else LEFT)
    with pytest.warns(UserWarning, match="is kept in o/earlier"):
        infer("a.csv", frames=(0, 25), noise=20 if change == "option" else None)
    (kept,) = Path("o/earlier").iterdir()
    assert {Path("o", x.name): x.read_bytes() for x in kept.iterdir()} == before
    assert len(counted()) == 1 and Path("o/report.json").read_bytes() not in before.values()


def test_a_folder_that_the_user_calls_earlier_is_counted():
    infer(LEFT, RIGHT, out="o/earlier")
    assert len(counted("fly")) == 2


@pytest.mark.parametrize("name", ["activity.csv", "repeats.npz", "report.json", "a-0-25"])
def test_a_full_disk_leaves_the_earlier_result_whole(name, monkeypatch):
    infer(record("a.csv"), frames=(0, 25))
    before, opened = contents("o"), io.open

    def full(path, mode="r", *others, **options):
        if "w" in mode and any(x.startswith(f".{Path(name).stem}") for x in Path(str(path)).parts):
            raise OSError(errno.ENOSPC, "No space left on device")
        return opened(path, mode, *others, **options)

    monkeypatch.setattr(io, "open", full)
    monkeypatch.setattr("builtins.open", full)
    with pytest.raises(OSError, match="Free some space"):
        infer("a.csv", frames=(0, 25), noise=20)
    assert before.items() <= contents("o").items()


@pytest.mark.parametrize("name", ["report.json", "activity.csv"])
@pytest.mark.parametrize("is_edited", [False, True])
def test_a_file_of_the_users_is_refused_before_any_work(name, is_edited, fits):
    if is_edited:
        infer("walk")
    write_text(f"o/{name}", "[1]")
    before = contents("o")
    with pytest.raises(ValueError, match=f"{name} (has been edited|was not written)"):
        infer("walk", noise=20)
    assert contents("o") == before and len(fits) == is_edited


def test_a_second_command_is_refused_while_the_first_holds_the_default_folder(flyleg):
    with FileLock(write_text("walk-collocation/.flyleg-lock", " ")):
        assert "Another command is writing" in flyleg("infer", "walk", fails=True)


def test_models_are_compared_by_content():
    text = LEG.read_text(encoding="utf-8")
    infer(LEFT)
    infer(RIGHT, model=write_text("mine.xml", f"{text}<!-- a copy -->"))
    assert len(average_cycles("o").groups["all"].flies) == 2
    write_text("mine.xml", text.replace('range="', 'ref="0.01" range="', 1))
    infer(LEFT, model="mine.xml")
    with pytest.raises(ValueError, match="one that has been edited"):
        average_cycles("o")


def test_a_folder_of_the_last_release_joins_a_study_and_counts():
    shutil.copytree(RELEASED, "o")
    old = Estimate.open("o")
    infer(LEFT, model="physiological")
    (moved,) = Path("o").glob("clip-*")
    assert Estimate.open(moved).report == old.report and len(counted("fly")) == 2
    assert any(
        "left out of all: clip.csv" in x for x in average_cycles("o").notes
    )  # it is too short


def test_a_claw_that_moves_to_and_fro_at_one_height_does_not_walk(reference_data):
    path = reference_data / "recordings/pose3d_aligned.pkl"
    (low,) = infer(path, fps=100, frames=(4100, 4200), group="low").values()
    infer(LEFT, group="walking")
    groups = average_cycles("o").groups
    assert not low.stance.any()
    assert groups["low"].by in low.joints and groups["walking"].by == "stance"
