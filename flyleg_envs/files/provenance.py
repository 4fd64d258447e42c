"""Know a file by its content: as an input, and as a command's own earlier output.

An output folder has a hidden record with a line for each file written there, as `sha256sum`
prints it. A file that is not in the record is the user's, or has been edited.
"""

import hashlib
import shutil
import warnings
from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path

RECORD = ".flyleg-written"
EARLIER = "earlier"  # the folder, in an output folder, of whatever was replaced there
HELD: ContextVar[tuple[Path, ...]] = ContextVar("output folders, resolved", default=())


def digest(*parts: Path | bytes | str) -> str:
    """The SHA-256 of some inputs. A `Path` counts by its file's content, and a `str` as text."""
    if len(parts) != 1:
        return digest(" ".join(map(digest, parts)))
    (part,) = parts
    if isinstance(part, Path):
        with part.expanduser().open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    content = part if isinstance(part, bytes) else part.encode(errors="surrogateescape")
    return hashlib.sha256(content).hexdigest()


def record(path: Path, content: Path) -> None:
    """Note that the file `content` is about to become `path`.

    A record that belongs to a colleague is left alone, and the file then passes for the user's.
    """
    with suppress(PermissionError), path.with_name(RECORD).open("ab") as file:
        file.write(f"{digest(content)}  {path.name}\n".encode(errors="surrogateescape"))


def recorded(path: Path) -> list[str]:
    """The digest of each file that has been written under this name."""
    if not path.with_name(RECORD).is_file():
        return []
    lines = path.with_name(RECORD).read_text("utf-8", "surrogateescape").splitlines()
    return [x.partition("  ")[0][-64:] for x in lines if x.partition("  ")[2] == path.name]


def is_foreign(path: Path) -> bool:
    """Whether there is a file here that the folder's record does not vouch for."""
    return path.is_file() and digest(path) not in recorded(path)


def keep_copy(files: Sequence[Path], folder: Path, name: str) -> Path:
    """Copy files that are about to be replaced to `folder/earlier/NAME-…`, and return that.

    It is named after their content, so the same files are never kept twice.
    """
    place = folder / EARLIER / f"{name[:100]}-{digest(*files)[:8]}"
    if not place.exists():
        unfinished = place.with_name(f".{place.name}")
        unfinished.mkdir(parents=True, exist_ok=True)
        try:
            for path in files:
                shutil.copyfile(path, unfinished / path.name)
            unfinished.rename(place)
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)
    return place


def keep_if_foreign(path: Path) -> None:
    """Before a file is replaced or removed, copy one that may be the user's, and say where to."""
    if is_foreign(path):
        copy = keep_copy([path], path.parent, path.name)
        warnings.warn(f"The earlier {path} may be your own. It is in {copy}.", stacklevel=3)
