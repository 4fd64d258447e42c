"""Find the files that ship with the package, and write files whole and never over the user's."""

import csv
import errno
import io
import json
import os
import secrets
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from importlib.resources import files
from pathlib import Path
from typing import Any

import platformdirs

from flyleg_envs.provenance import digest, is_foreign, record, recorded

PathLike = str | os.PathLike[str]
FIGURE_FORMATS = ("png", "pdf", "svg")

_INPUTS: ContextVar[list[Path]] = ContextVar("inputs")
_HELD: ContextVar[tuple[Path, ...]] = ContextVar("output folders", default=())
_WAITING: ContextVar[list[tuple[Path, Path]]] = ContextVar("temporary files, and their places")
_LOCK = ".flyleg-lock"
_REMEDIES = {
    errno.ENOSPC: "Free some space on that disk, or write to another.",
    errno.EDQUOT: "Free some of your quota, or write to another disk.",
    errno.EFBIG: "Raise the limit on a file's size (`ulimit -f`), or write to another disk.",
}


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
        _INPUTS.get([]).append(Path(name).expanduser())
        return Path(name).expanduser()
    raise ValueError(
        f"Unknown {kind} {str(name)!r}: there is no such file. "
        f"Choose from {', '.join(shipped)}, or give the path of a {suffix} file."
    )


@contextmanager
def keeping(*inputs: object) -> Iterator[None]:
    """Within this block, refuse to write over these files, or over any that `find` returns.

    Lists and dicts are searched for paths, and whatever is no file's path is passed over.
    """
    token = _INPUTS.set([*_INPUTS.get([]), *_paths(inputs)])
    try:
        yield
    finally:
        _INPUTS.reset(token)


def writable_file(path: PathLike, *inputs: object) -> Path:
    """Refuse a file that is an input or cannot be written, before any work is spent on it."""
    path = Path(path).expanduser()
    _check_replaceable(path, inputs)
    writable_folder(path.parent)
    return path


def check_figure_name(path: PathLike | None) -> None:
    if path is not None and Path(path).suffix[1:].lower() not in FIGURE_FORMATS:
        raise ValueError(f"The figure is {path}. End its name in .{', .'.join(FIGURE_FORMATS)}.")


def writable_folder(path: PathLike) -> Path:
    """Refuse a folder that cannot be made or written in, before any work is spent on it."""
    folder = Path(path).expanduser()
    nearest = next(x for x in (folder, *folder.absolute().parents) if os.path.lexists(x))
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is a file. Give a folder.")
    with _explained(folder), tempfile.TemporaryFile(dir=nearest) as probe:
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
        if _is_held(path) and is_foreign(path) and not is_older:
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
        if place not in _HELD.get():
            for made in reversed([x for x in (place, *place.parents) if not x.exists()]):
                stack.callback(_tidy, made)
            place.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(place / _LOCK, timeout=0))
            except Timeout:
                raise ValueError(
                    f"Another command is writing in {folder}. Let it end, or give another folder."
                ) from None
            stack.callback(_tidy, place / _LOCK)
            stack.callback(_HELD.reset, _HELD.set((*_HELD.get(), place)))
        yield folder


@contextmanager
def together() -> Iterator[None]:
    """The files written in this block take their places at its end, once all of them are whole."""
    waiting: list[tuple[Path, Path]] = []
    token = _WAITING.set(waiting)
    try:
        yield
        _place(waiting)
    finally:
        _WAITING.reset(token)
        for temporary, _ in waiting:
            _tidy(temporary)


def remove_stale(path: Path) -> None:
    """Delete an earlier output that no longer belongs to the result, unless it is the user's."""
    if path.is_file() and not is_foreign(path):
        writable_file(path).unlink()


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block writes all of it.

    It keeps the suffix, because many writers choose their format by it. In an `output_folder`, a
    file that the record does not vouch for is kept under another name.
    """
    path = Path(path).expanduser()
    _check_replaceable(path)
    temporary = path.with_name(f".{path.stem[:50]}.{secrets.token_hex(4)}{path.suffix}")
    with _explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        try:
            yield temporary
        except OSError as error:  # Pillow removes what it has begun, and so leaves room
            if error.errno not in _REMEDIES:
                raise
            with _explained(path):
                raise
        finally:
            with _explained(path):
                _check_room(temporary)
        with _explained(path):
            if not temporary.stat().st_size:
                raise OSError(errno.EIO, "Its writer left it empty")
        if (waiting := _WAITING.get(None)) is None:
            _place([(temporary, path)])
        else:
            waiting.append((temporary, path))
    except BaseException:
        _tidy(temporary)
        raise


def write_text(path: PathLike, text: str) -> Path:
    """Write UTF-8 text atomically."""
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")
    return Path(path).expanduser()


def write_json(path: PathLike, content: Any) -> Path:
    return write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")


def write_csv(path: PathLike, rows: Sequence[Mapping[str, Any]], note: str = "") -> Path:
    """Write rows that have the same keys, below a `#` line if there is a `note`."""
    text = io.StringIO()
    if note:
        text.write(f"# {note}\n")
    lines: list[Iterable[Any]] = [rows[0].keys(), *(row.values() for row in rows)]
    csv.writer(text, lineterminator="\n").writerows(map(_inert, line) for line in lines)
    return write_text(path, text.getvalue())


def write_columns(path: PathLike, columns: Mapping[str, Any]) -> Path:
    """Write a CSV from columns of numbers, to eight digits."""
    lines = zip(*columns.values(), strict=True)
    rounded = ((float(f"{x:.8g}") for x in line) for line in lines)
    return write_csv(path, [dict(zip(columns, line, strict=True)) for line in rounded])


def _paths(value: object) -> list[Path]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [path for item in value for path in _paths(item)]
    # Unlike Path's, these two take any text, however long or odd.
    text = os.path.expanduser(value) if isinstance(value, str | os.PathLike) else ""  # noqa: PTH111
    return [Path(text).absolute()] if os.path.isfile(text) else []  # noqa: PTH113


def _is_held(path: Path) -> bool:
    return path.parent.resolve() in _HELD.get()


def _place(files: list[tuple[Path, Path]]) -> None:
    """Move temporary files to their places. What needs room on the disk comes first."""
    held = [(temporary, path) for temporary, path in files if _is_held(path)]
    for temporary, path in held:
        with _explained(path):
            record(path, temporary)
    for path in (path for _, path in held if is_foreign(path)):
        kept = path.replace(path.with_name(f"{path.name}.{digest(path)[:8]}.kept"))
        warnings.warn(f"The earlier {path} may be your own, and is now {kept.name}.", stacklevel=2)
    for temporary, path in files:
        with _explained(path):
            temporary.replace(path)


def _tidy(path: Path) -> None:
    """Remove a file or an empty folder, if that can be done."""
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()


def _check_replaceable(path: Path, inputs: object = ()) -> None:
    target = Path(os.path.realpath(path))  # also through folders that are yet to be made
    if not target.exists():
        return
    if not target.is_file():
        kind = "folder" if target.is_dir() else "device or a pipe"
        raise ValueError(f"{path} is a {kind}. Give the name of a file to write.")
    if any(map(target.samefile, _paths([_INPUTS.get([]), inputs]))):
        raise ValueError(
            f"The result would replace {path}, which is an input. Give another name or folder."
        )


def _check_room(path: Path) -> None:
    """Raise the system's error if the file cannot grow by a byte, and so was cut short.

    OpenSim and ffmpeg do not report a failed write, and PyTorch does not give its cause.
    """
    with path.open("ab", buffering=0) as file:
        size = file.tell()
        file.write(b"0")
        file.truncate(size)
        os.fsync(file.fileno())


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, "Write somewhere else.")
        raise type(error)(f"{path} cannot be written: {error.strerror}. {remedy}") from None


def _inert(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula stays text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
