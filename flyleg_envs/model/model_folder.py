"""The folder of a fitted model: its table, `.osim` and MJCF, and its report as JSON and a page."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from flyleg_envs.files import (
    PathLike,
    keeping_earlier,
    remove_stale,
    together,
    writable_file,
    write_json,
    write_text,
)
from flyleg_envs.model.anatomy import Anatomy, save_anatomy
from flyleg_envs.model.mjcf import to_mjcf

Builder = Callable[[Anatomy, Path], Path]  # of an `.osim`


@contextmanager
def model_folder(out: PathLike, name: str, *inputs: object) -> Iterator[Path]:
    """Hold the folder, and refuse it before any work if the model would replace an input."""
    for file in f"{name}.toml", f"{name}.osim", f"{name}.xml", "report.json", "report.md":
        writable_file(Path(out, file), *inputs)
    with keeping_earlier(out, name, "report.*", "fronts.png") as folder:
        yield folder


def write_model(
    folder: Path,
    anatomy: Anatomy,
    report: object,
    page: str,
    build: Builder | None,
    others: Sequence[Anatomy] = (),
) -> list[Path]:
    """All the files or none, of which the page is the last. `others` are saved as differences."""
    osim = folder / f"{anatomy.name}.osim"
    with together():
        files = [
            save_anatomy(anatomy, folder / f"{anatomy.name}.toml"),
            *([build(anatomy, osim)] if build else []),
            write_text(folder / f"{anatomy.name}.xml", to_mjcf(anatomy)),
            *(save_anatomy(x, folder / f"{x.name}.toml", base=anatomy) for x in others),
            write_json(folder / "report.json", report),
            write_text(folder / "report.md", page),
        ]
    if build is None:
        remove_stale(osim)
    return files
