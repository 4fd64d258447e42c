"""Find the files that ship with the package, the user's in their place, and the cache."""

import os
from importlib.resources import files
from pathlib import Path

import platformdirs

from flyleg_envs.files.inputs import INPUTS, PathLike


def asset(*parts: str) -> Path:
    """The path of a file or folder under `assets/`."""
    return Path(str(files("flyleg_envs.assets"))).joinpath(*parts)


def asset_names(folder: str, suffix: str) -> list[str]:
    """The names, without suffix, of the files in a folder under `assets/`."""
    return sorted(path.stem for path in asset(folder).glob(f"*{suffix}"))


def cache_folder() -> Path:
    """Where downloads and compiled code are kept: FLYLEG_CACHE, or else the user's cache."""
    folder = os.environ.get("FLYLEG_CACHE") or platformdirs.user_cache_path("flyleg-envs")
    return Path(folder).expanduser()


def find(name: PathLike, kind: str, folder: str, suffix: str) -> Path:
    """The shipped file of that name, or else the user's file at that path."""
    shipped = asset_names(folder, suffix)
    if isinstance(name, str) and name in shipped:
        return asset(folder, name + suffix)
    if isinstance(name, str | os.PathLike) and Path(name).expanduser().is_file():
        INPUTS.get([]).append(Path(name).expanduser())
        return Path(name).expanduser()
    raise ValueError(
        f"Unknown {kind} {str(name)!r}: there is no such file. "
        f"Choose from {', '.join(shipped)}, or give the path of a {suffix} file."
    )
