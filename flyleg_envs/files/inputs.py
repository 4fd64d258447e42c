"""Find shipped files, the user's and the cache. Know the inputs, so that no result replaces one."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.resources import files
from pathlib import Path

import platformdirs

PathLike = str | os.PathLike[str]
INPUTS: ContextVar[list[Path]] = ContextVar("inputs")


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


@contextmanager
def keeping(*inputs: object) -> Iterator[None]:
    """Within this block, refuse to write over these `named_files`, or any that `find` returns."""
    token = INPUTS.set([*INPUTS.get([]), *(Path(x).absolute() for x in named_files(inputs))])
    try:
        yield
    finally:
        INPUTS.reset(token)


def check_replaceable(path: Path, inputs: object = ()) -> None:
    target = Path(os.path.realpath(path))  # also through folders that are yet to be made
    if not target.exists():
        return
    if not target.is_file():
        kind = "folder" if target.is_dir() else "device or a pipe"
        raise ValueError(f"{path} is a {kind}. Give the name of a file to write.")
    if any(map(target.samefile, named_files([INPUTS.get([]), inputs]))):
        raise ValueError(
            f"The result would replace {path}, which is an input. Give another name or folder."
        )


def named_files(value: object) -> list[str]:
    """The paths of files that a value holds, also in lists and dicts. The rest is passed over."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [path for item in value for path in named_files(item)]
    # Unlike Path's, these two take any text, however long or odd.
    text = os.path.expanduser(value) if isinstance(value, str | os.PathLike) else ""  # noqa: PTH111
    return [text] if os.path.isfile(text) else []  # noqa: PTH113
