"""What a run, a policy or an entry was made from: its leg, and the content of the user's files."""

import ast
import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import mujoco

from flyleg_envs.envs.registry import OWN_IDS, arguments_of
from flyleg_envs.envs.setup import task_class
from flyleg_envs.files.inputs import named_files
from flyleg_envs.files.provenance import digest
from flyleg_envs.model import DEFAULT_MODEL
from flyleg_envs.scoring.archive import storable
from flyleg_envs.task.actions import Curve
from flyleg_envs.tasks.tracking import Tracking

UNRECORDED_MODEL = "published"  # the leg of whatever was stored with none, on an id that names none
_INSTALLED = ("site-packages", "dist-packages")

Inputs = dict[str, str]  # by argument: a shipped leg's name, or else a SHA-256


def with_leg(env_id: str, arguments: Mapping[str, Any], leg: Any = DEFAULT_MODEL) -> dict[str, Any]:
    """The arguments, with this leg unless they or the id name one."""
    return dict(arguments) if "model" in arguments_of(env_id) else {"model": leg, **arguments}


def made_on(env_id: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The fields by which a policy that is made now says what it was made on."""
    arguments = with_leg(env_id, arguments)
    inputs, curve = data_inputs(env_id, arguments), curve_of(env_id, arguments).exponent
    return {"env_id": env_id, "arguments": arguments, "inputs": inputs, "action_curve": curve}


def curve_of(env_id: str, arguments: Mapping[str, Any]) -> Curve:
    return Curve((arguments_of(env_id) | dict(arguments)).get("action_curve"))


def data_inputs(env_id: str, arguments: Mapping[str, Any]) -> Inputs:
    """The leg, and the content of the files that the arguments or the id's own name."""
    given = storable(arguments_of(env_id) | dict(arguments))
    found = {name: digest(*files) for name, x in given.items() if (files := _files(x))}
    return {"model": given.get("model", DEFAULT_MODEL)} | found


def task_inputs(env_id: str) -> Inputs:
    """For an id of the user's own: the arguments that it stands for, and its classes' code."""
    if env_id in OWN_IDS:
        return {}
    own = arguments_of(env_id)
    parts = {"task": task_class(own.pop("task", Tracking))}
    parts |= {name: x for name, x in own.items() if isinstance(x, type)}
    found = {name: code for name, x in parts.items() if (code := code_digest(x.__module__))}
    return {"id": digest(json.dumps(storable(own), sort_keys=True))} | found


def code_digest(module: str, file: Path | None = None) -> str | None:
    """Of a module's file, and of the user's other files that this imports."""
    package = module.partition(".")[0]
    source = str(file or getattr(sys.modules.get(module), "__file__", None))
    if package == "flyleg_envs" or not source.endswith(".py"):
        return None
    file = Path(source).absolute()
    root = file.parents[module.count(".") + (file.stem == "__init__")]
    within = root / package if root.name in _INSTALLED else root
    files = [file]
    for found in files:  # which grows
        files += [x for x in _imported(found, root) if x.is_relative_to(within) and x not in files]
    return digest(*files)


def changed(recorded: Inputs, present: Inputs) -> list[str]:
    """The names of the inputs that differ. One that either side lacks cannot be compared."""
    return [name for name, x in present.items() if recorded.get(name, x) != x]


def _files(value: Any) -> list[Path]:
    files = []
    for text in named_files(value):
        if text.endswith(".xml"):  # itself, its includes and its meshes
            parts = map(Path, mujoco.mju_getXMLDependencies(text))
            files += sorted(filter(Path.is_file, parts), key=digest)
        elif text != Path(text).stem:  # which is a name, as "walk" is
            files.append(Path(text))
    return files


def _imported(file: Path, root: Path) -> Iterator[Path]:
    """The files under `root` that a file's import statements name, also inside functions."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        level, source = getattr(node, "level", 0), getattr(node, "module", None) or ""
        for alias in node.names:
            path = file.parents[level - 1] if level else root
            for part in filter(None, f"{source}.{alias.name}".split(".")):
                if part == "flyleg_envs":
                    break
                path /= part
                yield from filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py"))
