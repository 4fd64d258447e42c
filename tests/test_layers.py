"""Imports point back along one line, never forward."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent
LAYERS = [
    *("extras", "provenance", "files", "markdown", "progress", "values", "stopping", "slurm", "perturbations"),
    *("tables", "model", "motion", "tracing", "engines", "task", "envs", "suite", "scoring"),
    *("control", "checks", "activity", "biomech", "checking"),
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


def test_no_import_is_circular():
    """Imports inside functions count too, and those for type checkers alone do not."""
    imports = {}
    for folder in ("flyleg_envs", "training", "leaderboard"):
        for path in (CHECKOUT / folder).rglob("*.py"):
            parts = path.relative_to(CHECKOUT).with_suffix("").parts
            name = ".".join(("flyleg_envs", *parts[parts[0] == "flyleg_envs" :]))
            source = re.sub(r"\nif TYPE_CHECKING:\n(    .*\n)+", "\n", path.read_text("utf-8"))
            imports[name.removesuffix(".__init__")] = imported(source)
    graph = {
        name: {x if x in imports else x.rpartition(".")[0] for x in names}
        for name, names in imports.items()
    }
    assert "flyleg_envs.task.base" in graph["flyleg_envs.task.tracking"]
    TopologicalSorter(graph).prepare()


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
