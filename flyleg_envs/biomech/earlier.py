"""A result has fixed names in its folder, so one that it replaces is kept in `earlier/`."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from flyleg_envs.files import PathLike, output_folder
from flyleg_envs.provenance import digest, is_foreign


@contextmanager
def keeping_earlier(out: PathLike, name: str, *patterns: str) -> Iterator[Path]:
    """An `output_folder`. If the block changes or removes a result there, that one is kept.

    A result is the files `NAME.*` and `NAME_*`, and those that match the `patterns`. Its copy is
    named after its content, so the same result is never kept twice.
    """
    with output_folder(out) as folder:
        found = {x for pattern in (f"{name}[._]*", *patterns) for x in folder.glob(pattern)}
        before = {x: digest(x) for x in sorted(found) if x.is_file() and not is_foreign(x)}
        copy = folder / "earlier" / f"{name}-{digest(*before.values())[:8]}"
        is_new = bool(before) and not copy.exists()
        try:
            for path in before if is_new else ():
                copy.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy / path.name)
            yield folder
        finally:
            if is_new and all(x.is_file() and digest(x) == old for x, old in before.items()):
                shutil.rmtree(copy, ignore_errors=True)
                with suppress(OSError):  # it has other results
                    copy.parent.rmdir()
