"""Write files whole or not at all, and say why if that cannot be done."""

import errno
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from flyleg_envs.files.inputs import PathLike, check_replaceable
from flyleg_envs.files.provenance import HELD, keep_if_foreign, record

_WAITING: ContextVar[list[tuple[Path, Path]]] = ContextVar("temporary files, and their places")
_REMEDIES = {
    errno.ENOSPC: "Free some space on that disk, or write to another.",
    errno.EDQUOT: "Free some of your quota, or write to another disk.",
    errno.EFBIG: "Raise the limit on a file's size (`ulimit -f`), or write to another disk.",
}


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block writes all of it.

    It keeps the suffix, because many writers choose their format by it. In an `output_folder`, a
    file that the record does not vouch for is kept in `earlier/`.
    """
    path = Path(path).expanduser()
    check_replaceable(path)
    temporary = path.with_name(f".{path.stem[:50]}.{secrets.token_hex(4)}{path.suffix}")
    with explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        try:
            yield temporary
        except OSError as error:  # Pillow removes what it has begun, and so leaves room
            if error.errno not in _REMEDIES:
                raise
            with explained(path):
                raise
        finally:
            with explained(path):
                _check_room(temporary)
        with explained(path):
            if not temporary.stat().st_size:
                raise OSError(errno.EIO, "Its writer left it empty")
        if (waiting := _WAITING.get(None)) is None:
            _place([(temporary, path)])
        else:
            waiting.append((temporary, path))
    except BaseException:
        tidy(temporary)
        raise


@contextmanager
def together() -> Iterator[None]:
    """The files written in this block take their places at its end, once all of them are whole.

    Within another such block, they wait for the end of that.
    """
    if _WAITING.get(None) is not None:
        yield
        return
    waiting: list[tuple[Path, Path]] = []
    token = _WAITING.set(waiting)
    try:
        yield
        _place(waiting)
    finally:
        _WAITING.reset(token)
        for temporary, _ in waiting:
            tidy(temporary)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, "Write somewhere else.")
        raise type(error)(f"{path} cannot be written: {error.strerror}. {remedy}") from None


def tidy(path: Path) -> None:
    """Remove a file or an empty folder, if that can be done."""
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()


def _place(files: list[tuple[Path, Path]]) -> None:
    """Move temporary files to their places. What needs room on the disk comes first."""
    held = [(temporary, path) for temporary, path in files if path.parent.resolve() in HELD.get()]
    for temporary, path in held:
        with explained(path):
            record(path, temporary)
            keep_if_foreign(path)
    for temporary, path in files:
        with explained(path):
            temporary.replace(path)


def _check_room(path: Path) -> None:
    """Raise the system's error if the file cannot grow by a byte, and so was cut short.

    OpenSim and ffmpeg do not report a failed write, and PyTorch does not give its cause.
    """
    with path.open("ab", buffering=0) as file:
        size = file.tell()
        file.write(b"0")
        file.truncate(size)
        os.fsync(file.fileno())
