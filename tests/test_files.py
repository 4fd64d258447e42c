import errno
import hashlib
import os
from pathlib import Path

import pytest

from flyleg_envs.files import (
    atomic,
    find,
    keeping,
    keeping_earlier,
    output_folder,
    remove_stale,
    together,
    writable_file,
    writable_files,
    write_text,
)
from flyleg_envs.files.provenance import RECORD, digest
from tests.processes import python


def test_a_failed_write_leaves_the_old_file_and_nothing_else():
    write_text("new/table.csv", "old")
    with pytest.raises(KeyboardInterrupt), atomic("new/table.csv") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [(x.name, x.read_text()) for x in Path("new").iterdir()] == [("table.csv", "old")]
    with pytest.raises(ValueError, match="is a folder"):
        write_text("new", "text")


@pytest.mark.parametrize(
    "spelling",
    ["in/a.csv", "./in//a.csv", "new/../in/a.csv", "~/a.csv", "soft", "hard", "to/a.csv"],
)
def test_an_input_is_kept_however_it_is_named(spelling, monkeypatch):
    path = write_text("in/a.csv", "mine")
    monkeypatch.setenv("HOME", str(path.parent.absolute()))
    Path("soft").symlink_to(path), Path("hard").hardlink_to(path), Path("to").symlink_to("in")
    for given, written in (spelling, path), (path, spelling):
        if not str(given).startswith("new"):
            others = [3, None, "x" * 5000, "~nobody at all/x"]
            with keeping(others, {"clip": [given]}), pytest.raises(ValueError, match="an input"):
                write_text(written, "result")
            with pytest.raises(ValueError, match="an input"):
                writable_file(written, given)
    assert path.read_text() == "mine"
    assert write_text(path, "later").read_text() == "later"


def test_a_file_that_is_found_on_the_way_is_an_input_too():
    write_text("leg.xml", "mine")
    with keeping(), pytest.raises(ValueError, match="an input"):
        write_text(find("leg.xml", "model", "models", ".xml"), "result")


def test_a_pipe_is_not_replaced_and_a_writer_must_write():
    os.mkfifo("pipe")
    with pytest.raises(ValueError, match="a pipe"):
        write_text("pipe", "result")
    with pytest.raises(OSError, match="left it empty"), atomic("lazy.csv"):
        pass
    assert [path.name for path in Path().iterdir()] == ["pipe"]


LIMITED = """
import resource, subprocess, numpy as np
from flyleg_envs.files import atomic, writable_file, write_text
from flyleg_envs.plots.saving import save_video

def silently(path):
    with atomic(path) as temporary, temporary.open("wb") as file:
        subprocess.run(["head", "-c", "50000", "/dev/zero"], stdout=file)

noise = np.random.default_rng(0).integers(256, size=(9, 128, 128, 3), dtype=np.uint8)
for limit, write in (
    (20000, lambda: write_text("old.csv", "x" * 50000)),
    (20000, lambda: silently("old.csv")),
    (20000, lambda: save_video(noise, "old.mp4", 25)),
    (0, lambda: writable_file("new/table.csv")),
):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    try:
        write()
    except OSError as error:
        print(error)
"""


def test_a_file_that_is_cut_short_never_replaces_the_old_one():
    old = [write_text(name, "old") for name in ("old.csv", "old.mp4")]
    lines = python(LIMITED).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["old.csv", "old.csv", "old.mp4", "new"]
    assert all("File too large" in line and "ulimit -f" in line for line in lines)
    assert {path: path.read_text() for path in Path().iterdir()} == dict.fromkeys(old, "old")


def test_a_writer_that_runs_out_of_room_and_tidies_up_is_explained():
    with pytest.raises(OSError, match=r"a\.png cannot be written"), atomic("a.png"):
        raise OSError(errno.ENOSPC, "No space left on device")


def texts(folder):
    files = (x for x in Path(folder).rglob("*") if x.is_file() and x.name != RECORD)
    return {str(x.relative_to(folder)): x.read_text() for x in files}


def command(text, folder="out"):
    with output_folder(folder), together():
        for path in writable_files(folder, table="a.csv", report="report.json").values():
            write_text(path, text)


def test_inputs_are_known_by_content():
    first, second = write_text("a/x.csv", "one"), write_text("b/y.csv", "one")
    assert digest(first) == digest(second) == hashlib.sha256(b"one").hexdigest()
    assert digest(first, "2") != digest(write_text(first, "two"), "2")
    assert len({digest("ab", "c"), digest("a", "bc"), digest("abc")}) == 3


def test_a_command_replaces_its_own_output_even_in_a_folder_that_has_moved():
    command("first")
    Path("out").rename("moved")
    command("second", "moved")
    assert texts("moved") == {"a.csv": "second", "report.json": "second"}


@pytest.mark.parametrize("cause", ["has been edited", "was not written by this command"])
def test_a_file_of_the_users_is_refused_and_never_removed(cause):
    if "edited" in cause:
        command("first")
    mine = write_text("out/report.json", "mine")
    before = texts("out")
    with pytest.raises(ValueError, match=f"report.json {cause}"):
        command("second")
    remove_stale(mine)
    assert texts("out") == before


def test_a_result_without_a_record_is_set_aside_once():
    write_text("out/a.csv", "old table"), write_text("out/report.json", "old report")
    with pytest.warns(UserWarning, match="It is in out/earlier/"):
        command("first")
    command("second")
    assert sorted(texts("out").values()) == ["old report", "old table", "second", "second"]


def test_a_replaced_result_is_kept_once_and_an_unchanged_one_never():
    for text in "first", "first", "second", "first", "second":
        with keeping_earlier("out", "a") as folder:
            write_text(folder / "a.csv", text)
    assert sorted(texts("out/earlier").values()) == ["first", "second"]
    with keeping_earlier("out", "a"):
        pass
    assert sorted(texts("out/earlier").values()) == ["first", "second"]


def test_files_written_together_are_all_replaced_or_none():
    command("first")
    with pytest.raises(OSError, match="Free some space"), output_folder("out"), together():
        with together():
            write_text("out/a.csv", "second")
        with atomic("out/report.json"):
            raise OSError(errno.ENOSPC, "No space left on device")
    assert texts("out") == {"a.csv": "first", "report.json": "first"}


def test_a_folder_is_held_by_one_command_and_left_as_it_was_found():
    second = """
from flyleg_envs.files import output_folder
try:
    output_folder("link").__enter__()
except ValueError as error:
    print(error)
"""
    with output_folder("new/out"), output_folder("new/out"):
        Path("link").symlink_to("new/out")
        assert "Another command is writing in link" in python(second).stdout
    assert not Path("new").exists()
