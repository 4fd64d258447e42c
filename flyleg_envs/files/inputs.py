"""Know which files are inputs, so that no result is written over one."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

PathLike = str | os.PathLike[str]
INPUTS: ContextVar[list[Path]] = ContextVar("inputs")


@contextmanager
def keeping(*inputs: object) -> Iterator[None]:
    """Within this block, refuse to write over these files, or over any that `find` returns.

    Lists and dicts are searched for paths, and whatever is no file's path is passed over.
    """
    token = INPUTS.set([*INPUTS.get([]), *_paths(inputs)])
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
    if any(map(target.samefile, _paths([INPUTS.get([]), inputs]))):
        raise ValueError(
            f"The result would replace {path}, which is an input. Give another name or folder."
        )


def _paths(value: object) -> list[Path]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [path for item in value for path in _paths(item)]
    # Unlike Path's, these two take any text, however long or odd.
    text = os.path.expanduser(value) if isinstance(value, str | os.PathLike) else ""  # noqa: PTH111
    return [Path(text).absolute()] if os.path.isfile(text) else []  # noqa: PTH113
