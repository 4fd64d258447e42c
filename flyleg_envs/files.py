"""Find the files that ship with the package, and write files atomically."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

PathLike = str | os.PathLike[str]


def asset(*parts: str) -> Path:
    """The path of a file or folder under `assets/`."""
    return Path(str(files("flyleg_envs.assets"))).joinpath(*parts)


def asset_names(folder: str, suffix: str) -> list[str]:
    """The names, without suffix, of the files in a folder under `assets/`."""
    return sorted(path.stem for path in asset(folder).glob(f"*{suffix}"))


def find(name: PathLike, kind: str, folder: str, suffix: str) -> Path:
    """The shipped file of that name, or else the user's file at that path."""
    shipped = asset_names(folder, suffix)
    if isinstance(name, str) and name in shipped:
        return asset(folder, name + suffix)
    if isinstance(name, str | os.PathLike) and Path(name).expanduser().is_file():
        return Path(name).expanduser()
    raise ValueError(
        f"Unknown {kind} {str(name)!r}: there is no such file. "
        f"Choose from {', '.join(shipped)}, or give the path of a {suffix} file."
    )


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block ends without an error.

    It keeps the suffix, because many writers choose their format by it.
    """
    path = Path(path)
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Give the name of a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.stem}.{secrets.token_hex(4)}{path.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> Path:
    """Write UTF-8 text atomically."""
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")
    return Path(path)
