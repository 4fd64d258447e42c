"""Claim the place of a result before the work begins, and lose nothing that is there."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from flyleg_envs.files.inputs import PathLike, check_replaceable
from flyleg_envs.files.provenance import EARLIER, HELD, digest, is_foreign, keep_copy, recorded
from flyleg_envs.files.writing import explained, tidy

_LOCK = ".flyleg-lock"


def writable_file(path: PathLike, *inputs: object) -> Path:
    """Refuse a file that is an input or cannot be written, before any work is spent on it."""
    path = Path(path).expanduser()
    check_replaceable(path, inputs)
    writable_folder(path.parent)
    return path


def writable_folder(path: PathLike) -> Path:
    """Refuse a folder that cannot be made or written in, before any work is spent on it."""
    folder = Path(path).expanduser()
    nearest = next(x for x in (folder, *folder.absolute().parents) if os.path.lexists(x))
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is a file. Give a folder.")
    with explained(folder), tempfile.TemporaryFile(dir=nearest) as probe:
        probe.write(b"0")
    return folder


def writable_files(folder: PathLike | None, **names: str) -> dict[str, Path]:
    """As `writable_file`, for each name in a folder. Without a folder, there are none.

    In an `output_folder`, a file that the user made or edited is refused too. Only a whole set
    with no record passes, as a result from before there were records, and is then set aside.
    """
    paths = {key: writable_file(Path(folder, x)) for key, x in names.items()} if folder else {}
    is_older = all(x.is_file() and not recorded(x) for x in paths.values())
    for path in paths.values():
        if path.parent.resolve() in HELD.get() and is_foreign(path) and not is_older:
            cause = "has been edited" if recorded(path) else "was not written by this command"
            raise ValueError(
                f"{path} {cause}, and the result would replace it. Move it, or give another folder."
            )
    return paths


@contextmanager
def output_folder(path: PathLike) -> Iterator[Path]:
    """Lock a folder for this block, and keep a record of the files written directly in it.

    No file there that the user made or edited is then lost: see `writable_files` and `atomic`.
    Blocks may nest. A folder that was made for the block and stays empty is removed.
    """
    from filelock import FileLock, Timeout

    folder = writable_folder(path)
    place = folder.resolve()
    with ExitStack() as stack:
        if place not in HELD.get():
            for made in reversed([x for x in (place, *place.parents) if not x.exists()]):
                stack.callback(tidy, made)
            place.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(place / _LOCK, timeout=0))
            except Timeout:
                raise ValueError(
                    f"Another command is writing in {folder}. Let it end, or give another folder."
                ) from None
            stack.callback(tidy, place / _LOCK)
            stack.callback(HELD.reset, HELD.set((*HELD.get(), place)))
        yield folder


@contextmanager
def output_file(path: PathLike) -> Iterator[None]:
    """As `output_folder` for a file and those beside it, but other commands may write there too."""
    token = HELD.set((*HELD.get(), writable_file(path).parent.resolve()))
    try:
        yield
    finally:
        HELD.reset(token)


@contextmanager
def keeping_earlier(out: PathLike, name: str, *patterns: str) -> Iterator[Path]:
    """An `output_folder`. If the block changes or removes a result there, that one is kept.

    A result is the files `NAME.*` and `NAME_*`, and those that match the `patterns`.
    """
    with output_folder(out) as folder:
        found = {x for pattern in (f"{name}[._]*", *patterns) for x in folder.glob(pattern)}
        before = {x: digest(x) for x in sorted(found) if x.is_file() and not is_foreign(x)}
        copies = list(folder.glob(f"{EARLIER}/*"))
        with explained(folder / EARLIER):
            copy = keep_copy(list(before), folder, name) if before else None
        try:
            yield folder
        finally:
            is_same = all(x.is_file() and digest(x) == old for x, old in before.items())
            if is_same and copy and copy not in copies:
                shutil.rmtree(copy, ignore_errors=True)
                tidy(copy.parent)


def remove_stale(path: Path) -> None:
    """Delete an earlier output that no longer belongs to the result, unless it is the user's."""
    if path.is_file() and not is_foreign(path):
        writable_file(path).unlink()
