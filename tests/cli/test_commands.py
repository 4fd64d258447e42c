import json
import shutil
import warnings
from pathlib import Path

import pytest

from flyleg_envs.cli import main, make_parser
from flyleg_envs.control import optimize
from flyleg_envs.files import asset
from tests.processes import python
from tests.release.write_stored import flags


def help_of(capsys, command):
    with pytest.raises(SystemExit) as stop:
        main([*command.split()[1:], "--help"])
    assert stop.value.code == 0
    return " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("command", flags(make_parser()))
def test_help(capsys, command):
    assert help_of(capsys, command).startswith(f"usage: {command}")


def test_help_gives_the_defaults_that_the_function_has(capsys, monkeypatch):
    monkeypatch.setitem(optimize.__wrapped__.__kwdefaults__, "effort", 0.375)
    assert "excitation (default: 0.375)" in help_of(capsys, "flyleg optimize")
    assert "objective each (default: walk groom)" in help_of(capsys, "flyleg biomech calibrate")


def test_help_loads_no_heavy_library_and_needs_no_extra():
    program = (
        "import sys; from flyleg_envs.cli import make_parser\n"
        "parser = make_parser(); parser.format_help()\n"
        "print({'mujoco', 'torch', 'opensim', 'matplotlib', 'scipy'} & set(sys.modules))\n"
        "sys.modules['opensim'] = None; parser.parse_args(['biomech', 'moco', '--help'])"
    )
    assert python(program).stdout.startswith("set()\nusage: flyleg biomech moco")


def test_only_json_reaches_standard_output(capsys, monkeypatch):
    def noisy():
        print("a library's chatter")
        warnings.warn("take care", stacklevel=1)
        return []

    monkeypatch.setattr("flyleg_envs.motion.library.clip_names", noisy)
    assert main(["list", "--json"]) == 0
    out, error = capsys.readouterr()
    assert "models" in json.loads(out)
    assert error == "a library's chatter\nflyleg: warning: take care\n"


def test_an_output_in_an_unknown_home_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["evaluate", "zero", "--report", "~no-such-user/report"])
    assert "no known home" in capsys.readouterr().err


def test_list(flyleg):
    listed = json.loads(flyleg("list", "--json"))
    assert [len(listed[x]) for x in ("environments", "joints", "muscles")] == [28, 7, 20]
    assert {"walk", "groom"} <= set(listed["clips"])
    rows = {words[0]: words[2:] for words in map(str.split, flyleg("list").splitlines()) if words}
    assert rows["FlyLegTrack-Groom-ArmatureDamping-v0"] == []
    assert rows["FlyLegTrack-Groom-v0"] == ["ppo"] and rows["FlyLegHold-v0"] == ["ppo,", "gradient"]


def test_evaluate_passes_arguments_on(flyleg):
    def score(*words):
        return json.loads(flyleg("evaluate", "ppo", "--json", *words))["score"]

    assert score("--set", 'strength={"tibia_extensor": 0}') < score() - 0.05
    assert "Choose from model" in flyleg("evaluate", "zero", "--set", "speed=1", fails=True)


def test_bench_times_an_engine_on_a_model_and_its_drive(flyleg):
    Path("drive.csv").write_text("time (s),tibia_flexor\n0,0.1\n0.002,0.3\n0.004,0.2\n")
    small = "--envs", 16, "--threads", 1, "--seconds", 0.01, "--json"
    timed = json.loads(flyleg("bench", "--model", "published", "--drive", "drive.csv", *small))
    rows = [(x["front"], x["precision"], x["ratio"] > 0) for x in timed["timings"]]
    assert rows == [
        ("baseline", "double", True),
        ("engine", "double", True),
        ("engine", "single", True),
    ]
    assert "Give that model too" in flyleg("bench", "--drive", "drive.csv", fails=True)


def test_bench_covers_each_front_and_engine(flyleg):
    options = ["--envs", 2, "--threads", 1, 2, "--seconds", 0.02, "--json"]
    rows = json.loads(flyleg("bench", *options, "--baseline", asset("models", "published.xml")))
    keys = "front", "engine", "precision", "threads", "perturbed"
    cases = {tuple(x[key] for key in keys) for x in rows["timings"]}
    assert {x[:2] for x in cases} == {
        *((front, "mujoco") for front in ("baseline", "gym.make", "dm_control", "make_vec")),
        *((front, "compiled") for front in ("gym.make", "make_vec")),
        *((f"make_vec, {leg}", "compiled") for leg in ("physiological", "neural")),
    }
    assert len([x for x in cases if x[:2] == ("make_vec", "compiled")]) == 8
    assert all(x["steps_per_second"] > 0 and x["ratio"] > 0 for x in rows["timings"])
    assert "missing.xml" in flyleg("bench", "--baseline", "missing.xml", fails=True)


@pytest.mark.parametrize(
    ("source", "name", "command"),
    [
        ("clips/walk.csv", "activity.csv", "infer activity.csv --out ."),
        ("clips/walk.csv", "lesions.csv", "lesion --set clip=lesions.csv --out new/.."),
        ("clips/walk.csv", "excitations.csv", 'optimize --set clip=["excitations.csv"] --out .'),
        ("clips/walk.csv", "simulation.csv", "simulate --table simulation.csv --out ."),
        ("clips/walk.csv", "walk.csv", "biomech markers published walk.csv --out walk.csv"),
        ("models/published.osim", "leg.osim", "biomech scale leg.osim a.trc --out leg.osim"),
        ("models/published.osim", "a.report.json", "biomech convert a.report.json --out a.xml"),
        ("anatomy/arm.toml", "a.toml", "biomech convert a.toml --out a.xml --table ./a.toml"),
    ],
)
def test_no_command_replaces_an_input(flyleg, source, name, command):
    shutil.copy(asset(source), name)
    (line,) = flyleg(*command.split(), fails=True).splitlines()
    assert f"{name}, which is an input" in line
    assert {x.name: x.read_bytes() for x in Path().iterdir()} == {name: asset(source).read_bytes()}


def test_a_single_file_that_the_user_made_or_edited_is_set_aside(flyleg):
    for table in "arm", "published":
        flyleg("biomech", "build", table, "--out", "leg.osim")
    assert not Path("earlier").exists()
    Path("leg.osim").write_text("mine", encoding="utf-8")
    flyleg("biomech", "build", "arm", "--out", "leg.osim")
    assert [x.read_bytes() for x in Path().glob("earlier/*/leg.osim")] == [b"mine"]


def test_two_outputs_cannot_be_one_file(flyleg):
    words = ["biomech", "convert", "published", "--out", "a.xml", "--table", "./a.xml"]
    assert "name one file" in flyleg(*words, fails=True)


@pytest.mark.parametrize(
    "command",
    [
        "train algo.policy.net_arch=[1000000000000]",
        "train algo.policy.net_arch=[1000000000000000000000]",
        "train algo.options.n_steps=1000000000000",
        "train algo=sac algo.options.buffer_size=1000000000000000000000",
    ],
)
def test_a_size_that_cannot_fit_in_memory_gives_one_line(flyleg, command):
    (line,) = flyleg(*command.split(), fails=True).splitlines()
    assert "does not fit in memory" in line and len(line) < 400
    assert not list(Path().iterdir())
