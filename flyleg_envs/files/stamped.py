"""Files of arrays from which long work resumes. A stamp in each says what work it is from."""

import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from flyleg_envs.files.writing import atomic

_Saved = TypeVar("_Saved")


def write_stamped(path: Path, saved: object) -> None:
    """`saved` is a dataclass of arrays and numbers, with a `stamp`."""
    with atomic(path) as temporary:
        np.savez(temporary, allow_pickle=False, **vars(saved))


def read_stamped(
    path: Path, kind: Callable[..., _Saved], stamps: list[str], settings: str
) -> _Saved | None:
    """What the file holds, if there is one. `settings` names what the `stamps` depend on."""
    if not path.is_file():
        return None
    try:
        with np.load(path, allow_pickle=False) as content:
            fields = {name: x if x.ndim else x.item() for name, x in content.items()}
        if fields["stamp"] in stamps:
            return kind(**fields)
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} cannot be read: {error}. Delete it to start again.") from None
    raise ValueError(
        f"{path} was made with another {settings}, or by a later release. Repeat those, or choose "
        "another folder."
    )
