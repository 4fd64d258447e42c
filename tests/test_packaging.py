"""The package works outside the checkout, however it was installed."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from flyleg_envs import extras, suite
from flyleg_envs.scoring.policies import shipped_file, shipped_ids
from tests.processes import python, run

CHECKOUT = Path(__file__).parent.parent
MAPPED = ("assets", "configs", "training", "leaderboard")
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]
PROGRAM = """
import json, sys
from flyleg_envs.cli import main
assert main(["evaluate", "ppo", "--env", "FlyLegTrack-Groom-v0", "--json"]) == 0
assert main(["train", "--show", "algo=sac"]) == 0
assert main(["leaderboard", "verify", "ppo-groom"]) == 0
assert main(["leaderboard", "verify", "zero-walk"]) == 1
print(json.dumps([x.__file__ for name, x in sys.modules.items() if name.startswith("flyleg_envs")]))
"""


def files_in(folder):
    found = (x for x in folder.rglob("*") if x.is_file() and "__pycache__" not in x.parts)
    return {path.relative_to(folder) for path in found}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_is_whole_and_works(tmp_path, source):
    copy, site = tmp_path / "copy", tmp_path / "site"
    for name in ("flyleg_envs", *MAPPED):
        shutil.copytree(CHECKOUT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE"):
        shutil.copy(CHECKOUT / name, copy)
    expected = files_in(copy / "flyleg_envs") | {x for x in files_in(copy) if x.parts[0] in MAPPED}
    if source == "wheel":
        run([*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, copy])
        (target,) = tmp_path.glob("*.whl")
        assert target.stat().st_size < 15e6
    else:
        git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
            run([*git, *words])
        target = f"git+{copy.as_uri()}"
    run([*PIP, "install", *OFFLINE, "--no-compile", "--target", site, target])

    assert {path.name for path in site.iterdir() if "-info" not in path.name} == {
        "bin",
        "flyleg_envs",
    }
    installed = files_in(site / "flyleg_envs")
    entered = {
        x for x in expected if x.parts[:2] == ("leaderboard", "entries") and x.stem != "entry"
    }
    assert expected - entered - {Path("leaderboard/README.md")} == installed - entered
    named = {shipped_file(name, x) for name in ("ppo", "gradient") for x in shipped_ids(name)}
    assert {x.relative_to(CHECKOUT) for x in named} <= installed
    said = python(PROGRAM, PYTHONPATH=site).stdout
    assert "package lacks its weights" in said
    loaded = json.loads(said.splitlines()[-1])
    assert all(path.startswith(str(site)) for path in loaded)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("words", "extra"),
    [
        (["train"], "train"),
        (["ablate"], "train"),
        (["biomech", "build", "--out", "x.osim"], "biomech"),
    ],
)
def test_a_missing_extra_gives_one_line(words, extra):
    """In a process of its own, since a module looks for its extra only when first imported."""
    program = f"""
import sys
from flyleg_envs import cli
sys.modules.update(dict.fromkeys({extras._MODULES[extra]}))
assert cli.main({words}) == 1
"""
    (line,) = python(program).stderr.splitlines()
    assert f'pip install ".[{extra}]"' in line


def test_a_missing_dm_control_says_how_to_add_it(monkeypatch):
    monkeypatch.setattr(suite, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match="pip install --no-deps dm_control"):
        suite.load("flyleg", "walk")
