"""Imports point back along one line, never forward."""

import ast
import re
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent
LAYERS = [
    *("extras", "files", "markdown", "progress", "values", "stopping", "jobs"),
    *("perturbations", "tables", "model", "motion", "tracing", "engines", "task", "neurons"),
    *("tasks", "envs", "suite", "scoring", "statics", "control", "checks", "activity", "biomech"),
    *("plots", "training", "leaderboard", "paper", "cli"),
]


def imported(source):
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "write imports in full"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return names


def forward_imports(layer, source):
    targets = [name.split(".")[1] for name in imported(source) if name.startswith("flyleg_envs.")]
    return [x for x in targets if x not in LAYERS[: LAYERS.index(layer) + 1]]


def test_no_import_points_forward():
    found = {}
    for folder in ("flyleg_envs", "training", "leaderboard"):
        for path in (CHECKOUT / folder).rglob("*.py"):
            parts = path.relative_to(CHECKOUT).with_suffix("").parts
            layer = parts[parts[0] == "flyleg_envs"]
            if layer != "__init__":
                found[path] = forward_imports(layer, path.read_text(encoding="utf-8"))
    assert len(found) > 50
    assert {path: names for path, names in found.items() if names} == {}


def dependencies(sources):
    """Each module's imports: inside functions, for type checkers, and named in a string too."""
    named = {name: re.findall(r'"(flyleg_envs[\w.]+):\w', text) for name, text in sources.items()}
    return {
        name: {x if x in sources else x.rpartition(".")[0] for x in imported(text) + named[name]}
        for name, text in sources.items()
    }


def test_no_import_is_circular():
    sources = {}
    for folder in ("flyleg_envs", "training", "leaderboard"):
        for path in (CHECKOUT / folder).rglob("*.py"):
            parts = path.relative_to(CHECKOUT).with_suffix("").parts
            name = ".".join(("flyleg_envs", *parts[parts[0] == "flyleg_envs" :]))
            sources[name.removesuffix(".__init__")] = path.read_text("utf-8")
    graph = dependencies(sources)
    assert "flyleg_envs.task.base" in graph["flyleg_envs.tasks.tracking"]
    TopologicalSorter(graph).prepare()


@pytest.mark.parametrize(
    "back",
    ["if TYPE_CHECKING:\n    from flyleg_envs.a import A", 'ENTRY = "flyleg_envs.a:A"'],
)
def test_a_planted_circle_is_found(back):
    graph = dependencies({"flyleg_envs.a": "from flyleg_envs.b import B", "flyleg_envs.b": back})
    with pytest.raises(CycleError):
        TopologicalSorter(graph).prepare()


def test_a_file_is_named_after_what_it_holds():
    vague = [x for name in ("run", "report", "utils") for x in CHECKOUT.glob(f"f*/**/{name}.py")]
    assert vague == []


def test_no_folder_is_crowded():
    folders = Counter(
        x.parent for top in ("flyleg_envs", "training") for x in (CHECKOUT / top).rglob("[!_]*.py")
    )
    assert {folder: count for folder, count in folders.items() if count > 15} == {}


def test_a_planted_forward_import_is_found():
    source = (
        "def late():\n    from flyleg_envs import cli, model\n    import flyleg_envs.envs.vector"
    )
    assert forward_imports("task", source) == ["cli", "envs"]
